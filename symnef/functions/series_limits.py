"""Limits at x = 0+ of expressions whose nodes are known only by their Taylor series.

The coefficients may be unevaluated, so none of them is taken for non-zero. A node that is not
shown to be smooth raises `PoleError`.
"""

from collections.abc import Iterable, Set
from contextlib import suppress
from typing import Any

from sympy import AccumBounds, Add, Dummy, Expr, Limit, Mul, PoleError, Poly, S, Symbol, limit

from symnef.exact.operands import substituted
from symnef.exact.signs import sign
from symnef.functions.singularities import ORDERS, first_term, require_regular


def limit_by_series(
    expression: Expr, x: Symbol, kind: type[Expr], doubtful: Set[Expr]
) -> Expr | None:
    """The limit of an expression that has nodes of this kind, or None.

    The `doubtful` nodes do not move, but may be infinite.
    """
    nodes = {node: Dummy() for node in expression.atoms(kind) if x in node.free_symbols}
    masked = substituted(expression, nodes)
    every = {node: Dummy() for node in expression.atoms(kind)}
    if not substituted(expression, every).is_polynomial(*every.values()):
        return None if doubtful else _by_leading_term(expression, x, nodes, kind)
    if doubtful and expression.as_independent(x, as_Add=True)[1].has(*doubtful):
        return None
    factors = _coefficients(masked, [*nodes.values()]) or []
    # The nodes are bounded, so their remainders vanish once x^n outweighs their factors.
    small = (n for n in ORDERS if all(limit(c * x**n, x, 0) == 0 for m, c in factors if m != 1))
    if (n := next(small, None)) is None:
        return None
    taylor = substituted(masked, {s: node.nseries(x, n=n).removeO() for node, s in nodes.items()})
    held = {node: Dummy() for node in taylor.atoms(kind)}
    if (terms := _coefficients(substituted(taylor, held), [*held.values()])) is None:
        return None
    limits = [(monomial, limit(c, x, 0)) for monomial, c in terms]
    unbounded = S.Infinity, S.NegativeInfinity, S.ComplexInfinity, AccumBounds
    if any(c.has(Limit, S.NaN) or (m != 1 and c.has(*unbounded)) for m, c in limits):
        return None if doubtful else _by_leading_term(expression, x, nodes, kind)
    return substituted(Add(*(m * c for m, c in limits)), {s: node for node, s in held.items()})


def _coefficients(expression: Expr, symbols: list[Expr]) -> list[tuple[Expr, Expr]] | None:
    """Each monomial in the symbols with its coefficient, if the expression is a polynomial."""
    if not expression.has(*symbols):
        return [(S.One, expression)]
    if not expression.is_polynomial(*symbols):
        return None
    terms: Any = Poly(expression, *symbols, domain="EX").terms()
    return [(Mul(*map(pow, symbols, powers)), c) for powers, c in terms]


def _by_leading_term(
    expression: Expr, x: Symbol, nodes: Iterable[Expr], kind: type[Expr]
) -> Expr | None:
    for node in nodes:
        node.nseries(x, n=1)
    require_regular(expression, x, kind)
    try:
        with suppress(PoleError):  # the nodes have no leading term in closed form
            if not (leading := expression.as_leading_term(x, cdir=1)).has(kind):
                return limit(leading, x, 0)
        first = first_term(expression, x)
    except (NotImplementedError, ValueError):
        return None
    if first is None:
        return None
    power, coefficient = first
    if power.is_nonnegative:
        return coefficient if power == 0 else S.Zero
    return side * S.Infinity if (side := sign(coefficient)) else None
