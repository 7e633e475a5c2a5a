"""A sympy expression in one real variable as a function on balls, fit for `acb.integral`.

With `analytic`, the function gives NaN unless it is analytic on the ball. It gives NaN too for
whatever `ball_table` does not list, so a finite ball is always right.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import add, mul
from typing import TypeVar

import sympy
from flint import acb, arb
from sympy import Add, Expr, Mul, Pow, floor, gamma

from symnef.exact.ball_table import FUNCTIONS, NAN, ball_power, complex_ball
from symnef.exact.choices import choice, with_choices
from symnef.exact.operands import operands, rewritten

BallFunction = Callable[[acb, bool], acb]

_Case = TypeVar("_Case")

_SAMPLES = 17
_MOST_PIECES = 2000
_LEAST_TOLERANCE = arb((1, -(2**40)))  # Arb takes no error to be below 0, not even 0
# `tails` knows how the functions on the right grow.
_DEFINITIONS: dict[type, Callable[..., Expr]] = {
    sympy.sech: lambda a: 1 / sympy.cosh(a),
    sympy.factorial: lambda a: gamma(a + 1),
    sympy.binomial: lambda a, b: gamma(a + 1) / (gamma(b + 1) * gamma(a - b + 1)),
}


def elementary(node: Expr) -> Expr:
    """The expression with `choice` for its cases, and in fewer functions."""
    return rewritten(
        with_choices(node),
        lambda x: x.func in _DEFINITIONS and not x.is_number,
        lambda x: _DEFINITIONS[x.func](*operands(x)),
    )


def is_integrable(node: Expr) -> bool:
    """Whether each function in an `elementary` expression is listed, and analytic in pieces."""
    if node.is_Symbol or node.is_number:
        return True
    known = isinstance(node, Add | Mul | Pow) or node.func in (choice, floor)
    known = known or (node.func in FUNCTIONS and FUNCTIONS[node.func].is_analytic is not None)
    return known and all(map(is_integrable, operands(node)))


def compiled(node: Expr) -> BallFunction:
    """An `elementary` expression as a function of its one symbol, at the working precision."""
    if node.is_number:
        value = complex_ball(node)
        return lambda z, analytic: value
    if node.is_Symbol:
        return lambda z, analytic: z
    if not (isinstance(node, Add | Mul | Pow) or node.func in (choice, *FUNCTIONS)):
        return lambda z, analytic: NAN
    first, *rest = parts = [compiled(argument) for argument in operands(node)]
    if isinstance(node, Add | Mul):
        operation = add if isinstance(node, Add) else mul
        return lambda z, analytic: reduce(operation, [part(z, analytic) for part in parts])
    if isinstance(node, Pow):
        return lambda z, analytic: ball_power(first(z, analytic), rest[0](z, analytic), analytic)
    if node.func == choice:
        return lambda z, analytic: _chosen(first(acb(z.real), False), rest, z, analytic)
    rule = FUNCTIONS[node.func]
    if node.func is floor:  # where it is constant on the real line, that constant is analytic
        return lambda z, analytic: _step(rule(first(acb(z.real), False)), analytic)
    return lambda z, analytic: rule(*[part(z, analytic) for part in parts], analytic=analytic)


def _step(value: acb, analytic: bool) -> acb:
    return NAN if analytic and not value.is_exact() else value


def possible(selector: acb, cases: Sequence[_Case]) -> list[_Case]:
    """Those of the three cases of a `choice` that may hold; none if the selector is not real."""
    if not (selector.imag.is_zero() and selector.is_finite()):
        return []
    s = selector.real
    return [case for case, out in zip(cases, (s >= 0, 0 not in s, s <= 0), strict=True) if not out]


def _chosen(selector: acb, cases: list[BallFunction], z: acb, analytic: bool) -> acb:
    cases = possible(selector, cases)
    if not cases or (analytic and len(cases) > 1):
        return NAN
    return reduce(acb.union, [case(z, analytic) for case in cases])


def is_bounded(function: BallFunction, end: int) -> bool:
    """Whether the function is shown to be bounded from 0 to `end`."""
    pieces = [(arb(0), arb(end))]
    for _ in range(_MOST_PIECES):
        low, high = pieces.pop()
        if not function(acb(low.union(high)), False).is_finite():
            middle = ((low + high) / 2).mid()
            pieces += [(middle, high), (low, middle)]
        if not pieces:
            return True
    return False


def integral(
    functions: list[BallFunction], start: int, end: int, tolerance: arb, bits: int, most: int
) -> tuple[acb, int]:
    """A ball around the integral of the functions' sum, and the evaluations used, about `most`.

    It aims for the larger of `tolerance` and 2^-bits of the functions' size.
    """
    used, raised = 0, []

    def total(z: acb, analytic: bool) -> acb:
        nonlocal used
        try:
            used += 1
            return (
                acb() if raised else sum((function(z, analytic) for function in functions), acb())
            )
        except BaseException as error:  # python-flint would turn Ctrl-C into a SystemError
            raised.append(error)
            return acb()

    # Arb finds the size by itself only where a piece's ball excludes 0, which can take long.
    points = (acb(start + arb(end - start) * n / _SAMPLES) for n in range(1, _SAMPLES))
    samples = (function(z, False) for z in points for function in functions)
    relative = arb(2) ** -bits
    sizes = [(x.abs_lower() * relative).lower() for x in samples if x.is_finite()]
    limits = {"eval_limit": most, "depth_limit": most, "use_heap": True}
    tolerance = max([tolerance, _LEAST_TOLERANCE, *sizes])
    value = acb.integral(total, start, end, rel_tol=relative, abs_tol=tolerance, **limits)
    if raised:
        raise raised[0]
    return value, used
