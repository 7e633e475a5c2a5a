"""Cells that are plain text in text and JSON, and are typeset only when LaTeX asks for them."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from symnef.language.source import Source
from symnef.language.spelling import NAME, is_letter, spelled
from symnef.language.syntax import Node, parse
from symnef.language.vocabulary import built_in
from symnef.render.cell_math import Math
from symnef.render.content import Cell, Deferred, called
from symnef.render.latex_math import UNBROKEN, Latex
from symnef.render.notation import CellMath, Notation
from symnef.runtime.errors import SymnefError
from symnef.typesetting.trees import named, node
from symnef.typesetting.writing import typeset

_WORDS = "for|converges|everywhere|where|and|or|between|integer|real|whole|odd|even"
_BETWEEN_FORMULAS = re.compile(
    rf"((?:(?:^|[,;]? )(?:{_WORDS})\b)+(?:; | |$)|; |,$|^left - right = )"
)
_AND_SO_ON = ", ..."


@dataclass(frozen=True)
class Formula(CellMath):
    """A text and its syntax tree. The functions in `own` are not those of the language."""

    text: str
    tree: Deferred[Node]
    own: Collection[str] = ()

    def write(self, notation: Notation) -> str:
        if isinstance(notation, Latex):
            return typeset(called(self.tree), notation, self.own)
        return self.text


class _Marked(Math):
    """In a narrow column, a line may end after a comma or a bracket."""

    def write(self, notation: Notation) -> str:
        found = super().write(notation)
        is_narrow = isinstance(notation, Latex) and notation is not UNBROKEN
        return re.sub(r"(?<=[,;)]) ", r"\\allowbreak ", found) if is_narrow else found


def formula(text: str) -> Cell:
    """What symnef has spelled in the language. If that is not what it is, it stays text."""
    known = text.removesuffix(_AND_SO_ON)
    names = NAME.finditer(known)
    variables = {spelled(x[0]) for x in names if not known.startswith(("(", "["), x.end())}
    try:
        root, _ = parse(Source(known), built_in(variables), variables, "definition")
    except SymnefError:
        return text
    return Formula(text, node("series", *root.parts, *[named("...")] * (known != text)))


def in_words(text: str) -> Cell:
    r"""A reading, some conditions or a detail, with the formulas between its words.

    >>> [getattr(x, "text", [x]) for x in in_words("for k = 0, 1, ...; real x, y; k odd")]
    [['for '], 'k = 0, 1, ...', ['; real '], 'x, y', ['; '], 'k', [' odd']]
    """
    return tuple(_pieces(text))


def sentence(start: str, text: str, end: str, _taken: Collection[str] = ()) -> list[Cell]:
    """A step of a proof, with some text `in_words` between its start and its end."""
    return [(start, in_words(text), end)]


def marked(text: str) -> Cell:
    r"""symnef's own prose, with LaTeX between dollar signs, perhaps after its plain form and an @.

    >>> marked(r"So $mu > 0 @ \mu > 0$.")[1].text
    'mu > 0'
    """
    pieces = enumerate(text.split("$"))
    return tuple(_Marked(x.split(" @ ")[0], x.split(" @ ")[-1]) if n % 2 else x for n, x in pieces)


def listed(cells: Sequence[Cell], comma: str = ", ") -> Cell:
    """One after another; None if there are none."""
    return tuple(x for cell in cells for x in (comma, cell))[1:] or None


def _is_prose(text: str) -> bool:
    """symnef prints a product with its sign, so what stands side by side is words."""
    has_words = re.search(r"[\w)] [A-Za-z]|[A-Za-z] [\w(]", text)
    return bool(has_words) or (text.isalpha() and not is_letter(spelled(text)))


def _pieces(text: str) -> Iterator[Cell]:
    for place, piece in enumerate(_BETWEEN_FORMULAS.split(text)):
        if piece:
            yield piece if place % 2 or _is_prose(piece) else formula(piece)
