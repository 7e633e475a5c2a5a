"""The one test for zero and sign. Each answer is certain, or is None.

A `domain` lists constraints on the symbols, which are then real. With none, a symbol ranges over
what its own assumptions allow. An answer about an expression holds wherever that is defined.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

import sympy
from sympy import Abs, Add, Dummy, Expr, Integer, Mul, Pow, Rational, S, default_sort_key

from symnef.exact.angles import in_one_angle
from symnef.exact.balls import enclose
from symnef.exact.constraints import WHOLE, Constraint, assumed, at
from symnef.exact.fields import Field, cancels
from symnef.exact.identities import number_sign, vanishes
from symnef.exact.meter import Meter
from symnef.exact.operands import operands, substituted, symbols_of
from symnef.exact.points import points
from symnef.exact.precision import working_bits
from symnef.exact.rewriting import PRODUCTS, quick_signs, tidied
from symnef.exact.roots import ends, simplest
from symnef.exact.sign_regions import Region
from symnef.exact.sign_sets import ANY, NONZERO, ONLY_ZERO, POSITIVE, Signs, negated
from symnef.exact.to_sympy import rational
from symnef.runtime.errors import SymnefError, TooLargeError

Domain = Sequence[Constraint] | None

_ALLOWANCE = 2e8
# A number is compared with the simplest rational in a ball of this many bits. An integral gets
# fewer, since across a jump its cost grows as their cube.
_GUESS_BITS, _INTEGRAL_BITS = 512, 128
_WITNESSES, _MAX_BARS, _MAX_CONJUGATES = 12, 4, 5
_SINGLE_VALUED = (
    *(sympy.exp, sympy.sin, sympy.cos, sympy.tan, sympy.sinh, sympy.cosh, sympy.tanh),
    *(sympy.gamma, sympy.factorial, sympy.erf, sympy.binomial, sympy.rf, sympy.ff, sympy.harmonic),
)
_PERIODIC = (sympy.sin, sympy.cos, sympy.tan)


def sign(value: Expr, domain: Domain = None) -> int | None:
    """-1, 0 or 1 if the value is real and always has that sign.

    >>> from sympy import exp, log, pi, sqrt
    >>> sign(exp(pi * sqrt(163)) - 262537412640768744), sign(log(6) - log(2) - log(3))
    (-1, 0)
    """
    return next(iter(found)) if len(found := _signs(value, _key(domain))) == 1 else None


def is_positive(value: Expr, domain: Domain = None) -> bool | None:
    """True if the value is always positive, and False if it never is."""
    found = _signs(value, _key(domain))
    if found == ANY and value.is_extended_real is False:
        return False
    return True if found == POSITIVE else None if 1 in found else False


def is_zero(value: Expr, domain: Domain = None) -> bool | None:
    """True if the value is always 0. False if it is 0 nowhere, or only on a set of no volume.

    >>> from sympy import sqrt
    >>> from sympy.abc import w
    >>> gap, inside = sqrt(w**2) - w, [Constraint(w, POSITIVE)]
    >>> is_zero(gap, inside), is_zero(gap, []), is_zero(sqrt(w) - w, inside)
    (True, None, False)
    """
    if value.is_Rational:
        return not value
    if value.is_number:
        parts = {
            sign(part) for part in (value.as_real_imag() if value.has(S.ImaginaryUnit) else [value])
        }
        return False if parts & NONZERO else None if None in parts else True
    given = [*(domain or ()), *(c for symbol in symbols_of(value) for c in assumed(symbol))]
    wholes = set().union(*(symbols_of(c.value) for c in given if c.allowed == WHOLE))
    # An equation leaves a domain no volume, and a wave may vanish at every whole number.
    is_thin = any(c.allowed == ONLY_ZERO for c in given) or any(
        x.is_zero if x.is_Symbol else symbols_of(x) & wholes
        for x in value.atoms(sympy.Symbol, *_PERIODIC)
    )
    # So may a product whose length is a whole symbol: ff(n, n + 1) has the factor 0.
    is_thin = is_thin or any(
        symbols_of(x.args[1]) and symbols_of(x) <= wholes for x in value.atoms(*PRODUCTS)
    )
    if not is_thin and _is_generic(value):
        return False
    if 0 not in (signs := _signs(value, _key(domain))) or signs == ONLY_ZERO:
        return signs == ONLY_ZERO
    return False if not is_thin and _is_generic(simplified(value, domain)) else None


@lru_cache(maxsize=4096)
def as_rational(number: Expr) -> Expr | None:
    """The rational that a number is shown to be, or None.

    >>> from sympy import log
    >>> as_rational(log(8) / log(4)), as_rational(log(3))
    (3/2, None)
    """
    if number.is_Rational:
        return number
    has_integral = any(hasattr(x, "bound_symbols") for x in sympy.preorder_traversal(number))
    with working_bits(bits := _INTEGRAL_BITS if has_integral else _GUESS_BITS):
        ball = enclose(number)
        if not (ball.is_finite() and abs(ball) < 2 ** (8 * _GUESS_BITS)):
            return S.Zero if number_sign(number) == 0 else None
        low, high = ends(ball.union(ball + 2.0 ** (8 - bits)).union(ball - 2.0**-bits))
    guess = simplest(low, high)
    # Any interval holds a rational whose denominator is about the root of 1/width.
    if guess.q**2 * (high - low) * 2**32 > 1 and guess.q > 1:
        return None
    # Only a zero matters here, so no precision is spent on the sign of a gap.
    gap = number - (found := rational(guess))
    with working_bits(bits):
        is_exact = enclose(gap).is_zero()
    return found if is_exact or vanishes(gap) else None


def simplified(value: Expr, domain: Domain = None) -> Expr:
    """The same value, with factors of known sign out of its roots, logarithms and bars.

    Where it is shown to be 0 or rational it is that, and so is each number that multiplies a term.

    >>> from sympy import cos, pi
    >>> from sympy.abc import x
    >>> simplified(x * (cos(pi / 7) - cos(2 * pi / 7) + cos(3 * pi / 7)))
    x/2
    """
    if value.is_Atom or not _may_hide_zero(value):
        return value
    if value.is_number and (found := as_rational(value)) is not None:
        return found
    if _is_in_roots_of_symbols(value):
        return S.Zero if _cancels(value) else value
    if not value.is_number and sign(value, domain) == 0:
        return S.Zero
    (value,) = _tidied([value], domain)
    if value.has(S.ComplexInfinity, S.NaN):
        return value
    element = (field := Field([value])).convert(value)
    if value.is_number or not any(generator.is_number for generator in field.generators):
        return value
    parts = [field.coefficients(part) for part in (element.numerator, element.denominator)]
    unit = next((x for x in parts[1].values() if number_sign(x)), S.One)
    known = {x: as_rational(x / unit) for part in parts for x in part.values()}
    if all(found is None or found == x / unit for x, found in known.items()):
        return value
    top, bottom = (
        Add(*(key * (x / unit if known[x] is None else known[x]) for key, x in part.items()))
        for part in parts
    )
    return top / bottom


def in_common_terms(values: Iterable[Expr], domain: Domain = None) -> list[Expr]:
    """The values in the same roots, logarithms and cosine, so that a `Field` relates them."""
    return in_one_angle(_tidied(values, domain))


def _may_hide_zero(value: Expr) -> bool:
    """Whether it is more than a rational function of its symbols."""
    powers = value.atoms(Pow)
    others = (sympy.Function, sympy.CRootOf, sympy.Max, sympy.Min)
    return value.has(*others) or not all(p.exp.is_Integer for p in powers)


def _key(domain: Domain) -> tuple[Constraint, ...] | None:
    return None if domain is None else tuple(domain)


class _View:
    """Some values in real symbols, and the signs in their domain. Unless they may be complex."""

    def __init__(self, values: Sequence[Expr], domain: Domain) -> None:
        own = sorted(set().union(*(symbols_of(x) for x in values)), key=default_sort_key)
        self.real: dict[Expr, Expr] = {}
        self.signs = quick_signs
        if own and (domain is not None or all(symbol.is_real for symbol in own)):
            given = [*(domain or ()), *(c for symbol in own for c in assumed(symbol))]
            symbols = set(own).union(*(symbols_of(c.value) for c in given))
            self.real = {s: Dummy(s.name, real=True) for s in sorted(symbols, key=default_sort_key)}
            moved = [Constraint(substituted(c.value, self.real), c.allowed) for c in given]
            self.signs = Region(moved, Meter(_ALLOWANCE)).signs


def _tidied(values: Iterable[Expr], domain: Domain) -> list[Expr]:
    if not any(map(_may_hide_zero, values := list(values))):
        return values
    view = _View(values, domain)
    back = {real: symbol for symbol, real in view.real.items()}
    try:
        return [substituted(tidied(substituted(x, view.real), view.signs), back) for x in values]
    except TooLargeError:
        return values


@lru_cache(maxsize=4096)
def _signs(value: Expr, domain: tuple[Constraint, ...] | None) -> Signs:
    if value in (S.Infinity, S.NegativeInfinity):
        return POSITIVE if value is S.Infinity else negated(POSITIVE)
    if value.is_number:
        return ANY if (found := number_sign(value)) is None else frozenset({found})
    # sympy's assumptions estimate the sign of a sum of numbers, so those are not left to them.
    facts = {1: value.is_positive, 0: value.is_zero, -1: value.is_negative}
    is_exact = not any(x.is_number for x in value.atoms(Add, sympy.Function))
    known = frozenset(s for s, fact in facts.items() if fact is not False or not is_exact)
    if (len(known) == 1 and any(facts.values())) or (value.is_Symbol and not domain):
        return known if value.is_extended_real else ANY
    try:
        view = _View([value], domain)
        if vanishes(real := substituted(value, view.real), view.signs):
            return ONLY_ZERO
        return (view.signs(real) & (known if value.is_extended_real else ANY)) or ANY
    except TooLargeError:
        return ANY


def _is_generic(value: Expr) -> bool:
    """Whether the value is shown to be 0 at most on a set of no volume."""
    if value.is_number:
        return is_zero(value) is False
    if value.is_Symbol or value.func in (sympy.exp, sympy.gamma, sympy.factorial):
        return True
    if isinstance(value, Mul | Pow) or value.func is Abs:
        return all(
            map(_is_generic, operands(value) if isinstance(value, Mul) else operands(value)[:1])
        )
    forks = (x for x in value.atoms(Abs, sympy.Max, sympy.Min) if not x.is_number)
    if forks := sorted(forks, key=default_sort_key):
        arms = (*forks[0].args, -operands(forks[0])[0]) if forks[0].func is Abs else forks[0].args
        branches = (substituted(value, {forks[0]: arm}) for arm in arms)
        return len(forks) <= _MAX_BARS and all(map(_is_generic, branches))
    if _is_in_roots_of_symbols(value):
        return _cancels(value) is False
    if _has_witness(value):
        return True
    roots = [p for p in value.atoms(Pow) if not (isinstance(p.exp, Integer) or p.is_number)]
    if not 0 < sum(p.exp.q - 1 for p in roots if isinstance(p.exp, Rational)) <= _MAX_CONJUGATES:
        return False
    try:
        element = (field := Field([value])).convert(value)
    except ZeroDivisionError:
        return False
    return _has_witness(field.express(field.element(field.norm(element.numerator))))


def _is_in_roots_of_symbols(x: Expr) -> bool:
    """Whether it is a rational function of symbols and their roots: a `Field` decides those."""
    if isinstance(x, Add | Mul) or (isinstance(x, Pow) and x.exp.is_Integer):
        return all(map(_is_in_roots_of_symbols, operands(x)))
    return (
        x.is_Symbol
        or x.is_Rational
        or (isinstance(x, Pow) and x.base.is_Symbol and x.exp.is_Rational)
    )


def _cancels(value: Expr) -> bool | None:
    try:
        return cancels(value)
    except ZeroDivisionError:
        return None


def _has_witness(value: Expr) -> bool:
    """Whether it is analytic on a connected set that holds its real domain, and somewhere not 0.

    That set is where the arguments of its roots and logarithms are positive, if those are linear.
    """
    positive = []
    nodes: Any = sympy.preorder_traversal(value)
    for node in nodes:
        if node.is_number or node.is_Symbol or isinstance(node, Add | Mul):
            continue
        if (isinstance(node, Pow) and not node.exp.is_Integer) or node.func is sympy.log:
            inner = node.args[0]
            if not all(inner.diff(x).is_number for x in symbols_of(inner)):
                return False
            positive.append(Constraint(inner, POSITIVE))
        elif node.func is sympy.atan:
            if not node.args[0].is_polynomial():
                return False
        elif not (isinstance(node, Pow) or node.func in _SINGLE_VALUED):
            return False
    found = (at(value, point) for point in points(symbols_of(value), positive))
    try:
        return any(quick_signs(x) <= NONZERO for x in islice(found, _WITNESSES))
    except SymnefError:  # a value is too large, or a count is not whole
        return False
