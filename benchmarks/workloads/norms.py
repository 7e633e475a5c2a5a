"""Low-degree norms: whole commands, and one model beside a program written for it alone."""

from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.harness import Call, Command, Gp, Workload

PRIME = 1000003


def _wigner() -> Callable[[], Any]:
    from symnef import Model

    model = Model.load("wigner", subs={"n": 10**6, "lambda": "9/10"})
    return lambda: model.squared_norm(degree=900)


def _save_atoms(folder: Path) -> None:
    random = Random(1)
    atoms = [[random.randint(1, 999) / 100 for _ in range(100)] for _ in range(100)]
    head = f'family = "gamma"\nspiking = "kin"\nset.alpha = 3\nprior.atoms = {atoms}\n'
    means = [x / 100 for x in random.sample(range(100, 1000), 100)]
    (folder / "atoms.toml").write_text(f"{head}null_mean = 5\n")
    (folder / "means.toml").write_text(f"{head}null_mean = {means}\n")


def _command(name: str, arguments: str, within: float) -> Workload:
    return Workload(f"norm {name}", Command(f"norm {arguments}"), within=within)


_LARGE, _SIGNAL = "--set n=10^6", "--set lambda=9/10"

WORKLOADS = [
    Workload(
        "squared_norm, wigner, n = 10^6, D = 900",
        Call(_wigner, digest=lambda norm: norm.p % PRIME),
        Gp("wigner_norm(10^6, 900, 9/10)", digest=f"numerator(result) % {PRIME}"),
        target=2,
    ),
    _command("wigner, n = 10^6, D = 100", f"wigner --degree 100 {_LARGE} {_SIGNAL}", 3),
    _command("wigner, n symbolic, D = 100", f"wigner --degree 100 {_SIGNAL}", 3),
    _command("sbm, n = 10^6, D = 120", f"sbm --degree 120 {_LARGE} --set a=7 --set b=2", 5),
    _command("clique, n = 10^6, D = 120", f"clique --degree 120 {_LARGE} --set size=900", 5),
    _command("sbm, all symbolic, D = 16", "sbm --degree 16", 5),
    _command("clique, all symbolic, D = 16", "clique --degree 16", 5),
    _command(
        "tensor-pca, n = 10^6, D = 100",
        f"tensor-pca --degree 100 {_LARGE} --set lambda=1/30000",
        5,
    ),
    _command(
        "sparse-pca, n = 10^6, D = 40",
        f"sparse-pca --degree 40 {_LARGE} {_SIGNAL} --set rho=1/10",
        5,
    ),
    _command("goe, all symbolic, D = 40", "goe --degree 40", 5),
    _command("wishart, all symbolic, D = 40", "wishart --degree 40", 5),
    _command("sbm, k = 3, all symbolic, D = 8", "sbm --degree 8 --set k=3", 15),
    _command(
        "wigner, sech, n = 10^6, entrywise degree 9, 20 digits",
        f"wigner --family sech --entrywise-degree 9 --digits 20 {_LARGE} {_SIGNAL}",
        5,
    ),
    Workload(
        "phase dense-subgraph, three exponents, D = 10",
        Command(
            "phase dense-subgraph --degree 10 --set rho=n^(g-1) --set p=n^(-a) --set q=n^(-b) "
            "--for 0<a<b"
        ),
        within=10,
    ),
    Workload(
        "norm of 100 atoms in 100 coordinates, D = 10",
        Command("norm atoms.toml --degree 10", _save_atoms),
        within=3,
    ),
    Workload(
        "the same with 100 different null means",
        Command("norm means.toml --degree 10", _save_atoms),
        within=3,
    ),
]
