"""A terminating hypergeometric series, written as sympy's `Sum` or `hyper`."""

from dataclasses import dataclass
from typing import cast

from sympy import (
    Dummy,
    Eq,
    Expr,
    Mod,
    Mul,
    S,
    Sum,
    binomial,
    hyper,
    rf,
)
from sympy.logic.boolalg import Boolean

from symnef.functions.cases import Piecewise


def is_count(value: Expr) -> Boolean:
    """The condition that a value is one of 0, 1, 2, ..."""
    if value.is_extended_real is False:
        return S.false
    return (value >= 0) & Eq(Mod(value, 1), 0)


@dataclass(frozen=True)
class Terminating:
    """The sum over j of binomial(n, j) ff(x, j) up^j rf(c + j, n - j) down^(n - j).

    A factorial is left out if its x or c is None. If `is_divided`, the sum is over rf(c, n).
    `has_gap` is the condition that -c is a count, so that rf(c, j) is 0 from some j on.
    """

    n: Expr
    x: Expr | None
    up: Expr
    c: Expr | None
    down: Expr = S.One
    is_divided: bool = False
    has_gap: Boolean = S.false

    def _term(self, j: Expr) -> Expr:
        n, x, c = self.n, self.x, self.c
        # Where ff(x, j) is 0, the code from `lambdify` gives nan for it, but not for rf(-x, j).
        above = [self.up**j] if x is None else [(-self.up) ** j, rf(-x, j)]
        below = [] if c is None else [rf(c, j) ** -1 if self.is_divided else rf(c + j, n - j)]
        return Mul(binomial(n, j), self.down ** (n - j), *above, *below)

    def as_sum(self) -> Expr:
        j = Dummy("j", integer=True)
        return cast(Expr, Sum(self._term(j), (j, 0, self.n)))

    def _from(self, first: Expr, lower: list[Expr]) -> Expr:
        """The terms from j = `first` on."""
        upper, z = [first - self.n], -self.up / self.down
        if self.x is not None:
            upper, z = [*upper, first - self.x], -z
        return self._term(first) * hyper(upper, lower, z)

    def as_hyper(self) -> Expr:
        """At n = -c it stays a sum: sympy would cancel the parameter that ends the series."""
        n, c = self.n, self.c
        whole = self._from(S.Zero, [] if c is None else [c])
        if c is None or self.has_gap is S.false:
            return whole
        cases = [(whole, ~self.has_gap | (n < -c))] if c != 0 else []
        if self.is_divided:
            return Piecewise(*cases, (self.as_sum(), True))
        last = S.One if c == 0 else self.as_sum()
        return Piecewise(*cases, (last, Eq(n, -c)), (self._from(1 - c, [2 - c]), True))
