"""Seeded runs that set the algorithms beside their predictions.

    python -m benchmarks.demonstrations [N]

N is 4000 by default, and the seeds are 0 to 9. The tests run the same functions at a smaller N.
"""

import sys
from collections.abc import Iterable
from itertools import islice
from math import sqrt
from typing import Any

import numpy as np

from symnef import Model
from symnef.experiments.detection import SECH_CRITICAL, detect
from symnef.experiments.free_energy import MeanField, Tap
from symnef.experiments.observation import Observation
from symnef.experiments.recovery import METHODS, Synchronization, matrix_error, recover
from symnef.experiments.sampling import sample
from symnef.lowdegree import outliers
from symnef.lowdegree.mmse import mmse
from symnef.lowdegree.state_evolution import state_evolution

STEPS = 8


def synchronization(n: int, lamda: float, seeds: Iterable[int]) -> dict[str, np.ndarray]:
    """For each seed: the mean and variance of s h_t, each method's error, and TAP's descent."""
    runs = []
    for seed in seeds:
        drawn = sample("wigner", subs={"n": n, "lambda": lamda}, seed=seed)
        Y, s = Observation(drawn.observed), drawn.labels
        problem = Synchronization(Y, lamda)
        points = list(islice(problem.amp(), STEPS))
        fields = np.array([point.h * s for point in points])
        # From a few rounds of AMP, descent alone has all the way to go.
        descent = list(islice(points[3].energy.descent(points[3]), 81))
        sizes = [np.linalg.norm(point.gradient) for point in descent[20::20]]
        runs.append(
            {
                "mean": np.abs(fields.mean(axis=1)),
                "variance": fields.var(axis=1),
                "rates": np.exp(np.diff(np.log(sizes)) / 20),
                "curvature": descent[-1].curvature(),
            }
            | {method: matrix_error(recover(Y, method).m, s) for method in METHODS}
        )
    return {key: np.array([run[key] for run in runs]) for key in runs[0]}


def curvatures_at_zero(n: int, lamda: float, seed: int) -> tuple[float, float]:
    """The least eigenvalue of the Hessian at m = 0, of mean field and of TAP."""
    Y = Observation(sample("wigner", subs={"n": n, "lambda": lamda}, seed=seed).observed)
    naive, tap = (F(Y, lamda, 1 / sqrt(n)).at(np.zeros(n)).curvature() for F in (MeanField, Tap))
    return naive, tap


def spectral_tests(n: int, lamda: float, seeds: Iterable[int]) -> dict[str, np.ndarray]:
    """For each test and seed, in sech noise: its statistic and verdict, null and then planted."""
    found: dict[str, list[Any]] = {"pca": [], "tpca": []}
    model = Model.load("wigner", family="sech", subs={"n": n, "lambda": lamda})
    for seed in seeds:
        for null in (True, False):
            Y = Observation(sample(model, null=null, seed=seed).observed)
            for test, results in found.items():
                result = detect(Y, test, lamda)
                results.append((result.statistic, result.planted))
    return {test: np.reshape(results, (-1, 2, 2)) for test, results in found.items()}


def predicted_gap(test: str, lamda: float) -> float:
    """The limit of the planted statistic, less that of the null."""
    L = SECH_CRITICAL if test == "tpca" else 1
    return outliers.planted_eigenvalue(lamda, L) - outliers.null_edge(L)


def exploration(n: int, lamda: float, alpha: float, seeds: Iterable[int]) -> dict[str, list[bool]]:
    """The verdicts of `explore` on the mixed model's null law, by the noise that was drawn."""
    verdicts: dict[str, list[bool]] = {"heavy": [], "sech": []}
    for seed in seeds:
        drawn = sample("mixed", subs={"n": n, "alpha": alpha}, null=True, seed=seed)
        verdicts[drawn.noise].append(detect(drawn.observed, "explore", lamda).planted)
    return verdicts


def main(n: int = 4000) -> None:
    seeds = range(10)
    np.set_printoptions(precision=3, floatmode="fixed", linewidth=100)
    runs = synchronization(n, 1.5, seeds)
    g = np.array([state.snr for state in state_evolution(1.5, STEPS - 1)])
    print(f"n = {n}, lambda = 3/2\nstate evolution  {g}")
    for key in ("mean", "variance"):
        strays = np.abs(runs[key] - g).max(axis=1)
        print(f"AMP's {key:10} {runs[key].mean(axis=0)}; each run's worst step {strays}")
    print(f"MMSE {mmse(1.5, 4).mmse}")
    for method in METHODS:
        print(f"{method:10} {runs[method].mean():.4f} {runs[method]}")
    print(f"TAP's curvature at its minimiser {runs['curvature']}")
    print(f"descent's rate in steps 20-40, 40-60, 60-80, for each seed\n{runs['rates'].T}")
    for lamda in (0.4, 0.6, 0.75, 0.9):
        naive, tap = curvatures_at_zero(n, lamda, 0)
        print(f"lambda = {lamda}: curvature at 0 is {naive:.3f} for mean field, {tap:.3f} for TAP")
    for test, results in spectral_tests(n, 1.1, seeds).items():
        (null, alarms), (planted, hits) = results.mean(axis=0)
        print(
            f"{test}: null {null:.4f}, planted {planted:.4f}, gap {planted - null:.4f} against "
            f"{predicted_gap(test, 1.1):.4f}; says planted on {alarms:.0%} and {hits:.0%}"
        )
    for noise, verdicts in exploration(n, 1.1, 3, seeds).items():
        print(f"explore says planted on {sum(verdicts)} of {len(verdicts)} with {noise} null noise")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
