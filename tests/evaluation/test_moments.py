"""Expectations against p_k, from polynomials and moments that sympy's derivative gives."""

import pytest
from sympy import QQ, Rational, Symbol, ring, sqrt, symbols

from symnef import NEF, check, exact_value

mu, c = symbols("mu c")


def by_derivatives(V, degrees, power):
    """p_(k+1) is (y - mu - k V') p_k + V dp_k/dmu, and E[y^(n+1)] is (mu + V d/dmu) E[y^n]."""
    R, y, m, *_ = ring([Symbol("y"), mu, c, 1 / c], QQ)
    V, p, moments = R(V), [R(1)], [R(1)]
    for k in range(max(degrees)):
        p.append((y - m - k * V.diff(m)) * p[k] + V * p[k].diff(m))
    body = y**power
    for k in degrees:
        body *= p[k]
    while len(moments) <= body.degree(y):
        moments.append(m * moments[-1] + V * moments[-1].diff(m))
    return sum(body.coeff_wrt(y, n) * x for n, x in enumerate(moments)).as_expr()


@pytest.mark.parametrize(
    ("V", "subs"),
    [
        *((V, {}) for V in (c, mu, 3 * mu**2 / c, mu + mu**2 / 2, mu + c * mu**2, mu**3 / c)),
        (2 + mu**4, {}),
        (mu + mu**3, {mu: Rational(2, 3)}),
        (mu**2, {mu: sqrt(2)}),
    ],
)
def test_products_of_polynomials(V, subs):
    for degrees, power in (((4, 4), 0), ((2, 3, 4), 2), ((5,), 4)):
        body = "*".join([*(f"p({k}, y)" for k in degrees), f"y^{power}"])
        found = exact_value(f"E[{body}]", NEF(V, mu), subs=subs)
        assert (found - by_derivatives(V, degrees, power).subs(subs)).expand() == 0


@pytest.mark.parametrize("power", [20, 21, 22, 30])
@pytest.mark.parametrize("V", [mu, mu + mu**2 / 2, mu**3 / c])
def test_a_low_polynomial_beside_a_high_power(V, power):
    for degrees in ((3,), (1, 2)):
        body = "*".join([*(f"p({k}, y)" for k in degrees), f"y^{power}"])
        found = exact_value(f"E[{body}]", NEF(V, mu))
        assert (found - by_derivatives(V, degrees, power)).expand() == 0


def test_a_false_value_beside_a_high_power_is_refuted():
    right = by_derivatives(mu, (3,), 30)
    claims = [f"E[p(3, y)*y^30] = {value}" for value in (right, right + mu**3)]
    assert [str(result.verdict) for result in check(claims, "poisson")] == ["proved", "refuted"]


def test_a_polynomial_of_negative_degree_is_0_beside_a_high_power():
    assert exact_value("E[p(-40, y)*p(3, y)*y^30]", "poisson") == 0
