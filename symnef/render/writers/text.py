"""Plain text in aligned columns. Mathematics stays on one line, so that it can be copied."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from textwrap import TextWrapper

from symnef.render.cell_math import plain, plain_note
from symnef.render.content import Cell, Column, Content, first_rows

# A longer cell pushes the rest of its own row to the right, and leaves the other rows alone.
_WIDEST_COLUMN = 72


def write(sheet: Content) -> Iterator[str]:
    if sheet.caption is not None:
        yield f"{plain(sheet.caption)}\n\n"
    if sheet.is_values:
        yield from (f"{plain(equation)}\n" for equation in sheet.each_equation())
    else:
        yield from _table(sheet)
    after_block = True
    for note in map(plain_note, sheet.each_note()):
        is_block = "\n" in note
        yield "\n" * (after_block or is_block) + note.rstrip("\n") + "\n"
        after_block = is_block


def _table(sheet: Content) -> Iterator[str]:
    columns = sheet.columns
    titles = [column.title for column in columns]
    rows = (_lines(row, columns) for row in chain([titles], sheet.each_row()))
    first, _ = first_rows(rows, lambda row: sum(len(line) for cell in row for line in cell))
    widths = []
    for n, column in enumerate(columns):
        lengths = [len(line) for row in first for line in row[n]]
        most = max(column.wrap or 0, _WIDEST_COLUMN)
        widths.append(max([len(plain(column.widest)), *(n for n in lengths if n <= most)]))
    for row in chain(first, rows):
        for line in zip_longest(*row, fillvalue=""):
            cells = (
                text.rjust(width) if column.align == "right" else text.ljust(width)
                for text, width, column in zip(line, widths, columns, strict=True)
            )
            yield "  ".join(cells).rstrip() + "\n"


def _lines(row: Sequence[Cell], columns: Sequence[Column]) -> list[list[str]]:
    cells = []
    for cell, column in zip(row, columns, strict=True):
        text = plain(cell)
        lines = text.expandtabs().splitlines() if isinstance(cell, (str, tuple)) else [text]
        if column.wrap:
            wrapper = TextWrapper(column.wrap, break_long_words=False, break_on_hyphens=False)
            lines = [piece for line in lines for piece in wrapper.wrap(line)]
        cells.append(lines or [""])
    return cells
