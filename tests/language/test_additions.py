"""Chains, semicolons, the functions of a law, and names that are functions only where called."""

import mpmath
import pytest
import sympy
from sympy import Eq, Rational, symbols

from symnef import NEF, Gamma, HyperbolicSecant, Poisson, SymnefError, check, exact_value, recheck

n = sympy.Symbol("n", integer=True, nonnegative=True)
x, mu = symbols("x mu")
SECH = {"r": 1, "mu": 0}


def only(*arguments, **options):
    (result,) = check(*arguments, **options).results
    return result


@pytest.mark.parametrize(
    ("text", "verdict", "detail"),
    [
        ("0 < 1 <= 1 = 2/2", "proved", ""),
        ("k <= k^2 <= 2k", "refuted", "step 2, k^2 <= 2k, fails"),
        ("2 < 1 < 0", "refuted", "step 1, 2 < 1, fails"),
        ("k = k <= bell(k + 1)", "verified", "in step 2, k <= bell(k + 1): no proof"),
        ("n^2 >= n >= 1 - n!", "proved", ""),  # the last side makes n whole in all
        ("x = x = hyper([x], [], 1/2) for 0 < x < 1", "undecided", "step 2"),
        ("0 < x < x + x^2 for x > 0; x < 1", "proved", ""),
    ],
)
def test_a_chain(text, verdict, detail):
    result = only(text)
    assert result.verdict == verdict and detail in result.detail
    assert bool(result.certificates) == (verdict == "proved")


def test_each_step_has_a_certificate_for_all_families_or_for_each(tmp_path):
    report = check("Var[y] = V(mu) = cumulant(2)")
    report.save_certificates(tmp_path / "proofs.json")
    assert [result.verdict for result in report.results] == ["proved"] * 6
    assert [result.verdict for result in recheck(tmp_path / "proofs.json").results] == [
        "accepted"
    ] * (1 + 6)


@pytest.mark.parametrize(
    ("statement", "family", "subs"),
    [
        ("E[p_k(y; mu)*p_l(y; mu)] = delta(k, l)*a_k(v2)*V(mu)^k", "poisson", None),
        ("hermite_{n+1}(x) = 2x*hermite_n(x) - 2n*hermite(n-1, x)", None, None),
        ("jacobi(n, 0, 0, x) = legendre(n, x)", None, None),
        ("hyper([-n, b]; [d]; 1) = rf(d - b, n)/rf(d, n) for d > 0", None, None),
        ("hyper((-2,), (), x) = (1 - x)^2", None, None),
        ("sum(binomial(n - k, k), k, 0, n) = fibonacci(n + 1)", None, None),
        ("Var_x[y_1 - y_2] = 2V(x)", "gamma", None),
        ("diff(psi(theta), theta, 2) = V(diff(psi(theta), theta))", "negative-binomial", None),
        ("density(y) = 1/(2cosh(pi y/2))", "sech", SECH),
        (Eq(sympy.legendre(n, -x), (-1) ** n * sympy.legendre(n, x), evaluate=False), None, None),
        (Eq(sympy.fibonacci(n + 2), sympy.fibonacci(n + 1) + sympy.fibonacci(n)), None, None),
    ],
)
def test_proved(statement, family, subs):
    assert only(statement, family, subs=subs, order=4).verdict == "proved"


def test_sympys_first_bernoulli_number_is_positive():
    j = sympy.Symbol("j", integer=True)
    total = sympy.Sum(sympy.binomial(n + 1, j) * sympy.bernoulli(j), (j, 0, n))
    assert check(Eq(total, n + 1))
    assert check("sum(binomial(n + 1, j)*bernoulli(j), j, 0, n) = delta(n, 0)")
    assert exact_value("bernoulli(1)") == Rational(-1, 2)


@pytest.mark.parametrize(
    ("text", "subs"),
    [
        ("psi^2 + euler x + bell^2 + Var + hyper_n + psi_{2} + hermite_{1}", None),
        ("psi(1 + x)", {"psi": "x"}),
        ("euler(1 + x) + fibonacci[x]", {"euler": "x", "fibonacci": "x"}),
        ("psi_1(1 + x) + psi_1", None),
        ("x", {"x": "density^2 + cumulant"}),
    ],
)
def test_a_name_that_is_not_called_is_a_variable(text, subs):
    value = exact_value(text, subs=subs)
    assert value.is_polynomial() and not value.atoms(sympy.Function) and value.free_symbols


@pytest.mark.parametrize("family", [Gamma(3), HyperbolicSecant(2), HyperbolicSecant(5)], ids=str)
def test_density_and_psi_against_quadrature(family):
    y = sympy.Symbol("y")
    density = sympy.lambdify(y, exact_value("density(y, 2)", family), "mpmath")
    ends = [-200, -5, 0, 5, 200]
    assert mpmath.quad(density, ends) == pytest.approx(1)
    tilted = mpmath.quad(lambda t: density(t) * mpmath.exp(t / 5), ends)
    assert float(exact_value("psi(1/5, 2)", family)) == pytest.approx(mpmath.log(tilted))


@pytest.mark.parametrize(
    ("text", "family", "value"),
    [
        ("density(2, 1)", "poisson", sympy.exp(-1) / 2),
        ("density(-1) + density(1/2)", "poisson", 0),
        ("density(-1)", "gamma", 0),
        ("density(2, 1/2)", "bernoulli", 0),
        ("density(3, 3)", Poisson().affine(2, 1), sympy.exp(-1)),
        ("density(2, 3)", Poisson().affine(2, 1), 0),
        ("density(-2, -2)", Gamma(1).affine(-2, 0), sympy.exp(-1) / 2),
        ("cumulant(4)", NEF(mu**3, mu), 15 * mu**7),
        ("cumulant(0) + cumulant(5, 3)", "poisson", 3),
    ],
)
def test_value(text, family, value):
    assert exact_value(text, family) == value


def test_a_density_is_0_off_its_support():
    assert only("density(y) > 0", "exponential").counterexample.at["y"] <= 0
    assert check("density(y) = exp(-y/mu)/mu for y > 0", "exponential")
    assert not check("sum(density(y), y, -1, -1) = exp(1/mu)/mu + 0y for y > 0", "exponential")


@pytest.mark.parametrize(
    ("text", "family", "subs", "message"),
    [
        ("psi(2pi)", "sech", SECH, "infinite"),
        ("psi(1)", "exponential", {"mu": 1}, "undefined"),
        ("psi(1)", "morris", None, "which law"),
        ("density(1)", "morris", None, "which law"),
        ("density(1, -1)", "poisson", None, "not a mean"),
        ("density(1)", "sech", {"r": "1/2"}, "whole r"),
        ("cumulant(-1)", "poisson", None, "undefined"),
        ("bell(-1)", None, None, "undefined"),
        ("hahn(3, x, 0, 0, 2)", None, None, "undefined"),
        ("hyper([-3], [-1], x)", None, None, "undefined"),
        ("hyper([1], [2], x)", None, None, "upper parameter"),
        ("hyper(1, 2, x)", None, None, "expected a list"),
        ("x + 1;", None, None, "semicolon"),
        ("laguerre(1000, u, x)", None, None, "too large"),
        ("bell(10^5)", None, None, "too large"),
        ("jacobi(10^5, u, v, x)", None, None, "too large"),
    ],
)
def test_refused(text, family, subs, message):
    with pytest.raises(SymnefError, match=message):
        exact_value(text, family, subs=subs)


def test_a_caption_shows_the_calls_that_were_typed(cli):
    typed = "sqrt(2)*y + psi(0) + cumulant(2)^2 + bernoulli(1) + log(8, 2)"
    output = cli("table", "expansion", typed, "--family", "poisson", "--format", "latex").output
    assert all(x in output for x in (r"\sqrt{2}", "{psi}", "{cumulant}", "{bernoulli}", "8, 2"))
    assert "'" not in output and "Call" not in output
