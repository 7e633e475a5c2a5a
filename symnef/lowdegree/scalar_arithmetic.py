"""What the engine does with scalars of any `Field`: keys, common factors, smaller fields."""

from collections.abc import Hashable, Iterable, Sequence
from functools import reduce
from itertools import accumulate
from operator import mul
from typing import TypeGuard, overload

from flint import fmpq, fmpq_mpoly, fmpz
from sympy import Expr, Function, Pow, count_ops

from symnef.exact.constraints import Constraint
from symnef.exact.fields import Field
from symnef.exact.polynomials import Scalar
from symnef.exact.products import in_factors
from symnef.exact.quotients import Quotient
from symnef.exact.signs import simplified

# A numerator or denominator: an `fmpz`, or an `fmpq_mpoly` where the field has generators.
Whole = fmpz | fmpq_mpoly

RATIONALS = Field()

_MOST_SIMPLIFIED_OPERATIONS = 5000


def key(value: Scalar) -> Hashable:
    """Something to hash that is equal only for equal scalars."""
    if isinstance(value, fmpq):
        return value.p, value.q
    return tuple((e, c.p, c.q) for e, c in value.numerator.terms()), str(value.denominator)


def from_whole(field: Field, value: Whole | int) -> Scalar:
    """A numerator or denominator as a scalar."""
    return field.element(value) if isinstance(value, fmpq_mpoly) else fmpq(value)


def are_integers(values: Sequence[Whole]) -> TypeGuard[Sequence[fmpz]]:
    """Whether they are those of the rationals."""
    return all(isinstance(value, fmpz) for value in values)


@overload
def common_denominator(values: Iterable[fmpq]) -> fmpz: ...
@overload
def common_denominator(values: Iterable[Scalar]) -> Whole: ...
def common_denominator(values: Iterable[Scalar]) -> Whole:
    """The least common denominator of one or more scalars."""
    return reduce(lambda a, b: a * (b // a.gcd(b)), (value.denominator for value in values))


def common_factor(field: Field, values: Sequence[Scalar]) -> Scalar:
    """The scalar by which the values, divided, are whole and coprime; 1 if all are 0."""
    if not any(values):
        return field.one
    upper = reduce(lambda a, b: a.gcd(b), (value.numerator for value in values if value))
    lower = common_denominator(values)
    return (
        fmpq(upper, lower) if isinstance(lower, fmpz) else Quotient.cancelled(field, upper, lower)
    )


def running_products(field: Field, ratios: Sequence[Scalar]) -> tuple[list[Whole], Whole]:
    """1, r_0, r_0 r_1, ... as numerators over one denominator."""
    one = field.one.numerator
    uppers = accumulate((r.numerator for r in ratios), mul, initial=one)
    lowers = list(accumulate((r.denominator for r in reversed(ratios)), mul, initial=one))
    return list(map(mul, uppers, reversed(lowers))), lowers[-1]


def transfer(
    field: Field, rows: Sequence[Sequence[Scalar]], others: Sequence[Expr] = ()
) -> tuple[Field, Sequence[Sequence[Scalar]]]:
    """The rows in the field that they generate, in which roots that have paired up are gone.

    Unless it is the rationals, that field holds the expressions `others` too.
    """
    if field.is_rational:
        return field, rows
    expressed = [list(map(field.express, row)) for row in rows]
    generating = [x for row in expressed for x in row if not x.is_Rational]
    field = Field([*generating, *others] if generating else [])
    return field, [list(map(field.convert, row)) for row in expressed]


def has_compound_numbers(value: Expr) -> bool:
    """Whether it has numbers beyond constants and roots of rationals."""
    numbers = (x for x in value.atoms(Pow, Function) if x.is_number)
    return not all(isinstance(x, Pow) and x.base.is_Atom and x.exp.is_Rational for x in numbers)


def shortened(value: Expr, domain: Sequence[Constraint]) -> Expr:
    """The value in a shorter form, if its numbers have relations that a `Field` does not know."""
    if not has_compound_numbers(value):
        return value
    if (length := count_ops(value)) > _MOST_SIMPLIFIED_OPERATIONS:
        return value
    field = Field([other := simplified(value, domain)])
    other = in_factors(field, field.convert(other))
    return other if count_ops(other) < length else value
