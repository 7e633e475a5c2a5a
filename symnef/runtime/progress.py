"""Long loops say how far they are: to a progress bar, and to whoever set a time limit."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

_QUIET_SECONDS = 1.0
_bars_shown: ContextVar[bool] = ContextVar("bars_shown", default=False)
_listener: ContextVar[Callable[[int], None] | None] = ContextVar("listener", default=None)


def show_bars(shown: bool) -> None:
    """Draw progress bars from now on, or stop. They appear on a terminal only."""
    _bars_shown.set(shown and sys.stderr.isatty())


def tracked(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """The items, with a bar on stderr once the loop has run for a second."""
    remaining = iter(items)
    if _bars_shown.get():
        start = time.monotonic()
        for done, item in enumerate(remaining, 1):
            yield item
            if time.monotonic() - start > _QUIET_SECONDS:
                from tqdm import tqdm

                remaining = tqdm(remaining, label, total, leave=False, initial=done)
                break
    yield from remaining


def degrees(order: int, label: str, first: int = 0) -> Iterator[int]:
    """`first..order`, for a check that has passed every index up to k when it asks for k + 1."""
    listener = _listener.get()
    for k in tracked(range(first, order + 1), label, order + 1 - first):
        yield k
        if listener:
            listener(k)


@contextmanager
def listening(listener: Callable[[int], None]) -> Iterator[None]:
    """Call `listener(k)` whenever a loop over `degrees` has passed k."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
