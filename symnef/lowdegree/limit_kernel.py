"""The limit kernel of a model of arity 2, and the regime in which it fixes the threshold.

Let sqrt(n) times the z-score of the signal tend to K(s1, s2). As n grows at a fixed total degree,
each part of the squared norm tends to a sum over disjoint cycles and single edges, provided that
trees do not count: the mean of the z-score must be O(1/n), and O(n^(-3/4)) given one label. A
cycle of length m gives a trace of K^m, squared, so the eigenvalues of K decide.
"""

from collections import Counter

from sympy import Add, Expr, Rational, S, oo

from symnef.exact.signs import is_zero
from symnef.lowdegree.asymptotics import Leading, for_large_size, tidy
from symnef.lowdegree.eigenvalues import spectrum
from symnef.models.priors import Labels
from symnef.models.spiked import Spiked
from symnef.runtime.errors import UndecidedError


def outside(reason: str) -> UndecidedError:
    """The error for a model whose threshold is not given by a kernel."""
    return UndecidedError(f"the model is outside the regime in which snr is known: {reason}")


class LimitKernel:
    """K = sqrt(gain) `entries`, as an operator on the limit law `weights` of the labels.

    `bias` is the signal's mean offset. `has_paths` says that the mean z-score given a label is of
    the exact order n^(-3/4), which keeps the threshold but changes the limit. `has_trees` says
    that paths or the bias may count in the limit.
    """

    def __init__(self, model: Spiked) -> None:
        prior, mean = model.prior, model.null_means[0]
        if not isinstance(prior, Labels):
            raise outside("its prior is listed, and a label prior of arity 2 is needed")
        if prior.arity != 2:
            raise outside(f"its arity is {prior.arity}, not 2")
        self.large = large = for_large_size(model)
        self.n, self.vertices = large.n, prior.vertices
        self.variance = model.family.variance(mean)
        if not model.is_kin and (mean.has(self.n) or model.family.has(self.n)):
            raise outside(f"the law of its additive noise changes with {self.n}")
        if large.limit(model.family.v2) is oo:
            raise outside(f"v2 grows with {self.n}")
        live = [s for s, share in enumerate(prior.shares) if share != 0]
        chances = [prior.shares[s] / (prior.vertices if prior.counts else 1) for s in live]
        origin = mean if model.spiking == "kin" else 0
        offsets = [[prior.spike([s, t]) - origin for t in live] for s in live]
        self.weights = [large.limit(chance) for chance in chances]
        if oo in self.weights:
            raise outside(f"the weights of its labels are no probabilities for large {self.n}")
        self.gain = large.leading(self.vertices / self.variance).coefficient
        entry = {x: self._entry(x) for x in dict.fromkeys(x for row in offsets for x in row)}
        self.entries = [[entry[x] for x in row] for row in offsets]
        means = [self._mean(chances, row) for row in offsets]
        self.bias = self._mean(chances, means)
        self._require_centered(set(means))

    def _mean(self, chances: list[Expr], values: list[Expr]) -> Expr:
        times = Counter(zip(chances, values, strict=True))
        total = tidy(Add(*(chance * value * count for (chance, value), count in times.items())))
        return S.Zero if is_zero(total, self.large.domain) else total

    def squared_z(self, offset: Expr, power: Expr) -> Expr:
        """The square of n^power times the z-score of an offset."""
        return self.vertices ** (2 * power) * offset**2 / self.variance

    def _square(self, offset: Expr, power: Expr, least: int) -> Leading:
        """Its leading term, which is shown not to be 0 if its growth is `least` or more."""
        found = self.large.leading(self.squared_z(offset, power))
        return self.large.certain(found) if found.growth >= least else found

    def _entry(self, offset: Expr) -> Expr:
        if (growth := self._square(offset, S.Half, 1).growth) > 0:
            raise outside(
                f"sqrt({self.vertices}) times the z-score of the signal has no finite limit; "
                f"its square grows as {self.large.term(self.squared_z(offset, S.Half))}"
            )
        return S.Zero if growth else self.large.leading(offset).coefficient

    def _require_centered(self, means: set[Expr]) -> None:
        if any(self._square(mean, S.Half, 0).growth >= 0 for mean in means):
            raise outside(
                "its kernel does not have mean 0 in each argument, so degrees or the count of "
                "edges already detect the spike"
            )
        growths = {self._square(mean, Rational(3, 4), 1).growth for mean in means}
        if (highest := max(*growths, self._square(self.bias, S.One, 1).growth)) > 0:
            raise outside(
                "the mean of its kernel tends to 0 too slowly: the mean z-score must be "
                "O(1/n), and O(n^(-3/4)) given one label"
            )
        self.has_paths, self.has_trees = 0 in growths, highest == 0

    def spectrum(self) -> tuple[Expr, Counter[Expr]]:
        """A unit, and its multiples that are eigenvalues of K/sqrt(gain), with multiplicities."""
        rows = [[x * w for x, w in zip(row, self.weights, strict=True)] for row in self.entries]
        return spectrum(rows, self.large.domain)
