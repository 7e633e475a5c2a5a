"""The free energies of Z2 synchronization, for M = lambda s s^T/n + W and Q = |m|^2/n:

    mean field:  F(m) = -(lambda/2) <m, M m> - sum entropy(m_i)
    TAP:         the same, less n (lambda^2/4) (1 - Q)^2

Both are sums over the vertices; divide by n for the free energy per vertex. A point is held as its
field h = atanh(m), since tanh saturates in floating point.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, SupportsFloat

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symnef.experiments.numbers import signal
from symnef.experiments.observation import MatrixLike, Observation, linear_operator, top_eigenpair
from symnef.runtime.errors import SymnefError

if TYPE_CHECKING:
    from scipy.sparse.linalg import LinearOperator

# A rise in the energy of this relative size may be rounding alone.
_ROUNDING = 1e-13
_LEAST_STEP = 1e-9


class MeanField:
    """The naive mean-field free energy of the matrix M = `scale` times `matrix`.

    >>> F = MeanField([[0, 1], [1, 0]], 2)
    >>> zero = F.at([0, 0])
    >>> zero.gradient.tolist(), round(zero.curvature(), 6)
    ([0.0, 0.0], -1.0)
    """

    onsager: ClassVar[int] = 0
    """The weight of TAP's correction."""

    def __init__(self, matrix: MatrixLike, lamda: SupportsFloat, scale: float = 1.0) -> None:
        self.matrix, self.lamda, self.scale = Observation.of(matrix), signal(lamda), scale

    def coupling(self, vector: NDArray[np.float64]) -> NDArray[np.float64]:
        """lambda M times a vector."""
        return self.matrix.times(vector * (self.lamda * self.scale))

    def at(self, m: ArrayLike) -> Point:
        """The point with the means m, each strictly between -1 and 1."""
        m = np.asarray(m, float)
        if not (np.abs(m) < 1).all():
            raise SymnefError("each mean must lie strictly between -1 and 1; or use at_field(h)")
        return self.at_field(np.arctanh(m))

    def at_field(self, h: ArrayLike) -> Point:
        """The point m = tanh(h)."""
        h = np.asarray(h, float)
        if h.shape != (self.matrix.n,):
            raise SymnefError(f"a point has {self.matrix.n} entries, but this has shape {h.shape}")
        return Point(self, h)

    def descent(self, start: Point, step: float = 0.5, momentum: float = 0.0) -> Iterator[Point]:
        """Mirror descent h <- h - step * gradient, from `start` on. The energy never rises.

        For mean field this is the damped iteration of m = tanh(lambda M m). `momentum` adds that
        share of the last move. A move that would raise the energy is tried again without it, and
        then with half the step. The run ends if no step helps.
        """
        point, carried, least = start, None, step * _LEAST_STEP
        yield point
        while step > least:
            move = -step * point.gradient + (0 if carried is None else carried)
            trial = self.at_field(point.h + move)
            if trial.value <= point.value + _ROUNDING * abs(point.value):
                point, carried = trial, momentum * move if momentum else None
                yield point
            elif carried is None:
                step /= 2
            else:
                carried = None


class Tap(MeanField):
    """The free energy of Thouless, Anderson and Palmer.

    >>> round(Tap([[0, 1], [1, 0]], 2).at([0, 0]).curvature(), 6)
    3.0
    """

    onsager: ClassVar[int] = 1


@dataclass(frozen=True, eq=False)
class Point:
    """A free energy at m = tanh(h). Derivatives are with respect to m.

    >>> point = Tap([[0, 1], [1, 0]], 1).at([0, 0])
    >>> round(point.value, 4), (point.hessian @ np.eye(2)).tolist()
    (-1.8863, [[2.0, -1.0], [-1.0, 2.0]])
    """

    energy: MeanField
    h: NDArray[np.float64]

    @cached_property
    def m(self) -> NDArray[np.float64]:
        """The means of the labels."""
        return np.tanh(self.h)

    @cached_property
    def coupled(self) -> NDArray[np.float64]:
        """lambda M m: the one product with the matrix that the value and the gradient share."""
        return self.energy.coupling(self.m)

    @cached_property
    def _variance(self) -> float:
        """1 - Q."""
        return 1 - float(self.m @ self.m) / len(self.m)

    @property
    def reaction(self) -> float:
        """Onsager's coefficient lambda^2 (1 - Q) for TAP, and 0 for mean field."""
        return self.energy.onsager * self.energy.lamda**2 * self._variance

    @cached_property
    def value(self) -> float:
        """F(m)."""
        size = np.abs(self.h)
        entropy = np.log1p(np.exp(-2 * size)) + size * (1 - np.abs(self.m))
        correction = len(size) * self.reaction * self._variance / 4
        return float(-(self.m @ self.coupled) / 2 - entropy.sum() - correction)

    @cached_property
    def gradient(self) -> NDArray[np.float64]:
        """h - lambda M m + reaction m."""
        return self.h - self.coupled + self.reaction * self.m

    def _interaction(self, v: NDArray[np.float64]) -> NDArray[np.float64]:
        """The Hessian of all but the entropy, times v."""
        m, energy = self.m, self.energy
        rank_one = 2 * energy.onsager * energy.lamda**2 * (m @ v) / len(m)
        return self.reaction * v - rank_one * m - energy.coupling(v)

    @property
    def hessian(self) -> LinearOperator:
        """The Hessian H, as a scipy `LinearOperator`: `point.hessian @ v`."""
        diagonal = np.cosh(self.h) ** 2
        return linear_operator(lambda v: diagonal * v + self._interaction(v), len(diagonal))

    def curvature(self) -> float:
        """The least eigenvalue of S H S, for S = diag(sqrt(1 - m^2)).

        It has the sign of H's least eigenvalue, equals it at m = 0, and bounds it below if it is
        positive. Lanczos iteration would be slow on H itself, whose diagonal is huge.
        """
        S = np.sqrt(1 - self.m**2)
        # The shift keeps the operator from vanishing where every mean has saturated.
        return 2 - top_eigenpair(lambda v: v - S * self._interaction(S * v), len(S))[0]
