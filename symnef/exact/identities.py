"""What `symnef.exact.signs` knows to be 0 beyond a `Field`, and the sign of a number."""

from collections.abc import Callable, Iterator
from functools import lru_cache

import sympy
from sympy import Abs, Add, Dummy, Expr, Pow, Rational, S, log

from symnef.exact import balls, heights
from symnef.exact.angles import in_one_angle
from symnef.exact.fields import Field, cancels
from symnef.exact.operands import substituted
from symnef.exact.powers import replaced
from symnef.exact.rewriting import quick_signs, split_powers, tidied
from symnef.exact.sign_sets import POSITIVE, Signs
from symnef.runtime.errors import TooLargeError

_WAVES = (sympy.sin, sympy.cos, sympy.tan, sympy.sinh, sympy.cosh, sympy.tanh)
_MAX_WAVE_NUMBER = 32
# At four times this precision, each value of one of these takes half a second.
_GAMMAS, _MAX_GAMMA_BITS = (sympy.gamma, sympy.factorial, sympy.loggamma, sympy.polygamma), 2**14
_MAX_REWRITTEN_OPERATIONS = 400


def _masked(expression: Expr, signs: Callable[[Expr], Signs]) -> Expr:
    """With a new symbol for each power whose base may be 0 throughout, as no polynomial is."""

    def is_plain(base: Expr) -> bool:
        inner = base.args[0] if base.func is Abs else base
        is_whole = all(power.exp.is_Integer for power in inner.atoms(Pow))
        return bool(inner.free_symbols) and is_whole and not inner.has(sympy.Function)

    powers = split_powers(expression, signs)
    return substituted(expression, {p: Dummy(real=True) for p in powers if not is_plain(p.base)})


def vanishes(expression: Expr, signs: Callable[[Expr], Signs] = quick_signs) -> bool:
    """Whether the expression is shown to be 0 where it is defined. `signs` bounds its parts'."""
    try:
        if cancels(_masked(expression, signs)):
            return True
        expression = _masked(tidied(expression, signs), signs)
        return any(map(_has_zero_coefficients, _rewritten(expression, signs)))
    except (ZeroDivisionError, TooLargeError):
        return False


def _has_zero_coefficients(expression: Expr) -> bool:
    value = (field := Field([expression])).convert(expression)
    if not value or not any(generator.is_number for generator in field.generators):
        return not value
    numbers = field.coefficients(value.numerator).values()
    return all(0 in quick_signs(x) for x in numbers) and all(map(heights.is_too_small, numbers))


def _rewritten(expression: Expr, signs: Callable[[Expr], Signs]) -> Iterator[Expr]:
    """The expression in forms that may cancel."""
    yield in_one_angle([expression])[0]
    if expression.count_ops() > _MAX_REWRITTEN_OPERATIONS:
        return
    powers = [p for p in expression.atoms(Pow) if not p.exp.is_Rational]
    if powers := [p for p in powers if signs(p.base) <= POSITIVE]:
        logarithms = {p: tidied(log(p.base), signs) for p in powers}
        yield substituted(
            expression, {p: sympy.exp(p.exp * logarithms[p], evaluate=False) for p in powers}
        )
    if waves := {x for x in Field([expression]).generators if x.func in _WAVES}:
        sizes = [power.exp for power in expression.atoms(Pow) if power.exp.is_Integer]
        sizes += [r.p for wave in waves for r in wave.atoms(sympy.Rational)]
        is_simple = max(map(abs, sizes), default=0) <= _MAX_WAVE_NUMBER and len(waves) <= 8
        if is_simple and not any(wave.args[0].has(*_WAVES) for wave in waves):
            yield replaced(
                expression, lambda x: x.rewrite(x.func, sympy.exp, deep=False) if x in waves else x
            )
    nested = [r for r in expression.atoms(Pow) if r.is_number and (r.exp - S.Half).is_Integer]
    if nested := [r for r in nested if isinstance(r.base, Add) and r.base.count_ops() < 8]:
        yield substituted(expression, {r: sympy.sqrtdenest(r) for r in nested})


@lru_cache(maxsize=4096)
def number_sign(number: Expr) -> int | None:
    """-1, 0 or 1 for a real sympy number, or None if that cannot be shown."""
    if isinstance(number, Rational):
        return (number.p > 0) - (number.p < 0)
    if len(quick := quick_signs(number)) == 1:
        return next(iter(quick))
    divisors = (p.base for p in number.atoms(Pow) if isinstance(p.exp, Rational) and p.exp.p < 0)
    if any(number_sign(x) in (0, None) for x in divisors if not x.has(sympy.I)):
        return None
    if vanishes(number):
        return 0
    most = _MAX_GAMMA_BITS if number.has(*_GAMMAS) else balls.MAX_EXTRA_BITS
    return balls.refine(lambda: balls.ball_sign(balls.enclose(number)), most=most)
