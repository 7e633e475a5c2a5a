"""Every format is read back, and compared with routes that share no code with the tables."""

import csv
import io
import json
import re
from itertools import combinations, pairwise
from math import comb, prod

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy import Add, Integer, Rational, Symbol, latex, sqrt, symbols, sympify

from symnef import Binomial, Gamma, HyperbolicSecant, Model, Morris, Poisson, SymnefError, table
from tests.render.reading import latex_rows, read_latex

R = Rational
POINT = {"y": R(5, 7), "mu": R(3, 4), "sigma2": R(9, 4), "alpha": R(5, 3), "m": R(23), "r": R(7, 2)}
POINT |= {"v0": R(2), "v1": R(-1, 3), "v2": R(2, 5), "n": R(11), "lamda": R(2, 3)}
VARIANCES = {
    "gaussian": (POINT["sigma2"], 0, 0),
    "poisson": (0, 1, 0),
    "gamma": (0, 0, 1 / POINT["alpha"]),
    "binomial": (0, 1, -1 / POINT["m"]),
    "negative-binomial": (0, 1, 1 / POINT["m"]),
    "sech": (POINT["r"], 0, 1 / POINT["r"]),
    "morris": (POINT["v0"], POINT["v1"], POINT["v2"]),
}


def jacobi(variance, mu, k):
    """y p_k = p_(k+1) + b p_k + c p_(k-1) (Morris, 1982)."""
    v0, v1, v2 = variance
    return mu + k * (v1 + 2 * v2 * mu), k * (1 + (k - 1) * v2) * (v0 + v1 * mu + v2 * mu**2)


def p_values(variance, mu, y, order):
    values = [0, Integer(1)]
    for k in range(order):
        b, c = jacobi(variance, mu, k)
        values.append((y - b) * values[-1] - c * values[-2])
    return values[1:]


def expected(kind, variance, mu, y, order):
    values = p_values(variance, mu, y, order)
    if kind.startswith("tau"):  # the addition formula (32) at 0, solved for tau_k
        at_zero = p_values(variance, mu, 0, order)
        for k in range(order + 1):
            values[k] -= sum(comb(k, l) * values[k - l] * at_zero[l] for l in range(1, k + 1))
    if kind.endswith("hat"):
        norms = [prod(jacobi(variance, mu, j + 1)[1] for j in range(k)) for k in range(order + 1)]
        values = [value / sqrt(norm) for value, norm in zip(values, norms, strict=True)]
    return values


def read(text):
    return sympify(text, locals=POINT)


def shown_values(made):
    """The second column, from each format that is for the eye, and from Python's own parser."""
    yield [read(line) for line in re.findall(r"(?m)^ *\d+  (.*)", str(made))]
    yield [read_latex(row[1], POINT) for row in latex_rows(made.render("latex"))]
    lines = re.findall(r"(?m)^\| \d+ \| (.*) \|", made.render("markdown"))
    yield [read_latex(line, POINT) for line in lines]


def csv_rows(made):
    return [
        [read(c) for c in row[1:]] for row in [*csv.reader(io.StringIO(made.render("csv")))][1:]
    ]


def assert_equal(found, values):
    assert len(found) == len(values)
    for a, b in zip(found, values, strict=True):
        assert a == b or abs((a - b).evalf(60, maxn=60)) < 1e-45 * abs(b.evalf(60))


def assert_polynomials(made, values):
    data = json.loads(made.render("json"))
    assert [row["k"] for row in data["rows"]] == list(range(len(values)))
    base = read(data["variable"])
    at_point = {Symbol(name): value for name, value in POINT.items()}
    for rows in (
        [map(read, row["coefficients"]) for row in data["rows"]],
        csv_rows(made),
        [[c.xreplace(at_point) for c in row["coefficients"]] for row in made.rows],
    ):
        assert_equal([Add(*(c * base**n for n, c in enumerate(row))) for row in rows], values)
    for found in shown_values(made):
        assert_equal(found, values)


@pytest.mark.parametrize("kind", ["p", "tau", "p-hat", "tau-hat"])
@pytest.mark.parametrize("family", VARIANCES)
def test_symbolic_polynomials(kind, family):
    centered = (len(kind) + len(family)) % 3 == 0
    values = expected(kind, VARIANCES[family], POINT["mu"], POINT["y"], 4)
    assert_polynomials(table(kind, family, order=4, centered=centered), values)


@given(
    st.sampled_from(["p", "tau", "p-hat", "tau-hat"]),
    st.fractions(-9, 9, max_denominator=10**6).map(R),
    st.fractions(R(1, 9), 9, max_denominator=10**6).map(R),
    st.booleans(),
)
def test_numeric_polynomials(kind, mu, r, centered):
    made = table(kind, HyperbolicSecant(r), order=4, subs={"mu": mu}, centered=centered)
    assert_polynomials(made, expected(kind, (r, 0, 1 / r), mu, POINT["y"], 4))


@pytest.mark.parametrize("kind", ["p", "p-hat"])
def test_a_mean_with_a_root(kind):
    made = table(kind, "poisson", order=3, subs={"mu": "1 + sqrt(2)"}, centered=kind == "p")
    assert_polynomials(made, expected(kind, (0, 1, 0), 1 + sqrt(2), POINT["y"], 3))


@pytest.mark.parametrize(("family", "order"), [("negative-binomial", 10), ("sech", 9)])
def test_rows_that_break_inside_a_coefficient(family, order):
    document = table("p", family, order=order).render("latex")
    assert r"\addlinespace[2pt]" in document
    found = [read_latex(row[1], POINT) for row in latex_rows(document)]
    assert found == p_values(VARIANCES[family], POINT["mu"], POINT["y"], order)


def test_rows_that_break_inside_a_number():
    made = table("tau-hat", "sech", order=60, subs={"r": 1, "mu": 0})
    found = [read_latex(row[1], POINT) for row in latex_rows(made.render("latex"))]
    assert found == expected("tau-hat", (1, 0, 1), 0, POINT["y"], 60)


def test_a_square_of_unknown_sign_stays_under_the_root():
    mu = Symbol("mu")
    rows = table("p-hat", Morris(0, 0, 1), order=1).rows
    assert rows[1]["coefficients"][1].subs(mu, -3) == R(1, 3)


def test_normalised_tables_end_where_the_norm_is_zero():
    made = table("p-hat", "binomial", order=9, subs={"m": 2})
    assert [row["k"] for row in made.rows] == [0, 1, 2]
    assert "ends at degree 2" in str(made)
    assert len(table("p", "binomial", order=9, subs={"m": 2}).rows) == 10


def test_decimal_coefficients():
    made = table("p-hat", "poisson", order=2, subs={"mu": 2}, digits=5)
    assert str(made).endswith("0.35355*y**2 - 1.7678*y + 1.4142")  # (y^2 - 5 y + 4)/sqrt(8)


@pytest.mark.parametrize("centered", [False, True])
@pytest.mark.parametrize("family", VARIANCES)
def test_moments(family, centered):
    mu, values, weights = POINT["mu"], [], [Integer(1)] + [0] * 7
    for _ in range(7):  # E y^n is the coefficient of p_0 in y^n
        values.append(weights[0])
        b, c = zip(*(jacobi(VARIANCES[family], mu, k) for k in range(9)), strict=True)
        w = [0, *weights, 0]
        weights = [
            w[k] + (b[k] - mu * int(centered)) * w[k + 1] + c[k + 1] * w[k + 2] for k in range(8)
        ]
    assert_values(table("moments", family, order=6, centered=centered), values)


def assert_values(made, values):
    assert [read(row["value"]) for row in json.loads(made.render("json"))["rows"]] == values
    assert [row[0] for row in csv_rows(made)] == values
    assert [row["value"].subs(POINT) for row in made.rows] == values
    assert list(shown_values(made)) == [values] * 3


def composition_sum(k, l):
    if not k or not l:
        return Integer(k == l)
    cuts = combinations(range(1, k), l - 1)
    return sum(R(1, prod(b - a for a, b in pairwise((0, *cut, k)))) for cut in cuts)


@pytest.mark.parametrize("order", [6, 10])
def test_c(order):
    made = table("c", order=order)
    values = [[composition_sum(k, l) for l in range(k + 1)] for k in range(order + 1)]
    assert [sympify(r["coefficients"]) for r in json.loads(made.render("json"))["rows"]] == values
    assert csv_rows(made) == [row + [0] * (order + 1 - len(row)) for row in values]
    assert [sympify(line.split()[1:]) for line in str(made).splitlines()[3:]] == values
    cells = [",".join(filter(None, row[1:])).split(",") for row in latex_rows(made.render("latex"))]
    assert [[read_latex(cell, {}) for cell in row] for row in cells] == values


def test_c_beside_its_bounds():
    made = table("c", order=7, bounds=True, digits=12)
    rows = [*csv.reader(io.StringIO(made.render("csv")))][1:]
    records = json.loads(made.render("json"))["rows"]
    assert len(rows) == 28
    for k, l, value, *decimals in rows:
        k, l = int(k), int(l)
        assert R(value) == composition_sum(k, l)
        sharp = l * mpmath.harmonic(k - 1) ** (l - 1) / k
        bound = (2 * mpmath.log(mpmath.e * k)) ** (l - 1) / k
        assert list(map(float, decimals)) == pytest.approx([float(R(value)), sharp, bound], 1e-11)
        assert [records[k][key][l] for key in ("decimals", "sharp_bounds", "bounds")] == decimals


def test_families():
    rows = json.loads(table("families").render("json"))["rows"]
    assert [row["family"] for row in rows] == list(VARIANCES)[:6]
    theta = Symbol("theta")
    for row in rows:
        v0, v1, v2 = VARIANCES[row["family"]]
        V = v0 + v1 * POINT["mu"] + v2 * POINT["mu"] ** 2
        assert (read(row["variance"]), read(row["v2"])) == (V, v2)
        assert read(row["psi"]).diff(theta, 2).subs(theta, 0) == V
        assert POINT["mu"] in read(row["mean_domain"])
        assert 2 in read(row["support"])
        assert sympify(row["density"]).subs({"y": 2}).subs(POINT).evalf(chop=True) > 0


def test_families_says_what_it_leaves_out():
    assert "poisson is skipped" in str(table("families", subs={"mu": -1}))
    made = table("families", ["morris", Poisson().affine(2, 1)])
    assert made.rows[0]["density"] is None
    assert "morris: no density" in str(made)


def test_expansion():
    mu = POINT["mu"]
    made = table("expansion", "poisson", expression="p(2, y)*p(3, y)")
    assert_values(made, [0, 6 * mu**2, 12 * mu, 6 * (mu + 1), 6, 1])


def test_expansion_sums_to_the_expression():
    y, alpha = Symbol("y", real=True), Symbol("alpha", positive=True)
    for expression in ((y - Symbol("mu")) ** 3 / alpha, "(y - mu)^3/alpha"):
        made = table("expansion", Gamma(alpha), expression=expression, subs={"mu": 2})
        basis = p_values((0, 0, 1 / alpha), 2, y, 3)
        total = sum(row["value"] * p for row, p in zip(made.rows, basis, strict=True))
        assert (total - (y - 2) ** 3 / alpha).expand() == 0


def test_a_caption_states_what_was_set():
    made = table("expansion", "gamma", expression="y^j", subs={"j": 2, "alpha": 3})
    assert "alpha = 3, V(mu) = mu**2/3, at the mean mu, j = 2." in str(made)


def test_norm():
    n, w = POINT["n"], POINT["lamda"] ** 2 / POINT["n"]
    parts = [1, 0, n * (n - 1) / 4 * w**2, n * (n - 1) * (n - 2) / 6 * w**3]
    assert_values(table("norm", model="wigner", order=3), parts)
    clique = table("norm", model=Model.load("clique", subs={"n": 5, "size": 3}), order=3, digits=3)
    data = json.loads(clique.render("json"))
    assert [row["decimal"] for row in data["rows"]] == ["1.00", "0.900", "0.300", "0.100"]
    assert data["squared_norm"] == "23/10"


def test_a_notebook_shows_mathematics():
    made = table("tau", "sech", order=3, subs={"r": 1, "mu": 0})
    assert "$y^{3} - 2 y$" in made._repr_markdown_()
    assert r"3 & y^{3} - 2 y \end{array}$$" in made._repr_latex_()
    assert latex(made) in made._repr_latex_()


def test_the_users_symbols_come_back():
    beta, shape = symbols("beta N", positive=True)
    made = table("p", Gamma(shape), order=2, subs={"mu": beta})
    assert made.rows[2]["coefficients"][0] == beta**2 * (shape + 1) / shape


def test_options_of_another_kind_are_refused():
    with pytest.raises(SymnefError, match="no option 'bounds'; it is for c"):
        table("p", "poisson", bounds=True)


@pytest.mark.parametrize(
    ("family", "subs", "mean"),
    [
        ("negative-binomial", {"m": "7/2", "mu": "5/3"}, R(5, 3)),
        ("chi-squared", {"nu": 4}, 4),
        ("chi-squared", {"mu": 4}, 4),
        ("gamma", {"alpha": "mu"}, Symbol("mu")),
    ],
)
def test_set_values_reach_the_expression_and_the_basis(family, subs, mean):
    rows = table("expansion", family, expression="p(3, y) + mu", subs=subs).rows
    assert [row["value"] for row in rows] == [mean, 0, 0, 1]
    rows = table("expansion", family, expression="y + mu", subs=subs).rows
    assert [row["value"] for row in rows] == [2 * mean, 1]


@pytest.mark.parametrize("mean", [sympify("E"), Symbol("E"), Symbol("beta") + Symbol("N")])
def test_csv_headings_read_back(mean):
    made = table("p", "poisson", order=2, subs={"mu": mean}, centered=True)
    headings = next(csv.reader(io.StringIO(made.render("csv"))))
    assert sympify(headings[3]) == (Symbol("y") - mean) ** 2


def test_a_positive_normaliser_shows_no_minus_sign():
    made = table("p-hat", "binomial", subs={"m": 2})
    assert "\n2  2*(y**2 - (mu + 1)*y + mu**2/2)/(mu*(2 - mu))\n" in str(made)


def test_families_are_written_as_by_hand():
    shown = table("families").render("markdown")
    assert (
        r"\frac{e^{- \frac{\left(y - \mu\right)^{2}}{2 \sigma^{2}}}}{\sqrt{2 \pi \sigma^{2}}}"
        in shown
    )
    assert r"\arctan" in shown
    assert r"\right\vert ^{2}" in shown
    images = [Binomial(1).affine(2, -1), Binomial(5).affine(2, 1), Poisson().affine(-1, 0)]
    supports = re.findall(r"\{.*\}", str(table("families", images)))
    assert supports == ["{-1, 1}", "{1, 3, ..., 11}", "{0, -1, -2, ...}"]


def test_an_expansions_caption_is_mathematics():
    made = table("expansion", "poisson", expression="p(2, y)*(y - b)^3/2")
    assert str(made).startswith("Coefficients of p(2, y)*(y - b)^3/2 in")
    caption = r"Coefficients of $\frac{(y - b)^{3} p_{2}\left(y; \mu\right)}{2}$ in"
    assert made.render("markdown").startswith(caption)


@pytest.mark.parametrize(
    "command",
    [
        ("table", "norm", "clique", "--degree", "2", "--format", "csv"),
        ("table", "norm", "clique", "--degree", "2", "--format", "latex", "--caption", "Parts"),
        ("eval", "part(2)", "--model", "clique"),
    ],
)
def test_the_condition_of_a_norm_is_never_lost(cli, command):
    found = cli(*command)
    assert found.exit_code == 0
    assert re.search(r"This\s+holds\s+if\W+n\W+(>=|geq?)\W+4", found.output)
