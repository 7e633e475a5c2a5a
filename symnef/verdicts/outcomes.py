"""Verdicts, and what backs them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sympy import Basic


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


@dataclass(frozen=True)
class Outcome:
    """What one check found.

    `detail` is a line of plain text: the cases covered, or the reason for the verdict. `proof`
    holds the steps that `--explain` prints. `extra` holds further keys for JSON. `certificates`
    are the proofs that the kernel has accepted. `narrowing` has conditions that the verdict needs
    and the statement lacks.
    """

    verdict: Verdict
    detail: str = ""
    counterexample: Counterexample | None = None
    proof: tuple[str, ...] = ()
    extra: Mapping[str, Any] = field(default_factory=dict)
    certificates: tuple[Mapping[str, object], ...] = field(default=(), repr=False)
    correction: Correction | None = None
    narrowing: str = field(default="", repr=False)


@dataclass(frozen=True, kw_only=True)
class Result(Outcome):
    """An outcome with what it is about: a claim or a typed statement, in one family or none.

    `order` is the order that was asked for or, after a timeout, the order that was reached.
    `reading` is the range of each symbol of a statement; a claim of the paper has None.
    """

    claim: str
    family: str | None
    order: int | None
    line: int | None = None
    reading: str | None = None
