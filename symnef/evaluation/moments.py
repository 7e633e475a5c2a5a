"""Expectations of polynomials, from the moments. Orthogonality is never assumed here."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, pairwise

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly, fmpz, fmpz_mpoly, fmpz_mpoly_ctx

from symnef.definitions.algebra import ZERO, Algebra, Mixed, Value, plain
from symnef.definitions.of_families import taylor
from symnef.exact.fields import Field
from symnef.exact.meter import STEP, require_bytes, size
from symnef.exact.polynomials import Dense, Polynomial, Scalar
from symnef.exact.quotients import Quotient
from symnef.exact.series import expand, weights
from symnef.families.frames import Frame, equation

# The table is rebuilt when it runs out, at this many times the size.
_GROWTH = 8


class Law:
    """A variance function at one mean.

    With h = y - mean, it tabulates E[h^i p_l]. Those are polynomials in V, V', v2, ..., with far
    fewer terms than in the user's symbols, which are put in last.
    """

    def __init__(
        self, algebra: Algebra, mean: Value, coefficients: Sequence[Value], order: int
    ) -> None:
        self._algebra, self._mean, self._coefficients = algebra, mean, coefficients
        self._order = order
        self._moments: list[Value] = []
        self._rows: list[Polynomial] = []
        self._table: list[list[Scalar]] = []
        self._last_product: tuple[Sequence[int] | None, list[Scalar]] = None, []

    @cached_property
    def _moment_source(self) -> Iterator[Value]:
        numeric = all(type(c) is fmpq for c in self._coefficients)
        field = Field() if numeric else self._algebra.field
        frame = Frame(field, self._mean, field.polynomial(self._coefficients))
        for polynomial in frame.moment_polynomials():
            terms, words = size(plain(polynomial[len(polynomial) // 2]))
            self._algebra.meter.charge(
                len(polynomial) * (6 * terms * (words + 8) + (0 if numeric else 3 * STEP))
            )
            require_bytes(8 * len(polynomial) ** 2 * terms * words)
            yield self._algebra.polynomial_at([*map(plain, polynomial.coeffs())], self._mean)

    def _foresee(self, degree: int) -> None:
        """Refuse at once a degree whose moments cannot be reached."""
        self._algebra.meter.foresee(degree**3 / 20 * (degree / 4 if self._generic[1] else 1))

    def of_polynomial(self, q: Sequence[Value]) -> Value:
        """E[q(y)], from the coefficients of q."""
        self._foresee(len(q))
        self._moments += islice(self._moment_source, max(len(q) - len(self._moments), 0))
        return self._dot(q, self._moments)

    def _dot(self, factors: Sequence[Value], values: Sequence[Value]) -> Value:
        total = ZERO
        for weight, value in zip(factors, values, strict=False):
            if weight and value:
                total = self._algebra.add(total, self._algebra.multiply(weight, value))
        return total

    @cached_property
    def _generic(self) -> tuple[list[Scalar], list[Value]]:
        """V, V', ..., in new variables unless all are rational; and what those stand for."""
        local = taylor(self._algebra, self._mean, self._coefficients)
        if all(type(w) is fmpq for w in local):
            return local, []
        return _in_fewer_variables(self._algebra.field, local) or (_variables(len(local)), local)

    def _paid(self, entries: Polynomial) -> Polynomial:
        """The coefficients that one step of a recurrence has given."""
        count = len(entries)
        terms, words = (
            max(size(entries[n]) for n in (0, count // 2, count - 1)) if count else (0, 0)
        )
        self._algebra.meter.charge(count * (STEP + 8 * terms * (words + 8)))
        require_bytes(count * terms * (words + 6) * (8 + len(self._table) + len(self._rows)))
        return entries

    def _central_moments(self, reach: int) -> list[Scalar]:
        local, is_symbolic = self._generic
        if is_symbolic:
            # E[h^(n+1)] = V (n E[h^(n-1)] + d/dmu E[h^n]), and d/dmu moves along V, V', v2, ...
            V, *slopes = _variables(len(local))
            found = [V**0, V * 0]
            for n in range(1, reach):
                slope = sum(found[n].derivative(j) * w * (j + 1) for j, w in enumerate(slopes))
                found += self._paid([V * (n * found[n - 1] + slope)])
            if isinstance(local[0], fmpz_mpoly):
                return found
            context = fmpq_mpoly_ctx.get(("x", len(local)), "lex")
            return [fmpq_mpoly(x, context).compose(*local) for x in found]
        frame, moment, found = Frame(Field(), ZERO, fmpq_poly(local)), fmpq_poly([1]), []
        for n in range(reach + 1):  # each further moment takes one more power of the mean
            found.append(moment[0])
            moment = self._paid(frame.times_y(moment).truncate(reach - n))
        return found

    def _mixed_moments(self, l: int, most: int, likely: int) -> list[Scalar]:
        """E[h^i p_l] for i = 0, ..., most. `likely` is how large l + most may get."""
        table = self._table
        if (needed := l + most) >= (len(table[0]) if table else 0):
            self._foresee(needed)
            reach = min(_GROWTH * needed + _GROWTH, likely)
            table[:] = [self._central_moments(reach if reach >= needed else needed + needed // 4)]
        for n in range(len(table) - 1, l):
            # The recurrence of the p_n, in which a factor h moves each moment down one place.
            row = table[n][1:]
            multipliers = weights(*equation("p", 0, 0, self._generic[0]), n)
            for weight, earlier in zip(multipliers, reversed(table), strict=False):
                row = [a + weight * b if b else a for a, b in zip(row, earlier, strict=False)]
            table.append(self._paid(row))
        return table[l][: most + 1]

    def of_product(self, q: Sequence[Value], degrees: Sequence[int]) -> Value:
        """E[q(y) times the p_k of these degrees], at their own mean."""
        *lower, highest = sorted(degrees)
        if min(degrees) < 0:
            return ZERO
        likely = len(degrees) * self._order + len(q) + 1
        if not any(moments := self._mixed_moments(highest, sum(lower) + len(q) - 1, likely)):
            return ZERO
        algebra, rest, values, raw = self._algebra, self._product(lower), [], []
        for j in range(len(q)):
            pairs = [(a, b) for a, b in zip(rest, moments[j:], strict=False) if a and b]
            for a, b in pairs:
                algebra.meter.charge_product(a, b)
            total = sum(a * b for a, b in pairs)
            values.append(evaluate_polynomial(algebra, total, self._generic[1]))
        while values:  # from powers of h to powers of y
            raw.append(values[0])
            values = [algebra.multiply(self._mean, a) + b for a, b in pairwise(values)]
        return self._dot(q, raw)

    @cached_property
    def _row_source(self) -> Iterator[Polynomial]:
        local, symbolic = self._generic
        h = Dense([0, 1], 0) if symbolic else fmpq_poly([0, 1])
        return map(self._paid, expand(*equation("p", h, 0, local), h**0))

    def _product(self, degrees: Sequence[int]) -> list[Scalar]:
        if self._last_product[0] != degrees:
            wanted = max(degrees, default=0) + 1 - len(self._rows)
            self._rows += islice(self._row_source, max(wanted, 0))
            product, *others = [self._rows[k] for k in degrees or [0]]
            for row in others:
                (terms, words), (more, _) = size(product[0]), size(row[0])
                self._algebra.meter.charge(len(product) * len(row) * (300 + terms * more * words))
                product = self._paid(product * row)
            self._last_product = degrees, product.coeffs()
        return self._last_product[1]


def _variables(count: int) -> list[Scalar]:
    return list(fmpz_mpoly_ctx.get(("x", count), "lex").gens())


def _in_fewer_variables(
    field: Field, values: Sequence[Value]
) -> tuple[list[Scalar], list[Value]] | None:
    """The values as monomials in fewer new variables, and what those stand for.

    A rational needs none. A gamma law's V, V' and v2 need two, for mu and 1/alpha.
    """
    if any(isinstance(x, Mixed) for x in values):
        return None
    moving = [x for x in values if isinstance(x, Quotient)]
    meanings: list[Value] = [*moving]
    if is_split := all(len(x.numerator) == len(x.denominator) == 1 for x in moving):
        gens = [field.element(gen) for gen in field.context.gens()]
        rows = [(*x.numerator.monomial(0), *x.denominator.monomial(0)) for x in moving]
        used = [n for n, column in enumerate(zip(*rows, strict=True)) if any(column)]
        if is_split := len(used) < len(moving) and not field.has_radicals:
            meanings = [gens[n] if n < len(gens) else gens[n - len(gens)].inverse() for n in used]
    if len(meanings) == len(values):
        return None
    context = fmpq_mpoly_ctx.get(("x", len(meanings)), "lex")
    new = iter(context.gens())

    def written(x: Value) -> Scalar:
        if not isinstance(x, Quotient):
            return context.constant(x)
        if not is_split:
            return next(new)
        powers = (*x.numerator.monomial(0), *x.denominator.monomial(0))
        return context.term(x.numerator.leading_coefficient(), [powers[n] for n in used])

    return [*map(written, values)], meanings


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
