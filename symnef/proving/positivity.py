"""Values as sums and products of parts whose signs the kernel knows."""

from collections.abc import Sequence
from typing import cast

from symnef.kernel.elementary import ONE, from_form
from symnef.kernel.rational import Atom, Value, monomial, variable
from symnef.kernel.session import current
from symnef.proving.failures import trying


def known_sign(value: Value) -> int:
    """1 or -1 as the kernel finds it, or 0 if it finds none."""
    with trying():
        return value.sign()
    return 0


def stripped(value: Value) -> tuple[Value, Value]:
    """A factor that is known not to be negative, and the other."""
    number, factors = value.factors()
    known = ONE * abs(number)
    for x, n in factors:
        side = known_sign(x)
        part = (x * side) ** abs(n) if side else x ** (abs(n) // 2 * 2)
        known = known * part if n > 0 else known.over(part)
    return (known, value.over(known)) if known_sign(known) > 0 else (ONE, value)


def signed_parts(value: Value) -> list[Value] | None:
    """Values that add up to it, of which each is known not to be negative.

    They are its terms, as a polynomial in the linear forms that the conditions keep from below.
    """
    if not value or known_sign(value) > 0:
        return [value] if value else []
    known, rest = stripped(value)
    if rest.denominator.atoms:
        return None
    signed = (cast(Value, x) for x in current().positive)
    forms = [from_form(dict(form)) for form in sorted(current().region)]
    forms += sorted((x for x in signed if _is_linear(x)), key=_spelling)
    for first in range(len(forms)):
        basis = forms[first:] + forms[:first]
        if parts := _terms(rest, basis):
            return [known * x for x in parts]
    return None


def _is_linear(x: Value) -> bool:
    return x.top.total_degree() == 1 and x.bottom.is_one()


def _spelling(form: Value) -> tuple[list[str], str]:
    return [x.label for x in form.atoms], str(form.top)


def _terms(value: Value, forms: Sequence[Value]) -> list[Value] | None:
    back: dict[Atom, Value] = {}
    left = list(forms)
    for place, form in enumerate(forms):
        if x := next((x for x in left[place].atoms if x not in back), None):
            new, rows = variable(f"#form{place}", "real"), left[place].powers_of(x)
            solved = {x: (new.value - rows.get(0, 0)).over(rows[1])}
            value, left = value.replaced(solved), [y.replaced(solved) for y in left]
            back[new] = form
    parts = []
    for powers, c in value.collected(back.__contains__).items():
        if known_sign(c) < 1:
            return None
        parts.append(monomial(powers).replaced(back) * c)
    return parts
