"""Ball arithmetic on a half-line: what an expression in t can be for all t >= T, where T >= 3.

A `Tail` is b exp(c_0 log t + sum of c_p t^p), for some b and c_p in given balls. Each may depend
on t. The powers p are positive, and the c_p are real.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import reduce
from math import ceil
from operator import add, mul

import sympy
from flint import acb, arb
from sympy import Add, Expr, Mul, Pow

from symnef.exact.ball_integrals import possible
from symnef.exact.ball_table import FUNCTIONS, NAN, ball_power, complex_ball
from symnef.exact.choices import choice
from symnef.exact.operands import operands

Constant = acb | arb | float
Scale = dict[float, arb]

_UNIT = arb(0.5, 0.5)
_SIGNED = arb(0, 1)
# Bounds on the real line. Those that are odd are also at most twice their argument.
_BOUNDED = {sympy.sin: 1, sympy.cos: 1, sympy.tanh: 1, sympy.erf: 1, sympy.erfc: 2, sympy.atan: 2}
_ODD = (sympy.sin, sympy.tanh, sympy.erf, sympy.atan)


def _combined(first: Scale, second: Scale, weight: arb | int = 1) -> Scale:
    terms = {p: first.get(p, arb()) + weight * second.get(p, arb()) for p in first | second}
    return {p: c for p, c in terms.items() if not c.is_zero()}


def _values(scale: Scale, T: int) -> arb:
    """A ball around exp(scale) for all t >= T, which is NaN unless that is shown to be bounded."""
    if not all(c.is_finite() for c in scale.values()):
        return arb.nan()
    highest = {p: c.upper() for p, c in scale.items() if not c.upper().is_zero()}
    if not highest:
        return _UNIT if scale else arb(1)
    lead, log = max(highest), arb(T).log()
    # Over t^lead, no term is larger than at T, once log T is raised to log T + 1/lead.
    at_T = {p: arb(T) ** p if p else log for p in highest}
    rising = (c * (at_T[p] + (0 if p else 1 / arb(lead))) for p, c in highest.items() if c > 0)
    if not (highest[lead] < 0 and (top := sum(rising, highest[lead] * at_T[lead])) < 0):
        return arb.nan()
    falling = (c * at_T[p] for p, c in highest.items() if c < 0 and p != lead)
    return _UNIT * sum(falling, top).upper().exp()


@dataclass(frozen=True)
class Tail:
    """`ball` times exp(`scale`) on t >= T. The scale maps each p to c_p."""

    T: int
    ball: acb
    scale: Scale = field(default_factory=dict)

    def values(self) -> acb:
        """A ball around all the values; not finite if they are not shown to be bounded."""
        return self.ball if self.ball.is_zero() else self.ball * _values(self.scale, self.T)

    def _number(self, ball: Constant) -> Tail:
        return Tail(self.T, acb(ball))

    def __mul__(self, other: Tail | Constant) -> Tail:
        other = other if isinstance(other, Tail) else self._number(other)
        return Tail(self.T, self.ball * other.ball, _combined(self.scale, other.scale))

    def __add__(self, other: Tail | Constant) -> Tail:
        other = other if isinstance(other, Tail) else self._number(other)
        for large, small in ((self, other), (other, self)):
            ratio = Tail(self.T, small.ball, _combined(small.scale, large.scale, -1)).values()
            if ratio.is_finite() and not large.ball.is_zero():
                return Tail(self.T, large.ball + ratio, large.scale)
        scales = self.scale, other.scale
        top = {
            p: arb.max(*(s.get(p, arb()) for s in scales)).upper() for p in scales[0] | scales[1]
        }
        return Tail(self.T, self.ball * _UNIT + other.ball * _UNIT, top)

    def __pow__(self, exponent: Tail) -> Tail:
        if exponent.scale or not exponent.ball.imag.is_zero():
            return (self.log() * exponent).exp()
        scale = _combined({}, self.scale, exponent.ball.real)
        return Tail(self.T, ball_power(self.ball, exponent.ball), scale)

    def log(self) -> Tail:
        # 1 <= log t <= t^(1/2).
        terms = (
            Tail(self.T, acb(c), {0: arb(p) if p else _UNIT / 2}) for p, c in self.scale.items()
        )
        return reduce(add, terms, self._number(self.ball.log()))

    def exp(self) -> Tail:
        if (values := self.values()).is_finite():
            return self._number(values.exp())
        phase = acb(1) if self.ball.imag.is_zero() else acb(_SIGNED, _SIGNED)
        degree = self.scale.get(0, arb.nan())
        if len(self.scale) > 1 or not (self.ball.is_finite() and 0 < degree.upper() < 2**20):
            return self._number(phase * _UNIT if self.ball.real <= 0 else NAN)
        p = ceil(float((16 * degree).upper().ceil())) / 16
        return Tail(self.T, phase, {p: self.ball.real * (1 if degree == p else _UNIT)})

    def apply(self, function: type) -> Tail:
        """One of `FUNCTIONS` at this."""
        if function in (sympy.exp, sympy.log):
            return self.exp() if function is sympy.exp else self.log()
        values, real = self.values(), self.ball.imag.is_zero() and self.ball.is_finite()
        if values.is_finite():
            if real and self.scale and function in _ODD:
                return self * (2 * _SIGNED)
            return self._number(FUNCTIONS[function](values))
        if function in (sympy.cosh, sympy.sinh):
            return (self.exp() + (self * -1).exp() * (1 if function is sympy.cosh else -1)) * 0.5
        if real and function in _BOUNDED:
            return self._number(_SIGNED * _BOUNDED[function])
        if real and function is sympy.floor:
            return self + -_UNIT
        if real and function is sympy.asinh:
            return self * _UNIT
        if function not in (sympy.gamma, sympy.loggamma):
            return self._number(NAN)
        if real and self.ball.real > 0 and (self ** self._number(-1)).values().real < 0.5:
            logarithm = self * self.log() * _UNIT  # 1 <= gamma(z) <= z^z for z >= 2
            return logarithm.exp() if function is sympy.gamma else logarithm
        return self._number(NAN)


def _tail(node: Expr, T: int) -> Tail:
    if node.is_number:
        return Tail(T, complex_ball(node))
    if node.is_Symbol:
        return Tail(T, acb(1), {0: arb(1)})
    if isinstance(node, Add | Mul):
        return reduce(add if isinstance(node, Add) else mul, (_tail(x, T) for x in node.args))
    if isinstance(node, Pow):
        return _tail(node.base, T) ** _tail(node.exp, T)
    if node.func == choice:
        cases = [
            _tail(x, T) for x in possible(_tail(operands(node)[0], T).ball, operands(node)[1:])
        ]
        if cases:
            return cases[0] if len(cases) == 1 else reduce(add, (x * _UNIT for x in cases))
    if node.func not in FUNCTIONS:
        return Tail(T, NAN)
    first, *rest = parts = [_tail(x, T) for x in operands(node)]
    if rest:
        return Tail(T, FUNCTIONS[node.func](*(part.values() for part in parts)))
    return first.apply(node.func)


def remainder(node: Expr, T: int) -> arb:
    """A bound on the integral of |node| over t >= T, and on its sum over t > T; perhaps NaN.

    `node` is an `elementary` expression in one symbol.

    >>> from sympy.abc import t
    >>> 1e-28 < remainder(sympy.exp(-t), 64) < 1e-25, remainder(1 / t, 64).is_finite()
    (True, False)
    """
    squared = Tail(T, acb(1), {0: arb(2)})
    return (_tail(node, T) * squared).values().abs_upper() / T
