"""Moments of the statistics where there are many counts, at a cost that is free of n.

A product of statistics is a sum of terms that each involve J vertices at most. Vertices are
exchangeable, so its mean on n vertices is a polynomial of degree J in n, and is interpolated from
its means on the first 0, 1, ..., J of them. Those are finite sums over tables of counts, built
one vertex at a time. Tables that a symmetry of the labels maps to each other are merged.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations_with_replacement, zip_longest
from math import comb, factorial, prod
from operator import mul

from symnef.exact.fields import Field
from symnef.exact.polynomials import Scalar
from symnef.lowdegree.pairs import Pairs, binomial_of
from symnef.lowdegree.scalar_arithmetic import Whole, common_denominator, from_whole
from symnef.lowdegree.statistics import Statistics
from symnef.runtime.progress import tracked

CountTable = tuple[int, ...]


def _blocks(pairs: Pairs) -> list[list[int]]:
    """The places of labels, in groups within which any two can be swapped with no effect."""
    prior, labels = pairs.prior, pairs.labels

    def can_swap(s: int, t: int) -> bool:
        swap = {s: t, t: s}
        return prior.shares[s] == prior.shares[t] and all(
            x == prior.spike([swap.get(label, label) for label in together])
            for together, x in prior.signal.items()
        )

    blocks: list[list[int]] = []
    for place, label in enumerate(labels):
        home = next((block for block in blocks if can_swap(labels[block[0]], label)), [])
        if not home:
            blocks.append(home)
        home.append(place)
    return blocks


def _sorted_within(blocks: list[list[int]], rows: list[CountTable]) -> list[CountTable]:
    for block in blocks:
        ordered = sorted(((sorted(rows[s]), rows[s]) for s in block), reverse=True)
        for s, (_, row) in zip(block, ordered, strict=True):
            rows[s] = row
    return rows


class ManyCounts:
    """The law of the table of counts on the first few vertices."""

    def __init__(self, pairs: Pairs, statistics: Statistics, field: Field) -> None:
        self.pairs, self.statistics, self.field = pairs, statistics, field
        self.n, self.side = field.convert(pairs.prior.vertices), len(pairs.labels)
        self.blocks = _blocks(pairs) if len(pairs.classes) == self.side**2 else []
        self.symmetries = prod(factorial(len(block)) for block in self.blocks)
        shares = list(map(field.convert, pairs.shares)) if pairs.is_fixed else pairs.chances(field)
        self.unit = common_denominator(shares)
        self.shares = [share.numerator * (self.unit // share.denominator) for share in shares]
        self.is_centered = not pairs.is_fixed and self._is_centered(shares)

    def _is_centered(self, chances: Sequence[Scalar]) -> bool:
        """Whether a term is 0 on average once one of its vertices is met by degree 1 only."""
        pairs, statistics = self.pairs, self.statistics
        rests = combinations_with_replacement(range(len(chances)), pairs.arity - 1)
        return not any(
            sum(p * column[pairs.kinds[tuple(sorted((c, *rest)))]] for c, p in enumerate(chances))
            for rest in rests
            for column, valuation in zip(statistics.columns, statistics.valuations, strict=True)
            if valuation == 1
        )

    def vertices(self, degree: int) -> int:
        """J, the most vertices that a term of this degree involves."""
        most, n = self.pairs.arity * degree // (1 + self.is_centered), self.pairs.prior.vertices
        return min(most, int(n)) if n.is_Integer else most

    def tables(self, degree: int) -> int:
        """About how many tables are held at once."""
        J = self.vertices(degree)
        every = comb(J + len(self.pairs.classes) - 1, J)
        rigid = 8 * every // self.symmetries**2
        return min(every, rigid + min(4 ** min(J, 99), every // self.symmetries))

    def _tidy(self, table: CountTable) -> CountTable:
        """One table for most of those that swaps of labels make of this one."""
        k = self.side
        rows = _sorted_within(self.blocks, [table[s : s + k] for s in range(0, k * k, k)])
        rows = _sorted_within(self.blocks, list(zip(*rows, strict=True)))
        rows = _sorted_within(self.blocks, list(zip(*rows, strict=True)))
        return tuple(chain.from_iterable(rows))

    def _moves(self, table: CountTable) -> Iterator[tuple[int, Whole]]:
        """Each class that the next vertex may have, with a multiple of its chance."""
        if not self.pairs.is_fixed and self.symmetries == 1:
            yield from enumerate(self.shares)
            return
        k, sides = self.side, []
        rows = [table[s : s + k] for s in range(0, k * k, k)]
        for lines in (rows, list(zip(*rows, strict=True))):
            alike: dict[
                tuple[int, CountTable], list[int]
            ] = {}  # equal lines of one block lead to alike tables
            for b, block in enumerate(self.blocks):
                for s in block:
                    alike.setdefault((b, lines[s]), []).append(s)
            sides.append([(same[0], len(same), sum(line)) for (_, line), same in alike.items()])
        for s, row_copies, in_row in sides[0]:
            for t, column_copies, in_column in sides[1]:
                if not self.pairs.is_fixed:
                    chance = self.shares[s * k + t]
                else:
                    chance = self.shares[s] - self.unit * in_row
                    chance *= self.shares[t] - self.unit * in_column
                if chance:
                    yield s * k + t, chance * (row_copies * column_copies)

    def _grown(self, law: dict[CountTable, Whole]) -> dict[CountTable, Whole]:
        grown: dict[CountTable, Whole] = {}
        for table, weight in law.items():
            for c, chance in self._moves(table):
                larger = (*table[:c], table[c] + 1, *table[c + 1 :])
                if self.symmetries > 1:
                    larger = self._tidy(larger)
                grown[larger] = grown.get(larger, 0) + weight * chance
        return grown

    def _sums(self, law: dict[CountTable, Whole], degree: int) -> list[Whole | int]:
        tally: dict[CountTable, Whole] = {}
        for table, weight in law.items():
            values = tuple(self.statistics.at(self.pairs.observations(table)))
            tally[values] = tally.get(values, 0) + weight
        columns = list(zip(*tally, strict=True))
        rows = self.statistics.walk(
            list(tally.values()), lambda row, a, *_: list(map(mul, row, columns[a])), degree
        )
        return [sum(row) for row in rows]

    def moments(self, degree: int) -> tuple[list[Scalar], Scalar]:
        """The moments in the order of `statistics.walk`, times a common denominator, and that."""
        field, n, J = self.field, self.n, self.vertices(degree)
        unit, mass = from_whole(field, self.unit), field.one
        shares = []
        for i in range(J + 1):  # Lagrange's weight of i vertices, over the mass of their law
            shares.append(binomial_of(n, i) * binomial_of(J - n, J - i) / mass)
            mass = mass * ((unit * (n - i)) ** 2 if self.pairs.is_fixed else unit)
        lower = from_whole(field, common_denominator(shares))
        law, sums = {(0,) * len(self.pairs.classes): field.one.numerator}, []
        for i, share in enumerate(tracked(shares, "vertices", J + 1)):
            law = self._grown(law) if i else law
            if share:
                whole, more = (share * lower).numerator, self._sums(law, degree)
                sums = [old + whole * new for old, new in zip_longest(sums, more, fillvalue=0)]
        return [from_whole(field, total) for total in sums], lower
