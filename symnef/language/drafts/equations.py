"""One equation or chain of a document, and the statement that it makes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from symnef.language.own_functions import OwnFunctions
from symnef.language.places import Place
from symnef.language.statements import Typed
from symnef.runtime.errors import SymnefError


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
        return Typed.parse(self.latex, declared, has_model, own)
