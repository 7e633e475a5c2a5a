"""Gosper's equation, for summands that are rational multiples of one hypergeometric term in j.

Let H be that term over the multiples' common denominator, and H(j + 1)/H(j) = a(j)/b(j + 1) times
p(j + 1)/p(j), where no factor of a is one of b at a later j. Then P H is G(j + 1) - G(j), for a
polynomial P, just if a(j) x(j + 1) - b(j) x(j) = p P for a polynomial x; and G is b x H/p.
"""

from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

from symnef.kernel.elementary import ONE, ZERO
from symnef.kernel.rational import Value, Variable
from symnef.proving.elimination import common_denominator
from symnef.proving.failures import OutOfReach

_MAX_DEGREE = 400


class Ansatz(NamedTuple):
    """The `summands`, and G(j) - G(j + 1) for each G of `unknowns` times `unit`, on one scale."""

    summands: Sequence[Value]
    differences: Sequence[Value]
    unknowns: Sequence[Value]
    unit: Value


def gosper_ansatz(summands: Sequence[Value], following: Value, j: Variable) -> Ansatz | None:
    """None unless the summands are of that kind. `following` is the first of them at j + 1."""
    if not (first := summands[0]):
        return None
    ratios = [x.over(first) for x in (*summands, following)]
    if any(j in atom.free and atom is not j for x in ratios for atom in x.atoms):
        return None
    step, below = ratios.pop(), common_denominator(ratios)
    a, b, p = _gosper_form(step * below.over(_moved(below, j, 1)), j)
    sides = [x * below * p for x in ratios]
    powers = [j.value**n for n in range(_degree_bound(a, b, sides, j) + 1)]
    differences = [b * x - a * (j.value + 1) ** n for n, x in enumerate(powers)]
    return Ansatz(sides, differences, powers, (b * first).over(p * below))


def _moved(value: Value, j: Variable, shift: int) -> Value:
    return value.at({j: j.value + shift})


def _gosper_form(ratio: Value, j: Variable) -> tuple[Value, Value, Value]:
    """The polynomials a, b and p."""
    number, factors = ratio.factors()
    above = [x for x, n in factors for _ in range(n)]
    below = [x for x, n in factors for _ in range(-n)]
    p = ONE
    for shift, x, y in sorted(_matches(factors, j), key=lambda match: match[0]):
        while x in above and y in below:
            above.remove(x)
            below.remove(y)
            p *= prod((_moved(y, j, n) for n in range(shift)), start=ONE)
    return prod(above, start=ONE * number), _moved(prod(below, start=ONE), j, -1), p


def _matches(
    factors: Sequence[tuple[Value, int]], j: Variable
) -> Iterator[tuple[int, Value, Value]]:
    """Each factor x above the line that is a multiple of a factor y below it, at a later j."""
    tops = {x: _leading(x, j) for x, _ in factors if j in x.atoms}
    for x, y in ((x, y) for x, m in factors for y, n in factors if m > 0 > n):
        if x in tops and y in tops and (degree := tops[x][0]) == tops[y][0]:
            gap = (tops[x][2].over(tops[x][1]) - tops[y][2].over(tops[y][1])).number
            if gap is not None and (shift := gap / degree).q == 1 and shift > 0:
                if shift > _MAX_DEGREE:
                    raise OutOfReach("the poles of a summand are too far apart")
                if j not in x.over(_moved(y, j, int(shift.p))).atoms:
                    yield int(shift.p), x, y


def _leading(polynomial: Value, j: Variable) -> tuple[int, Value, Value]:
    """The degree in j, and the first two coefficients."""
    parts = polynomial.powers_of(j)
    degree = max(parts, default=-1)
    return degree, parts.get(degree, ZERO), parts.get(degree - 1, ZERO)


def _degree(polynomial: Value, j: Variable) -> int:
    return int(polynomial.top.degrees()[polynomial.atoms.index(j)]) if j in polynomial.atoms else 0


def _degree_bound(a: Value, b: Value, sides: Sequence[Value], j: Variable) -> int:
    """Of x. Where the leading terms of a and b cancel, those after them may do so at one degree."""
    (m, lead, second), (n, other, after) = _leading(a, j), _leading(b, j)
    most = max(_degree(x, j) for x in sides) - max(m, n)
    if (m, lead) == (n, other):
        special = (after - second).over(lead).number
        most = max(most + 1, int(special.p) if special is not None and special.q == 1 else 0)
    if most > _MAX_DEGREE:
        raise OutOfReach("the certificate of a sum would be too large")
    return most
