"""The six families of Table 1. Each closed form here is checked by a claim of the verifier."""

from typing import ClassVar, Self, TypeVar

from sympy import (
    Abs,
    Basic,
    Expr,
    I,
    Interval,
    Range,
    S,
    Set,
    atan,
    binomial,
    cos,
    cosh,
    exp,
    factorial,
    gamma,
    log,
    oo,
    pi,
    sin,
    sqrt,
)

from symnef.exact.inputs import Given
from symnef.exact.powers import power
from symnef.exact.signs import as_rational, is_positive, is_zero
from symnef.families.closed_forms import finite_while
from symnef.families.family import Family
from symnef.families.natural_family import Name, parameter
from symnef.runtime.errors import SymnefError, TooLargeError
from symnef.runtime.limits import MAX_ORDER

_Family = TypeVar("_Family", bound=Family)


def may_be_whole(value: Expr) -> bool:
    """Whether a positive value is, or could be, a whole number."""
    if value.is_number:
        return bool(value.is_Integer)
    return value.is_integer is not False and not (1 / value - 1).is_positive


def _positive(
    cls: type[_Family], value: Given | None, name: str, extra: tuple[object, ...]
) -> _Family:
    value = parameter(value, name)
    if extra:
        raise SymnefError(f"{cls.__name__} takes {name} alone; the mean is given to each member")
    if is_positive(value) is False:
        raise SymnefError(f"{name} must be positive, but is {value}")
    value = (value.is_number and as_rational(value)) or value  # log(4)/log(2) counts trials
    return Basic.__new__(cls, value)


class _Basic(Family):
    is_basic: ClassVar[bool] = True

    def _density_at(self, y: Expr, mu: Expr) -> Expr:
        return S.Zero if self._is_off_support(y) else self._density(y, mu)

    def _is_off_support(self, y: Expr) -> bool:
        """A binomial's formula is itself 0 past the number of trials."""
        if self.support == S.Reals or not y.is_number:
            return bool(y.is_number) and y.is_extended_real is False
        if isinstance(self.support, Interval):
            return is_positive(y) is False
        if (count := as_rational(y)) is None:
            return y.is_integer is False or is_zero(sin(pi * y)) is False
        return not (count.is_Integer and count >= 0)


def _require_small(*values: Expr) -> None:
    """sympy works out every factorial and power of a whole number."""
    if any(value.is_Rational and abs(value) > MAX_ORDER for value in values):
        raise TooLargeError(f"a count or a shape in a density is limited to {MAX_ORDER}")


class Gaussian(_Basic):
    """Normal laws of variance sigma2.

    >>> from sympy.abc import y
    >>> Gaussian(1).p(3, y, 0)
    y**3 - 3*y
    """

    name: ClassVar[Name] = "gaussian"
    title: ClassVar[str] = "Gaussian"

    def __new__(cls, sigma2: Given | None = None, *extra: object) -> Self:
        return _positive(cls, sigma2, "sigma2", extra)

    @property
    def sigma2(self) -> Expr:
        return self._parameter

    @property
    def variance_coefficients(self) -> tuple[Expr, ...]:
        return (self.sigma2,)

    @property
    def support(self) -> Set:
        return S.Reals

    def _mean_bounds(self) -> tuple[Expr, Expr]:
        return -oo, oo

    def _density(self, y: Expr, mu: Expr) -> Expr:
        return exp(-((y - mu) ** 2) / (2 * self.sigma2)) / sqrt(2 * pi * self.sigma2)

    def _psi(self, theta: Expr, mu: Expr) -> Expr:
        return mu * theta + self.sigma2 * theta**2 / 2

    def _translation(self, t: Expr, y: Expr, mu: Expr) -> Expr:
        return exp(t * y)

    def _normaliser(self, t: Expr, mu: Expr) -> Expr:
        return exp(-mu * t - self.sigma2 * t**2 / 2)


class Poisson(_Basic):
    """Poisson laws.

    >>> from sympy.abc import y
    >>> Poisson().p(2, y, 1)
    y**2 - 3*y + 1
    """

    name: ClassVar[Name] = "poisson"
    title: ClassVar[str] = "Poisson"

    def __new__(cls, *extra: object) -> Self:
        if extra:
            raise SymnefError(
                "Poisson takes no parameter; the mean is given to each member. "
                "For a sympy.stats variable, use Poisson().random_variable(name, mu)"
            )
        return Basic.__new__(cls)

    @property
    def variance_coefficients(self) -> tuple[Expr, ...]:
        return S.Zero, S.One

    @property
    def support(self) -> Set:
        return S.Naturals0

    def _mean_bounds(self) -> tuple[Expr, Expr]:
        return S.Zero, oo

    def _density(self, y: Expr, mu: Expr) -> Expr:
        _require_small(y)
        return mu**y * exp(-mu) / factorial(y)

    def _psi(self, theta: Expr, mu: Expr) -> Expr:
        return mu * (exp(theta) - S.One)

    def _translation(self, t: Expr, y: Expr, mu: Expr) -> Expr:
        return power(1 + t, y)

    def _normaliser(self, t: Expr, mu: Expr) -> Expr:
        return exp(-mu * t)


class Gamma(_Basic):
    """Gamma laws of shape alpha; the scale is mu/alpha.

    >>> from sympy.abc import y
    >>> Gamma(1).p(2, y, 1)
    y**2 - 4*y + 2
    """

    name: ClassVar[Name] = "gamma"
    title: ClassVar[str] = "gamma"

    def __new__(cls, alpha: Given | None = None, *extra: object) -> Self:
        return _positive(cls, alpha, "alpha", extra)

    @property
    def alpha(self) -> Expr:
        return self._parameter

    @property
    def variance_coefficients(self) -> tuple[Expr, ...]:
        return S.Zero, S.Zero, 1 / self.alpha

    @property
    def support(self) -> Set:
        return Interval.open(0, oo)

    def _mean_bounds(self) -> tuple[Expr, Expr]:
        return S.Zero, oo

    def _density(self, y: Expr, mu: Expr) -> Expr:
        _require_small(self.alpha)
        rate = self.alpha / mu
        return (
            power(rate, self.alpha) * power(y, self.alpha - 1) * exp(-rate * y) / gamma(self.alpha)
        )

    def _psi(self, theta: Expr, mu: Expr) -> Expr:
        inner = 1 - mu * theta / self.alpha
        return finite_while(inner, theta, -self.alpha * log(inner))

    def _translation(self, t: Expr, y: Expr, mu: Expr) -> Expr:
        return exp(y * t / (1 + mu * t / self.alpha))

    def _normaliser(self, t: Expr, mu: Expr) -> Expr:
        return power(1 + mu * t / self.alpha, -self.alpha)


class _Counts(_Basic):
    """What the binomial and negative binomial laws share: V = mu - mu^2/n, for n = m or -m."""

    sign: ClassVar[int]

    @property
    def m(self) -> Expr:
        return self._parameter

    @property
    def variance_coefficients(self) -> tuple[Expr, ...]:
        return S.Zero, S.One, -self.sign / self.m

    def _psi(self, theta: Expr, mu: Expr) -> Expr:
        n = self.sign * self.m
        inner = 1 + mu * (exp(theta) - S.One) / n
        return finite_while(inner, theta, n * log(inner))

    def _translation(self, t: Expr, y: Expr, mu: Expr) -> Expr:
        p = self.sign * mu / self.m
        return power(1 + (1 - p) * t, y) * power(1 - p * t, -y)

    def _normaliser(self, t: Expr, mu: Expr) -> Expr:
        n = self.sign * self.m
        return power(1 - mu * t / n, n)


class Binomial(_Counts):
    """Binomial laws of m trials. Beyond degree m, p_k exists and has norm 0.

    >>> from sympy.abc import mu, y
    >>> Binomial(1).p(2, y, mu)
    y**2 - y
    """

    name: ClassVar[Name] = "binomial"
    title: ClassVar[str] = "binomial"
    sign: ClassVar[int] = 1

    def __new__(cls, m: Given | None = None, *extra: object) -> Self:
        family = _positive(cls, m, "m", extra)
        if not may_be_whole(family.m):
            raise SymnefError(f"m counts trials, so it must be a whole number, but is {family.m}")
        return family

    @property
    def support(self) -> Set:
        return Range(self.m + 1)

    def _mean_bounds(self) -> tuple[Expr, Expr]:
        return S.Zero, self.m

    def _density(self, y: Expr, mu: Expr) -> Expr:
        _require_small(y, self.m)
        p = mu / self.m
        return binomial(self.m, y) * p**y * (1 - p) ** (self.m - y)


class NegativeBinomial(_Counts):
    """The number of failures before the m-th success, for any real m > 0.

    >>> from sympy.abc import y
    >>> NegativeBinomial(1).p(2, y, 1)
    y**2 - 5*y + 2
    """

    name: ClassVar[Name] = "negative-binomial"
    title: ClassVar[str] = "negative binomial"
    sign: ClassVar[int] = -1

    def __new__(cls, m: Given | None = None, *extra: object) -> Self:
        return _positive(cls, m, "m", extra)

    @property
    def support(self) -> Set:
        return S.Naturals0

    def _mean_bounds(self) -> tuple[Expr, Expr]:
        return S.Zero, oo

    def _density(self, y: Expr, mu: Expr) -> Expr:
        _require_small(y, m := self.m)
        return binomial(y + m - 1, y) * (mu / (m + mu)) ** y * power(m / (m + mu), m)


class HyperbolicSecant(_Basic):
    """Generalised hyperbolic secant laws of shape r. At r = 1 and mu = 0 the density is (16).

    >>> from sympy.abc import y
    >>> HyperbolicSecant(1).tau(5, y, 0)
    y**5 - 20*y**3 + 24*y
    """

    name: ClassVar[Name] = "sech"
    title: ClassVar[str] = "hyperbolic secant"

    def __new__(cls, r: Given | None = None, *extra: object) -> Self:
        return _positive(cls, r, "r", extra)

    @property
    def r(self) -> Expr:
        return self._parameter

    @property
    def variance_coefficients(self) -> tuple[Expr, ...]:
        return self.r, S.Zero, 1 / self.r

    @property
    def support(self) -> Set:
        return S.Reals

    def _mean_bounds(self) -> tuple[Expr, Expr]:
        return -oo, oo

    def _density(self, y: Expr, mu: Expr) -> Expr:
        _require_small(r := self.r)
        tilt = exp(y * atan(mu / r)) * power(1 + mu**2 / r**2, -r / 2)
        if r == 1:
            return tilt / (2 * cosh(pi * y / 2))
        return (
            tilt * 2 ** (r - 2) * Abs(gamma((r + I * y) / 2), evaluate=False) ** 2 / (pi * gamma(r))
        )

    def _psi(self, theta: Expr, mu: Expr) -> Expr:
        margin = pi**2 / 4 - (theta + atan(mu / self.r)) ** 2
        return finite_while(margin, theta, -self.r * log(cos(theta) - mu * sin(theta) / self.r))

    def _translation(self, t: Expr, y: Expr, mu: Expr) -> Expr:
        return exp(y * (atan((mu + self.variance(mu) * t) / self.r) - atan(mu / self.r)))

    def _normaliser(self, t: Expr, mu: Expr) -> Expr:
        return power((1 + mu * t / self.r) ** 2 + t**2, -self.r / 2)


TABLE_1 = (Gaussian, Poisson, Gamma, Binomial, NegativeBinomial, HyperbolicSecant)
