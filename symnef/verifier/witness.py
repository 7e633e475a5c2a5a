"""Admissible values of the symbols, at which a difference can be shown.

A `Field` proves that two expressions are equal, but never that they differ. A refutation therefore
names a point: parameters and means in their domains, every condition true, both sides defined.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random
from typing import Any

from flint import fmpq, fmpq_poly
from sympy import (
    Abs,
    Add,
    Dummy,
    Function,
    Integer,
    NumberSymbol,
    Pow,
    Rational,
    S,
    default_sort_key,
    floor,
)

from symnef.exact.balls import START_BITS, enclose, sign
from symnef.exact.fields import Field
from symnef.exact.precision import working_bits
from symnef.exact.roots import cells
from symnef.families.affine import Affine
from symnef.families.basic import TABLE_1, Binomial
from symnef.families.family import Family
from symnef.language.guards import evaluated

ATTEMPTS = 60

POSITIVE, NONNEGATIVE = frozenset({1}), frozenset({0, 1})
ZERO, NONZERO = frozenset({0}), frozenset({-1, 1})
WHOLE = frozenset({"whole"})
# v2 is 0 or more, or else -1/m for a whole number m (Proposition 2.1).
MORRIS = frozenset({"morris"})

_SIMPLE = [Rational(text) for text in ("1", "2", "-1", "3", "1/2", "0", "-2", "5", "1/3", "-1/2")]
_ASSUMPTIONS = {
    "positive": (1, POSITIVE),
    "nonnegative": (1, NONNEGATIVE),
    "negative": (-1, POSITIVE),
    "nonpositive": (-1, NONNEGATIVE),
    "nonzero": (1, NONZERO),
    "integer": (1, WHOLE),
    "even": (S.Half, WHOLE),
}

Point = dict[Any, Any]


def at(expression: Any, point: Point) -> Any:
    """The expression with numbers put in; NaN where a power or a factorial would be enormous."""
    if all(power.exp.is_Rational for power in expression.atoms(Pow)) and not expression.has(
        Function
    ):
        return expression.xreplace(point)
    try:
        parts = [at(part, point) for part in expression.args]
        return S.NaN if S.NaN in parts else evaluated(expression.func, *parts)
    except (TypeError, ValueError):  # sympy refuses to order what is not real
        return S.NaN


@dataclass(frozen=True)
class Constraint:
    """`value` has one of the signs in `allowed`, or is of the kind WHOLE or MORRIS.

    `allowed` may also hold sympy's assumptions, such as ("prime", True), which must all be met.
    """

    value: Any
    allowed: frozenset[Any]

    def holds(self, point: Point) -> bool:
        """Whether it is shown to hold at a point that gives a number for each of its symbols."""
        number = at(self.value, point)
        if self.allowed == WHOLE:
            return bool(number.is_Integer)
        if self.allowed == MORRIS:
            return sign(number) in NONNEGATIVE or bool((1 / number).is_Integer)
        if facts := [fact for fact in self.allowed if isinstance(fact, tuple)]:
            return all(getattr(number, f"is_{name}") is truth for name, truth in facts)
        return sign(number) in self.allowed


def parameter_domain(family: Family) -> list[Constraint]:
    """What the family's parameters must satisfy."""
    if isinstance(family, Affine):
        return [*parameter_domain(family.base), Constraint(family.a, NONZERO)]
    if isinstance(family, TABLE_1):
        kinds = [POSITIVE, WHOLE] if isinstance(family, Binomial) else [POSITIVE]
        return [Constraint(value, kind) for value in family.args for kind in kinds]
    return [Constraint(family.v2, MORRIS)] if family.is_quadratic else []


def mean_gaps(family: Family, mean: Any) -> list[Any]:
    """The expressions that are positive exactly if `mean` is inside the mean domain."""
    if isinstance(family, Affine):
        return mean_gaps(family.base, family.preimage(mean))
    if not isinstance(family, TABLE_1):
        return [family.variance(mean)]
    ends = zip((1, -1), family._mean_bounds(), strict=True)
    return [side * (mean - end) for side, end in ends if not end.is_infinite]


def are_connected(variance: Sequence[Any], first: Any, second: Any) -> bool:
    """Whether V has no root between two numbers, as between two means of one family."""
    x = Dummy("x")
    V = Add(*(c * x**n for n, c in enumerate(variance)))
    line = cells(_nearby_polynomials(V, x)) or []
    roots = [cell.point() for cell in line if cell.root_of is not None]
    return not any({sign(first - root), sign(second - root)} == NONZERO for root in roots)


def assumed(symbol: Any) -> list[Constraint]:
    """What a sympy symbol's assumptions say."""
    said = [
        Constraint(factor * symbol, allowed)
        for name, (factor, allowed) in _ASSUMPTIONS.items()
        if symbol.assumptions0.get(name)
    ]
    said += [Constraint((symbol + 1) / 2, WHOLE)] if symbol.is_odd else []
    said += [Constraint(symbol, NONZERO)] if symbol.is_zero is False and not said else []
    # A proof may ignore the other assumptions, but a counterexample may not.
    kept = {name: True for name in (*_ASSUMPTIONS, "real") if symbol.assumptions0.get(name)}
    others = symbol.assumptions0.items() - Dummy(**kept).assumptions0.items()
    return said + ([Constraint(symbol, frozenset(others))] if others else [])


def points(
    symbols: Iterable[Any], constraints: Sequence[Constraint], hints: Sequence[Any] = ()
) -> Iterator[Point]:
    """Some points at which every constraint holds: simple ones first, and the same on every run.

    The last symbol also visits each stretch between the roots of the `hints`, and those roots.
    """
    needs = [(constraint, constraint.value.free_symbols) for constraint in constraints]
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
    attempt: int, random: Random, symbol: Any, cuts: Sequence[Any], is_whole: bool
) -> Iterator[Any]:
    """Values to try for one symbol: small ones, then wider ones, then those that `cuts` suggest."""
    if attempt > ATTEMPTS // 4:
        size = 2 ** random.randint(1, attempt // 4)
        scale = 1 if is_whole else random.choice([1, 7, size * size])
        wide = Rational(random.randint(1, size), scale)
        yield from random.sample([wide, -wide], 2)
    simple = random.sample(_SIMPLE, len(_SIMPLE)) if attempt else _SIMPLE
    yield from simple if attempt <= ATTEMPTS // 4 else ()
    parts = [part for cut in cuts for part in (cut, *(a.args[0] for a in cut.atoms(Abs)))]
    line = cells(p for part in parts for p in _nearby_polynomials(part, symbol)) or []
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


def _nearby_polynomials(expression: Any, symbol: Any) -> list[fmpq_poly]:
    """Rational polynomials whose roots are at or near the zeros and poles of the expression."""
    if inner := sorted(expression.atoms(Abs), key=default_sort_key)[:1]:
        if len(expression.atoms(Abs)) > 3:
            return []
        branches = (expression.xreplace({inner[0]: s * inner[0].args[0]}) for s in (1, -1))
        return [p for branch in branches for p in _nearby_polynomials(branch, symbol)]
    constants = {part: _approximation(part) for part in _irrationals(expression)}
    return as_quotient(expression.xreplace(constants), symbol) or []


def _irrationals(expression: Any) -> list[Any]:
    return [part for part in expression.atoms(NumberSymbol, Function, Pow) if part.is_number]


def _approximation(number: Any) -> Any:
    with working_bits(4 * START_BITS):
        ball = enclose(number)
        if not ball.is_finite():
            return number
        mantissa, exponent = ball.mid().man_exp()
    return Integer(int(mantissa)) * Integer(2) ** int(exponent)


def as_quotient(expression: Any, symbol: Any) -> list[fmpq_poly] | None:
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


def find_witness(
    left: Any, right: Any, family: Family | None = None, means: Sequence[Any] = ()
) -> Point | None:
    """Admissible values of the symbols at which two expressions are real and differ, if found.

    >>> from sympy import symbols
    >>> m, mu = symbols("m mu")
    >>> find_witness((m - 1) * mu, S.Zero, Binomial(m), [mu])
    {m: ..., mu: ...}
    >>> find_witness(Abs(mu), mu, Binomial(m), [mu]) is None
    True
    """
    constraints = [] if family is None else parameter_domain(family)
    if family is not None:
        constraints += [Constraint(gap, POSITIVE) for mu in means for gap in mean_gaps(family, mu)]
    symbols = left.free_symbols | right.free_symbols
    symbols = symbols.union(*(constraint.value.free_symbols for constraint in constraints))
    constraints += [c for symbol in sorted(symbols, key=default_sort_key) for c in assumed(symbol)]
    for point in points(symbols, constraints):
        if family is not None and not isinstance(family, TABLE_1):
            V, numbers = (
                [at(x, point) for x in xs] for xs in (family.variance_coefficients, means)
            )
            if not all(are_connected(V, *pair) for pair in pairwise(numbers)):
                continue
        sides = at(left, point), at(right, point)
        if None not in map(sign, sides) and sign(sides[0] - sides[1]) in NONZERO:
            return point
    return None
