"""The cells of delimited text, and the numbers in them, as programs and people spell them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from symnef.runtime.errors import SymnefError
from symnef.runtime.progress import tracked

# A line's number in its file, and its cells.
Row = tuple[int, list[str]]

# A line is read up to this length, far above that of any matrix that fits in memory.
LONGEST_LINE = 2**23
HEAD_LINES = 24
# Reading goes on for this many rows too many, so that most messages can give the whole shape.
SPARE_ROWS = 1000

_QUOTED = re.compile(r'"[^"]*"')
_COMMENT = re.compile(r"\s*(%|#(?!N/A|[A-Z/0]+[!?])|sep=.\s*$)")  # but not a spreadsheet's #DIV/0!
_THOUSANDS = re.compile(r"\s*[-+−]?[1-9]\d{0,2}[,.]\d{3}\s*")
_MISSING = {"", "na", "n/a", "#n/a", "<na>", "null", "none", "missing"}
_SPELLINGS = str.maketrans(",−–dD", ".--ee")  # D is Fortran's exponent


def split(lines: Iterable[str]) -> Iterator[Row]:
    """The cells of each line that has any, without the empty ones at its end.

    >>> list(split(["# a comment", "a;1,5;", "", "b;2;"]))
    [(2, ['a', '1,5']), (4, ['b', '2'])]
    """
    numbered = ((n, line) for n, line in enumerate(lines, 1) if line.strip(" \t\r\n,;"))
    numbered = ((n, line) for n, line in numbered if not _COMMENT.match(line))
    head = list(islice(numbered, HEAD_LINES))
    delimiter = _delimiter([line[:1000] for _, line in head])
    for n, line in tracked(chain(head, numbered), "lines"):
        line = " ".join(line.split()) if delimiter == " " else line
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield n, cells


def _delimiter(head: list[str]) -> str:
    """Titles and names may hold any character, so lines vote, and those with numbers count most."""
    votes: Counter[str] = Counter()
    for line in reversed(head):
        bare = _QUOTED.sub("0", line).strip()
        mark = next((mark for mark in "\t;|," if mark in bare), " ")
        if mark == "," and re.search(r"\d +[-+]?\d", bare):  # R's write.table(dec = ",")
            mark = " "
        votes[mark] += 1 + sum(number(cell) is not None for cell in bare.split(mark))
    return max(votes, key=votes.__getitem__, default=" ")


def number(cell: str, marks: dict[str, str] | None = None, line: int = 0) -> float | None:
    """The number in a cell, if it is one. A comma is a decimal mark.

    `marks` collects where each kind of mark was first seen, for `require_settled`.

    >>> number("+0.07"), number("−0,75"), number("1.5D-01"), number("1.5x")
    (0.07, -0.75, 0.15, None)
    """
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        try:
            value = float(cell.translate(_SPELLINGS))
        except ValueError:
            return None
    if marks is not None and (mark := "," if "," in cell else ".") in cell:
        kind = f"{mark}?" if len(cell) < 16 and _THOUSANDS.fullmatch(cell) else mark
        if kind not in marks:
            marks[kind] = f"line {line} has '{cell.strip()}'"
    return value


def require_settled(marks: dict[str, str]) -> None:
    """Refuse a mark that may group thousands: that of 1,234 or, beside a 0,5, that of 1.234."""
    if ",?" in marks and "," not in marks:
        cause = f"{marks[',?']}, where the comma may mark decimals or thousands"
    elif "," in marks and ".?" in marks:
        cause = f"{marks[',']} and {marks['.?']}, where the point may mark decimals or thousands"
    else:
        return
    raise SymnefError(f"{cause}; save it with decimal points and no thousands separator")


def is_missing(cell: str) -> bool:
    """Whether a cell says that it has no value."""
    return cell.strip().lower() in _MISSING
