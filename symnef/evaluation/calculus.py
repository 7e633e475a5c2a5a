"""A value as a function of one symbol: its degree, coefficients and derivative."""

from typing import cast

import sympy

from symnef.definitions.algebra import ONE, ZERO, Algebra, Unsupported, Value, brief, parts, plain
from symnef.exact.meter import SYMPY_STEP
from symnef.exact.quotients import Quotient


def coefficient(algebra: Algebra, value: Value, name: str, power: int) -> Value:
    """The coefficient of a power of a symbol, in a value that is a polynomial in it."""
    place, found = algebra.places[name], {}
    for key, c in parts(value).items():
        if not isinstance(c, Quotient):
            found[key] = c if power == 0 else ZERO
        elif 0 <= power <= c.numerator.degrees()[place]:
            algebra.meter.charge_sum(c, ONE)
            top = (c.numerator // algebra.field.context.gen(place) ** power).subs({place: 0})
            found[key] = Quotient.cancelled(algebra.field, top, c.denominator)
    return algebra.mixed(found)


def coefficients(algebra: Algebra, value: Value, name: str, count: int) -> list[Value]:
    """The first `count` coefficients. The value is halved again and again, not read for each."""
    if type(value) is not Quotient or count <= 2:
        return [coefficient(algebra, value, name, n) for n in range(count)]
    algebra.meter.charge_sum(value, ONE)
    field, half = algebra.field, count // 2
    upper, lower = divmod(value.numerator, field.context.gen(algebra.places[name]) ** half)
    return [
        *coefficients(algebra, Quotient(field, lower, value.denominator), name, half),
        *coefficients(algebra, Quotient(field, upper, value.denominator), name, count - half),
    ]


def degree(algebra: Algebra, value: Value, name: str) -> int | None:
    """The degree in a symbol, or None if the value is no polynomial in it."""
    place, found = algebra.places[name], 0
    for key, c in parts(value).items():
        if algebra.symbols[name] in key.free_symbols:
            return None
        if type(c) is Quotient:
            if c.denominator.degrees()[place] > 0:
                return None
            found = max(found, int(c.numerator.degrees()[place]))
    return found


def corners(algebra: Algebra, value: Value, name: str) -> list[Value]:
    """What stands in bars or under a root. Where that is 0, there may be no derivative."""
    atoms = {x for key in parts(value) for x in key.atoms(sympy.Abs, sympy.Pow)}
    inner = {x.args[0] for x in atoms if not isinstance(x, sympy.Pow) or not x.exp.is_Integer}
    moving = (x for x in inner if algebra.symbols[name] in x.free_symbols)
    return [algebra.absorb(x) for x in sorted(moving, key=sympy.default_sort_key)]


def derivative(algebra: Algebra, value: Value, name: str) -> Value:
    place, total = algebra.places[name], ZERO
    for key, c in parts(value).items():
        if type(c) is Quotient:
            algebra.meter.charge_product(c, algebra.field.element(c.denominator))
            total = total + algebra.mixed({key: c.derivative(place)})
        if algebra.symbols[name] in key.free_symbols:
            total = total + algebra.multiply(_slope(algebra, key, name), c)
    return plain(total)


def _slope(algebra: Algebra, expression: sympy.Expr, name: str) -> Value:
    algebra.meter.charge(10 * SYMPY_STEP * expression.count_ops())
    slope = expression.diff(algebra.symbols[name]).replace(sympy.sign, lambda x: x / abs(x))
    if slope.has(sympy.Derivative, sympy.Subs, sympy.re, sympy.im, sympy.DiracDelta):
        raise Unsupported(f"cannot differentiate {brief(expression)}")
    return algebra.absorb(cast(sympy.Expr, slope))
