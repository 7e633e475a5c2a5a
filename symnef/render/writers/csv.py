"""The header and the rows as CSV, in which no cell is a formula to a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain

from symnef.render.cell_math import plain
from symnef.render.content import Cell, Content, parts

_FORMULA = re.compile(r"\s*[-+=@]|[\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(/[0-9]+|(\.[0-9]*)?(e[-+]?[0-9]+)?)")


def write(sheet: Content) -> Iterator[str]:
    for row in chain([[column.title for column in sheet.columns]], sheet.each_row()):
        line = io.StringIO()
        csv.writer(line).writerow(map(_field, row))
        yield line.getvalue().removesuffix("\r\n") + "\n"


def _field(cell: Cell) -> str:
    is_text = any(isinstance(part, str) for part in parts(cell))
    field = plain(cell, strict=not is_text)
    if not _FORMULA.match(field) or _NEGATIVE_NUMBER.fullmatch(field):
        return field
    # In brackets, mathematics keeps its value.
    return f"'{field}" if is_text else f"({field})"
