"""Nodes that bind a symbol, kept whole where sympy would reach into them.

`cse` would move a repeated part of an integrand out of the integral, and `limit` would fix the
signs in it as if the bound symbol stood still. `limit` and `series` would take the node for finite,
and a sum that holds it for non-zero. None of them asks the node, so they are wrapped here, and for
symnef's formulas by cases too. They act as before on an expression that has neither.
"""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any, Self, TypeVar, cast

from sympy import (
    Atom,
    Basic,
    Dummy,
    Expr,
    Function,
    Limit,
    Piecewise,
    PoleError,
    Symbol,
    ordered,
    sympify,
)
from sympy.printing.printer import Printer
from sympy.simplify import cse_main

from symnef.exact.operands import substituted
from symnef.functions import cases
from symnef.functions.case_expansions import (
    approaching,
    limit_by_cases,
    moves_by_cases,
    require_cases_near,
    series_by_cases,
)
from symnef.functions.series_limits import limit_by_series
from symnef.functions.singularities import require_regular

_Node = TypeVar("_Node", bound=Basic)


class Binder(Expr):
    """A node whose arguments hold a bound symbol."""

    def _converges(self) -> bool:
        """Whether the node is shown to have a finite value."""
        return False


class bound_piecewise(Function):
    """A `Piecewise` inside a `Binder`. sympy would fold a real one out, bound symbol and all."""

    def _eval_derivative(self, s: Expr) -> Any:
        return None

    def _sympystr(self, printer: Printer) -> str:
        return printer._print(Piecewise(*self.args, evaluate=False))

    _pretty = _sympyrepr = _sympystr

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        text = self._sympystr(printer)
        return text if exp is None else rf"\left({text}\right)^{{{exp}}}"


class bound_cases(bound_piecewise):
    """The same for symnef's own class."""


def with_bound_cases(expression: Any) -> Expr:
    """The same with each `Piecewise` fit to stand inside a `Binder`."""
    return expression.replace(cases.Piecewise, bound_cases).replace(Piecewise, bound_piecewise)


def with_open_cases(expression: Any) -> Expr:
    """The same with each `Piecewise` restored."""
    return expression.replace(bound_cases, cases.Piecewise).replace(bound_piecewise, Piecewise)


class _Hidden(Atom):
    node: Expr

    def __new__(cls, node: Expr) -> Self:
        hidden = Atom.__new__(cls)
        hidden.node = node
        return hidden

    def _hashable_content(self) -> tuple[Expr, ...]:
        return (self.node,)


class _Sealed(Expr):
    """A hidden node and its free symbols, whose names `cse` must avoid."""

    is_commutative = True


def _sealed(node: Expr) -> Expr:
    return _Sealed(_Hidden(node), *ordered(node.free_symbols))


def _swapped(expression: Basic, kind: type[_Node], swap: Callable[[_Node], Basic]) -> Basic:
    if not isinstance(expression, Basic):
        return expression
    return substituted(expression, {x: swap(x) for x in expression.atoms(kind)})


_first, _last = cse_main.preprocess_for_cse, cse_main.postprocess_for_cse
_sympy_limit, _sympy_series, _sympy_nseries = Limit.doit, Expr.series, Expr.nseries


@wraps(_first)
def _seal(expr: Basic, optimizations: object) -> Basic:
    return _swapped(_first(expr, optimizations), Binder, _sealed)


@wraps(_last)
def _unseal(expr: Basic, optimizations: object) -> Basic:
    return _last(_swapped(expr, _Sealed, lambda x: cast(_Hidden, x.args[0]).node), optimizations)


@wraps(_sympy_limit)
def _limit(self: Any, **hints: object) -> Expr:
    expression, z, point, side = self.args
    approach = approaching(point, 1 if side.name == "+" else -1)
    if point.has(cases.Piecewise):
        return self
    if side.name == "+-":
        return _sympy_limit(self, **hints)  # which takes two sides one by one
    if moves_by_cases(expression, z):
        return limit_by_cases(self, approach, **hints)
    if not (expression.has(Binder) and z in expression.free_symbols):
        return _sympy_limit(self, **hints)
    expression = expression.subs(z, approach(x := Dummy("x", positive=True)))
    if not expression.has(Binder):
        value = _sympy_limit(Limit(expression, x, 0), **hints)
        return self if value.has(x) else value
    try:
        value = limit_by_series(expression, x, Binder, _doubtful(expression, x))
    except PoleError:
        # The series of sin(node) asks for a limit in a dummy, and would go on without one.
        if z.is_Dummy:
            raise
        return self
    return self if value is None or value.has(x) else value


def _fixed(node: Basic, x: Basic) -> set[Binder]:
    """The outermost binders that do not move with x."""
    if isinstance(node, Binder):
        return set() if x in node.free_symbols else {node}
    return set().union(*(_fixed(part, x) for part in node.args))


def _doubtful(expression: Expr, x: Basic) -> set[Binder]:
    return {node for node in _fixed(expression, x) if not node._converges()}


def _guarded(expand: Callable[..., Expr]) -> Callable[..., Expr]:
    """sympy moves each expansion to x = 0+, and calls it again there."""
    parameters = signature(expand)

    @wraps(expand)
    def guarded(self: Expr, *args: Any, **options: object) -> Expr:
        if self.has(Binder, cases.Piecewise):
            given = parameters.bind(self, *args, **options).arguments
            x, is_right = given.get("x"), given.get("dir", "+") == "+" and given.get("cdir") != -1
            far = sympify(given.get("x0") or 0)
            if far.is_infinite and x:
                require_cases_near(self, x, far)  # sympy would catch the error, and guess
            if (
                isinstance(x, Symbol)
                and x in self.free_symbols
                and is_right
                and not given.get("x0")
            ):
                if moves_by_cases(self, x):
                    return series_by_cases(self, x, lambda case: guarded(case, *args, **options))
                require_regular(self, x, Binder)
                if expand is _sympy_series and (doubtful := _doubtful(self, x)):
                    raise PoleError(f"{next(ordered(doubtful))} is not shown to converge")
        return expand(self, *args, **options)

    return guarded


cse_main.preprocess_for_cse, cse_main.postprocess_for_cse = _seal, _unseal
Limit.doit, Expr.series, Expr.nseries = _limit, _guarded(_sympy_series), _guarded(_sympy_nseries)
