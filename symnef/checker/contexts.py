"""From what a user gives, the problem in each family that it involves."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING

from symnef.checker.posing import Posing
from symnef.evaluation.selection import select
from symnef.families.family import MEAN, Family
from symnef.language.settings import Setting, names_in, settings_of, substitute
from symnef.language.statements import Statement, Typed

if TYPE_CHECKING:
    from symnef.checker.model_views import ModelView
    from symnef.models.arguments import FamilyChoices


def own_families(statement: Statement) -> list[Family]:
    """The families inside the sympy objects of a statement."""
    sides = [x for c in (statement.claim, *statement.conditions) for x in (c.left, c.right)]
    return sorted({family for side in sides for family in side.atoms(Family)}, key=str)


def names_of(given: Typed | Statement) -> set[str]:
    """The names that `--set` could give a value in a statement."""
    if isinstance(given, Typed):
        return given.names - {"v2"}
    return names_in(*(x for c in (given.claim, *given.conditions) for x in (c.left, c.right)))


class Context:
    """The families, the values of `--set` and perhaps a model, for some statements."""

    def __init__(
        self,
        family: FamilyChoices | None,
        subs: Mapping[str, object],
        names: Collection[str],
        model: ModelView | None,
    ) -> None:
        """`names` are those that may be set beside the families' own."""
        self.model, self.is_asked = model, family is not None or model is not None
        if model is not None:
            family = Setting(model.model.family_name, model.model.family)
            names = {*names, *model.model.names}
        selection = select(family, subs, names)
        self.values = {**({} if model is None else model.values), **selection.values}
        self.skipped = selection.skipped
        settings = settings_of(family)
        self.settings = [setting for setting in settings if setting.name not in self.skipped]
        self.names = set().union(*(setting.names for setting in settings))
        self.names |= set() if model is None else model.model.names

    def involves(self, given: Typed | Statement) -> bool:
        """Whether a statement is about this context's families."""
        if isinstance(given, Statement) and own_families(given):
            return False
        needs_family = isinstance(given, Typed) and given.needs_family
        if needs_family and self.model is not None:
            self.model.require_one_family()
        if self.model is not None or needs_family:
            return True
        return self.is_asked and bool(names_of(given) & self.names)

    def each(self, given: Typed | Statement) -> Iterator[tuple[str | None, Setting | None]]:
        """The name that each result carries, and its setting."""
        if self.involves(given):
            yield from ((setting.name, setting) for setting in self.settings)
        else:
            own = own_families(given) if isinstance(given, Statement) else []
            yield ", ".join(dict.fromkeys(family.name for family in own)) or None, None

    def posed(self, statement: Statement, setting: Setting | None) -> Posing:
        """Values go in when a term is evaluated, so that a derivative comes first."""
        values = dict(self.values)
        if setting is None:
            for family in own_families(statement):
                substitute(family, values)  # refuses a value that does not fit
        elif setting.mean != MEAN:
            values[MEAN.name] = mean = setting.with_values(values).mean
            values |= {} if mean == setting.mean else {str(setting.mean): mean}
        family = setting and setting.family
        posing = Posing(statement, family, values, self.model)
        if self.model is None or (model := self.model.under(posing.terms)) is self.model:
            return posing
        return Posing(statement, family, values, model)
