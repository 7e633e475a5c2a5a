"""The top eigenvalue of a spiked Wigner matrix, and the thresholds of Proposition 2.6.

Apply f to each entry of Y = lambda x x^T/sqrt(n) + Z, where E f(Z)^2 = E f'(Z) = 1/L^2. Then L is
the critical signal: 1 for plain PCA, and lambda_* for the score of the sech law.

These formulas take floats or sympy numbers alike, so `symnef detect` runs the very code that the
claim `tpca-threshold` proves. `library` is `math` or `sympy`, or `numpy` for arrays.
"""

from __future__ import annotations

from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from numpy import float64
    from numpy.typing import NDArray
    from sympy import Expr

Real = TypeVar("Real", float, "Expr")
Entries = TypeVar("Entries", "Expr", "NDArray[float64]")


def sech_score(y: Entries, library: ModuleType) -> Entries:
    """-w'(y)/w(y) for the density (16): the entrywise map of (18)."""
    return library.tanh(y * (library.pi / 2)) * (library.pi / 2)


def sech_critical_signal(library: ModuleType) -> Any:
    """lambda_*, the least signal that any test detects in sech noise."""
    return 2 * library.sqrt(2) / library.pi


def null_edge(L: Real) -> Real:
    """The limit of the top eigenvalue of f(Y)/sqrt(n) with no spike."""
    return 2 / L


def planted_eigenvalue(lamda: Real, L: Real) -> Real:
    """The same limit with a spike of strength lambda >= L."""
    return lamda / L**2 + 1 / lamda


def threshold(lamda: Real, L: Real) -> Real:
    """Midway between the two: (17) for L = 1, and (18), corrected, for L = lambda_*.

    >>> threshold(2, 1)
    2.25
    """
    return (null_edge(L) + planted_eigenvalue(lamda, L)) / 2
