"""An observed symmetric matrix, and its top eigenvalue by Lanczos iteration."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from math import log, sqrt
from sys import float_info
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from symnef.runtime.errors import SymnefError, UndecidedError
from symnef.runtime.limits import require_memory

if TYPE_CHECKING:
    from scipy.sparse.linalg import LinearOperator

Operator = Callable[[NDArray[np.float64]], NDArray[np.float64]]

_COPIES = 3
_TILE = 256
# Single precision may leave this much between an entry and its mirror image.
_ASYMMETRY = 1e-6
# The residual of an eigenpair; the eigenvalue's own error is about its square.
_RESIDUAL = 1e-5
_KRYLOV_SIZE = 30
_MAX_RESTARTS = 300
# Fewer rows than this may have one sign, or any scale, by chance.
FEW_ROWS = 10
# Chance does not carry the mean of the entries this many deviations from 0.
_DEVIATIONS = 6
# Planted signs leave no squared entry of the top eigenvector much above 2 log(n)/n.
_SPREAD = 8

EDGE_LIST = (
    "the matrix must be square, but this looks like an edge list, with a pair of vertices in each "
    "row; save the whole matrix instead, less its null mean"
)


@runtime_checkable
class _Sparse(Protocol):
    def toarray(self) -> ArrayLike: ...


MatrixLike = ArrayLike | _Sparse


class Observation:
    """A matrix that is known to be square, symmetric and finite.

    The models observe nothing on the diagonal, so `entries` has zeros there. `names` are those
    that a file gives the rows, if any.

    >>> Y = Observation([[7, 2], [2, 7]])
    >>> Y.entries.tolist(), round(Y.top[0], 9)
    ([[0.0, 2.0], [2.0, 0.0]], 2.0)
    """

    def __init__(self, matrix: MatrixLike, names: Sequence[str] = ()) -> None:
        entries = _square(matrix)
        if entries.diagonal().any():
            entries = entries.copy()
            np.fill_diagonal(entries, 0)
        self.entries: NDArray[np.float64] = entries
        self.names = tuple(names)
        self.n: int = len(entries)
        self.lowest, self.highest = float(entries.min()), float(entries.max())
        if not np.isfinite([self.lowest, self.highest]).all():
            i, j = np.argwhere(~np.isfinite(entries))[0]
            raise SymnefError(f"the matrix must be finite, but {_entry(entries, i, j)}")
        self._require_symmetric()

    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[np.float64]:
        return (np.array if copy else np.asarray)(self.entries, dtype)

    @staticmethod
    def of(matrix: MatrixLike) -> Observation:
        """`matrix` itself if it has been checked already."""
        return matrix if isinstance(matrix, Observation) else Observation(matrix)

    @property
    def largest(self) -> float:
        """The largest absolute value of an entry."""
        return max(-self.lowest, self.highest)

    def _require_symmetric(self) -> None:
        for rows, columns in _tiles(self.n):
            tile, mirror = self.entries[rows, columns], self.entries[columns, rows].T
            if np.array_equal(tile, mirror):
                continue
            apart = ~np.isclose(tile, mirror, _ASYMMETRY, _ASYMMETRY * np.median(np.abs(tile)))
            if apart.any():
                i, j = np.argwhere(apart)[0] + (rows.start, columns.start)
                raise SymnefError(
                    f"the matrix must be symmetric, but {_entry(self.entries, i, j)} and "
                    f"{_entry(self.entries, j, i)}"
                )

    def require_centred(self, lamda: float | None = None) -> None:
        """Refuse counts, adjacency matrices, and a mean that no spike of this strength explains."""
        if self.n >= FEW_ROWS and self.largest > 0 and (self.lowest >= 0 or self.highest <= 0):
            cause = "the entries all have one sign"
        elif self._offset < 0:
            cause = f"the entries have mean {self._offset:.4g}"
        else:
            return self._require_spike_beyond_mean(lamda)
        raise SymnefError(
            f"{cause}, so the noise does not have mean 0; subtract the null mean from them first"
        )

    def _require_spike_beyond_mean(self, lamda: float | None) -> None:
        """A mean mu/sqrt(n) makes the outlier mu + 1/mu, as equal signs do with lambda = mu."""
        if not self._offset:
            return
        unit, chance = self.noise * sqrt(self.n), sqrt(2 / self.n)
        mu = self._offset * (self.n - 1) / unit
        if self.top[0] / unit > mu + (1 + _DEVIATIONS / 2 * chance) / mu:
            return
        if lamda is None or abs(mu - lamda) > _DEVIATIONS * (chance + lamda / self.n):
            raise SymnefError(
                f"the entries have mean {self._offset:.4g}, and that alone makes the top "
                "eigenvalue; if it is the noise's mean, subtract it first, and if it is a spike "
                f"whose signs are all equal, use --set lambda={mu:.4g}"
            )

    @property
    def mean_note(self) -> str:
        """What to say of a mean above 0, which a spike has if most of its signs are equal."""
        if self._offset <= 0:
            return ""
        return (
            f"the entries have mean {self._offset:.4g}, which counts as part of the spike; "
            "if it is the noise's mean, subtract it first"
        )

    @cached_property
    def _offset(self) -> float:
        """The mean of the entries if it is beyond chance and makes an outlier, and otherwise 0."""
        n = self.n
        mean = float(self.times(np.full(n, 1 / (n * (n - 1)))).sum())
        deviation = self._norm * sqrt(2) / (n * (n - 1))
        return mean if abs(mean) > deviation * max(_DEVIATIONS, sqrt(n / 2)) else 0.0

    def mapped(self, f: Operator) -> Observation:
        """The matrix of f at each entry, for f(0) = 0, with no temporary of its size."""
        image = np.empty_like(self.entries)
        for rows, columns in _tiles(self.n):
            image[rows, columns] = tile = f(self.entries[rows, columns])
            image[columns, rows] = tile.T
        return Observation(image)

    def times(self, vector: NDArray[np.float64]) -> NDArray[np.float64]:
        """The product with a vector. It reads one triangle, so it takes half the time of `@`."""
        from scipy.linalg.blas import dsymv  # pyright: ignore[reportAttributeAccessIssue]

        return dsymv(1.0, self.entries.T, vector)

    @cached_property
    def top(self) -> tuple[float, NDArray[np.float64]]:
        """The largest eigenvalue, and a unit eigenvector whose largest entry is positive."""
        if not self.largest:
            return 0.0, np.full(self.n, 1 / sqrt(self.n))
        value, vector = top_eigenpair(lambda v: self.times(v / self.largest), self.n)
        return value * self.largest, vector

    @property
    def localisation(self) -> str:
        """Where the top eigenvector lies, if one row has more of it than signs would give."""
        weights = self.top[1] ** 2
        if weights.max() <= _SPREAD * log(self.n) / self.n:
            return ""
        return f"{weights.max():.0%} of the top eigenvector lies on row {weights.argmax() + 1}"

    @cached_property
    def _norm(self) -> float:
        from scipy.linalg.blas import dnrm2  # pyright: ignore[reportAttributeAccessIssue]

        return dnrm2([dnrm2(row) for row in self.entries])  # squares might overflow

    @cached_property
    def noise(self) -> float:
        """The root mean square of the entries, once a spike at the top eigenvalue is taken out.

        With a zero diagonal, signs with the eigenvalue t have the squared norm t^2 n/(n - 1).
        """
        if not self.largest:
            return 0.0
        n, norm = self.n, self._norm
        rest = max(1 - (self.top[0] / norm) ** 2 * n / (n - 1), float_info.epsilon)
        return norm * sqrt(rest / (n * (n - 1)))

    @cached_property
    def kurtosis(self) -> float:
        """The mean fourth power of the entries, over the square of their mean square."""
        fourth = sum(float(np.sum(((row / self._norm) ** 2) ** 2)) for row in self.entries)
        return fourth * self.n * (self.n - 1)


def require_matrix_room(n: int) -> None:
    """Refuse a matrix with more rows than memory allows."""
    require_memory(lambda k: _COPIES * 8.0 * k * k, n, "n =")


def _tiles(n: int) -> Iterator[tuple[slice, slice]]:
    """Blocks that cover the upper triangle. Transposing one of them stays within the cache."""
    for i in range(0, n, _TILE):
        for j in range(i, n, _TILE):
            yield slice(i, i + _TILE), slice(j, j + _TILE)


def top_eigenpair(operator: Operator, n: int) -> tuple[float, NDArray[np.float64]]:
    """The largest eigenvalue of a symmetric operator on n-vectors, with its eigenvector."""
    from scipy.sparse.linalg import ArpackError, eigsh

    try:
        values, vectors = eigsh(
            linear_operator(operator, n),
            k=1,
            which="LA",
            v0=np.random.default_rng(n).uniform(-1, 1, n),
            ncv=min(n, _KRYLOV_SIZE),
            maxiter=_MAX_RESTARTS,
            tol=_RESIDUAL,  # pyright: ignore[reportArgumentType]
        )
    except ArpackError:
        raise UndecidedError("the Lanczos iteration did not converge") from None
    vector = vectors[:, 0]
    return float(values[0]), vector * np.sign(vector[np.abs(vector).argmax()])


def linear_operator(operator: Operator, n: int) -> LinearOperator:
    """A symmetric operator as scipy's `LinearOperator`."""
    from scipy.sparse.linalg import LinearOperator

    def apply(vector: NDArray[np.float64]) -> NDArray[np.float64]:
        return operator(vector.ravel())

    build: Any = LinearOperator
    return build((n, n), matvec=apply, rmatvec=apply, dtype=float)


def _square(matrix: MatrixLike) -> NDArray[np.float64]:
    try:
        array = np.asarray(matrix.toarray() if isinstance(matrix, _Sparse) else matrix)
    except ValueError:
        raise SymnefError("the matrix must be square, but its rows differ in length") from None
    if array.dtype.kind not in "biuf":
        raise SymnefError(f"the matrix must hold real numbers, but holds {array.dtype}")
    if array.ndim != 2 or array.shape[0] != array.shape[1]:
        if array.shape[1:] in ((2,), (3,)) and len(array) > 3:
            pairs = array[:, :2].astype(float)
            if np.array_equal(pairs, np.abs(pairs.round())):
                raise SymnefError(EDGE_LIST)
        shape = " by ".join(map(str, array.shape))
        found = f"a list of {shape} numbers" if array.ndim == 1 else shape or "one number"
        raise SymnefError(f"the matrix must be square, but is {found}")
    if len(array) < 2:
        raise SymnefError("the matrix must have 2 rows or more")
    # The transpose of a symmetric matrix is the same matrix, and saves a copy.
    return np.ascontiguousarray(array.T if array.flags.f_contiguous else array, float)


def _entry(entries: NDArray[np.float64], i: int, j: int) -> str:
    return f"row {i + 1}, column {j + 1} is {entries[i, j]:.9g}"
