"""Whether sympy's `series` may go on where a function's argument holds an unevaluated node.

sympy takes whatever does not cancel for non-zero, and so for a point at which 1/u, log(u) or
gamma(u) is regular. An unevaluated node cancels with nothing, so that has to be shown first.
"""

from collections import defaultdict

import sympy
from sympy import Add, Expr, Function, PoleError, Pow, S, Symbol

from symnef.exact.ball_table import FUNCTIONS, complex_ball
from symnef.exact.balls import START_BITS
from symnef.exact.precision import working_bits

# The lengths of series that are tried.
ORDERS = (1, 2, 4, 8)
_ENTIRE = (sympy.exp, sympy.sin, sympy.cos, sympy.sinh, sympy.cosh, sympy.erf, sympy.erfc)
_SINGULAR_AT_0 = (Pow, sympy.log, sympy.Abs, sympy.sign)


def require_regular(node: Expr, x: Symbol, kind: type[Expr]) -> None:
    """Raise `PoleError` unless nodes of this kind are shown to hide no singularity at x = 0+."""
    if isinstance(node, kind) or x not in node.free_symbols or not node.has(kind):
        return
    parts = [part for part in node.args if isinstance(part, Expr)]
    for part in parts:
        require_regular(part, x, kind)
    if isinstance(node, Pow):
        is_polynomial = node.exp.is_Integer and node.exp.is_positive
        slots = [] if is_polynomial else [(Pow, node.base), (sympy.exp, node.exp)]
    else:
        slots = [(node.func, part) for part in parts] if isinstance(node, Function) else []
    if len(parts) < len(node.args) or not all(
        _is_regular(function, u, x, kind) for function, u in slots if u.has(kind)
    ):
        raise PoleError(f"{node} is not shown to be regular at {x} = 0")


def _is_regular(function: type, u: Expr, x: Symbol, kind: type[Expr]) -> bool:
    if (first := first_term(u, x)) is None:
        return False
    power, coefficient = first
    if function in _ENTIRE and power.is_nonnegative:
        return True
    with working_bits(2 * START_BITS):
        if function in (*_ENTIRE, *_SINGULAR_AT_0):
            ball = complex_ball(coefficient)
            return not coefficient.has(kind) or (ball.is_finite() and 0 not in ball)
        if getattr(function, "nargs", None) != {1} or not power.is_nonnegative:
            return False
        centre = complex_ball(coefficient if power == 0 else S.Zero)
        return function in FUNCTIONS and FUNCTIONS[function](centre, analytic=True).is_finite()


def first_term(u: Expr, x: Symbol) -> tuple[Expr, Expr] | None:
    """The lowest power of x whose coefficient does not cancel, and that coefficient."""
    for n in ORDERS:
        found: dict[Expr, Expr] = defaultdict(lambda: S.Zero)
        for term in Add.make_args(u._eval_nseries(x, n, None, S.One).removeO().expand(deep=False)):
            coefficient, power = term.as_coeff_exponent(x)
            found[power] += coefficient
        if not all(power.is_Rational and not c.has(x) for power, c in found.items()):
            return None
        if powers := [power for power, c in found.items() if c != 0]:
            return min(powers), found[min(powers)]
    return None
