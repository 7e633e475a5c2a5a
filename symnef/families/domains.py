"""The parameters and the means that a family admits, as constraints."""

from collections.abc import Sequence

from sympy import Add, Dummy, Expr

from symnef.exact.constraints import MORRIS, WHOLE, Constraint
from symnef.exact.operands import operands
from symnef.exact.points import nearby_polynomials
from symnef.exact.roots import cells
from symnef.exact.sign_sets import NONZERO, POSITIVE
from symnef.exact.signs import sign
from symnef.families.basic import TABLE_1, Binomial
from symnef.families.family import Affine, Family


def parameter_domain(family: Family) -> list[Constraint]:
    """What the family's parameters must satisfy."""
    if isinstance(family, Affine):
        return [*parameter_domain(family.base), Constraint(family.a, NONZERO)]
    if isinstance(family, TABLE_1):
        kinds = [POSITIVE, WHOLE] if isinstance(family, Binomial) else [POSITIVE]
        return [Constraint(value, kind) for value in operands(family) for kind in kinds]
    return [Constraint(family.v2, MORRIS)] if family.is_quadratic else []


def mean_gaps(family: Family, mean: Expr) -> list[Expr]:
    """The expressions that are positive exactly if `mean` is inside the mean domain."""
    if isinstance(family, Affine):
        return mean_gaps(family.base, family.preimage(mean))
    if not isinstance(family, TABLE_1):
        return [family.variance(mean)]
    ends = zip((1, -1), family._mean_bounds(), strict=True)
    return [side * (mean - end) for side, end in ends if not end.is_infinite]


def are_connected(variance: Sequence[Expr], first: Expr, second: Expr) -> bool:
    """Whether V has no root between two numbers, as between two means of one family."""
    x = Dummy("x")
    V = Add(*(c * x**n for n, c in enumerate(variance)))
    line = cells(nearby_polynomials(V, x)) or []
    roots = [cell.point() for cell in line if cell.root_of is not None]
    return not any({sign(first - root), sign(second - root)} == NONZERO for root in roots)
