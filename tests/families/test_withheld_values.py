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
    limit,
    log,
    nan,
    oo,
    solve,
    sqrt,
    symbols,
)

from symnef import Binomial, Gamma, Gaussian, HyperbolicSecant, Morris, NegativeBinomial, Poisson
from symnef.exact.signs import sign
from symnef.families.unevaluated import expectation
from symnef.functions import f

k, l, t, v, x, y, mu = symbols("k l t v x y mu")


def normal(integrand):
    return expectation(Gaussian(1), integrand, y, 0)


GAP = normal(Heaviside(y - t)) - S.Half  # -t/sqrt(2 pi) + O(t^3)
ZERO = GAP.subs(t, 0)
DIVERGENT = normal(exp(y**2))


@pytest.mark.parametrize(
    ("formula", "point", "side"),
    [
        (t / GAP, 0, "+"),
        (t / (normal(cos(y + t)) - exp(-S.Half)), 0, "+"),
        (1 / (expectation(Poisson(), 1 / (y + 1), y, t) - 1 + 1 / E), 1, "+"),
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
    assert [limit(x * mgf, x, 0).subs(t, value) for value in (0, 2)] == [0, S.NaN]
    for formula in (ZERO / x, x / (x + DIVERGENT)):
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
def test_a_density_is_0_off_its_support(family, inside, value, outside):
    assert family.density(inside, 1) == family.density(y, 1).subs(y, inside) == value
    assert {family.density(point, 1) for point in outside} == {0}


@pytest.mark.parametrize("family", [Gamma(1), NegativeBinomial(1), HyperbolicSecant(1)], ids=str)
def test_psi_is_a_plain_formula_and_is_infinite_outside_its_domain(family):
    assert family.psi(6, 1) == Morris(1, 0, v).psi(6, 0).subs(v, 1) == oo
    assert 0 in solve(family.psi(t, 1).diff(t) - 1, t)
