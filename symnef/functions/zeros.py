"""Whether an argument is 0: for certain, or for general values of its symbols."""

from typing import Any

from sympy import Dummy

from symnef.exact.balls import sign
from symnef.exact.fields import cancels


def is_zero(value: Any) -> bool | None:
    """Whether a finite value is 0; None if that depends on its symbols or cannot be shown."""
    if value.is_Rational:
        return not value
    if value.is_number:
        parts = {sign(part) for part in value.as_real_imag()}
        return False if parts & {1, -1} else parts == {0} or None
    return cancels(value) or value.as_numer_denom()[0].is_zero


def continuous_symbols(value: Any, *fixed: Any) -> set[Any]:
    """The symbols of `value` that are not whole numbers, and occur in none of `fixed`."""
    taken = set().union(*(x.free_symbols for x in fixed))
    return {s for s in value.free_symbols - taken if not s.is_integer}


def is_general(value: Any, *others: Any) -> bool:
    """Whether a symbol of its own moves `value` freely, whatever the `others` are."""
    slopes = (value.diff(s) for s in continuous_symbols(value, *others))
    return any(slope.is_number and is_zero(slope) is False for slope in slopes)


def is_rarely_zero(value: Any, *degrees: Any) -> bool:
    """Whether `value` is not 0 at any degree, for general values of its other symbols.

    This is what sympy takes for granted of a coefficient in a limit, as in limit(a/x, x, 0).
    """
    zero = is_zero(value)
    return zero is False or (zero is None and bool(continuous_symbols(value, *degrees)))


def is_natural(degree: Any) -> bool:
    """Whether a degree is 0 or more whenever its symbols are; k - 1 is not."""
    naturals = {s: Dummy(nonnegative=True) for s in degree.free_symbols if not s.is_negative}
    return bool(degree.xreplace(naturals).is_nonnegative)
