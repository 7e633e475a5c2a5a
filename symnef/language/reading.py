"""A syntax tree as a sympy expression, in which nothing is evaluated or cancelled."""

import re
from collections.abc import Mapping
from decimal import Decimal
from itertools import pairwise
from typing import Any

from sympy import Add, Mul, Pow, Rational, S, Symbol

from symnef.language.source import Source
from symnef.language.syntax import Node
from symnef.language.vocabulary import CONSTANTS, Word
from symnef.runtime.errors import SymnefError, TooLargeError

MAX_DECIMAL_EXPONENT = 100_000


def number(text: str) -> Any:
    """The rational that a decimal spells."""
    exponent = text.lower().partition("e")[2].lstrip("+-0")
    if len(exponent) > 9 or int(exponent or 0) > MAX_DECIMAL_EXPONENT:
        raise TooLargeError(f"the exponent is too large: the limit is {MAX_DECIMAL_EXPONENT}")
    return Rational(*Decimal(text).as_integer_ratio())


def build(
    source: Source, node: Node, words: Mapping[str, Word], known: Mapping[str, Any] | None = None
) -> Any:
    """The expression that a node stands for. `known` gives the meaning of some names."""
    parts = [build(source, part, words, known) for part in node.parts]
    try:
        match node.kind:
            case "number":
                return number(node.text)
            case "name":
                return {**CONSTANTS, **(known or {})}.get(node.text, Symbol(node.text))
            case "negative":
                return -parts[0] if parts[0].is_Rational else Mul(-1, *parts, evaluate=False)
            case "reciprocal":
                return Pow(parts[0], S.NegativeOne, evaluate=False)
            case "call":
                _require_separate(source, node, words[node.text])
                return _call(node.text, words[node.text], parts)
            case "group":
                return parts[0]
            case kind:
                return {"sum": Add, "product": Mul, "power": Pow}[kind](*parts, evaluate=False)
    except SymnefError as error:
        raise source.error(str(error), node.start, type(error)) from None


def _require_separate(source: Source, call: Node, word: Word) -> None:
    """Refuse max(1,000, x) and p(2, 0,5), where a comma may be inside a number."""
    commas = [source.text[a.end - 1 : b.start + 2] for a, b in pairwise(call.parts)]
    some_spaced = any(", " in comma for comma in commas)
    pattern = "[0-9],[0-9]" if some_spaced else "[0-9],0[0-9]"
    if word.takes(len(commas)) and any(re.match(pattern, comma) for comma in commas):
        raise SymnefError(
            "a comma between digits has two readings; write 0.5 or 1000 for a number, and put a "
            "space after a comma between arguments"
        )


def _call(name: str, word: Word, arguments: list[Any]) -> Any:
    usage = f"{name}({word.usage})"
    if not word.takes(len(arguments)):
        product = f"; for a product, write {name}*(...)" if len(arguments) == 1 else ""
        raise SymnefError(f"{name} is called as {usage}{product}")
    if word.variable is not None and not arguments[word.variable].is_Symbol:
        raise SymnefError(f"the second argument of {usage} must be the name of a variable")
    return word.build(*arguments)
