"""What every natural exponential family with a polynomial variance function can give."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING, Any, ClassVar

from sympy import Add, Basic, Interval, Poly, S, Symbol, sqrt

from symnef.exact.balls import is_positive
from symnef.exact.expressions import as_poly, univariate
from symnef.exact.inputs import exact, variable
from symnef.families.frames import Frame, Kind, require_room
from symnef.runtime.errors import SymnefError
from symnef.runtime.limits import whole_number

if TYPE_CHECKING:
    from symnef.families.affine import Classification

MEAN = Symbol("mu")

# What one term of a result costs as a sympy object, in bytes.
_SYMPY_TERM_BYTES = 400


class Family(Basic):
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

    def _density(self, y: Any, mu: Any) -> Any:
        raise NotImplementedError

    def _psi(self, theta: Any, mu: Any) -> Any:
        raise NotImplementedError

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
        """Refuse `what`, which rests on orthogonality or on Table 1, if V has degree 3 or more."""
        if not self.is_quadratic:
            raise SymnefError(
                f"{what} needs a variance function of degree 2 or less, "
                f"but V(mu) = {self.variance(MEAN)}"
            )

    def require_mean(self, mu: Any, *, boundary: bool = False) -> Any:
        """`mu` as an exact value, refused only if it is known not to be a mean.

        With `boundary`, an end of the mean domain passes too, as a spiked mean may.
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
        """The density or mass function at y, on the support, of the law with mean mu.

        >>> from symnef import Poisson
        >>> Poisson().density(2, MEAN)
        mu**2*exp(-mu)/2
        """
        y, mu = exact(y, "y"), self.require_mean(mu)
        return self._density(y, mu)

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
        """This family at the mean mu on FLINT, over a field that also holds `others`."""
        return Frame.at(self.variance_coefficients, self.require_mean(mu), *others)

    def expanded_row(self, kind: Kind, k: int, y: Any, mu: Any) -> Any:
        """p_k or tau_k at y, multiplied out, for a whole number k."""
        k, y = whole_number(k, "the degree"), exact(y, "y")
        frame = self.frame(mu)
        if y.is_Symbol and frame.field.is_rational:
            require_room(frame.rows(kind), k, 16, "degree", _SYMPY_TERM_BYTES)
            return univariate(frame.row(kind, k), y)
        frame = self.frame(mu, y)
        point = frame.field.convert(y)
        require_room(frame.rows(kind, point), k, 6, "degree", _SYMPY_TERM_BYTES)
        return frame.field.express(frame.row(kind, k, point))

    def _polys(self, kind: Kind, K: int, y: Any, mu: Any) -> list[Poly]:
        K, y, frame = whole_number(K, "the order"), variable(y, "y"), self.frame(mu)
        generators = frame.field.generators
        if any(generator.has(y) for generator in generators):
            raise SymnefError(f"the variable {y} also occurs in the mean or in a parameter")
        require_room(frame.rows(kind), K, None, overhead=_SYMPY_TERM_BYTES if generators else 0)
        return [as_poly(row, generators, y) for row in islice(frame.rows(kind), K + 1)]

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

    def p(self, k: Any, y: Any, mu: Any) -> Any:
        """The monic polynomial p_k(y; mu) of (25)."""
        return self.expanded_row("p", k, y, mu)

    def tau(self, k: Any, y: Any, mu: Any) -> Any:
        """The translation polynomial tau_k(y; mu) of Definition 3.6."""
        return self.expanded_row("tau", k, y, mu)


def is_outside(gap: Any, boundary: bool) -> bool:
    """Whether `gap` is known not to be positive or, with `boundary`, known to be negative."""
    return is_positive(-gap) is True if boundary else is_positive(gap) is False
