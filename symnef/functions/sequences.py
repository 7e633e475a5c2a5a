"""The constants of Definition 3.1 and of (58), as sequences over any ring."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from symnef.exact.rings import R


def a_hat_sequence(v: R) -> Iterator[R]:
    """a-hat_0(v), a-hat_1(v), ..., by (23). `v` is a FLINT scalar or polynomial."""
    product = v * 0 + 1
    for j in count():
        yield product
        product = product * (v * j + 1)


def stirling_rows(x: Any, length: int | None = None) -> Iterator[Any]:
    """x (x + 1) ... (x + k - 1) for k = 0, 1, ..., each cut to `length` coefficients.

    `x` is the variable of a FLINT polynomial type. The coefficient of x^l is c(k, l) k!/l!.
    """
    row = x * 0 + 1
    for k in count():
        yield row
        row = row * (x + k)
        if length is not None:
            row = row.truncate(length)
