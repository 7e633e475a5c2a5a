"""The sequences of the language, each as the recurrence that both evaluates and proves it.

With u_0 = 1, and u_n = 0 for n < 0, a step at n gives weights w and a divisor d such that

    d u_(n+1) = w_0 u_n + w_1 u_(n-1) + ...
"""

from collections import deque
from collections.abc import Callable, Sequence
from math import comb, log2
from typing import Any

from flint import fmpq

from symnef.evaluation.algebra import ONE, ZERO, Algebra, Value, plain
from symnef.exact.meter import STEP, require_bytes, size
from symnef.exact.series import weights
from symnef.families.frames import equation

Step = Callable[[Any], tuple[list[Value], Value]]

# A check that walks up one degree at a time looks back no further than this.
_WINDOW = 8


def taylor(algebra: Algebra, mean: Value, coefficients: Sequence[Value]) -> list[Value]:
    """V, V', V''/2, ... at the mean."""
    found = []
    for order in range(len(coefficients)):
        total = ZERO
        for n in reversed(range(order, len(coefficients))):
            total = algebra.multiply(total, mean) + coefficients[n] * comb(n, order)
        found.append(plain(total))
    return found


def series_step(P: Sequence[Value], Q: Sequence[Value]) -> Step:
    """The step of n! times the coefficient of s^n in G, where Q G' = P G and Q(0) = 1."""
    return lambda n: (weights(P, Q, n), ONE)


def step(algebra: Algebra, op: str, arguments: Sequence[Value]) -> Step:
    """The step of a sequence, given its arguments other than the degree."""
    if op in ("p", "tau"):
        y, mean, *coefficients = arguments
        P, Q = equation(op, y, mean, taylor(algebra, mean, coefficients))
        return lambda n: (weights(P, Q, n), ONE)
    return lambda n: STEPS[op](n, *arguments)


STEPS: dict[str, Callable[..., tuple[list[Value], Value]]] = {
    "factorial": lambda n: ([n + 1], ONE),
    "inverse_factorial": lambda n: ([ONE], n + 1),
    "a_hat": lambda n, v: ([n * v + 1], ONE),
    "rf": lambda n, x: ([x + n], ONE),
    "ff": lambda n, x: ([x - n], ONE),
    "binomial": lambda n, x: ([x - n], n + 1),
    # DLMF 18.9.1, 18.22.2 and 18.22.8.
    "hermite": lambda n, x: ([2 * x, -2 * n], ONE),
    "hermite_e": lambda n, x: ([x, -n], ONE),
    "laguerre": lambda n, alpha, x: ([2 * n + 1 + alpha - x, -(n + alpha)], n + 1),
    "charlier": lambda n, x, a: ([n + a - x, -n], a),
    "krawtchouk": lambda n, x, p, N: ([p * (N - n) + n * (1 - p) - x, n * (p - 1)], p * (N - n)),
    "meixner": lambda n, x, beta, c: ([(c - 1) * x + n + (n + beta) * c, -n], c * (n + beta)),
    "meixner_pollaczek": lambda n, shape, x, cos, sin: (
        [2 * (x * sin + (n + shape) * cos), 1 - n - 2 * shape],
        n + 1,
    ),
}


class Rows:
    """The values of one sequence. It holds the last few, or all once it has to go back."""

    def __init__(self, algebra: Algebra, rule: Step) -> None:
        self._algebra, self._rule = algebra, rule
        self._restart(_WINDOW + len(rule(ZERO)[0]))

    def _restart(self, window: int | None) -> None:
        self._held: deque[Value] = deque([ONE], maxlen=window)
        self._last = self._bytes = self._spent = self._halfway = 0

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
        multipliers, divisor = self._rule(fmpq(self._last))
        total = ZERO
        for weight, earlier in zip(multipliers, reversed(self._held), strict=False):
            if weight := plain(weight):
                total = total + algebra.multiply(weight, earlier)
        total = plain(algebra.multiply(algebra.inverse(plain(divisor)), total))
        self._held.append(total)
        self._last += 1
        terms, words = size(total)
        self._bytes = 8 * terms * (words + 6) + (0 if self._held.maxlen else self._bytes)
        self._spent += algebra.meter.spent - before
        if self._last.bit_count() == 1:
            if self._last >= 32:  # the work so far has grown as some power of the degree
                growth = log2(self._spent / max(self._halfway, 1))
                algebra.meter.foresee(self._spent * ((goal / self._last) ** min(growth, 6) - 1))
            self._halfway = self._spent
        if self._last % _WINDOW == 0:
            require_bytes(self._bytes * (3 if self._held.maxlen else 0.3))
