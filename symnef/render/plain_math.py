"""Formulas as plain text, in sympy's syntax."""

from __future__ import annotations

import builtins
from collections.abc import Sequence
from functools import cache
from keyword import iskeyword

import sympy
from sympy import Add, Basic, Expr, Integer, Mul, Pow, Rational, Symbol
from sympy.printing.str import StrPrinter

from symnef.render.notation import Notation, integer_text, signed_join
from symnef.render.structure import is_large, write_structure

# Python's compiler recurses once for each term of a sum, so longer sums are bracketed in groups.
_GROUP = 100


class Plain(Notation):
    """sympy's syntax. If `strict`, `sympy.sympify` reads it back whatever the names and length."""

    def __init__(self, strict: bool = False) -> None:
        self.strict = strict
        self._printer = _Printer(self)

    def expression(self, expression: Basic) -> str:
        return self._printer.doprint(expression)

    def factor(self, expression: Expr, exponent: int) -> str:
        text = self.expression(expression)
        is_root = isinstance(expression, Pow) and expression.exp is sympy.S.Half
        if not (expression.is_Atom or expression.is_Function or is_root):
            return self.bracket(text, exponent)
        return text if exponent == 1 else f"{text}**{exponent}"

    def integer(self, digits: str) -> str:
        return digits

    def decimal(self, text: str) -> str:
        return text

    def bracket(self, inner: str, exponent: int = 1) -> str:
        return f"({inner})" if exponent == 1 else f"({inner})**{exponent}"

    def root(self, inner: str) -> str:
        return f"sqrt({inner})"

    def product(self, factors: Sequence[str]) -> str:
        return "*".join(factors)

    def fraction(self, upper: Sequence[str], lower: Sequence[str], after: str = "") -> str:
        top = "*".join([*upper, after] if after else upper) or "1"
        if not lower:
            return top
        return f"{top}/{lower[0]}" if len(lower) == 1 else f"{top}/({'*'.join(lower)})"

    def sum(self, terms: Sequence[str]) -> str:
        if self.strict and len(terms) > _GROUP:
            starts = range(0, len(terms), _GROUP)
            return self.sum([f"({self.sum(terms[n : n + _GROUP])})" for n in starts])
        return signed_join(terms, " + ", " - ")

    def listing(self, items: Sequence[str]) -> str:
        return ", ".join(items)

    def choose(self, text: str, latex: str) -> str:
        return text


class _Printer(StrPrinter):
    def __init__(self, notation: Plain) -> None:
        super().__init__()
        self._notation = notation

    def _print(self, expr: object, **settings: object) -> str:
        if isinstance(expr, (Add, Mul)) and is_large(expr):
            return write_structure(expr, self._notation)
        # A function that improves on sympy's of the same name would be read back as that one.
        if self._notation.strict and (spelled := getattr(expr, "_for_sympify", None)):
            return f"({self._print(spelled())})"
        return super()._print(expr, **settings)

    def _print_Integer(self, expr: Integer) -> str:
        return integer_text(expr.p)

    def _print_Rational(self, expr: Rational) -> str:
        return integer_text(expr.p) + ("" if expr.q == 1 else f"/{integer_text(expr.q)}")

    def _print_Symbol(self, expr: Symbol) -> str:
        taken = self._notation.strict and not _is_free(expr.name)
        return f"Symbol({expr.name!r})" if taken else expr.name

    def _print_Add(self, expr: Add, order: str | None = None) -> str:
        terms = self._as_ordered_terms(expr, order=order)
        return self._notation.sum(
            [
                f"({self._print(term)})" if isinstance(term, Add) else self._print(term)
                for term in terms
            ]
        )


@cache
def _is_free(name: str) -> bool:
    """Whether sympify reads the bare name as a symbol."""
    taken = iskeyword(name) or name in sympy.__all__ or hasattr(builtins, name)
    return name.isascii() and name.isidentifier() and not taken
