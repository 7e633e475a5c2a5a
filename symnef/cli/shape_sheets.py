"""Shapes in a table: their columns, and what `symnef norm --by-shape` adds to a norm."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from sympy import Expr, oo

from symnef.lowdegree.shapes.terms import ShapeTerm
from symnef.models.spiked import Spiked
from symnef.render.sheet import Cell, Column, Sheet


def columns(model: Spiked) -> list[Column]:
    """Those that tell this model's shapes apart."""
    more = ["blocks"] * (len(model.blocks) > 1) + ["vertices"] * (len(model.kinds) > 1)
    return list(map(Column, ["shape", "edges", *more]))


def cells(model: Spiked, term: ShapeTerm) -> list[Cell]:
    """A shape under those columns."""
    edges = " ".join(f"({','.join(map(str, edge))})" for edge in term.edges)
    blocks = [" ".join(map(str, term.blocks))] * (len(model.blocks) > 1)
    return [term.name, edges, *blocks, *[_vertices(term)] * (len(model.kinds) > 1)]


def with_shapes(
    norm: Sheet, model: Spiked, shapes: Sequence[ShapeTerm], shown: Callable[[Expr], Cell]
) -> Sheet:
    """A table of the shapes, which ends with the lines of the norm's own sheet."""
    has_kinds, has_blocks = len(model.kinds) > 1, len(model.blocks) > 1
    heads = [Column("degree", "right"), *columns(model), Column("value")]
    values = list(map(shown, (term.value for term in shapes)))

    def rows() -> Iterator[list[Cell]]:
        for term, value in zip(shapes, values, strict=True):
            if term.value is oo and term.leading_term not in (None, oo):
                value = (value, ", as ", term.leading_term)
            yield [term.degree, *cells(model, term), value]
        for label, value in norm.each_row():
            yield [None, label, *[None] * (len(heads) - 3), value]

    def records() -> Iterator[Mapping[str, object]]:
        for term, value in zip(shapes, values, strict=True):
            record = {"edges": term.edges, "degree": term.degree, "value": value, "name": term.name}
            record |= {"blocks": term.blocks} if has_blocks else {}
            record |= {"kinds": term.kinds} if has_kinds else {}
            yield record | ({"leading_term": term.leading_term} if term.leading_term else {})

    return Sheet(heads, rows, {**norm.payload, "by_shape": records}, norm.caption, norm.notes)


def _vertices(term: ShapeTerm) -> str:
    by_kind: dict[str, list[str]] = {}
    for v, kind in enumerate(term.kinds, 1):
        by_kind.setdefault(kind, []).append(str(v))
    return "; ".join(f"{kind} {','.join(found)}" for kind, found in sorted(by_kind.items()))
