"""One observation from a model's planted law, or from its null law."""

import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from sympy import Expr

from symnef.evaluation.selection import read_values, require_used
from symnef.experiments import laws
from symnef.experiments.numbers import real, require_set
from symnef.experiments.observation import require_matrix_room
from symnef.lowdegree.model import Model
from symnef.models.arguments import FamilyChoice, Subs
from symnef.models.model_files import built_ins, locate
from symnef.models.priors import Atoms, Labels
from symnef.render.formats import FilePath
from symnef.runtime.errors import SymnefError
from symnef.runtime.limits import whole_number
from symnef.runtime.names import lookup
from symnef.runtime.progress import tracked

MIXED = "mixed"
MAX_SEED = 2**128
MAX_VERTICES = 10**6

_MIXED_NAMES = ("n", "lamda", "alpha")


@dataclass(frozen=True, eq=False)
class Sample:
    """What was drawn, with the seed that draws it again and the name of its family of noise.

    `observed` is a symmetric matrix with a zero diagonal or, for listed atoms, a vector. `labels`
    has the label of each vertex, or the atom that was drawn; under the null law it is None.
    """

    observed: NDArray[np.float64]
    labels: NDArray[np.float64] | None
    seed: int
    noise: str


def sample(
    model: Model | FilePath,
    *,
    family: FamilyChoice | None = None,
    subs: Subs | None = None,
    null: bool = False,
    seed: int | None = None,
) -> Sample:
    """Draw from a `Model`, from a name or a file as `Model.load` reads it, or from "mixed".

    >>> drawn = sample("clique", subs={"n": 6, "size": 3}, seed=1)
    >>> members = drawn.labels == 1
    >>> drawn.observed[members][:, members].tolist()
    [[0.0, 1.0, 1.0], [1.0, 0.0, 1.0], [1.0, 1.0, 0.0]]
    """
    seed = whole_number(secrets.randbits(32) if seed is None else seed, "the seed", most=MAX_SEED)
    random = np.random.default_rng(seed)
    draw = None
    if _is_mixed(model):
        model, heavy = _mixed(family, subs, null, random)
        draw = heavy if null and random.integers(2) else None
    elif not isinstance(model, Model):
        model = Model.load(model, family=family, subs=subs)
    elif family is not None or subs:
        raise SymnefError("give family and subs to Model.load, or give sample the model's name")
    _require_drawable(model, null)
    noise = "heavy" if draw else model.family_name
    draw = draw or laws.sampler(model.family, model.null_means[0], random)
    means = _floats(model.null_means, "the null mean")

    def observe(spike: NDArray[np.float64]) -> NDArray[np.float64]:
        if not null and model.spiking == "kin":
            return draw(spike)
        return draw(np.broadcast_to(means, spike.shape)) + spike

    with np.errstate(all="ignore"):
        if isinstance(model.prior, Atoms):
            observed, labels = _vector(model.prior, observe, null, random)
        else:
            observed, labels = _matrix(model.prior, observe, null, random)
    if not np.isfinite([observed.min(), observed.max()]).all():
        raise SymnefError(f"a draw of the {noise} law is beyond the range of floating point")
    return Sample(observed, labels, seed, noise)


def _is_mixed(model: Model | FilePath) -> bool:
    """Whether this names the mixed model. A wrong name is offered it among the built-in ones."""
    if not isinstance(model, str):
        return False
    if model.lower() != MIXED:
        with suppress(SymnefError):
            locate(model)
            return False
    names = dict.fromkeys(built_ins(), False) | {MIXED: True}
    return lookup("built-in model or file", model, names)


def _mixed(
    family: FamilyChoice | None, subs: Subs | None, null: bool, random: Generator
) -> tuple[Model, laws.Sampler | None]:
    """Definition 2.9: `wigner` with sech noise, and the other noise that its null law may have."""
    if family is not None:
        raise SymnefError("the mixed model has its own noise; leave out the family")
    require_used(subs, _MIXED_NAMES)
    values = {name: value for name, value in read_values(subs).items() if name in _MIXED_NAMES}
    if (alpha := values.pop("alpha", None)) is None and null:
        raise SymnefError("the null law of the mixed model needs alpha, as in --set alpha=3")
    heavy = None if alpha is None else laws.heavy(alpha, random)
    return Model.load("wigner", family="sech", subs=values), heavy


def _require_drawable(model: Model, null: bool) -> None:
    prior = model.prior
    if isinstance(prior, Labels) and prior.arity != 2:
        raise SymnefError(f"sample draws matrices, of arity 2, but {model.name} has {prior.arity}")
    values = [model.family, *model.null_means]
    if isinstance(prior, Labels):
        values += [prior.vertices, *(() if null else prior.labels)]
    unset = set().union(*(x.free_symbols for x in values), () if null else model.free_symbols)
    require_set(unset, "a sample")


def _floats(values: Sequence[Expr], name: str) -> NDArray[np.float64]:
    return np.array([real(value, name) for value in values])


def _vector(
    prior: Atoms, observe: Callable[..., NDArray[np.float64]], null: bool, random: Generator
) -> tuple[NDArray[np.float64], NDArray[np.float64] | None]:
    if null:
        return observe(np.zeros(len(prior.atoms[0]))), None
    chosen = random.choice(len(prior.atoms), p=_floats(prior.weights, "a weight"))
    atom = _floats(prior.atoms[chosen], "the spike")
    return observe(atom), atom


def _matrix(
    prior: Labels, observe: Callable[..., NDArray[np.float64]], null: bool, random: Generator
) -> tuple[NDArray[np.float64], NDArray[np.float64] | None]:
    n = whole_number(prior.vertices, "the number of vertices", least=1, most=MAX_VERTICES)
    require_matrix_room(n)
    kinds = np.arange(len(prior.labels))
    signal, positions = np.zeros((len(kinds), len(kinds))), np.zeros(n, int)
    if not null:
        for (a, b), spike in prior.signal.items():
            signal[a, b] = signal[b, a] = real(spike, "the signal")
        if prior.counts is None:
            positions = random.choice(kinds, n, p=_floats(prior.shares, "a weight"))
        else:
            positions = random.permutation(np.repeat(kinds, [int(c) for c in prior.counts]))
    Y = np.zeros((n, n))
    for i in tracked(range(n - 1), "rows", n - 1):
        Y[i, i + 1 :] = Y[i + 1 :, i] = observe(signal[positions[i], positions[i + 1 :]])
    return Y, None if null else _floats(prior.labels, "a label")[positions]
