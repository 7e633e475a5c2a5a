"""An integral over t > 0, cut at the kinks and jumps of its integrand.

Arb would close in on each by bisection, one bit at a time. Where the selector of a `choice` is a
polynomial in t or in exp(-t), its roots are found first, and one case holds from each to the next.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from flint import acb, arb, ctx
from sympy import Dummy, Expr, log, postorder_traversal

from symnef.exact.ball_integrals import BallFunction, compiled, integral, possible
from symnef.exact.ball_polynomials import around_roots
from symnef.exact.choices import choice
from symnef.exact.operands import operands, substituted

_Span = tuple[arb, arb]
"""An interval, by its exact ends."""


@dataclass(frozen=True)
class Kinked:
    """An `elementary` expression in t, at one working precision."""

    term: Expr
    t: Expr
    _roots: dict[Expr, list[_Span] | None] = field(default_factory=dict)

    def _around_roots(self, selector: Expr) -> list[_Span] | None:
        """Short intervals that hold every root at t > 0, from left to right, or None."""
        if selector not in self._roots:
            u, balls = Dummy("u", positive=True), None
            if selector.is_polynomial(self.t):
                balls = around_roots(selector)
            elif (in_u := selector.subs(self.t, -log(u))).is_polynomial(u):
                roots = around_roots(in_u)
                balls = roots and [-root.log() for root in roots if not root < 0]
            known = balls is not None and all(ball.is_finite() for ball in balls)
            # An exact root gets a gap too, where a pole shows at once.
            wider = (ball + arb(0, arb(2) ** -ctx.prec) for ball in balls or [])
            spans = sorted((ball.lower(), ball.upper()) for ball in wider)
            self._roots[selector] = spans if known else None
        return self._roots[selector]

    def pieces(self, term: Expr, low: arb, high: arb) -> Iterator[tuple[Expr, arb, arb, bool]]:
        """Formulas with their intervals, and whether that is only the gap around a root."""
        choices = (x for x in postorder_traversal(term) if x.func == choice)
        for node in choices:
            selector, *cases = operands(node)
            if (gaps := self._around_roots(selector)) is None:
                continue
            for left, right in [*gaps, (high, high)]:
                left, right = (min(max(end, low), high) for end in (left, right))
                if low < left:
                    holding = possible(compiled(selector)(acb(low + left) / 2, False), cases)
                    if len(holding) == 1:
                        yield from self.pieces(substituted(term, {node: holding[0]}), low, left)
                    else:
                        yield term, low, left, False
                if left < right:
                    yield term, left, right, True
                low = right
            return
        yield term, low, high, False


def integral_in_pieces(
    integrands: list[Kinked], start: int, end: int, tolerance: arb, bits: int, most: int
) -> tuple[acb, int]:
    """As `integral`. Each piece is stretched over 0 < z < 1, so that they share one tolerance."""
    functions, gaps = [], acb()
    for integrand in integrands:
        for term, low, high, is_gap in integrand.pieces(integrand.term, arb(start), arb(end)):
            function = _stretched(compiled(term), low, high - low)
            if is_gap:
                gaps += function(acb(arb(0.5, 0.5)), False)
            else:
                functions.append(function)
    if not gaps.is_finite():
        return gaps, 0
    cost = max(len(functions) // len(integrands), 1)
    value, used = integral(functions, 0, 1, tolerance, bits, most // cost + 1)
    return value + gaps, used * cost


def _stretched(function: BallFunction, low: arb, length: arb) -> BallFunction:
    return lambda z, analytic: function(low + length * z, analytic) * length
