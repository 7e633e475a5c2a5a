from functools import cache
from itertools import islice, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import demonstrations
from symnef import SymnefError
from symnef.experiments.detection import detect
from symnef.experiments.free_energy import MeanField, Tap
from symnef.experiments.observation import Observation
from symnef.experiments.recovery import (
    METHODS,
    NoSignalError,
    Synchronization,
    matrix_error,
    recover,
)
from symnef.experiments.sampling import sample
from symnef.lowdegree.mmse import mmse
from symnef.lowdegree.state_evolution import state_evolution
from symnef.runtime.errors import UndecidedError

SEEDS = st.integers(0, 10**6)


@cache
def wigner(lamda, family="gaussian", n=400):
    return sample("wigner", family=family, subs={"n": n, "lambda": lamda}, seed=3)


def symmetric(n, random):
    upper = np.triu(random.normal(size=(n, n)), 1)
    return upper + upper.T


@given(st.integers(2, 60), SEEDS, st.sampled_from([1e-200, 1, 1e200]))
def test_lanczos_agrees_with_a_full_decomposition(n, seed, scale):
    Y = symmetric(n, np.random.default_rng(seed))
    value, vector = Observation(Y * scale).top
    assert value / scale == pytest.approx(np.linalg.eigvalsh(Y)[-1], rel=1e-8)
    assert Y @ vector == pytest.approx(value / scale * vector, abs=1e-3)


def test_the_statistics_and_thresholds_are_those_of_the_paper():
    Y = wigner(1.5, "sech").observed
    pca, tpca = detect(Y, "pca", 1.5), detect(Y, "tpca", 1.5)
    scores = np.pi / 2 * np.tanh(np.pi / 2 * Y)
    assert pca.statistic == pytest.approx(np.linalg.eigvalsh(Y)[-1] / 20, rel=1e-8)
    assert tpca.statistic == pytest.approx(np.linalg.eigvalsh(scores)[-1] / 20, rel=1e-8)
    assert pca.threshold == pytest.approx(25 / 12)
    assert tpca.threshold == pytest.approx(np.pi / 8**0.5 + 3 * np.pi**2 / 32 + 1 / 3)


@pytest.mark.parametrize("test", ["pca", "tpca", "explore"])
def test_planted_and_null(test):
    for lamda in (2, 19):
        assert detect(wigner(lamda, "sech").observed, test, lamda)
        assert not detect(wigner(0, "sech").observed, test, lamda)
    assert "cannot tell" in detect(wigner(0, "sech").observed, test, 0.8).note


@pytest.mark.parametrize("test", ["pca", "tpca"])
@pytest.mark.parametrize("scale", [0, 1 / 20, 0.8, 1.2, 1e6])
def test_noise_of_another_scale_is_refused(test, scale):
    with pytest.raises(SymnefError, match="unit scale"):
        detect(wigner(0, "sech").observed * scale, test, 1.5)


@pytest.mark.parametrize(
    ("n", "lamda", "scale"), [(10, 4, 10**-0.5), (30, 500, 30**-0.5), (20, 0, 2), (50, 0, 1.4)]
)
def test_a_small_matrix_of_another_scale_is_refused(n, lamda, scale):
    with pytest.raises(SymnefError, match="unit scale"):
        detect(wigner(lamda, n=n).observed * scale, "pca", lamda or 2)


@pytest.mark.parametrize("n", [2, 3, 6, 15, 60])
def test_a_small_matrix_of_unit_scale_is_not_refused(n):
    random = np.random.default_rng(n)
    for lamda in [0, 1.05, 1.4] * 10:
        s = random.choice([-1, 1], n)
        Z = 2 / np.pi * np.log(np.abs(random.standard_cauchy((n, n))))
        Y = np.triu(Z + lamda * np.outer(s, s) / n**0.5, 1)
        for test in ("pca", "tpca"):
            assert ("few rows" in detect(Y + Y.T, test, lamda or 1.05).note) == (n < 10)


def test_explore_does_not_call_the_other_scale_null():
    with pytest.raises(SymnefError, match=r"looks like Y/sqrt\(n\)"):
        detect(wigner(2, "sech").observed / 20, "explore", 2)


def test_noise_with_a_mean():
    Y = wigner(0).observed
    for run in (lambda M: detect(M, "pca", 2), recover):
        for M in (Y + 0.205, wigner(2).observed + 0.205):
            with pytest.raises(SymnefError, match=r"have mean 0\.2.* alone makes"):
                run(M)
        assert run(wigner(2).observed).note == ""
        with pytest.raises(SymnefError, match=r"have mean -0\.8"):
            run(0.6 * wigner(2).observed - 0.805)


def test_a_spike_with_a_mean():
    Y, s = wigner(0).observed, np.where(np.arange(400) < 40, -1, 1)
    assert detect(Y + 0.1, "pca", 2)
    assert matrix_error(recover(Y + 0.15, lamda=3).m, np.ones(400)) < 0.05
    assert detect(Y + 0.1 * np.outer(s, s), "pca", 1.5)
    assert matrix_error(recover(Y + 0.15 * np.outer(s, s)).m, s) < 0.05


def test_sparse_noise_is_no_spike():
    p, s = 5 / 600, np.resize([1, -1], 600)
    edges = np.triu(np.random.default_rng(0).random((600, 600)) < p, 1)
    Y = (edges + edges.T - p) / (p * (1 - p)) ** 0.5
    assert np.linalg.eigvalsh(Y)[-1] / 600**0.5 > 25 / 12
    with pytest.raises(UndecidedError, match="sparse"):
        detect(Y, "pca", 1.5)
    assert detect(Y + 3 * np.outer(s, s) / 600**0.5, "pca", 3)


@pytest.mark.parametrize(("n", "lamda"), [(400, 1000), (50, 50), (400, 10**5)])
def test_the_estimate_of_a_strong_signal(n, lamda):
    assert recover(wigner(lamda, n=n).observed).lamda == pytest.approx(lamda, rel=4 / n)


def test_a_few_rows_of_noise_are_no_signal():
    random = np.random.default_rng(0)
    for n in [2, 3] * 20:
        with pytest.raises(NoSignalError):
            recover(symmetric(n, random))


def test_two_classes_under_any_names_are_signs():
    for labels in ([1, 2, 2], [1, 0, 0], [True, False, False], ["a", "b", "b"]):
        assert matrix_error([0.5, -0.5, -0.5], labels) == pytest.approx(9 / 16)
    assert matrix_error([1, 0, -1], [-1, 0, 1]) == 0
    with pytest.raises(SymnefError, match="3 values"):
        matrix_error([1, 1, 1], [1, 2, 3])


def test_gaussian_noise_would_fool_tpca():
    Y = wigner(0).observed
    with pytest.raises(SymnefError, match="not the sech law"):
        detect(Y, "tpca", 1.1)
    found = detect(Y, "explore", 1.1)
    assert found.statistic > found.threshold and not found.planted


def test_a_spike_that_saturates_the_scores_is_not_called_null():
    Y = wigner(500, "sech").observed
    assert detect(Y, "pca", 500)
    with pytest.raises(SymnefError, match="flattens"):
        detect(Y, "tpca", 500)


def test_one_stray_entry():
    Y = wigner(0, "sech").observed.copy()
    Y[3, 7] = Y[7, 3] = 50
    with pytest.raises(UndecidedError, match="one entry"):
        detect(Y, "pca", 1.5)
    assert "heavy tails" in detect(Y, "explore", 1.5).note
    with pytest.raises(NoSignalError, match="heavy tails"):
        recover(Y)


def test_counts_must_be_centred_first():
    drawn = sample("sbm", subs={"n": 300, "a": 120, "b": 30}, seed=0)
    with pytest.raises(SymnefError, match="subtract the null mean"):
        recover(drawn.observed)
    assert matrix_error(recover(drawn.observed - 1 / 4).m, drawn.labels) < 0.05


@given(SEEDS, st.sampled_from([MeanField, Tap]))
def test_free_energies_and_their_derivatives(seed, kind):
    random, n, lamda = np.random.default_rng(seed), 6, 1.3
    M, m = symmetric(n, random), random.uniform(-0.9, 0.9, n)
    F = kind(M, lamda)
    point, p = F.at(m), (1 + m) / 2
    value = -lamda / 2 * m @ M @ m + np.sum(p * np.log(p) + (1 - p) * np.log(1 - p))
    value -= n * lamda**2 / 4 * (1 - m @ m / n) ** 2 if kind is Tap else 0
    assert point.value == pytest.approx(value)
    pairs = [(F.at(m + step), F.at(m - step)) for step in 1e-6 * np.eye(n)]
    assert point.gradient == pytest.approx([(a.value - b.value) / 2e-6 for a, b in pairs], abs=1e-6)
    H = np.array([(a.gradient - b.gradient) / 2e-6 for a, b in pairs])
    assert point.hessian @ np.eye(n) == pytest.approx(H, abs=1e-6)
    S = np.diag(np.sqrt(1 - m**2))
    assert point.curvature() == pytest.approx(np.linalg.eigvalsh(S @ H @ S)[0], abs=1e-6)


@given(SEEDS)
def test_matrix_error_is_the_frobenius_distance(seed):
    m, s = np.random.default_rng(seed).normal(size=(2, 9))
    s = np.sign(s)
    assert matrix_error(m, s) == pytest.approx(np.mean((np.outer(m, m) - np.outer(s, s)) ** 2))


@pytest.mark.parametrize("method", METHODS)
def test_recovery_at_any_scale(method):
    drawn = wigner(2)
    found = recover(drawn.observed, method)
    assert found.lamda == pytest.approx(2, abs=0.2)
    assert matrix_error(found.m, drawn.labels) < (0.5 if method == "pca" else 0.25)
    for scale in (1 / 20, 1e9):
        assert recover(drawn.observed * scale, method).m == pytest.approx(found.m, abs=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_a_signal_that_saturates_tanh(method):
    s = wigner(2).labels
    for Y in (wigner(300).observed, np.outer(s, s)):
        assert matrix_error(recover(Y, method).m, s) < 1e-4


@pytest.mark.parametrize("method", METHODS)
def test_no_signal(method):
    for Y, lamda in [(wigner(0).observed, None), (wigner(0).observed, 2), (np.zeros((9, 9)), 2)]:
        with pytest.raises(NoSignalError):
            recover(Y, method, lamda)
    with pytest.raises(NoSignalError, match="1 or less"):
        recover(wigner(2).observed, method, 0.9)


def test_no_convergence():
    with pytest.raises(UndecidedError, match="did not converge in 3 steps"):
        recover(wigner(2).observed, "amp", max_steps=3)


def test_descent_never_rises_even_with_a_step_that_is_too_long():
    start = next(Synchronization(wigner(1.5).observed).amp())
    points = list(islice(start.energy.descent(start, step=4), 300))
    assert all(b.value <= a.value + 1e-9 for a, b in pairwise(points))
    assert np.abs(points[-1].gradient).max() < 1e-3


def test_amp_and_tap_reach_their_predictions():
    runs = demonstrations.synchronization(1000, 1.5, range(20))
    g = [state.snr for state in state_evolution(1.5, demonstrations.STEPS - 1)]
    assert runs["mean"].mean(axis=0) == pytest.approx(g, abs=0.12)
    assert runs["variance"].mean(axis=0) == pytest.approx(g, abs=0.12)
    for method in ("amp", "tap"):
        assert runs[method].mean() == pytest.approx(float(mmse(1.5).mmse), abs=0.05)
        assert (runs["mean-field"] > runs[method]).all()
    assert (runs["curvature"] > 0).all()
    assert runs["rates"].max() < 0.99


@pytest.mark.parametrize("lamda", [0.4, 0.6, 0.9])
def test_zero_is_a_saddle_of_mean_field_above_one_half(lamda):
    naive, tap = demonstrations.curvatures_at_zero(500, lamda, 0)
    assert naive == pytest.approx(1 - 2 * lamda, abs=0.05)
    assert tap > 0


def test_tpca_has_the_wider_gap():
    found = demonstrations.spectral_tests(700, 1.1, range(10))
    gaps = {test: np.diff(results[:, :, 0]).mean() for test, results in found.items()}
    assert gaps["tpca"] == pytest.approx(demonstrations.predicted_gap("tpca", 1.1), abs=0.03)
    assert gaps["tpca"] > gaps["pca"]


@pytest.mark.parametrize("alpha", [1.5, 2.9, 6, 40])
def test_explore_rejects_heavy_tails(alpha):
    verdicts = demonstrations.exploration(200, 1.1, alpha, range(8))["heavy"]
    assert verdicts and not any(verdicts)
