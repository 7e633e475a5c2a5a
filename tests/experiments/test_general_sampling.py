"""Samples of models with several kinds of vertex, blocks, or labels from a law."""

import numpy as np
import pytest

from symnef import Model
from symnef.experiments.sampling import sample


def test_each_block_has_its_signal_and_its_noise():
    drawn = sample("contextual", subs={"N": 300, "n": 200, "lambda": 30, "beta": 800}, seed=1)
    (X, A), (u, s) = drawn.arrays, drawn.all_labels
    assert X.shape == (300, 200)
    assert set(s) == {-1, 1}
    assert u.std() == pytest.approx(1, abs=0.15)
    assert (X - 2 * np.outer(u, s)).std() == pytest.approx(1, abs=0.02)
    assert (A == A.T).all()
    assert not A.diagonal().any()
    noise = (A - 30 * np.outer(s, s) / 200**0.5)[np.triu_indices(200, 1)]
    assert noise.std() == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("null", [False, True])
def test_the_diagonal_goes_into_its_matrix(null):
    (Y,) = sample("goe", subs={"n": 900, "lambda": 150}, seed=2, null=null).arrays
    assert Y.diagonal().mean() == pytest.approx(0 if null else 5, abs=0.2)
    assert Y.diagonal().var() == pytest.approx(2, abs=0.3)


def test_a_polynomial_signal_on_the_sphere():
    kinds = {"a": {"count": 5, "labels": {"law": "sphere"}}, "b": {"count": 3, "labels": [2, 3]}}
    blocks = [{"on": ["b", "a"], "signal": "1 + s1 s2^2 - s2"}, {"on": ["a"], "signal": "s1^3"}]
    model = Model(
        "gaussian", "kin", 0, vertices=kinds, observations=blocks, subs={"sigma2": "10^(-20)"}
    )
    drawn = sample(model, seed=3)
    (Y, y), (a, b) = drawn.arrays, drawn.all_labels
    assert a @ a == pytest.approx(5)
    assert np.allclose(Y, 1 + np.outer(b, a**2) - a)
    assert np.allclose(y, a**3)
