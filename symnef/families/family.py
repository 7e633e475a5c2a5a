"""What every natural exponential family with a polynomial variance function can give."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING, Any, ClassVar

from sympy import Add, Basic, Interval, Poly, S, Symbol, Tuple, sqrt
from sympy.core.symbol import uniquely_named_symbol

from symnef.exact.expressions import as_poly
from symnef.exact.inputs import exact, variable
from symnef.exact.signs import is_positive
from symnef.families import bases, unevaluated, values
from symnef.families.frames import Frame, Kind, require_room
from symnef.functions.base import argument, index
from symnef.functions.numeric import Compilable
from symnef.runtime.errors import SymnefError
from symnef.runtime.limits import whole_number

if TYPE_CHECKING:
    from symnef.families.affine import Classification

MEAN = Symbol("mu")


class ZeroParameterError(SymnefError, ZeroDivisionError):
    """sympy's `equals` tries 0 for every symbol, and forgives only a ZeroDivisionError."""


class Family(Compilable, Basic):
    """A natural exponential family, parametrised by its mean. Immutable, like any sympy object.

    Arguments come in the order degree, variable, mean.

    >>> from sympy import symbols
    >>> from symnef import Gamma
    >>> mu, alpha = symbols("mu alpha")
    >>> Gamma().subs(alpha, 2).variance(mu)
    mu**2/2
    """

    is_commutative = True  # sympy asks this of a function's arguments
    name: ClassVar[str]
    """The name on the command line."""
    title: ClassVar[str]
    """The name in prose."""
    is_basic: ClassVar[bool] = False
    """Whether this is a family of Table 1."""

    @property
    def variance_coefficients(self) -> tuple[Any, ...]:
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
    def support(self) -> Any:
        """The set on which the laws live.

        >>> from symnef import Poisson
        >>> Poisson().support
        Naturals0
        """
        raise NotImplementedError

    def _mean_bounds(self) -> tuple[Any, Any]:
        raise NotImplementedError

    def _density_at(self, y: Any, mu: Any) -> Any:
        raise NotImplementedError

    def _psi(self, theta: Any, mu: Any) -> Any:
        raise NotImplementedError

    def _is_psi_finite(self, theta: Any, mu: Any) -> bool:
        """Whether the formula for psi is shown to hold at all values of the symbols."""
        return is_positive(self.v2) is False

    def _translation(self, t: Any, y: Any, mu: Any) -> Any:
        """T(t) = exp(y theta), where theta tilts the mean mu to mu + V t."""
        raise NotImplementedError

    def _normaliser(self, t: Any, mu: Any) -> Any:
        """exp(-psi(theta)) for the same theta, so that G(t) is T(t) times this."""
        raise NotImplementedError

    def _latex(self, printer: Any) -> str:
        arguments = ", ".join(printer._print(argument) for argument in self.args)
        head = rf"\operatorname{{{type(self).__name__}}}"
        return rf"{head}\left({arguments}\right)" if arguments else head

    def _xreplace(self, rule: Any) -> Any:
        try:
            return super()._xreplace(rule)
        except SymnefError as error:
            if any(rule[s] == 0 for s in self.free_symbols if s in rule):
                raise ZeroParameterError(*error.args) from None
            raise

    def _repr_latex_(self) -> str:
        from sympy import latex

        return rf"$\displaystyle {latex(self)}$"

    def variance(self, mu: Any) -> Any:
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
    def v2(self) -> Any:
        """The coefficient of mu^2 in V. If V has a higher degree, V''(mu)/2 in `Symbol("mu")`.

        >>> from symnef import Binomial
        >>> Binomial().v2
        -1/m
        """
        return self.v2_at(MEAN)

    def v2_at(self, mu: Any) -> Any:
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

    def require_mean(self, mu: Any, *, boundary: bool = False) -> Any:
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

    def _check_mean(self, mu: Any, boundary: bool) -> None:
        low, high = self._mean_bounds()
        gaps = [sign * (mu - end) for sign, end in ((1, low), (-1, high)) if not end.is_infinite]
        if any(is_outside(gap, boundary) for gap in gaps):
            left, right = "[]" if boundary else "()"
            raise SymnefError(
                f"the mean of {self} must lie in {left}{low}, {high}{right}, but is {mu}"
            )

    def z(self, x: Any, mu: Any) -> Any:
        """The z-score (11) of x at the mean mu.

        >>> from symnef import Poisson
        >>> Poisson().z(7, 4)
        3/2
        """
        mu = self.require_mean(mu)
        return (exact(x, "x") - mu) / sqrt(self.variance(mu))

    def density(self, y: Any, mu: Any) -> Any:
        """The density or mass function at y of the law with mean mu; 0 off the support.

        >>> from symnef import Poisson
        >>> Poisson().density(2, MEAN), Poisson().density(0.5, 1)
        (mu**2*exp(-mu)/2, 0)
        """
        return self._density_at(exact(y, "y"), self.require_mean(mu))

    def psi(self, theta: Any, mu: Any) -> Any:
        """The cumulant function log E exp(theta y) of the law with mean mu.

        >>> from symnef import HyperbolicSecant
        >>> HyperbolicSecant(1).psi(Symbol("theta"), 0)
        -log(cos(theta))
        """
        return self._psi(exact(theta, "theta"), self.require_mean(mu))

    def affine(self, a: Any, b: Any) -> Family:
        """The family of a X + b.

        >>> from symnef import Poisson
        >>> Poisson().affine(2, 1).variance(MEAN)
        2*mu - 2
        """
        from symnef.families.affine import Affine

        return Affine(self, a, b)

    def classify(self, mu: Any = None) -> Classification:
        """The family of Table 1 and the map a X + b behind this one (Proposition 1.6).

        X and -X can share their V. The mean `mu` is needed where it has to choose.

        >>> from symnef import Morris
        >>> Morris(0, 0, 2).classify(-1)
        Classification(family=Gamma(1/2), a=-1, b=0)
        """
        from symnef.families.affine import Classification

        if mu is not None:
            self.require_mean(mu)
        return Classification(self, S.One, S.Zero)

    def p_generating_function(self, t: Any, y: Any, mu: Any) -> Any:
        """The closed form of the sum of p_k(y; mu) t^k/k!, near t = 0.

        >>> from sympy import symbols
        >>> from symnef import Poisson
        >>> Poisson().p_generating_function(*symbols("t y mu"))
        (t + 1)**y*exp(-mu*t)
        """
        normaliser = self._normaliser(exact(t, "t"), self.require_mean(mu))
        return self.tau_generating_function(t, y, mu) * normaliser

    def tau_generating_function(self, t: Any, y: Any, mu: Any) -> Any:
        """The closed form of the sum of tau_k(y; mu) t^k/k!, near t = 0.

        >>> from symnef import HyperbolicSecant
        >>> HyperbolicSecant(1).tau_generating_function(Symbol("t"), Symbol("y"), 0)
        exp(y*atan(t))
        """
        return self._translation(exact(t, "t"), exact(y, "y"), self.require_mean(mu))

    def frame(self, mu: Any, *others: Any) -> Frame:
        """This family at the mean mu on FLINT, over a field that also holds `others`.

        >>> from symnef import Poisson
        >>> Poisson().frame(1).row("p", 2)
        x^2 + (-3)*x + 1
        """
        return Frame.at(self.variance_coefficients, self.require_mean(mu), *others)

    def _polys(self, kind: Kind, K: int, y: Any, mu: Any) -> list[Poly]:
        K, y, frame = whole_number(K, "the order"), variable(y, "y"), self.frame(mu)
        generators = frame.field.generators
        if any(generator.has(y) for generator in generators):
            raise SymnefError(f"the variable {y} also occurs in the mean or in a parameter")
        overhead = values.SYMPY_TERM_BYTES if generators else 0
        require_room(frame.rows(kind), K, 4, overhead=overhead, tables=1)
        return [as_poly(row, generators, y) for row in islice(frame.narrowest_rows(kind), K + 1)]

    def p_polys(self, K: int, y: Any, mu: Any) -> list[Poly]:
        """p_0, ..., p_K as polynomials in the symbol y.

        >>> from symnef import Poisson
        >>> Poisson().p_polys(2, Symbol("y"), 1)[2]
        Poly(y**2 - 3*y + 1, y, domain='ZZ')
        """
        return self._polys("p", K, y, mu)

    def tau_polys(self, K: int, y: Any, mu: Any) -> list[Poly]:
        """tau_0, ..., tau_K as polynomials in the symbol y.

        >>> from symnef import Poisson
        >>> Poisson().tau_polys(2, Symbol("y"), MEAN)[2]
        Poly(y**2 - y, y, domain='ZZ')
        """
        return self._polys("tau", K, y, mu)

    def _polynomial(self, function: Any, k: Any, y: Any, mu: Any, evaluate: bool) -> Any:
        k, y, mu = exact(k, "the degree"), exact(y, "y"), self.require_mean(mu)
        index(k)
        return function(self, k, y, mu, evaluate=evaluate)

    def p(self, k: Any, y: Any, mu: Any, *, evaluate: bool = True) -> Any:
        """The monic polynomial p_k(y; mu) of (25); unevaluated while k is symbolic.

        >>> from sympy.abc import k, y
        >>> from symnef import Poisson
        >>> Poisson().p(2, y, 1), Poisson().p(k, y, 1)
        (y**2 - 3*y + 1, p(Poisson(), k, y, 1))
        """
        return self._polynomial(unevaluated.p, k, y, mu, evaluate)

    def tau(self, k: Any, y: Any, mu: Any, *, evaluate: bool = True) -> Any:
        """The translation polynomial tau_k(y; mu) of Definition 3.6.

        >>> from symnef import Poisson
        >>> Poisson().tau(2, Symbol("y"), MEAN)
        y**2 - y
        """
        return self._polynomial(unevaluated.tau, k, y, mu, evaluate)

    def p_hat(self, k: Any, y: Any, mu: Any, *, evaluate: bool = True) -> Any:
        """The orthonormal polynomial (27): p_k over its norm.

        >>> from symnef import Poisson
        >>> Poisson().p_hat(1, Symbol("y"), 2)
        sqrt(2)*(y - 2)/2
        """
        self.require_quadratic("p_hat")
        return self._polynomial(unevaluated.p_hat, k, y, mu, evaluate)

    def tau_hat(self, k: Any, y: Any, mu: Any, *, evaluate: bool = True) -> Any:
        """tau_k over the norm of p_k, by (31).

        >>> from symnef import HyperbolicSecant
        >>> HyperbolicSecant(1).tau_hat(3, Symbol("y"), 0)
        y**3/6 - y/3
        """
        self.require_quadratic("tau_hat")
        return self._polynomial(unevaluated.tau_hat, k, y, mu, evaluate)

    def squared_norm(self, k: Any, mu: Any) -> Any:
        """E[p_k^2] = a_k(v2) V(mu)^k, by (26).

        >>> from symnef import Binomial
        >>> Binomial(3).squared_norm(2, MEAN)
        4*mu**2*(3 - mu)**2/27
        """
        self.require_quadratic("squared_norm")
        k = exact(k, "the degree")
        return values.from_degree_0(values.squared_norm(self, k, self.require_mean(mu)), k)

    def moment(self, n: Any, mu: Any) -> Any:
        """E[y^n] at the mean mu; unevaluated while n is symbolic.

        >>> from symnef import Poisson
        >>> Poisson().moment(2, MEAN)
        mu**2 + mu
        """
        n, mu = exact(n, "n"), exact(mu, "the mean")
        if index(n, "n") is not None:
            whole_number(n.p, "n")
        y = uniquely_named_symbol("y", Tuple(self, n, mu))
        return self.expectation(y**n, y, mu)

    def expectation(self, expr: Any, y: Any, mu: Any) -> Any:
        """The expectation of `expr` over the symbol y at the mean mu, which may be on the boundary.

        Polynomials reduce, and so do one or two p_k of symbolic degree where (26), Corollary 3.4
        or Proposition 3.8 applies. Anything else stays unevaluated. The assumptions on y must hold
        on the whole support.

        >>> from sympy.abc import k, x, y
        >>> from symnef import Poisson
        >>> Poisson().expectation(Poisson().p(k, y, 2), y, x)
        (x - 2)**k
        """
        mu = self.require_mean(mu, boundary=True)
        return unevaluated.expectation(self, expr, y, mu)

    def p_coefficients(self, expr: Any, y: Any, mu: Any) -> list[Any]:
        """The coefficients of a polynomial in y in the basis p_0(y; mu), p_1(y; mu), ...

        >>> from sympy.abc import y
        >>> from symnef import Poisson
        >>> Poisson().p_coefficients(Poisson().p(1, y, MEAN) ** 2, y, MEAN)
        [mu, 1, 1]
        """
        expr, y = argument(expr), variable(y, "y")
        return bases.p_coefficients(self, expr, y, self.require_mean(mu))

    def random_variable(self, name: Any, mu: Any) -> Any:
        """A `sympy.stats` variable with the law of mean mu.

        >>> from sympy.stats import variance
        >>> from symnef import NegativeBinomial
        >>> variance(NegativeBinomial(2).random_variable("X", 4))
        12
        """
        from symnef.families.random_variables import random_variable

        return random_variable(self, name, self.require_mean(mu))

    def quadrature(self, n: int, mu: Any, digits: int = 15) -> tuple[list[Any], list[Any]]:
        """The n nodes and weights of the Gauss rule, in mpmath, each correct to `digits` digits.

        >>> from symnef import Gaussian
        >>> Gaussian(1).quadrature(2, 0)
        ([mpf('-1.0'), mpf('1.0')], [mpf('0.5'), mpf('0.5')])
        """
        from symnef.families.quadrature import gauss_rule

        self.require_quadratic("quadrature")
        return gauss_rule(self, n, self.require_mean(mu), digits)


def is_outside(gap: Any, boundary: bool) -> bool:
    """Whether `gap` is known not to be positive or, with `boundary`, known to be negative."""
    return is_positive(-gap) is True if boundary else is_positive(gap) is False
