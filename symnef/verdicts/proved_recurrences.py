"""What `recurrence` returns, and how it prints."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import cast

from sympy import Add, Eq, Expr, Function, Ge, Mul, S, Symbol

from symnef.render.cell_math import InOrder, plain
from symnef.render.content import Display, Note, Theorem
from symnef.render.sheet import Cell, Column, Layout, Sheet
from symnef.typesetting.formulas import in_words, listed
from symnef.typesetting.statements import Stated, caveat, ranges
from symnef.verdicts.certificate_files import write_certificates
from symnef.verdicts.outcomes import Outcome


@dataclass(frozen=True)
class Recurrence:
    """The sum of `coefficients[i]` S(n + i) is 0 for each `index` n from `from_` on.

    `initial` is S(first), S(first + 1), ..., as far as the recurrence does not give them.

    >>> from symnef import recurrence
    >>> found = recurrence("fibonacci(n)")
    >>> found.equation
    Eq(-S(n) - S(n + 1) + S(n + 2), 0)
    >>> getattr(found, "from"), found.initial
    (0, [0, 1])
    """

    index: Symbol
    coefficients: Sequence[Expr]
    from_: int
    initial: Sequence[Expr]
    first: int
    reading: str
    outcome: Outcome = field(repr=False)
    stated: Stated | None = field(default=None, repr=False, compare=False)

    def __getattr__(self, name: str) -> int:
        """JSON's key is a keyword of Python."""
        if name != "from":
            raise AttributeError(name)
        return self.from_

    def __repr__(self) -> str:
        return self.sheet().render().rstrip("\n")

    def _repr_markdown_(self) -> str:
        return self.sheet().for_notebook()

    @property
    def read_as(self) -> str | None:
        """The typed form of an expression that was given in LaTeX."""
        return self.stated and self.stated.read_as

    @property
    def equation(self) -> Eq:
        """In sympy, for a function S."""
        return cast(Eq, Eq(Add(*(Mul(c, x) for c, x in self._terms())), 0, evaluate=False))

    def _terms(self) -> Iterator[tuple[Expr, Expr]]:
        shifts = enumerate(self.coefficients)
        return ((c, _sequence(self.index + i)) for i, c in shifts if c)

    def save_certificates(self, path: str | os.PathLike[str]) -> None:
        """Write the proof to a file, which `symnef.recheck` reads."""
        write_certificates(self.outcome.certificates, path)

    def sheet(self, explain: bool = False) -> Sheet:
        """The recurrence for any writer. With `explain`, the notes give its proof."""
        detail = self.outcome.detail
        payload = {
            "coefficients": self.coefficients,
            "from": self.from_,
            "initial": self.initial,
            "first": self.first,
            "index": self.index,
            "reading": self.reading,
            **({"detail": detail} if detail else {}),
            **({"read_as": self.read_as} if self.read_as else {}),
            "proof": lambda: [*map(plain, self._steps())],
        }
        values = [(_sequence(S(n)), x) for n, x in enumerate(self.initial, self.first)]
        notes: list[Note] = [("proved ", in_words(self.reading)), *([detail] if detail else [])]
        notes += [self.stated.translation] if self.stated and self.read_as else []
        zero = (0, " for ", Ge(self.index, self.from_, evaluate=False)) if self.from_ else 0
        rows = [(InOrder([*self._terms()][::-1]), zero), *values]
        notes += [self._theorem(rows)] if explain else []
        columns = [Column("name"), Column("value")]
        return Sheet(columns, rows, payload, None, notes, True, {"csv": self._layout()})

    def _steps(self) -> list[Cell]:
        return self.outcome.explanation({"S", *(self.stated.letters if self.stated else ())})

    def _theorem(self, rows: Sequence[tuple[Cell, Cell]]) -> Theorem:
        (left, _), *values = rows
        first = listed([(x, " = ", value) for x, value in values])
        given = None
        if stated := self.stated:
            definition = Display((_sequence(self.index), " = ", stated.side, "."))
            given = stated.givens(), "Let", definition
        statement = given, ranges(self.reading), Display((left, " = ", 0, "."))
        start = first and (" It starts with ", first, ".")
        return Theorem("Proof", (statement, start, caveat(self.outcome.detail)), self._steps())

    def _layout(self) -> Layout:
        rows: list[Sequence[Cell]] = [("coefficient", *x) for x in enumerate(self.coefficients)]
        rows += [("from", None, self.from_)]
        rows += [("initial", *x) for x in enumerate(self.initial, self.first)]
        return [Column("kind"), Column("place", "right"), Column("value")], rows


def _sequence(n: Expr) -> Expr:
    return Function("S")(n)
