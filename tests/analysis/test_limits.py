"""Verdicts on statements with infinite sums and integrals."""

import pytest
import sympy
from sympy import Eq, Implies, Integral, Sum, exp, factorial, oo

from symnef import SymnefError, check, exact_value, recheck

TRUE = [
    "integrate(hermite(m, x)*hermite(n, x)*e^(-x^2), x, -oo, oo) = sqrt(pi)*2^n*n!*delta(m, n)",
    "integrate(x^a*exp(-x)*laguerre(n, a, x)^2, x, 0, oo) = Gamma(n + a + 1)/n! for a > -1",
    "integrate(x^(s - 1)*exp(-x), x, 0, ∞) = Gamma(s) for s > 0",
    "integrate(x^a*(1 - x)^b, x, 0, 1) = Gamma(a+1)*Gamma(b+1)/Gamma(a+b+2) for a > -1, b > -1",
    "sum(k^n/k!, k, 0, oo) = e*bell(n)",
    "sum(binomial(a, k)*t^k, k, 0, oo) = (1 + t)^a for |t| < 1",
    "sum(binomial(n, k)*t^k, k, 0, oo) = (1 + t)^n for n integer, n >= 0",
    "sum(t^k, k, n, oo) = t^n/(1 - t) for 0 < t < 1",
    "sum(a_hat(k, v)*t^k/k!, k, 0, oo) = f(t, v) for v > 0, -1 < v*t < 1",
    "sum(legendre(n, x)*t^n, n, 0, oo) = 1/sqrt(1 - 2x*t + t^2) for |t| < 1, -1 <= x <= 1",
    "sum(charlier(n, x, a)*t^n/n!, n, 0, oo) = exp(t)*(1 - t/a)^x for -a < t < a",
    "sum((-1)^k*t^(2k + 1)/(2k + 1)!, k, 0, oo) = sin(t)",
    "1 - sum(t^k/k, k, 1, oo) = 1 + log(1 - t) for -1 < t < 1",
    "sum(binomial(2k, k)*t^k/(k + 1), k, 0, oo) = (1 - sqrt(1 - 4t))/(2t) for 0 < t < 1/4",
    "diff(sum(t^k, k, 0, oo), t) = 1/(1 - t)^2 for -1 < t < 1",
    "coeff(sum(t^k, k, 0, oo), t, n) = 1",
    "sum(sum(t^k*u^l/k!/l!, k, 0, oo), l, 0, oo) = exp(t + u)",
]

# Each is what the formula of its kind would give, at values where it diverges or is undefined.
DIVERGENT = [
    "sum(t^k, k, 0, oo) = 1/(1 - t) for t != 1",
    "sum(t^k, k, 0, oo) = 1/(1 - t) for t > 2",
    "sum(t^k, k, 0, oo) = 1/(1 - t) for -1 <= t < 1",
    "sum(t^k, k, 0, oo) = 1/(1 - t) for -1 - 1/10^9 < t < 0",
    "sum(t^k, k, 0, oo) <= 0 for t > 1",
    "sum((-1)^k, k, 0, oo) = 1/2",
    "sum(fibonacci(k)*t^k, k, 0, oo) = t/(1 - t - t^2) for -1 < t < 0",
    "sum((-1)^k*t^(2k + 1)/(2k + 1), k, 0, oo) = atan(t) for t > 0",
    "sum(legendre(n, x)*t^n, n, 0, oo) = 1/sqrt(1 - 2x*t + t^2) for -1 < t < 0, x > 0",
    "sum((n/20)^k, k, 0, oo)*(20 - n) = 20 for n integer, n >= 0",
    "sum(sum((j/30)^k, k, 0, oo)*(30 - j), j, 1, n) = 30n",
    "sum(t^k*(k - 30)/(k - 30), k, 0, oo) = 1/(1 - t) for 0 < t < 1",
    "sum(sqrt(t)^(2k), k, 0, oo) = 1/(1 - t) for -1 < t < 0",
    "sum(t^k*(1 + log(x - k) - log(x - k)), k, 0, oo) = 1/(1 - t) for 0 < t < 1, x > 50",
    "diff(sum(t^k, k, 0, oo), t) = 1/(1 - t)^2 for t = 2",
    "E[sum(y^k, k, 0, oo)*(1 - y)] = 1",
    "integrate(x^(s - 1)*exp(-x), x, 0, oo) = Gamma(s) for -1 < s < 0",
    "integrate(exp(-a*x), x, 0, oo) = 1/a for a > -1",
    "integrate(x*exp(-a*x^2), x, -oo, oo) = 0 for a >= 0",
    "integrate(exp(t*x)/cosh(x), x, -oo, oo) = pi/cos(pi*t/2) for 1 < t < 3",
    "integrate(1/x^2, x, -1, 1) = -2",
    "integrate(1/x^2, x, 0, 1) = -1",
    "integrate(exp(-x^2/2)*abs(x)/x, x, -oo, oo) = sqrt(2*pi)",
    "integrate(sqrt(x^2)*exp(-x^2), x, -oo, oo) = 0",
]

FALSE = [
    "sum(t^k, k, 0, oo) = 1/(1 + t)",
    "sum(t^k/k!, k, 1, oo) = exp(t)",
    "sum(binomial(1, k)*(-2t)^k, k, 0, oo) = sqrt((1 - 2t)^2) for 0 < t < 1",
    "sum(delta(k, 0) - 2t*delta(k, 1), k, 0, oo) = sqrt((1 - 2t)^2) for 0 < t < 1",
    "sum(k!*t^k, k, 0, oo) = 1/(1 - t) for 0 < t < 1",
    "sum(t^k*(1 + binomial(k, 20)*2^k), k, 0, oo) = 1/(1 - t) for 0 < t < 1",
    "sum(t^k/k^2, k, 1, oo) = t + t^2/4 for |t| < 1",
    "sum(bernoulli(k)*t^k/k!, k, 0, oo) = t/(1 - exp(-t)) for 0 < t < 1",
    "integrate(x^n*exp(-x), x, 0, oo) = n! + delta(n, 40)",
]


def only(*arguments, **options):
    (result,) = check(*arguments, **options)
    return result


@pytest.mark.parametrize("statement", TRUE)
def test_true_statements_are_proved(statement):
    result = only(statement)
    assert result.verdict == "proved"
    assert "converges" in result.detail


@pytest.mark.parametrize("statement", DIVERGENT)
def test_what_may_diverge_is_undecided(statement):
    assert only(statement, "gaussian").verdict == "undecided"


def test_with_no_condition_the_verdict_is_about_the_range_of_convergence():
    result = only("sum(t^k, k, 0, oo) = 1/(1 - t)")
    assert result.verdict == "proved" and "converges where t < 1, t > -1" in result.detail


@pytest.mark.parametrize("statement", FALSE)
def test_false_statements_are_refuted(statement):
    assert only(statement).verdict == "refuted"


@pytest.mark.parametrize(
    "statement",
    [
        "sum(t^k + (delta(k, 7) - delta(k, 8))*t, k, 0, oo) = 1/(1 - t) for 0 < t < 1",
        "sum(t^k/k^2, k, 1, oo) = t*pi^2/6 for 1 <= t <= 1",
    ],
)
def test_coefficients_refute_only_a_power_series_near_zero(statement):
    assert only(statement).verdict != "refuted"


def test_each_density_has_its_mean():
    line = check("integrate(y*density(y), y, -oo, oo) = mu", ["gaussian", "gamma", "sech"])
    counts = check("sum(y*density(y), y, 0, oo) = mu", ["poisson", "binomial", "negative_binomial"])
    assert [result.verdict for result in (*line, *counts)] == ["proved"] * 6


def test_the_advice_can_be_followed():
    statement = "sum(laguerre(n, a, x)*t^n, n, 0, oo) = (1 - t)^(-a - 1)*exp(x*t/(t - 1))"
    conditions = only(f"{statement} for t != 1").detail.split("'")[1]
    assert only(f"{statement} for {conditions}").verdict == "proved"


def test_the_analysis_is_on_trust_and_the_coefficients_are_not(tmp_path):
    report = check("sum(fibonacci(k)*t^k, k, 0, oo) = t/(1 - t - t^2) for 0 < t < 1/2")
    report.save_certificates(tmp_path / "proofs.json")
    whole, coefficients = recheck(tmp_path / "proofs.json")
    assert whole.verdict == coefficients.verdict == "accepted"
    assert 'on trust: trusted("sum(fibonacci(k)*t^k, k, 0, oo), where' in whole.detail
    assert "coeff" in coefficients.claim
    assert not coefficients.detail


def test_sympy_objects():
    k, t, x = sympy.symbols("k t x")
    assert only(Eq(Sum(t**k / factorial(k), (k, 0, oo)), exp(t))).verdict == "proved"
    laplace = Eq(Integral(x * exp(-t * x), (x, 0, oo)), t**-2)
    assert only(Implies(t > 0, laplace)).verdict == "proved"
    assert exact_value(Integral(exp(-t * x), (x, 0, oo))).args == ((1 / t, t > 0),)


def test_an_own_function_may_be_a_series():
    define = "g(t) = sum(t^k/k!, k, 0, oo)"
    assert only("g(a)*g(b) = g(a + b)", define=define).verdict == "proved"


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("sum(2^k, k, 0, oo)", "may diverge"),
        ("sum(1/k, k, 1, oo)", "may diverge"),
        ("sum(k!*t^k, k, 0, oo)", "no closed form"),
        ("sum(t^k, k, -oo, oo)", "finite lower bound"),
        ("prod(k, k, 1, oo)", "only a bound of a sum or an integral"),
        ("sum(t^k, k, 0, oo - 1)", "only a bound of a sum or an integral"),
        ("integrate(x^2, x)", "integrate.expr, x, lo, hi."),
        (Integral(sympy.Symbol("x")), "both of its bounds"),
    ],
)
def test_what_has_no_value(expression, message):
    with pytest.raises(SymnefError, match=message):
        exact_value(expression)


@pytest.mark.parametrize(
    ("statement", "condition"),
    [
        ("integrate(sqrt(a^2 - x^2), x, -a, a) = pi*a^2/2", "a > 0"),
        ("integrate(1/sqrt(a^2 - x^2), x, -a, a) = pi", "a > 0"),
        ("integrate(sqrt(x^2), x, 0, b) = b^2/2", "b > 0"),
        ("integrate(sqrt(x^2), x, 0, b) > 0", "b > 0"),
        ("integrate(sqrt((x - a)*(b - x)), x, a, b) = pi*(b - a)^2/8", "a < b"),
        ("integrate(1/cosh(a*x), x, -oo, oo) = pi/a", "a > 0"),
        ("integrate(sqrt((a*exp(-x))^2), x, 0, oo) = a", "a > 0"),
        ("integrate((x + x^2)*x^(s - 1), x, 0, 1) < 3/2", "s > 0"),
    ],
)
def test_only_convergence_narrows_a_verdict(statement, condition):
    assert [result.verdict for result in check(statement)] == ["refuted"]
    assert [result.verdict for result in check(f"{statement} for {condition}")] == ["proved"]


@pytest.mark.parametrize(("arguments", "value"), [("x^(-1/2), x, 1, 0", -2), ("0, x, 0, oo", 0)])
def test_a_convergent_integral_is_not_doubted(arguments, value):
    assert exact_value(f"integrate({arguments})") == value


def test_a_root_that_cancels_must_be_real():
    with pytest.raises(SymnefError, match="undefined"):
        check("integrate(sqrt(-x)^2*exp(-x), x, 0, oo) = -1")


def test_a_zero_that_comes_with_an_index_does_not_narrow_a_verdict():
    (result,) = check("0*integrate(hermite(2n + 1, x)*x^(s - 1)*exp(-x^2), x, 0, oo) < s")
    assert result.verdict == "undecided" and "add 's > 0'" in result.detail
