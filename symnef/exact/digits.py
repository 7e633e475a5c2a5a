"""Certified digits of a sympy value, which must be a number."""

from typing import Any

from sympy import Expr, Integral, oo

from symnef.exact.balls import decimal, enclose
from symnef.runtime.errors import SymnefError, UndecidedError
from symnef.runtime.limits import MAX_DIGITS, whole_number


def require_numbers(digits: int | None, *values: Any) -> None:
    """Refuse `digits`, if they are asked for, of what still has symbols."""
    names = sorted({symbol.name for value in values for symbol in value.free_symbols})
    if digits is not None and names:
        raise SymnefError(f"--digits needs numbers; give {', '.join(names)} a value with --set")


def checked_digits(digits: int, value: Any) -> int:
    """A number of digits within its limit, for a value that has no symbols."""
    digits = whole_number(digits, "the number of digits", least=1, most=MAX_DIGITS)
    require_numbers(digits, value)
    return digits


def digits_of(value: Expr, digits: int) -> str:
    """A number that may be infinite, to certified significant digits.

    >>> from sympy import pi
    >>> digits_of(pi, 3), digits_of(oo, 3)
    ('3.14', 'oo')
    """
    digits = checked_digits(digits, value)
    if value.has(Integral):
        raise UndecidedError("the value is an integral, whose digits are not certified here")
    return "oo" if value is oo else decimal(lambda: enclose(value), digits)
