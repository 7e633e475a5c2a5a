"""Creative telescoping: a recurrence for a sum whose summand F has the index k.

The search is for c_i(k) and G with c_0 F(k, j) + ... + c_r F(k - r, j) = G(j + 1) - G(j). G is a
combination of the products of sequences that occur in F, by polynomials in j over one denominator.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from math import prod
from typing import NamedTuple

from symnef.kernel.discrete import Recurrent, Sum
from symnef.kernel.elementary import ONE, ZERO, Cases, line
from symnef.kernel.rational import Atom, Value, Variable, variable
from symnef.kernel.regions import Form, Region, combined, narrowed, opposite, plus
from symnef.kernel.rules import Goal, subgoals
from symnef.kernel.session import Exhausted, Rejected, Stuck, Term, current, within
from symnef.kernel.taylor import Coefficient
from symnef.proving.convolutions import Convolution
from symnef.proving.dependence import is_basic, monomials
from symnef.proving.elimination import cleared, combination, common_denominator
from symnef.proving.failures import Doubt, OutOfReach
from symnef.proving.gosper import Ansatz, gosper_ansatz
from symnef.proving.implications import implies, is_empty
from symnef.proving.splitting import Step, interior, obstacle
from symnef.proving.workshop import Citation, Workshop, citation
from symnef.verdicts.kernel_terms import term_of

MAX_ORDER = 8
_MAX_MONOMIALS, _MAX_NARROWINGS = 24, 40
# How many terms at each end of the sum are tried apart from those that telescope.
_MARGINS = (0, 1, 2, 3, 5, 8, 13, 24)

# Relates the atoms of some values, which differ by shifts of the variable of the sum.
Reducer = Callable[[Goal, Variable, Sequence[Value]], list[Value]]


@dataclass(frozen=True)
class Recurrence:
    """A lemma, in the `indices`, that gives the sum from those of `order` earlier indices."""

    cite: Citation
    indices: tuple[str, ...]
    order: int


def _is_sequence(atom: Atom) -> bool:
    """Whether it has shifts that are no multiples of it."""
    if isinstance(atom, Recurrent):
        return len(atom.rule) > 2 or any(atom.rule[1:])
    return isinstance(atom, Sum | Coefficient)


class Row(NamedTuple):
    """A sum over j. The values may hold only far from its ends; its three `terms` always do."""

    body: Value
    low: Value
    high: Value
    terms: list[Term]


class Telescoping:
    """For one sum on a goal's region. Call it within the interior."""

    def __init__(self, workshop: Workshop, goal: Goal, atom: Sum, reducer: Reducer) -> None:
        self._workshop, self._goal, self._reducer = workshop, goal, reducer
        self._j, self._interior = variable(workshop.name("j"), "whole"), current().region
        self._sum, j = self._row(atom), self._j.value
        ends = line(j - self._sum.low, "a bound"), line(self._sum.high - j, "a bound")
        self._inner = goal.declaring([self._j.label], "whole").where(*ends)
        deep = narrowed(self._interior, (plus(end, -_MARGINS[-1] - MAX_ORDER) for end in ends))
        self._deep = interior(self._inner.region) if is_empty(deep) else deep

    def _row(self, atom: Sum) -> Row:
        body, low, high = parts = [x.renamed(atom.bound or self._j, self._j) for x in atom.args]
        return Row(body, low, high, [*map(term_of, parts)])

    def recurrence(self, k: Variable, step: int) -> Recurrence:
        """In k, where earlier means k - `step`."""

        def earlier(i: int) -> Row:
            _, low, high, terms = self._sum
            at, shift = {k: k.value - i * step}, ["add", k.label, -i * step]
            with within(self._deep):
                body = self._sum.body.at({**at, self._j: self._j.value})
            return Row(body, low.at(at), high.at(at), [["let", k.label, x, shift] for x in terms])

        with within(self._deep):
            found = self._of_convolution(k) if step == 1 else None
            for order in range(MAX_ORDER + 1):
                found = found or self._solved([earlier(i).body for i in range(order + 1)])
        if not found:
            raise OutOfReach(f"no recurrence of order {MAX_ORDER} or less was found")
        order, region = len(found[0]) - 1, self._goal.region
        forms = (plus(f, -order * step * f.get(k.label, 0)) for f in map(dict, region))
        about = {"index": k.label, "step": step, "times": [term_of(c) for c in found[0]]}
        cite = self._proved(
            [*map(earlier, range(order + 1))], *found, narrowed(region, forms), about
        )
        return Recurrence(cite, self._goal.indices, order)

    def relation(self, others: Sequence[Sum]) -> Citation | None:
        """A lemma that gives the sum from some others, if the search finds one."""
        rows = [self._sum, *map(self._row, others)]
        with suppress(OutOfReach):
            with within(self._deep):
                found = self._solved([row.body.at({self._j: self._j.value}) for row in rows])
            about = (
                "Some sums are related by creative telescoping, up to a few terms at their ends."
            )
            for margin in range(3 if found else 0):  # the sums may be at earlier indices
                region = narrowed(Region(), (plus(dict(f), -margin) for f in self._goal.region))
                if cite := self._workshop.attempt(
                    partial(self._proved, rows, *found or (), region, about)
                ):
                    return cite
        return None

    def _of_convolution(self, k: Variable) -> tuple[list[Value], Value] | None:
        """A product of factorials has a shorter recurrence than the product of two series."""
        if not any(_is_sequence(x) and self._j in x.free for x in self._sum.body.atoms):
            return None
        convolution = Convolution.of(self._sum.body, k, self._j)
        return convolution and convolution.telescoper(partial(self._reducer, self._inner, self._j))

    def _next(self, value: Value) -> Value:
        return value.at({self._j: self._j.value + 1})

    def _basis(self, goal: Goal, summands: list[Value]) -> list[Value]:
        """The products of sequences that G may have, each over the common denominator."""
        values = self._reducer(goal, self._j, summands)
        if any(isinstance(atom, Cases) for value in values for atom in value.atoms):
            raise OutOfReach("a summand changes its form inside the range of the sum")

        def products(values: list[Value]) -> list[Value]:
            basic = is_basic(values)
            return list(
                dict.fromkeys(x for value in values if value for x in monomials(value, basic))
            )

        found = products(values)
        while len(found) <= _MAX_MONOMIALS:
            later = [
                x.over(atom.value) * y for x in found for atom in x.atoms for y in self._later(atom)
            ]
            if len(more := products(self._reducer(goal, self._j, [*found, *later]))) <= len(found):
                factors = common_denominator(values).factors()[1]
                below = prod((x**n for x, n in factors if self._j in x.atoms), start=ONE)
                return [x.over(below) for x in found]
            found = more
        raise OutOfReach("the shifts of a summand do not span a small space")

    def _later(self, atom: Atom) -> Iterator[Value]:
        """The next member of a sequence in j that is not a multiple of this one."""
        if self._j in atom.free:
            own = atom.positions()
            if _is_sequence(atom):
                shifted = [atom.at({self._j: self._j.value + side}) for side in (1, -1)]
                places = [
                    max(
                        (
                            x.positions()[0][1]
                            for x in y.atoms
                            if own and x.positions() and x.positions()[0][0] == own[0][0]
                        ),
                        default=0,
                    )
                    for y in shifted
                ]
                yield shifted[places[1] > places[0]]

    def _ansatz(self, summands: list[Value]) -> Ansatz:
        """Gosper's, which is complete; or else polynomials of about the summands' degree."""
        goal, j, count = self._inner, self._j, len(summands)
        *values, following = self._reducer(goal, j, [*summands, self._next(summands[0])])
        if found := gosper_ansatz(values, following, j):
            return found
        basis = self._basis(goal, summands)
        values = cleared(self._reducer(goal, j, [*summands, *basis, *map(self._next, basis)]))
        here, there = values[count : count + len(basis)], values[count + len(basis) :]
        degrees = [max(x.powers_of(j), default=0) for x in values]
        most = max(max(degrees[:count]) - min(degrees[count:], default=0), 0) + 1
        terms = [(e, place) for e in range(most + 1) for place in range(len(basis))]
        differences = [here[n] * j.value**e - there[n] * (j.value + 1) ** e for e, n in terms]
        return Ansatz(values[:count], differences, [j.value**e * basis[n] for e, n in terms], ONE)

    def _solved(self, summands: list[Value]) -> tuple[list[Value], Value] | None:
        (first, *others), differences, unknowns, unit = self._ansatz(summands)
        j, basic = self._j, is_basic(columns := [first, *differences, *others])
        weights = combination([x.collected(lambda atom: atom is j or basic(atom)) for x in columns])
        if weights is None:
            return None
        scale = common_denominator(multiples := [ONE, *weights[1 + len(unknowns) :]])
        parts = (c * scale * x for c, x in zip(weights[1:], unknowns, strict=False) if c)
        return cleared(multiples), sum(parts, ZERO) * unit

    def _proved(
        self, rows: list[Row], multiples: list[Value], G: Value, region: Region, about: object
    ) -> Citation:
        """The lemma, with as few terms left out of the telescoping as the kernel allows."""
        used = [(c, row) for c, row in zip(multiples, rows, strict=True) if c]
        sums = [[term_of(c), self._j.label, *row.terms] for c, row in used]
        low = max((row.low for _, row in used), key=lambda x: (x - self._sum.low).number or 0)
        high = min((row.high for _, row in used), key=lambda x: (x - self._sum.high).number or 0)
        reals = {name for name, x in self._goal.scope.names.items() if x.atoms and x.is_in("real")}
        for margin in _MARGINS:
            ends = {"from": term_of(low + margin), "to": term_of(high - margin)}
            entry: Step = {
                "telescoping": sums,
                "over": self._j.label,
                "certificate": term_of(G),
                **ends,
            }
            try:
                lemma, goal, proof = self._lemma(entry, region, reals)
            except Exhausted:
                raise
            except (Rejected, OutOfReach, Doubt):
                continue
            name = self._workshop.record({**lemma, "about": about}, goal, proof)
            return citation(name, goal.indices)
        raise OutOfReach("the certificate of its recurrence has a pole inside the sum")

    def _lemma(self, entry: Step, region: Region, reals: set[str]) -> tuple[Step, Goal, Step]:
        """The fact, on as much of the region as it is defined on."""
        for _ in range(_MAX_NARROWINGS):
            try:
                with within(region):
                    value = self._workshop.fact(replace(self._goal, region=region), entry).value
                    for atom in value.atoms:
                        if isinstance(atom, Cases):
                            raise Stuck("", line(atom.args[0], ""))
                    lemma, goal = self._workshop.stated(
                        term_of(value), reals, self._goal.indices, region
                    )
                    subgoals(goal, step := {"rule": "algebra", "facts": [{"times": 1, **entry}]})
            except Stuck as stuck:
                region = narrowed(region, [self._as_in_interior(obstacle(stuck)[0], region)])
            else:
                return lemma, goal, self._workshop.solve(goal, step, is_quick=True)
        raise Rejected("the sum's recurrence starts too late")

    def _as_in_interior(self, form: Form, region: Region) -> Form:
        """A bound on the form that the interior keeps, and the region does not."""
        for bound in (form, combined((-1, form)), plus(form, -1), opposite(form)):
            if implies(self._interior, bound) and not implies(region, bound):
                return bound
        raise Rejected("the terms of a sum are not all defined")
