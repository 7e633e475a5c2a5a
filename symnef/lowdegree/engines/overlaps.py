"""The squared norm, degree by degree, where it depends only on a few overlaps of the labels.

If v2 = 0, the part of degree d is E r^d/d!, for the z-score overlap r of (12). Let each block's
signal be of rank one, c f(s1) g(s2) ..., with one function for each kind of vertex. By Newton's
identities r is then a polynomial in the *overlaps* sum_i h(s_i) h(s'_i), where h is a power of such
a function. The overlaps of a kind are sums of independent terms, so the generating function of
their moments is a power of that of one vertex. On the sphere they are rescaled Gaussian ones.
"""

from collections.abc import Iterable, Iterator
from functools import cache, reduce
from itertools import product
from math import comb, factorial, log2, prod
from operator import sub

from symnef.exact.fields import Field
from symnef.exact.polynomials import Scalar
from symnef.exact.products import in_factors
from symnef.exact.sizes import measure
from symnef.lowdegree.gradings import TOTAL
from symnef.lowdegree.parts import Parts, part_bytes
from symnef.lowdegree.plans import Engine, Job, OutOfReachError
from symnef.lowdegree.scalar_arithmetic import common_factor
from symnef.models.blocks import Block, Index
from symnef.models.kinds import VertexKind
from symnef.models.spiked import Spiked, symbols_in
from symnef.runtime.progress import tracked

# A function of one label, by its coefficients in the basis of its kind. None is 0.
Function = dict[int, Scalar]
# A polynomial in the overlaps. A monomial lists its factors (kind, overlap) in order, with powers.
Monomial = tuple[tuple[tuple[int, int], int], ...]
Form = dict[Monomial, Scalar]

_SECONDS_TO_START, _SECONDS_PER_STEP, _SECONDS_PER_BIT = 0.05, 5e-6, 1e-10


def _rank_one(model: Spiked, block: Block, field: Field) -> tuple[Scalar, dict[int, Function]]:
    """c and each kind's function, where the spike less its origin is c f(s1) g(s2) ...."""
    tensor = {index: field.convert(x) for index, x in model.offsets(block).items()}
    if not (tensor := {index: x for index, x in tensor.items() if x}):
        return field.zero, {}
    c, functions = tensor[pivot := min(tensor)], {}
    for k in block.takes:
        at = block.on.index(k)
        rest = pivot[:at] + pivot[at + 1 :]
        functions[k] = {i[at]: x / c for i, x in tensor.items() if i[:at] + i[at + 1 :] == rest}
    if len(tensor) != prod(len(functions[k]) for k in block.on) or any(
        x != prod((functions[k].get(i, 0) for k, i in zip(block.on, index, strict=True)), start=c)
        for index, x in tensor.items()
    ):
        raise OutOfReachError("needs signals of rank one, such as c f(s1) f(s2)")
    return c, functions


def _collected(terms: Iterable[tuple[Monomial, Scalar]]) -> Form:
    found: Form = {}
    for monomial, c in terms:
        found[monomial] = found[monomial] + c if monomial in found else c
    return {monomial: c for monomial, c in found.items() if c}


def _times(first: Form, second: Form) -> Form:
    def merged(a: Monomial, b: Monomial) -> Monomial:
        powers = dict(a)
        return tuple(sorted((powers | {x: powers.get(x, 0) + p for x, p in b}).items()))

    return _collected((merged(a, b), x * y) for a, x in first.items() for b, y in second.items())


class _Overlaps:
    """Those of one kind of vertex, and their joint moments."""

    def __init__(self, place: int, kind: VertexKind, field: Field) -> None:
        if (parent := kind.parent) is None:
            raise OutOfReachError("needs labels without fixed counts")
        self.place, self.kind, self.parent, self.field = place, kind, parent, field
        self.n, self.one = field.convert(kind.count), dict.fromkeys(kind.possible, field.one)
        self.functions: list[Function] = []
        self._products: dict[Index, Function] = {}
        self._single, self._series = cache(self._of_one_vertex), cache(self._of_all_vertices)
        self._mean = cache(lambda i: field.convert(parent.mean_of([i])))
        self._rescaling = cache(lambda degree: field.convert(kind.rescaling(degree)) ** 2)
        self.moment = cache(self._moment)

    def _product(self, f: Function, g: Function) -> Function:
        found: Function = {}
        for (i, x), (j, y) in product(f.items(), g.items()):
            if (k := self.kind.times(i, j)) is not None:
                found[k] = found[k] + x * y if k in found else x * y
        return {k: x for k, x in found.items() if x}

    def _overlap(self, h: Function) -> Form:
        if h == self.one:
            return {(): self.n}
        if len(h) > 1 and self.parent is not self.kind:
            raise OutOfReachError("needs signals that are monomials in labels on the sphere")
        if h not in self.functions:
            self.functions.append(h)
        return {(((self.place, self.functions.index(h)), 1),): self.field.one}

    def over_subsets(self, f: Function, size: int) -> Form:
        """The sum of prod f(s_i) f(s'_i) over sets of `size` vertices, by Newton's identities."""
        sums: list[Form] = [{(): self.field.one}]
        overlaps, power = [], self.one
        for m in range(1, size + 1):
            overlaps.append(self._overlap(power := self._product(power, f)))
            products = enumerate(map(_times, overlaps, reversed(sums)))
            sums.append(
                _collected((x, c * (-1) ** j / m) for j, e in products for x, c in e.items())
            )
        return sums[-1]

    def _of_one_vertex(self, powers: Index) -> Scalar:
        """A coefficient of E exp(sum_a t_a h_a(s) h_a(s'))."""
        f = self.one
        if any(powers):
            a = next(a for a, p in enumerate(powers) if p)
            self._single(lower := (*powers[:a], powers[a] - 1, *powers[a + 1 :]))
            f = self._product(self._products[lower], self.functions[a])
        self._products[powers] = f
        mean = sum((x * self._mean(i) for i, x in f.items()), self.field.zero)
        return mean * mean / prod(map(factorial, powers))

    def _of_all_vertices(self, powers: Index) -> Scalar:
        """The same for its n-th power F = G^n, by G dF = n F dG in one of the variables."""
        if not any(powers):
            return self.field.one
        a, with_n, without = (
            powers.index(min(filter(None, powers))),
            self.field.zero,
            self.field.zero,
        )
        box = list(product(*(range(p + 1) for p in powers)))[1:]
        weights = list(map(self._single, box))
        for taken, weight in zip(reversed(box), reversed(weights), strict=True):
            if weight and (rest := self._series(tuple(map(sub, powers, taken)))):
                term = rest * weight
                with_n, without = with_n + term * taken[a], without + term * (powers[a] - taken[a])
        return (with_n * self.n - without) / powers[a]

    def _moment(self, powers: Index) -> Scalar:
        degree = sum(p * max(h) for p, h in zip(powers, self.functions, strict=True))
        return self._series(powers) * prod(map(factorial, powers)) * self._rescaling(degree)

    def powers_in(self, monomial: Monomial) -> Index:
        """The power of each of its overlaps."""
        powers = dict(monomial)
        return tuple(powers.get((self.place, a), 0) for a in range(len(self.functions)))


class OverlapSeries:
    """E r^d/d! up to the job's degree: a plan, its cost and its result."""

    def __init__(self, job: Job) -> None:
        model, self.degree = job.model, job.degree
        wide, blocks = Field(model.channel_values), []
        for block in model.blocks:
            c, functions = _rank_one(model, block, wide)
            weight = c * c / block.noise.frame(wide).local_variance[0]
            shown = {k: {i: wide.express(x) for i, x in f.items()} for k, f in functions.items()}
            blocks.append((block, wide.express(weight), shown))
        values = [x for _, c, fs in blocks for f in fs.values() for x in (c, *f.values())]
        self.field = field = Field([*values, *model.sizes])  # roots that have paired up are gone
        self.sides = [_Overlaps(k, kind, field) for k, kind in enumerate(model.kinds)]
        terms = []
        for block, weight, functions in blocks:
            factors = (
                self.sides[k].over_subsets(
                    {i: field.convert(x) for i, x in f.items()}, block.takes[k]
                )
                for k, f in functions.items()
            )
            terms += reduce(_times, factors, {(): field.convert(weight)}).items()
        r = _collected(terms)
        self.scale = common_factor(field, list(r.values()))
        self.r = {monomial: c / self.scale for monomial, c in r.items()}

    def _box(self, side: _Overlaps, degree: int) -> float:
        """About how many moments of one kind are needed."""
        tops = [
            max(column) * degree + 1 for column in zip(*map(side.powers_in, self.r), strict=True)
        ]
        return _bounded(prod(tops)) / factorial(sum(top > 1 for top in tops))

    def _size(self, degree: int) -> tuple[float, float]:
        """About the terms and the bits of a part."""
        reach = degree * max((sum(p for _, p in monomial) for monomial in self.r), default=0)
        values = [*self.r.values(), *(side.n for side in self.sides)]
        bits = max(measure(x)[1] for x in values) + 2 * log2(reach + 2)
        symbols = symbols_in(*map(self.field.express, self.r.values()))
        symbols |= symbols_in(*(size for side in self.sides for size in side.kind.sizes))
        symbols |= symbols_in(
            *(
                self.field.express(x)
                for side in self.sides
                for h in side.functions
                for x in h.values()
            )
        )
        return _bounded(comb(degree + len(symbols), degree)), reach * bits

    def memory(self, degree: int) -> float:
        """About how many bytes this takes at any degree."""
        terms, bits = self._size(degree)
        held = sum(self._box(side, degree) for side in self.sides) * min(terms, degree + 1)
        return held * (64 + bits / 8) + part_bytes(self.field, terms, bits) * degree / 4

    def seconds(self) -> float:
        """About how long it takes."""
        degree, (terms, bits) = self.degree, self._size(self.degree)
        steps = sum(self._box(side, degree) ** 2 / 4 for side in self.sides)
        rank = min(len(self.r), 1 + sum(len(side.functions) for side in self.sides))
        steps += len(self.r) * _bounded(comb(degree + rank, rank))
        return _SECONDS_TO_START + steps * (_SECONDS_PER_STEP + terms * bits * _SECONDS_PER_BIT)

    def _means(self) -> Iterator[Scalar]:
        power: Form = {(): self.field.one}
        for d in tracked(range(self.degree + 1), "moments", self.degree + 1):
            power = _times(power, self.r) if d else power
            terms = (
                prod((side.moment(side.powers_in(monomial)) for side in self.sides), start=c)
                for monomial, c in power.items()
            )
            yield sum(terms, self.field.zero) / factorial(d)

    def parts(self) -> Parts:
        """The parts of the squared norm."""
        field = self.field
        scale = in_factors(field, self.scale)
        return Parts(field, field.polynomial(self._means()), field.one, scale, self.degree)


def _bounded(count: int) -> float:
    return float(min(count, 2**99))


def _plan(job: Job) -> OverlapSeries:
    model = job.model
    if model.has_atoms:
        raise OutOfReachError("needs vertices")
    if job.grading != TOTAL:
        raise OutOfReachError("needs a total degree and no other")
    if not job.gaussian and not all(x.is_kin and x.family.v2 == 0 for x in model.noises):
        raise OutOfReachError("needs Gaussian noise, or kin spiking with v2 = 0")
    return OverlapSeries(job)


ENGINES = [Engine("overlaps", _plan)]
