"""The parts of an expression, with their types.

sympy declares each of these to be `Basic`, since it also builds sets and conditions from them.
"""

from collections.abc import Callable, Mapping
from typing import TypeVar, cast

from sympy import Basic, Expr, Rational, Symbol

_Old = TypeVar("_Old", bound=Basic)


def operands(node: Basic) -> tuple[Expr, ...]:
    """The arguments of a node that takes only expressions."""
    return cast("tuple[Expr, ...]", node.args)


def symbols_of(node: Basic) -> set[Symbol]:
    """The free symbols."""
    return cast("set[Symbol]", node.free_symbols)


def substituted(node: Basic, rule: Mapping[_Old, Basic | int]) -> Expr:
    """`xreplace`, for an expression and a rule that leaves it one."""
    return cast(Expr, node.xreplace(rule))


def rewritten(node: Expr, query: Callable[..., object], value: Callable[..., Basic]) -> Expr:
    """`replace`, likewise."""
    return cast(Expr, node.replace(query, value))


def rational_factor(node: Expr) -> tuple[Rational, Expr]:
    """The rational in front of a product, and the rest."""
    return cast("tuple[Rational, Expr]", node.as_coeff_Mul(rational=True))
