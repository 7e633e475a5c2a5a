"""Running jobs here, on worker processes or on an executor. A job that is lost says why."""

import math
import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, as_completed
from contextlib import suppress
from ctypes import c_longlong
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from numbers import Real
from typing import TypeVar

from symnef.runtime.errors import SymnefError, TooLargeError
from symnef.runtime.limits import whole_number
from symnef.runtime.orphans import end_with_parent
from symnef.runtime.progress import listening, show_bars, tracked

T = TypeVar("T")
Work = Callable[[], object]

MAX_JOBS = 256
_LONGEST_WAIT = 3600.0
# How long an executor's workers get to report the order that they reached.
_GRACE_SECONDS = 1.0
_TIME_IS_UP = "the time limit was reached"
_NOT_HEARD = f"{_TIME_IS_UP} before this check could report"
# FLINT's working precision is global to a process, so its jobs must not overlap.
_ONE_THREAD = threading.Lock()


@dataclass(frozen=True)
class Lost:
    """A job that gave no answer. `reached` is the last degree that it had passed, if known."""

    reason: str
    reached: int | None = None


def run_all(
    works: Sequence[Callable[[], T]],
    *,
    jobs: int = 1,
    executor: Executor | None = None,
    timeout: float | None = None,
) -> list[T | Lost]:
    """The answer of each job, in order. Of the jobs that refuse their input, the first raises."""
    jobs = whole_number(jobs, "the number of jobs", least=1, most=MAX_JOBS)
    if timeout is not None and not (isinstance(timeout, Real) and timeout > 0):
        raise SymnefError(f"the timeout must be a positive number of seconds, but is {timeout!r}")
    if executor is not None and not hasattr(executor, "submit"):
        raise SymnefError(f"the executor must be a concurrent.futures.Executor, not {executor!r}")
    if executor is not None and jobs > 1:
        raise SymnefError("give jobs or an executor, not both")
    if executor is None and jobs == 1 and timeout is None:
        return [work() for work in tracked(works, "checks", len(works))]
    deadline = time.time() + (math.inf if timeout is None else timeout)
    finished = (
        _on_processes(works, jobs, deadline)
        if executor is None
        else _on_executor(works, executor, deadline)
    )
    answers = dict(tracked(finished, "checks", len(works)))
    ordered: list[T | Lost] = []
    for n in range(len(works)):
        if isinstance(answer := answers.get(n, Lost(_NOT_HEARD)), Exception):
            raise answer
        ordered.append(answer)
    return ordered


def _seconds_until(deadline: float) -> float:
    return min(max(deadline - time.time(), 0), _LONGEST_WAIT)


class _Worker:
    """A process that can be killed in the middle of a FLINT call, which a pool's cannot."""

    def __init__(self, works: Sequence[Work]) -> None:
        self.pipe, far_end = multiprocessing.Pipe()
        self.reached = multiprocessing.RawValue("q", -1)
        self.process = multiprocessing.Process(target=_serve, args=(works, far_end, self.reached))
        self.process.start()
        far_end.close()

    def begin(self, index: int) -> None:
        self.index, self.reached.value = index, -1
        with suppress(OSError):  # a dead worker is noticed when its pipe is read
            self.pipe.send(index)

    def lost(self, reason: str) -> Lost:
        return Lost(reason, None if self.reached.value < 0 else self.reached.value)

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


def _serve(works: Sequence[Work], pipe: Connection, reached: c_longlong) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.dup2(2, 1)  # FLINT prints to stdout as it aborts, and results go there
    if parent := multiprocessing.parent_process():
        end_with_parent(parent.sentinel)
    show_bars(False)
    with listening(lambda k: setattr(reached, "value", k)):
        while True:
            index = pipe.recv()
            try:
                answer = works[index]()
            except MemoryError:
                answer = Lost("memory ran out")
            except Exception as error:
                answer = error
            pipe.send(answer)


def _on_processes(
    works: Sequence[Callable[[], T]], jobs: int, deadline: float
) -> Iterator[tuple[int, T | Lost | Exception]]:
    waiting, idle = deque(range(len(works))), []
    busy: dict[object, _Worker] = {}
    try:
        while (waiting or busy) and time.time() < deadline:
            while waiting and len(busy) < jobs:
                worker = idle.pop() if idle else _Worker(works)
                busy[worker.pipe] = worker
                worker.begin(waiting.popleft())
            for pipe in wait([worker.pipe for worker in busy.values()], _seconds_until(deadline)):
                worker = busy[pipe]
                try:
                    answer = worker.pipe.recv()
                    idle.append(worker)
                except (EOFError, OSError):
                    worker.stop()
                    answer = worker.lost("the worker process died")
                del busy[pipe]
                yield worker.index, answer
        for worker in busy.values():
            yield worker.index, worker.lost(_TIME_IS_UP)
    finally:
        for worker in (*idle, *busy.values()):
            worker.stop()


class _Stop(BaseException):
    """Ends a job between two degrees. No handler inside the job takes it for an `Exception`."""


def require_all_fit(works: Sequence[Work]) -> None:
    """Run each job as far as its first degree, by which it has sized itself, and no further.

    Of the refusals, the one that names the smallest size is raised, so that size suits them all.
    """

    def stop(k: int) -> None:
        raise _Stop(k)

    refusals = []
    for work in works:
        try:
            with suppress(_Stop), listening(stop):
                work()
        except TooLargeError as error:
            refusals.append(error)
    if refusals:
        raise min(refusals, key=lambda error: error.fits)


def _until(work: Callable[[], T], deadline: float) -> T | Lost | Exception:
    """Another's worker cannot be killed, so the job itself stops between two degrees."""

    def listener(k: int) -> None:
        if time.time() > deadline:
            raise _Stop(k)

    try:
        with _ONE_THREAD, listening(listener):
            return Lost(_NOT_HEARD) if time.time() > deadline else work()
    except _Stop as stop:
        return Lost(_TIME_IS_UP, stop.args[0])
    except SymnefError as error:
        return error


def _on_executor(
    works: Sequence[Callable[[], T]], executor: Executor, deadline: float
) -> Iterator[tuple[int, T | Lost | Exception]]:
    futures: dict[Future[T | Lost | Exception], int] = {}
    try:
        for index, work in enumerate(works):
            try:
                futures[executor.submit(_until, work, deadline)] = index
            except RuntimeError as error:  # the executor is broken or shut down
                yield index, _failure(error)
        left = max(deadline - time.time(), 0) + _GRACE_SECONDS
        with suppress(TimeoutError):
            for future in as_completed(futures, min(left, threading.TIMEOUT_MAX)):
                try:
                    answer = future.result()
                except Exception as error:
                    answer = _failure(error)
                yield futures[future], answer
    finally:
        for future in futures:
            future.cancel()


def _failure(error: Exception) -> Lost:
    return Lost(f"the worker failed ({type(error).__name__}: {error})")
