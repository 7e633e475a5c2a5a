"""The likelihood ratio in the basis (35): Lemmas 3.9 and 3.10, and Proposition 1.9."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import combinations, groupby, islice, product
from math import comb, prod
from operator import add, mul
from typing import NamedTuple

from flint import fmpq
from sympy import Add, Dummy, Expr, Mul, S, Symbol, sqrt

from symnef.exact.fields import Field
from symnef.exact.polynomials import Scalar
from symnef.exact.products import in_factors
from symnef.exact.signs import is_positive
from symnef.lowdegree.channels import planted_means
from symnef.lowdegree.conditions import is_always_zero
from symnef.models.blocks import Block, Index, in_order
from symnef.models.spiked import Spiked
from symnef.runtime.errors import SymnefError, TooLargeError
from symnef.runtime.limits import whole_number

MAX_COORDINATES = 10_000
MAX_COMPONENT_DEGREE = 200
MAX_COMPONENTS = 20_000
MAX_OPERATIONS = 5_000_000

# The degree at some coordinates, each given by its number or its vertices.
Degrees = Mapping[int, int] | Mapping[tuple[int, ...], int] | Mapping[frozenset[int], int]
# The place of a kind, and the number of one of its vertices, from 1.
Vertex = tuple[int, int]


class Coordinate(NamedTuple):
    """The place of a block, and the numbers of an observation's vertices, from 1."""

    block: int
    vertices: tuple[int, ...]


def coordinates(model: Spiked) -> list[Coordinate]:
    """All coordinates, block by block, in lexicographic order."""
    for count in (kind.count for kind in model.kinds if not kind.count.is_Integer):
        raise SymnefError(f"the coordinates depend on {count}; set the number of vertices")
    counts = [int(kind.count) for kind in model.kinds]
    total = sum(prod(comb(counts[k], m) for k, m in b.takes.items()) for b in model.blocks)
    if total > MAX_COORDINATES and not model.has_atoms:
        raise TooLargeError(f"too many coordinates to list: the limit is {MAX_COORDINATES}")
    found = []
    for b, block in enumerate(model.blocks):
        if any(m > counts[k] for k, m in block.takes.items()):
            continue
        each = (combinations(range(1, counts[k] + 1), m) for k, m in block.takes.items())
        for parts in product(*each):
            left = dict(zip(block.takes, map(iter, parts), strict=True))
            found.append(Coordinate(b, tuple(next(left[k]) for k in block.on)))
    return sorted(found)


def variables(model: Spiked) -> list[Symbol]:
    """A symbol for each coordinate: y_1, ... or y_1_2, ...; with several blocks, y1_1_2, ...."""

    def name(b: int, vertices: tuple[int, ...]) -> str:
        if model.has_atoms:
            return f"y_{b + 1}"
        return "_".join([f"y{b + 1}" if len(model.blocks) > 1 else "y", *map(str, vertices)])

    return [Symbol(name(*coordinate)) for coordinate in coordinates(model)]


class _Draws:
    """The labels of some vertices: each choice of the listed ones, and a symbol for each other."""

    def __init__(self, model: Spiked, touched: Sequence[Vertex], steps: int) -> None:
        self.kinds = kinds = model.kinds
        self.listed = [vertex for vertex in touched if kinds[vertex[0]].labels]
        self.symbols = {vertex: Dummy("s") for vertex in touched if not kinds[vertex[0]].labels}
        self.field = Field([*model.channel_values, *model.sizes, *self.symbols.values()])
        choices = [range(len(kinds[k].labels)) for k, _ in self.listed]
        self._room = MAX_OPERATIONS // (prod(map(len, choices)) * steps)
        self.require_room(1)
        self.every = list(product(*choices))
        self._means: dict[tuple[int, Index], Scalar] = {}
        self.chances = [self._mean_of(self.listed, places) for places in self.every]

    def require_room(self, terms: int) -> None:
        """Refuse polynomials in the labels that have this many terms, if that is too many."""
        if terms > self._room:
            raise TooLargeError("the model is too large to sum over its spikes; use a smaller one")

    def _mean_of(self, vertices: Iterable[Vertex], index: Sequence[int]) -> Scalar:
        groups: dict[int, list[int]] = {}
        for (k, _), i in zip(vertices, index, strict=True):
            groups.setdefault(k, []).append(i)
        keys = [(k, tuple(sorted(group))) for k, group in groups.items()]
        for k, own in (key for key in keys if key not in self._means):
            self._means[k, own] = self.field.convert(self.kinds[k].mean_of(own))
        return prod((self._means[key] for key in keys), start=self.field.one)

    def spikes(self, block: Block, vertices: Sequence[int]) -> list[Expr]:
        """The signal on these vertices, at each choice."""
        on = list(zip(block.on, vertices, strict=True))
        places = [self.listed.index(vertex) for vertex in on if vertex not in self.symbols]
        if len(places) == len(on):
            return [block.at([s[i] for i in places]) for s in self.every]
        polynomials = block.polynomials([self.symbols.get(vertex) for vertex in on])
        return [polynomials.get(tuple(s[i] for i in places), S.Zero) for s in self.every]

    def mean(self, terms: Iterable[Scalar]) -> Scalar:
        """From a value times its chance at each choice, to its mean."""
        field = self.field
        total = reduce(add, terms)
        if not self.symbols:
            return total
        places = [field.generators.index(s) for s in self.symbols.values()]
        groups: dict[Index, dict[Index, fmpq]] = {}
        for powers, c in total.numerator.terms():
            rest = tuple(0 if i in places else p for i, p in enumerate(powers))
            groups.setdefault(tuple(int(powers[i]) for i in places), {})[rest] = c
        found = field.zero
        for powers, rest in groups.items():
            if moment := self._mean_of(self.symbols, powers):
                found += moment * field.element(field.context.from_dict(rest))
        return found / field.element(total.denominator)


class _Basis:
    """The spike's law on some coordinates, and the mean of each p_k there, up to some degrees."""

    def __init__(
        self, model: Spiked, chosen: Sequence[Coordinate], degrees: Sequence[int], uses: int = 1
    ) -> None:
        blocks = [model.blocks[b] for b, _ in chosen]
        touched = {x for b, on in chosen for x in zip(model.blocks[b].on, on, strict=True)}
        self.draws = draws = _Draws(model, sorted(touched), uses + sum(degrees))
        self.field = field = draws.field
        self.noises, self.norms, self.moments = [block.noise for block in blocks], [], []
        for block, (_, vertices), degree in zip(blocks, chosen, degrees, strict=True):
            noise, values = block.noise, draws.spikes(block, vertices)
            frame = noise.frame(field)
            self.norms.append(list(islice(frame.squared_norms(), degree + 1)))
            rows = {
                x: list(islice(planted_means(noise, frame, field.convert(x)), degree + 1))
                for x in set(values)
            }
            self.moments.append([[rows[x][k] for x in values] for k in range(degree + 1)])

    def times(self, terms: Sequence[Scalar], i: int, k: int) -> list[Scalar]:
        """The terms, each times the mean of p_k at coordinate i."""
        found = list(map(mul, terms, self.moments[i][k]))
        if self.draws.symbols:
            self.draws.require_room(max(len(term.numerator) for term in found))
        return found

    def projections(self, degree: int) -> Iterator[tuple[list[tuple[int, int]], Scalar, Scalar]]:
        """Each multi-index as pairs (place, k), the planted mean of P_k, and its squared norm."""
        stack = [([], self.draws.chances, self.field.one, degree)]
        while stack:
            index, terms, norm, room = stack.pop()
            yield index, self.draws.mean(terms), norm
            for i in range(index[-1][0] + 1 if index else 0, len(self.noises)) if room else ():
                for k in range(1, room + 1):
                    more = self.times(terms, i, k)
                    stack.append(([*index, (i, k)], more, norm * self.norms[i][k], room - k))


def _coordinate(model: Spiked, given: object) -> Coordinate:
    entries = given if isinstance(given, tuple | frozenset) else (given,)
    numbers, b = [whole_number(i, "a vertex or coordinate", least=1) for i in entries], 0
    if model.has_atoms:
        if len(numbers) != 1 or numbers[0] > len(model.blocks):
            last = len(model.blocks)
            raise SymnefError(f"{given!r} is no coordinate: give 1 distinct of 1..{last}")
        return Coordinate(numbers[0] - 1, (1,))
    if isinstance(given, frozenset) and len(model.kinds) + len(model.blocks) > 2:
        raise SymnefError(f"{given!r} is no coordinate: the order matters, so give a tuple")
    is_numbered = (last := len(model.blocks)) > 1
    if is_numbered and (not numbers or (b := numbers.pop(0) - 1) >= last):
        raise SymnefError(f"{given!r} is no coordinate: start with its block, of 1..{last}")
    on = model.blocks[b].on
    counts, vertices = [model.kinds[k].count for k in on], set(zip(on, numbers, strict=False))
    if {len(numbers), len(vertices)} != {len(on)} or any(
        is_positive(S(i) - count) for i, count in zip(numbers, counts, strict=True)
    ):
        runs = (f"{len(list(run))} distinct of 1..{model.kinds[k].count}" for k, run in groupby(on))
        wanted = ", then ".join([f"the block's number {b + 1}"] * is_numbered + list(runs))
        raise SymnefError(f"{given!r} is no coordinate: give {wanted}")
    return Coordinate(b, in_order(on, numbers))


def component(model: Spiked, index: Sequence[int] | Degrees) -> Expr:
    """<L, P-hat_k>, for a degree at each coordinate or a mapping from coordinates to degrees."""
    if isinstance(index, Mapping):
        chosen, given = [_coordinate(model, key) for key in index], list(index.values())
        if len(set(chosen)) < len(chosen):
            raise SymnefError("a coordinate is given twice")
    else:
        chosen, given = coordinates(model), list(index) if isinstance(index, Sequence) else []
        if len(given) != len(chosen):
            raise SymnefError(f"give a degree for each of the {len(chosen)} coordinates, or a dict")
    degrees = [whole_number(k, "a degree", most=MAX_COMPONENT_DEGREE) for k in given]
    chosen = [coordinate for coordinate, k in zip(chosen, degrees, strict=True) if k]
    basis = _Basis(model, chosen, list(filter(None, degrees)))
    terms, norm = basis.draws.chances, basis.field.one
    for i, (noise, norms) in enumerate(zip(basis.noises, basis.norms, strict=True)):
        if not norms[k := len(norms) - 1]:
            raise SymnefError(f"p-hat_{k} does not exist in {noise.family}: the norm is 0")
        terms, norm = basis.times(terms, i, k), norm * norms[k]
    return in_factors(basis.field, basis.draws.mean(terms)) / sqrt(in_factors(basis.field, norm))


def projection(model: Spiked, degree: int) -> tuple[Expr, Expr]:
    """L^(<=D) as a polynomial in `variables`, and its squared norm."""
    degree = whole_number(degree, "the degree", most=MAX_COMPONENT_DEGREE)
    chosen, y = coordinates(model), variables(model)
    if (count := comb(len(chosen) + degree, degree)) > MAX_COMPONENTS:
        raise TooLargeError(f"the polynomial has too many terms: the limit is {MAX_COMPONENTS}")
    if clash := sorted(s.name for s in model.free_symbols if s.name in map(str, y)):
        raise SymnefError(f"{clash[0]} names a coordinate, so the model needs another name for it")
    basis = _Basis(model, chosen, [degree] * len(chosen), count)
    rows = [x.family.p_polys(degree, s, x.mean) for s, x in zip(y, basis.noises, strict=True)]
    terms, total = [], basis.field.zero
    for index, mean, norm in basis.projections(degree):
        if not norm and not is_always_zero(
            basis.field.express(basis.field.zero + mean), model.domain
        ):
            raise SymnefError(
                "the norm is infinite, so no polynomial is optimal: one that vanishes under the "
                "null has a planted mean"
            )
        if mean and norm:
            factors = (rows[i][k].as_expr() for i, k in index)
            terms.append(Mul(in_factors(basis.field, mean / norm), *factors))
            total += mean**2 / norm
    return Add(*terms), in_factors(basis.field, total)
