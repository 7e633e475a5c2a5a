"""A ball around E prod_T phi_T^N_T over the counts, without its exact value.

Nearly all of the sum lies near a few peaks. Segments of the lines of counts are visited in the
order of an upper bound on their sum, until all the rest together is below the working precision.
The bound uses that log(1/c!) is concave, and that log prod |phi_T|^N_T is a polynomial in c.
"""

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import count
from math import isqrt

from flint import arb, arb_poly, fmpq_poly

from symnef.exact.balls import enclose
from symnef.exact.fields import Field
from symnef.lowdegree.count_lines import CountLine, Counts
from symnef.lowdegree.pairs import binomial_of
from symnef.runtime.progress import tracked

# The limit on the sum of the square roots of the lines' lengths, which the terms that count follow.
MAX_WIDTH = 1_000_000

_SHORT = 48
# Any number is an upper bound on log 0.
_LOG_OF_ZERO = -1000


class _Terms:
    """The terms along one line: sign(c) exp(exponent(c))/prod counts(c)!."""

    def __init__(
        self,
        counts: Counts,
        line: CountLine,
        factors: Sequence[arb],
        logs: Sequence[arb],
        chances: Sequence[arb],
    ) -> None:
        polynomials = counts.at(line, fmpq_poly([0, 1]))
        observations = counts.pairs.observations(polynomials, binomial_of)
        self.exponent = sum((arb_poly(N) * logs[T] for T, N in observations.items()), arb_poly())
        self.moving = []
        for polynomial, chance, step in zip(polynomials, chances, counts.direction, strict=True):
            self.exponent += arb_poly(polynomial) * chance
            if step:
                self.moving.append((int(polynomial[0]) + 1, step))
            else:
                self.exponent -= arb(polynomial[0] + 1).lgamma()
        self.zeros = [N for T, N in observations.items() if factors[T].is_zero()]
        self.negatives = [N for T, N in observations.items() if factors[T] < 0]

    def _log(self, c: int) -> arb:
        return self.exponent(arb(c)) - sum(arb(a + b * c).lgamma() for a, b in self.moving)

    def at(self, c: int) -> arb:
        if any(N(c) for N in self.zeros):
            return arb(0)
        size = self._log(c).exp()
        return -size if sum(int(N(c)) for N in self.negatives) % 2 else size

    def bound(self, low: int, high: int) -> arb:
        """An upper bound on the log of the sum of |at(c)| over range(low, high)."""
        middle = (low + high) // 2
        tangent = sum(arb(a + b * middle).digamma() * b for a, b in self.moving)
        shifted = self.exponent(arb_poly([middle, 1])) - arb_poly([0, tangent])
        rise = sum(abs(x) * (middle - low) ** j for j, x in enumerate(shifted.coeffs()) if j)
        return self._log(middle) + rise + arb(high - low).log()


def _peaks(lines: Sequence[tuple[_Terms, int]], bits: int) -> Iterator[arb]:
    """Sums over short segments and, last, a ball around all the others."""
    waiting: list[tuple[int, int, _Terms, int, int]] = []
    serial, total = count(), arb(0)

    def wait(terms: _Terms, low: int, high: int) -> None:
        ceiling = terms.bound(low, high).upper().ceil().unique_fmpz()
        assert ceiling is not None
        heappush(waiting, (-int(ceiling), next(serial), terms, low, high))

    for terms, length in lines:
        wait(terms, 0, length)
    while waiting:
        rest = arb(-waiting[0][0]).exp() * len(waiting)
        if rest * 2**bits < abs(total):
            yield rest * arb(0, 1)
            return
        _, _, terms, low, high = heappop(waiting)
        if high - low <= _SHORT:
            segment = sum(map(terms.at, range(low, high)), arb(0))
            total += segment
            yield segment
        else:
            wait(terms, low, (low + high) // 2)
            wait(terms, (low + high) // 2, high)


def guard_bits(counts: Counts) -> int:
    """The bits that are lost to the size of the exponents."""
    return (counts.pairs.model.arity + 1) * counts.vertices.bit_length() + 24


def expected_product(counts: Counts, factors: Sequence[arb], bits: int) -> arb:
    """The mean of the product of `factors[T]` over all observations, to about `bits` bits."""
    if sum(isqrt(line.length) for line in counts.lines) > MAX_WIDTH:
        raise counts.too_many()
    field, log_total, chances = Field(counts.pairs.model.shares), arb(0), []
    for side in counts.pairs.sides:
        whole, *margins = (arb(int(x) + 1).lgamma() for x in side.numbers)
        if side.is_fixed:
            chances += [arb(0)] * len(side.classes)
            log_total += 2 * sum(margins) - whole
        else:
            chances += [enclose(field.express(chance)).log() for chance in side.chances(field)]
            log_total += whole
    logs = [arb(_LOG_OF_ZERO) if x.is_zero() else abs(x).log() for x in factors]
    if not all(x.is_finite() for x in (*logs, *chances)):
        return arb.nan()
    lines = [(_Terms(counts, line, factors, logs, chances), line.length) for line in counts.lines]
    return sum(tracked(_peaks(lines, bits), "segments"), arb(0)) * log_total.exp()
