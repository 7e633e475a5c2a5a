"""Derivatives of a formula in its slots: the arguments, and the parameters of a family."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, cast

from sympy import Basic, Dummy, Expr, Tuple

from symnef.exact.fields import Field
from symnef.functions.expansions import is_finite

Orders = Sequence[int]
"""How often a function is differentiated in each of its `slots`."""


def slots(args: Iterable[Basic]) -> list[Expr]:
    """The arguments, with a family's parameters in the place of the family."""
    return [slot for x in args for slot in ([x] if isinstance(x, Expr) else slots(x.args))]


def _filled(args: Iterable[Basic], values: Iterator[Expr]) -> list[Basic]:
    return [next(values) if isinstance(x, Expr) else x.func(*_filled(x.args, values)) for x in args]


def opened(
    orders: Orders, args: Sequence[Basic]
) -> tuple[list[Basic], list[tuple[Expr, int]], dict[Expr, Expr]]:
    """The arguments with a symbol of its own in each moving slot; their orders and values."""
    given, points = slots(args), []
    for slot, (x, n) in enumerate(zip(given, orders, strict=True)):
        others = Tuple(*given[:slot], *given[slot + 1 :])
        points.append(Dummy("xi") if n and (not x.is_Symbol or others.has(x)) else x)
    moved = {point: x for point, x in zip(points, given, strict=True) if point != x}
    counts = [(x, n) for x, n in zip(points, orders, strict=True) if n]
    return _filled(args, iter(points)), counts, moved


def differentiated(
    formula: Callable[..., Expr | None], orders: Orders, args: Sequence[Basic]
) -> Expr | None:
    """A derivative of `formula` at `args`, so often in each slot; None if it gives None."""
    inner, counts, moved = opened(orders, args)
    value = formula(*inner)
    return None if value is None else derivative(value, counts).subs(cast(Any, moved))


def derivative(value: Expr, counts: Sequence[tuple[Expr, int]]) -> Expr:
    """As `diff`. sympy takes minutes over a long rational function, so that goes to FLINT."""
    symbols = [symbol for symbol, _ in counts]
    constant, rest = value.as_independent(*symbols, as_Add=False)
    if not (is_finite(value) and rest.is_rational_function(*symbols)):
        return value.diff(*counts)
    field = Field([rest, *symbols])
    if any(x.has(*symbols) and not x.is_Symbol for x in field.generators):
        return value.diff(*counts)
    found = field.convert(rest)
    for symbol, count in counts:
        place = field.generators.index(symbol)
        for _ in range(count):
            found = found.derivative(place)
    return constant * field.express(found)
