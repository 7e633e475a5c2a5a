"""Whether an argument is 0: for certain, or for general values of its symbols."""

from sympy import Basic, Dummy, Expr, Pow, log

from symnef.exact.operands import substituted
from symnef.exact.signs import is_zero
from symnef.functions.cases import Piecewise
from symnef.runtime.errors import SymnefError


class UndefinedError(SymnefError, ZeroDivisionError):
    """sympy's `equals` tries 0 for every symbol, and forgives only a ZeroDivisionError."""


def always_zero(value: Expr) -> bool | None:
    """True if it is 0 at all values of its symbols, False if at none, and otherwise None."""
    if value.is_number:
        return is_zero(value)
    # `is_zero` leaves out the real points where a root is not real, but sympy has values there.
    roots = (x for x in value.atoms(Pow) if not x.exp.is_integer)
    inner = (x.args[0] for x in (*roots, *value.atoms(log)) if not x.args[0].is_nonnegative)
    unreal = {s: Dummy() for x in inner for s in x.free_symbols}
    return True if is_zero(substituted(value, unreal)) else value.as_numer_denom()[0].is_zero


def continuous_symbols(value: Expr, *fixed: Basic) -> set[Basic]:
    """The symbols of `value` that are not whole numbers, and occur in none of `fixed`."""
    taken = set().union(*(x.free_symbols for x in fixed))
    return {s for s in value.free_symbols - taken if not s.is_integer}


def is_general(value: Expr, *others: Basic) -> bool:
    """Whether a symbol of its own moves `value` freely, whatever the `others` are."""
    slopes = (value.diff(s) for s in continuous_symbols(value, *others))
    return any(slope.is_number and is_zero(slope) is False for slope in slopes)


def is_rarely_zero(value: Expr, *degrees: Basic) -> bool:
    """Whether `value` is not 0 at any degree, for general values of its other symbols.

    This is what sympy takes for granted of a coefficient in a limit, as in limit(a/x, x, 0).
    """
    if is_zero(value) is not False:
        return False
    return (
        value.is_number or always_zero(value) is False or bool(continuous_symbols(value, *degrees))
    )


def is_natural(degree: Expr) -> bool:
    """Whether a degree is 0 or more whenever its symbols are; k - 1 is not."""
    naturals = {s: Dummy(nonnegative=True) for s in degree.free_symbols if not s.is_negative}
    return bool(degree.xreplace(naturals).is_nonnegative)


def from_degree_0(value: Expr, degree: Expr) -> Expr:
    """`value`, a closed form that holds from degree 0 on, made 0 at a negative degree."""
    return value if is_natural(degree) else Piecewise((value, degree >= 0), (0, True))
