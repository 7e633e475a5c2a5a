"""A case for a coefficient that is 0 where the power beside it is infinite.

Derivatives and coefficients of x^a have ff(a, n) x^(a - n), which sympy makes nan at x = 0 if a is
whole and below n. They are 0 at every other x, and so there too if they have a value.
"""

from typing import cast

from sympy import Expr, Mul, Ne, Piecewise, Pow, Symbol, binomial, ff


def with_vanishing_cases(formula: Expr, reals: set[Symbol]) -> Expr:
    """For the powers with one of the `reals` in the exponent. The others have known divisors."""

    def with_case(product: Mul) -> Expr:
        powers = (x for x in product.args if isinstance(x, Pow) and x.base.free_symbols)
        exponents = [x.exp.free_symbols for x in powers if not x.base.is_nonzero]
        for x in product.args:
            if isinstance(x, ff | binomial):
                top, count = (part.free_symbols for part in x.args)
                if any(own & top & reals and own & count for own in exponents):
                    return Piecewise((product, Ne(x, 0)), (0, True))
        return product

    return cast(Expr, formula.replace(lambda x: x.is_Mul, with_case))
