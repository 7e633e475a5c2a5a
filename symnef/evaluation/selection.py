"""What `--family`, `--variance` and `--set` select, for every command and function."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from sympy import Expr, Symbol

from symnef.evaluation.formulas import Formula
from symnef.families.family import MEAN
from symnef.families.general import NEF
from symnef.language.settings import Setting, Subs, Values, setting_of, settings_of
from symnef.language.vocabulary import parse_name
from symnef.runtime.errors import SymnefError
from symnef.runtime.names import suggestion


@dataclass(frozen=True)
class Selection:
    """The settings to run, the values of `--set`, and the default families that they exclude."""

    settings: tuple[Setting, ...]
    values: Values
    skipped: Mapping[str, str]


def read_formulas(subs: Subs | None) -> dict[str, Formula]:
    """`subs` by name, parsed but not yet evaluated."""
    if subs is not None and not isinstance(subs, Mapping):
        raise SymnefError("subs must be a dict, such as {'mu': 1}")
    formulas: dict[str, Formula] = {}
    for key, given in (subs or {}).items():
        name = key.name if isinstance(key, Symbol) else parse_name(str(key))
        formula = given if isinstance(given, Formula) else Formula(given, name=name)
        first = formulas.setdefault(name, formula)
        if first is not formula and (one := first.at({})) != (other := formula.at({})):
            raise SymnefError(f"{name} is set twice, to {one} and to {other}")
    return formulas


def read_values(subs: Subs | None) -> dict[str, Expr]:
    """`subs` as exact values by name. Text is parsed, and one value may use another's name."""
    formulas, values = read_formulas(subs), {}
    # A symbol of the same name only restates it, perhaps with assumptions.
    uses = {
        name: set() if getattr(formula.symbol, "name", "") == name else formula.names & {*formulas}
        for name, formula in formulas.items()
    }
    try:
        for name in TopologicalSorter(uses).static_order():
            values[name] = formulas[name].at(values)
            if values[name].is_extended_real is False:
                raise SymnefError(f"{name} must be real, but is {values[name]}")
    except CycleError as error:
        raise SymnefError(f"the value of {error.args[1][0]} refers to itself") from None
    return {name: values[name] for name in formulas}


def variance_setting(text: str) -> Setting:
    """The setting for `--variance`."""
    V = Formula(text).at({})
    if MEAN not in V.free_symbols and not all(V.diff(s, 2) == 0 for s in V.free_symbols):
        raise SymnefError(f"--variance is a polynomial in mu, but {V} has no mu; write it in mu")
    return setting_of(NEF(V, MEAN))


def require_used(subs: Subs | None, known: Collection[str]) -> None:
    """Refuse a name of `subs` that is neither in `known` nor used by the value of one that is."""
    raw = read_formulas(subs)
    used = set(known).union(*(formula.names - {name} for name, formula in raw.items()))
    for name in raw:
        if name not in used:
            advice = suggestion(name, sorted(known)) if known else "Leave it out."
            raise SymnefError(f"nothing here uses the name '{name}' that is set. {advice}")


def select(families: object, subs: Subs | None, other_names: Collection[str] = ()) -> Selection:
    """`settings_of(families)`, with `subs` put in.

    `other_names` are the names that the job uses beside the families' own.
    """
    settings, values = settings_of(families), read_values(subs)
    require_used(subs, set(other_names).union(*(setting.names for setting in settings)))
    chosen, skipped = [], {}
    for setting in settings:
        try:
            chosen.append(setting.with_values(values))
        except SymnefError as error:
            if families is not None:
                raise
            skipped[setting.name] = str(error).removeprefix(f"{setting.name}: ")
    if not chosen:
        raise SymnefError(f"the values fit no family: {next(iter(skipped.values()))}")
    return Selection(tuple(chosen), values, skipped)
