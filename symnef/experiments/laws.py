"""Random draws from the six families, and from the heavy-tailed law of Definition 2.9."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from math import atan, pi, sqrt
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, SupportsFloat

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from sympy import Expr

from symnef.experiments.numbers import real
from symnef.families.family import Family
from symnef.runtime.errors import SymnefError

if TYPE_CHECKING:
    from scipy.stats.sampling import NumericalInversePolynomial

Sampler = Callable[[NDArray[np.float64]], NDArray[np.float64]]


def sampler(family: Family, mean: Expr, random: Generator) -> Sampler:
    """A function that draws one value of the family at each of an array of means.

    `mean` is any one of the means: it tells X from -X where they share a variance function.

    >>> from symnef import Binomial
    >>> sampler(Binomial(5), 1, np.random.default_rng(0))(np.array([0, 5])).tolist()
    [0.0, 5.0]
    """
    base, *affine = family.classify(mean)
    a, b = (real(value, "the family's map") for value in affine)
    parameters = [real(value, "the family's parameter") for value in base.args]
    low, high = float(base.mean_domain.inf), float(base.mean_domain.sup)
    draw = _LAWS[base.name](random, *parameters)

    def at(means: NDArray[np.float64]) -> NDArray[np.float64]:
        try:  # rounding may carry a mean on the boundary just past it
            return a * draw(np.clip((means - b) / a, low, high)) + b
        except (ValueError, OverflowError, RuntimeError) as error:
            raise SymnefError(f"cannot draw from {family} at these values: {error}") from None

    return at


def heavy(alpha: SupportsFloat, random: Generator) -> Sampler:
    """The same for translates of the density proportional to (1 + x^2)^(-alpha/2).

    >>> float(heavy(4, np.random.default_rng(0))(np.zeros(10**5)).std().round())
    1.0
    """
    if (freedom := real(alpha, "alpha") - 1) <= 0:
        raise SymnefError(f"alpha must be above 1, but is {freedom + 1:g}")
    return lambda means: means + random.standard_t(freedom, means.shape) / sqrt(freedom)


def _sech(random: Generator, r: float) -> Sampler:
    if r == 1:
        return partial(_log_odds, random)
    inverse = cache(partial(_inversion, random, r))

    def draw(means: NDArray[np.float64]) -> NDArray[np.float64]:
        values = np.empty(means.shape)
        for mean in np.unique(means):
            places = means == mean
            values[places] = inverse(mean).rvs(int(np.count_nonzero(places)))
        return values

    return draw


def _log_odds(random: Generator, means: NDArray[np.float64]) -> NDArray[np.float64]:
    """For r = 1, exp(pi y) is a ratio of gamma variables of shapes 1/2 +- atan(mu)/pi."""

    def log_gamma(
        shape: NDArray[np.float64],
    ) -> NDArray[np.float64]:  # a draw of small shape would underflow
        return np.log(random.gamma(shape + 1)) - random.exponential(size=shape.shape) / shape

    return (log_gamma(np.arctan2(1, -means) / pi) - log_gamma(np.arctan2(1, means) / pi)) / pi


def _inversion(random: Generator, r: float, mean: float) -> NumericalInversePolynomial:
    """The inverse distribution function of Table 1's density, to 1e-10 in probability."""
    from scipy.special import loggamma
    from scipy.stats.sampling import NumericalInversePolynomial

    theta = atan(mean / r)
    # A law of small shape is a narrow spike near 0, with its mean far out in a tail.
    peak = mean * max(0, 1 - 1 / r)

    def log_density(y: float) -> float:
        return theta * y + 2 * loggamma(complex(r, y) / 2).real

    height = log_density(peak)
    law: Any = SimpleNamespace(logpdf=lambda y: log_density(y) - height)
    return NumericalInversePolynomial(law, center=peak, random_state=random)


_LAWS: dict[str, Callable[..., Sampler]] = {
    "gaussian": lambda random, sigma2: lambda mu: random.normal(mu, sqrt(sigma2)),
    "poisson": lambda random: random.poisson,
    "gamma": lambda random, alpha: lambda mu: random.gamma(alpha, mu / alpha),
    "binomial": lambda random, m: lambda mu: random.binomial(int(m), mu / m),
    "negative-binomial": lambda random, m: lambda mu: random.poisson(random.gamma(m, mu / m)),
    "sech": _sech,
}
