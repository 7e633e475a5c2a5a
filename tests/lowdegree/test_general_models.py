"""Several kinds and blocks, against every multi-index with moments and Gram-Schmidt."""

from itertools import combinations, permutations, product
from math import prod

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Poly, Rational, Symbol, exp, gamma, oo, simplify, sqrt, symbols

from symnef import Binomial, Gaussian, Model, Poisson, SymnefError
from symnef.lowdegree.plans import Job, engines
from symnef.runtime.errors import UndecidedError
from tests.lowdegree.test_brute_force import FAMILIES, exact, moment, orthogonal, q, spiked_mean

R = Rational
V_OF = dict(FAMILIES)
s1, s2, s3 = LABELS = symbols("s1:4")
N, n, beta, lamda = symbols("N n beta lamda")


def observations_of(kinds, blocks):
    """Each observation as (block, its vertices), from the tables as they were typed."""
    for block in blocks:
        on = block["on"]
        for numbers in product(*(range(kinds[k]["count"]) for k in on)):
            if all(
                numbers[i] < numbers[j]
                for i, j in combinations(range(len(on)), 2)
                if on[i] == on[j]
            ):
                yield block, list(zip(on, numbers, strict=True))


def labellings(kind):
    labels = kind["labels"]
    if "counts" in kind:
        every = set(
            permutations(s for s, c in zip(labels, kind["counts"], strict=True) for _ in range(c))
        )
        return [(R(1, len(every)), draw) for draw in every]
    every = product(zip(kind["weights"], labels, strict=True), repeat=kind["count"])
    return [(prod(w for w, _ in draw), [s for _, s in draw]) for draw in every]


def noise_of(block):
    return V_OF[block["family"]], block["spiking"], block["null_mean"]


def brute(kinds, blocks, columns, mean, start, total, entrywise):
    """`columns(block, vertices, k)` is E p_k given the labels, and `mean` averages over those."""
    places, parts = list(observations_of(kinds, blocks)), [0] * (total + 1)
    top = min(total, entrywise)
    rows = [[columns(*place, k) for k in range(top + 1)] for place in places]

    def visit(first, terms, norm, degree):
        if found := mean(terms):
            parts[degree] += found**2 / norm if norm else oo
        for i in range(first, len(places)):
            V, _, mu = noise_of(places[i][0])
            for k in range(1, min(top, total - degree) + 1):
                more = [a * b for a, b in zip(terms, rows[i][k], strict=True)]
                visit(i + 1, more, norm * exact(orthogonal(V, mu, k)[1]), degree + k)

    visit(0, start, R(1), 0)
    return parts


def brute_listed(kinds, blocks, total, entrywise=99):
    draws = list(product(*map(labellings, kinds.values())))
    chosen = [dict(zip(kinds, (labels for _, labels in draw), strict=True)) for draw in draws]

    def columns(block, vertices, k):
        at = [tuple(labels[kind][i] for kind, i in vertices) for labels in chosen]
        spike = {
            s: block["signal"].xreplace(dict(zip(LABELS, map(R, s), strict=False))) for s in set(at)
        }
        return [spiked_mean(*noise_of(block), spike[s], k) for s in at]

    chances = [q(prod(w for w, _ in draw)) for draw in draws]
    return brute(kinds, blocks, columns, lambda terms: exact(sum(terms)), chances, total, entrywise)


def label_moment(kind, powers):
    if (law := kind["labels"])["law"] != "sphere":
        return prod(exact(moment(V_OF[law["law"]], p)(q(law["mu"]))) for p in powers)
    if any(p % 2 for p in powers):
        return 0
    size, half = kind["count"], R(sum(powers), 2)  # the Dirichlet law of the squares
    ratios = prod(gamma(R(p + 1, 2)) / gamma(R(1, 2)) for p in powers)
    return ratios * size**half * gamma(R(size, 2)) / gamma(R(size, 2) + half)


def brute_polynomial(kinds, blocks, total):
    s = {(k, i): Symbol(f"{k}{i}") for k, kind in kinds.items() for i in range(kind["count"])}

    def columns(block, vertices, k):
        V, spiking, mu = noise_of(block)
        x = Poly(
            block["signal"].xreplace(dict(zip(LABELS, map(s.get, vertices), strict=False))),
            *s.values(),
        )
        y = [moment(V, j) for j in range(k + 1)]
        if spiking == "kin":
            means = [sum(exact(c) * x**j for j, c in enumerate(m.coeffs())) for m in y]
        else:
            means = [
                sum(
                    len(list(combinations(range(m), j))) * exact(y[j](q(mu))) * x ** (m - j)
                    for j in range(m + 1)
                )
                for m in range(k + 1)
            ]
        return [
            sum(exact(c) * m for c, m in zip(orthogonal(V, mu, k)[0].coeffs(), means, strict=True))
        ]

    def of_kind(name, powers):
        own, kind = [p for (k, _), p in zip(s, powers, strict=True) if k == name], kinds[name]
        if isinstance(kind["labels"], dict):
            return label_moment(kind, own)
        return sum(w * prod(map(pow, draw, own)) for w, draw in labellings(kind))

    def mean(terms):
        return sum(c * prod(of_kind(k, powers) for k in kinds) for powers, c in terms[0].terms())

    return brute(kinds, blocks, columns, mean, [Poly(1, *s.values())], total, total)


def block(on, signal, family, spiking="additive"):
    return {
        "on": list(on),
        "signal": signal,
        "family": family,
        "spiking": spiking,
        "null_mean": R(1, 2),
    }


def signal_on(on):
    """Symmetric within each kind, but not between them, and in (0, 1)."""
    tilt = sum(s * (1 if k == "a" else -2) for s, k in zip(LABELS, on, strict=False))
    return R(1, 2) + prod(LABELS[: len(on)]) / 5 + tilt / 20


@st.composite
def listed_kinds(draw, count):
    labels = draw(st.sampled_from([[-1, 1], [-1, 1], [1, 0, -1], [1]]))
    if len(labels) > 1 and draw(st.booleans()):
        counts = [1, count - 1] if len(labels) == 2 else [1, 1, count - 2]
        return {"count": count, "labels": labels, "counts": counts}
    raw = draw(
        st.lists(st.sampled_from([1, 1, 2, 0]), min_size=len(labels), max_size=len(labels)).filter(
            any
        )
    )
    return {"count": count, "labels": labels, "weights": [R(x, sum(raw)) for x in raw]}


LAYOUTS = [["ba"], ["ab", "a"], ["aa", "b", "a"], ["aba"], ["ba", "aa"], ["aa", "a"]]


def tiny(data, family, spiking, other_spiking=("kin", "additive")):
    layout = data.draw(st.sampled_from(LAYOUTS))
    kinds = {k: data.draw(listed_kinds(2)) for k in sorted(set("".join(layout)))}
    others = st.tuples(st.sampled_from(list(V_OF)), st.sampled_from(other_spiking))
    noises = [(family, spiking), *(data.draw(others) for _ in layout[1:])]
    return kinds, [block(on, signal_on(on), *x) for on, x in zip(layout, noises, strict=True)]


@pytest.mark.parametrize("spiking", ["kin", "additive"])
@pytest.mark.parametrize("family", V_OF, ids=str)
@settings(max_examples=4)
@given(data=st.data())
def test_listed_labels(family, spiking, data):
    kinds, blocks = tiny(data, family, spiking)
    model, expected = Model(vertices=kinds, observations=blocks), brute_listed(kinds, blocks, 3)
    assert model.norm_by_degree(3) == expected
    assert model.squared_norm(entrywise_degree=1) == sum(brute_listed(kinds, blocks, 6, 1))
    if oo not in expected:
        polynomial = Poly(model.likelihood_ratio(2), *model.variables)
        laws = [noise_of(x) for x, _ in observations_of(kinds, blocks)]
        null = sum(
            c * prod(exact(moment(V, p)(q(mu))) for p, (V, _, mu) in zip(powers, laws, strict=True))
            for powers, c in (polynomial**2).terms()
        )
        assert null == sum(expected[:3])


@pytest.mark.parametrize("layout", LAYOUTS, ids="-".join)
@pytest.mark.parametrize("fixed", [False, True])
def test_a_formula_in_the_counts_holds_at_numbers(layout, fixed):
    def kinds(a, b):
        shares = {"counts": [1, b - 1]} if fixed else {"weights": [R(1, 3), R(2, 3)]}
        both = {
            "a": {"count": a, "labels": [-1, 1], "weights": [R(1, 2)] * 2},
            "b": {"count": b, "labels": [-1, 1], **shares},
        }
        return {k: kind for k, kind in both.items() if k in "".join(layout)}

    blocks = [block(on, signal_on(on), Poisson(), "kin") for on in layout]
    parts = (
        engines()["counts"].plan(Job(Model(vertices=kinds(N, n), observations=blocks), 2)).parts()
    )
    assert [x.subs({N: 3, n: 3}) for x in parts.each()] == brute_listed(kinds(3, 3), blocks, 2)


@pytest.mark.parametrize("name", ["biclique", "submatrix", "goe"])
def test_counts_and_overlaps_agree(name):
    job = Job(Model.load(name), 5, gaussian=True)
    counts, overlaps = (engines()[x].plan(job).parts().each() for x in ("counts", "overlaps"))
    assert [(a - b).cancel() for a, b in zip(counts, overlaps, strict=True)] == [0] * 6


LAWS = [{"law": family, "mu": R(1, 3)} for family in V_OF if family != Binomial(1)]


@pytest.mark.parametrize("law", [*LAWS, {"law": "sphere"}], ids=lambda law: str(law["law"]))
def test_labels_from_a_law(law):
    kinds = {
        "a": {"count": 2, "labels": law},
        "b": {"count": 1, "labels": [-1, 2], "weights": [R(1, 3), R(2, 3)]},
    }
    shift, noise = int(law["law"] != "sphere"), Gaussian(R(3, 2))
    blocks = [
        block("aa", (s1 + shift) * (s2 + shift) / 2, noise),
        block("ba", R(1, 2) + s1**2 * s2**2, Poisson(), "kin"),
    ]
    model, expected = Model(vertices=kinds, observations=blocks), brute_polynomial(kinds, blocks, 3)
    assert engines()["overlaps"].plan(Job(model, 3)).parts().each() == expected


@pytest.mark.parametrize("family", [x for x in V_OF if x != Binomial(1)], ids=str)
def test_components_with_labels_from_a_law(family):
    kinds = {
        "a": {"count": 2, "labels": {"law": "sphere"}},
        "b": {"count": 1, "labels": {"law": Binomial(2), "mu": R(1, 3)}},
    }
    blocks = [
        block("aa", s1 * s2 + s1 + s2, family),
        block("ba", R(1, 2) + s1 * s2 / 9 + s2**2 / 20, family, "kin"),
    ]
    model = Model(vertices=kinds, observations=blocks)
    assert list(map(str, model.variables)) == ["y1_1_2", "y2_1_1", "y2_1_2"]
    squares = [model.component(k) ** 2 for k in product(range(3), repeat=3) if sum(k) == 2]
    assert sum(squares) == brute_polynomial(kinds, blocks, 2)[2]
    assert model.component({(1, 2, 1): 1, (2, 1, 2): 1}) == model.component([1, 0, 1])


@settings(max_examples=8)
@given(data=st.data())
def test_the_untruncated_norm_is_the_sum_of_the_parts(data):
    kinds, blocks = tiny(data, data.draw(st.sampled_from(list(V_OF))), "kin", ["kin"])
    model = Model(vertices=kinds, observations=blocks)
    whole = float(model.squared_norm())
    assert float(model.squared_norm(degree=40)) == pytest.approx(whole, rel=1e-9)
    assert float(model.squared_norm_digits(14)) == pytest.approx(whole, rel=1e-12)


def goe_with(labels):
    blocks = [
        {"on": ["v", "v"], "signal": "lambda s1 s2/sqrt(n)"},
        {"on": ["v"], "signal": "lambda s1^2/sqrt(n)", "set": {"sigma2": 2}},
    ]
    kinds = {"v": {"count": "n", "labels": labels}}
    return Model("gaussian", "additive", 0, vertices=kinds, observations=blocks, subs={"sigma2": 1})


def test_reference_values():
    normal, sphere = (
        goe_with({"law": "gaussian", "mu": 0, "sigma2": 1}),
        goe_with({"law": "sphere"}),
    )
    for model, d, value in [
        (Model.load("goe"), 1, lamda**2 / 2),
        (Model.load("goe"), 2, lamda**4 * (3 * n - 2) / (8 * n)),
        (normal, 2, 3 * lamda**4 * (n + 2) / (8 * n)),
        (sphere, 2, 3 * lamda**4 * n / (8 * (n + 2))),
        (Model.load("wishart"), 2, N * beta**2 / (2 * n)),
        (Model.load("wishart"), 4, N * (N + 2) * (3 * n - 2) * beta**4 / (8 * n**3)),
    ]:
        assert simplify(model.norm_by_degree(d)[d] - value) == 0
    biclique = Model.load("biclique", subs={"N": 2, "n": 3, "rho": "1/2"})
    assert biclique.norm_by_degree(3) == [1, R(3, 8), R(21, 128), R(31, 512)]
    series = (1 / sqrt(1 - lamda**2)).series(lamda, 0, 13).removeO()
    assert Model.load("goe").limit(degree=6) == sphere.limit(degree=6) == series


def test_a_limit_needs_the_counts_to_grow_together():
    with pytest.raises(SymnefError, match=r"N and n; .* --set N=gamma\*n"):
        Model.load("wishart").limit(degree=2)
    found = Model.load("contextual", subs={"N": "gamma*n"}).answer(degree=2, limit=True)
    assert (found.squared_norm - lamda**4 / 4 - beta**2 * Symbol("gamma") / 2).expand() == 1
    assert found.conditions == []
    assert Model.load("wishart", subs={"N": 5}).limit(degree=4) == 1


def test_bounds_need_one_v2():
    kinds = {"a": {"count": 1, "labels": [1]}}
    blocks = [block("a", R(1), Poisson(), "kin"), block("a", R(3), Gaussian(R(3, 2)))]
    assert Model(vertices=kinds, observations=blocks).bounds().upper == exp(R(1, 2) + 6)
    blocks[1] = block("a", R(1), Binomial(2), "kin")
    with pytest.raises(SymnefError, match="one v2 for all blocks"):
        Model(vertices=kinds, observations=blocks).bounds()


def test_an_uncapped_norm_needs_listed_labels():
    with pytest.raises(UndecidedError, match="needs listed labels"):
        Model.load("wishart", subs={"N": 2, "n": 2}).squared_norm(entrywise_degree=2)
