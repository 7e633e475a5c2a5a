"""Refusing work before it starts: FLINT aborts the process when an allocation fails."""

import operator
import sys
from collections.abc import Callable
from typing import SupportsIndex, TypeGuard

from symnef.runtime import cgroups
from symnef.runtime.errors import SymnefError, TooLargeError

MAX_ORDER = 100_000
MAX_DIGITS = 100_000

# Work of this size fits wherever sympy itself could be imported.
_NEGLIGIBLE_BYTES = 2**23


def whole_number(value: object, name: str, *, least: int = 0, most: int = MAX_ORDER) -> int:
    """`value` as an int between `least` and `most`; `name` says what it counts."""
    try:
        number = operator.index(value) if _has_index(value) else None
    except TypeError:
        number = None
    if number is None or number < least:
        raise SymnefError(f"{name} must be a whole number, {least} or more, but is {value!r}")
    if number > most:
        raise TooLargeError(f"{name} is too large: the limit is {most}")
    return number


def _has_index(value: object) -> TypeGuard[SupportsIndex]:
    return hasattr(value, "__index__") and not isinstance(value, bool)


def available_memory() -> int:
    """Bytes that this process may still allocate, under a ulimit or a control group's limit too."""
    import psutil

    used = psutil.Process().memory_info()
    room = [psutil.virtual_memory().available, *cgroups.rooms(used.rss)]
    if sys.platform != "win32":
        import resource

        limits = {resource.RLIMIT_AS: used.vms, resource.RLIMIT_DATA: used.rss}
        for kind, spent in limits.items():
            if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
                room.append(limit - spent)
    return max(0, min(room))


def require_memory(cost: Callable[[int], float], size: int, name: str) -> None:
    """Refuse a job whose `size` needs more memory than is free, naming the size that fits.

    `cost` estimates the bytes at each size, and grows with it. `name` is what the size is called.
    """
    needed = cost(size)
    if needed < _NEGLIGIBLE_BYTES or needed <= (free := available_memory()):
        return
    fits, fails = 0, size
    while fails - fits > 1:
        middle = (fits + fails) // 2
        fits, fails = (middle, fails) if cost(middle) <= free else (fits, middle)
    error = TooLargeError(
        f"{name} {size} needs {_bytes(needed)} of memory, and {_bytes(free)} is free; "
        f"{name} {fits} would fit"
    )
    error.fits = fits
    raise error


def _bytes(count: float) -> str:
    if count >= 2**40:
        return "terabytes"
    return f"{count / 2**30:.4g} GiB" if count >= 2**30 else f"{count / 2**20:.4g} MiB"
