"""Leading terms of sums in which many first terms of exp, cosh and the like cancel.

The expression is computed in series of falling powers of n, which know the order of their error.
More terms are taken until one is left. A logarithm of n may be part of a coefficient.
"""

from collections.abc import Callable, Iterable
from functools import cache, reduce
from typing import NamedTuple

from flint import fmpq
from sympy import Add, Expr, Mul, Pow, Rational, S, cosh, exp, log, polygamma, sinh

from symnef.exact.fields import Field
from symnef.exact.polynomials import Scalar
from symnef.exact.signs import is_zero
from symnef.exact.to_sympy import rational
from symnef.lowdegree.asymptotics import Asymptotics, Leading
from symnef.runtime.errors import UndecidedError

_ORDERS = (4, 8, 16, 32, 64)
# A higher power is cheaper by the binomial series.
_LOW_POWER = 32
# Stands for minus infinity as a power of n.
_EXACT = fmpq(-(2**200))
_DERIVATIVES = {exp: (exp, exp), cosh: (cosh, sinh), sinh: (sinh, cosh)}


class _Series(NamedTuple):
    """The sum of terms[p] n^p, plus O(n^error) up to logarithms. Each p is above `error`."""

    terms: dict[fmpq, Scalar]
    error: fmpq = _EXACT

    @property
    def top(self) -> fmpq:
        return max(self.terms, default=self.error)


def _collected(terms: Iterable[tuple[fmpq, Scalar]], error: fmpq) -> _Series:
    found: dict[fmpq, Scalar] = {}
    for p, c in terms:
        if p > error:
            found[p] = found[p] + c if p in found else c
    return _Series({p: c for p, c in found.items() if c}, error)


def _sum(parts: list[_Series]) -> _Series:
    return _collected((x for s in parts for x in s.terms.items()), max(s.error for s in parts))


def _times(a: _Series, b: _Series) -> _Series:
    error = max(a.top + b.error, b.top + a.error)
    pairs = ((p + q, c, d) for p, c in a.terms.items() for q, d in b.terms.items())
    return _collected(((p, c * d) for p, c, d in pairs if p > error), error)


class _TooShortError(Exception):
    """More terms are needed."""


class _NewConstantError(Exception):
    """The field lacks its argument."""


class _NoSeriesError(Exception):
    """The expression has no such series."""


class _Expansion:
    """Series in which each function has `order` Taylor terms, over the field of `constants`."""

    def __init__(self, large: Asymptotics, order: int, constants: set[Expr]) -> None:
        self.large, self.order, self.constants = large, order, constants
        self.field = Field(constants)
        self.of, self._product = cache(self._of), cache(self._product_of)

    def _constant(self, value: Expr) -> Scalar:
        if not value.is_Rational and value not in self.constants:
            raise _NewConstantError(value)
        return self.field.convert(value)

    def lead(self, series: _Series) -> tuple[fmpq, Expr]:
        """The highest power whose coefficient is not shown to be 0, and that."""
        for p in sorted(series.terms, reverse=True):
            if not is_zero(c := self.field.express(series.terms[p]), self.large.domain):
                return p, c
        raise _TooShortError

    def _of(self, node: Expr) -> _Series:
        n = self.large.n
        if not node.has(n) or node == log(n):
            return _collected([(fmpq(0), self._constant(node))], _EXACT)
        if node == n:
            return _Series({fmpq(1): self.field.one})
        if node.is_Add:
            return _sum([self.of(x) for x in Add.make_args(node)])
        if node.is_Mul:  # the short factors come last, so that the long products are shared
            factors = sorted(Mul.make_args(node), key=lambda x: len(self.of(x).terms) == 1)
            return self._product(tuple(factors))
        if isinstance(node, Pow) and not node.exp.has(n):
            return self._power(self.of(node.base), node.exp)
        if node.func in _DERIVATIVES:
            return self._function(self.of(node.args[0]), _DERIVATIVES[node.func])
        raise _NoSeriesError

    def _product_of(self, factors: tuple[Expr, ...]) -> _Series:
        last = self.of(factors[-1])
        return _times(self._product(factors[:-1]), last) if factors[1:] else last

    def _taylor(
        self, step: _Series, first: Scalar, ratio: Callable[[int], Scalar]
    ) -> list[_Series]:
        """The terms first ratio(1) ... ratio(k) step^k, of a step that tends to 0."""
        if step.top >= 0:
            raise _TooShortError
        terms = [_Series({fmpq(0): first}, step.top * self.order)]
        for k in range(1, self.order):
            term = _times(_times(terms[-1], step), _Series({fmpq(0): ratio(k)}))
            terms.append(_collected(term.terms.items(), max(term.error, terms[0].error)))
        return terms

    def _function(self, x: _Series, derivatives: tuple[Callable[[Expr], Expr], ...]) -> _Series:
        center = self.field.express(x.terms.get(fmpq(0), self.field.zero))
        if max(x.terms, default=0) > 0 or center.has(self.large.n):
            raise _NoSeriesError
        step = _Series({p: c for p, c in x.terms.items() if p < 0}, x.error)
        values = [_Series({fmpq(0): self._constant(f(center))}) for f in derivatives]
        terms = self._taylor(step, self.field.one, lambda k: self.field.one / k)
        return _sum([_times(term, values[k % 2]) for k, term in enumerate(terms)])

    def _power(self, base: _Series, exponent: Expr) -> _Series:
        if exponent.is_Integer and 0 < exponent <= _LOW_POWER:
            return reduce(_times, [base] * int(exponent))
        p, shown = self.lead(base)
        if not isinstance(top := rational(p) * exponent, Rational):
            raise _NoSeriesError
        self.large.certain(self.large.leading(shown))
        c, e = base.terms[p], self._constant(exponent)
        first = c ** int(exponent) if exponent.is_Integer else self._constant(shown**exponent)
        step = _Series({q - p: d / c for q, d in base.terms.items() if q < p}, base.error - p)
        series = _sum(self._taylor(step, first, lambda k: (e - k + 1) / k))
        return _times(series, _Series({fmpq(top.p, top.q): self.field.one}))


def _constants_in(node: Expr, n: Expr) -> set[Expr]:
    if not node.has(n) or node == log(n):
        return set() if node.is_Rational else {node}
    return {c for x in node.args if isinstance(x, Expr) for c in _constants_in(x, n)}


def leading_term(large: Asymptotics, expression: Expr) -> Expr:
    """As `large.term`.

    >>> from sympy.abc import n
    >>> leading_term(Asymptotics(n), n**3 * (exp(1 / n) + exp(-1 / n) - 2))
    n
    """
    if any(x.has(large.n) for x in expression.atoms(polygamma)):
        raise UndecidedError("in sech noise, this limit is known only for r = 1")
    constants, orders = _constants_in(expression, large.n), list(_ORDERS)
    while orders and expression.has(large.n):
        expansion = _Expansion(large, orders[0], constants)
        try:
            p, c = expansion.lead(expansion.of(expression))
            return large.term(Leading(c, (rational(p), S.Zero)).at(large.n))
        except _NewConstantError as error:
            constants |= set(error.args)
        except _TooShortError:
            del orders[0]
        except _NoSeriesError:
            break
    return large.term(expression)
