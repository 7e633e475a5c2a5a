"""The limit kernels of a block of observations, and the regime in which they fix the threshold.

Let every kind have of the order of n vertices, and a block of arity r have z-scores of order
n^((1 - r)/2) at most. A connected shape then adds at most n^(1 - c) to the squared norm, where c
counts the independent cycles of its factor graph. So only trees and shapes with one cycle count.

A leaf is an observation that shares one vertex only. Let the mean z-score given one label be
O(n^(1/4 - r/2)): then each leaf costs n^(-1/2), which removes all trees but paths, and all that
hangs on a cycle. Let the mean z-score be O(n^(-r/2)): then single observations are bounded too.
What is left is cycles, on which an observation acts through its mean given two labels, the kernel.

Fixed counts and the sphere have the same limits as independent labels: the kernels are centered,
and the overlaps of centered functions of two draws have the same Gaussian limit.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import product

from sympy import Add, Expr, Mul, Rational, S, count_ops, factorial, oo

from symnef.exact.products import tidy
from symnef.exact.signs import is_zero
from symnef.lowdegree.asymptotics import Asymptotics, Leading
from symnef.lowdegree.eigenvalues import Rows, matrix_product
from symnef.models.blocks import Block, Index
from symnef.models.spiked import Spiked
from symnef.runtime.errors import UndecidedError

# The coefficients of a function of several labels.
_Table = dict[Index, Expr]


def outside(reason: str) -> UndecidedError:
    """The error for a model whose threshold is not given by a kernel."""
    return UndecidedError(f"the model is outside the regime in which snr is known: {reason}")


class LimitLabels:
    """The functions of one kind's label that the signals use, by their indices in its basis.

    `means` has the mean of each, and `gram` the limits of the means of their products. `share` is
    the limit of the kind's count over `size`, the count in which all orders are measured.
    """

    def __init__(self, model: Spiked, place: int, large: Asymptotics) -> None:
        kind, n = model.kinds[place], large.n
        self.size = size = min((x.count for x in model.kinds), key=count_ops)
        if (ratio := large.leading(kind.count / size)).growth:
            raise outside(f"its counts {kind.count} and {size} do not grow in proportion")
        self.share = ratio.coefficient
        self.basis = kind.possible if kind.labels else range(model.highest_power(place) + 1)
        if kind.law and oo in map(large.limit, kind.sizes[1:]):
            raise outside(f"the moments of the labels of {kind.name} grow with {n}")
        self.means = {s: kind.mean_of([s]) for s in self.basis}
        products = [[kind.times(s, t) for t in self.basis] for s in self.basis]
        used = {s for row in products for s in row if s is not None}
        limits = {s: large.limit(kind.mean_of([s])) for s in used}
        if oo in limits.values():
            raise outside(f"the weights of its labels are no probabilities for large {n}")
        self.gram = [[S.Zero if s is None else limits[s] for s in row] for row in products]


class LimitKernel:
    """What is left of one block for large n.

    `has_paths` says that the mean z-score given a label is of the highest order allowed, which
    keeps the threshold but changes the limit. `has_trees` says that paths or single observations
    may count in the limit. `bias` is the signal's mean offset, and `share` the limit of the number
    of observations over size^r.
    """

    def __init__(
        self, model: Spiked, block: Block, labels: Sequence[LimitLabels], large: Asymptotics
    ) -> None:
        self.block, self.noise, self.labels, self.large = block, block.noise, labels, large
        self.arity, self.size = len(block.on), labels[0].size
        family, mean, n = self.noise.family, self.noise.mean, large.n
        names = ", ".join(model.kinds[k].name for k in block.on)
        self._where = f"in the block on {names}, " if len(model.blocks) > 1 else ""
        if not self.noise.is_kin and (mean.has(n) or family.has(n)):
            raise self.outside(f"the law of its additive noise changes with {n}")
        if large.limit(family.v2) is oo:
            raise self.outside(f"v2 grows with {n}")
        self.variance = family.variance(mean)
        self.share = Mul(*(labels[k].share ** m / factorial(m) for k, m in block.takes.items()))
        self.gain = large.leading(self.size ** (self.arity - 1) / self.variance).coefficient
        self._offsets = dict.fromkeys(self._indices(block.on), S.Zero) | model.offsets(block)
        for offset in dict.fromkeys(self._offsets.values()):
            self._entry(offset)
        means = {x for k in block.takes for x in self._given([k]).values()}
        self.bias = self._given([])[()]
        self._require_centered(means)

    def outside(self, reason: str) -> UndecidedError:
        """The error for this block."""
        return outside(self._where + reason)

    def _indices(self, kinds: Sequence[int]) -> list[Index]:
        return list(product(*(self.labels[k].basis for k in kinds)))

    def _given(self, kinds: Sequence[int]) -> _Table:
        """The mean offset, given the labels at distinct vertices of these kinds."""
        on, kept = self.block.on, []
        for k in kinds:
            kept.append(next(i for i in range(self.arity) if on[i] == k and i not in kept))
        terms: dict[Index, Counter[tuple[Expr, ...]]] = {x: Counter() for x in self._indices(kinds)}
        for index, offset in self._offsets.items():
            means = (self.labels[on[i]].means[s] for i, s in enumerate(index) if i not in kept)
            terms[tuple(index[i] for i in kept)][offset, *means] += 1
        if len(kept) == self.arity:
            return {index: next(iter(found))[0] for index, found in terms.items()}
        return {index: self._sum(found) for index, found in terms.items()}

    def _sum(self, terms: Counter[tuple[Expr, ...]]) -> Expr:
        total = tidy(Add(*(Mul(*factors) * times for factors, times in terms.items())))
        return S.Zero if is_zero(total, self.large.domain) else total

    def squared_z(self, offset: Expr, power: Expr) -> Expr:
        """The square of size^power times the z-score of an offset."""
        return self.size ** (2 * power) * offset**2 / self.variance

    def _square(self, offset: Expr, power: Expr, least: int) -> Leading:
        """Its leading term, which is shown not to be 0 if its growth is `least` or more."""
        found = self.large.leading(self.squared_z(offset, power))
        return self.large.certain(found) if found.growth >= least else found

    def _entry(self, offset: Expr) -> Expr:
        power = Rational(self.arity - 1, 2)
        if (growth := self._square(offset, power, 1).growth) > 0:
            scaled = f"{self.size**power} times " if power else ""
            arity = "" if self.arity == 2 else f"its arity is {self.arity}, and "
            raise self.outside(
                f"{arity}{scaled}the z-score of the signal has no finite limit; "
                f"its square grows as {self.large.term(self.squared_z(offset, power))}"
            )
        return S.Zero if growth else self.large.leading(offset).coefficient

    def _require_centered(self, means: set[Expr]) -> None:
        half = Rational(self.arity, 2)
        if any(self._square(mean, half - S.Half, 0).growth >= 0 for mean in means):
            raise self.outside(
                "each observation tells of its vertex's label even for large sizes"
                if self.arity == 1
                else "its kernel does not have mean 0 in each argument, so degrees or the count "
                "of edges already detect the spike"
            )
        power = half - Rational(1, 4)
        growths = {self._square(mean, power, 1).growth for mean in means}
        if (highest := max(*growths, self._square(self.bias, half, 1).growth)) > 0:
            raise self.outside(
                "the mean of its signal tends to 0 too slowly: the mean z-score must be "
                f"O({self.size**-half}), and O({self.size**-power}) given one label"
            )
        self.has_paths, self.has_trees = 0 in growths, highest == 0

    @cached_property
    def operators(self) -> dict[tuple[int, int], Rows]:
        """For kinds k and l, the kernel over sqrt(gain), from functions of l to functions of k."""
        found, takes = {}, self.block.takes
        for k, other in product(takes, takes):
            if takes[other] > (k == other):
                table, columns = self._given([k, other]), self.labels[other]
                entry = {x: self._entry(x) for x in dict.fromkeys(table.values())}
                rows = [[entry[table[s, t]] for t in columns.basis] for s in self.labels[k].basis]
                found[k, other] = matrix_product(rows, columns.gram)
        return found

    def strength(self, k: int, other: int) -> Expr:
        """`gain` times the ways to leave a vertex of kind k for the other kind, over size^(r-1)."""
        takes = self.block.takes
        ends = takes[k] * (takes[other] - (k == other))
        return self.gain * self.share * ends / self.labels[k].share

    @cached_property
    def squares(self) -> list[Expr]:
        """For each of `operators`, the mean square of its kernel."""
        found = []
        for (k, other), rows in self.operators.items():
            back = self.operators[other, k]
            terms = Counter(
                (x, back[t][s]) for s, row in enumerate(rows) for t, x in enumerate(row)
            )
            found.append(self._sum(terms))
        return found

    @property
    def has_cycles(self) -> bool:
        """Whether some kernel is not shown to be 0."""
        return any(x != 0 for x in self.squares)
