"""A sequence that is worked out one value after another: a product, p_k, or a user's own."""

from collections import deque
from collections.abc import Callable, Sequence
from math import log2

from symnef.definitions.algebra import ONE, ZERO, Algebra, Value, plain
from symnef.exact.meter import STEP, require_bytes, size

# From n, the w_0, w_1, ... and g of u(n + 1) = w_0 u(n) + w_1 u(n - 1) + ... + g.
Weights = Callable[[int], Sequence[Value]]

# A check that walks up one degree at a time looks back no further than this.
_WINDOW = 8


class Rows:
    """The values of one sequence, which is 0 below 0.

    It holds the last few, or all once it has to go back.
    """

    def __init__(
        self, algebra: Algebra, weights: Weights, reach: int = 1, first: Sequence[Value] = (ONE,)
    ) -> None:
        """`reach` is how many earlier values the next one needs."""
        self._algebra, self._weights, self._first = algebra, weights, first
        self._restart(_WINDOW + reach)

    def _restart(self, window: int | None) -> None:
        self._held: deque[Value] = deque(self._first, maxlen=window)
        self._last = len(self._first) - 1
        self._bytes, self._spent, self._halfway = 0, 0.0, 0.0

    def __getitem__(self, n: int) -> Value:
        if n < 0:
            return ZERO
        if n <= self._last - len(self._held):
            self._restart(None)
        while self._last < n:
            self._advance(n)
        return self._held[n - self._last - 1]

    def _advance(self, goal: int) -> None:
        algebra, before = self._algebra, self._algebra.meter.spent
        algebra.meter.charge(STEP)
        *multipliers, total = self._weights(self._last)
        for weight, earlier in zip(multipliers, reversed(self._held), strict=False):
            if weight := plain(weight):
                total = algebra.add(total, algebra.multiply(weight, earlier))
        self._held.append(total := plain(total))
        self._last += 1
        terms, words = size(total)
        self._bytes = 8 * terms * (words + 6) + (0 if self._held.maxlen else self._bytes)
        self._spent += algebra.meter.spent - before
        if self._last.bit_count() == 1:
            if self._last >= 32 and self._halfway:  # the work has grown as a power of the degree
                growth = log2(self._spent / self._halfway)
                algebra.meter.foresee(self._spent * ((goal / self._last) ** min(growth, 6) - 1))
            self._halfway = self._spent if self._last >= 2 * len(self._first) else 0
        if self._last % _WINDOW == 0:
            require_bytes(self._bytes * (3 if self._held.maxlen else 0.3))


def product(algebra: Algebra, kind: str, x: Value, n: int, factor: Callable[[int], Value]) -> Value:
    """The first n factors, which depend on `kind` and x alone. It goes on from an earlier call."""
    return algebra.kept(kind, x, lambda: Rows(algebra, lambda j: (factor(j), ZERO)))[n]
