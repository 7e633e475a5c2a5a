"""A family at its mean, under the name that `--family` gives it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from sympy import Basic, Symbol, postorder_traversal

from symnef.exact.guards import can_grow, evaluated
from symnef.exact.powers import replaced
from symnef.families.basic import TABLE_1, Binomial, Gamma, NegativeBinomial
from symnef.families.family import MEAN, Affine, Family
from symnef.families.general import NEF, Morris
from symnef.runtime.errors import SymnefError
from symnef.runtime.names import lookup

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
