"""One identity for each method of the prover, and its near misses."""

import re
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symnef import check

# A family, an identity in n and perhaps l, and its conditions.
IDENTITIES = [
    ("", "x^(n + l) = x^n*x^l", ""),
    ("", "sum(binomial(j, l), j, 0, n) = binomial(n + 1, l + 1)", ""),
    ("", "sum(binomial(n, j)*binomial(j, l), j, l, n) = 2^(n - l)*binomial(n, l)", ""),
    ("", "sum(floor(j/2), j, 0, n) = floor(n/2)*floor((n + 1)/2)", ""),
    ("", "sum(binomial(n, j)^3, j, 0, n) = sum(binomial(n, j)^2*binomial(2j, n), j, 0, n)", ""),
    ("", "sum(sum(binomial(n, j)*binomial(j, i)*x^i, i, 0, j), j, 0, n) = (2 + x)^n", ""),
    ("", "sum(sum(1/(i*j), i, 1, j), j, 1, n) = (harmonic(n)^2 + sum(1/j^2, j, 1, n))/2", ""),
    ("", "hyper([-n, b], [c], 1) = rf(c - b, n)/rf(c, n)", ""),
    ("", "sum(hermite(n - 2j, x)/(j!*(n - 2j)!), j, 0, floor(n/2)) = (2x)^n/n!", ""),
    ("", "fibonacci(n) = (((1 + sqrt(5))/2)^n - ((1 - sqrt(5))/2)^n)/sqrt(5)", ""),
    ("", "jacobi(n, a, b, 1) = rf(a + 1, n)/n!", ""),
    ("", "charlier(n, l, 2) = charlier(l, n, 2)", ""),
    ("", "laguerre(n, -n, 2x) = (-2x)^n/n!", ""),
    ("", "legendre(n, x) = diff((x^2 - 1)^n, x, n)/(2^n*n!)", ""),
    ("", "diff(hermite_e(n, x), x, l) = ff(n, l)*hermite_e(n - l, x)", ""),
    ("", "diff(log(x), x, n) = (-1)^(n - 1)*(n - 1)!/x^n", "n >= 1, x > 0"),
    ("", "coeff(sin(t), t, 2n + 1) = (-1)^n/(2n + 1)!", ""),
    ("", "coeff((exp(t) - 1)^l, t, n) = l!*stirling2(n, l)/n!", ""),
    ("", "sum(stirling1(n, j)*x^j, j, 0, n) = rf(x, n)", ""),
    ("", "sum(binomial(n, j)*stirling2(j, l), j, 0, n) = stirling2(n + 1, l + 1)", ""),
    ("gamma", "E[y^n] = rf(alpha, n)*(mu/alpha)^n", ""),
    ("gaussian", "E[(y_1 - y_2)^(2n)] = (2n - 1)!!*(2*sigma2)^n", ""),
    ("geometric", "E[y^n] = sum(stirling2(n, j)*j!*mu^j, j, 0, n)", ""),
    ("poisson", "E[y^l*p(n, y)] = 0", "l < n"),
    ("poisson", "E[charlier(n, y, mu)*p(n, y)] = (-1)^n*n!", ""),
    ("poisson", "diff(p_hat(n, y), y, n) = sqrt(n!/mu^n)", ""),
    (
        "gaussian",
        "z(y)*p_hat(n, y) = sqrt(n + 1)*p_hat(n + 1, y) + sqrt(n)*p_hat(n - 1, y)",
        "n >= 1",
    ),
]
ORDER = 2


def verdict(family, identity, conditions=""):
    statement = f"{identity} for {conditions}" if conditions else identity
    (result,) = check(statement, family or None, order=ORDER)
    return result.verdict


@pytest.mark.parametrize(("family", "identity", "conditions"), IDENTITIES)
def test_it_is_proved(family, identity, conditions):
    assert verdict(family, identity, conditions) == "proved"


@pytest.mark.parametrize(("family", "identity", "conditions"), IDENTITIES)
def test_no_near_miss_is_proved(family, identity, conditions):
    """Each holds up to the order, and fails at one index, from one on, or on one slice."""
    late = (random := Random(identity)).randint(ORDER + 3, 9)
    slips = [f"delta(n, {late})", f"binomial(n, {late})"]
    if re.search(r"\bl\b", identity):
        slips += [f"delta(n, l + {late})", f"delta(n, {late})*delta(l, 1)"]
    misses = [f"{identity} + {slip}" for slip in slips]
    if identity.startswith("sum("):
        misses.append(identity.replace("sum(", f"sum(delta(j, {late}) + ", 1))
    for miss in random.sample(misses, 2):
        assert verdict(family, miss, conditions) in ("refuted", "verified"), miss


@settings(max_examples=3)
@given(st.integers(ORDER + 1, 25))
@pytest.mark.parametrize(
    "miss",
    [
        "sum((-1)^j*binomial(n, j)*binomial(j, {}), j, 0, n) = 0",
        "sum(binomial(n, j), j, 0, {}) = 2^n",
        "sum(binomial(n, j)*binomial({0}, j), j, 0, {0} - 1) = binomial(n + {0}, n)",
    ],
)
def test_a_pole_of_the_certificate_proves_nothing(miss, pole):
    assert verdict("", miss.format(pole)) in ("refuted", "verified")
