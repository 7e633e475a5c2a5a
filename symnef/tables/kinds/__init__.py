"""The kinds of table. A module here lists its kinds in `KINDS`, and is found by itself."""

from dataclasses import replace
from functools import cache
from inspect import signature

from symnef.models.arguments import FamilyChoices, Subs
from symnef.runtime.discovery import listed_in
from symnef.runtime.errors import SymnefError
from symnef.runtime.limits import MAX_DIGITS, whole_number
from symnef.runtime.names import lookup
from symnef.tables.kind import Kind
from symnef.tables.python_table import Table


@cache
def kinds() -> dict[str, Kind]:
    """Every kind, by name."""
    return {kind.name: kind for kind in listed_in(__name__, "KINDS")}


def find_kind(name: str) -> Kind:
    """The kind that a user named, with or without its hyphen."""
    joined = {key.replace("-", ""): kind for key, kind in kinds().items()}
    return joined.get(str(name).lower()) or lookup("kind of table", name, kinds())


def table(
    kind: str,
    family: FamilyChoices | None = None,
    *,
    order: int = 12,
    subs: Subs | None = None,
    **options: object,
) -> Table:
    """A table of p, tau, p-hat, tau-hat, c, moments, families, an expansion or a norm.

    The options are those of the command: `centered`, `short`, `bounds` and `digits`. An
    expansion takes `expression`, and a norm takes `model`.

    >>> from symnef import HyperbolicSecant
    >>> table("tau", HyperbolicSecant(1), order=5, subs={"mu": 0})
    Translation polynomials ...
    5  y**5 - 20*y**3 + 24*y
    >>> table("expansion", "poisson", expression="y^2").rows[1]
    {'k': 1, 'value': 2*mu + 1}
    """
    chosen = find_kind(kind)
    given = {name: v for name, v in options.items() if v is not None and v is not False}
    for name in given.keys() - signature(chosen.build).parameters.keys():
        takers = [k.name for k in kinds().values() if name in signature(k.build).parameters]
        advice = f"it is for {', '.join(takers)}" if takers else "leave it out"
        raise SymnefError(f"the table {chosen.name} has no option '{name}'; {advice}")
    if chosen.argument and chosen.argument not in given:
        raise SymnefError(f"give the {chosen.argument}: this table lists {chosen.summary}")
    if "digits" in given:
        given["digits"] = whole_number(given["digits"], "digits", least=1, most=MAX_DIGITS)
    sheet = chosen.build(family, whole_number(order, "the order"), subs, **given)
    return Table(replace(sheet, payload={"kind": chosen.name, **sheet.payload}))
