"""Values in terms of independent atoms, with the facts that it took to get there."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import cast

from symnef.kernel.discrete import Recurrent, Sum, aligned
from symnef.kernel.elementary import ZERO, Power
from symnef.kernel.expectation import Expectation
from symnef.kernel.rational import Atom, Value, Variable, variable
from symnef.kernel.regions import Region
from symnef.kernel.rules import Goal
from symnef.kernel.session import current
from symnef.kernel.taylor import Coefficient
from symnef.proving import coefficients, contiguity
from symnef.proving.contiguity import has_moving_rule, is_contiguous
from symnef.proving.expectations import Reduction
from symnef.proving.failures import OutOfReach
from symnef.proving.implications import implies
from symnef.proving.splitting import Step
from symnef.proving.telescoping import MAX_ORDER, Recurrence, Telescoping
from symnef.proving.value_parts import below, degree
from symnef.proving.workshop import Fact, Workshop
from symnef.verdicts.kernel_terms import term_of

# For each shape of sum: the recurrence of which it is a shift, and the shift.
Families = dict[tuple[Value, ...], tuple[Recurrence, int]]


class Reduced:
    """Each given value is one of `values` plus multiples of facts.

    Sums that have the index k go by their recurrences, in which earlier means k - `step`. If
    `is_joint`, relations between different sums are looked for too.
    """

    def __init__(
        self,
        workshop: Workshop,
        goal: Goal,
        given: Sequence[Value],
        k: Variable | None = None,
        step: int = 1,
        *,
        is_joint: bool = False,
    ) -> None:
        self._workshop, self._goal, self._k, self._step = workshop, goal, k, step
        self._is_joint = is_joint
        self._used: list[tuple[Fact, list[Value]]] = []
        self.values = aligned(given)
        # The least shift that each family of atoms had when it was first met.
        self._floors: dict[Hashable, int] = {}
        # Of sequences that differ only by whole shifts of a parameter, the one that is kept.
        self._references: list[Recurrent] = []
        self._kept: set[Atom] = set()
        while found := next((x for x in self._eliminations() if x[0] not in self._kept), None):
            self._eliminate(*found)

    def entries(self, weights: Sequence[Value]) -> list[Step]:
        """The facts of a combination of the given values, as a step lists them."""
        totals = ((fact, sum(map(Value.__mul__, weights, each), ZERO)) for fact, each in self._used)
        parts = ((total * c, entry) for fact, total in totals for c, entry in fact.parts)
        return [{"times": term_of(times), **entry} for times, entry in parts if times]

    def _eliminations(self) -> Iterator[tuple[Atom, Fact]]:
        atoms = sorted({x for value in self.values for x in value.atoms}, key=lambda x: -x.serial)
        heights = self._heights(atoms)
        for atom in sorted(atoms, key=lambda x: -heights.get(x, 0)):
            with _about(atom):
                fact = self._fact(atom, heights.get(atom, 0))
            if fact:
                yield atom, fact
        sums = [x for x in atoms if isinstance(x, Sum)]
        yield from self._by_relations(sums, are_any=False)
        yield from self._by_recurrences([x for x in sums if self._k in x.args[0].free])
        yield from self._by_relations(sums, are_any=True) if self._is_joint else ()

    def _heights(self, atoms: Sequence[Atom]) -> dict[Atom, int]:
        """How far above the floor of its family each atom is, of those that facts move down."""
        places = {atom: place for atom in atoms if (place := _place(atom))}
        for family, _ in places.values():
            self._floors.setdefault(family, min(n for x, n in places.values() if x == family))
        return {atom: max(n - self._floors[family], 0) for atom, (family, n) in places.items()}

    def _fact(self, atom: Atom, height: int) -> Fact | None:
        workshop, goal = self._workshop, self._goal
        if isinstance(atom, Expectation):
            reduction = Reduction(workshop, goal, atom)
            if any(isinstance(x, Expectation) for x in below(atom)):
                return reduction.of_inner(self._at_real)
            key = atom, height > 0, current().region
            return workshop.once(key, partial(reduction.fact, may_lower=height > 0))
        if isinstance(atom, Coefficient):
            return self._of_coefficient(atom, height)
        if isinstance(atom, Recurrent) and has_moving_rule(atom):
            references = self._references
            if not any(x.args[1:] == atom.args[1:] or is_contiguous(atom, x) for x in references):
                present = {x for value in self.values for x in value.atoms}
                references.append(contiguity.simplest(atom, present))
            if first := next((x for x in references if is_contiguous(atom, x)), None):
                return contiguity.in_terms_of(workshop, goal, atom, first)
        return None

    def _at_real(self, atom: Atom, name: str) -> Value | None:
        """The body of a binder, reduced with a real symbol for its variable, if that changes it."""
        body = atom.opened(atom.args[0])(variable(name, "real").value)
        (plain,) = Reduced(self._workshop, self._goal.declaring([name], "real"), [body]).values
        return None if plain == body else plain

    def _of_coefficient(self, atom: Coefficient, height: int) -> Fact | None:
        workshop, goal = self._workshop, self._goal
        if any(isinstance(x, Expectation) for x in below(atom)):
            if height and (fact := coefficients.by_score(workshop, goal, atom, may_lower=True)):
                return fact
            t = variable(workshop.name("t"), "formal")
            if (plain := self._at_real(atom, t.label)) is not None:
                return coefficients.unchanged(workshop, goal, atom, t, plain)
            return coefficients.by_score(workshop, goal, atom, may_lower=False)
        if not atom.args[1].atoms:
            return None
        if (u := coefficients.of_sequence(atom)) is not None:
            if fact := coefficients.past_degree(workshop, goal, atom):
                return fact
            is_diagonal = not (atom.args[1] - u.n).atoms
            return Fact([], atom.value - atom.stepped(0)) if is_diagonal and height else None
        if height and coefficients.is_elementary(atom):
            fact = coefficients.by_equation(workshop, goal, atom)
            lowest = min(
                x.args[1].shifted()[1] for x in fact.value.atoms if isinstance(x, Coefficient)
            )
            return fact if atom.args[1].shifted()[1] - lowest <= height else None
        return None

    def _by_recurrences(self, sums: Sequence[Sum]) -> Iterator[tuple[Atom, Fact]]:
        places = {atom: self._family(atom) for atom in sums}
        for atom, (recurrence, shift) in sorted(places.items(), key=lambda pair: -pair[1][1]):
            earliest = min(n for other, n in places.values() if other is recurrence)
            if shift - earliest >= recurrence.order:
                indices = (variable(name, "whole") for name in recurrence.indices)
                at = (x.value + shift * self._step * (x is self._k) for x in indices)
                yield atom, self._workshop.fact(self._goal, recurrence.cite(*at))

    def _by_relations(self, sums: Sequence[Sum], are_any: bool) -> Iterator[tuple[Atom, Fact]]:
        """Each sum from earlier ones with about its range: any, or one that is a multiple."""
        ordered = sorted(sums, key=lambda x: x.serial)
        for place, atom in enumerate(ordered):
            others = [x for x in ordered[:place] if _shape(x)[1:] == _shape(atom)[1:]]
            if not are_any:
                others = [x for x in others if _is_multiple(x, atom)][:1]
            if not others:
                continue
            key = "relation", self._goal.region, *(_shape(x) for x in (atom, *others))
            search = Telescoping(self._workshop, self._goal, atom, self._inner)
            cite = self._workshop.once(key, partial(search.relation, others))
            if cite is not None:
                indices = (variable(name, "whole").value for name in self._goal.indices)
                yield atom, self._workshop.fact(self._goal, cite(*indices))

    def _inner(self, goal: Goal, j: Variable, values: Sequence[Value]) -> list[Value]:
        """The same for the summands of a sum over j."""
        return Reduced(self._workshop, goal, values, j, is_joint=True).values

    def _family(self, atom: Sum) -> tuple[Recurrence, int]:
        """The recurrence of a sum of which this is a shift, and the shift."""
        k = cast(Variable, self._k)
        key, region = (k, self._step, self._goal.indices), self._goal.region
        earlier = cast(dict[Region, Families], self._workshop.once(key, dict))
        wider = (x for x in earlier if all(implies(region, dict(form)) for form in x))
        known = earlier.setdefault(next(wider, region), {})
        if _shape(atom) not in known:
            for shift in _likely_shifts(atom, known, k, self._step):
                moved = _shifted(atom, k, -shift * self._step)
                if moved and (place := known.get(_shape(moved))):
                    known[_shape(atom)] = place[0], place[1] + shift
                    break
            else:
                search = Telescoping(self._workshop, self._goal, atom, self._inner)
                with _about(atom):
                    known[_shape(atom)] = search.recurrence(k, self._step), 0
        return known[_shape(atom)]

    def _eliminate(self, atom: Atom, fact: Fact) -> None:
        if not fact.parts:  # the kernel's own alignment takes this step
            self.values = [x.replaced({atom: atom.value - fact.value}) for x in self.values]
            self.values = aligned(self.values)
            return
        *values, zero, target = aligned([*self.values, fact.value, atom.value])
        if not isinstance(atom, Sum) and target != atom.value:
            self.values = values
            return
        own = atom
        if isinstance(atom, Sum):  # it may have lost some terms
            own = next(x for x in target.atoms if isinstance(x, Sum) and _shape(x) == _shape(atom))
        parts = zero.powers_of(own)
        if parts.keys() - {0} != {1}:
            self._kept.add(atom)
            return
        solved = {own: (-parts.get(0, ZERO)).over(parts[1])}
        self.values = [value.replaced(solved) for value in values]
        scale = zero.denominator.over(parts[1])
        self._used.append((fact, [_slope(x, own, solved[own]) * scale for x in values]))
        self.values = aligned(self.values)


@contextmanager
def _about(atom: Atom) -> Iterator[None]:
    try:
        yield
    except OutOfReach as failure:
        raise OutOfReach(str(failure), atom) from None


def _slope(value: Value, atom: Atom, new: Value) -> Value:
    """The divided difference of the value, between an atom and what replaces it."""
    if atom in (bottom := value.denominator).atoms:
        return (value - value.replaced({atom: new})).over(atom.value - new)
    if atom not in value.atoms:
        return ZERO
    if degree(value, atom) == 1:
        slope = value.top.derivative(value.atoms.index(atom))
        return Value.reduced(value.atoms, slope, value.bottom)
    parts = value.powers_of(atom).items()
    terms = (c * atom.value**i * new ** (n - 1 - i) for n, c in parts for i in range(n))
    return sum(terms, ZERO).over(bottom)


def _place(atom: Atom) -> tuple[Hashable, int] | None:
    """A family and a shift, for a power under E, and for a coefficient at an index."""
    inner = atom.args[0] if isinstance(atom, Expectation | Coefficient) else ZERO
    if isinstance(atom, Expectation):
        powers = [x for x in inner.atoms if isinstance(x, Power)]
        rest, shift = powers[0].exponent.shifted() if powers else (ZERO, 0)
        return ((Expectation, rest), shift) if powers else None
    if not isinstance(atom, Coefficient) or not atom.args[1].atoms:
        return None
    if isinstance(inner.atom, Expectation):
        return (place := _place(inner.atom)) and ((Coefficient, place[0]), place[1])
    rest, shift = (inner.atom.n if isinstance(inner.atom, Recurrent) else atom.args[1]).shifted()
    return (Coefficient, isinstance(inner.atom, Recurrent), rest), shift


def _is_multiple(first: Sum, second: Sum) -> bool:
    ratio = first.args[0].over(second.args[0])
    return (
        first.bound is second.bound
        and first.bound not in ratio.free
        and _shape(first) != _shape(second)
    )


def _shape(atom: Sum) -> tuple[Value, ...]:
    """What sums share that differ only in a few terms at their ends."""
    return atom.args[0], *(end.shifted()[0] for end in atom.args[1:])


def _likely_shifts(atom: Sum, known: Families, k: Variable, step: int) -> list[int]:
    """By which a sum may differ from a known one; first those that its upper bound suggests."""
    shifts = sorted(range(-MAX_ORDER, MAX_ORDER + 1), key=abs) if known else []
    slope = atom.args[2].powers_of(k).get(1, ZERO).number
    likely = atom.args[2].constant * step / slope if slope else 0
    return sorted(shifts, key=lambda shift: abs(shift - likely))


def _shifted(atom: Sum, k: Variable, shift: int) -> Sum | None:
    moved = atom.at({k: k.value + shift}).atom
    return moved if isinstance(moved, Sum) else None
