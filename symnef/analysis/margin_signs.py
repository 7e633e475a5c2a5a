"""Whether conditions in several symbols keep a margin positive, as 0 < t < c < 1 keeps 1 - t."""

from collections.abc import Sequence
from fractions import Fraction
from typing import cast

import sympy
from sympy import Expr, S

from symnef.exact.constraints import Constraint
from symnef.exact.meter import Meter
from symnef.exact.polyhedra import Half, is_empty
from symnef.exact.sign_regions import Region
from symnef.exact.sign_sets import NONNEGATIVE, POSITIVE, Signs, negated

_MAX_WAVES = 3

# The multiple of each monomial in what is 0 or more, and whether it is more.
_Row = tuple[dict[Expr, Fraction], bool]


def signs_under(expression: Expr, constraints: Sequence[Constraint], meter: Meter) -> Signs:
    """The signs that it may have. Beyond `Region`, this finds that it has one strict sign."""
    region = Region(constraints, meter)
    if len(found := region.signs(expression)) == 1:
        return found
    rows = [
        _row(_numerator(c.value, region), c.allowed == POSITIVE)
        for c in constraints
        if c.allowed in (POSITIVE, NONNEGATIVE)
    ]

    def side(x: Expr) -> int:
        if (own := region.signs(x)) in (POSITIVE, negated(POSITIVE)):
            return max(own)
        if (ends := _at_extremes(x)) is not None:
            return sides.pop() if len(sides := {*map(side, ends)}) == 1 else 0
        if (way := _beside_arctangent(x, region)) is not None:
            return way
        for way in (1, -1):
            if _is_void([*rows, _row(x * -way, False)]):
                return way
        if not x.is_polynomial():
            return 0
        content, *parts = sympy.factor_list(x, frac=True)  # it may divide by a constant, like pi
        factors = [factor for part in parts for factor in part]
        if len(factors) == 1 and factors[0][1] == 1:
            return 0
        return int(sympy.sign(content) * sympy.prod(side(f) ** n for f, n in factors))

    return frozenset([way]) if (way := side(expression)) else found


def _numerator(x: Expr, region: Region) -> Expr:
    top, bottom = sympy.fraction(sympy.together(x))
    return top if region.signs(bottom) == POSITIVE else x


def _at_extremes(x: Expr) -> list[Expr] | None:
    """What is linear in a sine or a cosine, or in its square, lies between these two."""
    waves = sorted(x.atoms(sympy.sin, sympy.cos), key=sympy.default_sort_key)
    if not 0 < len(waves) <= _MAX_WAVES:
        return None
    u = sympy.Dummy()
    polynomial = (free := cast(Expr, x.xreplace({waves[0]: u}))).as_poly(u)
    powers = None if polynomial is None else {n for (n,) in polynomial.monoms()} - {0}
    if powers not in ({1}, {2}):
        return None
    return [sympy.expand(free.xreplace({u: S(end)})) for end in (-1 if powers == {1} else 0, 1)]


def _beside_arctangent(x: Expr, region: Region) -> int | None:
    """The sign of a + b atan(u), for a rational b, if |a| is at least |b| pi/2."""
    for angle in x.atoms(sympy.atan):
        if (b := x.coeff(angle)) and b.is_Rational:
            for way in (1, -1):
                if region.signs((x - b * angle) * way - abs(b) * sympy.pi / 2) <= NONNEGATIVE:
                    return way
    return None


def _row(x: Expr, is_strict: bool) -> _Row:
    terms = sympy.expand(x, power_base=False, power_exp=False, log=False)
    return {x: Fraction(c.p, c.q) for x, c in terms.as_coefficients_dict().items()}, is_strict


def _is_void(rows: list[_Row]) -> bool:
    """With each monomial as an unknown."""
    unknowns = sorted({x for row, _ in rows for x in row} - {S.One}, key=sympy.default_sort_key)
    return is_empty(
        Half.of((row.get(x, Fraction(0)) for x in (*unknowns, S.One)), is_strict)
        for row, is_strict in rows
    )
