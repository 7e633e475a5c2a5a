"""Reading what users saved, and writing so that a failed run loses nothing."""

import errno
import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from symnef.runtime.errors import SymnefError, TooLargeError

_DESCRIPTOR = re.compile(r"(?:/dev|/proc/(?P<process>\d+)(?:/task/\d+)?)/fd/(?P<number>\d{1,9})")
_MOST_LINKS, _MOST_CHARACTERS = 40, 2**24


def read_text(path: str | os.PathLike[str], most: int = _MOST_CHARACTERS) -> str:
    """The text of a UTF-8 file, with or without a byte order mark, up to `most` characters."""
    try:
        with open(path, encoding="utf-8-sig") as stream:
            if len(text := stream.read(most + 1)) > most:
                raise TooLargeError(f"{path} is too large: the limit is {most // 2**20} MiB")
            return text
    except UnicodeDecodeError:
        raise SymnefError(f"{path} is not UTF-8 text; save it again as UTF-8") from None
    except OSError as error:
        raise SymnefError(f"cannot read {path}: {error.strerror}") from None


def require_writable(path: str | os.PathLike[str]) -> None:
    """Refuse a place that cannot be written, before any work is spent on its contents."""
    with _writing(path):
        if (number := own_descriptor(path)) is not None:
            try:
                os.write(number, b"")
            except OSError as error:
                if error.errno != errno.EBADF:
                    raise
                raise SymnefError(f"cannot write {path}: it is not open for writing") from None
            return
        found, folder = _status(path), Path(os.path.realpath(path)).parent
    if not os.path.basename(path) or (found and stat.S_ISDIR(found.st_mode)):
        raise SymnefError(f"cannot write {path}: it is a folder; name a file")
    if not found and not folder.is_dir():
        raise SymnefError(f"cannot write {path}: the folder {folder} does not exist")
    if not os.access(path if found else folder, os.W_OK):
        raise SymnefError(f"cannot write {path}: permission denied")


def require_apart(outputs: Iterable[str | None], inputs: Iterable[str | None]) -> None:
    """Refuse an output that would replace an input file, or another output, under any name."""
    taken = {_identity(path) for path in inputs if path and os.path.isfile(path)}
    for path in filter(None, outputs):
        if os.path.exists(path) and not os.path.isfile(path):
            continue  # a pipe or a device holds nothing to lose
        if (place := _identity(path)) in taken:
            raise SymnefError(f"{path} is named twice, and would be overwritten; use another name")
        taken.add(place)


def own_descriptor(path: str | os.PathLike[str]) -> int | None:
    """The descriptor of this process that a path such as /dev/stdout stands for, if any."""
    match = _descriptor(path)
    return int(match["number"]) if match and match["process"] in (None, str(os.getpid())) else None


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A binary stream that becomes the file `path` only if the block ends without an error.

    A pipe, a device or an open descriptor is not replaced: the stream adds to it as it fills.
    """
    require_writable(path)
    with _writing(path):
        found = _status(path)
        if (number := own_descriptor(path)) is not None:
            for earlier in filter(None, (sys.stdout, sys.stderr)):
                earlier.flush()
            # Opening the path again would lose the position that the shell shares with us.
            with open(number, "wb", closefd=False) as stream:
                yield stream
        elif _descriptor(path) or (found and not stat.S_ISREG(found.st_mode)):
            with open(path, "ab") as stream:
                yield stream
        else:
            target = Path(os.path.realpath(path))
            folder = target.parent if os.access(target.parent, os.W_OK) else None
            # The stream has no name while it fills, so a killed process leaves nothing behind.
            with tempfile.TemporaryFile(dir=folder) as stream:
                yield stream
                if not _renamed_onto(target, stream):
                    _overwrite(target, stream)


def _renamed_onto(target: Path, content: IO[bytes]) -> bool:
    """Replace the file in one step, unless a new one could not take over its names and owner."""
    old = _status(target)
    if old and old.st_nlink > 1:
        return False
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".symnef-") as folder:
            whole = Path(folder, target.name)
            with whole.open("wb") as copy:
                content.seek(0)
                shutil.copyfileobj(content, copy)
            if old:
                if sys.platform != "win32":
                    os.chown(whole, old.st_uid, old.st_gid)
                shutil.copystat(target, whole)  # with the mode come access control lists
                os.utime(whole)
            whole.replace(target)
    except OSError as error:
        if old and error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO):
            return False
        raise
    return True


def _overwrite(target: Path, content: IO[bytes]) -> None:
    """Write over the file. It grows first, so that a full disk is met before a byte is lost."""
    size = target.stat().st_size
    try:
        with target.open("ab") as file:
            content.seek(size)
            shutil.copyfileobj(content, file)
    except BaseException:
        os.truncate(target, size)
        raise
    with open(os.open(target, os.O_WRONLY | getattr(os, "O_BINARY", 0)), "wb") as file:
        content.seek(0)
        shutil.copyfileobj(content, file)
        file.truncate()


def _descriptor(path: str | os.PathLike[str]) -> re.Match[str] | None:
    """Follow links one at a time, since the last leads from a descriptor on to its file."""
    for _ in range(_MOST_LINKS):
        folder, name = os.path.split(path)
        place = os.path.join(folder := os.path.realpath(folder), name)
        if (match := _DESCRIPTOR.fullmatch(place)) or not os.path.islink(place):
            return match
        path = os.path.join(folder, os.readlink(place))
    return None


def _status(path: str | os.PathLike[str]) -> os.stat_result | None:
    try:
        return os.stat(path)
    except FileNotFoundError:
        return None


def _identity(path: str) -> tuple[int, int] | str:
    with _writing(path):
        found = _status(path)
    return (found.st_dev, found.st_ino) if found else os.path.realpath(path)


@contextmanager
def _writing(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise SymnefError(f"cannot write {path}: {error.strerror or error}") from None
