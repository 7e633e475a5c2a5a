"""Whole commands on a matrix of 4000 rows, beside one full eigendecomposition of it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.harness import Call, Command, Workload

N = 4000
THREE_COPIES = 3 * 8 * N**2 / 2**20


def _matrix(family: str, lamda: str) -> Any:
    from symnef.experiments.sampling import sample

    return sample("wigner", family=family, subs={"n": N, "lambda": lamda}, seed=1).observed


def _save(family: str, lamda: str, folder: Path) -> None:
    import numpy as np

    np.save(folder / "y.npy", _matrix(family, lamda))


def _eigh(family: str, lamda: str) -> Callable[[], Any]:
    import numpy as np

    return partial(np.linalg.eigh, _matrix(family, lamda))


def _beside_eigh(command: str, options: str, family: str, lamda: str) -> Workload:
    drawn = "null" if lamda == "0" else f"lambda = {lamda}"
    return Workload(
        f"{command} {' '.join(options.split()[:2])}, n = {N}, {family}, {drawn}",
        Command(f"{command} y.npy {options}", partial(_save, family, lamda)),
        Call(partial(_eigh, family, lamda), label="numpy.linalg.eigh"),
        target=4,
        megabytes=THREE_COPIES,
    )


WORKLOADS = [
    _beside_eigh("detect", "--test pca --set lambda=3/2", "gaussian", "3/2"),
    # With no outlier, Lanczos iteration has the most to do.
    _beside_eigh("detect", "--test tpca --set lambda=1.1", "sech", "0"),
    _beside_eigh("detect", "--test explore --set lambda=1.1", "sech", "1.1"),
    *(
        _beside_eigh("recover", f"--method {method} -o m.npy", "gaussian", "3/2")
        for method in ("amp", "tap", "mean-field")
    ),
    Workload("mmse 3/2 --digits 1000", Command("mmse 3/2 --digits 1000")),
]
