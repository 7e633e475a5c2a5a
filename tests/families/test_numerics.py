import mpmath
import pytest
from scipy.special import roots_genlaguerre, roots_hermitenorm
from sympy import Abs, I, Max, Rational, cosh, factorial, pi, sign, sqrt, stats, symbols
from sympy.functions.combinatorial.numbers import stirling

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
from symnef.families import frames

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


@pytest.mark.parametrize(
    ("rate", "a", "b"),
    [
        (Rational(1, 3), 1, 0),
        (Rational(1, 10**30), 1, 0),
        (10**9 + Rational(1, 3), 1, 0),
        (Rational(7, 3), Rational(-1, 3), 5),
        (2, Rational(1, 10**20), Rational(1, 3)),
    ],
    ids=str,
)
def test_a_rule_at_any_place_and_scale_against_the_jacobi_matrix(rate, a, b):
    nodes, weights = Poisson().affine(a, b).quadrature(8, a * rate + b, 30)
    with mpmath.workdps(400):
        rate, a, b, jacobi = *map(mpmath.mpf, (rate, a, b)), mpmath.zeros(8)
        for n in range(8):
            jacobi[n, n] = a * (n + rate) + b
        for n in range(1, 8):
            jacobi[n, n - 1] = jacobi[n - 1, n] = a * mpmath.sqrt(n * rate)
        points, vectors = mpmath.eigsy(jacobi)
        for n in range(8):
            assert abs(nodes[n] / points[n] - 1) < 1e-29
            assert abs(weights[n] / vectors[0, n] ** 2 - 1) < 1e-29


def test_against_scipy():
    nodes, weights = Gamma(3).quadrature(80, 3)
    expected = roots_genlaguerre(80, 2)
    assert [float(x) for x in nodes] == pytest.approx(expected[0], rel=1e-12)
    assert [2 * float(w) for w in weights] == pytest.approx(expected[1], rel=1e-10, abs=0)


@pytest.mark.parametrize("mean", [1, Rational(5, 3)], ids=str)
def test_tiny_weights_at_nodes_that_nearly_are_atoms(mean):
    # The first nodes are atoms to 30 digits and more, and carry their masses.
    nodes, weights = Poisson().quadrature(120, mean, 20)
    with mpmath.workdps(30):
        rate = mpmath.mpf(mean)
        for n in range(1, 60):
            assert mpmath.almosteq(nodes[n], n, 1e-20)
            assert abs(weights[n] * mpmath.exp(rate) * mpmath.factorial(n) / rate**n - 1) < 1e-20


def test_a_tiny_node_has_all_its_digits():
    node = Rational(str(mpmath.nstr(Poisson().quadrature(60, 1, 30)[0][0], 33)))
    below, above = (Poisson().p(60, node * (1 + Rational(s, 10**30)), 1) for s in (-1, 1))
    assert node < 1e-70
    assert below * above < 0


@pytest.mark.parametrize("n", [1, 2, 7, 200])
def test_a_symmetric_rule_against_scipy(n):
    nodes, weights = Gaussian(1).quadrature(n, 5)
    points, masses = roots_hermitenorm(n)
    assert [float(x - 5) for x in nodes] == pytest.approx(points, abs=1e-13)
    assert [*map(float, weights)] == pytest.approx(masses / masses.sum(), rel=1e-10, abs=0)


def test_a_mirrored_node_at_or_near_zero_has_all_its_digits():
    assert Gaussian(1).quadrature(3, sqrt(3))[0][0] == 0
    assert float(Gaussian(1).quadrature(2, 1 + Rational(1, 10**40))[0][0]) == 1e-40


def test_a_tiny_negative_mean():
    node = HyperbolicSecant(1).quadrature(1, -Rational(1, 10**30000))[0][0]
    assert mpmath.almosteq(node * mpmath.mpf(10) ** 30000, -1, 1e-12)


def test_two_nodes_that_the_squared_matrix_cannot_resolve():
    # p_4 = y^4 - (6 r + 8) y^2 + 3 r (r + 2), so the inner nodes are about sqrt(3 r)/2.
    nodes, weights = HyperbolicSecant(Rational(3, 10**40)).quadrature(4, 0)
    assert [float(nodes[2]), float(weights[2])] == pytest.approx([1.5e-20, 0.5], rel=1e-14, abs=0)


def hermite_12_between_its_roots():
    """The derivative of He_11 times the density is -He_12 times it, so only the roots count."""
    roots = mpmath.polyroots([1, 0, -66, 0, 1485, 0, -13860, 0, 51975, 0, -62370, 0, 10395], 99, 99)
    heights = (mpmath.hermite(11, x / mpmath.sqrt(2)) * mpmath.npdf(x) for x in roots)
    return 2 * mpmath.fsum(heights, absolute=True) / mpmath.sqrt(2**11 * mpmath.factorial(12))


@pytest.mark.parametrize(
    ("family", "integrand", "mean", "expected"),
    [
        (Gaussian(1), abs(Gaussian(1).p_hat(12, y, 0)), 0, hermite_12_between_its_roots),
        # A double root, and one at the end of a range that two selectors share.
        (
            Gaussian(1),
            sign((y - pi) ** 2 * (y - 4)) + Max(y - 4, 0),
            0,
            lambda: mpmath.npdf(4) - 2 * mpmath.ncdf(-4) - 1,
        ),
        # In units of the deviation, sqrt(2), the double root is irrational.
        (Gaussian(2), sign(y**3 - 4 * y**2 + 5 * y - 2), 0, lambda: -mpmath.erf(1)),
        # Below the mean the integral runs in log(y). The inner kink hides one of the outer.
        (
            Gamma(1),
            abs(abs(y - 1) - Rational(1, 2)),
            1,
            lambda: 2 * (mpmath.exp(-0.5) - mpmath.exp(-1) + mpmath.exp(-1.5)) - 0.5,
        ),
    ],
)
def test_an_expectation_with_kinks(family, integrand, mean, expected):
    found = family.expectation(integrand, y, mean).evalf(25)
    with mpmath.workdps(35):
        assert mpmath.almosteq(mpmath.mpf(found), expected(), 1e-24)


def test_a_selector_that_is_real_at_one_point_chooses_no_case():
    held = Gaussian(1).expectation(Abs(1 + I * (y - 2), evaluate=False), y, 0)
    assert held.evalf() == held


def test_a_moment_and_a_cumulant_at_an_irrational_mean():
    touchard = sum(stirling(30, j) * sqrt(2) ** j for j in range(31))
    assert Poisson().moment(30, sqrt(2)) == touchard
    assert Gamma(3).cumulant(9, sqrt(2)) == factorial(8) * 3 * (sqrt(2) / 3) ** 9


def test_the_memory_of_a_moment_is_judged_without_the_mean(monkeypatch):
    asked = []
    monkeypatch.setattr(frames, "require_memory", lambda size, *_: asked.append(size(3000)))
    for mean in (2, sqrt(2)):
        Poisson().moment(21, mean)
    assert asked[0] == asked[-1]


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
