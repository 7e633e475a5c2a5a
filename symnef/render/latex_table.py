"""A table that fits wherever it is put.

The rows are written once, between macros that TeX defines when it sees the place:

- across a page, they make a longtable, which repeats its head;
- in a column, a float or a slide, each row is a tabular, so that columns can break between rows;
- where the columns cannot stand side by side even in small type, each row is a paragraph.

No row can break, so a long cell continues in further rows. The macros take no arguments, since a
slide cannot hold a `#`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from symnef.render.content import Cell, Column, Content, first_rows
from symnef.render.latex_cells import ems, inline, pieces, unbreakable

# In ems: the gap between columns, and the least and the most that a column that wraps asks for.
_GAP, _LEAST, _MOST = 1.0, 8.0, 60.0
# Small mathematics is wider than its share of the text's em.
_MARGIN = 1.07
# The characters of source in one row, for each em of the column and at least.
_SOURCE_PER_EM, _SOURCE = 30, 400

# In a box, in a column, or in revtex, whose own longtable overfills pages.
_IF_NO_LONGTABLE = (
    r"\ifdim\ifinner0pt\else\ifcsname pagegrid@col\endcsname0pt\else\linewidth\fi\fi<\textwidth"
)
_LONGTABLE = r"""  \def\nefbegin{\LTchunksize=10 \LTcapwidth=\linewidth
    \begin{longtable}{<columns>}
    <caption>\nefhead\endfirsthead\nefhead\endhead\bottomrule\endfoot}
  \def\nefrow{\tabularnewline\addlinespace}\def\nefmore{\tabularnewline\addlinespace[2pt]}
  \def\nefend{\tabularnewline\end{longtable}<uncount>}
"""
# Without the empty rule, a slide would not count the depth of its last row.
_TABULARS = r"""  \def\nefopen{\noindent\begin{tabular}{<columns>}}
  \def\nefbegin{\nefabove\centering\nefopen\nefhead}
  \def\nefclose{\end{tabular}\par\hrule height0pt\relax}
  \def\nefrow{\nefclose\vskip\defaultaddspace\nefopen}\def\nefmore{\nefclose\vskip2pt\nefopen}
  \def\nefend{\tabularnewline\bottomrule\nefclose\nefbelow}
"""
_PARAGRAPHS = r"""  \def\nefbegin{\nefabove\nefrule\nobreak\smallskip
    \nefragged\leftskip=1em\parindent=-1em}
  \def\nefrule{{\parindent=0pt\leftskip=0pt\nointerlineskip\rule{\linewidth}{\heavyrulewidth}\par}}
  \def\nefrow{\par\medskip}\def\nefmore{}\def\nefnext{}
  \def\nefend{\par\nobreak\smallskip\nefrule\nefbelow}
"""
_CAPTION = r"""\centering\noindent\parbox[b]{\linewidth}{%
  \expandafter\def\csname @captype\endcsname{table}\nefcaption}\par\nobreak\smallskip"""


@dataclass(frozen=True)
class _Place:
    """A column: the ems that it must have, its share of the rest, and the macro of its cells."""

    column: Column
    least: float
    share: float
    macro: str

    @property
    def specifier(self) -> str:
        if not self.share:
            return f"p{{{self.least:.1f}em}}"
        return rf"p{{\dimexpr{self.least:.1f}em+{self.share}\dimexpr\neffree\relax\relax}}"


def table(sheet: Content, caption: str, line: float) -> Iterator[str]:
    """The table under the commands `caption`, if any, for a line of at least `line` ems."""
    rows = sheet.each_row()
    sample = ((row, [inline(cell) for cell in row]) for row in rows)
    first, is_all = first_rows(sample, lambda pair: 10 * sum(map(len, pair[1])))
    needs = [
        _need(column, [latex[n] for _, latex in first], is_all)
        for n, column in enumerate(sheet.columns)
    ]
    floors = [
        _floor([column.title, *(row[n] for row, latex in first if len(latex[n]) < _SOURCE)])
        if needs[n] > _LEAST
        else needs[n]
        for n, column in enumerate(sheet.columns)
    ]
    places = _places(sheet.columns, needs, list(map(min, floors, needs)))
    gaps = _GAP * (len(places) - 1)
    least = gaps + sum(place.least for place in places)
    is_wide, free = least > line, max(line - least, 0)
    tab = " \\nefnext " if is_wide else " & "

    def row_of(cells: Sequence[Cell]) -> str:
        return _row(cells, places, free, tab)

    yield "\\par\\begingroup\n"
    if caption:
        yield f"\\def\\nefcaption{{{caption}}}\n"
    yield f"\\def\\nefabove{{\\addvspace{{\\medskipamount}}{_CAPTION if caption else ''}}}\n"
    yield "\\def\\nefbelow{\\ifinner\\smallskip\\else\\bigskip\\fi}\n"
    yield f"\\def\\nefhead{{\\toprule\n{row_of([c.title for c in sheet.columns])}"
    yield " \\tabularnewline\\midrule}\n"
    columns = _as_columns(places, bool(caption), least, gaps + sum(needs))
    yield _either(columns, places, least) if is_wide else columns
    yield "\\nefbegin\n"
    for n, row in enumerate(chain((row for row, _ in first), rows)):
        yield ("\\nefrow\n" if n else "") + row_of(row) + "\n"
    yield "\\nefend\n\\endgroup\n"


def _need(column: Column, sample: list[str], is_all: bool) -> float:
    if not is_all and column.widest is None:
        return _MOST
    cells = [inline(column.title), inline(None if is_all else column.widest), *sample]
    return min(round(_MARGIN * max(map(ems, cells)) + 0.1, 1), _MOST)


def _floor(cells: Sequence[Cell]) -> float:
    """The least width of a column that wraps. Notation that is spelt out may not break as asked."""
    return round(max(_LEAST, *(unbreakable(cell, _LEAST) for cell in cells)), 1)


def _places(columns: Sequence[Column], needs: list[float], floors: list[float]) -> list[_Place]:
    """Narrow columns get the width that they need, and the others share what is left."""
    wanted = sum(needs) - sum(floors)
    return [
        _Place(
            column,
            floor,
            int(1000 * (need - floor) / wanted) / 1000 if need > floor else 0,
            "\\nef" + "".join(chr(ord("A") + int(digit)) for digit in str(n)),
        )
        for n, (column, need, floor) in enumerate(zip(columns, needs, floors, strict=True))
    ]


def _as_columns(places: Sequence[_Place], has_caption: bool, least: float, natural: float) -> str:
    lines = [f"\\tabcolsep={_GAP / 2}em\n"]
    if any(place.share for place in places):
        whole = rf"\ifdim\linewidth<{natural:.1f}em \linewidth\else{natural:.1f}em\fi"
        lines.append(f"\\edef\\neffree{{\\the\\dimexpr{whole}-{least:.1f}em\\relax}}\n")
    for place in places:
        side = r"\raggedleft" if place.column.align == "right" else ""
        lines.append(f"\\def{place.macro}{{\\nefragged{side}\\hspace{{0pt}}}}\n")
    choice = f"{_IF_NO_LONGTABLE}\n{_TABULARS}\\else\n{_LONGTABLE}\\fi\n"
    for name, latex in {
        "<columns>": f"@{{}}{''.join(place.specifier for place in places)}@{{}}",
        "<caption>": r"\nefcaption\tabularnewline" if has_caption else "",
        # Or the paper's numbers would have a gap.
        "<uncount>": "" if has_caption else r"\addtocounter{table}{-1}",
    }.items():
        choice = choice.replace(name, latex)
    return "".join(lines) + choice


def _either(columns: str, places: Sequence[_Place], least: float) -> str:
    """The columns, in small type if they need it, or else paragraphs."""
    titles = []
    for n, place in enumerate(places):
        is_apart = place.share or places[n - 1].share
        start = r"\par" if is_apart else r"\ifhmode\unskip; \fi"
        title = inline(place.column.title, _LEAST)
        titles.append(f"  \\def{place.macro}{{{start}\\leavevmode\\textit{{{title}}}: }}\n")
    return (
        f"{{\\footnotesize\\expandafter}}\\ifdim\\linewidth<{least:.1f}em\n"
        f"{_PARAGRAPHS}{''.join(titles)}\\else\n"
        f"\\ifdim\\linewidth<{least:.1f}em \\footnotesize\\fi\n"
        f"\\def\\nefnext{{&}}\n{columns}\\fi\n"
    )


def _row(cells: Sequence[Cell], places: Sequence[_Place], free: float, tab: str) -> str:
    written = []
    for n, (cell, place) in enumerate(zip(cells, places, strict=True)):
        # A narrow column was measured, and has room to spare.
        line = place.least + place.share * free if place.least >= _LEAST else place.least + 2
        found = pieces(cell, line, max(int(_SOURCE_PER_EM * line), _SOURCE))
        more = f"\n\\nefmore{tab * n or ' '}\\nefragged "
        written.append(f"{place.macro} {more.join(found)}" if any(found) else "")
    return tab.join(written)
