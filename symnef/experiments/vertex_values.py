"""One value for each vertex in delimited text: in a row or a column, with or without the names."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from unicodedata import normalize

from symnef.experiments import cells
from symnef.experiments.cells import SPARE_ROWS, Row, number
from symnef.runtime.errors import SymnefError

# The number of a cell's line, and its text.
Entry = tuple[int, str]

_DIGITS = re.compile(r"(\d+)")
_LONGEST_NUMBER = 18


def read_vertex_values(lines: Iterable[str], length: int, names: Sequence[str] = ()) -> list[Entry]:
    """The cell of each of `length` vertices, in the order of a matrix that has these `names`.

    >>> [text for _, text in read_vertex_values(["node,class", "3,B", "1,A", "2,A"], 3)]
    ['A', 'A', 'B']
    """
    stream = islice(cells.split(lines), length + SPARE_ROWS + 1)
    rows = [(line, [normalize("NFC", cell.strip()) for cell in row]) for line, row in stream]
    if len(rows) > length + SPARE_ROWS:
        raise SymnefError(f"there must be {length} values, but there are over {len(rows) - 1} rows")
    if not rows:
        raise SymnefError("it holds no values, outside comment lines that start with # or %")
    lies_flat = len(rows) < length or (len(rows) < 4 and len(rows[-1][1]) >= max(length, 3))
    header, columns = (_from_rows if lies_flat else _from_columns)(rows, length)
    index, values = _roles(columns)
    if index is None:
        return values
    vertices, names = [_name(text) for _, text in columns[index]], [_name(name) for name in names]
    if len(set(vertices)) < length:
        raise SymnefError(f"it lists the vertex {Counter(vertices).most_common(1)[0][0]} twice")
    odd = [cell for cell, name in zip(columns[index], vertices, strict=True) if not name.isdigit()]
    if not names and 0 < len(odd) < length:
        raise SymnefError(f"line {odd[0][0]} has {odd[0][1][:40]!r}, where others number a vertex")
    return [values[i] for i in _order(vertices, names, is_named=any(header[index : index + 1]))]


def _from_rows(rows: list[Row], length: int) -> tuple[list[str], list[list[Entry]]]:
    """Values that lie in a row, which may have a name before it and the vertices above it."""
    wide = [(n, row) for n, row in rows if len(row) in (length, length + 1)]
    if not wide or wide[-1][0] != rows[-1][0]:
        count = len(rows[-1][1]) if len(rows[-1][1]) > len(rows) else len(rows)
        raise SymnefError(f"there must be {length} values, one for each row, but there are {count}")
    n, last = wide[-1]
    has_index = len(wide) > 1 and len(wide[-2][1]) > length and not wide[-2][1][0]
    if (
        len(last) > length
        and not has_index
        and (number(last[0]) is not None or last[0] in last[1:])
    ):
        raise SymnefError(f"there must be {length} values, but line {n} has {length + 1}")
    return [], [[(n, cell) for cell in row[-length:]] for n, row in wide]


def _from_columns(rows: list[Row], length: int) -> tuple[list[str], list[list[Entry]]]:
    """The last `length` lines, once it is sure that those above are titles and headings."""
    above, body = rows[:-length], rows[-length:]
    width = Counter(len(row) for _, row in body).most_common(1)[0][0]
    for n, row in body:
        if len(row) != width:
            raise SymnefError(
                f"line {n} has {len(row)} entries, but others have {width}; "
                f"there must be {length} values, one for each row"
            )
    columns = [[(n, row[j]) for n, row in body] for j in range(width)]
    for n, row in above:
        recurs = any(c == text for c, col in zip(row, columns, strict=False) for _, text in col)
        numbers = [cell for cell in row if number(cell) is not None]
        if numbers == [str(j) for j in range(len(numbers))] and row[0] in ("", "0"):
            # pandas numbers its columns. With one column of 0 and 1, that may be a value too.
            if row == ["0"] and recurs:
                raise SymnefError(
                    f"there are {length + 1} values for {length} rows; if the 0 on line {n} is a "
                    "heading, delete it"
                )
        elif len(row) == width and (recurs or numbers):
            count = length + sum(line >= n for line, _ in above)
            raise SymnefError(
                f"there must be {length} values, one for each row, but there are {count} from "
                f"line {n} on"
            )
    return above[-1][1] if above and len(above[-1][1]) == width else [], columns


def _roles(columns: list[list[Entry]]) -> tuple[int | None, list[Entry]]:
    """Which column names the vertices, if any does, and the values."""
    length, kinds = len(columns[0]), [len({text for _, text in column}) for column in columns]
    indices = [j for j, count in enumerate(kinds) if count == length]
    others = [j for j, count in enumerate(kinds) if count < length] or [indices.pop()]
    others = [j for j in others if kinds[j] > 1] or others[-1:]
    if len(others) > 1:
        raise SymnefError(
            f"it has {len(others)} lists of values; keep one, and beside it at most a list that "
            "names each vertex once"
        )
    first = [_name(text) for _, text in columns[indices[0]]] if len(indices) > 1 else []
    if all(map(str.isdigit, first)) and _counts_up(_numbers(first)):
        del indices[0]  # the row numbers that pandas and R add
    if len(indices) > 1:
        raise SymnefError(f"it has {len(indices)} lists that may name the vertices; keep one")
    if indices and not all(_may_be_vertex(text) for _, text in columns[indices[0]]):
        raise SymnefError("it has 2 lists of values; keep one, and use points for decimals")
    return indices[0] if indices else None, columns[others[0]]


def _name(text: str) -> str:
    """One spelling for a vertex: numpy saves the number 3 as 3.000e+00."""
    value = None if text.isdigit() else number(text)
    return str(int(value)) if value is not None and value.is_integer() else normalize("NFC", text)


def _may_be_vertex(text: str) -> bool:
    return number(text) is None or (not text.startswith("-") and not (number(text) or 0) % 1 > 0)


def _order(vertices: list[str], names: Sequence[str], is_named: bool) -> Sequence[int]:
    """For each row of the matrix, the place of its vertex in the list."""
    places, numbers, rows = range(len(vertices)), _numbers(vertices), _numbers(names)
    if list(names) == vertices:
        return places
    if set(names) == set(vertices):
        if _counts_up(numbers) and vertices[0].isdigit() and not is_named:
            raise SymnefError(
                "its numbers may count the matrix's rows, or be their names, which are in another "
                "order; head them 'vertex' if they are names, and otherwise delete them"
            )
        place = {vertex: i for i, vertex in enumerate(vertices)}
        return [place[name] for name in names]
    if not names and not numbers:
        raise SymnefError(
            f"its vertices have names such as {vertices[0][:40]!r} and {vertices[-1][:40]!r}, "
            "which do not differ in one number alone, and the matrix has no names to match them "
            "with; name the matrix's rows, or list the values in their order without names"
        )
    # Beside rows with names of their own, only bare numbers can be a count of the rows.
    may_count_rows = rows == sorted(rows) if rows else not names or vertices[0].isdigit()
    if numbers and may_count_rows:
        order = sorted(places, key=numbers.__getitem__)
        if _counts_up([numbers[i] for i in order]) and (not rows or _counts_up(rows)):
            return order
        if order == list(places) and (not names or _counts_up(rows) or _counts_up(numbers)):
            return places
    if names:
        stray = next(name for name in vertices if name not in set(names))
        raise SymnefError(
            f"it names the vertex {stray!r}, which the matrix does not; use the matrix's names, "
            "or list the values in the order of its rows without names"
        )
    raise SymnefError(
        f"its vertices are not in order, and are not 1 to {len(places)} or 0 to {len(places) - 1}; "
        "list them in the order of the matrix's rows without their numbers, or name those rows"
    )


def _numbers(names: Sequence[str]) -> list[int]:
    """The numbers of names that differ in one number and in nothing else. Other names have none.

    >>> _numbers(["run3_02.mp4", "run3_01.mp4"]), _numbers(["r1_c2", "r2_c1"])
    ([2, 1], [])
    """
    pieces = [_DIGITS.split(name) for name in names]
    if len(set(map(len, pieces))) != 1:
        return []
    varying = [column for column in zip(*pieces, strict=True) if len(set(column)) > 1]
    if len(varying) != 1 or not all(
        x.isdecimal() and len(x) <= _LONGEST_NUMBER for x in varying[0]
    ):
        return []
    numbers = list(map(int, varying[0]))
    return numbers if len(set(numbers)) == len(numbers) else []


def _counts_up(numbers: list[int]) -> bool:
    return bool(numbers) and numbers in (list(range(k, k + len(numbers))) for k in (0, 1))
