"""Numbers in delimited text, as numpy, pandas, R and spreadsheets save them."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from symnef.experiments.observation import require_room
from symnef.runtime.errors import SymnefError
from symnef.runtime.progress import tracked

_HEAD_LINES = 8
# Reading goes on for this many rows too many, so that most messages can give the whole shape.
_SPARE_ROWS = 1000
_QUOTED = re.compile(r'"[^"]*"')
_COMMENT = re.compile(r"\s*(%|#(?!N/A|[A-Z/0]+[!?]))")  # but not a spreadsheet's #DIV/0!
_THOUSANDS = re.compile(r"\s*[-+]?[1-9]\d{0,2},\d{3}\s*")
_MISSING = {"", "na", "n/a", "#n/a", "null"}


@dataclass(frozen=True)
class _Row:
    """A line of numbers. Its first cell stays text, since it may be a name."""

    line: int
    first: str
    rest: np.ndarray


def read_table(lines: Iterable[str], length: int | None = None) -> np.ndarray:
    """The numbers of a table, without titles, header row or index column.

    The table is expected to be square, or to be a vector of this `length`: its shape tells whether
    a row or a column of whole numbers is data or a heading.

    >>> read_table([";a;b", "a;0;1,5", "b;1,5;0"]).tolist()
    [[0.0, 1.5], [1.5, 0.0]]
    """
    rows, columns = _take(_rows(_cells(lines)), length), length and 1
    width = len(rows[-1].rest) + 1
    if len(rows) > 1 and _is_header(rows[0], width, len(rows), columns):
        del rows[0]
    for row in rows:
        if len(row.rest) != len(rows[0].rest):
            if not len(row.rest):
                _require_number(row.first, row.line, 1)
            raise SymnefError(
                f"line {row.line} has {len(row.rest) + 1} entries, but line {rows[0].line} has "
                f"{len(rows[0].rest) + 1}; give every entry, with 0 on the diagonal"
            )
    firsts = [_number(row.first) for row in rows]
    indexed = width == (columns or len(rows)) + 1 and (None in firsts or _are_labels(firsts))
    if indexed or (width > 1 and all(first is None for first in firsts)):
        return np.array([row.rest for row in rows])
    table = np.empty((len(rows), width))
    for i, row in enumerate(rows):
        table[i, 0], table[i, 1:] = _require_number(row.first, row.line, 1), row.rest
    return table


def _take(stream: Iterator[_Row], length: int | None) -> list[_Row]:
    """All the rows. The first tells how large a matrix is, before the rest are read."""
    if (first := next(stream, None)) is None:
        raise SymnefError("it holds no numbers, outside comment lines that start with # or %")
    width = len(first.rest) + 1
    if not length:
        require_room(width)
    most = (length or width) + _SPARE_ROWS
    rows = [first, *islice(stream, most)]
    if len(rows) > most:
        wanted = f"there must be {length} numbers" if length else "the matrix must be square"
        raise SymnefError(
            f"{wanted}, but line {first.line} has {width} entries and there are over {most} rows"
        )
    return rows


def _is_header(row: _Row, width: int, height: int, columns: int | None) -> bool:
    """Whether the first row numbers the columns, as pandas does by default."""
    first = _number(row.first)
    if first is None:  # the corner above an index column
        return height == width and _are_labels(row.rest) if not columns else not row.first
    whole = [first, *row.rest]
    if len(whole) == width - 1:  # no corner
        return _are_labels(whole)
    return not columns and height == width + 1 and _are_labels(whole)


def _are_labels(values: Iterable[float | None]) -> bool:
    numbers = np.array(list(values), float)
    return bool(np.all(numbers == np.abs(np.round(numbers)))) and len(set(numbers)) == len(numbers)


def _cells(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """The cells of each line that has any, with its number."""
    numbered = ((n, line) for n, line in enumerate(lines, 1) if line.strip(" \t\r\n,;"))
    numbered = ((n, line) for n, line in numbered if not _COMMENT.match(line))
    head = list(islice(numbered, _HEAD_LINES))
    # Titles and names may hold any character, so the line with the most digits decides.
    unquoted = (_QUOTED.sub("0", line).strip() for _, line in head)
    sample = max(unquoted, key=lambda line: len(re.findall(r"\d+", line[:1000])), default="")
    delimiter = next((mark for mark in "\t;|," if mark in sample), " ")
    if delimiter == "," and re.search(r"\d +[-+]?\d", sample):  # R's write.table(dec = ",")
        delimiter = " "
    for number, line in tracked(chain(head, numbered), "lines"):
        line = " ".join(line.split()) if delimiter == " " else line
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield number, cells


def _rows(lines: Iterable[tuple[int, list[str]]]) -> Iterator[_Row]:
    """The lines from the first that has numbers. A comma within a cell is a decimal mark."""
    started, doubtful, settled = False, None, False
    for line, cells in lines:
        if not started and all(_number(cell) is None for cell in cells[len(cells) > 1 :]):
            continue
        started = True
        try:
            rest = np.array(cells[1:], float)
            commas = cells[:1]
        except ValueError:
            rest = np.array([_require_number(c, line, j) for j, c in enumerate(cells[1:], 2)])
            commas = cells
        for cell in () if settled else commas:
            if _THOUSANDS.fullmatch(cell):
                doubtful = doubtful or f"line {line} has '{cell.strip()}'"
            elif "," in cell and _number(cell) is not None:
                settled = True
        yield _Row(line, cells[0].strip(), rest)
    if doubtful and not settled:
        raise SymnefError(
            f"{doubtful}, where the comma may mark decimals or thousands; "
            "save it with decimal points and no thousands separator"
        )


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None


def _require_number(cell: str, line: int, column: int) -> float:
    if (number := _number(cell)) is not None:
        return number
    place = f"line {line}, column {column}"
    if cell.strip().lower() in _MISSING:
        raise SymnefError(f"{place} is missing; give every entry, with 0 on the diagonal")
    raise SymnefError(f"{place} is {cell.strip()[:40]!r}, which is not a plain number")
