"""A variance function at one mean, on FLINT: where the polynomials and moments are computed.

With M = mu + V s, the likelihood ratio G(s) = sum p_k s^k/k! and the translation series
T(s) = sum tau_k s^k/k! satisfy

    Q G' = (y - mu - V s) G,    Q T' = y T,    where Q(s) = V(M)/V.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from math import prod
from typing import Any, Literal, cast

from flint import fmpq_poly, fmpz_poly
from sympy import Dummy, Expr, S

from symnef.exact.ball_fields import BallField
from symnef.exact.fields import Field
from symnef.exact.polynomials import Polynomial, Scalar
from symnef.exact.series import expand, term
from symnef.exact.sizes import extrapolate
from symnef.exact.whole_polynomials import WholePolynomials
from symnef.functions.sequences import a_hat_sequence
from symnef.runtime.limits import require_memory

Kind = Literal["p", "tau"]

# What one term of a result costs as a sympy object, in bytes.
SYMPY_TERM_BYTES = 400
# No row of a lower degree is large, whatever the parameters.
_SMALL_ORDER = 12


def equation(kind: Kind, y: Any, mean: Any, taylor: Sequence[Any]) -> tuple[list[Any], list[Any]]:
    """P and Q with Q G' = P G, as lists of coefficients in s, from V's Taylor coefficients."""
    V, *higher = taylor
    Q = [V * 0 + 1, *(prod([V] * j, start=w) for j, w in enumerate(higher))]
    return ([y - mean, -V] if kind == "p" else [y]), Q


@dataclass(frozen=True)
class Frame:
    """A mean and V, as a scalar and a polynomial over `field`."""

    field: Field
    mean: Scalar
    variance: Polynomial

    @classmethod
    def at(cls, coefficients: Sequence[Expr], mean: Expr, *others: Expr) -> Frame:
        """From sympy's coefficients of V and a mean. The field also holds `others`."""
        return cls.over(Field([*coefficients, mean, *others]), coefficients, mean)

    @classmethod
    def over(
        cls, field: Field | BallField | WholePolynomials, coefficients: Sequence[Expr], mean: Expr
    ) -> Frame:
        """The same over a given field, which several frames can then share."""
        field = cast(Field, field)  # the other two serve every member but `generic`
        return cls(field, field.convert(mean), field.polynomial(map(field.convert, coefficients)))

    @cached_property
    def y(self) -> Polynomial:
        """The variable of this frame's polynomials."""
        return self.field.polynomial([0, 1])

    @cached_property
    def local_variance(self) -> Polynomial:
        """V(mu + h) as a polynomial in h: its coefficients are V, V', v2, ..."""
        return self.variance(self.y + self.mean)

    def centered(self) -> Frame:
        """The frame of y - mu, whose p_k are this one's in powers of y - mu."""
        return replace(self, mean=self.field.zero, variance=self.local_variance)

    def generic(self) -> tuple[Frame, dict[Expr, Expr]]:
        """The centered frame with a new symbol for each of V, V', v2, ... that has symbols.

        The dict says what the new symbols stand for. Far fewer terms arise in these coordinates.
        """
        values = [self.field.factored(c) for c in self.local_variance.coeffs()]
        names = [w if w.is_number and w.is_algebraic else Dummy("w") for w in values]
        meaning = {name: w for name, w in zip(names, values, strict=True) if name is not w}
        return Frame.at(names, S.Zero), meaning

    def equation(self, kind: Kind, y: Any) -> tuple[list[Any], list[Any]]:
        """P and Q for G or for T at this mean."""
        return equation(kind, y, self.mean, self.local_variance.coeffs() or [self.field.zero])

    def rows(self, kind: Kind, y: Any = None) -> Iterator[Any]:
        """p_0, p_1, ... or tau_0, tau_1, ...: as polynomials, or at `y` if that is given."""
        y = self.y if y is None else y
        return expand(*self.equation(kind, y), y * 0 + 1)

    def narrowest_rows(self, kind: Kind) -> Iterator[Any]:
        """`rows`, as `fmpz_poly` if all the data are integers: sympy wraps those without a copy."""
        P, Q = self.equation(kind, self.y)
        if self.field.is_rational and all(fmpq_poly(c).denom() == 1 for c in (*P, *Q)):
            P, Q = ([fmpq_poly(c).numer() for c in side] for side in (P, Q))
            return expand(P, Q, fmpz_poly(1))
        return self.rows(kind)

    def row(self, kind: Kind, k: int, y: Any = None) -> Any:
        """The k-th of `rows` alone."""
        if not self.field.is_rational:
            return next(islice(self.rows(kind, y), k, None))
        y = self.y if y is None else y
        return term(*self.equation(kind, y), y * 0 + 1, k)

    def squared_norms(self) -> Iterator[Scalar]:
        """a_k(v2) V^k for k = 0, 1, ...: the right side of (26)."""
        V, rest = self.local_variance[0], self.field.one
        for k, a_hat in enumerate(a_hat_sequence(self.local_variance[2])):
            yield a_hat * rest
            rest = rest * V * (k + 1)

    def recurrence(self, n: Scalar) -> tuple[Scalar, Scalar]:
        """b and c with (y - mu) p_n = p_(n+1) + b p_n + c p_(n-1), for a quadratic V."""
        V, slope, v = (self.local_variance[j] for j in range(3))
        return n * slope, n * (1 + (n - 1) * v) * V

    def times_y(self, expectation: Polynomial) -> Polynomial:
        """E_x[y q(y)] = x E_x[q] + V(x) d/dx E_x[q], from E_x[q] as a polynomial in the mean x."""
        return expectation.left_shift(1) + self.variance * expectation.derivative()

    def moment_polynomials(self) -> Iterator[Polynomial]:
        """E_x[y^n] as a polynomial in the mean x, for n = 0, 1, ... No p_k is involved."""
        moment = self.field.polynomial([1])
        while True:
            yield moment
            moment = self.times_y(moment)

    def cumulant_polynomials(self) -> Iterator[Polynomial]:
        """The cumulants of order 0, 1, ... as polynomials in the mean."""
        yield self.field.polynomial([])
        cumulant = self.y
        while True:
            yield cumulant
            cumulant = self.variance * cumulant.derivative()

    def without_mean(self) -> Frame:
        """A frame for polynomials in the mean, which is over the rationals if V is."""
        if self.field.is_rational:
            return self
        coefficients = [self.field.express(c) for c in self.variance.coeffs()]
        return Frame.at(coefficients, S.Zero) if all(c.is_Rational for c in coefficients) else self

    def at_mean(self, polynomial: Polynomial) -> Scalar:
        """The value of a polynomial from `without_mean`."""
        if isinstance(polynomial, fmpq_poly) and not self.field.is_rational:
            polynomial = self.field.polynomial(polynomial.coeffs())
        return polynomial(self.mean)

    def moments(self) -> Iterator[Scalar]:
        """E[y^n] at this frame's mean, for n = 0, 1, ..."""
        return (moment(self.mean) for moment in self.moment_polynomials())


def require_room(
    sample: Iterator[object],
    order: int,
    held: int,
    name: str = "order",
    overhead: int = 0,
    tables: int = 0,
) -> None:
    """Refuse an `order` at which `held` rows like those of `sample` cannot fit in memory.

    `tables` counts lists of all the rows so far that are kept as well. `overhead` is the bytes
    that a term costs beyond FLINT's.
    """
    if order > _SMALL_ORDER:
        size = extrapolate(sample, overhead)
        require_memory(lambda k: size(k) * (held + tables * k / 3), order, name)
