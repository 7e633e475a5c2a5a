"""A model's `norm(D)` and `part(d)` as terms, and the values that its symbols may take."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from typing import cast

from sympy import Add, Expr, S, default_sort_key
from sympy.core.relational import Relational

from symnef.definitions.algebra import Undefined
from symnef.exact.constraints import Constraint
from symnef.language.settings import names_in
from symnef.language.vocabulary import parse_name
from symnef.lowdegree.conditions import left_out, of_formula, stated
from symnef.lowdegree.model import Model
from symnef.models.arguments import FamilyChoice
from symnef.render.cell_math import plain
from symnef.render.relations import in_words
from symnef.runtime.errors import SymnefError
from symnef.terms.tree import BINDERS, NORMS, Term

ModelChoice = Model | str | PathLike[str]


class ModelView:
    """What the checker needs of a model. `values` are those that it was built with."""

    def __init__(
        self, model: ModelChoice, family: FamilyChoice | None, subs: Mapping[str, object]
    ) -> None:
        """`model` is a `Model`, a built-in name or a path. Of `subs` it takes what it uses."""
        self._source, self._family = model, family
        if not isinstance(model, Model):
            with suppress(SymnefError):  # the file may need the values to make sense
                names = Model.load(model, family=family).names
                subs = {key: x for key, x in subs.items() if parse_name(str(key)) in names}
            model = Model.load(model, family=family, subs=subs)
        elif family is not None:
            raise SymnefError("a Model has its family already; pass family to Model.load")
        self.model = model
        self.symbols = sorted(model.free_symbols, key=default_sort_key)
        self.values = {name: x for name, x in model.values.items() if name in model.names}
        self.domain = model.domain
        self.parts: list[Expr] = []
        self._cases: dict[frozenset[tuple[str, Expr]], ModelView] = {}

    def at(self, values: Mapping[str, Expr]) -> ModelView:
        """The model with values for some of its symbols."""
        if (key := frozenset(values.items())) not in self._cases:
            self._cases[key] = ModelView(self.model.specialised(values), None, {})
        return self._cases[key]

    def under(self, terms: Iterable[Term]) -> ModelView:
        """The model without the values that a sum or a derivative around its norms would miss."""
        binders = [
            (node, call)
            for term in terms
            for node in term.walk()
            if node.op in BINDERS
            for call in node.args[0].walk()
            if call.op in NORMS
        ]
        bound = {node.label for node, _ in binders}
        clash = {key for key, value in self.values.items() if bound & {key, *names_in(value)}}
        if not clash:
            return self
        view = self
        if not isinstance(self._source, Model):
            kept = {key: value for key, value in self.values.items() if key not in clash}
            view = ModelView(self._source, self._family, kept)
        built_in = clash & view.values.keys()
        for node, call in binders:
            # In sum(part(k), k, 0, 3), the k of sbm is not meant.
            is_degree = node.op in ("sum", "prod") and node.label in call.args[0].free
            for key in sorted(built_in):
                if node.label in names_in(self.values[key]) or (
                    node.label == key and not is_degree
                ):
                    raise SymnefError(
                        f"the model is built with {key} = {self.values[key]}, so {node.label} "
                        "cannot vary in it; take the value out of the model, or rename the variable"
                    )
        if any(view.values[key] != self.values[key] for key in built_in):
            kept = {key: x for key, x in self.values.items() if key not in clash - built_in}
            view = ModelView(self._source, self._family, kept)
        return view

    def require_one_family(self) -> None:
        """Refuse to speak of the family where the blocks differ in its type or in v2."""
        if len({(type(family), family.v2) for family in self.model.families}) > 1:
            families = " and ".join(map(str, self.model.families))
            raise SymnefError(
                f"the statement needs a family, but the blocks of this model differ: {families}; "
                "write out the value that you mean"
            )

    def is_valid_at(self, values: Mapping[str, Expr], at: Mapping[str, Expr]) -> bool:
        """Whether it is shown to be a model at a point of `domain`, with these values set."""
        point = {x: at[x.name] for x in self.symbols if x.name in at}
        given = {x: values[x.name].subs(point.items()) for x in self.symbols if x.name in values}
        return self.model.is_valid_at({**given, **point})

    def reader(self, kind: str) -> Norm:
        return Norm(self, kind)

    def value(self, kind: str, degree: int) -> Expr:
        if degree < 0:
            return S.Zero
        if degree >= len(self.parts):
            self.parts = self.model.norm_by_degree(degree)
        found = self.parts[degree] if kind == "part" else Add(*self.parts[: degree + 1])
        if found.has(S.Infinity):
            cases = plain(in_words(self.model.answer(degree=degree).conditions))
            raise Undefined(f"{kind}({degree}) is infinite" + f" if {cases}" * bool(cases))
        return found


def conditions_of(term: Term) -> list[Relational]:
    """What the formulas for its norms need of its free symbols, once they are worked out."""
    views = dict.fromkeys(cast(Norm, x.norm).view for x in term.walk() if x.op in NORMS)
    found = (of_formula(view.model, max(len(view.parts) - 1, 0)) for view in views)
    needs = (x for view, own in zip(views, found, strict=True) for x in stated(own, view.domain))
    return [x for x in needs if {*map(str, x.free_symbols)} <= {*term.free}]


@dataclass(frozen=True)
class Norm:
    """The function `norm` or `part` of a model, from a degree to a sympy expression."""

    view: ModelView
    kind: str

    def __call__(self, degree: int) -> Expr:
        return self.view.value(self.kind, degree)

    @property
    def domain(self) -> list[Constraint]:
        return self.view.domain

    def conditions(self, degree: int) -> list[Constraint]:
        """Where the formula of this degree is the norm."""
        return of_formula(self.view.model, max(degree, 0))

    def left_out(self, degree: int) -> list[Expr]:
        return left_out(self.view.model, degree)

    def at(self, values: Mapping[str, Expr]) -> Norm:
        return Norm(self.view.at(values), self.kind)

    @property
    def known_degrees(self) -> int:
        """How many parts have been worked out."""
        return len(self.view.parts)
