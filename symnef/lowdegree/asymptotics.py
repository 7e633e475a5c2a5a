"""The leading term of an expression as n tends to infinity, and what it takes for granted."""

from collections.abc import Sequence
from functools import cmp_to_key
from typing import NamedTuple

from sympy import (
    Abs,
    AccumBounds,
    Add,
    Dummy,
    Expr,
    Function,
    Mul,
    PoleError,
    Pow,
    S,
    log,
    oo,
)

from symnef.exact.constraints import Constraint
from symnef.exact.products import product, tidy
from symnef.exact.sign_sets import NONZERO
from symnef.exact.signs import is_positive, is_zero, sign, simplified
from symnef.lowdegree.conditions import is_always_zero
from symnef.lowdegree.scalar_arithmetic import shortened
from symnef.runtime.errors import SymnefError, UndecidedError

Order = tuple[Expr, Expr]

_BOUNDED: Order = (S.Zero, S.Zero)
# What sympy gives where there is no leading term.
_NO_TERMS = (S.NaN, S.ComplexInfinity, oo, -oo, AccumBounds)


def _compare(first: Order, second: Order) -> int:
    for p, q in zip(first, second, strict=True):
        if (found := 0 if p == q else sign(p - q)) is None:
            raise UndecidedError(f"could not tell which of the exponents {p} and {q} is larger")
        if found:
            return found
    return 0


class Leading(NamedTuple):
    """coefficient n^p log(n)^q and less, where `order` is (p, q). For 0, p is minus infinity.

    The coefficient is not known to be 0. Only `Asymptotics.certain` shows that it is not.
    """

    coefficient: Expr
    order: Order

    @property
    def growth(self) -> int:
        """1, 0 or -1, as n^p log(n)^q tends to infinity, is 1, or tends to 0."""
        return _compare(self.order, _BOUNDED)

    def at(self, n: Expr) -> Expr:
        """The term as an expression."""
        if self.coefficient == 0:
            return S.Zero
        return product([self.coefficient, n ** self.order[0], log(n) ** self.order[1]])


_NOTHING = Leading(S.Zero, (-oo, S.Zero))


class Asymptotics:
    """Leading terms in `n`. `assumed` gathers the coefficients that must not be 0 for them to hold.

    >>> from sympy import sqrt, symbols
    >>> n, a = symbols("n a")
    >>> large = Asymptotics(n)
    >>> term = large.term((a * n + 1) ** 2 / sqrt(n) - a**2 * n * sqrt(n))
    >>> term, large.limit(term), large.assumed[-1].value
    (2*a*sqrt(n), oo, 2*a)
    """

    def __init__(self, n: Expr, domain: Sequence[Constraint] = ()) -> None:
        self.n, self.domain = n, domain
        self.assumed: list[Constraint] = []

    def term(self, expression: Expr) -> Expr:
        """The leading term of an expression, which may be infinite. The rest is of lower order."""
        if expression is oo:
            return oo
        coefficient, order = self.leading(expression)
        return Leading(self.written(coefficient), order).at(self.n)

    def limit(self, expression: Expr) -> Expr:
        """The limit of an expression that is not negative."""
        if expression is oo:
            return oo
        if (found := self.leading(expression)).growth > 0:
            self.certain(found)
            return oo
        return S.Zero if found.growth else product([self.written(found.coefficient)])

    def written(self, value: Expr) -> Expr:
        """A value that is free of n, in its plainest form."""
        return shortened(tidy(value), self.domain)

    def certain(self, found: Leading) -> Leading:
        """The same, once it is shown to be 0 or its coefficient is shown not to be."""
        if found.order[0] is -oo:
            return _NOTHING
        # As in (|a| - a)(|a| + a), a product may be 0 though no factor is. Lower terms then decide.
        if is_always_zero(found.coefficient, self.domain):
            raise UndecidedError(f"could not find the term below {found.at(self.n)}, which is 0")
        self.assumed.append(Constraint(found.coefficient, NONZERO))
        return found

    def leading(self, expression: Expr, attempts: int = 3) -> Leading:
        """The highest term that is not shown to be 0."""
        n = self.n
        if not expression.has(n):
            return _NOTHING if is_zero(expression, self.domain) else Leading(expression, _BOUNDED)
        if expression in (n, log(n)):
            return Leading(S.One, (S.One, S.Zero) if expression == n else (S.Zero, S.One))
        if expression.is_Mul:
            parts = [self.leading(factor, attempts) for factor in Mul.make_args(expression)]
            p, q = (Add(*powers) for powers in zip(*(part.order for part in parts), strict=True))
            return Leading(Mul(*(part.coefficient for part in parts)), (p, q))
        if isinstance(expression, Pow) and not expression.exp.has(n):
            return self._power(self.leading(expression.base, attempts), expression)
        if isinstance(expression, Abs):
            coefficient, order = self.leading(expression.args[0], attempts)
            return Leading(simplified(Abs(coefficient), self.domain), order)
        if expression.is_Add:
            parts = [self.leading(term, attempts) for term in Add.make_args(expression)]
            order = max((part.order for part in parts), key=cmp_to_key(_compare))
            top = [part.coefficient for part in parts if not _compare(part.order, order)]
            if len(top) == 1 or order[0] is -oo or not is_zero(Add(*top), self.domain):
                return Leading(Add(*top), order)
            if attempts > 1 and (other := self._merged(expression)) != expression:
                return self.leading(other, attempts - 1)
        return self._by_series(expression, attempts)

    def _merged(self, expression: Expr) -> Expr:
        """A sum over one denominator, or else without its groups of like terms that add up to 0."""
        if (other := tidy(expression)) != expression:
            return other
        groups: dict[Expr, list[Expr]] = {}
        for term in Add.make_args(expression):
            coefficient, rest = term.as_independent(self.n, as_Add=False)
            groups.setdefault(rest, []).append(coefficient)
        sums = {rest: Add(*terms) for rest, terms in groups.items()}
        return Add(*(c * rest for rest, c in sums.items() if not is_zero(c, self.domain)))

    def _power(self, base: Leading, whole: Pow) -> Leading:
        power = whole.exp
        if not is_positive(power, self.domain):
            base = self.certain(base)
            if base.coefficient == 0:
                raise SymnefError(f"{whole} is undefined: it divides by 0")
        if base.coefficient == 0:
            return _NOTHING
        if base.growth and not power.is_number:
            raise UndecidedError(f"the limit depends on the exponent {power}; give it a value")
        if not power.is_integer and is_positive(-base.coefficient, self.domain):
            raise SymnefError(f"there is no limit: for large {self.n}, {whole} is not real")
        p, q = (simplified(x * power) for x in base.order)
        return Leading(base.coefficient**power, (p, q))

    def _by_series(self, expression: Expr, attempts: int) -> Leading:
        """For functions of n, and for sums whose highest terms cancel.

        sympy takes whatever does not cancel for non-zero, so the arguments' terms are checked.
        """
        if attempts and (other := simplified(expression, self.domain)).count(Function) < (
            expression.count(Function)
        ):
            return self.leading(other, attempts - 1)
        found = self._sympy_term(expression, attempts)
        for node in expression.atoms(Function, Pow):
            arguments = (x for x in node.args if isinstance(x, Expr))
            for inner in (x for x in arguments if x.has(self.n) and x != self.n):
                own = self.certain(self.leading(inner, attempts - 1))
                needs_sign = own.growth > 0 and node.func not in (Pow, log, Abs)
                if (needs_sign and sign(own.coefficient, self.domain) is None) or (
                    inner.has(Add) and _compare(own.order, self._sympy_term(inner, attempts).order)
                ):
                    raise self._unknown(expression)
        return found

    def _sympy_term(self, expression: Expr, attempts: int) -> Leading:
        x, large = Dummy("x", positive=True), Dummy("n", positive=True)
        try:
            term = expression.subs(self.n, 1 / x).as_leading_term(x).subs(x, 1 / large)
            term = term.expand(log=True, mul=False, multinomial=False).subs(large, self.n)
        except (PoleError, NotImplementedError, ValueError, TypeError):
            raise self._unknown(expression) from None
        if attempts <= 0 or term.has(*_NO_TERMS):
            raise self._unknown(expression)
        try:
            found = self.leading(term, attempts - 1)
        except UndecidedError:
            raise self._unknown(expression) from None
        if is_zero(found.coefficient, self.domain) is not False:
            raise self._unknown(expression)
        return found

    def _unknown(self, expression: Expr) -> UndecidedError:
        return UndecidedError(f"could not find how {expression} grows with {self.n}")

    def eventually(self, constraints: Sequence[Constraint]) -> list[Constraint]:
        """What the other symbols must keep for these inequalities to hold at every large n."""
        return [Constraint(self.leading(c.value).coefficient, c.allowed) for c in constraints]
