"""Verdicts, and what backs them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from symnef.language.places import Line, Place
from symnef.render.cell_math import plain
from symnef.render.content import Cell

if TYPE_CHECKING:
    from sympy import Basic

    from symnef.typesetting.statements import Stated

# A step of a proof, or a `partial` that gives some from the letters that they may not use.
Steps: TypeAlias = "tuple[Cell | Callable[[Collection[str]], Iterable[Cell]], ...]"


class Verdict(StrEnum):
    """What was shown. Each compares equal to its name in lower case."""

    PROVED = "proved"
    VERIFIED = "verified"
    REFUTED = "refuted"
    UNDECIDED = "undecided"
    REFUSED = "refused"
    # Of a certificate.
    ACCEPTED = "accepted"
    REJECTED = "rejected"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True)
class Counterexample:
    """The values of indices and symbols, by name, at which a statement fails, and both sides."""

    at: Mapping[str, Any]
    left: Any
    right: Any


@dataclass(frozen=True)
class Correction:
    """A statement close to a refuted one, as text or in sympy as that was, and its verdict."""

    statement: str | Basic
    verdict: Verdict
    stated: Stated | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class Outcome:
    """What one check found.

    `detail` is a line of plain text: the cases covered, or the reason for the verdict. `steps`
    are what `--explain` prints. `extra` holds further keys for JSON. `certificates`
    are the proofs that the kernel has accepted. `narrowing` has conditions that the verdict needs
    and the statement lacks.
    """

    verdict: Verdict
    detail: str = ""
    counterexample: Counterexample | None = None
    steps: Steps = field(default=(), repr=False, compare=False)
    extra: Mapping[str, Any] = field(default_factory=dict)
    certificates: tuple[Mapping[str, object], ...] = field(default=(), repr=False)
    correction: Correction | None = None
    narrowing: str = field(default="", repr=False)

    def explanation(self, taken: Collection[str] = ()) -> list[Cell]:
        """The steps, in which no letter that is `taken` gets a new meaning."""
        runs = (x(taken) if isinstance(x, partial) else [x] for x in self.steps)
        return [step for run in runs for step in cast(Iterable[Cell], run)]

    @property
    def proof(self) -> tuple[str, ...]:
        """The steps as plain text."""
        return tuple(map(plain, self.explanation()))


@dataclass(frozen=True, kw_only=True)
class Result(Outcome):
    """An outcome with what it is about: a claim or a typed statement, in one family or none.

    `order` is the order that was asked for or, after a timeout, the order that was reached.
    `reading` is the range of each symbol of a statement; a claim of the paper has None. `stated`
    is what LaTeX and Markdown set in place of `claim`, and `summary` says what a named claim is.
    `read_as` is the typed form of a statement that was given in LaTeX.
    An equation of a LaTeX document has a `file`, and perhaps a `label`.
    """

    claim: str
    family: str | None
    order: int | None
    line: int | None = None
    reading: str | None = None
    read_as: str | None = None
    file: str | None = None
    label: str | None = None
    stated: Stated | None = field(default=None, repr=False, compare=False)
    summary: Cell = field(default=None, repr=False, compare=False)

    def explanation(self, taken: Collection[str] = ()) -> list[Cell]:
        return super().explanation({*taken, *(self.stated.letters if self.stated else ())})

    @property
    def place(self) -> str | int | None:
        """The line or, in a LaTeX document, `paper.tex:41`."""
        return self.line if self.file is None else f"{self.file}:{self.line}"


def located(line: Line | None) -> dict[str, Any]:
    """The fields of a `Result` that say where its statement is."""
    if isinstance(line, Place):
        return {"file": line.file, "line": line.line, "label": line.label}
    return {"line": line}
