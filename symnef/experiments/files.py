"""Matrices and vectors in files: `.npy`, Matrix Market's `.mtx`, or delimited text."""

import csv
import os
from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from math import isqrt
from pathlib import Path
from typing import IO, Any

import numpy as np

from symnef.experiments.delimited import read_table
from symnef.experiments.observation import Observation, require_room
from symnef.runtime.errors import SymnefError
from symnef.runtime.files import replacing

PathLike = str | os.PathLike[str]

_DELIMITERS = {".csv": ",", ".tsv": "\t", ".txt": " ", ".dat": " ", "": " "}
_FORMATS = ".npy, .mtx, .csv, .tsv or .txt"
# A line is read up to this length, far above that of any matrix that fits in memory.
_LONGEST_LINE = 2**23


def read_matrix(path: PathLike) -> Observation:
    """The square, symmetric and finite matrix in a file.

    >>> path = getfixture("tmp_path") / "y.csv"
    >>> write_arrays({path: [[0, 1.5], [1.5, 0]]})
    >>> read_matrix(path).entries.tolist()
    [[0.0, 1.5], [1.5, 0.0]]
    """
    array = _read(path, None)
    try:
        return Observation(array)
    except SymnefError as error:
        raise type(error)(f"{path}: {error}") from None


def read_vector(path: PathLike, length: int) -> np.ndarray:
    """The `length` numbers in a file, in a row or in a column.

    >>> path = getfixture("tmp_path") / "labels.txt"
    >>> write_arrays({path: [1, -1]})
    >>> read_vector(path, 2).tolist()
    [1.0, -1.0]
    """
    vector = np.squeeze(_read(path, length))
    if vector.shape == (length + 1,) and vector[0] == 0:  # pandas names a lone column 0
        vector = vector[1:]
    if (
        vector.shape != (length,)
        or vector.dtype.kind not in "biuf"
        or not np.isfinite(vector).all()
    ):
        raise SymnefError(f"{path} must hold {length} finite numbers, one for each row")
    return np.array(vector, float)


def _read(path: PathLike, length: int | None) -> np.ndarray:
    suffix = Path(path).suffix.lower()
    try:
        if suffix == ".npy":
            # Mapping checks the header against the file's size, and reads nothing yet.
            require_room(isqrt(np.lib.format.open_memmap(path, "r").size))
            return np.load(path)
        if suffix == ".mtx":
            return _read_matrix_market(path)
        with open(path, encoding="utf-8-sig") as text:
            return read_table(iter(partial(text.readline, _LONGEST_LINE), ""), length)
    except UnicodeDecodeError:
        raise SymnefError(f"{path} is not UTF-8 text; save it as {_FORMATS} in UTF-8") from None
    except OSError as error:
        raise SymnefError(f"cannot read {path}: {error.strerror or error}") from None
    except SymnefError as error:
        raise type(error)(f"{path}: {error}") from None
    except (ValueError, EOFError, OverflowError, csv.Error) as error:
        raise SymnefError(f"{path} is not a sound {suffix or 'text'} file: {error}") from None


def _read_matrix_market(path: PathLike) -> np.ndarray:
    from scipy.io import mminfo, mmread

    os.stat(path)  # scipy would report a missing file as a missing banner
    rows, columns, *_ = mminfo(path)
    require_room(isqrt(rows * columns))
    matrix: Any = mmread(path)
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def require_format(path: PathLike) -> str:
    """The suffix of a file to write, which chooses its format."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".npy", ".mtx", *_DELIMITERS) or str(path) == "-":
        raise SymnefError(f"cannot write {path}: end its name in {_FORMATS}")
    return suffix


def write_arrays(arrays: Mapping[Any, Any]) -> None:
    """Write each matrix or vector to its path, losing no digit. A failure leaves the old files.

    >>> path = getfixture("tmp_path") / "y.tsv"
    >>> write_arrays({path: [[0, 0.25], [0.25, 0]]})
    >>> path.read_text().split()
    ['0', '0.25', '0.25', '0']
    """
    with ExitStack() as stack:
        for path, array in arrays.items():
            _write(stack.enter_context(replacing(path)), np.asarray(array), require_format(path))


def _write(stream: IO[bytes], array: np.ndarray, suffix: str) -> None:
    if suffix == ".npy":
        np.save(stream, array)
    elif suffix == ".mtx":
        from scipy.io import mmwrite

        table = array.reshape(len(array), -1)
        mmwrite(
            stream, table, symmetry="symmetric" if np.array_equal(table, table.T) else "general"
        )
    else:
        np.savetxt(stream, array, "%.17g", _DELIMITERS[suffix])
