"""What is undefined only past the first indices is named, and what is always defined is not."""

from fractions import Fraction
from math import comb, prod

import pytest

from symnef import check
from symnef.checker import check_api
from symnef.checker.deciding import Decider
from symnef.proving.failures import Doubt


def only(*arguments, **options):
    (result,) = check(*arguments, **options).results
    return result


def test_a_root_that_fails_past_the_order_is_named():
    assert "x >= 0" in only("sqrt(x - k)^2 = x - k for 13 < x < 15").detail
    assert "only where" in only("log(x - k) = log(x - k) for 13 < x < 15").detail


@pytest.mark.parametrize(
    "statement",
    [
        "x^(5 - k)*x^k = x^5",
        "x^(n - k)*x^k = x^n for n = 15",
        "x^n*x^(-n) = 1 for n integer",
        "sum(x^(9 - j)*x^j, j, 0, k) = (k + 1)*x^9",
        "x^(200 - k^2)*x^(k^2) = x^200",
        "x^(20 - k + sum(floor(i/2), i, 0, 1))*x^k = x^20",
        "x^(20 - floor(k/2))*x^floor(k/2) = x^20",
        "sum(x^(20 - k)*x^k, k, 0, n) = (n + 1)*x^20 for k <= 20",
    ],
)
def test_a_base_is_named_if_its_exponent_turns_negative(statement):
    assert "only where x != 0" in only(statement).detail


@pytest.mark.parametrize(
    "statement",
    [
        "x^(15 - k)*x^k = x^15 for k <= 15",
        "x^(15 - k)*x^k = x^15 for x > 0",
        "x^(2*k - 2)*x^2 = x^(2*k) for k > 0",
        "x^(2*k - 2)*x^2 = x^(2*k) for k != 0",
        "x^(k*(k - 1)/2)*x^k = x^(k*(k + 1)/2)",
        "sum(x^(n - j), j, 0, min(n, k) - 1)*(x - 1) = x^(n + 1) - x^(n + 1 - min(n, k))",
        "sum(x^(n - j), j, 0, floor(n/2)) = sum(x^j, j, n - floor(n/2), n)",
        "sum(x^j, j, k, 2*k) = x^k*sum(x^j, j, 0, k)",
        "sum(x^(k - j)*x^j, j, 0, min(k, l)) = (min(k, l) + 1)*x^k",
        "hermite(k, x) = k!*sum((-1)^j*(2*x)^(k - 2*j)/(j!*(k - 2*j)!), j, 0, floor(k/2))",
    ],
)
def test_a_base_that_never_divides_is_not_named(statement):
    found = only(statement)
    assert (found.verdict, found.detail) == ("proved", "")


# Each is an exponent and a condition as typed, and the exponents that Python finds for k and l.
EXPONENTS = [
    ("k - 2*floor(k/2) + {c}", "", lambda k, l, c: [k % 2 + c]),
    ("2*floor(k/2) - k + 1 + {c}", "", lambda k, l, c: [1 - k % 2 + c]),
    ("k - min(k, l) + {c}", "", lambda k, l, c: [k - min(k, l) + c]),
    ("max(k, l) - k + {c}", "", lambda k, l, c: [max(k, l) - k + c]),
    ("min(k, l) - k + 20 + {c}", "", lambda k, l, c: [min(k, l) - k + 20 + c]),
    ("k - max(k, l) + 20 + {c}", "", lambda k, l, c: [k - max(k, l) + 20 + c]),
    ("k - l - 1 + {c}", " for k > l", lambda k, l, c: [k - l - 1 + c] * (k > l)),
    ("k - 1 + {c}", " for k != 0", lambda k, l, c: [k - 1 + c] * (k != 0)),
    ("k + {c}", " for k != 1", lambda k, l, c: [k + c] * (k != 1)),
]


@pytest.mark.parametrize("c", [0, -1])
@pytest.mark.parametrize(("exponent", "condition", "values"), EXPONENTS)
def test_a_base_is_named_just_if_a_search_finds_a_negative_exponent(
    monkeypatch, exponent, condition, values, c
):
    monkeypatch.setattr(Decider, "provisos", lambda _: [])  # the first cases must not give it away
    power = f"x^({exponent.format(c=c)})"
    is_negative = any(n < 0 for k in range(30) for l in range(30) for n in values(k, l, c))
    assert ("x != 0" in only(f"{power} = {power}{condition}", order=2).detail) == is_negative


def test_a_divisor_whose_sign_is_out_of_reach_is_named():
    found = only("(x/pi + z - k + 20)/(x/pi + z - k + 20) = 1 for x > 1, z > 1/x")
    assert "-k + x/pi + z + 20 != 0" in found.detail


# Each divisor as typed, and as Python works it out.
DIVISORS = {
    "(x + 20 - k)": lambda x, k: x + 20 - k,
    "(x + k)": lambda x, k: x + k,
    "rf(x, k)": lambda x, k: prod(x + j for j in range(k)),
    "ff(x, k)": lambda x, k: prod(x - j for j in range(k)),
    "binomial(x, k)": lambda x, k: prod(Fraction(x - j, j + 1) for j in range(k)),
    "prod(x + 2*j, j, 1, k)": lambda x, k: prod(x + 2 * j for j in range(1, k + 1)),
    "a_hat(k, 1/x)": lambda x, k: prod(1 + Fraction(j, x) for j in range(k)),
}
PLACES = {
    "alone": "{0}/{0} = 1 for {1}",
    "beside an early divisor": "{0}/{0} + z/z = 2 for {1}",
    "in a series": "coeff(t*{0}/{0}, t, 1) = 1 for {1}",
    "under E": "E[y*{0}/{0}] = mu for {1}",
    "as a set value": "w/w = 1 for w = {0}, {1}",
}


@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("divisor", DIVISORS)
def test_a_divisor_is_named_just_if_a_search_finds_a_zero(divisor, side, place):
    value = DIVISORS[divisor]
    has_zero = any(value(side * x, k) == 0 for x in range(31, 40) for k in range(70))
    found = only(place.format(divisor, f"{side}*x > 30"), "poisson", order=2)
    assert found.verdict == "proved"
    assert ("!= 0" in found.detail.replace("z != 0", "")) == has_zero


@pytest.mark.parametrize(
    ("statement", "need"),
    [
        ("coeff(sqrt(t + (20 - k)*x^2)^2, t, 1) = 1", "-k*x^2 + 20*x^2 >= 0"),
        ("coeff(1/(x + 20 - k + t), t, 0)*(x + 20 - k) = 1 for x > 0", "-k + x + 20 != 0"),
        ("x^(20 - k)*x^k/z = x^20/z", "also only where x != 0"),
        ("(x^2 + (k - 20)^2)/(x^2 + (k - 20)^2) = 1", "x^2 + 400 != 0"),
        ("(x^2 + binomial(20, 20 - k))/(x^2 + binomial(20, 20 - k)) = 1", "20 - k) != 0"),
        ("sum(x/x, j, 10, k) = sum(1, j, 10, k)", "x != 0"),
        ("rf(x, 20 - k)*rf(x + 20 - k, k) = rf(x, 20) for x > 0", "j, 20 - k, -1) != 0"),
        ("tan(x + k)*cos(x + k) = sin(x + k) for 0 < x < 1/10", "cos(k + x) != 0"),
        ("sum(t^k/k!*(x + k - 20)/(x + k - 20), k, 0, oo) = exp(t)", "k + x - 20 != 0"),
        ("hyper([-k, 1], [x], 1) = hyper([1, -k], [x], 1) for x < -20", "(x + j, j, 0, k - 1) !="),
        ("krawtchouk(k, 0, 1/2, N) = 1 for N > 20", "prod(N - j, j, 0, k - 1) != 0"),
        ("(x + 20 - k)/(x + 20 - k) = 1 for x > 0, rf(x, k) > 0", "-k + x + 20 != 0"),
    ],
)
def test_a_late_need_is_named_wherever_it_stands(statement, need):
    assert need in only(statement, order=4).detail


def test_a_root_of_a_positive_product_is_not_named():
    report = check("sqrt(a(k)*V(mu)^k)^2 = a(k)*V(mu)^k", order=3)
    assert [x.family for x in report if x.detail] == ["binomial"]


@pytest.mark.parametrize(
    "statement",
    [
        "x*(k + 1) = 1 for x = 1/(k + 1)",
        "sum(x, j, 1, k) = 1 for x = 1/k, k > 0",
        "k > 0 for 1/k > 0, k > 0",
    ],
)
def test_a_condition_counts_where_another_is_undefined(statement):
    found = only(statement)
    assert (found.verdict, found.detail) == ("proved", "")


def test_a_set_value_is_undefined_only_at_indices_that_the_conditions_allow():
    assert "k = 0" in only("sum(x, j, 1, k) = 1 for x = 1/k").detail
    assert "k = 21, n = 1" in only("x*n = n*x for x = 1/(n + 20 - k), n integer, n > 0").detail
    assert only("x*k = 1 for x = 1/(k + 1), k > 0").counterexample.at == {"k": 1}
    assert "k = 20" in only("k = k for x = 1/(k - 20), x > -1").detail


def test_no_counterexample_has_a_negative_index(monkeypatch):
    assert only("sum(j, j, 0, k) = k*(k + 1)/2 for j = 1/(k - 20)").verdict == "verified"

    def doubting(*_):
        raise Doubt({"k": -2}, "a doubt")

    monkeypatch.setattr(check_api, "prove", doubting)
    assert only("abs(k) = k for k integer, k >= 0").verdict == "verified"
    assert only("sum(j, j, 0, k) = k*(k + 1)/2").verdict == "verified"


@pytest.mark.parametrize(
    "statement",
    [
        "x^(k/2)*x^(k/2) = x^k for k even, k >= 0",
        "x^((k - 1)/2)*x^((k + 1)/2) = x^k for k odd, k >= 1",
    ],
)
def test_a_whole_half_is_no_root(statement):
    assert "only where" not in only(statement).detail


@pytest.mark.parametrize(
    ("family", "divisor", "verdict"),
    [
        ("poisson", "y + k + 1", "proved"),
        ("poisson", "y + rf(2, k)", "proved"),
        ("poisson", "y + (k - 20)^2", "verified"),
        ("poisson", "y + binomial(20, 20 - k)", "verified"),
        ("poisson", "y + binomial(2*k, k)", "proved"),
        ("poisson", "y + 20 - k", "verified"),  # from k = 20 on, it is 0 at y = k - 20
        ("gamma", "y + 20 - k", "proved"),
    ],
)
def test_a_divisor_under_E_must_miss_the_atoms_at_every_index(family, divisor, verdict):
    found = only(f"E[({divisor})/({divisor})] + k! = 1 + k!", family)
    assert found.verdict == verdict
    assert "only where" not in found.detail


@pytest.mark.parametrize("c", [-1, 0, 1])
def test_a_binomial_keeps_a_divisor_from_0_just_if_a_search_finds_no_zero(monkeypatch, c):
    monkeypatch.setattr(Decider, "provisos", lambda _: [])  # the first cases must not give it away
    has_zero = any(k + c < 0 or comb(2 * k + 3, k + c) == 0 for k in range(40))
    divisor = f"(x^2 + binomial(2*k + 3, k + {c}))"
    assert ("only where" in only(f"{divisor}/{divisor} = 1").detail) == has_zero


def test_a_divisor_under_E_is_no_divisor_of_a_closed_form():
    statement = "E[exp(t*y)] + E[(y + k + mu)/(y + k + mu)] > 0"
    assert only(statement, "poisson").verdict == "proved"


def test_values_that_cannot_be_written_out_do_not_hide_others():
    statement = "E[w*y]*x^(q - k)*x^k = w*mu*x^q for w = y, q = 15"
    assert "x != 0" in only(statement, "poisson").detail
    chain = ", ".join(f"x_{n + 1} = (x_{n} + x_{n})/2" for n in range(12))
    assert "!= 0" in only(f"(x_12 + k)/(z + k) = 1 for x_0 = z, {chain}").detail
