"""The divisors and radicands of a statement that may fail past any order, and their names."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from sympy import Expr

from symnef.analysis.needs import LateNeed, late_needs
from symnef.analysis.product_signs import is_kept, tightened
from symnef.analysis.sites import Site
from symnef.definitions.algebra import brief
from symnef.exact.operands import symbols_of
from symnef.exact.rewriting import factorised_anywhere
from symnef.exact.sign_sets import NONZERO, SPELLED
from symnef.runtime.errors import SymnefError
from symnef.terms.printing import show
from symnef.terms.problems import Problem, Rule
from symnef.terms.substitution import substituted
from symnef.terms.tree import Term

MAX_NAMED = 6
# The nodes that the set values may add to a statement.
_MAX_GROWTH = 2000


def only_where(needs: Sequence[str], start: str = "the sides were worked out") -> str:
    """A note that names the first few of some needs, if there are any."""
    return f"{start} only where {', '.join(needs[:MAX_NAMED])}" if needs else ""


class LateDivisors:
    """What the sides need, and the conditions are not shown to give.

    `may_meet_atom` if a divisor under `E` may be 0 at a value that has a probability.
    """

    def __init__(self, problem: Problem) -> None:
        problem = _written_out(problem)
        site = tightened(Site(problem))
        needs = (x for side in (problem.left, problem.right) for x in late_needs(side, site))
        doubtful = [x for x in needs if not is_kept(x.term, x.allowed, x.site)]
        self._needs = [x for x in doubtful if x.kind != "observed"]
        self.may_meet_atom = len(self._needs) < len(doubtful)

    def worded(self) -> list[str]:
        texts = [f"{x} {SPELLED[need.allowed]} 0" for need in self._needs for x in _named(need)]
        implied = {x.replace(" > 0", " >= 0") for x in texts if x.endswith(" > 0")}
        return [x for x in dict.fromkeys(texts) if x not in implied]

    def factors(self) -> list[Expr]:
        """Those of the divisors, with each index as a symbol."""
        found = []
        for need in (x for x in self._needs if x.allowed == NONZERO):
            with suppress(SymnefError):  # such as a(k), whose factors show at the first indices
                found += _factors(need.site.expressed(need.term))
        return found


def _written_out(problem: Problem) -> Problem:
    """With the set values put in. One that cannot be, or is too long, becomes a real symbol."""
    whole = Term("list", problem.left, problem.right, *(rule.term for rule in problem.rules))
    most, reals = len([*whole.walk()]) + _MAX_GROWTH, [*problem.reals, *problem.values]
    for key, value in reversed([*problem.values.items()]):
        with suppress(SymnefError):
            longer = substituted(whole, {key: value})
            if next(islice(longer.walk(), most, None), None) is None:
                whole = longer
                reals.remove(key)
    left, right, *terms = whole.args
    rules = tuple(Rule(x, rule.allowed) for x, rule in zip(terms, problem.rules, strict=True))
    return replace(problem, left=left, right=right, rules=rules, values={}, reals=tuple(reals))


def _factors(divisor: Expr) -> list[Expr]:
    return [part for part, n in factorised_anywhere(divisor)[1] if n > 0]


def _named(need: LateNeed) -> list[str]:
    """Of a divisor, each factor that has a real symbol; otherwise the whole."""
    try:
        whole = need.site.expressed(need.term)
    except SymnefError:
        return [show(need.term)]
    if need.allowed != NONZERO:
        return [brief(whole)]
    reals = {*need.site.problem.reals}
    parts = [x for x in _factors(whole) if reals & {s.name for s in symbols_of(x)}]
    return [brief(whole)] if whole.is_Add and len(parts) == 1 else [*map(brief, parts)]
