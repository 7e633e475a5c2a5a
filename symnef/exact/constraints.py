"""Conditions on real symbols, and whether a point keeps them."""

from dataclasses import dataclass
from typing import Any

from sympy import (
    Dummy,
    Expr,
    Function,
    Max,
    Min,
    Pow,
    S,
)

from symnef.exact.guards import evaluated
from symnef.exact.identities import number_sign
from symnef.exact.operands import operands, substituted
from symnef.exact.sign_sets import NONNEGATIVE, NONZERO, POSITIVE

WHOLE = frozenset({"whole"})
# v2 is 0 or more, or else -1/m for a whole number m (Proposition 2.1).
MORRIS = frozenset({"morris"})
_ASSUMPTIONS = {
    "positive": (1, POSITIVE),
    "nonnegative": (1, NONNEGATIVE),
    "negative": (-1, POSITIVE),
    "nonpositive": (-1, NONNEGATIVE),
    "nonzero": (1, NONZERO),
    "integer": (1, WHOLE),
    "even": (S.Half, WHOLE),
}
Point = dict[Any, Expr]


def at(expression: Expr, point: Point) -> Expr:
    """The expression with numbers put in; NaN where a power or a factorial would be enormous."""
    if all(power.exp.is_Rational for power in expression.atoms(Pow)) and not expression.has(
        Function, Max, Min
    ):
        return substituted(expression, point)
    try:
        parts = [at(part, point) for part in operands(expression)]
        return S.NaN if S.NaN in parts else evaluated(expression.func, *parts)
    except (TypeError, ValueError):  # sympy refuses to order what is not real
        return S.NaN


@dataclass(frozen=True)
class Constraint:
    """`value` has one of the signs in `allowed`, or is of the kind WHOLE or MORRIS.

    `allowed` may also hold sympy's assumptions, such as ("prime", True), which must all be met.
    """

    value: Expr
    allowed: frozenset[Any]

    def holds(self, point: Point) -> bool:
        """Whether it is shown to hold at a point that gives a number for each of its symbols."""
        number = at(self.value, point)
        if self.allowed == WHOLE:
            return bool(number.is_Integer)
        if self.allowed == MORRIS:
            return number_sign(number) in NONNEGATIVE or bool((1 / number).is_Integer)
        if facts := [fact for fact in self.allowed if isinstance(fact, tuple)]:
            return all(getattr(number, f"is_{name}") is truth for name, truth in facts)
        return number_sign(number) in self.allowed


def assumed(symbol: Expr) -> list[Constraint]:
    """What a sympy symbol's assumptions say."""
    said = [
        Constraint(factor * symbol, allowed)
        for name, (factor, allowed) in _ASSUMPTIONS.items()
        if symbol.assumptions0.get(name)
    ]
    said += [Constraint((symbol + 1) / 2, WHOLE)] if symbol.is_odd else []
    said += [Constraint(symbol, NONZERO)] if symbol.is_zero is False and not said else []
    # A proof may ignore the other assumptions, but a counterexample may not.
    kept = {name: True for name in (*_ASSUMPTIONS, "real") if symbol.assumptions0.get(name)}
    others = symbol.assumptions0.items() - Dummy(**kept).assumptions0.items()
    return said + ([Constraint(symbol, frozenset(others))] if others else [])
