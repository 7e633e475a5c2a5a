"""Linear equations over the kernel's values.

A random image modulo a prime says at little cost whether there is a solution, and which unknowns
and equations it needs. A wrong guess can only lose a proof.
"""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from random import Random
from typing import TypeVar

from flint import fmpq, nmod, nmod_mat
from flint.utils.flint_exceptions import DomainError

from symnef.kernel.elementary import ONE, ZERO
from symnef.kernel.rational import Atom, Value
from symnef.kernel.session import charge

Key = TypeVar("Key", bound=Hashable)
Equation = dict[int, Value]

# Modulo each, -1 and the primes up to 7 are squares.
_PRIMES = (4611686018427388609, 4611686018427389281, 4611686018427390361)


def combination(vectors: Sequence[Mapping[Key, Value]]) -> list[Value] | None:
    """Scalars with which the vectors add up to 0. The first is 1; late ones are 0 if they can."""
    keys = dict.fromkeys(key for vector in vectors for key in vector)
    equations = [{n: v[key] for n, v in enumerate(vectors) if key in v} for key in keys]
    equations.sort(key=lambda row: sum(map(_length, row.values())))
    for prime in _PRIMES:
        try:
            images = _Images(prime).of(equations, len(vectors))
        except (DomainError, ZeroDivisionError):
            continue
        if (needed := _needed(equations, images, prime)) is None:
            return None
        equations = needed
        break
    solution = _solved(equations)
    return [solution.get(n, ZERO) for n in range(len(vectors))] if solution else None


def _length(value: Value) -> int:
    return len(value.top) * len(value.bottom) + len(value.atoms)


class _Images:
    def __init__(self, prime: int) -> None:
        self._prime, self._random, self._point = prime, Random(0), dict[Atom, int]()

    def of(self, equations: list[Equation], count: int) -> list[list[int]]:
        return [
            [int(self._value(row[n])) if n in row else 0 for n in range(count)] for row in equations
        ]

    def _atom(self, atom: Atom) -> int:
        if atom not in self._point:
            if atom.order > 2:
                raise DomainError
            root = (
                self._value(atom.radicand()).sqrt() if atom.order else self._random.getrandbits(24)
            )
            self._point[atom] = int(root)
        return self._point[atom]

    def _value(self, value: Value) -> nmod:
        charge(3000 + 300 * len(value.top))
        point = [fmpq(self._atom(atom)) for atom in value.atoms] or [fmpq(0)]
        number = value.top(*point) / value.bottom(*point)
        return nmod(number.p, self._prime) / nmod(number.q, self._prime)


def _pivots(rows: list[list[int]], prime: int) -> tuple[nmod_mat, list[int]]:
    reduced, rank = nmod_mat(rows, prime).rref()
    return reduced, [
        next(n for n in range(len(rows[0])) if reduced[r, n] != 0) for r in range(rank)
    ]


def _needed(
    equations: list[Equation], images: list[list[int]], prime: int
) -> list[Equation] | None:
    """Just enough equations, in the unknowns that are not 0. None if there is no solution."""
    if not equations:
        return []
    reduced, pivots = _pivots([[*row[1:], row[0]] for row in images], prime)
    if (last := len(images[0]) - 1) in pivots:
        return None
    used = [n + 1 for r, n in enumerate(pivots) if reduced[r, last] != 0]
    rows = _pivots([[row[n] for row in images] for n in used], prime)[1] if used else []
    return [{n: equations[r][n] for n in (0, *used) if n in equations[r]} for r in rows]


def _solved(equations: list[Equation]) -> Equation | None:
    """With the unknown 0 at 1. Each pivot is the entry that promises the least growth."""
    eliminated: list[tuple[int, Equation]] = []
    while equations := [row for row in equations if row]:
        if any(row.keys() == {0} for row in equations):
            return None
        uses = Counter(n for row in equations for n in row)
        choices = (
            (_length(x) ** 2 * len(row) * uses[n] * (len(row) > 2), r, n)
            for r, row in enumerate(equations)
            for n, x in row.items()
            if n
        )
        _, place, unknown = min(choices)
        pivot = (row := equations.pop(place)).pop(unknown)
        eliminated.append((unknown, solved := {n: -x.over(pivot) for n, x in row.items()}))
        for other in equations:
            if (c := other.pop(unknown, None)) is not None:
                for n, x in solved.items():
                    if entry := other.pop(n, ZERO) + c * x:
                        other[n] = entry
    solution = {0: ONE}
    for unknown, solved in reversed(eliminated):
        solution[unknown] = sum((x * solution.get(n, ZERO) for n, x in solved.items()), ZERO)
    return solution
