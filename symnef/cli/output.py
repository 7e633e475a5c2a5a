"""How every command prints: it builds a `symnef.render.sheet.Sheet` and hands it over.

    from symnef.cli import output

    @click.command()
    @output.options                  # --format, -o, --standalone, --caption[-tex], --label
    def answer(destination: output.Destination) -> None:
        from symnef.render.sheet import Sheet

        destination.write(Sheet.of_values([("answer", value)], {"answer": value}))

The options are checked before the command's body runs. Nothing here imports sympy.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps

import click

from symnef.cli import options as shared
from symnef.render.formats import FORMATS, Style, choose_format, encoded
from symnef.render.sheet import Sheet, chunks, save
from symnef.runtime.file_access import require_apart


@dataclass(frozen=True)
class Destination:
    """Where a command's result goes, and in which format.

    >>> from symnef.render.sheet import Sheet
    >>> Destination().write(Sheet.of_values([("answer", 42)], {"answer": 42}))
    answer = 42
    """

    format: str = "text"
    path: str | None = None
    options: Style = field(default_factory=Style)

    def write(self, sheet: Sheet) -> None:
        """Stream the sheet to stdout or to the file. CSV has no place for notes: see stderr."""
        from symnef.render.cell_math import plain_note

        if self.path is not None:
            save(sheet, self.path, self.format, **self.options)
        elif (binary := getattr(sys.stdout, "buffer", None)) is None:
            sys.stdout.writelines(chunks(sheet, self.format, **self.options))
        else:
            sys.stdout.flush()
            for piece in chunks(sheet, self.format, **self.options):
                binary.write(encoded(piece))
                if piece.endswith("\n"):
                    binary.flush()
        if self.format == "csv":
            for note in sheet.each_note():
                click.echo(plain_note(note), err=True)


def options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the output options, as one keyword argument `destination`."""

    @wraps(command)
    def run(
        *arguments: object,
        format: str | None,
        output: str | None,
        standalone: bool,
        caption: str | None,
        caption_tex: str | None,
        label: str | None,
        **named: object,
    ) -> None:
        given = (
            x
            for v in (*named.values(), caption, caption_tex, label)
            for x in (v if isinstance(v, tuple) else [v])
        )
        require_apart([output], (word for word in given if isinstance(word, str)))
        style = Style(standalone=standalone, caption=caption, caption_tex=caption_tex, label=label)
        destination = Destination(choose_format(format, output, **style), output, style)
        return command(*arguments, destination=destination, **named)

    return shared.together(
        click.option(
            "--format",
            metavar="|".join(FORMATS),
            help="By default text, or what the suffix of -o says.",
        ),
        shared.output,
        click.option("--standalone", is_flag=True, help="LaTeX as a whole document."),
        click.option("--caption", metavar="TEXT", help="Replace the caption."),
        click.option("--caption-tex", metavar="LATEX", help="The same, with $mathematics$."),
        click.option(
            "--label", metavar="KEY", help="The LaTeX table's or display's key for \\ref."
        ),
    )(run)
