"""The families as variables of `sympy.stats`, which is slow to import and so is imported here."""

from typing import Any

from sympy import Basic, Dummy, I, Lambda, S, Symbol, exp, sqrt, stats
from sympy.stats.crv import SingleContinuousPSpace
from sympy.stats.crv_types import ContinuousDistributionHandmade

from symnef.families.basic import Binomial, Gamma, Gaussian, HyperbolicSecant, NegativeBinomial
from symnef.families.family import Family
from symnef.runtime.errors import SymnefError


class HyperbolicSecantDistribution(ContinuousDistributionHandmade):
    """The one law of Table 1 that `sympy.stats` lacks. sympy cannot integrate its density."""

    _argnames = ("r", "mu")

    def __new__(cls, r: Any, mu: Any) -> Any:
        return Basic.__new__(cls, r, mu)

    @property
    def set(self) -> Any:
        return S.Reals

    @property
    def pdf(self) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        y = Dummy("y", real=True)
        return Lambda(y, HyperbolicSecant(self.r).density(y, self.mu))

    def _moment_generating_function(self, t: Any) -> Any:
        return exp(HyperbolicSecant(self.r).psi(t, self.mu).doit())

    def _characteristic_function(self, t: Any) -> Any:
        return self._moment_generating_function(I * t)

    def expectation(self, expr: Any, var: Any, evaluate: bool = True, **options: Any) -> Any:
        return HyperbolicSecant(self.r).expectation(expr, var, self.mu)


def random_variable(family: Family, name: Any, mu: Any) -> Any:
    """a X + b, for a variable X of the family of Table 1 that lies behind `family`."""
    if not isinstance(name, str | Symbol):
        raise SymnefError(f"the name must be a string or a Symbol, but is {name!r}")
    base, a, b = family.classify(mu)
    return a * _basic(base, Symbol(name) if isinstance(name, str) else name, (mu - b) / a) + b


def _basic(family: Family, symbol: Symbol, mu: Any) -> Any:
    match family:
        case Gaussian(sigma2=sigma2):
            return stats.Normal(symbol, mu, sqrt(sigma2))
        case Gamma(alpha=alpha):
            return stats.Gamma(symbol, alpha, mu / alpha)
        case Binomial(m=m):
            return stats.Binomial(symbol, m, mu / m)
        case NegativeBinomial(m=m):
            return stats.NegativeBinomial(symbol, m, m / (m + mu))
        case HyperbolicSecant(r=r):
            return SingleContinuousPSpace(symbol, HyperbolicSecantDistribution(r, mu)).value
    return stats.Poisson(symbol, mu)
