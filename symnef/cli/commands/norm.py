"""`symnef models`, `symnef norm` and `symnef threshold`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from symnef.cli import options, output
from symnef.runtime.errors import SymnefError

if TYPE_CHECKING:
    from sympy import Expr

    from symnef.lowdegree.model import Model
    from symnef.render.cell_math import Digits
    from symnef.render.content import Cell

_model = options.together(click.argument("name", metavar="MODEL"), options.family, options.subs)
_entrywise = click.option(
    "--entrywise-degree", metavar="D", type=int, help="The highest degree in any one observation."
)


def _load(
    name: str, family_names: tuple[str, ...], variance: str | None, subs: dict[str, str]
) -> Model:
    from symnef.lowdegree.model import Model

    return Model.load(name, family=options.one_family(family_names, variance), subs=subs)


def _formatter(digits: int | None) -> Callable[[Expr], Expr | Digits]:
    """Shows an exact value as it is, or to certified digits."""
    from symnef.exact.digits import digits_of

    return lambda value: value if digits is None else _decimal(digits_of(value, digits))


def _decimal(text: str) -> Expr | Digits:
    from sympy import oo

    from symnef.render.cell_math import Digits

    return oo if text == "oo" else Digits(text)


@click.command()
@click.argument("name", required=False)
@output.options
def models(name: str | None, destination: output.Destination) -> None:
    """List the built-in models, or print the file of one, to copy and change.

    \b
    Example: symnef models sbm -o mine.toml
    """
    from symnef.models.model_files import built_ins
    from symnef.render.sheet import Column, Sheet
    from symnef.runtime.file_access import read_text, replacing
    from symnef.runtime.names import lookup

    texts = {key: read_text(path) for key, path in built_ins().items()}
    if name is None:
        rows = [[key, text.splitlines()[0].removeprefix("# ")] for key, text in texts.items()]
        payload = {"models": [{"name": key, "description": about} for key, about in rows]}
        destination.write(Sheet([Column("name"), Column("model", wrap=80)], rows, payload))
        return
    text = lookup("built-in model", name, texts)
    if destination.format == "json":
        destination.write(Sheet.of_values([], {"name": name, "toml": text}))
    elif destination.format != "text":
        raise SymnefError(f"a model is a TOML file, so it has no form in {destination.format}")
    elif destination.path is None:
        click.echo(text, nl=False)
    else:
        with replacing(destination.path) as stream:
            stream.write(text.encode())


@click.command()
@_model
@click.option("--degree", metavar="D", type=int, help="The total degree; shows each part too.")
@_entrywise
@click.option("--by-shape", is_flag=True, help="Show what each subgraph adds, up to that degree.")
@click.option(
    "--coordinate-degree",
    metavar="D",
    type=int,
    help="Functions of at most D observations; shows each part too.",
)
@click.option("--limit", is_flag=True, help="Let n tend to infinity at that degree.")
@click.option("--bounds", is_flag=True, help="Show the bounds of Theorem 2.3 too.")
@options.digits
@output.options
def norm(
    name: str,
    family_names: tuple[str, ...],
    variance: str | None,
    subs: dict[str, str],
    degree: int | None,
    entrywise_degree: int | None,
    by_shape: bool,
    coordinate_degree: int | None,
    limit: bool,
    bounds: bool,
    digits: int | None,
    destination: output.Destination,
) -> None:
    """The squared norm of a model's low-degree likelihood ratio; untruncated if no degree is given.

    MODEL is a built-in name (see `symnef models`) or a TOML file.

    \b
    Example: symnef norm sbm --degree 4
             symnef norm dense-subgraph --degree 3 --by-shape
             symnef norm wigner --family sech --coordinate-degree 3 --limit
             symnef norm wigner --family sech --entrywise-degree 3 \\
                 --set n=1000 --set lambda=4/5 --digits 10
    """
    from sympy import oo

    from symnef.cli import shape_sheets
    from symnef.exact.digits import require_numbers
    from symnef.lowdegree.answers import Degrees
    from symnef.lowdegree.conditions import stated
    from symnef.lowdegree.large_size import for_large_size
    from symnef.lowdegree.shapes.terms import shape_terms
    from symnef.render.relations import holds_if
    from symnef.render.sheet import Sheet

    model, shown = _load(name, family_names, variance, subs), _formatter(digits)
    is_graded = Degrees(degree, entrywise_degree, coordinate_degree).graded() is not None
    caps = {"entrywise_degree": entrywise_degree, "coordinate_degree": coordinate_degree}
    if bounds and (set(caps.values()) != {None} or (limit and not is_graded)):
        raise SymnefError(
            "--bounds goes with --degree and no other degree, "
            "or with the untruncated norm at a fixed n"
        )
    if by_shape and (degree is None or set(caps.values()) != {None}):
        raise SymnefError("--by-shape needs a total degree and no other: give --degree D alone")
    if not limit:
        require_numbers(digits, model)
    large, payload, rows, notes, ends = for_large_size(model) if limit else None, {}, [], [], {}
    shapes = shape_terms(model, degree or 0, large) if by_shape else None
    if bounds:
        found = model.bounds(degree=degree, digits=None if limit else digits)._asdict()
        for side, end in found.items():
            if end is not None and large:
                ends[side] = shown(large.limit(end))
            else:
                ends[side] = _decimal(end) if isinstance(end, str) else end
    conditions = stated(large.assumed, model.domain) if large else []
    if is_graded or limit or digits is None:
        answer = model.answer(degree=degree, limit=limit, **caps)
        total, parts, terms = shown(answer.squared_norm), answer.parts, answer.leading_terms
        conditions = [*answer.conditions, *conditions]
        if parts and terms:
            payload["leading_terms"] = terms
            growing = (d for d, part in enumerate(parts) if part is oo and terms[d] is not oo)
            notes += [(f"part {d} grows as ", terms[d]) for d in growing]
            vanishing = (d for d, part in enumerate(parts) if part == 0 and terms[d] != 0)
            notes += [(f"part {d} vanishes as ", terms[d]) for d in vanishing]
        if parts:
            payload["by_degree"] = list(map(shown, parts))
            rows = [(f"part {d}", part) for d, part in enumerate(payload["by_degree"])]
    else:
        total = _decimal(model.squared_norm_digits(digits, entrywise_degree=entrywise_degree))
    rows.append(("squared norm", total))
    rows += [(f"{side} bound", end) for side, end in ends.items() if end is not None]
    payload = {"squared_norm": total, **payload, **{f"{s}_bound": end for s, end in ends.items()}}
    if conditions := list(dict.fromkeys(conditions)):
        payload["conditions"] = conditions
        notes += holds_if(conditions)
    caption = ("In the limit of large ", large.n, ":") if large else None
    sheet = Sheet.of_values(rows, payload, caption, notes)
    if shapes is not None:
        sheet = shape_sheets.with_shapes(sheet, model, shapes, shown)
    destination.write(sheet)


@click.command()
@_model
@_entrywise
@options.digits
@output.options
def threshold(
    name: str,
    family_names: tuple[str, ...],
    variance: str | None,
    subs: dict[str, str],
    entrywise_degree: int | None,
    digits: int | None,
    destination: output.Destination,
) -> None:
    """Where a model's low-degree norm diverges: at snr = 1.

    \b
    Example: symnef threshold sbm --set k=3
             symnef threshold wishart --set N=gamma*n
             symnef threshold wigner --family sech --entrywise-degree 3
    """
    from sympy import And, Or, Symbol, false, true

    from symnef.exact.digits import require_numbers
    from symnef.render.cell_math import Math, plain
    from symnef.render.relations import holds_if, in_words
    from symnef.render.sheet import Sheet

    model, formatted = _load(name, family_names, variance, subs), _formatter(digits)
    found = model.threshold(entrywise_degree=entrywise_degree)
    require_numbers(digits, *(found.solutions or [found.snr]))

    def shown(value: Expr | None) -> Cell:
        return value if value is None or value.free_symbols else formatted(value)

    snr, solutions, limit = shown(found.snr), list(map(shown, found.solutions)), shown(found.limit)
    grow = "tend to infinity in proportion" if found.growing[1:] else "tends to infinity"
    growing = [x for symbol in found.growing for x in (" and ", symbol)][1:]
    order, ratio = (*growing, f" {grow}, and then the total degree"), Symbol("snr")
    below, above, positive = (
        Math(f"snr {x}", rf"\mathit{{snr}} {x}") for x in ("< 1", "> 1", "> 0")
    )
    rows: list[tuple[Cell, Cell]] = [(ratio, snr)]
    for x, case in zip(solutions, found.admissible, strict=True):
        value = x if case is true else (x, " if ", in_words(And.make_args(case)))
        rows.append(((ratio, " is 1 at ", found.symbol), value))
    notes: list[Cell] = [("As ", order, ", the norm stays bounded exactly if ", below, ".")]
    if (needs := found.needs_entrywise_degree) is not false:
        order += (", at any fixed entrywise degree",)
        bounded = "As ", order, ", the norm stays bounded if ", below
        cases = () if needs is true else Or.make_args(needs)
        words = [x for c in sorted(cases, key=str) for x in (" or ", c.lhs, " is at most ", c.rhs)]
        notes = [
            (bounded, "; at a high one it diverges if ", above, "."),
            (
                "With no entrywise degree, single observations make it diverge at any ",
                positive,
                (" if ", *words[1:], ".") if words else ".",
            ),
        ]
    if limit is not None:
        notes.append(("Its square then tends to ", shown(found.limit_in_snr)))
    payload = {"snr": snr, "symbol": found.symbol, "solutions": solutions, "limit": limit}
    payload |= {"limit_in_snr": shown(found.limit_in_snr)}
    payload |= {"order_of_limits": plain(order), "needs_entrywise_degree": str(needs)}
    payload["admissible"] = [str(x) if x is true else x for x in found.admissible]
    if found.conditions:
        payload["conditions"] = list(found.conditions)
        notes += holds_if(found.conditions)
    destination.write(Sheet.of_values(rows, payload, notes=notes))


COMMANDS = [models, norm, threshold]
