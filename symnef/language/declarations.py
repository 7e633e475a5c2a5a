"""The part of a statement after `for`: comparisons, and words such as `integer` beside a name."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from symnef.language.source import Source
from symnef.language.spelling import are_mixed, are_neighbours, spelled
from symnef.language.syntax import Node
from symnef.language.vocabulary import CONSTANTS

_NO_VARIABLE = re.compile(r"\w\w+(?=\()|[0-9]e-?[0-9]")  # as in sqrt(2) and 1e-3


class Declaration(NamedTuple):
    """A name, and one of integer, real, odd and even."""

    name: str
    kind: str


def sort_conditions(source: Source, nodes: Sequence[Node]) -> tuple[list[Node], list[Declaration]]:
    """The comparisons and the declarations. In `x, y real` and `real x, y` both names are real."""
    comparisons, declarations = [], []
    for place, node in enumerate(nodes):
        relation = node.parts[0] if node.kind == "declaration" else node
        if place:
            _require_separate(source, nodes[place - 1], node)
        if relation.text:
            comparisons.append(relation)
        if relation is node and relation.text:
            continue
        kinds = node.text if relation is not node else _shared(source, nodes, place)
        names = [x.text for x in relation.parts if x.kind == "name" and x.text not in CONSTANTS]
        last = relation.parts[-1]
        is_after_other = relation is not node and not _has_words_first(node) and last.kind != "name"
        if len(names) != 1 or (is_after_other and last.texts("name") - {*CONSTANTS}):
            message = "declare one name at a time, as in 'for n integer, n >= m'"
            raise source.error(message, relation.start)
        declarations += [Declaration(names[0], kind) for kind in kinds.split()]
    return comparisons, declarations


def is_bound(side: str) -> bool:
    """Whether a comparison that starts so, as with 0 or -n, may go on with a list of names."""
    return side.startswith("-") or not re.search("[A-Za-z]", _NO_VARIABLE.sub("", side))


def may_start_list(low: str, name: str, following: str) -> bool:
    """Whether `low < name, following < ...` may bound both names, as a < x, y < b does."""
    return is_bound(low) or (are_neighbours(name, following) and not are_neighbours(low, name))


def _has_words_first(node: Node) -> bool:
    return node.kind == "declaration" and node.start < node.parts[0].start


def _between(source: Source, first: Node, second: Node) -> list[str]:
    return source.text[first.end : second.start].lower().replace(",", " , ").split()


def _require_separate(source: Source, first: Node, second: Node) -> None:
    """Refuse `0 < x, y < 1` and `real x, y > 0`, in which x and y may be one list."""
    a, b = (node.parts[0] if node.kind == "declaration" else node for node in (first, second))
    x, y = a.parts[-1], b.parts[0]
    if _between(source, first, second) != [","] or not b.text or _has_words_first(second):
        return
    if x.kind != "name" or y.kind != "name" or x.text == y.text or first.end > a.end:
        return
    low = spelled(source.text[a.start : a.parts[0].end]).replace("−", "-")
    is_half = len(a.parts) == len(b.parts) == 2 and a.text[0] == b.text[0]
    if not a.text or (is_half and is_bound(low)):
        before, after = source.text[first.start : x.start], source.text[y.end : second.end]
        both = source.edited((x.end, x.end, after), (y.start, y.start, before))
        apart = source.edited((first.end, second.start, " and "))
        apart = f", or '{apart}'" * (first.kind == "declaration" or bool(a.text))
        raise source.error(f"the comma has two readings; write '{both}'{apart}", first.end)


def _require_alike(source: Source, declaration: Node, bare: Node) -> None:
    """Refuse `odd k and x`, in which x may be any number."""
    names = sorted(declaration.texts("name") | bare.texts("name"))
    is_plural = "integers" in source.text[declaration.start : declaration.end].lower()
    if declaration.text != "real" and not is_plural and are_mixed(names):
        lines = (
            source.edited((bare.start, bare.start, f"{x} ")) for x in (declaration.text, "real")
        )
        message = "'{}' may be about each of {}; write '{}', or '{}'"
        raise source.error(message.format(declaration.text, ", ".join(names), *lines), bare.start)


def _shared(source: Source, nodes: Sequence[Node], place: int) -> str:
    """The words of the list of names that a bare name is in; none after a plain `for all`."""
    found = set()
    for step in (-1, 1):
        near = place
        while 0 <= near + step < len(nodes) and not nodes[near].text:
            first, second = sorted((near, near + step))
            if len(_between(source, nodes[first], nodes[second])) > 1:  # as in "x and all n"
                break
            near += step
        if nodes[near].kind == "declaration" and _has_words_first(nodes[near]) == (step < 0):
            found.add(nodes[near].text)
            _require_alike(source, nodes[near], nodes[place])
    is_quantified = re.search(
        r"(?i)\b(all|any|each|every)\b[\w\s,]*$", source.text[: nodes[place].start]
    )
    if len(found) > 1 or not (found or is_quantified):
        message = "each condition is a comparison or a declaration; write 'for k >= 1, n integer'"
        raise source.error(message, nodes[place].end)
    return "".join(found)
