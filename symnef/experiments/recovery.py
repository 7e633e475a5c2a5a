"""Estimating the labels s of Z2 synchronization, M = lambda s s^T/n + W.

The entries of W have variance 1/n. A matrix of any other scale is brought to this one first.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from math import hypot, sqrt
from typing import SupportsFloat

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symnef.experiments.free_energy import MeanField, Point, Tap
from symnef.experiments.numbers import MAX_SIGNAL, signal
from symnef.experiments.observation import MatrixLike, Observation
from symnef.lowdegree import outliers
from symnef.runtime.errors import SymnefError, UndecidedError
from symnef.runtime.limits import whole_number
from symnef.runtime.names import lookup
from symnef.runtime.progress import tracked

MAX_STEPS = 2000
# The gradient at which an iteration has converged, relative to the field.
TOLERANCE = 1e-6

# With no spike, n^(2/3) (top - 2) follows Tracy and Widom's law, and passes this 4 times in 1000.
_EDGE_WIDTH = 2.5
# AMP is the faster while it follows state evolution, and descent is the safer after that.
_AMP_ROUNDS = 20
# The step and momentum of mean field, whose minima are so flat that plain damping crawls.
_MEAN_FIELD_PACE = (0.9, 0.75)
# A field of this mean square has fallen into the fixed point at 0.
_COLLAPSED = 1e-8


class NoSignalError(UndecidedError):
    """The matrix shows no signal above the threshold, so the best estimate is 0."""


@dataclass(frozen=True, eq=False)
class Recovery:
    """An estimate m of the labels, up to sign, with the lambda that was set or estimated.

    `note` says what else bears on the answer, if anything does.
    """

    method: str
    m: NDArray[np.float64]
    lamda: float
    steps: int
    note: str = ""

    @property
    def Q(self) -> float:
        """|m|^2/n. For AMP and TAP it estimates q*."""
        return float(self.m @ self.m) / len(self.m)


def recover(
    matrix: MatrixLike,
    method: str = "tap",
    lamda: SupportsFloat | None = None,
    *,
    max_steps: int = MAX_STEPS,
) -> Recovery:
    """Estimate the labels by `amp`, `tap`, `mean-field` or `pca`.

    Raises `UndecidedError` if the spectrum shows no signal, or the iteration does not converge.

    >>> from symnef.experiments.sampling import sample
    >>> drawn = sample("wigner", subs={"n": 300, "lambda": 3}, seed=1)
    >>> found = recover(drawn.observed, "amp")
    >>> round(found.lamda), matrix_error(found.m, drawn.labels) < 0.05
    (3, True)
    """
    name = lookup("method", method, {name: name for name in METHODS})
    max_steps = whole_number(max_steps, "the number of steps", least=1, most=10**7)
    problem = Synchronization(matrix, lamda)
    problem.require_signal()
    note = problem.matrix.mean_note
    if (iteration := METHODS[name]) is None:
        return Recovery(name, problem.pca(), problem.lamda, 0, note)
    points = tracked(islice(iteration(problem), max_steps + 1), name)
    for steps, point in enumerate(points):
        if point.h @ point.h < _COLLAPSED * len(point.h):
            raise NoSignalError(f"no signal: the estimate of {name} shrinks to 0")
        if _has_converged(point):
            return Recovery(name, point.m, problem.lamda, steps, note)
    advice = "use tap, whose descent cannot oscillate" if name == "amp" else "allow more steps"
    raise UndecidedError(f"{name} did not converge in {max_steps} steps; {advice}")


def matrix_error(m: ArrayLike, labels: ArrayLike) -> float:
    """|m m^T - s s^T|^2/n^2 for the labels s, without forming either matrix.

    Two classes under any names, such as 0 and 1 or `sbm`'s 1 and 2, are the signs -1 and 1.

    >>> matrix_error([0, 0], [1, -1]), matrix_error([-1, 1], [1, -1]), matrix_error([-1, 1], [1, 2])
    (1.0, 0.0, 0.0)
    """
    m, s = np.asarray(m, float), _signs(labels)
    if m.ndim != 1 or m.shape != s.shape:
        raise SymnefError(f"the estimate has shape {m.shape}, but the labels have {s.shape}")
    return max(0.0, float((m @ m) ** 2 - 2 * (m @ s) ** 2 + (s @ s) ** 2) / len(m) ** 2)


def _signs(labels: ArrayLike) -> NDArray[np.float64]:
    labels = np.asarray(labels)
    classes = np.unique(labels)
    if len(classes) in (1, 2):
        return np.where(labels == classes[-1], 1.0, -1.0)
    if classes.tolist() != [-1, 0, 1]:
        raise SymnefError(
            f"the labels take {len(classes)} values, but the estimate is of signs; "
            "give two classes, or -1, 0 and 1"
        )
    return labels.astype(float)


class Synchronization:
    """A matrix at the scale of M, with lambda, and each method as an endless run of `Point`s.

    >>> from symnef.experiments.sampling import sample
    >>> Y = sample("wigner", subs={"n": 300, "lambda": 2}, seed=1).observed
    >>> first, *_, last = islice(Synchronization(Y).tap(), 50)
    >>> last.value < first.value, last.curvature() > 0
    (True, True)
    """

    def __init__(self, matrix: MatrixLike, lamda: SupportsFloat | None = None) -> None:
        self.is_set = lamda is not None
        given = None if lamda is None else signal(lamda)
        self.matrix = Y = Observation.of(matrix)
        Y.require_centred(given)
        self.scale = 1 / (Y.noise * sqrt(Y.n)) if Y.noise else 0.0
        self.top = Y.top[0] * self.scale
        # The outlier lies at lambda + 1/lambda.
        estimate = (self.top + sqrt(self.top**2 - 4)) / 2 if self.top > 2 else 1.0
        self.lamda = given or min(estimate, MAX_SIGNAL)

    def require_signal(self) -> None:
        """Raise `NoSignalError` unless the top eigenvalue stands out from the noise."""
        if self.is_set and self.lamda <= 1:
            raise NoSignalError(
                f"no signal above the threshold: at lambda = {self.lamda:g}, which is 1 or less, "
                "the best estimate is 0"
            )
        n = self.matrix.n
        # With no spike, what `noise` put down to a spike's missing diagonal is noise as well.
        top = self.top / hypot(1, self.top / (n - 1))
        edge = outliers.null_edge(1) + _EDGE_WIDTH * n ** (-2 / 3)
        if self.is_set:
            edge = min(edge, outliers.threshold(self.lamda, 1))
        if top <= edge:
            raise NoSignalError(
                f"no signal above the threshold: the top eigenvalue is {top:.4f} at unit "
                f"scale, and noise alone reaches {edge:.4f}"
            )
        if where := self.matrix.localisation:
            raise NoSignalError(
                f"no signal of signs: {where}, as it does with heavy tails or a stray entry"
            )

    def pca(self) -> NDArray[np.float64]:
        """The top eigenvector, at the length that minimises the matrix error."""
        return sqrt(self.matrix.n * max(0, 1 - self.lamda**-2)) * self.matrix.top[1]

    def _start(self, kind: type[MeanField]) -> Point:
        """h_0 = lambda sqrt(n (lambda^2 - 1)) phi_1: mean and variance are both lambda^2 - 1."""
        return kind(self.matrix, self.lamda, self.scale).at_field(self.lamda**2 * self.pca())

    def amp(self) -> Iterator[Point]:
        """h_(t+1) = lambda M m_t - lambda^2 (1 - Q_t) m_(t-1), from h_0 on."""
        point = self._start(Tap)
        before = point.h / self.lamda**2  # the eigenvector is the fixed point of a linear AMP
        while True:
            yield point
            h = point.coupled - point.reaction * before
            before, point = point.m, point.energy.at_field(h)

    def tap(self) -> Iterator[Point]:
        """Some rounds of AMP, then mirror descent on the TAP free energy from the best of them."""
        rounds = []
        for point in islice(self.amp(), _AMP_ROUNDS):
            rounds.append(point)
            yield point
        best = min(rounds, key=lambda point: point.value)
        yield from best.energy.descent(best)

    def mean_field(self) -> Iterator[Point]:
        """The damped iteration of m = tanh(lambda M m)."""
        start = self._start(MeanField)
        return start.energy.descent(start, *_MEAN_FIELD_PACE)


def _has_converged(point: Point) -> bool:
    return bool(np.linalg.norm(point.gradient) <= TOLERANCE * np.linalg.norm(point.h))


METHODS: dict[str, Callable[[Synchronization], Iterator[Point]] | None] = {
    "amp": Synchronization.amp,
    "tap": Synchronization.tap,
    "mean-field": Synchronization.mean_field,
    "pca": None,
}
