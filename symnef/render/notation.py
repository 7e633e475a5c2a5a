"""The few operations from which every formula is written."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

from flint import fmpz
from sympy import Basic, Expr


def integer_text(integer: int | fmpz) -> str:
    """An integer of any length in decimal: `str` refuses past 4300 digits, and FLINT does not."""
    return str(fmpz(integer))


class Notation(ABC):
    """Joins strings that it made itself. A negative term starts with its minus sign."""

    @abstractmethod
    def expression(self, expression: Basic) -> str:
        """A sympy object."""

    @abstractmethod
    def factor(self, expression: Expr, exponent: int) -> str:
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

    def integers(self, integer: int | fmpz) -> list[str]:
        """The factors that an integer adds to a product, sign aside: none if it is 1."""
        return [] if abs(integer) == 1 else [self.integer(integer_text(abs(integer)))]


class CellMath(ABC):
    """Mathematics that knows how to write itself."""

    @abstractmethod
    def write(self, notation: Notation) -> str:
        """This formula in the notation."""


def signed_join(terms: Sequence[str], plus: str, minus: str) -> str:
    """The terms joined by `plus`, or by `minus` in place of a term's own sign."""
    pieces = list(terms[:1])
    for term in terms[1:]:
        pieces += (minus, term[1:]) if term[0] == "-" else (plus, term)
    return "".join(pieces) or "0"
