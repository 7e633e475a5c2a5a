"""Matrices and vectors in files: `.npy`, Matrix Market's `.mtx`, or delimited text."""

import bz2
import csv
import gzip
import lzma
import os
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from io import BufferedIOBase, TextIOWrapper
from itertools import chain, repeat
from math import isqrt, prod
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symnef.experiments import cells
from symnef.experiments.delimited import read_table
from symnef.experiments.matrix_market import is_banner, read_matrix_market
from symnef.experiments.observation import Observation, require_matrix_room
from symnef.experiments.vertex_values import Entry, read_vertex_values
from symnef.render.formats import FilePath
from symnef.runtime.errors import SymnefError
from symnef.runtime.file_access import replacing

T = TypeVar("T")
P = TypeVar("P", bound=FilePath)

_DELIMITERS = {".csv": ",", ".tsv": "\t", ".txt": " ", ".dat": " ", "": " "}
_FORMATS = ".npy, .mtx, .csv, .tsv or .txt"
_COMPRESSED: dict[str, Callable[[FilePath, Literal["rb"]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_ARCHIVES = {".zip", ".tar", ".tgz", ".zst", ".7z"}
_FOREIGN = {".npz", ".mat", ".xlsx", ".xls", ".ods", ".h5", ".rds", ".pkl", ".parquet"}


def read_matrix(path: FilePath) -> Observation:
    """The square, symmetric and finite matrix in a file, with any names of its rows.

    >>> path = getfixture("tmp_path") / "y.csv"
    >>> write_arrays({path: [[0, 1.5], [1.5, 0]]})
    >>> read_matrix(path).entries.tolist()
    [[0.0, 1.5], [1.5, 0.0]]
    """
    with _reading(path):
        found = _read(path, read_table)
        return Observation(found) if isinstance(found, np.ndarray) else Observation(*found)


def read_vector(path: FilePath, length: int) -> NDArray[np.float64]:
    """The `length` numbers in a file, in a row or in a column.

    >>> path = getfixture("tmp_path") / "labels.txt"
    >>> write_arrays({path: [1, -1]})
    >>> read_vector(path, 2).tolist()
    [1.0, -1.0]
    """
    with _reading(path):
        return _numbers(_values(path, length, ()))


def read_labels(path: FilePath, matrix: Observation) -> NDArray[np.float64]:
    """The label of each row of the matrix: numbers, or the signs for two classes that have names.

    >>> path = getfixture("tmp_path") / "labels.csv"
    >>> _ = path.write_text("vertex,class\\n2,B\\n1,A\\n3,B")
    >>> read_labels(path, Observation(np.zeros((3, 3)))).tolist()
    [-1.0, 1.0, 1.0]
    """
    with _reading(path):
        values = _values(path, matrix.n, matrix.names)
        if any(cells.is_missing(x) or cells.number(x) is not None for _, x in values):
            return _numbers(values)
        classes = Counter(text for _, text in values)
        if len(classes) > 2:
            rarest = min(classes, key=classes.__getitem__)
            line = next(line for line, text in values if text == rarest)
            raise SymnefError(
                f"there must be {matrix.n} labels of two classes, but there are {len(classes)} "
                f"classes; the rarest is {rarest[:40]!r}, at line {line}"
            )
        positive = "+" if "+" in classes else max(classes)
        return np.array([1.0 if text == positive else -1.0 for _, text in values])


def _values(path: FilePath, length: int, names: Sequence[str]) -> list[Entry]:
    """The value of each vertex as text, with its line. In an array that is its place."""
    found = _read(path, partial(read_vertex_values, length=length, names=names))
    if not isinstance(found, np.ndarray):
        return found
    if np.squeeze(found).shape != (length,) or found.dtype.kind not in "biufU":
        raise SymnefError(f"it must hold {length} finite numbers or names, one for each row")
    values = found if found.dtype.kind == "U" else found.astype(float)
    return list(enumerate(map(str, values.ravel().tolist()), 1))


def _numbers(values: list[Entry]) -> NDArray[np.float64]:
    marks: dict[str, str] = {}
    numbers = np.array([cells.number(text, marks, line) for line, text in values], float)
    if not (finite := np.isfinite(numbers)).all():
        bad = [cell for cell, is_finite in zip(values, finite, strict=True) if not is_finite]
        line, text = next((cell for cell in bad if cells.is_missing(cell[1])), bad[0])
        cause = "no value" if cells.is_missing(text) else repr(text[:40])
        raise SymnefError(
            f"it must hold {len(values)} finite numbers, one for each row, but line {line} has "
            f"{cause}"
        )
    cells.require_settled(marks)
    return numbers


def _read(path: FilePath, read_text: Callable[[Iterator[str]], T]) -> NDArray[np.generic] | T:
    """The array in a file, or what `read_text` makes of its lines."""
    name = Path(os.fspath(path).lower())
    opener = _COMPRESSED.get(name.suffix, open)
    suffix = name.suffix if opener is open else Path(name.stem).suffix
    if suffix in _ARCHIVES:
        raise SymnefError(
            "unpack it first; only a single file in .gz, .bz2 or .xz is read as it is"
        )
    if suffix in _FOREIGN:
        raise SymnefError(f"{suffix} files are not read; save it as {_FORMATS}")
    with opener(path, "rb") as stream:
        if suffix == ".npy":
            return _read_npy(stream)
        with TextIOWrapper(stream, encoding="utf-8-sig") as text:
            lines = iter(partial(text.readline, cells.LONGEST_LINE), "")
            blanks, first = next(((n, x) for n, x in enumerate(lines) if x.strip()), (0, ""))
            if suffix == ".mtx" or is_banner(first):
                return read_matrix_market(first, text, blanks + 1)
            return read_text(chain(repeat("", blanks), [first], lines))


def _read_npy(stream: BufferedIOBase) -> NDArray[np.generic]:
    """The header tells the size before any entry is read. The stream may be a pipe."""
    npy = np.lib.format
    is_old = npy.read_magic(stream) == (1, 0)
    shape, by_columns, dtype = (npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0)(
        stream
    )
    if dtype.hasobject:
        raise SymnefError("it holds Python objects, which are not loaded; save numbers")
    require_matrix_room(isqrt(prod(shape) * max(8, dtype.itemsize) // 8))
    array = np.empty(prod(shape), dtype)
    if stream.readinto(array.view(np.uint8).data) < array.nbytes:
        raise SymnefError("it is cut short")
    if stream.read(1):
        raise SymnefError("it has more after its first array; save one array to a file")
    return array.reshape(shape, order="F" if by_columns else "C")


@contextmanager
def _reading(path: FilePath) -> Iterator[None]:
    """Whatever goes wrong names the file."""
    try:
        yield
    except UnicodeDecodeError:
        raise SymnefError(f"{path} is not UTF-8 text; save it as {_FORMATS} in UTF-8") from None
    except OSError as error:
        raise SymnefError(f"cannot read {path}: {error.strerror or error}") from None
    except SymnefError as error:
        raise type(error)(f"{path}: {error}") from None
    except (ValueError, EOFError, OverflowError, csv.Error, zlib.error, lzma.LZMAError) as error:
        raise SymnefError(
            f"{path} is not a sound {Path(path).suffix.lower() or 'text'} file: {error}"
        ) from None


def require_format(path: FilePath) -> str:
    """The suffix of a file to write, which chooses its format."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".npy", ".mtx", *_DELIMITERS) or str(path) == "-":
        raise SymnefError(f"cannot write {path}: end its name in {_FORMATS}")
    return suffix


def write_arrays(arrays: Mapping[P, ArrayLike]) -> None:
    """Write each matrix or vector to its path, losing no digit. A failure leaves the old files.

    >>> path = getfixture("tmp_path") / "y.tsv"
    >>> write_arrays({path: [[0, 0.25], [0.25, 0]]})
    >>> path.read_text().split()
    ['0', '0.25', '0.25', '0']
    """
    with ExitStack() as stack:
        for path, array in arrays.items():
            suffix, stream = require_format(path), stack.enter_context(replacing(path))
            _write(stream, np.asarray(array), suffix)
            stream.flush()


def _write(stream: IO[bytes], array: NDArray[np.generic], suffix: str) -> None:
    if suffix == ".npy":
        # numpy asks a real file for its position, which a pipe does not have.
        sink: Any = stream if stream.seekable() else SimpleNamespace(write=stream.write)
        np.save(sink, array)
    elif suffix == ".mtx":
        from scipy.io import mmwrite

        table = array.reshape(len(array), -1)
        mmwrite(
            stream, table, symmetry="symmetric" if np.array_equal(table, table.T) else "general"
        )
    else:
        np.savetxt(stream, array, "%.17g", _DELIMITERS[suffix])
