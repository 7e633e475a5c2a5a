"""Admissible values of the symbols, at which a difference can be shown.

A `Field` proves that two expressions are equal, but never that they differ. A refutation therefore
names a point: parameters and means in their domains, every condition true, both sides defined.
"""

from collections.abc import Sequence
from itertools import pairwise

from sympy import Expr, default_sort_key

from symnef.exact.constraints import Constraint, Point, assumed, at
from symnef.exact.operands import symbols_of
from symnef.exact.points import points
from symnef.exact.sign_sets import NONZERO, POSITIVE
from symnef.exact.signs import sign
from symnef.families.basic import TABLE_1
from symnef.families.domains import are_connected, mean_gaps, parameter_domain
from symnef.families.family import Family


def domain_of(family: Family, means: Sequence[Expr]) -> list[Constraint]:
    """What the symbols must keep for these to be a family and means of it."""
    gaps = (gap for mu in means for gap in mean_gaps(family, mu))
    return [*parameter_domain(family), *(Constraint(gap, POSITIVE) for gap in gaps)]


def find_witness(
    left: Expr, right: Expr, family: Family | None = None, means: Sequence[Expr] = ()
) -> Point | None:
    """Admissible values of the symbols at which two expressions are real and differ, if found.

    >>> from sympy import Abs, S, symbols
    >>> from symnef import Binomial
    >>> m, mu = symbols("m mu")
    >>> find_witness((m - 1) * mu, S.Zero, Binomial(m), [mu])
    {m: ..., mu: ...}
    >>> find_witness(Abs(mu), mu, Binomial(m), [mu]) is None
    True
    """
    constraints = [] if family is None else domain_of(family, means)
    symbols = symbols_of(left) | symbols_of(right)
    symbols = symbols.union(*(symbols_of(constraint.value) for constraint in constraints))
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
