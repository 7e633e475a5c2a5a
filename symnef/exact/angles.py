"""Sines and cosines of rational multiples of pi, which are sums of roots of unity."""

from collections.abc import Iterable
from math import lcm

from flint import fmpq, fmpq_poly, fmpz_poly
from sympy import Expr, Rational, S, cos, cot, pi, sin, tan

from symnef.exact.operands import substituted
from symnef.exact.to_sympy import univariate

MAX_DENOMINATOR = 720

_AS_QUOTIENT = {tan: lambda x: sin(x) / cos(x), cot: lambda x: cos(x) / sin(x)}


def _turn(node: Expr) -> Rational | None:
    """The rational r for which a sine or a cosine is cos(r pi), or None."""
    if node.func not in (sin, cos) or not (share := node.args[0] / pi).is_Rational:
        return None
    turn = share if node.func is cos else S.Half - share
    return turn if turn.q <= MAX_DENOMINATOR else None


def minimal_polynomial(node: Expr) -> fmpq_poly | None:
    """The monic irreducible polynomial of such a sine or cosine; None for anything else.

    >>> minimal_polynomial(cos(2 * pi / 7))
    x^3 + 1/2*x^2 + (-1/2)*x + (-1/8)
    """
    if (turn := _turn(node)) is None:
        return None
    found = fmpq_poly(fmpz_poly.cos_minpoly(int(fmpq(turn.p, 2 * turn.q).q))(fmpz_poly([0, 2])))
    return found / found.leading_coefficient()


def in_one_angle(values: Iterable[Expr]) -> list[Expr]:
    """The values with all their sines and cosines as polynomials in one cosine, if it is not tiny.

    >>> in_one_angle([cos(pi / 7), cos(2 * pi / 7)]) == [c := cos(pi / 7), 2 * c**2 - 1]
    True
    """
    values = [
        substituted(value, {x: _AS_QUOTIENT[x.func](x.args[0]) for x in _quotients(value)})
        for value in values
    ]
    waves = {x for value in values for x in value.atoms(sin, cos)}
    turns = {x: turn for x in waves if (turn := _turn(x)) is not None}
    parts = lcm(*(turn.q for turn in turns.values()))
    if len(turns) < 2 or (modulus := minimal_polynomial(unit := cos(pi / parts))) is None:
        return values
    rule = {
        x: univariate(fmpq_poly(fmpz_poly.chebyshev_t(int(turn % 2 * parts))) % modulus, unit)
        for x, turn in turns.items()
    }
    return [substituted(value, rule) for value in values]


def _quotients(value: Expr) -> list[Expr]:
    return [x for x in value.atoms(*_AS_QUOTIENT) if (x.args[0] / pi).is_Rational]
