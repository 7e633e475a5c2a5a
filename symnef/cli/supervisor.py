"""The entry point: it runs the command in a child process, and watches it.

Python cannot act on Ctrl-C during a FLINT call, and FLINT aborts when memory runs out. This
process does no work, so it can always stop the child and say how it ended.
"""

import gc
import os
import signal
import sys
from contextlib import suppress
from types import FrameType
from typing import NoReturn

from symnef.cli import statuses
from symnef.runtime.orphans import end_with_parent

# How long an interrupted child may clean up before it is killed.
_GRACE_SECONDS = 0.4
# The child's word for a refutation, since a library that gives up may exit with 1 by itself.
_CHILD_REFUTED = 101


def _run_command() -> int:
    gc.set_threshold(100_000)  # importing sympy makes many objects, and no garbage
    from symnef.cli.app import symnef

    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115 (it was closed by the caller)
    try:
        return symnef(prog_name="symnef")
    except SystemExit as end:
        return int(end.code or 0)
    except OSError:  # click could not print its complaint about the arguments
        return statuses.BAD_INPUT


def _child(lifeline: int) -> NoReturn:
    end_with_parent(lifeline)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT, signal.SIGTERM])
        status = _run_command()
    except KeyboardInterrupt:
        status = statuses.INTERRUPTED
    # Output has been flushed, and tearing sympy down would take a tenth of a second.
    os._exit(_CHILD_REFUTED if status == statuses.REFUTED else status)


def _watch(child: int) -> int:
    received = []

    def send(number: int) -> None:
        with suppress(ProcessLookupError):
            os.kill(child, number)

    def stop(number: int, _frame: FrameType | None) -> None:
        if not received:
            received.append(number)
            send(signal.SIGTERM)
            signal.setitimer(signal.ITIMER_REAL, _GRACE_SECONDS)

    signal.signal(signal.SIGALRM, lambda *_: send(signal.SIGKILL))
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT, signal.SIGTERM])
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if received:
        return 128 + received[0]
    if status < 0 or status == statuses.REFUTED:
        cause = signal.strsignal(-status) if status < 0 else "a library gave up"
        advice = "most likely for lack of memory; ask for a smaller size"
        with suppress(OSError):
            os.write(2, f"Undecided: the computation died ({cause}), {advice}\n".encode())
        return statuses.UNDECIDED
    return statuses.REFUTED if status == _CHILD_REFUTED else status


def main() -> NoReturn:
    """Run `symnef` with this process's arguments, and exit with its status."""
    if sys.platform == "win32":
        sys.exit(_run_command())
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM])
    lifeline, held = os.pipe()
    if (child := os.fork()) == 0:
        os.close(held)
        _child(lifeline)
    sys.exit(_watch(child))
