"""Sums, products and powers. Letters side by side are a product."""

import re
from collections.abc import Sequence
from dataclasses import replace

from symnef.language.latex import constructs, functions, letters, operators, points
from symnef.language.latex.groups import RELATIONS
from symnef.language.latex.pieces import Level, Piece, called, filled
from symnef.language.latex.rows import Factor, Row
from symnef.language.latex.symbols import BLANK, BREAK, WIDE, Token
from symnef.language.tokens import MAX_NESTING
from symnef.runtime.errors import TooLargeError

_ENDS = {*RELATIONS, *"+-*/,;:.", "", WIDE, BREAK, r"\in", r"\forall"}
_COMMANDS = {**constructs.COMMANDS, **operators.COMMANDS, BLANK: points.evaluated}
_OF_BRACKETS = {r"\lvert": "abs(#1)", r"\lfloor": "floor(#1)", r"\lceil": "(-floor(-(#1)))"}


class Expressions(Row):
    """A row that can be read."""

    _bars = 0
    _has_bars = False

    def expression(self) -> Piece:
        outer, self.summed = self.summed, set()
        terms: list[Piece] = []
        signs: list[str] = []
        while (sign := self.take("+", "-")) or not terms:
            summed = {*self.summed}
            term = self.product(self.factors())
            if strays := sorted(summed & term.names - {*self.scope.bound}):
                raise self.error(
                    f"{strays[0]} is outside its sum or product here, which ends at the sign; put "
                    "the terms in brackets, or use another letter",
                    term.at,
                )
            signs.append(sign.text if sign else "")
            terms.append(term.tight(Level.PRODUCT) if sign else term)
        self.summed = outer
        if len(terms) == 1 and signs[0] != "-":
            return terms[0]
        later = "".join(f" {sign} #{n}" for n, sign in enumerate(signs[1:], 2))
        total = filled(f"{signs[0].strip('+')}#1{later}", terms[0].at, *terms, level=Level.SUM)
        return replace(total, is_row=True)

    def has_factor(self) -> bool:
        token = self.peek()
        return not (
            token.text in _ENDS or token.kind == "word" or (token.text == "|" and self._bars)
        )

    def factors(self) -> list[Factor]:
        found: list[Factor] = []
        while not found or self.has_factor() or self.peek().text in ("*", "/"):
            sign = self.take("*", "/") if found else None
            minus, first, start = self.take("-"), self.peek(), self.place
            piece = self.factor()
            if minus:
                piece = filled("(-#1)", minus.at, piece.tight(Level.PRODUCT))
            if found and not sign:
                self._require_product(found[-1], first, piece)
            is_bracket = first.kind == "group" and self.place == start + 1
            found.append(Factor(sign.text if sign else "", first, piece, is_bracket))
        return found

    def _require_product(self, left: Factor, first: Token, right: Piece) -> None:
        a, b = left.piece.text, right.text
        if left.sign == "/":
            readings = f"(.../{a})*{b} or .../({a}*{b}); write it with \\frac"
        elif a.isdigit() and first.text == r"\frac" and re.fullmatch("[0-9]+/[0-9]+", b):
            readings = f"{a}*{b} or {a} + {b}; write \\cdot or +"
        elif a.isdigit() and b[0].isdigit() and first.text in ("{", *"0123456789"):
            readings = f"{a}*{b} or {a}{b}; write \\cdot, or no space"
        else:
            return
        raise self.error(f"this has two readings, {readings}", first.at)

    def product(self, factors: Sequence[Factor]) -> Piece:
        if len(factors) == 1:
            return factors[0].piece
        parts = [x.piece.tight(Level.POWER if x.sign == "/" else Level.PRODUCT) for x in factors]
        template = "#1" + "".join(f"{x.sign or '*'}#{n}" for n, x in enumerate(factors[1:], 2))
        if call := [n for n, x in enumerate(factors[:-1], 1) if self._may_call(x, factors[n])]:
            template = re.sub(f"#({'|'.join(map(str, call))})\\*", r"#\1", template)
        return replace(filled(template, parts[0].at, *parts, level=Level.PRODUCT), is_row=True)

    def _may_call(self, left: Factor, right: Factor) -> bool:
        """g(x + 1) stays as it is: whether g multiplies depends on the family's parameters."""
        is_open = not right.sign and not right.first.is_spaced and right.first.text in "(["
        is_letter = left.piece.is_name and left.piece.text not in (
            *self.scope.bare,
            *self.scope.known.declared,
        )
        return is_open and is_letter and right.piece.text[0] == "("

    def factor(self) -> Piece:
        self.scope.depth += 1
        if self.scope.depth > MAX_NESTING:
            message = f"operations are nested too deeply: the limit is {MAX_NESTING}"
            raise self.scope.source.error(message, self.peek().at, TooLargeError)
        first = self.peek()
        piece = self._scripted(self._operand(), first.text == "(")
        self.scope.depth -= 1
        return piece

    def _scripted(self, piece: Piece, is_round: bool) -> Piece:
        start = self.peek()
        below, above, primes = self.scripts()
        if primes or (below and not is_round):
            raise self.over([start._replace(text="'" if primes else "_")]).unexpected()
        if below:
            piece = called("rf", piece.at, _opened(piece), below.whole())
        if above:
            piece = constructs.power(piece, above)
        if not (bang := self.take("!")):
            return piece
        if self.peek(-3).text == "^":
            raise self.error("this has two readings, (a^b)! or a^(b!); add brackets", bang.at)
        marks = "!!" if self.take("!") else "!"
        if self.peek().text == "!":
            raise self.error("write k!, k!! or (k!)!")
        return self._scripted(
            filled(f"#1{marks}", bang.at, piece.tight(), level=Level.POWER), False
        )

    def _operand(self) -> Piece:
        token = self.peek()
        if token.kind == "digit" or (token.text == "." and self.peek(1).kind == "digit"):
            return self._number()
        if piece := constructs.hypergeometric(self) or operators.coefficient(self):
            return piece
        if token.text in _COMMANDS:
            return _COMMANDS[token.text](self)
        if operators.is_expectation(self):
            return operators.expectation(self)
        if functions.is_elementary(self):
            return functions.elementary(self)
        if token.is_variable:
            return letters.letter(self)
        if token.text in RELATIONS and not self.place:
            raise self.error("the left side is missing; give the equation from its start")
        if token.text == "|":
            return self._absolute()
        if token.text == "{":
            return self._braces()
        if token.text in _OF_BRACKETS:
            return filled(_OF_BRACKETS[token.text], token.at, self.inside(self.next()).whole())
        if token.text not in ("(", "[", r"\{"):
            raise self.unexpected()
        inner = self.inside(self.next())
        if piece := constructs.stacked(inner, token.text):
            return piece
        piece = inner.whole()
        if token.text != "(" and piece.is_name:
            message = "this bracket may be a whole part, a fractional part or a set; write (...)"
            raise self.error(message, token.at)
        return piece.tight()

    def _number(self) -> Piece:
        at, text = self.peek().at, ""
        while self.peek().kind == "digit" or (
            self.peek().text == "." and "." not in text and self.peek(1).kind == "digit"
        ):
            run = "".join(self.peek(n).text[:1] for n in range(4))
            token = self.next()
            is_thousands = token.is_spaced and re.fullmatch(r"\d{3}\D?", run)
            if text and token.at != self.peek(-2).at + 1 and not is_thousands:
                message = r"digits with a space between have two readings; write \cdot, or no space"
                raise self.error(message, token.at)
            text += token.text
        if re.match("0[0-9]", text):
            raise self.error("write a large number without commas", at)
        return filled(text, at)

    def _absolute(self) -> Piece:
        before, bar = self.peek(-1), self.next()
        follows_operand = before.text not in _ENDS and before.text != "|"
        if self.peek().text == "_":
            raise self.error(points.USAGE, bar.at)
        if self._has_bars and follows_operand and self.peek().text in ("+", "-"):
            raise self.error(r"nested bars have two readings; write \left| and \right|", bar.at)
        self._bars, self._has_bars = self._bars + 1, True
        inner = self.expression()
        self._bars -= 1
        if not self.take("|"):
            raise self.error("this '|' is never closed; add '|'", bar.at)
        return called("abs", bar.at, inner)

    def _braces(self) -> Piece:
        before, group = self.peek(-1), self.next()
        piece = self.inside(group).whole()
        is_operand = self.has_factor() or self.peek().text in ("*", "/")
        is_operand |= before.text not in ("", "+", *RELATIONS)
        is_term = group.inside[0].text in ("+", "-") and before.text not in _ENDS  # as in a{-b}
        is_sum = is_term or (piece.level == Level.SUM and " " in piece.text)
        if (piece.is_row and self.peek().text in ("^", "!")) or (is_sum and is_operand):
            message = "braces are not printed, so this has two readings; write (...) or no braces"
            raise self.error(message, group.at)
        return piece

    def whole(self) -> Piece:
        return constructs.stacked(self, "{") or super().whole()


def _opened(piece: Piece) -> Piece:
    """The inside of the round bracket that was just read."""
    if not piece.text.startswith("("):
        return piece
    return replace(piece, text=piece.text[1:-1], places=piece.places[1:-1])
