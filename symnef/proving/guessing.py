"""Relations that fit the first terms of sequences. They are guesses until they are proved."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations_with_replacement
from math import prod

from flint import fmpq, fmpq_mat, nmod_mat

from symnef.kernel.elementary import ONE, ZERO
from symnef.kernel.rational import Value, Variable
from symnef.kernel.session import Exhausted, current
from symnef.proving.elimination import combination, modular_images

# The work that one system with parameters may take.
_SOLVING = 3e8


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


def fitted_recurrence(
    term: Callable[[int], Value], n: Variable, places: range, order: int, spare: int = 2
) -> list[Value] | None:
    """Polynomials c_i in n such that the sum of c_i term(n + i) is 0, for the terms at the places.

    Neither the first nor the last is 0. `term` should remember its values.
    """
    starts = places[:-order]
    columns = [[term(at + i) for at in starts] for i in range(order, -1, -1)]
    found = related(columns, [{n: at} for at in starts], spare)
    return found[::-1] if found and found[-1] else None
