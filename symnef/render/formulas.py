"""Mathematics in a cell, written in any notation straight from FLINT's objects."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import isfinite
from typing import Any

from flint import fmpq, fmpz
from sympy import Float, S

from symnef.exact.quotients import Quotient
from symnef.render.notation import Notation, Plain
from symnef.render.scalars import ScalarPrinter
from symnef.render.sheet import Cell, parts


class Formula(ABC):
    """Mathematics that knows how to write itself."""

    @abstractmethod
    def write(self, notation: Notation) -> str:
        """This formula in the notation."""


@dataclass(frozen=True)
class Math(Formula):
    """Notation that symnef itself spells, as text and as LaTeX. Never give it a user's text.

    >>> plain(Math("a_k(v)", r"a_k(v)"))
    'a_k(v)'
    """

    text: str
    latex: str

    def write(self, notation: Notation) -> str:
        return notation.choose(self.text, self.latex)


@dataclass(frozen=True)
class Digits(Formula):
    """A decimal that is already rounded. It is a number in CSV, and a string in JSON.

    >>> plain(Digits("-1.250e-7"))
    '-1.250e-7'
    """

    text: str

    def write(self, notation: Notation) -> str:
        return notation.decimal(self.text)


@dataclass(frozen=True)
class Powers(Formula):
    """A polynomial by falling powers of `base`, from FLINT scalars with the lowest power first.

    >>> from sympy import Symbol
    >>> plain(Powers([fmpq(-1, 2), fmpq(0), fmpq(3)], Symbol("y") - 1))
    '3*(y - 1)**2 - 1/2'
    """

    coefficients: Sequence[Any]
    base: Cell

    def write(self, notation: Notation) -> str:
        printer = _scalar_printer(notation)
        inner = written(self.base, notation)
        terms = []
        for n in reversed(range(len(self.coefficients))):
            if coefficient := self.coefficients[n]:
                if not n:
                    power = ""
                elif getattr(self.base, "is_Symbol", False):
                    power = notation.factor(self.base, n)
                else:
                    power = notation.bracket(inner, n)
                terms.append(printer.term(coefficient, power))
        return notation.sum(terms)


PLAIN, STRICT = Plain(), Plain(strict=True)

_scalar_printer = cache(ScalarPrinter)


def written(value: Any, notation: Notation) -> str:
    """A part of a cell that is not text, in the notation."""
    if isinstance(value, Formula):
        return value.write(notation)
    if isinstance(value, (int, fmpz, fmpq, Quotient)):
        return _scalar_printer(notation).term(value)
    if isinstance(value, float):
        if isfinite(value):
            return notation.decimal(repr(float(value)))
        value = S(value)
    if isinstance(value, Float):
        return notation.decimal(str(value))
    return notation.expression(value)


def plain(cell: Cell, strict: bool = False) -> str:
    """A cell as plain text. Use it in place of `str`, which refuses integers of 4300 digits.

    With `strict`, mathematics is written as in JSON, for `sympy.sympify` to read back.

    >>> from sympy import Symbol
    >>> plain(("left: ", Symbol("beta") / 2)), plain(Symbol("beta") / 2, strict=True)
    ('left: beta/2', "Symbol('beta')/2")
    """
    notation = STRICT if strict else PLAIN
    return "".join(p if isinstance(p, str) else written(p, notation) for p in parts(cell))
