"""Values in terms of independent atoms, with the facts that it took to get there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import cast

from symnef.kernel.discrete import Sum, aligned
from symnef.kernel.elementary import ZERO
from symnef.kernel.expectation import Expectation
from symnef.kernel.rational import Atom, Value, Variable, variable
from symnef.kernel.rules import Goal
from symnef.kernel.session import Rejected
from symnef.kernel.taylor import Coefficient
from symnef.proving.dependence import below
from symnef.proving.expectations import Reduction
from symnef.proving.failures import OutOfReach
from symnef.proving.splitting import Step
from symnef.proving.telescoping import Recurrence, Telescoping
from symnef.proving.workshop import Fact, Workshop, citation
from symnef.verdicts.kernel_terms import term_of


class Reduced:
    """Each given value is one of `values` plus multiples of facts.

    Expectations are taken apart. Sums that have the index k go by their recurrences, in which
    earlier means k - `step`.
    """

    def __init__(
        self,
        workshop: Workshop,
        goal: Goal,
        given: Sequence[Value],
        k: Variable | None = None,
        step: int = 1,
    ) -> None:
        self._workshop, self._goal, self._k, self._step = workshop, goal, k, step
        self._used: list[tuple[Step, list[Value]]] = []
        self.values = aligned(given)
        while (found := next(self._eliminations(), None)) is not None:
            self._eliminate(*found)

    def entries(self, weights: Sequence[Value]) -> list[Step]:
        """The facts of a combination of the given values, as a step lists them."""
        totals = (
            (entry, sum(map(Value.__mul__, weights, each), ZERO)) for entry, each in self._used
        )
        return [{"times": term_of(total), **entry} for entry, total in totals if total]

    def _eliminations(self) -> Iterator[tuple[Atom, Fact]]:
        atoms = sorted({x for value in self.values for x in value.atoms}, key=lambda x: -x.serial)
        for atom in atoms:
            if isinstance(atom, Expectation):
                with _about(atom):
                    fact = Reduction(self._workshop, self._goal, atom).fact()
                yield atom, fact
            elif isinstance(atom, Coefficient) and any(
                isinstance(x, Expectation) for x in below(atom)
            ):
                yield atom, self._inside_coefficient(atom)
        sums = [x for x in atoms if isinstance(x, Sum) and self._k in x.args[0].free]
        places = {atom: self._family(atom) for atom in sums}
        for atom, (recurrence, shift) in sorted(places.items(), key=lambda pair: -pair[1][1]):
            earliest = min(n for other, n in places.values() if other is recurrence)
            if shift - earliest >= recurrence.order:
                indices = (variable(name, "whole") for name in recurrence.indices)
                at = (x.value + shift * self._step * (x is self._k) for x in indices)
                entry = citation(recurrence.lemma, recurrence.indices)(*at)
                yield atom, self._workshop.fact(self._goal, entry)

    def _inside_coefficient(self, atom: Coefficient) -> Fact:
        name = self._workshop.name("t")
        body = atom.opened(atom.args[0])(variable(name, "real").value)
        (plain,) = Reduced(self._workshop, self._goal.declaring([name], "real"), [body]).values
        zero = [
            "add",
            term_of(atom.args[0].renamed(cast(Variable, atom.bound), variable(name, "formal"))),
            term_of(-plain),
        ]
        whole = ["coeff", name, 0, term_of(atom.args[1])]
        return self._workshop.fact(self._goal, {"series": whole, "weights": [], "rest": zero})

    def _family(self, atom: Sum) -> tuple[Recurrence, int]:
        """The recurrence of a sum of which this is a shift, and the shift."""
        k = cast(Variable, self._k)
        key = (k, self._step, self._goal.region)
        known = self._workshop.once(key, dict[tuple[Value, ...], tuple[Recurrence, int]])
        if _shape(atom) not in known:

            def reducer(goal: Goal, j: Variable, values: Sequence[Value]) -> list[Value]:
                return Reduced(self._workshop, goal, values, j).values

            for shift in sorted(range(-4, 5), key=abs) if known else ():
                moved = _shifted(atom, k, -shift * self._step)
                if moved and (place := known.get(_shape(moved))):
                    known[_shape(atom)] = place[0], place[1] + shift
                    break
            else:
                search = Telescoping(self._workshop, self._goal, atom, k, self._step, reducer)
                with _about(atom):
                    known[_shape(atom)] = search.recurrence(), 0
        return known[_shape(atom)]

    def _eliminate(self, atom: Atom, fact: Fact) -> None:
        *values, zero, target = aligned([*self.values, fact.value, atom.value])
        if isinstance(atom, Sum):  # it may have lost some terms
            atom = next(x for x in target.atoms if isinstance(x, Sum) and _shape(x) == _shape(atom))
        parts = zero.powers_of(atom)
        if parts.keys() - {0} != {1}:
            raise Rejected("a fact does not give the term that it was meant for")
        solved = {atom: (-parts.get(0, ZERO)).over(parts[1])}
        self.values = [value.replaced(solved) for value in values]
        scale = zero.denominator.over(parts[1])
        self._used.append((fact.entry, [_slope(x, atom, solved[atom]) * scale for x in values]))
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
    parts = value.powers_of(atom).items()
    terms = (c * atom.value**i * new ** (n - 1 - i) for n, c in parts for i in range(n))
    return sum(terms, ZERO).over(bottom)


def _shape(atom: Sum) -> tuple[Value, ...]:
    """What sums share that differ only in a few terms at their ends."""
    return atom.args[0], *(end.shifted()[0] for end in atom.args[1:])


def _shifted(atom: Sum, k: Variable, shift: int) -> Sum | None:
    moved = atom.at({k: k.value + shift}).atom
    return moved if isinstance(moved, Sum) else None
