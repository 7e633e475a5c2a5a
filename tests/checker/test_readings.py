"""A statement means what its author meant, or is refused with a line that does."""

import json
import re

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import Eq, Ge, Implies, KroneckerDelta, Rational, Symbol, gamma, hermite, symbols

from symnef import Gaussian, Model, SymnefError, check, exact_value

x, y, n = symbols("x y n")


def only(*arguments, **options):
    (result,) = check(*arguments, **options).results
    return result


def refusal(text, family=None):
    with pytest.raises(SymnefError) as caught:
        check(text, family)
    return str(caught.value).partition("\n")[0]


@pytest.mark.parametrize(
    ("text", "verdicts"),
    [
        ("E[g(y)] = g(mu)", ["proved"]),
        ("h(x+y) = h(x) + h(y)", ["proved"]),
        ("e^g(x) = x*0", ["refuted"]),
        ("g^2(x) = 0", ["refuted"]),
        ("alpha(y + 1) = 0", ["refuted"]),
        ("x! >= 1 for x > 0", ["proved", "refuted"]),
        ("delta(u, 1/2) = 0", ["proved", "undecided"]),
        ("p(nu, y) = p(nu, y)", ["proved"]),
        ("sum(1, j, 1, t_1) = t_1", ["proved"]),
        ("p(n, y) = p(n, y) for n real", ["proved"]),
        ("n^2 >= n", ["proved", "refuted"]),
        ("sin(m*pi) = 0", ["verified", "refuted"]),
        ("|j| = j", ["proved", "refuted"]),
        ("E[(x - mu)^2] = V(mu)", ["proved"]),
        ("E[Y] = mu", ["proved"]),
        ("E[y] = mu   (2)", ["proved", "refuted"]),
        ("E[y] = mu(2)", ["proved", "refuted"]),
        ("E[y] = mu [2.1]", ["proved", "refuted"]),
        ("E[y] = mu (3b)", ["proved", "refuted"]),
        ("E[y] = mu (A1)", ["proved", "refuted"]),
        ("E[y] = mu (2) for mu > 1", ["proved", "refuted"]),
        ("mu < 2 for mu < 2\t(3)", ["proved", "refuted"]),
        ("E[y] = mu  (2.1.3)", ["proved"]),
        ("E[y] = mu (A.1)", ["proved"]),
        ("2.1  E[y] = mu", ["proved", "refuted"]),
        ("k*l <= 25 for 1 <= k, l <= 5", ["proved", "refuted"]),
        ("x*y > 0 for all real x, y > 0", ["proved", "refuted"]),
        ("x*y > 0 for all x, y > 0", ["proved"]),
        ("n*m >= 1 for integer n, m >= 1", ["proved", "refuted"]),
        ("2. E[y] = mu", ["proved", "refuted"]),
        ("(2) E[y] = mu", ["proved", "refuted"]),
        ("(b) E[y] = mu", ["proved", "refuted"]),
        ("12\tE[y] = mu", ["proved", "refuted"]),
    ],
)
def test_a_refusal_shows_lines_that_are_read(text, verdicts):
    lines = re.findall("'([^']*[=<>][^']*)'", refusal(text, "poisson"))
    assert [only(line, "poisson", order=6).verdict for line in lines] == verdicts


@pytest.mark.parametrize(
    ("text", "verdict", "reading"),
    [
        ("p(k, y) = p(k, y)", "proved", "for k = 0, 1, ...; real y; mu > 0"),
        ("E[y, x] = x", "proved", "for x > 0"),
        ("E[y(1 - mu)] = mu(1 - mu)", "proved", "for mu > 0"),
        ("lambda(1 + lambda) >= lambda", "proved", "for real lambda"),
        ("2^n(x + 1) > 2^n*x", "proved", "for real n, x"),
        ("6 = (3)(2)", "proved", ""),
        ("E[y_1*y_2] = mu^2", "proved", "for mu > 0"),
        ("E[y1*y2*y] = mu^3", "proved", "for mu > 0"),
        ("E[y_1*y_2] = E[y^2]", "refuted", "for mu > 0"),
        ("E[E[y_1*y_2, y_2]] = mu^2 + mu", "proved", "for mu > 0"),
        ("E[y_1] = y_1", "refuted", "for real y_1; mu > 0"),
        ("(-1)^(2n) = 1", "proved", "for n = 0, 1, ..."),
        ("(1 - sqrt(5))^(2n) > 0", "verified", "for n = 0, 1, ..."),
        ("E[y^(n+1)] = mu*E[(y+1)^n]", "proved", "for n = 0, 1, ...; mu > 0"),
        ("Gamma(x + 1) >= 1 for x > 0", "refuted", "for real x; x > 0"),
        ("Γ(k + 1) = k!", "proved", "for k = 0, 1, ..."),
        ("x! = 6 for x = 3", "proved", "for x = 3"),
        ("k^2 >= k for k real", "refuted", "for real k"),
        ("n^3 >= 0 for integer n", "refuted", "for integer n"),
        ("x*y = y*x for x, y integers", "proved", "for integer x, y"),
        ("(-1)^k = -1 for k odd", "proved", "for integer k; k odd"),
        ("(-1)^k = -1 for even k >= 2", "refuted", "for integer k; k >= 2; k even"),
        ("delta(n, -20) = 0 for n integer", "refuted", "for integer n"),
        ("delta(n, -21) = 0 for n even", "proved", "for integer n; n even"),
        ("delta(n, -21) = 0 for n odd", "refuted", "for integer n; n odd"),
        ("delta(n, -20) = 0 for n integer, n <= 3", "refuted", "for integer n; n <= 3"),
        ("delta(n, -20) = 0 for integer n >= 0", "proved", "for n = 0, 1, ...; n >= 0"),
        ("sum(1, j, 1, n) = n for n integer", "proved", "for n = 0, 1, ..."),
        ("n^2 > n for 0 < n < 1", "refuted", "for real n; 0 < n; n < 1"),
        ("sum(j, j, 1, n) = n(n+1)/2 for n >= -3", "refuted", "for integer n; n >= -3"),
        ("sum(j, j, 1, n) = n(n+1)/2 for n >= -1", "proved", "for integer n; n >= -1"),
        ("sum(1, j, n, 0) = 1 for n integer, n <= 0", "refuted", "for integer n; n <= 0"),
        ("k >= 0 for -l <= k", "refuted", "for l = 0, 1, ...; integer k; -l <= k"),
        ("k! > 0 for k > -1", "proved", "for k = 0, 1, ...; k > -1"),
        ("E[(y - y)^k] = 0 for k odd", "proved", "for k = 0, 1, ...; k odd; mu > 0"),
        ("Gamma(n + 1) = n*Gamma(n) for n integer", "verified", "for integer n"),
        ("x^2 >= 0 for all x", "proved", "for real x"),
        (
            "n*x >= n for all x and all n integer, x > 0, n > 0",
            "refuted",
            "for integer n; real x; x > 0; n > 0",
        ),
        ("Gamma(x)*Gamma(1 - x) = pi/sin(pi*x)", "undecided", "for real x"),
        ("n < 201/2", "refuted", "for real n"),
    ],
)
def test_reading(text, verdict, reading):
    result = only(text, "poisson", order=6)
    assert (result.verdict, result.reading) == (verdict, reading)


@given(st.integers(-40, 40), st.integers(-40, 40), st.sampled_from(["integer", "odd", "even"]))
def test_a_declared_range_is_covered_and_not_left(root, least, kind):
    is_in = root >= least and kind in ("integer", "odd" if root % 2 else "even")
    result = only(f"delta(n, {root}) = 0 for n {kind}, n >= {least}", order=41)
    assert (result.verdict == "refuted") == is_in
    early = only(f"delta(n, {root}) = 0 for n {kind}, n >= {least}", order=2)
    assert early.verdict != ("proved" if is_in else "refuted")


def test_the_reading_is_in_text_and_json(cli):
    arguments = "check", "E[y] = mu", "--family", "binomial", "--set", "mu=1"
    (entry,) = json.loads(cli(*arguments, "--format", "json").stdout)["results"]
    assert entry["reading"] == "for integer m; mu = 1; m > 0; m > mu"
    assert entry["reading"] in cli(*arguments).stdout


def test_assumptions_are_declarations():
    positive, whole = Symbol("x", positive=True), Symbol("n", integer=True)
    assert only(Implies(positive < 3, gamma(positive + 1) >= 1)).verdict == "refuted"
    assert only(Eq(KroneckerDelta(whole, -1), 0)).counterexample.at == {"n": -1}
    assert "complex" in refusal(Ge(Symbol("z", complex=True) ** 2, 0))
    assert only(Eq(sympy.sign(x), 1)).verdict == "refuted"
    assert (
        only(Eq(sympy.harmonic(n + 1, 2), sympy.harmonic(n, 2) + (n + 1) ** -2)).verdict == "proved"
    )
    assert "integer=True" in refusal(Ge(sympy.factorial(x), 1))
    assert "integer=True" in refusal(Eq(sympy.binomial(n, positive), 0))


@pytest.mark.parametrize("degree", [n, Symbol("n", integer=True, nonnegative=True)])
def test_sympys_hermite(degree):
    H = [hermite(degree + j, x) for j in range(3)]
    assert only(Eq(H[2], 2 * x * H[1] - 2 * (degree + 1) * H[0])).verdict == "proved"
    assert only(Eq(H[2], 2 * x * H[1] - 2 * degree * H[0])).verdict == "refuted"


@pytest.mark.parametrize(
    "name",
    [
        "cot",
        "sec",
        "csc",
        "coth",
        "sech",
        "csch",
        "asin",
        "acos",
        "asinh",
        "acosh",
        "atanh",
        "erfc",
        "ceiling",
        "frac",
        "sign",
        "Heaviside",
    ],
)
def test_a_sympy_function_is_read_as_mpmath_has_it(name):
    function = getattr(sympy, name)
    for point in map(sympy.Rational, ("-7/3", "-2/3", "1/5", "5/2")):
        expected = function(point).evalf(30)
        if expected.is_real:
            assert abs(exact_value(function(x), subs={x: point}).evalf(30) - expected) < 1e-25
        else:
            with pytest.raises(SymnefError, match="undefined"):
                exact_value(function(x), subs={x: point})


@pytest.mark.parametrize(
    "term",
    [sympy.chebyshevt(n, x), sympy.fibonacci(n, x), sympy.besselj(0, x), sympy.Function("g")(x)],
)
def test_an_unknown_sympy_function_is_refused(term):
    assert "does not know" in refusal(Eq(term, 1))


def test_a_counterexample_at_i_says_that_values_are_real():
    assert "values are real" in only("exp(i*x) = cos(x) + i*sin(x)").detail
    assert "values are real" not in only("sum(1, j, 0, i) = 0").detail


def test_what_only_a_whole_reading_decides_is_offered():
    result = only("(x*y)^n = x^n*y^n")
    assert result.verdict == "undecided"
    assert only(result.detail.split("'")[-2]).verdict == "proved"


def test_set_leaves_a_bound_name_alone_in_a_model():
    total = "sum(part(2), n, 2, 3) = "
    assert only(total + "2*part(2)", model="wigner", subs={"n": 5}).verdict == "refuted"
    assert only(total + "7*lambda^4/24", model="wigner", subs={"n": 5}).verdict == "proved"
    slope = "diff(part(2), n) = diff(lambda^4*(n-1)/(4n), n)"
    assert only(slope, model="wigner", subs={"lambda": "n"}).verdict == "proved"
    assert only("sum(part(k), k, 0, 2) = norm(2)", model="sbm", subs={"k": 3}).verdict == "proved"
    with pytest.raises(SymnefError, match="make no model"):
        exact_value("sum(part(1), q, 2, 2)", model="dense-subgraph")
    with pytest.raises(SymnefError, match="cannot vary"):
        check("sum(part(2), k, 2, 3) = 2*part(2)", model="sbm")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("(k-20x)/(k-20x) = 1 for 2x = 2", "k = 20"),
        ("(k-20x)/(k-20x) = 1 for x^2 = 1", "k - 20*x != 0"),
        ("sum(0/(j-20x), j, 0, k) = 0 for x >= 1", "j - 20*x != 0"),
        ("diff(|x - 1|, x, 2) = 0", "x - 1 != 0"),
    ],
)
def test_what_is_left_out_is_named(text, named):
    assert named in only(text).detail


def test_a_models_formula_is_used_only_where_it_holds():
    assert "n - 4 >= 0" in only("part(2) = part(2)", model="clique").detail
    assert only("part(2) = 3 for n = 3, size = 3", model="clique").verdict == "verified"
    assert only("sum(part(2), size, 1, 3) = 3", model="clique", subs={"n": 3}).verdict == "proved"


def signs(counts, vertices="n"):
    prior = {"vertices": vertices, "arity": 2, "labels": [-1, 1], "signal": "s1 s2"}
    return Model(Gaussian(1), "additive", 0, {**prior, "counts": counts})


@pytest.mark.parametrize("model", [signs(["n/2", "n/2"]), signs(["a", "n - a"])], ids=["half", "a"])
def test_the_sizes_that_a_models_formula_leaves_out_are_checked(model):
    # Two vertices have one observation, whose spike x = 1 or -1 gives the part x^4/2.
    found = only("part(2) >= 1 for n = 2", model=model).counterexample
    assert found.left == Rational(1, 2)


def test_a_statement_about_a_model_holds_at_its_smallest_sizes():
    assert only("part(2) >= 1 for n >= 2", model=signs(["n/2", "n/2"])).counterexample.at == {
        "n": 2
    }
    assert only("part(2) >= 1 for n >= 4", model=signs(["n/2", "n/2"])).verdict == "proved"
    assert only("part(2) > 0 for n >= 2", model="clique", subs={"size": "n"}).verdict == "refuted"
    assert only("part(1) >= 0", model=signs(["a", "b"], "a + b")).verdict == "proved"


def test_a_bound_is_not_proved_across_an_infinite_norm():
    values = {"mu": "1/2", "lambda": 1, "n": 2}
    assert only("part(2) < 1000", "binomial", model="wigner", subs=values).verdict == "undecided"


def test_a_series_is_checked_where_its_divisor_starts_later():
    assert only("coeff(t/(x + t), t, 0) = 0").counterexample.at == {"x": 0}
    assert only("coeff(1/(x + t), t, 0) = 1/x").verdict == "proved"


def test_a_divisor_under_e_may_not_vanish_at_an_atom():
    assert "positive probability" in refusal("E[1/y*y] = 1", "poisson")
    assert only("E[(y - 3)/(y - 3)] = 1", "poisson").verdict == "undecided"
    assert only("E[(y^2 - 1)/(y + 1)] = mu - 1", "poisson").verdict == "proved"
    assert only("E[1/y*y] = 1", "gamma").verdict == "proved"


def test_a_mean_lies_beside_mu():
    assert only("V((x+mu)/2) > 0*E[y,x]", "morris").verdict != "refuted"
    assert only("V((x+mu)/2) > 0", "morris").verdict == "refuted"


@pytest.mark.parametrize(
    ("text", "family"),
    [
        ("(((x-1)^x)*(x-1))^(1/3) = (x-1)^(x/3)*(x-1)^(1/3) for x*x*y != 0", None),
        ("f(e) > k - 1", "sech"),
    ],
)
def test_what_sympy_cannot_do_is_undecided(text, family):
    assert only(text, family).verdict == "undecided"


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("pochhammer(x, k)", "rf(x, k)"),
        ("Pochhammer[x, k]", "rf(x, k)"),
        ("H(3)", "H*(3)"),
        ("variance[y]", "Var[expr]"),
        ("C(5,2)", "binomial(n, k)"),
        ("polcoef(x, 1)", "coeff(expr, t, k)"),
        ("sum(k, k=0..n)", "sum(expr, k, 0, n)"),
        ("sum(k=0, n, k)", "sum(expr, k, 0, n)"),
        ("Sqrt[4]", "'sqrt'"),
        ("binomal(5, 2)", "'binomial'"),
    ],
)
def test_the_names_of_other_systems(text, advice):
    assert advice in refusal(f"{text} = 0")


@pytest.mark.parametrize("name", ["gegenbauer", "besselj", "laplace", "limit", "Cov"])
def test_nothing_far_is_suggested(name):
    assert refusal(f"{name}(x, y) = 0") == f"there is no function '{name}' here."
