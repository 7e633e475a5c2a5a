"""The sheet's payload as JSON, with one row on each line."""

from collections.abc import Iterator, Mapping
from json import dumps
from math import isfinite
from typing import Any

from flint import fmpq

from symnef.render.cell_math import plain
from symnef.render.content import Cell, Content, called
from symnef.render.notation import integer_text

# The outermost object and the lists in it spread over lines, and so do rows that stream.
_SPREAD_LEVELS = 2
_LISTS = (list, tuple, range, Iterator)


def write(sheet: Content) -> Iterator[str]:
    yield from _spread(sheet.payload, 0)
    yield "\n"


def _spread(value: object, level: int) -> Iterator[str]:
    value = called(value)
    if isinstance(value, Mapping) and level < _SPREAD_LEVELS:
        brackets, members = "{}", ((_key(key), item) for key, item in value.items())
    elif isinstance(value, _LISTS if level < _SPREAD_LEVELS else Iterator):
        brackets, members = "[]", (("", item) for item in value)
    else:
        yield _inline(value)
        return
    yield brackets[0]
    comma, margin = "", "\n" + "  " * level
    for key, item in members:
        yield f"{comma}{margin}  {key}"
        yield from _spread(item, level + 1)
        comma = ","
    yield (margin if comma else "") + brackets[1]


def _key(key: Cell) -> str:
    return f"{dumps(plain(key))}: "


def _inline(value: Any) -> str:
    if isinstance(value, fmpq):  # by far the most common
        return f'"{value}"'
    value = called(value)
    if value is None or isinstance(value, (str, bool)):
        return dumps(value)
    if isinstance(value, int):
        return integer_text(value)
    if isinstance(value, float) and isfinite(value):
        return dumps(value)
    if isinstance(value, Mapping):
        return f"{{{', '.join(_key(key) + _inline(item) for key, item in value.items())}}}"
    if isinstance(value, _LISTS):
        return f"[{', '.join(map(_inline, value))}]"
    return dumps(plain(value, strict=True))
