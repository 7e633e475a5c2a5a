"""The engine against enumeration of every spike and multi-index, with moments and Gram-Schmidt."""

from functools import cache
from itertools import combinations, permutations, product
from math import comb, prod

import pytest
from flint import fmpq, fmpq_poly
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Poly, Rational, Symbol, oo, sqrt

from symnef import Binomial, Gamma, Gaussian, HyperbolicSecant, Model, NegativeBinomial, Poisson

R = Rational
# Each family with its V, typed again. Every value in (0, 1) is a mean of each.
FAMILIES = [
    (Gaussian(R(3, 2)), (R(3, 2), 0, 0)),
    (Poisson(), (0, 1, 0)),
    (Gamma(R(5, 2)), (0, 0, R(2, 5))),
    (Binomial(1), (0, 1, -1)),
    (Binomial(2), (0, 1, R(-1, 2))),
    (NegativeBinomial(3), (0, 1, R(1, 3))),
    (HyperbolicSecant(2), (2, 0, R(1, 2))),
]


def q(value):
    return fmpq(R(value).p, R(value).q)


def exact(value):
    return R(int(value.p), int(value.q))


@cache
def moment(V, n):
    """E y^n as a polynomial in the mean."""
    if n == 0:
        return fmpq_poly([1])
    last = moment(V, n - 1)
    return fmpq_poly([0, 1]) * last + fmpq_poly(list(map(q, V))) * last.derivative()


def mean_of(polynomial, V, mean):
    return sum((c * moment(V, n)(q(mean)) for n, c in enumerate(polynomial.coeffs())), fmpq(0))


@cache
def orthogonal(V, mean, k):
    p = fmpq_poly([0] * k + [1])
    for earlier, norm in (orthogonal(V, mean, j) for j in range(k)):
        if norm:
            p -= earlier * mean_of(p * earlier, V, mean) / norm
    return p, mean_of(p * p, V, mean)


@cache
def spiked_mean(V, spiking, mean, x, k):
    p = orthogonal(V, mean, k)[0]
    return mean_of(p, V, x) if spiking == "kin" else mean_of(p(fmpq_poly([q(x), 1])), V, mean)


def enumerated(V, spiking, means, law, total, entrywise):
    """The parts by degree. `law` lists (chance, spike)."""
    parts = [fmpq(0)] * (total + 1)

    def visit(first, terms, norm, degree):
        if (mean := sum(terms)) and parts[degree] is not oo:
            parts[degree] = parts[degree] + mean**2 / norm if norm else oo
        for i in range(first, len(means)):
            for k in range(1, min(entrywise, total - degree) + 1):
                values = {x: spiked_mean(V, spiking, means[i], x, k) for x in columns[i][0]}
                more = [t * values[x] for t, x in zip(terms, columns[i][1], strict=True)]
                visit(i + 1, more, norm * orthogonal(V, means[i], k)[1], degree + k)

    columns = [(set(column), column) for column in zip(*(x for _, x in law), strict=True)]
    visit(0, [q(chance) for chance, _ in law], fmpq(1), 0)
    return [part if part is oo else exact(part) for part in parts]


def spike_law(prior):
    if hasattr(prior, "atoms"):
        return list(zip(prior.weights, prior.atoms, strict=True))
    n, chances = int(prior.vertices), {}
    if prior.counts:
        every = set(permutations([s for s, count in enumerate(prior.counts) for _ in range(count)]))
        draws = [(R(1, len(every)), labels) for labels in every]
    else:
        every = product(range(len(prior.labels)), repeat=n)
        draws = [(prod(prior.weights[s] for s in labels), labels) for labels in every]
    for chance, labels in draws:
        spike = tuple(prior.spike(group) for group in combinations(labels, prior.arity))
        chances[spike] = chances.get(spike, 0) + chance
    return [(chance, spike) for spike, chance in chances.items()]


def brute(model, total, entrywise=None):
    V, law = dict(FAMILIES)[model.family], spike_law(model.prior)
    size = len(law[0][1])
    means = model.null_means if hasattr(model.prior, "atoms") else model.null_means * size
    total = size * entrywise if total is None else total
    return enumerated(V, model.spiking, means, law, total, entrywise or total)


values = st.sampled_from([R(1, 2), R(1, 4), R(3, 4), R(1, 3), R(3, 5)])


def weights(draw, size):
    raw = draw(st.lists(st.sampled_from([1, 1, 2, 3, 0]), min_size=size, max_size=size).filter(any))
    return [R(x, sum(raw)) for x in raw]


@st.composite
def listed(draw, most=4):
    size, count = draw(st.integers(1, most)), draw(st.integers(1, 4))
    row = st.lists(values, min_size=size, max_size=size)
    atoms = draw(st.lists(row, min_size=count, max_size=count))
    return draw(row), {"atoms": atoms, "weights": weights(draw, count)}


@st.composite
def labelled(draw, fixed, most):
    """A signal that is a random function of a random symmetric function of the labels."""
    arity, k = draw(st.sampled_from([2, 2, 1, 3])), draw(st.sampled_from([2, 3, 2, 1]))
    n = draw(st.sampled_from([n for n in (5, 4, 3, 6, 2) if comb(n, arity) <= most and k**n < 300]))
    s = [Symbol(f"s{i + 1}") for i in range(arity)]
    labels = {1: [1], 2: [-1, 1], 3: [-1, 0, 1]}[k]
    inner = draw(st.sampled_from([prod(s), sum(s) / arity, (prod(s) + sum(s) / arity) / 2]))
    slope, curve = draw(values) / 3, draw(st.sampled_from([0, R(1, 8)]))
    signal = R(1, 2) + slope * inner + curve * inner**2
    prior = {"vertices": n, "arity": arity, "labels": labels, "signal": signal}
    if fixed:
        cuts = sorted(draw(st.lists(st.integers(0, n), min_size=k - 1, max_size=k - 1)))
        prior["counts"] = [b - a for a, b in zip([0, *cuts], [*cuts, n], strict=True)]
    elif draw(st.booleans()):
        prior["weights"] = weights(draw, k)
    return draw(values), prior


def priors(kind, most):
    return listed(min(most, 4)) if kind == "listed" else labelled(kind == "counts", most)


def total_of(parts):
    return oo if oo in parts else sum(parts)


each_kind = pytest.mark.parametrize("kind", ["listed", "weights", "counts"])
each_spiking = pytest.mark.parametrize("spiking", ["kin", "additive"])
each_family = pytest.mark.parametrize("family", [f for f, _ in FAMILIES], ids=str)
families = st.sampled_from([f for f, _ in FAMILIES])


@each_kind
@each_spiking
@each_family
@settings(max_examples=5)
@given(data=st.data())
def test_parts(family, spiking, kind, data):
    model = Model(family, spiking, *data.draw(priors(kind, 10)))
    degree = data.draw(st.sampled_from([3, 2, 1, 0] if kind != "listed" else [7, 4, 2, 1, 0]))
    expected = brute(model, degree)
    assert model.norm_by_degree(degree) == expected
    assert model.squared_norm(degree=degree) == total_of(expected)


@each_kind
@each_spiking
@settings(max_examples=12)
@given(family=families, data=st.data())
def test_entrywise_norm_and_its_digits(spiking, kind, family, data):
    model = Model(family, spiking, *data.draw(priors(kind, 6)))
    degree = data.draw(st.sampled_from([2, 1]))
    expected = total_of(brute(model, None, degree))
    assert model.squared_norm(entrywise_degree=degree) == expected
    digits = model.squared_norm_digits(25, entrywise_degree=degree)
    assert digits == "oo" if expected is oo else abs(R(digits) / expected - 1) < R(1, 10**24)


@each_kind
@settings(max_examples=12)
@given(family=families, data=st.data())
def test_untruncated_norm_is_the_limit_of_its_parts(kind, family, data):
    model = Model(family, "kin", *data.draw(priors(kind, 4)))
    whole, digits = model.squared_norm(), model.squared_norm_digits(20)
    low, high = (model.squared_norm(degree=D) for D in (30, 60))
    if whole is oo:
        assert digits == "oo" and high - low > R(1, 10**4)
    else:
        assert abs(R(digits) / whole.n(40) - 1) < 1e-19
        assert -1e-35 < (whole - high).n(40, chop=1e-50) <= 10 * (high - low)


@each_spiking
@pytest.mark.parametrize("kind", ["weights", "counts"])
@settings(max_examples=8)
@given(family=families, data=st.data())
def test_formula_in_n_and_other_symbols(spiking, kind, family, data):
    mean, prior = data.draw(priors(kind, 10))
    n, h, w = Symbol("n"), Symbol("h"), Symbol("w")
    general = {**prior, "vertices": n, "signal": prior["signal"] + h * (prior["signal"] - 1)}
    key = "counts" if kind == "counts" else "weights"
    if len(shares := list(prior.get(key, ()))) > 1:
        shares[0], shares[1] = shares[0] + w, shares[1] - w
    if shares:
        shares[-1] += (n - prior["vertices"]) * int(kind == "counts")
        general[key] = shares
    expected = brute(Model(family, spiking, mean, prior), 2)
    found = Model(family, spiking, mean, general).norm_by_degree(2)
    for part, value in zip(found, expected, strict=True):
        if part is not oo:  # a part that is infinite in general may be finite at one point
            assert part.subs({h: 0, w: 0}).cancel().subs(n, prior["vertices"]) == value


@pytest.mark.parametrize(
    ("name", "subs", "degree"),
    [
        ("sbm", {"n": 5, "k": 3, "a": 4, "b": 1}, 4),
        ("sbm", {"n": 4, "k": 4, "a": 3, "b": 1}, 3),
        ("sparse-pca", {"n": 4, "rho": "1/3", "lambda": "1/5", "r": 2}, 3),
        ("wigner", {"n": 4, "lambda": "1/5", "r": 2}, 8),
        ("tensor-pca", {"n": 5, "lambda": "1/5", "r": 2}, 4),
    ],
)
def test_built_ins_with_their_symmetries(name, subs, degree):
    model = Model.load(name, family="sech" if "r" in subs else "poisson", subs=subs)
    assert model.norm_by_degree(degree) == brute(model, degree)


def test_equal_fixed_counts_are_merged_by_symmetry():
    prior = {"vertices": 6, "arity": 2, "labels": "1..3", "counts": [2, 2, 2]}
    model = Model(Poisson(), "kin", "1/2", prior | {"signal": "1/4 + delta(s1, s2)/2"})
    assert model.norm_by_degree(2) == brute(model, 2)
    assert model.squared_norm_digits(15) == str(model.squared_norm().n(15))


@each_kind
@each_spiking
@settings(max_examples=8)
@given(family=families.filter(lambda f: f != Binomial(1)), data=st.data())
def test_components_and_the_optimal_polynomial(spiking, kind, family, data):
    model = Model(family, spiking, *data.draw(priors(kind, 4)))
    V, law, y = dict(FAMILIES)[family], spike_law(model.prior), model.variables
    means = model.null_means * (1 if kind == "listed" else len(y))
    norm = sum(brute(model, 2))
    indices = [k for k in product(range(3), repeat=len(y)) if sum(k) <= 2]
    assert sum(model.component(k) ** 2 for k in indices) == norm
    if not y:
        return
    f = Poly((model.optimal_polynomial(2) * sqrt(norm)).expand(), *y)
    null = (
        c * prod(exact(moment(V, j)(q(mu))) for j, mu in zip(k, means, strict=True))
        for k, c in (f**2).terms()
    )
    assert sum(null) == norm

    def planted(j, mean, x):
        shifted = fmpq_poly([q(x), 1]) ** j
        return exact(moment(V, j)(q(x)) if spiking == "kin" else mean_of(shifted, V, mean))

    terms = (w * c * prod(map(planted, k, means, x)) for k, c in f.terms() for w, x in law)
    assert sum(terms) == norm


@each_kind
@given(family=families, data=st.data())
def test_overlap_moments_and_bounds(kind, family, data):
    model = Model(family, "kin", *data.draw(priors(kind, 4)))
    law = spike_law(model.prior)
    means = model.null_means * (1 if kind == "listed" else len(law[0][1]))

    def overlap(x, other):
        triples = zip(means, x, other, strict=True)
        return sum((a - mu) * (b - mu) / family.variance(mu) for mu, a, b in triples)

    overlaps = [(w * u, R(overlap(x, other))) for w, x in law for u, other in law]
    assert model.overlap_moments(4) == [sum(w * r**d for w, r in overlaps) for d in range(5)]
    for degree in (3, None):
        (lower, upper), norm = model.bounds(degree=degree), model.squared_norm(degree=degree)
        assert upper is oo or (upper - norm).n(30, chop=1e-40) >= 0
        assert lower is None or (norm - lower).n(30, chop=1e-40) >= 0
        assert (lower is None) == (family.v2 > 0)


@pytest.mark.parametrize("spiking", ["kin", "additive"])
def test_many_different_null_means(spiking):
    means = [R(i + 1, i + 3) for i in range(30)]
    atoms = [[R(1 + (a * i + a) % 5, 7) for i in range(30)] for a in range(3)]
    model = Model(
        Gamma(R(5, 2)), spiking, means, {"atoms": atoms, "weights": ["1/2", "1/3", "1/6"]}
    )
    assert model.norm_by_degree(2) == brute(model, 2)
