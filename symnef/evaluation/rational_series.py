"""Long power series with rational coefficients, by FLINT's fast products."""

from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from operator import add, mul

import sympy
from flint import fmpq, fmpq_series
from sympy import Add, Expr, Mul, Pow, Rational

from symnef.exact.meter import STEP, Meter, require_bytes
from symnef.exact.operands import operands
from symnef.exact.powers import power
from symnef.exact.precision import series_length
from symnef.exact.to_sympy import rational

_FUNCTIONS: dict[object, Callable[[fmpq_series], fmpq_series]] = {
    getattr(sympy, name): getattr(fmpq_series, name)
    for name in ("exp", "log", "sin", "cos", "tan", "atan", "sinh", "cosh", "tanh")
}
# The first length that is tried, and how many terms a divisor that starts late may cost.
_SHORT, _SPARE = 64, 16
# The work on one word of a result. Twice the length has at least four times the words.
_PER_WORD, _DOUBLING = 600, 4


def rational_coefficient(expression: Expr, t: Expr, n: int, meter: Meter) -> fmpq | None:
    """The coefficient of t^n, or None unless each part has a series over the rationals.

    >>> from sympy.abc import t
    >>> rational_coefficient(t / (sympy.exp(t) - 1), t, 12, Meter(1e9)) * 479001600
    -691/2730
    """
    with suppress(ValueError):  # FLINT's answer where a first term would be irrational
        with series_length(_SHORT):  # its series have no poles
            shift = max(_series(expression.as_numer_denom()[1], t, meter).valuation(), 0)
        return _coefficient(expression * t**shift, t, n + shift, meter)
    return None


def _coefficient(expression: Expr, t: Expr, n: int, meter: Meter) -> fmpq | None:
    lengths = [n + 1 + _SPARE]
    while lengths[-1] > _SHORT:  # the short ones tell what the long one will cost
        lengths.append((lengths[-1] + 1) // 2)
    while True:
        before = meter.spent
        with series_length(lengths.pop()):
            found = _series(expression, t, meter)
        if not lengths:
            return found[n] if n < found.prec else None
        meter.foresee((meter.spent - before) * _DOUBLING ** len(lengths))


def _series(node: Expr, t: Expr, meter: Meter) -> fmpq_series:
    if isinstance(node, Rational):
        return fmpq_series([fmpq(node.p, node.q)])
    if node == t:
        return fmpq_series([0, 1])
    if not (isinstance(node, Add | Mul | Pow) or node.func in _FUNCTIONS):
        raise ValueError(f"{node.func} has no rational series")
    top, bottom = node.as_numer_denom()
    parts = [_series(x, t, meter) for x in (operands(node) if bottom == 1 else (top, bottom))]
    if bottom != 1:
        found = _quotient(*parts)
    elif isinstance(node, Add | Mul):
        found = reduce(add if node.is_Add else mul, parts)
    elif isinstance(node, Pow):
        found = parts[0] ** int(node.exp) if node.exp.is_Integer else _root(node.exp, *parts)
    else:
        found = _FUNCTIONS[node.func](*parts)
    bits = max(x.height_bits() for x in (found.denom(), *found.numer().coeffs()))
    meter.charge(STEP + _PER_WORD * (words := found.length() * (bits // 64 + 1)))
    require_bytes(64 * words)
    return found


def _root(written: Expr, base: fmpq_series, exponent: fmpq_series) -> fmpq_series:
    first = power(rational(base[0]), written)
    if not (base[0] > 0 and isinstance(first, Rational)):
        raise ValueError("the first term is no rational")
    return ((base / fmpq_series([base[0]])).log() * exponent).exp() * fmpq_series(
        [fmpq(first.p, first.q)]
    )


def _quotient(top: fmpq_series, bottom: fmpq_series) -> fmpq_series:
    """FLINT's own would keep too many terms of a top that is 0 as far as it is known."""
    known = min(top.prec, bottom.prec) - bottom.valuation()
    if not bottom.length() or known < 1:
        raise ValueError("too little is known of the divisor")
    return fmpq_series(top / bottom, prec=known)
