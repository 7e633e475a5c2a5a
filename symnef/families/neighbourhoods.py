"""What the form of an integrand shows about it while some of its symbols stay near a point.

A symbol that is not declared otherwise is taken as real. Each test is sufficient, not necessary.
"""

from __future__ import annotations

from enum import IntEnum

import sympy
from sympy import Add, Dummy, Expr, I, Mul, Piecewise, Pow, S, exp, expand_mul, floor, log

from symnef.exact.choices import CASES, choice
from symnef.exact.operands import operands, substituted
from symnef.exact.signs import is_zero, sign
from symnef.families.polynomial_nodes import p, tau

# On the real line, every derivative of these is bounded by a polynomial.
_MILD = (
    *(sympy.sin, sympy.cos, sympy.sinc, sympy.tanh, sympy.sech),
    *(sympy.atan, sympy.asinh, sympy.erf, sympy.erfc),
)


class Growth(IntEnum):
    """A bound in x on a function, and on each of its derivatives in the moving symbols."""

    SLOW = 0
    """Below exp(c |x|) for any c > 0, if the neighbourhood is small enough."""
    EXPONENTIAL = 1
    UNKNOWN = 2
    """It may grow faster, or be singular."""


def moving_symbol(value: Expr) -> Expr:
    """A new real symbol for the neighbours of a value, with its sign if that is known."""
    facts = {1: {"positive": True}, -1: {"negative": True}}
    return Dummy("s", real=True, **facts.get(sign(value) or 0, {}))


class Neighbourhood:
    """All x, and the values of the moving symbols near `point`, which maps each to its centre."""

    def __init__(self, x: Expr, point: dict[Expr, Expr]) -> None:
        self.x, self.point = x, point

    def moves(self, node: Expr) -> bool:
        """Whether the node has a moving symbol."""
        return not node.free_symbols.isdisjoint(self.point)

    def centre(self, node: Expr) -> Expr:
        """The node at the point."""
        return substituted(node, self.point)

    def sign(self, node: Expr) -> int | None:
        """1 or -1, if a node without x is smooth and has that sign throughout."""
        if self.growth(node) is Growth.UNKNOWN:
            return None
        return sign(_over_reals(self.centre(node))) or None

    def growth(self, node: Expr) -> Growth:
        """How the node grows, if it is defined for all x and smooth in the moving symbols."""
        if node.is_Symbol or not (self.moves(node) or self.x in node.free_symbols):
            return Growth.UNKNOWN if node.has(S.NaN, S.ComplexInfinity) else Growth.SLOW
        if isinstance(node, Add | Mul):
            return self._fastest(*node.args)
        if isinstance(node, Pow):
            return self._of_power(node.base, node.exp)
        if node.func is exp:
            return self._of_exponential(operands(node)[0])
        if node.func in (sympy.cosh, sympy.sinh):
            return max(self._of_exponential(side * operands(node)[0]) for side in (1, -1))
        if node.func is log and self._stays_above_zero(operands(node)[0]):
            return self.growth(operands(node)[0])
        if node.func in _MILD and _over_reals(operands(node)[0]).is_extended_real:
            return self.growth(operands(node)[0])
        if isinstance(node, p | tau) and node.degree.free_symbols.isdisjoint({self.x, *self.point}):
            return self._fastest(*node.args[0].variance_coefficients, *node.args[2:])
        if isinstance(node, Piecewise):
            values, conditions = zip(*(piece.args for piece in node.args), strict=True)
            if conditions[-1] is S.true and not any(map(self.moves, conditions)):
                return self._fastest(*values)
        if node.func in (floor, *CASES) and not self.moves(node):
            return self._fastest(*operands(node))
        return Growth.UNKNOWN

    def _fastest(self, *nodes: Expr) -> Growth:
        return max(map(self.growth, nodes))

    def _of_power(self, base: Expr, exponent: Expr) -> Growth:
        if self.moves(exponent) or self.x in exponent.free_symbols:
            constant = self.x not in base.free_symbols
            if constant and self.sign(base) == 1:
                return self._of_exponential(exponent * log(base))
            return Growth.UNKNOWN
        if exponent.is_integer and exponent.is_nonnegative:
            return self.growth(base)
        # As in a moment, a symbolic exponent stands for one at which the expectation exists.
        if not self.moves(base) and (exponent.is_nonnegative or exponent.is_Symbol):
            return Growth.UNKNOWN if exponent.is_negative else self.growth(base)
        away = self._stays_above_zero(base) or self._stays_above_zero(-base)
        return self.growth(base) if away else Growth.UNKNOWN

    def _of_exponential(self, exponent: Expr) -> Growth:
        inner, real = self.growth(exponent), _over_reals(exponent)
        bounded = real.is_nonpositive or expand_mul(real / I).is_extended_real
        if inner is Growth.UNKNOWN or bounded or self.x not in exponent.free_symbols:
            return inner
        if (line := self._line(exponent)) is None:
            return Growth.UNKNOWN
        return Growth.SLOW if self.centre(line[0]) == 0 else Growth.EXPONENTIAL

    def _stays_above_zero(self, node: Expr) -> bool:
        """Whether one positive constant is below all of its values."""
        if self.x not in node.free_symbols:
            return self.sign(node) == 1
        if isinstance(node, Add):
            constant, rest = node.as_independent(self.x, as_Add=True)
            return self.sign(constant) == 1 and bool(_over_reals(rest).is_nonnegative)
        return node.func is sympy.cosh and bool(_over_reals(operands(node)[0]).is_extended_real)

    def _line(self, node: Expr) -> tuple[Expr, Expr] | None:
        """The slope and the intercept of a node that is linear in x."""
        if not node.is_polynomial(self.x) or self.x in (slope := node.diff(self.x)).free_symbols:
            return None
        return slope, node.subs(self.x, 0)

    def pieces(self, node: Expr, low: Expr, high: Expr) -> list[tuple[Expr, Expr]] | None:
        """A node `with_choices` on low < x < high, as formulas that have none, each with its end.

        None unless the selectors are linear, and their roots keep their order.
        """
        inner = (c for c in sympy.postorder_traversal(node) if c.func == choice)
        if (first := next((c for c in inner if not c.args[0].has(choice)), None)) is None:
            return [(node, high)]
        if (sides := self._sides(operands(first)[0], low, high)) is None:
            return None
        found = []
        for side, end in sides:
            if (
                more := self.pieces(substituted(node, {first: first.args[side + 2]}), low, end)
            ) is None:
                return None
            found, low = found + more, end
        return found

    def _sides(self, selector: Expr, low: Expr, high: Expr) -> list[tuple[int, Expr]] | None:
        """The signs that the selector takes from `low` to `high`, each with its end."""
        if (line := self._line(selector)) is None:
            return None
        slope, intercept = line
        if (side := self.sign(slope or intercept)) is None:
            return None
        if slope == 0:
            return [(side, high)]
        root = -intercept / slope
        if self.growth(root) is Growth.UNKNOWN or not _over_reals(root).is_extended_real:
            return None
        after, before = (
            1 if end.is_infinite else -1 if is_zero(root - end) else self.sign(way * (root - end))
            for way, end in ((1, low), (-1, high))
        )
        if -1 in (after, before):
            return [(side if after == -1 else -side, high)]
        return [(-side, root), (side, high)] if after == before == 1 else None


def _over_reals(node: Expr) -> Expr:
    plain = (s for s in node.free_symbols if s.is_extended_real is None)
    return substituted(node, {s: Dummy(real=True) for s in plain})
