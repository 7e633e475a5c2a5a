"""Expectations of polynomials, from the moments. Orthogonality is never assumed here."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx
from sympy import Dummy, S

from symnef.exact.expressions import rational
from symnef.exact.fields import Field
from symnef.exact.quotients import Quotient
from symnef.exact.series import expand
from symnef.families.frames import Frame
from symnef.verifier.checker.algebra import ZERO, Algebra, Mixed, Value, plain
from symnef.verifier.checker.meter import require_bytes, size
from symnef.verifier.checker.recurrences import taylor


class Law:
    """A variance function at one mean.

    With h = y - mean, it tabulates E[h^i p_l]. Those are polynomials in V, V', v2, ..., with far
    fewer terms than in the user's symbols, which are put in last.
    """

    def __init__(self, algebra: Algebra, mean: Value, coefficients: Sequence[Value], order: int):
        self._algebra, self._mean, self._coefficients = algebra, mean, coefficients
        self._likely_reach = 2 * order + 4
        self._moments: list[Value] = []
        self._rows: list[Any] = []
        self._central: list[Any] = []
        self._table: list[list[tuple[int, Any]]] = []
        self._reach = -1
        self._pair: tuple[Sequence[int], list[Any]] = ((), [1])

    def _charged(self, polynomials: Iterator[Any]) -> Iterator[Any]:
        held = 0
        for polynomial in polynomials:
            units, memory = _cost(polynomial)
            held += memory
            self._algebra.meter.charge(units)
            require_bytes(held / 3)
            yield polynomial

    @cached_property
    def _moment_source(self) -> Iterator[Value]:
        numeric = all(type(c) is fmpq for c in self._coefficients)
        field = Field() if numeric else self._algebra.field
        frame = Frame(field, self._mean, field.polynomial(self._coefficients))
        for polynomial in self._charged(frame.moment_polynomials()):
            total = ZERO
            if numeric and type(self._mean) is fmpq:
                total = polynomial(self._mean)
            else:
                for coefficient in reversed(polynomial.coeffs()):
                    total = self._algebra.multiply(total, self._mean) + coefficient
            yield plain(total)

    def of_polynomial(self, q: Sequence[Value]) -> Value:
        """E[q(y)], from the coefficients of q."""
        self._algebra.meter.foresee(len(q) ** 3 / 20)
        self._moments += islice(self._moment_source, max(len(q) - len(self._moments), 0))
        return self._dot(q, self._moments)

    def _dot(self, weights: Sequence[Value], values: Sequence[Value]) -> Value:
        total = ZERO
        for weight, value in zip(weights, values, strict=False):
            if weight and value:
                total = self._algebra.add(total, self._algebra.multiply(weight, value))
        return total

    @cached_property
    def _generic(self) -> tuple[Frame, list[Value]]:
        """The centered frame, and the value of each generator of its field."""
        local = taylor(self._algebra, self._mean, self._coefficients)
        names = [rational(w) if type(w) is fmpq else Dummy(f"w{n}") for n, w in enumerate(local)]
        frame = Frame.at(names, S.Zero)
        return frame, [local[names.index(generator)] for generator in frame.field.generators]

    @cached_property
    def _row_source(self) -> Iterator[Any]:
        return self._charged(self._generic[0].rows("p"))

    @cached_property
    def _central_source(self) -> Iterator[Any]:
        return (moment[0] for moment in self._charged(self._generic[0].moment_polynomials()))

    def _mixed_moments(self, l: int, most: int) -> list[tuple[int, Any]]:
        """Each i with E[h^i p_l], where that is not 0; complete up to i = most."""
        frame = self._generic[0]
        if l + most > self._reach:
            needed = l + most
            self._algebra.meter.foresee(needed**3 / 20)
            reach = min(2 * needed + 8, self._likely_reach)
            self._reach = reach if reach >= needed else needed + needed // 4
            self._central += islice(self._central_source, self._reach + 1 - len(self._central))
            # In the sum of E[h^i q] z^(reach - i), multiplying q by h multiplies by z.
            start = frame.field.polynomial(self._central[::-1])
            self._source = self._charged(expand(*frame.equation("p", frame.y), start))
            self._table = []
        while len(self._table) <= l:
            row, count = next(self._source), self._reach - len(self._table) + 1
            self._table.append([(i, c) for i in range(count) if (c := row[self._reach - i])])
        return self._table[l]

    def of_product(self, q: Sequence[Value], degrees: Sequence[int]) -> Value:
        """E[q(y) times the p_k of these degrees], at their own mean."""
        *lower, highest = sorted(degrees)
        if min(degrees) < 0:
            return ZERO
        most = sum(lower) + len(q) - 1
        moments = [(i, c) for i, c in self._mixed_moments(highest, most) if i <= most]
        if not moments:
            return ZERO
        rest, centered = self._product(lower), []
        for j in range(len(q)):
            terms = [(rest[i - j], c) for i, c in moments if 0 <= i - j < len(rest)]
            for a, b in terms:
                self._algebra.meter.charge_product(a, b)
            centered.append(self._in_symbols(sum((a * b for a, b in terms), ZERO)))
        raw = []
        while centered:
            raw.append(centered[0])
            pairs = zip(centered, centered[1:], strict=False)
            centered = [self._algebra.multiply(self._mean, a) + b for a, b in pairs]
        return self._dot(q, raw)

    def _product(self, degrees: Sequence[int]) -> list[Any]:
        if degrees != self._pair[0]:
            wanted = max(degrees, default=0) + 1 - len(self._rows)
            self._rows += islice(self._row_source, max(wanted, 0))
            product = self._rows[degrees[0] if degrees else 0]
            for k in degrees[1:]:
                self._algebra.meter.charge(_cost(product)[0] * (k // 3 + 1))
                product = product * self._rows[k]
            self._pair = degrees, product.coeffs()
        return self._pair[1]

    def _in_symbols(self, generic: Any) -> Value:
        if type(generic := plain(generic)) is fmpq:
            return generic
        return evaluate_polynomial(self._algebra, generic.numerator, self._generic[1])


def _cost(polynomial: Any) -> tuple[int, int]:
    """The work of one step of a recurrence that gives this polynomial, and its bytes."""
    samples = (polynomial[n * len(polynomial) // 4 + n % 2] for n in range(4))
    terms, words = max(size(plain(sample)) for sample in samples)
    overhead = 30 if isinstance(polynomial[0], fmpq) else 3000
    volume = len(polynomial) * terms * (words + 8)
    return len(polynomial) * overhead + 6 * volume, 8 * volume


def evaluate_polynomial(algebra: Algebra, polynomial: Any, values: Sequence[Value]) -> Value:
    """An `fmpq_mpoly` at a value for each of its variables."""
    if any(isinstance(value, Mixed) for value in values):
        total = ZERO
        for exponents, term in polynomial.terms():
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
