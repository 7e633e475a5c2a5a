"""Leading terms of sums in which the first terms of exp, cosh and the like cancel.

Each such function of n is replaced by its Taylor polynomial, plus the next power times an unknown,
which is bounded. A leading term that is free of the unknowns is the true one.
"""

from functools import cache
from math import lcm
from operator import mul

from flint import fmpq_mpoly
from sympy import Add, Basic, Dummy, Expr, Mul, Pow, Rational, S, cosh, exp, factorial, polygamma, sinh

from symnef.exact.fields import Field
from symnef.exact.to_sympy import from_terms
from symnef.lowdegree.asymptotics import Asymptotics, tidy
from symnef.runtime.errors import UndecidedError

_ORDERS = (2, 4, 8, 16)
# A higher power is cheaper by its series than multiplied out.
_LOW_POWER = 12


def _expanded(large: Asymptotics, expression: Expr, order: int) -> Expr:
    def is_analytic(node: Basic) -> bool:
        if isinstance(node, Pow):
            is_low = node.exp.is_Integer and abs(node.exp) <= _LOW_POWER
            return node.base.is_Add and not is_low and not node.exp.has(large.n)
        return isinstance(node, exp | cosh | sinh)

    @cache
    def taylor(node: Expr) -> Expr:
        argument, *rest = (x for x in node.args if isinstance(x, Expr))
        if not argument.has(large.n) or argument.has(Dummy):
            return node
        found, t = large.leading(argument), Dummy("t")
        if found.growth > 0 or (node.is_Pow and large.certain(found).growth):
            return node
        center = S.Zero if found.growth else tidy(found.coefficient)
        step, f, terms = tidy(argument - center), node.func(t, *rest), []
        for k in range(order + 1):
            terms.append(f.xreplace({t: center}) * step**k / factorial(k))
            f = f.diff(t)
        return Add(*terms, Dummy("rest") * step ** (order + 1))

    return S(expression.replace(is_analytic, taylor))


def _top(large: Asymptotics, expression: Expr) -> Expr:
    """Something short with the same leading term: each sum is multiplied out on FLINT, and cut."""
    if expression.is_Mul:
        return Mul(*(_top(large, factor) for factor in Mul.make_args(expression)))
    if isinstance(expression, Pow) and expression.exp.is_Integer:
        return _top(large, expression.base) ** expression.exp
    if not expression.has(Dummy):
        return expression
    field = Field([expression])
    value, orders = field.convert(expression), [large.leading(g).order for g in field.generators]
    if not value or not all(p.is_Rational and q == 0 for p, q in orders):
        return field.express(value)
    unit = lcm(*(int(p.as_numer_denom()[1]) for p, _ in orders))
    weights = [int(p * unit) for p, _ in orders]

    def cut(polynomial: fmpq_mpoly) -> Expr:
        terms = [(sum(map(mul, weights, e)), (e, c)) for e, c in polynomial.terms()]
        most = max(weight for weight, _ in terms)
        top = from_terms([term for weight, term in terms if weight == most], field.generators)
        is_kept = large.leading(top).order == (Rational(int(most), unit), 0)
        return top if is_kept else field.express(field.element(polynomial))

    return cut(value.numerator) / cut(value.denominator)


def leading_term(large: Asymptotics, expression: Expr) -> Expr:
    """As `large.term`.

    >>> from sympy.abc import n
    >>> leading_term(Asymptotics(n), n**3 * (exp(1 / n) + exp(-1 / n) - 2))
    n
    """
    if any(x.has(large.n) for x in expression.atoms(polygamma)):
        raise UndecidedError("in sech noise, this limit is known only for r = 1")
    for order in _ORDERS:
        trial = Asymptotics(large.n, large.domain)
        term = trial.term(_top(trial, _expanded(trial, expression, order)))
        if not any(x.has(Dummy) for x in (term, *(c.value for c in trial.assumed))):
            large.assumed += trial.assumed
            return term
    raise UndecidedError(f"could not find how {expression} grows with {large.n}")
