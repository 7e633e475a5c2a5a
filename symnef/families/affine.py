"""The family of a X + b, which remembers its map."""

from __future__ import annotations

from typing import Any, ClassVar, NamedTuple

from sympy import Abs, Basic, Dummy, ImageSet, Interval, Lambda, S

from symnef.exact.fields import Field
from symnef.exact.signs import is_positive
from symnef.families.basic import parameter
from symnef.families.family import Family
from symnef.runtime.errors import SymnefError


class Classification(NamedTuple):
    """A family that is the image of `family`, one of Table 1, under x -> a x + b."""

    family: Family
    a: Any
    b: Any


class Affine(Family):
    """The laws of a X + b, for X in `base`. Build one with `base.affine(a, b)`."""

    name: ClassVar[str] = "affine"
    title: ClassVar[str] = "affine image"

    def __new__(cls, base: Family, a: Any, b: Any) -> Any:
        a, b = parameter(a, "a"), parameter(b, "b")
        if is_positive(a) is False and is_positive(-a) is False:
            raise SymnefError("a must not be 0: the law of 0 X + b is a single atom")
        if isinstance(base, Affine):
            base, a, b = base.base, a * base.a, a * base.b + b
        return base if (a, b) == (1, 0) else Basic.__new__(cls, base, a, b)

    @property
    def base(self) -> Any:
        return self.args[0]

    @property
    def a(self) -> Any:
        return self.args[1]

    @property
    def b(self) -> Any:
        return self.args[2]

    def preimage(self, value: Any) -> Any:
        """The value of X at which a X + b is `value`."""
        return (value - self.b) / self.a

    def _sympystr(self, printer: Any) -> str:
        return "{}.affine({}, {})".format(*map(printer._print, self.args))

    @property
    def variance_coefficients(self) -> tuple[Any, ...]:
        coefficients = self.base.variance_coefficients
        field = Field([*coefficients, self.a, self.b])
        a, b = field.convert(self.a), field.convert(self.b)
        V = field.polynomial(map(field.convert, coefficients))
        return tuple(map(field.express, (V(field.polynomial([-b / a, 1 / a])) * a**2).coeffs()))

    @property
    def support(self) -> Any:
        support, x = self.base.support, Dummy("x")
        if support == S.Reals:
            return support
        if isinstance(support, Interval):
            return self.mean_domain
        return ImageSet(Lambda(x, self.a * x + self.b), support)

    def _mean_bounds(self) -> tuple[Any, Any]:
        ends = self.base._mean_bounds()
        if all(end.is_infinite for end in ends):
            return ends
        if (rising := is_positive(self.a)) is None and not self.a.is_negative:
            raise SymnefError(f"the domain depends on the sign of {self.a}; give it a sign")
        sign = 1 if rising else -1
        low, high = (sign * end if end.is_infinite else self.a * end + self.b for end in ends)
        return (low, high) if rising else (high, low)

    def _check_mean(self, mu: Any, boundary: bool) -> None:
        try:
            self.base.require_mean(self.preimage(mu), boundary=boundary)
        except SymnefError as error:
            raise SymnefError(f"{mu} is not a mean of {self}: before the map, {error}") from None

    def classify(self, mu: Any = None) -> Classification:
        family, a, b = self.base.classify(
            mu if mu is None else self.preimage(self.require_mean(mu))
        )
        return Classification(family, self.a * a, self.a * b + self.b)

    def _density_at(self, y: Any, mu: Any) -> Any:
        density = self.base.density(self.preimage(y), self.preimage(mu))
        continuous = isinstance(self.classify(mu).family.support, Interval)
        return density / Abs(self.a) if continuous else density

    def _psi(self, theta: Any, mu: Any) -> Any:
        return self.base._psi(self.a * theta, self.preimage(mu)) + self.b * theta

    def _translation(self, t: Any, y: Any, mu: Any) -> Any:
        return self.base._translation(self.a * t, y / self.a, self.preimage(mu))

    def _normaliser(self, t: Any, mu: Any) -> Any:
        normaliser = self.base._normaliser(self.a * t, self.preimage(mu))
        return normaliser * self._translation(t, -self.b, mu)
