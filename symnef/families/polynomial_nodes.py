"""A family's polynomials as sympy functions of (family, k, y, mu).

`cse` puts a symbol for a family that occurs twice; the node then waits for the family.
"""

from __future__ import annotations

from typing import Any, ClassVar, cast

from sympy import Basic, Expr, S, Sum, hyper
from sympy.printing.printer import Printer

from symnef.exact.ball_fields import BallField
from symnef.exact.fields import Field
from symnef.exact.polynomials import Scalar
from symnef.exact.to_sympy import univariate
from symnef.families import squared_norms
from symnef.families.bridges import classical_form
from symnef.families.explicit_sums import explicit
from symnef.families.frames import SYMPY_TERM_BYTES, Frame, Kind, require_room
from symnef.families.natural_family import NaturalFamily
from symnef.functions.exact_nodes import index
from symnef.functions.indexed_polynomials import IndexedPolynomial
from symnef.functions.node_printing import applied
from symnef.functions.zeros import from_degree_0, is_general, is_natural, is_rarely_zero


def _expanded_row(family: NaturalFamily, kind: Kind, k: int, y: Expr, mu: Expr) -> Expr:
    """p_k or tau_k at y, multiplied out."""
    frame = Frame.at(family.variance_coefficients, mu)
    if y.is_Symbol and frame.field.is_rational:
        require_room(frame.rows(kind), k, 16, "degree", SYMPY_TERM_BYTES)
        return univariate(frame.row(kind, k), y)
    frame = Frame.at(family.variance_coefficients, mu, y)
    point = frame.field.convert(y)
    require_room(frame.rows(kind, point), k, 6, "degree", SYMPY_TERM_BYTES)
    return frame.field.express(frame.row(kind, k, point))


def _has_norms(v: Expr, k: Expr) -> bool:
    """Whether a_k(v) is not 0 at any degree, for general values of the other symbols."""
    return bool(v.is_nonnegative) or is_general(v, k) or is_general(1 / v, k)


class OfFamily(IndexedPolynomial):
    """A sequence of polynomials whose first argument is a family."""

    leading_objects = 1

    @classmethod
    def eval(cls, *args: Any) -> Expr | None:
        return None if args[0].is_Symbol else super().eval(*args)

    @classmethod
    def _numbers(cls, *args: Any) -> tuple[Expr, ...]:
        family, *rest = args
        return args if family.is_Symbol else (*family.variance_coefficients, *rest)


class FamilyPolynomial(OfFamily):
    """What p, tau and their normalised forms share."""

    nargs = 4
    sequence: ClassVar[Kind]
    head: ClassVar[str]

    @classmethod
    def _expanded(cls, *args: Any) -> Expr:
        family, k, y, mu = args
        return _expanded_row(family, cls.sequence, k.p, y, mu)

    @classmethod
    def _ball(cls, field: Field | BallField, *args: Any) -> Scalar:
        family, k, y, mu = args
        frame = Frame.over(field, family.variance_coefficients, mu)
        return frame.row(cls.sequence, k.p, field.convert(y))

    def _never_vanishes(self) -> bool:
        family, k, y, mu = self.args
        if not is_natural(k):
            return False
        if is_general(y, family, k, mu):  # it is monic in y
            return True
        # The top term in mu is a multiple of a_hat(k, v2) for p_k, and of y v2^(k - 1) for tau_k.
        if not (family.is_quadratic and is_general(mu, family, k, y)):
            return False
        v = family.v2
        if self.sequence == "tau":
            return is_rarely_zero(y, k) and is_rarely_zero(v, k)
        return _has_norms(v, k)

    def _eval_is_extended_real(self) -> bool | None:
        family, _, y, mu = self.args
        return all(x.is_real for x in self._numbers(family, y, mu)) or None

    def _eval_rewrite(self, rule: Any, args: Any, **hints: object) -> Any:
        if rule not in (Sum, hyper) or args[0].is_Symbol or not args[0].is_quadratic:
            return None
        return explicit(self.sequence, rule, *args)

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        _, k, y, mu = self.args
        return applied(printer, f"{self.head}_{{{printer._print(k)}}}", [[y], [mu]], exp)


class p(FamilyPolynomial):
    """The monic polynomial p_k(y; mu) of (25).

    >>> from sympy.abc import k, y
    >>> from symnef import Poisson
    >>> p(Poisson(), k, y, 1).subs(k, 2)
    y**2 - 3*y + 1
    """

    sequence = "p"
    head = "p"

    def _closed_derivative(self, slot: int) -> Expr | None:
        family, k, y, mu = self.args
        last = len(self._slots()) - 1
        if k.is_Integer:  # the formulas would multiply out what `subs` has held
            return None
        if slot == last and family.is_quadratic:
            # Rodrigues' formula (25), less the three-term recurrence.
            return -k * (1 + (k - 1) * family.v2) * p(family, k - 1, y, mu)
        if slot == last - 1 and not any(family.variance_coefficients[1:]):
            return k * p(family, k - 1, y, mu)
        return None

    def _eval_rewrite_as_classical(self, *args: Any, **hints: object) -> Expr:
        return classical_form(*args)


class tau(FamilyPolynomial):
    """The translation polynomial tau_k(y; mu) of Definition 3.6.

    >>> from sympy.abc import k, y
    >>> from symnef import Poisson
    >>> tau(Poisson(), k, y, 1).subs(k, 2)
    y**2 - y
    """

    sequence = "tau"
    head = r"\tau"


class _Normalised(FamilyPolynomial):
    monic: ClassVar[type[FamilyPolynomial]]

    @classmethod
    def eval(cls, *args: Any) -> Expr | None:
        family, k, _, mu = args
        if family.is_Symbol:
            return None
        family.require_quadratic(cls.__name__)
        if k.is_infinite:
            return S.NaN
        degree = index(k)
        if degree is None or degree < 0:
            return None if degree is None else S.Zero
        return squared_norms.inverse_norm(family, k, mu) * cls.monic(*args)

    @classmethod
    def _ball(cls, field: Field | BallField, *args: Any) -> Scalar:
        family, k, _, mu = args
        return super()._ball(field, *args) * field.convert(
            squared_norms.inverse_norm(family, k, mu)
        )

    @classmethod
    def _require_defined(cls, *args: Any) -> None:
        if not args[0].is_Symbol:
            args[0].require_quadratic(cls.__name__)
            squared_norms.require_norm(*args[:2])

    def _is_regular(self, at_zero: tuple[Any, ...], x: Expr) -> bool:
        """The norm has a branch point where V is 0, and at v2 = -1/m for m below the degree."""
        family, k, _, mu = at_zero
        V, v = family.variance(mu), family.v2
        if not is_rarely_zero(V, k) or V.is_negative:
            return False
        return not self.args[0].v2.has(x) or _has_norms(v, k)

    def doit(self, **hints: object) -> Expr:
        value = cast(Expr, Basic.doit(self, **hints))
        value = value.func(*value.args) if isinstance(value, _Normalised) else value
        held = value.is_number and not isinstance(value, _Normalised)
        return value.doit(**hints) if held else value

    def _eval_evalf(self, prec: int) -> Expr | None:
        return self._evaluated_float(prec)

    def _eval_is_extended_real(self) -> None:
        return None

    def _eval_expand_func(self, **hints: object) -> Expr:
        family, k, _, mu = self.args
        return squared_norms.inverse_norm(family, k, mu) * self.monic(*self.args)

    def _eval_rewrite(self, rule: Any, args: Any, **hints: object) -> Any:
        if (monic := super()._eval_rewrite(rule, args, **hints)) is None:
            return None
        family, k, _, mu = args
        return from_degree_0(squared_norms.inverse_norm(family, k, mu) * monic, k)

    def _eval_rewrite_as_classical(self, *args: Any, **hints: object) -> Expr | None:
        return self._eval_expand_func().rewrite("classical") if self.monic is p else None


class p_hat(_Normalised):
    """p_k over its norm, by (27).

    >>> from sympy.abc import y
    >>> from symnef import Poisson
    >>> p_hat(Poisson(), 1, y, 4)
    y/2 - 2
    """

    sequence = "p"
    head = r"\widehat{p}"
    monic = p


class tau_hat(_Normalised):
    """tau_k over the norm of p_k, by (31).

    >>> from sympy.abc import y
    >>> from symnef import HyperbolicSecant
    >>> tau_hat(HyperbolicSecant(1), 3, y, 0)
    y**3/6 - y/3
    """

    sequence = "tau"
    head = r"\widehat{\tau}"
    monic = tau
