"""From the keys of a model file, or the same from Python, to a checked model."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from sympy import Expr, Integer, MatrixBase, S

from symnef.exact.constraints import Constraint
from symnef.exact.sign_sets import NONNEGATIVE, POSITIVE
from symnef.exact.signs import is_positive
from symnef.language.settings import Setting, setting_of, substitute
from symnef.models.arguments import Subs
from symnef.models.blocks import Block, Noise
from symnef.models.kind_reader import read_kind, weights
from symnef.models.kinds import ListedKind, VertexKind
from symnef.models.label_names import refuse_as_constants, refuse_other_names
from symnef.models.model_files import NOISE_KEYS, place, require_keys
from symnef.models.normalising import normalised
from symnef.models.signal_reader import read_signal, shown
from symnef.models.spike_ranges import require_in_range
from symnef.models.spiked import Spiked, symbols_in
from symnef.models.value_reader import ValueReader, is_list, listed
from symnef.runtime.errors import SymnefError
from symnef.runtime.limits import whole_number
from symnef.runtime.names import lookup

MAX_ARITY = 12

Table = Mapping[str, object]


class ReadModel(NamedTuple):
    """A checked model, and what `symnef.Model` tells of how it was read."""

    model: Spiked
    family_name: str
    names: frozenset[str]
    values: dict[str, Expr]


def read_model(tables: Table, subs: Subs | None) -> ReadModel:
    """The model with these keys of a file. One whose value is None is left out."""
    tables = {key: _unrolled(x) for key, x in tables.items() if x is not None}
    values = ValueReader(subs, tables.get("set", {}))
    reader = _Reader(values, tables)
    given = reader.model()
    names = values.finish()
    values.settle(given)
    for check in reader.checks:
        check()
    _require_some_size(given)
    found = {key: x for key, x in values.values.items() if getattr(x, "name", "") != key}
    return ReadModel(normalised(given), ", ".join(reader.family_names), names, found)


def _require_some_size(model: Spiked) -> None:
    """Refuse a model that breaks its domain whatever the numbers of vertices are."""
    counts = [Constraint(kind.count, POSITIVE) for kind in model.kinds if kind.count.is_Symbol]
    sizes = {c.value for c in counts}
    for c in model.domain if sizes else ():
        is_sign = c.allowed in (POSITIVE, NONNEGATIVE) and c.value.free_symbols <= sizes
        if is_sign and is_positive(-c.value, counts):
            raise SymnefError(
                f"this is a model for no {' and '.join(sorted(map(str, c.value.free_symbols)))}: "
                f"{c.value} is negative, but a count, a weight, a variance, a mean or a root needs "
                "it not to be"
            )


def _unrolled(given: object) -> object:
    """With lists for iterators, which can be read only once."""
    if isinstance(given, Mapping):
        return {key: _unrolled(x) for key, x in given.items()}
    return list(given) if isinstance(given, Iterator) else given


class _Reader:
    """Reads the tables. `checks` are those of the means, which come last."""

    def __init__(self, values: ValueReader, tables: Table) -> None:
        self.values, self.tables = values, tables
        self.family_names: dict[str, None] = {}
        self.checks: list[Callable[[], object]] = []

    def model(self) -> Spiked:
        general = [key for key in ("vertices", "observations") if key in self.tables]
        if "prior" in self.tables and general:
            raise SymnefError(
                f"give [prior], or [vertices] with [[observations]], but not prior and {general[0]}"
            )
        needed = ["vertices", "observations"] if general else [*NOISE_KEYS, "prior"]
        require_keys(self.tables, needed, [*NOISE_KEYS, "set"])
        if general:
            return self._general()
        table = self.tables["prior"]
        with place("prior"):
            if has_atoms := isinstance(table, Mapping) and "atoms" in table:
                table = require_keys(table, ["atoms"], ["weights"])
            else:
                required = ["vertices", "arity", "labels", "signal"]
                table = require_keys(table, required, ["weights", "counts", "atoms"])
        return self._atoms(table) if has_atoms else self._labels(table)

    def _atoms(self, table: Table) -> Spiked:
        given = table["atoms"]
        rows = listed("prior.atoms", given.tolist() if isinstance(given, MatrixBase) else given)
        atoms = [self.values.values_at(f"prior.atoms, atom {a}", x) for a, x in enumerate(rows, 1)]
        for a, atom in enumerate(atoms, 1):
            if len(atom) != len(atoms[0]):
                raise SymnefError(
                    f"prior.atoms: atom {a} has length {len(atom)}, but atom 1 has {len(atoms[0])}"
                )
        chances = weights(self.values, "prior", table, len(atoms), "atom")
        kind = ListedKind("atoms", S.One, tuple(map(Integer, range(1, len(atoms) + 1))), chances)
        noises, places = self._noises({}, "", len(atoms[0])), [(a,) for a in range(len(atoms))]
        blocks = (
            Block((0,), dict(zip(places, column, strict=True)), noise)
            for column, noise in zip(zip(*atoms, strict=True), noises, strict=True)
        )
        spikes = {x: a for a, atom in enumerate(atoms, 1) for x in atom}
        self.checks.append(
            lambda: _check_spikes(noises[0], spikes, lambda x: f"prior.atoms, atom {spikes[x]}")
        )
        return Spiked((kind,), tuple(blocks), has_atoms=True)

    def _labels(self, table: Table) -> Spiked:
        with place("prior.arity"):
            arity = whole_number(self.values.value(table["arity"]), "it", least=1, most=MAX_ARITY)
        lines = self._lines({"prior": table}, arity)
        kinds = (read_kind(self.values, "vertices", "prior", table, "vertices"),)
        own = {"signal": table["signal"]}
        return Spiked(kinds, (self._block("prior", own, (0,) * arity, kinds, lines),))

    def _general(self) -> Spiked:
        given, tables, blocks = self.tables["vertices"], {}, {}
        if not (isinstance(given, Mapping) and given) or not all(
            isinstance(x, Mapping) for x in given.values()
        ):
            raise SymnefError("vertices: each kind is a table with a name, as in [vertices.rows]")
        for name, table in given.items():
            with place(path := f"vertices.{name}"):
                tables[path] = require_keys(table, ["count", "labels"], ["weights", "counts"])
        if isinstance(self.tables["observations"], Mapping):
            raise SymnefError("observations: start each block with [[observations]]")
        places, ons = {str(name): k for k, name in enumerate(given)}, []
        for number, table in enumerate(listed("observations", self.tables["observations"]), 1):
            with place(path := f"observations {number}"):
                blocks[path] = require_keys(
                    _unrolled(table), ["on", "signal"], [*NOISE_KEYS, "set"]
                )
            names = listed(f"{path}.on", blocks[path]["on"])
            with place(f"{path}.on"):
                whole_number(len(names), "the number of vertices", most=MAX_ARITY)
                ons.append(tuple(_place_of(name, places) for name in names))
        for name in (name for name, k in places.items() if not any(k in on for on in ons)):
            raise SymnefError(f"vertices.{name}: no block of observations is on this kind")
        lines = self._lines(tables | blocks, max(map(len, ons)))
        kinds = tuple(
            read_kind(self.values, name, path, table, "count")
            for name, (path, table) in zip(places, tables.items(), strict=True)
        )
        found = []
        for (path, table), on in zip(blocks.items(), ons, strict=True):
            with self.values.within(table.get("set", {}), f"{path}.set"):
                found.append(self._block(path, table, on, kinds, lines))
        return Spiked(kinds, tuple(found))

    def _lines(self, tables: Mapping[str, Table], arity: int) -> dict[str, object]:
        """The values that cannot depend on labels, by their keys. Refuses one that does."""
        lines: dict[str, object] = {}
        for path, table in tables.items():
            for key in (key for key in table if key not in ("signal", "on", "family", "spiking")):
                if isinstance(value := table[key], Mapping):
                    lines |= {f"{path}.{key}.{name}": x for name, x in value.items()}
                else:
                    lines[f"{path}.{key}"] = value
        lines |= {"null_mean": self.tables.get("null_mean", 0), **self.values.lines}
        refuse_as_constants(lines, arity)
        return lines

    def _block(
        self,
        path: str,
        table: Table,
        on: tuple[int, ...],
        kinds: Sequence[VertexKind],
        lines: Table,
    ) -> Block:
        slots = [kinds[k] for k in on]
        if any(len(kind.labels) != 1 for kind in slots):
            with place(f"{path}.signal"):
                refuse_other_names(table["signal"], [kind.name for kind in slots], lines)
        signal = read_signal(self.values, path, table["signal"], on, kinds)
        block = Block(on, signal, *self._noises(table, path, 1))

        def check() -> None:
            if all(kind.labels for kind in slots):
                at = {x: index for index, x in signal.items()}
                _check_spikes(
                    block.noise, at, lambda x: f"{path}.signal: at the labels {shown(slots, at[x])}"
                )
            elif block.noise.spiking == "kin":
                with place(f"{path}.signal"):
                    require_in_range(block, kinds)

        self.checks.append(check)
        return block

    def _noises(self, own: Table, path: str, size: int) -> list[Noise]:
        """The noise of `size` coordinates, from a block's `own` keys or else the file's."""
        table = {**self.tables, **own}
        for key in (key for key in NOISE_KEYS if key not in table):
            raise SymnefError(f"{path}: the key '{key}' is missing, here or at the top of the file")
        at = {key: f"{path}.{key}" if key in own else key for key in NOISE_KEYS}
        spiking = lookup("spiking", str(table["spiking"]), {"kin": "kin", "additive": "additive"})
        if is_list(table["null_mean"]):
            means = self.values.values_at(at["null_mean"], table["null_mean"])
        else:
            with place(at["null_mean"]):
                means = (self.values.value(table["null_mean"]),)
        if len(means) not in (1, size):
            allowed = f"one value, or one for each of {size} coordinates" if size > 1 else "one"
            raise SymnefError(f"{at['null_mean']}: expected {allowed}, but got {len(means)}")
        with place(at["family"]):
            setting = self._family(table["family"], means)
        self.family_names[setting.name] = None

        def check() -> None:
            for mean in dict.fromkeys(means):
                with place(at["null_mean"] if "family" not in own else f"{path}.null_mean"):
                    setting.family.require_mean(mean)

        self.checks.append(check)
        return [Noise(setting.family, spiking, mean) for mean in means] * (size // len(means))

    def _family(self, given: object, means: tuple[Expr, ...]) -> Setting:
        """The family, at the first of the null means."""
        setting = setting_of(given)
        setting.family.require_quadratic("a low-degree norm")
        if setting.name == "chi-squared":
            self.values.values.setdefault(str(setting.mean), means[0])
            if set(means) != {nu := self.values.value(setting.mean)}:
                raise SymnefError(f"chi-squared has the null mean nu = {nu}; for others, use gamma")
        values = {s.name: self.values.value(s) for s in symbols_in(setting.family)}
        return Setting(setting.name, substitute(setting.family, values), means[0])


def _place_of(name: object, places: Mapping[str, int]) -> int:
    if isinstance(name, str) and name in places:
        return places[name]
    return lookup("kind of vertex", str(name), places)


def _check_spikes(
    noise: Noise, spikes: Mapping[Expr, object], where: Callable[[Expr], str]
) -> None:
    """Refuse a kin spike outside the closure of the mean domain."""
    if noise.spiking != "kin":
        return
    law = noise.oriented
    rationals = [x for x in spikes if x.is_Rational]
    ends = [min(rationals), max(rationals)] if rationals else []
    for x in (*ends, *(x for x in spikes if not x.is_Rational)):
        with place(where(x)):
            law.require_mean(x, boundary=True)
