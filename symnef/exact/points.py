"""Points at which some constraints hold: simple ones first, and the same on every run."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random

from flint import fmpq, fmpq_poly
from sympy import (
    Abs,
    Expr,
    Function,
    Integer,
    NumberSymbol,
    Pow,
    Rational,
    default_sort_key,
    floor,
)

from symnef.exact.balls import START_BITS, enclose
from symnef.exact.constraints import MORRIS, WHOLE, Constraint, Point, at
from symnef.exact.fields import Field
from symnef.exact.operands import substituted, symbols_of
from symnef.exact.precision import working_bits
from symnef.exact.roots import cells

ATTEMPTS = 60
_SIMPLE = [Rational(text) for text in ("1", "2", "-1", "3", "1/2", "0", "-2", "5", "1/3", "-1/2")]


def points(
    symbols: Iterable[Expr], constraints: Sequence[Constraint], hints: Sequence[Expr] = ()
) -> Iterator[Point]:
    """Some points at which every constraint holds: simple ones first, and the same on every run.

    The last symbol also visits each stretch between the roots of the `hints`, and those roots.
    """
    needs = [(constraint, symbols_of(constraint.value)) for constraint in constraints]
    whole = {c.value for c in constraints if c.allowed == WHOLE}
    everything = set(symbols).union(*(names for _, names in needs))
    bound = set().union(*(names for _, names in needs))
    order = sorted(everything, key=lambda s: (s not in whole, s not in bound, default_sort_key(s)))
    if not all(constraint.holds({}) for constraint, names in needs if not names):
        return
    if not order:
        yield {}
        return
    random, seen = Random(0), set()
    for attempt in range(ATTEMPTS):
        point: Point = {}
        choices = []
        for symbol in order:
            due = [c for c, names in needs if symbol in names and names <= {*point, symbol}]
            cuts = [at(c.value, point) for c in due if c.allowed not in (WHOLE, MORRIS)]
            is_hinted = bool(hints) and symbol == order[-1] and (attempt == 0 or len(order) > 1)
            cuts += [at(hint, point) for hint in hints] if is_hinted else []
            offered = _candidates(attempt, random, symbol, cuts, symbol in whole)
            fitting = (x for x in offered if all(c.holds({**point, symbol: x}) for c in due))
            if (first := next(fitting, None)) is None:
                break
            point[symbol] = first
            choices = [first, *fitting] if is_hinted else [first]
        else:
            for choice in choices:
                found = {**point, order[-1]: choice}
                if (key := tuple(found.values())) not in seen:
                    seen.add(key)
                    yield found
        if attempt % 4 == 3:
            order = [*order[-1:], *order[:-1]] if not whole else order


def _candidates(
    attempt: int, random: Random, symbol: Expr, cuts: Sequence[Expr], is_whole: bool
) -> Iterator[Expr]:
    """Values to try for one symbol: small ones, then wider ones, then those that `cuts` suggest."""
    if attempt > ATTEMPTS // 4:
        size = 2 ** random.randint(1, attempt // 4)
        scale = 1 if is_whole else random.choice([1, 7, size * size])
        wide = Rational(random.randint(1, size), scale)
        yield from random.sample([wide, -wide], 2)
    simple = random.sample(_SIMPLE, len(_SIMPLE)) if attempt else _SIMPLE
    yield from simple if attempt <= ATTEMPTS // 4 else ()
    parts = [part for cut in cuts for part in (cut, *(a.args[0] for a in cut.atoms(Abs)))]
    line = cells(p for part in parts for p in nearby_polynomials(part, symbol)) or []
    line = random.sample(line, len(line)) if attempt else line
    if any(_irrationals(cut) for cut in cuts):  # the roots are only near the true ones
        line = [cell for cell in line if cell.root_of is None]
        constants = {c for cut in cuts for c in cut.atoms(NumberSymbol)}
        yield from () if is_whole else sorted(constants, key=default_sort_key)
    for cell in sorted(line, key=lambda cell: cell.root_of is not None):
        near = cell.point()
        if not is_whole:
            yield near
        elif near.is_Rational:
            yield from (floor(near) + Integer(step) for step in (0, 1, -1))
    yield from simple


def nearby_polynomials(expression: Expr, symbol: Expr) -> list[fmpq_poly]:
    """Rational polynomials whose roots are at or near the zeros and poles of the expression."""
    if inner := sorted(expression.atoms(Abs), key=default_sort_key)[:1]:
        if len(expression.atoms(Abs)) > 3:
            return []
        branches = (substituted(expression, {inner[0]: s * inner[0].args[0]}) for s in (1, -1))
        return [p for branch in branches for p in nearby_polynomials(branch, symbol)]
    constants = {part: _approximation(part) for part in _irrationals(expression)}
    return as_quotient(substituted(expression, constants), symbol) or []


def _irrationals(expression: Expr) -> list[Expr]:
    return [part for part in expression.atoms(NumberSymbol, Function, Pow) if part.is_number]


def _approximation(number: Expr) -> Expr:
    with working_bits(4 * START_BITS):
        ball = enclose(number)
        if not ball.is_finite():
            return number
        mantissa, exponent = ball.mid().man_exp()
    return Integer(int(mantissa)) * Integer(2) ** int(exponent)


def as_quotient(expression: Expr, symbol: Expr) -> list[fmpq_poly] | None:
    """The numerator and denominator, if this is a rational function of the symbol over Q."""
    if not all(power.exp.is_Integer for power in expression.atoms(Pow)):
        return None
    try:
        if (field := Field([expression, symbol])).generators != [symbol]:
            return None
        value = field.convert(expression)
    except ZeroDivisionError:
        return None
    found = []
    for part in (value.numerator, value.denominator):
        coefficients = [fmpq(0)] * (int(part.total_degree()) + 1)
        for (power,), coefficient in part.terms():
            coefficients[power] = coefficient
        found.append(fmpq_poly(coefficients))
    return found
