"""The law of the counts on a given number of vertices, listed along straight lines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product
from math import comb, prod
from typing import TypeVar

from flint import fmpq_poly
from sympy import Expr

from symnef.exact.fields import Field
from symnef.exact.products import in_factors
from symnef.lowdegree.channels import Tally
from symnef.lowdegree.pairs import Pairs, Side
from symnef.models.spiked import symbols_in
from symnef.runtime.errors import SymnefError, TooLargeError
from symnef.runtime.progress import tracked

Place = TypeVar("Place", int, fmpq_poly)

MAX_LINES = 200_000
MAX_TABLES = 2_000_000
# The chances of all tables of an exact sum may have this many bits together.
MAX_CHANCE_BITS = 2**32


@dataclass(frozen=True)
class CountLine:
    """The counts start + c direction, for c in range(length)."""

    start: tuple[int, ...]
    length: int


def _compositions(total: int, size: int) -> Iterator[CountLine]:
    stack: list[tuple[tuple[int, ...], int, int]] = [((), total, 0)]
    while stack:
        head, left, count = stack.pop()
        if len(head) + 2 >= size:
            yield CountLine((*head, 0, left), left + 1) if size > 1 else CountLine((left,), 1)
        elif count <= left:
            stack += [(head, left, count + 1), ((*head, count), left - count, 0)]


def _tables(margins: Sequence[int]) -> Iterator[CountLine]:
    """Square tables with these sums of rows and columns. A line moves the last 2 by 2 corner."""
    k = len(margins)
    stack = [((), tuple(margins), tuple(margins), 0)]
    while stack:
        head, rows, columns, least = stack.pop()
        s, t = divmod(len(head), k)
        low, high = max(least, rows[s] - sum(columns[t + 1 :])), min(rows[s], columns[t])
        if k == 1:
            yield CountLine((high,), 1)
        elif s == t == k - 2:
            last = (*columns[:t], columns[t] - low, columns[-1] - rows[s] + low)
            yield CountLine((*head, low, rows[s] - low, *last), high - low + 1)
        elif low <= high:
            less = (*rows[:s], rows[s] - low, *rows[s + 1 :])
            rest = (*columns[:t], columns[t] - low, *columns[t + 1 :])
            stack += [(head, rows, columns, low + 1), ((*head, low), less, rest, 0)]


def _multinomial(counts: Sequence[int]) -> int:
    return prod(comb(sum(counts[: c + 1]), count) for c, count in enumerate(counts))


def _lines(side: Side) -> Iterator[CountLine]:
    vertices, *margins = map(int, side.numbers)
    return _tables(margins) if side.is_fixed else _compositions(vertices, len(side.classes))


def _direction(side: Side) -> list[int]:
    size, k = len(side.classes), len(side.labels)
    moved = {size - 2: 1, size - 1: -1}
    if side.is_fixed:
        moved = {size - k - 2: 1, size - k - 1: -1, size - 2: -1, size - 1: 1}
    return [moved.get(c, 0) if size > 1 else 0 for c in range(size)]


def _points(side: Side) -> Iterator[CountLine]:
    """Each table as a line of its own."""
    direction = _direction(side)
    for line in _lines(side):
        for c in range(line.length):
            yield CountLine(tuple(x + c * d for x, d in zip(line.start, direction, strict=True)), 1)


class Counts:
    """Every table of counts that two draws of listed labels can give.

    The lines move the counts of one kind of vertex, the largest that has several tables.
    """

    def __init__(self, pairs: Pairs) -> None:
        self.pairs, sides = pairs, pairs.sides
        if unset := sorted({s.name for side in sides for s in symbols_in(*side.numbers)}):
            raise SymnefError(
                f"without a total degree the norm is a sum whose length depends on "
                f"{' and '.join(unset)}; set a number, or give a total degree, or take the limit"
            )
        self.vertices = sum(int(side.kind.count) for side in sides)
        moving = max(sides, key=lambda side: int(side.kind.count) * bool(side.freedom))
        each = [list(islice((_lines if x is moving else _points)(x), MAX_LINES + 1)) for x in sides]
        if prod(map(len, each)) > MAX_LINES:
            raise self.too_many()
        self.lines = [
            CountLine(sum((x.start for x in parts), ()), max(x.length for x in parts))
            for parts in product(*each)
        ]
        self.direction = [step * (side is moving) for side in sides for step in _direction(side)]

    def too_many(self, advice: str = "") -> TooLargeError:
        """The error for a sum with too many terms."""
        return TooLargeError(
            f"on {self.vertices} vertices the sum over the labels has too many terms; "
            f"{advice}use fewer vertices, or give a total degree"
        )

    def at(self, line: CountLine, c: Place) -> list[Place]:
        """The counts at a place on a line, or as polynomials in the place."""
        return [start + c * step for start, step in zip(line.start, self.direction, strict=True)]

    def _tally(self, counts: Sequence[int]) -> Tally:
        return tuple(sorted(self.pairs.observations(counts).items()))

    def ends(self) -> Iterator[Tally]:
        """The kinds of observation at both ends of each line."""
        return (self._tally(self.at(line, c)) for line in self.lines for c in (0, line.length - 1))

    def law(self) -> dict[Tally, Expr]:
        """The chance of each multiset of kinds."""
        sides, tables = self.pairs.sides, sum(line.length for line in self.lines)
        margins = [list(map(int, side.shares)) for side in sides if side.is_fixed]
        random = self.vertices - sum(map(max, margins))
        if tables > MAX_TABLES or tables * random * self.vertices.bit_length() > MAX_CHANCE_BITS:
            raise self.too_many("ask for digits, or ")
        field, sums = Field(self.pairs.model.shares), {}
        chances = [[] if side.is_fixed else side.chances(field) for side in sides]
        every = (self.at(line, c) for line in self.lines for c in range(line.length))
        for counts in tracked(every, "tables of counts", tables):
            ways = 1
            for side, own_chances in zip(sides, chances, strict=True):
                own, k = counts[side.start : side.places.stop], len(side.labels)
                if side.is_fixed:
                    ways *= prod(_multinomial(own[t::k]) for t in range(k))
                else:
                    ways *= prod(map(pow, own_chances, own)) * _multinomial(own)
            tally = self._tally(counts)
            sums[tally] = sums.get(tally, field.zero) + ways
        total = prod(map(_multinomial, margins))
        return {tally: in_factors(field, ways / total) for tally, ways in sums.items()}
