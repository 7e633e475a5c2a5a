"""Two independent draws of listed labels give each vertex a pair of labels.

Pairs that the model cannot tell apart are merged into one *class*. The number of observations of
each kind is then a polynomial in the numbers of vertices of each class.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, combinations_with_replacement, groupby, product
from math import comb, prod
from typing import TypeVar

from sympy import Expr

from symnef.exact.fields import Field
from symnef.exact.polynomials import Polynomial, Scalar
from symnef.lowdegree.channels import Channel
from symnef.models.blocks import Block
from symnef.models.kinds import VertexKind
from symnef.models.spiked import Spiked
from symnef.runtime.errors import TooLargeError

MAX_PAIR_TUPLES = 1_000_000

LabelPair = tuple[int, int]
T = TypeVar("T")


@dataclass(frozen=True)
class Side:
    """The classes of one kind of vertex, which are numbered from `start` among the model's.

    `labels` are the places of those that occur. With fixed counts nothing is merged, and the
    classes are the cells of a square table, row by row, whose rows and columns sum to `shares`.
    """

    kind: VertexKind
    labels: list[int]
    classes: list[list[LabelPair]]
    start: int

    @property
    def is_fixed(self) -> bool:
        """Whether the labels have counts."""
        return self.kind.counts is not None

    @property
    def shares(self) -> list[Expr]:
        """The weights or counts of `labels`."""
        return [self.kind.shares[s] for s in self.labels]

    @property
    def places(self) -> range:
        """The numbers of its classes."""
        return range(self.start, self.start + len(self.classes))

    @property
    def freedom(self) -> int:
        """How many counts fix all the others."""
        return (len(self.labels) - 1) ** 2 if self.is_fixed else len(self.classes) - 1

    @property
    def numbers(self) -> list[Expr]:
        """What fixes which tables of counts can occur."""
        return [self.kind.count, *(self.shares if self.is_fixed else ())]

    def chances(self, field: Field) -> list[Scalar]:
        """The chance of each class, for independent labels."""
        weights = {s: field.convert(self.kind.shares[s]) for s in self.labels}
        return [sum(weights[s] * weights[t] for s, t in cells) for cells in self.classes]


def multisets(takes: Mapping[int, int], pools: Sequence[Sequence[T]]) -> Iterator[tuple[T, ...]]:
    """Each way to take `takes[k]` entries of `pools[k]`, with repeats, for each k in order."""
    if len(takes) == 1:  # the usual case, in the innermost loop of a sum
        ((k, m),) = takes.items()
        return combinations_with_replacement(pools[k], m)
    each = (combinations_with_replacement(pools[k], takes[k]) for k in sorted(takes))
    return (tuple(chain.from_iterable(parts)) for parts in product(*each))


class Pairs:
    """The classes of a model, and the kind of each block's observation on any multiset of them."""

    def __init__(self, model: Spiked, channel: Channel) -> None:
        self.model, self._channel = model, channel
        live = [kind.possible for kind in model.kinds]
        cells = [list(product(labels, labels)) for labels in live]
        for block in model.blocks:
            count = prod(m * comb(len(cells[k]) + m - 1, m) for k, m in block.takes.items())
            if count > MAX_PAIR_TUPLES:
                most = max(len(live[k]) for k in block.on)
                raise TooLargeError(
                    f"{most} labels are too many for a norm of arity {len(block.on)}"
                )
        self.sides: list[Side] = []
        for k, kind in enumerate(model.kinds):
            classes = [[x] for x in cells[k]] if kind.counts else self._merged(k, cells)
            start = self.sides[-1].places.stop if k else 0
            self.sides.append(Side(kind, live[k], classes, start))
        first = [cells[0] for side in self.sides for cells in side.classes]
        self.kinds = [
            {
                members: self._kind(block, [first[c] for c in members])
                for members in multisets(block.takes, [side.places for side in self.sides])
            }
            for block in model.blocks
        ]
        every = chain.from_iterable(self.kinds)
        self._runs = {m: [(c, len(list(run))) for c, run in groupby(m)] for m in every}

    def _kind(self, block: Block, together: Iterable[LabelPair]) -> int:
        """For pairs that are given in the order of their kinds of vertex."""
        first, second = zip(*together, strict=True)
        return self._channel.kind(block.noise, block.by_kind(first), block.by_kind(second))

    def _merged(self, k: int, cells: list[list[LabelPair]]) -> list[list[LabelPair]]:
        rests = [
            (block, rest[:at], rest[at:])
            for block, at in self.blocks_on(k)
            for rest in multisets({**block.takes, k: block.takes[k] - 1}, cells)
        ]
        merged: dict[tuple[int, ...], list[LabelPair]] = {}
        for cell in cells[k]:
            profile = tuple(self._kind(block, (*low, cell, *high)) for block, low, high in rests)
            merged.setdefault(profile, []).append(cell)
        return list(merged.values())

    def blocks_on(self, k: int) -> list[tuple[Block, int]]:
        """Each block on this kind of vertex, with how many of its vertices are of earlier kinds."""
        return [(b, sum(j < k for j in b.on)) for b in self.model.blocks if k in b.on]

    @property
    def has_one_count(self) -> bool:
        """Whether one count fixes all the others."""
        return sum(side.freedom for side in self.sides) == 1

    def total(self, field: Field) -> Scalar:
        """How many observations there are."""
        counts = [field.convert(kind.count) for kind in self.model.kinds]
        blocks = self.model.blocks
        return sum(prod(binomial_of(counts[k], m) for k, m in b.takes.items()) for b in blocks)

    def observations(
        self, counts: Sequence[Scalar], choose: Callable[[Scalar, int], Scalar] = comb
    ) -> dict[int, Scalar]:
        """How many observations there are of each kind, given the count of each class."""
        present = [[c for c in side.places if counts[c]] for side in self.sides]
        found: dict[int, Scalar] = {}
        for block, kinds in zip(self.model.blocks, self.kinds, strict=True):
            for members in multisets(block.takes, present):
                ways = 1
                for c, times in self._runs[members]:
                    ways = ways * choose(counts[c], times)
                if ways:
                    kind = kinds[members]
                    found[kind] = found[kind] + ways if kind in found else ways
        return found


def binomial_of(top: Polynomial, times: int) -> Polynomial:
    """binomial(top, times) for a polynomial or a scalar `top`."""
    value = top * 0 + 1
    for j in range(times):
        value = value * (top - j) / (j + 1)
    return value
