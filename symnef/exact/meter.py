"""A bound on work that does not depend on the clock, so that verdicts are the same on every run.

A unit is about one operation on a machine word.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from math import prod
from typing import Any

from flint import fmpq, fmpq_mpoly, fmpz_mpoly

from symnef.exact.quotients import Quotient
from symnef.runtime.errors import TooLargeError
from symnef.runtime.limits import available_memory

# What Python spends on one operation, however small its operands.
STEP = 1000
# What sympy spends on one term of an expression.
SYMPY_STEP = 30 * STEP

_SMALL_BYTES = 2**26
_FEW_PAIRS, _FEW_WORDS = 10_000, 50
_PROBED_SHARE = 32


class Meter:
    """Counts work, and stops it once the allowance is spent."""

    def __init__(self, allowance: float) -> None:
        self.allowance, self.spent = allowance, 0.0

    def charge(self, units: float) -> None:
        self.spent += units
        if self.spent > self.allowance:
            self.refuse()

    @contextmanager
    def at_most(self, units: float) -> Iterator[None]:
        """Inside, work stops after so many more units. What was refused is not counted."""
        whole, self.allowance = self.allowance, min(self.allowance, self.spent + units)
        try:
            yield
        finally:
            if self.allowance < whole:
                self.spent = min(self.spent, self.allowance)
            self.allowance = whole

    def foresee(self, units: float) -> None:
        """Refuse now what would be stopped later."""
        if self.spent + units > self.allowance:
            self.refuse()

    def refuse(self) -> None:
        raise TooLargeError(
            "this is too large to work out; set some symbols to numbers, or use smaller degrees"
        )

    def charge_sum(self, a: object, b: object) -> None:
        if _are_small(a, b):
            self.charge(STEP)
            return
        (terms, words), (more, longer) = size(a), size(b)
        if is_fraction(a) or is_fraction(b):
            pairs = terms * _denominator_size(b) + more * _denominator_size(a)
            self.charge(2 * pairs + 50 * (terms * (words + 8) + more * (longer + 8)))
        elif type(a) is fmpq and type(b) is fmpq and words + longer > _FEW_WORDS:
            self.charge(12 * max(words, longer) * min(words, longer, 100))  # the divisors' gcd
        self.charge(STEP + terms * (words + 8) + more * (longer + 8))

    def charge_product(self, a: object, b: object) -> None:
        if _are_small(a, b):
            self.charge(STEP)
            return
        (terms, words), (more, longer) = size(a), size(b)
        pairs, total = terms * more, words + longer + 8
        self.charge(STEP + 4 * (terms * (words + 4) + more * (longer + 4)))
        each = 4 + max(words, longer) * min(words, longer, 100) // 2
        if pairs <= _FEW_PAIRS or not (isinstance(a, Quotient) and isinstance(b, Quotient)):
            self.charge(pairs * each)
            if pairs * total > _FEW_PAIRS:
                require_bytes(8 * pairs * total)
            return
        if is_fraction(a) or is_fraction(b):
            self.charge(50 * (terms + more) * total)
        for x, y in ((a.numerator, b.numerator), (a.denominator, b.denominator)):
            dense = prod(int(m + n) + 1 for m, n in zip(x.degrees(), y.degrees(), strict=True))
            self.charge(min(len(x) * len(y) * each, 60 * dense * total))
            if (needed := 8 * min(len(x) * len(y), dense) * total) > _SMALL_BYTES:
                # Terms may coincide far more than degrees can show; a slice of the product tells.
                require_bytes(needed / _PROBED_SHARE)
                few = dict(islice(y.terms(), len(y) // _PROBED_SHARE + 1))
                probed = 8 * len(x * y.context().from_dict(few)) * total * _PROBED_SHARE
                require_bytes(min(needed, probed))


def _are_small(a: object, b: object) -> bool:
    return type(a) is fmpq and type(b) is fmpq and a.height_bits() + b.height_bits() < 256


def require_bytes(count: float) -> None:
    """Refuse a value that may not fit in memory, with the copies that arithmetic makes."""
    if count > _SMALL_BYTES and 4 * count > available_memory():
        raise TooLargeError("this does not fit in memory; use a lower order or smaller degrees")


def is_fraction(value: object) -> bool:
    """Whether adding to the value needs a greatest common divisor of polynomials."""
    return type(value) is Quotient and len(value.denominator) > 1


def _denominator_size(value: object) -> int:
    return len(value.denominator) if type(value) is Quotient else 1


def size(value: Any) -> tuple[int, int]:
    """The number of terms, and the machine words in a typical coefficient."""
    kind = type(value)
    if kind is fmpq:
        return 1, value.height_bits() // 64 + 1
    if kind is int:
        return 1, 1
    if kind is fmpq_mpoly or kind is fmpz_mpoly:
        terms = len(value)
        return terms, value.coefficient(terms // 2).height_bits() // 64 + 1 if terms else 1
    if kind is Quotient:
        terms, words = size(value.numerator)
        return terms + len(value.denominator) - 1, words
    sizes = [size(part) for part in value.parts.values()]
    # sympy multiplies the parts that FLINT cannot hold, and is far slower.
    return sum(terms + 100 for terms, _ in sizes), max(words for _, words in sizes)
