"""Balls around the Taylor coefficients of a real expression in one symbol, all over a ball."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, reduce
from operator import add, mul
from typing import Any

import sympy
from flint import arb, arb_poly, arb_series, ctx
from sympy import Abs, Add, Expr, Mul, Pow, S, atan, cos, exp, log, sin, sqrt

from symnef.exact.balls import ball_sign, enclose
from symnef.exact.meter import STEP, Meter
from symnef.exact.operands import operands
from symnef.exact.precision import series_length, working_bits

_Ends = tuple[arb, arb]

_TERMS = 16
_METHODS: dict[Any, str] = {
    **{getattr(sympy, name): name for name in ("exp", "log", "sin", "cos", "atan", "erf", "erfc")},
    sympy.gamma: "gamma",
    sympy.loggamma: "lgamma",
}
_SLOW = (sympy.gamma, sympy.loggamma, sympy.erf, sympy.erfc)
# Each holds wherever the function is real.
_REDUCTIONS: dict[Any, Callable[..., Any]] = {
    sympy.tan: lambda u: sin(u) / cos(u),
    sympy.cot: lambda u: cos(u) / sin(u),
    sympy.sinh: lambda u: (exp(u) - exp(-u)) / 2,
    sympy.cosh: lambda u: (exp(u) + exp(-u)) / 2,
    sympy.tanh: lambda u: 1 - 2 / (exp(2 * u) + S.One),
    sympy.asin: lambda u: 2 * atan(u / (1 + sqrt(1 - u**2))),
    sympy.acos: lambda u: sympy.pi / 2 - _REDUCTIONS[sympy.asin](u),
    sympy.asinh: lambda u: log(u + sqrt(u**2 + 1)),
    sympy.acosh: lambda u: log(u + sqrt(u**2 - 1)),
    sympy.atanh: lambda u: log((1 + u) / (1 - u)) / 2,
    sympy.factorial: lambda u: sympy.gamma(u + 1),
    sympy.Max: lambda *us: reduce(lambda a, b: (a + b + Abs(a - b, evaluate=False)) / 2, us),
    sympy.Min: lambda *us: reduce(lambda a, b: (a + b - Abs(a - b, evaluate=False)) / 2, us),
}


class _SingularError(Exception):
    """The expression is not shown to be real and smooth."""


def in_few_functions(node: Expr) -> Expr | None:
    """The same value in the functions that `coefficients` knows, or None."""
    if node.is_number or node.is_Symbol:
        return node
    if not (isinstance(node, Add | Mul | Pow | Abs) or node.func in _METHODS | _REDUCTIONS):
        return None
    parts: list[Any] = [in_few_functions(part) for part in operands(node)]
    if None in parts:
        return None
    if node.func in _REDUCTIONS:
        return _REDUCTIONS[node.func](*parts)
    return node if parts == list(node.args) else node.func(*parts)


@lru_cache(maxsize=4096)
def _constant(node: Expr, bits: int) -> arb | None:
    with working_bits(bits):
        return enclose(node) if node.is_number else None


def _series(node: Expr, x: Any, meter: Meter) -> Any:
    meter.charge(STEP * (2 + ctx.cap // 2) * (50 if node.func in _SLOW else 1))
    if (number := _constant(node, ctx.prec)) is not None:
        found = arb_series([number])
    elif node.is_Symbol:
        return x
    elif isinstance(node, Add | Mul):
        parts = (_series(part, x, meter) for part in operands(node))
        return reduce(add if isinstance(node, Add) else mul, parts)
    else:
        found = _applied(node, _series(operands(node)[0], x, meter), x, meter)
    # Arb bounds sin(NaN) by 1, which would hide a singularity.
    if not all(c.is_finite() for c in found.coeffs()):
        raise _SingularError
    return found


def _applied(node: Expr, inner: Any, x: Any, meter: Meter) -> Any:
    is_entire = isinstance(node, Pow) and node.exp.is_Integer and node.exp > 0
    if not is_entire and (isinstance(node, Pow | Abs | log)) and 0 in inner[0]:
        closer = _values(operands(node)[0], x[0], meter)
        inner = arb_series([closer, *inner.coeffs()[1:]]) if closer.is_finite() else inner
    side = ball_sign(inner[0])
    if isinstance(node, Pow) and node.exp.is_Integer and (is_entire or side):
        base, found = inner if node.exp > 0 else inner.inv(), arb_series([1])
        for digit in f"{abs(int(node.exp)):b}":
            found = found * found * base if digit == "1" else found * found
        return found
    if isinstance(node, Pow) and side == 1:
        return (inner.log() * _series(node.exp, x, meter)).exp()
    if isinstance(node, Abs) and (side or ctx.cap == 1):
        return inner * side if side else arb_series([abs(inner[0])])
    if node.func in (sympy.gamma, sympy.loggamma) and side == 1:
        return _log_gamma(inner).exp() if node.func is sympy.gamma else _log_gamma(inner)
    if node.func not in _METHODS or (node.func in (log, sympy.loggamma) and side != 1):
        raise _SingularError
    return getattr(inner, _METHODS[node.func])()


def _log_gamma(inner: Any) -> Any:
    """Every derivative is monotone on z > 0, so the ends of a wide ball bound it."""
    z, step = inner[0], arb_series([0, *inner.coeffs()[1:]])
    low, high = (arb_series([end, 1]).lgamma() for end in (z.lower(), z.upper()))
    slope = z.lower().digamma().union(z.upper().digamma())
    found = arb_series([])
    for k in range(ctx.cap - 1, 0, -1):
        found = (found + low[k].union(high[k])) * step
    return found + (low[0] + slope * (z - z.lower())).intersection(
        high[0] + slope * (z - z.upper())
    )


def coefficients(node: Expr, ball: arb, count: int, meter: Meter) -> list[arb]:
    """Balls that hold the first coefficients at each point of the ball; NaN at a singularity."""
    with series_length(count):
        try:
            found = _series(node, arb_series([ball, 1]), meter)
        except _SingularError:
            return [arb.nan()] * count
        return [found[k] for k in range(count)]


def _values(node: Expr, ball: arb, meter: Meter) -> arb:
    """A ball around the values by Taylor's theorem, in which terms can cancel; perhaps NaN."""
    if not (last := coefficients(node, ball, _TERMS + 1, meter)[-1]).is_finite():
        return last
    polynomial: Any = arb_poly([*coefficients(node, ball.mid(), _TERMS, meter), last])
    return polynomial(ball - ball.mid())


def _product(first: _Ends, second: _Ends) -> _Ends:
    corners = [a * b for a in first for b in second]
    return min(c.lower() for c in corners), max(c.upper() for c in corners)


def _ends(node: Expr, ball: arb, meter: Meter) -> _Ends:
    """Exact bounds on the values. Unlike a ball, they keep a fast-growing value away from 0."""
    meter.charge(4 * STEP)
    is_plain = isinstance(node, Add | Mul | Pow | Abs | exp)
    if not is_plain or _constant(node, ctx.prec) is not None:
        value = _series(node, arb_series([ball]), meter)[0]
        return value.lower(), value.upper()
    parts = [_ends(part, ball, meter) for part in operands(node)]
    low, high = parts[0]
    if isinstance(node, Mul):
        return reduce(_product, parts)
    if isinstance(node, Add):
        low, high = (sum(ends, arb()) for ends in zip(*parts, strict=True))
    elif isinstance(node, Abs):
        low, high = max(arb(), low, -high), max(-low, high)
    elif isinstance(node, exp):
        low, high = low.exp(), high.exp()
    elif low > 0:
        low, high = (x.exp() for x in _product((low.log().lower(), high.log().upper()), parts[1]))
    else:
        low = high = _series(node, arb_series([ball]), meter)[0]
    if not (low.is_finite() and high.is_finite()):
        raise _SingularError
    return low.lower(), high.upper()


def sign_on(node: Expr, ball: arb, meter: Meter) -> int | None:
    """The sign all over the ball: by its values there, or else by Taylor's theorem.

    >>> from sympy.abc import x
    >>> [sign_on(x - sin(x), arb(middle, 0.02), Meter(1e9)) for middle in (0.2, 0)]
    [1, None]
    """
    with series_length(1), suppress(_SingularError):
        low, high = _ends(node, ball, meter)
        if low > 0 or high < 0:
            return 1 if low > 0 else -1
    if found := ball_sign(coefficients(node, ball, 1, meter)[0]):
        return found
    return ball_sign(_values(node, ball, meter))
