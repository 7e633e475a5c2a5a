"""The spectral tests of Proposition 2.6, and exploration before inference (Theorem 2.10)."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import SupportsFloat

import numpy as np

from symnef.experiments.numbers import signal
from symnef.experiments.observation import FEW_ROWS, MatrixLike, Observation
from symnef.lowdegree import outliers
from symnef.runtime.errors import SymnefError, UndecidedError
from symnef.runtime.names import lookup

SECH_CRITICAL = outliers.sech_critical_signal(math)

# The root mean square of noise has the relative deviation sqrt((kurtosis - 1)/2)/n. Sech noise has
# kurtosis 5 and its scores 3/2. Sparser noise is allowed for, but tails past the last are heavy.
_KURTOSIS, _KURTOSIS_OF_SCORES, _MOST_KURTOSIS = 5, 1.5, 50
# Chance explains so many deviations, and taking out the top eigenvalue lowers it by up to _BIAS/n.
_DEVIATIONS, _BIAS = 3.2, 2.5
_PLAINLY_OFF = 0.1
# Sparse noise moves the null edge to about 2 + kurtosis/n. With fewer rows or a lower kurtosis than
# these, sech noise may look the same.
_SPARSE_ROWS, _SPARSE_KURTOSIS = 50, 12


@dataclass(frozen=True)
class Detection:
    """What a test found. `statistic` is the top eigenvalue of Y, or of its scores, over sqrt(n).

    `note` says what else bears on the answer, if anything does.
    """

    test: str
    planted: bool
    statistic: float
    threshold: float
    note: str = ""

    def __bool__(self) -> bool:
        return self.planted


def detect(matrix: MatrixLike, test: str, lamda: SupportsFloat) -> Detection:
    """Test Y = lambda x x^T/sqrt(n) + Z against Y = Z, by `pca`, `tpca` or `explore`.

    >>> from symnef.experiments.sampling import sample
    >>> Y = sample("wigner", family="sech", subs={"n": 300, "lambda": 2}, seed=1).observed
    >>> found = detect(Y, "tpca", 2)
    >>> found.planted, round(found.threshold, 3)
    (True, 2.594)
    """
    run, lamda = lookup("test", test, TESTS), signal(lamda)
    Y = Observation.of(matrix)
    Y.require_centred(lamda)
    found = run(Y, lamda)
    notes = [found.note, Y.mean_note if found else ""]
    if Y.n < FEW_ROWS:
        notes.append("with so few rows, a matrix whose noise is not of unit scale may pass")
    return replace(found, note="; ".join(filter(None, notes)))


def scores(matrix: MatrixLike) -> Observation:
    """The matrix (pi/2) tanh(pi Y/2) of (18).

    >>> scores([[0, 100], [100, 0]]).entries.round(4).tolist()
    [[0.0, 1.5708], [1.5708, 0.0]]
    """
    with np.errstate(over="ignore"):
        return Observation.of(matrix).mapped(partial(outliers.sech_score, library=np))


def _pca(Y: Observation, lamda: float) -> Detection:
    if not _has_scale(Y, lamda, 1):
        raise SymnefError(_scale_message(Y))
    found = _compare("pca", Y, lamda, 1)
    if found and (cause := _outlier_of_noise(Y, found, lamda)):
        raise UndecidedError(f"the statistic reaches the threshold, but {cause}")
    return found


def _outlier_of_noise(Y: Observation, found: Detection, lamda: float) -> str:
    """Why the noise alone may have made the top eigenvalue, if it may."""
    if Y.largest > lamda / math.sqrt(Y.n) + max(math.sqrt(Y.n), _tail(Y.n)) and Y.localisation:
        return f"one entry, of size {Y.largest:.4g}, makes an outlier by itself: {Y.localisation}"
    if Y.n >= _SPARSE_ROWS and Y.kurtosis > _SPARSE_KURTOSIS:
        # Half as much again covers the shift's own spread.
        reach = found.threshold + 1.5 * Y.kurtosis / Y.n
        if found.statistic < reach:
            return f"noise so sparse or heavy, of kurtosis {Y.kurtosis:.4g}, may do so by itself"
    return ""


def _unsaturated_scores(Y: Observation, lamda: float) -> Observation:
    if lamda > (most := math.sqrt(Y.n)):
        raise SymnefError(
            f"tanh flattens a spike with lambda above sqrt(n) = {most:.4g}, so it would miss the "
            "threshold; use pca, or a smaller lambda"
        )
    return scores(Y)


def _tpca(Y: Observation, lamda: float) -> Detection:
    image = _unsaturated_scores(Y, lamda)
    if not _has_scale(image, lamda, SECH_CRITICAL):
        if not _has_scale(Y, lamda, 1):
            raise SymnefError(_scale_message(Y))
        raise SymnefError(f"{_score_message(image)}; for other noise of unit scale, use pca")
    return _compare("tpca", image, lamda, SECH_CRITICAL)


def _explore(Y: Observation, lamda: float) -> Detection:
    """The planted law always has sech noise, so any other noise is the null's."""
    image = _unsaturated_scores(Y, lamda)
    found = _compare("explore", image, lamda, SECH_CRITICAL)
    bound = lamda / math.sqrt(Y.n) + _tail(Y.n)
    if Y.largest > bound:
        note = f"heavy tails: an entry has size {Y.largest:.4g}; sech noise stays below {bound:.4g}"
        return replace(found, planted=False, note=note)
    if not _has_scale(image, lamda, SECH_CRITICAL):
        if _looks_divided(Y):
            raise SymnefError(_scale_message(Y))
        return replace(found, planted=False, note=_score_message(image))
    return found


def _tail(n: int) -> float:
    """P(|Z| > t) < (4/pi) exp(-pi t/2), so sech noise passes this anywhere with chance < n^-2."""
    return 8 / math.pi * math.log(n)


def _compare(test: str, Y: Observation, lamda: float, L: float) -> Detection:
    statistic, threshold = Y.top[0] / math.sqrt(Y.n), outliers.threshold(lamda, L)
    note = "" if lamda > L else f"this test cannot tell the two laws apart unless lambda > {L:.4g}"
    return Detection(test, statistic >= threshold, statistic, threshold, note)


def _has_scale(Y: Observation, lamda: float, L: float) -> bool:
    """Whether the noise is near enough to the scale 1/L for the threshold to mean what it should.

    Beyond chance, the scale may move the null edge a quarter of the way to the threshold.
    """
    if not Y.noise:
        return False
    margin = outliers.threshold(lamda, L) / outliers.null_edge(L) - 1
    slack, off = min(margin / 4, _PLAINLY_OFF), math.log(Y.noise * L)

    def is_chance(kurtosis: float) -> bool:
        reach = _DEVIATIONS * math.sqrt((kurtosis - 1) / 2)
        # The spike takes up all of two rows, and leaves no noise to measure.
        return (off - slack) * Y.n <= reach and (-off - slack) * (Y.n - 2) <= reach + _BIAS

    if L == 1:
        return is_chance(_KURTOSIS) or is_chance(np.clip(Y.kurtosis, _KURTOSIS, _MOST_KURTOSIS))
    slack += (Y.top[0] / Y.n) ** 2  # a spike bends the scores, by about the square of its entries
    return is_chance(_KURTOSIS_OF_SCORES)


def _looks_divided(Y: Observation) -> bool:
    """Whether the matrix has the scale of Y/sqrt(n)."""
    return abs(Y.noise * math.sqrt(Y.n) - 1) < _PLAINLY_OFF


def _scale_message(Y: Observation) -> str:
    if not Y.noise:
        return "the matrix is 0, but the test needs noise of unit scale"
    start = f"the noise has scale {Y.noise:.4g}, but the test needs unit scale"
    if _looks_divided(Y):
        return f"{start}; this looks like Y/sqrt(n), so multiply it by sqrt({Y.n})"
    return f"{start}; divide the matrix by its noise's deviation or, for heavy tails, use explore"


def _score_message(image: Observation) -> str:
    return (
        f"the noise is not the sech law's: its scores have scale {image.noise:.4g}, "
        f"and not {1 / SECH_CRITICAL:.4g}"
    )


TESTS: dict[str, Callable[[Observation, float], Detection]] = {
    "pca": _pca,
    "tpca": _tpca,
    "explore": _explore,
}
