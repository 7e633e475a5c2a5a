"""The Laurent series of a closed form at 0. A coefficient is computed when it is first used."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, reduce
from typing import cast

import sympy
from flint import fmpq
from sympy import Expr

from symnef.definitions.algebra import (
    ONE,
    ZERO,
    Algebra,
    Need,
    Undefined,
    Unsupported,
    Value,
    brief,
    parts,
    plain,
    whole_part,
)
from symnef.definitions.registry import DEFINITIONS
from symnef.evaluation import calculus
from symnef.evaluation.rational_series import rational_coefficient
from symnef.exact.meter import STEP
from symnef.exact.quotients import Quotient
from symnef.exact.sign_sets import POSITIVE
from symnef.runtime.errors import TooLargeError

# A divisor that vanishes to a higher order than this is not told apart from 0.
MAX_VALUATION = 200
# From this power on, FLINT may be quicker.
_LONG = 50

_WAVES = {
    sympy.sin: (sympy.sin, sympy.cos, -1),
    sympy.cos: (sympy.sin, sympy.cos, -1),
    sympy.sinh: (sympy.sinh, sympy.cosh, 1),
    sympy.cosh: (sympy.sinh, sympy.cosh, 1),
}
_RATIOS = {sympy.tan: (sympy.sin, sympy.cos), sympy.tanh: (sympy.sinh, sympy.cosh)}


class Laurent:
    """The coefficients of t^low, t^(low + 1), ...; all are 0 below `low` and above `high`."""

    def __init__(self, rule: Callable[[int], Value], low: int = 0, high: float = 1e9) -> None:
        self.rule, self.low, self.high = rule, low, high
        self._known: list[Value] = []

    def __getitem__(self, n: int) -> Value:
        if not self.low <= n <= self.high:
            return ZERO
        while len(self._known) <= n - self.low:
            self._known.append(plain(self.rule(self.low + len(self._known))))
        return self._known[n - self.low]

    def valuation(self, algebra: Algebra, name: str) -> int:
        """The lowest power that occurs."""
        powers = (n for n in range(self.low, MAX_VALUATION) if not algebra.is_zero(self[n]))
        if (found := next(powers, None)) is None:
            raise Unsupported(f"a series in {name} is 0 to order {MAX_VALUATION}")
        return found


class Series:
    """That of a value in the symbol `name`. Each coefficient has the needs of the expansion."""

    def __init__(self, algebra: Algebra, value: Value, name: str) -> None:
        self._algebra, self._value, self._name = algebra, value, name
        self._needs: list[Need] = []

    @cached_property
    def _terms(self) -> Laurent:
        return _Expander(self._algebra, self._name).of_value(self._value)

    def first_term(self) -> tuple[int, Value]:
        power = self._terms.valuation(self._algebra, self._name)
        return power, self._terms[power]

    def coefficient(self, n: int) -> Value:
        needs, start = self._algebra.needs, len(self._algebra.needs)
        needs += self._needs
        try:
            return self._find(n)
        finally:
            self._needs = needs[start:]

    def _find(self, n: int) -> Value:
        algebra, terms = self._algebra, self._terms
        if n >= _LONG:
            # One term after another is quickest while each needs only a few of those before.
            with suppress(TooLargeError), algebra.meter.at_most(n * (20 * STEP + 8 * n)):
                return terms[n]
            t = algebra.symbols[self._name]
            fixed, moving = algebra.express(self._value).as_independent(t, as_Add=False)
            if (found := rational_coefficient(moving, t, n, algebra.meter)) is not None:
                return algebra.multiply(algebra.absorb(fixed), found)
        return terms[n]


class _Expander:
    """Expands values in the symbol `name`."""

    def __init__(self, algebra: Algebra, name: str) -> None:
        self._algebra, self._name, self._symbol = algebra, name, algebra.symbols[name]
        self._known: dict[Expr, Laurent] = {}

    def of_value(self, value: Value) -> Laurent:
        algebra = self._algebra
        if (degree := calculus.degree(algebra, value, self._name)) is not None:
            return Laurent(lambda n: calculus.coefficient(algebra, value, self._name, n), 0, degree)
        if isinstance(value, Quotient):
            top, bottom = (algebra.field.element(x) for x in (value.numerator, value.denominator))
            return self._product(self.of_value(top), self._power(self.of_value(bottom), -ONE))
        return self._sum(
            [self._product(self.of_value(c), self._of(k)) for k, c in parts(value).items()]
        )

    def _of(self, node: Expr) -> Laurent:
        if node not in self._known:
            self._known[node] = self._expand(node)
        return self._known[node]

    def _expand(self, node: Expr) -> Laurent:
        if self._symbol not in node.free_symbols or node.is_Add or node.is_Symbol:
            return self.of_value(self._algebra.absorb(node))
        if node.is_Mul:
            return reduce(self._product, map(self._of, sympy.Mul.make_args(node)))
        if isinstance(node, sympy.Pow) and self._symbol in node.exp.free_symbols:
            logarithm = self._primitive(sympy.log, self._of(node.base), node)
            return self._exponential(self._product(self._of(node.exp), logarithm), node)
        if isinstance(node, sympy.Pow):
            return self._power(self._of(node.base), self._algebra.absorb(node.exp))
        inner = self._of(cast(Expr, node.args[0]))
        if node.func is sympy.exp:
            return self._exponential(inner, node)
        if node.func in (sympy.log, sympy.atan):
            return self._primitive(node.func, inner, node)
        if node.func in _WAVES:
            return self._wave(node.func, inner, node)
        if node.func in _RATIOS:
            top, bottom = (self._wave(function, inner, node) for function in _RATIOS[node.func])
            return self._product(top, self._power(bottom, -ONE))
        raise Unsupported(f"cannot expand {brief(node)} in powers of {self._name}")

    def _sum(self, terms: list[Laurent]) -> Laurent:
        low, high = min(s.low for s in terms), max(s.high for s in terms)
        return Laurent(lambda n: reduce(self._algebra.add, (s[n] for s in terms)), low, high)

    def _convolve(
        self,
        a: Laurent,
        b: Laurent,
        n: int,
        first: int,
        weight: Callable[[int], Value] | None = None,
    ) -> Value:
        """The sum of weight(j) a_j b_(n-j), over j from `first` on."""
        algebra, total = self._algebra, ZERO
        span = range(int(max(first, n - b.high)), int(min(a.high, n - b.low)) + 1)
        algebra.meter.charge(STEP + 200 * len(span))
        for j in span:
            if (x := a[j]) and (y := b[n - j]):
                x = x if weight is None else x * weight(j)
                total = algebra.add(total, algebra.multiply(x, y))
        return total

    def _product(self, a: Laurent, b: Laurent) -> Laurent:
        return Laurent(lambda n: self._convolve(a, b, n, a.low), a.low + b.low, a.high + b.high)

    def _power(self, base: Laurent, exponent: Value) -> Laurent:
        """From f g' = exponent f' g, where g is f to the power."""
        algebra = self._algebra
        shift = base.valuation(algebra, self._name)
        if shift and not algebra.is_number(exponent):
            raise Unsupported(f"the series starts at an unknown power of {self._name}")
        low = whole_part(plain(exponent * shift))
        is_root = whole_part(exponent) is None
        if low is None or (is_root and (shift % 2 or low % 2)):  # sqrt(t^4) is t^2
            raise Undefined(f"a root has no power series at {self._name} = 0")
        if shift and is_root:
            algebra.require(base[shift], POSITIVE, "it takes a root of a negative number")
        f, scale = (
            Laurent(lambda n: base[n + shift], 0, base.high - shift),
            algebra.inverse(base[shift]),
        )

        def rule(n: int) -> Value:
            if n == 0:
                return algebra.power(f[0], exponent)
            total = self._convolve(f, g, n, 1, lambda j: (exponent * j - (n - j)) * fmpq(1, n))
            return algebra.multiply(total, scale)

        g = Laurent(rule)
        return Laurent(lambda n: g[n - low], low)

    def _start(self, inner: Laurent, node: Expr) -> Value:
        if not all(self._algebra.is_zero(inner[n]) for n in range(inner.low, 0)):
            raise Undefined(f"{brief(node)} has no power series at {self._name} = 0")
        return inner[0]

    def _chain(self, inner: Laurent, slope: Laurent, n: int) -> Value:
        """The coefficient of t^n in a series whose derivative is inner' times slope."""
        return self._convolve(inner, slope, n, 1, lambda j: fmpq(j, n))

    def _exponential(self, inner: Laurent, node: Expr) -> Laurent:
        start = self._algebra.apply(sympy.exp, self._start(inner, node))
        found: Laurent = Laurent(lambda n: self._chain(inner, found, n) if n else start)
        return found

    def _primitive(self, function: type[Expr], inner: Laurent, node: Expr) -> Laurent:
        start = DEFINITIONS[function.__name__].value(self._algebra, self._start(inner, node))
        below = inner
        if function is sympy.atan:
            below = self._sum([self._product(inner, inner), Laurent(lambda _: ONE, 0, 0)])
        slope = self._power(below, -ONE)
        return Laurent(lambda n: self._chain(inner, slope, n) if n else start)

    def _wave(self, function: type[Expr], inner: Laurent, node: Expr) -> Laurent:
        *pair, sign = _WAVES[function]
        starts = [self._algebra.apply(wave, self._start(inner, node)) for wave in pair]
        odd: Laurent = Laurent(lambda n: self._chain(inner, even, n) if n else starts[0])
        even: Laurent = Laurent(lambda n: self._chain(inner, odd, n) * sign if n else starts[1])
        return odd if function is pair[0] else even
