"""Poles at whole values, and points at which only a closed form is undefined."""

import pytest
import sympy

from symnef import check, exact_value

STANDARD = {"mu": 0, "sigma2": 1}


def result(statement, family=None, subs=None):
    (found,) = check(statement, family, subs=subs or {}).results
    return found


@pytest.mark.parametrize(
    ("statement", "family"),
    [
        ("sum(t^k/k!*(k - n)/(k - n), k, 0, oo) = exp(t) for n integer, n >= 2", None),
        ("sum(binomial(n, k)*t^k/binomial(n, k), k, 0, oo) = 1/(1-t) for n integer, n >= 2", None),
        ("sum(hyper([-k, n], [n], x)*t^k/k!, k, 0, oo) = e^(t - t*x) for n integer, n < -1", None),
        (
            "sum(binomial(m, k)*krawtchouk(k, y, mu/m, m)*t^k, k, 0, oo)"
            " = (1 - t*(m - mu)/mu)^y*(1 + t)^(m - y)",
            "binomial",
        ),
    ],
)
def test_a_series_with_a_pole_at_each_whole_value_is_undecided(statement, family):
    found = result(statement, family)
    assert found.verdict == "undecided"
    assert "not shown to be defined" in found.detail


@pytest.mark.parametrize(
    "statement",
    [
        "rf(n, k)/rf(n, k) = 1 for n integer, n <= -20",
        "hyper([-k, n], [n], x) = (1 - x)^k for n integer, n <= -20",
        "krawtchouk(k, 0, 1/2, n) = 1 for n integer, n >= 20",
        "(n + 20 - k)/(n + 20 - k) = n/n for n integer, n > 0",
        "n^(20 - k)*n^k = n^20 for n integer, n >= 0",
        "n^(1/(n + 20 - k)) = n^(1/(n + 20 - k)) for n integer, n > 0",
        "k*n/x*x = k*n for x = n + 20 - k, n integer, n > 0",
    ],
)
def test_a_whole_pole_past_the_order_is_named(statement):
    assert "at k = 21, n = " in result(statement).detail


@pytest.mark.parametrize(
    "statement",
    [
        "rf(n, k)/rf(n, k) = 1 for n integer, n >= 1",
        "n^(20 - k)*n^(k - 20) = n/n for n integer, n > 0",
        "sum(t^k/k!*(k + n)/(k + n), k, 0, oo) = exp(t) for n integer, n >= 1",
        "sum(t^k/(k + 1)!, k, 0, oo) > 1 for t > 0",
        "sum(t^k/(k + 1)!, k, 0, oo) > 1/2 for t >= 0",
        "sum(t^k/(k + 1)!, k, 0, oo) >= 1 for t >= 0",
    ],
)
def test_their_true_neighbours_are_proved(statement):
    found = result(statement)
    assert found.verdict == "proved"
    assert "in doubt" not in found.detail


@pytest.mark.parametrize(
    ("statement", "point"),
    [
        ("sum(t^k/(k + 1)!, k, 0, oo) > 1 for t >= 0", {"t": 0}),
        ("sum(t^(2k)/(2k + 1)!, k, 0, oo) > 1", {"t": 0}),
        ("sum(t^k/(k + 1), k, 0, oo) > 1 for 0 <= t < 1", {"t": 0}),
        ("sum(t^k/(k + 1)!, k, 1, oo) > 0 for t >= 0", {"t": 0}),
        ("sum(n^k/(k + 1)!, k, 0, oo) > 1 for n integer, n >= 0", {"n": 0}),
        ("sum((t - k)^(2j)/(2j + 1)!, j, 0, oo) > 1 for t >= 9", {"k": 9, "t": 9}),
    ],
)
def test_a_sum_is_refuted_where_its_closed_form_is_undefined(statement, point):
    assert result(statement).counterexample.at == point


@pytest.mark.parametrize("body", ["abs(a*y - 1)", "max(a*y, 1)"])
def test_so_is_an_expectation(body):
    assert result(f"E[{body}] > 1 for a >= 0", "gaussian", STANDARD).counterexample.at == {"a": 0}


def test_a_strict_inequality_needs_the_point_settled():
    found = result("diff(sum(t^k/(k + 1)!, k, 0, oo), t) > 1/2 for t >= 0")
    assert found.verdict == "undecided"


def test_a_value_has_the_case_that_its_formula_misses():
    value = exact_value("sum(t^(2k)/(2k + 1), k, 0, oo)")
    (t,) = value.free_symbols
    assert value.subs(t, 0) == 1
    half = sum(0.25**k / (2 * k + 1) for k in range(40))
    assert float(value.subs(t, sympy.S.Half)) == pytest.approx(half)
    mean = exact_value("E[abs(a*y - 1)]", "gaussian", subs=STANDARD)
    assert mean.subs(dict.fromkeys(mean.free_symbols, 0)) == 1


@pytest.mark.parametrize(
    ("statement", "at"),
    [
        ("sum(x^k - x^(k+1), k, 0, oo) = 1", 1),
        ("sum((1 - x)*x^k, k, 0, oo) = 1", 1),
        ("sum(x^2/(1 + x^2)^k, k, 0, oo) = 1 + x^2", 0),
    ],
)
def test_a_series_may_converge_at_its_edge_to_something_else(statement, at):
    found = result(statement).counterexample
    assert (found.at, found.left, found.right) == ({"x": at}, 0, 1)


def test_an_inequality_is_not_narrowed_to_a_disc():
    found = result("sum(binomial(1/2, k)*t^k, k, 0, oo) > 0")  # the sum is 0 at t = -1
    assert found.verdict == "undecided" and "if you add 't > -1, t < 1'" in found.detail


def test_the_reading_shows_the_disc_of_an_identity():
    found = result("sum(t^k, k, 0, oo) = 1/(1 - t)")
    assert (found.verdict, found.reading) == ("proved", "for real t; t < 1, t > -1")


@pytest.mark.parametrize(("exponent", "has_pole"), [("20 - k", False), ("1/(m + 20 - k)", True)])
def test_a_power_of_a_positive_parameter_has_the_poles_of_its_exponent(exponent, has_pole):
    found = result(f"m^({exponent})*E[y] = m^({exponent})*mu", "binomial")
    assert found.verdict == "proved"
    assert ("at k = 21, m = 1" in found.detail) == has_pole
