"""Functions that are defined by cases, all written as one: a choice by the sign of a selector."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy
from sympy import Basic, Expr, Function, S, floor
from sympy.core.relational import Relational

from symnef.exact.operands import operands
from symnef.exact.signs import sign

choice: Any = Function("symnef_choice")
"""choice(s, below, at, above) is one of the last three, by the sign of the real number s."""

CASES: dict[type, Callable[..., Any]] = {
    sympy.Abs: lambda a: choice(a, -a, 0, a),
    sympy.sign: lambda a: choice(a, -1, 0, 1),
    sympy.Heaviside: lambda a, at: choice(a, 0, at, 1),
    sympy.KroneckerDelta: lambda a, b, *span: S.NaN if span else choice(a - b, 0, 1, 0),
    sympy.Max: lambda *values: reduce(lambda a, b: choice(a - b, b, a, a), values),
    sympy.Min: lambda *values: reduce(lambda a, b: choice(a - b, a, a, b), values),
    sympy.ceiling: lambda a: -floor(-a),
    sympy.frac: lambda a: a - floor(a),
    sympy.Mod: lambda a, b: a - b * floor(a / b),
}


def _is_applied(node: Expr) -> bool:
    """Whether the node is a function of expressions, and binds no symbol."""
    applied = node.is_Add or node.is_Mul or node.is_Pow or node.is_Function
    return applied and all(isinstance(x, sympy.Expr) for x in node.args)


def _choose(condition: Basic, yes: Expr, no: Expr) -> Expr:
    if isinstance(condition, Relational):
        cases = (yes if condition.func(side, 0) else no for side in (-1, 0, 1))
        left, right = operands(condition)
        return choice(with_choices(left - right), *cases)
    if isinstance(condition, sympy.And):
        return reduce(lambda rest, part: _choose(part, rest, no), condition.args, yes)
    if isinstance(condition, sympy.Or):
        return reduce(lambda rest, part: _choose(part, yes, rest), condition.args, no)
    return yes if condition is S.true else S.NaN


def with_choices(node: Expr) -> Expr:
    """The expression with `choice` and `floor` for its cases. Numbers are left as they are.

    >>> with_choices(abs(sympy.Symbol("x")))
    symnef_choice(x, -x, 0, x)
    """
    if node.is_Atom or node.is_number:
        return node
    if isinstance(node, sympy.Piecewise):
        pieces = reversed(node.args)
        return reduce(
            lambda no, x: _choose(operands(x)[1], with_choices(operands(x)[0]), no), pieces, S.NaN
        )
    if not _is_applied(node):
        return node
    return (CASES.get(node.func) or node.func)(*map(with_choices, operands(node)))


def value_at(node: Expr, x: Expr, point: Expr) -> Expr:
    """An expression `with_choices` at a number. `subs` would choose its cases by `evalf`."""
    if x not in node.free_symbols or not _is_applied(node):
        return node.subs(x, point)
    if node.func == choice:
        side = sign(value_at(operands(node)[0], x, point))
        return S.NaN if side is None else value_at(operands(node)[side + 2], x, point)
    args = [value_at(argument, x, point) for argument in operands(node)]
    return floor(*args, evaluate=args[0].is_Rational) if node.func is floor else node.func(*args)
