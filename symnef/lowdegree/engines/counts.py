"""The squared norm, degree by degree, from the counts of pairs of listed labels."""

from itertools import accumulate
from math import comb, log2, prod
from operator import mul

from flint import fmpq_poly, fmpz

from symnef.exact.fields import Field
from symnef.exact.logarithms import exponential
from symnef.exact.polynomials import Polynomial, Scalar
from symnef.exact.sizes import measure
from symnef.lowdegree import one_count
from symnef.lowdegree.channels import Channel
from symnef.lowdegree.count_lines import MAX_LINES, Counts
from symnef.lowdegree.many_counts import ManyCounts
from symnef.lowdegree.pairs import Pairs
from symnef.lowdegree.parts import BYTES_PER_TERM, Parts, coefficient_size, part_bytes, parts_of_law
from symnef.lowdegree.plans import Engine, Job, OutOfReachError
from symnef.lowdegree.probing import SECONDS_PER_BYTE, probed
from symnef.lowdegree.statistics import separate
from symnef.models.spiked import Spiked
from symnef.runtime.errors import TooLargeError
from symnef.runtime.progress import tracked

_BYTES_PER_TABLE = 400
_SECONDS_PER_STEP = 3e-7


class LabelSeries:
    """E exp(sum_T N_T log phi_T) up to the channel's degree: a plan, its cost and its result."""

    def __init__(self, model: Spiked, channel: Channel) -> None:
        self.pairs = pairs = Pairs(model, channel)
        self.logs, self.degree = channel.logs(model.sizes), channel.degree
        self.field = Field(model.sizes) if self.logs.field.is_rational else self.logs.field
        self.statistics = separate(self.logs, with_base=pairs.has_one_count)
        self.many = None if pairs.has_one_count else ManyCounts(pairs, self.statistics, self.field)

    def _is_small(self, degree: int) -> bool:
        """Whether there are fewer tables of counts than moments, so that to list them is best."""
        sides = self.pairs.sides
        if not all(size.is_Integer for side in sides for size in side.numbers):
            return False
        tables = prod(comb(int(side.kind.count) + side.freedom, side.freedom) for side in sides)
        return tables < min(self.statistics.products(degree), MAX_LINES)

    def memory(self, degree: int) -> float:
        """About how many bytes this takes at any degree."""
        pairs, model = self.pairs, self.pairs.model
        reach = model.arity * degree
        terms, bits = coefficient_size(self.logs, degree)
        sizes = [measure(self.field.convert(size)) for size in model.sizes]
        moment_bits = reach * (2 * max(height for _, height in sizes) + log2(reach + 2))
        symbols = len(set().union(*(size.free_symbols for size in model.sizes)))
        moment_terms = float(min((reach + 1) ** symbols, 2**99))
        moment = moment_terms * (BYTES_PER_TERM + moment_bits / 8)
        held, tables = self.statistics.products(degree) + 4 * reach, 0.0
        if self._is_small(degree):
            held = 4 * degree
        elif self.many:
            held = 3 * self.statistics.products(degree) + reach
            each = _BYTES_PER_TABLE + 16 * pairs.sides[-1].places.stop + moment / (reach + 1)
            tables = 2 * min(self.many.tables(degree), 2**99) * each
        parts = (
            part_bytes(self.field, terms * moment_terms, bits + moment_bits)
            * degree
            / 3 ** (1 + symbols)
        )
        return held * moment + tables + parts

    def seconds(self) -> float:
        """About how long it takes."""
        degree, steps = self.degree, 0.0
        if self.many and not self._is_small(degree):
            each = self.statistics.products(degree) + 30 * self.pairs.sides[-1].places.stop
            steps = self.many.visits(degree) * each
        return self.memory(degree) * SECONDS_PER_BYTE + steps * _SECONDS_PER_STEP

    def parts(self) -> Parts:
        """The parts of the squared norm."""
        field, degree, statistics = self.field, self.degree, self.statistics
        if self._is_small(degree):
            return parts_of_law(Counts(self.pairs).law(), self.logs, field, degree)
        if self.many:
            moments, divisor = self.many.moments(degree)
        else:
            moments, divisor = one_count.moments(self.pairs, statistics, field, degree)
        series = self._combined(moments)
        if statistics.base:
            N = self.pairs.total(field)
            base = exponential([N * statistics.base[j] for j in range(1, degree + 1)])
            series = series.mul_low(field.polynomial([1, *base]), degree + 1)
        return Parts(field, series, divisor, self.logs.scale, degree)

    def _combined(self, moments: list[Scalar]) -> Polynomial:
        """The sum of E[prod S_a^k_a] prod l_a^k_a/k_a!."""
        field, own, degree, series = (
            self.field,
            self.logs.field,
            self.degree,
            self.statistics.series,
        )
        if field.is_rational and [len(l) for l in series] == [2] and isinstance(moments[0], fmpz):
            # With l = c u each moment has a degree to itself, and no fraction need be reduced.
            c = series[0][1]
            uppers = accumulate([c.p] * degree, mul, initial=fmpz(1))
            lowers = list(accumulate((c.q * d for d in range(degree, 0, -1)), mul, initial=fmpz(1)))
            factors = map(mul, uppers, reversed(lowers))
            return fmpq_poly(list(map(mul, moments, factors)), lowers[-1])

        def step(power: Polynomial, a: int, k: int, _room: int) -> Polynomial:
            return power.mul_low(series[a], degree + 1) / k

        total = field.polynomial([])
        powers = self.statistics.walk(own.polynomial([1]), step, degree)
        for power, moment in tracked(zip(powers, moments, strict=True), "series", len(moments)):
            if moment:
                total += (
                    power if own is field or field.is_rational else field.polynomial(power.coeffs())
                ) * moment
        return total


def _takes(model: Spiked) -> bool:
    return model.is_listed() and not model.has_atoms


def _plan(job: Job) -> LabelSeries:
    if not _takes(model := job.model):
        raise OutOfReachError("needs vertices with listed labels")
    return probed(job, lambda channel: LabelSeries(model, channel), takes_short_logs=True)


def _least_seconds(job: Job) -> float:
    """Under additive spiking phi is slow to find, so this plans with its first term alone."""
    model = job.model
    if model.is_kin or job.gaussian or not _takes(model):
        return 0
    if job.grading.by_coordinates or not job.grading.order(job.degree):
        return 0
    try:
        plan = LabelSeries(model, Channel(model, 1, gaussian=True))
    except TooLargeError:
        return 0
    plan.degree = job.degree
    return plan.seconds()


ENGINES = [Engine("counts", _plan, _least_seconds)]
