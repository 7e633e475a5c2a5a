"""A model's squared low-degree norm, degree by degree."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sympy import Symbol

from symnef.exact.digits import require_numbers
from symnef.models.arguments import FamilyChoices, Subs
from symnef.render.cell_math import Math
from symnef.render.formats import FilePath
from symnef.render.relations import holds_if
from symnef.render.sheet import Sheet
from symnef.runtime.errors import SymnefError
from symnef.tables.kind import Kind, assigned, only, values_sheet

if TYPE_CHECKING:
    from symnef.lowdegree.model import Model


def build(
    family: FamilyChoices | None,
    order: int,
    subs: Subs | None,
    *,
    model: Model | FilePath,
    digits: int | None = None,
) -> Sheet:
    # Every table loads this module, and only this kind needs the engine.
    from symnef.lowdegree.model import Model
    from symnef.lowdegree.total_degree import add_up

    if not isinstance(model, Model):
        model = Model.load(model, family=only(family), subs=subs)
    elif family is not None or subs:
        raise SymnefError("a Model has its family and values already; give them to Model.load")
    require_numbers(digits, *model.free_symbols)
    answer = model.answer(degree=order)
    parts, conditions = answer.parts or [], answer.conditions
    norm = Math("||L^{<=D}||^2", r"\Vert L^{\le D} \Vert^2")
    spiking = " and ".join(dict.fromkeys(noise.spiking for noise in model.noises))
    caption = (
        ("The squared norm ", norm, " of the low-degree likelihood ratio is the sum of these "),
        ("parts over ", Math("d <= D", r"d \le D"), f". Model: {model.name}, "),
        (
            f"{spiking} spiking, family {model.family_name}",
            assigned(model.values, model.names),
            ".",
        ),
    )
    facts = {"model": model.name, "family": model.family_name, "by_degree": parts}
    facts |= {"conditions": conditions} if conditions else {}
    facts["squared_norm"] = lambda: add_up(parts)
    titles = [Symbol("d"), ("part of degree ", Symbol("d"))]
    return values_sheet(titles, lambda: parts, order, digits, caption, facts, holds_if(conditions))


KINDS = [Kind("norm", "the parts of a model's squared norm, as in: norm wigner", build, "model")]
