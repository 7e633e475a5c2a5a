"""A matrix in delimited text, as numpy, pandas, R and spreadsheets save it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from symnef.experiments import cells
from symnef.experiments.cells import HEAD_LINES, SPARE_ROWS, Row, number
from symnef.experiments.observation import EDGE_LIST, require_matrix_room
from symnef.runtime.errors import SymnefError

_EVERY_ENTRY = "give every entry off the diagonal"


@dataclass(frozen=True)
class _Row:
    """A line of numbers. Its first cell stays text, since it may be a name.

    `gaps` has the first cells after it that hold no number, by their place in the line.
    """

    line: int
    first: str
    rest: NDArray[np.float64]
    gaps: dict[int, str]

    @property
    def width(self) -> int:
        return len(self.rest) + 1


def read_table(lines: Iterable[str]) -> tuple[NDArray[np.float64], list[str]]:
    """The numbers of a table, and the names that an index column or a header gives its vertices.

    The table is expected to be square: its shape tells whether a row or a column of whole numbers
    is data or a heading. A cell of the diagonal that holds no number is NaN.

    >>> matrix, names = read_table([";a;b", "a;0;1,5", "b;1,5;"])
    >>> matrix.tolist(), names
    ([[0.0, 1.5], [1.5, nan]], ['a', 'b'])
    """
    stream = cells.split(lines)
    head = list(islice(stream, HEAD_LINES))
    try:
        table, names = _table(chain(head, stream), head)
    except SymnefError:
        if not _lists_edges(head):
            raise
    else:
        if len(table) == table.shape[1] or not _lists_edges(head):
            return table, names
    raise SymnefError(EDGE_LIST)


def _table(lines: Iterator[Row], head: list[Row]) -> tuple[NDArray[np.float64], list[str]]:
    marks: dict[str, str] = {}
    rows = _take(_rows(lines, marks))
    width = max(row.width for row in rows[-2:])
    if len(rows) > 1 and _is_header(rows[0], width, len(rows)):
        del rows[0]
    if not rows[-1].gaps and rows[-1].width == width - 1:  # the last diagonal cell is blank
        last = rows[-1]
        rows[-1] = _Row(last.line, last.first, np.append(last.rest, np.nan), {width - 1: ""})
    for row in rows:
        if row.width != rows[0].width:
            if row.width == 1 or len(row.gaps) > 1:
                _require_numbers(row, 0, None)
            raise SymnefError(
                f"line {row.line} has {row.width} entries, but line {rows[0].line} has "
                f"{rows[0].width}; {_EVERY_ENTRY}"
            )
    firsts = [number(row.first) for row in rows]
    indexed = width == len(rows) + 1 and (None in firsts[1:] or _are_labels(firsts))
    start = int(indexed or (width > 1 and all(first is None for first in firsts)))
    table = np.empty((len(rows), width - start))
    for i, row in enumerate(rows):
        _require_numbers(row, start, i + start)
        table[i, 1 - start :] = row.rest
        if not start:
            table[i, 0] = number(row.first, marks, row.line)
    cells.require_settled(marks)
    if start:
        return table, [row.first for row in rows]
    above = [line for n, line in head if n < rows[0].line]
    header = [name.strip() for name in above[-1]] if above else []
    return table, header if len(set(header)) == len(header) == len(rows) else []


def _take(stream: Iterator[_Row]) -> list[_Row]:
    """All the rows. The first tells how large a matrix is, before the rest are read."""
    if (first := next(stream, None)) is None:
        raise SymnefError("it holds no numbers, outside comment lines that start with # or %")
    require_matrix_room(first.width)
    most = first.width + SPARE_ROWS
    rows = [first, *islice(stream, most)]
    if len(rows) > most:
        raise SymnefError(
            f"the matrix must be square, but line {first.line} has {first.width} entries and "
            f"there are over {most} rows"
        )
    return rows


def _is_header(row: _Row, width: int, height: int) -> bool:
    """Whether the first row numbers the columns, as pandas does by default."""
    first = number(row.first)
    if first is None:  # the corner above an index column
        return height == width and _are_labels(row.rest)
    whole = [first, *row.rest]
    if len(whole) == width - 1:  # no corner
        return _are_labels(whole)
    return height == width + 1 and _are_labels(whole)


def _are_labels(values: Iterable[float | None]) -> bool:
    numbers = np.array(list(values), float)
    return bool(np.all(numbers == np.abs(np.round(numbers)))) and len(set(numbers)) == len(numbers)


def _lists_edges(head: list[Row]) -> bool:
    """Whether there are more lines than cells in one, and they start with pairs of vertices."""
    # networkx ends each line with a dictionary, which may have spaces in it.
    lines = [line[:2] if line[2:] and line[2].startswith("{") else line for _, line in head]
    width, edges = len(lines[-1]) if lines else 0, lines[min(len(lines) // 2, 3) :]
    return (
        2 <= width <= 4
        and len(lines) > width + (number(lines[0][-1]) is None)
        and all(len(line) == width for line in edges)
        and all(x.strip().isdigit() or number(x) is None for line in edges for x in line[:2])
    )


def _rows(lines: Iterable[Row], marks: dict[str, str]) -> Iterator[_Row]:
    """The lines from the first that has numbers."""
    started = False
    for line, texts in lines:
        if not started and all(number(cell) is None for cell in texts[len(texts) > 1 :]):
            continue
        started, gaps = True, {}
        try:
            rest = np.array(texts[1:], float)
        except ValueError:
            values = [number(cell, marks, line) for cell in texts[1:]]
            places = (j for j, value in enumerate(values, 1) if value is None)
            rest, gaps = np.array(values, float), {j: texts[j] for j in islice(places, 2)}
        yield _Row(line, texts[0].strip(), rest, gaps)


def _require_numbers(row: _Row, start: int, diagonal: int | None) -> None:
    """Refuse a cell from `start` on that holds no number, unless it is on the diagonal."""
    first = {0: row.first} if not start and number(row.first) is None else {}
    for j, cell in (first | row.gaps).items():
        if j != diagonal:
            place = f"line {row.line}, column {j + 1}"
            if cells.is_missing(cell):
                raise SymnefError(f"{place} is missing; {_EVERY_ENTRY}")
            raise SymnefError(f"{place} is {cell.strip()[:40]!r}, which is not a plain number")
