"""The sign of an expression in one symbol beside a point or towards infinity, and how far it lasts.

The symbol is a + 1/t, a - 1/t, t or -t. An expansion is a finite sum of coefficients times orders
of growth that equals the expression for every t >= T. A coefficient is an exact number, so terms
can cancel; or it is a ball that holds some function of t, such as a remainder of Taylor's.
"""

from collections.abc import Iterable
from functools import cmp_to_key, lru_cache, reduce

import sympy
from flint import arb
from sympy import Abs, Add, Dummy, Expr, Integer, Mul, Pow, S, exp, log

from symnef.exact.balls import ball_sign
from symnef.exact.growth import (
    BITS,
    CONSTANT,
    LINEAR,
    Order,
    UnresolvedError,
    as_order,
    as_rate,
    ball_of,
    compare,
    span,
    times,
)
from symnef.exact.meter import SYMPY_STEP, Meter
from symnef.exact.operands import operands, substituted
from symnef.exact.precision import working_bits
from symnef.exact.taylor_balls import coefficients

Coefficient = Expr | arb
Expansion = dict[Order, Coefficient]

_STARTS = [2**n for n in (2, 3, 4, 5, 6, 8, 11, 16, 24, 40, 64, 128)]
_LENGTHS = (2, 4, 8, 16, 32)
_MAX_MULTIPLIED, _MAX_EXPONENT = 32, 1000
_Z = Dummy("z")
_ONE: Expansion = {CONSTANT: S.One}


class _TooEarlyError(Exception):
    """A bound fails from this T on. It may hold from a later one."""


class _TooShortError(Exception):
    """What leads is lost in a remainder. More terms may show it."""


def _ball(c: Coefficient) -> arb:
    return c if isinstance(c, arb) else ball_of(c)


def _collected(terms: Iterable[tuple[Order, Coefficient]]) -> Expansion:
    found: Expansion = {}
    for order, c in terms:
        if (old := found.get(order)) is None:
            found[order] = c
        elif isinstance(old, arb) or isinstance(c, arb):
            found[order] = _ball(old) + _ball(c)
        else:
            found[order] = old + c
    return {order: c for order, c in found.items() if not _ball(c).is_zero()}


def _sum(*parts: Expansion) -> Expansion:
    return _collected(term for part in parts for term in part.items())


def _number(c: Coefficient) -> Expansion:
    return _collected([(CONSTANT, c)])


@lru_cache(maxsize=512)
def _taylor_coefficient(function: Expr, k: int) -> Expr:
    if not k:
        return function
    return Add(*(x / k for x in Add.make_args(_taylor_coefficient(function, k - 1).diff(_Z))))


def _leading(u: Expansion) -> tuple[Order, Coefficient, int]:
    """The largest order, its coefficient, and the sign of that."""
    order = max(u, key=cmp_to_key(compare), default=CONSTANT)
    if not u or not (side := ball_sign(_ball(u[order]))):
        raise _TooShortError
    return order, u[order], side


class _Expander:
    """Expands on t >= T, with `length` terms of each series."""

    def __init__(self, symbol: Expansion, T: int, length: int, meter: Meter) -> None:
        self.symbol, self.T, self.length, self.meter = symbol, T, length, meter

    def sign(self, u: Expansion) -> int:
        if not u:
            return 0
        order, _, side = _leading(u)
        if ball_sign(self._values(u, order)) != side:
            raise _TooEarlyError
        return side

    def of(self, node: Expr) -> Expansion:
        self.meter.charge(SYMPY_STEP)
        if node.is_number:
            return _number(node)
        if node.is_Symbol:
            return self.symbol
        parts = [self.of(part) for part in operands(node)]
        if isinstance(node, Add | Mul):
            return _sum(*parts) if isinstance(node, Add) else self._product(*parts)
        if isinstance(node, Pow) and node.exp.is_number:
            return self._power(parts[0], node.exp)
        if isinstance(node, Pow):
            return self._exp(self._product(self._log(parts[0]), parts[1]))
        return self._applied(node.func, parts[0])

    def _values(self, u: Expansion, unit: Order = CONSTANT) -> arb:
        """A ball around u / unit."""
        self.meter.charge(SYMPY_STEP * len(u))
        terms = (
            _ball(c) * span(times(order, unit, S.NegativeOne), self.T) for order, c in u.items()
        )
        if not (found := sum(terms, arb())).is_finite():
            raise _TooEarlyError
        return found

    def _product(self, *parts: Expansion) -> Expansion:
        def of_numbers(a: Coefficient, b: Coefficient) -> Coefficient:
            if isinstance(a, arb) or isinstance(b, arb):
                return _ball(a) * _ball(b)
            if a.is_Rational and b.is_Rational:
                return a * b
            pairs = [(x, y) for x in Add.make_args(a) for y in Add.make_args(b)]
            self.meter.charge(10 * SYMPY_STEP * len(pairs))
            return Add(*(x * y for x, y in pairs))

        def of_two(u: Expansion, v: Expansion) -> Expansion:
            self.meter.charge(2 * SYMPY_STEP * len(u) * len(v))
            return _collected((times(m, n), of_numbers(u[m], v[n])) for m in u for n in v)

        return reduce(of_two, parts)

    def _cut(self, u: Expansion, last: Order) -> Expansion:
        """With all terms from the order `last` down as one."""
        small = {order: c for order, c in u.items() if compare(order, last) <= 0}
        kept = {order: c for order, c in u.items() if order not in small}
        return _sum(kept, {last: self._values(small, last)})

    def _polynomial(self, factors: list[Coefficient], u: Expansion) -> Expansion:
        """At a u that tends to 0. The last factor is a remainder's."""
        lead = max(u, key=cmp_to_key(compare))
        last = times(CONSTANT, lead, Integer(len(factors) - 1))
        powers = [_ONE]
        for _ in factors[1:]:
            powers.append(
                self._cut(self._product(powers[-1], powers[1] if powers[1:] else u), last)
            )
        return _sum(*(self._product(_number(c), x) for c, x in zip(factors, powers, strict=True)))

    def _taylor(self, function: Expr, u: Expansion) -> Expansion:
        """A function of _Z at a bounded u, with Lagrange's remainder."""
        centre, small = u.get(CONSTANT, S.Zero), {order: c for order, c in u.items() if order}
        count = 0 if isinstance(centre, arb) else self.length
        reach = _ball(centre) + self._values(small).union(arb())
        if not (rest := coefficients(function, reach, count + 1, self.meter)[-1]).is_finite():
            is_smooth = coefficients(function, _ball(centre), 1, self.meter)[0].is_finite()
            raise _TooEarlyError if is_smooth else _TooShortError
        if isinstance(centre, arb):
            return _number(rest)
        self.meter.charge(5 * SYMPY_STEP * count)
        exact = [substituted(_taylor_coefficient(function, k), {_Z: centre}) for k in range(count)]
        return self._polynomial([*exact, rest], small) if small else _number(exact[0])

    def _relative(self, u: Expansion) -> Expansion:
        """The v with u = (leading term) (1 + v)."""
        order, c, _ = _leading(u)
        rest = {key: x for key, x in u.items() if key != order}
        return self._product(rest, {times(CONSTANT, order, S.NegativeOne): 1 / c})

    def _power(self, u: Expansion, n: Expr) -> Expansion:
        if isinstance(n, Integer) and 0 < n.p <= _MAX_MULTIPLIED:
            return self._product(*[u] * n.p)
        order, c, side = _leading(u)
        if side < 0 and not n.is_Integer:
            raise UnresolvedError
        if isinstance(c, arb) or not (c in (1, -1) or abs(ball_of(n)) < _MAX_EXPONENT):
            lead: Expansion = {times(CONSTANT, order, n): _ball(c) ** ball_of(n)}
        else:
            lead = {times(CONSTANT, order, n): c**n}
        return self._product(lead, self._taylor((1 + _Z) ** n, self._relative(u)))

    def _log(self, u: Expansion) -> Expansion:
        order, c, side = _leading(u)
        if side < 0:
            raise UnresolvedError
        return _sum(
            {as_order(rate): x for rate, x in order},
            _number(c.log() if isinstance(c, arb) else log(c)),
            self._taylor(log(1 + _Z), self._relative(u)),
        )

    def _exp(self, u: Expansion) -> Expansion:
        large, order = {key: c for key, c in u.items() if compare(key) > 0}, CONSTANT
        for key, c in large.items():
            if isinstance(c, arb):
                raise _TooShortError
            order = times(order, ((as_rate(key), c),))
        rest = {key: c for key, c in u.items() if key not in large}
        return self._product({order: S.One}, self._taylor(exp(_Z), rest))

    def _applied(self, function: type, u: Expansion) -> Expansion:
        if function in (exp, log):
            return self._exp(u) if function is exp else self._log(u)
        if function is Abs:
            return self._product(u, _number(Integer(self.sign(u))))
        if function is sympy.gamma:
            shifted = self._exp(self._applied(sympy.loggamma, _sum(u, _ONE)))
            return self._product(shifted, self._power(u, S.NegativeOne))
        if function is sympy.loggamma and all(compare(order) < 0 for order in u):
            logarithm = self._product(self._log(u), _number(S.NegativeOne))
            return _sum(self._applied(function, _sum(u, _ONE)), logarithm)
        if all(compare(order) <= 0 for order in u):
            return self._taylor(function(_Z), u)
        if function in (sympy.sin, sympy.cos):
            return _number(arb(0, 1))
        side = Integer(self.sign(u))
        inverse = self._power(size := self._product(u, _number(side)), S.NegativeOne)
        if function is sympy.atan:
            angle = self._taylor(sympy.atan(_Z), inverse)
            return _sum(_number(side * sympy.pi / 2), self._product(angle, _number(-side)))
        if function is sympy.loggamma and side > 0:
            return self._stirling(u, inverse)
        if function not in (sympy.erf, sympy.erfc):
            raise UnresolvedError
        limit, weight = (side, -side) if function is sympy.erf else (1 - side, side)
        return _sum(_number(limit), self._product(self._erfc(size, inverse), _number(weight)))

    def _enveloping(self, factors: list[Expr], inverse: Expansion) -> Expansion:
        """A series in the odd powers, whose remainder is a part of the first term left out."""
        rest = ball_of(factors[-1]) * arb(0.5, 0.5)
        square = self._product(inverse, inverse)
        return self._product(inverse, self._polynomial([*factors[:-1], rest], square))

    def _erfc(self, u: Expansion, inverse: Expansion) -> Expansion:
        """DLMF 7.12.1, for u > 0."""
        factors = [(-1) ** k * sympy.rf(S.Half, k) for k in range(self.length // 2 + 1)]
        bell = self._exp(self._product(u, u, _number(S.NegativeOne)))
        series = self._enveloping(factors, inverse)
        return self._product(bell, series, _number(1 / sympy.sqrt(sympy.pi)))

    def _stirling(self, u: Expansion, inverse: Expansion) -> Expansion:
        """DLMF 5.11.1 and 5.11(ii), for u > 0."""
        factors = [sympy.bernoulli(k) / (k * (k - 1)) for k in range(2, self.length + 3, 2)]
        return _sum(
            self._product(_sum(u, _number(-S.Half)), self._log(u)),
            self._product(u, _number(S.NegativeOne)),
            _number(log(2 * sympy.pi) / 2),
            self._enveloping(factors, inverse),
        )


def last_sign(node: Expr, point: Expr | None, side: int, meter: Meter) -> tuple[int, int] | None:
    """The sign at point + side/t, or with no point at side t, for all t >= T; and that T.

    `node` is `in_few_functions`.

    >>> from sympy.abc import x
    >>> last_sign(sympy.E - (1 + 1 / x) ** x, None, 1, Meter(1e9))[0]
    1
    >>> last_sign(x * log(x), S.Zero, 1, Meter(1e9))
    (-1, 4)
    """
    starts, lengths = list(_STARTS), list(_LENGTHS)
    with working_bits(BITS):
        while starts and lengths:
            try:
                step = LINEAR if point is None else times(CONSTANT, LINEAR, S.NegativeOne)
                symbol = _sum({step: Integer(side)}, _number(point or S.Zero))
                expander = _Expander(symbol, starts[0], lengths[0], meter)
                return expander.sign(expander.of(node)), starts[0]
            except _TooEarlyError:
                del starts[0]
            except _TooShortError:
                del lengths[0]
            except UnresolvedError:
                break
    return None
