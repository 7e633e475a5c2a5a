"""Closed forms that wait, as sympy objects, until it is known which formula holds.

The formula for the general case divides by v2, by V' or by the discriminant. A node prints as that
formula, and `doit` gives it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sympy import Basic, Dummy, Expr, S, factorial
from sympy.printing.pretty.stringpict import prettyForm
from sympy.printing.printer import Printer

from symnef.exact.fields import Field
from symnef.exact.products import in_factors
from symnef.families import closed_forms
from symnef.families.cumulants import cumulant
from symnef.families.natural_family import NaturalFamily
from symnef.functions.derivatives import Differentiable
from symnef.functions.exact_nodes import done_arguments
from symnef.functions.expansions import is_finite
from symnef.functions.node_printing import pretty_factor, raised
from symnef.functions.slots import Orders, derivative, differentiated, slots


class WaitingFormula(Differentiable):
    """A function of (family, t, mu) that is 0 at t = 0."""

    nargs = 3
    leading_objects = 1
    is_shown_as_formula = True

    @classmethod
    def _formula(
        cls, family: NaturalFamily, t: Expr, mu: Expr, like: NaturalFamily | None = None
    ) -> Expr:
        raise NotImplementedError

    @classmethod
    def _numbers(cls, *args: Basic) -> tuple[Expr, ...]:
        return tuple(slots(args))

    def _array_symbols(self) -> set[Basic]:
        return set()  # only a number can be seen to lie outside the formula's range

    def _may_lead(self, coefficient: Expr) -> bool:
        return super()._may_lead(coefficient.doit())

    def doit(self, **hints: object) -> Expr:
        args = done_arguments(self, hints)
        value = self.func(*args)
        return self._formula(*args) if isinstance(value, type(self)) else value

    def normal(self) -> Expr:
        """`simplify` calls this first, and `doit` only when it has finished."""
        return self.doit(deep=False)

    def _pretty(self, printer: Printer) -> prettyForm:
        return pretty_factor(printer, self.doit(deep=False))

    def _sympystr(self, printer: Printer) -> str:
        text = printer._print(self.doit(deep=False))
        return f"({text})" if printer._print_level > 1 else text

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        text = printer._print(self.doit(deep=False))
        text = rf"\left({text}\right)" if printer._print_level > 1 else text
        return raised(text, exp)

    @classmethod
    def _slope(cls, family: NaturalFamily, mu: Expr, order: int) -> Expr:
        """A derivative at t = 0, of order 1 or more. It is a polynomial, so it has no cases."""
        t = Dummy("t")
        rate = cls._rate(family, t, mu)
        assert rate is not None
        return derivative(rate, [(t, order - 1)]).subs(t, 0)

    @classmethod
    def _rate(cls, family: NaturalFamily, t: Expr, mu: Expr) -> Expr | None:
        """The derivative in t, if one formula holds in every case."""
        return None

    @classmethod
    def eval(cls, family: NaturalFamily, t: Expr, mu: Expr) -> Expr | None:  # pyright: ignore
        if family.is_Symbol:  # put there by `cse`
            return None
        if t.is_zero:
            return S.Zero
        return None if cls._waits(family, t, mu) else cls._formula(family, t, mu)

    @classmethod
    def _waits(cls, family: NaturalFamily, t: Expr, mu: Expr) -> bool:
        """Whether the symbols that are left may yet choose another formula."""
        return None in closed_forms.case(family.variance_coefficients)

    def _closed_derivative(self, slot: int) -> Expr | None:
        return self._rate(*self.args) if slot == len(self._slots()) - 2 else None

    @classmethod
    def _partial(cls, orders: Orders, args: Any, *, insist: bool) -> Expr | None:
        family, t, _ = args

        def taylor(moved: NaturalFamily, s: Expr, mu: Expr) -> Expr:
            n = int(orders[-2])
            return cls._slope(moved, mu, n) * s**n / factorial(n) if n else S.Zero

        if t.is_zero:
            return differentiated(taylor, orders, args)
        if cls._waits(*args) and not insist:
            return None
        case = closed_forms.case(family.variance_coefficients)
        if not is_finite(cls._formula(*args)):
            return S.NaN

        def formula(moved: NaturalFamily, s: Expr, mu: Expr) -> Expr | None:
            # A parameter that moves the family out of its case has no derivative by this formula.
            near = closed_forms.case(moved.variance_coefficients)
            same = list(map(bool, near)) == list(map(bool, case))
            return cls._formula(moved, s, mu, family) if same else None

        return differentiated(formula, orders, args)


def _like(family: NaturalFamily | None) -> Sequence[Expr] | None:
    return None if family is None else family.variance_coefficients


class psi(WaitingFormula):
    """psi(family, theta, mu), the cumulant function.

    >>> from sympy.abc import mu, theta, v
    >>> from symnef import Morris
    >>> psi(Morris(0, 1, v), theta, mu).subs(v, 0)
    mu*(exp(theta) - 1)
    """

    @classmethod
    def _formula(
        cls, family: NaturalFamily, t: Expr, mu: Expr, like: NaturalFamily | None = None
    ) -> Expr:
        return closed_forms.psi(family.variance_coefficients, t, mu, _like(like))

    @classmethod
    def _slope(cls, family: NaturalFamily, mu: Expr, order: int) -> Expr:
        field = Field([*family.variance_coefficients, mu])
        return in_factors(field, cumulant._ball(field, family, S(order), mu))


class tilt(WaitingFormula):
    """tilt(family, t, mu), the theta that moves the mean from mu to mu + V t.

    >>> from sympy.abc import t, v
    >>> from symnef import Morris
    >>> tilt(Morris(0, 1, v), t, 1).subs(v, 0)
    log(t + 1)
    """

    @classmethod
    def _formula(
        cls, family: NaturalFamily, t: Expr, mu: Expr, like: NaturalFamily | None = None
    ) -> Expr:
        return closed_forms.tilt(family.variance_coefficients, t, mu, _like(like))[0]

    @classmethod
    def _rate(cls, family: NaturalFamily, t: Expr, mu: Expr) -> Expr:
        return 1 / closed_forms.variance_ratio(family.variance_coefficients, t, mu)


class tilted_psi(WaitingFormula):
    """tilted_psi(family, t, mu), which is psi at that theta.

    >>> from sympy.abc import t, v
    >>> from symnef import Morris
    >>> tilted_psi(Morris(0, 1, v), t, 1).subs(v, 0)
    t
    """

    @classmethod
    def _formula(
        cls, family: NaturalFamily, t: Expr, mu: Expr, like: NaturalFamily | None = None
    ) -> Expr:
        return closed_forms.tilt(family.variance_coefficients, t, mu, _like(like))[1]

    @classmethod
    def _rate(cls, family: NaturalFamily, t: Expr, mu: Expr) -> Expr:
        return (mu + family.variance(mu) * t) * tilt._rate(family, t, mu)
