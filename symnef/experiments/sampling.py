"""One observation from a model's planted law, or from its null law."""

import secrets
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from symnef.evaluation.selection import read_values, require_used
from symnef.experiments import laws
from symnef.experiments.numbers import real, require_set
from symnef.experiments.planting import Floats, Planting, floats
from symnef.lowdegree.model import Model
from symnef.models.arguments import FamilyChoice, Subs
from symnef.models.blocks import Noise
from symnef.models.model_files import built_ins, locate
from symnef.models.priors import Atoms
from symnef.render.formats import FilePath
from symnef.runtime.errors import SymnefError
from symnef.runtime.limits import whole_number
from symnef.runtime.names import lookup

MIXED = "mixed"
MAX_SEED = 2**128

_MIXED_NAMES = ("n", "lamda", "alpha")


@dataclass(frozen=True, eq=False)
class Sample:
    """What was drawn, with the seed that draws it again and the name of its family of noise.

    `arrays` has a matrix or a vector for each block, with a diagonal inside its matrix; for listed
    atoms, one vector. `all_labels` has the labels of each kind of vertex, or the atom that was
    drawn; under the null law it is empty.
    """

    arrays: tuple[Floats, ...]
    all_labels: tuple[Floats, ...]
    seed: int
    noise: str

    @property
    def observed(self) -> Floats:
        """The first of `arrays`."""
        return self.arrays[0]

    @property
    def labels(self) -> Floats | None:
        """The first of `all_labels`, or None under the null law."""
        return self.all_labels[0] if self.all_labels else None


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
    samplers = {
        x.family: draw or laws.sampler(x.family, x.mean, random) for x in reversed(model.noises)
    }
    means = {x: real(x.mean, "the null mean") for x in model.noises}

    def observe(x: Noise, spike: Floats, mean: Floats | None = None) -> Floats:
        if not null and x.spiking == "kin":
            return samplers[x.family](spike)
        centre = np.broadcast_to(means[x] if mean is None else mean, spike.shape)
        return samplers[x.family](centre) + spike

    with np.errstate(all="ignore"):
        if model.atoms:
            atom = np.zeros(len(model.blocks)) if null else _atom(model.atoms, random)
            arrays = [observe(model.noises[0], atom, floats(model.null_means, "the null mean"))]
            labels = [] if null else [atom]
        else:
            planting = Planting(model, null, random)
            arrays, labels = planting.arrays(observe), [x.values for x in planting.labellings]
    if not np.isfinite([(Y.min(), Y.max()) for Y in arrays]).all():
        raise SymnefError(f"a draw of the {noise} law is beyond the range of floating point")
    return Sample(tuple(arrays), tuple(labels), seed, noise)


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
    if model.arity > 2:
        raise SymnefError(f"sample draws matrices, of arity 2, but {model.name} has {model.arity}")
    values = [*model.families, *model.null_means, *(kind.count for kind in model.kinds)]
    values += [] if null else [label for kind in model.kinds for label in kind.labels]
    unset = set().union(*(x.free_symbols for x in values), () if null else model.free_symbols)
    require_set(unset, "a sample")


def _atom(prior: Atoms, random: Generator) -> Floats:
    chosen = random.choice(len(prior.atoms), p=floats(prior.weights, "a weight"))
    return floats(prior.atoms[chosen], "the spike")
