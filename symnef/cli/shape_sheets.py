"""What `symnef norm --by-shape` adds to a norm."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from sympy import Expr, oo

from symnef.lowdegree.asymptotics import Asymptotics
from symnef.lowdegree.shapes.terms import ShapeTerm, in_the_limit, shape_terms
from symnef.models.spiked import Spiked
from symnef.render.sheet import Cell, Column, Sheet
from symnef.runtime.errors import SymnefError


def terms(model: Spiked, degree: int | None, large: Asymptotics | None) -> list[ShapeTerm]:
    """The terms to show, at the model's size or in the limit."""
    if degree is None:
        raise SymnefError("--by-shape needs a total degree: add --degree D")
    found = shape_terms(model, degree)
    return in_the_limit(found, large) if large else found


def with_shapes(
    norm: Sheet, model: Spiked, shapes: Sequence[ShapeTerm], shown: Callable[[Expr], Cell]
) -> Sheet:
    """A table of the shapes, which ends with the lines of the norm's own sheet."""
    has_kinds, has_blocks = len(model.kinds) > 1, len(model.blocks) > 1
    titles = ["edges", *["blocks"] * has_blocks, *["vertices"] * has_kinds]
    columns = [Column("degree", "right"), Column("shape"), *map(Column, titles), Column("value")]
    values = list(map(shown, (term.value for term in shapes)))

    def rows() -> Iterator[list[Cell]]:
        for term, value in zip(shapes, values, strict=True):
            edges = " ".join(f"({','.join(map(str, edge))})" for edge in term.edges)
            blocks = [" ".join(map(str, term.blocks))] * has_blocks
            if term.value is oo and term.leading_term not in (None, oo):
                value = (value, ", as ", term.leading_term)
            yield [term.degree, term.name, edges, *blocks, *[_vertices(term)] * has_kinds, value]
        for label, value in norm.each_row():
            yield [None, label, *[None] * len(titles), value]

    def records() -> Iterator[Mapping[str, object]]:
        for term, value in zip(shapes, values, strict=True):
            record = {"edges": term.edges, "degree": term.degree, "value": value, "name": term.name}
            record |= {"blocks": term.blocks} if has_blocks else {}
            record |= {"kinds": term.kinds} if has_kinds else {}
            yield record | ({"leading_term": term.leading_term} if term.leading_term else {})

    return Sheet(columns, rows, {**norm.payload, "by_shape": records}, norm.caption, norm.notes)


def _vertices(term: ShapeTerm) -> str:
    by_kind: dict[str, list[str]] = {}
    for v, kind in enumerate(term.kinds, 1):
        by_kind.setdefault(kind, []).append(str(v))
    return "; ".join(f"{kind} {','.join(found)}" for kind, found in sorted(by_kind.items()))
