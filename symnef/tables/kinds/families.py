"""Table 1: what each family is."""

from collections.abc import Callable
from typing import Any

from sympy import Interval, Range, S, Symbol

from symnef.families.family import MEAN
from symnef.language.settings import Setting, select
from symnef.render.formulas import Listing, Math
from symnef.render.sheet import Cell, Column, Sheet
from symnef.runtime.errors import SymnefError
from symnef.tables.kind import Kind, Y, require_free

_THETA = Symbol("theta")

# The key in JSON, the name in the table, and the value.
_FACTS: list[tuple[str, Cell, Callable[[Any, Any], Any]]] = [
    ("density", "density", lambda family, mean: family.density(Y, mean)),
    ("support", "support", lambda family, _: family.support),
    ("mean_domain", "means", lambda family, _: family.mean_domain),
    ("variance", Math("V(mu)", r"V(\mu)"), lambda family, mean: family.variance(mean)),
    ("v2", Math("v2", "v_2"), lambda family, mean: family.v2_at(mean)),
    ("psi", Math("psi(theta)", r"\psi(\theta)"), lambda family, mean: family.psi(_THETA, mean)),
]


def _record(setting: Setting, notes: list[str]) -> dict[str, Any]:
    require_free(setting, Y, _THETA)
    record, reasons = {"family": setting.name, "mean": setting.mean}, []
    for key, _, fact in _FACTS:
        try:
            record[key] = fact(setting.family, setting.mean)
        except SymnefError as error:
            record[key] = None
            reasons.append(f"{setting.name}: no {key.replace('_', ' ')}, since {error}.")
    notes += reasons
    return record


def _shown(value: Any) -> Cell:
    """Sets as they are written by hand."""
    if value == S.Naturals0:
        return Math("{0, 1, 2, ...}", r"\{0, 1, 2, \dots\}")
    if isinstance(value, Range):
        last = value.stop - 1
        return Listing([0, 1] if last == 1 else [0, Math("...", r"\dots"), last], "{}")
    if isinstance(value, Interval):
        return Listing([value.start, value.end], "()")
    return value


def build(family: Any, _order: int, subs: Any) -> Sheet:
    selection = select(family, subs)
    notes = [f"{name} is skipped: {reason}." for name, reason in selection.skipped.items()]
    records = [_record(setting, notes) for setting in selection.settings]
    facts = [[_shown(record[key]) for key, _, _ in _FACTS] for record in records]
    names = [record["family"] for record in records]
    # A density needs most of a line, so on a page each family is a block of rows.
    blocks = [
        [None if n else name, title, value]
        for name, values in zip(names, facts, strict=True)
        for n, ((_, title, _), value) in enumerate(zip(_FACTS, values, strict=True))
    ]
    keys = ["family", *(key for key, _, _ in _FACTS)]
    means = {setting.mean for setting in selection.settings}
    mean = (MEAN, " = ", *means) if len(means) == 1 and MEAN not in means else MEAN
    return Sheet(
        [Column("family"), Column("quantity"), Column("value")],
        blocks,
        {"rows": records, **({"notes": notes} if notes else {})},
        ("Natural exponential families, each at the mean ", mean, " and in the variable ", Y, "."),
        notes,
        layouts={"csv": (list(map(Column, keys)), [[r[key] for key in keys] for r in records])},
    )


KINDS = [Kind("families", "Table 1: densities, supports and variance functions", build)]
