"""A derivative of an expectation, which waits for a point at which a formula is shown to hold."""

from __future__ import annotations

from typing import Any

from sympy import Basic, Derivative, Expr, Integral, PoleError, S, Subs, Sum, Tuple, ordered
from sympy.core.function import AppliedUndef
from sympy.core.parameters import global_parameters

from symnef.exact.cases import choice, with_choices
from symnef.exact.inputs import variable
from symnef.families.expectation_node import OverLaw, expectation
from symnef.families.germs import germ
from symnef.families.neighbourhoods import moving_symbol
from symnef.functions.base import argument


def derivative_of(node: Any, s: Any) -> Any:
    """The derivative of an expectation in one of its symbols."""
    symbols = Tuple(*ordered(node.free_symbols))
    return expectation_derivative(node, symbols, Tuple(*(int(x == s) for x in symbols)), symbols)


class expectation_derivative(OverLaw):
    """(function, symbols, orders, values): differentiated so often in each symbol, at the values.

    All the symbols of the function are bound.

    >>> from sympy import exp
    >>> from sympy.abc import t, y
    >>> from symnef import Gamma
    >>> slope = Gamma(1).expectation(exp(t * y), y, 1).diff(t)
    >>> slope, slope.subs(t, 0)
    (Derivative(expectation(Gamma(1), exp(t*y), y, 1), t), 1)
    """

    args: tuple[Any, ...]  # pyright: ignore[reportIncompatibleMethodOverride]

    def __new__(cls, function: Any, symbols: Any, orders: Any, values: Any, **options: Any) -> Any:
        symbols = Tuple(*(variable(s, "a bound symbol") for s in symbols))
        node = Expr.__new__(cls, function, symbols, orders, Tuple(*map(argument, values)))
        if not options.get("evaluate", global_parameters.evaluate):
            return node
        return node if (value := node._formula(node.args[3])) is None else value

    def _formula(self, centres: Any) -> Any:
        """An expression that holds while the values are at or near the `centres`, or None."""
        function, *columns = self.args
        given, point, orders, values = {}, {}, {}, {}
        for symbol, order, value, centre in zip(*columns, centres, strict=True):
            given[symbol] = value
            if order or value != centre:
                s = given[symbol] = moving_symbol(centre)
                point[s], orders[s], values[s] = centre, int(order), value
        function = function.subs(given, simultaneous=True)
        if not isinstance(function, expectation):
            if function.has(Integral, Sum):  # sympy would differentiate under it, unchecked
                return None
            return function.diff(*orders.items()).subs(values)
        if (found := germ(function, point, orders)) is None:
            return None
        for s in (s for s, order in orders.items() for _ in range(order)):
            found = found.diff(s)
        return found.value(values)

    @property
    def free_symbols(self) -> set[Any]:
        return self.args[3].free_symbols

    def doit(self, **hints: Any) -> Any:
        function, symbols, orders, values = self.args
        if hints.get("deep", True):
            values = values.doit(**hints)
            # In a finite sum, sympy would differentiate a jump to 0.
            if not any(with_choices(x.parts[1]).has(choice) for x in function.atoms(expectation)):
                function = function.doit(**hints)
        value = self.func(function, symbols, orders, values)
        return value if isinstance(value, expectation_derivative) else value.doit(**hints)

    def _eval_subs(self, old: Any, new: Any) -> Any:
        function, symbols, orders, values = self.args
        values = values._subs(old, new)
        if (isinstance(old, AppliedUndef) or not isinstance(old, Expr)) and function.has(old):
            # The formula's symbols are free, so they stay apart from the bound ones.
            written = old.free_symbols if isinstance(old, Basic) else set()
            bound = {s: s.as_dummy() for s in symbols if s not in written}
            function = function.xreplace(bound)._subs(old, new)
            extra = [*ordered(function.free_symbols - {*symbols.xreplace(bound)})]
            symbols, values = symbols.xreplace(bound) + Tuple(*extra), values + Tuple(*extra)
            orders += Tuple(*[0] * len(extra))
        args = function, symbols, orders, values
        return self if args == self.args else self.func(*args)

    def _xreplace(self, rule: Any) -> Any:
        if self in rule:
            return rule[self], True
        values, changed = self.args[3]._xreplace(rule)
        function, symbols, orders, _ = self.args
        return (self.func(function, symbols, orders, values) if changed else self), changed

    def _eval_derivative(self, s: Any) -> Any:
        function, symbols, orders, values = self.args
        total = S.Zero
        for slot, value in enumerate(values):
            if s in value.free_symbols:
                raised = Tuple(*(n + int(j == slot) for j, n in enumerate(orders)))
                total += value.diff(s) * self.func(function, symbols, raised, values)
        return total

    def _eval_evalf(self, prec: int) -> Any:
        return self._evaluated_float(prec)

    def _eval_nseries(self, x: Any, n: Any, logx: Any, cdir: Any = 0) -> Any:
        values = self.args[3]
        continuous = all(value.is_polynomial(x) for value in values)
        if not continuous or (formula := self._formula(values.subs(x, 0))) is None:
            raise PoleError(f"{self} is not shown to be smooth at {x} = 0")
        return formula.nseries(x, n=n, logx=logx, cdir=cdir)

    def _shown(self) -> Any:
        function, symbols, orders, values = self.args
        counts = [(s, n) for s, n in zip(symbols, orders, strict=True) if n]
        moved = [(s, x) for s, x in zip(symbols, values, strict=True) if s != x]
        derivative = Derivative(function, *counts)
        return Subs(derivative, *zip(*moved, strict=True)) if moved else derivative

    def _sympystr(self, printer: Any) -> str:
        return printer._print(self._shown())

    _pretty = _sympystr

    def _latex(self, printer: Any) -> str:
        return rf"\left({printer._print(self._shown())}\right)"
