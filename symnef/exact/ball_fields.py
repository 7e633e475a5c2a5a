"""Balls in the place of a `Field`, so that code for exact scalars gives certain digits too."""

from collections.abc import Callable, Iterable
from typing import Any

import mpmath
from flint import acb, acb_poly, arb, arb_poly, ctx
from mpmath.libmp import prec_to_dps
from sympy import Float, I, PrecisionExhausted, Rational, S

from symnef.exact.balls import START_BITS, enclose, refine

_CANCELLED_DIGITS = 4000


class BallField:
    """Converts sympy numbers to `acb`, or to `arb` if `real`, at the working precision."""

    # Like the rationals it has no generators, so product trees pay.
    is_rational = True

    def __init__(self, *, real: bool = False) -> None:
        self._real = real
        self.zero, self.one = self.convert(S.Zero), self.convert(S.One)

    def convert(self, number: Any) -> Any:
        """A ball around the number."""
        ball = enclose(number)
        if ball.is_finite():
            return ball if self._real else acb(ball)
        # What Arb is not taught here is as good as sympy's own evalf, which tracks its error.
        parts = number.evalf(ctx.dps + 10, maxn=4 * ctx.dps, strict=True).as_real_imag()
        real, imaginary = (enclose(Rational(part)) for part in parts)
        radius = (abs(real) + abs(imaginary)) * arb(0, arb(2) ** -ctx.prec)
        return real + radius if self._real else acb(real + radius, imaginary + radius)

    def polynomial(self, coefficients: Iterable[Any]) -> Any:
        """The polynomial with these balls, lowest power first."""
        return (arb_poly if self._real else acb_poly)(list(coefficients))


def midpoint(ball: arb, bits: int) -> Any:
    """The midpoint as an mpmath number of `bits` bits."""
    with mpmath.workprec(bits):
        return mpmath.mpf(tuple(map(int, ball.mid().man_exp())))


def to_float(enclosure: Callable[[BallField], acb], bits: int, *, real: bool) -> Any:
    """The enclosed number as a sympy float of `bits` bits, or None if it cannot be told from 0."""

    def attempt() -> Any:
        ball = enclosure(BallField())
        ball = acb(ball.real) if real else ball
        parts = ball.real, ball.imag
        shown = ball, *(part for part in parts if 0 not in part)
        if not ball.is_finite() or any(z.rel_accuracy_bits() < bits + 4 for z in shown):
            return None
        x, y = (S.Zero if 0 in z else Float(midpoint(z, bits), precision=bits) for z in parts)
        return x + I * y

    return refine(attempt, bits + START_BITS)


def strict_float(value: Any, bits: int) -> Any:
    """sympy's own `evalf`, or None where cancellation leaves it with too few digits."""
    try:
        return value.evalf(prec_to_dps(bits) + 2, maxn=_CANCELLED_DIGITS + bits, strict=True)
    except PrecisionExhausted:
        return None
