"""The logarithm of a product over observations, with its two dependences pulled apart.

If N_T observations are of kind T, then

    sum_T N_T log phi_T(u) = N base(u) + sum_a S_a l_a(u),

where N counts all observations, each *statistic* S_a is a combination of the N_T with whole
coefficients, and the series l_a are independent over the rationals. So the norm needs only the
joint moments of the S_a, which know nothing of the family, and the products of powers of the l_a,
which know nothing of the prior. Often there is a single statistic.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from flint import fmpq, fmpq_mat

from symnef.exact.fields import Field
from symnef.exact.polynomials import Polynomial, Scalar
from symnef.lowdegree.channels import Logs
from symnef.lowdegree.scalar_arithmetic import RATIONALS, common_denominator, common_factor

T = TypeVar("T")


@dataclass(frozen=True)
class Statistics:
    """S_a = sum_T columns[a][T] N_T, and l_a = series[a], whose lowest power is valuations[a]."""

    columns: list[list[int]]
    valuations: list[int]
    series: list[Polynomial]
    base: Polynomial

    def at(self, observations: Mapping[int, Scalar]) -> list[Scalar]:
        """The value of each statistic, from the N_T."""
        return [sum(N * column[T] for T, N in observations.items()) for column in self.columns]

    def walk(self, start: T, step: Callable[[T, int, int, int], T], degree: int) -> Iterator[T]:
        """A value for each product of powers of the l_a that starts at `degree` or lower.

        The order is always the same. `step(value, a, power, room)` takes one more factor a, which
        makes `power` of them and leaves `room` degrees.
        """

        def below(value: T, a: int, room: int) -> Iterator[T]:
            if a == len(self.valuations):
                yield value
                return
            yield from below(value, a + 1, room)
            for power in range(1, room // self.valuations[a] + 1):
                left = room - power * self.valuations[a]
                value = step(value, a, power, left)
                yield from below(value, a + 1, left)

        return below(start, 0, degree)

    def products(self, degree: int) -> float:
        """About how many values `walk` gives."""
        count = 1.0
        for a, valuation in enumerate(self.valuations, 1):
            count *= 1 + degree / (valuation * a)
        return count


def _rational_columns(field: Field, values: Sequence[Scalar]) -> list[list[fmpq]]:
    """Rational vectors, of which `values` is a combination."""
    if field.is_rational:
        return [list(values)]
    lower = common_denominator(values)
    tables = [(value.numerator * (lower // value.denominator)).to_dict() for value in values]
    monomials = sorted(set().union(*tables))
    return [[table.get(monomial, fmpq(0)) for table in tables] for monomial in monomials]


def _pivots(vectors: Sequence[Sequence[fmpq | int]]) -> list[int]:
    """The places of the vectors that are no combination of those before them."""
    echelon, rank = fmpq_mat(vectors).transpose().rref()
    pivots, place = [], 0
    for row in range(rank):
        while not echelon[row, place]:
            place += 1
        pivots.append(place)
    return pivots


def separate(logs: Logs, *, with_base: bool) -> Statistics:
    """The fewest statistics, with the highest valuations. Unless `with_base`, base is 0."""
    field, kinds = logs.field, len(logs.rows)
    vectors, degrees = [[fmpq(int(with_base))] * kinds], [0]
    for j, values in enumerate(zip(*logs.rows, strict=True), 1):
        found = _rational_columns(field, values)
        vectors += found
        degrees += [j] * len(found)
    pivots, nothing = _pivots(vectors), field.polynomial([])
    if not pivots:
        return Statistics([], [], [], nothing)
    factors = [common_factor(RATIONALS, vectors[p]) for p in pivots]
    columns = [[int(x / g) for x in vectors[p]] for p, g in zip(pivots, factors, strict=True)]
    rows = [list(row) for row in zip(*columns, strict=True)]
    chosen = _pivots(rows)
    known = [field.polynomial([0, *logs.rows[T]]) for T in chosen]
    series = [
        sum((L * x for L, x in zip(known, row, strict=True) if x), nothing)
        for row in fmpq_mat([rows[T] for T in chosen]).inv().tolist()
    ]
    valuations = [degrees[p] for p in pivots]
    if with_base:
        return Statistics(columns[1:], valuations[1:], series[1:], series[0])
    return Statistics(columns, valuations, series, nothing)
