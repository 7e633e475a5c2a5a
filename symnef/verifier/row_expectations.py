"""Expectations of a sequence of polynomials at every mean at once, from V alone.

Differentiating E_x[q] in the mean x gives E_x[y q] = x E_x[q] + V(x) d/dx E_x[q]. That rule and
linearity are all that is used here: nothing is assumed about the polynomials.
"""

from collections import deque
from collections.abc import Iterable, Iterator

from symnef.exact.polynomials import Polynomial
from symnef.families.frames import Frame


def expectations(
    frame: Frame, rows: Iterable[Polynomial]
) -> Iterator[tuple[Polynomial, Polynomial]]:
    """Each row with its expectation at the mean mu + h, as a polynomial in h.

    A row is written as (y - c_0) times the last, less multiples of the few before it, plus a rest.
    The rest is expanded in moments, at a cost of k^2; where it is 0, a row costs k.
    """
    centered = frame.centered()

    def times_y(expectation: Polynomial) -> Polynomial:
        return centered.times_y(expectation) + expectation * frame.mean

    def by_moments(q: Polynomial) -> Polynomial:
        total = frame.field.polynomial([])
        for coefficient in reversed(q.coeffs()):
            total = times_y(total) + coefficient
        return total

    recent: deque[tuple[Polynomial, Polynomial]] = deque(maxlen=max(2, frame.variance.degree()))
    for k, row in enumerate(rows):
        built = expectation = frame.field.polynomial([])
        multiples = []
        for j, (earlier, its_expectation) in enumerate(recent):
            power = k - 1 - j
            c = (recent[0][0][power - 1] if power else 0) - row[power]
            c -= sum(multiple * recent[i][0][power] for i, multiple in enumerate(multiples))
            multiples.append(c)
            if j == 0:
                built = earlier * (frame.y - c) if c else earlier.left_shift(1)
                expectation = times_y(its_expectation)
            elif c:
                built += earlier * -c
            expectation += its_expectation * -c
        if built != row:
            expectation += by_moments(row - built)
        recent.appendleft((row, expectation))
        yield row, expectation
