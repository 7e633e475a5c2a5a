"""Arithmetic on terms that leaves out 0 and 1, and collects what is linear."""

import sympy
from flint import fmpq

from symnef.terms.tree import Term, from_linear, linear, number

ZERO, ONE, HALF = number(0), number(1), number(fmpq(1, 2))
PI = Term("constant", data=sympy.pi)


def folded(term: Term) -> Term:
    return term if (form := linear(term)) is None else from_linear(form)


def plus(*parts: Term) -> Term:
    kept = [part for part in parts if part != ZERO] or [ZERO]
    return folded(Term("add", *kept)) if len(kept) > 1 else kept[0]


def times(*parts: Term) -> Term:
    kept = [part for part in parts if part != ONE] or [ONE]
    return folded(Term("mul", *kept)) if len(kept) > 1 else kept[0]


def minus(a: Term, b: Term) -> Term:
    return plus(a, scaled(b, number(-1)))


def over(a: Term, b: Term) -> Term:
    return times(a, raised(b, number(-1)))


def scaled(coefficient: Term, by: Term) -> Term:
    """The product, where a coefficient that is 0 stands for no term at all."""
    return ZERO if coefficient == ZERO else times(by, coefficient)


def raised(base: Term, exponent: Term) -> Term:
    return base if ONE in (base, exponent) else folded(base**exponent)


def product_below(n: Term, j: Term, factor: Term) -> Term:
    """The product over 0 <= j < n."""
    return Term("prod", factor, ZERO, folded(n - 1), data=j.label)


def exp(x: Term) -> Term:
    return ONE if x == ZERO else Term("exp", x)
