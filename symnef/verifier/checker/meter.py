"""A bound on work that does not depend on the clock, so that verdicts are the same on every run.

A unit is about one operation on a machine word.
"""

from math import prod
from typing import Any

from flint import fmpq

from symnef.exact.quotients import Quotient
from symnef.runtime.errors import TooLargeError
from symnef.runtime.limits import available_memory

# What Python spends on one operation, however small its operands.
STEP = 1000

_SMALL_BYTES = 2**26
_FEW_PAIRS = 10_000


class Meter:
    """Counts work, and stops it once the allowance is spent."""

    def __init__(self, allowance: float) -> None:
        self.left = allowance

    def charge(self, units: float) -> None:
        self.left -= units
        if self.left < 0:
            self.refuse()

    def foresee(self, units: float) -> None:
        """Refuse now what would be stopped later."""
        if units > self.left:
            self.refuse()

    def refuse(self) -> None:
        raise TooLargeError(
            "this is too large to work out; set some symbols to numbers, or use smaller degrees"
        )

    def charge_sum(self, a: Any, b: Any) -> None:
        (terms, words), (more, longer) = size(a), size(b)
        if is_fraction(a) or is_fraction(b):
            pairs = terms * _denominator_size(b) + more * _denominator_size(a)
            self.charge(2 * pairs + 50 * (terms * (words + 8) + more * (longer + 8)))
        self.charge(STEP + terms * (words + 8) + more * (longer + 8))

    def charge_product(self, a: Any, b: Any) -> None:
        (terms, words), (more, longer) = size(a), size(b)
        pairs, total = terms * more, words + longer + 8
        units = pairs * (4 + max(words, longer) * min(words, longer, 100) // 2)
        if pairs > _FEW_PAIRS and isinstance(a, Quotient) and isinstance(b, Quotient):
            degrees = zip(a.numerator.degrees(), b.numerator.degrees(), strict=True)
            dense = prod(int(x + y) + 1 for x, y in degrees) + len(a.denominator) * more
            pairs, units = min(pairs, dense), min(units, 60 * dense * total)
        self.charge(STEP + units)
        require_bytes(8 * pairs * total)


def require_bytes(count: float) -> None:
    """Refuse a value that may not fit in memory, with the copies that arithmetic makes."""
    if count > _SMALL_BYTES and 4 * count > available_memory():
        raise TooLargeError("this does not fit in memory; use a lower order or smaller degrees")


def is_fraction(value: Any) -> bool:
    """Whether adding to the value needs a greatest common divisor of polynomials."""
    return type(value) is Quotient and len(value.denominator) > 1


def _denominator_size(value: Any) -> int:
    return len(value.denominator) if type(value) is Quotient else 1


def size(value: Any) -> tuple[int, int]:
    """The number of terms, and the machine words in a typical coefficient."""
    kind = type(value)
    if kind is fmpq:
        return 1, value.height_bits() // 64 + 1
    if kind is int:
        return 1, 1
    if kind is Quotient:
        terms = len(value.numerator)
        bits = value.numerator.coefficient(terms // 2).height_bits() if terms else 0
        return terms + len(value.denominator) - 1, bits // 64 + 1
    sizes = [size(part) for part in value.parts.values()]
    # sympy multiplies the parts that FLINT cannot hold, and is far slower.
    return sum(terms + 100 for terms, _ in sizes), max(words for _, words in sizes)
