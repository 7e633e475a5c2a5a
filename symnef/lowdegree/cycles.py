"""The weight of the cycles of a factor graph, from the kernels along them.

A cycle whose observations have the kernels K_1, ..., K_m adds the square of the trace of their
product. Summed over the blocks that is tr(T^m)/(2 m), where T is the sum of the Kronecker squares
of the kernels, and acts on pairs of labels. T is self-adjoint and maps positive semidefinite
matrices to such, so its largest eigenvalue is its spectral radius. Cycles sum to
-log det(1 - T)/2 if that is below 1, and diverge otherwise.

A kind that no kernel joins to itself is stepped over: T = [[0, B], [B*, A]] becomes A + B* B. By
Schur's complement that has the same det(1 - T), and its largest eigenvalue is below 1 exactly when
that of T is. That eigenvalue is snr.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product as pairs_of

from sympy import Add, CRootOf, Expr, Max, S, default_sort_key

from symnef.exact.constraints import Constraint
from symnef.exact.fields import Field
from symnef.exact.products import in_factors, product, tidy
from symnef.exact.signs import is_positive
from symnef.lowdegree.asymptotics import Asymptotics
from symnef.lowdegree.eigenvalues import Rows, matrix_product, spectrum
from symnef.runtime.errors import UndecidedError

# The most rows of T, where it has to be written out.
_MOST_PAIRS = 150


@dataclass(frozen=True)
class Step:
    """`information` times `strength` times the Kronecker square of `rows`, between two kinds."""

    start: int
    end: int
    information: Expr
    strength: Expr
    rows: Rows

    def then(self, other: "Step") -> "Step":
        """This step, followed by the other."""
        weights = self.information * other.information, self.strength * other.strength
        return Step(self.start, other.end, *weights, matrix_product(self.rows, other.rows))

    @property
    def trace(self) -> Expr:
        """What it adds to the trace of T."""
        if self.start != self.end:
            return S.Zero
        diagonal = Add(*(row[s] for s, row in enumerate(self.rows)))
        return self.information * self.strength * diagonal**2


@dataclass(frozen=True)
class Spectrum:
    """The eigenvalues of a part of T, which are `values` times the sum of `factors`.

    The largest value is among `candidates`. `is_plain` says that all are short enough to print.
    """

    factors: list[Expr]
    values: Counter[Expr]
    candidates: set[Expr]
    is_plain: bool

    def scaled(self, value: Expr) -> Expr:
        """The eigenvalue for one of the values."""
        if isinstance(value, Max):
            return product([Add(*self.factors), value])
        return Add(*(product([factor, value]) for factor in self.factors))


def spectra(steps: Sequence[Step], large: Asymptotics) -> list[Spectrum]:
    """One for each set of kinds that the steps connect. Each step's reverse must be among them."""
    found = (
        _of_one_kernel(part, large) or _of_any_kernels(part, large.domain)
        for part in _connected(_shortened(steps))
    )
    return [x for x in found if x.values]


def largest_eigenvalue(parts: Sequence[Spectrum], domain: Sequence[Constraint]) -> Expr:
    """That of all the parts."""
    if len(parts) == 1:
        return parts[0].scaled(_largest(parts[0].candidates, domain))
    return _largest({x.scaled(top) for x in parts for top in x.candidates} or {S.Zero}, domain)


def _shortened(steps: Sequence[Step]) -> list[Step]:
    """Without as many kinds as can be stepped over, those with the most labels first."""
    widths = {x.start: len(x.rows) for x in steps}
    skipped: set[int] = set()
    for k in sorted(widths, key=lambda k: -widths[k]):
        if not any(x.start == k and x.end in {k, *skipped} for x in steps):
            skipped.add(k)
    over = [x.then(y) for x in steps for y in steps if x.end == y.start and x.end in skipped]
    return [x for x in steps if not {x.start, x.end} & skipped] + over


def _connected(steps: Sequence[Step]) -> list[list[Step]]:
    groups: list[set[int]] = []
    for step in steps:
        ends = {step.start, step.end}
        groups = [x for x in groups if not x & ends] + [
            ends.union(*(x for x in groups if x & ends))
        ]
    return [[x for x in steps if x.start in group] for group in groups]


def _of_one_kernel(steps: Sequence[Step], large: Asymptotics) -> Spectrum | None:
    """If all are multiples of one kernel on one kind, T has the products of its eigenvalues."""
    if len({x.start for x in steps}) > 1 or (multiples := _multiples(steps)) is None:
        return None
    unit, own = spectrum(steps[0].rows, large.domain)
    factors = [
        product([x.information, large.written(x.strength * (multiple * unit) ** 2)])
        for x, multiple in zip(steps, multiples, strict=True)
    ]
    values: Counter[Expr] = Counter()
    for (x, i), (y, j) in pairs_of(own.items(), repeat=2):
        values[x * y] += i * j
    squares = {x**2 if x.is_number else tidy(x**2) for x in own}
    return Spectrum(factors, values, squares, len(own) <= 2 or all(x.is_Rational for x in own))


def _multiples(steps: Sequence[Step]) -> list[Expr] | None:
    """What the first step's matrix is multiplied by to give each, if they are in proportion."""
    if len(steps) == 1:
        return [S.One]
    field = Field({x for step in steps for row in step.rows for x in row})
    flat = [[field.convert(x) for row in step.rows for x in row] for step in steps]
    if (pivot := next((i for i, x in enumerate(flat[0]) if x), None)) is None:
        return None
    ratios = [entries[pivot] / flat[0][pivot] for entries in flat]
    for ratio, entries in zip(ratios, flat, strict=True):
        if any(x - ratio * y for x, y in zip(entries, flat[0], strict=True)):
            return None
    return [in_factors(field, ratio) for ratio in ratios]


def _of_any_kernels(steps: Sequence[Step], domain: Sequence[Constraint]) -> Spectrum:
    widths = {x.start: len(x.rows) for x in steps}
    states = [
        (k, *pair) for k, width in widths.items() for pair in pairs_of(range(width), repeat=2)
    ]
    if len(states) > _MOST_PAIRS:
        raise UndecidedError(
            f"the kernels of the blocks are not multiples of one, and act on {len(states)} pairs "
            f"of labels; snr is found for up to {_MOST_PAIRS}"
        )

    def entry(row: tuple[int, ...], column: tuple[int, ...]) -> Expr:
        (k, s, t), (other, u, v) = row, column
        own = (x for x in steps if (x.start, x.end) == (k, other))
        return Add(*(x.information * x.strength * x.rows[s][u] * x.rows[t][v] for x in own))

    unit, found = spectrum([[entry(row, column) for column in states] for row in states], domain)
    values = Counter({product([unit, x]): times for x, times in found.items()})
    return Spectrum([S.One], values, set(values), not any(x.has(CRootOf) for x in values))


def _largest(values: Iterable[Expr], domain: Sequence[Constraint]) -> Expr:
    """Their maximum, without those that are shown to be no larger than another."""
    kept: list[Expr] = []
    for x in sorted(values, key=default_sort_key):
        if not any(is_positive(x - other, domain) is False for other in kept):
            kept = [*(other for other in kept if is_positive(other - x, domain) is not False), x]
    return Max(*kept, evaluate=False) if len(kept) > 1 else kept[0]
