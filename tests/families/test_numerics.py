import mpmath
import pytest
from scipy.special import roots_genlaguerre
from sympy import Rational, cosh, pi, sqrt, stats, symbols

from symnef import (
    NEF,
    Binomial,
    Gamma,
    Gaussian,
    HyperbolicSecant,
    Morris,
    NegativeBinomial,
    Poisson,
    SymnefError,
)

y, mu = symbols("y mu")
LAWS = [
    Gaussian(2),
    Poisson(),
    Gamma(Rational(1, 2)),
    Binomial(12),
    NegativeBinomial(Rational(7, 2)),
    HyperbolicSecant(1),
    HyperbolicSecant(3),
    Poisson().affine(-2, 5),
    Morris(1, 0, 1),
]


@pytest.mark.parametrize("family", LAWS, ids=str)
@pytest.mark.parametrize("mean", [Rational(3, 2), sqrt(2)], ids=str)
def test_a_rule_is_exact_up_to_degree_2n_minus_1(family, mean):
    nodes, weights = family.quadrature(9, mean, 40)
    assert nodes == sorted(nodes)
    with mpmath.workdps(60):
        for n in (0, 1, 8, 17, 18):
            total = mpmath.fdot(weights, [node**n for node in nodes])
            moment = mpmath.mpf(family.moment(n, mean).evalf(60))
            assert mpmath.almosteq(total, moment, 1e-36) == (n < 18)


def test_against_scipy():
    nodes, weights = Gamma(3).quadrature(80, 3)
    expected = roots_genlaguerre(80, 2)
    assert [float(x) for x in nodes] == pytest.approx(expected[0], rel=1e-12)
    assert [2 * float(w) for w in weights] == pytest.approx(expected[1], rel=1e-10, abs=0)


def test_a_tiny_node_has_all_its_digits():
    node = Rational(str(mpmath.nstr(Poisson().quadrature(60, 1, 30)[0][0], 33)))
    below, above = (Poisson().p(60, node * (1 + Rational(s, 10**30)), 1) for s in (-1, 1))
    assert node < 1e-70
    assert below * above < 0


def test_the_longest_binomial_rule_is_the_law():
    assert Binomial(3).quadrature(4, 1.5) == ([0, 1, 2, 3], [0.125, 0.375, 0.375, 0.125])
    assert mpmath.mp.dps == 15


@pytest.mark.parametrize("family", LAWS, ids=str)
def test_random_variables(family):
    X, mean = family.random_variable("X", 1.5), Rational(3, 2)
    assert (stats.E(X), stats.variance(X)) == (mean, family.variance(mean))


def test_the_sech_variable_has_the_papers_density():
    X = HyperbolicSecant(1).random_variable("X", 0)
    assert stats.density(X)(y) == 1 / (2 * cosh(pi * y / 2))
    assert stats.moment_generating_function(X)(y).series(y, 0, 5).coeff(y, 4) == Rational(5, 24)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Binomial(3).quadrature(5, 1), "at most 4 nodes"),
        (lambda: Gamma().quadrature(5, mu), "alpha, mu"),
        (lambda: Poisson().quadrature(0, 1), "1 or more"),
        (lambda: Poisson().quadrature(10**6, 1), "too large"),
        (lambda: Poisson().quadrature(3, 1, 0), "digits"),
        (lambda: NEF(mu**3, mu).quadrature(3, 1), "degree 2 or less"),
        (lambda: NEF(mu**3, mu).random_variable("X", 1), "degree 2 or less"),
        (lambda: Poisson().random_variable(1, "X"), "string"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(SymnefError, match=message):
        call()
