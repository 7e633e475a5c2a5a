"""The closed forms of a family whose symbols leave their case open, as sympy objects.

The formula for the general case divides by v2, by V' or by the discriminant. So the node waits, as
`f` does, until it is known which of them are 0. It prints as that formula, and `doit` gives it.
"""

from __future__ import annotations

from typing import Any

from sympy import Add, Dummy, S, factorial

from symnef.families import closed_forms
from symnef.functions.base import ExactFunction, differentiated, slots
from symnef.functions.expansions import is_finite


class _ClosedForm(ExactFunction):
    """A function of (family, t, mu) that is 0 at t = 0."""

    nargs = 3
    leading_objects = 1

    @classmethod
    def _formula(cls, family: Any, t: Any, mu: Any, like: Any = None) -> Any:
        raise NotImplementedError

    @classmethod
    def _slopes(cls, family: Any, mu: Any, count: int) -> list[Any]:
        """The first `count` derivatives at t = 0. They are polynomials, so they have no cases."""
        t = Dummy("t")
        rate = cls._rate(family, t, mu)
        return [rate.diff(t, n).subs(t, 0) for n in range(count)]

    @classmethod
    def _rate(cls, family: Any, t: Any, mu: Any) -> Any:
        """The derivative in t, if one formula holds in every case."""
        return None

    @classmethod
    def eval(cls, family: Any, t: Any, mu: Any) -> Any:  # pyright: ignore
        if family.is_Symbol:  # put there by `cse`
            return None
        if t.is_zero:
            return S.Zero
        known = None not in closed_forms.case(family.variance_coefficients)
        return cls._formula(family, t, mu) if known else None

    @classmethod
    def _numbers(cls, *args: Any) -> tuple[Any, ...]:
        return tuple(slots(args))

    def doit(self, **hints: Any) -> Any:
        args = [x.doit(**hints) for x in self.args] if hints.get("deep", True) else self.args
        return self._formula(*args)

    def _closed_derivative(self, slot: int) -> Any:
        return self._rate(*self.args) if slot == len(self._slots()) - 2 else None

    @classmethod
    def _partial(cls, orders: Any, args: Any, *, insist: bool) -> Any:
        family, t, _ = args

        def taylor(moved: Any, s: Any, mu: Any) -> Any:
            slopes = enumerate(cls._slopes(moved, mu, int(orders[-2])), 1)
            return Add(*(slope * s**n / factorial(n) for n, slope in slopes))

        if t.is_zero:
            return differentiated(taylor, orders, args)
        case = closed_forms.case(family.variance_coefficients)
        if None in case and not insist:
            return None
        if not is_finite(cls._formula(*args)):
            return S.NaN

        def formula(moved: Any, s: Any, mu: Any) -> Any:
            # A parameter that moves the family out of its case has no derivative by this formula.
            near = closed_forms.case(moved.variance_coefficients)
            same = list(map(bool, near)) == list(map(bool, case))
            return cls._formula(moved, s, mu, family) if same else None

        return differentiated(formula, orders, args)

    def _sympystr(self, printer: Any) -> str:
        text = printer._print(self.doit(deep=False))
        return f"({text})" if printer._print_level > 1 else text

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        text = printer._print(self.doit(deep=False))
        text = rf"\left({text}\right)" if printer._print_level > 1 else text
        return text if exp is None else f"{text}^{{{exp}}}"


def _like(family: Any) -> Any:
    return None if family is None else family.variance_coefficients


class psi(_ClosedForm):
    """psi(family, theta, mu), the cumulant function.

    >>> from sympy.abc import mu, theta, v
    >>> from symnef import Morris
    >>> psi(Morris(0, 1, v), theta, mu).subs(v, 0)
    mu*(exp(theta) - 1)
    """

    @classmethod
    def _formula(cls, family: Any, t: Any, mu: Any, like: Any = None) -> Any:
        return closed_forms.psi(family.variance_coefficients, t, mu, _like(like))

    @classmethod
    def _slopes(cls, family: Any, mu: Any, count: int) -> list[Any]:
        x = Dummy("x")
        cumulants = [x]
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
    def _formula(cls, family: Any, t: Any, mu: Any, like: Any = None) -> Any:
        return closed_forms.tilt(family.variance_coefficients, t, mu, _like(like))[0]

    @classmethod
    def _rate(cls, family: Any, t: Any, mu: Any) -> Any:
        return 1 / closed_forms.variance_ratio(family.variance_coefficients, t, mu)


class tilted_psi(_ClosedForm):
    """tilted_psi(family, t, mu), which is psi at that theta.

    >>> from sympy.abc import t, v
    >>> from symnef import Morris
    >>> tilted_psi(Morris(0, 1, v), t, 1).subs(v, 0)
    t
    """

    @classmethod
    def _formula(cls, family: Any, t: Any, mu: Any, like: Any = None) -> Any:
        return closed_forms.tilt(family.variance_coefficients, t, mu, _like(like))[1]

    @classmethod
    def _rate(cls, family: Any, t: Any, mu: Any) -> Any:
        return (mu + family.variance(mu) * t) * tilt._rate(family, t, mu)
