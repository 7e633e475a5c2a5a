"""Leading terms of sums in which the first terms of exp, cosh and the like cancel.

Each such function of n is replaced by its Taylor polynomial, plus the next power times an unknown,
which is bounded. A leading term that is free of the unknowns is the true one.
"""

from functools import cache

from sympy import Add, Basic, Dummy, Expr, Pow, S, cosh, exp, factorial, polygamma, sinh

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
        term = trial.term(_expanded(trial, expression, order))
        if not any(x.has(Dummy) for x in (term, *(c.value for c in trial.assumed))):
            large.assumed += trial.assumed
            return term
    raise UndecidedError(f"could not find how {expression} grows with {large.n}")
