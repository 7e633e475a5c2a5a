"""A claim in the language of `symnef check`, and the problem that it poses in a family."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import cast

from sympy import Basic, Expr, Symbol

from symnef.checker.posing import Posing
from symnef.definitions.nodes import Coefficient
from symnef.families.family import Family
from symnef.language.statements import Comparison, Typed
from symnef.language.syntax import Node
from symnef.render.content import Cell, Display, called
from symnef.terms.problems import Problem
from symnef.typesetting.formulas import Formula
from symnef.typesetting.statements import Stated
from symnef.verifier.generic_families import Families, any_variance

Forms = Mapping[str, Expr]


@dataclass(frozen=True)
class Assertion:
    """A statement of `symnef check` that is a claim, or a part of one.

    Some of its names may stand for sympy expressions that users get: `forms` gives those, from the
    family if there is one, and `where` says what they are. It is proved in each of the `families`
    of a setting, and is no part of the claim if there are none. A claim that takes no setting is
    proved in the family `law`, or in none.
    """

    text: str
    where: str = ""
    forms: Callable[..., Forms] | None = None
    families: Families = any_variance
    law: Family | None = None

    def forms_in(self, family: Family | None) -> Forms:
        if self.forms is None:
            return {}
        return self.forms() if family is None else self.forms(family)

    def displayed(self, end: str = "") -> Cell:
        """As a formula on its own line, and then what its names are."""
        found = Formula(self.text, partial(_tree, self.text))
        if self.where:
            return Display((found, ",")), f" where {self.where}{end}"
        return Display((found, end))

    def __str__(self) -> str:
        return f"{self.text}, where {self.where}" if self.where else self.text


def _tree(text: str) -> Node:
    return called(Stated.of(text, Typed.parse(text)).tree)


def posed(text: str, family: Family | None, forms: Forms) -> Problem:
    """The problem of the text, with the forms in place of their names."""
    statement = Typed.parse(text, forms).statement(family)
    left, sign, right = statement.claim
    claim = Comparison(_filled(left, forms), sign, _filled(right, forms))
    posing = Posing(statement._replace(claim=claim, typed=None), family, {}, None)
    problem = posing.question().problem
    # An inequality that holds for each whole number m seldom holds between them.
    return problem.with_indices(problem.wholes, signed=True) if sign != "=" else problem


def _filled(node: Basic, forms: Forms) -> Basic:
    """Unlike `xreplace`, this evaluates nothing."""
    if isinstance(node, Symbol):
        return forms.get(node.name, node)
    parts = tuple(_filled(part, forms) for part in node.args)
    if parts == node.args:
        return node
    build = cast(Callable[..., Basic], node.func)
    return build(*parts) if isinstance(node, Coefficient) else build(*parts, evaluate=False)
