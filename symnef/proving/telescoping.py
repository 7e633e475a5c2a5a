"""Creative telescoping: a recurrence for a sum whose summand F has the index k.

The search is for c_i(k) and G with c_0 F(k, j) + ... + c_r F(k - r, j) = G(j + 1) - G(j). G is a
combination of the products of sequences that occur in F, by polynomials in j over one denominator.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from math import prod
from typing import NamedTuple, cast

from symnef.kernel.discrete import Recurrent, Sum
from symnef.kernel.elementary import ONE, ZERO, Cases, InverseGamma, Power, line
from symnef.kernel.rational import Atom, Value, Variable, variable
from symnef.kernel.regions import Form, Region, combined, narrowed, opposite, plus
from symnef.kernel.rules import Goal, fact, subgoals
from symnef.kernel.session import Rejected, Stuck, Term, current, within
from symnef.kernel.taylor import Coefficient
from symnef.proving.convolutions import Convolution
from symnef.proving.dependence import is_basic, monomials
from symnef.proving.elimination import cleared, combination, common_denominator
from symnef.proving.failures import Doubt, OutOfReach, trying
from symnef.proving.gosper import Telescoper, gosper, is_rational
from symnef.proving.implications import implies, is_empty, shrunk
from symnef.proving.splitting import Step, interior, obstacle
from symnef.proving.value_parts import degree
from symnef.proving.workshop import Citation, Workshop, citation
from symnef.verdicts.kernel_terms import term_of

MAX_ORDER = 8
_MAX_MONOMIALS, _MAX_NARROWINGS = 24, 40
# How many terms at each end of the sum are tried apart from those that telescope.
_MARGINS = (0, 1, 2, 3, 5, 8, 13, 24)
_FEW, _FAR = 8, _MARGINS[-1] + MAX_ORDER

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


def _brief(goal: Goal, entry: Step, short: Term) -> Step:
    """An entry for the same fact: G may lack its long factor if the other is 0 at both ends."""
    G, value = goal.scope.body(cast(str, entry["over"]), short), goal.scope.value
    is_zero = not (G(value(entry["from"])) or G(value(entry["to"]) + 1))
    return {**entry, "certificate": short} if is_zero else entry


def _is_sure(identity: Goal, G: object, short: Term, deep: Region) -> bool:
    """Whether the kernel will take an identity that is long to check, so that it need not twice.

    It will if each part of it, with only the short factor of G, is what it was `deep` inside the
    range and has only atoms whose shifts need no condition.
    """

    def shortened(term: Term) -> Term:
        return short if term is G else [*map(shortened, term)] if isinstance(term, list) else term

    def parts(region: Region) -> list[Value]:
        _, here, there, *rows = cast(list[list[Term]], identity.term)
        with within(region):
            return [
                identity.scope.value(shortened(x)) for x in (here, there, *(r[2] for r in rows))
            ]

    if is_empty(identity.region):
        return False
    with trying():
        return (found := parts(identity.region)) == parts(deep) and all(
            x.is_split if isinstance(x, Power) else isinstance(x, InverseGamma | Variable)
            for part in found
            for x in part.atoms
        )
    return False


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
        deep = self._inside(ends, _FAR, _FAR)
        self._deep = interior(self._inner.region) if is_empty(deep) else deep
        if self._vanishes(self._deep):  # as binomial(25, j) does: look where it does not
            wider = (self._inside(ends, *x) for x in ((_FEW, _FAR), (_FAR, _FEW), (_FEW, _FEW)))
            self._deep = next((x for x in wider if not self._vanishes(x)), self._deep)

    def _inside(self, ends: Sequence[Form], *margins: int) -> Region:
        return narrowed(self._interior, (plus(x, -n) for x, n in zip(ends, margins, strict=True)))

    def _vanishes(self, region: Region) -> bool:
        with within(region), suppress(Stuck):
            return not self._sum.body.at({self._j: self._j.value})
        return False

    def _row(self, atom: Sum) -> Row:
        body, low, high = parts = [x.renamed(atom.bound or self._j, self._j) for x in atom.args]
        return Row(body, low, high, [*map(term_of, parts)])

    def recurrence(self, k: Variable, step: int) -> Recurrence:
        """In k, where earlier means k - `step`."""

        @cache
        def earlier(i: int) -> Row:
            _, low, high, terms = self._sum
            at, shift = {k: k.value - i * step}, ["add", k.label, -i * step]
            with within(self._deep):
                body = self._sum.body.at({**at, self._j: self._j.value})
            return Row(body, low.at(at), high.at(at), [["let", k.label, x, shift] for x in terms])

        with within(self._deep):
            found = self._of_convolution(k) if step == 1 else None
            found = found or self._least(earlier, k, step)
        if not found:
            raise OutOfReach(f"no recurrence of order {MAX_ORDER} or less was found")
        order, region = len(found.multiples) - 1, self._goal.region
        forms = (plus(f, -order * step * f.get(k.label, 0)) for f in map(dict, region))
        about = {"index": k.label, "step": step, "times": [term_of(c) for c in found.multiples]}
        about["sum"] = ["sum", self._j.label, *self._sum.terms]
        cite = self._proved(
            [*map(earlier, range(order + 1))], found, narrowed(region, forms), about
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
            if found is None:
                return None
            for margin in range(3):  # the sums may be at earlier indices
                region = shrunk(self._goal.region, margin)
                if cite := self._workshop.attempt(
                    partial(self._proved, rows, found, region, about)
                ):
                    return cite
        return None

    def _of_convolution(self, k: Variable) -> Telescoper | None:
        """A product of factorials has a shorter recurrence than the product of two series."""
        if not any(_is_sequence(x) and self._j in x.free for x in self._sum.body.atoms):
            return None
        convolution = Convolution.of(self._sum.body, k, self._j)
        found = convolution and convolution.telescoper(partial(self._reducer, self._inner, self._j))
        return found and Telescoper(found[0], ONE, found[1])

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
                x.over(atom.value) * self._later(atom)
                for x in found
                for atom in x.atoms
                if self._j in atom.free and _is_sequence(atom)
            ]
            if len(more := products(self._reducer(goal, self._j, [*found, *later]))) <= len(found):
                factors = common_denominator(values).factors()[1]
                below = prod((x**n for x, n in factors if self._j in x.atoms), start=ONE)
                return [x.over(below) for x in found]
            found = more
        raise OutOfReach("the shifts of a summand do not span a small space")

    def _later(self, atom: Atom) -> Value:
        """Of the two neighbours of a sequence in j, the one that is later in the sequence."""
        families = [family for family, _, _ in atom.positions()[:1]]

        def place(value: Value) -> int:
            firsts = (position for x in value.atoms for position in x.positions()[:1])
            return max((n for family, n, _ in firsts if family in families), default=0)

        return max((atom.at({self._j: self._j.value + side}) for side in (1, -1)), key=place)

    def _solved(self, summands: list[Value]) -> Telescoper | None:
        """By Gosper's method, which is complete; or else with G of about the summands' degree."""
        goal, j, count = self._inner, self._j, len(summands)
        if ratios := self._ratios([*summands, self._next(summands[0])]):
            return self._with_term(gosper(ratios[:-1], ratios[-1], j), lambda: summands)
        basis = self._basis(goal, summands)
        values = self._reducer(goal, j, [*summands, *basis, *map(self._next, basis)])
        basic, values = is_basic(values), cleared(values)
        here, there = values[count : count + len(basis)], values[count + len(basis) :]
        degrees = [degree(x, j) for x in values]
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
        return Telescoper(cleared(multiples), ONE, sum(parts, ZERO) * scale)

    def _with_term(
        self, found: Telescoper | None, summands: Callable[[], list[Value]]
    ) -> Telescoper | None:
        """Times the first summand, in the atoms that all share: those cancel removable poles."""
        if found is None:
            return None
        first = self._reducer(self._inner, self._j, [*summands(), self._next(summands()[0])])[0]
        return found._replace(short=found.short * first)

    def _ratios(self, values: list[Value]) -> list[Value] | None:
        """Each over the first, if those are all rational in j."""
        first, *_ = values = self._reducer(self._inner, self._j, values)
        ratios = [x.over(first) for x in values] if first else []
        return ratios if ratios and is_rational(ratios, self._j) else None

    def _least(self, earlier: Callable[[int], Row], k: Variable, step: int) -> Telescoper | None:
        """Of the least order. The shifts of a hypergeometric term all follow from the first."""

        def bodies(order: int) -> list[Value]:
            return [earlier(i).body for i in range(order + 1)]

        first = earlier(0).body
        known = self._ratios([first, earlier(1).body, self._next(first)])
        ratios = [ONE] if known and is_rational(known, k) else []
        for order in range(MAX_ORDER + 1):
            if known and ratios:
                found = self._with_term(gosper(ratios, known[2], self._j), partial(bodies, order))
                ratios.append(ratios[-1] * known[1].replaced({k: k.value - order * step}))
            else:
                found = self._solved(bodies(order))
            if found:
                return found
        return None

    def _proved(
        self, rows: list[Row], found: Telescoper, region: Region, about: object
    ) -> Citation:
        """The lemma, with as few terms left out of the telescoping as the kernel allows."""
        used = [(term_of(c), row) for c, row in zip(found.multiples, rows, strict=True) if c]
        reals = {name for name, x in self._goal.scope.names.items() if x.atoms and x.is_in("real")}
        G: Term = ["mul", short := term_of(found.short), term_of(found.long)]
        for sums, low, high, is_widest in self._ranges(used):
            ends = {"from": term_of(low), "to": term_of(high)}
            entry: Step = {"telescoping": sums, "over": self._j.label, "certificate": G, **ends}
            with trying(OutOfReach, Doubt):
                lemma, goal, proof = self._lemma(entry, short, region, reals)
                if is_widest and any(len(form) > 2 for form in goal.region - region):
                    continue  # it would leave out a whole diagonal, which a shorter range may keep
                name = self._workshop.record({**lemma, "about": about}, goal, proof)
                return citation(name, goal.indices)
        raise OutOfReach("the certificate of its recurrence has a pole inside the sum")

    def _ranges(
        self, used: list[tuple[Term, Row]]
    ) -> Iterator[tuple[list[Term], Value, Value, bool]]:
        """The sums, and where they telescope: on the widest range if hypergeometric, or on less."""
        j, own = self._j.label, self._sum
        lows = sorted((x.low for _, x in used), key=lambda x: (x - own.low).number or 0)
        highs = sorted((x.high for _, x in used), key=lambda x: (x - own.high).number or 0)
        is_plain = not any(_is_sequence(x) for _, row in used for x in row.body.atoms)
        if is_plain and not any((x - ends[0]).atoms for ends in (lows, highs) for x in ends):
            ends = [term_of(lows[0]), term_of(highs[-1])]
            yield [[c, j, row.terms[0], *ends] for c, row in used], lows[0], highs[-1], True
        for margin in _MARGINS:
            yield (
                [[c, j, *row.terms] for c, row in used],
                lows[-1] + margin,
                highs[0] - margin,
                False,
            )

    def _lemma(
        self, entry: Step, short: Term, region: Region, reals: set[str]
    ) -> tuple[Step, Goal, Step]:
        """The fact, on as much of the region as it is defined on."""
        step: Step = {"rule": "algebra", "facts": [{"times": 1, **entry}]}
        for _ in range(_MAX_NARROWINGS):
            try:
                with within(region):
                    there = self._workshop.informed(replace(self._goal, region=region))
                    brief, left = _brief(there, entry, short), list[Goal]()
                    value, _ = fact(there, brief, left)
                    for atom in value.atoms:
                        if isinstance(atom, Cases):
                            raise Stuck("", line(atom.args[0], ""))
                    lemma, goal = self._workshop.stated(
                        term_of(value), reals, self._goal.indices, region
                    )
                    is_sure = _is_sure(left[0], brief["certificate"], short, self._deep)
                    if not (is_sure and all(isinstance(x, Sum | Variable) for x in value.atoms)):
                        subgoals(goal, {"rule": "algebra", "facts": [{"times": 1, **brief}]})
                    if is_sure:
                        return lemma, goal, {**step, "then": [{"rule": "algebra", "facts": []}]}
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
