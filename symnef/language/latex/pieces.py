"""Typed text that remembers where in the LaTeX each of its characters comes from."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

from symnef.language.source import Source
from symnef.language.syntax import require_short
from symnef.runtime.errors import SymnefError


class Level(IntEnum):
    """How tightly a piece holds together."""

    SUM = 0
    PRODUCT = 1
    POWER = 2
    ATOM = 3


@dataclass(frozen=True)
class Piece:
    """An expression, and its free `names`. A `row` is several terms or factors side by side.

    If it is a `derivative` and no more, that has its operand, its variable and its order.
    """

    text: str
    places: tuple[int, ...]
    level: Level = Level.ATOM
    names: frozenset[str] = frozenset()
    is_row: bool = False
    derivative: tuple[Piece, Piece, Piece] | None = None

    @property
    def at(self) -> int:
        return self.places[0]

    @property
    def is_name(self) -> bool:
        return self.text in self.names

    def tight(self, level: Level = Level.ATOM) -> Piece:
        """In brackets, if it is looser than the level."""
        return self if self.level >= level else filled("(#1)", self.at, self)

    def binding(self, name: str, *outside: Piece) -> Piece:
        """With a name that is bound, except in some of its parts."""
        return replace(self, names=(self.names - {name}).union(*(x.names for x in outside)))


def filled(template: str, at: int, *parts: Piece, level: Level = Level.ATOM) -> Piece:
    """The template with the parts for #1, #2, ...; its own characters come from the place `at`."""
    pieces = [
        parts[int(text) - 1] if n % 2 else Piece(text, (at,) * len(text))
        for n, text in enumerate(re.split("#([0-9]+)", template))
    ]
    require_short(sum(len(x.text) for x in pieces))
    places = tuple(place for x in pieces for place in x.places)
    names = frozenset[str]().union(*(x.names for x in parts))
    return Piece("".join(x.text for x in pieces), places, level, names)


def joined(separator: str, parts: Sequence[Piece], at: int) -> Piece:
    return filled(separator.join(f"#{n + 1}" for n in range(len(parts))), at, *parts)


def called(name: str, at: int, *arguments: Piece) -> Piece:
    template = f"{name}[#1]" if name in ("E", "Var") else f"{name}(#1)"
    return filled(template, at, joined(", ", arguments, at))


def raised(base: Piece, exponent: Piece) -> Piece:
    return filled("#1^#2", exponent.at, base.tight(), exponent.tight(), level=Level.POWER)


def quotient(top: Piece, bottom: Piece) -> Piece:
    parts = top.tight(Level.PRODUCT), bottom.tight(Level.POWER)
    return filled("#1/#2", bottom.at, *parts, level=Level.PRODUCT)


@dataclass(frozen=True)
class Translation(Source):
    """The typed `text` that some `latex` was read as. Errors point into the LaTeX."""

    latex: Source
    places: tuple[int, ...]

    def error(self, message: str, at: int, kind: type[SymnefError] = SymnefError) -> SymnefError:
        place = self.places[at] if at < len(self.places) else len(self.latex.text.rstrip())
        return kind(f"{self.latex.error(message, place)}\n    read as {self.text}")
