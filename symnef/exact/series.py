"""Expanding a series from its rational logarithmic derivative.

If Q(s) G'(s) = P(s) G(s) with Q(0) = 1, and G = sum g_k s^k/k!, then the coefficient of s^k gives

    g_(k+1) = sum_j k (k - 1) ... (k - j + 1) (P_j - (k - j) Q_(j+1)) g_(k-j).

P and Q are lists of coefficients, lowest power first, in any commutative ring.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from flint import fmpq_poly, fmpz_poly

from symnef.exact.rings import R, Ring

_FLINT = (fmpz_poly, fmpq_poly)
# Below this many steps a product tree gains nothing.
_LEAF_STEPS = 24


def weights(P: Sequence[Ring], Q: Sequence[Ring], k: int) -> list[Any]:
    """The multipliers of g_k, g_(k-1), ... in g_(k+1)."""
    found, falling = [], 1
    for j in range(max(len(P), len(Q) - 1)):
        weight = P[j] if j < len(P) else 0
        if j + 1 < len(Q):
            weight = Q[j + 1] * (j - k) + weight
        found.append(weight * falling)
        falling *= k - j
    return found


def _dot(factors: Sequence[Ring], values: Sequence[R]) -> R:
    head, lead = values[0], factors[0]
    is_shift = isinstance(lead, _FLINT) and lead.is_gen()
    total: Any = head.left_shift(1) if is_shift and isinstance(head, _FLINT) else head * lead
    for factor, value in zip(factors[1:], list(values)[1:], strict=False):
        if factor:
            total = total + value * factor
    return total


def expand(P: Sequence[Ring], Q: Sequence[Ring], first: R) -> Iterator[R]:
    """g_0 = `first`, g_1, ..., holding only the few that the next one needs.

    >>> from itertools import islice
    >>> list(islice(expand([1], [1, -1], 1), 6))    # 1/(1 - s)
    [1, 1, 2, 6, 24, 120]
    """
    recent = deque([first], maxlen=len(weights(P, Q, 0)))
    for k in count():
        yield recent[0]
        recent.appendleft(_dot(weights(P, Q, k), recent))


def term(P: Sequence[Ring], Q: Sequence[Ring], one: R, k: int) -> R:
    """g_k alone, for g_0 = `one`, by a product tree. It pays where long products are cheap."""
    size = len(weights(P, Q, 0))
    identity = [[one * int(i == j) for j in range(size)] for i in range(size)]

    def advance(low: int, high: int, columns: list[list[R]], rows: int) -> list[list[R]]:
        """The first `rows` of each column (g_low, g_(low-1), ...), moved on to `high`."""
        if high - low <= _LEAF_STEPS:
            for step in range(low, high):
                factors = weights(P, Q, step)
                columns = [[_dot(factors, column), *column[:-1]] for column in columns]
            return [column[:rows] for column in columns]
        middle = (low + high) // 2
        columns = advance(low, middle, columns, size)
        upper = list(zip(*advance(middle, high, identity, rows), strict=True))
        return [[_dot(row, column) for row in upper] for column in columns]

    return advance(0, k, identity[:1], 1)[0][0]
