"""`symnef models`, `symnef norm` and `symnef threshold`."""

from collections.abc import Callable
from typing import Any

import click

from symnef.cli import options, output
from symnef.runtime.errors import SymnefError

_model = options.together(click.argument("name", metavar="MODEL"), options.family, options.subs)
_entrywise = click.option(
    "--entrywise-degree", metavar="D", type=int, help="The highest degree in any one observation."
)


def _load(name: str, family_names: tuple[str, ...], variance: str | None, subs: Any) -> Any:
    from symnef.lowdegree.model import Model

    return Model.load(name, family=options.one_family(family_names, variance), subs=subs)


def _formatter(digits: int | None) -> Callable[[Any], Any]:
    """Shows an exact value as it is, or to certified digits."""
    from symnef.exact.digits import digits_of

    return lambda value: value if digits is None else _decimal(digits_of(value, digits))


def _decimal(text: str) -> Any:
    from sympy import oo

    from symnef.render.formulas import Digits

    return oo if text == "oo" else Digits(text)


@click.command()
@click.argument("name", required=False)
@output.options
def models(name: str | None, destination: output.Destination) -> None:
    """List the built-in models, or print the file of one, to copy and change.

    \b
    Example: symnef models sbm -o mine.toml
    """
    from symnef.lowdegree.files import built_ins
    from symnef.render.sheet import Column, Sheet
    from symnef.runtime.files import read_text, replacing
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
@click.option("--limit", is_flag=True, help="Let n tend to infinity at that degree.")
@click.option("--bounds", is_flag=True, help="Show the bounds of Theorem 2.3 too.")
@options.digits
@output.options
def norm(
    degree: int | None,
    entrywise_degree: int | None,
    limit: bool,
    bounds: bool,
    digits: int | None,
    destination: output.Destination,
    **source: Any,
) -> None:
    """The squared norm of a model's low-degree likelihood ratio; untruncated if no degree is given.

    MODEL is a built-in name (see `symnef models`) or a TOML file.

    \b
    Example: symnef norm sbm --degree 4
             symnef norm wigner --family sech --entrywise-degree 3 \\
                 --set n=1000 --set lambda=4/5 --digits 10
    """
    from sympy import oo

    from symnef.exact.digits import require_numbers
    from symnef.lowdegree.asymptotics import leading_term, limit_of, size_symbol
    from symnef.lowdegree.model import is_total
    from symnef.lowdegree.norms import add_up
    from symnef.render.sheet import Sheet

    model, shown, is_graded = (
        _load(**source),
        _formatter(digits),
        is_total(degree, entrywise_degree),
    )
    if bounds and not is_graded and (limit or entrywise_degree is not None):
        raise SymnefError("--bounds goes with --degree, or with the untruncated norm at a fixed n")
    if not limit:
        require_numbers(digits, model)
    n, payload, rows, notes, ends = size_symbol(model) if limit else None, {}, [], [], {}
    if bounds:
        found = model.bounds(degree=degree, digits=None if limit else digits)._asdict()
        for side, end in found.items():
            if end is not None and limit:
                ends[side] = shown(limit_of(end, n))
            else:
                ends[side] = _decimal(end) if isinstance(end, str) else end
    if is_graded:
        parts = model.norm_by_degree(degree)
        if limit:
            terms = payload["leading_terms"] = [leading_term(part, n) for part in parts]
            parts = [limit_of(term, n) for term in terms]
            growing = (d for d, part in enumerate(parts) if part is oo and terms[d] is not oo)
            notes = [(f"part {d} grows as ", terms[d]) for d in growing]
        total, payload["by_degree"] = shown(add_up(parts)), list(map(shown, parts))
        rows = [(f"part {d}", part) for d, part in enumerate(payload["by_degree"])]
    elif limit:
        total = shown(model.limit(entrywise_degree=entrywise_degree))
    elif digits is None:
        total = model.squared_norm(entrywise_degree=entrywise_degree)
    else:
        total = _decimal(model.squared_norm_digits(digits, entrywise_degree=entrywise_degree))
    rows.append(("squared norm", total))
    rows += [(f"{side} bound", end) for side, end in ends.items() if end is not None]
    payload = {"squared_norm": total, **payload, **{f"{s}_bound": end for s, end in ends.items()}}
    caption = ("In the limit of large ", n, ":") if limit else None
    destination.write(Sheet.of_values(rows, payload, caption, notes))


@click.command()
@_model
@_entrywise
@options.digits
@output.options
def threshold(
    entrywise_degree: int | None, digits: int | None, destination: output.Destination, **source: Any
) -> None:
    """Where a model's low-degree norm diverges: at snr = 1.

    \b
    Example: symnef threshold sbm --set k=3
             symnef threshold wigner --family sech --entrywise-degree 3
    """
    from sympy import false, true

    from symnef.exact.digits import require_numbers
    from symnef.lowdegree.asymptotics import size_symbol
    from symnef.render.sheet import Sheet

    model, formatted = _load(**source), _formatter(digits)
    found = model.threshold(entrywise_degree=entrywise_degree)
    require_numbers(digits, *(found.solutions or [found.snr]))

    def shown(value: Any) -> Any:
        return value if value is None or value.free_symbols else formatted(value)

    snr, solutions, limit = shown(found.snr), list(map(shown, found.solutions)), shown(found.limit)
    order = f"{size_symbol(model)} tends to infinity, and then the total degree"
    rows = [("snr", snr), *((("snr is 1 at ", found.symbol), x) for x in solutions)]
    notes: list[Any] = [f"As {order}, the norm stays bounded exactly if snr < 1."]
    if (needs := found.needs_entrywise_degree) is not false:
        order += ", at any fixed entrywise degree"
        notes = [
            f"As {order}, the norm stays bounded if snr < 1; at a high one it diverges if snr > 1.",
            (
                "With no entrywise degree, single observations make it diverge at any snr > 0",
                "." if needs is true else (" if ", needs.lhs, " is at most ", needs.rhs, "."),
            ),
        ]
    if limit is not None:
        notes.append(("Its square then tends to ", limit))
    payload = {"snr": snr, "symbol": found.symbol, "solutions": solutions, "limit": limit}
    payload |= {"order_of_limits": order, "needs_entrywise_degree": str(needs)}
    destination.write(Sheet.of_values(rows, payload, notes=notes))


COMMANDS = [models, norm, threshold]
