"""Jobs on other processes."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Lost:
    reason: str
    reached: int | None = None


def run_all(
    works: Sequence[Callable[[], T]], *, jobs: int, executor: Executor | None, timeout: float | None
) -> list[T | Lost]:
    return [work() for work in works]
