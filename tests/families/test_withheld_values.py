"""Inputs at which sympy, left alone, takes an unevaluated node for finite, non-zero or defined."""

import mpmath as mp
import pytest
from sympy import (
    Abs,
    E,
    Heaviside,
    Limit,
    PoleError,
    S,
    acos,
    atan,
    cos,
    cot,
    exp,
    gamma,
    integrate,
    lambdify,
    limit,
    log,
    nan,
    oo,
    simplify,
    sqrt,
    summation,
    symbols,
    tan,
)

from symnef import Binomial, Gamma, Gaussian, HyperbolicSecant, Morris, NegativeBinomial, Poisson
from symnef.exact.signs import sign
from symnef.functions import f

k, l, t, v, x, y, mu = symbols("k l t v x y mu")


def normal(integrand):
    return Gaussian(1).expectation(integrand, y, 0)


GAP = normal(Heaviside(y - t)) - S.Half  # -t/sqrt(2 pi) + O(t^3)
ZERO = GAP.subs(t, 0)
DIVERGENT = normal(exp(y**2))


@pytest.mark.parametrize(
    ("formula", "point", "side"),
    [
        (t / GAP, 0, "+"),
        (t / (normal(exp(y + t)) - exp(S.Half)), 0, "+"),
        (1 / (Poisson().expectation(2**y, y, t) - E), 1, "+"),
        (log(GAP), 0, "-"),
        (sqrt(GAP), 0, "-"),
        (Abs(GAP) / t, 0, "+"),
        (t * cot(GAP), 0, "+"),
        (t * gamma(GAP), 0, "+"),
        (acos(1 + GAP), 0, "+"),
        (t / (t + ZERO), 0, "+"),
        (t * DIVERGENT, 0, "+"),
    ],
)
def test_a_hidden_singularity_has_no_series_and_no_limit(formula, point, side):
    with pytest.raises(PoleError):
        formula.series(t, point, 1, side)
    assert isinstance(limit(formula, t, point, side), Limit)


@pytest.mark.parametrize(
    ("function", "numeric"), [(lambda u: 1 / u, lambda u: 1 / u), (log, mp.log), (atan, mp.atan)]
)
def test_a_regular_point_keeps_its_series(function, numeric):
    formula = function(normal(Heaviside(y - t)))
    series = formula.series(t, 0, 2).removeO()
    found = [float(series.diff(t, n).subs(t, 0)) for n in (0, 1)]
    assert found == pytest.approx(mp.taylor(lambda s: numeric(mp.ncdf(-s)), 0, 1))
    assert float(limit(formula, t, 0)) == pytest.approx(found[0])


def test_a_constant_expectation_in_a_limit():
    mgf = Gamma(1).expectation(exp(t * y), y, 1)  # infinite from t = 1 on
    for formula in (x * mgf, ZERO / x, x / (x + DIVERGENT)):
        assert isinstance(limit(formula, x, 0), Limit)
    assert limit(x + mgf, x, 0) == mgf
    assert limit(x * mgf.subs(t, S.Half), x, 0) == limit(x * normal(cos(t * y)), x, 0) == 0
    assert limit(x * Binomial(1).expectation(2**y, y, S.Half), x, oo) == oo


@pytest.mark.parametrize(
    ("formula", "point"),
    [(t * f(t, v), -oo), (f(t, v) / t, oo), ((1 - v * t) * f(t, v), 1 / v), (f(t, v) ** t, -oo)],
)
def test_a_limit_that_depends_on_the_case_of_f_stays(formula, point):
    assert isinstance(limit(formula, t, point), Limit)


@pytest.mark.parametrize("order", [(v, t, mu), (t, v, mu), (mu, v, t), (mu, t, v)])
def test_psi_knows_its_domain_in_any_order_of_substitution(order):
    psi = Morris(1, 0, v).psi(t, mu)
    for theta, value, slope in ((6, oo, nan), (1, -log(cos(1)), tan(1))):
        pairs = [(symbol, {v: 1, t: theta, mu: 0}[symbol]) for symbol in order]
        assert (2 * psi).subs(pairs) == 2 * value
        assert psi.diff(t).subs(pairs).simplify() == slope
        assert lambdify(order, psi)(*(number for _, number in pairs)) == pytest.approx(float(value))


def test_an_expectation_of_p_hat_ends_at_the_number_of_trials():
    family = Binomial(2)
    first, second = family.p_hat(k, y, 1), family.p_hat(l, y, 1)
    square, pair, alone = (family.expectation(q, y, 1) for q in (first**2, first * second, first))
    assert [square.subs(k, n) for n in range(4)] == [1, 1, 1, nan]
    assert [alone.subs(k, n) for n in range(4)] == [1, 0, 0, nan]
    assert [pair.subs({k: 1, l: n}) for n in range(4)] == [0, 1, 0, nan]


def test_the_ball_around_an_expectation_holds_all_its_digits():
    gap = normal(exp(y)) - exp(S.Half)
    assert [sign(gap + side * S(10) ** -30) for side in (-1, 0, 1)] == [-1, None, 1]
    assert [sign(side * S(10) ** -30 + normal(-exp(y)) + sqrt(E)) for side in (-1, 1)] == [-1, 1]


@pytest.mark.parametrize(
    ("family", "inside", "value", "outside"),
    [
        (Gamma(2), 1, 4 * exp(-2), [-1, 0]),
        (Gamma(2).affine(-1, 2), 1, 4 * exp(-2), [2, 3]),
        (Poisson(), 2, exp(-1) / 2, [-1, S.Half, sqrt(2)]),
        (Binomial(2), 2, S(1) / 4, [-1, S.Half, 3]),
        (NegativeBinomial(1), 2, S(1) / 8, [-1, -3, S.Half]),
        (Morris(0, 1, 0), 2, exp(-1) / 2, [S.Half]),
    ],
    ids=str,
)
def test_a_density_knows_its_support_after_substitution(family, inside, value, outside):
    w = family.density(y, 1)
    assert w.subs(y, inside) == w.doit().subs(y, inside) == value
    assert {(2 * w).subs(y, point) for point in outside} == {0}
    assert lambdify(y, w)(float(outside[0])) == 0


def test_the_calculus_of_a_density_keeps_to_its_support():
    w = Gamma(1).density(y, mu)
    assert [w.diff(y).subs({y: point, mu: 1}) for point in (-1, 0, 1)] == [0, nan, -1 / E]
    assert w.subs(mu, 1).series(y, -1, 2).removeO() == 0
    assert limit(w.subs(mu, 1), y, 0, "-") != 1
    assert integrate(w.subs(mu, 1), (y, 0, oo)) == 1
    assert summation(y * Poisson().density(y, 3), (y, 0, oo)) == 3
    assert simplify(w.diff(mu) / w - (y - mu) / mu**2) == 0
    ratio = Poisson().density(y, 2) / Poisson().density(y, 1)
    assert float(Poisson().expectation(ratio**2, y, 1)) == pytest.approx(float(E))


@pytest.mark.parametrize("family", [Gamma(1), NegativeBinomial(1), HyperbolicSecant(1)], ids=str)
def test_psi_of_table_1_knows_its_domain_after_substitution(family):
    psi = family.psi(t, mu)
    assert psi.subs(t, 6).subs(mu, 1) == psi.subs(mu, 1).subs(t, 6) == oo
    assert (
        psi.series(t, 0, 3).removeO().expand() == (mu * t + family.variance(mu) * t**2 / 2).expand()
    )
    tilted = family.expectation(y * exp(t * y - psi.subs(mu, 1)), y, 1)
    assert tilted.diff(t).subs(t, 0) == family.variance(1)


def test_limits_inside_the_domain_use_the_formula():
    assert limit(Gamma(v).psi(t, mu), v, oo) == mu * t
    assert limit(Gamma(1).psi(t, 1), t, 1, "-") == oo
    assert limit(Gamma(2).density(y, 1), y, oo) == 0
    assert isinstance(limit(HyperbolicSecant(1).psi(t, 0), t, 6), Limit)
