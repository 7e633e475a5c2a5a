"""Expectations of polynomials, from the moments. Orthogonality is never assumed here."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice, pairwise

from flint import fmpq, fmpq_mpoly_ctx, fmpq_poly, fmpz_mpoly_ctx

from symnef.definitions.algebra import ONE, ZERO, Algebra, Mixed, Value, plain
from symnef.definitions.of_families import taylor
from symnef.evaluation.composition import evaluate_polynomial
from symnef.exact.fields import Field
from symnef.exact.meter import STEP, require_bytes, size
from symnef.exact.polynomials import Dense, Polynomial, Scalar
from symnef.exact.quotients import Quotient
from symnef.exact.series import weights
from symnef.families.frames import Frame, equation


class Law:
    """A variance function at one mean.

    With h = y - mean, it tabulates E[h^i p_l]. Those are polynomials in V, V', v2, ..., with far
    fewer terms than in the user's symbols, which are put in last.

    If F(z) is E[q] at mean + z, then E[h q] there is L F = z F + V(mean + z) F'. So E[h^i p_l] is
    L^i of E[p_l], at z = 0. Each L lowers a power of z by at most 1, so few terms count.
    """

    def __init__(self, algebra: Algebra, mean: Value, coefficients: Sequence[Value]) -> None:
        self._algebra, self._mean, self._coefficients = algebra, mean, coefficients
        self._moments: list[Value] = []
        self._rows: list[Polynomial] = []
        self._shifted_means: list[dict[int, Scalar]] = [{0: 1}]
        self._table: list[list[Scalar]] = []
        self._mixed = defaultdict[int, list[Scalar]](list)
        self._bytes = self._width = 0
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
        fewer = _in_fewer_variables(self._algebra.field, local)
        return fewer or ([*fmpz_mpoly_ctx.get(("x", len(local)), "lex").gens()], local)

    def _paid(self, entries: Polynomial) -> Polynomial:
        """The coefficients that one step of a recurrence has given."""
        count = len(entries)
        terms, words = (
            max(size(entries[n]) for n in (0, count // 2, count - 1)) if count else (0, 0)
        )
        self._algebra.meter.charge(count * (STEP + 8 * terms * (words + 8)))
        self._bytes += 8 * count * terms * (words + 6)
        require_bytes(self._bytes / 2)
        return entries

    def _times_h(self, n: int) -> Iterator[tuple[int, Scalar]]:
        """The terms of L z^n, each as its power of z and its coefficient."""
        local = self._generic[0]
        yield n + 1, local[2] * n + 1 if len(local) > 2 else 1
        yield from ((n - 1 + j, w * n) for j, w in enumerate(local) if n and w and j != 2)

    def _shifted_mean(self, l: int) -> dict[int, Scalar]:
        """E[p_l] at mean + z, by the powers of z that it has. It follows the p_n's recurrence."""
        known = self._shifted_means
        if l >= len(known):
            self._algebra.meter.foresee(4 * l**2 * (l / 4 if self._generic[1] else 1))
        for k in range(len(known) - 1, l):
            found = defaultdict[int, Scalar](int)
            for n, c in known[k].items():
                for power, weight in self._times_h(n):
                    found[power] += c * weight
            multipliers = weights(*equation("p", 0, 0, self._generic[0]), k)
            for weight, earlier in zip(multipliers, reversed(known), strict=False):
                for n, c in earlier.items():
                    found[n] += c * weight
            self._paid([*found.values()])
            known.append({n: c for n, c in found.items() if c})
        return known[l]

    def _at_zero(self, i: int, n: int) -> Scalar:
        """L^i z^n at z = 0, for i >= n. The table has a row for each i - n."""
        table, depth = self._table, i - n
        if depth >= len(table) or n >= len(table[depth]):
            degree = max(len(self._generic[0]) - 1, 2)
            table += [[] for _ in range(len(table), depth + 1)]
            for d, row in enumerate(table[: depth + 1]):
                for m in range(len(row), n + (depth - d) * (degree - 1) // degree + 1):
                    steps = ((d + m - 1 - power, power, w) for power, w in self._times_h(m))
                    total = sum(table[e][power] * w for e, power, w in steps if e >= 0)
                    row += self._paid([total if m or d else 1])
        return table[depth][n]

    def _mixed_moments(self, l: int, most: int) -> list[Scalar]:
        """E[h^i p_l] for i = 0, ..., most."""
        terms, found = self._shifted_mean(l).items(), self._mixed[l]
        if most >= len(found) and any(n <= most for n, _ in terms):
            self._foresee(most)
        for i in range(len(found), most + 1):
            pairs = [(c, self._at_zero(i, n)) for n, c in terms if n <= i]
            found += self._paid([self._sum_of_products(pairs)]) if pairs else [0]
        return found[: most + 1]

    def _sum_of_products(self, pairs: Iterable[tuple[Scalar, Scalar]]) -> Scalar:
        total: Scalar = 0
        for a, b in pairs:
            if a and b:
                self._algebra.meter.charge_product(a, b)
                total += a * b
        return total

    def of_product(self, q: Sequence[Value], degrees: Sequence[int]) -> Value:
        """E[q(y) times the p_k of these degrees], at their own mean."""
        *lower, highest = sorted(degrees)
        if min(degrees) < 0:
            return ZERO
        if not any(moments := self._mixed_moments(highest, sum(lower) + len(q) - 1)):
            return ZERO
        zeros = next(i for i, moment in enumerate(moments) if moment)
        algebra, values, raw = self._algebra, [], []
        rest = self._product(lower, len(moments) - zeros)
        for j in range(len(q)):
            total = self._sum_of_products(
                zip(rest, moments[j : j + sum(lower) + 1][::-1], strict=False)
            )
            values.append(evaluate_polynomial(algebra, total, self._generic[1]))
        while values:  # from powers of h to powers of y
            raw.append(values[0])
            values = [algebra.multiply(self._mean, a) + b for a, b in pairwise(values)]
        return self._dot(q, raw)

    def _row(self, k: int) -> Polynomial:
        """The first `_width` coefficients of p_k in h, from the highest power down."""
        (local, is_symbolic), rows = self._generic, self._rows
        rows += [] if rows else [Dense([1], 0) if is_symbolic else fmpq_poly([1])]
        for n in range(len(rows) - 1, k):
            steps = zip(weights(*equation("p", 0, 0, local), n), reversed(rows), strict=False)
            lower = (
                row.left_shift(j).truncate(self._width) * weight
                for j, (weight, row) in enumerate(steps, 1)
            )
            rows.append(self._paid(sum(lower, rows[n])))
        return rows[k]

    def _product(self, degrees: Sequence[int], count: int) -> list[Scalar]:
        """At least `count` coefficients of the product of the p_k, from the highest power down."""
        if count > self._width:
            self._width, self._rows, self._last_product = 2 * count, [], (None, [])
        if self._last_product[0] != degrees:
            product, *others = map(self._row, degrees or [0])
            for row in others:
                terms, words = size(product[len(product) - 1])
                more, _ = size(row[len(row) - 1])
                self._algebra.meter.charge(len(product) * len(row) * (300 + terms * more * words))
                product = self._paid(product.mul_low(row, self._width))
            self._last_product = degrees, product.coeffs()
        return self._last_product[1]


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
    terms = [(ONE, [int(i == j) for j in range(len(moving))]) for i in range(len(moving))]
    if all(len(x.numerator) == len(x.denominator) == 1 for x in moving) and not field.has_radicals:
        gens = [field.element(gen) for gen in field.context.gens()]
        rows = [(*x.numerator.monomial(0), *x.denominator.monomial(0)) for x in moving]
        used = [n for n, column in enumerate(zip(*rows, strict=True)) if any(column)]
        if len(used) < len(moving):
            meanings = [gens[n] if n < len(gens) else gens[n - len(gens)].inverse() for n in used]
            leading = (x.numerator.leading_coefficient() for x in moving)
            terms = [(c, [int(row[n]) for n in used]) for c, row in zip(leading, rows, strict=True)]
    if len(meanings) == len(values):
        return None
    context = fmpq_mpoly_ctx.get(("x", len(meanings)), "lex")
    new = (context.term(*term) for term in terms)
    return [context.constant(x) if isinstance(x, fmpq) else next(new) for x in values], meanings
