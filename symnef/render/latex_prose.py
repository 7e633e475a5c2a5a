"""Displayed formulas, notes and lemmas in LaTeX, for a line of at least `line` ems."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symnef.render.cell_math import plain
from symnef.render.content import Cell, Display, Note, Theorem, blocks, is_verbatim
from symnef.render.latex_cells import DISPLAY, ems, inline, pieces
from symnef.render.latex_text import escaped, typewritten
from symnef.render.notebook import formula

# TeX holds a whole paragraph in its memory, so one has at most this many characters.
_PARAGRAPH = 20_000
# What amsmath sets cannot break: it takes this part of the line, and so many lines, at most.
_FILL, _LINES = 0.9, 8
_SIGN_EMS, _NUMBER_EMS, _WIDEST_LINE = 1.5, 3, 52

# Also after the \centering of a float.
_JUSTIFIED = r"\nefragged\rightskip=0pt\parfillskip=0pt plus1fil\relax"
_END_OF_PROOF = r"\unskip\nobreak\hfill\penalty50\hbox{}\nobreak\hfill\fbox{\rule{0pt}{0.2ex}\,}"


def equations(rows: Sequence[Sequence[Cell]], label: str | None, line: float) -> str:
    """Rows of a name and a value as one display, which is numbered if it has a label.

    amsmath sets it where the line is wide enough, and elsewhere it is paragraphs that break.
    """
    key = "" if label is None else rf"\label{{{label}}}"
    widths = (max((ems(inline(row[n])) for row in rows), default=0) for n in (0, 1))
    needed = (sum(widths) + _SIGN_EMS + _NUMBER_EMS * bool(key)) / _FILL
    if len(rows) > _LINES or needed > _WIDEST_LINE:
        return _broken(rows, key, line)
    if needed <= line:
        return _aligned(rows, key)
    # A slide cuts its source at each \end outside braces, which would cut the test in two.
    choices = f"{_broken(rows, key, line)}\\else{{%\n{_aligned(rows, key)}}}"
    return f"\\ifdim\\linewidth<{needed:.1f}em\n{choices}\\fi\n"


def _aligned(rows: Sequence[Sequence[Cell]], key: str) -> str:
    mark = "&" * (len(rows) > 1)
    body = " \\\\\n".join(
        (mark if name is None else f"{formula(name, _words)} {mark}= ") + formula(value, _words)
        for name, value in rows
    )
    body = f"\\begin{{aligned}}[c]\n{body}\n\\end{{aligned}}" if mark else body
    start, end = (rf"\begin{{equation}}{key}", r"\end{equation}") if key else (r"\[", r"\]")
    return f"{start}\n{body}\n{end}\n"


def _broken(rows: Sequence[Sequence[Cell]], key: str, line: float) -> str:
    cells = [value if name is None else (name, " = ", value) for name, value in rows]
    if len(cells) > 1:
        shape, line = r"\leftskip=2em\parindent=-1em", line - 2
    else:
        shape, line = (r"\leftskip=1em", line - 1) if key else (r"\centering", line)
    body = "\\par\\smallskip\n".join(
        "\\par\\noindent\n".join(pieces(cell, line, _PARAGRAPH)) for cell in cells
    )
    if key:
        shape += rf"\refstepcounter{{equation}}{key}"
        body += r"\penalty500\hbox{}\nobreak\hfill\mbox{\quad\textup{(\theequation)}}"
    return f"\\par\\nopagebreak\\medskip\n{{\\nefragged{shape}\n{body}\\par}}\\medskip\n"


def _words(text: str) -> str:
    return text if text.strip() in (".", ",", ";", "=") else rf"\text{{{escaped(text)}}}"


def note(content: Note, line: float) -> str:
    if isinstance(content, Theorem):
        return f"\\par{{{_JUSTIFIED}\n{''.join(_lemma(content, line))}}}\n"
    if not is_verbatim(content):
        return f"\\par{{\\nefragged\\noindent\n{_prose(content, line, DISPLAY)}\\par}}\n"
    lines = (
        f"\\noindent\\hangindent=2.5em\\mbox{{}}{typewritten(text)}\\par\n"
        for text in plain(content).expandtabs().splitlines()
    )
    return f"\\par\\smallskip\n{{\\ttfamily\\small\\raggedright\n{''.join(lines)}}}\\smallskip\n"


def _lemma(theorem: Theorem, line: float) -> Iterator[str]:
    name = "" if theorem.name is None else f" ({inline(theorem.name, line)})"
    yield f"\\addvspace{{\\medskipamount}}\\noindent\\textbf{{Lemma}}{name}\\textbf{{.}}\n"
    yield f"{_prose(theorem.statement, line)}\\par\n"
    if not theorem.proof:
        return
    yield "\\addvspace{\\smallskipamount}\\noindent\\textit{Proof.}\n"
    for n, step in enumerate(theorem.proof, 1):
        start = "\\par\\addvspace{\\smallskipamount}\\noindent\n" * (n > 1)
        yield start + f"{n}.~" * (len(theorem.proof) > 1) + _prose(step, line)
    yield f"\\ifvmode\\noindent\\fi\n{_END_OF_PROOF}\\par\\medskip\n"


def _prose(cell: Cell, line: float, style: str = "") -> str:
    return "".join(
        "%\n" + equations([(None, block.cell)], None, line) + "\\noindent "
        if isinstance(block, Display)
        else "\\par\\noindent\n".join(pieces(block, line, _PARAGRAPH, style))
        for block in blocks(cell)
    ).removesuffix("\\noindent ")
