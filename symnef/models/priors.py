"""The two kinds of prior, as plain data. Every value is a sympy expression."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Atoms:
    """A listed prior: the spike is `atoms[a]`, one value a coordinate, with chance `weights[a]`.

    >>> from symnef import Model
    >>> Model("poisson", "kin", 1, {"atoms": [[1, 3], [2, 0]]}).prior
    Atoms(atoms=((1, 3), (2, 0)), weights=(1/2, 1/2))
    """

    atoms: tuple[tuple[Any, ...], ...]
    weights: tuple[Any, ...]

    @property
    def shares(self) -> tuple[Any, ...]:
        """The weights, under the name that a label prior has for its weights or counts."""
        return self.weights

    def rewritten(self, rule: Mapping[Any, Any]) -> "Atoms":
        """With each value replaced by its entry in `rule`, if it has one."""
        return Atoms(tuple(_each(atom, rule) for atom in self.atoms), _each(self.weights, rule))


@dataclass(frozen=True)
class Labels:
    """A label prior: each of `vertices` gets a label, and each set of `arity` is one observation.

    Labels are independent with the chances `weights`, or exactly `counts` vertices get each; the
    other of the two is None. `signal` maps each sorted tuple of positions in `labels` to the spike.

    >>> from symnef import Model
    >>> prior = Model.load("clique").prior
    >>> prior.labels, prior.counts, prior.spike([1, 0])
    ((1, 0), (size, n - size), 1/2)
    """

    vertices: Any
    arity: int
    labels: tuple[Any, ...]
    signal: Mapping[tuple[int, ...], Any] = field(hash=False)
    weights: tuple[Any, ...] | None
    counts: tuple[Any, ...] | None

    def spike(self, positions: Sequence[int]) -> Any:
        """The signal on vertices whose labels have these positions in `labels`, in any order."""
        return self.signal[tuple(sorted(positions))]

    @property
    def shares(self) -> tuple[Any, ...]:
        """The weights or the counts, whichever there are."""
        return self.weights or self.counts or ()

    def rewritten(self, rule: Mapping[Any, Any]) -> "Labels":
        """With each size and spike replaced by its entry in `rule`, if it has one."""
        signal = dict(zip(self.signal, _each(self.signal.values(), rule), strict=True))
        shares = (x and _each(x, rule) for x in (self.weights, self.counts))
        vertices = rule.get(self.vertices, self.vertices)
        return Labels(vertices, self.arity, self.labels, signal, *shares)


def _each(values: Iterable[Any], rule: Mapping[Any, Any]) -> tuple[Any, ...]:
    return tuple(rule.get(x, x) for x in values)
