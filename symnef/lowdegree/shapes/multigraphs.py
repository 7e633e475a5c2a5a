"""A shape: a multigraph without isolated vertices, up to renaming vertices within their kinds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from math import factorial, prod
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from igraph import GraphBase


class Edge(NamedTuple):
    """An observation of the block in that place, on these vertices, taken to the degree `times`."""

    vertices: tuple[int, ...]
    block: int
    times: int


# Millions of shapes are made of a few hundred different edges.
_shared = lru_cache(2**14)(Edge)


class Shape(NamedTuple):
    """Vertices count from 0, and `kinds` has the place of each one's kind.

    The vertices of an edge are in increasing order, and so are `kinds` in a canonical form.
    `automorphisms` counts the permutations of vertices that keep it.
    """

    kinds: tuple[int, ...]
    edges: tuple[Edge, ...]
    automorphisms: int

    @property
    def degree(self) -> int:
        """The number of edges, with their multiplicities."""
        return sum(edge.times for edge in self.edges)

    def sizes(self, kinds: int) -> tuple[int, ...]:
        """How many vertices it has of each of that many kinds."""
        return tuple(map(self.kinds.count, range(kinds)))


def canonical(kinds: Sequence[int], edges: Sequence[Edge]) -> tuple[tuple[Edge, ...], list[int]]:
    """The edges and the kinds, numbered so that isomorphic multigraphs give equal ones."""
    graph, colours = _incidence(kinds, edges)
    # Since igraph 1.0 this lists the node at each canonical place, not each node's place.
    order = [v for v in graph.canonical_permutation(color=colours) if v < len(kinds)]
    order.sort(key=kinds.__getitem__)
    return _renamed(edges, {v: place for place, v in enumerate(order)}), sorted(kinds)


def automorphisms(kinds: Sequence[int], edges: Sequence[Edge]) -> int:
    """How many permutations of the vertices keep their kinds and the edges.

    >>> automorphisms([0, 0, 0], [Edge((0, 1), 0, 1), Edge((1, 2), 0, 1)])
    2
    """
    graph, colours = _incidence(kinds, edges)
    return graph.count_automorphisms(color=colours)


def _incidence(kinds: Sequence[int], edges: Sequence[Edge]) -> tuple[GraphBase, list[int]]:
    """A simple graph for BLISS, with a coloured node for each vertex and each edge."""
    from igraph import GraphBase

    sorts = sorted({edge[1:] for edge in edges})
    first = max(kinds) + 1
    colours = [*kinds, *(first + sorts.index(edge[1:]) for edge in edges)]
    links = [(v, node) for node, edge in enumerate(edges, len(kinds)) for v in edge.vertices]
    return GraphBase(len(colours), links), colours


def walked(shape: Shape) -> Shape:
    """A connected shape, numbered along a walk from a vertex of least degree, as people do."""
    near = [[w for on, _, _ in shape.edges if v in on for w in on] for v in range(len(shape.kinds))]
    new: dict[int, int] = {}
    waiting = [min(range(len(near)), key=lambda v: len(near[v]))]
    while waiting:
        if (v := waiting.pop()) not in new:
            new[v] = len(new)
            waiting += sorted(near[v], key=lambda w: -len(near[w]))
    kinds = tuple(shape.kinds[v] for v in new)
    return Shape(kinds, _renamed(shape.edges, new), shape.automorphisms)


def _renamed(edges: Iterable[Edge], new: Mapping[int, int]) -> tuple[Edge, ...]:
    moved = (
        _shared(tuple(sorted([new[v] for v in on])), block, times) for on, block, times in edges
    )
    return tuple(sorted(moved))


def union(pieces: Iterable[Shape]) -> Shape:
    """The disjoint union of connected shapes, of which isomorphic ones must be equal."""
    kinds, edges, counted = [], [], Counter(pieces)
    for piece in counted.elements():
        first = len(kinds)
        edges += [Edge(tuple(first + v for v in on), b, times) for on, b, times in piece.edges]
        kinds += piece.kinds
    symmetries = prod(piece.automorphisms**m * factorial(m) for piece, m in counted.items())
    return Shape(tuple(kinds), tuple(edges), symmetries)
