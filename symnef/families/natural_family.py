"""The laws of a family: what its polynomials, expectations and closed forms are computed from."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar, Generic, Literal, NamedTuple, TypeVar, cast

from sympy import Add, Basic, Expr, Interval, Set, Symbol, latex, sqrt
from sympy.printing.printer import Printer

from symnef.exact.inputs import Given, exact
from symnef.exact.signs import is_positive
from symnef.families.frames import Frame
from symnef.functions.numeric import Compilable
from symnef.functions.zeros import UndefinedError
from symnef.runtime.errors import SymnefError

Name = Literal[
    "gaussian",
    "poisson",
    "gamma",
    "binomial",
    "negative-binomial",
    "sech",
    "morris",
    "nef",
    "affine",
]
_F_co = TypeVar("_F_co", bound="NaturalFamily", covariant=True)

MEAN = Symbol("mu")


class Classification(NamedTuple, Generic[_F_co]):
    """A family that is the image of `family`, one of Table 1, under x -> a x + b."""

    family: _F_co
    a: Expr
    b: Expr


class NaturalFamily(Compilable, Basic):
    """Laws with a polynomial variance function, parametrised by their mean.

    `Family` adds the members that are computed from these.
    """

    is_commutative = True  # sympy asks this of a function's arguments
    name: ClassVar[Name]
    """The name on the command line."""
    title: ClassVar[str]
    """The name in prose."""
    is_basic: ClassVar[bool] = False
    """Whether this is a family of Table 1."""

    @property
    def variance_coefficients(self) -> tuple[Expr, ...]:
        """The coefficients of V, lowest power first.

        >>> from symnef import Binomial
        >>> Binomial(4).variance_coefficients
        (0, 1, -1/4)
        """
        raise NotImplementedError

    @property
    def mean_domain(self) -> Interval:
        """The open interval of means.

        >>> from symnef import Binomial
        >>> Binomial(4).mean_domain
        Interval.open(0, 4)
        """
        return Interval.open(*self._mean_bounds())

    @property
    def support(self) -> Set:
        """The set on which the laws live.

        >>> from symnef import Poisson
        >>> Poisson().support
        Naturals0
        """
        raise NotImplementedError

    def _mean_bounds(self) -> tuple[Expr, Expr]:
        raise NotImplementedError

    def _density_at(self, y: Expr, mu: Expr) -> Expr:
        raise NotImplementedError

    def _psi(self, theta: Expr, mu: Expr) -> Expr:
        raise NotImplementedError

    def _density(self, y: Expr, mu: Expr) -> Expr:
        """In Table 1, the formula on the support."""
        raise NotImplementedError

    def _translation(self, t: Expr, y: Expr, mu: Expr) -> Expr:
        """T(t) = exp(y theta), where theta tilts the mean mu to mu + V t."""
        raise NotImplementedError

    def _normaliser(self, t: Expr, mu: Expr) -> Expr:
        """exp(-psi(theta)) for the same theta, so that G(t) is T(t) times this."""
        raise NotImplementedError

    @property
    def _parameter(self) -> Expr:
        """In Table 1, sigma2, alpha, m or r."""
        return cast(Expr, self.args[0])

    def _latex(self, printer: Printer) -> str:
        arguments = ", ".join(printer._print(argument) for argument in self.args)
        head = rf"\operatorname{{{type(self).__name__}}}"
        return rf"{head}\left({arguments}\right)" if arguments else head

    def _xreplace(self, rule: Mapping[Basic, Basic]) -> Any:
        try:
            return super()._xreplace(rule)
        except SymnefError as error:
            if any(rule[s] == 0 for s in self.free_symbols if s in rule):
                raise UndefinedError(*error.args) from None
            raise

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {latex(self)}$"

    def variance(self, mu: Given) -> Expr:
        """V(mu).

        >>> from symnef import NegativeBinomial
        >>> NegativeBinomial().variance(Symbol("mu"))
        mu + mu**2/m
        """
        mu = exact(mu, "the mean")
        return Add(*(c * mu**n for n, c in enumerate(self.variance_coefficients)))

    @property
    def is_quadratic(self) -> bool:
        """Whether V has degree 2 or less, so that the p_k are orthogonal.

        >>> from symnef import NEF
        >>> NEF(MEAN**3, MEAN).is_quadratic
        False
        """
        return len(self.variance_coefficients) <= 3

    @property
    def v2(self) -> Expr:
        """The coefficient of mu^2 in V. If V has a higher degree, V''(mu)/2 in `Symbol("mu")`.

        >>> from symnef import Binomial
        >>> Binomial().v2
        -1/m
        """
        return self.v2_at(MEAN)

    def v2_at(self, mu: Given) -> Expr:
        """V''(mu)/2.

        >>> from symnef import NEF
        >>> NEF(MEAN**3, MEAN).v2_at(2)
        6
        """
        mu, terms = exact(mu, "the mean"), enumerate(self.variance_coefficients[2:], 2)
        return Add(*(c * (n * (n - 1) // 2) * mu ** (n - 2) for n, c in terms))

    def require_quadratic(self, what: str) -> None:
        """Refuse `what`, which rests on orthogonality or on Table 1, if V has degree 3 or more.

        >>> from symnef import NEF
        >>> NEF(MEAN**3, MEAN).require_quadratic("a norm")
        Traceback (most recent call last):
        symnef.runtime.errors.SymnefError: a norm needs a variance function of degree 2 or less...
        """
        if not self.is_quadratic:
            raise SymnefError(
                f"{what} needs a variance function of degree 2 or less, "
                f"but V(mu) = {self.variance(MEAN)}"
            )

    def require_mean(self, mu: Given, *, boundary: bool = False) -> Expr:
        """`mu` as an exact value, refused only if it is known not to be a mean.

        With `boundary`, an end of the mean domain passes too, as a spiked mean may.

        >>> from symnef import Binomial
        >>> Binomial(1).require_mean(0.5), Binomial(1).require_mean(1, boundary=True)
        (1/2, 1)
        """
        mu = exact(mu, "the mean")
        if mu.is_extended_real is False:
            raise SymnefError(f"the mean must be real, but is {mu}")
        self._check_mean(mu, boundary)
        return mu

    def _check_mean(self, mu: Expr, boundary: bool) -> None:
        low, high = self._mean_bounds()
        gaps = [sign * (mu - end) for sign, end in ((1, low), (-1, high)) if not end.is_infinite]
        if any(is_outside(gap, boundary) for gap in gaps):
            left, right = "[]" if boundary else "()"
            raise SymnefError(
                f"the mean of {self} must lie in {left}{low}, {high}{right}, but is {mu}"
            )

    def z(self, x: Given, mu: Given) -> Expr:
        """The z-score (11) of x at the mean mu.

        >>> from symnef import Poisson
        >>> Poisson().z(7, 4)
        3/2
        """
        mu = self.require_mean(mu)
        return (exact(x, "x") - mu) / sqrt(self.variance(mu))

    def density(self, y: Given, mu: Given) -> Expr:
        """The density or mass function at y of the law with mean mu; 0 off the support.

        >>> from symnef import Poisson
        >>> Poisson().density(2, MEAN), Poisson().density(0.5, 1)
        (mu**2*exp(-mu)/2, 0)
        """
        return self._density_at(exact(y, "y"), self.require_mean(mu))

    def psi(self, theta: Given, mu: Given) -> Expr:
        """The cumulant function log E exp(theta y) of the law with mean mu.

        >>> from symnef import HyperbolicSecant
        >>> HyperbolicSecant(1).psi(Symbol("theta"), 0)
        -log(cos(theta))
        """
        return self._psi(exact(theta, "theta"), self.require_mean(mu))

    def classify(self, mu: Given | None = None) -> Classification[NaturalFamily]:
        """The family of Table 1 behind this one.

        >>> from symnef import Poisson
        >>> Poisson().affine(2, 1).classify()
        Classification(family=Poisson(), a=2, b=1)
        """
        raise NotImplementedError

    def frame(self, mu: Given, *others: Expr) -> Frame:
        """This family at the mean mu on FLINT, over a field that also holds `others`.

        >>> from symnef import Poisson
        >>> Poisson().frame(1).row("p", 2)
        x^2 + (-3)*x + 1
        """
        return Frame.at(self.variance_coefficients, self.require_mean(mu), *others)


def is_outside(gap: Expr, boundary: bool) -> bool:
    """Whether `gap` is known not to be positive or, with `boundary`, known to be negative."""
    return is_positive(-gap) is True if boundary else is_positive(gap) is False


def parameter(value: Given | None, name: str) -> Expr:
    """The exact value of a family's parameter, or the symbol `name` for None."""
    if isinstance(value, str):
        raise SymnefError(
            f"{name} is the string {value!r}; pass a number or a sympy expression. "
            "For a sympy.stats variable, use family.random_variable(name, mu)"
        )
    value = Symbol(name) if value is None else exact(value, name)
    if value.is_extended_real is False:
        raise SymnefError(f"{name} must be real, but is {value}")
    return value
