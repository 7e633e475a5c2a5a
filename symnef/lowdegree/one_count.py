"""Moments of the statistics where one count c fixes the others, at a cost that is free of n.

Each statistic is a polynomial in a variable X whose moments are known in a Newton basis,
(X - x_0) ... (X - x_(k-1)). In general X is c, with the nodes 0, 1, 2, ... and the factorial
moments of a binomial law (independent labels) or of a hypergeometric one (fixed counts). If c
counts the heads of a fair coin, and heads and tails can be swapped, then X = (2 c - n)^2 halves
the degree: its nodes are 0, 1, 4, ..., and its Newton moments (2 k - 1)!! n!/(n - k)!.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from math import inf
from operator import mul

from flint import fmpq, fmpz_poly

from symnef.exact.fields import Field
from symnef.exact.polynomials import Polynomial, Scalar
from symnef.exact.sizes import measure
from symnef.lowdegree.pairs import Pairs, binomial_of
from symnef.lowdegree.scalar_arithmetic import Whole, are_integers, from_whole, running_products
from symnef.lowdegree.statistics import Statistics
from symnef.runtime.progress import tracked

# This many linear factors are divided out at once: fewer calls, on numbers that are still short.
_BLOCK = 9


@dataclass(frozen=True)
class _Variable:
    """X has the nodes k^`power`. Newton moment k + 1 is moment k times (draws - k) `ratio(k)`."""

    statistics: list[Polynomial]
    draws: Scalar
    ratio: Callable[[int], Scalar | int]
    power: int = 1
    most: float = inf
    """X is at most this, even where `draws` is a symbol."""


def _variable(pairs: Pairs, statistics: Statistics, field: Field, counted: int) -> _Variable:
    """X for the count of class `counted` or, with fixed counts, of that label twice."""
    side = max(pairs.sides, key=lambda side: side.freedom)
    n, c = field.convert(side.kind.count), field.polynomial([0, 1])
    others = [c * 0 + field.convert(x.kind.count) for x in pairs.sides if x is not side]

    def at(*counts: Polynomial) -> list[Polynomial]:
        every = [*others[: side.start], *counts[:: -1 if counted else 1], *others[side.start :]]
        return [c * 0 + S for S in statistics.at(pairs.observations(every, binomial_of))]

    if side.is_fixed:
        a = field.convert(side.shares[counted])
        most = int(side.kind.count) if side.kind.count.is_Integer else inf
        cells = at(c, a - c, a - c, n - a * 2 + c)
        return _Variable(cells, a, lambda k: (a - k) / (n - k), most=most)
    chance = side.chances(field)[counted]
    if chance == fmpq(1, 2):
        rows = [S.coeffs() for S in at((n + c) / 2, (n - c) / 2)]
        if not any(any(row[1::2]) for row in rows):
            return _Variable(
                [field.polynomial(row[::2]) for row in rows], n, lambda k: 2 * k + 1, 2
            )
    return _Variable(at(c, n - c), n, lambda _: chance)


def _power_moments(nodes: Sequence[Whole], newton: Sequence[Whole]) -> Sequence[Whole]:
    """E X^d for each d, from each E (X - x_0) ... (X - x_(k-1))."""
    if not (are_integers(nodes) and are_integers(newton)):
        row, moments = list(newton), []
        for _ in tracked(newton, "moments", len(newton)):
            moments.append(row[0])
            row = [b + a * x for a, b, x in zip(row, row[1:], nodes, strict=False)]
        return moments
    # sum_d E X^d/z^(d+1) = sum_k newton_k/((z - x_0) ... (z - x_k)), by Horner's rule.
    total, size, z = fmpz_poly(), len(newton), fmpz_poly([0, 1])
    for high in tracked(range(size, 0, -_BLOCK), "moments", size // _BLOCK + 1):
        upper, lower = newton[high - 1] + z * 0, z - nodes[high - 1]
        for k in reversed(range(max(high - _BLOCK, 0), high - 1)):
            upper += lower * newton[k]
            lower *= z - nodes[k]
        total = (total + upper.left_shift(size - high)).left_shift(lower.degree()) // lower
    return total.coeffs()[::-1]


def _moments_of_line(
    X: _Variable, field: Field, shift: Whole, slope: Whole, top: int
) -> tuple[Sequence[Whole], Whole]:
    """E (shift + slope X)^d for d up to `top`, times a common denominator, and that."""
    nodes, stretch = [shift + slope * k**X.power for k in range(top + 1)], from_whole(field, slope)
    left = takewhile(bool, (X.draws - k for k in range(top) if k < X.most))
    newton, lower = running_products(field, [m * X.ratio(k) * stretch for k, m in enumerate(left)])
    newton += [lower * 0] * (top + 1 - len(newton))
    return _power_moments(nodes, newton), lower


def moments(
    pairs: Pairs, statistics: Statistics, field: Field, degree: int
) -> tuple[list[Scalar], Scalar]:
    """The moments in the order of `statistics.walk`, times a common denominator, and that."""
    X = _variable(pairs, statistics, field, 0)
    if not field.is_rational:  # either count would do, and one may need far fewer terms
        choices = X, _variable(pairs, statistics, field, 1)
        X = min(choices, key=lambda X: sum(measure(S)[0] for S in X.statistics))
    if [S.degree() for S in X.statistics] == [1]:
        shift, slope = X.statistics[0].coeffs()
        scale, top = shift.denominator * slope.denominator, degree // statistics.valuations[0]
        line = shift.numerator * slope.denominator, slope.numerator * shift.denominator
        powers, lower = _moments_of_line(X, field, *line, top)
        powers = list(map(mul, powers, (scale**d for d in range(top, -1, -1))))
        found = powers if field.is_rational else [from_whole(field, x) for x in powers]
        return found, from_whole(field, lower * scale**top)
    widest, one = max([1, *(S.degree() for S in X.statistics)]), field.one.numerator
    powers, lower = _moments_of_line(X, field, one * 0, one, widest * degree)
    mirrored = [field.polynomial(S.coeffs()[::-1]) for S in X.statistics]

    def step(row: Polynomial, a: int, _power: int, room: int) -> Polynomial:
        """From each E[X^k P] to each E[X^k P S_a]."""
        lost = max(X.statistics[a].degree(), 0)
        return row.mul_low(mirrored[a], widest * room + lost + 1).right_shift(lost)

    rows = statistics.walk(field.polynomial(from_whole(field, x) for x in powers), step, degree)
    return [row[0] for row in tracked(rows, "moments")], from_whole(field, lower)
