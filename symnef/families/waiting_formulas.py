"""Closed forms that wait, as sympy objects, until it is known which formula holds.

The formula for the general case divides by v2, by V' or by the discriminant, and those for psi and
the density hold on a domain. A node prints as its formula, and `doit` gives it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sympy import Add, Basic, Dummy, Expr, Interval, PoleError, S, factorial, gamma, pi, sin
from sympy.printing.pretty.stringpict import prettyForm
from sympy.printing.printer import Printer

from symnef.exact.signs import as_rational, is_positive, is_zero
from symnef.families import closed_forms
from symnef.families.natural_family import NaturalFamily
from symnef.functions.derivatives import Differentiable
from symnef.functions.exact_nodes import Orders, differentiated, pretty_factor, slots
from symnef.functions.expansions import is_finite
from symnef.functions.zeros import is_rarely_zero

_SMALL = Dummy("x", positive=True)


class WaitingFormula(Differentiable):
    """A function of a family, a point and a mean."""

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

    def _may_lead(self, coefficient: Expr) -> bool:
        return super()._may_lead(coefficient.doit())

    def doit(self, **hints: object) -> Expr:
        args = [x.doit(**hints) for x in self.args] if hints.get("deep", True) else self.args
        value = self.func(*args)
        return self._formula(*args) if isinstance(value, type(self)) else value

    def _margin(self) -> Expr:
        """What is positive where the formula holds, or 0 if there is no such thing."""
        return S.Zero

    def _holds_near(self, x: Expr, path: Expr) -> bool:
        """Whether the formula holds where x is `path`, an expression in a small positive symbol."""
        try:
            return bool(is_positive(self._margin().subs(x, path).leadterm(_SMALL)[0]))
        except (ValueError, NotImplementedError, PoleError):
            return False

    def _eval_nseries(self, x: Expr, n: int, logx: Expr | None, cdir: int = 0) -> Expr:
        if self._holds_near(x, (cdir or 1) * _SMALL):
            return self.doit(deep=False)._eval_nseries(x, n, logx, cdir)
        return super()._eval_nseries(x, n, logx, cdir)

    def _eval_as_leading_term(self, x: Expr, logx: Expr | None, cdir: int) -> Expr:
        if self._holds_near(x, (cdir or 1) * _SMALL):
            return self.doit(deep=False).as_leading_term(x, logx=logx, cdir=cdir)
        return super()._eval_as_leading_term(x, logx, cdir)

    def _is_continuous(self, x: Expr, cdir: int) -> bool:
        return self._holds_near(x, (cdir or 1) * _SMALL)

    def _at_infinity(self, x: Expr) -> Expr | None:
        return self.doit(deep=False) if self._holds_near(x, 1 / _SMALL) else None

    def normal(self) -> Expr:
        """`simplify` calls this first, and `doit` only when it has finished."""
        return self.doit(deep=False)

    def _eval_rewrite_as_gamma(self, *args: Basic, **hints: object) -> Expr:
        """`summation` finds the ratio of two terms by this."""
        return self.doit(deep=False).rewrite(gamma)

    def _pretty(self, printer: Printer) -> prettyForm:
        return pretty_factor(printer, self.doit(deep=False))

    def _sympystr(self, printer: Printer) -> str:
        text = printer._print(self.doit(deep=False))
        return f"({text})" if printer._print_level > 1 else text

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        text = printer._print(self.doit(deep=False))
        text = rf"\left({text}\right)" if printer._print_level > 1 else text
        return text if exp is None else f"{text}^{{{exp}}}"


class density(WaitingFormula):
    """density(family, y, mu) for a family of Table 1, while y may be off the support.

    >>> from sympy.abc import y
    >>> from symnef import Gamma
    >>> w = density(Gamma(2), y, 1)
    >>> w, w.subs(y, -1)
    (4*y*exp(-2*y), 0)
    """

    @classmethod
    def _formula(
        cls, family: NaturalFamily, t: Expr, mu: Expr, like: NaturalFamily | None = None
    ) -> Expr:
        return family._density(t, mu)

    @classmethod
    def eval(cls, family: NaturalFamily, y: Expr, mu: Expr) -> Expr | None:  # pyright: ignore
        if family.is_Symbol:  # put there by `cse`
            return None
        if not is_finite(y):
            return S.NaN
        inside = _is_in_support(family, y)
        return None if inside is None else family._density(y, mu) if inside else S.Zero

    @classmethod
    def _partial(cls, orders: Orders, args: Any, *, insist: bool) -> Expr | None:
        family, y, _ = args
        if (inside := _is_in_support(family, y)) is False:
            return S.NaN if orders[-2] and y.is_zero else S.Zero
        return differentiated(cls._formula, orders, args) if inside or insist else None

    def _margin(self) -> Expr:
        family, y, _ = self.args
        return y if isinstance(family.support, Interval) else S.Zero

    def _is_regular(self, at_zero: tuple[Any, ...], x: Expr) -> bool:
        family, y, mu = at_zero
        if self.args[1].has(x) and not (isinstance(family.support, Interval) and is_rarely_zero(y)):
            return False
        return is_rarely_zero(family.variance(mu))


def _is_in_support(family: NaturalFamily, y: Expr) -> bool | None:
    """A binomial's formula is itself 0 past the number of trials."""
    if family.support == S.Reals:
        return not (y.is_number and y.is_extended_real is False)
    if isinstance(family.support, Interval):
        return is_positive(y)
    if not y.is_number:
        return True if y.is_integer and y.is_nonnegative else None
    if (count := as_rational(y)) is None:
        return False if y.is_integer is False or is_zero(sin(pi * y)) is False else None
    return bool(count.is_Integer and count >= 0)


class _ClosedForm(WaitingFormula):
    """A function of (family, t, mu) that is 0 at t = 0."""

    @classmethod
    def _slopes(cls, family: NaturalFamily, mu: Expr, count: int) -> list[Expr]:
        """The first `count` derivatives at t = 0. They are polynomials, so they have no cases."""
        t = Dummy("t")
        rate = cls._rate(family, t, mu)
        assert rate is not None
        return [rate.diff(t, n).subs(t, 0) for n in range(count)]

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
            slopes = enumerate(cls._slopes(moved, mu, int(orders[-2])), 1)
            return Add(*(slope * s**n / factorial(n) for n, slope in slopes))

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


class psi(_ClosedForm):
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
        if family.is_basic:
            return family._psi_formula(t, mu)
        return closed_forms.psi(family.variance_coefficients, t, mu, _like(like))

    @classmethod
    def _waits(cls, family: NaturalFamily, t: Expr, mu: Expr) -> bool:
        if not family.is_basic and super()._waits(family, t, mu):
            return True
        is_open = t.free_symbols or mu.free_symbols or family.free_symbols
        return bool(is_open) and not family._is_psi_finite(t, mu)

    def _margin(self) -> Expr:
        family, t, mu = self.args
        return family._psi_margin(t, mu) if family.is_basic else S.Zero

    @classmethod
    def _slopes(cls, family: NaturalFamily, mu: Expr, count: int) -> list[Expr]:
        x = Dummy("x")
        cumulants: list[Expr] = [x]
        while len(cumulants) < count:
            cumulants.append((family.variance(x) * cumulants[-1].diff(x)).expand())
        return [cumulant.subs(x, mu) for cumulant in cumulants[:count]]


class tilt(_ClosedForm):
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


class tilted_psi(_ClosedForm):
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
