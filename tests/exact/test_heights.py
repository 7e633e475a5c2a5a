"""A number is called 0 by its size only if it is 0. Each near miss is checked with mpmath."""

import pytest
from sympy import Integer, Rational, atan, cbrt, cos, log, pi, sqrt

from symnef.exact.heights import is_too_small

N = Integer(10**40)
MACHIN = 4 * atan(Rational(1, 5)) - atan(Rational(1, 239)) - pi / 4
HEPTAGON = cos(pi / 7) - cos(2 * pi / 7) + cos(3 * pi / 7) - Rational(1, 2)


@pytest.mark.parametrize(
    ("zero", "near"),
    [
        (sqrt(3 + 2 * sqrt(2)) - 1 - sqrt(2), sqrt(N**2 + 1) - N - 1 / (2 * N)),
        (cbrt(7 + 5 * sqrt(2)) - 1 - sqrt(2), cbrt(7 + 5 * sqrt(2) + 1 / N) - 1 - sqrt(2)),
        (HEPTAGON, HEPTAGON + 1 / N),
        (log(6) - log(2) - log(3), log(N + 1) + log(N - 1) - 2 * log(N)),
        (MACHIN, MACHIN + atan(1 / N) - atan(1 / (N + 1))),
    ],
)
def test_a_near_miss_is_not_zero(zero, near):
    assert 0 < abs(near.evalf(5, maxn=500, strict=True)) < 1e-39
    assert is_too_small(zero)
    assert not is_too_small(near)
