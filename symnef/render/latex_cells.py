"""Cells as running LaTeX, for lines whose width only TeX will know.

TeX breaks the lines, but what cannot break, such as a fraction, must fit the narrowest of them.
So a formula that would lose its shape there comes in several forms, and TeX chooses.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from symnef.render.cell_math import written
from symnef.render.content import Cell, Mathematics, parts
from symnef.render.latex_math import UNBROKEN, Latex, without_breaks
from symnef.render.latex_text import breakable
from symnef.render.latex_width import widest_run, width

# Lines break at a plus or minus sign if they can, and inside a term only if they must.
BREAKING = r"""\emergencystretch=\linewidth \let\sloppy\relax \parskip=0pt
\binoppenalty=0 \relpenalty=0 \hyphenpenalty=200 \def\allowbreak{\penalty200 }
\def\nefragged{\raggedright\lineskiplimit=3pt\lineskip=3pt\relax}
"""

# In ems, the rooms of a formula's other forms, and the most; the part of a line that is its room.
_ROOMS, _WIDEST, _FILL = (16, 24), 28, 0.85
DISPLAY = r"\displaystyle "
_TALL = re.compile(r"\\(frac|binom|sum|prod|int|lim)(?![A-Za-z])")

_notation = cache(Latex)


def inline(cell: Cell, line: float | None = None, style: str = DISPLAY) -> str:
    """The cell in one form, for a line of at least `line` ems, or else with formulas unbroken."""
    notation = UNBROKEN if line is None else _notation(_room(line))
    return _one_paragraph(
        "".join(
            breakable(part) if isinstance(part, str) else _formula(written(part, notation), style)
            for part in parts(cell)
        )
    )


def ems(latex: str) -> float:
    """The width of what `inline` wrote. What is far longer than a line need not be measured."""
    return len(latex) / 4 if len(latex) > 2000 else width(latex, True) + latex.count("\n") / 3


def unbreakable(cell: Cell, line: float) -> float:
    """The ems of the widest piece of the cell's formulas that stays whole on this line."""
    notation = _notation(_room(line))
    formulas = (written(part, notation) for part in parts(cell) if not isinstance(part, str))
    return max(map(widest_run, formulas), default=0)


def pieces(cell: Cell, line: float, most: int, style: str = DISPLAY) -> list[str]:
    """The cell for a line of at least `line` ems, in pieces of about `most` characters."""
    room, found, size = _room(line), [""], 0
    for part in parts(cell):
        is_text = isinstance(part, str)
        source = breakable(part) if is_text else written(part, _notation(room))
        for n, cut in enumerate(_cuts(source, most)):
            if n or size > most:
                found.append("")
                size = 0
            size += len(cut)
            if is_text:
                found[-1] += cut
            elif room < len(source) <= most:
                found[-1] += _forms(part, source, room, style)
            else:
                found[-1] += _formula("{}" * bool(n and cut[0] in "+-") + cut, style)
    return list(map(_one_paragraph, found))


def _room(line: float) -> int:
    return max(int(min(_FILL * line, _WIDEST)), 2)


def _forms(value: Mathematics, source: str, room: int, style: str) -> str:
    latex = _formula(source, style)
    for wider in _ROOMS if width(source) > room else ():
        if wider > room and _shape(other := written(value, _notation(wider))) != _shape(source):
            test = rf"\ifdim\linewidth<{wider / _FILL:.0f}em"
            latex, source = f"{test}{{}}{latex}\\else\n{_formula(other, style)}\\fi{{}}", other
    return latex


def _shape(source: str) -> str:
    return without_breaks(source).replace(" ", "")


def _cuts(source: str, most: int) -> Iterator[str]:
    """The source in pieces of up to about `most` characters, cut before a term where possible."""
    start = 0
    while len(source) - start > most:
        low, high = start + most // 2, start + most
        end = max(source.rfind("\n+", low, high), source.rfind("\n-", low, high))
        if end < 0 and (end := source.find("\n", high)) < 0:
            break
        yield source[start:end]
        start = end + 1
    if source[start:]:
        yield source[start:]


def _formula(latex: str, style: str) -> str:
    return f"${style}{latex}$" if _TALL.search(latex) else f"${latex}$"


def _one_paragraph(latex: str) -> str:
    return re.sub(r"\n\n+", "\n", latex) if "\n\n" in latex else latex
