"""What a command has to say, before a format is chosen.

A cell, a column's title, a caption or a note is one of:

    str                         text, which stays text in every format
    None                        nothing
    int, float, `Digits`        a number
    a sympy expression          mathematics
    fmpz, fmpq, `Quotient`      mathematics, factored, and printed without sympy
    a `CellMath`                mathematics: see `symnef.render.cell_math`
    a tuple of these            its parts, one after another: ("at k = ", 2, ": ", left)

A text may have several lines. A note that has is kept line for line, in a fixed-width font.
A note may hold a `Display` among its parts, or be a `Theorem`.

The payload is the object that JSON shows. There a str, int, float, bool or None is itself, and
all mathematics is a string that `sympy.sympify` reads back. Lists may be iterators.

A format that is better served by another arrangement finds it in `layouts`, under its name.

Rows, notes and any part of the payload may be given as a function of no arguments. It is called
when a writer gets there, so nothing is computed for a format that was not asked for, and the rows
of a generator function stream to the file. Refuse bad input before that, when the sheet is made.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from types import FunctionType, MethodType
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar

if TYPE_CHECKING:
    from flint import fmpq, fmpz
    from sympy import Basic

    from symnef.exact.quotients import Quotient
    from symnef.render.notation import CellMath

T = TypeVar("T")
Mathematics: TypeAlias = "int | float | Basic | fmpz | fmpq | Quotient | CellMath"
Cell: TypeAlias = "str | Mathematics | Display | tuple[Cell, ...] | None"
Note: TypeAlias = "Cell | Theorem"
Deferred: TypeAlias = T | Callable[[], T]

# Writers choose the widths of columns from this much of the start of a table.
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 500, 200_000


@dataclass(frozen=True)
class Column:
    """A column's title and alignment.

    In plain text, words move to a new line past `wrap` characters. `widest` is a cell as wide as
    any to come, for a narrow column of a long table, such as its last index.
    """

    title: Cell
    align: Literal["left", "right"] = "left"
    wrap: int | None = None
    widest: Cell = None


@dataclass(frozen=True)
class Display:
    """A formula on a line of its own in a note, with its closing punctuation: Display((x, ".")).

    In a table or a caption it is just its cell.
    """

    cell: Cell


@dataclass(frozen=True)
class Theorem:
    """A statement and the steps of its proof.

    Plain text shows the heading and the numbered steps. LaTeX and Markdown show a lemma instead:
    "Lemma (name). statement", and then the proof.
    """

    heading: Cell
    statement: Cell
    proof: Sequence[Cell]
    name: Cell = None


Rows: TypeAlias = Deferred[Iterable[Sequence[Cell]]]
Layout: TypeAlias = tuple[Sequence[Column], Rows]


@dataclass(frozen=True)
class Content:
    """What the writers read of a `Sheet`."""

    columns: Sequence[Column]
    rows: Rows
    payload: Mapping[str, object]
    caption: Cell = None
    notes: Deferred[Iterable[Note]] = ()
    is_values: bool = False
    layouts: Mapping[str, Layout] = field(default_factory=dict)

    def each_row(self) -> Iterator[Sequence[Cell]]:
        """The rows, computed as they are asked for."""
        return iter(called(self.rows))

    def each_equation(self) -> Iterator[Cell]:
        """The rows of `of_values`, each as one cell."""
        for label, value in self.each_row():
            yield value if label is None else (label, " = ", value)

    def each_note(self) -> Iterator[Note]:
        """The notes. Writers ask for them after the last row."""
        return iter(called(self.notes))


def called(value: Any) -> Any:
    """What a function of no arguments stands for. Some sympy objects are callable, and are not."""
    return value() if isinstance(value, (FunctionType, MethodType, partial)) else value


def parts(cell: Cell) -> Iterator[str | Mathematics]:
    """The pieces of text and of mathematics that make up a cell."""
    if isinstance(cell, tuple):
        for part in cell:
            yield from parts(part)
    elif isinstance(cell, Display):
        yield from parts(cell.cell)
    elif cell is not None:
        yield cell


def blocks(cell: Cell) -> Iterator[Cell]:
    """The displays of a note, and the runs of prose between them.

    >>> list(blocks(("So ", (2, Display(3)), " ")))
    [('So ', 2), Display(cell=3)]
    """
    for is_display, run in groupby(_flat(cell), lambda part: isinstance(part, Display)):
        found = tuple(run)
        if is_display:
            yield from found
        elif not all(isinstance(part, str) and not part.strip() for part in found):
            yield found


def _flat(cell: Cell) -> Iterator[Cell]:
    if isinstance(cell, tuple):
        for part in cell:
            yield from _flat(part)
    elif cell is not None:
        yield cell


def is_verbatim(note: Cell) -> bool:
    """Whether the note has a text of several lines."""
    return any(isinstance(part, str) and "\n" in part for part in parts(note))


def first_rows(rows: Iterator[T], size: Callable[[T], int]) -> tuple[list[T], bool]:
    """The first rows, taken from `rows`, and whether they are all. `size` counts characters."""
    taken, characters = [], 0
    for row in rows:
        taken.append(row)
        characters += size(row)
        if len(taken) >= _SAMPLE_ROWS or characters > _SAMPLE_CHARACTERS:
            return taken, False
    return taken, True
