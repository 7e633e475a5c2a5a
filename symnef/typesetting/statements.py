"""A statement as it was read, for a table and for a lemma."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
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

    `letters` are the names of all the user's functions. `read_as` is the typed form of LaTeX.
    """

    text: str
    tree: Deferred[Node]
    definitions: Sequence[Node] = ()
    family: Family | None = None
    letters: Collection[str] = ()
    read_as: str | None = None

    @classmethod
    def of(cls, text: str, given: Typed | Statement, family: Family | None = None) -> "Stated":
        if isinstance(given, Statement):
            return cls(text, partial(trees.of_statement, given._replace(typed=None)), (), family)
        tree, own = partial(_tree, given.source, given.root), given.own
        return cls(text, tree, own.definitions_in(given.root), family, own.defined, given.read_as)

    @property
    def formula(self) -> Formula:
        """With its conditions."""
        return Formula(self.text, self.tree, self.letters)

    @property
    def claim(self) -> Formula:
        """Without them."""
        return Formula(self.text, trees.node("statement", called(self.tree).parts[0]), self.letters)

    def step(self, n: int, text: str) -> "Stated":
        """The step of a chain that has this number, from 0, and this text."""
        return replace(self, text=text, tree=partial(_step, self.tree, n), read_as=None)

    @property
    def translation(self) -> Cell:
        """How an expression in LaTeX was read, as a note; None for any other."""
        return ("read as ", replace(self.side, text=self.read_as)) if self.read_as else None

    @property
    def side(self) -> Formula:
        """Its first side, which is all of an expression."""
        return Formula(self.text, called(self.tree).parts[0].parts[0], self.letters)

    def givens(self, family: str | None = None) -> Cell:
        """The sentences that give the family, under this name or its own, and the definitions."""
        family = family or (self.family and self.family.name)
        sentences: list[Cell] = []
        if family:
            variance = None if self.family is None else (", with ", _variance(self.family))
            sentences += [(f"Take the family {family}", variance, ". ")]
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


def _step(tree: Deferred[Node], n: int) -> Node:
    chain, *conditions = called(tree).parts
    step = trees.node("relation", *chain.parts[n : n + 2], text=chain.text.split()[n])
    return trees.node("statement", step, *conditions)


def caveat(detail: str) -> Cell:
    """The sentence after a lemma's display that says what else its proof found or needs."""
    return (" Here ", in_words(detail), ".") if detail else None


def ranges(reading: str) -> Cell:
    """The start of a sentence that ends in a display."""
    return ("For ", in_words(reading.removeprefix("for ")), ",") if reading else "We have"


def _variance(family: Family) -> Formula:
    variance = family.variance(MEAN)
    sides = trees.called("V", trees.of_sympy(MEAN)), trees.of_sympy(variance)
    return Formula(f"V(mu) = {plain(variance)}", trees.node("relation", *sides, text="="))
