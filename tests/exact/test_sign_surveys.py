"""Signs in one real symbol, against mpmath at many digits."""

import mpmath
import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import (
    Abs,
    E,
    Max,
    Min,
    Rational,
    S,
    Symbol,
    asin,
    atan,
    cos,
    cosh,
    erf,
    erfc,
    exp,
    gamma,
    lambdify,
    log,
    loggamma,
    pi,
    sin,
    sqrt,
    tan,
    tanh,
)

from symnef import check
from symnef.exact.constraints import Constraint
from symnef.exact.limiting_signs import last_sign
from symnef.exact.meter import Meter
from symnef.exact.precision import working_bits
from symnef.exact.sign_sets import ANY, NONNEGATIVE, POSITIVE
from symnef.exact.sign_surveys import point_with_sign, surveyed_signs
from symnef.exact.taylor_balls import coefficients, in_few_functions
from symnef.runtime.errors import TooLargeError

x = Symbol("x", real=True)
TINY = Rational(1, 10**30)
RIGHT = [Constraint(x, POSITIVE)]

small = st.builds(Rational, st.integers(-6, 6).filter(bool), st.integers(1, 3))
leaves = st.sampled_from([x, x**2, 1 / x, x - 1, sqrt(x), log(x), exp(-x), x * log(x), x**x])
WRAPS = [
    *(sin, cos, atan, tanh, erf, Abs),
    *(lambda u: erfc(atan(u)), lambda u: exp(atan(u)), lambda u: 1 / (1 + u**2)),
    *(lambda u: log(1 + u**2), lambda u: sqrt(2 + u**2), lambda u: loggamma(1 + u**2)),
]
terms = st.one_of(
    leaves, st.builds(lambda f, c, u: f(c * u), st.sampled_from(WRAPS), small, leaves)
)
expressions = st.builds(
    lambda a, b, c, u, v, w: a * u + b * v * w + c,
    small,
    small,
    small | st.just(0),
    terms,
    terms,
    terms,
).filter(lambda f: f.has(x))


def sampled(value, points):
    """The signs that mpmath is sure of."""
    function, found = lambdify(x, value, "mpmath"), set()
    with mpmath.workdps(120):
        for point in points:
            y = function(mpmath.mpf(point.p) / point.q)
            found |= {int(mpmath.sign(y))} if abs(y) > mpmath.mpf(10) ** -90 else set()
    return found


@settings(max_examples=12)
@given(expressions, st.integers(1, 40), st.sampled_from([0, TINY, -TINY]))
def test_no_sign_is_left_out(value, n, shift):
    # The second has a zero, or all but one, at a point that the survey is not told of.
    root = Rational(n, 7)
    points = [Rational(k, 7) for k in range(1, 50)] + [Rational(3) ** k for k in range(-20, 4)]
    for f in (value, (value - value.subs(x, root)) ** 2 + shift):
        assert sampled(f, points) <= surveyed_signs(f, RIGHT, Meter(1e9))


@settings(max_examples=60)
@given(expressions, st.sampled_from([(None, 1), (S.Zero, 1), (S.One, 1), (S.One, -1)]))
def test_a_last_sign_lasts(value, place):
    point, side = place
    value = value if point != 1 else value - value.subs(x, 1)
    try:
        found = last_sign(in_few_functions(value), point, side, Meter(1e8))
    except TooLargeError:
        return
    if found and (found[1] <= 256 or point is not None):
        steps = [found[1] * Rational(5, 4) ** k for k in range(8)]
        assert sampled(value, [t if point is None else point + side / t for t in steps]) <= {
            found[0]
        }


@pytest.mark.parametrize("value", [gamma(x), loggamma(x**2), x**x, erf(x) / cos(x / 4), Abs(x - 5)])
def test_coefficients_hold_all_over_the_ball(value):
    with working_bits(64):
        balls = coefficients(value, arb(1.75, 0.5), 4, Meter(1e9))
    assert all(ball.is_finite() for ball in balls)
    with mpmath.workdps(30):
        for point in (1.26, 1.4616, 2.24):
            exact = mpmath.taylor(lambdify(x, value, "mpmath"), point, 3)
            assert all(b.overlaps(arb(float(c), 1e-12)) for b, c in zip(balls, exact, strict=True))


@pytest.mark.parametrize(
    ("value", "domain", "signs"),
    [
        (2 * x / sqrt(pi) - erf(x), RIGHT, POSITIVE),
        (exp(-(x**2)) - erfc(x), [Constraint(x, NONNEGATIVE)], NONNEGATIVE),
        (exp(-(x**2)) / (x * sqrt(pi)) - erfc(x), RIGHT, POSITIVE),
        (erfc(x) - 2 * x * exp(-(x**2)) / (sqrt(pi) * (2 * x**2 + 1)), RIGHT, POSITIVE),
        (1 - exp(-4 * x**2 / pi) - erf(x) ** 2, [], NONNEGATIVE),
        (loggamma(x) - (x - S.Half) * log(x) + x - log(2 * pi) / 2, RIGHT, POSITIVE),
        (asin(x) - x, [*RIGHT, Constraint(1 - x, NONNEGATIVE)], POSITIVE),
        (pi / 2 - atan(x) - x / (1 + x**2), RIGHT, POSITIVE),
        (tan(x) - x, [*RIGHT, Constraint(pi / 2 - x, POSITIVE)], POSITIVE),
        (Max(x, cos(x)) - Min(x, S.Half), [], POSITIVE),
        (exp(x) - 2 - 2 * (x - log(2)), [], NONNEGATIVE),
        (cosh(x**2 - 2) - 1, [], NONNEGATIVE),
        (log(x**2) - 1, [Constraint(x**2 - 3, POSITIVE)], POSITIVE),
        (Max(3, 1 / x) - sin(x), RIGHT, POSITIVE),
        (Max(3, 1 / x) + exp(x), [], POSITIVE),
        (E - (1 + 1 / x) ** x, RIGHT, POSITIVE),
        (x / E - log(x) + TINY, RIGHT, POSITIVE),
    ],
)
def test_the_signs_are_found_exactly(value, domain, signs):
    assert surveyed_signs(value, domain, Meter(1e9)) == signs


@pytest.mark.parametrize(
    "value",
    [
        exp(x**2 / 2 - x**4 / 10**9) - cosh(x),
        x / E - log(x) - TINY,
        exp(x) - x**20,
        cosh(x) - 2 * exp(-(10**12) * (x - Rational(1234, 1000)) ** 2),
        x - sin(x) - TINY * x,
        x**x - exp(-1 / E) - TINY,
        E - (1 + 1 / x) ** x - Rational(1, 10**6),
        x ** Rational(1, 10) - log(x) + 10,
        1 + Rational(1, 20) * log(x),
        gamma(x + 1) - Rational(88561, 10**5),
    ],
)
def test_a_near_miss_has_a_witness(value):
    assert -1 in surveyed_signs(value, RIGHT, Meter(1e9))
    point = point_with_sign(value, frozenset({-1}), RIGHT, Meter(1e9))
    assert point > 0
    assert sampled(value, [point]) == {-1}


@pytest.mark.parametrize("value", [2 - sin(x) - sin(sqrt(2) * x), sin(1 / x) + 1, log(-1 - x**2)])
def test_what_is_out_of_reach_may_have_any_sign(value):
    assert surveyed_signs(value, [], meter := Meter(1e10)) == ANY
    assert meter.spent < 4e8


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        ("log(x) <= x/e for x > 0", "proved"),
        ("log(x) < x/e for x > 0", "refuted"),
        ("log(x) <= x/e - 10^(-30) for x > 0", "refuted"),
        ("cosh(x) <= exp(x^2/2)", "proved"),
        ("cosh(x) <= exp(x^2/2 - x^4/10^9)", "refuted"),
        ("|sin(x)| <= |x|", "proved"),
        ("sin(x) >= 2x/pi for x >= 0, x <= pi/2", "proved"),
        ("sin(x) > 2x/pi for x > 0, x <= pi/2", "refuted"),
        ("sin(x) >= 2x/pi for x >= 0, x <= pi/2 + 10^(-20)", "refuted"),
        ("x log(2x) + (1-x) log(2(1-x)) >= 2(x - 1/2)^2 for x > 0, x < 1", "proved"),
        ("x^x >= exp(-1/e) for x > 0", "proved"),
        ("Gamma(x + 1) >= 0.88 for x > 0", "proved"),
        ("Gamma(x + 1) >= 1 for x > 0", "refuted"),
        ("exp(x) >= x^20 for x >= 90", "proved"),
        ("exp(x) >= x^20 for x >= 89.99", "refuted"),
        ("cosh(x) >= 2/(1 + 10^12 (x - 1.234)^2)", "refuted"),
        ("|laguerre(n, 0, x)| <= exp(x/2) for x >= 0", "verified"),
        ("exp(x - y) >= 1 + x - y", "proved"),
        ("exp(x - y) > 1 + x - y", "refuted"),
        ("log(x/y) <= x/y - 1 for x > 0, y > 0", "proved"),
        ("(x - sin(x)) (cosh(y) - 1 - y^2/2) >= 0 for x > 0", "proved"),
        ("sin(y)^2 (1 - exp(-x)) + cos(2y) tanh(x) <= x for x > 0", "proved"),
        ("sin(y)^2 (1 - exp(-x)) + 2 cos(2y) tanh(x) <= x for x > 0", "refuted"),
    ],
)
def test_verdicts(statement, verdict):
    assert [result.verdict for result in check(statement)] == [verdict]
