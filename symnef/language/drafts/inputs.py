"""The files of a document, found as TeX finds them."""

import os.path
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from symnef.language.drafts.tex_tokens import TexFile
from symnef.runtime.errors import SymnefError, TooLargeError
from symnef.runtime.file_access import read_text

MAX_DEPTH, MAX_INPUTS, MAX_CHARACTERS = 40, 2000, 2**24


class Inputs:
    """`paths` has every file that was asked for and is there."""

    def __init__(self, main: str) -> None:
        self.paths: list[str] = []
        self._folders = [os.path.dirname(main)]
        self._open: list[str] = []
        self._characters = 0

    @property
    def folder(self) -> str:
        """The folder that is searched first."""
        return self._folders[-1]

    @property
    def is_exhausted(self) -> bool:
        return len(self.paths) > MAX_INPUTS or self._characters > MAX_CHARACTERS

    def find(self, name: str, suffixes: Sequence[str] = (".tex", "")) -> str | None:
        """The path of a file, from the main file's folder or from that of an import."""
        for folder in reversed(self._folders):
            for suffix in suffixes:
                path = os.path.join(folder, name + suffix)
                if os.path.exists(path) and not os.path.isdir(path):
                    short = os.path.normpath(path)
                    return short if os.path.realpath(short) == os.path.realpath(path) else path
        return None

    def has_read(self, path: str) -> bool:
        return any(os.path.samefile(path, other) for other in self.paths)

    @contextmanager
    def opened(self, path: str, is_import: bool = False) -> Iterator[TexFile]:
        """A file to read. While an import is open, its folder is searched too."""
        if self._open and not os.path.isfile(path):
            raise SymnefError(f"{path} is not a regular file")
        for place, other in enumerate(self._open):
            if os.path.samefile(path, other):
                circle = " reads ".join([*self._open[place:], path])
                raise SymnefError(f"the files form a circle: {circle}")
        if len(self._open) > MAX_DEPTH:
            raise TooLargeError(f"files are nested too deeply: the limit is {MAX_DEPTH}")
        self.paths.append(path)
        text = read_text(path)
        self._characters += len(text)
        if self.is_exhausted:
            raise TooLargeError(
                f"{self.paths[0]} is too large: the limit is {MAX_INPUTS} files, "
                f"and {MAX_CHARACTERS // 2**20} MiB in all"
            )
        self._open.append(path)
        self._folders.append(os.path.dirname(path) if is_import else self.folder)
        try:
            yield TexFile(path, text, path.endswith((".sty", ".cls")))
        finally:
            self._open.pop()
            self._folders.pop()
