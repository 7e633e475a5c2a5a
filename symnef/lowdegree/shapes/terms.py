"""Each shape's term of the squared norm, in factors."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import factorial, prod
from typing import cast

from sympy import Expr, Integer, Mul, binomial, oo

from symnef.exact.products import in_factors, product
from symnef.lowdegree.asymptotics import Asymptotics
from symnef.lowdegree.conditions import is_always_zero
from symnef.lowdegree.plans import Job
from symnef.lowdegree.scalar_arithmetic import shortened
from symnef.lowdegree.shapes.contraction import Entry
from symnef.lowdegree.shapes.estimates import Costs, require_little_work, shape_count
from symnef.lowdegree.shapes.listing import affordable, connected
from symnef.lowdegree.shapes.multigraphs import Shape, union, walked
from symnef.lowdegree.shapes.names import name_of
from symnef.lowdegree.shapes.weighing import Weigher, sorts_of
from symnef.models.spiked import Spiked
from symnef.runtime.errors import SymnefError
from symnef.runtime.limits import require_memory, whole_number
from symnef.runtime.progress import tracked

# A connected shape comes with two or three unions, each with a term in sympy.
_BYTES_PER_SHAPE, _SECONDS_PER_SHAPE = 8000, 1e-3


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

    In a limit, `value` is that of `leading_term`, and the rest is as it is at a finite size.
    """

    name: str | None
    edges: tuple[tuple[int, ...], ...]
    blocks: tuple[int, ...]
    kinds: tuple[str, ...]
    sizes: tuple[int, ...]
    copies: Expr
    square: Expr
    value: Expr
    leading_term: Expr | None = None

    @property
    def degree(self) -> int:
        """The number of edges."""
        return len(self.edges)


def shape_terms(
    model: Spiked, degree: int, large: Asymptotics | None = None, *, only_connected: bool = False
) -> list[ShapeTerm]:
    """The terms that are not 0, by degree and then by vertices; with `large`, in that limit."""
    if model.has_atoms:
        raise SymnefError("shapes need a model with vertices, and this one is a list of atoms")
    terms = _Terms(model, whole_number(degree, "the degree"))
    require_little_work(terms.seconds, terms.degree)
    require_memory(terms.memory, terms.degree, "degree")
    found = list(terms.each(only_connected))
    found.sort(key=lambda x: (x.degree, len(x.kinds), x.edges, x.blocks, x.kinds))
    return _in_the_limit(found, large) if large else found


def _in_the_limit(terms: Sequence[ShapeTerm], large: Asymptotics) -> list[ShapeTerm]:
    """The terms that do not tend to 0, each with its limit and its leading term."""
    leading: dict[Expr, tuple[Expr, Expr]] = {}
    for term in terms:
        if term.value not in leading:
            copies = cast(Expr, term.copies.replace(binomial, _as_product))
            first = oo if term.square is oo else large.term(Mul(copies, term.square))
            leading[term.value] = large.limit(first), first
    found = (replace(x, value=leading[x.value][0], leading_term=leading[x.value][1]) for x in terms)
    return [term for term in found if term.value != 0]


def _as_product(n: Expr, v: Integer) -> Expr:
    return Mul(*(n - i for i in range(v))) / factorial(v)


class _Terms:
    def __init__(self, model: Spiked, degree: int) -> None:
        self.model, self.degree = model, degree
        self.weigher = Weigher(Job(model, degree, null_weight=1))
        # Beyond these multiplicities p_k has norm 0, so that a planted mean makes a term infinite.
        self._finite_times = Weigher(Job(model, degree)).rules.most_times
        self._costs = Costs(self.weigher)
        self._squares: dict[Hashable, Expr] = {}
        self._values: dict[Hashable, tuple[Expr, Expr]] = {}

    def memory(self, degree: int) -> float:
        shapes = shape_count(self.weigher.rules, degree)
        return self._costs.memory(degree) + shapes * _BYTES_PER_SHAPE

    def seconds(self, degree: int) -> float:
        shapes = shape_count(self.weigher.rules, degree)
        return self._costs.seconds(degree) + shapes * _SECONDS_PER_SHAPE

    def each(self, only_connected: bool) -> Iterator[ShapeTerm]:
        weigher, kinds = self.weigher, len(self.model.kinds)
        cores = ((x, weigher.core(x)) for x in connected(weigher.rules, self.degree))
        pieces = [(walked(shape), core) for shape, core in cores if core]
        choices = [(place,) for place in range(len(pieces))]
        if not only_connected:
            costs = [(shape.degree, *shape.sizes(kinds)) for shape, _ in pieces]
            choices = list(affordable(costs, (self.degree, *weigher.rules.most_vertices)))
        for chosen in tracked(choices, "terms", len(choices)):
            shapes, cores = zip(*(pieces[place] for place in reversed(chosen)), strict=True)
            if term := self._term(shapes, prod(cores)):
                yield term

    def _term(self, pieces: Sequence[Shape], core: Entry) -> ShapeTerm | None:
        shape, kinds = union(pieces), self.model.kinds
        sizes = shape.sizes(len(kinds))
        key = sorts_of(shape), sizes, core if isinstance(core, int) else str(core)
        if key not in self._squares:
            self._squares[key] = self._square(shape, sizes, core)
        if (square := self._squares[key]) == 0:
            return None
        if (key := (square, sizes, shape.automorphisms)) not in self._values:
            ways = Integer(prod(map(factorial, sizes)) // shape.automorphisms)
            choices = (binomial(kind.count, v) for kind, v in zip(kinds, sizes, strict=True))
            copies = product([ways, *choices])
            self._values[key] = copies, oo if square is oo else product([copies, square])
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
        square = shortened(square, self.model.domain)
        is_null = any(edge.times > self._finite_times[edge.block] for edge in shape.edges)
        return oo if is_null and not is_always_zero(square, self.model.domain) else square
