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
VANDERMONDE = "sum(binomial(k, i)*binomial(l, j-i), i, 0, j) = binomial(k+l, j)"
SUPERMULTIPLICATIVE = "a_hat(k+l+j) >= a_hat(k)*a_hat(l)*a_hat(j)"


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
        "check: recurrence, numeric, K = 1200",
        typed(RECURRENCE, 1200, m="7/2", mu="5/3"),
        Gp(f"recurrence_check(1200, {GP_NEGATIVE_BINOMIAL}, 21)"),
        target=2,
    ),
    Workload(
        "check: orthogonality, symbolic, K = 200",
        typed(ORTHOGONALITY, 200),
        Gp("gram_check(200)"),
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
        "symnef check: Vandermonde, K = 30",
        Command(f"check '{VANDERMONDE}' --order 30"),
        within=1.5,
    ),
    Workload(
        "symnef check: a_hat in three indices, gamma, K = 30",
        Command(f"check '{SUPERMULTIPLICATIVE}' --family gamma --order 30"),
        within=5,
    ),
    Workload(
        "symnef eval: coefficient 1001 of tan", Command("eval 'coeff(tan(t), t, 1001)'"), within=1
    ),
    Workload("symnef eval: log(2^30000 + 1)", Command("eval 'log(2^30000 + 1)'"), within=1),
    Workload(
        "symnef check --file, 200 statements",
        Command("check --file draft.txt", write_draft),
        within=10,
        long=True,
    ),
]
