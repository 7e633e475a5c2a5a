"""Formulas in LaTeX that can break across lines and pages.

TeX breaks a formula only outside braces and `\\left ... \\right`. So what is wider than the room
that a line offers is written without them: a fraction with a slash, a root as a power. A newline
in the result marks a place where the formula may also be cut into two formulas.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from math import inf
from typing import cast

from sympy import (
    Abs,
    Basic,
    Contains,
    Expr,
    Function,
    Integral,
    Max,
    Min,
    Piecewise,
    Pow,
    Product,
    Rational,
    Sum,
    Symbol,
    binomial,
    exp,
    factorial,
    true,
)
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.logic.boolalg import And, Or
from sympy.printing.latex import LatexPrinter

from symnef.render.latex_text import escaped, symbol_name
from symnef.render.latex_width import width
from symnef.render.notation import Notation, signed_join
from symnef.render.plain_math import Plain
from symnef.render.structure import is_structure, positive_first, write_structure

BREAK = "\\allowbreak\n"
SIGNS = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne", "==": "="}
# Where a line breaks between two factors, TeX prints a multiplication sign.
_TIMES = "\\*\n"
_GLUE = r"\nobreak "

_DIGIT_GROUP = 10
_LONG_BITS = 2000
_SHORT_EXPONENT = 4
_SHORT_SUM = 16
# In ems. A table makes its column wide enough for what cannot break.
_SHORT_BINOMIAL = 10
# Stands for a power whose exponent is too wide to be raised.
_POWER_SIGN = r"\mathbin{\hat{}}"
# What ends one factor and starts the next, if side by side they have a second reading.
_LETTER, _BRACKET = r"[A-Za-z]|\\(?!left|Bigl|frac|sum|prod|int)", r"(\\Bigl|\\left)?[(\[]"
_MISREAD = [
    (re.compile(end), re.compile(start))
    for end, start in {
        r"(?<![\\\w])(V['}]*|[fEz]|\\(Gamma|psi|rho))(\^\{\d+\})?$": _BRACKET,  # a call
        r"((?<![\\\w])[pEHLP]|\\tau|He\})_\{\d+\}(\^\{\d+\})?$": _BRACKET,  # a polynomial
        r"\\Delta$": _LETTER,  # a difference
        # more of an angle, as in sin(n + 1)x
        r"(?s)^\\(sin|cos|tan|cot|sec|csc)h?\b(?=.*([-+/]|\b[j-n]\b)).*\)\}?$": (
            r"(?!\\(sin|cos|tan|sum|prod|int))"
        ),
    }.items()
]
# By sympy's name and the number of arguments. Its (x)_k falls, and its B_n is Bell's number too.
_UNLIKE_SYMPY = {
    ("RisingFactorial", 2): r"\left(#1\right)_{#2}",
    ("FallingFactorial", 2): r"#1^{\underline{#2}}",
    ("stirling1", 2): r"\genfrac{[}{]}{0pt}{}{#1}{#2}",
    ("stirling2", 2): r"\genfrac{\{}{\}}{0pt}{}{#1}{#2}",
    ("hermite_prob", 2): r"\mathit{He}_{#1}\left(#2\right)",
    ("bernoulli", 1): "B^{+}_{#1}",  # its first is +1/2
    **{(x, 1): rf"\operatorname{{{x}}}\left(#1\right)" for x in ("bell", "euler", "fibonacci")},
}


class Latex(Notation):
    """LaTeX's math mode, in which no piece that cannot break is wider than `room` ems."""

    def __init__(self, room: float = inf) -> None:
        self.room = room
        self._printer = _Printer({"inv_trig_style": "full"})
        marks = (BREAK, _TIMES, "\n", _GLUE) if room < inf else "    "
        self._break, self._times, self._line, self._glue = marks
        self._leaf = lru_cache(4096)(self._whole_or_broken)

    def _fitting(self, factors: Sequence[str]) -> int:
        """How many of the factors fit in the room together."""
        used = 0.0
        for count, factor in enumerate(factors if self.room < inf else ()):
            if len(factor) > 40 * self.room or (used := used + width(factor)) > self.room:
                return count
        return len(factors)

    def _fits(self, latex: str) -> bool:
        return self._fitting([latex]) == 1

    def integer(self, digits: str) -> str:
        if len(digits) <= 2 * self.room:
            return digits
        size = min(_DIGIT_GROUP, int(2 * self.room))
        if len(digits) > 6 * self.room:  # a number of several lines can do with fewer breaks
            size = max(size, int(self.room))
        return BREAK.join([digits[n : n + size] for n in range(0, len(digits), size)])

    def decimal(self, text: str) -> str:
        mantissa, _, exponent = text.lower().partition("e")
        if not mantissa.lstrip("+-").replace(".", "").isdigit():
            return self._as_text(text)
        power = rf" \times{self._glue}10^{{{int(exponent)}}}" if exponent else ""
        return self.integer(mantissa) + power

    def bracket(self, inner: str, exponent: int = 1) -> str:
        if len(inner) <= min(_SHORT_SUM, self.room):  # y - mu stays on one line
            inner = inner.replace("\n+ ", f" +{_GLUE}").replace("\n- ", f" -{_GLUE}")
        tall = r"\frac" in inner
        text = rf"\Bigl({inner}\Bigr)" if tall else f"({inner})"
        return text if exponent == 1 else f"{text}^{{{exponent}}}"

    def root(self, inner: str) -> str:
        if self._fits(inner):
            return rf"\sqrt{{{without_breaks(inner)}}}"
        return f"{self.bracket(inner)}^{{1/2}}"

    def product(self, factors: Sequence[str]) -> str:
        pieces = [factors[0]]
        for factor in factors[1:]:
            if needs_dot(pieces[-1], factor):
                pieces.append(r" \cdot ")
            else:
                wide = len(factor) > 8 or len(pieces[-1]) > 12 or len(factors) > 4
                is_word = factor.startswith(r"\mathit") or pieces[-1].startswith(r"\mathit")
                pieces.append(r"\," * is_word + (self._times if wide else " "))
            pieces.append(factor)
        return "".join(pieces)

    def fraction(self, upper: Sequence[str], lower: Sequence[str], after: str = "") -> str:
        rest = [after] if after else []
        if not lower:
            return self.product([*upper, *rest] or ["1"])
        bottom = self.product(lower)
        # The factors that are too wide to stand over the line follow the fraction.
        count = self._fitting(upper)
        if self._fitting(lower) == len(lower) and (count or not upper or not upper[0][0].isdigit()):
            above = without_breaks(_bare(upper[:count], self.product(upper[:count] or ["1"])))
            below = without_breaks(_bare(lower, bottom))
            return self.product([rf"\frac{{{above}}}{{{below}}}", *upper[count:], *rest])
        if len(lower) > 1:
            bottom = self.bracket(bottom)
        top = self.product([*upper, *rest] or ["1"])
        return f"{top}/{self._break}{bottom}"

    def sum(self, terms: Sequence[str]) -> str:
        return signed_join(terms, f"{self._line}+ ", f"{self._line}- ")

    def listing(self, items: Sequence[str]) -> str:
        return f",\\ {self._break}".join(items)

    def choose(self, text: str, latex: str) -> str:
        return latex

    def factor(self, expression: Expr, exponent: int) -> str:
        if expression.is_Symbol or expression.is_NumberSymbol:
            text = self._leaf(expression)
            if exponent == 1:
                return text
            base, squared, _ = text.partition("^{2}")
            return f"{base}^{{{2 * exponent if squared else exponent}}}"
        text = self.expression(expression)
        is_closed = expression.is_Function or expression.is_Pow or expression.is_Atom
        if isinstance(expression, Abs) and exponent > 1 and text.endswith(r"\right|"):
            return f"{text}^{{{exponent}}}"
        if exponent == 1 and (is_closed or expression.is_Order) and not is_structure(expression):
            return text
        return self.bracket(text, exponent)

    def expression(self, expression: Basic) -> str:
        if is_structure(expression):
            return write_structure(expression, self)
        return self._leaf(expression)

    def _whole_or_broken(self, node: Basic) -> str:
        """sympy's own LaTeX if that fits, and otherwise a form that can break."""
        if not _has_long_number(node):
            whole = self._printer.doprint(node)
            if self._fits(whole) or (isinstance(node, binomial) and width(whole) < _SHORT_BINOMIAL):
                return whole
        if isinstance(node, Piecewise):
            return self._in_a_line(node)
        if isinstance(node, Sum | Product | Integral) and (latex := self._ranged(node)):
            return latex
        if isinstance(node, Abs):
            return rf"\Bigl\lvert {self.expression(node.args[0])}\Bigr\rvert"
        if isinstance(node, factorial):
            return f"{self.bracket(self.expression(node.args[0]))}!"
        if isinstance(node, Contains):
            return f"{self._line}\\in ".join(map(self.expression, node.args))
        if isinstance(node, And | Or):
            word = rf" \text{{ {type(node).__name__.lower()} }}{self._line}"
            return self.bracket(word.join(map(self.expression, node.args)))
        if isinstance(node, Relational):
            left, right = map(self.expression, node.args)
            sign: str = node.rel_op  # pyright: ignore[reportAttributeAccessIssue]
            return f"{left}{self._line}{SIGNS.get(sign, sign)} {right}"
        if isinstance(node, exp):
            return r"\exp" + self.bracket(self.expression(node.args[0]))
        if isinstance(node, Pow):
            base, exponent = self.bracket(self.expression(node.base)), node.exp
            if not _has_long_number(exponent):
                above = str(exponent) if exponent.is_Rational else self._printer.doprint(exponent)
                if width(above) < max(self.room / 2, _SHORT_EXPONENT):
                    return f"{base}^{{{above}}}"
            return self.bracket(base + _POWER_SIGN + self.bracket(self.expression(exponent)))
        is_call = isinstance(node, Function | Max | Min)
        if is_call and all(getattr(a, "is_scalar", False) for a in node.args):
            arguments = self.listing([self.expression(argument) for argument in node.args])
            return rf"\operatorname{{{escaped(type(node).__name__)}}}{self.bracket(arguments)}"
        return self._as_text(Plain().expression(node))

    def _ranged(self, node: Sum | Product | Integral) -> str | None:
        """With its signs whole, and a body that can break; None if a sign is too wide."""
        body, *ranges = node.args
        latex = self.expression(body)
        if body.is_Add or latex.startswith("-") or (isinstance(node, Product) and body.is_Mul):
            latex = self.bracket(latex)
        for limits in ranges:
            if len(limits.args) != 3 or _has_long_number(limits):
                return None
            name, low, high = map(self._printer.doprint, limits.args)
            if isinstance(node, Integral):
                sign, latex = rf"\int_{{{low}}}^{{{high}}}", rf"{latex}\, d{name}"
            else:
                command = "sum" if isinstance(node, Sum) else "prod"
                sign = rf"\{command}_{{{name}={low}}}^{{{high}}}"
            if not self._fits(sign):
                return None
            latex = f"{sign} {latex}"
        return latex

    def _in_a_line(self, cases: Piecewise) -> str:
        """The first case whose condition holds."""
        written = (
            self.expression(value)
            + rf" \text{{ if }}{self._line}{self.expression(condition)}" * (condition != true)
            for value, condition in (case.args for case in cases.args)
        )
        return self.bracket(rf",{self._break}\text{{ else }} ".join(written))

    def _as_text(self, text: str) -> str:
        pieces = (text[n : n + 4] for n in range(0, len(text), 4))
        return self._break.join(rf"\text{{{escaped(piece)}}}" for piece in pieces)


def needs_dot(before: str, factor: str) -> bool:
    r"""Whether two factors side by side may be taken for something other than their product.

    >>> needs_dot("V'", "(y - 1)"), needs_dot(r"\sin(n + 1)", "x"), needs_dot("x", "(y - 1)")
    (True, True, False)
    """
    is_misread = (start.match(factor) and end.search(before) for end, start in _MISREAD)
    return factor[0] in "0123456789." or any(is_misread)


def _has_long_number(node: Basic) -> bool:
    """Whether sympy's printer would meet Python's limit on the digits of an integer."""
    numbers = node.atoms(Rational) if isinstance(node, Basic) else ()
    return any(max(abs(n.p), n.q).bit_length() > _LONG_BITS for n in numbers)


def without_breaks(latex: str) -> str:
    """The formula without the marks for breaks."""
    for mark in (BREAK, _TIMES, _GLUE, "\n"):
        latex = latex.replace(mark, " ")
    return latex


def _bare(factors: Sequence[str], product: str) -> str:
    """The product without the brackets of a lone sum, which a fraction's line replaces."""
    if len(factors) == 1:
        for left, right in (("(", ")"), (r"\Bigl(", r"\Bigr)")):
            if product.startswith(left) and product.endswith(right):
                return product[len(left) : -len(right)]
    return product


class _Printer(LatexPrinter):
    def _print_Symbol(self, expr: Symbol, style: str = "plain") -> str:
        return symbol_name(expr.name)

    def _print(self, expr: object, **settings: str) -> str:
        is_known = isinstance(expr, Function) and not isinstance(expr, AppliedUndef)
        arguments = cast(Function, expr).args if is_known else ()
        if (template := _UNLIKE_SYMPY.get((type(expr).__name__, len(arguments)))) is None:
            return super()._print(expr, **settings)
        parts = [*map(self._print, arguments)]
        if template.startswith("#1^") and not re.fullmatch(r"\\?\w+", parts[0]):
            parts[0] = rf"\left({parts[0]}\right)"
        latex = re.sub("#([12])", lambda place: parts[int(place[1]) - 1], template)
        return rf"\left({latex}\right)^{{{settings['exp']}}}" if "exp" in settings else latex

    def _as_ordered_terms(self, expr: Expr, order: str | None = None) -> list[Expr]:
        terms = [x for x in super()._as_ordered_terms(expr, order) if isinstance(x, Expr)]
        return positive_first(terms)


UNBROKEN = Latex()
