"""The parts of the squared norm, from the connected shapes alone.

Give a shape the weight c_H^2/|Aut H|. That of a disjoint union is the product of its pieces', over
m! for a piece that occurs m times. So the sum over all shapes is the exponential of the sum over
connected ones, if their degrees and vertices are kept count of. Where labels depend on each other,
the core is kept as well, and its mean is squared afterwards.
"""

from collections import defaultdict
from collections.abc import Sequence
from math import prod
from operator import add, le

from flint import fmpq

from symnef.exact.fields import balanced_sum
from symnef.exact.polynomials import Scalar
from symnef.exact.products import in_factors
from symnef.lowdegree.parts import Parts
from symnef.lowdegree.shapes.contraction import Entry
from symnef.lowdegree.shapes.listing import connected
from symnef.lowdegree.shapes.weighing import Sorts, Weigher, sorts_of
from symnef.runtime.progress import tracked

_Sizes = tuple[int, ...]
# The shapes of one degree: a weight for each count of vertices and each core, by its text.
_Level = dict[tuple[_Sizes, str], Scalar]


class ShapeSum:
    """The sum over all shapes of a job."""

    def __init__(self, weigher: Weigher) -> None:
        self.weigher, self.field = weigher, weigher.field
        self.kinds, self.degree = weigher.model.kinds, weigher.job.degree
        self._cores: dict[str, Entry] = {}

    def parts(self) -> Parts:
        """The parts of the squared norm."""
        scale, empty = self._scale(), ((0,) * len(self.kinds), self._named(1))
        logs, levels = self._connected(scale), [{empty: self.field.one}]
        for d in tracked(range(1, self.degree + 1), "unions of shapes", self.degree):
            levels.append(self._next_level(logs[1 : d + 1], levels[::-1]))
        series = self.field.polynomial(map(self._placed, levels))
        return Parts(self.field, series, self.field.one, in_factors(self.field, scale), self.degree)

    def _scale(self) -> Scalar:
        """A factor of which a shape has one for each edge."""
        weigher = self.weigher
        if not self.degree or not (weigher.model.is_kin or weigher.job.gaussian):
            return self.field.one
        squares = [weigher.edge(place, 1).factor for place in range(len(weigher.model.blocks))]
        return squares[0] if len(squares) == 1 else weigher.split(squares)[0]

    def _named(self, core: Entry) -> str:
        self._cores[name := str(core)] = core
        return name

    def _connected(self, scale: Scalar) -> list[_Level]:
        """The weights of the connected shapes, by degree."""
        weigher = self.weigher
        is_independent = all(kind.is_independent for kind in self.kinds)
        sums: dict[tuple[Sorts, _Sizes, str], Entry | fmpq] = defaultdict(int)
        for shape in connected(weigher.rules, self.degree):
            if core := weigher.core(shape):
                if is_independent or isinstance(core, int):
                    out, kept = core, self._named(1)
                else:
                    out = core.leading_coefficient()
                    kept = self._named(core / out)
                key = sorts_of(shape), shape.sizes(len(self.kinds)), kept
                sums[key] += out**2 * fmpq(1, shape.automorphisms)
        logs: list[_Level] = [defaultdict(lambda: self.field.zero) for _ in range(self.degree + 1)]
        fronts: dict[Sorts, Scalar] = {}
        for (sorts, sizes, kept), total in sums.items():
            d = sum(times for _, times in sorts)
            if sorts not in fronts:
                fronts[sorts] = weigher.of_edges(sorts) / scale**d
            logs[d][sizes, kept] += fronts[sorts] * weigher.scalar(total)
        return logs

    def _next_level(self, logs: Sequence[_Level], levels: Sequence[_Level]) -> _Level:
        """F_d from L_1, ..., L_d and F_(d-1), ..., F_0, by F' = L' F."""
        found, room = defaultdict(list), self.weigher.rules.most_vertices
        for j, (log, level) in enumerate(zip(logs, levels, strict=True), 1):
            for (sizes, core), x in log.items():
                slope = x * fmpq(j, len(logs))
                for (more, other), y in level.items():
                    if all(map(le, total := tuple(map(add, sizes, more)), room)):
                        both = self._named(self._cores[core] * self._cores[other])
                        found[total, both].append(slope * y)
        return {key: balanced_sum(terms) for key, terms in found.items()}

    def _placed(self, level: _Level) -> Scalar:
        """The sum over the ways to put each shape on the model's vertices."""
        weigher, by_sizes, terms = self.weigher, defaultdict(list), [self.field.zero]
        for (sizes, core), x in level.items():
            by_sizes[sizes].append(x * weigher.mean(self._cores[core]) ** 2)
        counts = [self.field.convert(kind.count) for kind in self.kinds]
        for sizes, weights in by_sizes.items():
            ways = (n - i for n, v in zip(counts, sizes, strict=True) for i in range(v))
            terms.append(prod(ways, start=weigher.of_vertices(sizes)) * balanced_sum(weights))
        return balanced_sum(terms)
