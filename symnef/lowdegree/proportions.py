"""A model whose kinds of vertex grow in proportion, written in one growing symbol."""

from dataclasses import replace
from typing import cast

from sympy import Expr, Symbol

from symnef.families.family import Family
from symnef.lowdegree.asymptotics import for_large_size
from symnef.models.blocks import Block, Noise
from symnef.models.kinds import VertexKind
from symnef.models.spiked import Spiked, symbols_in


class Proportions:
    """`model` has a fixed multiple of n for each other symbol that is a count's only one.

    `growing` are all of those symbols, and `ratios` says for what each multiplier stands.

    >>> from symnef import Model
    >>> found = Proportions(Model.load("wishart"))
    >>> found.growing, list(found.ratios.values())
    ([n, N], [N/n])
    """

    def __init__(self, model: Spiked) -> None:
        of_counts = [symbols_in(kind.count) for kind in model.kinds]
        own = {s for found in of_counts for s in found if len(found) == 1 or s.name == "n"}
        ranked = sorted(own, key=lambda s: (s.name != "n", s.name))
        ratios = {s: Symbol(f"({s}/{ranked[0]})", positive=True) for s in ranked[1:]}
        self._rule = {s: ratio * ranked[0] for s, ratio in ratios.items()}
        self.ratios = {ratio: s / ranked[0] for s, ratio in ratios.items()}
        if ratios:
            kinds, blocks = map(self._kind, model.kinds), map(self._block, model.blocks)
            model = Spiked(tuple(kinds), tuple(blocks))
        self.model, self.large = model, for_large_size(model)
        self.growing = [self.large.n, *ratios]

    def _value(self, x: Expr) -> Expr:
        return cast(Expr, x.xreplace(self._rule))

    def _law(self, family: Family, mean: Expr) -> tuple[Family, Expr]:
        return cast(Family, family.xreplace(self._rule)), self._value(mean)

    def _kind(self, kind: VertexKind) -> VertexKind:
        rule = {x: self._value(x) for x in (kind.count, *kind.shares)}
        return replace(kind.rewritten(rule), law=kind.law and self._law(*kind.law))

    def _block(self, block: Block) -> Block:
        family, mean = self._law(block.noise.family, block.noise.mean)
        signal = {index: self._value(x) for index, x in block.signal.items()}
        return Block(block.on, signal, Noise(family, block.noise.spiking, mean))
