"""A value together with its derivative, so that any ring computation differentiates itself."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Jet:
    """value + slope * h, with h^2 = 0. Whatever is not a `Jet` is a constant."""

    value: Any
    slope: Any

    def __neg__(self) -> Jet:
        return Jet(-self.value, -self.slope)

    def __add__(self, other: Any) -> Jet:
        if isinstance(other, Jet):
            return Jet(self.value + other.value, self.slope + other.slope)
        return Jet(self.value + other, self.slope)

    __radd__ = __add__

    def __sub__(self, other: Any) -> Jet:
        return self + -other

    def __rsub__(self, other: Any) -> Jet:
        return -self + other

    def __mul__(self, other: Any) -> Jet:
        if isinstance(other, Jet):
            slope = self.slope * other.value + self.value * other.slope
            return Jet(self.value * other.value, slope)
        return Jet(self.value * other, self.slope * other)

    def __truediv__(self, other: Jet) -> Jet:
        value = self.value / other.value
        return Jet(value, (self.slope - value * other.slope) / other.value)
