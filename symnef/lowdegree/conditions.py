"""What a result takes for granted about the symbols, beyond the model's domain."""

from collections.abc import Iterable, Sequence
from typing import Any

from sympy import And, Eq, Ge, Gt, Mul, Ne, Pow, S, default_sort_key, floor

from symnef.exact.constraints import WHOLE, Constraint
from symnef.exact.rewriting import factorised_anywhere
from symnef.exact.sign_sets import NONNEGATIVE, NONZERO, POSITIVE
from symnef.exact.signs import is_positive, is_zero, sign
from symnef.lowdegree.priors import Labels
from symnef.lowdegree.spiked import Spiked
from symnef.runtime.errors import UndecidedError

_RELATIONS = {POSITIVE: Gt, NONNEGATIVE: Ge, NONZERO: Ne}


def vanishes(value: Any, domain: Sequence[Constraint]) -> bool:
    """Whether the value is always 0, or else 0 only at special values. Undecided if neither."""
    if (found := is_zero(value, domain)) is None:
        raise UndecidedError(f"could not tell whether {value} is 0")
    return found


def of_formula(model: Spiked, degree: int, *, is_total: bool = True) -> list[Constraint]:
    """Where the formula for the norm at a total or an entrywise degree is the norm.

    With fixed counts it divides by n - k for each k below the most vertices that a term involves,
    and under additive spiking by the norm of each p_k, which is 0 in a binomial law once k > m.
    """
    prior, v, found = model.prior, model.family.v2, []
    if is_total and isinstance(prior, Labels) and prior.counts and prior.vertices.free_symbols:
        found.append(Constraint(prior.vertices - prior.arity * degree, NONNEGATIVE))
    if not model.is_kin and v.free_symbols and degree > 1:
        is_binomial = sign(v, model.domain) == -1
        gap = (-1 / v - degree, NONNEGATIVE) if is_binomial else (1 + (degree - 1) * v, POSITIVE)
        found.append(Constraint(*gap))
    return found if degree else []


def holds(constraint: Constraint, domain: Sequence[Constraint]) -> bool | None:
    """True if it is shown to hold all over the domain, and False if nowhere."""
    if constraint.allowed == POSITIVE:
        return is_positive(constraint.value, domain)
    if constraint.allowed == NONZERO:
        return None if (found := sign(constraint.value, domain)) is None else bool(found)
    return None if (found := is_positive(-constraint.value, domain)) is None else not found


def stated(constraints: Iterable[Constraint], domain: Sequence[Constraint]) -> list[Any]:
    """Those that the domain does not imply, as sympy relations, each in its simplest factors."""
    simple = {part for whole in set(constraints) for part in _parts(whole, domain)}
    found = {_relation(c) for c in simple if not holds(c, domain)}
    return sorted(found, key=default_sort_key)


def all_of(constraints: Sequence[Constraint], domain: Sequence[Constraint]) -> Any:
    """The same as one condition, which is false if one of them is shown to hold nowhere."""
    signs = [c for c in constraints if c.allowed in _RELATIONS]
    if any(holds(c, domain) is False for c in signs):
        return S.false
    kinds = []
    for c in (c for c in constraints if c.allowed not in _RELATIONS):
        if c.value.is_number and not c.holds({}):
            return S.false
        if c.allowed == WHOLE and not c.value.is_number:
            kinds.append(Eq(floor(c.value), c.value, evaluate=False))
    return And(*stated(signs, domain), *kinds)


def _parts(constraint: Constraint, domain: Sequence[Constraint]) -> list[Constraint]:
    number, powers = factorised_anywhere(constraint.value)
    if constraint.allowed == NONZERO:
        bases = (x.base if isinstance(x, Pow) else x for x, n in powers if n > 0)
        return [Constraint(x, NONZERO) for x in bases if x.free_symbols]
    rest = [S(sign(number))]
    for factor, n in powers:
        rest.append((sign(factor, domain) or factor) ** S(n))
    return [Constraint(Mul(*rest), constraint.allowed)]


def _relation(constraint: Constraint) -> Any:
    """With the constant on the right, and a plus sign in front."""
    constant, rest = constraint.value.as_coeff_Add()
    relation = _RELATIONS[constraint.allowed](rest, -constant, evaluate=False)
    if all(term.as_coeff_Mul()[0] < 0 for term in rest.as_ordered_terms()):
        return relation.reversed.func(-rest, constant, evaluate=False)
    return relation
