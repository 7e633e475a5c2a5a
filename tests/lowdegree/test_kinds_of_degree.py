"""Coordinate degree and combined degrees, against quadrature and enumeration of every spike."""

from itertools import combinations, product
from math import prod

import numpy as np
import pytest
from scipy import special, stats
from sympy import Rational, exp, oo, pi, sqrt

from symnef import Model, SymnefError
from symnef.exact.digits import digits_of
from symnef.runtime.errors import UndecidedError

R = Rational
LINE, WHOLE = np.arange(-70, 70, 0.1) + 0.0123, np.arange(200)
POSITIVE = np.exp(np.arange(-25, 5, 0.05))


def sech(r):
    def weights(y, mean):
        log = 2 * special.loggamma((r + 1j * y) / 2).real + y * np.arctan(mean / r)
        return np.exp(log)

    return "sech", {"r": r}, LINE, weights


# The nodes of a quadrature, and a multiple of their weights at a mean.
LAWS = {
    "gaussian": ("gaussian", {"sigma2": 9}, LINE, lambda y, m: stats.norm.pdf(y, m, 3)),
    "poisson": ("poisson", {}, WHOLE[:60], stats.poisson.pmf),
    "bernoulli": ("bernoulli", {}, WHOLE[:2], stats.bernoulli.pmf),
    "binomial": ("binomial", {"m": 3}, WHOLE[:4], lambda y, m: stats.binom.pmf(y, 3, m / 3)),
    "gamma": ("gamma", {"alpha": 2.5}, POSITIVE / 2, lambda y, m: y**2.5 * np.exp(-2.5 * y / m)),
    "negative": (
        "negative-binomial",
        {"m": 1.5},
        WHOLE,
        lambda y, m: stats.nbinom.pmf(y, 1.5, 1.5 / (1.5 + m)),
    ),
    **{f"sech{r}": sech(r) for r in range(1, 5)},
}


def series(law, spiking, mean, x, other, entrywise):
    """c_k(x) c_k(x') for k up to `entrywise`; for None, 1 and all the rest together."""
    _, _, y, weights = LAWS[law]

    def chances(nodes, m):
        return (w := weights(nodes, m)) / w.sum()

    null = chances(y, mean)
    if entrywise is None:
        p, q = (chances(y, s) if spiking == "kin" else chances(y - s, mean) for s in (x, other))
        return [1, (p * q / null).sum() - 1]
    powers = min(entrywise + 1, len(y))
    triangle = np.linalg.qr(np.vander(y, powers, True) * np.sqrt(null)[:, None], "r")
    planted = ((y, chances(y, s)) if spiking == "kin" else (y + s, null) for s in (x, other))
    c, d = (np.linalg.solve(triangle.T, w @ np.vander(at, powers, True)) for at, w in planted)
    return list(c * d)


def efron_stein(noises, spikes, entrywise=None):
    """Each part by coordinate degree, from the norms of the marginals by inclusion-exclusion."""
    columns = zip(noises, zip(*(x for _, x in spikes), strict=True), strict=True)
    tables = [
        {pair: sum(series(*noise, *pair, entrywise)) for pair in product(set(column), repeat=2)}
        for noise, column in columns
    ]
    sets = [S for d in range(len(noises) + 1) for S in combinations(range(len(noises)), d)]
    marginal = {
        S: sum(v * w * prod(tables[i][x[i], y[i]] for i in S) for v, x in spikes for w, y in spikes)
        for S in sets
    }
    parts = [0] * (len(noises) + 1)
    for whole, part in product(sets, sets):
        if set(part) <= set(whole):
            parts[len(whole)] += (-1) ** (len(whole) - len(part)) * marginal[part]
    return parts


def triangle(law, spiking, mean, fixed=False):
    """A model on three vertices, its noises, and each spike with its chance."""
    shares = {"counts": [1, 2]} if fixed else {"weights": ["1/4", "3/4"]}
    prior = {"vertices": 3, "arity": 2, "labels": [0, 1], "signal": "(3 + s1 + s2 + s1 s2)/8"}
    model = Model(LAWS[law][0], spiking, mean, prior | shares, subs=LAWS[law][1])
    spikes = [
        (
            (sum(s) == 2) / 3 if fixed else 3 ** sum(s) / 64,
            [(3 + a + b + a * b) / 8 for a, b in combinations(s, 2)],
        )
        for s in product([0, 1], repeat=3)
    ]
    return model, [(law, spiking, mean)] * 3, spikes


def close(values):
    return pytest.approx([float(digits_of(x, 12)) for x in values], rel=1e-7, abs=1e-12)


KIN = [(law, "kin", 0.5) for law in list(LAWS)[:6]] + [("sech2", "kin", 0.5)]
ADDITIVE = [("gaussian", "additive", 0.5), ("sech1", "additive", -0.5), ("sech1", "additive", 0)]


@pytest.mark.parametrize("noise", KIN + ADDITIVE, ids=str)
def test_parts_and_the_untruncated_norm(noise):
    model, *brute = triangle(*noise, fixed=noise[0] in ("poisson", "sech2"))
    expected = efron_stein(*brute)
    assert close(model.answer(coordinate_degree=4).parts) == [*expected, 0]
    assert float(model.squared_norm_digits(12)) == pytest.approx(sum(expected))


@pytest.mark.parametrize("law", list(LAWS)[:7])
@pytest.mark.parametrize("spiking", ["kin", "additive"])
def test_an_entrywise_degree_with_either_other(law, spiking):
    cap = 1 if law == "bernoulli" else 2
    model, noises, spikes = triangle(law, spiking, 0.5)
    parts = model.answer(coordinate_degree=3, entrywise_degree=cap).parts
    assert close(parts) == efron_stein(noises, spikes, cap)
    phi = {
        pair: np.polynomial.Polynomial(series(*noises[0], *pair, cap))
        for pair in product([3 / 8, 4 / 8, 6 / 8], repeat=2)
    }
    pairs = product(spikes, spikes)
    total = sum(v * w * prod(map(phi.get, zip(x, y, strict=True))) for (v, x), (w, y) in pairs)
    assert close(model.answer(degree=3 * cap, entrywise_degree=cap).parts) == list(total.coef)


@pytest.mark.parametrize("noise", [("gamma", "kin", 0.5), ("sech1", "additive", 0.5)], ids=str)
def test_listed_atoms(noise):
    law, spiking, mean = noise
    atoms = [[0.25, 0.5], [0.75, 0.25], [0.5, 0.625]]
    model = Model(LAWS[law][0], spiking, mean, {"atoms": atoms}, subs=LAWS[law][1])
    spikes = [(1 / 3, x) for x in atoms]
    for cap in (None, 2):
        parts = model.answer(coordinate_degree=2, entrywise_degree=cap).parts
        assert close(parts) == efron_stein([noise] * 2, spikes, cap)
    capped = model.answer(degree=4, entrywise_degree=2).squared_norm
    assert float(capped) == pytest.approx(sum(efron_stein([noise] * 2, spikes, 2)))


@pytest.mark.parametrize("r", range(2, 5))
def test_sech_noise_of_a_whole_shape(r):
    atoms = [[0.5], [-1.5]]
    model = Model("sech", "additive", 0, {"atoms": atoms}, subs={"r": r})
    expected = efron_stein([(f"sech{r}", "additive", 0)], [(1 / 2, x) for x in atoms])
    assert close(model.answer(coordinate_degree=1).parts) == expected
    assert float(model.squared_norm_digits(12)) == pytest.approx(sum(expected))


def test_blocks_in_different_noises():
    blocks = [
        {"on": ["v", "v"], "signal": "s1 s2/2"},
        {"on": ["v"], "family": "poisson", "spiking": "kin", "null_mean": 1, "signal": "2 + s1"},
    ]
    vertices = {"v": {"count": 2, "labels": [-1, 1]}}
    model = Model("sech", "additive", 0, vertices=vertices, observations=blocks, subs={"r": 1})
    spikes = [(1 / 4, [s * t / 2, 2 + s, 2 + t]) for s, t in product([-1, 1], repeat=2)]
    expected = efron_stein([("sech1", "additive", 0), *[("poisson", "kin", 1)] * 2], spikes)
    assert close(model.answer(coordinate_degree=3).parts) == expected
    assert float(model.squared_norm()) == pytest.approx(sum(expected))


def test_reference_values():
    symbolic = Model.load("wigner", family="sech").answer(coordinate_degree=3).parts
    values = {"n": 10, "lamda": R(4, 5)}
    parts = [x.subs({s: values[s.name] for s in x.free_symbols}) for x in symbolic]
    assert close(parts) == [1, 0.1333376673, 0.00869192306, 0.05523488079]
    assert Model.load("wigner", family="sech", subs=values).squared_norm_digits(12) == (
        "1.24572990658"
    )
    model, s = Model.load("wigner", family="sech", subs={"lambda": "4/5"}), pi**2 * R(2, 25)
    assert model.limit() == model.threshold().limit == exp(-s / 2) / sqrt(1 - s)
    assert Model.load("wigner", family="sech", subs={"lambda": 1}).limit() is oo


BIASED = {
    "vertices": "n",
    "arity": 2,
    "labels": [-1, 1],
    "signal": "s1 s2/(100 sqrt(n)) + 1/(100 n)",
}


def test_the_untruncated_limit_with_a_tilt_and_a_bias():
    # Part 1 holds the single observations. With snr near 1e-4, parts beyond the next do not show.
    model = Model("sech", "additive", 1, BIASED, subs={"r": 1})
    parts = model.answer(coordinate_degree=2, limit=True).parts
    assert float(model.limit()) == pytest.approx(float(sum(parts)), abs=1e-11)
    assert parts[1] > 1e-5


@pytest.mark.parametrize(
    ("name", "family", "subs"),
    [
        ("wigner", "sech", {"lambda": 1, "mu": 1}),
        ("sbm", "negative-binomial", {"m": "3/2", "a": 3, "b": 1}),
        ("sparse-pca", "gaussian", {"lambda": 1, "rho": "n^(-1/4)"}),
        ("tensor-pca", "sech", {"lambda": "n^(-3/4)"}),
    ],
)
def test_leading_terms_against_a_huge_n(name, family, subs):
    model = Model.load(name, family=family, subs=subs)
    (n,) = model.free_symbols
    parts = model.answer(coordinate_degree=3).parts
    terms = model.answer(coordinate_degree=3, limit=True).leading_terms
    ratios = [(x / y).xreplace({n: R(10**48)}) for x, y in zip(parts, terms, strict=True)]
    assert close(ratios) == [1] * 4


def test_a_part_is_infinite_only_where_an_unbounded_spike_has_enough_company():
    def parts(*atoms, **prior):
        model = Model("exponential", "kin", 1, {"atoms": atoms, **prior})
        return model.answer(coordinate_degree=2).parts

    # R(3/2, 3/2) = 4/3, and L_x has no finite norm from x = 2 on.
    assert parts([2, 1], [1.5, 1.5]) == [1, oo, R(1, 36)]
    assert parts([3, 0.5], [1.5, 1.5]) == [1, oo, oo]
    assert parts([2, 2], [1.5, 1.5], weights=[0, 1]) == [1, R(2, 3), R(1, 9)]
    alone = {"vertices": "n", "arity": 2, "labels": [0, 1], "counts": ["n - 1", 1]}
    never = Model("exponential", "kin", 1, alone | {"signal": "1 + s1 s2"})
    assert never.squared_norm(coordinate_degree=2) == 1


def test_unbounded_spikes_do_not_cancel_each_other():
    # With a coin of mean 1/2 + s/4 beside it, the component on both is a multiple of L_5 - L_3.
    def parts(signal):
        coin = {"on": ["v"], "family": "bernoulli", "null_mean": "1/2", "signal": "1/2 + s1/4"}
        model = Model(
            "exponential",
            "kin",
            1,
            vertices={"v": {"count": 1, "labels": [-1, 1]}},
            observations=[{"on": ["v"], "signal": signal}, coin],
        )
        return model.answer(coordinate_degree=2).parts

    assert (parts("4 + s1"), parts("4")) == ([1, oo, oo], [1, oo, 0])


def test_symbols_decide_whether_it_is_infinite():
    model = Model("exponential", "kin", 1, {"atoms": [["x"]]})
    (x,) = model.free_symbols
    for found in (model.squared_norm(coordinate_degree=1), model.answer(coordinate_degree=1)[0]):
        assert [found.subs(x, value) for value in (R(3, 2), 2, 3)] == [R(4, 3), oo, oo]
    holds = model.answer(coordinate_degree=1).conditions
    assert [all(c.subs(x, value) for c in holds) for value in (1, 3)] == [True, False]
    growing = Model("exponential", "kin", 1, {"atoms": [["2 + 1/n"]]})
    assert growing.limit(coordinate_degree=1) is oo


def test_a_polynomial_of_norm_0_counts_only_within_the_entrywise_degree():
    model = Model("bernoulli", "additive", 0.5, {"atoms": [[0.25, 0.25]]})
    assert model.answer(degree=3, entrywise_degree=1).parts == [1, R(1, 2), R(1, 16), 0]
    assert model.answer(degree=3, entrywise_degree=2).parts == [1, R(1, 2), oo, oo]
    assert model.answer(coordinate_degree=2, entrywise_degree=2).parts == [1, oo, oo]
    trials = Model("binomial", "additive", 0.5, {"atoms": [[0.25]]})
    (m,) = trials.free_symbols
    assert trials.answer(degree=5, entrywise_degree=2).conditions == [m >= 2]


def test_degrees_of_0():
    model = Model.load("wigner", family="sech")
    assert model.squared_norm(coordinate_degree=0) == 1
    assert model.answer(degree=2, entrywise_degree=0).parts == [1, 0, 0]
    assert model.answer(coordinate_degree=2, entrywise_degree=0).parts == [1, 0, 0]
    listed = Model("poisson", "kin", 1, {"atoms": [[2], [3]]})
    assert listed.answer(degree=1, entrywise_degree=0).parts == [1, 0]


@pytest.mark.parametrize(
    ("family", "subs", "reason"),
    [
        ("gamma", {"mu": 1}, "end of its support"),
        ("poisson", {"mu": 1}, "lattice"),
        ("sech", {"r": 2, "mu": 1}, "not for r = 2 at mu = 1"),
        ("sech", {"r": 1.5}, "not for r = 3/2"),
    ],
)
def test_additive_noise_with_no_formula(family, subs, reason):
    model = Model.load("wigner", family=family, subs=subs | {"n": 3})
    for degree in (2, None):
        with pytest.raises(UndecidedError, match=reason):
            model.squared_norm(coordinate_degree=degree)


def test_other_refusals():
    with pytest.raises(SymnefError, match="the coordinate degree"):
        Model.load("wigner").squared_norm(coordinate_degree=-1)
    with pytest.raises(UndecidedError, match="only for r = 1"):
        Model.load("wigner", family="sech", subs={"r": 2}).limit(coordinate_degree=1)
    with pytest.raises(UndecidedError, match="grows"):  # faster than any power
        Model.load("sparse-pca", subs={"rho": "n^(-3/4)"}).limit(coordinate_degree=1)
    with pytest.raises(UndecidedError, match="listed labels"):
        Model.load("wishart").squared_norm(coordinate_degree=2)
