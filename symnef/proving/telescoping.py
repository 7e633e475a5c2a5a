"""Creative telescoping: a recurrence for a sum whose summand F has the index k.

The search is for c_i(k) and G with c_0 F(k, j) + ... + c_r F(k - r, j) = G(j + 1) - G(j). G is a
combination of the products of sequences that occur in F, by polynomials in j over one denominator.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import prod

from symnef.kernel.discrete import Recurrent, Sum
from symnef.kernel.elementary import ONE, ZERO, Cases, line
from symnef.kernel.rational import Atom, Value, Variable, variable
from symnef.kernel.regions import Form, Region, combined, narrowed, opposite, plus
from symnef.kernel.rules import Goal, subgoals
from symnef.kernel.session import Exhausted, Rejected, Stuck, current, within
from symnef.kernel.taylor import Coefficient
from symnef.proving.convolutions import Convolution
from symnef.proving.dependence import is_basic, monomials
from symnef.proving.elimination import combination, common_denominator
from symnef.proving.failures import Doubt, OutOfReach
from symnef.proving.implications import implies, is_empty
from symnef.proving.splitting import Step, interior, obstacle
from symnef.proving.workshop import Workshop, reals_of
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

    lemma: str
    indices: tuple[str, ...]
    order: int


def _is_sequence(atom: Atom) -> bool:
    """Whether it has shifts that are no multiples of it."""
    if isinstance(atom, Recurrent):
        return len(atom.rule) > 2 or any(atom.rule[1:])
    return isinstance(atom, Sum | Coefficient)


class Telescoping:
    """For one sum on a goal's region. Earlier means k - `step`. Call it within the interior."""

    def __init__(
        self, workshop: Workshop, goal: Goal, atom: Sum, k: Variable, step: int, reducer: Reducer
    ) -> None:
        assert atom.bound is not None
        self._workshop, self._goal, self._k, self._step = workshop, goal, k, step
        self._j, self._reducer = variable(workshop.name("j"), "whole"), reducer
        self._body, self._low, self._high = (x.renamed(atom.bound, self._j) for x in atom.args)
        self._interior = current().region

    def _earlier(self, value: Value, i: int) -> Value:
        return value.at({self._k: self._k.value - i * self._step})

    def recurrence(self) -> Recurrence:
        j = self._j.value
        ends = line(j - self._low, "a bound"), line(self._high - j, "a bound")
        inner = self._goal.declaring([self._j.label], "whole").where(*ends)
        deep = narrowed(self._interior, (plus(end, -_MARGINS[-1] - MAX_ORDER) for end in ends))
        deep = interior(inner.region) if is_empty(deep) else deep
        with within(deep):
            convolution = self._convolution()
            found = convolution and convolution.telescoper(partial(self._reducer, inner, self._j))
        if found:
            return self._proved(*found)
        for order in range(MAX_ORDER + 1):
            with within(deep):
                summands = [self._earlier(self._body, i) for i in range(order + 1)]
                found = self._solved(inner, summands)
            if found:
                return self._proved(*found)
        raise OutOfReach(f"a sum has no recurrence of order {MAX_ORDER} or less that was found")

    def _convolution(self) -> Convolution | None:
        """A product of factorials has a shorter recurrence than the product of two series."""
        has_sequence = any(_is_sequence(x) and self._j in x.free for x in self._body.atoms)
        return (
            Convolution.of(self._body, self._k, self._j)
            if has_sequence and self._step == 1
            else None
        )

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

    def _solved(self, goal: Goal, summands: list[Value]) -> tuple[list[Value], Value] | None:
        j, basis, count = self._j, self._basis(goal, summands), len(summands)
        values = self._reducer(goal, j, [*summands, *basis, *map(self._next, basis)])
        scale, basic = common_denominator(values), is_basic(values)
        values = [x * scale for x in values]
        here, there = values[count : count + len(basis)], values[count + len(basis) :]
        degrees = [max(x.powers_of(j), default=0) for x in values]
        most = max(max(degrees[:count]) - min(degrees[count:], default=0), 0) + 1
        terms = [(e, place) for e in range(most + 1) for place in range(len(basis))]
        differences = [here[n] * j.value**e - there[n] * (j.value + 1) ** e for e, n in terms]
        columns = [values[0], *differences, *values[1:count]]
        weights = combination([x.collected(lambda atom: atom is j or basic(atom)) for x in columns])
        if weights is None:
            return None
        scale = common_denominator(multiples := [ONE, *weights[1 + len(terms) :]])
        parts = (
            c * j.value**e * basis[n] for c, (e, n) in zip(weights[1:], terms, strict=False) if c
        )
        return [c * scale for c in multiples], sum(parts, ZERO) * scale

    def _proved(self, multiples: list[Value], G: Value) -> Recurrence:
        """The lemma, with as few terms left out of the telescoping as the kernel allows."""
        order, j = len(multiples) - 1, self._j.label
        ends = [
            (self._earlier(self._low, i), self._earlier(self._high, i)) for i in range(order + 1)
        ]
        shifts = [["add", self._k.label, -i * self._step] for i in range(order + 1)]
        whole = ["sum", j, term_of(self._body), term_of(self._low), term_of(self._high)]
        sums = [
            [term_of(c), j, *(["let", self._k.label, x, shift] for x in whole[2:])]
            for c, shift in zip(multiples, shifts, strict=True)
        ]
        low = max((low for low, _ in ends), key=lambda x: (x - self._low).number or 0)
        high = min((high for _, high in ends), key=lambda x: (x - self._high).number or 0)
        for margin in _MARGINS:
            entry: Step = {
                "telescoping": sums,
                "over": j,
                "from": term_of(low + margin),
                "to": term_of(high - margin),
                "certificate": term_of(G),
            }
            try:
                lemma, goal, proof = self._lemma(entry, order)
            except Exhausted:
                raise
            except (Rejected, OutOfReach, Doubt):
                continue
            about = {
                "sum": whole,
                "index": self._k.label,
                "step": self._step,
                "times": [term_of(c) for c in multiples],
            }
            return Recurrence(
                self._workshop.record({**lemma, "about": about}, goal, proof), goal.indices, order
            )
        raise OutOfReach("the certificate of a sum's recurrence has a pole inside the sum")

    def _lemma(self, entry: Step, order: int) -> tuple[Step, Goal, Step]:
        """The fact, on as much of the goal's region as it is defined on."""
        k, region = self._k.label, self._goal.region
        region = narrowed(
            region, (plus(f, -order * self._step * f.get(k, 0)) for f in map(dict, region))
        )
        for _ in range(_MAX_NARROWINGS):
            try:
                with within(region):
                    value = self._workshop.fact(replace(self._goal, region=region), entry).value
                    for atom in value.atoms:
                        if isinstance(atom, Cases):
                            raise Stuck("", line(atom.args[0], ""))
                    reals = reals_of(value, self._body)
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
