"""A statement as it was read, for a table and for a lemma."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

from symnef.families.family import MEAN, Family
from symnef.language.declarations import sort_conditions
from symnef.language.source import Source
from symnef.language.statements import Statement, Typed
from symnef.language.syntax import Node
from symnef.render.cell_math import plain
from symnef.render.content import Cell, Deferred, Display, called
from symnef.typesetting import trees
from symnef.typesetting.formulas import Formula, in_words, listed


@dataclass(frozen=True)
class Stated:
    """Its text and syntax tree, the definitions that it uses, and the family that it is about.

    `letters` are the names of all the user's functions.
    """

    text: str
    tree: Deferred[Node]
    definitions: Sequence[Node] = ()
    family: Family | None = None
    letters: Collection[str] = ()

    @classmethod
    def of(cls, text: str, given: Typed | Statement, family: Family | None = None) -> "Stated":
        if isinstance(given, Statement):
            return cls(text, partial(trees.of_statement, given._replace(typed=None)), (), family)
        tree, own = partial(_tree, given.source, given.root), given.own
        return cls(text, tree, own.definitions_in(given.root), family, own.defined)

    @property
    def formula(self) -> Formula:
        """With its conditions."""
        return Formula(self.text, self.tree, self.letters)

    @property
    def claim(self) -> Formula:
        """Without them."""
        return Formula(self.text, trees.node("statement", called(self.tree).parts[0]), self.letters)

    def step(self, n: int, text: str) -> Formula:
        """The step of a chain that has this number, from 1, and this text."""
        chain = called(self.tree).parts[0]
        sides, sign = chain.parts[n - 1 : n + 1], chain.text.split()[n - 1]
        return Formula(text, trees.node("relation", *sides, text=sign), self.letters)

    @property
    def side(self) -> Formula:
        """Its first side, which is all of an expression."""
        return Formula(self.text, called(self.tree).parts[0].parts[0], self.letters)

    def givens(self, family: str | None) -> Cell:
        """The sentences that give the family, under this name, and the definitions."""
        sentences: list[Cell] = []
        if family and self.family is None:
            sentences += [f"Take the family {family}. "]
        elif family and self.family is not None:
            sentences += [(f"Take the family {family}, with ", _variance(self.family), ". ")]
        for definition in self.definitions:
            rule, *first = (Formula(self.text, x, self.letters) for x in definition.parts)
            start = (" ", listed(first), ", and") if first else None
            sentences += [("Let", start, Display((rule, ".")))]
        return tuple(sentences)


def _tree(source: Source, root: Node) -> Node:
    """With each name declared by itself, so that no word can be taken to cover another."""
    comparisons, declarations = sort_conditions(source, root.parts[1:])
    declared = (trees.node("declaration", trees.named(x), text=kind) for x, kind in declarations)
    return trees.node("statement", root.parts[0], *declared, *comparisons)


def ranges(reading: str) -> Cell:
    """The start of a sentence that ends in a display."""
    return ("For ", in_words(reading.removeprefix("for ")), ",") if reading else "We have"


def _variance(family: Family) -> Formula:
    variance = family.variance(MEAN)
    sides = trees.called("V", trees.of_sympy(MEAN)), trees.of_sympy(variance)
    return Formula(f"V(mu) = {plain(variance)}", trees.node("relation", *sides, text="="))
