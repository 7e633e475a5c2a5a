"""Binomials that keep their value in whichever order their symbols get numbers.

sympy takes binomial(-2, n) to be infinite while it does not know that n is whole.
"""

from collections.abc import Collection
from typing import cast

from sympy import Basic, Expr, Piecewise, binomial, factorial, rf

from symnef.functions.zeros import is_natural


def _is_count(value: Expr, indices: Collection[Basic]) -> bool:
    return value.free_symbols <= {*indices} and is_natural(value)


def is_safe(top: Expr, count: Expr, indices: Collection[Basic]) -> bool:
    """Whether the top can become a negative whole number only once the count is known as whole."""
    if count.is_integer or _is_count(top, indices) or top.is_nonnegative:
        return True
    if top.is_number:
        return not top.is_Integer
    slopes = (top.diff(x) for x in count.free_symbols)
    return all(x.is_number and x != 0 for x in slopes)


def with_safe_binomials(formula: Expr, indices: Collection[Basic]) -> Expr:
    """The same, with a rising factorial for each binomial that is not safe (DLMF 1.2.6)."""

    def safe(top: Expr, count: Expr) -> Expr:
        if is_safe(top, count, indices):
            return binomial(top, count)
        value = (-1) ** count * rf(-top, count) / factorial(count)
        return value if _is_count(count, indices) else Piecewise((value, count >= 0), (0, True))

    return cast(Expr, formula.replace(binomial, safe))
