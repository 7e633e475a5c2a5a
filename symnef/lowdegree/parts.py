"""The parts of a squared norm as one series, and how much room they take."""

from dataclasses import dataclass
from itertools import accumulate
from math import ceil, comb, log2
from operator import mul
from typing import cast

from flint import fmpz_mat
from sympy import Add, Expr, Function, Mul, Rational

from symnef.exact.fields import Field
from symnef.exact.logarithms import exponential
from symnef.exact.polynomials import Polynomial, Scalar
from symnef.exact.products import in_factors, product
from symnef.exact.sizes import measure
from symnef.lowdegree.channels import Logs, Tally
from symnef.lowdegree.scalar_arithmetic import RATIONALS, common_factor
from symnef.runtime.progress import tracked

BYTES_PER_TERM, _BYTES_PER_SYMPY_TERM = 64, 600
# Factors of a larger polynomial take long to find, and do not make it readable.
_MOST_FACTORED_DEGREE = 40


class Held(Function):
    """Its argument, which a `Field` takes for one variable, and `Parts` writes out at the end."""

    is_commutative = True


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
        held = {x: x.args[0] for x in self.field.generators if isinstance(x, Held)}
        return [cast(Expr, part.xreplace(held)) for part in self._each()] if held else self._each()

    def _each(self) -> list[Expr]:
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
    return terms * (bits / 2 + (BYTES_PER_TERM if field.is_rational else _BYTES_PER_SYMPY_TERM))


def parts_of_law(law: dict[Tally, Expr], logs: Logs, field: Field, degree: int) -> Parts:
    """The parts by one series for each multiset of kinds, given the chance of each."""
    rows, total, zero = logs.rows, field.polynomial([]), logs.field.zero
    for tally, chance in tracked(law.items(), "series", len(law)):
        sums = [sum((rows[T][j] * N for T, N in tally), zero) for j in range(len(rows[0]))]
        series = exponential(sums + [zero] * (degree - len(sums)))
        total += field.polynomial([1, *series]) * field.convert(chance)
    return Parts(field, total, field.one, logs.scale, degree)
