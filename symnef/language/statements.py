"""Typed statements and expressions, as sympy objects in which nothing is evaluated."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from sympy import Basic, Expr, S

from symnef.families.family import Family
from symnef.language.declarations import Declaration, sort_conditions
from symnef.language.latex.pieces import Translation
from symnef.language.misreadings import require_no_equation_number, require_own_names
from symnef.language.own_functions import OwnFunctions, needs_family
from symnef.language.reading import build
from symnef.language.settings import names_in
from symnef.language.source import Source
from symnef.language.spelling import spelled
from symnef.language.syntax import Node, parse
from symnef.language.variables import require_variables
from symnef.language.vocabulary import PARAMETERS, Functions, built_in
from symnef.runtime.errors import SymnefError
from symnef.terms.tree import NORMS

# In a value, these are functions unless they are names of values.
_YIELDING = (
    "coeff",
    "hermite_e",
    "charlier",
    "laguerre",
    "krawtchouk",
    "meixner",
    "meixner_pollaczek",
)


class Comparison(NamedTuple):
    """Two sympy expressions, and one of =, !=, <, <=, >, >= between them."""

    left: Basic
    sign: str
    right: Basic


class Statement(NamedTuple):
    """What is claimed and for which values; and the text, unless it was given in sympy.

    Of a chain such as a < b <= c, `claim` is the first step, and the others are `further`.
    """

    claim: Comparison
    conditions: tuple[Comparison, ...] = ()
    declarations: tuple[Declaration, ...] = ()
    typed: Typed | None = None
    further: tuple[Comparison, ...] = ()


def _of_values(declared: set[str]) -> Functions:
    left_out = {"c", *NORMS, *declared.intersection(_YIELDING)}
    return {n: x for n, x in built_in(declared).items() if not x.of_family and n not in left_out}


def read_conditions(text: str, declared: Collection[str]) -> list[tuple[str, str, str]]:
    """The comparisons of `--for`, on real values: each sign between the texts of its two sides.

    >>> read_conditions("0 < a ≤ 2b, b real", [])
    [('0', '<', 'a'), ('a', '<=', '2b')]
    """
    source = Source(text if text.lower().split()[:1] == ["for"] else f"for {text}")
    declared = {*PARAMETERS, *map(spelled, declared)}
    root, _ = parse(source, _of_values(declared), declared, "conditions")
    relations, declarations = sort_conditions(source, root.parts)
    for name, kind in (x for x in declarations if x.kind != "real"):
        raise SymnefError(f"{name} is a real number here, and cannot be declared {kind}")
    return [
        (source.piece(left.start, left.end), sign, source.piece(right.start, right.end))
        for node in relations
        for sign, (left, right) in zip(node.text.split(), pairwise(node.parts), strict=True)
    ]


def read_formula(text: str, declared: Collection[str], is_set: bool) -> Expr:
    """A value of a model file or, if `is_set`, of `--set`. A one-letter name is a variable."""
    source, declared = Source(text), {*PARAMETERS, *map(spelled, declared)}
    root, functions = parse(source, _of_values(declared), declared)
    if len(root.parts) > 1 or root.parts[0].text:
        raise source.error("expected a value here, not a statement", root.parts[0].parts[0].end)
    require_variables(source, root, functions, declared, usual=["mu"])
    for node in root.walk() if is_set else ():
        if node.text in ("V", "E") and text[node.end :].lstrip().startswith(("(", "[")):
            product = source.edited((node.end, node.end, "*"))
            message = (
                f"{node.text} of the family is not known in --set; for a product, write '{product}'"
            )
            raise source.error(message, node.start)
    return build(source, root.parts[0].parts[0], functions)


@dataclass(frozen=True)
class Typed:
    """A text that has been parsed, and that has a meaning in each family.

    LaTeX with `cases` is a statement for each: the first, and its `other_cases`.

    >>> from symnef import Poisson
    >>> typed = Typed.parse("E[p(k, y)] = 0 for k >= 1")
    >>> typed.statement(Poisson()).claim.left
    expectation(Poisson(), p(Poisson(), k, y, mu), y, mu)
    """

    source: Source
    root: Node
    declared: frozenset[str]
    functions: Functions
    own: OwnFunctions
    has_model: bool
    other_cases: tuple[Typed, ...] = ()
    conditions: str = ""

    @classmethod
    def parse(
        cls,
        text: str,
        declared: Collection[str] = (),
        has_model: bool = False,
        own: OwnFunctions | None = None,
        conditions: str = "",
    ) -> Typed:
        """Names in `declared` multiply a bracket. With a model, `norm` and `part` are functions.

        Further `conditions` are typed text, even if the statement is LaTeX.
        """
        own = own or OwnFunctions()
        found: list[Typed] = []
        # With a range, i is a variable and not the imaginary unit.
        for source in own.sources(text, {*declared, *re.findall(r"\bi\b", conditions)}):
            if conditions:
                joint = "," if re.search(r"\bfor\b", source.text) else " for"
                source = replace(source, text=f"{source.text}{joint} {conditions}")
            root, functions = own.parse(source, declared, has_model)
            found.append(cls(source, root, frozenset(declared), functions, own, has_model))
        return replace(found[0], other_cases=tuple(found[1:]), conditions=conditions)

    def cases_in(self, family: Family | None) -> list[Typed]:
        """Each case as it is read in a family. Where that has sigma2, LaTeX's sigma is its root."""
        typed, source = self, self.source
        is_root = "sigma" in self.names - self.declared and family and "sigma2" in names_in(family)
        if isinstance(source, Translation) and is_root:
            declared = {*self.declared, "sigma2"}
            given = re.sub(r"\b(sigma|σ)\b", "sqrt(sigma2)", self.conditions)
            typed = Typed.parse(source.latex.text, declared, self.has_model, self.own, given)
        return [typed, *typed.other_cases]

    @property
    def read_as(self) -> str | None:
        """The typed text, if LaTeX was given."""
        return self.source.text if isinstance(self.source, Translation) else None

    @property
    def names(self) -> set[str]:
        """Every name of a variable, bound or free."""
        return self.own.names_in(self.root).union(*(case.names for case in self.other_cases))

    @property
    def needs_family(self) -> bool:
        """Whether it has no meaning without a family."""
        return needs_family(self.root, self.functions)

    @property
    def steps(self) -> list[str]:
        """Each step of a chain, as it was typed."""
        sides = pairwise(self.root.parts[0].parts)
        return [self.source.piece(left.start, right.end) for left, right in sides]

    def declaring(self, words: str) -> str:
        """The line with more conditions, such as "n integer"."""
        return f"{self.source.edited()}{',' if len(self.root.parts) > 1 else ' for'} {words}"

    def _built(self, node: Node, family: Family | None) -> Expr:
        return build(self.source, node, self.functions, family)

    def _comparisons(self, relation: Node, family: Family | None) -> Iterator[Comparison]:
        sides = pairwise(self._built(side, family) for side in relation.parts)
        for sign, (left, right) in zip(relation.text.split(), sides, strict=True):
            yield Comparison(left, sign, right)

    def expression(self, family: Family | None) -> Statement:
        """The text as an expression, on the left of a statement that it is 0."""
        first = self.root.parts[0]
        if len(self.root.parts) > 1 or first.text:
            message = "expected an expression; to check a statement, use symnef check"
            raise self.source.error(message, first.parts[0].end)
        require_own_names(self.source, self.root, self.declared, family)
        return Statement(Comparison(self._built(first.parts[0], family), "=", S.Zero), typed=self)

    def statement(self, family: Family | None) -> Statement:
        """The text as a statement."""
        claim, *conditions = self.root.parts
        if not claim.text:
            message = "expected =, <=, <, >= or > and another side; for a value, use symnef eval"
            raise self.source.error(message, claim.end)
        if "!=" in (signs := claim.text.split()):
            message = "!= may be a condition only; a statement has =, <=, <, >= or >"
            raise self.source.error(message, claim.parts[signs.index("!=")].end)
        require_no_equation_number(self.source, self.root)
        require_own_names(self.source, self.root, self.declared, family)
        conditions, declarations = sort_conditions(self.source, conditions)
        first, *further = self._comparisons(claim, family)
        return Statement(
            first,
            tuple(found for node in conditions for found in self._comparisons(node, family)),
            tuple(declarations),
            self,
            tuple(further),
        )
