"""Balls in the place of a `Field`, so that code for exact scalars gives certain digits too."""

from collections.abc import Callable, Iterable
from typing import Any

import mpmath
from flint import acb, acb_poly, arb, arb_poly
from mpmath.libmp import prec_to_dps
from sympy import Expr, Float, I, S, sift

from symnef.exact.ball_table import complex_ball
from symnef.exact.balls import START_BITS, refine
from symnef.exact.polynomials import Polynomial, Scalar


class BallField:
    """Converts sympy numbers to `acb`, or to `arb` if `real`, at the working precision."""

    # Like the rationals it has no generators, so product trees pay.
    is_rational = True

    def __init__(self, *, real: bool = False) -> None:
        self._real = real
        self.zero, self.one = self.convert(S.Zero), self.convert(S.One)

    def convert(self, number: Expr) -> arb | acb:
        """A ball around the number, or NaN."""
        ball = complex_ball(number)
        if not self._real:
            return ball
        return ball.real if 0 in ball.imag else arb.nan()

    def polynomial(self, coefficients: Iterable[Scalar]) -> Polynomial:
        """The polynomial with these balls, lowest power first."""
        return (arb_poly if self._real else acb_poly)(list(coefficients))


def midpoint(ball: arb, bits: int) -> Any:
    """The midpoint as an mpmath number of `bits` bits."""
    with mpmath.workprec(bits):
        return mpmath.mpf(tuple(map(int, ball.mid().man_exp())))


def to_float(enclosure: Callable[[BallField], arb | acb], bits: int, *, real: bool) -> Expr | None:
    """The enclosed number as a sympy float of `bits` bits, or None if it cannot be told from 0."""

    def attempt() -> Expr | None:
        ball = acb(enclosure(BallField()))
        ball = acb(ball.real) if real else ball
        parts = ball.real, ball.imag
        shown = ball, *(part for part in parts if 0 not in part)
        if not ball.is_finite() or any(z.rel_accuracy_bits() < bits + 4 for z in shown):
            return None
        x, y = (S.Zero if 0 in z else Float(midpoint(z, bits), precision=bits) for z in parts)
        return x + I * y

    return refine(attempt, bits + START_BITS)


def strict_float(value: Expr, bits: int) -> Expr | None:
    """What `evalf` should give, from balls. None if a number in `value` has no certain digits.

    >>> from sympy import Rational, loggamma
    >>> strict_float(10**60 * loggamma(1 + Rational(1, 10**60)), 53)
    -0.577215664901533
    """
    if value.is_Number or value is S.ComplexInfinity:
        return value._eval_evalf(bits) if value.is_Rational and value else value
    if value.is_number:
        return to_float(lambda field: field.convert(value), bits, real=False)
    rounded = _with_floats(value, bits + START_BITS)
    return None if rounded is None else rounded.evalf(prec_to_dps(bits) + 2)


def _with_floats(node: Expr, bits: int) -> Expr | None:
    """An expression with a float for each irrational coefficient, or None."""
    if node.is_number:
        return node if node.is_Rational else strict_float(node, bits)
    if not (node.is_Add or node.is_Mul or node.is_Pow):
        return node
    parts = node.args
    if not node.is_Pow:  # the numbers among the terms may cancel
        numbers, others = sift(parts, lambda x: x.is_number, binary=True)
        parts = node.func(*numbers), *others
    parts = [_with_floats(part, bits) for part in parts]
    return None if None in parts else node.func(*parts)
