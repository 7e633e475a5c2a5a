"""Matrix Market files, in which every entry is accounted for.

scipy's `mmread` stops a number at its first odd character, fills a short array with zeros, and adds
up an entry that is listed twice. So it is given only blocks of lines that are plain numbers.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from math import isqrt
from typing import IO

import numpy as np
from numpy.typing import NDArray

from symnef.experiments.cells import LONGEST_LINE, is_missing, number, require_settled
from symnef.experiments.observation import require_matrix_room
from symnef.runtime.errors import SymnefError

_BANNER = re.compile(
    r"%+\s*matrixmarket\s+matrix\s+(array|coordinate)\s+"
    r"(real|double|(?:unsigned-)?integer|pattern|complex)\s+"
    r"(general|symmetric|skew-symmetric|hermitian)\s*"
)
_BLOCK = 2**20
_DIGITS_TO_0 = bytes.maketrans(b"123456789", b"0" * 9)
_PLAIN = rb"-?(?:0+\.?0*|\.0+)(?:[eE][-+]?0+)?"


@dataclass(frozen=True)
class _Header:
    """What a file says of itself. It has `count` entries, each a line of `width` numbers."""

    is_sparse: bool
    field: str
    symmetry: str
    shape: tuple[int, int]
    count: int
    width: int
    lines: int


def is_banner(line: str) -> bool:
    """Whether a file that starts with this line is meant as Matrix Market."""
    return bool(re.match(r"\s*%+\s*matrixmarket", line, re.IGNORECASE))


def read_matrix_market(banner: str, text: IO[str], line: int = 1) -> NDArray[np.float64]:
    """The dense matrix in the `text` that follows the banner, which is on this `line`.

    >>> from io import StringIO
    >>> banner = "%%MatrixMarket matrix array real symmetric"
    >>> read_matrix_market(banner, StringIO("2 2\\n0\\n1.5D-01\\n0")).tolist()
    [[0.0, 0.15], [0.15, 0.0]]
    """
    header = _header(banner, text, line)
    entries = _entries(header, text)
    if "integer" in header.field and (odd := entries[:, -1] % 1 > 0).any():
        raise SymnefError(
            f"its first line says integer, but entry {odd.argmax() + 1} is "
            f"{entries[odd.argmax(), -1]}; write real there"
        )
    return (_from_coordinates if header.is_sparse else _from_columns)(header, entries)


def _header(banner: str, text: IO[str], lines: int) -> _Header:
    match = _BANNER.fullmatch(" ".join(banner.lower().split()))
    if not match or match.group(1, 2) == ("array", "pattern"):
        raise SymnefError(
            "its first line must be a Matrix Market banner, such as "
            f"'%%MatrixMarket matrix array real general', but is {banner.strip()[:80]!r}"
        )
    form, field, symmetry = match.groups()
    if field == "complex":
        raise SymnefError("it must hold real numbers, but its first line says complex")
    is_sparse, words = form == "coordinate", []
    while not words and (line := text.readline(LONGEST_LINE)):
        lines, words = lines + 1, line.partition("%")[0].split()
    if len(words) != 2 + is_sparse or not all(re.fullmatch(r"\d{1,18}", word) for word in words):
        wanted = "rows, columns and entries" if is_sparse else "rows and columns"
        raise SymnefError(f"line {lines} must give the numbers of {wanted}")
    rows, columns, *listed = map(int, words)
    if symmetry != "general" and rows != columns:
        raise SymnefError(f"its first line says {symmetry}, but it is {rows} by {columns}")
    require_matrix_room(isqrt(rows * columns))
    if is_sparse:
        count, width = listed[0], 2 + (field != "pattern")
        if count > rows * columns:
            raise SymnefError(f"line {lines} gives {count} entries to {rows} by {columns} places")
        require_matrix_room(isqrt(2 * count))
    elif symmetry == "general":
        count, width = rows * columns, 1
    else:
        count, width = rows * (rows + (-1 if symmetry == "skew-symmetric" else 1)) // 2, 1
    return _Header(is_sparse, field, symmetry, (rows, columns), count, width, lines)


def _entries(header: _Header, text: IO[str]) -> NDArray[np.float64]:
    entries, found, line = np.empty((header.count, header.width)), 0, header.lines + 1
    marks: dict[str, str] = {}
    while block := text.read(_BLOCK):
        block = (block + text.readline(LONGEST_LINE)).removesuffix("\n")
        shapes = block.encode().translate(_DIGITS_TO_0).split(b"\n")
        if (values := _plain(block, shapes, header.width)) is None:
            values = np.fromiter(_spelled(block, line, header.width, marks), float)
        values = values.reshape(-1, header.width)
        if found + len(values) > header.count:
            raise SymnefError(
                f"it has more than the {header.count} entries that its banner and line "
                f"{header.lines} call for, as a {header.symmetry} matrix"
            )
        entries[found : found + len(values)] = values
        found, line = found + len(values), line + len(shapes)
    if found < header.count:
        raise SymnefError(
            f"it is cut short: it has {found} of the {header.count} entries that its banner and "
            f"line {header.lines} call for"
        )
    require_settled(marks)
    return entries


def _plain(block: str, shapes: list[bytes], width: int) -> NDArray[np.float64] | None:
    """The numbers, if each line is `width` plain ones. Few lines differ but for their digits."""
    from scipy.io import mmread

    entry = re.compile(rb"[ \t]*" + rb"[ \t]+".join([_PLAIN] * width) + rb"[ \t]*")
    if not all(map(entry.fullmatch, set(shapes))):
        return None
    start = b"%%%%MatrixMarket matrix array real general\n%d 1\n" % (len(shapes) * width)
    column = block.encode().replace(b" ", b"\n").replace(b"\t", b"\n")
    return np.asarray(mmread(BytesIO(b"".join([start, column, b"\n"]))))


def _spelled(block: str, first: int, width: int, marks: dict[str, str]) -> Iterator[float]:
    """The numbers of lines that may have comments, or other spellings."""
    for line, content in enumerate(block.split("\n"), first):
        words = [] if content.lstrip().startswith("%") else re.split(r"\s%", content)[0].split()
        if words and len(words) != width:
            raise SymnefError(f"line {line} has {len(words)} numbers, but an entry has {width}")
        for word in words:
            if (value := number(word, marks, line)) is None and not is_missing(word):
                raise SymnefError(f"line {line} has {word[:40]!r}, which is not a plain number")
            yield np.nan if value is None else value


def _from_columns(header: _Header, entries: NDArray[np.float64]) -> NDArray[np.float64]:
    values = entries[:, 0]
    if header.symmetry == "general":
        return values.reshape(header.shape, order="F")
    matrix, skew = np.zeros(header.shape), int(header.symmetry == "skew-symmetric")
    for j in range(len(matrix)):
        column, values = np.split(values, [len(matrix) - j - skew])
        matrix[j + skew :, j], matrix[j, j + skew :] = column, -column if skew else column
    return matrix


def _from_coordinates(header: _Header, entries: NDArray[np.float64]) -> NDArray[np.float64]:
    places = entries[:, :2]
    with np.errstate(invalid="ignore"):
        i, j = (places[:, axis].clip(1, header.shape[axis]).astype(np.intp) for axis in (0, 1))
    if (outside := (i != places[:, 0]) | (j != places[:, 1])).any():
        k = outside.argmax()
        raise SymnefError(
            f"entry {k + 1} is at {_place(places[k])}, but rows go from 1 to {header.shape[0]} "
            f"and columns from 1 to {header.shape[1]}"
        )
    i, j = i - 1, j - 1
    values = entries[:, 2] if header.width == 3 else np.ones(len(entries))
    seen = np.zeros(header.shape, bool)
    seen[i, j] = True
    if np.count_nonzero(seen) < len(entries):
        distinct, counts = np.unique(places, axis=0, return_counts=True)
        raise SymnefError(
            f"{_place(distinct[counts.argmax()])} is listed more than once, which may mean a sum "
            "or a repeat; list it once"
        )
    # Where both triangles are listed, each keeps its own entries, and they must then agree.
    matrix = np.zeros(header.shape)
    if header.symmetry != "general":
        matrix[j, i] = -values if header.symmetry == "skew-symmetric" else values
    matrix[i, j] = values
    return matrix


def _place(place: NDArray[np.float64]) -> str:
    return f"row {place[0]:.15g}, column {place[1]:.15g}"
