"""Moments of the statistics where one count c fixes the others, at a cost that is free of n.

c counts the successes in some draws, with replacement (independent labels) or without (fixed
counts). Its factorial moments are known, and are its moments in the Newton basis of the nodes
0, 1, 2, .... If each statistic is unchanged when successes and failures swap, then it is a
polynomial of half the degree in c (draws - c), whose Newton basis is (c)_k (draws - c)_k.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from flint import fmpz_poly

from symnef.exact.fields import Field
from symnef.exact.polynomials import Polynomial, Scalar
from symnef.exact.sizes import measure
from symnef.lowdegree.pairs import Pairs, binomial_of
from symnef.lowdegree.scalars import Whole, from_whole, running_products
from symnef.lowdegree.statistics import Statistics
from symnef.runtime.progress import tracked

# This many linear factors are divided out at once: fewer calls, on numbers that are still short.
_BLOCK = 10


@dataclass(frozen=True)
class _Draws:
    """`chance(i, j)` is that of a success, and of a failure, after i successes and j failures."""

    number: Scalar
    chance: Callable[[int, int], tuple[Scalar, Scalar]]
    statistics: list[Polynomial]


def _draws(pairs: Pairs, statistics: Statistics, field: Field, first: int) -> _Draws:
    """The draws in which class `first`, or with fixed counts that label twice, is a success."""
    n, c = field.convert(pairs.prior.vertices), field.polynomial([0, 1])
    if pairs.is_fixed:
        number = field.convert(pairs.shares[first])
        counts = [c, number - c, number - c, n - number * 2 + c]

        def chance(i: int, j: int) -> tuple[Scalar, Scalar]:
            return (number - i) / (n - i - j), (n - number - j) / (n - i - j)

    else:
        number, counts, p = n, [c, n - c], field.convert(pairs.chances()[first])
        both = p, 1 - p

        def chance(i: int, j: int) -> tuple[Scalar, Scalar]:
            return both

    observations = pairs.observations(counts[::-1] if first else counts, binomial_of)
    return _Draws(number, chance, [c * 0 + S for S in statistics.at(observations)])


def _in_powers_of(y: Polynomial, polynomial: Polynomial, field: Field) -> Polynomial | None:
    """The polynomial in terms of y = draws c - c^2, if it has such a form."""
    coefficients = []
    for k in range(polynomial.degree() // 2, -1, -1):
        coefficients.append(polynomial[2 * k] * (-1) ** k)
        polynomial = polynomial - y**k * coefficients[-1]
    return None if polynomial else field.polynomial(coefficients[::-1])


def _power_moments(nodes: Sequence[Whole], newton: Sequence[Whole], is_rational: bool) -> list[Any]:
    """E X^d for each d, from each E (X - x_0) ... (X - x_(k-1))."""
    if not is_rational:
        row, moments = list(newton), []
        for _ in tracked(newton, "moments", len(newton)):
            moments.append(row[0])
            row = [b + a * x for a, b, x in zip(row, row[1:], nodes, strict=False)]
        return moments
    # sum_d E X^d/z^(d+1) = sum_k newton_k/((z - x_0) ... (z - x_k)), by Horner's rule.
    total, size = fmpz_poly(), len(newton)
    for high in tracked(range(size, 0, -_BLOCK), "moments", size // _BLOCK + 1):
        low = max(high - _BLOCK, 0)
        upper, lower = fmpz_poly(), fmpz_poly([1])
        for k in range(high - 1, low - 1, -1):
            upper += lower * newton[k]
            lower *= fmpz_poly([-nodes[k], 1])
        total = (total + upper.left_shift(size - high)).left_shift(high - low) // lower
    return total.coeffs()[::-1]


def moments(
    pairs: Pairs, statistics: Statistics, field: Field, degree: int
) -> tuple[list[Any], Scalar]:
    """The moments in the order of `statistics.walk`, times a common denominator, and that."""
    draws = min(
        (_draws(pairs, statistics, field, first) for first in range(2 - field.is_rational)),
        key=lambda draws: sum(measure(S)[0] for S in draws.statistics),
    )
    m, polynomials = draws.number, draws.statistics
    halved = [_in_powers_of(field.polynomial([0, m, -1]), S, field) for S in polynomials]
    if is_symmetric := m.denominator == 1 and all(S is not None for S in halved):
        polynomials = halved
    shift, slope = field.zero, field.one
    if len(polynomials) == 1 and len(line := polynomials[0].coeffs()) == 2:
        if all(c.denominator == 1 for c in line):  # then the statistic itself is the variable
            (shift, slope), polynomials = line, [field.polynomial([0, 1])]
    widest = max([1, *(S.degree() for S in polynomials)])
    top, ratios = widest * degree, []
    if is_symmetric:
        nodes = [(shift + slope * (m - k) * k).numerator for k in range(top + 1)]
        for k in takewhile(lambda k: m != 2 * k and m != 2 * k + 1, range(top)):
            ways = (m - 2 * k) * (m - (2 * k + 1)) * slope
            ratios.append(draws.chance(k, k)[0] * draws.chance(k + 1, k)[1] * ways)
    else:
        nodes = [(shift + slope * k).numerator for k in range(top + 1)]
        steps = takewhile(lambda k: m != k, range(top))
        ratios = [draws.chance(k, 0)[0] * (m - k) * slope for k in steps]
    newton, lower = running_products(field, ratios)
    powers = _power_moments(nodes, newton + [lower * 0] * (top - len(ratios)), field.is_rational)
    if not field.is_rational:
        powers = list(map(field.element, powers))
    if polynomials == [field.polynomial([0, 1])]:
        return powers[: degree // statistics.valuations[0] + 1], from_whole(field, lower)
    mirrored = [field.polynomial(S.coeffs()[::-1]) for S in polynomials]

    def step(row: Polynomial, a: int, _power: int, room: int) -> Polynomial:
        """From the E[X^k ...] to the E[X^k S_a ...]."""
        lost = max(polynomials[a].degree(), 0)
        return row.mul_low(mirrored[a], widest * room + lost + 1).right_shift(lost)

    rows = statistics.walk(field.polynomial(powers), step, degree)
    return [row[0] for row in tracked(rows, "moments")], from_whole(field, lower)
