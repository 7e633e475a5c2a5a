"""Formulas by cases, whose derivatives, limits and series respect the conditions.

sympy's own `Piecewise` differentiates the value at a special point as a constant, and takes the
last case for the limit of all.
"""

from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Any, cast

import sympy
from sympy import Add, And, Basic, Eq, Expr, Mul, Ne, Not, Or, S, Symbol
from sympy.functions.elementary.piecewise import piecewise_fold, piecewise_simplify
from sympy.logic.boolalg import Boolean

# Values with their conditions, of which the first that holds counts.
Cases = list[tuple[Expr, Boolean]]

_NO_NUMBERS = S.Infinity, S.NegativeInfinity, S.ComplexInfinity, S.NaN


class Piecewise(sympy.Piecewise):
    """It keeps sympy's name, by which the printers know it.

    >>> from sympy import limit
    >>> from sympy.abc import n, x
    >>> slope = Piecewise((n, Eq(x, 1)), ((x**n - 1) / (x - 1), True)).diff(x)
    >>> slope.subs(x, 1), limit(slope.subs(n, 4), x, 1)
    (nan, 6)
    """

    args: tuple[Any, ...]  # pyright: ignore[reportIncompatibleMethodOverride]

    def _eval_derivative(self, x: Expr) -> Any:
        """An infinite value, or one at a single point, says nothing of the slope: that is `nan`."""
        pieces = []
        for value, holds in self.args:
            points: Any = (Eq(*y.args) for y in holds.atoms(Eq, Ne) if x in y.free_symbols)
            pieces += [(S.NaN, Or(*points)), (S.NaN if is_void(value) else value.diff(x), holds)]
        return self.func(*defined) if (defined := without_nan(pieces)) else S.NaN

    def _eval_is_meromorphic(self, x: Symbol, a: Expr) -> Any:
        return None

    def _eval_integral(self, x: Symbol, _first: bool = True, **kwargs: object) -> Any:
        return with_own_cases(cast(Expr, super()._eval_integral(x, _first, **kwargs)))

    def _eval_interval(self, sym: Symbol, a: Expr, b: Expr, _first: bool = True) -> Any:
        found = super()._eval_interval(sym, a, b, _first)
        return with_own_cases(found) if isinstance(found, Expr) else found

    def _eval_simplify(self, **kwargs: object) -> Any:
        if self.has(sympy.hyper):  # sympy takes a lower parameter below 0 for a pole
            return self
        return with_own_cases(super()._eval_simplify(**kwargs))


def is_void(value: Basic) -> bool:
    """Whether it is `nan`, or has an infinite factor or addend. An infinite bound is none."""
    return any(map(is_void, value.args)) if isinstance(value, Add | Mul) else value in _NO_NUMBERS


def without_nan(cases: Cases) -> Cases:
    """The same, with `nan` left to where no case holds. sympy cannot print a sum that has one."""
    found, elsewhere = [], S.true
    for value, holds in cases:
        if value is S.NaN:
            elsewhere = And(elsewhere, Not(holds))
        else:
            found.append((value, And(holds, elsewhere)))
    return found


def with_own_cases(expression: Expr) -> Expr:
    """The same, with this module's `Piecewise` for each of sympy's."""
    found = expression.replace(lambda x: type(x) is sympy.Piecewise, lambda x: Piecewise(*x.args))
    return cast(Expr, found)


def _keeping_class(rebuild: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(rebuild)
    def kept(expr: Any, *args: object, **options: object) -> Any:
        found = rebuild(expr, *args, **options)
        is_ours = isinstance(expr, Expr) and isinstance(found, Expr) and expr.has(Piecewise)
        return with_own_cases(found) if is_ours else found

    return kept


# Each of these modules of sympy folds a formula into one of sympy's own class.
for _name in ("concrete.expr_with_limits", "integrals.integrals", "simplify.simplify"):
    _module: Any = import_module(f"sympy.{_name}")
    _module.piecewise_fold = _keeping_class(piecewise_fold)
    if hasattr(_module, "piecewise_simplify"):
        _module.piecewise_simplify = _keeping_class(piecewise_simplify)
