"""Typed text, and errors that point into it."""

from dataclasses import dataclass

from symnef.runtime.errors import SymnefError

_SHOWN = 60


@dataclass(frozen=True)
class Source:
    """What a user typed."""

    text: str

    def error(self, message: str, at: int, kind: type[SymnefError] = SymnefError) -> SymnefError:
        """The message, then the text around `at` with a caret under that place."""
        start = max(0, at - _SHOWN)
        shown = "".join(c if c.isprintable() else " " for c in self.text[start : at + _SHOWN])
        column = len(shown[: at - start].replace("\u0302", ""))
        return kind(f"{message}\n    {shown}\n    {' ' * column}^")

    def edited(self, *edits: tuple[int, int, str]) -> str:
        """The line with some stretches, each from a start to an end, replaced."""
        text = self.text
        for start, end, new in sorted(edits, reverse=True):
            text = text[:start] + new + text[end:]
        return " ".join(text.split())

    def piece(self, start: int, end: int) -> str:
        """The text between two places, cut short if it is long."""
        piece = " ".join(self.text[start:end].split())
        return piece if len(piece) <= _SHOWN else f"{piece[:_SHOWN]}..."
