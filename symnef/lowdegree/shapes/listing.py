"""Listing the connected shapes, each once, and the ways to put them side by side."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, product
from operator import add, le
from typing import NamedTuple

from symnef.lowdegree.shapes.multigraphs import Edge, Shape, automorphisms, canonical
from symnef.runtime.progress import tracked

_Multigraph = tuple[Sequence[int], Sequence[Edge]]


class Rules(NamedTuple):
    """For each block its kinds and highest multiplicity, and for each kind its most vertices."""

    blocks: tuple[tuple[int, ...], ...]
    most_times: tuple[int, ...]
    most_vertices: tuple[float, ...]


def connected(rules: Rules, degree: int) -> Iterator[Shape]:
    """Those with 1, 2, ..., `degree` edges. Each is a smaller one with one edge more.

    >>> graphs = Rules(blocks=((0, 0),), most_times=(1,), most_vertices=(100,))
    >>> [shape.degree for shape in connected(graphs, 3)]
    [1, 2, 3, 3, 3]
    """
    level = [Shape((), (), 1)]
    for d in range(1, degree + 1):
        found: dict[tuple[tuple[Edge, ...], tuple[int, ...]], None] = {}
        for shape in tracked(level, f"shapes of degree {d}", len(level)):
            for kinds, edges in chain(_thickened(shape, rules), _extended(shape, rules)):
                edges, kinds = canonical(kinds, edges)
                found[edges, tuple(kinds)] = None
        level = [Shape(kinds, edges, automorphisms(kinds, edges)) for edges, kinds in found]
        if not level:
            return
        yield from level


def _thickened(shape: Shape, rules: Rules) -> Iterator[_Multigraph]:
    """With one edge taken once more. Only the thickest need be, or one that becomes so."""
    edges = shape.edges
    thickest = max((edge.times for edge in edges), default=0)
    for i, (on, block, times) in enumerate(edges):
        if thickest - 1 <= times < rules.most_times[block]:
            yield shape.kinds, (*edges[:i], Edge(on, block, times + 1), *edges[i + 1 :])


def _extended(shape: Shape, rules: Rules) -> Iterator[_Multigraph]:
    """With a new edge, if none is multiple.

    An edge that meets the others in one vertex can always be the last to be added. So a new edge
    on several old vertices is of use only if it leaves no such edge.
    """
    if any(edge.times > 1 for edge in shape.edges):
        return
    meeting = Counter(v for edge in shape.edges for v in edge.vertices)
    own = [({v for v in on if meeting[v] == 1}, len(on)) for on, _, _ in shape.edges]
    loose_ends = [vertices for vertices, arity in own if len(vertices) >= arity - 1]
    for block, on in enumerate(rules.blocks):
        choices = (_choices(shape, kind, taken, rules) for kind, taken in Counter(on).items())
        for choice in product(*choices) if rules.most_times[block] else ():
            old = sorted(v for vertices, _ in choice for v in vertices)
            if (shape.edges and not old) or (
                len(old) > 1 and any(end.isdisjoint(old) for end in loose_ends)
            ):
                continue
            kinds = [*shape.kinds, *(kind for _, new in choice for kind in new)]
            edge = Edge((*old, *range(len(shape.kinds), len(kinds))), block, 1)
            if edge not in shape.edges:
                yield kinds, (*shape.edges, edge)


def _choices(
    shape: Shape, kind: int, taken: int, rules: Rules
) -> Iterator[tuple[tuple[int, ...], list[int]]]:
    """The ways to take so many vertices of a kind: the old ones, and the kinds of the new."""
    there = [v for v, k in enumerate(shape.kinds) if k == kind]
    # Vertices on the same edges are alike, so one is taken only with the twin before it.
    last, twins = {}, {}
    for v in there:
        edges = tuple(v in edge.vertices for edge in shape.edges)
        twins[v], last[edges] = last.get(edges, v), v
    for new in range(int(min(taken, rules.most_vertices[kind] - len(there))) + 1):
        for old in combinations(there, taken - new):
            if all(twins[v] in old for v in old):
                yield old, [kind] * new


def affordable(costs: Sequence[Sequence[int]], room: Sequence[float]) -> Iterator[tuple[int, ...]]:
    """The non-empty multisets of places whose costs add up to at most `room`, entry by entry.

    The costs must be in the order of their first entries. Each multiset follows its beginnings.

    >>> list(affordable([[1], [2]], [3]))
    [(0,), (0, 0), (0, 0, 0), (0, 1), (1,)]
    """
    stack: list[tuple[tuple[int, ...], Sequence[int]]] = [((), [0] * len(room))]
    while stack:
        chosen, spent = stack.pop()
        if chosen:
            yield chosen
        longer = []
        for place in range(chosen[-1] if chosen else 0, len(costs)):
            total = list(map(add, spent, costs[place]))
            if total[0] > room[0]:
                break
            if all(map(le, total, room)):
                longer.append(((*chosen, place), total))
        stack += reversed(longer)
