"""Syntax trees that no text gave: the pieces to build them from, and those of sympy objects."""

from dataclasses import dataclass
from typing import Any

import sympy
from sympy import Basic

from symnef.definitions.registry import DEFINITIONS
from symnef.families import unevaluated
from symnef.language.lowering import RANGED
from symnef.language.statements import Comparison, Statement
from symnef.language.syntax import Node
from symnef.render.notation import integer_text
from symnef.render.structure import ordered_terms, positive_first

_CONSTANTS: dict[Basic, str] = {sympy.E: "e", sympy.pi: "pi", sympy.oo: "oo"}


@dataclass(frozen=True, eq=False)
class Foreign(Node):
    """A sympy object for which the language has no name."""

    given: Basic = sympy.S.Zero


def node(kind: str, *parts: Node, text: str = "") -> Node:
    return Node(kind, 0, 0, parts, text)


def named(text: str) -> Node:
    return node("name", text=text)


def called(function: str, *arguments: Node) -> Node:
    return node("call", *arguments, text=function)


def whole(n: int) -> Node:
    digits = node("number", text=integer_text(abs(n)))
    return node("negative", digits) if n < 0 else digits


def quotient(above: list[Node], below: list[Node]) -> Node:
    """Of two products, either of which may be empty."""
    return node("product", *(above or [whole(1)]), *(node("reciprocal", x) for x in below))


def of_statement(statement: Statement) -> Node:
    """The tree of a statement that was given in sympy."""

    def relation(given: Comparison) -> Node:
        sides = map(of_sympy, (given.left, given.right))
        return node("relation", *sides, text=given.sign.replace("==", "="))

    return node("statement", *map(relation, (statement.claim, *statement.conditions)))


def of_sympy(given: Any) -> Node:
    """In the order in which sympy prints it."""
    if given in _CONSTANTS:
        return named(_CONSTANTS[given])
    if given.is_Symbol:
        return named(given.name)
    if given.is_Add:
        return node("sum", *map(of_sympy, positive_first(ordered_terms(given))))
    if given.is_Number and given.is_extended_negative:
        return node("negative", of_sympy(-given))
    if given.is_Float:
        return node("number", text=sympy.sstr(given, full_prec=False))
    if given.is_Integer:
        return whole(given.p)
    if given.is_Rational or given.is_Mul or _is_divisor(given):
        return _product(given)
    if given.is_Pow:
        base, exponent = map(of_sympy, given.args)
        return called("sqrt", base) if given.exp is sympy.S.Half else node("power", base, exponent)
    return _operation(given)


def _is_divisor(factor: Any) -> bool:
    return bool(factor.is_Pow and factor.exp.is_Rational and factor.exp.is_negative)


def _product(given: Any) -> Node:
    above, below, is_negative = list[Node](), list[Node](), False
    for factor in sorted(sympy.Mul.make_args(given), key=lambda x: x.sort_key()):
        x: Any = factor
        if x.is_Rational:
            is_negative ^= x.p < 0
            above += [whole(abs(x.p))] * (abs(x.p) != 1)
            below += [whole(x.q)] * (x.q != 1)
        elif _is_divisor(x):
            divisor = x.base if x.exp == -1 else sympy.Pow(x.base, -x.exp, evaluate=False)
            below.append(of_sympy(divisor))
        else:
            above.append(of_sympy(x))
    return node("negative", quotient(above, below)) if is_negative else quotient(above, below)


def _operation(given: Any) -> Node:
    kind = type(given)
    if kind in RANGED or kind is sympy.Derivative:
        tree = of_sympy(given.args[0])
        for limits in given.args[1:]:
            tree = called(RANGED.get(kind, "diff"), tree, *map(of_sympy, limits))
        return tree
    if isinstance(given, sympy.Tuple):
        return node("list", *map(of_sympy, given.args))
    if isinstance(given, unevaluated.FamilyPolynomial):
        return called(kind.__name__, *map(of_sympy, given.args[1:]))
    if isinstance(given, unevaluated.expectation):
        _, body, y, mean = given.parts
        if y.name == "y":
            return called("E", of_sympy(body), of_sympy(mean))
        return node("expectation", *map(of_sympy, (body, y, mean)))
    for x in DEFINITIONS.values():
        if x.sympy is kind and x.usage and x.takes(len(given.args)):
            return called(x.name, *map(of_sympy, given.args))
    if isinstance(given, sympy.core.function.AppliedUndef):
        return called(kind.__name__, *map(of_sympy, given.args))
    return Foreign("foreign", 0, 0, given=given)
