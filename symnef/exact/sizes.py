"""Estimates of the memory that a sequence of exact values will take."""

from collections.abc import Callable, Iterator
from itertools import islice
from math import ceil, log2
from typing import Any

from flint import fmpq, fmpq_poly

from symnef.exact.quotients import Quotient

_SAMPLE = 8
_BYTES_PER_TERM = 48


def measure(value: Any) -> tuple[int, int]:
    """The number of terms in a scalar or polynomial, and the bits of its largest number."""
    if isinstance(value, fmpq):
        return 1, value.height_bits()
    if isinstance(value, fmpq_poly):
        return len(value), max(value.numer().height_bits(), value.denom().bit_length())
    if isinstance(value, Quotient):
        numbers = [*value.numerator.coeffs(), *value.denominator.coeffs()]
        return len(numbers), max(number.height_bits() for number in numbers)
    parts = [measure(coefficient) for coefficient in value.coeffs()]
    return sum(terms for terms, _ in parts), max((bits for _, bits in parts), default=0)


def _variables(value: Any) -> int:
    """How many indeterminates a value may have to unbounded degrees."""
    if isinstance(value, Quotient):
        return sum(not (g.is_number and g.is_algebraic) for g in value.field.generators)
    return 0 if isinstance(value, fmpq) else 1 + _variables(value[0])


def extrapolate(values: Iterator[Any], overhead: int = 0) -> Callable[[int], float]:
    """Bytes of the k-th value, from the first few, at `overhead` more bytes a term.

    The number of terms is taken to grow as a power of k, and each number as k! times a power.
    """
    sample = list(islice(values, _SAMPLE + 1))
    half, (terms, bits) = max(measure(sample[_SAMPLE // 2])[0], 1), measure(sample[-1])
    # Term counts are like binomial(k + d, d), whose growth at small k understates d.
    power = min(ceil(1.1 * log2(max(terms, half) / half)), _variables(sample[-1]))

    def cost(k: int) -> float:
        count = max(terms, 1) * ((k + power) / (_SAMPLE + power)) ** power
        digits = k * (max(log2(k + 1) - 3, 0) + bits / _SAMPLE)
        return count * (_BYTES_PER_TERM + overhead + digits / 8)

    return cost
