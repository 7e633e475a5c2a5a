"""The ways in which a search ends without a proof."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from symnef.kernel.rational import Atom
from symnef.kernel.session import Exhausted, Rejected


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


@contextmanager
def trying(*others: type[Exception]) -> Iterator[None]:
    """Leave the block on a rejection or one of the other errors, unless the work is used up."""
    try:
        yield
    except Exhausted:
        raise
    except (Rejected, *others):
        pass
