"""A derivative with no formula that holds at every degree and every point.

sympy's `Derivative` cannot go through `lambdify` or `evalf`, and `cse` would take the function out
of it. This node holds the function's arguments themselves.
"""

from typing import Any

from sympy import Basic, Derivative, Expr, S, Subs, Tuple
from sympy.core.symbol import Str
from sympy.printing.pretty.stringpict import prettyForm
from sympy.printing.printer import Printer

from symnef.exact.ball_fields import strict_float
from symnef.functions.array_fields import ArrayField
from symnef.functions.exact_nodes import ExactFunction, done_arguments
from symnef.functions.float_balls import FloatBalls
from symnef.functions.node_printing import pretty_factor, raised
from symnef.functions.slots import Orders, opened, slots


class Differentiable(ExactFunction):
    """A function whose derivative, where it has no closed form, is a `partial`."""

    def _slots(self) -> list[Expr]:
        return slots(self.args)

    def _closed_derivative(self, slot: int) -> Expr | None:
        """The derivative in one of the `slots`, or None if it has no closed form."""
        return None

    def _eval_derivative(self, s: Expr) -> Expr:
        total = S.Zero
        for slot, x in enumerate(self._slots()):
            if s in x.free_symbols:
                closed = self._closed_derivative(slot)
                total += x.diff(s) * (first_partial(self, slot) if closed is None else closed)
        return total


def first_partial(node: ExactFunction, slot: int) -> Expr:
    """The derivative of a function, or of a `partial`, in one of its `slots`."""
    if isinstance(node, partial):
        name, orders, *args = node.args
    else:
        name, orders, args = Str(node.func.__name__), [0] * len(slots(node.args)), node.args
    return partial(name, Tuple(*(n + int(j == slot) for j, n in enumerate(orders))), *args)


class partial(Differentiable):
    """partial(name, orders, *args): the named function, differentiated so often in each slot.

    >>> from sympy.abc import k, v
    >>> from symnef.functions import a
    >>> a(k, v).diff(v), a(k, v).diff(v).subs({k: 2, v: 5})
    (Derivative(a(k, v), v), 2)
    """

    is_commutative = True  # sympy would ask the name and the orders
    leading_objects = 3

    @classmethod
    def _value(cls, name: Str, orders: Orders, *args: Any, insist: bool = False) -> Expr | None:
        function = ExactFunction.named[name.name]
        if function.leading_objects and args[0].is_Symbol:  # `cse` has put it for the family
            return None
        inner, counts, _ = opened(orders, args)
        degree = function._degree(*inner)
        if degree is not None and any(degree.has(x) for x, _ in counts):  # it is a whole number
            return None
        return function._partial(orders, args, insist=insist)

    @classmethod
    def eval(cls, *args: Any) -> Any:
        return cls._value(*args)

    def doit(self, **hints: object) -> Expr:
        args = done_arguments(self, hints)
        value = self._value(*args, insist=True)
        return self.func(*args) if value is None else value

    def _written_out(self) -> Expr | None:
        degree = self._degree(*self.args)
        return None if degree is None else self._value(*self.args, insist=True)

    def _eval_expand_multinomial(self, **hints: object) -> Expr:
        formula = self._written_out()
        return self if formula is None else formula

    def _eval_evalf(self, prec: int) -> Expr | None:
        value = self._value(*self.args, insist=True) if self.is_number else None
        return None if value is None else strict_float(value, prec)

    def _eval_subs(self, old: Basic, new: Basic) -> Expr | None:
        name, orders, *args = self.args
        args = [x._subs(old, new) for x in args]
        if len(slots(args)) == len(orders):
            return None
        # The family has lost parameters, as when the top coefficient of V becomes 0.
        own = len(args) - 1
        if any(orders[:-own]):
            return Subs(self, old, new)
        return partial(name, Tuple(*[0] * len(slots(args[:1])), *orders[-own:]), *args)

    @property
    def is_number(self) -> bool:  # pyright: ignore[reportIncompatibleVariableOverride]
        return not self.free_symbols

    @property
    def _function(self) -> ExactFunction:
        name, _, *args = self.args
        return ExactFunction.named[name.name](*args, evaluate=False)

    @classmethod
    def _degree(cls, *args: Any) -> Basic | None:
        return ExactFunction.named[args[0].name]._degree(*args[2:])

    @classmethod
    def _numbers(cls, *args: Any) -> tuple[Expr, ...]:
        return ExactFunction.named[args[0].name]._numbers(*args[2:])

    def _is_regular(self, at_zero: tuple[Any, ...], x: Expr) -> bool:
        return self._function._is_regular(at_zero[2:], x)

    def _slots(self) -> list[Expr]:
        return slots(self.args[2:])

    def _array_symbols(self) -> set[Basic]:
        return self._function._array_symbols()

    def _on_arrays(self, field: ArrayField) -> FloatBalls:
        if (formula := self._written_out()) is not None:
            return field.convert(formula)
        return self._function._derivative_on_arrays(field, self.args[1])

    def normal(self) -> Expr:
        return self.doit(deep=False) if self._function.is_shown_as_formula else self

    def _shown(self) -> Expr:
        if not isinstance(formula := self.normal(), partial):
            return formula
        name, orders, *args = self.args
        inner, counts, moved = opened(orders, args)
        derivative = Derivative(ExactFunction.named[name.name](*inner, evaluate=False), *counts)
        return Subs(derivative, tuple(moved), tuple(moved.values())) if moved else derivative

    def _sympystr(self, printer: Printer) -> str:
        text = printer._print(shown := self._shown())
        is_bare = printer._print_level == 1 or isinstance(shown, Derivative | Subs)
        return text if is_bare else f"({text})"

    def _pretty(self, printer: Printer) -> prettyForm:
        return pretty_factor(printer, self._shown())

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        text = rf"\left({printer._print(self._shown())}\right)"
        return raised(text, exp)
