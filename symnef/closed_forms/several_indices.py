"""Candidates for an expression in several indices: one hypergeometric term, or a few diagonals."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from math import comb
from random import Random

from sympy import Expr, S

from symnef.closed_forms.hypergeometric import NoTerm
from symnef.closed_forms.mending import value_at
from symnef.closed_forms.samples import Point, Samples, index
from symnef.closed_forms.writing import written_term
from symnef.kernel.elementary import ZERO
from symnef.kernel.rational import Value, Variable
from symnef.proving.guessing import related
from symnef.terms.tree import Term

_SIDE, _MAX_DIAGONALS, _MAX_DEGREE, _MAX_POINTS, _MAX_INDICES = 6, 5, 5, 90, 4


def _value(samples: Samples, term: Term, point: Point) -> Value:
    return value_at(samples, term, point) or ZERO


def diagonals(samples: Samples, term: Term) -> list[int] | None:
    """The differences of the two indices at which the term is not 0, if they are few."""
    (k, l), found = samples.indices, set[int]()
    for a, b in product(range(_SIDE), repeat=2):
        found |= {a - b} if _value(samples, term, {k: a, l: b}) else set()
        if len(found) > _MAX_DIAGONALS or _SIDE - 2 in map(abs, found):
            return None
    return sorted(found)


def hypergeometric(samples: Samples, term: Term) -> Iterator[Expr]:
    for degree in range(1, _MAX_DEGREE + 1):
        count = 2 * comb(degree + len(samples.indices), degree) + 4
        if count > _MAX_POINTS or len(samples.indices) > _MAX_INDICES:
            return
        grid = [*product(range(1, 2 * degree + 6), repeat=len(samples.indices))]
        Random(0).shuffle(grid)
        points = [dict(zip(samples.indices, x, strict=True)) for x in grid]
        ratios: dict[Variable, Value] = {}
        for n in samples.indices:
            if (ratio := _ratio(samples, term, points, n, count)) is None:
                break
            ratios[index(n)] = ratio
        else:
            regular = (x for x in points if min(x.values()) > 2 and _value(samples, term, x))
            if point := next(regular, None):
                with suppress(NoTerm):
                    yield written_term(samples, ratios, point, samples.at(term, point), None)
            return
        if not any(_value(samples, term, x) for x in points):
            yield S.Zero
            return


def _ratio(
    samples: Samples, term: Term, points: list[dict[str, int]], n: str, count: int
) -> Value | None:
    columns: list[list[Value]] = [[], []]
    used = []
    for point in points:
        pair = [_value(samples, term, x) for x in (point | {n: point[n] + 1}, point)]
        if all(pair):
            used.append({index(x): i for x, i in point.items()})
            columns = [[*column, x] for column, x in zip(columns, pair, strict=True)]
        if len(used) == count:
            break
    found = related(columns, used, 4)
    return -found[1].over(found[0]) if found and found[1] else None
