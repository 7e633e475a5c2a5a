"""A squared norm of any kind, or its limit, with the conditions under which it holds."""

from typing import NamedTuple

from sympy import Expr
from sympy.core.relational import Relational

from symnef.lowdegree import conditions, divergence, total_degree, uncapped
from symnef.lowdegree.asymptotics import for_large_size
from symnef.models.spiked import Spiked
from symnef.runtime.errors import SymnefError


class Answer(NamedTuple):
    """`parts` are there for a total degree, and `leading_terms` for its limit.

    The values hold wherever the model is valid and each of `conditions`, a sympy relation, holds.
    """

    squared_norm: Expr
    conditions: list[Relational]
    parts: list[Expr] | None = None
    leading_terms: list[Expr] | None = None


def require_one_degree(degree: int | None, entrywise_degree: int | None) -> None:
    """Refuse both kinds of degree at once."""
    if degree is not None and entrywise_degree is not None:
        raise SymnefError("give a total degree or an entrywise degree, not both")


def answer(model: Spiked, degree: int | None, entrywise_degree: int | None, limit: bool) -> Answer:
    """The norm at a total degree, an entrywise one or neither; with `limit`, as n grows."""
    require_one_degree(degree, entrywise_degree)
    if degree is None:
        find = divergence.uncapped_limit if limit else uncapped.exact_norm
        value, assumed = find(model, entrywise_degree)
        return Answer(value, conditions.stated(assumed, model.domain) if assumed else [])
    large = for_large_size(model) if limit else None
    parts, assumed = total_degree.graded(model, degree)
    assumed, terms = [*assumed, *conditions.of_formula(model, len(parts) - 1)], None
    if large:
        terms = list(map(large.term, parts))
        parts = list(map(large.limit, terms))
        assumed = [*large.eventually(assumed), *large.assumed]
    stated = conditions.stated(assumed, model.domain) if assumed else []
    return Answer(total_degree.add_up(parts), stated, parts, terms)
