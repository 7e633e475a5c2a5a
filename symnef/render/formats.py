"""The output formats, and which of them a name or a file's suffix chooses."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TypedDict

from symnef.render.tex_captions import require_whole
from symnef.runtime.errors import SymnefError
from symnef.runtime.names import lookup

SUFFIXES = {".txt": "text", ".json": "json", ".tex": "latex", ".md": "markdown", ".csv": "csv"}
FORMATS = tuple(SUFFIXES.values())
# Text under one of these names would be a file that nothing opens, in place of one that did.
_OTHER_SUFFIXES = {
    **dict.fromkeys([".pdf", ".png", ".svg"], "write a .tex with --standalone, and run pdflatex"),
    **dict.fromkeys([".xlsx", ".xls", ".ods", ".tsv"], "write a .csv, which spreadsheets open"),
    **dict.fromkeys([".docx", ".html"], "write a .md, which pandoc -f gfm converts"),
    **dict.fromkeys([".gz", ".bz2", ".xz", ".zst", ".zip"], "write it plain, and then compress it"),
}

FilePath = str | os.PathLike[str]


class Style(TypedDict, total=False):
    """The options that every way of writing a sheet takes."""

    standalone: bool
    caption: str | None
    caption_tex: str | None
    label: str | None


def choose_format(
    format: str | None,
    path: FilePath | None = None,
    *,
    standalone: bool = False,
    caption: str | None = None,
    caption_tex: str | None = None,
    label: str | None = None,
) -> str:
    """The format that was named, or else that of the file's suffix. It must suit the options.

    >>> choose_format(None, "table.tex"), choose_format("MD"), choose_format(None)
    ('latex', 'markdown', 'text')
    """
    suffix = Path(path or "").suffix.lower()
    if suffix in _OTHER_SUFFIXES:
        raise SymnefError(f"this cannot be written as a {suffix} file; {_OTHER_SUFFIXES[suffix]}")
    if format is None:
        format = SUFFIXES.get(suffix, "latex" if standalone else "text")
    short = {suffix[1:]: name for suffix, name in SUFFIXES.items()}
    format = short.get(str(format).lower()) or lookup("format", format, {f: f for f in FORMATS})
    if format != "latex" and (standalone or label is not None):
        option = "--standalone" if standalone else "--label"
        raise SymnefError(f"{option} is for LaTeX, but the format is {format}; use --format latex")
    if caption is not None and caption_tex is not None:
        raise SymnefError("give --caption or --caption-tex, not both")
    if format == "csv" and (caption is not None or caption_tex is not None):
        option = "--caption-tex" if caption is None else "--caption"
        raise SymnefError(f"CSV has no place for a caption; leave out {option}")
    require_whole(caption_tex or "")
    if label is not None and not (
        label.isascii() and label.isprintable() and label and set(label).isdisjoint("\\{}%#~^$&")
    ):
        raise SymnefError(f"LaTeX cannot use the label '{label}'; write one such as tab:sech-tau")
    return format


def encoded(text: str) -> bytes:
    """The text in UTF-8, even if it came from a command line that was not."""
    return text.encode(errors="replace")
