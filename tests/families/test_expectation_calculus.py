"""`subs`, `evalf`, `lambdify`, `diff`, `series` and `limit` of an expectation, against mpmath."""

import pickle
import random
from functools import cache, partial

import mpmath as mp
import numpy as np
import pytest
from sympy import (
    Abs,
    DiracDelta,
    Function,
    Heaviside,
    Integral,
    Lambda,
    Limit,
    Max,
    Piecewise,
    PoleError,
    Rational,
    S,
    SingularityFunction,
    Symbol,
    atan,
    cos,
    cse,
    exp,
    factorial,
    floor,
    lambdify,
    latex,
    limit,
    log,
    loggamma,
    oo,
    pi,
    sign,
    simplify,
    sin,
    sqrt,
    symbols,
    tanh,
)

from symnef import (
    Binomial,
    Gamma,
    Gaussian,
    HyperbolicSecant,
    Morris,
    NegativeBinomial,
    Poisson,
    SymnefError,
)
from symnef.families import unevaluated
from symnef.families.unevaluated import expectation, expectation_derivative
from symnef.runtime.errors import UndecidedError

k, t, x, y, mu = symbols("k t x y mu")
E = partial(unevaluated.expectation, Gaussian(1))
TAIL = E(Piecewise((1, y > t), (0, True)), y, 0)
PEAK = E(t / (t**2 + y**2), y, 0)

# Each law with its density, written out, and its atoms or the nodes of its quadrature.
LAWS = [
    (Gaussian(2), lambda y, m: mp.npdf(y, m, mp.sqrt(2)), [-25, -8, -3, 0, 3, 8, 25]),
    (Gamma(2), lambda y, m: 4 * y * mp.exp(-2 * y / m) / m**2, [0, 2, 5, 15, 40, 120]),
    (
        HyperbolicSecant(1),
        lambda y, m: mp.exp(y * mp.atan(m)) / (2 * mp.cosh(mp.pi * y / 2) * mp.hypot(1, m)),
        [-40, -10, -3, 0, 3, 10, 40, 100, 250],
    ),
    (Poisson(), lambda y, m: m**y * mp.exp(-m) / mp.factorial(y), range(50)),
    (NegativeBinomial(2), lambda y, m: (y + 1) * 4 * m**y / (2 + m) ** (y + 2), range(120)),
    (Binomial(3), lambda y, m: mp.binomial(3, y) * m**y * (3 - m) ** (3 - y) / 27, range(4)),
]
INTEGRANDS = [
    cos(t * y / 2),
    tanh(y - t),
    exp(t * y / 9),
    1 / (t + y**2),
    log(t + y**2),
    Abs(y - t),
    t * sign(y - t),
    Heaviside(y - t) * atan(y),
    Max(y, t) ** 2,
    Piecewise((y * t, y > t), (1, True)),
    floor(y / 900 + S.Half) + sin(t + y),
]


def cases(seed, count):
    """Random problems, with a place for the mean or t to move from. No cut lies on an atom."""
    choose = random.Random(seed)
    laws, integrands = choose.sample(LAWS * 2, count), choose.sample(INTEGRANDS, count)
    for law, integrand in zip(laws, integrands, strict=True):
        point = {
            t: Rational(choose.choice([3, 5, 9, 11]), 8),
            mu: Rational(choose.randint(3, 9), 8),
        }
        yield pytest.param(law, integrand, point, id=f"{law[0]}-{integrand}-{point}")


@cache
def _function(integrand):
    return lambdify((y, t), integrand, "mpmath")


def numerically(law, integrand, point):
    _, density, nodes = law
    cut, mean = mp.mpf(point[t]), mp.mpf(point[mu])

    def term(y):
        return _function(integrand)(mp.mpf(y), cut) * density(y, mean)

    if isinstance(nodes, range):
        return mp.fsum(map(term, nodes))
    return mp.quad(term, sorted([*nodes, cut]), method="gauss-legendre", maxdegree=4)


def differences(law, integrand, point, s):
    """The value and two derivatives, from central differences."""
    h = Rational(1, 2**14)
    low, middle, high = (
        numerically(law, integrand, point | {s: point[s] + n * h}) for n in (-1, 0, 1)
    )
    return middle, (high - low) / (2 * h), (high - 2 * middle + low) / h**2


def close(value, expected, error=1e-9):
    return float(value) == pytest.approx(float(expected), rel=error, abs=error)


@pytest.mark.parametrize(("law", "integrand", "point"), [*cases(1, 11)])
def test_subs_evalf_and_lambdify(law, integrand, point):
    held, expected = law[0].expectation(integrand, y, mu), numerically(law, integrand, point)
    floats = {s: float(value) for s, value in point.items()}
    assert close(held.subs(point).evalf(), expected)
    assert close(held.evalf(subs=floats), expected)
    assert close(held.subs(t, y).subs(mu, t).subs({y: point[t], t: point[mu]}).evalf(), expected)
    assert close(lambdify((t, mu), held * held, cse=True)(*floats.values()), expected**2)


@pytest.mark.parametrize(("law", "integrand", "point"), [*cases(2, 11)])
def test_diff(law, integrand, point):
    held = law[0].expectation(integrand, y, mu)
    for s in (t, mu):
        expected = differences(law, integrand, point, s)[1]
        assert close(held.diff(s).subs(point).evalf(10), expected, 1e-6)


@pytest.mark.parametrize(("law", "integrand", "point"), [*cases(3, 8)])
def test_series_and_limit(law, integrand, point):
    s, other = random.Random(str(point)).sample([t, mu], 2)
    held = law[0].expectation(integrand, y, mu).subs(other, point[other])
    value, slope, curvature = differences(law, integrand, point, s)
    series = held.series(s, point[s], 3).removeO().subs(s, point[s] + x).expand(deep=False)
    for n, expected in enumerate([value, slope, curvature / 2]):
        assert close(series.diff(x, n).subs(x, 0).evalf(10) / factorial(n), expected, 1e-5)
    assert close(limit(held, s, point[s], "-").evalf(10), value, 1e-8)


def test_a_jump_that_moves():
    density = exp(-(t**2) / 2) / sqrt(2 * pi)
    assert TAIL.diff(t) == -density
    assert E(Abs(y - t), y, 0).diff(t, 2) == 2 * density
    assert TAIL.series(t, 0, 4).coeff(t, 3) == 1 / (6 * sqrt(2 * pi))
    assert E(Heaviside(Abs(y) - t), y, 0).diff(t).subs(t, 1) == -2 * density.subs(t, 1)


def test_a_law_that_moves():
    shifted = Gamma(1).affine(1, t).expectation(Heaviside(y - 1), y, 2)
    expected = exp((t - 1) / (2 - t)).diff(t)
    assert close(shifted.diff(t).subs(t, 0.5).evalf(), expected.subs(t, 0.5))
    assert close(Gaussian(t).expectation(cos(y), y, 0).diff(t).subs(t, 1).evalf(), -exp(-0.5) / 2)


@pytest.mark.parametrize(
    ("family", "end", "slope"),
    [(Poisson(), 0, -1 / 2), (NegativeBinomial(3), 0, -1 / 2), (Binomial(2), 2, -1 / 6)],
    ids=str,
)
def test_the_slope_at_an_end_of_the_domain(family, end, slope):
    held = family.expectation(1 / (1 + y), y, mu)
    assert close(held.diff(mu).subs(mu, end).evalf(), slope)
    assert close(limit((held - held.subs(mu, end).doit()) / (mu - end), mu, end), slope)


@pytest.mark.parametrize(
    ("held", "point"),
    [
        (PEAK, 0),
        (E(t**3 / (t**2 + y**2) ** Rational(3, 2), y, 0), 0),
        (E(floor(y - t), y, 0), 0.5),
        (E(Heaviside(y**2 - t), y, 0), 1),
        (E(Heaviside(y - t) * Heaviside(1 - y), y, 0), 1),
        (E(Heaviside(t) * cos(y), y, 0), 0),
        (Gamma(1).expectation(t + 1 / y, y, 1), 1),
        (Gamma(1).expectation(Heaviside(y - t), y, 1), 0),
        (Gamma(2).expectation(sin(y), y, t), 0),
        (NegativeBinomial(1).expectation(t**2 * exp(y), y, 1), 0),
        (Poisson().expectation(factorial(y) ** 2, y, t), 0),
        (Poisson().expectation(Abs(y - t), y, 1), 1),
        (Poisson().affine(1, t).expectation(Heaviside(y - 1), y, 2), 0),
        (Binomial(2).expectation(Piecewise((1, y >= t), (0, True)), y, 1), 1),
    ],
    ids=str,
)
def test_where_the_formal_derivative_fails_nothing_is_given(held, point):
    assert isinstance(held.diff(t).subs(t, point).doit().evalf(), expectation_derivative)
    assert not held.series(t, point, 2).getO()


@pytest.mark.parametrize(
    ("expression", "point"),
    [
        (PEAK, 0),
        (t * E(1 / (t**2 + y**2), y, 0), 0),
        (E((1 + sign(y - t)) * exp(t**2), y, 0), oo),
        (E(exp(t * y - t**2 / 2), y, 0), oo),
        ((TAIL - S.Half) / t, 0),
        (1 + t / (TAIL - S.Half), 0),
        ((E(exp(t * cos(y)), y, 0) - 1 - t * exp(-S.Half)) / t**2, 0),
        (Poisson().expectation(Heaviside(y - t), y, 1), 1),
    ],
    ids=str,
)
def test_a_limit_that_may_not_commute_stays(expression, point):
    assert isinstance(limit(expression, t, point), Limit)


def test_limits_and_series_of_larger_formulas():
    mgf = Gamma(k).expectation(exp(t * y), y, mu)
    assert log(mgf).series(t, 0, 3).removeO().expand() == mu * t + mu**2 * t**2 / (2 * k)
    assert limit(t / (mgf - 1), t, 0) == 1 / mu
    assert limit(t**2 * (E(cos(y / t), y, 0) - 1), t, oo) == -S.Half
    assert limit(y * E(Abs(y), y, 0), y, -1) == -E(Abs(y), y, 0)
    assert mgf.subs(k, 1).diff(t).series(t, 0, 2).removeO() == mu + 2 * mu**2 * t
    for formula in (2 * PEAK, sin(PEAK), 1 / (1 + PEAK)):
        with pytest.raises(PoleError):
            formula.series(t, 0, 1)


def test_a_waiting_derivative_is_a_sympy_object():
    g = Function("g")
    slope = Poisson().expectation(g(y), y, mu).diff(mu)
    assert slope == pickle.loads(pickle.dumps(slope)) == slope.func(*slope.args)
    assert slope.free_symbols == {mu}
    assert r"\mathbb{E}" in latex(slope.subs(mu, 2))
    assert slope.subs(g, Lambda(x, mu * x**2)).expand() == 2 * mu**2 + mu
    assert slope.subs(mu, t**2).diff(t).subs(g(y), y**2) == 4 * t
    assert E(floor(y - t), y, 0).diff(t).rewrite(Integral).atoms(expectation_derivative)
    with pytest.raises(UndecidedError):
        lambdify(t, PEAK.diff(t))(0.0)


def test_dirac_deltas():
    density = exp(-(t**2) / 2) / sqrt(2 * pi)
    assert E(DiracDelta(y) + y**2, y, 0) == 1 + density.subs(t, 0)
    assert E(DiracDelta(2 * t - 2 * y, 1), y, 0) == density.diff(t) / 4
    for integrand in (DiracDelta(y**3), DiracDelta(y) * sign(y), SingularityFunction(y, 0, -1)):
        assert isinstance(E(integrand, y, 0).evalf(), expectation)


@pytest.mark.parametrize(
    ("family", "mean", "facts", "passes"),
    [
        (Gaussian(1), 0, {"positive": True}, False),
        (Gaussian(1), 0, {"integer": True}, False),
        (Gaussian(1), 0, {"nonzero": True}, False),
        (Poisson(), 1, {"positive": True}, False),
        (Poisson(), 1, {"even": True}, False),
        (Poisson().affine(-1, 0), -1, {"nonnegative": True}, False),
        (Gamma(2), 0, {"positive": True}, False),
        (Morris(), mu, {"nonnegative": True}, False),
        (Morris(), mu, {"real": True}, True),
        (Gamma(2), mu, {"positive": True}, True),
        (Binomial(), 0, {"integer": True, "nonnegative": True}, True),
        (Poisson().affine(2, 1), 3, {"odd": True, "positive": True}, True),
    ],
    ids=str,
)
def test_assumptions_must_cover_the_support(family, mean, facts, passes):
    z = Symbol("z", **facts)
    if passes:
        assert family.expectation(z, z, mean) == mean
    else:
        with pytest.raises(SymnefError, match=r"part of the support.*real=True"):
            family.expectation(Abs(z), z, mean)


def test_nothing_leaves_the_integrand():
    held = Poisson().expectation(sin(y + 1) + cos(y + 1), y, mu)
    expected = mp.nsum(lambda n: (mp.sin(n + 1) + mp.cos(n + 1)) / mp.factorial(n), [0, 40]) / mp.e
    assert close(lambdify(mu, held, cse=True)(1.0), expected)
    outside = sin(y + 1) ** 2 + cos(y + 1) ** 2
    assert close(lambdify((y, mu), held * outside, cse=True)(0.0, 1.0), expected)
    named = held.subs(mu, Symbol("x0"))
    assert cse(named + outside)[0] == [(Symbol("x1"), y + 1)]
    assert close(simplify(2 * TAIL + 1).subs(t, 0).evalf(), 2)
    assert (t * E(exp(t * y), y, 0)).integrate(t).free_symbols == {t}
    assert Integral(TAIL, (t, 0, 1)).free_symbols == set()
    assert str(simplify(TAIL)) == "expectation(Gaussian(1), Piecewise((1, t < y), (0, True)), y, 0)"
    assert Piecewise((1, 4 * TAIL > 1), (2, True)).free_symbols == {t}


def test_arrays():
    assert close(lambdify(x, x * Poisson().expectation(2**y, y, 1))(2.0), 2 * mp.e)
    function = lambdify(x, Poisson().expectation(exp(x * y), y, 1))
    points = np.array([[1, 1j]])
    assert function(points) == pytest.approx(np.exp(np.exp(points) - 1))
    assert function(points.real).dtype == float
    assert function(np.zeros((0, 3))).shape == (0, 3)


def test_constants_that_sympys_evalf_loses():
    N = 10**60
    rate = N * loggamma(1 + Rational(1, N))
    assert close(
        unevaluated.expectation(Poisson(), exp(y * rate), y, 1).evalf(),
        mp.exp(mp.exp(-mp.euler) - 1),
    )
    assert close(Poisson().expectation(Heaviside(y * rate + S.Half), y, 1).evalf(), 1 / mp.e)
    held = unevaluated.expectation(Binomial(1), rate * y**k, y, 1)
    assert close(held.evalf(subs={k: 1}), -mp.euler)
    tiny = Poisson().expectation(y**180 / factorial(180).n(), y, 1)
    assert close(tiny * 10**88, mp.bell(180) / mp.factorial(180) * 10**88)


def test_an_expectation_as_a_constant():
    mean = mp.exp(-0.5)
    held = Poisson().expectation(2**y, y, E(cos(y), y, 0))
    assert close(held.evalf(), mp.exp(mean))
