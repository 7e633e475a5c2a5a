"""The squared norm, degree by degree, under a listed prior: one series for each pair of atoms."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations_with_replacement
from math import comb
from operator import mul

from flint import fmpq, fmpq_mat, fmpq_mpoly_ctx, fmpq_poly, fmpz, fmpz_mat
from sympy import Add, Expr, S

from symnef.exact.fields import Field
from symnef.exact.polynomials import Polynomial
from symnef.lowdegree.channels import Channel, Logs, Tally
from symnef.lowdegree.parts import Held, Parts, coefficient_size, part_bytes, parts_of_law
from symnef.lowdegree.plans import Engine, Job, OutOfReachError
from symnef.lowdegree.probing import SECONDS_PER_BYTE, probed
from symnef.lowdegree.scalar_arithmetic import common_denominator, from_whole
from symnef.models.blocks import Noise
from symnef.models.priors import Atoms
from symnef.runtime.errors import TooLargeError
from symnef.runtime.progress import tracked

MAX_PRODUCTS = 5_000_000

# So many null means share one product of matrices: more would make its numbers long.
_BLOCK = 13


def _pairs(prior: Atoms) -> Iterator[tuple[int, int]]:
    live = [a for a, weight in enumerate(prior.weights) if weight != 0]
    total = len(live) * (len(live) + 1) // 2
    return tracked(combinations_with_replacement(live, 2), "pairs of atoms", total)


def atom_law(prior: Atoms, noises: list[Noise], channel: Channel) -> dict[Tally, Expr]:
    """The chance of each multiset of kinds, over two independent draws."""
    if len(prior.atoms) * (len(prior.atoms) + 1) // 2 * len(noises) > MAX_PRODUCTS:
        raise TooLargeError(
            f"pairs of atoms times coordinates is too large: the limit is {MAX_PRODUCTS}"
        )
    chances: dict[Tally, list[Expr]] = {}
    for a, b in _pairs(prior):
        tally = Counter(map(channel.kind, noises, prior.atoms[a], prior.atoms[b]))
        chance = prior.weights[a] * prior.weights[b] * (1 + (a != b))
        chances.setdefault(tuple(sorted(tally.items())), []).append(chance)
    return {tally: Add(*terms) for tally, terms in chances.items()}


def _summed(
    groups: list[tuple[list[tuple[fmpq_poly, fmpq_poly]], list[list[fmpq]]]],
) -> tuple[fmpz_mat, fmpz]:
    """The sum of g(x) h(x') over each group's pairs (g, h) and columns, and its denominator.

    It is symmetric, so its upper triangle is returned, as one row.

    For a few groups it is a product of two matrices. More are added by halves, because each null
    mean brings a denominator of its own.
    """
    if len(groups) > _BLOCK:
        middle = len(groups) // 2
        (first, p), (second, q) = _summed(groups[:middle]), _summed(groups[middle:])
        lower = p.lcm(q)
        return first * (lower // p) + second * (lower // q), lower
    rows = [(pair, column) for pairs, columns in groups for column in columns for pair in pairs]
    (left, p), (right, q) = (
        fmpq_mat([list(map(pair[side], column)) for pair, column in rows]).numer_denom()
        for side in (0, 1)
    )
    square = (left.transpose() * right).tolist()
    return fmpz_mat([[x for a, row in enumerate(square) for x in row[a:]]]), p * q


class AtomSeries:
    """E exp(sum_i log phi_i) up to the channel's degree: a plan, its cost and its result."""

    def __init__(self, prior: Atoms, noises: list[Noise], channel: Channel) -> None:
        self.prior, self.noises, self.channel, self.degree = prior, noises, channel, channel.degree
        is_plain = channel.field.is_rational and channel.is_separable
        self.by_matrices = is_plain and 2 * len(prior.atoms) > self.degree
        if self.by_matrices:  # a sample of the kinds is enough for the cost
            for noise, x in zip(noises, prior.atoms[0], strict=True):
                channel.kind(noise, x, x)
        self.law = {} if self.by_matrices else atom_law(prior, noises, channel)
        self.logs: Logs = channel.logs(prior.weights)
        self.field = Field(prior.weights) if self.logs.field.is_rational else self.logs.field

    def memory(self, degree: int) -> float:
        """About how many bytes this takes at any degree."""
        atoms, size = len(self.prior.atoms), len(self.noises)
        terms, bits = coefficient_size(self.logs, degree, atoms**2)
        if any(isinstance(x, Held) for x in self.field.generators):  # each kind has one variable
            terms = min(terms, sum(comb(len(tally) + degree, degree) for tally in self.law))
        logs = (2 * atoms**2 + 4 * atoms * size) if self.by_matrices else len(self.logs.rows)
        each = part_bytes(self.logs.field, 1, bits / 8)
        return (logs * each + part_bytes(self.field, terms, bits)) * degree

    def seconds(self) -> float:
        """About how long it takes."""
        return self.memory(self.degree) * SECONDS_PER_BYTE

    def _separated(self, noise: Noise) -> list[list[tuple[fmpq_poly, fmpq_poly]]]:
        """For each j, pairs (g, h) with [u^j] log phi = sum g(x) h(x')."""
        channel, x = self.channel, fmpq_poly([0, 1])
        ring = fmpq_mpoly_ctx.get(("x", 2), "lex")
        if channel.is_kin:
            (offset,) = channel.moments(noise, x)
            logs = channel.log_of(channel.signature(noise, [1], [1]), channel.v[noise], self.degree)
            return [[(offset**j, offset**j * L)] for j, L in enumerate(logs, 1)]
        signature = channel.signature(noise, *(channel.moments(noise, g) for g in ring.gens()))
        separated = []
        for j, L in enumerate(channel.log_of(signature, channel.v[noise], self.degree), 1):
            rows = [[L[p, q] for q in range(j + 1)] for p in range(j + 1)]
            separated.append(
                [(x**p, fmpq_poly(row)) for p, row in enumerate(rows) if p or any(row)]
            )
        return separated

    def _log_matrices(self) -> Iterator[tuple[list[fmpz], fmpz]]:
        """[u^j] sum_i log phi_i for the atoms a <= b, over one denominator, for j = 1, 2, ..."""
        columns = zip(*self.prior.atoms, strict=True)
        by_noise: dict[Noise, list[list[fmpq]]] = {}
        for noise, column in zip(self.noises, columns, strict=True):
            by_noise.setdefault(noise, []).append(list(map(self.channel.field.convert, column)))
        for terms in zip(*map(self._separated, by_noise), strict=True):
            total, lower = _summed(list(zip(terms, by_noise.values(), strict=True)))
            yield total.entries(), lower

    def _by_matrices(self) -> Polynomial:
        """d F_d = sum j L_j F_(d-j), on whole numbers and for one row of pairs at a time."""
        logs, field = list(self._log_matrices()), self.field
        lowers, multipliers = [fmpz(1)], []
        for d in range(1, self.degree + 1):
            steps = [fmpq(j, d * q * lowers[d - j]) for j, (_, q) in enumerate(logs[:d], 1)]
            lowers.append(common_denominator(steps))
            multipliers.append([(step * lowers[d]).p for step in steps])
        weights = list(map(field.convert, self.prior.weights))
        unit = common_denominator(weights)
        weights = [weight.numerator * (unit // weight.denominator) for weight in weights]
        totals, end = [unit * 0] * len(lowers), 0
        for a, weight in enumerate(tracked(weights, "atoms", len(weights))):
            start, end = end, end + len(weights) - a
            rows = [triangle[start:end] for triangle, _ in logs]
            series = [[1] * (len(weights) - a)]
            for numbers in multipliers:
                terms = (map(mul, L, F) for L, F in zip(rows, reversed(series), strict=False))
                series.append([sum(map(mul, numbers, pair)) for pair in zip(*terms, strict=True)])
            for d, F in enumerate(series):
                totals[d] += weight * (2 * sum(map(mul, weights[a:], F)) - weight * F[0])
        return field.polynomial(
            from_whole(field, total) / from_whole(field, unit**2 * lower)
            for total, lower in zip(totals, lowers, strict=True)
        )

    def parts(self) -> Parts:
        """The parts of the squared norm."""
        if self.by_matrices:
            return Parts(self.field, self._by_matrices(), self.field.one, S.One, self.degree)
        return parts_of_law(self.law, self.logs, self.field, self.degree)


def _plan(job: Job) -> AtomSeries:
    if (prior := job.model.atoms) is None:
        raise OutOfReachError("needs a list of them")
    noises = [block.noise for block in job.model.blocks]
    return probed(job, lambda channel: AtomSeries(prior, noises, channel))


ENGINES = [Engine("atoms", _plan)]
