"""What binds a name, and the norms of a model. Their places are those of the term."""

from collections.abc import Callable

import sympy
from sympy import Basic, Expr, Tuple

from symnef.definitions.nodes import Coefficient
from symnef.definitions.record import Definition
from symnef.families.family import Family
from symnef.kernel.session import Term as KernelTerm


def _over(operator: type[Expr]) -> Callable[..., Expr]:
    def node(_: Family | None, body: Expr, *limits: Basic) -> Expr:
        # The constructor would simplify the body.
        found = Expr.__new__(operator, body, Tuple(*limits))
        found.is_commutative = True  # pyright: ignore[reportAttributeAccessIssue]
        return found

    return node


def _derivative(_: Family | None, body: Expr, variable: Expr, times: Expr = sympy.S.One) -> Expr:
    # The constructor would put a nested derivative's variables in its own order.
    return Expr.__new__(sympy.Derivative, body, Tuple(variable, times))


def _from_first_value(n: str, rule: KernelTerm, first: KernelTerm, k: KernelTerm) -> KernelTerm:
    """The kernel's sequences are 0 before their first value, where a user's have none."""
    return ["when", k, ["sequence", n, rule, first, k], ["pow", 0, -1]]


DEFINITIONS = [
    Definition(
        "sum",
        "expr, j, lo, hi",
        r"\sum_{#2=#3}^{#4} #1",
        elsewhere="sum add summation",
        is_reserved=True,
        degrees=(1, 2),
        variable=1,
        node=_over(sympy.Sum),
    ),
    Definition(
        "prod",
        "expr, j, lo, hi",
        r"\prod_{#2=#3}^{#4} #1",
        elsewhere="prod product mul",
        is_reserved=True,
        degrees=(1, 2),
        variable=1,
        node=_over(sympy.Product),
    ),
    Definition("series", degrees=(1,)),
    Definition("defined_with", formula=lambda _, value, part: value, kernel=lambda value, _: value),
    Definition(
        "integrate",
        "expr, x, lo, hi",
        r"\int_{#3}^{#4} #1 \, d#2",
        elsewhere="int integral integrate intnum quad",
        variable=1,
        node=_over(sympy.Integral),
    ),
    Definition(
        "diff",
        "expr, y[, times]",
        r"\frac{\partial}{\partial #2} #1",
        elsewhere="deriv derivn derivative",
        is_reserved=True,
        degrees=(1,),
        variable=1,
        node=_derivative,
    ),
    Definition(
        "coeff",
        "expr, t, k",
        r"[#2^{#3}] #1",
        elsewhere="coefficient seriescoefficient polcoef polcoeff coeftayl",
        is_reserved=True,
        degrees=(1,),
        variable=1,
        node=lambda _, *arguments: Coefficient(*arguments),
    ),
    Definition("sequence", degrees=(2,), kernel=_from_first_value),
    Definition("norm", "D", r"\|L^{\le #1}\|^2", is_reserved=True, degrees=(0,)),
    Definition("part", "d", r"\|L^{= #1}\|^2", is_reserved=True, degrees=(0,)),
]
