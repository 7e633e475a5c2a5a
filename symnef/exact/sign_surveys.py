"""The signs of an expression in one real symbol, by covering the line.

Expansions cover the two tails, and the two sides of each zero or singularity that is guessed
exactly. What is left is cut up until a ball shows the sign on each piece, or that the piece
breaks a constraint.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import sympy
from flint import arb, fmpq
from sympy import Expr, Pow, S, default_sort_key

from symnef.exact.balls import ball_sign, enclose
from symnef.exact.constraints import Constraint, at
from symnef.exact.growth import BITS, UnresolvedError, ball_of
from symnef.exact.limiting_signs import last_sign
from symnef.exact.meter import SYMPY_STEP, Meter
from symnef.exact.operands import operands, symbols_of
from symnef.exact.precision import working_bits
from symnef.exact.roots import ends, simplest
from symnef.exact.sign_sets import ANY, NONZERO, Signs
from symnef.exact.taylor_balls import coefficients, in_few_functions, sign_on
from symnef.exact.to_sympy import rational
from symnef.runtime.errors import TooLargeError

# A sign that may occur, or None for any; and perhaps a point at which to look for it.
_Sighting = tuple[int | None, Expr | None]

_ALLOWANCE = 3e8
_FIRST_POINTS = [fmpq(n, 6) for n in (6, -6, 3, -3, 12, -12, 1, -1, 24, -24, 60, -60)]
_FAR = 2**10
# The domain may end soon after a point, so a sign beside it is offered ever closer.
_CLOSER = (1, 16, 64, 160)
_GUESS_WIDTH, _EDGE_WIDTH, _LEAST_WIDTH = (fmpq(1, 2**n) for n in (10, 40, 200))
_MAX_GUESSED_HEIGHT = 2**24
# A point is guessed to be the second function at a rational. The first is its inverse.
_SHAPES: list[tuple[Callable[[arb], arb], Callable[[Expr], Any]]] = [
    (lambda x: x, lambda r: r),
    (lambda x: x / arb.pi(), lambda r: r * sympy.pi),
    (lambda x: x / arb.const_e(), lambda r: r * sympy.E),
    (lambda x: x * abs(x), lambda r: sympy.sign(r) * sympy.sqrt(abs(r))),
    (arb.log, sympy.exp),
    (lambda x: x.exp() if abs(x) < 16 else arb.nan(), sympy.log),
]


def _sign_of(number: Expr) -> int | None:
    try:
        return ball_sign(ball_of(number))
    except UnresolvedError:
        return None


def _between(low: fmpq, high: fmpq) -> fmpq:
    """A simple point near the middle, or near the geometric mean if the ends are far apart."""
    if high < 0:
        return -_between(-high, -low)
    if 0 < 16 * low < high:
        return low * 2 ** (int((high / low).floor()).bit_length() // 2)
    return simplest((3 * low + 2 * high) / 5, (2 * low + 3 * high) / 5)


class _Survey:
    """One covering of the line."""

    def __init__(self, value: Expr, constraints: Sequence[Constraint], meter: Meter) -> None:
        (self.x,) = symbols_of(value)
        self.given, self.value, self.meter = value, in_few_functions(value), meter
        own = (c for c in constraints if c.allowed < ANY and symbols_of(c.value) == {self.x})
        pairs = dict.fromkeys((in_few_functions(c.value), c.allowed) for c in own)
        self.limits = [(limit, allowed) for limit, allowed in pairs if limit is not None]
        self.covered: list[tuple[fmpq, fmpq]] = []
        self.tried: set[Expr] = set()
        self.met: set[int] = set()

    def sightings(self) -> Iterator[_Sighting]:
        """Every sign that occurs is among them."""
        if (value := self.value) is None or symbols_of(value) != {self.x}:
            yield None, None
            return
        for point in _FIRST_POINTS:
            yield from self._sampled(value, point)
        reach = []
        for side in (-1, 1):
            signs, T = self._end(value, None, side)
            reach.append(fmpq(side * (T or _FAR)))
            yield from ((sign, rational(self._nearer(value, sign, reach[-1]))) for sign in signs)
        for point in (S.Zero, S.One, *self._bounds()):
            yield from self._around(value, point)
        pieces = deque(pairwise([reach[0], fmpq(-1), fmpq(0), fmpq(1), reach[1]]))
        while pieces:
            low, high = pieces.popleft()
            if cover := next(((a, b) for a, b in self.covered if a < high and low < b), None):
                pieces += [(a, b) for a, b in ((low, cover[0]), (cover[1], high)) if a < b]
                continue
            self.meter.charge(2 * SYMPY_STEP)
            ball, middle = arb(low).union(arb(high)), _between(low, high)
            if (is_inside := self._holds_on(ball)) is False:
                continue
            sign = sign_on(value, ball, self.meter)
            # Across the edge of the domain, a new sign counts once the edge is closely known.
            if sign is not None and (is_inside or sign in self.met or high - low < _EDGE_WIDTH):
                yield sign, rational(middle)
                continue
            yield from self._sampled(value, middle)
            if sign is None and high - low < _GUESS_WIDTH:
                for point in self._guesses(low, high):
                    yield from self._around(value, point)
            if high - low < _LEAST_WIDTH:
                yield None, None
            else:
                pieces += [(low, middle), (middle, high)]

    def _sampled(self, value: Expr, point: fmpq) -> Iterator[_Sighting]:
        def sign(node: Expr) -> int | None:
            return ball_sign(coefficients(node, arb(point), 1, self.meter)[0])

        if all(sign(limit) in allowed for limit, allowed in self.limits) and (found := sign(value)):
            self.met.add(found)
            yield found, rational(point)

    def _nearer(self, value: Expr, sign: int | None, far: fmpq) -> fmpq:
        """A whole number with the sign of the tail, by bisection: small ones are easy to check."""
        near = fmpq(0)
        while sign is not None and abs(far - near) > 1 and abs(far) > _FAR:
            middle = fmpq(((near + far) / 2).floor())
            is_alike = any(found == sign for found, _ in self._sampled(value, middle))
            near, far = (near, middle) if is_alike else (middle, far)
        return far

    def _holds_on(self, ball: arb) -> bool | None:
        """Whether the constraints hold all over the ball, or one of them fails all over it."""
        found = True
        for limit, allowed in self.limits:
            if (sign := sign_on(limit, ball, self.meter)) is None:
                found = None
            elif sign not in allowed:
                return False
        return found

    def _end(self, value: Expr, point: Expr | None, side: int) -> tuple[list[int | None], int]:
        """The sign on one side of a point or on a tail, if the domain reaches there; and the T."""
        for limit, allowed in self.limits:
            if (found := last_sign(limit, point, side, self.meter)) and found[0] not in allowed:
                return [], found[1]
        found = last_sign(value, point, side, self.meter)
        return ([None], 0) if found is None else ([found[0]], found[1])

    def _bounds(self) -> Iterator[Expr]:
        """The roots of the linear constraints."""
        for limit, _ in self.limits:
            rest, term = limit.as_independent(self.x, as_Add=True)
            if (slope := term / self.x).is_number and _sign_of(slope):
                yield -rest / slope

    def _guesses(self, low: fmpq, high: fmpq) -> Iterator[Expr]:
        self.meter.charge(4 * SYMPY_STEP)
        near = arb(2 * low - high).union(arb(2 * high - low))
        for inverse, shape in _SHAPES:
            if (image := inverse(near)).is_finite():
                a, b = ends(image)
                guess = simplest(a, b)
                if guess.q < _MAX_GUESSED_HEIGHT and guess.q**2 * (b - a) * 16 < 1:
                    yield shape(rational(guess))

    def _around(self, value: Expr, point: Expr) -> Iterator[_Sighting]:
        """Cover a neighbourhood of the point, if the value may be 0 or singular there."""
        if point in self.tried or not (ball := enclose(point)).is_finite():
            return
        self.tried.add(point)
        if ball_sign(coefficients(value, ball, 2, self.meter)[0]):
            return
        low, high = ends(ball)
        if any(a < low and high < b for a, b in self.covered):
            return
        yield from self._at(point)
        radii = []
        for side in (-1, 1):
            signs, T = self._end(value, point, side)
            radii.append(fmpq(1, T or _FAR))
            for step in (side * radii[-1] / 2**n for n in _CLOSER if signs):
                yield signs[0], rational(simplest(*sorted([low + step, low + step / 2])))
        self.covered.append((high - radii[0], low + radii[1]))

    def _at(self, point: Expr) -> Iterator[_Sighting]:
        def sign(node: Expr) -> int | None:
            self.meter.charge(20 * SYMPY_STEP)
            return _sign_of(at(node, {self.x: point}))

        if any(sign(limit) in ANY - allowed for limit, allowed in self.limits):
            return
        if (found := sign(self.given)) is None:
            divisors = (p for p in self.given.atoms(Pow) if p.exp.is_Rational and p.exp < 0)
            nodes = sorted([*divisors, *self.given.atoms(sympy.log)], key=default_sort_key)
            if any(sign(operands(node)[0]) == 0 for node in nodes):
                return  # it is not defined here
        yield found, point


def _surveyed(
    value: Expr, constraints: Sequence[Constraint], meter: Meter, look: Callable[..., bool]
) -> bool:
    """Show `look` each sighting until it says True. Whether it never did, and saw them all."""
    allowance = min(_ALLOWANCE, (meter.allowance - meter.spent) / 2)
    try:
        with meter.at_most(allowance), working_bits(BITS):
            return not any(look(*seen) for seen in _Survey(value, constraints, meter).sightings())
    except TooLargeError:
        meter.charge(0)  # unless all is spent, this survey alone was too long
        return False


def surveyed_signs(value: Expr, constraints: Sequence[Constraint], meter: Meter) -> Signs:
    """The signs that an expression in one symbol may have, where it is defined.

    >>> from sympy.abc import x
    >>> sorted(surveyed_signs(sympy.exp(x) - sympy.E * x, [], Meter(1e9)))
    [0, 1]
    """
    found: set[int] = set()

    def look(sign: int | None, _: Expr | None) -> bool:
        found.update(ANY if sign is None else [sign])
        return found >= NONZERO

    return frozenset(found) if _surveyed(value, constraints, meter, look) else ANY


def point_with_sign(
    value: Expr, wanted: Signs, constraints: Sequence[Constraint], meter: Meter
) -> Expr | None:
    """A number that keeps the constraints in the one symbol, and gives one of the wanted signs."""
    (x,) = symbols_of(value)
    own = [c for c in constraints if symbols_of(c.value) == {x}]
    found: list[Expr] = []

    def look(sign: int | None, point: Expr | None) -> bool:
        if sign in wanted and point is not None:
            meter.charge(10 * SYMPY_STEP)
            found.extend([point] if all(c.holds({x: point}) for c in own) else [])
        return bool(found)

    _surveyed(value, own, meter, look)
    return found[0] if found else None
