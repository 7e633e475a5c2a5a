"""What a computation asks of its values if it runs over any commutative ring."""

from typing import Any, Protocol, Self, TypeVar


class Ring(Protocol):
    """An element of a ring. What else it mixes with, besides int, is up to the ring."""

    def __add__(self, other: Any, /) -> Self: ...

    def __sub__(self, other: Any, /) -> Self: ...

    def __mul__(self, other: Any, /) -> Self: ...


R = TypeVar("R", bound=Ring)
