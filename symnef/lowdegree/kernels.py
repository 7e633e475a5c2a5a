"""The limit kernel of a model of arity 2, and the regime in which it fixes the threshold.

Let sqrt(n) times the z-score of the signal tend to K(s1, s2). As n grows at a fixed total degree,
each part of the squared norm tends to a sum over disjoint cycles and single edges, provided that
trees do not count: the mean of the z-score must be O(1/n), and O(n^(-3/4)) given one label. A
cycle of length m gives a trace of K^m, squared, so the eigenvalues of K decide.
"""

from collections import Counter
from typing import Any

from flint import fmpq_mat
from sympy import Add, Dummy, Matrix, Poly, Rational, S, oo, roots

from symnef.exact.expressions import rational
from symnef.exact.fields import Field
from symnef.exact.products import in_factors
from symnef.lowdegree.asymptotics import BOUNDED, Leading, leading, leading_term, size_symbol, tidy
from symnef.lowdegree.priors import Labels
from symnef.lowdegree.scalars import common_factor, transfer
from symnef.lowdegree.spiked import Spiked
from symnef.runtime.errors import UndecidedError


def outside(reason: str) -> UndecidedError:
    """The error for a model whose threshold is not given by a kernel."""
    return UndecidedError(f"the model is outside the regime in which snr is known: {reason}")


class Kernel:
    """K = sqrt(gain) `entries`, as an operator on the limit law `weights` of the labels.

    `bias` is the signal's mean offset. `has_paths` says that the mean z-score given a label is of
    the exact order n^(-3/4), which keeps the threshold but changes the limit. `has_trees` says
    that paths or the bias count in the limit.
    """

    def __init__(self, model: Spiked) -> None:
        prior, mean = model.prior, model.null_means[0]
        if not isinstance(prior, Labels):
            raise outside("its prior is listed, and a label prior of arity 2 is needed")
        if prior.arity != 2:
            raise outside(f"its arity is {prior.arity}, not 2")
        self.n, self.vertices = size_symbol(model), prior.vertices
        self.variance = model.family.variance(mean)
        if not model.is_kin and (mean.has(self.n) or model.family.has(self.n)):
            raise outside(f"the law of its additive noise changes with {self.n}")
        if self.leading(model.family.v2).order > BOUNDED:
            raise outside(f"v2 grows with {self.n}")
        live = [s for s, share in enumerate(prior.shares) if share != 0]
        chances = [prior.shares[s] / (prior.vertices if prior.counts else 1) for s in live]
        origin = mean if model.spiking == "kin" else 0
        offsets = [[prior.spike([s, t]) - origin for t in live] for s in live]
        self.weights = [self.leading(chance).limit() for chance in chances]
        if oo in self.weights:
            raise outside(f"the weights of its labels are no probabilities for large {self.n}")
        self.gain = self.leading(self.vertices / self.variance).coefficient
        entry = {x: self._entry(x) for x in dict.fromkeys(x for row in offsets for x in row)}
        self.entries = [[entry[x] for x in row] for row in offsets]
        means = [_mean(chances, row) for row in offsets]
        self.bias = _mean(chances, means)
        self._require_centered(set(means))

    def leading(self, expression: Any) -> Leading:
        """The leading term in n."""
        return leading(expression, self.n)

    def squared_z(self, offset: Any, power: Any) -> Leading:
        """The leading term of the square of n^power times the z-score of an offset."""
        return self.leading(self.vertices ** (2 * power) * offset**2 / self.variance)

    def _entry(self, offset: Any) -> Any:
        square = self.squared_z(offset, S.Half)
        if square.order > BOUNDED:
            raise outside(
                f"sqrt({self.vertices}) times the z-score of the signal has no finite limit; "
                f"its square grows as {leading_term(square.at(self.n), self.n)}"
            )
        return self.leading(offset).coefficient if square.order == BOUNDED else S.Zero

    def _require_centered(self, means: set[Any]) -> None:
        if any(self.squared_z(mean, S.Half).order == BOUNDED for mean in means):
            raise outside(
                "its kernel does not have mean 0 in each argument, so degrees or the count of "
                "edges already detect the spike"
            )
        orders = {self.squared_z(mean, Rational(3, 4)).order for mean in means}
        if (highest := max(*orders, self.squared_z(self.bias, 1).order)) > BOUNDED:
            raise outside(
                "the mean of its kernel tends to 0 too slowly: the mean z-score must be "
                "O(1/n), and O(n^(-3/4)) given one label"
            )
        self.has_paths, self.has_trees = BOUNDED in orders, highest == BOUNDED

    def spectrum(self) -> tuple[Any, Counter[Any]]:
        """A unit, and its multiples that are eigenvalues of K/sqrt(gain), with multiplicities."""
        rows = [[x * w for x, w in zip(row, self.weights, strict=True)] for row in self.entries]
        field = Field({x for row in rows for x in row})
        distinct = list({x: field.convert(x) for row in rows for x in row}.items())
        unit = common_factor(field, [value for _, value in distinct])
        small, (values,) = transfer(field, [[value / unit for _, value in distinct]])
        scaled = {x: value for (x, _), value in zip(distinct, values, strict=True)}
        t = Dummy("t")
        if small.is_rational:
            found = fmpq_mat([[scaled[x] for x in row] for row in rows]).charpoly()
            polynomial = Poly([rational(c) for c in found.coeffs()[::-1]], t)
        else:
            matrix = Matrix([[small.express(scaled[x]) for x in row] for row in rows])
            polynomial = Poly(matrix.charpoly().all_coeffs(), t)
        return in_factors(field, unit), _roots(polynomial)


def _mean(chances: list[Any], values: list[Any]) -> Any:
    times = Counter(zip(chances, values, strict=True))
    return tidy(Add(*(chance * value * count for (chance, value), count in times.items())))


def _roots(polynomial: Poly) -> Counter[Any]:
    """The roots that are not 0. All are real, since K is symmetric."""
    found: Counter[Any] = Counter()
    for factor, times in polynomial.terms_gcd()[1].factor_list()[1]:
        if factor.degree() <= 2:
            listed = roots(factor, multiple=True)
        elif all(c.is_Rational for c in factor.all_coeffs()):
            listed = Poly(factor.all_coeffs(), factor.gen).real_roots()
        else:
            raise UndecidedError(
                f"the eigenvalues of the kernel are the roots of a polynomial of degree "
                f"{factor.degree()}; give its symbols rational values"
            )
        for root in listed:
            found[root] += times
    return found
