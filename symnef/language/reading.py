"""A syntax tree as a sympy expression, in which nothing is evaluated or cancelled."""

import re
from collections.abc import Callable
from decimal import Decimal
from itertools import pairwise
from typing import cast

from sympy import Add, Expr, Mul, Pow, Rational, S, Symbol, Tuple

from symnef.definitions.nodes import call
from symnef.definitions.record import Definition
from symnef.families.family import Family
from symnef.language.source import Source
from symnef.language.syntax import Node
from symnef.language.variables import infinite_bounds
from symnef.language.vocabulary import CONSTANTS, Functions
from symnef.runtime.errors import SymnefError, TooLargeError

MAX_DECIMAL_EXPONENT = 100_000


def number(text: str) -> Expr:
    """The rational that a decimal spells."""
    exponent = text.lower().partition("e")[2].lstrip("+-0")
    if len(exponent) > 9 or int(exponent or 0) > MAX_DECIMAL_EXPONENT:
        raise TooLargeError(f"the exponent is too large: the limit is {MAX_DECIMAL_EXPONENT}")
    return Rational(*Decimal(text).as_integer_ratio())


def build(
    source: Source,
    node: Node,
    functions: Functions,
    family: Family | None = None,
) -> Expr:
    """The expression that a node stands for."""
    ends = infinite_bounds(node)
    parts = [
        S.Infinity * ends[part] if part in ends else build(source, part, functions, family)
        for part in node.parts
    ]
    try:
        match node.kind:
            case "number":
                return number(node.text)
            case "name":
                if family is not None and node.text == "v2":
                    return family.v2
                return CONSTANTS.get(node.text, Symbol(node.text))
            case "list":
                return cast(Expr, Tuple(*parts))
            case "negative":
                return -parts[0] if parts[0].is_Rational else Mul(-1, *parts, evaluate=False)
            case "reciprocal":
                return Pow(parts[0], S.NegativeOne, evaluate=False)
            case "call":
                _require_separate(source, node, functions[node.text])
                return _call(functions[node.text], family, parts)
            case "group":
                return parts[0]
            case kind:
                return {"sum": Add, "product": Mul, "power": Pow}[kind](*parts, evaluate=False)
    except SymnefError as error:
        raise source.error(str(error), node.start, type(error)) from None


def _require_separate(source: Source, node: Node, function: Definition) -> None:
    """Refuse max(1,000, x) and p(2, 0,5), where a comma may be inside a number."""
    commas = [source.text[a.end - 1 : b.start + 2] for a, b in pairwise(node.parts)]
    some_spaced = any(", " in comma for comma in commas)
    pattern = "[0-9],[0-9]" if some_spaced else "[0-9],0[0-9]"
    if function.takes(len(commas)) and any(re.match(pattern, comma) for comma in commas):
        raise SymnefError(
            "a comma between digits has two readings; write 0.5 or 1000 for a number, and put a "
            "space after a comma between arguments"
        )


def _call(function: Definition, family: Family | None, arguments: list[Expr]) -> Expr:
    name, count = function.name, len(arguments)
    if not function.takes(count):
        product = f"; for a product, write {name}*(...)" if count == 1 else ""
        raise SymnefError(f"{name} is called as {function.call}{product}")
    if function.variable is not None and not arguments[function.variable].is_Symbol:
        raise SymnefError(f"the second argument of {function.call} must be the name of a variable")
    if function.node is not None:
        return function.node(family, *arguments)
    if family is not None and function.needs_family(count):
        arguments.append(family.v2)
    if isinstance(function.sympy, type):
        return cast(Callable[..., Expr], function.sympy)(*arguments, evaluate=False)
    return call(name, *arguments)
