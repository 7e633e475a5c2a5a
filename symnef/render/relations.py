"""Conditions as cells: relations in mathematics, joined by words."""

from collections.abc import Iterable, Sequence

from sympy import And, Basic, Or
from sympy.core.relational import Relational

from symnef.render.cell_math import Math
from symnef.render.content import Cell
from symnef.render.latex_math import SIGNS


def in_words(relations: Iterable[Relational]) -> tuple[Cell, ...]:
    """The relations, with "and" between them."""
    cells: list[Cell] = []
    for x in sorted(relations, key=str):
        sign: str = x.rel_op.replace("==", "=")  # pyright: ignore[reportAttributeAccessIssue]
        cells += [" and ", x.lhs, " ", Math(sign, SIGNS.get(sign, sign)), " ", x.rhs]
    return tuple(cells[1:])


def holds_if(conditions: Sequence[Relational]) -> list[Cell]:
    """The note that gives the conditions of a result, if it has any."""
    return [("This holds if ", in_words(conditions), ".")] if conditions else []


def condition_in_words(condition: Basic) -> tuple[Cell, ...]:
    """Alternatives, each of which is some relations.

    >>> from sympy import Eq
    >>> from sympy.abc import a, b
    >>> from symnef.render.cell_math import plain
    >>> plain(condition_in_words((a > 0) & (b <= 1) | Eq(a, b)))
    'a > 0 and b <= 1, or a = b'
    """
    cells: list[Cell] = []
    for case in sorted(Or.make_args(condition), key=str):
        cells += [", or ", in_words(And.make_args(case))]
    return tuple(cells[1:])
