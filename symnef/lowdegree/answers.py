"""A squared norm of any kind, or its limit, with the conditions under which it holds."""

from functools import partial
from typing import NamedTuple

from sympy import Expr, oo
from sympy.core.relational import Relational

from symnef.exact.constraints import Constraint
from symnef.exact.digits import digits_of, require_numbers
from symnef.exact.sign_sets import NONZERO, POSITIVE
from symnef.lowdegree import conditions, divergence, total_degree, uncapped
from symnef.lowdegree.asymptotics import Asymptotics
from symnef.lowdegree.expansions import leading_term
from symnef.lowdegree.finite import where_positive, whole_grading
from symnef.lowdegree.gradings import TOTAL, Grading
from symnef.lowdegree.inner_products import require_formula
from symnef.lowdegree.large_size import for_large_size
from symnef.models.spiked import Spiked
from symnef.runtime.errors import SymnefError
from symnef.runtime.limits import whole_number


class Answer(NamedTuple):
    """`parts` are there for a total or a coordinate degree, and `leading_terms` for its limit.

    The values hold wherever the model is valid and each of `conditions`, a sympy relation, holds.
    """

    squared_norm: Expr
    conditions: list[Relational]
    parts: list[Expr] | None = None
    leading_terms: list[Expr] | None = None


class Degrees(NamedTuple):
    """The caps on a test function; None is no cap."""

    total: int | None = None
    entrywise: int | None = None
    coordinate: int | None = None

    def graded(self) -> int | None:
        """The one by which the norm is split into parts, if any."""
        if self.coordinate is None:
            return None if self.total is None else whole_number(self.total, "the degree")
        if self.total is not None:
            raise SymnefError(
                "give a total degree or a coordinate degree, not both; "
                "either can go with an entrywise degree"
            )
        return whole_number(self.coordinate, "the coordinate degree")


def _grading(
    model: Spiked, degrees: Degrees, large: Asymptotics | None
) -> tuple[Grading, list[Expr]]:
    """With the gaps that symbols decide, which must be positive for the norm to be finite."""
    cap = uncapped.checked_entrywise(degrees.entrywise, bool(model.free_symbols))
    if degrees.coordinate is None:
        return TOTAL if cap is None or cap >= (degrees.total or 0) else Grading(cap), []
    # Where each observation has one polynomial at most, the total degree counts observations.
    if cap != 0 and all(noise.is_kin and noise.family.v2 == -1 for noise in model.noises):
        return TOTAL, []
    if cap == 1:
        return Grading(1), []
    if cap is not None or degrees.coordinate == 0:
        return Grading(cap or 0, by_coordinates=True), []
    require_formula(model, "a coordinate degree")
    return whole_grading(model, (lambda gap: large.leading(gap).coefficient) if large else None)


def answer(model: Spiked, degrees: Degrees, limit: bool = False) -> Answer:
    """The norm under these caps; with `limit`, as n grows."""
    if (degree := degrees.graded()) is None:
        find = divergence.uncapped_limit if limit else uncapped.exact_norm
        value, assumed = find(model, degrees.entrywise)
        return Answer(value, conditions.stated(assumed, model.domain) if assumed else [])
    large = for_large_size(model) if limit else None
    grading, gaps = _grading(model, degrees, large)
    parts, assumed = total_degree.graded(model, degree, grading)
    assumed += conditions.of_formula(model, degree, order=grading.order(degree))
    assumed += [Constraint(gap, POSITIVE) for gap in gaps]
    assumed += [Constraint(share, NONZERO) for share in model.shares if gaps]
    terms = None
    if large:
        is_whole = grading.by_coordinates and grading.entrywise_degree is None
        term = partial(leading_term, large) if is_whole else large.term
        terms = list(map(term, parts))
        assumed = [Constraint(term(c.value), c.allowed) for c in assumed] if is_whole else assumed
        parts = list(map(large.limit, terms))
        assumed = [*large.eventually(assumed), *large.assumed]
    stated = conditions.stated(assumed, model.domain) if assumed else []
    total = total_degree.add_up(parts)
    if total is not oo and not large:
        total = where_positive(gaps, lambda: total_degree.add_up(parts), model.domain)
    return Answer(total, stated, parts, terms)


def squared_norm(model: Spiked, degrees: Degrees) -> Expr:
    """The value alone, which at a high total degree is quicker than its parts."""
    if (degree := degrees.graded()) is None:
        return uncapped.exact_norm(model, degrees.entrywise)[0]
    grading, gaps = _grading(model, degrees, None)
    value = total_degree.up_to_degree(model, degree, grading)
    return value if value is oo else where_positive(gaps, lambda: value, model.domain)


def squared_norm_digits(model: Spiked, degrees: Degrees, digits: int) -> str:
    """The same to certified digits."""
    if degrees.graded() is None:
        return uncapped.to_digits(model, degrees.entrywise, digits)
    if degrees.coordinate is not None:
        require_numbers(digits, model)
    return digits_of(squared_norm(model, degrees), digits)
