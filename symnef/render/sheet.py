"""A `Sheet`, and writing it. Each format has a module in `writers`, imported when it is used.

`symnef.render.content` says what its cells and its payload may be.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from importlib import import_module
from typing import Unpack

from symnef.render.content import Cell, Column, Content, Deferred, Display, Layout, Note, Theorem
from symnef.render.formats import FilePath, Style, choose_format, encoded
from symnef.render.tex_captions import runs
from symnef.runtime.file_access import replacing

__all__ = ["Cell", "Column", "Display", "Layout", "Note", "Sheet", "Theorem", "chunks", "save"]


class Sheet(Content):
    """A table with a caption above it and notes below it, and the same facts for JSON.

    >>> from sympy import Symbol
    >>> x = Symbol("x")
    >>> sheet = Sheet(
    ...     [Column("k", "right"), Column("power")],
    ...     rows=lambda: ([k, x**k] for k in (2, 10)),
    ...     payload={"rows": lambda: ({"k": k, "power": x**k} for k in (2, 10))},
    ...     notes=["Two powers."],
    ... )
    >>> print(sheet.render())
     k  power
     2  x**2
    10  x**10
    <BLANKLINE>
    Two powers.
    >>> print(sheet.render("json"))
    {
      "rows": [
        {"k": 2, "power": "x**2"},
        {"k": 10, "power": "x**10"}
      ]
    }
    """

    @classmethod
    def of_values(
        cls,
        values: Iterable[tuple[Cell, Cell]],
        payload: Mapping[str, object],
        caption: Cell = None,
        notes: Deferred[Iterable[Note]] = (),
    ) -> Sheet:
        """Lines `label = value` in place of a table. A label of None leaves the value alone.

        >>> from sympy import Rational
        >>> value = Rational(5, 4)
        >>> print(Sheet.of_values([("snr", value)], {"snr": value}).render())
        snr = 5/4
        """
        return cls([Column("name"), Column("value")], list(values), payload, caption, notes, True)

    def render(self, format: str = "text", **options: Unpack[Style]) -> str:
        """The sheet as text, json, latex, markdown or csv, with the options of `chunks`."""
        return "".join(chunks(self, format, **options))

    def for_notebook(self) -> str:
        """Markdown as Jupyter reads it, with every formula between plain dollar signs."""
        from symnef.render.writers.markdown import write

        return "".join(write(_arranged(self, "markdown"), notebook=True))


def chunks(
    sheet: Sheet,
    format: str | None = None,
    *,
    standalone: bool = False,
    caption: str | None = None,
    caption_tex: str | None = None,
    label: str | None = None,
) -> Iterator[str]:
    """The sheet in a format, piece by piece.

    `caption` replaces the sheet's own, and is text. `caption_tex` is LaTeX: Markdown sets its
    formulas, and text and JSON show it as typed. `standalone` makes LaTeX a whole document, and
    `label` is its key for `\\ref`.
    """
    format = choose_format(
        format, standalone=standalone, caption=caption, caption_tex=caption_tex, label=label
    )
    if caption_tex is not None:
        caption = caption_tex = " ".join(caption_tex.split())
    sheet = _arranged(sheet, format)
    if caption is not None:
        payload = sheet.payload
        if isinstance(payload, dict):
            payload = {**payload, "caption": caption}
        sheet = replace(sheet, caption=caption or None, payload=payload)
    if caption_tex and format == "markdown":
        from symnef.render.cell_math import Math

        words = (Math(x, x) if is_formula else x for is_formula, x in runs(caption_tex))
        sheet = replace(sheet, caption=tuple(words))
    for_latex = {"standalone": standalone, "label": label, "caption_tex": caption_tex}
    options = for_latex if format == "latex" else {}
    return import_module(f"symnef.render.writers.{format}").write(sheet, **options)


def _arranged(sheet: Sheet, format: str) -> Sheet:
    if format not in sheet.layouts:
        return sheet
    columns, rows = sheet.layouts[format]
    return replace(sheet, columns=columns, rows=rows, is_values=False)


def save(sheet: Sheet, path: FilePath, format: str | None = None, **options: Unpack[Style]) -> None:
    """Stream the sheet to a file in UTF-8. A failure leaves an existing file as it was."""
    pieces = chunks(sheet, choose_format(format, path, **options), **options)
    with replacing(path) as stream:
        stream.writelines(map(encoded, pieces))
