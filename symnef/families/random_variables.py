"""The families as variables of `sympy.stats`, which is slow to import and so is imported here."""

from typing import Any, Self

from sympy import Basic, Dummy, Expr, I, Lambda, S, Set, Symbol, exp, sqrt, stats
from sympy.stats.crv import SingleContinuousPSpace
from sympy.stats.crv_types import ContinuousDistributionHandmade

from symnef.families.expectation_nodes import expectation
from symnef.families.natural_family import NaturalFamily
from symnef.runtime.errors import SymnefError


class HyperbolicSecantDistribution(ContinuousDistributionHandmade):
    """The one law of Table 1 that `sympy.stats` lacks. sympy cannot integrate its density."""

    _argnames = ("family", "mu")

    def __new__(cls, family: NaturalFamily, mu: Expr) -> Self:
        return Basic.__new__(cls, family, mu)

    @property
    def set(self) -> Set:
        return S.Reals

    @property
    def pdf(self) -> Expr:  # pyright: ignore[reportIncompatibleMethodOverride]
        y = Dummy("y", real=True)
        return Lambda(y, self.family.density(y, self.mu))

    def _moment_generating_function(self, t: Expr) -> Any:
        return exp(self.family.psi(t, self.mu))

    def _characteristic_function(self, t: Expr) -> Any:
        return self._moment_generating_function(I * t)

    def expectation(self, expr: Expr, var: Expr, evaluate: bool = True, **options: object) -> Expr:
        return expectation(self.family, expr, var, self.mu)


def random_variable(family: NaturalFamily, name: object, mu: Expr) -> Expr:
    """a X + b, for a variable X of the family of Table 1 that lies behind `family`."""
    if not isinstance(name, str | Symbol):
        raise SymnefError(f"the name must be a string or a Symbol, but is {name!r}")
    base, a, b = family.classify(mu)
    return a * _basic(base, Symbol(name) if isinstance(name, str) else name, (mu - b) / a) + b


def _basic(family: NaturalFamily, symbol: Symbol, mu: Expr) -> Expr:
    match family.name, family.args:
        case "gaussian", [Expr() as sigma2]:
            return stats.Normal(symbol, mu, sqrt(sigma2))
        case "gamma", [Expr() as alpha]:
            return stats.Gamma(symbol, alpha, mu / alpha)
        case "binomial", [Expr() as m]:
            return stats.Binomial(symbol, m, mu / m)
        case "negative-binomial", [Expr() as m]:
            return stats.NegativeBinomial(symbol, m, m / (m + mu))
        case "sech", _:
            return SingleContinuousPSpace(symbol, HyperbolicSecantDistribution(family, mu)).value
    return stats.Poisson(symbol, mu)
