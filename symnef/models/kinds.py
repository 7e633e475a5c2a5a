"""Kinds of vertex: how many there are, and the law of their labels.

A signal is written in a *basis* of functions of each label, which whole numbers index. For listed
labels, function i is 1 at the label in place i and otherwise 0. For the others it is the power s^i.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import cast

from sympy import Expr, Mul, S, oo, sqrt

from symnef.exact.constraints import WHOLE, Constraint
from symnef.exact.sign_sets import NONNEGATIVE, POSITIVE
from symnef.families.basic import Gaussian
from symnef.families.domains import mean_gaps, parameter_domain
from symnef.families.family import Family

Rule = Mapping[Expr, Expr]


@dataclass(frozen=True)
class VertexKind(ABC):
    """`count` vertices with exchangeable labels, independent of those of other kinds.

    `labels` are the possible ones if they are listed, and otherwise there are none. Listed labels
    have `weights` or `counts`. `law` is a family and a mean, if each label is drawn from that.
    """

    name: str
    count: Expr
    labels: tuple[Expr, ...] = ()
    weights: tuple[Expr, ...] | None = None
    counts: tuple[Expr, ...] | None = None
    law: tuple[Family, Expr] | None = None

    @property
    def shares(self) -> tuple[Expr, ...]:
        """The weights or the counts, whichever there are."""
        return self.weights or self.counts or ()

    @property
    def possible(self) -> list[int]:
        """The functions of the basis that add up to 1: of listed labels, those that occur."""
        return [s for s, share in enumerate(self.shares) if share != 0] if self.labels else [0]

    @property
    def is_independent(self) -> bool:
        """Whether the labels of its vertices are independent."""
        return bool(self.weights or self.law)

    @property
    def sizes(self) -> list[Expr]:
        """The values of which `mean_of` is a rational function."""
        return [self.count, *self.shares]

    @property
    def domain(self) -> list[Constraint]:
        """What those must keep."""
        found = [Constraint(self.count, allowed) for allowed in (POSITIVE, WHOLE)]
        found += [Constraint(count, WHOLE) for count in self.counts or ()]
        return found + [Constraint(share, NONNEGATIVE) for share in self.shares]

    @property
    @abstractmethod
    def ends(self) -> tuple[Expr, Expr]:
        """Bounds on the number for which a power of the basis stands."""

    @abstractmethod
    def mean_of(self, indices: Sequence[int]) -> Expr:
        """The mean of the product of these functions of the basis, each at a vertex of its own."""

    @property
    def parent(self) -> VertexKind | None:
        """A kind with independent labels, whose moments are these but for `rescaling`."""
        return self if self.is_independent else None

    def rescaling(self, degree: int) -> Expr:
        """A moment of this degree, over that of `parent`."""
        return S.One

    def times(self, first: int, second: int) -> int | None:
        """The product of two functions of the basis at one vertex, or None if it is 0."""
        if not self.labels:
            return first + second
        return first if first == second else None

    def rewritten(self, rule: Rule) -> VertexKind:
        """With each size replaced by its entry in `rule`, if it has one."""
        weights, counts = (x and each(x, rule) for x in (self.weights, self.counts))
        return replace(self, count=rule.get(self.count, self.count), weights=weights, counts=counts)


class ListedKind(VertexKind):
    """Labels are independent with the chances `weights`, or exactly `counts` vertices get each.

    >>> from symnef import Model
    >>> Model.load("clique").kinds[0].mean_of([0, 0])
    size*(size - 1)/(n*(n - 1))
    """

    @property
    def ends(self) -> tuple[Expr, Expr]:
        return S.Zero, S.One

    def mean_of(self, indices: Sequence[int]) -> Expr:
        if self.counts is None:
            return Mul(*(self.shares[s] for s in indices))
        left = (self.counts[s] - list(indices[:i]).count(s) for i, s in enumerate(indices))
        return Mul(*left) / Mul(*(self.count - i for i in range(len(indices))))


class DrawnKind(VertexKind):
    """Labels are independent draws of `law`.

    >>> from symnef import Model
    >>> Model.load("wishart").kinds[0].mean_of([4, 2])
    3
    """

    @property
    def _law(self) -> tuple[Family, Expr]:
        assert self.law
        return self.law

    @property
    def sizes(self) -> list[Expr]:
        family, mean = self._law
        return [self.count, *family.variance_coefficients, mean]

    @property
    def domain(self) -> list[Constraint]:
        gaps = [Constraint(gap, POSITIVE) for gap in mean_gaps(*self._law)]
        return [*super().domain, *parameter_domain(self._law[0]), *gaps]

    @property
    def ends(self) -> tuple[Expr, Expr]:
        family, mean = self._law
        base, a, b = family.classify(mean)
        return cast(tuple[Expr, Expr], base.affine(a, b).mean_domain.args[:2] or (-oo, oo))

    def mean_of(self, indices: Sequence[int]) -> Expr:
        family, mean = self._law
        return Mul(*(family.moment(power, mean) for power in indices))


class SphereKind(VertexKind):
    """The vector of labels is uniform on the sphere of radius sqrt(count).

    It is a Gaussian vector over its length, which is independent of it. So a moment of degree 2 k
    is the Gaussian one times n^k/(n (n + 2) ... (n + 2 k - 2)).

    >>> from sympy import Symbol
    >>> SphereKind("vertices", Symbol("n")).mean_of([4])
    3*n/(n + 2)
    """

    @property
    def ends(self) -> tuple[Expr, Expr]:
        return -sqrt(self.count), sqrt(self.count)

    @property
    def parent(self) -> VertexKind:
        return DrawnKind(self.name, self.count, law=(Gaussian(1), S.Zero))

    def rescaling(self, degree: int) -> Expr:
        return Mul(*(self.count / (self.count + 2 * j) for j in range(degree // 2)))

    def mean_of(self, indices: Sequence[int]) -> Expr:
        return self.parent.mean_of(indices) * self.rescaling(sum(indices))


def each(values: Iterable[Expr], rule: Rule) -> tuple[Expr, ...]:
    """Each value, or its entry in `rule` if it has one."""
    return tuple(rule.get(x, x) for x in values)
