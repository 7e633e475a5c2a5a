"""`Model.prior`: the table `[prior]` of a model that it can state with listed atoms or labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sympy import Expr


@dataclass(frozen=True)
class Atoms:
    """A listed prior: the spike is `atoms[a]`, one value a coordinate, with chance `weights[a]`.

    >>> from symnef import Model
    >>> Model("poisson", "kin", 1, {"atoms": [[1, 3], [2, 0]]}).prior
    Atoms(atoms=((1, 3), (2, 0)), weights=(1/2, 1/2))
    """

    atoms: tuple[tuple[Expr, ...], ...]
    weights: tuple[Expr, ...]

    @property
    def shares(self) -> tuple[Expr, ...]:
        """The weights, under the name that a label prior has for its weights or counts."""
        return self.weights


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

    vertices: Expr
    arity: int
    labels: tuple[Expr, ...]
    signal: Mapping[tuple[int, ...], Expr] = field(hash=False)
    weights: tuple[Expr, ...] | None
    counts: tuple[Expr, ...] | None

    def spike(self, positions: Sequence[int]) -> Expr:
        """The signal on vertices whose labels have these positions in `labels`, in any order."""
        return self.signal[tuple(sorted(positions))]

    @property
    def shares(self) -> tuple[Expr, ...]:
        """The weights or the counts, whichever there are."""
        return self.weights or self.counts or ()
