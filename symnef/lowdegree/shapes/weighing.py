"""The component c_H of a shape: the mean over the labels of the product of c_k(x) on its edges.

All that an edge's or a vertex's values have in common is taken out first, and what is left of c_H
is the shape's *core*, an integer or a polynomial. Where labels depend on each other, the core has
a *marker* for each function of their basis, and `VertexKind.mean_of` gives each product of markers
its value at the very end. So the core of a disjoint union is always the product of the cores.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property, reduce
from itertools import count, islice, product
from math import inf, prod
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from symnef.exact.fields import Field, balanced_sum
from symnef.exact.polynomials import Scalar
from symnef.exact.quotients import Quotient
from symnef.lowdegree.channels import planted_means
from symnef.lowdegree.plans import Job
from symnef.lowdegree.scalar_arithmetic import RATIONALS, common_denominator, common_factor
from symnef.lowdegree.shapes.contraction import Contraction, Entry, Table, multiplied, table_of
from symnef.lowdegree.shapes.listing import Rules
from symnef.lowdegree.shapes.multigraphs import Shape
from symnef.models.blocks import Index

# The block and the multiplicity of each edge of a shape, in order.
Sorts = tuple[tuple[int, int], ...]


def sorts_of(shape: Shape) -> Sorts:
    """What the factor in front of a core depends on, besides the vertices."""
    return tuple(sorted(edge[1:] for edge in shape.edges))


class Scaled(NamedTuple):
    """A function on an edge, as `factor` times `table`."""

    factor: Scalar
    table: Table


class Weigher:
    """The components of the shapes in a job. It takes little time to make one.

    >>> from symnef import Model
    >>> from symnef.lowdegree.shapes.listing import connected
    >>> weigher = Weigher(Job(Model.load("wigner"), 2))
    >>> for shape in connected(weigher.rules, 2):
    ...     print(len(shape.kinds), weigher.field.express(weigher.square(shape)))
    2 0
    2 lamda**4/(2*n**2)
    3 0
    """

    def __init__(self, job: Job) -> None:
        self.job, self.model = job, job.model
        self.field = field = Field([*self.model.channel_values, *self.model.sizes])
        self._frames = {noise: noise.frame(field) for noise in self.model.noises}
        self._width = field.context.nvars()
        self._mean_of = cache(self._mean_of_markers)
        self.edge, self._power = cache(self._edge), cache(self._signal_power)

    @cached_property
    def rules(self) -> Rules:
        """The shapes outside these have no place on the vertices, or a component of 0."""
        blocks = self.model.blocks
        return Rules(
            tuple(tuple(sorted(block.on)) for block in blocks),
            tuple(map(self._most_times, range(len(blocks)))),
            tuple(int(k.count) if k.count.is_Integer else inf for k in self.model.kinds),
        )

    def _most_times(self, place: int) -> int:
        noise, job = self.model.blocks[place].noise, self.job
        v2, most = noise.family.v2, job.grading.order(job.degree)
        if job.gaussian or (job.null_weight and not noise.is_kin) or not v2.is_Rational or v2 >= 0:
            return most
        return min(most, int(-1 / v2)) if (1 / v2).is_Integer else most

    @cached_property
    def basis_sizes(self) -> list[int]:
        """For each kind, how many functions of its basis can occur."""
        model, degree = self.model, self.job.degree
        kinds = enumerate(model.kinds)
        return [len(kind.labels) or model.highest_power(k) * degree + 1 for k, kind in kinds]

    @cached_property
    def _markers(self) -> list[tuple[int, int]]:
        """The kind and the function of the basis that each stands for."""
        kinds = enumerate(self.model.kinds)
        return [
            (k, i) for k, x in kinds if not x.is_independent for i in range(self.basis_sizes[k])
        ]

    @cached_property
    def _context(self) -> fmpq_mpoly_ctx:
        return fmpq_mpoly_ctx.get(("x", self._width + len(self._markers)), "lex")

    def split(self, values: Sequence[Scalar]) -> tuple[Scalar, list[Entry]]:
        """A common factor, and what is left of each value, in the field's own polynomials."""
        if not any(values):
            return self.field.one, [0] * len(values)
        if self.field.is_rational:
            factor = common_factor(RATIONALS, values)
            return factor, [int((x / factor).p) for x in values]
        lower = common_denominator(values)
        wholes = [x.numerator * (lower / x.denominator) for x in values]
        upper = reduce(fmpq_mpoly.gcd, filter(None, wholes))
        upper *= common_factor(RATIONALS, [c for x in wholes for c in (x / upper).coeffs()])
        left = (x / upper for x in wholes)
        entries = [int(x.leading_coefficient().p) if x.is_constant() else x for x in left]
        return Quotient.cancelled(self.field, upper, self.field.unit * lower), entries

    def _marked(self, x: Entry) -> Entry:
        """The same entry, among the polynomials that have markers too."""
        if isinstance(x, int) or not self._markers:
            return x
        padding = (0,) * len(self._markers)
        return self._context.from_dict({(*powers, *padding): c for powers, c in x.terms()})

    def scalar(self, x: Entry | fmpq) -> Scalar:
        """A number or an entry without markers, in the field."""
        return self.field.element(x) if isinstance(x, fmpq_mpoly) else self.field.number(x)

    @cached_property
    def signals(self) -> list[Scaled]:
        """Each block's spike less the one that does nothing, on its vertices in order of kind."""
        found, field = [], self.field
        for block in self.model.blocks:
            order = sorted(range(len(block.on)), key=block.on.__getitem__)
            offsets = self.model.offsets(block).items()
            spikes = {tuple(at[i] for i in order): field.convert(x) for at, x in offsets}
            factor, entries = self.split(list(spikes.values()))
            found.append(Scaled(factor, table_of(zip(spikes, entries, strict=True))))
        return found

    def _signal_power(self, place: int, k: int) -> Table:
        block = self.model.blocks[place]
        if not k:
            ones = product(*(self.model.kinds[kind].possible for kind in sorted(block.on)))
            return Table(dict.fromkeys(ones, 1))
        on = tuple(range(len(block.on)))
        is_listed = [self.model.kinds[kind].labels for kind in sorted(block.on)]
        lower, signal = self._power(place, k - 1), self.signals[place].table
        return multiplied((lower, on), (signal, on), is_listed)[0]

    def _edge(self, place: int, k: int) -> Scaled:
        """c_k(x) on an edge of a block, but with the square of its factor."""
        noise, field = self.model.blocks[place].noise, self.field
        frame, unit = self._frames[noise], self.signals[place].factor
        if self.job.gaussian:
            mean = frame.y**k
            norm = prod((frame.local_variance[0] * j for j in range(1, k + 1)), start=field.one)
        else:
            spike = frame.y + field.convert(noise.origin)
            mean = next(islice(planted_means(noise, frame, spike), k, None))
            norm = next(islice(frame.squared_norms(), k, None))
        factor, coefficients = self.split([c and c * unit**j for j, c in enumerate(mean.coeffs())])
        found: dict[Index, Entry] = defaultdict(int)
        for j, c in enumerate(coefficients):
            power = self._power(place, j)
            for index, x in power.entries.items() if c else ():
                found[index] += c * x
        table = table_of((index, self._marked(x)) for index, x in found.items())
        return Scaled(factor**2 / norm if norm else factor**2 * self.job.null_weight, table)

    @cached_property
    def _vertices(self) -> tuple[list[Scalar], Contraction]:
        """For each kind the square of a vertex's factor, and the sum with what is left."""
        squares, weights, places = [], [], count(self._width)
        for kind, size in zip(self.model.kinds, self.basis_sizes, strict=True):
            means = [self.field.convert(kind.mean_of([i])) for i in range(size)]
            if kind.is_independent:
                factor, entries = self.split(means)
                weights.append(list(map(self._marked, entries)))
            else:  # a mean of 0, at a count of 0 or an odd power, stays 0 beside other vertices
                factor = self.field.one
                weights.append([self._context.gen(next(places)) * int(bool(x)) for x in means])
            squares.append(factor**2)
        return squares, Contraction(weights, [bool(kind.labels) for kind in self.model.kinds])

    def core(self, shape: Shape) -> Entry:
        """That of a connected shape."""
        factors = [(self.edge(block, times).table, on) for on, block, times in shape.edges]
        return self._vertices[1].total(shape.kinds, factors)

    def mean(self, core: Entry) -> Scalar:
        """A core as a scalar, with the values of its markers put in."""
        if isinstance(core, int) or not self._markers:
            return self.scalar(core)
        field, width, groups = self.field, self._width, defaultdict(dict)
        for powers, c in core.terms():
            groups[powers[width:]][powers[:width]] = c
        terms = [self._in_field(x) * self._mean_of(powers) for powers, x in groups.items()]
        return balanced_sum([field.zero, *terms])

    def _in_field(self, terms: dict[tuple[int, ...], fmpq]) -> Scalar:
        field = self.field
        return terms[0,] if field.is_rational else field.element(field.context.from_dict(terms))

    def _mean_of_markers(self, powers: Sequence[int]) -> Scalar:
        indices = defaultdict(list)
        for (kind, i), power in zip(self._markers, powers, strict=True):
            indices[kind] += [i] * int(power)
        means = (self.model.kinds[kind].mean_of(taken) for kind, taken in indices.items())
        return prod(map(self.field.convert, means), start=self.field.one)

    def of_vertices(self, sizes: Sequence[int]) -> Scalar:
        """What so many vertices of each kind put in front of the square of a core's mean."""
        squares = zip(self._vertices[0], sizes, strict=True)
        return prod((square**size for square, size in squares), start=self.field.one)

    def of_edges(self, sorts: Sorts) -> Scalar:
        """The same for edges."""
        return prod((self.edge(*sort).factor for sort in sorts), start=self.field.one)

    def square(self, shape: Shape) -> Scalar:
        """c_H^2 for a connected shape."""
        front = self.of_edges(sorts_of(shape)) * self.of_vertices(
            shape.sizes(len(self.model.kinds))
        )
        return front * self.mean(self.core(shape)) ** 2
