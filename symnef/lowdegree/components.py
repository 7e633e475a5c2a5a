"""The likelihood ratio in the basis (35): Lemmas 3.9 and 3.10, and Proposition 1.9."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, islice, product
from math import comb, prod
from operator import mul

from sympy import Add, Expr, Mul, S, Symbol, sqrt

from symnef.exact.fields import Field
from symnef.exact.polynomials import Scalar
from symnef.exact.products import in_factors
from symnef.exact.signs import is_positive
from symnef.families.frames import Frame
from symnef.functions.sequences import a_hat_sequence
from symnef.lowdegree.conditions import is_always_zero
from symnef.models.priors import Atoms, Labels
from symnef.models.spiked import Spiked
from symnef.runtime.errors import SymnefError, TooLargeError
from symnef.runtime.limits import whole_number

MAX_COORDINATES = 10_000
MAX_COMPONENT_DEGREE = 200
MAX_COMPONENTS = 20_000
MAX_OPERATIONS = 5_000_000

# The vertices of an observation, or the number of a listed coordinate, from 1.
Coordinate = tuple[int, ...]
# The degree at some coordinates, each given by its number or its vertices.
Degrees = Mapping[int, int] | Mapping[Coordinate, int] | Mapping[frozenset[int], int]


def coordinates(model: Spiked) -> list[Coordinate]:
    """All coordinates, in lexicographic order."""
    prior = model.prior
    if isinstance(prior, Atoms):
        return [(i,) for i in range(1, len(model.null_means) + 1)]
    if not prior.vertices.is_Integer:
        raise SymnefError(f"the coordinates depend on {prior.vertices}; set the number of vertices")
    if comb(n := int(prior.vertices), prior.arity) > MAX_COORDINATES:
        raise TooLargeError(f"too many coordinates to list: the limit is {MAX_COORDINATES}")
    return list(combinations(range(1, n + 1), prior.arity))


def variables(model: Spiked) -> list[Symbol]:
    """A symbol for each coordinate: y_1, ... or y_1_2, ...."""
    return [Symbol("_".join(["y", *map(str, coordinate)])) for coordinate in coordinates(model)]


def _chance(prior: Labels, shares: list[Scalar], n: Scalar, labels: Sequence[int]) -> Scalar:
    """The chance that some given vertices have these labels."""
    if prior.counts is None:
        return prod(shares[s] for s in labels)
    return prod((shares[s] - labels[:i].count(s)) / (n - i) for i, s in enumerate(labels))


class _Basis:
    """The spike's law on some coordinates, and the mean of each p_k there, up to some degrees."""

    def __init__(
        self, model: Spiked, chosen: Sequence[Coordinate], degrees: Sequence[int], uses: int = 1
    ) -> None:
        prior, coefficients = model.prior, model.family.variance_coefficients
        sizes = [prior.vertices, *prior.shares] if isinstance(prior, Labels) else prior.shares
        self.field = field = Field([*coefficients, *model.null_means, *model.spikes, *sizes])
        touched = sorted({vertex for coordinate in chosen for vertex in coordinate})
        draws = len(prior.atoms) if isinstance(prior, Atoms) else len(prior.labels) ** len(touched)
        if draws * (uses + sum(degrees)) > MAX_OPERATIONS:
            raise TooLargeError("the model is too large to sum over its spikes; use a smaller one")
        if isinstance(prior, Atoms):
            self.means = [model.null_means[i - 1] for (i,) in chosen]
            self.chances = list(map(field.convert, prior.weights))
            spikes = [[atom[i - 1] for atom in prior.atoms] for (i,) in chosen]
        else:
            self.means, (n, *shares) = (
                [model.null_means[0]] * len(chosen),
                map(field.convert, sizes),
            )
            every = list(product(range(len(prior.labels)), repeat=len(touched)))
            self.chances = [field.one * _chance(prior, shares, n, labels) for labels in every]
            places = [[touched.index(vertex) for vertex in coordinate] for coordinate in chosen]
            spikes = [[prior.spike([s[i] for i in at]) for s in every] for at in places]
        self.norms, self.moments = [], []
        for mean, values, degree in zip(self.means, spikes, degrees, strict=True):
            frame = Frame.over(field, coefficients, mean)
            self.norms.append(list(islice(frame.squared_norms(), degree + 1)))
            rows = {x: _means(model, frame, field.convert(x), degree) for x in set(values)}
            self.moments.append([[rows[x][k] for x in values] for k in range(degree + 1)])

    def projections(self, degree: int) -> Iterator[tuple[list[tuple[int, int]], Scalar, Scalar]]:
        """Each multi-index as pairs (place, k), the planted mean of P_k, and its squared norm."""
        stack = [([], self.chances, self.field.one, degree)]
        while stack:
            index, terms, norm, room = stack.pop()
            yield index, sum(terms), norm
            for i in range(index[-1][0] + 1 if index else 0, len(self.means)) if room else ():
                for k in range(1, room + 1):
                    more = list(map(mul, terms, self.moments[i][k]))
                    stack.append(([*index, (i, k)], more, norm * self.norms[i][k], room - k))


def _means(model: Spiked, frame: Frame, x: Scalar, degree: int) -> list[Scalar]:
    """E p_0, ..., E p_degree under the spike x: (28), or Proposition 3.8."""
    if model.spiking == "additive":
        return list(islice(frame.rows("tau", x), degree + 1))
    a_hats = islice(a_hat_sequence(frame.variance[2]), degree + 1)
    return [a_hat * (x - frame.mean) ** k for k, a_hat in enumerate(a_hats)]


def _coordinate(model: Spiked, given: object) -> Coordinate:
    prior = model.prior
    size, last = (
        (1, len(model.null_means)) if isinstance(prior, Atoms) else (prior.arity, prior.vertices)
    )
    entries = given if isinstance(given, tuple | frozenset) else (given,)
    numbers = sorted({whole_number(i, "a vertex or coordinate", least=1) for i in entries})
    if len(entries) != size or len(numbers) != size or is_positive(S(numbers[-1]) - last):
        raise SymnefError(f"{given!r} is no coordinate: give {size} distinct of 1..{last}")
    return tuple(numbers)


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
    if not (norm := prod((norms[-1] for norms in basis.norms), start=basis.field.one)):
        raise SymnefError(f"p-hat_{max(degrees)} does not exist in {model.family}: the norm is 0")
    columns = zip(basis.chances, *(moments[-1] for moments in basis.moments), strict=True)
    return in_factors(basis.field, sum(map(prod, columns))) / sqrt(in_factors(basis.field, norm))


def projection(model: Spiked, degree: int) -> tuple[Expr, Expr]:
    """L^(<=D) as a polynomial in `variables`, and its squared norm."""
    degree = whole_number(degree, "the degree", most=MAX_COMPONENT_DEGREE)
    chosen, y = coordinates(model), variables(model)
    if (count := comb(len(chosen) + degree, degree)) > MAX_COMPONENTS:
        raise TooLargeError(f"the polynomial has too many terms: the limit is {MAX_COMPONENTS}")
    if clash := sorted(s.name for s in model.free_symbols if s.name in map(str, y)):
        raise SymnefError(f"{clash[0]} names a coordinate, so the model needs another name for it")
    basis = _Basis(model, chosen, [degree] * len(chosen), count)
    rows = [model.family.p_polys(degree, *pair) for pair in zip(y, basis.means, strict=True)]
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
