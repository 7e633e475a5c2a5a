"""The squared norm, degree by degree, under a label prior."""

from dataclasses import dataclass
from itertools import accumulate
from math import ceil, comb, log2
from operator import mul

from flint import fmpq_poly, fmpz, fmpz_mat
from sympy import Add, Expr, Mul, Rational

from symnef.exact.fields import Field
from symnef.exact.logarithms import exponential
from symnef.exact.polynomials import Polynomial, Scalar
from symnef.exact.products import in_factors, product
from symnef.exact.sizes import measure
from symnef.lowdegree import one_count
from symnef.lowdegree.channels import Channel, Logs, Tally
from symnef.lowdegree.count_lines import MAX_LINES, Counts
from symnef.lowdegree.many_counts import ManyCounts
from symnef.lowdegree.pairs import Pairs, binomial_of
from symnef.lowdegree.scalar_arithmetic import RATIONALS, common_factor
from symnef.lowdegree.statistics import separate
from symnef.models.priors import Labels
from symnef.runtime.progress import tracked

_BYTES_PER_TERM, _BYTES_PER_SYMPY_TERM, _BYTES_PER_TABLE = 64, 600, 400
# Factors of a larger polynomial take long to find, and do not make it readable.
_MOST_FACTORED_DEGREE = 40


@dataclass(frozen=True)
class Parts:
    """The part of degree d is series[d] scale^d/divisor, for d up to `degree`."""

    field: Field
    series: Polynomial
    divisor: Scalar
    scale: Expr
    degree: int

    def each(self) -> list[Expr]:
        """The parts, as sympy expressions."""
        field, inverse = self.field, 1 / self.divisor
        if field.is_rational and self.scale.is_Rational:
            scale = field.convert(self.scale)
            powers = accumulate([scale] * self.degree, mul, initial=inverse)
            return [field.express(self.series[d] * power) for d, power in enumerate(powers)]
        # Factor by factor, or sympy would turn 1/(2 n - a)^3 into -1/(a - 2 n)^3.
        scale = [factor.as_base_exp() for factor in Mul.make_args(self.scale)]
        return [
            product([_shown(field, self.series[d] * inverse), *(b ** (e * d) for b, e in scale)])
            for d in tracked(range(self.degree + 1), "parts", self.degree + 1)
        ]

    def total(self) -> Expr:
        """Their sum."""
        if self.field.is_rational and self.scale.is_Rational:
            return self.field.express(self.series(self.field.convert(self.scale)) / self.divisor)
        return Add(*self.each())


def _shown(field: Field, value: Scalar) -> Expr:
    """A scalar in factors or, if it is large, with only its monomial factor taken out."""
    if field.is_rational or value.numerator.total_degree() <= _MOST_FACTORED_DEGREE:
        return in_factors(field, value)
    upper = value.numerator
    content = upper.term_content() * common_factor(RATIONALS, upper.coeffs())
    outside = field.element(content) / field.element(value.denominator)
    return product([in_factors(field, outside), field.express(field.element(upper / content))])


def coefficient_size(logs: Logs, degree: int, copies: int = 1) -> tuple[float, float]:
    """About the terms and the bits of a coefficient of this degree in exp of such logs."""
    first = [c for row in logs.rows for c in row[:2] if c]
    per_degree = [measure(c)[1] / j for row in logs.rows for j, c in enumerate(row, 1)]
    scale = sum(r.p.bit_length() + r.q.bit_length() for r in logs.scale.atoms(Rational))
    bits = degree * (max(per_degree, default=0) + scale + log2(degree + 2))
    if logs.field.is_rational or not first:
        return 1, bits
    # The exponents lie in a lattice of this dimension: a polynomial in x^2/n has only one.
    monomials = {
        tuple(int(e - low) for e, low in zip(monomial, c.denominator.monomial(0), strict=True))
        for c in first
        for monomial in (*c.numerator.monoms(), *c.denominator.monoms())
    }
    dimension = max(fmpz_mat(list(monomials)).rank(), 1)
    spread = max(2, ceil(max(measure(c)[0] for c in first) ** (1 / dimension) / 2))
    filled = comb(spread * degree + dimension, dimension)
    return float(min(filled, copies * comb(len(monomials) + degree, degree), 2**99)), bits


def part_bytes(field: Field, terms: float, bits: float) -> float:
    """The memory that a part takes on FLINT and in sympy, and to print."""
    return terms * (bits / 2 + (_BYTES_PER_TERM if field.is_rational else _BYTES_PER_SYMPY_TERM))


def parts_of_law(law: dict[Tally, Expr], logs: Logs, field: Field, degree: int) -> Parts:
    """The parts by one series for each multiset of kinds, given the chance of each."""
    rows, total, zero = logs.rows, field.polynomial([]), logs.field.zero
    for tally, chance in tracked(law.items(), "series", len(law)):
        sums = [sum((rows[T][j] * N for T, N in tally), zero) for j in range(len(rows[0]))]
        series = exponential(sums + [zero] * (degree - len(sums)))
        total += field.polynomial([1, *series]) * field.convert(chance)
    return Parts(field, total, field.one, logs.scale, degree)


class LabelSeries:
    """E exp(sum_T N_T log phi_T) up to the channel's degree: a plan, its cost and its result."""

    def __init__(self, prior: Labels, mean: Expr, channel: Channel) -> None:
        self.pairs = pairs = Pairs(prior, mean, channel)
        self.logs, self.degree = channel.logs(pairs.sizes), channel.degree
        self.field = Field(pairs.sizes) if self.logs.field.is_rational else self.logs.field
        self.statistics = separate(self.logs, with_base=pairs.has_one_count)
        self.many = None if pairs.has_one_count else ManyCounts(pairs, self.statistics, self.field)

    def _is_small(self, degree: int) -> bool:
        """Whether there are fewer tables of counts than moments, so that to list them is best."""
        pairs = self.pairs
        if not all(size.is_Integer for size in pairs.sizes[: None if pairs.is_fixed else 1]):
            return False
        free = (len(pairs.labels) - 1) ** 2 if pairs.is_fixed else len(pairs.classes) - 1
        tables = comb(int(pairs.prior.vertices) + free, free)
        return tables < min(self.statistics.products(degree), MAX_LINES)

    def cost(self, degree: int) -> float:
        """About how many bytes this takes at any degree."""
        pairs, reach = self.pairs, self.pairs.arity * degree
        terms, bits = coefficient_size(self.logs, degree)
        sizes = [measure(self.field.convert(size)) for size in pairs.sizes]
        moment_bits = reach * (2 * max(height for _, height in sizes) + log2(reach + 2))
        symbols = len(set().union(*(size.free_symbols for size in pairs.sizes)))
        moment_terms = float(min((reach + 1) ** symbols, 2**99))
        moment = moment_terms * (_BYTES_PER_TERM + moment_bits / 8)
        held, tables = self.statistics.products(degree) + 4 * reach, 0.0
        if self._is_small(degree):
            held = 4 * degree
        elif self.many:
            held = 3 * self.statistics.products(degree) + reach
            each = _BYTES_PER_TABLE + 16 * len(pairs.classes) + moment / (reach + 1)
            tables = 2 * min(self.many.tables(degree), 2**99) * each
        parts = (
            part_bytes(self.field, terms * moment_terms, bits + moment_bits)
            * degree
            / 3 ** (1 + symbols)
        )
        return held * moment + tables + parts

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
            N = binomial_of(field.convert(self.pairs.prior.vertices), self.pairs.arity)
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
