"""The mean over the labels of a product of functions on edges, one vertex at a time."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from math import prod
from operator import add, mul

from flint import fmpq_mpoly

from symnef.exact.polynomials import Scalar
from symnef.models.blocks import Index

# With no denominators there is no gcd to take, and most models need nothing but integers.
Entry = int | fmpq_mpoly

_REMEMBERED_SUMS = 2048


@dataclass(frozen=True, eq=False)
class Table:
    """A function of some labels, by its coefficients in their bases. Those left out are 0."""

    entries: dict[Index, Entry]


# A table, and the vertices whose labels it takes.
Factor = tuple[Table, tuple[int, ...]]


def multiplied(first: Factor, second: Factor, is_listed: Sequence[object]) -> Factor:
    """The product. At a common vertex listed labels must agree, and powers add."""
    (left, on), (right, other) = first, second
    matched = [(on.index(v), j) for j, v in enumerate(other) if v in on and is_listed[v]]
    scope = (*on, *(v for v in other if v not in on))
    sources = [
        other.index(v) if v in other and not (v in on and is_listed[v]) else -1 for v in scope
    ]
    groups = defaultdict(list)
    for index, y in right.entries.items():
        shift = [index[j] if j >= 0 else 0 for j in sources]
        groups[tuple(index[j] for _, j in matched)].append((shift, y))
    found, padding = defaultdict(int), (0,) * (len(scope) - len(on))
    for index, x in left.entries.items():
        for shift, y in groups.get(tuple(index[i] for i, _ in matched), ()):
            found[tuple(map(add, index + padding, shift))] += x * y
    return table_of(found.items()), scope


def table_of(entries: Iterable[tuple[Index, Entry]]) -> Table:
    """The table of the entries that are not 0."""
    return Table({index: x for index, x in entries if x})


class Contraction:
    """`weights` has the mean of each function of each kind's basis; `is_listed` is by kind too.

    >>> signs = Contraction([[1, 1]], [True])
    >>> agree = Table({(0, 0): 1, (1, 1): 1, (0, 1): -1, (1, 0): -1})
    >>> signs.total([0, 0, 0], [(agree, (0, 1)), (agree, (1, 2)), (agree, (0, 2))])
    8
    """

    def __init__(self, weights: Sequence[Sequence[Entry]], is_listed: Sequence[bool]) -> None:
        self._weights, self._is_listed = weights, is_listed
        # Shapes share most of their branches and paths, whose sums are then the same objects.
        self._summed = lru_cache(_REMEMBERED_SUMS)(self._sum_over_first)

    def total(self, kinds: Sequence[int], factors: Sequence[Factor]) -> Entry:
        """The weighted sum of the product, over the labels of vertices of these kinds."""
        near: dict[int, set[int]] = {v: set() for v in range(len(kinds))}
        for _, on in factors:
            for v in on:
                near[v].update(on)
        while near:
            v = min(near, key=lambda v: len(near[v]))
            rest = near.pop(v) - {v}
            for w in rest:
                near[w] = (near[w] | rest) - {v}
            at_v = sorted((f for f in factors if v in f[1]), key=lambda f: id(f[0]))
            scope = list(dict.fromkeys([v, *(w for _, on in at_v for w in on)]))
            local = tuple((table, tuple(map(scope.index, on))) for table, on in at_v)
            table = self._summed(tuple(kinds[w] for w in scope), local)
            if not table.entries:
                return 0
            factors = [*(f for f in factors if v not in f[1]), (table, tuple(scope[1:]))]
        return prod(table.entries[()] for table, _ in factors)

    def _sum_over_first(self, kinds: Sequence[int], factors: Sequence[Factor]) -> Table:
        """The product summed over vertex 0, as a function of the vertices 1, 2, ..."""
        is_listed = [self._is_listed[kind] for kind in kinds]
        if all(is_listed):
            return self._by_rows(kinds, factors)
        whole = Table({(0,): 1}), (0,)
        if is_listed[0]:
            whole = Table({(i,): 1 for i in range(len(self._weights[kinds[0]]))}), (0,)
        for factor in factors:
            whole = multiplied(whole, factor, is_listed)
        weights = self._weights[kinds[0]]
        found: dict[Index, Entry] = defaultdict(int)
        for index, x in whole[0].entries.items():
            found[index[1:]] += weights[index[0]] * x
        return table_of(found.items())

    def _by_rows(self, kinds: Sequence[int], factors: Sequence[Factor]) -> Table:
        """The same for listed labels, where each entry is an inner product of whole rows."""
        weights: list[Scalar] = list(self._weights[kinds[0]])
        labels, sliced = len(weights), []
        for table, on in factors:
            at = on.index(0)
            rows: dict[Index, list[Scalar]] = defaultdict(lambda: [0] * labels)
            for index, x in table.entries.items():
                rows[index[:at] + index[at + 1 :]][index[at]] = x
            if len(on) == 1:
                weights = list(map(mul, weights, rows[()]))
            else:
                sliced.append(([v - 1 for v in on if v], rows))
        found = {}
        for index in product(*(range(len(self._weights[kind])) for kind in kinds[1:])):
            terms = weights
            for places, rows in sliced:
                if (row := rows.get(tuple([index[i] for i in places]))) is None:
                    break
                terms = map(mul, terms, row)
            else:
                found[index] = sum(terms)
        return table_of(found.items())
