"""Norms of models with many labels, and norms by shape."""

from pathlib import Path

from benchmarks.harness import Command, Workload

_GROUPS = """
family = "bernoulli"
spiking = "kin"
null_mean = "(a + 5*b)/(6*n)"
prior.signal = "(b + (a - b)*delta(s1, s2))/n"
"""
_LEVELS = """
family = "gaussian"
spiking = "additive"
null_mean = 0
prior.signal = "lambda*s1*s2/sqrt(n)"
"""


def _save_models(folder: Path) -> None:
    """In each, the chance of a label is in proportion to it."""
    for name, head, k in (("groups", _GROUPS, 6), ("levels", _LEVELS, 10)):
        weights = [f"{2 * j}/{k * (k + 1)}" for j in range(1, k + 1)]
        prior = {"vertices": "n", "arity": 2, "labels": f"1..{k}", "weights": weights}
        lines = "".join(f"prior.{key} = {value!r}\n" for key, value in prior.items())
        (folder / f"{name}.toml").write_text(head + lines)


def _command(name: str, arguments: str, within: float) -> Workload:
    return Workload(f"norm {name}", Command(f"norm {arguments}", _save_models), within=within)


WORKLOADS = [
    _command(
        "of six unequal groups, n = 6000, D = 8",
        "groups.toml --degree 8 --set n=6000 --set a=5 --set b=1",
        5,
    ),
    _command("of ten labels, all symbolic, D = 8", "levels.toml --degree 8", 10),
    _command(
        "of ten labels, sech, n and lambda symbolic, D = 8",
        "levels.toml --degree 8 --family sech --set r=1",
        10,
    ),
    _command("by shape, dense-subgraph, D = 8", "dense-subgraph --degree 8 --by-shape", 5),
]
