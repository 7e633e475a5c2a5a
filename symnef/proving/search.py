"""The search for a proof of one goal: cases, then algebra, then induction."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import cast

from symnef.kernel.discrete import aligned
from symnef.kernel.rational import Value, monomial, variable
from symnef.kernel.rules import Goal, subgoals
from symnef.kernel.session import Exhausted, Rejected, Stuck, Term, within
from symnef.proving import splitting
from symnef.proving.atom_recurrences import by_cost, is_wild
from symnef.proving.blaming import blamed, corner, first_undefined
from symnef.proving.failures import Doubt, OutOfReach, trying
from symnef.proving.inequalities import Inequalities
from symnef.proving.shifting import MAX_ORDER, along, between_sums
from symnef.proving.splitting import MAX_CASES, Step, require_no_case
from symnef.proving.translation import Origins
from symnef.proving.workshop import Workshop
from symnef.verdicts.kernel_terms import term_of

# A range of this width is gone through value by value at once.
_FEW_VALUES = 16
# So is a point whose indices are no larger than this.
_NEAR = 24
_MAX_DEPTH, _MAX_SETBACKS = 60, 8


@dataclass
class Search(Workshop):
    """`is_trusted` says if a value with no index, which the kernel cannot judge, is 0."""

    is_trusted: Callable[[Goal, Value], bool] = field(default=lambda goal, value: False)
    has_sign: Callable[[Goal, Value], bool] = field(default=lambda goal, value: False)
    origins: Origins = field(default_factory=dict)
    trusted_cases: list[dict[str, int]] = field(default_factory=list)
    _leading: str | None = None
    _depth: int = 0
    _setbacks: int = 0

    def restart(self, root: Goal, origins: Origins, leading: str | None) -> None:
        """Turn to another statement about the same symbols, perhaps a recurrence in one index."""
        self._leading = leading
        self.root, self.origins, self.trusted_cases, self._setbacks = root, origins, [], 0

    def solve(self, goal: Goal, first: Step | None = None, *, is_quick: bool = False) -> Step:
        self._depth += 1
        try:
            if self._depth > _MAX_DEPTH:
                raise OutOfReach("it splits into too many cases")
            return self._solved(self.informed(goal), first, is_quick)
        except Exhausted:
            raise
        except Rejected as error:
            raise self._failure(goal, str(error)) from None
        except OutOfReach as failure:
            if failure.atom is None or goal.term is not self.root.term:
                raise
            raise OutOfReach(blamed(goal, self.origins, str(failure), failure.atom)) from None
        finally:
            self._depth -= 1

    def _numbers(self, goal: Goal) -> dict[str, int]:
        """Those of the statement's indices that have one value."""
        values = ((name, goal.scope.names.get(name)) for name in self.root.indices)
        return {name: int(x.constant.p) for name, x in values if x is not None and not x.atoms}

    def _trusting(self, goal: Goal, claim: Term) -> Step:
        self.trusted_cases.append(self._numbers(goal))
        return {"rule": "trust", "claim": claim}

    def _failure(self, goal: Goal, reason: str) -> Exception:
        if goal.term is not self.root.term:
            return OutOfReach(reason)
        reason = blamed(goal, self.origins, reason, None)
        numbers = self._numbers(corner(first_undefined(goal)))
        return (
            Doubt(numbers, reason) if len(numbers) == len(self.root.indices) else OutOfReach(reason)
        )

    def _solved(self, goal: Goal, first: Step | None, is_quick: bool) -> Step:
        if step := splitting.by_conditions(goal):
            return self._continued(goal, step, first, is_quick)
        narrowest = splitting.narrowest(goal)
        width = MAX_CASES + 1 if narrowest is None else narrowest[1]
        # Where one index is left, a few values are quicker to work out than any step is to check.
        is_near = not goal.indices and all(
            abs(x.number or 0) <= _NEAR for x in goal.scope.names.values()
        )
        if first is not None and not is_near and width > _FEW_VALUES * (len(goal.indices) == 1):
            if proof := self._tried(goal, first, is_quick):
                return proof
            if narrowest is None and any(
                x.measure and x.indices == goal.indices for x in goal.lemmas.values()
            ):
                self._setbacks += 1  # a new search may well find the same step
            if self._setbacks > _MAX_SETBACKS:
                raise OutOfReach("the kernel does not accept the steps that were found")
            first = None
        if narrowest is None:
            return self._afresh(goal, is_quick)
        if width > _FEW_VALUES and goal.relation == "=":
            with trying(OutOfReach):  # it may still hold at each value
                return self._afresh(goal, is_quick)
        step = splitting.each_value(goal, *narrowest)
        return self._continued(goal, step, first if len(goal.indices) > 1 else None, is_quick)

    def _continued(self, goal: Goal, step: Step, first: Step | None, is_quick: bool) -> Step:
        left = subgoals(self.informed(goal), step)
        return self._completed(step, [(rest, first) for rest in left], is_quick)

    def _completed(self, step: Step, left: list[tuple[Goal, Step | None]], is_quick: bool) -> Step:
        """The step with the proofs of what it leaves. Of several doubts, the smallest is raised."""
        proofs, least = [], None
        for rest, first in left:
            if least and _size(self._numbers(corner(rest))) >= _size(least.indices):
                continue
            try:
                proofs.append(self.solve(rest, first, is_quick=is_quick))
            except Doubt as doubt:
                least = doubt if not least or _size(doubt.indices) < _size(least.indices) else least
            except OutOfReach:
                if not least:
                    raise
        if least:
            raise least
        return {**step, "then": proofs} if proofs else step

    def _tried(self, goal: Goal, step: Step, is_quick: bool) -> Step | None:
        """A proof that uses this step wherever it applies, or None if it applies nowhere.

        A step may name one to try on all that it leaves, as "first", or on the last, as "above".
        """
        plain = {key: x for key, x in step.items() if key not in ("first", "above", "streak")}
        try:
            left = subgoals(self.informed(goal), plain)
        except Stuck as stuck:
            return self._split(goal, stuck, step, is_quick)
        except Exhausted:
            raise
        except Rejected:
            return None
        firsts = [step.get("first")] * (len(left) - 1) + [step.get("above", step.get("first"))]
        return self._completed(
            plain, list(zip(left, cast(list[Step], firsts), strict=False)), is_quick
        )

    def _split(self, goal: Goal, stuck: Stuck, first: Step, is_quick: bool) -> Step | None:
        """With one index, a step that stops again and again is moved on in growing strides."""
        streak = cast(int, first.get("streak", 0))
        overshoot = 2 ** min(streak, 4) // 2 - 1 if streak and len(goal.indices) == 1 else 0
        try:
            step = splitting.settling(goal, stuck, overshoot)
        except Rejected:
            return None
        return self._continued(goal, step, {**first, "streak": streak + 1}, is_quick)

    def _afresh(self, goal: Goal, is_quick: bool) -> Step:
        if goal.relation != "=":
            return self._inequality(goal)
        try:
            step = self._found(goal, is_quick)
        except Stuck as stuck:
            return self._continued(goal, splitting.settling(goal, stuck), None, is_quick)
        if (proof := self._tried(goal, step, is_quick)) is None:
            raise OutOfReach("the kernel does not accept the step that was found")
        return proof

    @cached_property
    def _inequalities(self) -> Inequalities:
        return Inequalities(self, self.has_sign)

    def _inequality(self, goal: Goal) -> Step:
        """A single case of the statement, for which no proof is found, is left to the checker."""
        is_case = not goal.indices and goal.conditions is not None
        if not is_case:
            return self._inequalities.proof(goal)
        with suppress(OutOfReach, Doubt):
            if proof := self._inequalities.of_case(goal):
                return proof
        return self._trusting(goal, goal.term)

    def _found(self, goal: Goal, is_quick: bool) -> Step:
        with within(goal.region):
            value = goal.scope.value(goal.term)
            require_no_case(value)
            require_no_case(value := aligned([value])[0])
            if not value:
                return {"rule": "algebra", "facts": []}
            if not goal.indices:
                if goal.conditions is None or not self.is_trusted(goal, value):
                    raise Rejected("the kernel's algebra does not show that the sides are equal")
                return self._trusting(goal, term_of(value))
        is_led = self._leading is not None and goal.term is self.root.term
        if not is_led and (step := between_sums(self, goal) or self._by_parts(goal, value)):
            return step
        first, failures = self._leading if is_led else self._first_index.get(id(goal.term)), []
        for name in [first] if first in goal.indices else by_cost(value, goal.indices):
            try:
                return along(self, goal, name, 0 if is_quick else MAX_ORDER)
            except OutOfReach as failure:
                failures.append(failure)
        raise failures[0]

    def _by_parts(self, goal: Goal, value: Value) -> Step | None:
        """Where atoms have no recurrence in any index, each of their coefficients may be 0."""
        indices = [variable(name, "whole") for name in goal.indices]
        with within(splitting.interior(goal.region)):
            wild = {
                x
                for x in value.atoms
                if x.free & {*indices} and all(is_wild(x, k) for k in indices if k in x.free)
            }
        groups = value.collected(wild.__contains__)
        if not wild or not all(x.atoms for x in groups.values()):
            return None
        facts = []
        for powers, part in groups.items():
            about = "The factor of a part with no recurrence is 0 by itself."
            cite = self.attempt(partial(self.lemma, part, goal.indices, goal.region, about))
            if cite is None:
                return None
            times = term_of(monomial(powers).over(value.denominator))
            facts.append({"times": times, **cite(*(k.value for k in indices))})
        return {"rule": "algebra", "facts": facts}


def _size(indices: Mapping[str, int]) -> tuple[int, list[int]]:
    return max(map(abs, indices.values()), default=0), [*indices.values()]
