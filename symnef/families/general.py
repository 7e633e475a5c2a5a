"""Families that are given by their variance function alone."""

from itertools import pairwise
from typing import ClassVar, Self

from sympy import Basic, Dummy, Expr, Poly, PolynomialError, S, Set, Tuple, exp, oo, sqrt
from sympy.printing.printer import Printer

from symnef.exact.extents import extent
from symnef.exact.fields import Field
from symnef.exact.inputs import Given, exact, variable
from symnef.exact.operands import operands
from symnef.exact.signs import is_positive
from symnef.families import closed_forms, waiting_formulas
from symnef.families.basic import (
    Binomial,
    Gamma,
    Gaussian,
    HyperbolicSecant,
    NegativeBinomial,
    Poisson,
    may_be_whole,
)
from symnef.families.family import Family
from symnef.families.natural_family import MEAN, Classification, Name, is_outside, parameter
from symnef.functions.zeros import always_zero
from symnef.runtime.errors import SymnefError, TooLargeError

MAX_VARIANCE_DEGREE = 64


class _ByVariance(Family):
    def _validated(self) -> Self:
        coefficients = self.variance_coefficients
        if self.is_quadratic:
            v0, v1, v2 = self._quadratic()
            trials = -1 / v2 if is_positive(-v2) else S.One
            if not may_be_whole(trials):
                raise SymnefError(
                    f"a negative v2 must be -1/m for a whole number m (Proposition 2.1), "
                    f"but is {v2}"
                )
            flat = always_zero(v1) and always_zero(v2)
            peak = v0 - v1**2 / (4 * v2) if is_positive(-v2) else v0 if flat else S.One
            positive = is_positive(peak) is not False
        else:
            positive = not all(c.is_Rational for c in coefficients) or bool(self._components())
        if not positive:
            raise SymnefError(f"V(mu) = {self.variance(MEAN)} is nowhere positive")
        return self

    def _quadratic(self) -> tuple[Expr, Expr, Expr]:
        v0, v1, v2, *_ = (*self.variance_coefficients, S.Zero, S.Zero, S.Zero)
        return v0, v1, v2

    def _components(self) -> list[tuple[Expr, Expr]]:
        """The intervals on which a V with rational coefficients is positive."""
        V = Poly(self.variance_coefficients[::-1], MEAN)
        roots = V.real_roots(multiple=False)
        ends = [-oo, *(root for root, _ in roots), oo]
        # V has the sign of its leading coefficient on the right, and flips at roots of odd order.
        flips = [sum(count for _, count in roots[n:]) for n in range(len(roots) + 1)]
        pairs = zip(pairwise(ends), flips, strict=True)
        return [interval for interval, flip in pairs if V.LC() * (-1) ** flip > 0]

    def _mean_bounds(self) -> tuple[Expr, Expr]:
        if self.is_quadratic:
            return self._law()._mean_bounds()
        if all(c.is_Rational for c in self.variance_coefficients):
            first, *others = self._components()
            if not others:
                return first
        raise SymnefError(f"V(mu) = {self.variance(MEAN)} alone does not fix the mean domain")

    def _check_mean(self, mu: Expr, boundary: bool) -> None:
        V = self.variance(mu)
        if is_outside(V, boundary) or (not boundary and always_zero(V)):
            raise SymnefError(f"the variance must be positive at the mean, but V({mu}) = {V}")

    def _law(self, mu: Expr | None = None) -> Family:
        family, a, b = self.classify(mu)
        return family.affine(a, b)

    @property
    def support(self) -> Set:
        return self._law().support

    def _density_at(self, y: Expr, mu: Expr) -> Expr:
        return self._law(mu).density(y, mu)

    def classify(self, mu: Given | None = None) -> Classification[Family]:
        self.require_quadratic("Table 1")
        mu = mu if mu is None else self.require_mean(mu)
        v0, v1, v2 = self._quadratic()
        field = Field([v0, v1, v2])
        discriminant = field.factored(field.convert(v1**2 - 4 * v0 * v2))
        if _sign(v2, "v2") == 0:
            if always_zero(v1):
                return Classification(Gaussian(v0), S.One, S.Zero)
            if always_zero(v1) is None or not v1.is_extended_real:
                _sign(v1, "v1")
            return Classification(Poisson(), v1, -v0 / v1)
        if _sign(v2, "v2") < 0:
            a = sqrt(discriminant)
            return Classification(Binomial(-1 / v2), a, (a - v1) / (2 * v2))
        shape, vertex = 1 / v2, -v1 / (2 * v2)
        if _sign(discriminant, "the discriminant of V") < 0:
            return Classification(HyperbolicSecant(shape), sqrt(-discriminant) / 2, vertex)
        if mu is None:
            raise SymnefError(
                f"two families, mirror images, have V(mu) = {self.variance(MEAN)}; "
                "choose one with classify(mean)"
            )
        side = _sign((mu - vertex).expand(), "the mean's distance from the vertex of V")
        if always_zero(discriminant):
            return Classification(Gamma(shape), S(side), vertex)
        a = side * sqrt(discriminant)
        return Classification(NegativeBinomial(shape), a, vertex + a / (2 * v2))

    def _psi(self, theta: Expr, mu: Expr) -> Expr:
        self.require_quadratic("a closed form of psi")
        return waiting_formulas.psi(self, theta, mu)

    def _translation(self, t: Expr, y: Expr, mu: Expr) -> Expr:
        if not self.is_quadratic:  # a V with no closed form is refused now, not when it is printed
            closed_forms.tilt(self.variance_coefficients, t, mu)
        return exp(y * waiting_formulas.tilt(self, t, mu))

    def _normaliser(self, t: Expr, mu: Expr) -> Expr:
        return exp(-waiting_formulas.tilted_psi(self, t, mu))


def _sign(value: Expr, name: str) -> int:
    if always_zero(value):
        return 0
    for sign in (1, -1):
        if is_positive(sign * value):
            return sign
    raise SymnefError(
        f"the law depends on the sign of {name}, which is {value}; "
        "give numbers, or symbols that have a sign"
    )


class Morris(_ByVariance):
    """The family with V(mu) = v0 + v1 mu + v2 mu^2. What holds for `Morris()` holds for all six.

    >>> Morris(1, 0, 1).classify()
    Classification(family=HyperbolicSecant(1), a=1, b=0)
    """

    name: ClassVar[Name] = "morris"
    title: ClassVar[str] = "Morris"

    def __new__(
        cls, v0: Given | None = None, v1: Given | None = None, v2: Given | None = None
    ) -> Self:
        values = (parameter(value, f"v{n}") for n, value in enumerate((v0, v1, v2)))
        return Basic.__new__(cls, *values)._validated()

    @property
    def variance_coefficients(self) -> tuple[Expr, ...]:
        return operands(self)


class NEF(_ByVariance):
    """The family whose variance function is the polynomial V in the symbol mu.

    It stores V's coefficients, so mu is not free in it. Above degree 2 the p_k exist, but are not
    orthogonal.

    >>> NEF(MEAN**3, MEAN).tau(2, Dummy("y"), 1)
    _y**2 - 3*_y
    """

    name: ClassVar[Name] = "nef"
    title: ClassVar[str] = "natural exponential"

    def __new__(cls, V: Given, mu: Given | None = MEAN) -> Self:
        coefficients = V if isinstance(V, Tuple) else _coefficients(exact(V, "V"), mu)
        values = [parameter(c, "a coefficient of V") for c in coefficients]
        while len(values) > 1 and always_zero(values[-1]):
            values.pop()
        return Basic.__new__(cls, Tuple(*values))._validated()

    @property
    def variance_coefficients(self) -> tuple[Expr, ...]:
        return operands(self.args[0])

    def _formula(self) -> tuple[Expr, Expr]:
        mu = Dummy("mu") if MEAN in self.free_symbols else MEAN
        return self.variance(mu), mu

    def _sympystr(self, printer: Printer) -> str:
        return "NEF({}, {})".format(*map(printer._print, self._formula()))

    def _latex(self, printer: Printer) -> str:
        V, mu = map(printer._print, self._formula())
        return rf"\operatorname{{NEF}}\left({mu} \mapsto {V}\right)"


def _coefficients(V: Expr, mu: object) -> list[Expr]:
    mu = variable(mu, "the variable of V")
    too_high = TooLargeError(f"the degree of V is too large: the limit is {MAX_VARIANCE_DEGREE}")
    if extent(V).degrees[mu] > MAX_VARIANCE_DEGREE:
        raise too_high
    field = Field([V])
    try:
        return Poly(field.express(field.convert(V)), mu).all_coeffs()[::-1]
    except (PolynomialError, ZeroDivisionError):
        raise SymnefError(f"V must be a polynomial in {mu}, but is {V}") from None
