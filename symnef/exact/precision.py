"""FLINT's working precision and series length, which are global, set safely under threads.

Whoever sets one holds a lock until it is restored, so ball and series work takes turns.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from threading import RLock

from flint import ctx

_LOCK = RLock()


@contextmanager
def _setting(name: str, value: int) -> Iterator[None]:
    with _LOCK:
        before = getattr(ctx, name)
        setattr(ctx, name, value)
        try:
            yield
        finally:
            setattr(ctx, name, before)


def working_bits(bits: int) -> AbstractContextManager[None]:
    """Inside, balls are computed to this many bits."""
    return _setting("prec", bits)


def series_length(length: int) -> AbstractContextManager[None]:
    """Inside, FLINT's series keep this many coefficients."""
    return _setting("cap", length)
