"""What people call the usual shapes."""

from collections import Counter
from collections.abc import Sequence
from math import comb

from symnef.lowdegree.shapes.multigraphs import Shape

_TIMES = {1: "", 2: "double ", 3: "triple "}
_SINGLE = {1: "loop", 2: "edge"}


def name_of(pieces: Sequence[Shape]) -> str | None:
    """The name of a union of connected shapes, if each has one. Kinds and blocks are ignored.

    A path, a star and a cycle are measured in edges, and a clique in vertices.
    """
    names = list(map(_connected, pieces))
    if None in names:
        return None
    counted = Counter(filter(None, names)).items()
    return " + ".join(name if m == 1 else f"{m} {_plural(name)}" for name, m in counted)


def _plural(name: str) -> str:
    head, space, tail = name.partition(" of ") if " of " in name else name.partition(" on ")
    return f"{head}s{space}{tail}"


def _connected(shape: Shape) -> str | None:
    edges, v, e = shape.edges, len(shape.kinds), len(shape.edges)
    times = edges[0].times
    if any(edge.times != times for edge in edges):
        return None
    prefix = _TIMES.get(times, f"{times}-fold ")
    if e == 1:
        return prefix + _SINGLE.get(v, "hyperedge")
    if any(len(edge.vertices) != 2 for edge in edges) or len({x.vertices for x in edges}) < e:
        return None
    degrees = Counter(w for edge in edges for w in edge.vertices)
    most = max(degrees.values())
    if most == 2:
        name = f"path of {e}" if e < v else "triangle" if e == 3 else f"cycle of {e}"
    elif most == e:
        name = f"star of {e}"
    elif e >= comb(v, 2) - 1:
        name = f"clique on {v}" if e == comb(v, 2) else f"clique on {v} less an edge"
    else:
        side = {w for edge in edges if 0 in edge.vertices for w in edge.vertices} - {0}
        if e != len(side) * (v - len(side)) or any(len(side & set(x.vertices)) != 1 for x in edges):
            return None
        name = "biclique on {} by {}".format(*sorted((len(side), v - len(side))))
    return prefix + name
