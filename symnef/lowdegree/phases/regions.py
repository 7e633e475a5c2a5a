"""The exponents at which the squared norm of a total degree stays bounded as n grows.

It is a sum of a fixed number of terms, one for each shape, and none is negative. So it is bounded
exactly where each term is. With independent labels the term of a disjoint union is at most the
product of those of its pieces, and the connected shapes suffice.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from sympy import Expr, S, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from symnef.exact.constraints import Constraint
from symnef.exact.polyhedra import Half, Polyhedron, irredundant, is_empty, separating
from symnef.exact.sign_sets import NONZERO
from symnef.lowdegree import conditions
from symnef.lowdegree.phases.orders import Factor, Orders
from symnef.lowdegree.phases.scope import Scope
from symnef.lowdegree.shapes.terms import ShapeTerm, shape_terms
from symnef.lowdegree.total_degree import has_null_polynomials
from symnef.models.spiked import Spiked
from symnef.runtime.errors import UndecidedError
from symnef.runtime.limits import whole_number
from symnef.runtime.progress import tracked

CAVEAT = (
    "A divergent norm is not an algorithm: rare events can make it diverge where testing is hard."
)


class Side(NamedTuple):
    """An inequality of the region's case number `case`, and a shape that diverges beyond it."""

    inequality: Boolean
    shape: ShapeTerm
    case: int = 1

    @property
    def edges(self) -> tuple[tuple[int, ...], ...]:
        """Those of the shape."""
        return self.shape.edges

    @property
    def name(self) -> str | None:
        """That of the shape, if it has one."""
        return self.shape.name


@dataclass(frozen=True, repr=False)
class Phase:
    """Among the exponents that keep the given conditions and `valid`, where the norm is bounded.

    bounded      a sympy condition on `exponents`, as `n` tends to infinity at this `degree`
    constraints  its sides. It holds if all those of one case do, and none can be left out
    valid        what else they must keep for this to be a model at large n, and on a border
                 of that range the constants
    conditions   what the answer takes for granted about the other symbols
    polyhedra    the cases again, for drawing
    """

    degree: int
    n: Symbol
    exponents: tuple[Symbol, ...]
    bounded: Boolean
    constraints: list[Side]
    valid: Boolean
    conditions: list[Relational]
    polyhedra: list[Polyhedron]

    def __repr__(self) -> str:
        valid = "" if self.valid is S.true else f", valid if {self.valid}"
        assumed = "".join(f", given {x}" for x in self.conditions)
        return (
            f"<Phase of degree {self.degree}: bounded if {self.bounded}{valid}{assumed}. {CAVEAT}>"
        )


def phase(model: Spiked, degree: int, scope: Scope) -> Phase:
    """The region at one degree."""
    sweep = _Sweep(model, degree, scope)
    sweep.add_up_to(sweep.degree)
    return sweep.phase(sweep.degree)


def phases(model: Spiked, degree: int, scope: Scope) -> Iterator[Phase]:
    """The regions at the degrees 1, ..., `degree`, each of which lies in the one before."""
    sweep = _Sweep(model, degree, scope)
    for d in range(1, sweep.degree + 1):
        sweep.add_up_to(d)
        yield sweep.phase(d)


class _Sweep:
    """Takes away from the scope, shape by shape, the points at which a term diverges."""

    def __init__(self, model: Spiked, degree: int, scope: Scope) -> None:
        self.degree, self.scope = whole_number(degree, "the degree"), scope
        n = scope.exponents.n
        needs = conditions.of_formula(model, self.degree, is_total=False)
        needs = [c for c in needs if not conditions.holds(c, model.domain)]
        if has_null_polynomials(model, self.degree) or any(c.value.has(n) for c in needs):
            raise UndecidedError(
                "under additive spiking in binomial noise the norm can be infinite at every n; "
                "a phase diagram needs an m that is free of n, and at least the degree"
            )
        for constraint in needs:
            scope.assume(constraint)
        self.counts, self.orders = (
            [x.count for x in model.kinds],
            Orders(scope.exponents, scope.known),
        )
        is_independent = all(kind.is_independent for kind in model.kinds)
        distinct: dict[tuple[tuple[int, ...], Expr], ShapeTerm] = {}
        for term in shape_terms(model, self.degree, only_connected=is_independent):
            distinct.setdefault((term.sizes, term.square), term)
        self.waiting = list(distinct.values())
        self.inside = scope.pieces
        self.outside: dict[Polyhedron, ShapeTerm] = {}
        self.sides: dict[Half, ShapeTerm] = {}
        self.nonzero: dict[Expr, None] = {}

    def add_up_to(self, degree: int) -> None:
        terms = [term for term in self.waiting if term.degree <= degree]
        self.waiting = self.waiting[len(terms) :]
        for term in tracked(terms, "orders of growth", len(terms)):
            factors = self.orders.factors(term.square)
            for count, size in zip(self.counts, term.sizes, strict=True):
                factors += [x for k in range(size) for x in self.orders.factors(count - k)]
            self.inside = [x for piece in self.inside for x in self._left(piece, term, factors)]

    def _left(self, piece: Polyhedron, term: ShapeTerm, factors: list[Factor]) -> list[Polyhedron]:
        """The parts of a piece in which a term is bounded."""
        kept, is_whole = [], True
        for order in self.orders.cases(factors, piece):
            if order.coefficients is None:
                kept.append(order.cell)
                continue
            side = order.bounded
            if diverges := not is_empty(beyond := (*order.cell, side.opposite)):
                is_whole, self.outside[irredundant(beyond)] = False, term
                if any(side.row[:-1]):
                    self.sides.setdefault(side, term)
            # A bounded term stays so if a coefficient of its numerator is 0.
            self.nonzero |= {c: None for c, power in order.coefficients if diverges or power < 0}
            kept.append((*order.cell, side))
        return [piece] if is_whole else [irredundant(x) for x in kept if not is_empty(x)]

    def phase(self, degree: int) -> Phase:
        scope, exponents = self.scope, self.scope.exponents
        for coefficient in self.nonzero:
            scope.assume(Constraint(coefficient, NONZERO))
        union = separating(self.inside, list(self.outside), self.sides)
        sides = [
            Side(relation, self._beyond(half, polyhedron), case)
            for case, polyhedron in enumerate(union, 1)
            for half, relation in exponents.relations(polyhedron)
        ]
        return Phase(
            degree,
            *exponents,
            bounded=exponents.condition(union),
            constraints=sides if union else [Side(S.false, [*self.outside.values()][-1])],
            valid=scope.validity,
            conditions=conditions.stated(scope.assumed, scope.given),
            polyhedra=union,
        )

    def _beyond(self, half: Half, polyhedron: Polyhedron) -> ShapeTerm:
        """The shape whose exponent is 0 on a side, or else the first that diverges without it."""
        rest = [x for x in polyhedron if x != half]
        found = [term for part, term in self.outside.items() if not is_empty((*rest, *part))]
        return self.sides[half] if self.sides.get(half) in found else found[0]
