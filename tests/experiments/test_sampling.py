import numpy as np
import pytest
from scipy.integrate import quad
from sympy import Rational as R
from sympy import Symbol

from symnef import (
    Binomial,
    Gamma,
    Gaussian,
    HyperbolicSecant,
    Model,
    Morris,
    NegativeBinomial,
    Poisson,
    SymnefError,
)
from symnef.experiments import laws
from symnef.experiments.sampling import sample

SIZE = 100_000


def assert_moments(values, family, mu):
    """The first four central moments, each within five of its exact standard errors."""
    y = Symbol("y")
    exact = [float(family.expectation((y - mu) ** k, y, mu)) for k in range(9)]
    for k in range(1, 5):
        error = ((exact[2 * k] - exact[k] ** 2) / len(values)) ** 0.5
        assert abs(np.mean((values - float(mu)) ** k) - exact[k]) <= 5 * error + 1e-12, k


def draws(family, mu):
    return laws.sampler(family, mu, np.random.default_rng(0))(np.full(SIZE, float(mu)))


@pytest.mark.parametrize(
    ("family", "mu"),
    [
        (Gaussian(R(5, 2)), -1),
        (Poisson(), R(7, 3)),
        (Gamma(R(3, 2)), 4),
        (Binomial(7), 2),
        (NegativeBinomial(R(5, 2)), 3),
        *((HyperbolicSecant(1), mu) for mu in (0, R(-3, 2), 1000)),
        *((HyperbolicSecant(r), mu) for r in (R(1, 20), R(5, 2), 400) for mu in (0, 2, -300)),
        (Poisson().affine(-2, 1), -3),
        (Morris(0, 0, 2), -1),
        (Morris(2, 1, 3), 1),
    ],
    ids=str,
)
def test_each_law_has_its_exact_moments(family, mu):
    assert_moments(draws(family, mu), family, mu)


def test_the_moments_tell_laws_of_equal_variance_apart():
    with pytest.raises(AssertionError):
        assert_moments(draws(Gaussian(1), 0), HyperbolicSecant(1), 0)


@pytest.mark.parametrize("alpha", [1.5, 3, 8])
def test_heavy_noise_has_its_density(alpha):
    values = laws.heavy(alpha, np.random.default_rng(0))(np.zeros(SIZE))
    points = [0.1, 0.5, 1, 10]
    total, *tails = (
        quad(lambda x: (1 + x * x) ** (-alpha / 2), t, np.inf)[0] for t in [0, *points]
    )
    for t, tail in zip(points, tails, strict=True):
        assert np.mean(values > t) == pytest.approx(tail / total / 2, abs=0.006)


@pytest.mark.parametrize("spiking", ["kin", "additive"])
@pytest.mark.parametrize(
    "family",
    [Gaussian(2), Poisson(), Gamma(2), Binomial(6), NegativeBinomial(3), HyperbolicSecant(2)],
    ids=str,
)
def test_a_matrix_follows_its_labels(family, spiking):
    prior = {"vertices": 200, "arity": 2, "labels": [1, 2], "signal": "s1*s2"}
    model = Model(family, spiking, 3, prior | {"weights": ["1/3", "2/3"]})
    drawn, upper = sample(model, seed=1), np.triu_indices(200, 1)
    Y, signal = drawn.observed, np.outer(drawn.labels, drawn.labels)[upper]
    assert np.array_equal(Y, Y.T) and not Y.diagonal().any()
    assert np.mean(drawn.labels == 1) == pytest.approx(1 / 3, abs=0.1)
    for x in (1, 2, 4):
        values = Y[upper][signal == x]
        assert_moments(*((values, family, x) if spiking == "kin" else (values - x, family, 3)))
    assert_moments(sample(model, null=True, seed=1).observed[upper], family, 3)


def test_listed_atoms():
    prior = {"atoms": [[0, 100], [100, 0]], "weights": ["1/4", "3/4"]}
    model = Model("poisson", "kin", [5, 1000], prior)
    drawn = [sample(model, seed=seed) for seed in range(300)]
    assert all(np.array_equal(one.observed > 0, one.labels > 0) for one in drawn)
    assert np.mean([one.labels[0] == 0 for one in drawn]) == pytest.approx(1 / 4, abs=0.08)
    assert sample(model, null=True, seed=0).observed == pytest.approx([5, 1000], rel=0.1, abs=8)


def test_the_mixed_model_flips_a_coin_under_the_null_only():
    subs = {"n": 5, "lambda": 1, "alpha": 2}
    null = [sample("mixed", subs=subs, null=True, seed=seed).noise for seed in range(40)]
    assert 10 < null.count("heavy") == 40 - null.count("sech") < 30
    assert {sample("mixed", subs=subs, seed=seed).noise for seed in range(8)} == {"sech"}


def test_the_seed_that_is_reported_draws_the_same():
    first = sample("wigner", subs={"n": 5}, null=True)
    again = sample("wigner", subs={"n": 5}, null=True, seed=first.seed)
    assert np.array_equal(first.observed, again.observed)


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        ("wigner", {"subs": {"n": 5}}, "number for lambda"),
        ("tensor-pca", {}, "arity 2"),
        ("wigner", {"subs": {"n": 10**6}, "null": True}, "memory"),
        ("wigner", {"subs": {"n": 5}, "null": True, "seed": -1}, "seed"),
        ("wigner", {"subs": {"n": 5, "mu": 10**30}, "null": True, "family": "poisson"}, "cannot"),
        ("wigner", {"subs": {"n": 5, "lambda": 10**400}}, "range"),
        ("mixed", {"subs": {"n": 5}, "null": True}, "needs alpha"),
        ("mixed", {"subs": {"n": 5, "alpha": 1}, "null": True}, "above 1"),
        ("mixed", {"family": "poisson"}, "its own noise"),
    ],
)
def test_refusals(model, options, cause):
    with pytest.raises(SymnefError, match=cause):
        sample(model, **options)
