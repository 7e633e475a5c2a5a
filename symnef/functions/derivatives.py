"""A derivative with no closed form, of a function whose degree is still symbolic.

sympy's `Derivative` cannot go through `lambdify` or `evalf`, and `cse` would take the function out
of it. This node holds the function's arguments themselves.
"""

from collections.abc import Iterator
from typing import Any

from sympy import Derivative, Dummy, Expr, Subs, Tuple
from sympy.core.symbol import Str

from symnef.exact.ball_fields import strict_float
from symnef.functions.base import HELD_DEGREE, ExactFunction, index, slots


def _filled(args: Any, values: Iterator[Any]) -> list[Any]:
    return [next(values) if isinstance(x, Expr) else x.func(*_filled(x.args, values)) for x in args]


def first_partial(node: Any, slot: int) -> Any:
    """The derivative of a function, or of a `partial`, in one of its `slots`."""
    if isinstance(node, partial):
        name, orders, *args = node.args
    else:
        name, orders, args = Str(node.func.__name__), [0] * len(slots(node.args)), node.args
    return partial(name, Tuple(*(n + int(j == slot) for j, n in enumerate(orders))), *args)


class partial(ExactFunction):
    """partial(name, orders, *args): the named function, differentiated so often in each slot.

    >>> from sympy.abc import k, v
    >>> from symnef.functions import a
    >>> a(k, v).diff(v), a(k, v).diff(v).subs({k: 2, v: 5})
    (Derivative(a(k, v), v), 2)
    """

    leading_objects = 3

    @classmethod
    def _opened(cls, name: Any, orders: Any, *args: Any) -> tuple[Any, list[Any], dict[Any, Any]]:
        """The function with a symbol of its own in each moving slot; their orders and values."""
        given, points = slots(args), []
        for slot, (x, n) in enumerate(zip(given, orders, strict=True)):
            others = Tuple(*given[:slot], *given[slot + 1 :])
            points.append(Dummy("xi") if n and (not x.is_Symbol or others.has(x)) else x)
        function = ExactFunction.named[name.name](*_filled(args, iter(points)), evaluate=False)
        moved = {point: x for point, x in zip(points, given, strict=True) if point != x}
        return function, [(x, n) for x, n in zip(points, orders, strict=True) if n], moved

    @classmethod
    def _value(cls, *args: Any) -> Any:
        if len(slots(args[2:])) != len(args[1]):  # `cse` has put a symbol for the family
            return None
        function, counts, moved = cls._opened(*args)
        value = function.func(*function.args)
        return None if value == function else value.diff(*counts).subs(moved)

    @classmethod
    def eval(cls, name: Any, orders: Any, *args: Any) -> Any:  # pyright: ignore
        # As a polynomial does, a high degree waits for a point at which nothing can cancel.
        degree = index(args[ExactFunction.named[name.name].leading_objects])
        if degree is None or (degree > HELD_DEGREE and not all(x.is_Rational for x in slots(args))):
            return None
        return cls._value(name, orders, *args)

    def doit(self, **hints: Any) -> Any:
        args = [x.doit(**hints) for x in self.args] if hints.get("deep", True) else self.args
        value = self._value(*args)
        return self.func(*args) if value is None else value

    def _eval_evalf(self, prec: int) -> Any:
        value = self._value(*self.args) if self.is_number else None
        return None if value is None else strict_float(value, prec)

    @property
    def is_number(self) -> bool:  # pyright: ignore[reportIncompatibleVariableOverride]
        return not self.free_symbols

    def _indices(self) -> set[Any]:
        name, _, *args = self.args
        return args[ExactFunction.named[name.name].leading_objects].free_symbols

    def _slots(self) -> list[Any]:
        return slots(self.args[2:])

    def _shown(self) -> Any:
        function, counts, moved = self._opened(*self.args)
        derivative = Derivative(function, *counts)
        return Subs(derivative, tuple(moved), tuple(moved.values())) if moved else derivative

    def _sympystr(self, printer: Any) -> str:
        return printer._print(self._shown())

    _pretty = _sympystr

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        text = rf"\left({printer._print(self._shown())}\right)"
        return text if exp is None else f"{text}^{{{exp}}}"
