"""A spiked model as checked data: what every computation on a model starts from."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import cast

from sympy import Basic, Expr, Integral, Pow, S, Symbol, default_sort_key, log

from symnef.exact.constraints import Constraint
from symnef.exact.sign_sets import NONNEGATIVE, POSITIVE
from symnef.families.domains import mean_gaps, parameter_domain
from symnef.families.family import Family
from symnef.models.blocks import Block, Index, Noise
from symnef.models.kinds import Rule, VertexKind
from symnef.models.priors import Atoms, Labels
from symnef.models.spike_ranges import require_in_range
from symnef.runtime.errors import SymnefError, UndecidedError


@dataclass(frozen=True, repr=False)
class Spiked:
    """Definitions 1.7 and 1.8, on kinds of vertex and blocks of observations.

    A prior that `has_atoms` is one vertex, whose label is the atom's number, with a block for each
    coordinate. `symnef.Model` builds one, and documents the attributes.
    """

    kinds: tuple[VertexKind, ...]
    blocks: tuple[Block, ...]
    has_atoms: bool = False

    @property
    def family(self) -> Family:
        """That of the first block."""
        return self.blocks[0].noise.family

    @property
    def spiking(self) -> str:
        """That of the first block."""
        return self.blocks[0].noise.spiking

    @cached_property
    def null_means(self) -> tuple[Expr, ...]:
        """That of each block."""
        return tuple(block.noise.mean for block in self.blocks)

    @cached_property
    def noises(self) -> list[Noise]:
        """The distinct ones of the blocks."""
        return list(dict.fromkeys(block.noise for block in self.blocks))

    @cached_property
    def families(self) -> list[Family]:
        """The distinct ones of the blocks."""
        return list(dict.fromkeys(noise.family for noise in self.noises))

    @cached_property
    def atoms(self) -> Atoms | None:
        """The listed prior, if it is one."""
        if not self.has_atoms:
            return None
        columns = (block.signal.values() for block in self.blocks)
        return Atoms(tuple(zip(*columns, strict=True)), self.kinds[0].shares)

    @cached_property
    def prior(self) -> Atoms | Labels:
        """The table `[prior]`, for atoms or for one block on one kind with listed labels."""
        if self.atoms:
            return self.atoms
        (kind, *_), (block, *others) = self.kinds, self.blocks
        if others or len(self.kinds) > 1 or not kind.labels:
            raise UndecidedError(
                "this needs a single block of observations on one kind of vertex with listed labels"
            )
        arity = len(block.on)
        return Labels(kind.count, arity, kind.labels, block.signal, kind.weights, kind.counts)

    @property
    def is_kin(self) -> bool:
        """Whether all spiked laws are in their families."""
        return all(noise.is_kin for noise in self.noises)

    def is_listed(self, block: Block | None = None) -> bool:
        """Whether all labels are listed, or all of a block, whose signal is then a table."""
        return all(self.kinds[k].labels for k in (block.on if block else range(len(self.kinds))))

    @property
    def arity(self) -> int:
        """The most vertices that an observation is on."""
        return max(len(block.on) for block in self.blocks)

    def highest_power(self, kind: int) -> int:
        """That in any signal of one label of the kind in this place, which is not listed."""
        slots = ((block, i) for block in self.blocks for i, k in enumerate(block.on) if k == kind)
        return max((index[i] for block, i in slots for index, _ in block.terms()), default=0)

    def offsets(self, block: Block) -> dict[Index, Expr]:
        """The `terms` of the spike less the one that changes nothing, at labels that occur."""
        on = [self.kinds[k] for k in block.on]
        found = {
            index: x
            for index, x in block.terms()
            if not any(k.labels and k.shares[s] == 0 for k, s in zip(on, index, strict=True))
        }
        for index in product(*(kind.possible for kind in on)):
            found[index] = found.get(index, S.Zero) - block.noise.origin
        return found

    def with_values(self, rule: Rule) -> Spiked:
        """With each symbol replaced by its entry in `rule`. Nothing is checked."""

        def value(x: Expr) -> Expr:
            return cast(Expr, x.xreplace(rule))

        def law(family: Family, mean: Expr) -> tuple[Family, Expr]:
            return cast(Family, family.xreplace(rule)), value(mean)

        sizes, blocks = {x: value(x) for x in self.sizes}, []
        kinds = (replace(k.rewritten(sizes), law=k.law and law(*k.law)) for k in self.kinds)
        for block in self.blocks:
            family, mean = law(block.noise.family, block.noise.mean)
            signal = {index: value(x) for index, x in block.signal.items()}
            blocks.append(Block(block.on, signal, Noise(family, block.noise.spiking, mean)))
        return Spiked(tuple(kinds), tuple(blocks), self.has_atoms)

    def is_valid_at(self, point: Rule) -> bool:
        """Whether this is shown to be a model at numbers that keep `domain`.

        That is not all of the condition where a kin spike is a polynomial in its labels.
        """
        kin = (b for b in self.blocks if b.noise.spiking == "kin" and not self.is_listed(b))
        if not (blocks := tuple(b for b in kin if mean_gaps(b.noise.oriented, b.noise.mean))):
            return True
        try:
            found = Spiked(self.kinds, blocks).with_values(point)
            needs = (require_in_range(block, found.kinds) for block in found.blocks)
            return not symbols_in(*found.spikes) and not any(needs)
        except SymnefError:
            return False

    @cached_property
    def spikes(self) -> list[Expr]:
        """The distinct coefficients of the signals: with listed labels, the spike's values."""
        return list(dict.fromkeys(x for block in self.blocks for x in block.signal.values()))

    @property
    def shares(self) -> list[Expr]:
        """The weights and counts of all listed labels."""
        return [share for kind in self.kinds for share in kind.shares]

    @property
    def sizes(self) -> list[Expr]:
        """The values on which the law of the labels depends."""
        return [size for kind in self.kinds for size in kind.sizes]

    @cached_property
    def channel_values(self) -> list[Expr]:
        """The values on which the laws of the observations depend, given the labels."""
        coefficients = (c for family in self.families for c in family.variance_coefficients)
        return list(dict.fromkeys([*coefficients, *self.null_means, *self.spikes]))

    @cached_property
    def quantities(self) -> list[Expr]:
        """The distinct values that it is made of, apart from the rational ones."""
        return [x for x in dict.fromkeys([*self.channel_values, *self.sizes]) if not x.is_Rational]

    @property
    def free_symbols(self) -> set[Symbol]:
        """The symbols that have no value."""
        laws = (kind.law[0] for kind in self.kinds if kind.law)
        return symbols_in(*self.families, *laws, *self.quantities)

    @cached_property
    def domain(self) -> list[Constraint]:
        """What the symbols must keep for this to be a model."""
        found = [c for family in self.families for c in parameter_domain(family)]
        means = [(noise.family, noise.mean, POSITIVE) for noise in self.noises]
        for block in (block for block in self.blocks if block.noise.spiking == "kin"):
            if self.is_listed(block):
                family = block.noise.oriented
                is_open = bool(family.free_symbols)
                spikes = (x for x in block.signal.values() if is_open or not x.is_Rational)
                means += [(family, x, NONNEGATIVE) for x in spikes]
            else:
                found += require_in_range(block, self.kinds)
        means = [(f, x, ok) for f, x, ok in dict.fromkeys(means) if symbols_in(f, x)]
        found += [Constraint(g, ok) for family, x, ok in means for g in mean_gaps(family, x)]
        found += [c for kind in self.kinds for c in kind.domain]
        roots = radicands(self.quantities)
        found += [c for c in roots if Constraint(c.value, POSITIVE) not in found]
        return [c for c in dict.fromkeys(found) if c.value.free_symbols]


def symbols_in(*values: Basic) -> set[Symbol]:
    """The free symbols of all the values."""
    return {s for value in values for s in value.free_symbols if isinstance(s, Symbol)}


def radicands(values: Iterable[Expr]) -> list[Constraint]:
    """What the roots and logarithms of symbols in the values need to be real."""
    nodes = {x for value in values if not value.has(Integral) for x in value.atoms(Pow, log)}
    return [
        Constraint(x.args[0], NONNEGATIVE if x.is_Pow else POSITIVE)
        for x in sorted(nodes, key=default_sort_key)
        if x.free_symbols and (isinstance(x, log) or (x.exp.is_Rational and not x.exp.is_Integer))
    ]
