"""Relations that fit the first terms of sequences. They are guesses until they are proved."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations_with_replacement
from math import prod

from flint import fmpq, fmpq_mat, nmod, nmod_mat

from symnef.kernel.elementary import ONE, ZERO
from symnef.kernel.rational import Value, Variable
from symnef.kernel.session import Exhausted, current
from symnef.proving.elimination import combination, modular_images

# A guess has at most this many unknowns, and must fit this many terms more.
_MAX_UNKNOWNS, _SPARE = 26, 5
# The work that one system with parameters may take.
_SOLVING = 1.5e8


def fitted(
    term: Callable[[int], Value], n: Variable, first: int, orders: Iterable[int]
) -> list[Value] | None:
    """Polynomials c_i in n such that the sum of c_i term(n + i) is 0 for n = first, first + 1, ....

    Of the given orders, it is the one with the fewest unknowns. `term` should remember its values.
    """
    shapes = [(r, d) for r in orders for d in range(_MAX_UNKNOWNS // (r + 1))]
    images: list[nmod] = []
    for order, degree in sorted(shapes, key=lambda shape: ((shape[0] + 1) * (shape[1] + 1), shape)):
        places = [(i, e) for e in range(degree + 1) for i in range(order + 1)]
        # A term that is 0 tests less.
        rows = range(len(places) + _SPARE + sum(x == 0 for x in images[: len(places)]))
        if len(images) < (count := len(rows) + order):
            images = modular_images([term(first + i) for i in range(count)])
        entries = [[int(images[at + i] * (first + at) ** e) for i, e in places] for at in rows]
        kernel, nullity = nmod_mat(entries, images[0].modulus()).nullspace()
        if not nullity:
            continue
        used = [place for row, place in enumerate(places) if kernel[row, 0] != 0][::-1]
        columns = [{at: term(first + at + i) * (first + at) ** e for at in rows} for i, e in used]
        if weights := combination([{at: x for at, x in c.items() if x} for c in columns]):
            found = [ZERO] * (order + 1)
            for (i, e), weight in zip(used, weights, strict=True):
                found[i] += weight * n.value**e
            return found
    return None


def _weights(columns: Sequence[Mapping[int, Value]]) -> list[Value] | None:
    """With which the columns add up to 0. A costly search is given up."""
    if not any(x.atoms for column in columns for x in column.values()):
        numbers = fmpq_mat([[x.constant for x in column.values()] for column in columns])
        kernel, nullity = numbers.transpose().numer_denom()[0].nullspace()
        return [Value.of(fmpq(kernel[i, 0])) for i in range(len(columns))] if nullity else None
    session = current()
    spared = max(session.allowance - _SOLVING, 0)
    session.allowance -= spared
    try:
        return combination([{at: x for at, x in c.items() if x} for c in columns])
    except Exhausted:
        return None
    finally:
        session.allowance += spared


def related(
    columns: Sequence[Sequence[Value]], points: Sequence[Mapping[Variable, int]], spare: int = 2
) -> list[Value] | None:
    """Polynomials c_i, the first not 0, such that the sum of c_i columns[i] is 0 at each point.

    They have the least degree, and there are `spare` more points than it takes to fix them.
    """
    rows = [at for at in range(len(points)) if any(column[at] for column in columns)]
    names, room = [*points[0]] if rows else [], len(rows) - spare + 1
    places: list[tuple[int, tuple[Variable, ...]]] = []
    for degree in range(room):
        powers = combinations_with_replacement(names, degree)
        places += [(i, x) for x in powers for i in reversed(range(len(columns)))]
        if len(places) >= room:
            break
    if len(places := places[:room]) < len(columns):
        return None
    images = modular_images([column[at] for at in rows for column in columns])
    entries = [
        [int(images[row * len(columns) + i] * prod(points[at][n] for n in x)) for i, x in places]
        for row, at in enumerate(rows)
    ]
    kernel, nullity = nmod_mat(entries, images[0].modulus()).nullspace()
    vectors = ([x for n, x in enumerate(places) if kernel[n, j] != 0] for j in range(nullity))
    if (used := next((x[::-1] for x in vectors if any(not i for i, _ in x)), None)) is None:
        return None
    needed = rows[: len(used) + 2 * spare]
    exact = [
        {at: columns[i][at] * prod(points[at][n] for n in x) for at in needed} for i, x in used
    ]
    if not (weights := _weights(exact)):
        return None
    found = [ZERO] * len(columns)
    for (i, powers), weight in zip(used, weights, strict=True):
        found[i] += weight * prod((x.value for x in powers), start=ONE)
    return found if found[0] else None
