"""Factors, and how those of known sign come out of roots, logarithms and absolute values."""

from collections.abc import Callable

import sympy
from sympy import Abs, Add, Expr, Mul, Pow, Rational, S, default_sort_key, log

from symnef.exact import balls
from symnef.exact.factoring import factors
from symnef.exact.fields import Field
from symnef.exact.guards import MAX_FACTORS, evaluated
from symnef.exact.operands import operands
from symnef.exact.powers import primes
from symnef.exact.precision import working_bits
from symnef.exact.quotients import Quotient
from symnef.exact.sign_sets import ANY, NONNEGATIVE, ONLY_ZERO, POSITIVE, Signs, negated
from symnef.exact.to_sympy import from_terms, rational

_MAX_FACTORED_TERMS = 4000
PRODUCTS = (sympy.binomial, sympy.rf, sympy.ff)


def factorised(expression: Expr) -> tuple[Rational, list[tuple[Expr, int]]]:
    """A rational, and powers of polynomials in the expression's parts; irreducible unless huge."""
    field = Field([expression])
    if not isinstance(value := field.convert(expression), Quotient):
        return rational(value), []
    number, found = S.One, []
    for polynomial, side in ((value.numerator, 1), (value.denominator, -1)):
        content, irreducibles = 1, [(polynomial, 1)]
        if len(polynomial) <= _MAX_FACTORED_TERMS:
            content, irreducibles = factors(polynomial)
        number *= rational(content) ** side
        found += [(from_terms(f.terms(), field.generators), side * int(n)) for f, n in irreducibles]
    return number, found


def factorised_anywhere(expression: Expr) -> tuple[Rational, list[tuple[Expr, int]]]:
    """The same, or else the expression whole if it has a power whose base may not be positive."""
    if split_powers(expression, quick_signs, ANY - POSITIVE):
        return S.One, [(expression, 1)]
    return factorised(expression)


def tidied(node: Expr, signs: Callable[[Expr], Signs]) -> Expr:
    """The same value, with factors of known sign taken out of roots, logarithms and bars."""
    if not node.args or isinstance(node, sympy.CRootOf):
        return node
    arguments = [tidied(argument, signs) for argument in operands(node)]
    if node.func in PRODUCTS and node.args[1] in range(MAX_FACTORS + 1):
        return sympy.expand_func(node.func(*arguments), deep=False)
    splits = node.func in (log, Abs) or (isinstance(node, Pow) and not node.exp.is_Integer)
    if not splits or split_powers(arguments[0], signs):
        return node if arguments == list(node.args) else evaluated(node.func, *arguments)
    number, powers = factorised(arguments[0])
    if not number:
        is_defined = node.func is Abs or (isinstance(node, Pow) and signs(arguments[1]) <= POSITIVE)
        return S.Zero if is_defined else node
    # The argument is `rest` times powers of what is not negative.
    rest, outside = sympy.sign(number), list[tuple[Expr, int]](primes(number))
    allowed = POSITIVE if node.func is log else NONNEGATIVE
    for factor, n in powers:
        if (found := signs(factor)) <= allowed:
            outside.append((factor, n))
        elif negated(found) <= allowed:
            outside.append((-factor, n))
            rest *= S.NegativeOne**n
        elif node.func is Abs or (n % 2 == 0 and factor.is_extended_real):
            outside.append((Abs(factor), n))
        else:
            rest *= factor**n
    if node.func is log:
        return Add(log(rest), *(n * log(factor) for factor, n in outside))
    if node.func is Abs:
        return Mul(*(factor**n for factor, n in outside))
    return Mul(*(evaluated(Pow, factor, n * arguments[1]) for factor, n in [(rest, 1), *outside]))


def split_powers(
    expression: Expr, signs: Callable[[Expr], Signs], among: Signs = ONLY_ZERO
) -> list[Pow]:
    """The powers that a `Field` may split, and whose base may have one of the signs `among`.

    To take b^(y + 1) as b b^y misses 0^0 = 1. To take b^(2 y) as a square misses (-1)^1 < 0.
    """
    powers = [p for p in expression.atoms(Pow) if not p.exp.is_Rational]
    return [p for p in sorted(powers, key=default_sort_key) if among & signs(p.base)]


def quick_signs(number: Expr) -> Signs:
    """The sign of a number, if a first enclosure shows it; otherwise any."""
    with working_bits(2 * balls.START_BITS):
        found = balls.ball_sign(balls.enclose(number))
    return ANY if found is None else frozenset({found})
