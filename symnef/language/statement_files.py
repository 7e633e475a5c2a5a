"""Files of statements: one a line, under lines such as `@family poisson mu=1`, and definitions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike, fspath

from symnef.language.places import Line, Place
from symnef.language.settings import NAMED
from symnef.runtime.errors import SymnefError
from symnef.runtime.file_access import read_text

_USAGE = "write a line such as '@family poisson mu=1'"
_DEFINE = re.compile(r"@\s*define\b[\s:]*", re.IGNORECASE)
_NAME_BEFORE_EQUALS = re.compile(r"(?:^|[\s,;]+)([^\s,;=]+)\s*=")


@dataclass
class Section:
    """Statements and `@define` lines with their numbers, and the `@family` line above, if any."""

    heading: str | None = None
    line: Line | None = None
    statements: list[tuple[Line | None, object]] = field(default_factory=list)
    definitions: list[tuple[Line, str]] = field(default_factory=list)

    def choice(self) -> tuple[list[str], dict[str, str]]:
        """The names of the families, and the values that are set.

        >>> Section("@family poisson gamma mu = 1/2, alpha=3").choice()
        (['poisson', 'gamma'], {'mu': '1/2', 'alpha': '3'})
        """
        if self.heading is None:
            return [], {}
        head, *pairs = _NAME_BEFORE_EQUALS.split(self.heading[1:])
        word, *families = re.split(r"[\s,:]+", head.strip(" ,:"))
        if word.lower() != "family":
            raise SymnefError(f"there is no directive '@{word}'; {_USAGE}, or '@define g(x) = x^2'")
        values: dict[str, str] = {}
        for name, value in zip(pairs[::2], map(str.strip, pairs[1::2]), strict=True):
            if not value or values.setdefault(name, value) != value:
                raise SymnefError(f"{name} needs one value; {_USAGE}")
            if (last := re.search(r"[\w)][\s,;]+([\w-]+)$", value)) and last[1].lower() in NAMED:
                raise SymnefError(f"put the family {last[1]} before the values; {_USAGE}")
        return families, values


@dataclass(frozen=True)
class Draft:
    """A LaTeX document that was read from `paths`. `skipped` has what only looks like a mark."""

    sections: Sequence[Section]
    paths: Sequence[str]
    skipped: Sequence[tuple[Place, str]]


def add_directive(sections: list[Section], line: Line, text: str) -> None:
    """A definition joins the last section. Any other line with an @ starts a new one."""
    if found := _DEFINE.match(text):
        sections[-1].definitions.append((line, text[found.end() :]))
    else:
        sections.append(Section(text, line))


def is_latex_file(path: str | PathLike[str]) -> bool:
    """Whether a file is a document, and not one statement a line."""
    return fspath(path).lower().endswith((".tex", ".ltx", ".latex"))


def read_sections(path: str | PathLike[str]) -> list[Section]:
    """The sections of a file. Blank lines, and all that follows a `#`, are left out."""
    sections = [Section()]
    for number, line in enumerate(read_text(path).split("\n"), 1):
        text = line.partition("#")[0].strip().strip("\ufeff\u200b\x1a").strip()
        if text.startswith("@"):
            add_directive(sections, number, text)
        elif text:
            sections[-1].statements.append((number, text))
    if not any(section.statements for section in sections):
        raise SymnefError(f"{path} has no statements; write one a line, such as E[y] = mu")
    return sections
