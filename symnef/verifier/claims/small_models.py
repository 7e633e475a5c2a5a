"""Small models, and their norms by a route that knows no p_k, tau_k or f.

It takes the moments of the laws, and orthogonalises the monomials by Gram-Schmidt.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import wraps
from itertools import count, islice, product
from math import comb, prod
from typing import cast

from sympy import Expr, Mul, Rational, S

from symnef.exact.constraints import Point
from symnef.exact.fields import Field
from symnef.exact.polynomials import Polynomial, Scalar
from symnef.exact.signs import sign
from symnef.families.basic import Gaussian
from symnef.families.family import Family
from symnef.families.frames import Frame
from symnef.language.settings import Setting
from symnef.lowdegree.model import Model
from symnef.models.priors import Atoms
from symnef.verdicts.outcomes import Outcome, Verdict
from symnef.verifier.comparison import difference
from symnef.verifier.results import Exact
from symnef.verifier.witness import find_witness

Failures = Iterator[Outcome | None]

# Two atoms in two coordinates, as multiples of a small step, with their weights.
STEPS = ((S.One, Rational(-1, 2)), (Rational(-1, 3), Rational(3, 4)))
WEIGHTS = (Rational(1, 3), Rational(2, 3))

_NO_FAMILY = Setting("", Gaussian(1), S.Zero)


def unequal(at: Mapping[str, Exact], left: Exact, right: Exact, detail: str) -> Outcome | None:
    """None if the two are equal."""
    return None if left == right else difference(_NO_FAMILY, at, left, right, detail)


def verdict(failures: Iterable[Outcome | None], cases: str) -> Outcome:
    """The first failure, or else that the named cases hold."""
    return next(filter(None, failures), Outcome(Verdict.VERIFIED, cases))


class Example:
    """A family and a mean with numbers for their symbols, and two atoms near that mean."""

    def __init__(self, family: Family, mean: Expr, point: Point) -> None:
        self.family, self.mean = cast(Family, family.subs(point)), mean.subs(point)
        values = sorted(f"{symbol} = {value}" for symbol, value in point.items())
        self.name = ", ".join(["2 atoms", "N = 2", *values])
        V, v = self.family.variance(self.mean), abs(self.family.v2)
        slope = abs(self.family.variance(self.mean + 1) - V - self.family.v2)
        steps = (Rational(1, 2**j) for j in count())
        self.step = next(h for h in steps if sign(V - 2 * slope * h - 2 * v * h**2) == 1)

    def model(self, spiking: str, stretch: Exact = 1) -> Model:
        """The model whose spikes are `stretch` times the usual distance from the null."""
        origin = self.mean if spiking == "kin" else 0
        atoms = [[origin + stretch * self.step * x for x in atom] for atom in STEPS]
        return Model(self.family, spiking, self.mean, {"atoms": atoms, "weights": WEIGHTS})


def on_an_example(
    check: Callable[[Example, int], Outcome],
) -> Callable[[Setting, int], Outcome]:
    """Makes a claim's check of a function of an `Example` and the order."""

    @wraps(check)
    def run(setting: Setting, order: int) -> Outcome:
        family, mean = setting.family, setting.mean
        if not family.is_quadratic:
            return Outcome(Verdict.UNDECIDED, "norms need V of degree 2 or less")
        # At 0 and 1 a wrong power of a parameter would go unseen.
        typical = Mul(*(s * (s**2 - 1) for s in family.free_symbols | mean.free_symbols))
        point = find_witness(typical, S.Zero, family, [mean])
        if point is None:
            return Outcome(Verdict.UNDECIDED, "no admissible values were found for the symbols")
        if sign(family.variance(mean).subs(point)) != 1 or sign(family.v2.subs(point)) is None:
            return Outcome(Verdict.UNDECIDED, "the signs of V and v2 could not be found")
        return check(Example(family, mean, point), order)

    return run


def orthogonalised(moments: Sequence[Scalar], field: Field) -> list[tuple[Polynomial, Scalar]]:
    """The monic orthogonal polynomials that the moments fix, with their squared norms."""
    found: list[tuple[Polynomial, Scalar]] = []
    for k in range((len(moments) + 1) // 2):
        q = field.polynomial([0] * k + [1])
        for earlier, norm in found:
            q -= earlier * (mean_of(earlier, moments[k:]) / norm) if norm else 0
        found.append((q, mean_of(q, moments[k:])))
    return found


def mean_of(polynomial: Polynomial, moments: Sequence[Scalar]) -> Scalar:
    """The expectation of a polynomial under the law with these moments."""
    return sum(c * moment for c, moment in zip(polynomial.coeffs(), moments, strict=False))


class ByMoments:
    """A model of listed atoms with one null mean, up to a degree in each coordinate."""

    def __init__(self, model: Model, degree: int, *others: Expr) -> None:
        prior = cast(Atoms, model.prior)
        coefficients, mean = model.family.variance_coefficients, model.null_means[0]
        self.field = field = Field([*coefficients, mean, *model.spikes, *others])
        frame = Frame.over(field, coefficients, mean)
        polynomials = list(islice(frame.moment_polynomials(), 2 * degree + 1))
        self.null = [moment(frame.mean) for moment in polynomials]
        self.degree, self.size = degree, len(model.null_means)
        self.basis = orthogonalised(self.null, field)
        self._weights = list(map(field.convert, prior.weights))

        def spiked(x: Scalar, n: int) -> Scalar:
            if model.spiking == "kin":
                return polynomials[n](x)
            return sum(comb(n, j) * self.null[j] * x ** (n - j) for j in range(n + 1))

        self._moments = [
            [[spiked(field.convert(x), n) for n in range(degree + 1)] for x in atom]
            for atom in prior.atoms
        ]

    def indices(self) -> list[tuple[int, ...]]:
        """The multi-indices up to the total degree, lowest first."""
        every = product(range(self.degree + 1), repeat=self.size)
        return sorted((k for k in every if sum(k) <= self.degree), key=sum)

    def planted(self, factors: Sequence[Polynomial]) -> Scalar:
        """The planted mean of a product of one polynomial for each coordinate."""
        atoms = zip(self._weights, self._moments, strict=True)
        return sum(weight * prod(map(mean_of, factors, moments)) for weight, moments in atoms)

    def projection(self, k: Sequence[int]) -> tuple[Scalar, Scalar]:
        """The planted mean of a product of orthogonal polynomials, and its squared norm."""
        factors, norms = zip(*(self.basis[degree] for degree in k), strict=True)
        return self.planted(factors), prod(norms)

    def parts(self) -> list[Expr]:
        """The parts of the squared norm, by degree, where it is finite."""
        parts = [self.field.zero] * (self.degree + 1)
        for k in self.indices():
            mean, norm = self.projection(k)
            parts[sum(k)] += mean**2 / norm if mean else 0
        return list(map(self.field.express, parts))
