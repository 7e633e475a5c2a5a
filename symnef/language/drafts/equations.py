"""One equation or chain of a document, and the statement that it makes."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from symnef.language.latex.equations import is_latex
from symnef.language.own_functions import OwnFunctions
from symnef.language.places import Place
from symnef.language.statements import Typed
from symnef.runtime.errors import SymnefError

_INTRODUCTION = re.compile(r"^(for|if|when|where)\b(\s+(all|any|each|every)\b)?\s*", re.IGNORECASE)
_WORD = re.compile(r"(?<![\\{\w])(integers?|real|positive|nonnegative)\b(?!\s*\})")


@dataclass(frozen=True)
class Step:
    """Two sides and their relation. The `reason` that stands beside them is not read."""

    place: Place
    text: str
    reason: str = ""


class StepError(SymnefError):
    """What is wrong with one step of a chain."""

    def __init__(self, message: str, place: Place) -> None:
        super().__init__(message)
        self.place = place


@dataclass(frozen=True)
class Equation:
    """`conditions` are in the display, and `marked` in its mark. Without one, it `is_optional`."""

    latex: str
    steps: Sequence[Step]
    is_optional: bool
    conditions: Sequence[str] = ()
    marked: str = ""
    fault: str = ""

    def __str__(self) -> str:
        return self.latex

    def parsed(self, declared: Collection[str], has_model: bool, own: OwnFunctions) -> Typed:
        """The whole chain as one statement, so that its steps have one reading."""
        if self.fault:
            raise SymnefError(self.fault)
        try:
            found = self._typed(self.latex, declared, has_model, own)
        except SymnefError as error:
            for step in self.steps if len(self.steps) > 1 else ():
                try:
                    self._typed(step.text, declared, has_model, own)
                except SymnefError as first:
                    message = f"no step of this chain is checked: {first}"
                    raise StepError(message, step.place) from error
            raise
        if found.steps and len(found.steps) != len(self.steps):
            raise SymnefError("the steps of this chain cannot be told apart; remove its braces")
        return found

    def _typed(
        self, latex: str, declared: Collection[str], has_model: bool, own: OwnFunctions
    ) -> Typed:
        """The display is LaTeX even without a backslash. The mark may be typed text."""
        marked, later = _INTRODUCTION.sub("", self.marked), [*self.conditions]
        if "\\" in marked or "$" in marked:
            later.append(rf"\text{{for {marked}}}" if "$" in marked else _worded(marked))
            marked = ""
        text = r" \quad ".join([latex, *later])
        return Typed.parse(
            text if is_latex(text) else f"${text}$", declared, has_model, own, marked
        )


def _worded(conditions: str) -> str:
    """LaTeX from a comment, in which words are not set apart."""
    return r"\text{for } " + _WORD.sub(r"\\text{ \g<0> }", conditions)
