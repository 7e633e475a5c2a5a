"""Rational functions of several variables, which python-flint lacks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flint import fmpq, fmpq_mpoly, fmpz

if TYPE_CHECKING:
    from symnef.exact.fields import Field

Number = int | fmpz | fmpq
_NUMBERS = (int, fmpz, fmpq)


class Quotient:
    """An element of a `Field` that has generators: coprime polynomials, the lower one monic.

    It mixes with int, fmpz and fmpq, so that code written for `fmpq` runs on it unchanged.
    """

    __slots__ = ("denominator", "field", "numerator")

    def __init__(self, field: Field, numerator: fmpq_mpoly, denominator: fmpq_mpoly) -> None:
        self.field, self.numerator, self.denominator = field, numerator, denominator

    @classmethod
    def cancelled(cls, field: Field, numerator: fmpq_mpoly, denominator: fmpq_mpoly) -> Quotient:
        """The quotient of any two polynomials, in lowest terms."""
        numerator, denominator = field.reduce(numerator), field.reduce(denominator)
        if not denominator:
            raise ZeroDivisionError("division by zero")
        numerator, denominator = _coprime(numerator, denominator)
        if (leading := denominator.leading_coefficient()) != 1:
            numerator, denominator = numerator / leading, denominator / leading
        return cls(field, numerator, denominator)

    def __bool__(self) -> bool:
        return bool(self.numerator)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, (Quotient, *_NUMBERS)):
            return NotImplemented
        if isinstance(other, Quotient) and self.denominator == other.denominator:
            return self.numerator == other.numerator
        return not self - other

    def __repr__(self) -> str:
        return f"Quotient({self.field.express(self)})"

    def __neg__(self) -> Quotient:
        return Quotient(self.field, -self.numerator, self.denominator)

    def _both_whole(self, other: Quotient) -> bool:
        """Whether two polynomials meet, as they do at almost every step of a recurrence."""
        return self.denominator is other.denominator is self.field.unit

    def __add__(self, other: Quotient | Number) -> Quotient:
        if type(other) is Quotient and self._both_whole(other):
            return Quotient(self.field, self.numerator + other.numerator, self.denominator)
        if isinstance(other, _NUMBERS):
            if not other:
                return self
            return Quotient(self.field, self.numerator + self.denominator * other, self.denominator)
        if not isinstance(other, Quotient):
            return NotImplemented
        if not other.numerator:
            return self
        if not self.numerator:
            return other
        if self.denominator == other.denominator:
            total = self.numerator + other.numerator
            return Quotient(self.field, *_coprime(total, self.denominator))
        mine, theirs = _coprime(self.denominator, other.denominator)
        total = self.numerator * theirs + other.numerator * mine
        if self.field.has_radicals:
            return Quotient.cancelled(self.field, total, self.denominator * theirs)
        # Only the denominators' common factor can cancel (Knuth, TAOCP 4.5.1).
        total, common = _coprime(total, self.denominator / mine)
        return Quotient(self.field, total, common * mine * theirs if total else common)

    __radd__ = __add__

    def __sub__(self, other: Quotient | Number) -> Quotient:
        return self + -other

    def __rsub__(self, other: Quotient | Number) -> Quotient:
        return -self + other

    def __mul__(self, other: Quotient | Number) -> Quotient:
        if type(other) is Quotient and self._both_whole(other):
            return self.field.element(self.numerator * other.numerator)
        if isinstance(other, _NUMBERS):
            if not other:
                return self.field.zero
            return Quotient(self.field, self.numerator * other, self.denominator)
        if not isinstance(other, Quotient):
            return NotImplemented
        if not self.numerator or not other.numerator:
            return self.field.zero
        a, d = _coprime(self.numerator, other.denominator)
        c, b = _coprime(other.numerator, self.denominator)
        if self.field.has_radicals:
            return Quotient.cancelled(self.field, a * c, b * d)
        return Quotient(self.field, a * c, b * d)

    __rmul__ = __mul__

    def inverse(self) -> Quotient:
        """1/self, with radicals cleared from the denominator where that adds no pole."""
        factor = self.field.rationaliser(self.numerator)
        return Quotient.cancelled(self.field, self.denominator * factor, self.numerator * factor)

    def __truediv__(self, other: Quotient | Number) -> Quotient:
        if isinstance(other, _NUMBERS):
            return self * (1 / fmpq(other))
        return self * other.inverse() if isinstance(other, Quotient) else NotImplemented

    def __rtruediv__(self, other: Quotient | Number) -> Quotient:
        return self.inverse() * other

    def __pow__(self, exponent: int) -> Quotient:
        if exponent < 0:
            return self.inverse() ** -exponent
        if self.field.has_radicals and exponent > 1:  # reduce on the way, or the degree piles up
            half = self ** (exponent // 2)
            return half * half * self if exponent % 2 else half * half
        lower = self.denominator if self.denominator.is_one() else self.denominator**exponent
        return Quotient(self.field, self.numerator**exponent, lower)

    def derivative(self, place: int) -> Quotient:
        """In the generator at this place, on which no other generator may depend."""
        top, bottom = self.numerator, self.denominator
        if not (slope := bottom.derivative(place)):
            return Quotient.cancelled(self.field, top.derivative(place), bottom)
        rising = top.derivative(place) * bottom - top * slope
        return Quotient.cancelled(self.field, rising, bottom * bottom)


def _coprime(a: fmpq_mpoly, b: fmpq_mpoly) -> tuple[fmpq_mpoly, fmpq_mpoly]:
    if b.is_one():
        return a, b
    common = a.gcd(b)
    return (a, b) if common.is_one() else (a / common, b / common)
