"""Thresholds and their limits, against the exact norms and the literature."""

import pytest
from sympy import Max, Rational, Symbol, exp, oo, pi, simplify, sqrt, symbols

from symnef import Model
from symnef.lowdegree.limit_kernel import LimitKernel
from symnef.runtime.errors import UndecidedError

a, b, beta, gamma, lamda, N, n, t = symbols("a b beta gamma lamda N n t")
SIGNS = {"count": "n", "labels": [-1, 1]}
GAUSSIAN = {"law": "gaussian", "mu": 0, "sigma2": 1}
BERNOULLI = {"family": "bernoulli", "spiking": "kin"}


def model(kinds, *blocks, **subs):
    """Each block is the letters of its kinds, a signal, and perhaps a noise of its own."""
    observations = [{"on": list(on), "signal": x} | dict(*noise) for on, x, *noise in blocks]
    defaults = {"sigma2": 1}
    return Model(
        "gaussian", "additive", 0, vertices=kinds, observations=observations, defaults=defaults,
        subs=subs,
    )  # fmt: skip


def hypergraph(arity, **subs):
    """Edges are likelier among vertices of one sign."""
    plus, minus = ("".join(f"(1 {sign} s{i + 1})" for i in range(arity)) for sign in "+-")
    ways = f"binomial(n, {arity - 1})"
    signal = f"(b + (a - b)({plus} + {minus})/{2**arity})/{ways}"
    prior = {"vertices": "n", "arity": arity, "labels": [-1, 1], "signal": signal}
    return Model("bernoulli", "kin", f"(b + (a - b)/{2 ** (arity - 1)})/{ways}", prior, subs=subs)


def test_values_from_the_literature():
    goe, wishart, contextual = (Model.load(x).threshold() for x in ("goe", "wishart", "contextual"))
    assert (goe.snr, goe.limit) == (lamda**2, 1 / sqrt(1 - lamda**2))
    assert (wishart.snr, wishart.limit) == (beta**2 * N / n, 1 / sqrt(1 - beta**2 * N / n))
    assert (contextual.snr, contextual.growing) == (lamda**2 + beta**2 * N / n, (n, N))
    assert contextual.solutions == (sqrt(1 - beta**2 * N / n),)
    assert Model.load("contextual", subs={"N": "gamma*n"}).snr() == lamda**2 + beta**2 * gamma
    assert Model.load("wishart", family="sech").snr() == (pi**2 / 8 * beta) ** 2 * N / n


@pytest.mark.parametrize("r", [2, 3, 4])
def test_kesten_stigum_in_hypergraphs(r):
    expected = (r - 1) * (a - b) ** 2 / (2 ** (r - 1) * (a + (2 ** (r - 1) - 1) * b))
    assert simplify(hypergraph(r).snr() - expected) == 0


# Every z-score is a multiple of t, so the part of degree d is a multiple of t^(2 d).
SCALED = {
    "hypergraph": lambda: hypergraph(3, a="2 + 3t", b="2 - t"),
    "diagonal and bias": lambda: model(
        {"v": SIGNS}, ("vv", "t s1 s2/sqrt(n) + t/n"), ("v", "t (2 + s1)/sqrt(n)")
    ),
    "fixed counts": lambda: model(
        {"v": {"count": "2n", "labels": [-1, 1], "counts": ["n", "n"]}},
        ("vv", "t s1 s2/sqrt(n) + t/n"),
    ),
    "sphere": lambda: model(
        {"v": {"count": "n", "labels": {"law": "sphere"}}},
        ("vv", "t s1 s2/sqrt(n)"),
        ("v", "t s1^4/sqrt(n)"),
    ),
    "graph with covariates": lambda: model(
        {"u": SIGNS | {"count": "3n"}, "v": SIGNS},
        ("uv", "t s1 s2/sqrt(n)"),
        ("vv", "(2 + t s1 s2)/n", BERNOULLI | {"null_mean": "2/n"}),
    ),
    "two kinds, each with pairs": lambda: model(
        {"u": SIGNS | {"count": "2n"}, "v": SIGNS},
        ("uu", "t s1 s2/sqrt(n)"),
        ("uv", "(1 + t s1 s2/sqrt(n))/2", BERNOULLI | {"null_mean": "1/2"}),
        ("vv", "t s1 s2/sqrt(n)"),
    ),
    "triples on two kinds": lambda: model(
        {"u": SIGNS | {"count": "2n"}, "v": SIGNS}, ("uvu", "t (s1 s3 + 2 s2 (s1 + s3))/n")
    ),
    "kernels that do not commute": lambda: model(
        {"v": {"count": "n", "labels": GAUSSIAN}},
        ("vv", "t s1 s2/sqrt(n)"),
        ("vv", "t (s1 + s1^2 - 1)(s2 + s2^2 - 1)/sqrt(n)"),
    ),
}


def limit_matches_parts(case, degree):
    limit = case.threshold().limit.subs(t, sqrt(t))
    series = [limit]
    for d in range(1, degree + 1):
        series.append(series[-1].diff(t) / d)
    parts = [x.subs(t, 1) if not x.has(n) else 0 for x in case.leading_terms(degree)]
    return all(abs(x.subs(t, 0).n() - y) < 1e-9 for x, y in zip(series, parts, strict=True))


@pytest.mark.parametrize("name", SCALED)
def test_the_limit_has_the_parts_of_the_exact_norm(name):
    assert limit_matches_parts(SCALED[name](), 3 if "triples" in name else 4)


@pytest.mark.parametrize("name", ["hypergraph", "graph with covariates"])
def test_a_corrupted_kernel_is_caught(monkeypatch, name):
    strength = LimitKernel.strength
    monkeypatch.setattr(LimitKernel, "strength", lambda *x: strength(*x) * Rational(101, 100))
    assert not limit_matches_parts(SCALED[name](), 2)


@pytest.mark.parametrize(("strength", "grows"), [("3/5", False), ("2/3", True)])
def test_parts_grow_exactly_above_the_threshold(strength, grows):
    case = Model.load("contextual", subs={"N": "2n", "beta": "11/20", "lambda": strength})
    *_, before, last = case.leading_terms(12)
    # Near a square-root singularity the parts are of the order rate^d/sqrt(d).
    rate = (last / before * sqrt(Rational(12, 11))).n()
    assert bool(rate > 1) == bool(case.snr() > 1) == grows


def test_the_parts_add_up_to_the_limit():
    case = Model.load("contextual", subs={"N": "2n", "beta": "1/10", "lambda": "1/4"})
    limit = case.threshold().limit
    assert limit == exp(Rational(-1, 32)) / sqrt(1 - Rational(1, 16) - Rational(1, 50))
    assert 0 < (limit - case.limit(degree=8)).n() < 1e-6


def test_the_limit_at_an_entrywise_degree_is_that_of_the_exact_norms():
    def case(**subs):
        noise = {"family": "gamma", "null_mean": 3, "set": {"alpha": 3}}
        blocks = ("uv", "s1 s2/(3 sqrt(n)) + 1/(4n)", noise), ("v", "1/(2 sqrt(n))")
        return model({"u": SIGNS | {"count": "2n"}, "v": SIGNS}, *blocks, **subs)

    small, large = (float(case(n=n).squared_norm_digits(9, entrywise_degree=3)) for n in (2, 3))
    limit = case().threshold(entrywise_degree=3).limit
    assert abs(3 * large - 2 * small - limit.n()) < 1e-4  # the error falls as 1/n


def test_kinds_that_no_block_joins_have_the_larger_snr():
    case = model({"u": SIGNS, "v": SIGNS}, ("uu", "a s1 s2/sqrt(n)"), ("vv", "b s1 s2/sqrt(n)"))
    assert case.snr() == Max(a**2, b**2)


def test_weak_side_information_keeps_the_threshold_and_changes_the_limit():
    case = model({"v": SIGNS}, ("vv", "a s1 s2/sqrt(n)"), ("v", "s1 n^(-1/4)"))
    found = case.threshold()
    assert (found.snr, found.limit) == (a**2, None)
    assert case.limit(degree=2).expand() == a**4 / 4 + Rational(3, 2)


@pytest.mark.parametrize(
    ("block", "reason"),
    [
        (("v", "s1/10"), "tells of its vertex's label"),
        (("v", "s1 n^(-1/5)"), "too slowly"),
        (("v", "n^(-1/3)"), "too slowly"),
        (("uv", "(1 + s1) s2/sqrt(n)"), "mean 0 in each argument"),
        (("uv", "s1 s2 n^(-1/3)"), "no finite limit"),
        (("vvv", "(s1 + s2 + s3) n^(-6/5)"), "too slowly"),
        (("vvv", "s1 s2 s3 n^(-2/3)"), "arity is 3"),
    ],
)
def test_a_block_whose_trees_or_dense_shapes_diverge_is_refused(block, reason):
    case = model({"u": SIGNS, "v": SIGNS}, ("uv", "s1 s2/(2 sqrt(n))"), block)
    assert case.limit(degree=2) is oo
    with pytest.raises(UndecidedError, match=f"in the block on .*{reason}"):
        case.snr()


@pytest.mark.parametrize("count", ["n^2", "5", "n log(n)"])
def test_counts_out_of_proportion_are_refused(count):
    with pytest.raises(UndecidedError, match="in proportion"):
        Model.load("wishart", subs={"N": count}).snr()


def test_labels_whose_moments_grow_are_refused():
    kinds = {"v": {"count": "n", "labels": GAUSSIAN | {"sigma2": "n"}}}
    with pytest.raises(UndecidedError, match="moments"):
        model(kinds, ("vv", "s1 s2/sqrt(n)")).snr()


def test_each_block_has_the_information_of_its_own_noise():
    def beside(signal, **noise):
        return model({"v": SIGNS}, ("vv", "a s1 s2/sqrt(n)"), ("vv", signal, noise))

    lattice = {"family": "poisson", "null_mean": 1}
    assert beside("s1 s2/sqrt(n)", **lattice).snr() is oo
    assert beside("s1 s2/n", **lattice).snr() == a**2
    with pytest.raises(UndecidedError, match="infinite Fisher information"):
        beside("1/n", **lattice).snr()
    found = beside("b s1 s2/sqrt(n)", family="gamma", null_mean="alpha").threshold()
    alpha = Symbol("alpha")
    assert found.snr.subs(alpha, 3) == a**2 + b**2
    assert found.needs_entrywise_degree == (alpha <= 4)


def test_an_uncapped_limit_is_given_only_for_signs_in_pairs():
    assert Model.load("goe", subs={"lambda": "3/5"}).limit() == Rational(5, 4)
    for case in hypergraph(3, a=2, b=1), Model.load("wishart", subs={"N": "n", "beta": "1/2"}):
        with pytest.raises(UndecidedError, match="seen in pairs"):
            case.limit()
