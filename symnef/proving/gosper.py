"""Gosper's equation, for summands that are rational multiples of one hypergeometric term in j.

Let H be that term over the multiples' common denominator, and H(j + 1)/H(j) = a(j)/b(j + 1) times
p(j + 1)/p(j), where no factor of a is one of b at a later j. Then P H is G(j + 1) - G(j), for a
polynomial P, just if a(j) x(j + 1) - b(j) x(j) = p P for a polynomial x; and G is b x H/p.
"""

from collections.abc import Iterator, Sequence
from math import prod
from random import Random
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly

from symnef.kernel.elementary import ONE, ZERO
from symnef.kernel.rational import Value, Variable
from symnef.kernel.session import charge
from symnef.proving.elimination import Ring, cleared, combination, common_denominator
from symnef.proving.failures import OutOfReach
from symnef.proving.value_parts import centre, moved

_MAX_DEGREE = 400


class Telescoper(NamedTuple):
    """Polynomial `multiples` of the summands add up to G(j + 1) - G(j), for G = `long` `short`."""

    multiples: list[Value]
    long: Value
    short: Value


def is_rational(values: Sequence[Value], j: Variable) -> bool:
    """Whether they are rational functions of j."""
    return all(atom is j or j not in atom.free for x in values for atom in x.atoms)


def gosper(ratios: Sequence[Value], step: Value, j: Variable) -> Telescoper | None:
    """For the summands F times each ratio, where `step` is F(j + 1)/F(j). G lacks its factor F.

    Most tries fail, so numbers stand for the other symbols at first.
    """
    atoms = {x for value in (*ratios, step) for x in value.atoms if x is not j and not x.order}
    random = Random(0)
    point = {
        x: Value.of(fmpq(random.getrandbits(20), 1031))
        for x in sorted(atoms, key=lambda x: x.serial)
    }
    if point and not _solved([x.replaced(point) for x in ratios], step.replaced(point), j):
        return None
    return _solved(ratios, step, j)


def _solved(ratios: Sequence[Value], step: Value, j: Variable) -> Telescoper | None:
    below = common_denominator(ratios)
    a, b, p = _gosper_form(step, below, j)
    sides = [x * below * p for x in ratios]
    ring = Ring([a, b, *sides, j.value])
    equation = _Equation(ring, *map(ring.inside, (a, b, j.value)))
    rests, solutions, scale = equation.reduced([*map(ring.inside, sides)])
    columns = [{n: ring.value(c) for n, c in equation.parts(x)} for x in rests]
    if (weights := combination(columns)) is None:
        return None
    weights = cleared(weights)
    x = sum(map(Value.__mul__, weights, map(ring.value, solutions)), ZERO).over(ring.value(scale))
    return Telescoper(weights[: len(ratios)], x * x.denominator, b.over(p * below * x.denominator))


class _Equation:
    """The map from x to a x(j + 1) - b x(j), which takes j^n to a degree of n + `rise` or less."""

    def __init__(self, ring: Ring, a: fmpq_mpoly, b: fmpq_mpoly, j: fmpq_mpoly) -> None:
        self._ring, self._a, self._b, self._j = ring, a, b, j
        self._place = j.degrees().index(1)
        top = max(self._degree(a), self._degree(b))
        self._rise, self._special = top - (self._degree(a - b) < top), -1
        if self._rise < top:  # the next terms may cancel too, at one degree
            lead, second = a // j**top, (b - a) * j // j**top
            n = ring.value(second).over(ring.value(lead)).number
            self._special = int(n.p) if n is not None and n.q == 1 else -1

    def _degree(self, x: fmpq_mpoly) -> int:
        return int(x.degrees()[self._place])

    def parts(self, x: fmpq_mpoly) -> Iterator[tuple[int, fmpq_mpoly]]:
        """Each power of j that occurs, and its coefficient."""
        while x:
            top, x = divmod(x, self._j ** (n := self._degree(x)))
            yield n, top

    def reduced(
        self, sides: list[fmpq_mpoly]
    ) -> tuple[list[fmpq_mpoly], list[fmpq_mpoly], fmpq_mpoly]:
        """Short rests, an x for each, and a scale: a side times the scale is its rest + image of x.

        A degree whose image is too low to reduce with adds a further pair, for the side 0.
        """
        j, scale, rests = self._j, self._ring.one, sides
        solutions = [0 * scale] * len(sides)
        most = max(max(map(self._degree, sides)) - self._rise, self._special)
        if most > _MAX_DEGREE:
            raise OutOfReach("the certificate of a sum would be too large")
        for n in range(most, -1, -1):
            power = j**n
            image = self._a * (j + 1) ** n - self._b * power
            if n == self._special or n + self._rise < 0:
                rests, solutions = [*rests, -image], [*solutions, power]
                continue
            place = j ** (n + self._rise)
            lead, tops = image // place, [x // place % j for x in rests]
            charge(sum(map(len, rests)) * 40 * len(lead) + 10 * len(image) * sum(map(len, tops)))
            common = lead
            for top in tops:
                common = common if common.is_constant() else common.gcd(top)
            common *= (lead / common).leading_coefficient()
            lead, tops = lead / common, [top / common for top in tops]
            rests = [lead * x - top * image for x, top in zip(rests, tops, strict=True)]
            solutions = [lead * x + top * power for x, top in zip(solutions, tops, strict=True)]
            scale *= lead
        return rests, solutions, scale


def _gosper_form(step: Value, denominator: Value, j: Variable) -> tuple[Value, Value, Value]:
    """The polynomials a, b and p."""
    number, factors = (step * denominator.over(moved(denominator, j, 1))).factors()
    above = [x for x, n in factors for _ in range(n)]
    below = [x for x, n in factors for _ in range(-n)]
    p = ONE
    for shift, x, y in sorted(_matches(factors, j), key=lambda match: match[0]):
        while x in above and y in below:
            above.remove(x)
            below.remove(y)
            p *= prod((moved(y, j, n) for n in range(shift)), start=ONE)
    return prod(above, start=ONE * number), moved(prod(below, start=ONE), j, -1), p


def _matches(
    factors: Sequence[tuple[Value, int]], j: Variable
) -> Iterator[tuple[int, Value, Value]]:
    """Each factor x above the line that is a multiple of a factor y below it, at a later j."""
    centres = {x: centre(x, j) for x, _ in factors if j in x.atoms}
    pairs = ((x, y) for x, m in factors for y, n in factors if m > 0 > n)
    for x, y in (pair for pair in pairs if centres.keys() >= {*pair}):
        shift = (centres[y] - centres[x]).number
        if shift is not None and shift.q == 1 and shift > 0:
            if shift > _MAX_DEGREE:
                raise OutOfReach("the poles of a summand are too far apart")
            if j not in x.over(moved(y, j, int(shift.p))).atoms:
                yield int(shift.p), x, y
