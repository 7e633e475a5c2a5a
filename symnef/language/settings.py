"""What `--family`, `--variance` and `--set` mean, for every command and function."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

from sympy import Basic, Symbol, postorder_traversal

from symnef.exact.inputs import exact
from symnef.exact.powers import replaced
from symnef.families.affine import Affine
from symnef.families.basic import TABLE_1, Binomial, Gamma, NegativeBinomial
from symnef.families.family import MEAN, Family
from symnef.families.general import NEF, Morris
from symnef.language.guards import can_grow, evaluated
from symnef.language.values import parse_name, parse_value
from symnef.runtime.errors import SymnefError
from symnef.runtime.names import lookup, suggestion

Values = Mapping[str, Any]

_NU = Symbol("nu")


@dataclass(frozen=True)
class Setting:
    """A family under the name that results carry, at its null mean."""

    name: str
    family: Family
    mean: Any = MEAN

    @property
    def names(self) -> set[str]:
        """The names that `--set` can give a value."""
        return names_in(self.family, self.mean) | {MEAN.name}

    def with_values(self, values: Values) -> Setting:
        """This setting with the values put in; refused if one of them does not fit."""
        if self.mean == _NU and MEAN.name in values:  # chi-squared: the mean is nu
            if values.get(_NU.name, values[MEAN.name]) != values[MEAN.name]:
                raise SymnefError("the mean of chi-squared is nu; set nu or mu, not both")
            values = {**values, _NU.name: values[MEAN.name]}
        try:
            family, mean = substitute(self.family, values), substitute(self.mean, values)
            # Symbols are real, and parameters positive: binomial has no mean 2 m.
            positive = family.args if isinstance(family, TABLE_1) else ()
            signed = {
                symbol.name: Symbol(symbol.name, real=True, positive=symbol in positive or None)
                for symbol in family.free_symbols | mean.free_symbols
                if symbol == Symbol(symbol.name)
            }
            if not all(part.is_Atom for part in (*family.args, mean)) or mean in family.args:
                substitute(family, signed).require_mean(substitute(mean, signed))
            return Setting(self.name, family, family.require_mean(mean))
        except SymnefError as error:
            raise SymnefError(f"{self.name}: {error}") from None


@dataclass(frozen=True)
class Selection:
    """The settings to run, the values of `--set`, and the default families that they exclude."""

    settings: tuple[Setting, ...]
    values: Values
    skipped: Mapping[str, str]


DEFAULTS = tuple(Setting(kind.name, kind()) for kind in TABLE_1)
NAMED = {
    setting.name: setting
    for setting in (
        *DEFAULTS,
        Setting("morris", Morris()),
        Setting("bernoulli", Binomial(1)),
        Setting("geometric", NegativeBinomial(1)),
        Setting("exponential", Gamma(1)),
        Setting("chi-squared", Gamma(_NU / 2), _NU),
    )
}


def names_in(*expressions: Any) -> set[str]:
    """The names of the free symbols."""
    return {symbol.name for expression in expressions for symbol in expression.free_symbols}


def substitute(expression: Any, values: Values) -> Any:
    """The expression with each value put in for the free symbols of that name."""
    pairs = {s: values[s.name] for s in expression.free_symbols if s.name in values}
    if not pairs:
        return expression

    def put_in(node: Any) -> Any:
        return replaced(node, lambda part: part.subs(pairs, simultaneous=True))

    # Inner parts first, so that 2^n is refused before anything is built on it.
    for node in postorder_traversal(expression):
        if can_grow(node) and node.has_free(*pairs):
            evaluated(node.func, *(put_in(part) for part in node.args))
    return put_in(expression)


def read_values(subs: Mapping[Any, Any] | None) -> dict[str, Any]:
    """`subs` as exact values by name. Text is parsed, and one value may use another's name."""
    if subs is not None and not isinstance(subs, Mapping):
        raise SymnefError("subs must be a dict, such as {'mu': 1}")
    values: dict[str, Any] = {}
    for key, given in (subs or {}).items():
        name = key.name if isinstance(key, Symbol) else parse_name(str(key))
        value = parse_value(given) if isinstance(given, str) else exact(given, name)
        if value.is_extended_real is False:
            raise SymnefError(f"{name} must be real, but is {value}")
        if values.setdefault(name, value) != value:
            raise SymnefError(f"{name} is set twice, to {values[name]} and to {value}")
    # A symbol of the same name only restates it, perhaps with assumptions.
    uses = {
        name: set() if value.is_Symbol and value.name == name else names_in(value) & set(values)
        for name, value in values.items()
    }
    try:
        for name in TopologicalSorter(uses).static_order():
            values[name] = exact(substitute(values[name], values), name)
    except CycleError as error:
        raise SymnefError(f"the value of {error.args[1][0]} refers to itself") from None
    return values


def setting_of(family: Any) -> Setting:
    """The setting for a family's name or for a `Family`."""
    if isinstance(family, Setting):
        return family
    if isinstance(family, Family):
        if MEAN.name in names_in(family):
            raise SymnefError(f"mu is the mean here, but also a parameter of {family}; rename that")
        if isinstance(family, NEF):
            return Setting(f"V = {family.variance(MEAN)}".replace("**", "^"), family)
        return Setting(str(family) if isinstance(family, Affine) else family.name, family)
    if isinstance(family, str):
        return lookup("family", family, NAMED)
    raise SymnefError(f"a family is a name or an object such as Poisson(), but is {family!r}")


def variance_setting(text: str) -> Setting:
    """The setting for `--variance`."""
    V = parse_value(text)
    if MEAN not in V.free_symbols and not all(V.diff(s, 2) == 0 for s in V.free_symbols):
        raise SymnefError(f"--variance is a polynomial in mu, but {V} has no mu; write it in mu")
    return setting_of(NEF(V, MEAN))


def listed(given: Any) -> list[Any]:
    """One thing, several or None, as a list."""
    several = isinstance(given, Iterable) and not isinstance(given, str | bytes | Basic)
    return [] if given is None else list(given) if several else [given]


def settings_of(families: Any) -> tuple[Setting, ...]:
    """The settings for one family, several, or None for the six of Table 1; no two share a name."""
    if families is None:
        return DEFAULTS
    if not (settings := list(dict.fromkeys(map(setting_of, listed(families))))):
        raise SymnefError("the list of families is empty; pass None for the six of Table 1")
    counts = Counter(setting.name for setting in settings)
    return tuple(replace(s, name=str(s.family)) if counts[s.name] > 1 else s for s in settings)


def require_used(subs: Mapping[Any, Any] | None, known: Collection[str]) -> None:
    """Refuse a name of `subs` that is neither in `known` nor used by the value of one that is."""
    raw = {}
    for key, given in (subs or {}).items():
        raw |= read_values({key: given})
    used = set(known).union(*(names_in(value) - {name} for name, value in raw.items()))
    for name in raw:
        if name not in used:
            advice = suggestion(name, sorted(known)) if known else "Leave it out."
            raise SymnefError(f"nothing here uses the name '{name}' that is set. {advice}")


def select(
    families: Any, subs: Mapping[Any, Any] | None, other_names: Collection[str] = ()
) -> Selection:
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
