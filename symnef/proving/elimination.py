"""Linear equations over the kernel's values.

A random image modulo a prime says at little cost whether there is a solution, and which unknowns
and equations it needs. A wrong guess can only lose a proof.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from random import Random
from typing import TypeVar

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, nmod, nmod_mat
from flint.utils.flint_exceptions import DomainError

from symnef.kernel.elementary import ONE, ZERO
from symnef.kernel.rational import Atom, Value
from symnef.kernel.session import charge
from symnef.proving.failures import OutOfReach

Key = TypeVar("Key", bound=Hashable)
Equation = dict[int, Value]
Row = dict[int, fmpq_mpoly]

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


def modular_images(values: Sequence[Value]) -> list[nmod]:
    """The values at one random point, modulo a prime."""
    for prime in _PRIMES:
        with suppress(DomainError, ZeroDivisionError):
            (row,) = _Images(prime).of([dict(enumerate(values))], len(values))
            return [nmod(x, prime) for x in row]
    raise OutOfReach("its values have roots that cannot be taken modulo a prime")


def common_denominator(values: Iterable[Value]) -> Value:
    """It has no square root."""
    bottoms = (_rationalised(x).denominator for x in values)
    return reduce(lambda lcm, x: lcm * lcm.over(x).denominator, bottoms, ONE)


def cleared(values: Sequence[Value]) -> list[Value]:
    """The values times their common denominator."""
    scale = common_denominator(plain := [*map(_rationalised, values)])
    return [x * scale for x in plain]


def _rationalised(value: Value) -> Value:
    """With a square root in it, a denominator does not cancel against its multiples."""
    while roots := [x for x in value.denominator.atoms if x.order == 2]:
        below = value.denominator
        if not (norm := below * (conjugate := below.replaced({roots[-1]: -roots[-1].value}))):
            break
        value = (Value.reduced(value.atoms, value.top) * conjugate).over(norm)
    return value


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


class Ring:
    """Polynomials in all the atoms of some values, with each root below its order."""

    def __init__(self, values: Iterable[Value]) -> None:
        atoms = {atom for value in values for atom in value.atoms}
        roots = set[Atom]()
        while new := {x for x in atoms - roots if x.order}:
            roots |= new
            atoms |= {atom for root in new for atom in root.radicand().atoms}
        self._atoms = tuple(sorted(atoms, key=lambda atom: atom.serial))
        self._context = fmpq_mpoly_ctx.get(("x", len(atoms) or 1), "lex")
        self.one = self._context.constant(1)
        self._roots = sorted(roots, key=lambda atom: -atom.serial)

    def row(self, equation: Equation) -> Row:
        """The equation without denominators, in which the unknowns have whole multiples."""
        pairs = zip(equation, cleared([*equation.values()]), strict=True)
        return _primitive({n: self.inside(x) for n, x in pairs if x})

    def inside(self, x: Value) -> fmpq_mpoly:
        if not x.atoms:
            return self._context.constant(x.constant)
        places = dict(enumerate(map(self._atoms.index, x.atoms)))
        return x.top.project_to_context(self._context, mapping={**places})

    def value(self, x: fmpq_mpoly) -> Value:
        return Value.reduced(self._atoms, x)

    def lowered(self, row: Row) -> Row:
        return self.row({n: self.value(x) for n, x in row.items()}) if self._roots else row

    def rational_at(self, row: Row, unknown: int) -> Row:
        """The row with no square root in one entry, so that common factors show as such."""
        for root in self._roots:
            place = self._atoms.index(root)
            if root.order == 2 and row[unknown].degrees()[place] > 0:
                conjugate = 2 * row[unknown].subs({place: 0}) - row[unknown]
                row = self.lowered({n: _times(x, conjugate) for n, x in row.items()})
        return row


def _times(a: fmpq_mpoly, b: fmpq_mpoly) -> fmpq_mpoly:
    charge(2000 + 10 * len(a) * len(b))
    return a * b


def _primitive(row: Row) -> Row:
    if not row:
        return row
    common, *entries = sorted(row.values(), key=len)
    for x in entries:
        if common.is_constant():
            break
        charge(300 * len(x))
        common = common.gcd(x)
    common *= (next(iter(row.values())) / common).leading_coefficient()
    return {n: x / common for n, x in row.items()}


def _solved(equations: list[Equation]) -> Equation | None:
    """With the unknown 0 at 1. Each pivot is the entry that promises the least growth."""
    ring = Ring(x for row in equations for x in row.values())
    rows, eliminated = [*map(ring.row, equations)], list[tuple[int, Row]]()
    while rows := [row for row in rows if row]:
        if any(row.keys() == {0} for row in rows):
            return None
        uses = Counter(n for row in rows for n in row)
        sizes = [sum(map(len, row.values())) for row in rows]
        choices = (
            (len(x) ** 2 * sizes[r] * (uses[n] - 1) * (len(row) > 1), r, n)
            for r, row in enumerate(rows)
            for n, x in row.items()
            if n
        )
        _, place, unknown = min(choices)
        eliminated.append((unknown, pivot := ring.rational_at(rows.pop(place), unknown)))
        rows = [
            ring.lowered(_without(row, pivot, unknown)) if unknown in row else row for row in rows
        ]
    solution = {0: ring.one}
    for unknown, row in reversed(eliminated):
        if total := sum(
            (_times(x, solution[n]) for n, x in row.items() if n in solution), 0 * ring.one
        ):
            common = total.gcd(row[unknown])
            common *= (row[unknown] / common).leading_coefficient()
            if not (scale := row[unknown] / common).is_one():
                solution = {n: _times(x, scale) for n, x in solution.items()}
            solution = ring.lowered({**solution, unknown: -total / common})
    first = ring.value(solution[0])
    return {n: ring.value(x).over(first) for n, x in solution.items()}


def _without(row: Row, pivot: Row, unknown: int) -> Row:
    common = row[unknown].gcd(pivot[unknown])
    a, b = pivot[unknown] / common, row[unknown] / common
    found = {n: _times(x, a) for n, x in row.items() if n != unknown}
    for n in pivot.keys() - {unknown}:
        found[n] = found.get(n, 0) - _times(pivot[n], b)
    return _primitive({n: x for n, x in found.items() if x})
