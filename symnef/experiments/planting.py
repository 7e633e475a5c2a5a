"""Random labels for a model's vertices, and the arrays of observations on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from sympy import Expr

from symnef.experiments import laws
from symnef.experiments.numbers import real
from symnef.experiments.observation import require_matrix_room
from symnef.models.blocks import Block, Noise
from symnef.models.kinds import VertexKind
from symnef.models.spiked import Spiked
from symnef.runtime.limits import require_memory, whole_number
from symnef.runtime.progress import tracked

MAX_VERTICES = 10**6

Floats = NDArray[np.float64]
# Observations in some noise, at an array of spikes.
Observer = Callable[[Noise, Floats], Floats]


def floats(values: Sequence[Expr], name: str) -> Floats:
    """Exact numbers as an array."""
    return np.array([real(value, name) for value in values])


@dataclass(frozen=True, eq=False)
class Labelling:
    """The label of each vertex of a kind and, if they are listed, its place in the list."""

    values: Floats
    places: NDArray[np.intp] | None = None

    def basis(self, index: int) -> Floats:
        """A function of the kind's basis, at each vertex."""
        return self.values**index if self.places is None else 1.0 * (self.places == index)


def _labelling(kind: VertexKind, n: int, random: Generator) -> Labelling:
    if kind.labels:
        every = np.arange(len(kind.labels))
        if kind.counts is None:
            places = random.choice(every, n, p=floats(kind.shares, "a weight"))
        else:
            places = random.permutation(np.repeat(every, [int(c) for c in kind.counts]))
        return Labelling(floats(kind.labels, "a label")[places], places)
    if kind.law:
        family, mean = kind.law
        return Labelling(laws.sampler(family, mean, random)(np.full(n, real(mean, "a mean"))))
    direction = random.normal(size=n)
    return Labelling(direction * np.sqrt(n) / np.linalg.norm(direction))


def diagonals(model: Spiked) -> dict[int, int]:
    """For each block on one vertex that is the diagonal of another, the place of that.

    It is so where a kind has one block on a single vertex, and one on two of its own.
    """
    found = {}
    for k in range(len(model.kinds)):
        alone = [b for b, block in enumerate(model.blocks) if block.on == (k,)]
        squares = [b for b, block in enumerate(model.blocks) if block.on == (k, k)]
        if len(alone) == len(squares) == 1:
            found[alone[0]] = squares[0]
    return found


class Planting:
    """One draw of all labels or, for the null law, none. Each block is on one vertex or two."""

    def __init__(self, model: Spiked, null: bool, random: Generator) -> None:
        self.model, name = model, "the number of vertices"
        self.counts = [whole_number(k.count, name, least=1, most=MAX_VERTICES) for k in model.kinds]
        shapes = [[self.counts[k] for k in block.on] for block in model.blocks if len(block.on) > 1]
        for rows, columns in shapes:
            if rows == columns:
                require_matrix_room(rows)
        entries = sum(rows * columns for rows, columns in shapes)
        require_memory(lambda size: 16.0 * size, entries, "the number of entries")
        kinds = () if null else zip(model.kinds, self.counts, strict=True)
        self.labellings = [_labelling(kind, n, random) for kind, n in kinds]

    def arrays(self, observe: Observer) -> list[Floats]:
        """One for each block, apart from those that are the diagonal of another."""
        found = {b: self._array(block, observe) for b, block in enumerate(self.model.blocks)}
        for alone, square in diagonals(self.model).items():
            np.fill_diagonal(found[square], found.pop(alone))
        return list(found.values())

    def _factors(self, block: Block) -> tuple[Floats, Floats]:
        """Two matrices whose product is the spike: a column, if the block is on one vertex."""
        shape = [*(self.counts[k] for k in block.on), 1][:2]
        terms = list(block.terms()) if self.labellings else []
        rows = {i: np.zeros(shape[1]) for i in dict.fromkeys(index[0] for index, _ in terms)}
        for (i, *rest), x in terms:
            across = self.labellings[block.on[1]].basis(*rest) if rest else 1
            rows[i] += real(x, "the signal") * across
        columns = [self.labellings[block.on[0]].basis(i) for i in rows]
        return np.reshape(columns, (-1, shape[0])).T, np.reshape([*rows.values()], (-1, shape[1]))

    def _array(self, block: Block, observe: Observer) -> Floats:
        left, right = self._factors(block)
        if len(block.on) == 1:
            return observe(block.noise, left @ right[:, 0])
        Y, n = np.zeros((len(left), right.shape[1])), len(left)
        if len(block.takes) > 1:
            for i in tracked(range(n), "rows", n):
                Y[i] = observe(block.noise, left[i] @ right)
            return Y
        for i in tracked(range(n - 1), "rows", n - 1):
            Y[i, i + 1 :] = Y[i + 1 :, i] = observe(block.noise, left[i] @ right[:, i + 1 :])
        return Y
