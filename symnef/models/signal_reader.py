"""From the formula of a signal to its coefficients in the bases of its kinds of vertex."""

import re
from collections.abc import Sequence
from itertools import product
from math import prod

from sympy import Add, Expr, Poly, PolynomialError, Pow, S, Symbol, cancel

from symnef.models.blocks import Index, in_order
from symnef.models.kind_reader import MAX_LABEL_TUPLES
from symnef.models.kinds import VertexKind
from symnef.models.model_files import place
from symnef.models.value_reader import ValueReader, real
from symnef.runtime.errors import SymnefError, TooLargeError

MAX_SIGNAL_DEGREE = 32

_LABEL = re.compile(r"s[0-9]+")


def read_signal(
    reader: ValueReader, path: str, given: object, on: Sequence[int], kinds: Sequence[VertexKind]
) -> dict[Index, Expr]:
    """`Block.signal`, for the table at `path`."""
    slots, names = [kinds[k] for k in on], [f"s{i}" for i in range(1, len(on) + 1)]
    if prod(len(kind.labels) or 1 for kind in slots) > MAX_LABEL_TUPLES:
        raise TooLargeError(
            f"{path}.labels: too many; the limit on labels^arity is {MAX_LABEL_TUPLES}"
        )
    with place(f"{path}.signal"):
        formula = reader.formula(given, names)
        for name in filter(_LABEL.fullmatch, sorted(formula.names - set(names))):
            raise SymnefError(f"there is no {name}: with arity {len(on)} the last is {names[-1]}")
    pool, starts = [], {}
    for k in dict.fromkeys(on):
        starts[k] = len(pool)
        pool += kinds[k].labels
    free = {i: Symbol(names[i]) for i, kind in enumerate(slots) if not kind.labels}
    tuples = list(product(*(range(len(kind.labels) or 1) for kind in slots)))
    choices = [
        {names[i]: starts[on[i]] + p for i, p in enumerate(positions) if i not in free}
        for positions in tuples
    ]
    values = formula.over(reader.in_force | {s.name: s for s in free.values()}, pool, choices)
    found: dict[Index, Expr] = {}
    for positions in tuples:
        try:
            value = real(next(values))
            found |= _coefficients(value, positions, free) if free else {positions: value}
        except SymnefError:  # to print the labels each time would take as long as the rest
            where = f": at the labels {shown(slots, positions)}" * bool(pool)
            with place(f"{path}.signal{where}"):
                raise
    _require_symmetric(reader, path, found, on, slots)
    return {index: x for index, x in found.items() if in_order(on, index) == index}


def _coefficients(value: Expr, positions: Index, free: dict[int, Symbol]) -> dict[Index, Expr]:
    labels = list(free.values())
    powers = (x.exp for x in value.atoms(Pow) if x.has(*labels))
    if any(power.is_Integer and abs(power) > MAX_SIGNAL_DEGREE for power in powers):
        raise TooLargeError(f"its degree in a label is too high: the limit is {MAX_SIGNAL_DEGREE}")
    try:
        terms = Poly(value if value.is_polynomial(*labels) else cancel(value), *labels).terms()
    except PolynomialError:
        raise SymnefError(
            f"labels from a law need a signal that is a polynomial in them, but it is {value}; "
            "for any other signal, list the labels"
        ) from None
    found = {}
    for powers, c in terms:
        at = dict(zip(free, map(int, powers), strict=True))
        if c != 0:
            found[tuple(at.get(i, p) for i, p in enumerate(positions))] = real(Add(c))
    return found


def _require_symmetric(
    reader: ValueReader,
    path: str,
    found: dict[Index, Expr],
    on: Sequence[int],
    slots: Sequence[VertexKind],
) -> None:
    """Swaps of each vertex with the next one of its kind generate all the symmetries."""
    swaps = [(i, on.index(k, i + 1)) for i, k in enumerate(on) if k in on[i + 1 :]]
    is_table = all(kind.labels for kind in slots)
    for index, value in found.items():
        for i, j in swaps:
            other = (*index[:i], index[j], *index[i + 1 : j], index[i], *index[j + 1 :])
            if (mirrored := found.get(other, S.Zero)) == value or (
                other < index and other in found
            ):
                continue
            whose = "" if len(set(on)) == 1 else f" of the kind {slots[i].name}"
            verb, at = ("is", "at") if is_table else ("has the coefficient", "of")
            reader.require_zero(
                mirrored - value,
                f"{path}.signal: it must be symmetric in the labels{whose}, but {verb} {value} "
                f"{at} {shown(slots, index, True)} and {mirrored} {at} {shown(slots, other, True)}",
            )


def shown(slots: Sequence[VertexKind], index: Index, with_powers: bool = False) -> str:
    """The labels at these places, where s1, s2, ... stand for those that are not listed."""
    entries = (
        kind.labels[p] if kind.labels else Symbol(f"s{i}") ** (p if with_powers else 1)
        for i, (kind, p) in enumerate(zip(slots, index, strict=True), 1)
    )
    return f"({', '.join(map(str, entries))})"
