"""psi and the generating functions from V alone, by integrating d theta = dM/V(M).

Where symbols leave open whether v2, V' or the discriminant is 0, the formula is the one for the
case that it is not. `symnef.families.waiting_formulas` holds them back until that is known.
"""

from collections.abc import Sequence

from sympy import (
    Add,
    Dummy,
    Expr,
    Poly,
    S,
    apart,
    atan,
    atanh,
    cos,
    cosh,
    exp,
    log,
    pi,
    sin,
    sinh,
    sqrt,
)

from symnef.exact.signs import is_positive
from symnef.families.frames import Frame
from symnef.functions.zeros import always_zero
from symnef.runtime.errors import SymnefError


def local_values(coefficients: Sequence[Expr], mu: Expr) -> tuple[Expr, Expr, Expr, Expr]:
    """V, V' and v2 at mu, and the discriminant."""
    frame = Frame.at(coefficients, mu)
    V, slope, v = (frame.local_variance[n] for n in range(3))
    factored = map(frame.field.factored, (V, slope, v, slope**2 - 4 * v * V))
    V, slope, v, discriminant = (S.Zero if always_zero(x) else x for x in factored)
    return V, slope, v, discriminant


def case(coefficients: Sequence[Expr]) -> list[bool | None]:
    """Whether each value that chooses the formula is 0.

    It is None for a value with symbols, which `subs` or `limit` may yet take to 0.
    """
    x = Dummy("x")
    if len(coefficients) > 3:  # the degree, and the multiplicities of the roots
        V = Poly(coefficients[::-1], x)
        values = V.LC(), V.sqf_part().discriminant().as_expr()
    else:
        _, slope, v, discriminant = local_values(coefficients, x)
        values = v, slope if v == 0 else discriminant
    return [always_zero(value) if value.is_number else None for value in values]


def variance_ratio(coefficients: Sequence[Expr], t: Expr, mu: Expr) -> Expr:
    """V(mu + V t)/V, as a polynomial in t."""
    frame = Frame.at(coefficients, mu)
    _, Q = frame.equation("tau", frame.field.zero)
    return Add(*(frame.field.factored(c) * t**n for n, c in enumerate(Q)))


def _is_circular(coefficients: Sequence[Expr]) -> bool:
    """Whether the discriminant is known to be negative."""
    return bool(is_positive(-local_values(coefficients, S.Zero)[3]))


def finite_while(margin: Expr, theta: Expr, value: Expr) -> Expr:
    """A value of psi, or infinity at a real theta whose margin to the domain's end is used up."""
    is_past = theta.is_number and theta.is_extended_real and is_positive(margin) is False
    return S.Infinity if is_past else value


def psi(
    coefficients: Sequence[Expr], theta: Expr, mu: Expr, like: Sequence[Expr] | None = None
) -> Expr:
    """The solution of psi'' = V(psi') with psi(0) = 0 and psi'(0) = mu, for a quadratic V.

    The coefficients `like`, if given, choose between circular and hyperbolic functions.
    """
    V, slope, v, discriminant = local_values(coefficients, mu)
    if v == 0 and slope == 0:
        return mu * theta + V * theta**2 / 2
    if v == 0:
        return (mu - V / slope) * theta + V * (exp(slope * theta) - S.One) / slope**2
    if discriminant == 0:
        margin = inner = 1 - slope * theta / 2
    else:
        even, odd, sign = (cos, sin, -1) if _is_circular(like or coefficients) else (cosh, sinh, 1)
        root = sqrt(sign * discriminant)
        inner = even(root * theta / 2) - slope * odd(root * theta / 2) / root
        margin = inner if sign > 0 else pi**2 / 4 - (root * theta / 2 + atan(slope / root)) ** 2
    return finite_while(margin, theta, (mu - slope / (2 * v)) * theta - log(inner) / v)


def tilt(
    coefficients: Sequence[Expr], t: Expr, mu: Expr, like: Sequence[Expr] | None = None
) -> tuple[Expr, Expr]:
    """The theta that moves the mean from mu to mu + V t, and psi(theta)."""
    if len(coefficients) > 3:
        return _tilt_by_partial_fractions(coefficients, t, mu)
    V, slope, v, discriminant = local_values(coefficients, mu)
    if v == 0 and slope == 0:
        return t, mu * t + V * t**2 / 2
    if v == 0:
        theta = log(1 + slope * t) / slope
        return theta, (mu - V / slope) * theta + V * t / slope
    if discriminant == 0:
        theta = 2 * t / (2 + slope * t)
    elif _is_circular(like or coefficients):
        root = sqrt(-discriminant)
        theta = 2 * (atan((slope + 2 * v * V * t) / root) - atan(slope / root)) / root
    else:
        root = sqrt(discriminant)
        theta = 2 * atanh(root * t / (2 + slope * t)) / root
    return theta, (mu - slope / (2 * v)) * theta + log(1 + slope * t + v * V * t**2) / (2 * v)


def _tilt_by_partial_fractions(
    coefficients: Sequence[Expr], t: Expr, mu: Expr
) -> tuple[Expr, Expr]:
    x = Dummy("x")
    V = Add(*(c * x**n for n, c in enumerate(coefficients)))
    moved = mu + V.subs(x, mu) * t

    def integral(term: Expr) -> Expr:
        weight, rest = term.as_independent(x, as_Add=False)
        base, power = rest.as_base_exp()
        slope = base.diff(x)
        if slope.has(x) or not power.is_negative:
            raise SymnefError(
                "above degree 2, the generating functions have a closed form here only if V "
                "splits into linear factors; p_polys and tau_polys give their coefficients"
            )
        start, end = base.subs(x, mu), base.subs(x, moved)
        if power == -1:
            return weight * log(1 + slope * V.subs(x, mu) * t / start) / slope
        return weight * (end ** (power + 1) - start ** (power + 1)) / (slope * (power + 1))

    theta, cumulant = (Add(*map(integral, Add.make_args(apart(top / V, x)))) for top in (1, x))
    return theta, cumulant
