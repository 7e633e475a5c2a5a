"""What every family can give, and the family of a X + b, which remembers its map."""

from __future__ import annotations

from itertools import islice
from typing import Any, ClassVar, cast

from sympy import (
    Abs,
    Basic,
    Dummy,
    Expr,
    ImageSet,
    Interval,
    Lambda,
    Poly,
    S,
    Set,
    Sum,
    Symbol,
    Tuple,
)
from sympy.core.symbol import uniquely_named_symbol
from sympy.printing.printer import Printer

from symnef.exact.fields import Field
from symnef.exact.inputs import Given, exact, variable
from symnef.exact.operands import operands
from symnef.exact.products import in_factors
from symnef.exact.signs import is_positive
from symnef.exact.to_sympy import as_poly
from symnef.families import bases, squared_norms, unevaluated
from symnef.families.asked_forms import closed_form
from symnef.families.cumulants import closed_cumulant
from symnef.families.frames import SYMPY_TERM_BYTES, Kind, require_room
from symnef.families.natural_family import MEAN, Classification, Name, NaturalFamily, parameter
from symnef.families.quadrature import gauss_rule
from symnef.functions.exact_nodes import argument, index
from symnef.functions.zeros import from_degree_0
from symnef.runtime.errors import SymnefError
from symnef.runtime.limits import whole_number

__all__ = ["MEAN", "Affine", "Family"]


class Family(NaturalFamily):
    """A natural exponential family, parametrised by its mean. Immutable, like any sympy object.

    Arguments come in the order degree, variable, mean.

    >>> from sympy import symbols
    >>> from symnef import Gamma
    >>> mu, alpha = symbols("mu alpha")
    >>> Gamma().subs(alpha, 2).variance(mu)
    mu**2/2
    """

    def affine(self, a: Given, b: Given) -> Family:
        """The family of a X + b.

        >>> from symnef import Poisson
        >>> Poisson().affine(2, 1).variance(MEAN)
        2*mu - 2
        """
        return Affine(self, a, b)

    def classify(self, mu: Given | None = None) -> Classification[Family]:
        """The family of Table 1 and the map a X + b behind this one (Proposition 1.6).

        X and -X can share their V. The mean `mu` is needed where it has to choose.

        >>> from symnef import Morris
        >>> Morris(0, 0, 2).classify(-1)
        Classification(family=Gamma(1/2), a=-1, b=0)
        """
        if mu is not None:
            self.require_mean(mu)
        return Classification(self, S.One, S.Zero)

    def p_generating_function(self, t: Given, y: Given, mu: Given) -> Expr:
        """The closed form of the sum of p_k(y; mu) t^k/k!, near t = 0.

        >>> from sympy import symbols
        >>> from symnef import Poisson
        >>> Poisson().p_generating_function(*symbols("t y mu"))
        (t + 1)**y*exp(-mu*t)
        """
        normaliser = self._normaliser(exact(t, "t"), self.require_mean(mu))
        return self.tau_generating_function(t, y, mu) * normaliser

    def tau_generating_function(self, t: Given, y: Given, mu: Given) -> Expr:
        """The closed form of the sum of tau_k(y; mu) t^k/k!, near t = 0.

        >>> from symnef import HyperbolicSecant
        >>> from sympy.abc import t, y
        >>> HyperbolicSecant(1).tau_generating_function(t, y, 0)
        exp(y*atan(t))
        """
        return self._translation(exact(t, "t"), exact(y, "y"), self.require_mean(mu))

    def _polys(self, kind: Kind, K: int, y: Symbol, mu: Given) -> list[Poly]:
        K, y, frame = whole_number(K, "the order"), variable(y, "y"), self.frame(mu)
        generators = frame.field.generators
        if any(generator.has(y) for generator in generators):
            raise SymnefError(f"the variable {y} also occurs in the mean or in a parameter")
        overhead = SYMPY_TERM_BYTES if generators else 0
        require_room(frame.rows(kind), K, 4, overhead=overhead, tables=1)
        return [as_poly(row, generators, y) for row in islice(frame.narrowest_rows(kind), K + 1)]

    def p_polys(self, K: int, y: Symbol, mu: Given) -> list[Poly]:
        """p_0, ..., p_K as polynomials in the symbol y.

        >>> from symnef import Poisson
        >>> from sympy.abc import y
        >>> Poisson().p_polys(2, y, 1)[2]
        Poly(y**2 - 3*y + 1, y, domain='ZZ')
        """
        return self._polys("p", K, y, mu)

    def tau_polys(self, K: int, y: Symbol, mu: Given) -> list[Poly]:
        """tau_0, ..., tau_K as polynomials in the symbol y.

        >>> from symnef import Poisson
        >>> from sympy.abc import y
        >>> Poisson().tau_polys(2, y, MEAN)[2]
        Poly(y**2 - y, y, domain='ZZ')
        """
        return self._polys("tau", K, y, mu)

    def _polynomial(
        self,
        function: type[unevaluated.FamilyPolynomial],
        k: Given,
        y: Given,
        mu: Given,
        evaluate: bool,
    ) -> Expr:
        k, y, mu = exact(k, "the degree"), exact(y, "y"), self.require_mean(mu)
        index(k)
        return function(self, k, y, mu, evaluate=evaluate)

    def p(self, k: Given, y: Given, mu: Given, *, evaluate: bool = True) -> Expr:
        """The monic polynomial p_k(y; mu) of (25); unevaluated while k is symbolic.

        >>> from sympy.abc import k, y
        >>> from symnef import Poisson
        >>> Poisson().p(2, y, 1), Poisson().p(k, y, 1)
        (y**2 - 3*y + 1, p(Poisson(), k, y, 1))
        """
        return self._polynomial(unevaluated.p, k, y, mu, evaluate)

    def tau(self, k: Given, y: Given, mu: Given, *, evaluate: bool = True) -> Expr:
        """The translation polynomial tau_k(y; mu) of Definition 3.6.

        >>> from symnef import Poisson
        >>> from sympy.abc import y
        >>> Poisson().tau(2, y, MEAN)
        y**2 - y
        """
        return self._polynomial(unevaluated.tau, k, y, mu, evaluate)

    def p_hat(self, k: Given, y: Given, mu: Given, *, evaluate: bool = True) -> Expr:
        """The orthonormal polynomial (27): p_k over its norm.

        >>> from symnef import Poisson
        >>> from sympy.abc import y
        >>> Poisson().p_hat(1, y, 2)
        sqrt(2)*(y - 2)/2
        """
        self.require_quadratic("p_hat")
        return self._polynomial(unevaluated.p_hat, k, y, mu, evaluate)

    def tau_hat(self, k: Given, y: Given, mu: Given, *, evaluate: bool = True) -> Expr:
        """tau_k over the norm of p_k, by (31).

        >>> from symnef import HyperbolicSecant
        >>> from sympy.abc import y
        >>> HyperbolicSecant(1).tau_hat(3, y, 0)
        y**3/6 - y/3
        """
        self.require_quadratic("tau_hat")
        return self._polynomial(unevaluated.tau_hat, k, y, mu, evaluate)

    def squared_norm(self, k: Given, mu: Given) -> Expr:
        """E[p_k^2] = a_k(v2) V(mu)^k, by (26).

        >>> from symnef import Binomial
        >>> Binomial(3).squared_norm(2, MEAN)
        4*mu**2*(3 - mu)**2/27
        """
        self.require_quadratic("squared_norm")
        k = exact(k, "the degree")
        return from_degree_0(squared_norms.squared_norm(self, k, self.require_mean(mu)), k)

    def moment(self, n: Given, mu: Given) -> Expr:
        """E[y^n] at the mean mu. For a symbolic n it is a proved closed form, or unevaluated.

        >>> from symnef import Poisson
        >>> Poisson().moment(2, MEAN)
        mu**2 + mu
        """
        n, mu = _count(n, "n"), exact(mu, "the mean")
        y = uniquely_named_symbol("y", Tuple(self, n, mu))
        return self._expectation(y**n, y, mu, n.free_symbols)

    def cumulant(self, k: Given, mu: Given) -> Expr:
        """The cumulant of order k at the mean mu. For a symbolic k it may stay unevaluated.

        >>> from symnef import Binomial
        >>> Binomial(1).cumulant(3, MEAN)
        mu*(mu - 1)*(2*mu - 1)
        """
        return closed_cumulant(self, _count(k, "the order"), self.require_mean(mu, boundary=True))

    def recurrence(self, k: Given, mu: Given) -> tuple[Expr, Expr]:
        """The b_k and c_k of p_(k+1) = (y - b_k) p_k - c_k p_(k-1).

        >>> from sympy.abc import k
        >>> from symnef import Poisson
        >>> Poisson().recurrence(k, MEAN)
        (k + mu, k*mu)
        """
        self.require_quadratic("a three-term recurrence")
        frame = self.frame(mu, k := _count(k, "the degree"))
        b, c = frame.recurrence(frame.field.convert(k))
        return frame.field.express(b + frame.mean), in_factors(frame.field, c)

    def expectation(self, expr: Given, y: Symbol, mu: Given) -> Expr:
        """The expectation of `expr` over the symbol y at the mean mu, which may be on the boundary.

        Polynomials reduce, and so do one or two p_k of symbolic degree where (26), Corollary 3.4
        or Proposition 3.8 applies. A polynomial times exp(t y) gives a formula with its range, and
        other symbolic degrees a proved closed form if one is found. Anything else stays
        unevaluated. The assumptions on y must hold on the whole support.

        >>> from sympy.abc import k, x, y
        >>> from symnef import Poisson
        >>> Poisson().expectation(Poisson().p(k, y, 2), y, x)
        (x - 2)**k
        """
        return self._expectation(expr, y, mu, set())

    def _expectation(self, expr: Given, y: Symbol, mu: Given, wholes: set[Basic]) -> Expr:
        value = unevaluated.expectation(self, expr, y, self.require_mean(mu, boundary=True))
        if not isinstance(value, unevaluated.expectation):
            return value
        # A sum is left to `doit`: unlike the node, it has no series and does not reduce in `subs`.
        return value if (found := closed_form(value, wholes)).has(Sum) else found

    def p_coefficients(self, expr: Given, y: Symbol, mu: Given) -> list[Expr] | dict[Expr, Expr]:
        """The coefficients of a polynomial in y in the basis p_0(y; mu), p_1(y; mu), ...

        With a p_k of symbolic degree in it, they come as a dict from degree to coefficient.

        >>> from sympy.abc import k, y
        >>> from symnef import Poisson
        >>> Poisson().p_coefficients(Poisson().p(1, y, MEAN) ** 2, y, MEAN)
        [mu, 1, 1]
        >>> Poisson().p_coefficients(y * Poisson().p(k, y, MEAN), y, MEAN)
        {k - 1: k*mu, k: k + mu, k + 1: 1}
        """
        expr, y = argument(expr), variable(y, "y")
        return bases.p_coefficients(self, expr, y, self.require_mean(mu))

    def random_variable(self, name: str | Symbol, mu: Given) -> Expr:
        """A `sympy.stats` variable with the law of mean mu.

        >>> from sympy.stats import variance
        >>> from symnef import NegativeBinomial
        >>> variance(NegativeBinomial(2).random_variable("X", 4))
        12
        """
        from symnef.families.random_variables import random_variable  # sympy.stats loads slowly

        return random_variable(self, name, self.require_mean(mu))

    def quadrature(self, n: int, mu: Given, digits: int = 15) -> tuple[list[Any], list[Any]]:
        """The n nodes and weights of the Gauss rule, in mpmath, each correct to `digits` digits.

        >>> from symnef import Gaussian
        >>> Gaussian(1).quadrature(2, 0)
        ([mpf('-1.0'), mpf('1.0')], [mpf('0.5'), mpf('0.5')])
        """
        self.require_quadratic("quadrature")
        return gauss_rule(self, n, self.require_mean(mu), digits)


def _count(value: Given, name: str) -> Expr:
    """A whole number that is not negative, or a symbolic one."""
    count = exact(value, name)
    if (known := index(count, name)) is not None:
        whole_number(known, name)
    return count


class Affine(Family):
    """The laws of a X + b, for X in `base`. Build one with `base.affine(a, b)`."""

    name: ClassVar[Name] = "affine"
    title: ClassVar[str] = "affine image"

    def __new__(cls, base: Family, a: Given, b: Given) -> Family:
        a, b = parameter(a, "a"), parameter(b, "b")
        if is_positive(a) is False and is_positive(-a) is False:
            raise SymnefError("a must not be 0: the law of 0 X + b is a single atom")
        if isinstance(base, Affine):
            base, a, b = base.base, a * base.a, a * base.b + b
        return base if (a, b) == (1, 0) else Basic.__new__(cls, base, a, b)

    @property
    def base(self) -> Family:
        return cast(Family, self.args[0])

    @property
    def a(self) -> Expr:
        return operands(self)[1]

    @property
    def b(self) -> Expr:
        return operands(self)[2]

    def preimage(self, value: Expr) -> Expr:
        """The value of X at which a X + b is `value`."""
        return (value - self.b) / self.a

    def _sympystr(self, printer: Printer) -> str:
        return "{}.affine({}, {})".format(*map(printer._print, self.args))

    @property
    def variance_coefficients(self) -> tuple[Expr, ...]:
        coefficients = self.base.variance_coefficients
        field = Field([*coefficients, self.a, self.b])
        a, b = field.convert(self.a), field.convert(self.b)
        V = field.polynomial(map(field.convert, coefficients))
        return tuple(map(field.express, (V(field.polynomial([-b / a, 1 / a])) * a**2).coeffs()))

    @property
    def support(self) -> Set:
        support, x = self.base.support, Dummy("x")
        if support == S.Reals:
            return support
        if isinstance(support, Interval):
            return self.mean_domain
        return ImageSet(Lambda(x, self.a * x + self.b), support)

    def _mean_bounds(self) -> tuple[Expr, Expr]:
        ends = self.base._mean_bounds()
        if all(end.is_infinite for end in ends):
            return ends
        if (rising := is_positive(self.a)) is None and not self.a.is_negative:
            raise SymnefError(f"the domain depends on the sign of {self.a}; give it a sign")
        sign = 1 if rising else -1
        low, high = (sign * end if end.is_infinite else self.a * end + self.b for end in ends)
        return (low, high) if rising else (high, low)

    def _check_mean(self, mu: Expr, boundary: bool) -> None:
        try:
            self.base.require_mean(self.preimage(mu), boundary=boundary)
        except SymnefError as error:
            raise SymnefError(f"{mu} is not a mean of {self}: before the map, {error}") from None

    def classify(self, mu: Given | None = None) -> Classification[Family]:
        family, a, b = self.base.classify(
            mu if mu is None else self.preimage(self.require_mean(mu))
        )
        return Classification(family, self.a * a, self.a * b + self.b)

    def _density_at(self, y: Expr, mu: Expr) -> Expr:
        density = self.base.density(self.preimage(y), self.preimage(mu))
        continuous = isinstance(self.classify(mu).family.support, Interval)
        return density / Abs(self.a) if continuous else density

    def _psi(self, theta: Expr, mu: Expr) -> Expr:
        return self.base._psi(self.a * theta, self.preimage(mu)) + self.b * theta

    def _translation(self, t: Expr, y: Expr, mu: Expr) -> Expr:
        return self.base._translation(self.a * t, y / self.a, self.preimage(mu))

    def _normaliser(self, t: Expr, mu: Expr) -> Expr:
        normaliser = self.base._normaliser(self.a * t, self.preimage(mu))
        return normaliser * self._translation(t, -self.b, mu)
