"""The conditions under which a sum or an integral converges, made short and put in words."""

import re
from collections.abc import Iterable

import sympy

from symnef.analysis.sites import Site
from symnef.definitions.algebra import brief
from symnef.exact.sign_sets import POSITIVE, negated
from symnef.language.lowering import Lowering
from symnef.language.spelling import as_typed
from symnef.terms.printing import show
from symnef.terms.tree import Term, linear, number


def shortened(margins: Iterable[Term], site: Site) -> tuple[Term, ...]:
    """The same conditions without divisors, less those that every real number keeps."""
    found, anywhere = [], site.without_rules()
    for margin in margins:
        top, bottom = map(Lowering(), sympy.fraction(sympy.together(site.expressed(margin))))
        side = {POSITIVE: number(1), negated(POSITIVE): number(-1)}.get(site.signs(bottom), bottom)
        if anywhere.signs(cleared := top * side) != POSITIVE:
            found.append(Lowering()(site.expressed(cleared)))
    return tuple(dict.fromkeys(found))


def worded(margins: Iterable[Term], site: Site) -> str:
    """As conditions could be typed."""
    return plainly(", ".join(dict.fromkeys(_worded(margin, site) for margin in margins)))


def plainly(text: str) -> str:
    """Text with the names that were typed, and not those that binders were given."""
    return as_typed(re.sub("'[0-9]*", "", text))


def _worded(margin: Term, site: Site) -> str:
    if (form := linear(margin)) and len(form) == 2:
        (key,) = form.keys() - {""}
        return f"{key} {'>' if form[key] > 0 else '<'} {show(number(-form[''] / form[key]))}"
    return f"{brief(site.expressed(margin), 400)} > 0"
