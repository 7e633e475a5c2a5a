import pickle
from itertools import product

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import (
    Abs,
    EulerGamma,
    Function,
    Heaviside,
    I,
    Integral,
    KroneckerDelta,
    Lambda,
    Mod,
    Piecewise,
    Rational,
    Sum,
    besselj,
    binomial,
    cancel,
    cos,
    cosh,
    digamma,
    erf,
    erfc,
    exp,
    factorial,
    floor,
    lambdify,
    latex,
    log,
    oo,
    pi,
    sin,
    sqrt,
    symbols,
    sympify,
    tanh,
)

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
from symnef.families.basic import TABLE_1
from symnef.families.unevaluated import expectation
from symnef.functions import a, a_hat

k, l, m, t, x, y, mu = symbols("k l m t x y mu")
CUBIC = NEF(mu**3, mu)
SPIKE = exp(5000 - 10**4 * (y - 100) ** 2)
polynomials = st.lists(st.integers(-5, 5), max_size=7).map(
    lambda cs: sum((c + t * (n % 2)) * y**n for n, c in enumerate(cs)) + 0 * y
)


@given(polynomials)
def test_against_a_sum_over_the_atoms(q):
    masses = (binomial(3, n) * (mu / 3) ** n * (1 - mu / 3) ** (3 - n) for n in range(4))
    expected = sum(mass * q.subs(y, n) for n, mass in enumerate(masses))
    assert (Binomial(3).expectation(q, y, mu) - expected).expand() == 0


@pytest.mark.parametrize("family", [kind() for kind in TABLE_1], ids=str)
def test_moments_against_the_cumulant_function(family):
    expected = exp(family.psi(t, mu)).diff(t, 3).subs(t, 0)
    assert cancel(family.moment(3, mu) - expected) == 0
    assert expectation(family, y**k, y, mu).subs(k, 3) == family.moment(3, mu)
    assert (
        cancel(family.expectation(family.p(3, y, mu) ** 2, y, mu) / family.squared_norm(3, mu)) == 1
    )


def test_results_read_well():
    family = NegativeBinomial()
    assert str(Poisson().expectation(y**3, y, mu)) == "mu**3 + 3*mu**2 + mu"
    assert family.expectation(family.p(3, y, mu), y, x) == (m + 1) * (m + 2) * (x - mu) ** 3 / m**2
    assert Binomial(1).squared_norm(1, mu) == mu * (1 - mu)
    coefficients = Poisson().p_coefficients(Poisson().p(2, y, mu) * Poisson().p(3, y, mu), y, mu)
    assert str(coefficients) == "[0, 6*mu**2, 12*mu, 6*(mu + 1), 6, 1]"


def test_the_papers_theorems_with_symbolic_degrees():
    family = Gamma(m)
    E, p, p_hat = family.expectation, family.p, family.p_hat
    assert E(p(k, y, mu) ** 2, y, mu) == a(k, 1 / m) * (mu**2 / m) ** k
    assert E(p_hat(k, y, mu) * p_hat(l, y, mu), y, mu) == KroneckerDelta(k, l)
    assert E(p(k, y, mu), y, x) == a_hat(k, 1 / m) * (x - mu) ** k
    assert E(p_hat(k, y + x, mu), y, mu) == family.tau_hat(k, x, mu)


INTEGRANDS = [
    lambda P, k, l: (y**2 + 3) * P(k, y) + y,
    lambda P, k, l: (y**3 - y) * P(k, y) * P(l, y),
    lambda P, k, l: y * P(k, y) * P(k + 1, y),
    lambda P, k, l: y * P(k - 1, y) * P(l - 2, y),
    lambda P, k, l: (y**2 + 1) * P(k, y + 2),
    lambda P, k, l: (y + 1) * P(k, y) * P(l, y - 3),
]


@pytest.mark.parametrize("integrand", INTEGRANDS)
@pytest.mark.parametrize(
    ("family", "member"),
    [(Morris(1, 3, Rational(2, 7)), "p"), (NegativeBinomial(3), "p_hat"), (Binomial(2), "p")],
    ids=str,
)
def test_symbolic_degrees_agree_with_the_moments(family, member, integrand):
    def P(degree, point):
        return getattr(family, member)(degree, point, 1)

    general = family.expectation(integrand(P, k, l), y, 1)
    assert not general.has(expectation)
    for i, j in product(range(4), range(3)):
        difference = general.subs({k: i, l: j}) - family.expectation(integrand(P, i, j), y, 1)
        assert difference.expand() == 0


@pytest.mark.parametrize("member", ["p", "p_hat"])
@pytest.mark.parametrize("mean", [Rational(1, 2), 0, 4])
def test_a_kin_spike_also_on_the_boundary(member, mean):
    family = Binomial(4)
    P = getattr(family, member)
    general = family.expectation((y**2 - 2) * P(k, y, 1), y, mean)
    assert not general.has(expectation)
    for n in range(5):
        expected = family.expectation((y**2 - 2) * P(n, y, 1), y, mean)
        assert (general.subs(k, n) - expected).expand() == 0


def test_orthogonality_is_not_applied_where_it_fails():
    cases = [
        (CUBIC, CUBIC.p(k, y, mu) * CUBIC.p(3, y, mu), 6 * mu**9),
        (Poisson(), Gaussian(1).p(k, y, mu), mu - 1),
        (Poisson(), Poisson().p(k, 2 * y, mu), mu**2 + 2 * mu),
        (Poisson(), Poisson().tau(k, y, mu), mu**2),
        (Poisson(), Poisson().p(k, y, mu) ** 3, 8 * mu**3 + 4 * mu**2),
    ]
    for family, integrand, value in cases:
        held = expectation(family, integrand, y, mu)
        assert isinstance(held, expectation)
        assert held.subs(k, 2).expand() == value


def test_the_variable_is_bound():
    held = expectation(Poisson(), (t + y) ** k, y, mu)
    assert held.free_symbols == {t, k, mu}
    assert held.subs(y, 3) == pickle.loads(pickle.dumps(held)) == held
    assert held.diff(y) == 0
    assert held.xreplace({y: 3, t: y, k: 1}) == y + mu
    assert held.subs(t, y).subs(k, 1) == held.subs({t: y, k: 1}, simultaneous=True) == y + mu
    assert held.subs(mu, y).subs(k, 1) == Poisson().expectation(t + y, y, y) == t + y
    assert held.subs(mu, y).subs(y, 2).subs(k, 1) == t + 2
    assert latex(held).startswith(r"\mathbb{E}_{y \sim \widetilde{\rho}_{\mu}}\left[")
    assert Poisson().moment(k, y).subs(k, 2) == y**2 + y


@pytest.mark.parametrize("symbol", [t, mu, m])
def test_derivatives_of_an_expectation(symbol):
    held = expectation(NegativeBinomial(), (t + y) ** k, y, mu * t)
    assert cancel(held.diff(symbol).subs(k, 3).doit() - held.subs(k, 3).diff(symbol)) == 0


@pytest.mark.parametrize(
    ("family", "integrand", "mean", "value"),
    [
        (Poisson(), exp(-y), 1, exp(exp(-1) - 1)),
        (NegativeBinomial(1), 2**-y, 1, Rational(2, 3)),
        (Binomial(2).affine(-1, 0), 2**-y, -1, Rational(9, 4)),
        (Gaussian(1), Abs(y - 3), 3, sqrt(2 / pi)),
        (Gaussian(1), cos(7 * y), 0, exp(-Rational(49, 2))),
        (Gamma(Rational(1, 10)), exp(-y), 1, 11 ** Rational(-1, 10)),
        (HyperbolicSecant(1), cos(y), 0, 1 / cosh(1)),
        (Poisson(), cos(y), 0, 1),
        (Gaussian(1), 10**40 * exp(y), 0, 10**40 * sqrt(exp(1))),
        (Gaussian(1), exp(y) / 10**40, 0, sqrt(exp(1)) / 10**40),
        (Gaussian(1), 1 + exp(-(10**12) * y**2), 0, 1 + 1 / sqrt(2 * 10**12 + 1)),
        (Gaussian(1), 1 + SPIKE, 0, 1 + exp(5000 - Rational(10**8, 20001)) / sqrt(20001)),
        (Gaussian(1), Heaviside(y - 10), 0, erfc(10 / sqrt(2)) / 2),
        (Gaussian(1), exp(y**2 / 4), 0, sqrt(2)),
        (Gaussian(1), exp(I * y), 1, exp(I - Rational(1, 2))),
        (Gaussian(1), log(Abs(y)), 0, -(EulerGamma + log(2)) / 2),
        (Gaussian(1), Piecewise((1, (y > 0) & (y < 2)), (0, True)), 0, erf(sqrt(2)) / 2),
        (Gamma(3), 1 / y, 1, Rational(3, 2)),
        (Gamma(Rational(1, 1000)), log(y), 1, digamma(Rational(1, 1000)) + log(1000)),
        (Poisson(), Mod(y, 2), 1, (1 - exp(-2)) / 2),
        (Binomial(1200), 2**-y, 12, Rational(199, 200) ** 1200),
        (Binomial(1), besselj(0, y), Rational(1, 2), (1 + besselj(0, 1)) / 2),
    ],
    ids=str,
)
def test_numeric_expectations(family, integrand, mean, value):
    found, value = family.expectation(integrand, y, mean).evalf(25), sympify(value).evalf(40)
    assert abs(found - value) < 1e-24 * abs(value)


@pytest.mark.parametrize(
    "family",
    [
        Gaussian(2),
        Poisson(),
        Gamma(2),
        NegativeBinomial(3.5),
        HyperbolicSecant(1),
        HyperbolicSecant(3),
    ],
    ids=str,
)
def test_common_expectations_against_mpmath(family):
    for integrand in (exp(y / 3), Abs(y), tanh(y), 1 / (1 + y**2), log(1 + Abs(y))):
        term = lambdify(y, integrand * family.density(y, 1), "mpmath")
        if family.support.is_iterable:
            expected = mpmath.fsum(map(term, range(200)))
        else:
            expected = mpmath.quad(
                term, [x for x in (-60, -8, 0, 8, 120) if x >= family.support.inf]
            )
        assert float(family.expectation(integrand, y, 1).evalf()) == pytest.approx(expected, 1e-10)


@pytest.mark.parametrize(
    ("family", "integrand", "mean"),
    [
        (Gamma(1), 1 / y, 1),
        (NegativeBinomial(1), exp(y), 1),
        (Poisson(), 1 / y, 1),
        (Poisson(), 1 + factorial(y) ** 2 / 10 ** (9 * y), 1),
        (Gaussian(1), 1 / y, 0),
        (Gaussian(1), 1 / (y - 50), 0),
        (Gaussian(1), exp(y**4 / 10**30), 0),
        (HyperbolicSecant(3), exp(2 * y) - exp(-2 * y), 0),
    ],
    ids=str,
)
def test_a_divergent_expectation_gets_no_number(family, integrand, mean):
    assert isinstance(family.expectation(integrand, y, mean).evalf(), expectation)


def test_zero_is_given_only_where_it_is_shown():
    assert Gaussian(1).expectation(tanh(y), y, 0).evalf() == 0
    assert Binomial(2).expectation((-1) ** y, y, 1).evalf() == 0
    tiny = Gaussian(1).expectation(tanh(y) + Rational(1, 10**300), y, 0)
    assert tiny.evalf() in (tiny, Rational(1, 10**300).evalf())


def test_polynomials_in_disguise_reduce():
    assert Poisson().expectation(binomial(y, 3), y, mu) == mu**3 / 6
    total = Sum(Poisson().p(k, y, mu), (k, 0, 2))
    assert Poisson().expectation(total**2, y, mu) == 2 * mu**2 + mu + 1


def test_closed_forms_hold_at_their_edges():
    family = Poisson()
    spiked = family.expectation(y * family.p(k, y, mu), y, x).subs(x, mu)
    assert [spiked.subs(k, n) for n in range(3)] == [mu, mu, 0]
    assert family.squared_norm(k - 1, mu).subs(k, 0) == 0
    assert Gamma().p(k - 1, y, mu).rewrite("classical").subs(k, 0) == 0


def test_the_norm_of_a_long_parameter():
    family = NegativeBinomial(Rational(31415926535897932384, 27182818284590452353))
    unit = family.p_hat(51, y, 1)
    assert family.expectation(unit**2, y, 1) == family.p_coefficients(unit**2, y, 1)[0] == 1
    ratio = family.p(400, 2, 1) ** 2 / family.squared_norm(400, 1)
    assert abs(family.p_hat(400, 2, 1).evalf(30) ** 2 / ratio - 1) < 1e-28


def test_mass_far_out_is_not_taken_for_zero():
    far = Poisson().expectation(KroneckerDelta(y, 900), y, 1).evalf()
    assert abs(far * factorial(900) * exp(1) - 1) < 1e-13
    step = Poisson().expectation(floor(y / 3000), y, 1).evalf()
    assert abs(step / sum(exp(-1) / factorial(n) for n in range(3000, 3006)) - 1) < 1e-13


def test_an_unknown_function_and_a_series():
    g = Function("g")
    held = Poisson().expectation(g(y), y, mu)
    assert held.subs(g, Lambda(x, x**2)) == held.subs(g(y), y**2) == mu**2 + mu
    series = Poisson().moment(k, mu).series(mu, 1, 3).removeO()
    assert series.subs(k, 2).expand() == mu**2 + mu


def test_sums_and_integrals():
    assert Poisson().expectation(2**y, y, mu).rewrite(Sum).doit() == exp(mu)
    assert Gamma(1).expectation(sin(y), y, 1).rewrite(Integral).doit() == Rational(1, 2)
    assert Binomial(2).expectation(factorial(y), y, mu).doit().expand() == 1 + mu**2 / 4
    assert lambdify(mu, Poisson().expectation(2**y, y, mu))(1) == pytest.approx(float(exp(1)))


@pytest.mark.parametrize(
    ("family", "mean"),
    [(Morris(), mu), (Binomial(2), 1), (CUBIC, mu), (HyperbolicSecant(sqrt(2)), pi)],
    ids=str,
)
@settings(max_examples=12)
@given(q=polynomials)
def test_coefficients_rebuild_the_polynomial(family, mean, q):
    q = q.subs(y**6, 0).subs(y**5, 0) if isinstance(family, Morris) else q
    coefficients = family.p_coefficients(q, y, mean)
    assert (sum(c * family.p(n, y, mean) for n, c in enumerate(coefficients)) - q).expand() == 0


def test_connection_coefficients():
    between_means = Poisson().p_coefficients(Poisson().p(3, y, x), y, mu)
    assert between_means == [(mu - x) ** 3, 3 * (mu - x) ** 2, between_means[2], 1]
    assert between_means[2].expand() == 3 * mu - 3 * x
    assert Poisson().p_coefficients(Gaussian(mu).p(2, y, mu), y, mu) == [0, 1, 1]
    assert Poisson().p_coefficients((y**2 - 1) / (y - 1), y, 0.5) == [Rational(3, 2), 1]
    assert Poisson().p_coefficients(0, y, mu) == [0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Poisson().p_coefficients(exp(y), y, mu), "not a polynomial"),
        (lambda: Poisson().p_coefficients(1 / y, y, mu), "not a polynomial"),
        (lambda: Poisson().p_coefficients(y, y, y), "also occurs"),
        (lambda: Poisson().expectation("y", y, mu), "string"),
        (lambda: Poisson().expectation(y, 2, mu), "Symbol"),
        (lambda: Poisson().expectation(y, y, -1), "must lie in"),
        (lambda: Poisson().expectation(y + oo, y, 1), "finite"),
        (lambda: Poisson().expectation(y**10**9, y, 1), "too large"),
        (lambda: Poisson().expectation((y + x + t + k + l) ** 9999, y, 1), "memory"),
        (lambda: Poisson().moment(-1, mu), "whole number"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(SymnefError, match=message):
        call()
