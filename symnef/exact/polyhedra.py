"""Convex sets that rational linear inequalities describe, of which some may be strict."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm
from typing import NamedTuple

# An affine function: the coefficient of each variable, and then the constant.
Form = tuple[Fraction, ...]


class Half(NamedTuple):
    """The points where the affine function `row` is positive, or else not negative."""

    row: tuple[int, ...]
    is_strict: bool

    @classmethod
    def of(cls, form: Iterable[Fraction], is_strict: bool) -> Half:
        """In lowest terms, so that equal half-spaces compare equal."""
        form = tuple(form)
        scale = lcm(*(x.denominator for x in form))
        row = [int(x * scale) for x in form]
        common = gcd(*row) or 1
        return cls(tuple(x // common for x in row), is_strict)

    @property
    def opposite(self) -> Half:
        """All other points."""
        return Half(tuple(-x for x in self.row), not self.is_strict)

    @property
    def closed(self) -> Half:
        """With its boundary."""
        return Half(self.row, False)

    @property
    def boundary(self) -> Polyhedron:
        """The points where the function is 0."""
        return self.closed, self.opposite.closed


# The points that lie in all of the half-spaces.
Polyhedron = tuple[Half, ...]


def is_empty(polyhedron: Iterable[Half]) -> bool:
    """Whether no point keeps all of the inequalities.

    >>> positive = Half((1, 0), True)
    >>> is_empty(positive.boundary), is_empty([positive, *positive.boundary])
    (False, True)
    """
    return _is_contradictory(frozenset(polyhedron))


@lru_cache(maxsize=1 << 14)
def _is_contradictory(halves: frozenset[Half]) -> bool:
    """By Motzkin's theorem: whether weights y >= 0 add the rows and 1 > 0 up to 0 > 0.

    The strict rows' weights must sum to 1. This is the first phase of the simplex method, by
    Bland's rule and in integers. The last row of the table is the sum of the slacks.
    """
    if not halves:
        return False
    width = len(next(iter(halves)).row)
    columns = [(*row, int(is_strict)) for row, is_strict in halves]
    columns += [(0,) * (width - 1) + (1, 1), (0,) * width + (1,)]
    table = [list(row) for row in zip(*columns, strict=True)]
    table.append(list(map(sum, columns)))
    basis, last = list(range(-width - 1, 0)), 1
    while table[-1][-1]:
        if (j := next((j for j, x in enumerate(table[-1][:-1]) if x > 0), None)) is None:
            return False
        rising = (i for i, row in enumerate(table[:-1]) if row[j] > 0)
        *_, i = min((Fraction(table[i][-1], table[i][j]), basis[i], i) for i in rising)
        chosen, pivot = table[i], table[i][j]
        for k, row in enumerate(table):
            if k != i:
                table[k] = [
                    (pivot * x - row[j] * y) // last for x, y in zip(row, chosen, strict=True)
                ]
        basis[i], last = j, pivot
    return True


def lies_in(polyhedron: Polyhedron, halves: Iterable[Half]) -> bool:
    """Whether each of its points keeps all of those inequalities."""
    return all(x in polyhedron or is_empty((*polyhedron, x.opposite)) for x in halves)


def irredundant(polyhedron: Polyhedron) -> Polyhedron:
    """The same set, with no inequality that the others imply. The earlier ones are preferred."""
    kept = tuple(dict.fromkeys(polyhedron))
    for half in reversed(kept):
        if lies_in(others := tuple(x for x in kept if x != half), [half]):
            kept = others
    return kept


def separating(
    inside: Sequence[Polyhedron], outside: Sequence[Polyhedron], preferred: Iterable[Half] = ()
) -> list[Polyhedron]:
    """A few polyhedra whose union holds all of `inside` and meets none of `outside`.

    Those two must be apart. A point of neither may fall on either side. No polyhedron of the
    answer can do without any of its inequalities, which are the `preferred` ones if those serve.

    >>> above = [Half((1, -k), True) for k in range(3)]
    >>> separating([(above[0], above[1].opposite), (above[1], above[2].opposite)], [(above[2],)])
    [(Half(row=(-1, 2), is_strict=False),)]
    """

    def is_clear(halves: Sequence[Half]) -> bool:
        return all(is_empty((*halves, *other)) for other in outside)

    own = [half for piece in inside for half in piece]
    own += [half.opposite for piece in outside for half in piece]
    candidates = list(dict.fromkeys([*preferred, *own, *(half.closed for half in own)]))
    around = {piece: {x for x in candidates if lies_in(piece, [x])} for piece in inside}
    found: dict[Polyhedron, set[Polyhedron]] = {}
    for piece in sorted(inside, key=lambda x: is_empty(Half(row, True) for row, _ in x)):
        if any(piece in held for held in found.values()):
            continue
        kept = [x for x in candidates if x in around[piece]]
        for other in inside:
            shared = [x for x in kept if x in around[other]]
            kept = shared if shared == kept or is_clear(shared) else kept
        for half in reversed(kept):
            others = [x for x in kept if x != half]
            kept = others if is_clear(others) else kept
        found[tuple(kept)] = {other for other in inside if around[other].issuperset(kept)}
    for polyhedron in reversed(list(found)):
        held = found.pop(polyhedron)
        if held.difference(*found.values()):
            found = {polyhedron: held, **found}
    return list(found)
