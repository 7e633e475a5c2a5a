"""Text as a syntax tree, by the grammar in `grammar.lark`. What has two readings is refused."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from lark import Lark, Token, Transformer_NonRecursive, UnexpectedCharacters, UnexpectedToken
from lark.exceptions import VisitError

from symnef.language.source import Source
from symnef.language.tokens import MAX_NESTING, in_force, sort_tokens
from symnef.language.vocabulary import Functions
from symnef.runtime.errors import SymnefError, TooLargeError

MAX_LENGTH = 20_000

_RELATIONS = {"==": "=", "≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!="}
_ADVICE = {
    "\\": "a value is plain text, not LaTeX: mu for \\mu, a/b for \\frac{a}{b}",
    "$": "put all of a LaTeX formula between dollar signs; a value is plain text",
    "'": "write a derivative as diff(V(mu), mu)",
    "′": "write a derivative as diff(V(mu), mu)",
    "√": "write a root as sqrt(x)",
    "∑": "write a sum as sum(expr, j, lo, hi)",
    "∏": "write a product as prod(expr, j, lo, hi)",
    "∫": "write an integral as integrate(expr, x, lo, hi)",
    "½": "write 1/2",
    "%": "write a fraction, such as 5/100",
    "—": "write a minus sign as -",
    "⌊": "write floor(x)",
    "‖": "write a model's squared norm as norm(D), and an absolute value as |x|",
    "∈": "write a range as 'for 0 < x < 1'",
    ".": "write a product with *, and no full stop at the end",
}
# k=0..n in Maple, and sum(k=0, n, expr) in PARI.
_FOREIGN_RANGE = re.compile(r"\.\.|…|\b(?:sum|prod)\s*\(\s*\w+\s*=")
_DOTTED_LABEL = re.compile(r"[(\[](?:[A-Z]|[0-9]+\.[0-9]+)(?:\.[0-9]+)+[a-z]?[)\]]")
_MATH_LETTERS = re.compile("[\U0001d400-\U0001d6a3]{2,}")


@dataclass(frozen=True, eq=False)
class Node:
    """A piece of the text, from `start` to `end`.

    `kind` is number, name, call, list, group, sum, product, negative, reciprocal or power; or
    relation, whose `text` is the signs between its parts; or declaration, a relation with words
    such as "integer"; or statement, a relation and its conditions.
    """

    kind: str
    start: int
    end: int
    parts: Sequence[Node] = ()
    text: str = ""
    depth: int = 0

    def walk(self) -> Iterator[Node]:
        """This node and all below it."""
        yield self
        for part in self.parts:
            yield from part.walk()

    def texts(self, kind: str) -> set[str]:
        """The names of the variables, or of the calls, in it."""
        return {node.text for node in self.walk() if node.kind == kind}


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    starts = ["statement", "conditions", "definition", "unsorted"]
    return Lark(grammar, parser="lalr", lexer="basic", start=starts)


def require_short(length: int) -> None:
    """Refuse a text of too many characters."""
    if length > MAX_LENGTH:
        raise TooLargeError(f"the text is too long: the limit is {MAX_LENGTH} characters")


def parse(
    source: Source, functions: Functions, declared: Collection[str], start: str = "statement"
) -> tuple[Node, Functions]:
    """The statement in the text, and the functions that are in force there.

    An expression is a statement of one relation with one part. The `start` "definition" takes
    several relations, and "conditions" the part of a statement from `for` on.
    """
    require_short(len(source.text))
    if not source.text.strip():
        raise SymnefError("the text is empty; write an expression, such as 1/2")
    for run in _MATH_LETTERS.finditer(source.text):
        if (word := unicodedata.normalize("NFKC", run[0])) in functions:
            raise source.error(f"these are separate letters; retype them as {word}", run.start())
    if found := _FOREIGN_RANGE.search(source.text):
        advice = "write a sum as sum(expr, k, 0, n), and a range as 'for 0 <= k <= n'"
        raise source.error(advice, found.start())
    if found := _DOTTED_LABEL.search(source.text):
        line = source.edited((*found.span(), " "))
        raise source.error(f"{found[0]} is an equation's number; write '{line}'", found.start())
    parser = _parser().parse_interactive(start=start)
    try:
        raw = list(_parser().lex(source.text))
        functions = in_force(raw, functions, declared)
        for token in list(sort_tokens(source, raw, functions, declared)):
            parser.feed_token(token)
        return _Builder(source, functions).transform(parser.feed_eof()), functions
    except UnexpectedCharacters as error:
        advice = _ADVICE.get(error.char, "retype it in plain characters, or remove it")
        message = f"{error.char!r} is not in the language; {advice}"
        raise source.error(message, error.pos_in_stream or 0) from None
    except UnexpectedToken as error:
        raise _unexpected(source, error, start) from None
    except VisitError as error:
        raise error.orig_exc from None


def _unexpected(source: Source, error: UnexpectedToken, start: str) -> SymnefError:
    token = error.token
    if start == "definition" and token.type in ("_FOR", "_AND"):
        advice = "a definition takes no conditions, and its first values follow commas"
    elif str(token) == ";":
        advice = "a semicolon separates the arguments of a function, or conditions; remove it"
    elif token.type == "_COMMA":
        advice = (
            "a comma separates the arguments of a function of the language, or the conditions "
            "after 'for'; "
            "write a decimal as 0.5, and a large number without commas"
        )
    elif token.type == "_SUBSCRIPT":
        advice = "a subscript belongs to a function, as in p_{k+1}(y), or is a number, as in x_1"
    elif error.expected == {"OPEN"}:
        advice = "expected a bracket here, as in p_{k+1}(y)"
    elif "NAME" in error.expected and "RELATION" not in error.expected:
        advice = "expected a number, a name or a bracket here"
    else:
        advice = "this cannot stand here; write 'left = right for k >= 1, x > 0'"
    at = len(source.text.rstrip()) if token.type == "$END" else token.start_pos
    return source.error(advice, at)


class _Builder(Transformer_NonRecursive):
    """One method for each rule of the grammar. lark gives each a list of tokens and nodes."""

    def __init__(self, source: Source, functions: Functions) -> None:
        super().__init__()
        self.source, self._functions = source, functions

    def _node(self, kind: str, parts: list[Node], span: list[Any], text: str = "") -> Node:
        first, last = span[0], span[-1]
        start = first.start if isinstance(first, Node) else first.start_pos
        end = last.end if isinstance(last, Node) else last.end_pos
        depth = 1 + max((part.depth for part in parts), default=0)
        if depth > 3 * MAX_NESTING:
            message = f"operations are nested too deeply: the limit is {3 * MAX_NESTING}"
            raise self.source.error(message, start, TooLargeError)
        return Node(kind, start, end, tuple(parts), text, depth)

    def _text(self, first: Node, last: Node | None = None) -> str:
        return self.source.piece(first.start, (last or first).end)

    def statement(self, items: list[Any]) -> Node:
        return self._node("statement", items, items)

    def declaration(self, items: list[Any]) -> Node:
        (relation,) = (item for item in items if isinstance(item, Node))
        kinds = " ".join(item for item in items if item is not relation)
        return self._node("declaration", [relation], items, kinds)

    def relation(self, items: list[Any]) -> Node:
        signs = " ".join(_RELATIONS.get(sign, str(sign)) for sign in items[1::2])
        return self._node("relation", items[::2], items, signs)

    def number(self, items: list[Any]) -> Node:
        return self._node("number", [], items, items[0].replace("−", "-"))

    def name(self, items: list[Any]) -> Node:
        return self._node("name", [], items, str(items[0]))

    def group(self, items: list[Any]) -> Node:
        return self._node("group", items[1:2], items)

    def listed(self, items: list[Any]) -> Node:
        return self._node("list", items[1:-1], items)

    def bars(self, items: list[Any]) -> Node:
        return self._node("call", items[1:2], items, "abs")

    def call(self, items: list[Any]) -> Node:
        arguments = [item for item in items if isinstance(item, Node)]
        subscript = self._functions[items[0]].subscript
        if items[1] is not None and subscript == "last":
            arguments = [*arguments[1:], arguments[0]]
        elif items[1] is not None and subscript is None:
            raise self.source.error(
                f"{items[0]} takes no subscript; put all its arguments in the bracket, or write "
                "* before the bracket for a product",
                items[0].start_pos,
            )
        return self._node("call", arguments, items, str(items[0]))

    def signed(self, items: list[Any]) -> Node:
        return self._node("group" if items[0] == "+" else "negative", items[1:], items)

    def sum(self, items: list[Any]) -> Node:
        rest = [self.signed(items[n : n + 2]) for n in range(1, len(items), 2)]
        return self._node("sum", [items[0], *rest], items) if rest else items[0]

    def product(self, items: list[Any]) -> Node:
        factors = [items[0]]
        for operator, factor in zip(items[1::2], items[2::2], strict=True):
            if operator.type == "OVER":
                self._require_one_divisor(factors[0], operator, factor)
                factor = self._node("reciprocal", [factor], [factor])
            factors.append(factor)
        return self._node("product", factors, items) if len(factors) > 1 else items[0]

    def _require_one_divisor(self, first: Node, operator: Token, divisor: Node) -> None:
        inner = divisor.parts[0] if divisor.kind == "negative" else divisor
        if inner.kind == "product":
            top = self.source.piece(first.start, operator.start_pos or 0)
            near, far = self._text(divisor, inner.parts[0]), self._text(inner.parts[1], inner)
            raise self.source.error(
                f"this has two readings; write ({top}/{near})*{far} or {top}/({near}*{far})",
                inner.parts[1].start,
            )

    def juxtaposed(self, items: list[Any]) -> Node:
        for left, right in pairwise(items):
            first, second = self._text(left), self._text(right)
            if self.source.text[right.start] in "0123456789." and first[-1] not in ")]}|!":
                readings = f"{first}*{second} or {first}{second}"
            elif left.end == right.start and right.kind == "number" and first[-1] in ")]|":
                readings = f"{first}*{second} or {first}^{second}"  # as a PDF gives a power
            elif left.end == right.start and _may_be_exponent(left, right):
                base, exponent = map(self._text, left.parts)
                readings = f"{first}*{second} or {base}^({exponent}*{second})"
            else:
                continue
            raise self.source.error(f"this has two readings; write {readings}", right.start)
        return self._node("product", items, items) if len(items) > 1 else items[0]

    def power(self, items: list[Any]) -> Node:
        return self._node("power", items, items)

    def superscript(self, items: list[Any]) -> Node:
        exponent = self._node("group", items[2:3], items[1:])
        return self._node("power", [items[0], exponent], items)

    def factorial(self, items: list[Any]) -> Node:
        if len(items[1]) > 2:
            raise self.source.error("write k!, k!! or (k!)!", items[1].start_pos)
        name = "factorial" if items[1] == "!" else "double_factorial"
        return self._node("call", items[:1], items, name)


def _may_be_exponent(left: Node, right: Node) -> bool:
    """e^2x and x^2k may mean e^(2x) and x^(2k), while 3x^2y is a monomial to everyone."""
    if left.kind != "power" or right.kind != "name":
        return False
    base, exponent = left.parts
    exponent = exponent.parts[0] if exponent.kind == "negative" else exponent
    if exponent.kind != "number":
        return base.text == "e" and exponent.kind == "name"
    return base.kind == "number" or base.text == "e" or right.text in ("j", "k", "l", "m", "n")
