"""The sheet's payload as JSON, with one row on each line."""

from collections.abc import Iterator, Mapping
from json import dumps
from math import isfinite
from typing import Any

from symnef.render.formulas import plain
from symnef.render.notation import digits_of
from symnef.render.sheet import Sheet, called

# The outermost object and the lists in it spread over lines.
_SPREAD_LEVELS = 2


def write(sheet: Sheet) -> Iterator[str]:
    yield from _encode(sheet.payload, 0)
    yield "\n"


def _encode(value: Any, level: int) -> Iterator[str]:
    value = called(value)
    if isinstance(value, Mapping):
        members = ((f"{dumps(plain(key))}: ", item) for key, item in value.items())
        yield from _members("{}", members, level)
    elif isinstance(value, (list, tuple, range, Iterator)):
        yield from _members("[]", (("", item) for item in value), level)
    elif value is None or isinstance(value, (str, bool)):
        yield dumps(value)
    elif isinstance(value, int):
        yield digits_of(value)
    elif isinstance(value, float) and isfinite(value):
        yield dumps(value)
    else:
        yield dumps(plain(value, strict=True))


def _members(brackets: str, members: Iterator[tuple[str, Any]], level: int) -> Iterator[str]:
    spread = level < _SPREAD_LEVELS
    indent = "\n" + "  " * (level + 1) if spread else ""
    yield brackets[0]
    empty = True
    for key, item in members:
        yield ("" if empty else "," if spread else ", ") + indent + key
        yield from _encode(item, level + 1)
        empty = False
    yield ("" if empty else indent[:-2]) + brackets[1]
