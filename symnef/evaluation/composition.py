"""A polynomial of FLINT's at some values."""

from collections.abc import Sequence

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz, fmpz_mpoly

from symnef.definitions.algebra import ZERO, Algebra, Mixed, Value, plain
from symnef.exact.quotients import Quotient


def evaluate_polynomial(
    algebra: Algebra,
    polynomial: fmpq_mpoly | fmpz_mpoly | fmpq | fmpz | int,
    values: Sequence[Value],
) -> Value:
    """A FLINT polynomial at a value for each of its variables."""
    if not isinstance(polynomial, fmpq_mpoly | fmpz_mpoly):
        return plain(polynomial)
    if not polynomial:
        return ZERO
    if any(isinstance(value, Mixed) for value in values):
        total = ZERO
        for exponents, coefficient in polynomial.terms():
            term = fmpq(coefficient)
            for value, exponent in zip(values, exponents, strict=True):
                term = algebra.multiply(term, algebra.power(value, fmpq(exponent)))
            total = algebra.add(total, term)
        return total
    field = algebra.field
    quotients = [field.zero + value for value in values]
    tops, bottoms = [v.numerator for v in quotients], [v.denominator for v in quotients]
    degrees = [max(int(degree), 0) for degree in polynomial.degrees()]
    growth = sum(d * (len(a) + len(b) - 2) for d, a, b in zip(degrees, tops, bottoms, strict=True))
    algebra.meter.charge(len(polynomial) * (600 + growth**2))
    # Made homogeneous, the polynomial takes each numerator and denominator apart.
    context = fmpq_mpoly_ctx.get(("x", 2 * len(values)), "lex")
    homogeneous = context.from_dict(
        {
            (*exponents, *(d - e for d, e in zip(degrees, exponents, strict=True))): c
            for exponents, c in polynomial.terms()
        }
    )
    common = field.context.constant(1)
    for bottom, degree in zip(bottoms, degrees, strict=True):
        common *= bottom**degree
    top = homogeneous.compose(*tops, *bottoms, ctx=field.context)
    return plain(Quotient.cancelled(field, top, common))
