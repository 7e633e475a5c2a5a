"""Moments of the statistics where there are many counts, at a cost that is free of n.

A product of statistics is a sum of terms that each involve J vertices at most. Vertices are
exchangeable, so its mean on n vertices is a polynomial of degree J in n, and is interpolated from
its means on the first 0, 1, ..., J of them. Those are finite sums over tables of counts, built
one vertex at a time. Tables that a symmetry of the labels maps to each other are merged. With
several kinds of vertex, the same is done in each of their numbers.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import chain, product, zip_longest
from math import comb, factorial, prod
from operator import mul

from symnef.exact.fields import Field
from symnef.exact.polynomials import Scalar
from symnef.lowdegree.pairs import Pairs, binomial_of, multisets
from symnef.lowdegree.scalar_arithmetic import Whole, common_denominator, from_whole
from symnef.lowdegree.statistics import Statistics
from symnef.runtime.progress import tracked

CountTable = tuple[int, ...]
Law = dict[CountTable, Whole]


def _groups(pairs: Pairs, k: int) -> list[list[int]]:
    """The places of a kind's labels, in groups within which any two can be swapped to no effect."""
    shares, labels = pairs.sides[k].kind.shares, pairs.sides[k].labels

    def can_swap(s: int, t: int) -> bool:
        swap = {(k, s): t, (k, t): s}
        return shares[s] == shares[t] and all(
            x == block.at([swap.get(slot, slot[1]) for slot in zip(block.on, index, strict=True)])
            for block, _ in pairs.blocks_on(k)
            for index, x in block.signal.items()
        )

    groups: list[list[int]] = []
    for place, label in enumerate(labels):
        home = next((group for group in groups if can_swap(labels[group[0]], label)), [])
        if not home:
            groups.append(home)
        home.append(place)
    return groups


def _sorted_within(groups: list[list[int]], rows: list[CountTable]) -> list[CountTable]:
    for group in groups:
        ordered = sorted(((sorted(rows[s]), rows[s]) for s in group), reverse=True)
        for s, (_, row) in zip(group, ordered, strict=True):
            rows[s] = row
    return rows


def _is_centered(pairs: Pairs, k: int, statistics: Statistics, chances: Sequence[Scalar]) -> bool:
    """Whether a term is 0 on average once a vertex of this kind is met by degree 1 only."""
    pools = [side.places for side in pairs.sides]
    weighted = list(zip(pools[k], chances, strict=True))
    return not any(
        sum(p * column[kinds[tuple(sorted((c, *rest)))]] for c, p in weighted)
        for block, kinds in zip(pairs.model.blocks, pairs.kinds, strict=True)
        if k in block.on
        for rest in multisets({**block.takes, k: block.takes[k] - 1}, pools)
        for column, valuation in zip(statistics.columns, statistics.valuations, strict=True)
        if valuation == 1
    )


class _Growth:
    """The law of the table of counts on the first few vertices of one kind."""

    def __init__(self, pairs: Pairs, k: int, statistics: Statistics, field: Field) -> None:
        own = pairs.sides[k]
        self.field, self.is_fixed, self.size = field, own.is_fixed, len(own.classes)
        self.count, self.side = own.kind.count, len(own.labels)
        self.arity = max(block.takes[k] for block, _ in pairs.blocks_on(k))
        self.groups = _groups(pairs, k) if self.size == self.side**2 else []
        self.symmetries = prod(factorial(len(group)) for group in self.groups)
        shares = list(map(field.convert, own.shares)) if own.is_fixed else own.chances(field)
        self.unit = common_denominator(shares)
        self.shares = [share.numerator * (self.unit // share.denominator) for share in shares]
        self.is_centered = not own.is_fixed and _is_centered(pairs, k, statistics, shares)

    def vertices(self, degree: int) -> int:
        """J, the most vertices that a term of this degree involves."""
        most = self.arity * degree // (1 + self.is_centered)
        return min(most, int(self.count)) if self.count.is_Integer else most

    def tables(self, degree: int) -> int:
        """About how many tables are held at once."""
        J = self.vertices(degree)
        every = comb(J + self.size - 1, J)
        rigid = 8 * every // self.symmetries**2
        return min(every, rigid + min(4 ** min(J, 99), every // self.symmetries))

    def _tidy(self, table: CountTable) -> CountTable:
        """One table for most of those that swaps of labels make of this one."""
        k = self.side
        rows = _sorted_within(self.groups, [table[s : s + k] for s in range(0, k * k, k)])
        rows = _sorted_within(self.groups, list(zip(*rows, strict=True)))
        rows = _sorted_within(self.groups, list(zip(*rows, strict=True)))
        return tuple(chain.from_iterable(rows))

    def _moves(self, table: CountTable) -> Iterator[tuple[int, Whole]]:
        """Each class that the next vertex may have, with a multiple of its chance."""
        if not self.is_fixed and self.symmetries == 1:
            yield from enumerate(self.shares)
            return
        k, sides = self.side, []
        rows = [table[s : s + k] for s in range(0, k * k, k)]
        for lines in (rows, list(zip(*rows, strict=True))):
            # Equal lines of one group lead to alike tables.
            alike: dict[tuple[int, CountTable], list[int]] = {}
            for b, group in enumerate(self.groups):
                for s in group:
                    alike.setdefault((b, lines[s]), []).append(s)
            sides.append([(same[0], len(same), sum(line)) for (_, line), same in alike.items()])
        for s, row_copies, in_row in sides[0]:
            for t, column_copies, in_column in sides[1]:
                if not self.is_fixed:
                    chance = self.shares[s * k + t]
                else:
                    chance = self.shares[s] - self.unit * in_row
                    chance *= self.shares[t] - self.unit * in_column
                if chance:
                    yield s * k + t, chance * (row_copies * column_copies)

    def _grown(self, law: Law) -> Law:
        grown: Law = {}
        for table, weight in law.items():
            for c, chance in self._moves(table):
                larger = (*table[:c], table[c] + 1, *table[c + 1 :])
                if self.symmetries > 1:
                    larger = self._tidy(larger)
                grown[larger] = grown.get(larger, 0) + weight * chance
        return grown

    def lagrange(self, degree: int) -> tuple[list[Whole], Scalar]:
        """The weight of 0, 1, ... vertices over the mass of their law, and their denominator."""
        field, n, J = self.field, self.field.convert(self.count), self.vertices(degree)
        unit, mass, shares = from_whole(field, self.unit), field.one, []
        for i in range(J + 1):
            shares.append(binomial_of(n, i) * binomial_of(J - n, J - i) / mass)
            mass = mass * ((unit * (n - i)) ** 2 if self.is_fixed else unit)
        lower = from_whole(field, common_denominator(shares))
        return [(share * lower).numerator for share in shares], lower

    def laws(self, weights: Sequence[Whole]) -> Iterator[tuple[Whole, Law]]:
        """Each weight that is not 0, with the law on that many vertices."""
        law = {(0,) * self.size: self.field.one.numerator}
        for i, weight in enumerate(tracked(weights, "vertices", len(weights))):
            law = self._grown(law) if i else law
            if weight:
                yield weight, law


class ManyCounts:
    """The moments, from the tables of counts on a few vertices of each kind."""

    def __init__(self, pairs: Pairs, statistics: Statistics, field: Field) -> None:
        self.pairs, self.statistics, self.field = pairs, statistics, field
        self.growths = [_Growth(pairs, k, statistics, field) for k in range(len(pairs.sides))]

    def tables(self, degree: int) -> int:
        """About how many tables are held at once."""
        return prod(growth.tables(degree) for growth in self.growths)

    def visits(self, degree: int) -> float:
        """About how many are visited in all."""
        passes = prod(1 + growth.vertices(degree) / growth.size for growth in self.growths)
        return min(self.tables(degree), 2**99) * passes

    def _sums(self, laws: Sequence[Law], degree: int) -> list[Whole | int]:
        tally: Law = {}
        for table, weight in reduce(_joint, laws).items():
            values = tuple(self.statistics.at(self.pairs.observations(table)))
            tally[values] = tally.get(values, 0) + weight
        columns = list(zip(*tally, strict=True))
        rows = self.statistics.walk(
            list(tally.values()), lambda row, a, *_: list(map(mul, row, columns[a])), degree
        )
        return [sum(row) for row in rows]

    def moments(self, degree: int) -> tuple[list[Scalar], Scalar]:
        """The moments in the order of `statistics.walk`, times a common denominator, and that."""
        weights, lowers = zip(*(growth.lagrange(degree) for growth in self.growths), strict=True)
        first, *others = map(_Growth.laws, self.growths, weights)
        rests, sums = list(product(*others)), []
        for weight, law in first:
            inner = []
            for rest in rests:
                more = self._sums([law, *(x for _, x in rest)], degree)
                inner = _added(inner, prod(w for w, _ in rest), more)
            sums = _added(sums, weight, inner)
        return [from_whole(self.field, total) for total in sums], prod(lowers)


def _joint(first: Law, second: Law) -> Law:
    return {a + b: p * q for a, p in first.items() for b, q in second.items()}


def _added(
    sums: Sequence[Whole | int], weight: Whole | int, more: Sequence[Whole | int]
) -> list[Whole | int]:
    return [old + weight * new for old, new in zip_longest(sums, more, fillvalue=0)]
