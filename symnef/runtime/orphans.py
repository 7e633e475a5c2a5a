"""Child processes that do not outlive their parent."""

import os
import sys


def end_with_parent(pipe: int) -> None:
    """Have Linux end this process, even inside a FLINT call, once the pipe's writer is gone."""
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(pipe, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)  # SIGIO ends a process by default
