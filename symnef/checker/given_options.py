"""The values, definitions and model that come with a statement or an expression."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from symnef.evaluation.selection import read_formulas
from symnef.language.settings import listed
from symnef.language.vocabulary import parse_name
from symnef.runtime.errors import SymnefError

if TYPE_CHECKING:
    from symnef.checker.model_views import ModelChoice, ModelView
    from symnef.models.arguments import FamilyChoices, Subs


def by_name(subs: Subs | None) -> dict[str, object]:
    read_formulas(subs)
    return {parse_name(str(key)): value for key, value in (subs or {}).items()}


def given_definitions(define: str | Iterable[str] | None) -> list[tuple[int | None, str]]:
    texts = listed(define)
    if not all(isinstance(text, str) for text in texts):
        raise SymnefError("a definition is text, such as 'g(x) = x^2'")
    return [(None, text) for text in texts]


def view_of(
    model: ModelChoice | None, family: FamilyChoices | None, subs: Mapping[str, object]
) -> ModelView | None:
    if model is None:
        return None
    from symnef.checker.model_views import ModelView

    if len(listed(family)) > 1:
        raise SymnefError("a model has one family; give one")
    return ModelView(model, next(iter(listed(family)), None), subs)


def declared_by(subs: Mapping[str, object], view: ModelView | None) -> set[str]:
    return {*subs} | (set() if view is None else view.model.names)
