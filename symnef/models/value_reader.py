"""The values of a model file, with what is set put in."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter
from typing import TypeGuard

from sympy import Add, Expr, Integer, Symbol

from symnef.evaluation.formulas import Formula
from symnef.evaluation.selection import read_formulas, read_values, require_used
from symnef.exact.inputs import exact
from symnef.exact.signs import as_rational, is_positive, is_zero
from symnef.language.settings import NAMED
from symnef.language.vocabulary import parse_name
from symnef.models.arguments import Subs
from symnef.models.model_files import place
from symnef.models.spiked import Spiked
from symnef.runtime.errors import SymnefError, UndecidedError
from symnef.runtime.names import suggestion

_PARAMETERS = set().union(*(setting.names for setting in NAMED.values())) - {"mu"}


class ValueReader:
    """Reads values with `subs` and a file's defaults put in, and notes the names that it met."""

    def __init__(self, subs: Subs | None, defaults: object) -> None:
        self._subs = read_formulas(subs)
        self._equations: list[tuple[Expr, str]] = []
        with place("set"):
            self._defaults = _formulas(defaults)
        self.lines = {f"set.{key}": x.given for key, x in (self._defaults | self._subs).items()}
        self.values = read_values(self._defaults | self._subs)
        self.names: set[str] = set()
        self._known: dict[str, Expr] = {}
        self._local: dict[str, Expr] = {}
        self._local_names: set[str] = set()
        self._hidden: set[str] = set()

    @property
    def in_force(self) -> dict[str, Expr]:
        """The value of each name, here."""
        return self.values | self._local

    @contextmanager
    def within(self, table: object, name: str) -> Iterator[None]:
        """With a block's own `set` in force. In its value, a name means what it does outside."""
        with place(name):
            formulas = _formulas(table)
            uses = {key: x.names & formulas.keys() - {key} for key, x in formulas.items()}
            try:
                order = list(TopologicalSorter(uses).static_order())
            except CycleError as error:
                raise SymnefError(f"the value of {error.args[1][0]} refers to itself") from None
            outside = set(self.names)
            for key in order:
                self._local[key] = real(self.formula(formulas[key].given).at(self.in_force))
            self.names, self._local_names = outside, set()
        self._known = {}
        yield
        for key in reversed(order):
            if key in self._local_names:
                self._local_names |= uses[key]
                self.names |= formulas[key].names - uses[key]
            elif key not in _PARAMETERS:
                raise SymnefError(f"{name}: the block does not use the name '{key}'")
        self._hidden |= self._local_names
        self._known, self._local, self._local_names = {}, {}, set()

    def finish(self) -> frozenset[str]:
        """The names that can be set. Refuses one that is set and that nothing uses."""
        for name, value in self._defaults.items():
            self.names |= value.names if name in self.names else set()
        used = self.names.union(*(x.names for x in self._subs.values()))
        for name in sorted(self._subs.keys() & self._hidden - used):
            raise SymnefError(f"{name} is fixed by a block's own set; move it to the table [set]")
        require_used(self._subs, self.names)
        for name in set(self._defaults) - self.names - _PARAMETERS:
            advice = suggestion(name, sorted(self.names)) if self.names else "Leave it out."
            raise SymnefError(f"set: the model does not use the name '{name}'. {advice}")
        return frozenset(self.names)

    def require_zero(self, gap: Expr, failure: str) -> None:
        """Refuse it now if it is not 0, or leave it to `settle` if that depends on the domain."""
        if (found := is_zero(gap, [])) is None:
            self._equations.append((gap, failure))
        elif not found:
            raise SymnefError(failure)

    def settle(self, model: Spiked) -> None:
        """Check the equations that hold only where the model is valid."""
        for gap, failure in self._equations:
            if (found := is_zero(gap, model.domain)) is None:
                raise UndecidedError(f"{failure}, unless {gap} is 0, which could not be shown")
            if not found:
                raise SymnefError(failure)

    def formula(self, given: object, labels: Collection[str] = ()) -> Formula:
        """The formula, whose names are noted. A name has one symbol, the first that is met."""
        formula = Formula(given, [*labels, *self.values, *self._local])
        for symbol in formula.symbols:
            if symbol.name in self._local:
                self._local_names.add(symbol.name)
            elif symbol.name not in labels:
                self.names.add(symbol.name)
                self.values.setdefault(symbol.name, symbol)
        return formula

    def value(self, given: object) -> Expr:
        """A real number or an expression, which may be text."""
        if type(given) is int:
            return Integer(given)
        if not isinstance(given, str):
            return real(self.formula(given).at(self.in_force))
        if given not in self._known:
            self._known[given] = real(self.formula(given).at(self.in_force))
        return self._known[given]

    def values_at(self, name: str, given: object) -> tuple[Expr, ...]:
        """The list of values under a key."""
        values = []
        for position, entry in enumerate(listed(name, given), 1):
            with place(f"{name}, entry {position}"):
                values.append(self.value(entry))
        return tuple(values)

    def shares(
        self, name: str, given: object, size: int, each: str, total: Expr
    ) -> tuple[Expr, ...]:
        """Weights or counts: `size` of them, one for `each` thing, whose sum is `total`."""
        shares = self.values_at(name, given)
        with place(name):
            if len(shares) != size:
                raise SymnefError(f"expected {size} values, one for each {each}, not {len(shares)}")
            for position, share in enumerate(shares, 1):
                if is_positive(-share, []):
                    raise SymnefError(f"entry {position} is {share}, which is negative")
        if (found := Add(*shares)) != total:
            self.require_zero(
                found - total, f"{name}: they must sum to {total}, but sum to {found}"
            )
        return shares


def _formulas(table: object) -> dict[str, Formula]:
    if not isinstance(table, Mapping):
        raise SymnefError("expected a table of NAME = VALUE")
    return {parse_name(key): Formula(value) for key, value in table.items()}


def real(value: Expr) -> Expr:
    """The value, as a rational if it is one. Refuses one that is not real."""
    if not value.is_Rational and exact(value, "the value").is_extended_real is False:
        raise SymnefError(f"the value must be real, but is {value}")
    if value.is_number and not value.is_Rational and (found := as_rational(value)) is not None:
        return found
    return value


def count(value: Expr, least: int) -> Expr:
    """The value, unless it is a number that cannot be such a count."""
    if value.is_number and not (value.is_Integer and value >= least):
        raise SymnefError(f"expected a whole number, {least} or more, but got {value}")
    return value


def is_list(given: object) -> TypeGuard[Iterable[object]]:
    """Whether a value is several values."""
    return isinstance(given, Iterable) and not isinstance(given, str | Mapping | Symbol)


def listed(name: str, given: object) -> list[object]:
    """The entries of the list under a key."""
    if not is_list(given) or not (entries := list(given)):
        raise SymnefError(f"{name}: expected a list in brackets that is not empty, not {given!r}")
    return entries
