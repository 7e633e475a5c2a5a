"""Typed statements. Each is checked at every index up to the order, and then proved."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.harness import Call, Command, Gp, Workload
from benchmarks.workloads.core import GP_NEGATIVE_BINOMIAL

RECURRENCE = "p(k+1, y) = (y - mu - k*diff(V(mu), mu))*p(k, y) - k*(1 + (k-1)*v2)*V(mu)*p(k-1, y)"
ORTHOGONALITY = "E[p(k, y)*p(l, y)] = delta(k, l)*a(k)*V(mu)^k"
ADDITION = "p(k, x + y) = sum(binomial(k, j)*tau(k-j, x)*p(j, y), j, 0, k)"
CHRISTOFFEL_DARBOUX = (
    "(x - y)*sum(p(j, x)*p(j, y)/(a(j)*V(mu)^j), j, 0, k)"
    " = (p(k+1, x)*p(k, y) - p(k, x)*p(k+1, y))/(a(k)*V(mu)^k)"
)
KIN = "E[p(k, y), x] = a_hat(k)*(x - mu)^k"


def typed(statement: str, order: int, **subs: str) -> Call:
    def prepare() -> Callable[[], Any]:
        from symnef import check

        return lambda: check(statement, "negative-binomial", order=order, subs=subs)

    return Call(prepare, lambda report: int(bool(report)))


def write_draft(folder: Path) -> None:
    """200 different statements, each for all six families."""
    statements = [RECURRENCE, ORTHOGONALITY, ADDITION, KIN, "E[p(k, x + y)] = tau(k, x)"]
    lines = (
        f"{n}*(" + s.replace(" = ", f") = {n}*(") + ")" for n in range(1, 41) for s in statements
    )
    (folder / "draft.txt").write_text("\n".join(lines))


WORKLOADS = [
    Workload(
        "check: recurrence, numeric, K = 500",
        typed(RECURRENCE, 500, m="7/2", mu="5/3"),
        Gp(f"recurrence_check(500, {GP_NEGATIVE_BINOMIAL}, 21)"),
        target=2,
    ),
    Workload(
        "check: orthogonality, symbolic, K = 30",
        typed(ORTHOGONALITY, 30),
        Gp("gram_check(30, mu, u + z*u^2)"),
        target=2,
    ),
    Workload(
        "symnef check: orthogonality, six families", Command(f"check '{ORTHOGONALITY}'"), within=2
    ),
    Workload(
        "symnef check: Christoffel-Darboux, six families",
        Command(f"check '{CHRISTOFFEL_DARBOUX}'"),
        within=2,
    ),
    Workload(
        "symnef check --file, 200 statements",
        Command("check --file draft.txt", write_draft),
        within=60,
    ),
]
