"""Plots of a model's norm and threshold, and of the errors in Z2 synchronization."""

from contextlib import suppress
from itertools import accumulate, product

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike, NDArray
from sympy import log, oo

from symnef.experiments.figures import model_title, new_axes, plot_title
from symnef.experiments.numbers import read_numbers, real, require_set
from symnef.experiments.observation import Observation
from symnef.experiments.recovery import METHODS, NoSignalError, matrix_error, recover
from symnef.experiments.sampling import MAX_SEED, sample
from symnef.lowdegree.divergence import Threshold
from symnef.lowdegree.mmse import mmse
from symnef.lowdegree.model import Model
from symnef.models.arguments import Subs
from symnef.runtime.errors import SymnefError, UndecidedError
from symnef.runtime.limits import whole_number
from symnef.runtime.progress import tracked

MAX_PLOTTED_ENTRYWISE_DEGREE = 200
MAX_RUNS = 1000

_SIGNALS = (0.6, 0.8, 1.0, 1.2, 1.35, 1.5, 1.75, 2.0, 2.25, 2.5, 3.0)
_VERTICES = 1000
_MARKERS = "o+sx"
# Norms that span more powers of ten than this are drawn by their logarithm.
_LINEAR_DECADES = 2


def norm(model: Model, degree: int = 20) -> Figure:
    """The squared norm of the low-degree likelihood ratio, for D = 0, ..., `degree`.

    >>> model = Model.load("clique", subs={"n": 5, "size": 3})
    >>> norm(model, 3).axes[0].lines[0].get_ydata().tolist()
    [1.0, 1.9, 2.2, 2.3]
    """
    require_set(model.free_symbols, "a plot")
    totals = list(accumulate(model.norm_by_degree(degree)))
    finite = [total for total in totals if total != oo]
    heights = [float(log(total.evalf(20), 10)) for total in finite]
    label = r"\Vert L^{\leq D} \Vert^2"
    if max(heights) > _LINEAR_DECADES:
        label = rf"\log_{{10}} {label}"
    else:
        heights = [float(total) for total in finite]
    figure, axes = new_axes(model_title(model), "degree $D$", f"${label}$")
    axes.plot(range(len(finite)), np.array(heights), "o-", markersize=4)
    if len(finite) < len(totals):
        axes.axvspan(len(finite) - 0.5, degree + 0.5, color="0.85", label="infinite")
        axes.legend()
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def threshold(model: Model, degree: int = 15) -> Figure:
    """The value of the model's one free signal at which snr = 1, against the entrywise degree.

    >>> figure = threshold(Model.load("wigner", family="sech"), 3)
    >>> figure.axes[0].lines[0].get_ydata().round(4).tolist()
    [1.0, 1.0, 0.9487]
    """
    degree = whole_number(
        degree, "the entrywise degree", least=1, most=MAX_PLOTTED_ENTRYWISE_DEGREE
    )
    degrees = range(1, degree + 1)
    found = [model.threshold(entrywise_degree=D) for D in tracked(degrees, "degrees", degree)]
    if len(found[0].snr.free_symbols) != 1:
        raise SymnefError(
            f"the plot solves snr = 1 for one symbol, but snr = {found[0].snr}; "
            "leave the signal's strength unset, and set the rest"
        )
    figure, axes = new_axes(model_title(model), "entrywise degree $D$", "")
    name = plot_title(str(*found[0].snr.free_symbols), {})
    axes.set_ylabel(f"{name} at which snr = 1", parse_math=False)
    axes.plot(degrees, np.array([_root(one) for one in found]), "o-", label="degree at most $D$")
    with suppress(UndecidedError):  # the limit is not known for every family
        limit = _root(model.threshold())
        axes.axhline(limit, color="black", linestyle="--", label=f"any $D$: {limit:.4f}")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(title=r"$n \to \infty$, then the total degree")
    return figure


def _root(found: Threshold) -> float:
    """The largest solution of snr = 1, or 0 if every signal makes snr infinite."""
    if found.snr == oo:
        return 0.0
    if not found.solutions:
        raise UndecidedError(f"found no solution of {found.snr} = 1")
    return max(real(root, "the threshold") for root in found.solutions)


def recovery(*, subs: Subs | None = None, runs: int = 3, seed: int = 0) -> Figure:
    """The matrix error of each method against lambda, averaged over `runs`, beside the MMSE.

    `subs` may set n, which is 1000 otherwise. Where the spectrum shows no signal the estimate is
    0, with error 1. A point is left out if one of its runs does not converge.

    >>> [line.get_label() for line in recovery(subs={"n": 60}, runs=1).axes[0].lines]
    ['MMSE', 'amp', 'tap', 'mean-field', 'pca']
    """
    n = read_numbers(subs, ["n"]).get("n", _VERTICES)
    runs = whole_number(runs, "the number of runs", least=1, most=MAX_RUNS)
    seed = whole_number(seed, "the seed", most=MAX_SEED - runs)
    errors = np.empty((len(METHODS), len(_SIGNALS), runs))
    cases = product(range(len(_SIGNALS)), range(runs))
    for j, run in tracked(cases, "matrices", errors[0].size):
        drawn = sample("wigner", subs={"n": n, "lambda": _SIGNALS[j]}, seed=seed + run)
        assert drawn.labels is not None
        errors[:, j, run] = _errors(drawn.observed, drawn.labels)
    title = f"Z2 synchronization, n = {n:.0f}, " + (
        f"mean of {runs} runs" if runs > 1 else "one run"
    )
    figure, axes = new_axes(title, r"$\lambda$", r"$\Vert m m^T - s s^T \Vert^2 / n^2$")
    grid = np.linspace(0.5, 3, 101).round(3)
    axes.plot(grid, [float(mmse(x, 6).mmse) for x in grid], color="black", label="MMSE")
    for method, row, marker in zip(METHODS, errors, _MARKERS, strict=True):
        axes.plot(_SIGNALS, row.mean(axis=1), marker, fillstyle="none", markersize=7, label=method)
    axes.set_ylim(bottom=0)
    axes.legend()
    return figure


def _errors(matrix: NDArray[np.float64], labels: ArrayLike) -> list[float]:
    Y, errors = Observation(matrix), []
    for method in METHODS:
        try:
            errors.append(matrix_error(recover(Y, method).m, labels))
        except NoSignalError:
            errors.append(1.0)
        except UndecidedError:
            errors.append(np.nan)
    return errors
