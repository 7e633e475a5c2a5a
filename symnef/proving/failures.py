"""The ways in which a search ends without a proof."""

from collections.abc import Mapping
from dataclasses import dataclass

from symnef.kernel.rational import Atom


class OutOfReach(Exception):
    """No method applies: to the `atom`, or to the part of the statement that the message names."""

    def __init__(self, reason: str, atom: Atom | None = None) -> None:
        super().__init__(reason)
        self.atom = atom


@dataclass
class Doubt(Exception):
    """Indices at which the proof breaks down: the sides may be undefined there, or unequal."""

    indices: Mapping[str, int]
    reason: str
