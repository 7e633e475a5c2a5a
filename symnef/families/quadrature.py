"""Gauss rules, certified by ball arithmetic.

Floating-point eigenvalues of the Jacobi matrix start Newton's method. Every interval
x +- n |p_n(x)/p_n'(x)| holds a root of p_n, so n of them that are disjoint hold one root each.
"""

from __future__ import annotations

from itertools import islice, pairwise
from math import hypot
from types import SimpleNamespace
from typing import Any

import mpmath
from flint import arb, arb_poly, ctx
from mpmath.libmp import dps_to_prec
from mpmath.matrices.eigen_symmetric import tridiag_eigen
from sympy import Expr, S

from symnef.exact.ball_fields import BallField, midpoint
from symnef.exact.balls import START_BITS, refine
from symnef.exact.precision import working_bits
from symnef.families import squared_norms
from symnef.families.frames import Frame
from symnef.families.natural_family import NaturalFamily
from symnef.runtime.errors import SymnefError, UndecidedError
from symnef.runtime.limits import MAX_DIGITS, require_memory, whole_number
from symnef.runtime.progress import tracked

MAX_NODES = 2000
_NEWTON_STEPS = 40
# All that mpmath's QL iteration asks of a context; its own for floats lacks hypot.
_DOUBLES = SimpleNamespace(hypot=hypot, eps=mpmath.fp.eps, dps=mpmath.fp.dps)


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

    def attempt() -> list[tuple[arb, arb]] | None:
        field = BallField(real=True)
        frame = Frame.over(field, family.variance_coefficients, mu)
        if not frame.local_variance[0].rel_accuracy_bits() > START_BITS:
            return None
        guesses[:] = guesses or _eigenvalues(frame, n)
        return _enclosed(frame, guesses, bits, through_zero)

    # Horner's rule cancels a few bits for each degree.
    rule = refine(attempt, bits + START_BITS + 4 * n)
    if rule is None:
        raise UndecidedError(f"could not certify {digits} digits of the {n} nodes")
    return [midpoint(x, bits) for x, _ in rule], [midpoint(w, bits) for _, w in rule]


def _eigenvalues(frame: Frame, n: int) -> list[arb]:
    """Approximate nodes, less the mean."""
    V, slope, v = (frame.local_variance[j] for j in range(3))
    scale = abs(slope) + (V * (1 + abs(v))).sqrt()
    steps = [frame.recurrence(k) for k in range(n)]
    diagonal = [float(b / scale) for b, _ in steps]
    beside = [float(c.sqrt() / scale) for _, c in steps[1:]]
    tridiag_eigen(_DOUBLES, diagonal, [*beside, 0.0])
    return [(x * scale).mid() for x in diagonal]


def _enclosed(
    frame: Frame, guesses: list[arb], bits: int, through_zero: bool
) -> list[tuple[arb, arb]] | None:
    """Balls for the nodes and weights, or None if the precision is too low. Improves `guesses`."""
    n = len(guesses)
    lower, top = islice(frame.centered().rows("p"), n - 1, n + 1)
    slope, norm = top.derivative(), next(islice(frame.squared_norms(), n - 1, None))
    numerator = _numerator(frame, n)
    nodes, weights, precision = [], [], ctx.prec
    for place in tracked(range(n), "nodes", n):
        # Neighbours cancel about as much, so each node starts with the bits that the last needed.
        while True:
            with working_bits(precision):
                root = _root(top, slope, guesses[place], n)
                # The two are equal at a root. A large weight cancels in one, a small in the other.
                scaled = max(numerator(root), norm / lower(root), key=arb.rel_accuracy_bits)
                node, weight = root + frame.mean, scaled / slope(root)
            shown = (weight,) if through_zero and 0 in node else (weight, node)
            if (spare := min(x.rel_accuracy_bits() for x in shown) - bits - 4) >= 0:
                break
            if precision == ctx.prec:
                return None
            precision = min(ctx.prec, precision * 3 // 2)
        precision = min(ctx.prec, precision - min(spare, precision // 4) + START_BITS)
        guesses[place] = root.mid()
        nodes.append(node)
        weights.append(weight)
    disjoint = all(left < right for left, right in pairwise(nodes))
    near_zero = [place for place, node in enumerate(nodes) if 0 in node]
    for place in near_zero:
        nodes[place] = arb(0)
    return list(zip(nodes, weights, strict=True)) if disjoint else None


def _numerator(frame: Frame, n: int) -> arb_poly:
    """The polynomial in y - mu that follows the recurrence of p_n from the values 0 and 1."""
    before, last = frame.y * 0, frame.y * 0 + 1
    for b, c in map(frame.recurrence, range(1, n)):
        before, last = last, last.left_shift(1) - last * b - before * c
    return last


def _root(top: arb_poly, slope: arb_poly, x: arb, n: int) -> arb:
    """A ball around the root of p_n that Newton's method finds from x, or NaN."""
    for _ in range(_NEWTON_STEPS):
        step = top(x) / slope(x)
        if not step.is_finite():
            break
        if 0 in step or abs(step) < abs(x) * arb(2) ** (8 - ctx.prec):
            return x + arb(0, (n * step).abs_upper())
        # A step doubles the correct bits, and a short x is cheap to multiply by.
        correct = max(0, (x + arb(0, step)).rel_accuracy_bits())
        with working_bits(min(ctx.prec, 2 * correct + START_BITS)):
            x = (x - step).mid()
    return arb.nan()
