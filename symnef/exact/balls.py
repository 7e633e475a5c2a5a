"""Real numbers by ball arithmetic: signs and digits that are certain, or no answer."""

from collections.abc import Callable, Iterator
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from typing import TypeVar

import sympy
from flint import arb, ctx

from symnef.exact.ball_table import complex_ball
from symnef.exact.precision import working_bits
from symnef.runtime.errors import UndecidedError

T = TypeVar("T")

START_BITS = 64
MAX_EXTRA_BITS = 2**16


def enclose(number: sympy.Basic) -> arb:
    """A ball around a sympy number at the working precision; NaN if it is not shown real."""
    ball = complex_ball(number)
    return ball.real if ball.imag.is_zero() else arb.nan()


def _precisions(start: int, most: int) -> Iterator[int]:
    yield start
    extra = START_BITS
    while extra <= max(most, 4 * start):
        yield start + extra
        extra *= 4


def refine(
    attempt: Callable[[], T | None], bits: int = START_BITS, most: int = MAX_EXTRA_BITS
) -> T | None:
    """The first answer of `attempt` as the precision rises from `bits` by `most`, or None."""
    for precision in _precisions(bits, most):
        with working_bits(precision):
            if (answer := attempt()) is not None:
                return answer
    return None


def ball_sign(ball: arb) -> int | None:
    """The sign that every number in the ball has, or None."""
    return 1 if ball > 0 else -1 if ball < 0 else 0 if ball.is_zero() else None


def decimal(enclosure: Callable[[], arb], digits: int) -> str:
    """The enclosed number to `digits` significant digits, correctly rounded.

    `enclosure` is called at rising working precisions. A number that stays within 2^-65536 of a
    tie is rounded as the tie.

    >>> from flint import fmpq
    >>> decimal(arb.pi, 5), decimal(lambda: arb(fmpq(1, 8)), 2), decimal(lambda: arb(10) ** 30, 2)
    ('3.1416', '0.12', '1.0e+30')
    """
    rounding = Context(prec=digits, Emax=MAX_EMAX, Emin=MIN_EMIN)
    bits = START_BITS + digits * 10 // 3

    def attempt() -> Decimal | None:
        ball = enclosure()
        if ball.is_zero():
            return Decimal(0)
        if not ball.is_finite() or ball.rel_accuracy_bits() < bits - START_BITS // 2:
            return None
        middle, radius, exponent = ball.mid_rad_10exp(ctx.prec * 3 // 10)
        if abs(exponent) > MAX_EMAX // 2:
            raise UndecidedError("the number's exponent is too large to print")
        low, high = (rounding.create_decimal(f"{middle + r}e{exponent}") for r in (-radius, radius))
        if low != high and ball.rel_accuracy_bits() < MAX_EXTRA_BITS + bits // 2:
            return None
        return low if low.as_tuple().digits[-1] % 2 == 0 else high

    rounded = refine(attempt, bits)
    if rounded is None:
        raise UndecidedError(f"could not certify {digits} digits: the value may be 0, or not real")
    if not rounded:
        return "0"
    last_place = Decimal((0, (1,), rounded.adjusted() - digits + 1))
    return f"{rounded.quantize(last_place, context=rounding):g}"
