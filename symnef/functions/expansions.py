"""Series and limits of a function that has no formula yet, as while its degree is symbolic.

sympy's `limit` has three routes: the leading term, Gruntz's algorithm, and putting the limits of
the arguments in. Each takes an unknown function for finite and not 0. Here they get an answer only
where both are shown, and otherwise the limit stays unevaluated.
"""

from collections.abc import Iterator
from itertools import count, islice
from typing import Any

from sympy import Add, Basic, Expr, Order, PoleError, S, ceiling, factorial

from symnef.functions.zeros import always_zero, is_rarely_zero
from symnef.runtime.errors import SymnefError

# How many Taylor coefficients are searched for one that is not 0.
_LEADING_ORDERS = 8


def is_finite(value: Expr) -> bool:
    """Whether no infinity and no NaN occurs in a value."""
    return not value.has(S.Infinity, S.NegativeInfinity, S.ComplexInfinity, S.NaN)


class Expandable:
    """A mixin for an `ExactFunction`. Every expansion is around x = 0."""

    def _written_out(self) -> Expr | None:
        """A formula that holds wherever this node is defined, or None."""
        return None

    def _is_regular(self, at_zero: tuple[Any, ...], x: Expr) -> bool:
        """Whether, at every degree, the function is analytic near the arguments `at_zero`."""
        return True

    def _never_vanishes(self) -> bool:
        """Whether this is not 0 at any degree, for general values of the other symbols."""
        return False

    def _is_one(self) -> bool:
        """Whether this is 1 at every degree."""
        return False

    def _require_regular(self: Any, x: Expr) -> None:
        def is_analytic(number: Expr) -> bool:
            return bool(number.is_meromorphic(x, S.Zero)) and is_finite(number.subs(x, 0))

        moving = (number for number in self._numbers(*self.args) if number.has(x))
        try:
            if x not in self._indices() and all(map(is_analytic, moving)):
                at_zero = tuple(argument.subs(x, 0) for argument in self.args)
                if self._is_regular(at_zero, x) and is_finite(self.subs(x, 0)):
                    return
        except SymnefError:  # there is no such family, or no such polynomial, at x = 0
            pass
        raise self._no_expansion(x)

    def _no_expansion(self, x: Expr) -> PoleError:
        return PoleError(f"cannot expand {self} around {x} = 0 until its other symbols have values")

    def _coefficients(self: Any, x: Expr) -> Iterator[Any]:
        self._require_regular(x)
        derivative = self
        for j in count():
            if not is_finite(coefficient := derivative.subs(x, 0) / factorial(j)):
                raise self._no_expansion(x)
            is_one = isinstance(coefficient, Expandable) and coefficient._is_one()
            yield S.One if is_one else coefficient
            derivative = derivative.diff(x)

    def _eval_nseries(self: Any, x: Expr, n: int, logx: Expr | None, cdir: int = 0) -> Expr:
        if x not in self.free_symbols:
            return self
        if (formula := self._written_out()) is not None:
            return formula._eval_nseries(x, n, logx, cdir)
        coefficients = islice(self._coefficients(x), max(int(ceiling(n)), 1))
        return Add(*(c * x**j for j, c in enumerate(coefficients))) + Order(x**n, x)

    def _eval_as_leading_term(self: Any, x: Expr, logx: Expr | None, cdir: int) -> Any:
        if (formula := self._written_out()) is not None:
            return formula.as_leading_term(x, logx=logx, cdir=cdir)
        for j, c in enumerate(islice(self._coefficients(x), _LEADING_ORDERS)):
            if self._may_lead(c):
                return c * x**j
            if not always_zero(c):
                break
        raise self._no_expansion(x)

    def _may_lead(self: Any, coefficient: Expr) -> bool:
        if degrees := self._indices():
            if isinstance(coefficient, Expandable):
                return coefficient._never_vanishes()
            return always_zero(coefficient) is False and not coefficient.has(*degrees)
        return is_rarely_zero(coefficient)

    def leadterm(self: Any, x: Expr, *rest: Any, **options: object) -> Any:
        """As in sympy. `limit`, which gives `cdir` alone, gets NaN if the term is not known.

        That makes it stay unevaluated; after an error it would put the arguments' limits in.
        """
        try:
            return super().leadterm(x, *rest, **options)  # pyright: ignore[reportAttributeAccessIssue]
        except PoleError:
            if set(options) != {"cdir"}:
                raise
            if self._is_continuous(x, options["cdir"]):
                raise
            return S.NaN, S.Zero

    def _is_continuous(self, x: Expr, cdir: int) -> bool:
        """Whether the limits of the arguments may be put in, as a factor of any product too."""
        return False

    def _at_infinity(self, x: Expr) -> Expr | None:
        """A formula that holds for all large x, or None."""
        return self._written_out()

    def _eval_rewrite_as_tractable(
        self: Any, *args: Basic, limitvar: Expr | None = None, **hints: object
    ) -> Expr | None:
        if limitvar is None or limitvar not in self.free_symbols:
            return None
        if (formula := self._at_infinity(limitvar)) is not None:
            return formula.rewrite("tractable", deep=True, limitvar=limitvar)
        moving = [argument for argument in self.args if argument.has(limitvar)]
        if len(moving) > 1 or not isinstance(moving[0], Expr):  # more than the algorithm can take
            raise self._no_expansion(limitvar)
        inverted = self.subs(limitvar, 1 / limitvar)
        if isinstance(inverted, Expandable):  # it may stay if it has a series with a known start
            Expandable._eval_as_leading_term(inverted, limitvar, None, 1)
        return None

    def _eval_is_meromorphic(self, x: Expr, a: Expr) -> None:
        return None
