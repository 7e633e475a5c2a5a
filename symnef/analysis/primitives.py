"""Guesses at elementary functions from their first coefficients. Nothing here is trusted."""

from collections.abc import Sequence
from math import prod

import sympy
from sympy import Expr

from symnef.analysis.sites import Site, Unfit, coefficients, written
from symnef.exact.sign_sets import NONNEGATIVE, negated
from symnef.kernel.elementary import ONE, ZERO
from symnef.kernel.rational import Value, Variable
from symnef.proving.expressions import expression

# A fit must give this many more terms than it needed.
_SPARE = 3


def rational_fit(terms: Sequence[Value], s: Variable) -> Value:
    """The rational function whose series starts so, by the algorithm of Berlekamp and Massey."""
    now, before, length, gap, last = [ONE], [ONE], 0, 1, ONE
    for n in range(len(terms)):
        if miss := _convolved(now, terms, n):
            old, scale = now, _quotient(miss, last)
            now = now + [ZERO] * (len(before) + gap - len(now))
            for place, c in enumerate(before, gap):
                now[place] -= scale * c
            if 2 * length <= n:
                before, length, gap, last = old, n + 1 - length, 0, miss
        if 2 * length + _SPARE > len(terms):
            raise Unfit("no rational function fits")
        gap += 1
    top = [_convolved(now, terms, n) for n in range(length)]
    return _polynomial(top, s).over(_polynomial(now, s))


def _quotient(a: Value, b: Value) -> Value:
    """With no square root or cosine in the divisor, where it would keep factors from cancelling."""
    found = a.over(b)
    for root in (x for x in found.denominator.atoms if x.order == 2):
        conjugate = found.denominator.replaced({root: -root.value})
        found = (found * found.denominator * conjugate).over(found.denominator * conjugate)
    return found


def _convolved(a: Sequence[Value], b: Sequence[Value], n: int) -> Value:
    return sum((c * b[n - i] for i, c in enumerate(a[: n + 1]) if c), ZERO)


def _polynomial(terms: Sequence[Value], s: Variable) -> Value:
    return sum((c * s.value**n for n, c in enumerate(terms)), ZERO)


def logarithmic_slope(terms: Sequence[Value]) -> list[Value]:
    """The first coefficients of f'/f, from those of an f that is not 0 at 0."""
    found: list[Value] = []
    for n in range(1, len(terms)):
        found.append((terms[n] * n - _convolved(found, terms[1:], n - 2)).over(terms[0]))
    return found


def _slope(f: Value, s: Variable) -> Value:
    def of(polynomial: Value) -> Value:
        return _polynomial([c * n for n, c in enumerate(coefficients(polynomial, s))][1:], s)

    below = f.denominator
    return (of(f * below) - f * of(below)).over(below)


def primitive(f: Value, s: Variable, site: Site) -> tuple[Expr, list[tuple[Expr, Expr]]]:
    """The integral from 0 of a rational function: a part, and the c and q of each c log q."""
    poles = [(q.over(q.at({s: ZERO})), -n) for q, n in f.factors()[1] if n < 0 and s in q.free]
    whole = prod((q**n for q, n in poles), start=ONE)
    repeated = prod((q ** (n - 1) for q, n in poles), start=ONE)
    top, below = (len(coefficients(x, s)) for x in (f * whole, whole))
    count = len(coefficients(repeated, s)) + max(top - below + 1, 0)
    rational = [(s.value**n).over(repeated) for n in range(1, count)]
    quadratics = [q for q, _ in poles if len(coefficients(q, s)) == 3]
    slopes = [_slope(x, s) for x in rational]
    slopes += [_slope(q, s).over(q) for q, _ in poles] + [ONE.over(q) for q in quadratics]
    shares = iter(_combination([x * whole for x in slopes], f * whole, s))
    part = expression(sum((x * next(shares) for x in rational), ZERO))
    logarithms = [(expression(next(shares)), expression(q)) for q, _ in poles]
    for q, share in zip(quadratics, shares, strict=True):
        if share:
            _, b, c = coefficients(q, s)
            side, w = signed_root(4 * c - b * b, site)
            u, scale = w * expression(s.value.over(2 + b * s.value)), expression(share) / w
            if side > 0:
                part += 2 * sympy.cancel(scale) * sympy.atan(sympy.cancel(u))
            else:
                logarithms += [(sympy.cancel(scale) * way, 1 + u * way) for way in (1, -1)]
    return part, logarithms


def _combination(columns: list[Value], target: Value, s: Variable) -> list[Value]:
    """The multiples of some independent polynomials in s that add up to the target."""
    listed = [coefficients(x, s) for x in (*columns, target)]
    rows = [[x[n] if n < len(x) else ZERO for x in listed] for n in range(max(map(len, listed)))]
    for n in range(len(columns)):
        rows[n:] = sorted(rows[n:], key=lambda row: not row[n])
        if n >= len(rows) or not rows[n][n]:
            raise Unfit("no elementary function fits")
        pivot = [_quotient(x, rows[n][n]) for x in rows[n]]
        rows = [[x - row[n] * y for x, y in zip(row, pivot, strict=True)] for row in rows]
        rows[n] = pivot
    if any(row[-1] for row in rows[len(columns) :]):
        raise Unfit("no elementary function fits")
    return [row[-1] for row in rows[: len(columns)]]


def signed_root(x: Value, site: Site) -> tuple[int, Expr]:
    """The sign of x, and a number of either sign whose square is |x|."""
    content, factors = x.factors()
    square = prod((f ** (n // 2) for f, n in factors), start=ONE)
    rest = prod((f for f, n in factors if n % 2), start=Value.of(content))
    signs = site.signs(written(rest))
    if not x or not (signs <= NONNEGATIVE or signs <= negated(NONNEGATIVE)):
        raise Unfit("the closed form depends on a sign")
    side = 1 if signs <= NONNEGATIVE else -1
    return side, expression(square) * sympy.sqrt(expression(rest * side))
