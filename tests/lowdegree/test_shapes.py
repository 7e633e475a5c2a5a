"""The sum over shapes, against known counts, the other engines, and plain enumeration."""

import json
from collections import Counter
from functools import cache
from itertools import combinations, combinations_with_replacement, permutations
from math import inf, prod

import pytest
from flint import fmpq, fmpq_mpoly_ctx
from sympy import Rational, Symbol, binomial, expand_func, gamma, oo, symbols, sympify

from symnef import Model, SymnefError
from symnef.exact.fields import cancels
from symnef.lowdegree.engines.shapes import ShapePlan
from symnef.lowdegree.gradings import Grading
from symnef.lowdegree.plans import Job, cheapest, engines
from symnef.lowdegree.shapes.estimates import shape_count
from symnef.lowdegree.shapes.listing import Rules, connected
from symnef.runtime.errors import TooLargeError
from tests.lowdegree.test_brute_force import FAMILIES, exact, moment, orthogonal, q

R = Rational


def by_shapes(model, degree, **flags):
    return engines()["shapes"].plan(Job(model, degree, **flags)).parts().each()


def added_up(model, degree):
    terms = model.norm_by_shape(degree)
    assert all(term.value != 0 for term in terms)
    return [1, *(sum(x.value for x in terms if x.degree == d) for d in range(1, degree + 1))]


def are_equal(first, second):
    return all(cancels(expand_func(sympify(a - b))) for a, b in zip(first, second, strict=True))


@pytest.mark.parametrize(
    ("most_times", "counts"),
    [(8, [1, 2, 5, 12, 33, 103, 333, 1183]), (1, [1, 1, 3, 5, 12, 30, 79, 227])],
)
def test_counts_of_connected_graphs(most_times, counts):
    found = Counter(x.degree for x in connected(Rules(((0, 0),), (most_times,), (inf,)), 8))
    assert list(found.values()) == counts


@pytest.mark.parametrize(
    ("blocks", "most_times", "most_vertices", "degree"),
    [
        (((0, 0),), (1,), (inf,), 8),
        (((0, 0, 0),), (4,), (inf,), 4),
        (((0, 1), (1, 1)), (5, 5), (inf, inf), 5),
        (((0, 0),), (2,), (4,), 30),
        (((0,), (0,), (0,)), (9, 9, 9), (inf,), 9),
    ],
)
def test_the_estimated_count_is_near(blocks, most_times, most_vertices, degree):
    rules = Rules(blocks, most_times, most_vertices)
    assert 1 / 4 < shape_count(rules, degree) / len(list(connected(rules, degree))) < 4


# A kind's entry in a model, and the joint mean of powers of its labels, worked out anew.
def listed(count, labels, weights):
    def mean(powers):
        return prod(sum(w * s**k for s, w in zip(labels, weights, strict=True)) for k in powers)

    return {"count": count, "labels": labels, "weights": weights}, mean


def fixed(labels, counts):
    orders = list(permutations(s for s, c in zip(labels, counts, strict=True) for _ in range(c)))

    def mean(powers):
        return R(sum(prod(map(pow, order, powers)) for order in orders), len(orders))

    return {"count": sum(counts), "labels": labels, "counts": counts}, mean


def drawn(count, law, V):
    def mean(powers):
        return prod(exact(moment(V, k)(q(law["mu"]))) for k in powers)

    return {"count": count, "labels": law}, mean


def sphere(n):
    def mean(powers):
        if any(k % 2 for k in powers):
            return 0
        half = R(sum(powers), 2)
        upper = prod(gamma(R(k + 1, 2)) / gamma(R(1, 2)) for k in powers)
        return n**half * upper * gamma(R(n, 2)) / gamma(R(n, 2) + half)

    return {"count": n, "labels": {"law": "sphere"}}, mean


def enumerated(kinds, blocks, degree):
    """The parts, from each multi-index in turn. A block is (on, signal, V, spiking, null mean)."""
    vertices = [name for name, (entry, _) in kinds.items() for _ in range(entry["count"])]
    ring = fmpq_mpoly_ctx.get(("s", len(vertices)), "lex")
    rows = []
    for on, signal, V, spiking, mean in blocks:
        for chosen in combinations(range(len(vertices)), len(on)):
            if Counter(vertices[v] for v in chosen) != Counter(on):
                continue
            left = {name: iter([v for v in chosen if vertices[v] == name]) for name in on}
            x = signal(*(ring.gen(next(left[name])) for name in on))
            raw = [ring.constant(0) for _ in range(degree + 1)]
            for k in range(degree + 1):
                for j in range(k + 1):
                    raw[k] += x**j * (
                        moment(V, k)[j]
                        if spiking == "kin"
                        else q(binomial(k, j)) * moment(V, k - j)(q(mean))
                    )
            polynomials = (orthogonal(V, mean, k) for k in range(degree + 1))
            rows.append([(sum(p[j] * y for j, y in enumerate(raw)), h) for p, h in polynomials])

    @cache
    def label_mean(name, powers):
        return q(kinds[name][1](powers))

    def expectation(polynomial):
        total = fmpq(0)
        for powers, c in polynomial.terms():
            for name in kinds:
                own = (int(k) for k, kind in zip(powers, vertices, strict=True) if kind == name)
                c *= label_mean(name, tuple(sorted(own)))
            total += c
        return total

    parts = [1] + [0] * degree
    for d in range(1, degree + 1):
        for index in combinations_with_replacement(range(len(rows)), d):
            means, norms = zip(*(rows[i][k] for i, k in Counter(index).items()), strict=True)
            if component := expectation(prod(means)):
                parts[d] += exact(component**2 / prod(norms)) if all(norms) else oo
    return parts


def check_by_enumeration(kinds, blocks, degree):
    """A block is (on, signal, place in FAMILIES, spiking, null mean)."""
    observations = [
        {"on": list(on), "signal": signal(*symbols(f"s1:{len(on) + 1}")), "null_mean": mean}
        | {"family": FAMILIES[family][0], "spiking": spiking}
        for on, signal, family, spiking, mean in blocks
    ]
    vertices = {name: entry for name, (entry, _) in kinds.items()}
    model = Model(vertices=vertices, observations=observations)
    plain = [(on, x, FAMILIES[f][1], spiking, mean) for on, x, f, spiking, mean in blocks]
    wanted = enumerated(kinds, plain, degree)
    assert all(wanted)
    assert added_up(model, degree) == wanted
    found = by_shapes(model, degree)
    assert [oo if y is oo else x for x, y in zip(found, wanted, strict=True)] == wanted
    assert model.norm_by_degree(degree) == wanted


COINS = {"law": "binomial", "m": 2, "mu": R(2, 3)}, (0, 1, R(-1, 2))
KINDS = [
    listed(4, [0, 1, 2], [R(1, 2), R(1, 3), R(1, 6)]),
    fixed([-1, 1, 2], [2, 1, 1]),
    sphere(4),
    drawn(4, *COINS),
]


@pytest.mark.parametrize("spiking", ["kin", "additive"])
@pytest.mark.parametrize("family", range(len(FAMILIES)))
def test_each_noise(family, spiking):
    block = ("aa", lambda s, t: (9 + s * t + s + t) / 20, family, spiking, R(1, 3))
    for kind in KINDS[family % 2 :: 2]:
        check_by_enumeration({"a": kind}, [block], 3)


@pytest.mark.parametrize(
    "law",
    [
        ({"law": "gaussian", "mu": 1, "sigma2": 2}, (2, 0, 0)),
        ({"law": "gamma", "mu": 2, "alpha": 3}, (0, 0, R(1, 3))),
        ({"law": "sech", "mu": 0, "r": 1}, (1, 0, 1)),
    ],
)
def test_continuous_labels_in_other_noise(law):
    blocks = [
        ("aa", lambda s, t: s * t / 2 + s**2 + t**2, 6, "additive", R(1, 2)),
        ("a", lambda s: 1 + s**2, 1, "kin", 2),
    ]
    check_by_enumeration({"a": drawn(3, *law)}, blocks, 4)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (fixed([0, 1], [1, 2]), sphere(2)),
        (drawn(3, *COINS), listed(2, [1, 2], [R(1, 3), R(2, 3)])),
        (listed(3, [-1, 1], [R(1, 4), R(3, 4)]), fixed([-1, 1], [1, 1])),
    ],
)
def test_several_kinds_and_blocks(first, second):
    blocks = [
        ("aba", lambda s, t, r: s * r * t + s + r, 2, "additive", 1),
        ("ba", lambda t, s: (6 + s * t + t) / 20, 3, "kin", R(1, 2)),
        ("b", lambda t: t**2 + t, 0, "additive", 0),
    ]
    check_by_enumeration({"a": first, "b": second}, blocks, 3)


@pytest.mark.parametrize(
    ("kind", "degree"), [(listed(5, [-1, 2], [R(1, 3), R(2, 3)]), 3), (fixed([0, 1], [2, 4]), 2)]
)
def test_hyperedges(kind, degree):
    block = ("aaa", lambda s, t, r: s * t * r + s + t + r, 6, "additive", 0)
    check_by_enumeration({"a": kind}, [block], degree)


@pytest.mark.parametrize(
    ("name", "options", "degree"),
    [
        ("clique", {}, 5),
        ("clique", {"subs": {"n": 5, "size": 3}}, 6),
        ("dense-subgraph", {}, 5),
        ("dense-subgraph", {"family": "binomial"}, 3),
        ("sbm", {"subs": {"k": 3}}, 5),
        ("sbm", {"subs": {"a": 2, "b": 2}}, 3),
        ("sbm", {"family": "gamma"}, 4),
        ("sparse-pca", {"family": "sech"}, 4),
        ("tensor-pca", {}, 4),
        ("wigner", {"subs": {"n": 1}}, 2),
        ("wigner", {"subs": {"n": 3, "lambda": "pi"}}, 9),
        ("wigner", {}, 0),
        ("goe", {}, 5),
        ("wishart", {}, 6),
        ("contextual", {}, 4),
        ("submatrix", {}, 4),
    ],
)
def test_the_engines_agree(name, options, degree):
    model = Model.load(name, **options)
    for gaussian in (True, False):
        other = cheapest(Job(model, degree, gaussian))
        assert not isinstance(other, ShapePlan)
        wanted = other.parts().each()
        assert are_equal(by_shapes(model, degree, gaussian=gaussian), wanted)
    assert are_equal(added_up(model, degree), wanted)


def groups(count):
    prior = {"vertices": "n", "arity": 2, "labels": f"1..{count}"}
    prior |= {"signal": "(1 + 4*delta(s1, s2))/n"}
    prior |= {"weights": [R(2 * j, count * (count + 1)) for j in range(1, count + 1)]}
    return Model("poisson", "kin", "2/n", prior)


def test_shapes_serve_many_labels_and_counts_a_high_degree():
    assert isinstance(cheapest(Job(groups(6), 8)), ShapePlan)
    assert not isinstance(cheapest(Job(groups(2), 12)), ShapePlan)


def test_no_time_goes_to_the_channel_of_a_plan_that_cannot_win(monkeypatch):
    prior = {"vertices": "n", "arity": 2, "labels": "1..5", "signal": "x s1 s2"}
    monkeypatch.setattr("symnef.lowdegree.engines.counts.probed", None)
    assert isinstance(cheapest(Job(Model("sech", "additive", 0, prior), 6)), ShapePlan)


@pytest.mark.parametrize("spiking", ["kin", "additive"])
@pytest.mark.parametrize("cap", [0, 1, 2])
def test_shapes_take_an_entrywise_degree(spiking, cap):
    def model(labels, **more):
        prior = {"vertices": 3, "arity": 2, "labels": labels, "signal": "1 + s1 s2/3", **more}
        return Model("poisson", spiking, 2, prior)

    job = Job(model([0, 1, 2], weights=["4/9", "4/9", "1/9"]), 4, grading=Grading(cap))
    wanted = engines()["counts"].plan(job).parts().each()
    assert model(COINS[0]).answer(degree=4, entrywise_degree=cap).parts == wanted


def test_with_one_polynomial_for_each_observation_a_coordinate_degree_is_a_total_one():
    prior = {"vertices": 3, "arity": 2, "labels": COINS[0], "signal": "(1 + s1 s2)/5"}
    listed = prior | {"labels": [0, 1, 2], "weights": ["4/9", "4/9", "1/9"]}
    for family, cap in (("bernoulli", None), ("poisson", 1)):
        job = Job(Model(family, "kin", "1/2", listed), 3, grading=Grading(cap, True))
        found = Model(family, "kin", "1/2", prior).answer(coordinate_degree=3, entrywise_degree=cap)
        assert found.parts == cheapest(job).parts().each()


@pytest.mark.parametrize("degree", [14, 100_000])
def test_too_many_shapes_are_refused(degree):
    for ask in (groups(6).norm_by_degree, Model.load("wigner").norm_by_shape):
        with pytest.raises(TooLargeError, match=r"too much work.*degree 1\d would fit"):
            ask(degree)


def test_names_and_numbers_of_copies():
    terms = Model.load("dense-subgraph", subs={"n": 6}).norm_by_shape(9)
    found = {term.name: term.copies for term in terms}
    wanted = {"edge": 15, "2 edges": 45, "path of 2": 60, "path of 5": 360, "triangle": 20}
    wanted |= {"star of 3": 60, "cycle of 4": 45, "clique on 4": 15, "2 triangles": 10}
    wanted |= {"triangle + edge": 60, "2 paths of 2": 90, "biclique on 3 by 3": 10}
    wanted |= {"biclique on 2 by 3": 60, "clique on 5 less an edge": 60}
    assert {name: found[name] for name in wanted} == wanted
    assert len(found) - 1 == sum(term.name is not None for term in terms)
    goe = [term.name for term in Model.load("goe").norm_by_shape(2)]
    assert goe == ["loop", "double loop", "2 loops", "double edge"]


def by_shape(cli, *arguments):
    result = cli("norm", *arguments, "--by-shape", "--format", "json")
    assert result.exit_code == 0, result.output
    return json.loads(result.output)


def test_json_has_terms_in_factors(cli):
    edge, path, pair = by_shape(cli, "dense-subgraph", "--degree", 2, "--set", "q=1/2")["by_shape"]
    n, p, rho = symbols("n p rho")
    assert sympify(path.pop("value")) == 3 * binomial(n, 3) * rho**6 * (2 * p - 1) ** 4
    assert path == {"edges": [[1, 2], [2, 3]], "degree": 2, "name": "path of 2"}
    assert (edge["edges"], pair["edges"]) == ([[1, 2]], [[1, 2], [3, 4]])


def test_json_tells_kinds_and_blocks_apart(cli):
    found = by_shape(cli, "contextual", "--degree", 2)["by_shape"]
    N, n, beta = symbols("N n beta")
    assert {(*x["blocks"], *sorted(x["kinds"])): sympify(x["value"]) for x in found} == {
        (1, 1, "columns", "rows"): N * beta**2 / (2 * n),
        (2, 2, "columns", "columns"): Symbol("lamda") ** 4 * binomial(n, 2) / (2 * n**2),
    }


def test_limits_and_digits(cli):
    found = by_shape(cli, "wigner", "--degree", 4, "--limit", "--set", "lambda=1", "--digits", 3)
    values = {x["name"]: x["value"] for x in found["by_shape"]}
    assert values == {
        "double edge": "0.250",
        "triangle": "0.167",
        "cycle of 4": "0.125",
        "2 double edges": "0.0312",
    }
    (edge,) = Model.load("clique", subs={"size": "n^(2/3)"}).norm_by_shape(1, limit=True)
    assert (edge.value, edge.leading_term) == (oo, Symbol("n") ** R(2, 3) / 2)


@pytest.mark.parametrize(
    ("format", "wanted"),
    [("latex", r"\binom{n}{3}"), ("markdown", r"\binom{n}{3}"), ("csv", "binomial(n, 3)")],
)
def test_each_format(cli, format, wanted):
    result = cli("norm", "sbm", "--degree", 3, "--by-shape", "--format", format)
    assert all(text in result.output for text in (wanted, "triangle", "part"))


def test_refusals(cli):
    for more in ([], ["--degree", 2, "--entrywise-degree", 2], ["--limit"]):
        result = cli("norm", "wigner", "--by-shape", *more)
        assert result.exit_code == 2
        assert "needs a total degree" in result.output
    with pytest.raises(SymnefError, match="list of atoms"):
        Model("poisson", "kin", 1, {"atoms": [[3]]}).norm_by_shape(2)
    with pytest.raises(SymnefError, match="whole number"):
        Model.load("wigner").norm_by_shape(-1)
