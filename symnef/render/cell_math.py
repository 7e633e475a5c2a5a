"""Mathematics in a cell, written in any notation straight from FLINT's objects."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from math import isfinite
from typing import Any

from flint import fmpq, fmpz
from sympy import Add, Expr, Float, Mul, Symbol, oo, sqrt

from symnef.exact.polynomials import Scalar
from symnef.exact.products import in_factors
from symnef.exact.quotients import Quotient
from symnef.exact.to_sympy import rational
from symnef.render.content import Cell, Display, Mathematics, Note, Theorem, blocks, called, parts
from symnef.render.notation import CellMath, Notation
from symnef.render.plain_math import Plain
from symnef.render.scalar_printer import ScalarPrinter
from symnef.render.structure import ordered_terms


@dataclass(frozen=True)
class Math(CellMath):
    """Notation that symnef itself spells, as text and as LaTeX. Never give it a user's text.

    >>> plain(Math("a_k(v)", r"a_k(v)"))
    'a_k(v)'
    """

    text: str
    latex: str

    def write(self, notation: Notation) -> str:
        return notation.choose(self.text, self.latex)


@dataclass(frozen=True)
class Respelled(CellMath):
    """An expression in which one symbol has another name when it is typeset."""

    expression: Expr
    symbol: Symbol
    name: str

    def write(self, notation: Notation) -> str:
        symbol = Symbol(notation.choose(self.symbol.name, self.name))
        return notation.expression(self.expression.xreplace({self.symbol: symbol}))


@dataclass(frozen=True)
class Digits(CellMath):
    """A decimal that is already rounded. It is a number in CSV, and a string in JSON.

    >>> plain(Digits("-1.250e-7"))
    '-1.250e-7'
    """

    text: str

    def __bool__(self) -> bool:
        return self.text != "0"

    def write(self, notation: Notation) -> str:
        return notation.decimal(self.text)


@dataclass(frozen=True)
class Difference(CellMath):
    """A symbol less an expression, in that order.

    >>> from sympy import symbols
    >>> plain(Difference(*symbols("y mu")))
    'y - mu'
    """

    symbol: Expr
    subtracted: Expr

    def write(self, notation: Notation) -> str:
        terms = [self.symbol, *(-term for term in ordered_terms(self.subtracted))]
        return notation.sum([notation.expression(term) for term in terms])


@dataclass(frozen=True)
class InOrder(CellMath):
    """A sum of products, as they are given.

    >>> from sympy import symbols
    >>> x, y = symbols("x y")
    >>> plain(InOrder([(-x - 1, y), (x / x, x)]))
    '-(x + 1)*y + x'
    """

    terms: Sequence[tuple[Expr, Expr]]

    def write(self, notation: Notation) -> str:
        def term(c: Expr, x: Expr) -> str:
            if is_negative := all(t.as_coeff_Mul()[0] < 0 for t in Add.make_args(c)):
                c = -c if c.is_Add else Mul(*(f for f in _unsigned(c) if f != 1), evaluate=False)
            first = notation.factor(c, 1) if c.is_Add else notation.expression(c)
            return "-" * is_negative + notation.product(
                [first] * (c != 1) + [notation.expression(x)]
            )

        return notation.sum([term(*pair) for pair in self.terms])


def _unsigned(product: Expr) -> list[Expr]:
    return [abs(x) if x.is_Rational else x for x in Mul.make_args(product)]


@dataclass(frozen=True)
class Powers(CellMath):
    """A polynomial by falling powers of `base`, from FLINT scalars or `Digits`, lowest first.

    >>> from sympy import Symbol
    >>> plain(Powers([fmpq(-1, 2), fmpq(0), fmpq(3)], Symbol("y") - 1))
    '3*(y - 1)**2 - 1/2'
    """

    coefficients: Sequence[Scalar | Digits]
    base: Expr | Difference

    def terms(self, notation: Notation) -> list[str]:
        """The terms that are not 0, highest power first."""
        printer, base = _scalar_printer(notation), self.base
        inner = "" if isinstance(base, Symbol) else written(base, notation)

        def power(n: int) -> str:
            return (
                notation.factor(base, n) if isinstance(base, Symbol) else notation.bracket(inner, n)
            )

        def term(coefficient: Scalar | Digits, n: int) -> str:
            if not isinstance(coefficient, Digits):
                return printer.term(coefficient, power(n) if n else "")
            return notation.product([coefficient.write(notation), *([power(n)] if n else [])])

        present = [(c, n) for n, c in enumerate(self.coefficients) if c]
        if len(present) == 1 and present[0][1] == 0:
            return [written(present[0][0], notation)]
        return [term(*pair) for pair in reversed(present)]

    def write(self, notation: Notation) -> str:
        return notation.sum(self.terms(notation))


@dataclass(frozen=True)
class OverRoot(CellMath):
    """`value` divided by a positive `scale` and by the square root of `radicand`.

    All are FLINT scalars, but `value` may be `Powers`.

    >>> plain(OverRoot(fmpq(-3), fmpq(4), fmpq(6)))
    '-3/(4*sqrt(6))'
    """

    value: Scalar | Powers
    scale: Scalar
    radicand: Scalar

    def write(self, notation: Notation) -> str:
        printer, value = _scalar_printer(notation), self.value
        if isinstance(value, Quotient) and value.field.has_radicals:
            return notation.expression(expressed(self))  # sympy merges the roots
        root = "" if self.radicand == 1 else printer.root(self.radicand)
        if not isinstance(value, Powers):
            return printer.term(value / self.scale, under=root)
        terms = value.terms(notation)
        inner = notation.sum(terms)
        if not root and self.scale == 1:
            return inner
        is_simple = len(terms) == 1 and value.coefficients[-1] == 1 and len(value.coefficients) > 1
        after = inner if is_simple else notation.bracket(inner)
        return printer.positive(1 / self.scale, after, root)


@dataclass(frozen=True)
class Listing(CellMath):
    """Values with commas between them, perhaps in a pair of brackets.

    >>> plain(Listing([1, fmpq(1, 2)], "{}"))
    '{1, 1/2}'
    """

    values: Sequence[Mathematics]
    brackets: str = ""

    def write(self, notation: Notation) -> str:
        inner = notation.listing([written(value, notation) for value in self.values])
        ends = [notation.choose(end, "\\" * (end in "{}") + end) for end in self.brackets]
        return inner.join(ends) if ends else inner


PLAIN, STRICT = Plain(), Plain(strict=True)

_scalar_printer = cache(ScalarPrinter)


def written(value: Mathematics, notation: Notation) -> str:
    """A part of a cell that is not text, in the notation."""
    if isinstance(value, CellMath):
        return value.write(notation)
    if isinstance(value, (int, fmpz, fmpq, Quotient)):
        return _scalar_printer(notation).alone(value)
    if isinstance(value, float):
        if isfinite(value):
            return notation.decimal(repr(float(value)))
        value = oo * value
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


def plain_note(note: Note, margin: str = "") -> str:
    """A note as plain text. Lines after the first start with `margin`.

    >>> print(plain_note(Theorem("Proof", None, [("Add", Display(2), "to both sides."), "Done."])))
    Proof
      1. Add
           2
         to both sides.
      2. Done.
    """
    if isinstance(note, Theorem):
        steps = (f"{n}. {plain_note(step, ' ' * 5)}" for n, step in enumerate(note.proof, 1))
        return "\n  ".join([plain(note.heading), *steps])
    found = list(blocks(note))
    if not any(isinstance(block, Display) for block in found):
        return plain(note)
    lines = ("  " * isinstance(block, Display) + plain(block).strip() for block in found)
    return f"\n{margin}".join(lines)


def expressed(value: object) -> Any:
    """A payload with lists for its iterators, and sympy objects for its mathematics.

    >>> expressed({"k": 2, "values": lambda: iter([fmpq(1, 2), OverRoot(1, fmpq(1), fmpq(2))])})
    {'k': 2, 'values': [1/2, sqrt(2)/2]}
    """
    value = called(value)
    if isinstance(value, Mapping):
        return {key: expressed(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, Iterator)):
        return [expressed(item) for item in value]
    if isinstance(value, Difference):
        return value.symbol - value.subtracted
    if isinstance(value, Powers):
        base = expressed(value.base)
        return Add(*(expressed(c) * base**n for n, c in enumerate(value.coefficients)))
    if isinstance(value, OverRoot):
        return expressed(value.value / value.scale) / sqrt(expressed(value.radicand))
    if isinstance(value, Digits):
        return Float(value.text, len(Decimal(value.text).as_tuple().digits))
    if isinstance(value, Quotient):
        return in_factors(value.field, value)
    return rational(value) if isinstance(value, (fmpz, fmpq)) else value
