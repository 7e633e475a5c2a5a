"""From a table of a model file to a kind of vertex."""

from collections.abc import Mapping

from sympy import Expr, Integer, Rational, S

from symnef.families.basic import Binomial
from symnef.language.settings import NAMED, names_in, setting_of
from symnef.models.kinds import DrawnKind, ListedKind, SphereKind, VertexKind
from symnef.models.model_files import place, require_keys
from symnef.models.value_reader import ValueReader, count
from symnef.runtime.errors import SymnefError
from symnef.runtime.names import lookup

MAX_LABEL_TUPLES = 20_000

_SPHERE = "sphere"


def read_kind(
    reader: ValueReader, name: str, path: str, table: Mapping[str, object], count_key: str
) -> VertexKind:
    """The kind of the table at `path`, which has the number of vertices under `count_key`."""
    with place(f"{path}.{count_key}"):
        size = count(reader.value(table[count_key]), 1)
    if isinstance(given := table["labels"], Mapping):
        for key in sorted(table.keys() & {"weights", "counts"}):
            raise SymnefError(f"{path}: {key} go with a list of labels, not with a law")
        with place(f"{path}.labels"):
            return _of_law(reader, name, size, given)
    labels = _labels(reader, f"{path}.labels", given)
    if "counts" not in table:
        return ListedKind(name, size, labels, weights(reader, path, table, len(labels), "label"))
    if "weights" in table:
        raise SymnefError(f"{path}: give weights or counts, not both")
    counts = reader.shares(f"{path}.counts", table["counts"], len(labels), "label", size)
    with place(f"{path}.counts"):
        return ListedKind(name, size, labels, counts=tuple(count(x, 0) for x in counts))


def weights(
    reader: ValueReader, path: str, table: Mapping[str, object], size: int, each: str
) -> tuple[Expr, ...]:
    """The table's weights, one for `each` thing; equal if it has none."""
    if "weights" not in table:
        return (Rational(1, size),) * size
    return reader.shares(f"{path}.weights", table["weights"], size, each, Integer(1))


def _labels(reader: ValueReader, path: str, given: object) -> tuple[Expr, ...]:
    if isinstance(given, str) and given.lower() in (_SPHERE, *NAMED):
        raise SymnefError(f'{path}: a law is a table, as in labels = {{ law = "{given}" }}')
    if isinstance(given, str) and given.count("..") == 1:
        with place(path):
            low, high = map(reader.value, given.split(".."))
            if not (low.is_Integer and high.is_Integer and low <= high):
                raise SymnefError(
                    f"the range is {low}..{high}; set its ends to whole numbers, in order"
                )
        given = range(int(low), min(int(high), int(low) + MAX_LABEL_TUPLES) + 1)
    return reader.values_at(path, given)


def _of_law(reader: ValueReader, name: str, size: Expr, table: Mapping[str, object]) -> VertexKind:
    if "law" not in table:
        require_keys(table, ["law"], sorted(set().union(*(x.names for x in NAMED.values()))))
    law = table["law"]
    if isinstance(law, str) and (law := lookup("law", law, {**NAMED, _SPHERE: None})) is None:
        require_keys(table, ["law"])
        return SphereKind(name, size)
    setting = setting_of(law)
    setting.family.require_quadratic("a law of labels")
    own = names_in(setting.mean) | (names_in(setting.family) if table["law"] is not law else set())
    require_keys(table, ["law", *sorted(own)], sorted(names_in(setting.family) - own))
    values = {}
    for key in sorted(setting.names & (own | names_in(setting.family))):
        with place(key):
            values[key] = reader.value(table.get(key, key))
    setting = setting.with_values(values)
    if setting.family == Binomial(1):
        return ListedKind(name, size, (S.Zero, S.One), (1 - setting.mean, setting.mean))
    return DrawnKind(name, size, law=(setting.family, setting.mean))
