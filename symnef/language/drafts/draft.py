"""A LaTeX document as the sections of a file of statements."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import count

from symnef.language.drafts.chaining import Chain, chains_of
from symnef.language.drafts.equations import Equation, Step
from symnef.language.drafts.remarks import PUNCTUATION, is_limiting, sides, trimmed, words
from symnef.language.drafts.scanning import Display, Fault, Note, Scan
from symnef.language.drafts.tex_tokens import Token, UnclosedError, written
from symnef.language.places import Place
from symnef.language.statement_files import Draft, Section, add_directive
from symnef.runtime.errors import SymnefError

MAX_DISPLAY = 10_000

_MARK = re.compile(r"symnef[\s:,]*", re.IGNORECASE)
_COMMAND = re.compile(r"(?!for\b)[a-z]{4,}\b.*(\s--?[a-z]|[\"'])|(check|eval|table|verify)\b")


def read_draft(path: str | os.PathLike[str], every: bool = False) -> Draft:
    """The marked displays of a document, or `every` one."""
    scan = Scan(os.fspath(path))
    reader = _Reader(every)
    for found in scan.found:
        reader.add(found)
    reader.drop_mark()
    if not any(section.statements for section in reader.sections):
        if not any(isinstance(found, Display) for found in scan.found):
            raise SymnefError(rf"{path} has no displayed equation, such as \[ ... \]")
        raise SymnefError(
            f"{path} has no marked equation; put a line '% symnef' above one, or give --all"
        )
    return Draft(reader.sections, scan.inputs.paths, reader.skipped)


class _Reader:
    def __init__(self, every: bool) -> None:
        self.sections, self.skipped = [Section()], list[tuple[Place, str]]()
        self._every, self._ranks = every, count(1)
        self._mark: Note | None = None

    def _place(self, token: Token, label: str | None = None) -> Place:
        return Place(next(self._ranks), token.file, token.line, label)

    def _keep(self, equation: Equation) -> None:
        self.sections[-1].statements.append((equation.steps[0].place, equation))

    def _refuse(self, token: Token, text: str, fault: str, is_optional: bool = False) -> None:
        self._keep(Equation(text, [Step(self._place(token), text)], is_optional, fault=fault))

    def add(self, found: Display | Note | Fault) -> None:
        if isinstance(found, Fault) and found.is_harmless:
            self.skipped.append((self._place(found.token), found.message))
        elif isinstance(found, Fault):
            self._refuse(found.token, found.token.text, found.message)
        elif isinstance(found, Note):
            self._note(found)
        elif self._mark or self._every or found.is_endless:
            self._display(found)
            self._mark = None

    def drop_mark(self) -> None:
        """Refuse a mark that is still waiting."""
        if self._mark:
            fault = "this mark has no displayed equation after it"
            self._refuse(self._mark.token, f"% {self._mark.text}", fault)
        self._mark = None

    def _note(self, note: Note) -> None:
        text = _uncommented(note.text)
        if text.startswith("@"):
            add_directive(self.sections, self._place(note.token), text)
            return
        rest = _conditions(note)
        if rest and (_COMMAND.match(rest) or not is_limiting(rest)):
            reason = f"'% {note.text}' is no mark: only conditions may follow the word symnef"
            self.skipped.append((self._place(note.token), reason))
        elif note.is_beside:
            fault = "put the mark on a line of its own, above its display"
            self._refuse(note.token, f"% {text}", fault)
        else:
            self.drop_mark()
            self._mark = note

    def _display(self, display: Display) -> None:
        is_optional, fault = not (self._mark or display.is_endless), display.fault
        if not fault and len(display.tokens) > MAX_DISPLAY:
            fault = f"the display is too long: the limit is {MAX_DISPLAY} tokens"
        try:
            chains = [] if fault else chains_of(display)
        except UnclosedError:
            chains, fault = [], "a brace or a bracket in it is never closed"
        for chain in chains:
            self._keep(self._equation(chain, is_optional))
        if not chains:
            text = written(display.tokens)
            label = re.search(r"\\label\s*\{(.*?)\}", text)
            step = Step(self._place(display.opening, label and label[1]), text)
            text = text[:200] or display.opening.text
            self._keep(Equation(text, [step], is_optional, fault=fault or "the display is empty"))

    def _equation(self, chain: Chain, is_optional: bool) -> Equation:
        text = written(chain.atoms)
        if chain.fault:
            step = Step(self._place(chain.fault[0], chain.labels.get(chain.step)), text)
            return Equation(text, [step], is_optional, fault=chain.fault[1])
        steps = list(self._steps(chain)) or [
            Step(self._place(chain.atoms[0], chain.labels.get(0)), text)
        ]
        conditions = [written(trimmed(atoms, PUNCTUATION)) for atoms in chain.conditions]
        marked = _conditions(self._mark) if self._mark else ""
        return Equation(text, steps, is_optional, conditions, marked)

    def _steps(self, chain: Chain) -> Iterator[Step]:
        parts = [*map(written, sides(chain.atoms))]
        for n, sign in enumerate(chain.atoms[place] for place in chain.signs):
            text = f"{parts[n]} {sign.text} {parts[n + 1]}".strip()
            reason = words(trimmed(chain.reasons.get(n, []), PUNCTUATION))
            yield Step(self._place(sign, chain.labels.get(n)), text, reason)


def _uncommented(text: str) -> str:
    return re.split(r"(?<!\\)[%#]", text)[0].strip()


def _conditions(mark: Note) -> str:
    return _MARK.sub("", _uncommented(mark.text), count=1).rstrip(" .")
