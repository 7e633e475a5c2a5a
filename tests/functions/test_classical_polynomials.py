import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy import Piecewise, Rational, cancel, latex, pi, sqrt, symbols

from symnef import NEF, Binomial, Gamma, HyperbolicSecant, Morris, Poisson, SymnefError, verify
from symnef.families import bridges
from symnef.families.basic import TABLE_1
from symnef.functions import charlier, classical, krawtchouk, meixner, meixner_pollaczek

k, x, y, mu = symbols("k x y mu")
points = st.fractions(-4, 4, max_denominator=5)
inside = st.fractions(0, 1, max_denominator=9).filter(lambda p: 0 < p < 1)


def hypergeometric(upper, lower, z, n):
    terms = (
        mpmath.fprod(mpmath.rf(a, j) for a in upper)
        / mpmath.fprod(mpmath.rf(b, j) for b in lower)
        * z**j
        / mpmath.factorial(j)
        for j in range(n + 1)
    )
    return mpmath.fsum(terms)


def reference_pollaczek(n, lamda, point, phi):
    z = 1 - mpmath.expj(-2 * phi)
    total = hypergeometric([-n, lamda + 1j * point], [2 * lamda], z, n)
    return (total * mpmath.rf(2 * lamda, n) / mpmath.factorial(n) * mpmath.expj(n * phi)).real


@given(st.integers(0, 7), points, inside)
def test_against_the_hypergeometric_series(n, point, q):
    with mpmath.workdps(60):
        X, Q = mpmath.mpmathify(point), mpmath.mpmathify(q)
        pairs = [
            (charlier(n, point, q), hypergeometric([-n, -X], [], -1 / Q, n)),
            (krawtchouk(n, point, q, 7), hypergeometric([-n, -X], [-7], 1 / Q, n)),
            (meixner(n, point, 2.5, q), hypergeometric([-n, -X], [2.5], 1 - 1 / Q, n)),
            (meixner_pollaczek(n, q, point, 3 * q), reference_pollaczek(n, Q, X, 3 * Q)),
            (
                meixner_pollaczek(n, q, point, 2 * pi / 3),
                reference_pollaczek(n, Q, X, 2 * mpmath.pi / 3),
            ),
        ]
        for ours, theirs in pairs:
            assert mpmath.almosteq(mpmath.mpf(ours.evalf(40)), theirs, 1e-30, 1e-30)


def test_a_high_degree_keeps_its_digits():
    with mpmath.workdps(200):
        expected = reference_pollaczek(120, mpmath.mpf(1), mpmath.sqrt(2), mpmath.mpf(1))
        value = meixner_pollaczek(120, 1, sqrt(2), 1).evalf(30)
        assert mpmath.almosteq(mpmath.mpf(value), expected, 1e-29)


def test_krawtchouk_at_and_past_its_last_degree():
    assert [krawtchouk(3, n, 0.5, 3) for n in range(4)] == [1, -1, 1, -1]
    with pytest.raises(SymnefError, match="at most N"):
        krawtchouk(4, x, 0.5, 3)
    with pytest.raises(SymnefError, match="not defined"):
        charlier(1, x, 0)
    assert charlier(-1, x, 2) == 0


def test_notation():
    assert latex(meixner(k, x, 2, y)) == r"M_{k}\left(x; 2, y\right)"
    assert latex(meixner_pollaczek(k, 1, x, y)) == r"P_{k}^{\left(1\right)}\left(x; y\right)"


@pytest.mark.parametrize(
    ("family", "mean"),
    [
        *((kind(), mu) for kind in TABLE_1),
        (Binomial(2), mu),
        (Gamma(1).affine(-2, 1), -3),
        (Morris(2, 1, 1), Rational(1, 3)),
    ],
    ids=str,
)
def test_the_classical_form_is_p(family, mean):
    form = family.p(k, y, mean).rewrite("classical")
    assert not form.has(type(family))
    for n in range(5):
        assert cancel(form.subs(k, n).expand() - family.p(n, y, mean)) == 0


def test_the_binomial_form_changes_past_degree_m():
    assert isinstance(Binomial(2).p(k, y, 1).rewrite("classical"), Piecewise)
    form = Poisson().p_hat(k, y, 4).rewrite("classical")
    assert form.has(charlier)
    assert form.subs(k, 2).expand() == Poisson().p_hat(2, y, 4).expand()


def test_the_claim_passes_and_names_its_cases():
    assert verify("classical", order=16)
    bernoulli, morris, cubic = verify("classical", ["bernoulli", "morris", NEF(mu**3, mu)]).results
    assert bernoulli.verdict == "verified"
    assert bernoulli.detail.startswith("krawtchouk and meixner; no proof: ")
    assert "only" in morris.detail
    assert cubic.verdict == "undecided"


def test_the_claim_fails_on_a_false_bridge(monkeypatch):
    true = bridges._basic
    monkeypatch.setattr(
        bridges, "_basic", lambda family, n, *rest: true(family, n, *rest) * (1 + n * (n - 1))
    )
    found = [(r.verdict, r.counterexample.at) for r in verify("classical").results]
    assert found == [("refuted", {"k": 2})] * 6


def test_the_claim_fails_on_a_false_definition(monkeypatch):
    true = classical.binomial_sum
    monkeypatch.setattr(classical, "binomial_sum", lambda n, u, du, *d: true(n, u, 2 * du, *d))
    results = verify("classical", [Poisson(), Binomial(), HyperbolicSecant(1)]).results
    assert [result.verdict for result in results] == ["refuted"] * 3
