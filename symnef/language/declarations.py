"""The part of a statement after `for`: comparisons, and words such as `integer` beside a name."""

from collections.abc import Sequence
from typing import NamedTuple

from symnef.language.source import Source
from symnef.language.syntax import Node
from symnef.language.vocabulary import CONSTANTS


class Declaration(NamedTuple):
    """A name, and one of integer, real, odd and even."""

    name: str
    kind: str


def sort_conditions(source: Source, nodes: Sequence[Node]) -> tuple[list[Node], list[Declaration]]:
    """The comparisons and the declarations. In `x, y real` and `real x, y` both names are real."""
    comparisons, declarations = [], []
    for place, node in enumerate(nodes):
        relation = node.parts[0] if node.kind == "declaration" else node
        if relation.text:
            comparisons.append(relation)
        if relation is node and relation.text:
            continue
        kinds = node.text if relation is not node else _shared(source, nodes, place)
        names = [x.text for x in relation.parts if x.kind == "name" and x.text not in CONSTANTS]
        if len(names) != 1:
            message = "declare one name at a time, as in 'for n integer, n >= m'"
            raise source.error(message, relation.start)
        declarations += [Declaration(names[0], kind) for kind in kinds.split()]
    return comparisons, declarations


def _shared(source: Source, nodes: Sequence[Node], place: int) -> str:
    """The words of the list of names that a bare name is in."""
    found = []
    for others, has_words_first in ((nodes[place::-1], True), (nodes[place:], False)):
        near = next((node for node in others if node.text), None)
        if (
            near
            and near.kind == "declaration"
            and (near.start < near.parts[0].start) == has_words_first
        ):
            found.append(near.text)
    if len(set(found)) != 1:
        message = "each condition is a comparison or a declaration; write 'for k >= 1, n integer'"
        raise source.error(message, nodes[place].end)
    return found[0]
