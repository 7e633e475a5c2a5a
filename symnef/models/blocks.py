"""Blocks of observations: the vertices that each is on, its signal, and its noise."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

from sympy import Expr, Mul, S
from sympy.utilities.iterables import multiset_permutations

from symnef.exact.fields import Field
from symnef.families.basic import TABLE_1
from symnef.families.family import Family
from symnef.families.frames import Frame
from symnef.runtime.errors import SymnefError

# For each vertex of an observation, a function of its kind's basis.
Index = tuple[int, ...]


@dataclass(frozen=True)
class Noise:
    """The null law of an observation, and what a spike does to it: "kin" or "additive"."""

    family: Family
    spiking: str
    mean: Expr

    def __hash__(self) -> int:
        return hash(self.mean)

    @cached_property
    def is_kin(self) -> bool:
        """Whether the spiked laws are in the family, as translates of a Gaussian law are too."""
        return self.spiking == "kin" or not any(self.family.variance_coefficients[1:])

    @cached_property
    def oriented(self) -> Family:
        """The family as an image of one in Table 1, if known. V alone fits its mirror too."""
        if isinstance(self.family, TABLE_1):
            return self.family
        try:
            base, a, b = self.family.classify(self.mean)
        except SymnefError:
            return self.family
        return base.affine(a, b)

    def frame(self, field: Field) -> Frame:
        """Its polynomials, over a field that holds its values."""
        return Frame.over(field, self.family.variance_coefficients, self.mean)

    @property
    def origin(self) -> Expr:
        """The spike that changes nothing."""
        return self.mean if self.spiking == "kin" else S.Zero


@dataclass(frozen=True)
class Block:
    """One observation for each choice of distinct vertices of the kinds `on`, unordered in a kind.

    `on` has places in the model's `kinds`. `signal` has the spike's coefficients in their bases,
    at the indices that are `in_order`. With listed labels that is the table of the spikes, and is
    full; otherwise a coefficient that is left out is 0.

    >>> from symnef import Model
    >>> (block,) = Model.load("wishart").blocks
    >>> block.on, block.signal
    ((0, 1), {(1, 0): -sqrt(beta/n), (1, 1): sqrt(beta/n)})
    """

    on: tuple[int, ...]
    signal: Mapping[Index, Expr] = field(hash=False)
    noise: Noise

    @cached_property
    def takes(self) -> Counter[int]:
        """How many vertices of each kind an observation is on."""
        return Counter(self.on)

    def at(self, index: Sequence[int]) -> Expr:
        """The coefficient at any index: with listed labels, the spike at those of these places."""
        return self.signal.get(in_order(self.on, index), S.Zero)

    def by_kind(self, index: Sequence[int]) -> Expr:
        """The same, for an index that lists the vertices in the order of the model's kinds."""
        return self.at([index[rank] for rank in self._ranks])

    @cached_property
    def _ranks(self) -> list[int]:
        return [sum(j < k for j in self.on) + self.on[:i].count(k) for i, k in enumerate(self.on)]

    def terms(self) -> Iterator[tuple[Index, Expr]]:
        """Each index, in order or not, whose coefficient is not 0, with that."""
        for index, x in self.signal.items():
            groups = _by_kind(self.on, index)
            for orders in product(*map(multiset_permutations, groups.values())) if x != 0 else ():
                left = dict(zip(groups, map(iter, orders), strict=True))
                yield tuple(next(left[kind]) for kind in self.on), x

    def polynomials(self, symbols: Sequence[Expr | None]) -> dict[Index, Expr]:
        """The spike at the places of the listed labels, which have None among `symbols`.

        It is a polynomial in the symbols of the others. Where it is 0, it is left out.
        """
        found: dict[Index, Expr] = {}
        for index, x in self.terms():
            slots = list(zip(symbols, index, strict=True))
            places = tuple(i for s, i in slots if s is None)
            term = Mul(x, *(s**i for s, i in slots if s is not None))
            found[places] = found.get(places, S.Zero) + term
        return found


def _by_kind(on: Sequence[int], entries: Sequence[int]) -> dict[int, list[int]]:
    groups: dict[int, list[int]] = {}
    for kind, entry in zip(on, entries, strict=True):
        groups.setdefault(kind, []).append(entry)
    return groups


def in_order(on: Sequence[int], entries: Sequence[int]) -> Index:
    """The entries, sorted within each kind.

    >>> in_order([0, 1, 0], [5, 1, 2])
    (2, 1, 5)
    """
    if on.count(on[0]) == len(on):
        return tuple(sorted(entries))
    left = {kind: iter(sorted(group)) for kind, group in _by_kind(on, entries).items()}
    return tuple(next(left[kind]) for kind in on)
