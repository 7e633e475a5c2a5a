"""A sheet's columns and rows as one formula, for displays that know only LaTeX's math mode."""

import re
from collections.abc import Callable

from symnef.render.cell_math import written
from symnef.render.content import Cell, Content, parts
from symnef.render.latex_math import UNBROKEN


def array(sheet: Content) -> str:
    r"""An `array` environment that MathJax and KaTeX read.

    >>> from symnef.render.content import Column
    >>> array(Content([Column("k", "right")], [[1], [2]], {}))
    '\\begin{array}{r} \\text{k} \\\\ \\hline 1 \\\\[1ex] 2 \\end{array}'
    """
    alignment = "".join(column.align[0] for column in sheet.columns)
    head = " & ".join(formula(column.title) for column in sheet.columns)
    body = r" \\[1ex] ".join(" & ".join(map(formula, row)) for row in sheet.each_row())
    return rf"\begin{{array}}{{{alignment}}} {head} \\ \hline {body} \end{{array}}"


def formula(cell: Cell, text: Callable[[str], str] | None = None) -> str:
    """A cell as one formula. `text` writes its words, if not for MathJax and KaTeX."""
    text = text or _text
    return " ".join(text(p) if isinstance(p, str) else written(p, UNBROKEN) for p in parts(cell))


def _text(text: str) -> str:
    # These displays know no escapes inside \text, so special characters stand outside it.
    pieces = re.findall(r"[#$%&_{}\\^~]|[^#$%&_{}\\^~]+", text)
    special = {"\\": r"\backslash ", "^": r"\hat{\ }", "~": r"\sim "}
    special |= {character: "\\" + character for character in "#$%&_{}"}
    return "".join(special.get(piece) or rf"\text{{{piece}}}" for piece in pieces)
