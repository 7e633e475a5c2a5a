"""A pipe table with mathematics between dollar signs, for GitHub or for a notebook.

GitHub reads a formula as Markdown first, which takes the backslash from `\\,` and makes emphasis of
`}_{`. So a formula that this could change gets GitHub's form with backticks, which notebooks lack.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from symnef.render.cell_math import plain, written
from symnef.render.content import (
    Cell,
    Content,
    Display,
    Note,
    Theorem,
    blocks,
    is_verbatim,
    parts,
)
from symnef.render.latex_math import UNBROKEN
from symnef.render.notebook import formula

_MARKUP = re.compile(r"[\\`*_\[\]<>|$&~]")
_BLOCK_START = re.compile(r"^\s*(\d*)([-+#=]|(?<=\d)[.)](?= |$))")
_FRAGILE = re.compile(r"\\[^A-Za-z ]|[*<>&~\[\]]|(?<![A-Za-z0-9])_")


def write(sheet: Content, notebook: bool = False) -> Iterator[str]:
    markdown = _Markdown(notebook)
    if sheet.caption is not None:
        yield f"{markdown.paragraph(sheet.caption)}\n\n"
    if sheet.is_values:
        yield "\n\n".join(map(markdown.paragraph, sheet.each_equation())) + "\n"
    else:
        yield _row(markdown.inline(column.title) for column in sheet.columns)
        yield _row("--:" if column.align == "right" else ":--" for column in sheet.columns)
        yield from (_row(map(markdown.inline, row)) for row in sheet.each_row())
    for note in sheet.each_note():
        yield from (f"\n{block}\n" for block in markdown.note(note))


@dataclass(frozen=True)
class _Markdown:
    notebook: bool

    def note(self, note: Note) -> Iterator[str]:
        if isinstance(note, Theorem):
            name = "" if note.name is None else f" ({self.inline(note.name)})"
            yield from self._prose(note.statement, f"**Lemma**{name}. ")
            for n, step in enumerate(note.proof, 1):
                yield from self._prose(
                    step, "*Proof.* " * (n == 1) + f"{n}\\. " * (len(note.proof) > 1)
                )
        elif is_verbatim(note):
            text = plain(note)
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            yield f"{fence}\n{text.rstrip()}\n{fence}"
        else:
            yield from self._prose(note)

    def _prose(self, cell: Cell, start: str = "") -> Iterator[str]:
        for block in blocks(cell):
            if isinstance(block, Display):
                yield from [start.rstrip()] * bool(start)
                latex = formula(block.cell)
                yield f"$${latex}$$" if self.notebook else f"```math\n{latex}\n```"
            else:
                yield start + self.paragraph(block)
            start = ""

    def paragraph(self, cell: Cell) -> str:
        return _BLOCK_START.sub(r"\1\\\2", self.inline(cell).lstrip())

    def inline(self, cell: Cell) -> str:
        # Formulas side by side are one formula: two dollar signs would start a display.
        runs: list[tuple[bool, str]] = []
        for part in parts(cell):
            is_text = isinstance(part, str)
            source = part if is_text else written(part, UNBROKEN)
            if runs and runs[-1][0] == is_text:
                source = runs.pop()[1] + " " * (not is_text) + source
            if source:
                runs.append((is_text, source))
        around = [" ", *(source for _, source in runs), " "]
        return "".join(
            _text(source) if is_text else self._formula(source, around[n][-1], around[n + 2][0])
            for n, (is_text, source) in enumerate(runs)
        )

    def _formula(self, latex: str, before: str, after: str) -> str:
        latex = latex.replace(r"\|", r"\Vert ").replace("|", r"\vert ").strip()
        if latex.replace(".", "", 1).isdigit():
            return latex
        is_safe = before == " " and after in " .,;:" and not _FRAGILE.search(latex)
        return f"${latex}$" if is_safe or self.notebook else f"$`{latex}`$"


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |\n"


def _text(text: str) -> str:
    return re.sub(r"\r\n?|\n", "<br>", _MARKUP.sub(r"\\\g<0>", text))
