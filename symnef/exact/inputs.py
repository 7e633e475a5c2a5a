"""What a Python caller passes, as an exact sympy expression."""

from decimal import Decimal
from typing import Any

from sympy import Expr, Float, Poly, Rational, S, Symbol, SympifyError, sympify

from symnef.runtime.errors import SymnefError

_DOUBLE_BITS = 53


def exact(value: Any, name: str = "the value") -> Any:
    """`value` as a finite expression in which each float is the decimal that it prints as.

    >>> exact(0.1)
    1/10
    """
    if isinstance(value, str):
        raise SymnefError(
            f"{name} is the string {value!r}; pass a number or a sympy expression, "
            "such as Rational(5, 3) or Symbol('m')"
        )
    if isinstance(value, Poly):
        value = value.as_expr()
    if isinstance(value, Decimal) and value.is_finite():
        return Rational(*value.as_integer_ratio())
    try:
        expression = sympify(value, strict=True)
    except SympifyError:
        expression = None
    if not isinstance(expression, Expr) or not expression.is_commutative:
        raise SymnefError(f"{name} must be a number or a sympy expression, but is {value!r}")
    if expression.has(S.NaN, S.ComplexInfinity) or _is_infinite(expression):
        raise SymnefError(f"{name} must be finite, but is {expression}")
    if expression.is_Float and not isinstance(value, float | Float):  # numpy's float32, say
        return Rational(str(value))
    floats = expression.atoms(Float)
    return expression.xreplace({x: _decimal(x) for x in floats}) if floats else expression


def variable(value: Any, name: str) -> Symbol:
    """`value`, which must be a symbol."""
    if not isinstance(value, Symbol):
        raise SymnefError(f"{name} must be a sympy Symbol, but is {value!r}")
    return value


def _is_infinite(node: Any) -> bool:
    """Whether infinity is a term or a factor; as the limit of a sum it does no harm."""
    if node.is_Add or node.is_Mul:
        return any(map(_is_infinite, node.args))
    return node is S.Infinity or node is S.NegativeInfinity


def _decimal(number: Float) -> Expr:
    return Rational(repr(float(number)) if number._prec == _DOUBLE_BITS else str(number))
