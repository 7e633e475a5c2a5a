"""Recurrences of sums. symnef's time includes the initial values and the kernel's check."""

from collections.abc import Callable
from typing import Any

from benchmarks.harness import Call, Maxima, Workload

POINT = {"n": 11, "x": 3, "a": 5, "b": 7}
SUMMANDS = [
    *(f"binomial(n, j)^{p}" for p in (5, 6, 7, 8)),
    "binomial(n, j)^4*x^j",
    "binomial(n, j)^5*x^j",
    "binomial(n, j)^3*binomial(a + j, j)",
    "binomial(n, j)^2*binomial(a + j, j)*binomial(b + j, j)*x^j",
    "binomial(n, j)^4*binomial(n + j, j)^2",
    "binomial(n, j)^2*binomial(2*j, j)^2*binomial(2*n - 2*j, n - j)",
    "binomial(n, j)^2*binomial(2*n + j, j)*binomial(2*j, j)",
    "(-1)^j*binomial(2*n, j)^5",
]


def ours(summand: str) -> Call:
    """The digest is the first coefficient over the last, at one point."""

    def prepare() -> Callable[[], Any]:
        from symnef import exact_value, recurrence

        exact_value("1")  # it loads the grammar, as Maxima loads its package before it is timed
        last = "2*n" if "(2*n, j)" in summand else "n"
        return lambda: recurrence(f"sum({summand}, j, 0, {last})", "n")

    def digest(found: Any) -> Any:
        ratio = found.coefficients[0] / found.coefficients[-1]
        return ratio.subs({x: POINT[x.name] for x in ratio.free_symbols})

    return Call(prepare, digest)


def peer(summand: str) -> Maxima:
    point = ", ".join(f"{name} = {value}" for name, value in POINT.items())
    digest = f"subst([{point}], first(result[1][2])/last(result[1][2]))"
    return Maxima(f"Zeilberger({summand}, j, n)", digest, "zeilberger")


WORKLOADS = [
    Workload("Apéry's sum", ours("binomial(n, j)^2*binomial(n + j, j)^2"), within=0.2),
    *(Workload(f"`{x}`", ours(x), peer(x), target=2) for x in SUMMANDS),
]
