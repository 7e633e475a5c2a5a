"""The few operations from which every formula is written, and their plain-text form."""

from __future__ import annotations

import builtins
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from keyword import iskeyword
from typing import Any

import sympy
from flint import fmpz
from sympy import Add, Mul
from sympy.printing.str import StrPrinter

from symnef.render.structure import is_large, write_structure

# Python's compiler recurses once for each term of a sum, so longer sums are bracketed in groups.
_GROUP = 100


def digits_of(integer: Any) -> str:
    """An integer of any length in decimal: `str` refuses past 4300 digits, and FLINT does not."""
    return str(fmpz(integer))


class Notation(ABC):
    """Joins strings that it made itself. A negative term starts with its minus sign."""

    @abstractmethod
    def expression(self, expression: Any) -> str:
        """A sympy object."""

    @abstractmethod
    def factor(self, expression: Any, exponent: int) -> str:
        """A positive power of a sympy expression, fit to stand in a product."""

    @abstractmethod
    def integer(self, digits: str) -> str:
        """A whole number that is not negative."""

    @abstractmethod
    def decimal(self, text: str) -> str:
        """A decimal such as -1.25e-7."""

    @abstractmethod
    def bracket(self, inner: str, exponent: int = 1) -> str:
        """A sum in brackets, to a positive power."""

    @abstractmethod
    def root(self, inner: str) -> str:
        """A square root, fit to stand in a product."""

    @abstractmethod
    def product(self, factors: Sequence[str]) -> str:
        """One or more factors, the number first."""

    @abstractmethod
    def fraction(self, upper: Sequence[str], lower: Sequence[str], after: str = "") -> str:
        """The quotient of two products, either of which may be empty, times the factor `after`."""

    @abstractmethod
    def sum(self, terms: Sequence[str]) -> str:
        """The terms added up; 0 if there are none."""

    @abstractmethod
    def listing(self, items: Sequence[str]) -> str:
        """The items with commas between them."""

    @abstractmethod
    def choose(self, text: str, latex: str) -> str:
        """Whichever of two spellings is in this notation."""

    def integers(self, integer: Any) -> list[str]:
        """The factors that an integer adds to a product, sign aside: none if it is 1."""
        return [] if abs(integer) == 1 else [self.integer(digits_of(abs(integer)))]


class Plain(Notation):
    """sympy's syntax. If `strict`, `sympy.sympify` reads it back whatever the names and length."""

    def __init__(self, strict: bool = False) -> None:
        self.strict = strict
        self._printer = _Printer(self)

    def expression(self, expression: Any) -> str:
        return self._printer.doprint(expression)

    def factor(self, expression: Any, exponent: int) -> str:
        text = self.expression(expression)
        is_root = expression.is_Pow and expression.exp is sympy.S.Half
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


def signed_join(terms: Sequence[str], plus: str, minus: str) -> str:
    """The terms joined by `plus`, or by `minus` in place of a term's own sign."""
    pieces = list(terms[:1])
    for term in terms[1:]:
        pieces += (minus, term[1:]) if term[0] == "-" else (plus, term)
    return "".join(pieces) or "0"


class _Printer(StrPrinter):
    def __init__(self, notation: Plain) -> None:
        super().__init__()
        self._notation = notation

    def _print(self, expr: Any, **settings: Any) -> str:
        if isinstance(expr, (Add, Mul)) and is_large(expr):
            return write_structure(expr, self._notation)
        return super()._print(expr, **settings)

    def _print_Integer(self, expr: Any) -> str:
        return digits_of(expr.p)

    def _print_Rational(self, expr: Any) -> str:
        return digits_of(expr.p) + ("" if expr.q == 1 else f"/{digits_of(expr.q)}")

    def _print_Symbol(self, expr: Any) -> str:
        taken = self._notation.strict and not _is_free(expr.name)
        return f"Symbol({expr.name!r})" if taken else expr.name

    def _print_Add(self, expr: Any, order: Any = None) -> str:
        terms = self._as_ordered_terms(expr, order=order)
        return self._notation.sum(
            [f"({self._print(term)})" if term.is_Add else self._print(term) for term in terms]
        )


@cache
def _is_free(name: str) -> bool:
    """Whether sympify reads the bare name as a symbol."""
    taken = iskeyword(name) or name in sympy.__all__ or hasattr(builtins, name)
    return name.isascii() and name.isidentifier() and not taken
