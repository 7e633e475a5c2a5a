"""The real line, cut at the roots of some rational polynomials."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from operator import mul
from typing import Any, cast

from flint import arb, fmpq, fmpq_poly, fmpz_poly
from sympy import CRootOf, Expr, Poly, Symbol, sqrt

from symnef.exact.to_sympy import rational

MAX_DEGREE = 300
MAX_COEFFICIENT_BITS = 20_000
# From this degree on, bisection is quicker than finding the complex roots too, if it ends soon.
_HIGH_DEGREE, _MAX_BISECTIONS, _NARROWINGS = 24, 300, 64


@dataclass(frozen=True)
class Cell:
    """An open interval that holds `sample`; or the first root to its right, if `root_of` is set.

    That root is number `rank`, from the left, of the irreducible polynomial `root_of`.
    """

    sample: fmpq
    root_of: fmpq_poly | None = None
    rank: int = 0

    def sign(self, polynomial: fmpq_poly) -> int:
        """The sign on this cell of one of the polynomials that cut the line."""
        if self.root_of is not None and not polynomial % self.root_of:
            return 0
        value = polynomial(self.sample)
        return (value > 0) - (value < 0)

    def point(self) -> Expr:
        """A sympy number in this cell."""
        if self.root_of is None:
            return rational(self.sample)
        monic = [rational(c) for c in (self.root_of / self.root_of.leading_coefficient()).coeffs()]
        if len(monic) == 2:
            return -monic[0]
        if len(monic) == 3:
            return -monic[1] / 2 + (2 * self.rank - 1) * sqrt(monic[1] ** 2 / 4 - monic[0])
        return CRootOf(Poly(monic[::-1], Symbol("x")), self.rank)


def cells(polynomials: Iterable[fmpq_poly]) -> list[Cell] | None:
    """The cells from left to right, or None if the polynomials are too large.

    >>> [cell.point() for cell in cells([fmpq_poly([-2, 0, 1])])]
    [-2, -sqrt(2), 0, sqrt(2), 2]
    """
    factors: list[fmpq_poly] = []
    for polynomial in polynomials:
        if (
            polynomial.degree() > MAX_DEGREE
            or polynomial.numer().height_bits() > MAX_COEFFICIENT_BITS
        ):
            return None
        factors += [f for f, _ in polynomial.factor()[1] if f not in factors]
    product = reduce(mul, factors, fmpq_poly([1]))
    if product.degree() > MAX_DEGREE:
        return None
    spans = _bisected(factors) if max(map(len, factors), default=0) > _HIGH_DEGREE else None
    spans = sorted(map(ends, real_roots(product))) if spans is None else spans
    if not spans:
        return [Cell(fmpq(0))]
    spans = [(0, min(spans[0][0], 0) - 2), *spans, (max(spans[-1][1], 0) + 2, 0)]
    samples = [simplest(below[1], above[0]) for below, above in pairwise(spans)]
    found, ranks = [Cell(samples[0])], [0] * len(factors)
    for left, right in pairwise(samples):
        place = next(n for n, f in enumerate(factors) if (f(left) > 0) != (f(right) > 0))
        found += [Cell(left, factors[place], ranks[place]), Cell(right)]
        ranks[place] += 1
    return found


def _bisected(irreducibles: list[fmpq_poly]) -> list[tuple[fmpq, fmpq]] | None:
    """Disjoint intervals around the real roots, from left to right, if they are soon found."""
    spans = []
    for f in irreducibles:
        if f.degree() <= _HIGH_DEGREE:
            spans += map(ends, real_roots(f))
        elif (own := _isolated(f.numer())) is None:
            return None
        else:
            spans += [_narrowed(f, *span) for span in own]
    spans.sort()
    return spans if all(below[1] < above[0] for below, above in pairwise(spans)) else None


def _isolated(f: fmpz_poly) -> list[tuple[fmpq, fmpq]] | None:
    """An interval for each real root, none of which is rational, by Descartes' rule of signs."""
    *lower, leading = (c.bit_length() for c in f.coeffs())
    bits = 2 + max(0, *((c - leading + 1) // (len(lower) - n) for n, c in enumerate(lower)))
    # Each polynomial has on (0, 1) the roots that f has from a start to an end.
    waiting = [(f(fmpz_poly([0, end])), fmpq(0), fmpq(end)) for end in (2**bits, -(2**bits))]
    found, shift = [], fmpz_poly([1, 1])
    for _ in range(_MAX_BISECTIONS):
        if not waiting:
            return found
        g, start, end = waiting.pop()
        signs = [c > 0 for c in fmpz_poly(g.coeffs()[::-1])(shift).coeffs() if c]
        if (changes := sum(a != b for a, b in pairwise(signs))) == 1:
            found.append((min(start, end), max(start, end)))
        elif changes:
            half = fmpz_poly([c << (g.degree() - n) for n, c in enumerate(g.coeffs())])
            half, middle = half // half.content(), (start + end) / 2
            waiting += [(half, start, middle), (half(shift), middle, end)]
    return None


def _narrowed(f: fmpq_poly, low: fmpq, high: fmpq) -> tuple[fmpq, fmpq]:
    starts_positive = f(low) > 0
    for _ in range(_NARROWINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if (f(middle) > 0) == starts_positive else (low, middle)
    return low, high


def real_roots(polynomial: fmpq_poly) -> list[arb]:
    """Disjoint balls around the distinct real roots, from left to right."""
    roots = cast(Any, polynomial.numer().complex_roots())
    return sorted((root.real for root, _ in roots if root.imag.is_zero()), key=ends)


def ends(ball: arb) -> tuple[fmpq, fmpq]:
    """The ends of a finite ball, exactly."""
    middle, radius = (
        fmpq(2) ** int(e) * m for m, e in (ball.mid().man_exp(), ball.rad().man_exp())
    )
    return middle - radius, middle + radius


def simplest(low: fmpq, high: fmpq) -> fmpq:
    """The rational of least height strictly between two others, by continued fractions."""
    if low < 0 < high:
        return fmpq(0)
    if high <= 0:
        return -simplest(-high, -low)
    a, b, c, d = 1, 0, 0, 1
    end: Any = high
    while end is not None and (whole := low.floor()) + 1 >= end:
        a, b, c, d = a * whole + b, a, c * whole + d, c
        low, end = 1 / (end - whole), None if low == whole else 1 / (low - whole)
    whole = low.floor() + 1
    return fmpq(a * whole + b, c * whole + d)
