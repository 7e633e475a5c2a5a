"""A squared norm of any kind, or its limit, with the conditions under which it holds."""

from typing import Any, NamedTuple

from symnef.lowdegree import conditions, divergence, total_degree, uncapped
from symnef.lowdegree.asymptotics import for_large_size
from symnef.models.spiked import Spiked
from symnef.runtime.errors import SymnefError


class Answer(NamedTuple):
    """`parts` are there for a total degree, and `leading_terms` for its limit.

    The values hold wherever the model is valid and each of `conditions`, a sympy relation, holds.
    """

    squared_norm: Any
    conditions: list[Any]
    parts: list[Any] | None = None
    leading_terms: list[Any] | None = None


def is_total(degree: Any, entrywise_degree: Any) -> bool:
    """Whether a total degree is asked for. Refuses both kinds of degree at once."""
    if degree is not None and entrywise_degree is not None:
        raise SymnefError("give a total degree or an entrywise degree, not both")
    return degree is not None


def answer(model: Spiked, degree: Any, entrywise_degree: Any, limit: bool) -> Answer:
    """The norm at a total degree, an entrywise one or neither; with `limit`, as n grows."""
    if not is_total(degree, entrywise_degree):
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
