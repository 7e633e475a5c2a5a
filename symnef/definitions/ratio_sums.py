"""Finite sums whose consecutive terms have a known ratio, by binary splitting."""

from collections.abc import Callable
from dataclasses import dataclass
from math import log2
from typing import Protocol, TypeVar

from symnef.definitions.algebra import ONE, ZERO, Algebra, Value
from symnef.exact.meter import Meter

T = TypeVar("T")
Pair = tuple[Value, Value]

# Fewer terms say nothing of what more will cost.
_TELLING = 8


class Arithmetic(Protocol[T]):
    @property
    def meter(self) -> Meter: ...
    @property
    def one(self) -> T: ...
    def add(self, a: T, b: T) -> T: ...
    def multiply(self, a: T, b: T) -> T: ...


def ratio_sum(
    ring: Arithmetic[T], n: int, above: Callable[[int], T], below: Callable[[int], T]
) -> tuple[T, T]:
    """The sum over j = 0..n of above(0)...above(j - 1) below(j)...below(n - 1); and its first term.

    Nothing is divided, so polynomials stay polynomials.
    """
    start, costs = ring.meter.spent, list[float]()

    def over(low: int, high: int) -> tuple[T, T, T]:
        """The products of `above` and of `below` on a range, and the sum without its first term."""
        if high - low == 1:
            return (top := above(low)), below(low), top
        middle = (low + high) // 2
        top, bottom, total = over(low, middle)
        if not low and middle >= _TELLING:  # the work so far has grown as a power of the length
            costs.append(ring.meter.spent - start)
            growth = log2(costs[-1] / costs[-2]) if len(costs) > 1 else 1
            ring.meter.foresee(costs[-1] * ((n / middle) ** min(growth, 6) - 1))
        later_top, later_bottom, later = over(middle, high)
        total = ring.add(ring.multiply(total, later_bottom), ring.multiply(top, later))
        top = ring.multiply(top, later_top) if high < n else top  # the last is never used
        return top, ring.multiply(bottom, later_bottom), total

    if not n:
        return ring.one, ring.one
    _, first, rest = over(0, n)
    return ring.add(first, rest), first


@dataclass(frozen=True)
class WithRoot:
    """Pairs (a, b) for a + b w, where w^2 is `square`."""

    algebra: Algebra
    square: Value
    one: Pair = (ONE, ZERO)

    @property
    def meter(self) -> Meter:
        return self.algebra.meter

    def add(self, a: Pair, b: Pair) -> Pair:
        return self.algebra.add(a[0], b[0]), self.algebra.add(a[1], b[1])

    def multiply(self, a: Pair, b: Pair) -> Pair:
        times = self.algebra.multiply
        crossed = times(self.square, times(a[1], b[1])), times(a[1], b[0])
        return self.add((times(a[0], b[0]), times(a[0], b[1])), crossed)
