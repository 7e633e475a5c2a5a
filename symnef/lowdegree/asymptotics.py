"""The leading term of an expression as n tends to infinity, for generic values of other symbols."""

from contextlib import suppress
from typing import Any, NamedTuple

from sympy import AccumBounds, Add, Dummy, Mul, PoleError, S, log, oo

from symnef.exact.fields import Field, cancels
from symnef.exact.products import in_factors, product
from symnef.exact.signs import is_positive
from symnef.lowdegree.priors import Labels
from symnef.lowdegree.spiked import Spiked
from symnef.runtime.errors import SymnefError, UndecidedError

BOUNDED = (0, 0)

# What sympy gives where there is no leading term.
_NO_TERMS = (S.NaN, S.ComplexInfinity, oo, -oo, AccumBounds)


class Leading(NamedTuple):
    """coefficient n^p log(n)^q, where `order` is (p, q). For 0, p is minus infinity."""

    coefficient: Any
    order: tuple[Any, Any]

    def limit(self) -> Any:
        """The limit, for an expression that is not negative."""
        return oo if self.order > BOUNDED else S.Zero if self.order < BOUNDED else self.coefficient

    def at(self, n: Any) -> Any:
        """The term as an expression."""
        if self.coefficient == 0:
            return S.Zero
        return product([self.coefficient, n ** self.order[0], log(n) ** self.order[1]])


def size_symbol(model: Spiked) -> Any:
    """The symbol that tends to infinity: that of the vertices or, with listed atoms, n.

    Refuses a model that is known to be none once that symbol is large.
    """
    if isinstance(model.prior, Labels):
        vertices = model.prior.vertices
        found = list(vertices.free_symbols)
        if len(found) != 1 or leading(vertices, found[0]).order <= BOUNDED:
            raise SymnefError(
                f"a limit needs the number of vertices to grow with one symbol, but it is "
                f"{vertices}; leave n unset"
            )
    elif not (found := [s for s in model.free_symbols if s.name == "n"]):
        raise SymnefError("a limit needs the symbol n, which this model lacks or has set")
    _require_valid(model, found[0])
    return found[0]


def _require_valid(model: Spiked, n: Any) -> None:
    prior, family = model.prior, model.family
    shares = prior.shares if isinstance(prior, Labels) else prior.weights
    gaps = {x: f"the weight or count {x} is negative" for x in shares}
    for x in {*model.null_means, *(model.spikes if model.spiking == "kin" else ())}:
        if x.has(n) or family.has(n):
            reason = f"{x} is no mean of {family}"
            gaps[family.variance(x)] = reason
            with suppress(SymnefError):  # V alone need not fix the domain
                low, high = family.mean_domain.args[:2] or (-oo, oo)
                gaps |= {gap: reason for gap in (x - low, high - x) if not gap.has(oo)}
    for gap, reason in gaps.items():
        with suppress(UndecidedError):
            if gap.has(n) and is_positive(-leading(gap, n).coefficient):
                raise SymnefError(f"the model has no limit: for large {n}, {reason}")


def tidy(expression: Any) -> Any:
    """The expression over one denominator, in factors."""
    field = Field([expression])
    return in_factors(field, field.convert(expression))


def leading(expression: Any, n: Any, attempts: int = 3) -> Leading:
    """The leading term in n.

    >>> from sympy import sqrt, symbols
    >>> n, a = symbols("n a")
    >>> leading((a * n + 1) ** 2 / sqrt(n) - a**2 * n * sqrt(n), n).at(n)
    2*a*sqrt(n)
    """
    if not expression.has(n):
        return Leading(expression, (-oo, 0) if expression == 0 else BOUNDED)
    if expression in (n, log(n)):
        return Leading(S.One, (1, 0) if expression == n else (0, 1))
    if expression.is_Mul:
        parts = [leading(factor, n, attempts) for factor in expression.args]
        p, q = map(sum, zip(*(part.order for part in parts), strict=True))
        return Leading(Mul(*(part.coefficient for part in parts)), (p, q))
    if expression.is_Pow and not expression.exp.has(n):
        (coefficient, order), power = leading(expression.base, n, attempts), expression.exp
        if order != BOUNDED and not power.is_number:
            raise UndecidedError(f"the limit depends on the exponent {power}; give it a value")
        return Leading(coefficient**power, (order[0] * power, order[1] * power))
    if expression.is_Add:
        parts = [leading(term, n, attempts) for term in expression.args]
        order = max(part.order for part in parts)
        top = [part.coefficient for part in parts if part.order == order]
        if len(top) == 1 or not cancels(Add(*top)):
            return Leading(Add(*top), order)
        if attempts > 1 and (other := tidy(expression)) != expression:
            return leading(other, n, attempts - 1)
    return _by_series(expression, n, attempts)


def _by_series(expression: Any, n: Any, attempts: int) -> Leading:
    """For functions of n, and for sums whose highest terms cancel."""
    x, large = Dummy("x", positive=True), Dummy("n", positive=True)
    try:
        term = expression.subs(n, 1 / x).as_leading_term(x).subs(x, 1 / large)
        term = term.expand(log=True, mul=False, multinomial=False).subs(large, n)
    except (PoleError, NotImplementedError, ValueError):
        term = expression
    if not attempts or term == expression or term.has(*_NO_TERMS):
        raise UndecidedError(f"could not find how {expression} grows with {n}")
    return leading(term, n, attempts - 1)


def leading_term(part: Any, n: Any) -> Any:
    """The leading term of a part of the squared norm, which may be infinite."""
    if part is oo:
        return part
    coefficient, order = leading(part, n)
    return Leading(tidy(coefficient), order).at(n)


def limit_of(part: Any, n: Any) -> Any:
    """Its limit."""
    return leading(leading_term(part, n), n).limit()
