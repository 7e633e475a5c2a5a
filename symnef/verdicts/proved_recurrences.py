"""What `recurrence` returns, and how it prints."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import cast

from sympy import Add, Eq, Expr, Function, Mul, S, Symbol

from symnef.render.cell_math import InOrder
from symnef.render.sheet import Cell, Column, Layout, Sheet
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
        detail, proof = self.outcome.detail, self.outcome.proof
        payload = {
            "coefficients": self.coefficients,
            "from": self.from_,
            "initial": self.initial,
            "first": self.first,
            "index": self.index,
            "reading": self.reading,
            **({"detail": detail} if detail else {}),
            "proof": [*proof],
        }
        values = [(_sequence(S(n)), x) for n, x in enumerate(self.initial, self.first)]
        notes: list[Cell] = [f"proved {self.reading}", *([detail] if detail else [])]
        steps = (f"{n}. {step}" for n, step in enumerate(proof, 1))
        notes += ["\n  ".join(["Proof", *steps])] * explain
        rows = [(InOrder([*self._terms()][::-1]), 0), *values]
        columns = [Column("name"), Column("value")]
        return Sheet(columns, rows, payload, None, notes, True, {"csv": self._layout()})

    def _layout(self) -> Layout:
        rows: list[Sequence[Cell]] = [("coefficient", *x) for x in enumerate(self.coefficients)]
        rows += [("from", None, self.from_)]
        rows += [("initial", *x) for x in enumerate(self.initial, self.first)]
        return [Column("kind"), Column("place", "right"), Column("value")], rows


def _sequence(n: Expr) -> Expr:
    return Function("S")(n)
