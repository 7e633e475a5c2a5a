"""Identities that a `Field` does not know: of roots, logarithms, absolute values and sines."""

from collections.abc import Callable
from typing import Any

import sympy
from flint import fmpz
from sympy import Abs, Add, Dummy, Mul, Pow, S, default_sort_key, log

from symnef.exact import balls, heights
from symnef.exact.expressions import from_terms, rational
from symnef.exact.factoring import factors
from symnef.exact.fields import Field, cancels
from symnef.exact.precision import working_bits
from symnef.exact.quotients import Quotient
from symnef.language.guards import evaluated
from symnef.verifier.witness import NONNEGATIVE, POSITIVE, ZERO

Signs = frozenset[int]
ANY: Signs = frozenset({-1, 0, 1})

_WAVES = (sympy.sin, sympy.cos, sympy.tan, sympy.sinh, sympy.cosh, sympy.tanh)
_MAX_FACTORED_TERMS = 4000
_MAX_WAVE_NUMBER = 32
_MAX_REWRITTEN_OPERATIONS = 400
_SMOOTH_BITS = 20


def negated(signs: Signs) -> Signs:
    return frozenset(-sign for sign in signs)


def factorised(expression: Any) -> tuple[Any, list[tuple[Any, int]]]:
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


def factorised_anywhere(expression: Any) -> tuple[Any, list[tuple[Any, int]]]:
    """The same, or else the expression whole if it has a power whose base may not be positive."""
    if split_powers(expression, quick_signs, ANY - POSITIVE):
        return S.One, [(expression, 1)]
    return factorised(expression)


def tidied(node: Any, signs: Callable[[Any], Signs]) -> Any:
    """The same value, with factors of known sign taken out of roots, logarithms and bars."""
    if not node.args or isinstance(node, sympy.CRootOf):
        return node
    arguments = [tidied(argument, signs) for argument in node.args]
    splits = node.func in (log, Abs) or (node.is_Pow and not node.exp.is_Integer)
    if not splits or split_powers(arguments[0], signs):
        return node if arguments == list(node.args) else evaluated(node.func, *arguments)
    number, powers = factorised(arguments[0])
    if not number:
        return node
    # The argument is `rest` times powers of what is not negative.
    rest, outside = sympy.sign(number), _prime_powers(abs(number))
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


def _prime_powers(number: Any) -> list[tuple[Any, int]]:
    return [
        (S(int(prime)), side * int(count))
        for whole, side in ((number.p, 1), (number.q, -1))
        for prime, count in fmpz(whole).factor_smooth(_SMOOTH_BITS)
    ]


def split_powers(expression: Any, signs: Callable[[Any], Signs], among: Signs = ZERO) -> list[Any]:
    """The powers that a `Field` may split, and whose base may have one of the signs `among`.

    To take b^(y + 1) as b b^y misses 0^0 = 1. To take b^(2 y) as a square misses (-1)^1 < 0.
    """
    powers = [p for p in expression.atoms(Pow) if not p.exp.is_Rational]
    return [p for p in sorted(powers, key=default_sort_key) if among & signs(p.base)]


def _masked(expression: Any, signs: Callable[[Any], Signs]) -> Any:
    """With a new symbol for each power whose base may be 0 throughout, as no polynomial is."""

    def is_plain(base: Any) -> bool:
        inner = base.args[0] if base.func is Abs else base
        is_whole = all(power.exp.is_Integer for power in inner.atoms(Pow))
        return bool(inner.free_symbols) and is_whole and not inner.has(sympy.Function)

    powers = split_powers(expression, signs)
    return expression.xreplace({p: Dummy(real=True) for p in powers if not is_plain(p.base)})


def vanishes(expression: Any, signs: Callable[[Any], Signs]) -> bool:
    """Whether the expression is shown to be 0. `signs` bounds the sign of its parts."""
    try:
        if cancels(_masked(expression, signs)):
            return True
        if cancels(expression := _masked(tidied(expression, signs), signs)):
            return True
        if expression.count_ops() > _MAX_REWRITTEN_OPERATIONS:
            return False
        if expression.is_number and heights.is_zero(expression):
            return True
        powers = [p for p in expression.atoms(Pow) if p.exp.free_symbols]
        rewritten = {
            p: sympy.exp(p.exp * log(p.base), evaluate=False)
            for p in powers
            if signs(p.base) <= POSITIVE
        }
        if rewritten and cancels(expression.xreplace(rewritten)):
            return True
        if waves := expression.atoms(*_WAVES):
            sizes = [power.exp for power in expression.atoms(Pow) if power.exp.is_Integer]
            sizes += [r.p for wave in waves for r in wave.atoms(sympy.Rational)]
            is_simple = max(map(abs, sizes), default=0) <= _MAX_WAVE_NUMBER and len(waves) <= 8
            is_simple = is_simple and not any(wave.args[0].has(*_WAVES) for wave in waves)
            return is_simple and cancels(expression.rewrite(_WAVES, sympy.exp))
        nested = [r for r in expression.atoms(Pow) if r.is_number and r.exp.is_Rational]
        nested = [r for r in nested if r.exp.q == 2 and r.base.is_Add and r.base.count_ops() < 8]
        return bool(nested) and cancels(
            expression.xreplace({r: sympy.sqrtdenest(r) for r in nested})
        )
    except ZeroDivisionError:
        return False


def quick_signs(number: Any) -> Signs:
    """The sign of a number, if a first enclosure shows it; otherwise any."""
    with working_bits(2 * balls.START_BITS):
        found = balls.ball_sign(balls.enclose(number))
    return ANY if found is None else frozenset({found})


def number_sign(number: Any) -> int | None:
    """-1, 0 or 1 for a real sympy number, or None if that cannot be shown.

    >>> number_sign(log(6) - log(2) - log(3))
    0
    """
    if len(quick := quick_signs(number)) == 1:
        return next(iter(quick))
    if vanishes(number, quick_signs):
        return 0
    return balls.refine(lambda: balls.ball_sign(balls.enclose(number)))
