"""Reading what users saved, and writing so that a failed run loses nothing."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from symnef.runtime.errors import SymnefError


def read_text(path: str | os.PathLike[str]) -> str:
    """The text of a UTF-8 file, with or without a byte order mark."""
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise SymnefError(f"{path} is not UTF-8 text; save it again as UTF-8") from None
    except OSError as error:
        raise SymnefError(f"cannot read {path}: {error.strerror}") from None


def require_writable(path: str | os.PathLike[str]) -> None:
    """Refuse a place that cannot be written, before any work is spent on its contents."""
    target = Path(path).resolve()
    if target.is_dir():
        raise SymnefError(f"cannot write {path}: it is a folder; name a file")
    if not Path(path).exists() and not target.parent.is_dir():
        raise SymnefError(f"cannot write {path}: the folder {target.parent} does not exist")
    if not os.access(path if Path(path).exists() else target.parent, os.W_OK):
        raise SymnefError(f"cannot write {path}: permission denied")


def require_apart(outputs: Iterable[str | None], inputs: Iterable[str | None]) -> None:
    """Refuse an output that would replace an input file, or another output."""
    taken = {Path(path).resolve() for path in inputs if path and os.path.isfile(path)}
    for path in filter(None, outputs):
        if (place := Path(path).resolve()) in taken:
            raise SymnefError(f"{path} is named twice, and would be overwritten; use another name")
        taken.add(place)


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A binary stream that becomes the file `path` only if the block ends without an error."""
    require_writable(path)
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe or a device
            with open(path, "wb") as stream:
                yield stream
            return
        target = Path(path).resolve()
        # The stream has no name while it fills, so a killed process leaves nothing behind.
        with tempfile.TemporaryFile(dir=target.parent) as stream:
            yield stream
            stream.seek(0)
            with tempfile.TemporaryDirectory(dir=target.parent, prefix=".symnef-") as folder:
                whole = Path(folder, target.name)
                with whole.open("wb") as copy:
                    shutil.copyfileobj(stream, copy)
                if target.exists():
                    shutil.copymode(target, whole)
                whole.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise SymnefError(f"cannot write {path}: {error.strerror}") from None
