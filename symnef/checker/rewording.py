"""One step of a statement with a small change, and all else as the user gave it.

A `side` is 0 for the left and 1 for the right. `Typed` text stays text, and sympy stays sympy.
"""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, cast

import sympy
from sympy import And, Basic, Eq, Expr, Implies, Rel, Symbol, preorder_traversal

from symnef.checker.product_fits import Product, spelled
from symnef.families.family import Family
from symnef.language.spelling import as_typed
from symnef.language.statements import Statement, Typed
from symnef.language.syntax import Node

# The stretch from a start to an end, and what replaces it.
_Edit = tuple[int, int, str]
_RANGED = {"sum": sympy.Sum, "prod": sympy.Product}


class InText:
    """Each change as a line of text."""

    def __init__(self, typed: Typed, step: int) -> None:
        self._source, self._text, chain = typed.source, typed.source.text, typed.root.parts[0]
        self._sides = chain.parts[step : step + 2]
        groups = (x for x in chain.walk() if x.kind == "group" and self._text[x.start] == "(")
        self._grouped = {(x.start + 1, x.end - 1) for x in groups}
        self._cuts = [(0, self._sides[0].start, ""), (self._sides[1].end, chain.end, "")]

    def _edited(self, *edits: _Edit) -> str:
        return self._source.edited(*self._cuts, *edits)

    def _typed(self, node: Node) -> str:
        return self._text[node.start : node.end]

    def addends(self, side: int) -> int:
        node = self._sides[side]
        return len(node.parts) if node.kind == "sum" else 1

    def _multiplied(self, node: Node, product: Product) -> str:
        """The node's signs and whole numbers join the product's, and like factors cancel."""
        number, kept, product = Fraction(1), Product(), product.copy()
        for text in [x for x in product if x.lstrip("-").isdecimal()]:
            number *= Fraction(text) ** product.pop(text)
        for text, n in self._factors(node, 1):
            like = (x for x, m in product.items() if m * n < 0 and _bare(x) == _bare(text))
            if text.lstrip("-").isdecimal() and int(text):
                number *= Fraction(text) ** n
            elif same := next(like, None):
                product[same] += n
            else:
                kept[text] += n
        kept.update(product)
        kept.update({"-1": int(number < 0), str(abs(number.numerator)): 1})
        kept[str(number.denominator)] -= 1
        return spelled(kept)

    def _factors(self, node: Node, n: int) -> Iterator[tuple[str, int]]:
        if node.kind in ("product", "negative", "reciprocal"):
            yield from [("-1", 1)] * (node.kind == "negative")
            for part in node.parts:
                yield from self._factors(part, -n if node.kind == "reciprocal" else n)
        elif node.kind == "group" and self._text[node.start] == "+":
            yield from self._factors(node.parts[0], n)
        else:
            yield f"({self._typed(node)})" if node.kind == "sum" else self._typed(node), n

    def times(self, side: int, product: Product) -> str:
        node = self._sides[side]
        return self._edited((node.start, node.end, self._multiplied(node, product)))

    def addend_times(self, side: int, place: int, product: Product) -> str:
        node = self._sides[side].parts[place]
        text = self._multiplied(node, product)
        return self._edited((node.start, node.end, _signed(text) if place else text))

    def without(self, side: int, place: int) -> str:
        terms = self._sides[side].parts
        if place == 0 and terms[1].kind == "group":  # the next one loses its plus sign
            return self._edited((terms[0].start, terms[1].parts[0].start, ""))
        start = terms[place - 1].end if place else terms[0].start
        return self._edited((start, terms[place].end, ""))

    def plus(self, product: Product) -> str:
        right, term = self._sides[1], spelled(product)
        text = self._typed(right)
        if term.lstrip("-").isdecimal():
            text = self._moved(right, int(term))
        else:
            text = term if text == "0" else f"{text} {_signed(term)}"
        return self._edited((right.start, right.end, text))

    def with_right(self, product: Product) -> Iterator[str]:
        """A new right side, if it is no longer than one of arithmetic and roots."""
        right, text = self._sides[1], spelled(product)
        if right.texts("call") <= {"sqrt"} and len(_bare(text)) <= len(_bare(self._typed(right))):
            yield self._edited((right.start, right.end, text))

    def shifted(self, side: int, index: str, by: int) -> str:
        return self._edited(*self._shifts(self._sides[side], index, by, is_alone=True))

    def _shifts(self, node: Node, index: str, by: int, is_alone: bool) -> Iterator[_Edit]:
        """`is_alone` if a sum may stand in the node's place without brackets."""
        first = node.parts[0] if node.kind == "sum" else node
        is_index = (first.kind, first.text) == ("name", index)
        if is_index and not any(index in x.texts("name") for x in node.parts[1:]):
            yield self._move(node, by, is_alone)
            return
        for part in node.parts:
            is_enclosed = node.kind in ("call", "list", "group") and (
                self._text[: part.start].rstrip().endswith(tuple("([{,;"))
                and self._text[part.end :].lstrip().startswith(tuple(")]},;"))
            )
            yield from self._shifts(part, index, by, is_enclosed)

    def _move(self, node: Node, by: int, is_alone: bool) -> _Edit:
        start, end, text = node.start, node.end, self._moved(node, by)
        before, after = self._text[:start], self._text[end:]
        if before.endswith("_"):
            return start, end, f"{{{text}}}"
        if (start, end) in self._grouped and text.isidentifier():  # (k + 1) has become k
            head = "*" * bool(re.search(r"[\w)\]!]\s*$", before[:-1]))
            tail = "*" * bool(re.match(r"[\w(\[]|\s+[(\[\d]", after[1:]))
            return start - 1, end + 1, head + text + tail
        return start, end, text if is_alone or node.kind == "sum" else f"({text})"

    def _moved(self, node: Node, by: int) -> str:
        """The node plus a whole number, which joins one that is there."""
        before, after = as_typed(node.text) if node.kind == "name" else self._typed(node), ""
        if before.isdecimal():
            return str(int(before) + by)
        for part in node.parts[:0:-1] if node.kind == "sum" else ():
            if (digits := self._typed(part.parts[0])).isdecimal():
                by += int(digits) * (-1 if part.kind == "negative" else 1)
                before = self._text[node.start : part.start].rstrip()
                after = self._text[part.end : node.end]
                break
        return before + f" {_signed(str(by))}" * bool(by) + after

    def with_argument(self, side: int, op: str, count: int, place: int, by: int) -> Iterator[str]:
        """With one argument of the call of `op` after `count` others moved, if it is typed here."""
        calls = [x for x in self._sides[side].walk() if (x.kind, x.text) == ("call", op)]
        for call in calls[count : count + 1]:
            for part in call.parts[place + (op in _RANGED) :][:1]:
                is_postfix = part.start == call.start and part.kind != "group"
                inner = part.parts[0] if part.kind == "group" else part
                yield self._edited(self._move(inner, by, not is_postfix))


def _bare(text: str) -> str:
    return "".join(text.split())


def _signed(text: str) -> str:
    return f"- {text[1:]}" if text.startswith("-") else f"+ {text}"


class InSympy:
    """Each change as an `Eq`, or as an `Implies` of the conditions and an `Eq`."""

    def __init__(self, statement: Statement, family: Family | None, own: dict[str, Symbol]) -> None:
        self._sides: list[Any] = [statement.claim.left, statement.claim.right]
        self._conditions: list[Any] = [Rel(a, b, sign) for a, sign, b in statement.conditions]
        self._family, self._own = family, {Symbol(name): x for name, x in own.items()}

    def _value(self, product: Product) -> Expr:
        value = Typed.parse(spelled(product)).expression(self._family).claim.left
        return value.xreplace(self._own).doit()

    def _with(self, side: int, new: Basic) -> Basic:
        claim = Eq(*(new if n == side else x for n, x in enumerate(self._sides)), evaluate=False)
        return Implies(And(*self._conditions), cast(Any, claim)) if self._conditions else claim

    def addends(self, side: int) -> int:
        return len(sympy.Add.make_args(self._sides[side]))

    def times(self, side: int, product: Product) -> Basic:
        return self._with(side, self._sides[side] * self._value(product))

    def addend_times(self, side: int, place: int, product: Product) -> Basic:
        terms = list(self._sides[side].args)
        terms[place] *= self._value(product)
        return self._with(side, sympy.Add(*terms))

    def without(self, side: int, place: int) -> Basic:
        return self._with(side, self._sides[side] - self._sides[side].args[place])

    def plus(self, product: Product) -> Basic:
        return self._with(1, self._sides[1] + self._value(product))

    def with_right(self, product: Product) -> Iterator[Basic]:
        if not self._sides[1].has(sympy.Function, *_RANGED.values()):
            yield self._with(1, self._value(product))

    def shifted(self, side: int, index: str, by: int) -> Basic:
        k = self._own[Symbol(index)]
        return self._with(side, self._sides[side].subs(k, k + by))

    def with_argument(self, side: int, op: str, count: int, place: int, by: int) -> Iterator[Basic]:
        whole, name = self._sides[side], _RANGED[op].__name__ if op in _RANGED else op
        calls: list[Any] = [x for x in preorder_traversal(whole) if type(x).__name__ == name]
        for call in calls[count : count + 1]:
            args = list(call.args)
            if op in _RANGED:
                args[-1] = tuple(x + by * (n == place) for n, x in enumerate(args[-1]))
            elif (at := place + getattr(call, "leading_objects", 0)) < len(args):
                args[at] += by
            yield self._with(side, whole.xreplace({call: call.func(*args)}))
