"""Each shape's term of the squared norm, in factors."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from math import factorial, prod

from sympy import Expr, Integer, binomial

from symnef.exact.products import in_factors, product
from symnef.lowdegree.plans import Job
from symnef.lowdegree.scalar_arithmetic import shortened
from symnef.lowdegree.shapes.contraction import Entry
from symnef.lowdegree.shapes.listing import connected, multisets
from symnef.lowdegree.shapes.multigraphs import Shape, union
from symnef.lowdegree.shapes.names import name_of
from symnef.lowdegree.shapes.weighing import Weigher, sorts_of
from symnef.models.spiked import Spiked
from symnef.runtime.progress import tracked


@dataclass(frozen=True)
class ShapeTerm:
    """What all copies of one shape add to the squared norm: `value`, or `copies` times `square`.

    name       such as "triangle" or "2 edges", or None for a shape that has none
    edges      the vertices of each edge, counted from 1; a double edge is there twice
    blocks     the block of each edge, counted from 1
    kinds      the name of each vertex's kind
    sizes      how many vertices it has of each of the model's kinds
    copies     how often it occurs among the model's vertices
    square     the square of the component of each copy
    """

    name: str | None
    edges: tuple[tuple[int, ...], ...]
    blocks: tuple[int, ...]
    kinds: tuple[str, ...]
    sizes: tuple[int, ...]
    copies: Expr
    square: Expr
    value: Expr

    @property
    def degree(self) -> int:
        """The number of edges."""
        return len(self.edges)


def shape_terms(model: Spiked, degree: int, *, only_connected: bool = False) -> list[ShapeTerm]:
    """The terms that are not 0, by degree and then by the number of vertices."""
    found = list(_Terms(Job(model, degree)).each(only_connected))
    return sorted(found, key=lambda x: (x.degree, len(x.kinds), x.edges, x.blocks, x.kinds))


class _Terms:
    def __init__(self, job: Job) -> None:
        self.weigher, self.model, self.degree = Weigher(job), job.model, job.degree
        self._squares: dict[Hashable, Expr] = {}
        self._values: dict[Hashable, tuple[Expr, Expr]] = {}

    def each(self, only_connected: bool) -> Iterator[ShapeTerm]:
        weigher, kinds = self.weigher, len(self.model.kinds)
        cores = ((x, weigher.core(x)) for x in connected(weigher.rules, self.degree))
        pieces = [(shape, core) for shape, core in cores if core]
        choices = [(place,) for place in range(len(pieces))]
        if not only_connected:
            costs = [(shape.degree, *shape.sizes(kinds)) for shape, _ in pieces]
            choices = list(multisets(costs, (self.degree, *weigher.rules.most_vertices)))
        for chosen in tracked(choices, "terms", len(choices)):
            shapes, cores = zip(*(pieces[place] for place in reversed(chosen)), strict=True)
            if term := self._term(shapes, prod(cores)):
                yield term

    def _term(self, pieces: Sequence[Shape], core: Entry) -> ShapeTerm | None:
        shape, kinds = union(pieces), self.model.kinds
        sizes = shape.sizes(len(kinds))
        if (key := (sorts_of(shape), sizes, str(core))) not in self._squares:
            self._squares[key] = self._square(shape, sizes, core)
        if (square := self._squares[key]) == 0:
            return None
        if (key := (square, sizes, shape.automorphisms)) not in self._values:
            ways = Integer(prod(map(factorial, sizes)) // shape.automorphisms)
            choices = (binomial(kind.count, v) for kind, v in zip(kinds, sizes, strict=True))
            copies = product([ways, *choices])
            self._values[key] = copies, product([copies, square])
        copies, value = self._values[key]
        edges = [edge for edge in shape.edges for _ in range(edge.times)]
        return ShapeTerm(
            name_of(pieces),
            tuple(tuple(v + 1 for v in edge.vertices) for edge in edges),
            tuple(edge.block + 1 for edge in edges),
            tuple(kinds[kind].name for kind in shape.kinds),
            sizes,
            copies,
            square,
            value,
        )

    def _square(self, shape: Shape, sizes: Sequence[int], core: Entry) -> Expr:
        weigher = self.weigher
        front = weigher.of_edges(sorts_of(shape)) * weigher.of_vertices(sizes)
        square = in_factors(weigher.field, front * weigher.mean(core) ** 2)
        return shortened(square, self.model.domain)
