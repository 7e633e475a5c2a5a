"""Cumulants, the recurrence, symbolic linearisation, explicit sums and closed expectations."""

import pickle

import pytest
from sympy import (
    Eq,
    Mul,
    Rational,
    S,
    Sum,
    Symbol,
    exp,
    expand,
    hyper,
    hyperexpand,
    lambdify,
    latex,
    limit,
    log,
    nan,
    pi,
    rf,
    symbols,
)

import symnef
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
    check,
)
from symnef.families import unevaluated
from symnef.functions import charlier, krawtchouk, meixner, meixner_pollaczek
from symnef.functions.classical import scaled_krawtchouk

k, l, t, x, y, mu, m, v0, v1, v2 = symbols("k l t x y mu m v0 v1 v2")
SIX = [Gaussian(), Poisson(), Gamma(), Binomial(), NegativeBinomial(), HyperbolicSecant()]
NUMERIC = [Gaussian(2), Poisson(), Gamma(3), Binomial(3), NegativeBinomial(2), HyperbolicSecant(2)]
CUBIC = NEF(mu**3 + mu, mu)


def is_same(left, right):
    return expand(left - right) == 0 or (left - right).simplify() == 0


@pytest.mark.parametrize("family", [*NUMERIC, Gamma(2).affine(-1, 3), Poisson().affine(2, -1)])
def test_cumulants_are_the_derivatives_of_psi(family):
    general, derivative = family.cumulant(k, mu), family.psi(t, mu)
    for n in range(5):
        assert is_same(family.cumulant(n, mu), derivative.subs(t, 0))
        assert is_same(general.subs(k, n).doit(), derivative.subs(t, 0))
        derivative = derivative.diff(t)


def test_a_cumulant_of_symbolic_order_is_a_sympy_object():
    held = HyperbolicSecant(1).cumulant(k, mu)
    assert pickle.loads(pickle.dumps(held)) == held
    assert latex(held) == r"\kappa_{k}\left(\mu\right)"
    assert lambdify((k, mu), held)(6, 0.0) == 16
    assert expand(held.diff(mu).subs(k, 3).doit()) == 6 * mu**2 + 2
    assert check(Eq(held.subs(k, k + 2), (1 + mu**2) * held.subs(k, k + 1).diff(mu)), order=4)
    assert is_same(CUBIC.cumulant(3, mu), (mu**3 + mu) * (3 * mu**2 + 1))


@pytest.mark.parametrize("family", [*SIX, Morris(), Binomial(2)])
def test_the_recurrence_gives_the_next_polynomial(family):
    general = family.recurrence(k, mu)
    for n in range(4):
        b, c = family.recurrence(n, mu)
        p = [family.p(n + step, y, mu) for step in (-1, 0, 1)]
        assert expand((y - b) * p[1] - c * p[0] - p[2]) == 0
        assert [expand(z.subs(k, n)) for z in general] == [expand(b), expand(c)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: CUBIC.recurrence(k, 1), "degree 2 or less"),
        (lambda: Poisson().recurrence(-1, 1), "the degree"),
        (lambda: Poisson().cumulant(S.Half, 1), "whole number"),
        (lambda: Poisson().cumulant(2, -1), "the mean"),
        (lambda: Poisson().p_coefficients(Poisson().p(k, y, 1) ** 2, y, 1), "give each degree"),
        (lambda: Poisson().p_coefficients(Poisson().p(k, y, 2), y, 1), "give each degree"),
        (lambda: Poisson().p_coefficients(Poisson().p(k, y + 1, 1), y, 1), "give each degree"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(SymnefError, match=message):
        call()


@pytest.mark.parametrize("family", [Poisson(), Binomial(3), HyperbolicSecant(2), CUBIC])
def test_coefficients_at_a_symbolic_degree_hold_from_degree_0(family):
    def p(n):
        return family.p(n, y, 2)

    cases = [y**2 * p(k), p(2) * p(k), y * p(k - 1) + x * p(2 * k) + y]
    for expression in cases + ([y * family.p_hat(k, y, 2)] if family.is_quadratic else []):
        found = family.p_coefficients(expression, y, 2)
        for n in range(4):
            terms = [(degree.subs(k, n), c.subs(k, n)) for degree, c in found.items()]
            assert all(c == 0 for degree, c in terms if degree < 0)
            assert expand(sum(c * p(j) for j, c in terms) - expression.subs(k, n).doit()) == 0


def test_coefficients_that_cancel_are_left_out():
    p = Poisson().p
    found = Poisson().p_coefficients((y - k - mu) * p(k, y, mu) - p(k + 1, y, mu), y, mu)
    assert found == {k - 1: k * mu}


def added_up(upper, lower, z):
    """mpmath gives up on a `hyper` that is exactly 0."""
    last = min(-a for a in upper if a.is_Integer and a <= 0)
    return sum(
        Mul(*(rf(a, j) for a in upper), *(1 / rf(b, j) for b in (1, *lower)), z**j)
        for j in range(last + 1)
    )


def assert_rewrites(node, values, degrees, points):
    for rule in (Sum, hyper):
        written = node.rewrite(rule)
        assert not written.has(type(node))
        written, given = written.subs(values), node.subs(values)
        for n in degrees:
            for point in points:
                found = written.subs(k, n).subs(y, point).replace(hyper, added_up).doit().evalf(20)
                expected = given.subs(y, point).subs(k, n).doit().evalf(20)
                assert abs(found - expected) < 1e-12 * (1 + abs(expected)), (rule, n, point)


@pytest.mark.parametrize("member", ["p", "tau"])
@pytest.mark.parametrize(
    ("family", "values"),
    [
        *((family, dict.fromkeys(family.free_symbols, 2)) for family in SIX),
        (Binomial(2), {}),
        (NegativeBinomial(2).affine(-2, 3), {}),
        (Morris(3, -1, 0), {}),
        *(
            (Morris(), {v0: a, v1: b, v2: c})
            for a, b, c in [(2, 0, 0), (3, -1, 0), (1, 2, 1), (0, 1, -S.Half), (1, 1, 2)]
        ),
    ],
)
def test_sums_and_hypers_are_the_polynomials(member, family, values):
    node = getattr(family, member)(k, y, mu)
    assert_rewrites(node, values | {mu: 1}, range(5), [1, Rational(7, 3)])


def test_normalised_and_shifted_degrees_rewrite_too():
    for member in (Binomial(3).p_hat, Gamma(2).tau_hat, Gaussian(2).p, Poisson().p_hat):
        assert_rewrites(member(k - 2, y, 1), {}, range(6), [Rational(1, 3)])
    assert Poisson().p(k, y, mu).rewrite(hyper) == (-mu) ** k * hyper([-k, -y], [], -1 / mu)
    assert CUBIC.p(k, y, 1).rewrite(Sum) == CUBIC.p(k, y, 1)


@pytest.mark.parametrize("family", NUMERIC)
def test_hyperexpand_gives_the_polynomial(family):
    written = family.p(k, y, 1).rewrite(hyper)
    for n in range(5):
        assert expand(hyperexpand(written.subs(k, n)).doit() - family.p(n, y, 1)) == 0


@pytest.mark.parametrize(
    ("node", "value", "top"),
    [
        (charlier(k, y, m), 3, 3),
        (krawtchouk(k, y, Rational(1, 3), m), 3, 3),
        (krawtchouk(k, y, Rational(1, 3), m), Rational(3, 2), 3),
        (scaled_krawtchouk(k, y, Rational(1, 3), m), 2, 4),
        (scaled_krawtchouk(k, y, Rational(1, 3), m), Rational(3, 2), 3),
        (meixner(k, y, m, Rational(1, 3)), 2, 3),
        (meixner(k, y, -2, m), 3, 2),
        (meixner(k, y, 2, m), 1, 2),
        (meixner_pollaczek(k, m, y, pi / 3), Rational(3, 2), 3),
        (meixner_pollaczek(k, -1, y, m), 1, 4),
    ],
)
def test_the_classical_polynomials_rewrite(node, value, top):
    assert_rewrites(node, {m: value}, range(top + 1), [0, 2, Rational(7, 3)])


@pytest.mark.parametrize("family", NUMERIC)
def test_a_polynomial_times_an_exponential_has_a_formula(family):
    integrand = (y**2 - 7) * exp(t * y)
    found = family.expectation(integrand, y, mu)
    assert not found.has(unevaluated.expectation)
    for rate in (Rational(1, 5), -S.Half):
        summed = unevaluated.expectation(family, integrand.subs(t, rate), y, 2).evalf(20)
        assert abs(found.subs({t: rate, mu: 2}).evalf(20) - summed) < 1e-15


def test_the_formula_has_no_value_outside_its_range():
    assert Gamma(2).expectation(exp(t * y), y, 1).subs(t, 3) is nan
    assert Gamma(2).expectation(exp(-k * y), y, 1).subs(k, -3) is nan  # k is no index here
    assert HyperbolicSecant(1).expectation(exp(t * y), y, 0).subs(t, 6) is nan
    assert isinstance(Gamma(2).expectation(exp(3 * y), y, 1), unevaluated.expectation)


@pytest.mark.parametrize("family", NUMERIC)
def test_the_logarithm_of_the_formula_has_the_cumulants(family):
    mgf = family.expectation(exp(t * y), y, 1)
    expected = t + family.variance(1) * t**2 / 2
    assert expand(log(mgf).series(t, 0, 3).removeO() - expected) == 0
    assert limit((mgf - 1) / t, t, 0) == 1
    assert pickle.loads(pickle.dumps(mgf)) == mgf
    assert lambdify(t, mgf)(0.25) == pytest.approx(float(exp(family.psi(0.25, 1))))
    assert check(Eq(mgf, exp(family.psi(t, 1)), evaluate=False))


@pytest.mark.parametrize("family", NUMERIC[:5])
def test_a_moment_of_symbolic_order_is_a_closed_form(family):
    j = Symbol("j")  # the name of a bound variable in the result
    k = Symbol("k", integer=True, nonnegative=True)
    found = family.moment(k, j).doit()
    assert not found.has(unevaluated.expectation)
    for n in range(5):
        assert expand(found.subs(k, n).doit() - family.moment(n, j)) == 0
    assert float(found.subs({k: 3, j: 2}).evalf()) == pytest.approx(float(family.moment(3, 2)))


def test_an_exponent_that_may_not_be_whole_keeps_its_other_values():
    whole = Symbol("n", integer=True, nonnegative=True)
    node = unevaluated.expectation(Gaussian(1), y ** (2 * whole), y, 0)
    assert not node.doit().has(unevaluated.expectation)
    assert node.doit().subs(whole, 4) == 105
    found = Gaussian(1).expectation(y**k, y, 0)
    assert found.subs(k, 4) == 3
    assert isinstance(found.subs(k, -2), unevaluated.expectation)


def test_only_a_member_or_doit_asks_for_a_closed_form(monkeypatch):
    asked = []

    def asking_again(node):
        asked.append(node)
        return node.doit()

    monkeypatch.setattr(symnef, "exact_value", asking_again, raising=False)
    node = unevaluated.expectation(Poisson(), exp(11 * t * y), y, mu)
    nested = Sum(node.subs(mu, x + l), (l, 0, 1))
    unevaluated.expectation(Poisson(), nested, x, 1)
    node.subs(t, 2).xreplace({mu: x}).diff(x)
    assert not asked
    assert node.doit() == node
    assert len(asked) == 1
