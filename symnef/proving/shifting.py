"""The search for a step that gives the difference d of the sides from d at earlier indices."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, cast

from symnef.kernel.discrete import Recurrent, Sum
from symnef.kernel.elementary import ONE, ZERO, from_form, line
from symnef.kernel.expectation import Expectation
from symnef.kernel.rational import Value, Variable, variable
from symnef.kernel.regions import Form
from symnef.kernel.rules import Goal, Unequal, subgoals
from symnef.kernel.session import Stuck, require, within
from symnef.proving.atom_recurrences import is_wild, widening
from symnef.proving.contiguity import has_moving_rule, own_recurrence
from symnef.proving.dependence import dependence
from symnef.proving.failures import OutOfReach
from symnef.proving.reducing import Reduced
from symnef.proving.splitting import Step, interior, require_no_case
from symnef.proving.value_parts import all_atoms, below, differentiated
from symnef.proving.workshop import Workshop
from symnef.verdicts.kernel_terms import term_of

MAX_ORDER = 16
# The same where other indices move too, or d is differentiated.
_MAX_WIDE_ORDER = 2


class Move(NamedTuple):
    """d at shifted indices, and differentiated in a real symbol if there is one."""

    shifts: Mapping[str, int]
    symbol: Variable | None = None

    def image(self, goal: Goal) -> Value:
        moved = goal.put({x: variable(x, "whole").value + n for x, n in self.shifts.items()})
        found, x = moved.scope.value(goal.term), self.symbol
        return differentiated(found, x) if x else found

    def entry(self, goal: Goal, hypothesis: str) -> Step:
        at = {x: ["add", x, self.shifts[x]] if x in self.shifts else x for x in goal.indices}
        found, x = {"lemma": hypothesis, "at": at}, self.symbol
        return {"expanded": found, "in": x.label, "about": x.label, "degree": 1} if x else {**found}


def direction(goal: Goal, name: str) -> tuple[Form, int]:
    """A measure that is not negative on the region, and the step of an index that raises it."""
    forms = [dict(form) for form in sorted(goal.region, key=lambda f: (len(f), f))]
    measure = next((f for side in (1, -1) for f in forms if f.get(name, 0) * side > 0), None)
    if measure is None:
        raise Stuck("an index has no bound", {name: 1})
    return measure, 1 if measure[name] > 0 else -1


def between_sums(workshop: Workshop, goal: Goal) -> Step | None:
    """A step with no induction, where the sums of a goal are related term by term."""
    with within(interior(goal.region)):
        value = goal.scope.value(goal.term)
        sums = [atom for atom in value.atoms if isinstance(atom, Sum)]
        if len(sums) > 1 and not any(isinstance(x, Sum) for atom in sums for x in below(atom)):
            with suppress(OutOfReach):
                if not (reduced := Reduced(workshop, goal, [value], is_joint=True)).values[0]:
                    return {"rule": "algebra", "facts": reduced.entries([ONE])}
    return None


class Dependence(NamedTuple):
    """With these weights, the images of d add up to multiples of facts."""

    moves: list[Move]
    weights: list[Value]
    reduced: Reduced
    is_plain: bool


def dependence_along(
    workshop: Workshop, goal: Goal, k: Variable, step: int, most: int, *, may_widen: bool = True
) -> Dependence:
    """The first between d and its images up to `most` steps back in k. Call it in the interior.

    Unless it `may_widen`, no other index moves and nothing is differentiated.
    """
    moves, images = [Move({})], [goal.scope.value(goal.term)]
    for atom in images[0].atoms:
        if isinstance(atom, Sum):
            require(line(atom.args[2] - atom.args[1], "a bound"), "a sum may be empty")
    first = images[0]
    if any(isinstance(atom, Expectation) for atom in first.atoms):
        (first,) = Reduced(workshop, goal, images).values
    wide = next((atom for atom in all_atoms(first) if widening(atom, k)), None)
    if wide and not may_widen:
        raise OutOfReach(f"no recurrence in {k.label} alone is known", wide)
    for order in range(min(most, _MAX_WIDE_ORDER if wide else most) + 1):
        reduced = Reduced(workshop, goal, images, None if wide else k, step, is_joint=bool(wide))
        first = first if order else reduced.values[0]
        require_no_case(*reduced.values)
        if (weights := dependence(reduced.values)) is not None:
            return Dependence(moves, weights, reduced, len(moves) == order + 1)
        if order < most:
            moves += (new := [*_moves(first, k, step, order + 1)])
            images += (move.image(goal) for move in new)
    raise OutOfReach(f"no recurrence in {k.label} was found for the two sides")


def along(workshop: Workshop, goal: Goal, name: str, most: int = MAX_ORDER) -> Step:
    """An induction on one index, or algebra if d is 0 by the facts alone."""
    k, (measure, step) = variable(name, "whole"), direction(goal, name)
    with within(interior(goal.region)):
        moves, weights, reduced, is_plain = dependence_along(workshop, goal, k, step, most)
        atoms = goal.scope.value(goal.term).atoms
        facts, hypothesis = reduced.entries(weights), workshop.name("hypothesis")
    used = [(move, c) for move, c in zip(moves[1:], weights[1:], strict=True) if c]
    facts[:0] = [{"times": term_of(-c), **move.entry(goal, hypothesis)} for move, c in used[::-1]]
    algebra: Step = {"rule": "algebra", "facts": facts}
    if not used:
        return algebra
    about: Step = {"index": name, "step": step}
    if is_plain:
        about["times"] = [term_of(c) for c in weights]
    induction: Step = {"rule": "induction", "measure": term_of(from_form(measure))}
    induction["name"] = hypothesis
    if any(map(has_moving_rule, atoms)):
        facts += _shorter_recurrences(workshop, subgoals(goal, induction)[0], algebra)
    return {**induction, "about": about, "first": algebra}


def _shorter_recurrences(workshop: Workshop, goal: Goal, algebra: Step) -> list[Step]:
    """The search may have stepped a sequence further back than the kernel has cause to."""
    goal = replace(workshop.informed(goal), region=interior(goal.region))
    try:
        subgoals(goal, algebra)
    except Unequal as error:
        with within(goal.region):
            rest = cast(Value, error.about)
            atoms = (
                x for x in rest.atoms if isinstance(x, Recurrent) and not x.rule_at(x.n - 1)[-2]
            )
            pairs = [
                (rest.powers_of(x).get(1, ZERO), own_recurrence(workshop, goal, x)) for x in atoms
            ]
            scaled = ((term_of(c.over(rest.denominator)), x.parts) for c, x in pairs)
            return [{"times": times, **entry} for times, parts in scaled for _, entry in parts]
    return []


def _moves(value: Value, k: Variable, step: int, order: int) -> Iterator[Move]:
    """Those that go back `order` steps in k."""
    if order == 1 and (wild := next((x for x in value.atoms if is_wild(x, k)), None)):
        raise OutOfReach(f"no recurrence in {k.label} is known", wild)
    back = {k.label: -order * step}
    yield Move(back)
    others = {x for atom in all_atoms(value) for x in widening(atom, k)}
    for x in sorted(others, key=lambda x: x.serial):
        if x.kind == "real":
            yield Move(back, x)
        else:
            yield from (Move({**back, x.label: n}) for n in (-1, 1, -2))
