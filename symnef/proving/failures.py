"""The ways in which a search ends without a proof."""

from collections.abc import Mapping
from dataclasses import dataclass


class OutOfReach(Exception):
    """No method applies. The message says to which part of the statement."""


@dataclass
class Doubt(Exception):
    """Indices at which the kernel found a side undefined, or the sides not equal."""

    indices: Mapping[str, int]
    reason: str
