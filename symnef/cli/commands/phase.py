"""`symnef phase`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from symnef.cli import options, output

if TYPE_CHECKING:
    from symnef.lowdegree.phases.regions import Phase, Side
    from symnef.models.spiked import Spiked
    from symnef.render.sheet import Cell, Sheet


@click.command()
@click.argument("name", metavar="MODEL")
@options.family
@options.subs
@click.option("--degree", metavar="D", type=int, required=True, help="The total degree.")
@options.conditions
@output.options
def phase(
    name: str,
    family_names: tuple[str, ...],
    variance: str | None,
    subs: dict[str, str],
    degree: int,
    conditions: tuple[str, ...],
    destination: output.Destination,
) -> None:
    """The exponents at which a model's norm stays bounded, when parameters are powers of n.

    Each side of the region comes with a shape whose term diverges beyond it.

    \b
    Example: symnef phase clique --degree 4 --set "size=n^b" --for "0 < b < 1"
    """
    from symnef.lowdegree.model import Model

    model = Model.load(name, family=options.one_family(family_names, variance), subs=subs)
    destination.write(_sheet(model.phase(degree, conditions), model))


def _sheet(found: Phase, model: Spiked) -> Sheet:
    from sympy import And, Implies, false, true

    from symnef.cli import shape_sheets
    from symnef.lowdegree.phases.regions import CAVEAT
    from symnef.render.relations import condition_in_words, holds_if
    from symnef.render.sheet import Column, Sheet

    sides, has_cases = found.constraints, len(found.polyhedra) > 1
    payload = {
        "bounded": found.bounded,
        "constraints": list(map(_entry, sides)),
        "exponents": found.exponents,
        "valid": found.valid,
        "conditions": found.conditions,
        "caveat": CAVEAT,
    }
    notes: list[Cell] = []
    borders = sorted(found.valid.atoms(Implies), key=str)
    if (plain := And(*(x for x in And.make_args(found.valid) if x not in borders))) is not true:
        valid = condition_in_words(plain)
        notes.append(
            ("This is for ", valid, "; elsewhere the model is not valid for large ", found.n, ".")
        )
    for where, need in (map(condition_in_words, x.args) for x in borders):
        notes.append(("Where ", where, ", the model is valid only if ", need, "."))
    notes += holds_if(found.conditions)
    notes.append(CAVEAT)
    start = ("As ", found.n, f" grows, the norm of degree {found.degree} ")
    if found.bounded is true:
        caption = (*start, "stays bounded at all of these exponents.")
        return Sheet.of_values([("bounded", "everywhere")], payload, caption, notes)
    if found.bounded is false:
        caption = (*start, "diverges at all of these exponents, once this shape is counted:")
    else:
        ending = "all the inequalities of one case hold" if has_cases else "all of these hold"
        caption = (*start, f"stays bounded exactly if {ending}:")
    columns = [Column("case", "right"), Column("bounded if"), *shape_sheets.columns(model)]
    rows = [[x.case, _bound(x), *shape_sheets.cells(model, x.shape)] for x in sides]
    first = 0 if has_cases else 1
    return Sheet(columns[first:], [row[first:] for row in rows], payload, caption, notes)


def _bound(side: Side) -> Cell:
    from symnef.render.relations import condition_in_words

    return condition_in_words(side.inequality) if side.inequality.args else "never"


def _entry(side: Side) -> dict[str, object]:
    found = {"inequality": side.inequality, "edges": side.edges, "name": side.name}
    return found | {"blocks": side.shape.blocks, "kinds": side.shape.kinds, "case": side.case}


COMMANDS = [phase]
