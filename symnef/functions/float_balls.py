"""Arrays of doubles, each with a bound on its error.

Arithmetic is rounded correctly. numpy's `exp`, `log`, `log1p`, `sin` and `cos` are trusted to
2^-48, which is 16 units in the last place or more. The bounds are doubles too, and their own
rounding is made up for by the factor 2 that each test of them leaves. NaN in either place means
that nothing is known.

symnef does not depend on numpy. The code from `lambdify` brings it.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from math import inf, nan
from typing import Any

from flint import acb, arb

_ROUNDING = 2.0**-53
_LIBRARY_ERROR = 2.0**-48
_UNDERFLOW = 2.0**-1000


@dataclass(frozen=True, eq=False)
class FloatBalls:
    """The real numbers within `radius` of `middle`. They mix with int, fmpz and fmpq."""

    numpy: Any
    middle: Any
    radius: Any

    @classmethod
    def around(cls, numpy: Any, value: Any) -> FloatBalls:
        """Around a ball, an exact number, or whatever rounds to an array of doubles."""
        if isinstance(value, numpy.ndarray):
            return cls(numpy, 0, 0)._rounded(value.astype(float), 0)
        ball = acb(value)
        middle = float(ball.real) if ball.imag.is_zero() else nan
        radius = 0 if ball == middle else float((ball.real - arb(middle)).abs_upper()) + _UNDERFLOW
        return cls(numpy, numpy.float64(middle), numpy.float64(radius))

    def _rounded(self, middle: Any, radius: Any, error: float = _ROUNDING) -> FloatBalls:
        return FloatBalls(self.numpy, middle, radius + (abs(middle) * error + _UNDERFLOW))

    def _like(self, other: Any) -> FloatBalls:
        return other if isinstance(other, FloatBalls) else self.around(self.numpy, other)

    def _only(self, holds: Any) -> FloatBalls:
        return FloatBalls(self.numpy, self.middle, self.numpy.where(holds, self.radius, inf))

    def is_within(self, tolerance: float) -> Any:
        """Where the relative error is shown to be below the tolerance."""
        return 2 * self.radius < tolerance * abs(self.middle)

    def __bool__(self) -> bool:
        return bool(self.middle.ndim or self.middle or self.radius)

    def __neg__(self) -> FloatBalls:
        return FloatBalls(self.numpy, -self.middle, self.radius)

    def __abs__(self) -> FloatBalls:
        return FloatBalls(self.numpy, abs(self.middle), self.radius)

    def __add__(self, other: Any) -> FloatBalls:
        if not (other := self._like(other)) or not self:
            return other or self
        return self._rounded(self.middle + other.middle, self.radius + other.radius)

    __radd__ = __add__

    def __sub__(self, other: Any) -> FloatBalls:
        return self + -other

    def __rsub__(self, other: Any) -> FloatBalls:
        return -self + other

    def __mul__(self, other: Any) -> FloatBalls:
        other = self._like(other)
        radius = abs(self.middle) * other.radius + self.radius * (abs(other.middle) + other.radius)
        return self._rounded(self.middle * other.middle, radius)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> FloatBalls:
        return self * self._like(other) ** -1

    def __pow__(self, exponent: int) -> FloatBalls:
        if exponent < 0:
            inverse = 1 / self.middle
            radius = 2 * (self.radius * abs(inverse)) * abs(inverse)
            return self._rounded(inverse, radius)._only(self.is_within(0.5)) ** -exponent
        if exponent < 2:
            return self if exponent else self._like(1)
        half = self ** (exponent // 2)
        return half * half * self if exponent % 2 else half * half

    def exp(self) -> FloatBalls:
        value = self.numpy.exp(self.middle)
        return self._rounded(value, 2 * self.radius * value, _LIBRARY_ERROR)._only(
            self.radius < 0.5
        )

    def sin(self) -> FloatBalls:
        return self._rounded(self.numpy.sin(self.middle), self.radius, _LIBRARY_ERROR)

    def cos(self) -> FloatBalls:
        return self._rounded(self.numpy.cos(self.middle), self.radius, _LIBRARY_ERROR)

    def log(self) -> FloatBalls:
        return self._logarithm(self.numpy.log, self.middle)

    def log1p(self) -> FloatBalls:
        return self._logarithm(self.numpy.log1p, 1 + self.middle)

    def _logarithm(self, function: Callable[[Any], Any], argument: Any) -> FloatBalls:
        value = self._rounded(function(self.middle), 2 * self.radius / argument, _LIBRARY_ERROR)
        return value._only(4 * self.radius < argument)

    def choose(self, below: FloatBalls, above: FloatBalls) -> FloatBalls:
        """One of the two, by the sign of this."""
        where, is_above = self.numpy.where, self.middle > 0
        middle = where(is_above, above.middle, below.middle)
        radius = where(is_above, above.radius, below.radius)
        return FloatBalls(self.numpy, middle, radius)._only(self.is_within(1))
