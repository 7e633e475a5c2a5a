"""What a Python caller passes, as an exact sympy expression."""

from decimal import Decimal
from numbers import Complex
from typing import SupportsFloat, TypeAlias

from mpmath.libmp import from_float, from_str, round_nearest, to_str
from sympy import Basic, Expr, Float, Poly, Rational, S, Symbol, SympifyError, sympify

from symnef.exact.operands import substituted
from symnef.runtime.errors import SymnefError, TooLargeError

Given: TypeAlias = SupportsFloat | complex | Basic
"""What `exact` takes: a sympy expression, or a number of Python, numpy or mpmath."""

_DOUBLE_BITS = 53
_MAX_EXPONENT = 10**6


def exact(value: object, name: str = "the value") -> Expr:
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
        return _rational(str(value))
    try:
        expression = sympify(value, strict=True)
    except SympifyError:
        expression = None
    if not isinstance(expression, Expr) or not expression.is_commutative:
        raise SymnefError(f"{name} must be a number or a sympy expression, but is {value!r}")
    if expression.has(S.NaN, S.ComplexInfinity) or _is_infinite(expression):
        raise SymnefError(f"{name} must be finite, but is {expression}")
    if expression.is_Float and not isinstance(value, float | Float):  # numpy's float32, say
        return _rational(str(value.real if isinstance(value, Complex) else value))
    floats = expression.atoms(Float)
    return substituted(expression, {x: _decimal(x) for x in floats}) if floats else expression


def variable(value: object, name: str) -> Symbol:
    """`value`, which must be a symbol."""
    if not isinstance(value, Symbol):
        raise SymnefError(f"{name} must be a sympy Symbol, but is {value!r}")
    return value


def _is_infinite(node: Basic) -> bool:
    """Whether infinity is a term or a factor; as the limit of a sum it does no harm."""
    if node.is_Add or node.is_Mul:
        return any(map(_is_infinite, node.args))
    return node is S.Infinity or node is S.NegativeInfinity


def _rational(text: str) -> Expr:
    _, _, exponent = text.lower().partition("e")
    if abs(int(exponent or 0)) > _MAX_EXPONENT:
        raise TooLargeError(f"the exponent of a float is limited to {_MAX_EXPONENT}")
    return Rational(*Decimal(text).as_integer_ratio())


def _decimal(number: Float) -> Expr:
    """At a double's precision, the shortest decimal that reads back; its exponent has no bound."""
    if number._prec != _DOUBLE_BITS:
        return _rational(str(number))
    if from_float(float(number)) == number._mpf_:
        return _rational(repr(float(number)))
    texts = [str(to_str(number._mpf_, digits)) for digits in (15, 16, 17)]
    same = (x for x in texts if from_str(x, _DOUBLE_BITS, round_nearest) == number._mpf_)
    return _rational(next(same, texts[-1]))
