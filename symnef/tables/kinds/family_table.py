"""Table 1: what each family is."""

from collections.abc import Callable, Collection

from sympy import Basic, Expr, Id, ImageSet, Interval, Mul, Pow, Range, S, Symbol

from symnef.evaluation.selection import select
from symnef.families.family import MEAN, Family
from symnef.language.settings import Setting
from symnef.models.arguments import FamilyChoices, Subs
from symnef.render.cell_math import Listing, Math
from symnef.render.sheet import Cell, Column, Layout, Sheet
from symnef.runtime.errors import SymnefError
from symnef.tables.kind import Kind, Y, require_free

_THETA = Symbol("theta")
_DOTS = Math("...", r"\dots")
_OVER_ROOT_PI = S.Pi**-S.Half

_FACTS: dict[str, Callable[[Family, Expr], Basic]] = {
    "support": lambda family, _: family.support,
    "mean_domain": lambda family, _: family.mean_domain,
    "variance": lambda family, mean: family.variance(mean),
    "v2": lambda family, mean: family.v2_at(mean),
    "density": lambda family, mean: family.density(Y, mean),
    "psi": lambda family, mean: family.psi(_THETA, mean).doit(),
}
_TITLES = {
    "family": "family",
    "support": "support",
    "mean_domain": "means",
    "variance": Math("V(mu)", r"V(\mu)"),
    "v2": Math("v2", "v_2"),
    "density": "density",
}
# A page has room for the paper's own columns.
_ON_A_PAGE = ["family", "density", "support", "variance"]


def _record(setting: Setting, notes: list[str]) -> dict[str, Cell]:
    require_free(setting, Y, _THETA)
    record = {"family": setting.name, "mean": setting.mean}
    for key, fact in _FACTS.items():
        try:
            record[key] = fact(setting.family, setting.mean)
        except SymnefError as error:
            record[key] = None
            notes.append(f"{setting.name}: no {key.replace('_', ' ')}, since {error}.")
    return record


def _shown(value: Cell) -> Cell:
    """Sets, and the Gaussian's 1/sqrt(2 pi V), as they are written by hand."""
    point, counts = (value.lamda, value.base_set) if isinstance(value, ImageSet) else (Id, value)
    if counts == S.Naturals0:
        return Listing([*map(point, range(3)), _DOTS], "{}")
    if isinstance(counts, Range):
        if (last := counts.stop - 1) in (1, 2):
            return Listing(list(map(point, counts)), "{}")
        return Listing([*map(point, range(1 if point is Id else 2)), _DOTS, point(last)], "{}")
    if isinstance(value, Interval):
        return Listing([value.start, value.end], "()")
    if isinstance(value, Mul) and _OVER_ROOT_PI in value.args and value.has(Y):
        constant, rest = value.as_independent(Y)
        roots = [f for f in constant.args if isinstance(f, Pow) and f.exp == -S.Half]
        if (constant / Mul(*roots)).is_positive:
            return Mul(Pow(constant**-2, -S.Half, evaluate=False), rest, evaluate=False)
    return value


def build(family: FamilyChoices | None, _order: int, subs: Subs | None) -> Sheet:
    selection = select(family, subs)
    notes = [f"{name} is skipped: {reason}." for name, reason in selection.skipped.items()]
    records = [_record(setting, notes) for setting in selection.settings]

    def layout(keys: Collection[str]) -> Layout:
        rows = [[_shown(record[key]) for key in keys] for record in records]
        return [Column(_TITLES[key]) for key in keys], rows

    means = {setting.mean for setting in selection.settings}
    mean = (MEAN, " = ", *means) if len(means) == 1 and MEAN not in means else MEAN
    everything = list(map(Column, records[0])), [list(record.values()) for record in records]
    return Sheet(
        *layout(_TITLES),
        {"rows": records, **({"notes": notes} if notes else {})},
        ("Natural exponential families at the mean ", mean, ", with densities in ", Y, "."),
        notes,
        layouts={"latex": layout(_ON_A_PAGE), "csv": everything},
    )


KINDS = [Kind("families", "Table 1: densities, supports and variance functions", build)]
