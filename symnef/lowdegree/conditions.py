"""What a result takes for granted about the symbols, beyond the model's domain."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from sympy import (
    Add,
    And,
    Eq,
    Expr,
    Ge,
    Gt,
    Le,
    Lt,
    Mul,
    Ne,
    Pow,
    S,
    Symbol,
    default_sort_key,
    exp,
    factorial,
    floor,
    gamma,
)
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from symnef.exact.constraints import WHOLE, Constraint
from symnef.exact.fields import Field
from symnef.exact.operands import symbols_of
from symnef.exact.points import as_quotient
from symnef.exact.rewriting import factorised_anywhere
from symnef.exact.roots import cells
from symnef.exact.sign_sets import NONNEGATIVE, NONZERO, POSITIVE
from symnef.exact.signs import is_positive, is_zero, sign
from symnef.models.spiked import Spiked, radicands
from symnef.runtime.errors import UndecidedError

_RELATIONS = {POSITIVE: Gt, NONNEGATIVE: Ge, NONZERO: Ne}


def is_always_zero(value: Expr, domain: Sequence[Constraint]) -> bool:
    """Whether the value is always 0, or else 0 only at special values. Undecided if neither."""
    if (found := is_zero(value, domain)) is None:
        raise UndecidedError(f"could not tell whether {value} is 0")
    return found


def of_formula(
    model: Spiked, degree: int, *, is_total: bool = True, order: int | None = None
) -> list[Constraint]:
    """Where the formula for the norm at a total or an entrywise degree is the norm.

    With fixed counts it divides by n - k for each k below the most vertices that a term involves,
    and under additive spiking by the norm of each p_k, which is 0 in a binomial law once k > m.
    The highest k is `order`, if that is not the degree.
    """
    order, counts = degree if order is None else order, _fixed_counts(model, degree)
    found = [Constraint(count - most, NONNEGATIVE) for count, most in counts if is_total]
    for v in _open_v2s(model) if order > 1 else ():
        is_binomial = sign(v, model.domain) == -1
        gap = (-1 / v - order, NONNEGATIVE) if is_binomial else (1 + (order - 1) * v, POSITIVE)
        found.append(Constraint(*gap))
    return found if degree else []


def left_out(model: Spiked, degree: int) -> list[Expr]:
    """Each case that `of_formula` leaves out, at a total degree, is a zero of one of these."""
    counts = (count - j for count, most in _fixed_counts(model, degree) for j in range(most))
    norms = ((1 + j * v).as_numer_denom()[0] for v in _open_v2s(model) for j in range(1, degree))
    return [*counts, *norms]


def _fixed_counts(model: Spiked, degree: int) -> Iterator[tuple[Expr, int]]:
    """Each symbolic number of vertices with fixed counts, and the most that a term involves."""
    for k, kind in enumerate(model.kinds):
        if kind.counts and kind.count.free_symbols:
            yield kind.count, max(block.takes[k] for block in model.blocks) * degree


def _open_v2s(model: Spiked) -> list[Expr]:
    v2s = dict.fromkeys(noise.family.v2 for noise in model.noises if not noise.is_kin)
    return [v for v in v2s if v.free_symbols]


def holds(constraint: Constraint, domain: Sequence[Constraint]) -> bool | None:
    """True if it is shown to hold all over the domain, and False if nowhere."""
    if constraint.allowed == POSITIVE:
        return is_positive(constraint.value, domain)
    if constraint.allowed == NONZERO:
        return None if (found := sign(constraint.value, domain)) is None else bool(found)
    return None if (found := is_positive(-constraint.value, domain)) is None else not found


def stated(constraints: Iterable[Constraint], domain: Sequence[Constraint]) -> list[Relational]:
    """Those that the domain does not imply, as sympy relations, each in its simplest factors."""
    simple = {part for whole in set(constraints) for part in by_factors(whole, domain)}
    found = {_relation(c) for c in simple if not holds(c, domain)}
    return sorted(found, key=default_sort_key)


def all_of(constraints: Sequence[Constraint], domain: Sequence[Constraint]) -> Boolean:
    """The same as one condition, which is false if it is shown to hold nowhere."""
    kinds, by_symbols = [], {}
    for c in constraints:
        if c.allowed in _RELATIONS:
            if (found := holds(c, domain)) is False:
                return S.false
            if not found:
                by_symbols.setdefault(frozenset(c.value.free_symbols), []).append(c)
        elif c.value.is_number and not c.holds({}):
            return S.false
        elif c.allowed == WHOLE and not c.value.is_number:
            kinds.append(Eq(floor(c.value), c.value, evaluate=False))
    signs = (_interval(cs, domain) or stated(cs, domain) for cs in by_symbols.values())
    return And(*chain.from_iterable(signs), *kinds)


def _interval(constraints: list[Constraint], domain: Sequence[Constraint]) -> list[Boolean] | None:
    """The ends of the interval on which algebraic constraints on one symbol hold, if it is one."""
    if len(symbols := symbols_of(constraints[0].value)) != 1:
        return None
    (x,) = symbols
    around = [c for c in domain if c.allowed in _RELATIONS and c.value.free_symbols == symbols]
    values = [c.value for c in (*around, *constraints)]
    values += [c.value for c in radicands(values)]
    field, polynomials = Field(values), []
    for value in map(field.convert, values):
        for part in (value.numerator, value.denominator):
            norm = field.express(field.element(field.norm(part)))
            if norm == 0 or (quotient := as_quotient(norm, x)) is None:
                return None
            polynomials += quotient
    line = cells(polynomials) or []
    if not line or not all(cell.point().is_Rational for cell in line):
        return None
    line = [cell for cell in line if _keeps(around, x, cell.point())]
    inside = [i for i, cell in enumerate(line) if _keeps(constraints, x, cell.point())]
    if not inside:
        return [S.false]
    low, high, ends = inside[0], inside[-1], []
    if len(inside) <= high - low:
        return None
    for last, beyond, closed, open_ in ((low, low - 1, Ge, Gt), (high, high + 1, Le, Lt)):
        if 0 <= beyond < len(line):
            if line[last].root_of is not None:
                ends.append(closed(x, line[last].point()))
            elif line[beyond].root_of is not None:
                ends.append(open_(x, line[beyond].point()))
            else:
                return None
    return ends or [S.true]


def _keeps(constraints: Iterable[Constraint], x: Symbol, number: Expr) -> bool:
    return all(c.holds({x: number}) for c in constraints)


def by_factors(constraint: Constraint, domain: Sequence[Constraint]) -> list[Constraint]:
    """The same, with a constraint of its own for each factor whose sign the domain fixes."""
    if constraint.allowed not in _RELATIONS:
        return [constraint]
    number, powers = factorised_anywhere(constraint.value)
    if constraint.allowed == NONZERO and number:
        bases = (x.base if isinstance(x, Pow) else x for x, n in powers if n > 0)
        free = (x for x in bases if x.free_symbols and x.func not in (exp, gamma, factorial))
        return [Constraint(x, NONZERO) for x in free]
    rest: list[Expr] = [number / abs(number) if number else number]
    found = []
    for factor, n in powers:
        side = sign(factor, domain)
        found += [Constraint(side * factor, POSITIVE)] if side and factor.free_symbols else []
        rest.append((side or factor) ** S(n))
    return [*found, Constraint(Mul(*rest), constraint.allowed)]


def _relation(constraint: Constraint) -> Relational:
    """With the constant on the right, and a plus sign in front."""
    constant, rest = constraint.value.as_coeff_Add()
    relation = _RELATIONS[constraint.allowed](rest, -constant, evaluate=False)
    if all(term.as_coeff_Mul()[0] < 0 for term in Add.make_args(rest)):
        return relation.reversed.func(-rest, constant, evaluate=False)
    return relation
