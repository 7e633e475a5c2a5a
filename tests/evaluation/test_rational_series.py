"""Long series by FLINT, against sympy's series and numbers."""

import pytest
from sympy import Abs, Rational, atan, bernoulli, cos, euler, exp, factorial, log, sin, sqrt, tan
from sympy.abc import t, x

from symnef import SymnefError, check, exact_value
from symnef.evaluation.rational_series import rational_coefficient
from symnef.exact.meter import Meter
from symnef.exact.to_sympy import rational


@pytest.mark.parametrize(
    "f",
    [
        (1 - sqrt(1 - 4 * t)) / (2 * t),
        (4 + t) ** Rational(-3, 2) * exp(-t),
        (1 + t) ** t,
        1 / sin(t) + cos(t) / t**2,
        (tan(t) - sin(t)) / t**3,
        log(1 + t) ** 2 + atan(t) / (2 - t),
    ],
)
def test_short_series(f):
    series = f.series(t, 0, 5)
    found = [rational(rational_coefficient(f, t, n, Meter(1e9))) for n in range(5)]
    assert found == [series.coeff(t, n) for n in range(5)]


@pytest.mark.parametrize(
    "f",
    [
        *(sqrt(2 + t), sqrt(t), sqrt(t - 1), exp(1 + t), cos(1 + t), log(2 + t), log(t), 2**t),
        *(Abs(t), x * t, exp(1 / t), 1 / (sin(t) ** 2 + cos(t) ** 2 - 1)),
        (exp(t**90) - 1) / sin(t) ** 20,  # the divisor takes more terms than are spare
    ],
)
def test_what_has_no_rational_series_has_no_coefficient(f):
    assert rational_coefficient(f, t, 70, Meter(1e9)) is None


def test_known_numbers():
    tangent = 2**302 * (2**302 - 1) * abs(bernoulli(302)) / factorial(302)
    assert exact_value("coeff(tan(t), t, 301)") == tangent
    assert exact_value("300!*coeff(1/cosh(t), t, 300)") == euler(300)
    assert exact_value("300!*coeff(t/(exp(t) - 1), t, 300)") == bernoulli(300)
    assert exact_value("coeff(tan(t)/t^2, t, 299)") == tangent


def test_a_factor_without_the_variable_is_taken_out():
    tangent = 2**1002 * (2**1002 - 1) * abs(bernoulli(1002)) / factorial(1002)
    assert exact_value("coeff(sqrt(2)*x*tan(t), t, 1001)") == sqrt(2) * x * tangent


def test_a_wrong_fixed_factor_is_refuted():
    number = 2**302 * (2**302 - 1) * abs(bernoulli(302)) / factorial(302)
    claims = [f"coeff(abs(x)*tan(t), t, 301) = {fixed}*{number}" for fixed in ("abs(x)", "x", "1")]
    assert [str(result.verdict) == "refuted" for result in check(claims)] == [False, True, True]


def test_a_root_that_cancels_must_still_be_real_near_0():
    assert exact_value("coeff(sqrt(t + 1)^2, t, 1)") == 1
    with pytest.raises(SymnefError, match="no real value near t = 0"):
        exact_value("coeff(sqrt(t - 1)^2, t, 1)")
