"""A sympy expression in one real variable as a function on balls, fit for `acb.integral`.

With `analytic`, the function gives NaN unless it is analytic on the ball. It gives NaN too for
whatever is not listed here, so a finite ball is always right.
"""

from collections.abc import Callable
from functools import reduce
from operator import add, mul
from typing import Any

import sympy
from flint import acb, arb
from sympy import Function, S, floor, gamma

from symnef.exact.ball_fields import BallField

BallFunction = Callable[[acb, bool], acb]

_SAMPLES = 17
_LEAST_TOLERANCE = arb((1, -(2**40)))  # Arb takes no error to be below 0, not even 0
NAN = acb(arb.nan())
choice: Any = Function("symnef_choice")
"""choice(s, below, at, above) is one of the last three, by the sign of the real number s."""


def _choose(condition: Any, yes: Any, no: Any) -> Any:
    if condition.is_Relational:
        cases = (yes if condition.func(sign, 0) else no for sign in (-1, 0, 1))
        return choice(elementary(condition.lhs - condition.rhs), *cases)
    if isinstance(condition, sympy.And):
        return reduce(lambda rest, part: _choose(part, rest, no), condition.args, yes)
    if isinstance(condition, sympy.Or):
        return reduce(lambda rest, part: _choose(part, yes, rest), condition.args, no)
    return yes if condition is S.true else S.NaN


_DEFINITIONS: dict[Any, Callable[..., Any]] = {
    sympy.Abs: lambda a: choice(a, -a, 0, a),
    sympy.sign: lambda a: choice(a, -1, 0, 1),
    sympy.Heaviside: lambda a, at: choice(a, 0, at, 1),
    sympy.KroneckerDelta: lambda a, b, *_: choice(a - b, 0, 1, 0),
    sympy.Max: lambda *values: reduce(lambda a, b: choice(a - b, b, a, a), values),
    sympy.Min: lambda *values: reduce(lambda a, b: choice(a - b, a, a, b), values),
    sympy.ceiling: lambda a: -floor(-a),
    sympy.frac: lambda a: a - floor(a),
    sympy.Mod: lambda a, b: a - b * floor(a / b),
    sympy.sech: lambda a: 1 / sympy.cosh(a),
    sympy.factorial: lambda a: gamma(a + 1),
    sympy.binomial: lambda a, b: gamma(a + 1) / (gamma(b + 1) * gamma(a - b + 1)),
}


def elementary(node: Any) -> Any:
    """The expression with `choice` for its cases, and in fewer functions."""
    if node.is_Atom or node.is_number:
        return node
    if isinstance(node, sympy.Piecewise):
        pieces = reversed(node.args)
        return reduce(lambda no, x: _choose(x.args[1], elementary(x.args[0]), no), pieces, S.NaN)
    if node.func in _DEFINITIONS or node.func in FUNCTIONS or node.is_Add or node.is_Mul:
        return (_DEFINITIONS.get(node.func) or node.func)(*map(elementary, node.args))
    return elementary(node.base) ** elementary(node.exp) if node.is_Pow else node


def power(base: acb, exponent: acb, analytic: bool = False) -> acb:
    """The principal power, which is finite around 0 for a positive exponent."""
    if exponent.is_exact() and exponent.imag.is_zero() and exponent.real.is_integer():
        return base**exponent
    if 0 in base and not analytic and exponent.imag.is_zero() and exponent.real > 0:
        side = arb(0, base.abs_upper() ** exponent.real)
        return acb(side, side)
    return base.pow(exponent, analytic=analytic)


def _meromorphic(method: Callable[[acb], acb]) -> BallFunction:
    return lambda z, analytic: method(z)


def _cut_beyond_i(method: Callable[[acb], acb]) -> BallFunction:
    return lambda z, analytic: NAN if 0 in z.real and not abs(z.imag) < 1 else method(z)


FUNCTIONS: dict[Any, BallFunction] = {
    sympy.log: lambda z, analytic: z.log(analytic=analytic),
    sympy.loggamma: lambda z, analytic: z.lgamma() if z.real > 0 else NAN,
    sympy.atan: _cut_beyond_i(acb.atan),
    floor: lambda z, analytic: acb(z.real.floor()) if z.imag.is_zero() else NAN,
    **{
        getattr(sympy, name): _meromorphic(getattr(acb, name))
        for name in ("exp", "sin", "cos", "sinh", "cosh", "tanh", "erf", "erfc", "gamma")
    },
}


def constant(number: Any) -> acb:
    """A ball around a number, or NaN."""
    if number.has(sympy.Integral, sympy.Sum, sympy.Product):  # sympy only estimates their error
        return NAN
    try:
        return BallField().convert(number)
    except (ArithmeticError, TypeError, ValueError):
        return NAN


def compiled(node: Any) -> BallFunction:
    """An `elementary` expression as a function of its one symbol, at the working precision."""
    if node.is_Symbol:
        return lambda z, analytic: z
    if node.is_number:
        value = constant(node)
        return lambda z, analytic: value
    if not (node.is_Add or node.is_Mul or node.is_Pow or node.func in (choice, *FUNCTIONS)):
        return lambda z, analytic: NAN
    first, *rest = parts = [compiled(argument) for argument in node.args]
    if node.is_Add or node.is_Mul:
        operation = add if node.is_Add else mul
        return lambda z, analytic: reduce(operation, [part(z, analytic) for part in parts])
    if node.is_Pow:
        return lambda z, analytic: power(first(z, analytic), rest[0](z, analytic), analytic)
    if node.func == choice:
        return lambda z, analytic: _chosen(first(acb(z.real), False), rest, z, analytic)
    function = FUNCTIONS[node.func]
    if node.func is floor:  # where it is constant on the real line, that constant is analytic
        return lambda z, analytic: _step(function(first(acb(z.real), False), False), analytic)
    return lambda z, analytic: _finite(function, first(z, analytic), analytic)


def _finite(function: BallFunction, z: acb, analytic: bool) -> acb:
    """Arb bounds sin(NaN) by 1, which would hide a singularity."""
    return function(z, analytic) if z.is_finite() else NAN


def _step(value: acb, analytic: bool) -> acb:
    return NAN if analytic and not value.is_exact() else value


def possible(selector: acb, cases: Any) -> list[Any]:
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
