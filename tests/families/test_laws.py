"""The polynomials and closed forms against the laws themselves."""

import pickle
from fractions import Fraction

import mpmath
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import Interval, Poly, Rational, S, Symbol, lambdify, oo, pi, sqrt, symbols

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

y, t, mu, theta = symbols("y t mu theta")
R = Rational
LAWS = [
    (Gaussian(R(3, 2)), R(-1, 3)),
    (Poisson(), R(5, 3)),
    (Gamma(3), R(4, 3)),
    (Binomial(6), R(5, 2)),
    (NegativeBinomial(R(7, 2)), R(2, 3)),
    (HyperbolicSecant(1), S.Zero),
    (HyperbolicSecant(R(5, 2)), R(1, 2)),
    (Gamma(2).affine(-3, 1), S(-2)),
    (Poisson().affine(R(-1, 2), 3), S(2)),
    (Morris(2, -3, 1), R(1, 2)),
    (Morris(3, 2, R(-1, 5)), S(1)),
    (Morris(1, 2, 0), S(1)),
    (Morris(1, 2, 1), S(-2)),
    (Morris(3, 1, R(1, 2)), S(1)),
    (Morris(2, 0, 0), S(1)),
]


def averager(family, mean):
    """Numerical expectation under the density: a sum over its lattice, or an integral."""
    base, a, b = family.classify(mean)
    density = family.density(y, mean)
    if isinstance(base.support, Interval):
        weight = mpmath.memoize(lambdify(y, density, "mpmath"))
        cuts = [-150, -20, -5, 0, 5, 20, 150] if base.support == S.Reals else [0, 5, 20, 150]
        points = sorted(mpmath.mpf((a * cut + b).n(20)) for cut in cuts)
        return lambda g: mpmath.quad(lambda x: g(x) * weight(x), points, method="gauss-legendre")
    count = base.m + 1 if isinstance(base, Binomial) else 70
    atoms = [a * n + b for n in range(count)]
    masses = [(mpmath.mpf(x.n(20)), mpmath.mpf(density.subs(y, x).n(20))) for x in atoms]
    return lambda g: mpmath.fsum(g(x) * mass for x, mass in masses)


@pytest.mark.parametrize(("family", "mean"), LAWS, ids=str)
def test_against_the_density(family, mean):
    E = averager(family, mean)
    p = [lambdify(y, row.as_expr(), "mpmath") for row in family.p_polys(3, y, mean)]
    V, v = family.variance(mean), family.v2
    norms = [1, V, 2 * (1 + v) * V**2, 6 * (1 + v) * (1 + 2 * v) * V**3]
    for k in range(4):
        for l in range(k + 1):
            found = E(lambda x, k=k, l=l: p[k](x) * p[l](x))
            assert float(found) == pytest.approx(float(norms[k]) * (k == l), rel=1e-8, abs=1e-6)
    shifted = E(lambda x: p[3](x + 0.5))
    assert float(shifted) == pytest.approx(float(family.tau(3, R(1, 2), mean)), abs=1e-7)
    cumulant = mpmath.log(E(lambda x: mpmath.exp(x / 20)))
    assert float(cumulant) == pytest.approx(float(family.psi(R(1, 20), mean)), abs=1e-9)


@pytest.mark.parametrize(("family", "mean"), [*LAWS, (NEF(mu**3 + mu**2, mu), S(2))], ids=str)
def test_closed_forms_by_numerical_differentiation(family, mean):
    for kind in ("p", "tau"):
        closed = getattr(family, f"{kind}_generating_function")(t, R(3, 7), mean)
        found = mpmath.diffs(lambdify(t, closed, "mpmath"), 0, 4)
        rows = getattr(family, f"{kind}_polys")(4, y, mean)
        assert [float(x) for x in found] == pytest.approx([float(r.eval(R(3, 7))) for r in rows])


def gram_schmidt(moments, order):
    def inner(p, q):
        return sum(a * b * moments[i + j] for i, a in enumerate(p) for j, b in enumerate(q))

    rows = []
    for k in range(order + 1):
        row = [Fraction(0)] * k + [Fraction(1)]
        for earlier in rows:
            weight = inner(row, earlier) / inner(earlier, earlier)
            for i, c in enumerate(earlier):
                row[i] -= weight * c
        rows.append(row)
    return rows


def textbook_moments(kind, shape, mean, count):
    """From factorial moments, the gamma integral and Euler's numbers: V is not used."""
    stirling = sympy.functions.combinatorial.numbers.stirling
    if kind is Gamma:
        return [sympy.rf(shape, n) * (mean / shape) ** n for n in range(count)]
    if kind is HyperbolicSecant:
        return [abs(sympy.euler(n)) for n in range(count)]
    if kind is Gaussian:
        central = [sympy.factorial2(j - 1) * shape ** (j // 2) * (1 - j % 2) for j in range(count)]
        return [
            sum(sympy.binomial(n, j) * central[j] * mean ** (n - j) for j in range(n + 1))
            for n in range(count)
        ]
    counting = {Poisson: lambda m, j: m**j, Binomial: sympy.ff, NegativeBinomial: sympy.rf}[kind]
    return [
        sum(stirling(n, j) * counting(shape, j) * (mean / shape) ** j for j in range(n + 1))
        for n in range(count)
    ]


positive = st.fractions(Fraction(1, 9), 5, max_denominator=9).map(Rational)
KINDS = [Gaussian, Poisson, Gamma, Binomial, NegativeBinomial, HyperbolicSecant]


@pytest.mark.parametrize("kind", KINDS)
@given(shape=positive, mean=positive)
def test_against_gram_schmidt(kind, shape, mean):
    shape = S(6 + shape.p) if kind is Binomial else shape
    shape, mean = (S.One, S.Zero) if kind is HyperbolicSecant else (shape, mean)
    family = Poisson() if kind is Poisson else kind(shape)
    moments = [Fraction(m.p, m.q) for m in map(S, textbook_moments(kind, shape, mean, 11))]
    found = [row.all_coeffs()[::-1] for row in family.p_polys(5, y, mean)]
    assert found == gram_schmidt(moments, 5)


@pytest.mark.parametrize("family", [*(kind() for kind in KINDS), Morris()], ids=str)
@pytest.mark.parametrize(("value", "mean"), [(7, R(5, 3)), (7, sqrt(2)), (8, pi)])
def test_values_may_be_put_in_before_or_after(family, value, mean):
    values = dict.fromkeys(family.free_symbols, value)
    for kind in ("p_polys", "tau_polys"):
        after = getattr(family, kind)(4, y, mu)[4].as_expr().subs({**values, mu: mean})
        before = getattr(family.subs(values), kind)(4, y, mean)[4]
        assert before == Poly(after.expand(), y)


def test_reference_values():
    sech = HyperbolicSecant(1)
    assert sech.p(5, y, 0) == y**5 - 30 * y**3 + 89 * y
    assert sech.tau(6, y, 0) == y**6 - 40 * y**4 + 184 * y**2
    assert sech.p(120, y, 0) == sech.p_polys(120, y, 0)[120].as_expr()


def test_a_binomial_polynomial_past_m_vanishes_on_the_support():
    assert Binomial(3).p(4, y, mu) == (y * (y - 1) * (y - 2) * (y - 3)).expand()
    assert [Binomial(3).p(6, n, R(1, 2)) for n in range(4)] == [0] * 4


@pytest.mark.parametrize(
    "family", [*(kind() for kind in KINDS), Morris(), NEF(mu**3, mu), Gamma().affine(2, y)], ids=str
)
def test_a_family_is_a_sympy_object(family):
    assert type(family)(*family.args) == family == pickle.loads(pickle.dumps(family))
    assert hash(family) == hash(family.subs(mu, 1))
    assert r"\operatorname" in sympy.latex(family)


def test_a_density_is_0_off_the_support():
    assert Gamma(2).density(-1, 1) == Binomial(3).density(4, 1) == 0
    assert Poisson().affine(-2, 1).density(0, -1) == Morris(0, 0, 1).density(3, -2) == 0


@pytest.mark.parametrize(
    ("family", "mean", "inside", "outside"),
    [
        (HyperbolicSecant(1), 1, R(3, 4), [pi / 4, 6, -3]),
        (Morris(1, 0, 1), 1, R(3, 4), [1, 6, -3]),
        (Gamma(1), 1, R(9, 10), [1, 2]),
        (Morris(0, 0, 1), -1, R(-9, 10), [-1, -2]),
        (NegativeBinomial(1), 1, R(2, 3), [sympy.log(2), 1]),
        (Morris(0, 1, 1), 1, R(2, 3), [1]),
    ],
    ids=str,
)
def test_psi_is_infinite_past_its_domain(family, mean, inside, outside):
    assert family.psi(inside, mean) == family.psi(theta, mean).subs(theta, inside)
    assert {family.psi(value, mean) for value in outside} == {oo}


def test_domains():
    assert NEF(mu**3, mu).mean_domain == Interval.open(0, oo)
    assert Binomial(3).affine(-2, 1).mean_domain == Interval.open(-5, 1)
    assert Morris(0, 1, -1).mean_domain == Interval.open(0, 1)
    assert Morris(0, 1, 1).classify(-2) == (NegativeBinomial(1), -1, -1)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Gamma("X"), "random_variable"),
        (lambda: Poisson("X", 1), "random_variable"),
        (lambda: Gaussian(0), "positive"),
        (lambda: Gaussian(Symbol("s", negative=True)), "positive"),
        (lambda: Gaussian(sympy.I), "real"),
        (lambda: Binomial(2.5), "trials"),
        (lambda: Binomial().subs(Symbol("m"), pi), "trials"),
        (lambda: Morris(0, 1, R(-2, 3)), "-1/m"),
        (lambda: Morris(1, 0, -1 - Symbol("n", positive=True)), "-1/m"),
        (lambda: Poisson().density(10**9, 1), "limited"),
        (lambda: Morris(-1, 0, -1), "nowhere positive"),
        (lambda: NEF(-(mu**4), mu), "nowhere positive"),
        (lambda: NEF(1 / mu, mu), "polynomial"),
        (lambda: NEF((1 + mu) ** 10**9, mu), "limit"),
        (lambda: Poisson().affine(0, 1), "must not be 0"),
        (lambda: Poisson().p(2, y, 0), "must lie in"),
        (lambda: Binomial(3).p(2, y, pi), "must lie in"),
        (lambda: Gamma().affine(-1, 0).p(2, y, 1), "not a mean"),
        (lambda: NEF(mu**3, mu).p(2, y, -1), "must be positive"),
        (lambda: Poisson().p_polys(2, y, y), "also occurs"),
        (lambda: Poisson().p_polys(-1, y, 1), "whole number"),
        (lambda: Poisson().p_polys(50_000, y, mu), "would fit"),
        (lambda: Morris(0, 0, 1).classify(), "mirror"),
        (lambda: Morris().density(y, mu), "sign of v2"),
        (lambda: NEF(mu**3, mu).density(y, 1), "degree 2"),
        (lambda: NEF(mu**3 + mu, mu).p_generating_function(t, y, 1), "linear factors"),
    ],
)
def test_refusals_name_the_cause(make, cause):
    with pytest.raises(SymnefError, match=cause):
        make()
