"""The cumulants of a family, from kappa_1 = mu and kappa_(k+1) = V d(kappa_k)/d(mu)."""

from itertools import islice
from typing import Any

from sympy import Eq, Expr, S, factorial
from sympy.printing.printer import Printer

from symnef.exact.ball_fields import BallField
from symnef.exact.fields import Field
from symnef.exact.polynomials import Scalar
from symnef.exact.products import readable
from symnef.families.closed_forms import local_values
from symnef.families.frames import SYMPY_TERM_BYTES, Frame, require_room
from symnef.families.natural_family import NaturalFamily
from symnef.families.polynomial_nodes import OfFamily
from symnef.functions.cases import Piecewise
from symnef.functions.node_printing import applied


class cumulant(OfFamily):
    """The cumulant of order k at the mean mu, which is a polynomial in mu.

    >>> from sympy.abc import k
    >>> from symnef import HyperbolicSecant
    >>> cumulant(HyperbolicSecant(1), k, 0).subs(k, 6)
    16
    """

    nargs = 3

    @classmethod
    def _expanded(cls, *args: Any) -> Expr:
        family, k, mu = args
        frame = Frame.at(family.variance_coefficients, mu)
        require_room(frame.cumulant_polynomials(), k.p, 8, "order", SYMPY_TERM_BYTES)
        return readable(frame.field, cls._ball(frame.field, *args))

    @classmethod
    def _ball(cls, field: Field | BallField, *args: Any) -> Scalar:
        family, k, mu = args
        frame = Frame.over(field, family.variance_coefficients, mu)
        return frame.at_mean(next(islice(frame.without_mean().cumulant_polynomials(), k.p, None)))

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        _, k, mu = self.args
        return applied(printer, rf"\kappa_{{{printer._print(k)}}}", [[mu]], exp)


def closed_cumulant(family: NaturalFamily, k: Expr, mu: Expr) -> Expr:
    """A product if V is linear or a square, and otherwise the node."""
    if k.is_Integer or not family.is_quadratic:
        return cumulant(family, k, mu)
    V, slope, v, discriminant = local_values(family.variance_coefficients, mu)
    if v == 0 and slope == 0:
        return Piecewise((mu, Eq(k, 1)), (V, Eq(k, 2)), (0, True))
    if v != 0 and discriminant != 0:
        return cumulant(family, k, mu)
    later = V * slope ** (k - 2) if v == 0 else factorial(k - 1) * (slope / 2) ** k / v
    first = [] if later.subs(k, 1) == mu else [(mu, Eq(k, 1))]
    return Piecewise((S.Zero, k < 1), *first, (later, True))
