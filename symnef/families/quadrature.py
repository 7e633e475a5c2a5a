"""Gauss rules, certified by ball arithmetic.

Floating-point eigenvalues of the Jacobi matrix start Newton's method. Every interval
x +- n |p_n(x)/p_n'(x)| holds a root of p_n, so n of them that are disjoint hold one root each.

Horner's rule cancels a few bits for each degree, and would widen a ball as much. So the polynomials
are evaluated only at an exact x, and the distance to the other roots bounds how much they change.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice, pairwise
from typing import Any, NamedTuple

from flint import arb, arb_poly, ctx
from mpmath.libmp import dps_to_prec
from sympy import Expr, S

from symnef.exact.ball_fields import BallField, midpoint
from symnef.exact.ball_polynomials import BITS_PER_DEGREE
from symnef.exact.balls import START_BITS, refine
from symnef.exact.precision import working_bits
from symnef.families import squared_norms
from symnef.families.frames import Frame
from symnef.families.natural_family import NaturalFamily
from symnef.families.tridiagonal import eigenvalues
from symnef.runtime.errors import SymnefError, UndecidedError
from symnef.runtime.limits import MAX_DIGITS, require_memory, whole_number
from symnef.runtime.progress import tracked

MAX_NODES = 2000
_NEWTON_STEPS = 40
_ATOM_BITS = 32
# As a share of the largest.
_EIGENVALUE_ERROR = 2.0**-47

_Function = Callable[[arb], arb]


def gauss_rule(family: NaturalFamily, n: int, mu: Expr, digits: int) -> tuple[list[Any], list[Any]]:
    """The nodes, in rising order, and their weights."""
    n = whole_number(n, "the number of nodes", least=1, most=MAX_NODES)
    digits = whole_number(digits, "digits", least=1, most=MAX_DIGITS)
    if symbols := family.free_symbols | mu.free_symbols:
        names = ", ".join(sorted(map(str, symbols)))
        raise SymnefError(f"quadrature needs numbers, so give a value to {names}")
    if squared_norms.squared_norm(family, S(n - 1), mu) == 0:
        atoms = 1 - 1 / family.v2
        raise SymnefError(f"{family} has {atoms} atoms, so a rule has at most {atoms} nodes")
    bits = dps_to_prec(digits) + 4
    require_memory(lambda count: 4 * count * (bits + 8 * count), n, "node count")
    exact = family.frame(mu)
    through_zero = not exact.row("p", n, exact.field.zero)
    guesses: list[arb] = []
    rounded: arb | None = None

    def attempt() -> list[tuple[arb, arb]] | None:
        nonlocal rounded
        field = BallField(real=True)
        frame = Frame.over(field, family.variance_coefficients, mu)
        if not frame.local_variance[0].rel_accuracy_bits() > START_BITS:
            return None
        rounded = rounded if guesses else _rounded_mean(frame)
        centre = frame.mean if rounded is None else rounded
        offset = arb(0) if rounded is None else frame.mean - rounded
        guesses[:] = guesses or _eigenvalues(frame, centre, offset, n)
        return _Rule(frame, centre, offset, guesses, bits, through_zero).enclosed()

    rule = refine(attempt, bits + START_BITS + BITS_PER_DEGREE * n)
    if rule is None:
        raise UndecidedError(f"could not certify {digits} digits of the {n} nodes")
    return [midpoint(x, bits) for x, _ in rule], [midpoint(w, bits) for _, w in rule]


def _rounded_mean(frame: Frame) -> arb | None:
    """A centre from which atoms are short numbers, unless the law is symmetric or far from 0."""
    V, slope = (frame.local_variance[j] for j in range(2))
    mantissa, exponent = V.sqrt().mid().man_exp()
    unit = arb(2) ** (exponent + mantissa.bit_length() - 1)
    if slope.is_zero() or not abs(frame.mean) + frame.mean.rad() * 2**64 < unit * 2**16:
        return None
    return (frame.mean.mid() / unit + 0.5).mid().floor() * unit


def _eigenvalues(frame: Frame, centre: arb, offset: arb, n: int) -> list[arb]:
    """Approximate nodes, less the centre."""
    V, slope, v = (frame.local_variance[j] for j in range(3))
    scale = abs(slope) + (V * (1 + abs(v))).sqrt()
    steps = [frame.recurrence(k) for k in range(n)]
    diagonal = [float(b / scale) for b, _ in steps]
    squares = [float(c / scale**2) for _, c in steps[1:]]
    found = eigenvalues(diagonal, squares)
    error = scale * max(map(abs, found)) * _EIGENVALUE_ERROR
    return [_to_atom((x * scale + offset).mid(), centre, error) for x in found]


def _to_atom(x: arb, centre: arb, error: arb) -> arb:
    """x, or a short number within the error. Many nodes agree with an atom to thousands of bits."""
    atom = (arb(midpoint(x + centre, _ATOM_BITS)) - centre).mid()
    return atom if abs(atom - x) < error else x


def _transfer(frame: Frame, offset: arb, low: int, high: int) -> list[list[arb_poly]]:
    """The matrix that takes (p_low, p_(low-1)) to (p_high, p_(high-1)), in y - mu + offset."""
    if high - low > 1:
        middle = (low + high) // 2
        (a, b), (c, d) = _transfer(frame, offset, low, middle)
        later = _transfer(frame, offset, middle, high)
        return [[s * a + t * c, s * b + t * d] for s, t in later]
    b, c = frame.recurrence(low)
    # For low = 0, the second column starts the numerators of the continued fraction.
    return [[frame.y - (b + offset), arb_poly([-c if low else 1])], [arb_poly([1]), arb_poly([])]]


def _with_parity(polynomial: arb_poly) -> _Function:
    """An even or an odd polynomial, in half the steps."""
    odd = polynomial.degree() % 2
    in_square = arb_poly(polynomial.coeffs()[odd::2])
    return lambda x: in_square(x * x) * x**odd


class _Node(NamedTuple):
    """A root of p_n less the centre, with a weight that holds if no other root is within `gap`."""

    root: arb
    weight: arb
    gap: arb


class _Rule:
    """The nodes and weights to `bits` bits, at one working precision. It improves the `guesses`.

    They are measured from the `centre`, which is `offset` below the mean.
    """

    def __init__(
        self,
        frame: Frame,
        centre: arb,
        offset: arb,
        guesses: list[arb],
        bits: int,
        through_zero: bool,
    ) -> None:
        self.centre, self.guesses, self.bits = centre, guesses, bits
        self.n, self.through_zero = len(guesses), through_zero
        self.is_symmetric = frame.local_variance[1].is_zero()
        (top, numerator), (lower, _) = _transfer(frame, offset, 0, self.n)
        self.top, self.lower, self.numerator = (
            [_with_parity(q) if self.is_symmetric else q for q in (x, x.derivative())]
            for x in (top, lower, numerator)
        )
        self._sums = [self.lower, self.numerator]
        self.norm = next(islice(frame.squared_norms(), self.n - 1, None))

    def enclosed(self) -> list[tuple[arb, arb]] | None:
        """Balls for the nodes and weights, or None if the precision is too low."""
        first, precision = self.n // 2 if self.is_symmetric else 0, ctx.prec
        if self.is_symmetric and self.n % 2:
            self.guesses[first] = arb(0)
        found: list[_Node] = []
        for place in tracked(range(first, self.n), "nodes", self.n - first):
            # Neighbours cancel about as much, so each starts with the bits that the last needed.
            while True:
                with working_bits(precision):
                    node, spare = self._node(place)
                if node is not None:
                    break
                if precision == ctx.prec:
                    return None
                precision = min(ctx.prec, precision * 3 // 2)
            precision = min(ctx.prec, precision - min(spare, precision // 4) + START_BITS)
            found.append(node)
        found[:0] = (node._replace(root=-node.root) for node in found[::-1][:first])
        nodes = [node.root + self.centre for node in found]
        pairs = zip(pairwise(nodes), pairwise(found), strict=True)
        if not all(right - left > a.gap.max(b.gap) for (left, right), (a, b) in pairs):
            return None
        return [(arb(0) if 0 in x else x, y.weight) for x, y in zip(nodes, found, strict=True)]

    def _node(self, place: int) -> tuple[_Node | None, int]:
        """By Newton's method, with the bits that were to spare; None if the bits are too few."""
        x, sides = self.guesses[place], (1, -1) if self.is_symmetric else (1,)
        others = [self.guesses[j] for j in (place - 1, place + 1) if 0 <= j < self.n]
        for _ in range(_NEWTON_STEPS):
            value, slope = (function(x) for function in self.top)
            if not (step := value / slope).is_finite():
                break
            radius = (self.n * step).abs_upper()
            gap = min(((x - other).abs_lower() / 4 for other in others), default=arb(1))
            root = x + arb(0, radius)
            nodes = (self.centre + side * root for side in sides)
            if self._is_accurate(1 + arb(0, 16 * self.n * radius / gap)) and all(
                self._is_accurate(node) or (self.through_zero and 0 in node) for node in nodes
            ):
                self.guesses[place] = x
                if self._is_accurate(weight := self._weight(x, slope, step, radius / gap)):
                    return _Node(root, weight, gap), value.rel_accuracy_bits()
            if 0 in step:
                break
            x = self._stepped(x, step)
        return None, 0

    def _stepped(self, x: arb, step: arb) -> arb:
        """The next x. A step doubles the correct bits, and a short x is cheap to multiply by."""
        correct = max(0, (x + arb(0, step)).rel_accuracy_bits())
        with working_bits(min(ctx.prec, 2 * correct + START_BITS)):
            x = (x - step).mid()
        return _to_atom(x, self.centre, abs(step) / 2**8)

    def _is_accurate(self, ball: arb) -> bool:
        return ball.rel_accuracy_bits() >= self.bits + 4

    def _weight(self, x: arb, slope: arb, step: arb, closeness: arb) -> arb:
        """The weight of the root x_i that x is near. `closeness` is |x - x_i| over the gap.

        Over p_n, the numerator is the sum of w_j/(x - x_j). p_(n-1) is the same with the residues
        u_j = norm/(w_j p_n'(x_j)^2). Each kind is positive and adds up to 1, so in either sum the
        other roots count for `error` at most, and in its derivative for the square of that. A small
        weight needs the second sum, and a small u_j the first.
        """
        error = arb(0, 2 * closeness.abs_upper())  # |x - x_i|/|x - x_j| is no larger
        near_1 = 1 + 2 * self.n * error  # for p_n'(x)(x - x_i)/p_n(x), and a product over j

        def residue(value: _Function, derivative: _Function) -> arb:
            if self._is_accurate(rough := (top := value(x)) / slope * near_1 + error):
                return rough
            return (top - derivative(x) * step) / slope * near_1**2 + error * error

        def by(functions: list[_Function]) -> arb:
            found = residue(*functions)
            if functions is self.numerator:
                return found
            return self.norm / (found * (slope * near_1 / near_1) ** 2)

        if self._is_accurate(weight := by(self._sums[0])):
            return weight
        self._sums.reverse()  # the next node is likely to need the same
        return by(self._sums[0])
