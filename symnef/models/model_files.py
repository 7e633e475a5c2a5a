"""Finding a model file, built in or not, and reading its TOML."""

import os
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from symnef.runtime.errors import SymnefError
from symnef.runtime.file_access import read_text
from symnef.runtime.names import lookup, suggestion

NOISE_KEYS = ("family", "spiking", "null_mean")


def built_ins() -> dict[str, Path]:
    """The files of the built-in models, by name. The first line of each says what it is.

    >>> list(built_ins())[:4]
    ['biclique', 'clique', 'contextual', 'dense-subgraph']
    """
    return {path.stem: path for path in sorted(Path(__file__).with_name("built_in").glob("*.toml"))}


@contextmanager
def place(name: str) -> Iterator[None]:
    """Put the name of a file or of a key before the message of any error in the block."""
    try:
        yield
    except SymnefError as error:
        raise type(error)(f"{name}: {error}") from None


def require_keys(
    table: object, required: Collection[str], optional: Collection[str] = ()
) -> Mapping[str, object]:
    """The table. Refuses what is not one, or has a wrong key, or lacks one."""
    if not isinstance(table, Mapping):
        raise SymnefError(f"expected a table with {', '.join(required)}, but got {table!r}")
    for key in table:
        if key not in (keys := [*required, *optional]):
            raise SymnefError(f"there is no key '{key}' here. {suggestion(str(key).lower(), keys)}")
    for key in required:
        if key not in table:
            raise SymnefError(f"the key '{key}' is missing")
    return table


def locate(name_or_path: object) -> tuple[str, Path]:
    """A model's name and its file. A built-in name goes before a file of that name."""
    if not isinstance(name_or_path, str | os.PathLike):
        raise SymnefError(f"a model is a built-in name or a path, but is {name_or_path!r}")
    if isinstance(name_or_path, str) and not set(name_or_path) & {".", "/", os.sep}:
        try:
            path = lookup("built-in model or file", name_or_path, built_ins())
            return path.stem, path
        except SymnefError:
            if not os.path.exists(name_or_path):
                raise
    return str(name_or_path), Path(name_or_path)


def read_tables(path: Path) -> dict[str, Any]:
    """The file's keys, with each decimal as the text that spells it."""
    text = read_text(path)
    with place(str(path)):
        try:
            tables = tomllib.loads(text, parse_float=_decimal)
        except (ValueError, RecursionError) as error:
            raise SymnefError(
                f"not valid TOML: {error}. Words, fractions and formulas go in straight quotes, as "
                'in "1/2"; a minus is -, and each block starts with [[observations]]'
            ) from None
        require_keys(tables, [], [*NOISE_KEYS, "prior", "vertices", "observations", "set"])
    return tables


def _decimal(text: str) -> str:
    if text.lstrip("+-") in ("inf", "nan"):
        raise ValueError(f"{text} is not a finite number")
    return text.replace("_", "").lower()
