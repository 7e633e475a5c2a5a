"""A longtable in which nothing runs off the page.

A narrow table keeps its natural width. Otherwise wide columns share the line, and TeX breaks their
cells. A longtable cannot break a row across pages, so a long cell continues in further rows.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, zip_longest

from symnef.render.cell_math import plain, written
from symnef.render.content import (
    Cell,
    Column,
    Content,
    Display,
    Note,
    Theorem,
    blocks,
    first_rows,
    is_verbatim,
    parts,
)
from symnef.render.latex_math import UNBROKEN, Latex
from symnef.render.latex_text import breakable, typewritten
from symnef.render.latex_width import width

PACKAGES = r"\usepackage{amsmath,booktabs,longtable}"

# In ems: the narrowest line of the standard classes, that of `_DOCUMENT`, and the columns' gap.
_LINE, _DOCUMENT_LINE, _GAP = 32.0, 44.0, 1.2
_LINES_IN_A_ROW, _SOURCE_PER_EM = 12, 3
_LEAST, _WIDEST_FRACTION = 5.0, 28

_DOCUMENT = rf"""\documentclass{{article}}
{PACKAGES}
% Margins of one inch.
\setlength{{\textwidth}}{{\dimexpr\paperwidth-2in}}
\setlength{{\textheight}}{{\dimexpr\paperheight-2in}}
\setlength{{\oddsidemargin}}{{0pt}}
\setlength{{\topmargin}}{{\dimexpr-\headheight-\headsep}}
\begin{{document}}
"""
_SETUP = r"""\begingroup
\providecommand{\mathbb}{\mathbf}
\setlength{\LTcapwidth}{\linewidth}
\setlength{\emergencystretch}{\linewidth}
"""
# Lines break at a plus or minus sign if they can, and inside a term only if they must.
_WRAPPING = r"""\LTchunksize=10
\binoppenalty=0
\hyphenpenalty=200
\def\allowbreak{\penalty200 }
\def\wrapped{\raggedright\lineskiplimit=3pt\lineskip=3pt\hspace{0pt}}
"""

_notation = cache(Latex)


@dataclass(frozen=True)
class _Place:
    """A column's entry in the preamble, the start of each cell, and the ems that it has."""

    specifier: str
    start: str = ""
    room: float = 0


def write(sheet: Content, standalone: bool = False, label: str | None = None) -> Iterator[str]:
    yield _DOCUMENT if standalone else f"% Needs {PACKAGES}\n"
    yield _SETUP
    yield from _table(sheet, label, _DOCUMENT_LINE if standalone else _LINE)
    yield from map(_note, sheet.each_note())
    yield "\\endgroup\n"
    if standalone:
        yield "\\end{document}\n"


def _table(sheet: Content, label: str | None, line: float) -> Iterator[str]:
    columns, rows = sheet.columns, sheet.each_row()
    if sheet.is_values:
        columns, rows = [Column(None)], ([equation] for equation in sheet.each_equation())
    lines = ((row, [_latex(cell) for cell in row]) for row in rows)
    first, is_all = first_rows(lines, lambda pair: 10 * sum(map(len, pair[1])))
    widest = [
        max(
            [
                _latex(c.title),
                _latex(None if is_all else c.widest),
                *(latex[n] for _, latex in first),
            ],
            key=_width,
        )
        for n, c in enumerate(columns)
    ]
    places = _places(columns, widest, is_all, line)
    is_wrapped = any(place.start for place in places)

    def row_of(cells: Sequence[Cell]) -> str:
        return _row(cells, places)

    if is_wrapped:
        yield _WRAPPING
    yield f"\\begin{{longtable}}{{@{{}}{''.join(place.specifier for place in places)}@{{}}}}\n"
    caption = ""
    if sheet.caption is not None or label is not None:
        key = "" if label is None else rf"\label{{{label}}}"
        words = _latex(sheet.caption, _notation(_LINE / 2), "")
        caption = f"\\caption{{{words}}}{key}\\\\\n"
    if sheet.is_values:
        yield caption
    else:
        head = f"\\toprule\n{row_of([column.title for column in columns])}\\midrule\n"
        if not is_wrapped:  # the head learns the columns' widths in the first run
            caption += " & ".join(widest).replace("\n", " ") + " \\kill\n"
        yield f"{caption}{head}\\endfirsthead\n{head}\\endhead\n\\bottomrule\n\\endfoot\n"
    for n, row in enumerate(chain((row for row, _ in first), rows)):
        yield ("\\addlinespace\n" if n else "") + row_of(row)
    yield "\\end{longtable}\n"
    if sheet.caption is None and label is None:  # or the paper's numbers would have a gap
        yield "\\addtocounter{table}{-1}\n"


def _places(
    columns: Sequence[Column], widest: list[str], is_all: bool, line: float
) -> list[_Place]:
    """Narrow columns get the width that they need, and the others share what is left."""
    needs = [
        _width(latex) if is_all or column.widest is not None else max(_width(latex), line)
        for column, latex in zip(columns, widest, strict=True)
    ]
    free = line - _GAP * (len(columns) - 1)
    if is_all and sum(needs) <= free:
        return [_Place(column.align[0]) for column in columns]
    fixed = {}
    for n in sorted(range(len(columns)), key=needs.__getitem__)[:-1]:
        if needs[n] <= free / (len(columns) - len(fixed)):
            fixed[n] = round(needs[n] + 0.05, 1)
            free -= fixed[n]
    weights = {n: min(need, 3 * line) ** 0.5 for n, need in enumerate(needs) if n not in fixed}
    # Columns that share first get room for their titles, and for a group of digits.
    least = {
        n: round(max([_LEAST, *map(_width, _latex(columns[n].title).split("\n"))]), 1)
        for n in (weights if len(weights) > 1 else ())
    }
    free -= sum(least.values())
    taken = sum([*fixed.values(), *least.values()])
    rest = rf"\dimexpr\linewidth-{taken:.1f}em-{2 * len(columns) - 2}\tabcolsep\relax"
    places = []
    for n, column in enumerate(columns):
        if n in fixed:
            start = r"\wrapped\raggedleft " if column.align == "right" else r"\wrapped "
            places.append(_Place(f"p{{{fixed[n]}em}}", start, fixed[n] + 2))
        else:
            share = int(1000 * weights[n] / sum(weights.values())) / 1000
            size = rf"\dimexpr{least[n]}em+{share}{rest}\relax" if least else rest
            places.append(_Place(f"p{{{size}}}", r"\wrapped ", least.get(n, 0) + share * free))
    return places


def _width(latex: str) -> float:
    """In ems. What is far longer than a line need not be measured."""
    return len(latex) / 4 if len(latex) > 2000 else width(latex, True) + latex.count("\n") / 3


def _row(cells: Sequence[Cell], places: Sequence[_Place]) -> str:
    pieces = [_pieces(cell, place) for cell, place in zip(cells, places, strict=True)]
    end = " \\tabularnewline\n" if any(place.start for place in places) else " \\\\\n"
    return "\\addlinespace[2pt]\n".join(
        " & ".join(line) + end for line in zip_longest(*pieces, fillvalue="")
    )


def _pieces(cell: Cell, place: _Place) -> list[str]:
    """The cell, cut into pieces that each fill a few lines."""
    if not place.start:
        return [_latex(cell).replace("\n", " ")]
    notation = _notation(max(int(min(0.85 * place.room, _WIDEST_FRACTION)), 2))
    most = int(_LINES_IN_A_ROW * place.room * _SOURCE_PER_EM)
    pieces = [""]
    for part in parts(cell):
        is_text = isinstance(part, str)
        source = breakable(part) if is_text else written(part, notation)
        for n, cut in enumerate(_cuts(source, most)):
            if n or len(pieces[-1]) > most:
                pieces.append("")
            sign = "{}" if n and cut[0] in "+-" else ""
            pieces[-1] += cut if is_text else _formula(sign + cut)
    return [place.start + _one_paragraph(piece) if piece else "" for piece in pieces]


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


def _formula(latex: str, style: str = r"\displaystyle ") -> str:
    return f"${style}{latex}$" if r"\frac" in latex else f"${latex}$"


def _latex(cell: Cell, notation: Latex = UNBROKEN, style: str = r"\displaystyle ") -> str:
    return _one_paragraph(
        "".join(
            breakable(part) if isinstance(part, str) else _formula(written(part, notation), style)
            for part in parts(cell)
        )
    )


def _one_paragraph(latex: str) -> str:
    return re.sub(r"\n\n+", "\n", latex) if "\n\n" in latex else latex


def _prose(cell: Cell) -> str:
    def block(part: Cell) -> str:
        latex = _latex(part, _notation(_WIDEST_FRACTION))
        shape = "centering" if isinstance(part, Display) else "raggedright"
        return f"{{\\{shape}\\noindent\n{latex}\\par}}\n"

    return "".join(map(block, blocks(cell)))


def _note(note: Note) -> str:
    if isinstance(note, Theorem):
        name = None if note.name is None else (" (", note.name, ")")
        return "".join(map(_prose, [("Lemma", name, ". ", note.statement), "Proof.", *note.proof]))
    if not is_verbatim(note):
        return _prose(note)
    text = plain(note)
    lines = (
        f"\\noindent\\hangindent=2.5em\\mbox{{}}{typewritten(line)}\\par\n"
        for line in text.expandtabs().splitlines()
    )
    return f"\\smallskip\n{{\\ttfamily\\small\\raggedright\n{''.join(lines)}}}\\smallskip\n"
