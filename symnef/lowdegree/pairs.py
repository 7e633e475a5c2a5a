"""Two independent draws of a label prior give each vertex a pair of labels.

Pairs that the model cannot tell apart are merged into one *class*. The number of observations of
each kind is then a polynomial in the numbers of vertices of each class.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations_with_replacement, groupby, product
from math import comb

from sympy import Expr

from symnef.exact.fields import Field
from symnef.exact.polynomials import Polynomial, Scalar
from symnef.lowdegree.channels import Channel
from symnef.models.blocks import Noise
from symnef.models.priors import Labels
from symnef.runtime.errors import TooLargeError

MAX_PAIR_TUPLES = 1_000_000

LabelPair = tuple[int, int]


class Pairs:
    """The classes of a prior, and the kind of an observation on any multiset of them.

    Labels that never occur are dropped. With fixed counts nothing is merged, and the classes are
    the cells of a square table, row by row, whose rows and columns sum to `shares`.
    """

    def __init__(self, prior: Labels, noise: Noise, channel: Channel) -> None:
        self.prior, self.arity, self.is_fixed = prior, prior.arity, prior.counts is not None
        self.labels = [s for s, share in enumerate(prior.shares) if share != 0]
        self.shares = [prior.shares[s] for s in self.labels]
        cells = list(product(self.labels, self.labels))
        if len(cells) * comb(len(cells) + self.arity - 2, self.arity - 1) > MAX_PAIR_TUPLES:
            raise TooLargeError(
                f"{len(self.labels)} labels are too many for a norm of arity {self.arity}"
            )

        def kind(together: Iterable[LabelPair]) -> int:
            first, second = zip(*together, strict=True)
            return channel.kind(noise, prior.spike(first), prior.spike(second))

        rests = list(combinations_with_replacement(cells, self.arity - 1))
        merged: dict[tuple[int, ...], list[LabelPair]] = {}
        for cell in cells:
            profile = cell if self.is_fixed else tuple(kind((cell, *rest)) for rest in rests)
            merged.setdefault(profile, []).append(cell)
        self.classes = list(merged.values())
        self.kinds = {
            members: kind(self.classes[c][0] for c in members)
            for members in combinations_with_replacement(range(len(merged)), self.arity)
        }
        self._runs = {m: [(c, len(list(run))) for c, run in groupby(m)] for m in self.kinds}

    @property
    def sizes(self) -> list[Expr]:
        """The expressions on which the law of the counts depends."""
        return [self.prior.vertices, *self.shares]

    @property
    def has_one_count(self) -> bool:
        """Whether one count fixes all the others."""
        return len(self.labels if self.is_fixed else self.classes) == 2

    def chances(self, field: Field) -> list[Scalar]:
        """The chance of each class, for independent labels."""
        weights = {s: field.convert(self.prior.shares[s]) for s in self.labels}
        return [sum(weights[s] * weights[t] for s, t in cells) for cells in self.classes]

    def observations(
        self, counts: Sequence[Scalar], choose: Callable[[Scalar, int], Scalar] = comb
    ) -> dict[int, Scalar]:
        """How many observations there are of each kind, given the count of each class."""
        present = [c for c, count in enumerate(counts) if count]
        found: dict[int, Scalar] = {}
        for members in combinations_with_replacement(present, self.arity):
            ways = 1
            for c, times in self._runs[members]:
                ways = ways * choose(counts[c], times)
            if ways:
                kind = self.kinds[members]
                found[kind] = found[kind] + ways if kind in found else ways
        return found


def binomial_of(top: Polynomial, times: int) -> Polynomial:
    """binomial(top, times) for a polynomial or a scalar `top`."""
    value = top * 0 + 1
    for j in range(times):
        value = value * (top - j) / (j + 1)
    return value
