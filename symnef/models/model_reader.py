"""From the keys of a model file, or the same from Python, to checked exact values."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import product
from typing import NamedTuple, TypeGuard

from sympy import Add, Expr, Integer, MatrixBase, Rational, Symbol

from symnef.evaluation.formulas import Formula
from symnef.evaluation.selection import read_formulas, read_values, require_used
from symnef.exact.inputs import exact
from symnef.exact.signs import as_rational, is_positive, is_zero
from symnef.families.family import Family
from symnef.language.settings import NAMED, Setting, setting_of, substitute
from symnef.language.vocabulary import parse_name
from symnef.models.arguments import Subs
from symnef.models.label_names import refuse_as_constants, refuse_other_names
from symnef.models.model_files import place, require_keys
from symnef.models.normalising import normalised
from symnef.models.priors import Atoms, Labels
from symnef.models.spiked import Spiked, symbols_in
from symnef.runtime.errors import SymnefError, TooLargeError, UndecidedError
from symnef.runtime.limits import whole_number
from symnef.runtime.names import lookup, suggestion

MAX_ARITY = 12
MAX_LABEL_TUPLES = 20_000

_LABEL = re.compile(r"s[0-9]+")
_PARAMETERS = set().union(*(setting.names for setting in NAMED.values())) - {"mu"}


class ReadModel(NamedTuple):
    """A checked model, and what `symnef.Model` tells of how it was read."""

    model: Spiked
    family_name: str
    names: frozenset[str]
    values: dict[str, Expr]


def read_model(
    family: object,
    spiking: str,
    null_mean: object,
    prior: object,
    subs: Subs | None,
    defaults: object,
) -> ReadModel:
    """The model with these keys of a file, where `defaults` is its table `[set]` or None."""
    reader = _Reader(subs, {} if defaults is None else defaults)
    spiking = lookup("spiking", spiking, {"kin": "kin", "additive": "additive"})
    null_mean = list(null_mean) if _is_list(null_mean) else null_mean
    law = reader.prior(prior, null_mean)
    size = len(law.atoms[0]) if isinstance(law, Atoms) else 1
    if _is_list(null_mean):
        means = reader.values_at("null_mean", null_mean)
    else:
        with place("null_mean"):
            means = (reader.value(null_mean),)
    if len(means) not in (1, size):
        allowed = f"one value, or one for each of {size} coordinates" if size > 1 else "one"
        raise SymnefError(f"null_mean: expected {allowed}, but got {len(means)}")
    with place("family"):
        setting = reader.family(family, means)
    names = reader.finish()
    values = {key: x for key, x in reader.values.items() if getattr(x, "name", "") != key}
    given = Spiked(setting.family, spiking, means * (size // len(means)), law)
    reader.settle(given)
    _check_means(setting.family, spiking == "kin", means, law)
    return ReadModel(normalised(given), setting.name, names, values)


class _Reader:
    """Reads values with `subs` and a file's defaults put in, and notes the names that it met."""

    def __init__(self, subs: Subs | None, defaults: object) -> None:
        self._subs = read_formulas(subs)
        self._equations: list[tuple[Expr, str]] = []
        with place("set"):
            if not isinstance(defaults, Mapping):
                raise SymnefError("expected a table of NAME = VALUE")
            self._defaults = {parse_name(key): Formula(value) for key, value in defaults.items()}
        self._set = {key: x.given for key, x in (self._defaults | self._subs).items()}
        self.values = read_values(self._defaults | self._subs)
        self.names: set[str] = set()
        self._known: dict[str, Expr] = {}

    def finish(self) -> frozenset[str]:
        """The names that can be set. Refuses one that is set and that nothing uses."""
        for name, value in self._defaults.items():
            self.names |= value.names if name in self.names else set()
        require_used(self._subs, self.names)
        for name in set(self._defaults) - self.names - _PARAMETERS:
            advice = suggestion(name, sorted(self.names)) if self.names else "Leave it out."
            raise SymnefError(f"set: the model does not use the name '{name}'. {advice}")
        return frozenset(self.names)

    def _require_zero(self, gap: Expr, failure: str) -> None:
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

    def _formula(self, given: object, labels: Collection[str] = ()) -> Formula:
        """The formula, whose names are noted. A name has one symbol, the first that is met."""
        formula = Formula(given, [*labels, *self.values])
        for symbol in formula.symbols:
            if symbol.name not in labels:
                self.names.add(symbol.name)
                self.values.setdefault(symbol.name, symbol)
        return formula

    def value(self, given: object) -> Expr:
        """A real number or an expression, which may be text."""
        if type(given) is int:
            return Integer(given)
        if not isinstance(given, str):
            return _real(self._formula(given).at(self.values))
        if given not in self._known:
            self._known[given] = _real(self._formula(given).at(self.values))
        return self._known[given]

    def values_at(self, name: str, given: object) -> tuple[Expr, ...]:
        """The list of values under a key."""
        values = []
        for position, entry in enumerate(_listed(name, given), 1):
            with place(f"{name}, entry {position}"):
                values.append(self.value(entry))
        return tuple(values)

    def family(self, given: object, means: tuple[Expr, ...]) -> Setting:
        """The family, at the first of the null means."""
        setting = setting_of(given)
        setting.family.require_quadratic("a low-degree norm")
        if setting.name == "chi-squared":
            self.values.setdefault(setting.mean.name, means[0])
            if set(means) != {nu := self.value(setting.mean)}:
                raise SymnefError(f"chi-squared has the null mean nu = {nu}; for others, use gamma")
        values = {s.name: self.value(s) for s in symbols_in(setting.family)}
        return Setting(setting.name, substitute(setting.family, values), means[0])

    def prior(self, table: object, null_mean: object) -> Atoms | Labels:
        """The prior of the table `[prior]`, in a model with this null mean."""
        with place("prior"):
            if listed := isinstance(table, Mapping) and "atoms" in table:
                table = require_keys(table, ["atoms"], ["weights"])
            else:
                required = ["vertices", "arity", "labels", "signal"]
                table = require_keys(table, required, ["weights", "counts", "atoms"])
        return self._atoms(table) if listed else self._labels(table, null_mean)

    def _atoms(self, table: Mapping[str, object]) -> Atoms:
        given = (
            table["atoms"].tolist() if isinstance(table["atoms"], MatrixBase) else table["atoms"]
        )
        rows = enumerate(_listed("prior.atoms", given), 1)
        atoms = tuple(self.values_at(f"prior.atoms, atom {a}", row) for a, row in rows)
        for a, atom in enumerate(atoms, 1):
            if len(atom) != len(atoms[0]):
                raise SymnefError(
                    f"prior.atoms: atom {a} has length {len(atom)}, but atom 1 has {len(atoms[0])}"
                )
        return Atoms(atoms, self._weights(table, len(atoms), "atom"))

    def _weights(self, table: Mapping[str, object], size: int, each: str) -> tuple[Expr, ...]:
        if "weights" not in table:
            return (Rational(1, size),) * size
        return self._shares("prior.weights", table["weights"], size, each, Integer(1))

    def _shares(
        self, name: str, given: object, size: int, each: str, total: Expr
    ) -> tuple[Expr, ...]:
        shares = self.values_at(name, given)
        with place(name):
            if len(shares) != size:
                raise SymnefError(f"expected {size} values, one for each {each}, not {len(shares)}")
            for position, share in enumerate(shares, 1):
                if is_positive(-share, []):
                    raise SymnefError(f"entry {position} is {share}, which is negative")
        if (found := Add(*shares)) != total:
            self._require_zero(
                found - total, f"{name}: they must sum to {total}, but sum to {found}"
            )
        return shares

    def _labels(self, table: Mapping[str, object], null_mean: object) -> Labels:
        with place("prior.vertices"):
            vertices = _count(self.value(table["vertices"]), 1)
        with place("prior.arity"):
            arity = whole_number(self.value(table["arity"]), "it", least=1, most=MAX_ARITY)
        table = {key: list(x) if isinstance(x, Iterator) else x for key, x in table.items()}
        lines = {f"prior.{key}": x for key, x in table.items() if key != "signal"}
        lines |= {"null_mean": null_mean, **{f"set.{key}": x for key, x in self._set.items()}}
        refuse_as_constants(lines, arity)
        labels = self._label_values(table["labels"], arity)
        weights = counts = None
        if "counts" not in table:
            weights = self._weights(table, len(labels), "label")
        elif "weights" in table:
            raise SymnefError("prior: give weights or counts, not both")
        else:
            counts = self._shares("prior.counts", table["counts"], len(labels), "label", vertices)
            with place("prior.counts"):
                counts = tuple(_count(count, 0) for count in counts)
        if len(labels) > 1:
            refuse_other_names(table["signal"], arity, lines)
        signal = self._signal(table["signal"], labels, arity)
        return Labels(vertices, arity, labels, signal, weights, counts)

    def _label_values(self, given: object, arity: int) -> tuple[Expr, ...]:
        if isinstance(given, str) and given.count("..") == 1:
            with place("prior.labels"):
                low, high = map(self.value, given.split(".."))
                if not (low.is_Integer and high.is_Integer and low <= high):
                    raise SymnefError(
                        f"the range is {low}..{high}; set its ends to whole numbers, in order"
                    )
            given = range(int(low), min(int(high), int(low) + MAX_LABEL_TUPLES) + 1)
        labels = self.values_at("prior.labels", given)
        if len(labels) ** arity > MAX_LABEL_TUPLES:
            raise TooLargeError(
                f"prior.labels: too many; the limit on labels^arity is {MAX_LABEL_TUPLES}"
            )
        return labels

    def _signal(
        self, given: object, labels: tuple[Expr, ...], arity: int
    ) -> dict[tuple[int, ...], Expr]:
        names = [f"s{i}" for i in range(1, arity + 1)]
        with place("prior.signal"):
            formula = self._formula(given, names)
            for name in filter(_LABEL.fullmatch, sorted(formula.names - set(names))):
                raise SymnefError(f"there is no {name}: with arity {arity} the last is {names[-1]}")
        signal: dict[tuple[int, ...], Expr] = {}
        tuples = list(product(range(len(labels)), repeat=arity))
        choices = [dict(zip(names, positions, strict=True)) for positions in tuples]
        values = formula.over(self.values, labels, choices)
        for positions in tuples:
            try:
                value = _real(next(values))
            except SymnefError:  # to print the labels each time would take as long as the rest
                with place(f"prior.signal: at the labels {_shown(labels, positions)}"):
                    raise
            if (key := tuple(sorted(positions))) == positions:
                signal[key] = value
            elif value != signal[key]:
                self._require_zero(
                    value - signal[key],
                    f"prior.signal: it must be symmetric in the labels, but is {signal[key]} at "
                    f"{_shown(labels, key)} and {value} at {_shown(labels, positions)}",
                )
        return signal


def _check_means(family: Family, kin: bool, means: tuple[Expr, ...], prior: Atoms | Labels) -> None:
    """Refuse a null mean outside the mean domain, or a kin spike outside its closure."""
    for mean in dict.fromkeys(means):
        with place("null_mean"):
            family.require_mean(mean)
    if not kin:
        return
    try:  # V alone would let a spike be a mean of the mirror image
        base, a, b = family.classify(means[0])
        law = base.affine(a, b)
    except SymnefError:
        law = family
    if isinstance(prior, Labels):
        spikes = {
            x: f"prior.signal: at the labels {_shown(prior.labels, positions)}"
            for positions, x in prior.signal.items()
        }
    else:
        rows = enumerate(prior.atoms, 1)
        spikes = {x: f"prior.atoms, atom {a}" for a, atom in rows for x in atom}
    rationals = [x for x in spikes if x.is_Rational]
    ends = [min(rationals), max(rationals)] if rationals else []
    for x in (*ends, *(x for x in spikes if not x.is_Rational)):
        with place(spikes[x]):
            law.require_mean(x, boundary=True)


def _shown(labels: tuple[Expr, ...], positions: Iterable[int]) -> str:
    return f"({', '.join(str(labels[position]) for position in positions)})"


def _real(value: Expr) -> Expr:
    if not value.is_Rational and exact(value, "the value").is_extended_real is False:
        raise SymnefError(f"the value must be real, but is {value}")
    if value.is_number and not value.is_Rational and (found := as_rational(value)) is not None:
        return found
    return value


def _count(value: Expr, least: int) -> Expr:
    if value.is_number and not (value.is_Integer and value >= least):
        raise SymnefError(f"expected a whole number, {least} or more, but got {value}")
    return value


def _is_list(given: object) -> TypeGuard[Iterable[object]]:
    """Whether a value is several values."""
    return isinstance(given, Iterable) and not isinstance(given, str | Mapping | Symbol)


def _listed(name: str, given: object) -> list[object]:
    if not _is_list(given) or not (entries := list(given)):
        raise SymnefError(f"{name}: expected a list in brackets that is not empty, not {given!r}")
    return entries
