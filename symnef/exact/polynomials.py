"""Polynomials in one variable over any scalars, with the interface of `fmpq_poly`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any, TypeAlias

# An `fmpq`, or a `Quotient` where the field has generators.
Scalar: TypeAlias = Any
# An `fmpq_poly`, or a `Dense` where the field has generators.
Polynomial: TypeAlias = Any


class Dense:
    """A list of coefficients, lowest power first. Whatever is not a `Dense` is a scalar."""

    __slots__ = ("_coefficients", "_zero")

    def __init__(self, coefficients: Iterable[Scalar], zero: Scalar) -> None:
        self._coefficients = list(coefficients)
        self._zero = zero
        while self._coefficients and not self._coefficients[-1]:
            self._coefficients.pop()

    def _like(self, coefficients: Iterable[Scalar]) -> Dense:
        return Dense(coefficients, self._zero)

    def coeffs(self) -> list[Scalar]:
        return list(self._coefficients)

    def degree(self) -> int:
        return len(self) - 1

    def derivative(self) -> Dense:
        return self._like(c * n for n, c in enumerate(self._coefficients[1:], 1))

    def truncate(self, length: int) -> Dense:
        return self._like(self._coefficients[:length])

    def left_shift(self, places: int) -> Dense:
        return self._like([self._zero] * places + self._coefficients)

    def right_shift(self, places: int) -> Dense:
        return self._like(self._coefficients[places:])

    def mul_low(self, other: Dense, length: int) -> Dense:
        """The product, up to but not including the power `length`."""
        product = [self._zero] * min(length, len(self) + len(other))
        terms = [(j, b, b == 1) for j, b in enumerate(other._coefficients) if b]
        for i, a in enumerate(self._coefficients):
            for j, b, is_one in terms if a else ():
                if i + j >= length:
                    break
                term = a if is_one else a * b
                product[i + j] = term if product[i + j] is self._zero else product[i + j] + term
        return self._like(product)

    def __len__(self) -> int:
        return len(self._coefficients)

    def __iter__(self) -> Iterator[Scalar]:
        return iter(self._coefficients)

    def __getitem__(self, power: int) -> Scalar:
        return self._coefficients[power] if 0 <= power < len(self) else self._zero

    def __repr__(self) -> str:
        return f"Dense({self._coefficients})"

    def __call__(self, point: Any) -> Any:
        if not point:
            return point + self[0]
        value = point * 0
        for coefficient in reversed(self._coefficients):
            value = value * point + coefficient
        return value

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Dense):
            return self._coefficients == other._coefficients
        return len(self) <= 1 and self[0] == other

    def __neg__(self) -> Dense:
        return self._like(-c for c in self._coefficients)

    def __add__(self, other: Any) -> Dense:
        theirs = other._coefficients if isinstance(other, Dense) else [other]
        pairs = zip_longest(self._coefficients, theirs, fillvalue=self._zero)
        return self._like(a + b if b else a for a, b in pairs)

    __radd__ = __add__

    def __sub__(self, other: Any) -> Dense:
        return self + -other

    def __rsub__(self, other: Any) -> Dense:
        return -self + other

    def __mul__(self, other: Any) -> Dense:
        if isinstance(other, Dense):
            short, long = sorted((self, other), key=len)
            return long.mul_low(short, len(self) + len(other))
        return self._like(c and c * other for c in self._coefficients)

    __rmul__ = __mul__

    def __truediv__(self, scalar: Scalar) -> Dense:
        return self * ((self._zero + 1) / scalar)

    def __pow__(self, exponent: int) -> Dense:
        power = self._like([self._zero + 1])
        for _ in range(exponent):
            power *= self
        return power
