"""A pipe table with mathematics between dollar signs, as GitHub, Jupyter and pandoc read it."""

import re
from collections.abc import Iterable, Iterator

from symnef.render.cell_math import plain, written
from symnef.render.content import Cell, Content, Mathematics, Theorem, blocks, is_verbatim, parts
from symnef.render.latex_math import UNBROKEN

_MARKUP = re.compile(r"[\\`*_\[\]<>|$&~]")
_BLOCK_START = re.compile(r"^\s*(\d*)([-+#=]|(?<=\d)[.)](?= |$))")


def write(sheet: Content) -> Iterator[str]:
    if sheet.caption is not None:
        yield f"{_paragraph(sheet.caption)}\n\n"
    if sheet.is_values:
        yield "\n\n".join(map(_paragraph, sheet.each_equation())) + "\n"
    else:
        yield _row(_inline(column.title) for column in sheet.columns)
        yield _row("--:" if column.align == "right" else ":--" for column in sheet.columns)
        yield from (_row(map(_inline, row)) for row in sheet.each_row())
    for note in sheet.each_note():
        if isinstance(note, Theorem):
            name = "" if note.name is None else f" ({_inline(note.name)})"
            yield f"\n**Lemma{name}.** {_prose(note.statement)}\n\n*Proof.*\n"
            yield from (f"\n{_prose(step)}\n" for step in note.proof)
        elif is_verbatim(note):
            text = plain(note)
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            yield f"\n{fence}\n{text.rstrip()}\n{fence}\n"
        else:
            yield f"\n{_prose(note)}\n"


def _prose(cell: Cell) -> str:
    return "\n\n".join(map(_paragraph, blocks(cell)))


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |\n"


def _paragraph(cell: Cell) -> str:
    return _BLOCK_START.sub(r"\1\\\2", _inline(cell).lstrip())


def _inline(cell: Cell) -> str:
    return "".join(_text(p) if isinstance(p, str) else _mathematics(p) for p in parts(cell))


def _text(text: str) -> str:
    return re.sub(r"\r\n?|\n", "<br>", _MARKUP.sub(r"\\\g<0>", text))


def _mathematics(value: Mathematics) -> str:
    latex = written(value, UNBROKEN).replace(r"\|", r"\Vert ").replace("|", r"\vert ").strip()
    return latex if latex.replace(".", "", 1).isdigit() else f"${latex}$"
