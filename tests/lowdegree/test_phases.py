"""Phase diagrams, against the limits that the sum over counts gives at rational exponents."""

import json
from random import Random

import pytest
from sympy import Eq, Ne, Rational, Symbol, false, oo, solve, symbols, sympify, true

from symnef import Model, SymnefError
from symnef.lowdegree import total_degree
from symnef.lowdegree.plans import engines

a, b, c, g = symbols("a b c g")
DENSE = {"rho": "n^(g-1)", "p": "n^(-a)", "q": "n^(-b)"}
CLIQUE = ["phase", "clique", "--degree", "3", "--set", "size=n^b"]


@pytest.fixture
def by_counts(monkeypatch):
    monkeypatch.setattr(total_degree, "cheapest", lambda job: engines()["counts"].plan(job))


def points(found, seed):
    """For each side a point on it and one to either side, in the unit cube, at the rim."""
    random = Random(seed)
    for side in found.constraints:
        gap = side.inequality.lhs - side.inequality.rhs
        x = min(gap.free_symbols, key=str)
        (root,), chosen = solve(gap, x), None
        for _ in range(200):
            point = {s: Rational(random.randint(1, 7), 8) for s in found.exponents}
            near = [point | {x: root.subs(point) + Rational(k, 8)} for k in (-1, 0, 1)]
            if all(0 < p[x] < 1 for p in near):
                chosen = near
                if len({found.bounded.subs(p) for p in near}) > 1:
                    break
        yield from chosen


@pytest.mark.parametrize(
    ("name", "degree", "subs"),
    [
        ("clique", 3, {"size": "n^b"}),
        ("clique", 2, {"size": "n^b*log(n)"}),
        ("dense-subgraph", 3, DENSE),
        ("dense-subgraph", 3, {"rho": "n^(g-1)", "p": "1/2", "q": "1 - n^(-b)"}),
        ("sparse-pca", 4, {"rho": "n^(-a)", "lambda": "n^(1/4-b)"}),
        ("biclique", 2, {"N": "n^(2g)", "rho": "n^(-a)"}),
    ],
)
def test_the_limit_is_finite_exactly_in_the_region(name, degree, subs, by_counts):
    found, seen = Model.load(name, subs=subs).phase(degree), set()
    for point in points(found, seed=1):
        limit = Model.load(name, subs=subs | point).limit(degree=degree)
        assert bool(found.bounded.subs(point)) == (limit != oo), point
        seen.add(limit != oo)
    assert seen == {True, False}


def test_the_first_shape_to_diverge_at_a_hard_point_is_a_clique_less_an_edge():
    model = Model.load("dense-subgraph", subs=DENSE)
    point = {a: Rational(1, 4), b: Rational(3, 4), g: Rational(3, 10)}
    assert model.phase(8, "0 < a < b").bounded.subs(point)
    found = model.phase(9, "0 < a < b")
    (side,) = (x for x in found.constraints if not x.inequality.subs(point))
    assert (side.name, len(side.edges)) == ("clique on 5 less an edge", 9)
    assert side.inequality.lhs - side.inequality.rhs == 5 * (2 * g - 1) + 9 * (b - 2 * a)
    assert (len(found.constraints), found.valid) == (2, g <= 1)


def test_terms_cancel_on_a_line_unless_a_constant_differs():
    def found(p, conditions="a > 0, b > 0"):
        return Model.load("dense-subgraph", subs=DENSE | {"p": p}).phase(2, conditions)

    on_the_line = {a: Rational(1, 2), b: Rational(1, 2), g: 1}
    assert found("n^(-a)").bounded.subs(on_the_line)
    assert not found("2*n^(-a)").bounded.subs(on_the_line)
    assert found("c*n^(-a)").conditions == [c > 0, Ne(c, 1)]
    assert found("c*n^(-a)", "a > 0, b > 0, c > 1").conditions == []
    assert found("n^(-a)", "a = b").bounded is true


def test_what_a_border_needs_of_a_constant_is_asked_there_alone(cli):
    model = Model.load("clique", subs={"size": "c*n^b"})
    found = model.phase(2)
    points = [(Rational(1, 2), 2), (1, 2), (1, Rational(1, 2))]
    assert [found.valid.subs({b: x, c: y}) for x, y in points] == [True, False, True]
    assert all(x.subs(c, 2) for x in found.conditions)
    assert model.phase(2, "c >= 1").conditions == [Ne(c, 1)]  # at c = 1, b = 1 is valid
    assert "b = 1, the model is valid only if c < 1" in cli(*CLIQUE[:-1], "size=c*n^b").output


def test_a_single_row_holds_no_shape_on_two():
    rows = {"count": "n^g", "labels": [-1, 1]}
    block = {"on": ["rows", "rows"], "signal": "n*s1*s2"}
    model = Model(
        "gaussian",
        "additive",
        0,
        vertices={"rows": rows, "x": rows | {"count": "n"}},
        observations=[block, {"on": ["x"], "signal": "s1/n"}],
        subs={"sigma2": 1},
    )
    found = model.phase(2)
    assert (found.bounded, found.valid) == (g <= 0, g >= 0)


def test_the_sphere():
    # Part 2 is a constant times n^(4 a), as for signs, and no higher part asks for more.
    model = Model(
        "gaussian",
        "additive",
        0,
        vertices={"v": {"count": "n", "labels": {"law": "sphere"}}},
        observations=[{"on": ["v", "v"], "signal": "n^(a-1/2)*s1*s2"}],
        subs={"sigma2": 1},
    )
    assert model.phase(4).bounded == (a <= 0)


def test_noise_that_depends_on_n():
    subs = {"mu": 1, "alpha": "n^b", "lambda": "n^a"}
    found = Model.load("wigner", family="gamma", subs=subs).phase(2, "b > 0")
    assert found.bounded == (2 * a + b <= 0)  # lambda^2/V(mu) stays bounded


@pytest.mark.parametrize(
    ("conditions", "bounded", "valid"),
    [
        (None, b <= Rational(1, 2), (b >= 0) & (b <= 1)),
        ("0 ≤ b ≤ 0.5 and b real", true, true),
        ("for b > 1/2", false, b <= 1),
        (["b > 0", b < 1, Ne(b, Rational(1, 4))], b <= Rational(1, 2), true),
        (Eq(Symbol("b", real=True), 1), false, true),
    ],
)
def test_conditions(conditions, bounded, valid):
    found = Model.load("clique", subs={"size": "n^b"}).phase(2, conditions)
    assert (found.bounded, found.valid) == (bounded, valid)
    assert "not an algorithm" in repr(found)


@pytest.mark.parametrize(
    ("name", "subs", "conditions", "message"),
    [
        ("clique", {"size": "n^b"}, "b^2 < 1", "must be linear"),
        ("clique", {"size": "c*n^b"}, "b < c", "must be linear"),
        ("clique", {"size": "n^b"}, "b < 0, b > 1", "contradict"),
        ("clique", {"size": "n^b"}, "b > 1", "valid at none"),
        ("clique", {"size": "n^b"}, "x > 0", "has no 'x'"),
        ("clique", {"size": "n^b"}, "n > 5", "tends to infinity"),
        ("clique", {"size": "n^b"}, "b integer", "real number"),
        ("clique", {"size": "n^b", "n": 9}, None, "leave n unset"),
        ("clique", {"size": "n^(b^2)"}, None, "not linear"),
        ("clique", {"size": "(n + 1)^b"}, None, "could not write"),
        ("clique", {"size": "(2n)^b"}, None, "holds an exponent"),
        ("clique", {}, None, "no parameter is a power"),
        ("wishart", {"beta": "n^b"}, None, "does not depend on n"),
    ],
)
def test_refusals(name, subs, conditions, message):
    with pytest.raises(SymnefError, match=message):
        Model.load(name, subs=subs).phase(2, conditions)


def test_a_norm_that_is_infinite_at_every_n_is_not_called_bounded():
    model = Model.load("wigner", family="bernoulli", subs={"mu": "1/2", "lambda": "n^a"})
    with pytest.raises(SymnefError, match="infinite at every n"):
        model.phase(2)


def test_json_reads_back_whatever_the_names(cli):
    arguments = [*CLIQUE[:-1], "size=n^(beta + gamma)", "--for", "0 < β < γ", "--format", "json"]
    found, (beta, gamma) = json.loads(cli(*arguments).output), symbols("beta gamma")
    assert sympify(found["bounded"]) == (2 * beta + 2 * gamma <= 1)
    assert sympify(found["valid"]) == (beta + gamma <= 1)
    (side,) = found["constraints"]
    assert (side["inequality"], side["edges"], side["name"]) == (found["bounded"], [[1, 2]], "edge")


@pytest.mark.parametrize("format", ["text", "json", "latex", "markdown", "csv"])
@pytest.mark.parametrize("conditions", ["b < 1/4", "b > 0", "b > 3/4"])
def test_every_report_has_the_caveat(cli, format, conditions):
    result = cli(*CLIQUE, "--for", conditions, "--format", format)
    assert result.exit_code == 0
    assert "not an algorithm" in " ".join(result.output.split())


def test_a_limit_gives_the_rate_of_a_vanishing_part(cli):
    result = cli("norm", "clique", "--degree", "1", "--limit", "--set", "size=n^(1/4)")
    assert "part 1 vanishes as 1/(2*n)" in result.output
