"""A fragment in which nothing runs off the page, whatever the class and the place."""

from __future__ import annotations

from collections.abc import Iterator

from symnef.render.content import Content
from symnef.render.latex_cells import BREAKING, inline
from symnef.render.latex_prose import equations, note
from symnef.render.latex_table import table

PACKAGES = r"\usepackage{amsmath,booktabs,longtable}"

# In ems: the narrowest line of the usual classes, in two columns at 12pt, and that of `_DOCUMENT`.
_LINE, _DOCUMENT_LINE = 19.0, 44.0

_DOCUMENT = rf"""\documentclass{{article}}
{PACKAGES}
% Margins of one inch.
\setlength{{\textwidth}}{{\dimexpr\paperwidth-2in}}
\setlength{{\textheight}}{{\dimexpr\paperheight-2in}}
\setlength{{\oddsidemargin}}{{0pt}}
\setlength{{\topmargin}}{{\dimexpr-\headheight-\headsep}}
\begin{{document}}
"""
# In a float, a \label after the fragment is the table's, although the caption was in a group.
_FOR_A_LATER_LABEL = r"""\ifinner\ifcsname @captype\endcsname
  \expandafter\edef\csname @currentlabel\endcsname{\thetable}\fi\fi
"""


def write(
    sheet: Content,
    standalone: bool = False,
    label: str | None = None,
    caption_tex: str | None = None,
) -> Iterator[str]:
    line = _DOCUMENT_LINE if standalone else _LINE
    words = caption_tex or inline(sheet.caption, 0.7 * line, style="")
    is_numbered = not sheet.is_values and bool(words or label)
    yield _DOCUMENT if standalone else f"% Needs {PACKAGES}\n"
    yield f"\\begingroup\n\\providecommand{{\\mathbb}}{{\\mathbf}}\n{BREAKING}"
    if sheet.is_values:
        if words:
            yield f"\\par\\noindent\n{words}\n"
        yield equations(list(sheet.each_row()), label, line)
    else:
        key = "" if label is None else rf"\label{{{label}}}"
        yield from table(sheet, rf"\caption{{{words}}}{key}" if is_numbered else "", line)
    yield from (note(content, line) for content in sheet.each_note())
    yield "\\endgroup\n"
    if standalone:
        yield "\\end{document}\n"
    elif is_numbered:
        yield _FOR_A_LATER_LABEL
