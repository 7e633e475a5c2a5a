"""An expectation that does not reduce, and its derivatives, as sympy objects.

A derivative waits for a point at which a formula is shown to hold.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from flint import acb, ctx
from sympy import (
    Add,
    Basic,
    Derivative,
    Dummy,
    Expr,
    Integral,
    Order,
    PoleError,
    S,
    Subs,
    Sum,
    Symbol,
    Tuple,
    factorial,
    ordered,
)
from sympy.core.function import AppliedUndef
from sympy.core.parameters import global_parameters
from sympy.printing.printer import Printer

from symnef.exact.ball_table import NAN
from symnef.exact.choices import choice, with_choices
from symnef.exact.inputs import Given, variable
from symnef.exact.operands import substituted
from symnef.families.asked_forms import closed_form
from symnef.families.dirac_deltas import sifted
from symnef.families.expectation_rules import reduced
from symnef.families.germs import Combination, Parts, germ
from symnef.families.integration import integrate_numerically
from symnef.families.natural_family import NaturalFamily
from symnef.families.neighbourhoods import moving_symbol
from symnef.families.supports import require_covering
from symnef.families.weighted_sums import finite_sum, over_support
from symnef.functions.binders import Binder, with_bound_cases, with_open_cases
from symnef.functions.exact_nodes import ExactNode, argument, done_arguments

# A search for the sign of a number that holds an expectation stops at this precision.
_MAX_INNER_BITS = 1024
_MAX_LEADING_ORDER = 8


class OverLaw(ExactNode, Binder):
    """What an expectation and its derivatives share."""

    is_commutative = True

    @property
    def is_number(self: Any) -> bool:
        return not self.free_symbols and not self.atoms(AppliedUndef)

    def series(self: Any, *args: Any, **options: object) -> Expr:
        """As in sympy, but the node stays as it is where it is not shown to be smooth."""
        try:
            return Expr.series(self, *args, **options)
        except PoleError:
            return self

    def _eval_as_leading_term(self: Any, x: Expr, logx: Expr | None, cdir: int) -> Expr:
        for n in range(1, _MAX_LEADING_ORDER + 1):
            if (terms := self._eval_nseries(x, n, logx, cdir).removeO()) != 0:
                # sympy takes whatever does not cancel for non-zero, and so would an expectation.
                if terms.atoms(OverLaw):
                    break
                return terms.as_leading_term(x, logx=logx, cdir=cdir)
        raise PoleError(f"the leading term of {self} at {x} = 0 has no closed form")

    def _enclosure(self) -> acb:
        return NAN if ctx.prec > _MAX_INNER_BITS else super()._enclosure()

    def _converges(self) -> bool:
        # As everywhere in sympy, an undefined function stands for one that has a value.
        return self.has(AppliedUndef) or (self.is_number and self._eval_evalf(1) is not None)


class expectation(OverLaw):
    """The expectation of an expression over y, in the law of mean mu. The symbol y is bound.

    >>> from sympy.abc import k, mu, y
    >>> from symnef import Poisson
    >>> moment = expectation(Poisson(), y**k, y, mu)
    >>> moment.subs(y, 7).subs(k, 2)
    mu**2 + mu
    """

    args: tuple[Any, ...]  # pyright: ignore[reportIncompatibleMethodOverride]

    def __new__(
        cls, family: NaturalFamily, integrand: Given, y: object, mu: Given, **options: object
    ) -> Any:
        args = family, argument(integrand), variable(y, "y"), argument(mu)
        if options.get("evaluate", global_parameters.evaluate):
            require_covering(family, *args[2:])
            _, integrand, y, mu = args = _opened(*args)
            if (value := reduced(*args)) is not None:
                return value
            if (terms := sifted(*args)) is not None:
                return _total(terms)
            args = family, with_bound_cases(integrand), y, mu
        return Expr.__new__(cls, *args)

    @property
    def parts(self) -> Parts:
        """The family, the integrand, y and the mean: `args`, with each `Piecewise` restored."""
        return _opened(*self.args)

    @property
    def bound_symbols(self) -> list[Expr]:
        return [self.args[2]]

    @property
    def free_symbols(self) -> set[Basic]:
        family, integrand, y, mu = self.args
        return (integrand.free_symbols - {y}) | family.free_symbols | mu.free_symbols

    def doit(self, **hints: object) -> Expr:
        value = self.func(*done_arguments(self, hints))
        if not isinstance(value, expectation):
            return value
        if (total := finite_sum(*value.parts)) is not None:
            return total
        return closed_form(value) if hints.get("closed_forms", True) else value

    def _converges(self) -> bool:
        return germ(self.parts, {}, {}) is not None or super()._converges()

    def _renamed(self) -> expectation:
        """The same with a new bound variable, which nothing that is put in can contain."""
        family, integrand, y, mu = self.args
        fresh = Dummy(y.name, **y.assumptions0)
        return expectation(family, integrand.xreplace({y: fresh}), fresh, mu, evaluate=False)

    def _eval_subs(self, old: Basic, new: Basic) -> Expr:
        family, integrand, y, mu = self.args
        if isinstance(old, AppliedUndef) and y in old.free_symbols:  # g(y) is given a formula
            integrand = integrand._subs(old, new)
        elif not (isinstance(old, Expr) and y in old.free_symbols):
            if isinstance(new, Expr) and y in new.free_symbols and integrand.has(old):
                _, integrand, y, _ = self._renamed().args
            integrand = integrand._subs(old, new)
        args = family._subs(old, new), integrand, y, mu._subs(old, new)
        return self if args == self.args else self.func(*args)

    def _xreplace(self, rule: Any) -> Any:
        """Simultaneous `subs` ends here. Only a plain renaming may touch the bound variable."""
        _, integrand, y, _ = self.args
        images = [S(rule[s]) for s in integrand.free_symbols - {y} if s in rule]
        image = S(rule[y]) if y in rule else y
        clash = not image.is_Symbol or any(image in x.free_symbols for x in images)
        clash = clash or (image != y and image in integrand.free_symbols)
        clash = clash or image.assumptions0 != y.assumptions0
        # Nor may a formula in it be given a name, as `integrate` would do to exp(t*y).
        formulas = (x for x in integrand.atoms(Expr) - integrand.atoms(AppliedUndef) if x.args)
        named = (x for x in formulas if x in rule and y in x.free_symbols)
        clash = clash or any(y not in S(rule[x]).free_symbols for x in named)
        node = self._renamed() if clash and self not in rule else self
        return Expr._xreplace(node, rule)

    def _eval_derivative(self, s: Expr) -> Expr:
        if s not in self.free_symbols:
            return S.Zero
        symbols = Tuple(*ordered(self.free_symbols))
        return expectation_derivative(
            self, symbols, Tuple(*(int(x == s) for x in symbols)), symbols
        )

    def _eval_evalf(self, prec: int) -> Expr | None:
        value = self._evaluated_float(prec)
        return (
            integrate_numerically(prec, *self.parts) if value is None and self.is_number else value
        )

    def _eval_nseries(self, x: Expr, n: int, logx: Expr | None, cdir: int = 0) -> Expr:
        if x not in self.free_symbols:
            return self
        s, count = Dummy("s", real=True), max(0, int(S(n).ceiling()))
        node = self.subs(x, s)
        point: dict[Expr, Expr] = {s: S.Zero}
        if not isinstance(node, expectation):
            return node.subs(s, x).nseries(x, n=n, logx=logx, cdir=cdir)
        if (found := germ(node.parts, point, {s: count})) is None:
            raise PoleError(f"{self} is not shown to be smooth at {x} = 0")
        terms = []
        for j in range(count):
            found = found.diff(s) if j else found
            terms.append(_without_zeros(_total(found.terms(point))) * x**j / factorial(j))
        return Add(*terms) + Order(x**count, x)

    def _eval_rewrite(self, rule: Any, args: Any, **hints: object) -> Any:
        return over_support(*_opened(*args)) if rule in (Integral, Sum) else None

    def _latex(self, printer: Printer) -> str:
        _, integrand, y, mu = map(printer._print, self.args)
        return rf"\mathbb{{E}}_{{{y} \sim \widetilde{{\rho}}_{{{mu}}}}}\left[{integrand}\right]"


class expectation_derivative(OverLaw):
    """(function, symbols, orders, values): differentiated so often in each symbol, at the values.

    All the symbols of the function are bound.

    >>> from sympy import exp
    >>> from sympy.abc import t, y
    >>> from symnef import Gamma
    >>> slope = expectation(Gamma(1), exp(t * y), y, 1).diff(t)
    >>> slope, slope.subs(t, 0)
    (Derivative(expectation(Gamma(1), exp(t*y), y, 1), t), 1)
    """

    args: tuple[Any, ...]  # pyright: ignore[reportIncompatibleMethodOverride]

    def __new__(
        cls,
        function: Expr,
        symbols: Iterable[object],
        orders: Tuple,
        values: Iterable[object],
        **options: object,
    ) -> Any:
        symbols = Tuple(*(variable(s, "a bound symbol") for s in symbols))
        node = Expr.__new__(cls, function, symbols, orders, Tuple(*map(argument, values)))
        if not options.get("evaluate", global_parameters.evaluate):
            return node
        return node if (value := node._formula(node.args[3])) is None else value

    def _formula(self, centres: Any) -> Expr | None:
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
        if (found := germ(function.parts, point, orders)) is None:
            return None
        for s in (s for s, order in orders.items() for _ in range(order)):
            found = found.diff(s)
        return _total(found.terms(values))

    @property
    def free_symbols(self) -> set[Basic]:
        return self.args[3].free_symbols

    def doit(self, **hints: object) -> Expr:
        function, symbols, orders, values = self.args
        if hints.get("deep", True):
            values = values.doit(**hints)
            # In a finite sum, sympy would differentiate a jump to 0.
            if not any(with_choices(x.parts[1]).has(choice) for x in function.atoms(expectation)):
                function = function.doit(**hints)
        value = self.func(function, symbols, orders, values)
        return value if isinstance(value, expectation_derivative) else value.doit(**hints)

    def _eval_subs(self, old: Basic, new: Basic) -> Expr:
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

    def _eval_derivative(self, s: Expr) -> Expr:
        function, symbols, orders, values = self.args
        total = S.Zero
        for slot, value in enumerate(values):
            if s in value.free_symbols:
                raised = Tuple(*(n + int(j == slot) for j, n in enumerate(orders)))
                total += value.diff(s) * self.func(function, symbols, raised, values)
        return total

    def _eval_evalf(self, prec: int) -> Expr | None:
        return self._evaluated_float(prec)

    def _eval_nseries(self, x: Expr, n: int, logx: Expr | None, cdir: int = 0) -> Expr:
        values = self.args[3]
        continuous = all(value.is_polynomial(x) for value in values)
        if not continuous or (formula := self._formula(values.subs(x, 0))) is None:
            raise PoleError(f"{self} is not shown to be smooth at {x} = 0")
        return formula.nseries(x, n=n, logx=logx, cdir=cdir)

    def _shown(self) -> Expr:
        function, symbols, orders, values = self.args
        counts = [(s, n) for s, n in zip(symbols, orders, strict=True) if n]
        moved = [(s, x) for s, x in zip(symbols, values, strict=True) if s != x]
        derivative = Derivative(function, *counts)
        return Subs(derivative, *zip(*moved, strict=True)) if moved else derivative

    def _sympystr(self, printer: Printer) -> str:
        return printer._print(self._shown())

    _pretty = _sympystr

    def _latex(self, printer: Printer) -> str:
        return rf"\left({printer._print(self._shown())}\right)"


def _total(terms: Combination) -> Expr:
    rest, expectations = terms
    return Add(rest, *(expectation(*parts) for parts in expectations))


def _opened(family: NaturalFamily, integrand: Expr, y: Symbol, mu: Expr) -> Parts:
    return Parts(family, with_open_cases(integrand), y, mu)


def _without_zeros(coefficient: Expr) -> Expr:
    """Adds up each finite support, and drops each expectation that is shown to be 0."""
    coefficient = substituted(
        coefficient, {x: x.doit(deep=False) for x in coefficient.atoms(expectation) if x.is_number}
    )
    held = (x for x in coefficient.atoms(expectation) if x.is_number)
    return substituted(coefficient, {x: S.Zero for x in held if x._eval_evalf(1) is S.Zero})
