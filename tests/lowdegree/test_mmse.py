import json
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from math import erf, exp, pi, sqrt, tanh

import mpmath
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational

from symnef import SymnefError
from symnef.lowdegree.mmse import mmse, overlap_series
from symnef.lowdegree.state_evolution import state_evolution


def residual(g):
    """E[1 - tanh(g + sqrt(g) Z)] from its definition, by quadrature in the field."""
    return mpmath.quad(
        lambda h: 2 / (1 + mpmath.exp(2 * h)) * mpmath.npdf(h, g, mpmath.sqrt(g)),
        [-mpmath.inf, -20, -5, -1, 0, 1, 5, 20, mpmath.inf],
    )


@pytest.mark.parametrize(
    ("lamda", "q"),
    [
        (1.1, "0.1917337792305097516165952"),
        (1.5, "0.6922946549484444047992515"),
        (2, "0.9165110110378023383653735"),
    ],
)
def test_reference_values(lamda, q):
    assert mmse(lamda, 25).q == q


@pytest.mark.parametrize("lamda", [sympy.sqrt(2), sympy.Integer(3), sympy.Integer(7)])
def test_digits_solve_the_defining_equation(lamda):
    with mpmath.workdps(45):
        q, error = map(mpmath.mpf, mmse(lamda, 40))
        r = residual(int(lamda**2) * q)
        assert abs(1 - r - q) < 1e-39
        assert abs(r * (2 - r) / error - 1) < 1e-30


def test_a_tiny_error_keeps_its_digits():
    with mpmath.workdps(30):
        g = mpmath.mpf(10) ** 12  # r = sqrt(pi/(2 g)) exp(-g/2) (1 - pi^2/(8 g) + ...)
        r = mpmath.sqrt(mpmath.pi / (2 * g)) * mpmath.exp(-g / 2) * (1 - mpmath.pi**2 / (8 * g))
        assert abs(mpmath.mpf(mmse(10**6, 20).mmse) / (2 * r) - 1) < 1e-16


@pytest.mark.parametrize("power", [6, 15, 60])
def test_close_to_the_threshold_the_series_gives_the_same_digits(power):
    lamda = 1 + Rational(1, 10**power)
    series = sum(c * (lamda**2 - 1) ** k for k, c in enumerate(overlap_series(20)))
    assert abs(Rational(mmse(lamda, 80).q) / series - 1) < Rational(1, 10**79)


@given(st.fractions(1, 12, max_denominator=10**6), st.integers(1, 30))
def test_fewer_digits_are_a_rounding_of_more(lamda, digits):
    for short, long in zip(mmse(lamda, digits), mmse(lamda, digits + 20), strict=True):
        assert abs(Rational(short) - Rational(long)) <= Rational(long) * 5 / 10**digits


def test_command(cli):
    found = json.loads(cli("mmse", "3/2", "--digits", 6, "--series", 4, "--format", "json").output)
    assert (found["q"], found["mmse"]) == ("0.692295", "0.520728")
    assert found["coefficients"] == ["0", "1", "-1/3", "-7/9", "443/135"]
    assert cli("mmse", "0.5").output.split() == ["q", "=", "0", "mmse", "=", "1"]


@pytest.mark.parametrize(
    "line", ["", "-1", "x", "1e7", "1+1e-600", "2 --digits 5000", "--series -1", "--seriez"]
)
def test_bad_input(cli, line):
    assert cli("mmse", *line.split()).exit_code == 2


def test_state_evolution_follows_the_scalar_recursion_to_q():
    states = state_evolution(1.5, 40)
    assert states[0].snr == pytest.approx(1.25)
    for before, after in pairwise(states[:3]):
        assert after.snr == pytest.approx(2.25 * float(1 - residual(before.snr)), abs=1e-10)
    assert states[-1].snr / 2.25 == pytest.approx(float(mmse(1.5).q), abs=1e-10)


@given(st.floats(0.01, 3), st.floats(0.1, 3), st.floats(-2, 2))
def test_denoisers_with_a_jump_or_a_kink(mu, sigma, level):
    def above(a):
        return (1 - erf(a / sqrt(2))) / 2

    def ramp(m):
        return m * above(-m / sigma) + sigma * exp(-((m / sigma) ** 2) / 2) / sqrt(2 * pi)

    start = (mu, sigma**2)
    up, down = above((level - mu) / sigma), above((level + mu) / sigma)
    step = state_evolution(2, 1, lambda x: x > level, start)[1]
    assert step == pytest.approx((up - down, (up + down) / 2), abs=1e-9)
    kink = state_evolution(2, 1, lambda x: max(x - level, 0), start)[1]
    assert kink.mean == pytest.approx(ramp(mu - level) - ramp(-mu - level), abs=1e-9)


def test_a_denoiser_for_each_step():
    _, first, second = state_evolution(2, 2, [tanh, lambda x: 3 * x])
    assert second == pytest.approx((6 * first.mean, 9 * (first.mean**2 + first.variance)))
    with pytest.raises(SymnefError, match="as many denoisers"):
        state_evolution(2, 3, [tanh])
    with pytest.raises(SymnefError, match="give a start"):
        state_evolution(0.9, 3)


def test_series_of_several_orders_on_threads():
    orders, alone = [3, 40, 10, 25] * 25, overlap_series(40)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            found = list(pool.map(overlap_series, orders))
    finally:
        sys.setswitchinterval(interval)
    assert found == [alone[: order + 1] for order in orders]
