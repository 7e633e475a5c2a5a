"""The search for a proof that a value d is not negative, or is positive.

An estimate takes multiples of facts from d, and what is left becomes a lemma. One that balls show
to leave too little is dropped.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

from symnef.kernel.certificate import lemma_goal
from symnef.kernel.discrete import aligned
from symnef.kernel.elementary import ONE, STIRLING, Cases, InverseGamma, Power, from_form, line
from symnef.kernel.rational import Value, Variable, variable
from symnef.kernel.regions import EVERYWHERE, Region, narrowed, plus
from symnef.kernel.rules import Goal, fact, subgoals
from symnef.kernel.session import Rejected, Stuck, Term, require, within
from symnef.proving import estimates, splitting
from symnef.proving.atom_recurrences import by_cost
from symnef.proving.estimates import Estimate, Hypotheses, Part, less
from symnef.proving.failures import Doubt, OutOfReach, trying
from symnef.proving.implications import shrunk, without
from symnef.proving.known_bounds import Bound, bounds_on
from symnef.proving.positivity import known_sign, signed_parts, stripped
from symnef.proving.probes import Point, Sampler, height, whole_points
from symnef.proving.shifting import direction
from symnef.proving.splitting import Step, cases, interior, require_no_case
from symnef.proving.trusting import is_elementary
from symnef.proving.value_parts import all_atoms
from symnef.proving.workshop import Workshop, citation, reals_of
from symnef.verdicts.kernel_terms import term_of

T = TypeVar("T")

_MAX_DEPTH, _MAX_SPLITS, _MAX_ESTIMATES, _MAX_TESTS = 7, 6, 80, 4
# An estimate may fail this near an edge of the region, with one index and with several.
_FIRST_VALUES, _FIRST_SLICES = 40, 2
_NO_ESTIMATE = "no induction or estimate was found that gives the inequality"


class Attempt(NamedTuple):
    """An estimate, and the step of the induction whose hypothesis it uses."""

    parts: Estimate
    induction: Step | None = None


def _unless_rejected(find: Callable[[], T]) -> T | None:
    with trying(OutOfReach):
        return find()
    return None


class Inequalities:
    """`has_sign` says if the test of signs shows that a value has a goal's relation to 0."""

    def __init__(self, workshop: Workshop, has_sign: Callable[[Goal, Value], bool]) -> None:
        self._workshop, self._has_sign = workshop, has_sign
        # The name of each lemma, or None while it is looked for and if it is not found.
        self._lemmas: dict[Hashable, str | None] = {}
        self._depth, self._estimates, self._tests = 0, 0, _MAX_TESTS
        self._is_running = self._may_trust = self._could_trust = False

    @cached_property
    def _sampler(self) -> Sampler:
        atoms = (x.atom for x in self._workshop.root.scope.names.values() if x.is_in("real"))
        return Sampler([x for x in atoms if isinstance(x, Variable)])

    def of_case(self, goal: Goal) -> Step | None:
        """At one value of the indices. Of finitely many, each gets only a look at its signs."""
        root = self._workshop.root
        if root.indices and splitting.narrowest(root) is None:
            return _unless_rejected(
                partial(self._searched if self._is_running else self._run, goal)
            )
        return _unless_rejected(partial(self._plainly, goal))

    def proof(self, goal: Goal) -> Step:
        """One that takes nothing on trust, if there is one."""
        if self._is_running:
            return self._searched(goal)
        try:
            return self._run(goal)
        except OutOfReach:
            if not self._could_trust:
                raise
        return self._run(goal, may_trust=True)

    def _run(self, goal: Goal, may_trust: bool = False) -> Step:
        self._lemmas = {key: name for key, name in self._lemmas.items() if name}
        self._is_running, self._may_trust, self._could_trust = True, may_trust, False
        self._estimates = _MAX_ESTIMATES
        try:
            return self._searched(goal)
        finally:
            self._is_running = False

    def _searched(self, goal: Goal) -> Step:
        try:
            d = self._difference(goal)
        except Stuck as stuck:
            return self._in_pieces(goal, splitting.settling(goal, stuck))
        if proof := _unless_rejected(partial(self._plainly, goal)):
            return proof
        self._require_plausible(goal, d)
        if proof := self._on_trust(goal, d) or self._past_first_values(goal, d):
            return proof
        for attempt in self._attempts(goal, d):
            if self._estimates <= 0:
                break
            if proof := _unless_rejected(partial(attempt, goal)):
                return proof
        raise OutOfReach(_NO_ESTIMATE)

    def _difference(self, goal: Goal) -> Value:
        """The goal's value, once no case is left in it."""
        with within(goal.region):
            require_no_case(d := goal.scope.value(goal.term))
            require_no_case(d := aligned([d])[0])
            for atom in all_atoms(d):
                if isinstance(atom, Cases) and atom.free <= d.free:
                    require_no_case(atom.value)
                if atom.label in STIRLING and atom.free <= d.free and not atom.args[0].atoms:
                    raise Stuck("a row of numbers ends", line(atom.args[1] - atom.args[0] - 1, ""))
            for atom in d.atoms if len(goal.indices) == 1 else ():
                if isinstance(atom, InverseGamma) and (z := atom.args[0]).is_whole and z.form:
                    require(plus(z.form, -1), "a factorial ends")
        return d

    def _in_pieces(self, goal: Goal, step: Step) -> Step:
        left = subgoals(self._workshop.informed(goal), step)
        return {**step, "then": [self._workshop.solve(x) for x in left]}

    def _plainly(self, goal: Goal) -> Step | None:
        """By the signs of its terms."""
        with within(goal.region):
            parts = signed_parts(aligned([goal.scope.value(goal.term)])[0])
        if parts is None:
            return None
        if len(parts) < 2:
            return self._algebra(goal, [])
        # The last is the margin, if the inequality is strict.
        facts = [{"times": term_of(x), **self._one()} for x in sorted(parts, key=_size)[::-1]]
        return self._algebra(goal, facts)

    def _one(self) -> Step:
        """The fact that 1 > 0, of which any multiple with a known sign may be taken."""
        return {"lemma": self._lemma(1, ">", (), EVERYWHERE, is_free=True), "at": {}}

    def _algebra(self, goal: Goal, facts: list[Step]) -> Step:
        step: Step = {"rule": "algebra", "facts": facts}
        subgoals(self._workshop.informed(goal), step)
        return step

    def _failing(self, value: Value, region: Region, names: Sequence[str]) -> list[Point]:
        points = self._sampler.points(region, names)
        return [at for at in points if -1 in self._sampler.signs(value, at)]

    def _fails_inside(self, value: Value, goal: Goal) -> bool:
        """With one index, at the farthest point where a sign is seen."""
        if len(goal.indices) == 1:
            points = self._sampler.points(goal.region, goal.indices)[::-1]
            seen = (self._sampler.signs(value, at) - {0} for at in points)
            return -1 in next(filter(None, seen), ())
        inner = shrunk(goal.region, _FIRST_SLICES + 1)
        points = self._sampler.points(inner, goal.indices)
        return any(-1 in self._sampler.signs(value, at) for at in points)

    def _require_plausible(self, goal: Goal, d: Value) -> None:
        """Where the statement itself is seen to fail, the checker is asked to look."""
        if not (failing := self._failing(d, goal.region, goal.indices)):
            return
        if goal.term is not (root := self._workshop.root).term:
            raise OutOfReach(_NO_ESTIMATE)
        at = min(failing, key=lambda at: max(map(abs, at.values()), default=0))
        if len(goal.indices) == 1:
            near = whole_points(goal.region, goal.indices, range(splitting.MAX_CASES))
            at = next(x for x in near if x == at or -1 in self._sampler.signs(d, x))
        indices = {x: height(line(goal.scope.names[x], ""), at) for x in root.indices}
        raise Doubt(indices, _NO_ESTIMATE)

    def _on_trust(self, goal: Goal, d: Value) -> Step | None:
        with within(goal.region):
            if not (self._sampler.reals and is_elementary(d)):
                return None
            self._could_trust = True
            if not self._may_trust or (d.free and self._tests <= 0):
                return None
            self._tests -= bool(d.free)
            return {"rule": "trust", "claim": term_of(d)} if self._has_sign(goal, d) else None

    def _past_first_values(self, goal: Goal, d: Value) -> Step | None:
        """A rational function of one index has terms of one sign from some value on."""
        if len(goal.indices) != 1 or len(goal.region) != 1 or not d.is_in("whole"):
            return None
        (form,) = map(dict, goal.region)
        for count in (2**n for n in range(8)):
            with within(goal.where(plus(form, -count)).region):
                is_settled = signed_parts(d)
            if is_settled:
                return self._in_pieces(goal, cases(form, 0, count - 1))
        return None

    def _attempts(self, goal: Goal, d: Value) -> Iterator[Callable[[Goal], Step | None]]:
        """Each is found away from the edges of the region."""
        inside = replace(goal, region=interior(goal.region))

        def each(
            find: Callable[[Value], Iterator[Estimate]], induction: Step | None = None
        ) -> Iterator[Callable[[Goal], Step | None]]:
            found = list[Estimate]()
            with within(inside.region):
                _unless_rejected(lambda: found.extend(find(d)))
            return (partial(self._tried, attempt=Attempt(x, induction), d=d) for x in found)

        yield partial(self._as_identity, d=d)
        yield from each(estimates.term_by_term)
        yield from each(partial(self._by_known_bounds, inside))
        yield from each(partial(estimates.by_summands, goal, self._workshop.name("m")))
        inductions = [*self._inductions(goal, d)]
        for hypotheses, step in inductions:
            yield from each(hypotheses.after_triangle, step)
        for x in d.atoms:
            if isinstance(x, Power) and x.base == -ONE and (form := x.exponent.form):
                yield partial(self._in_pieces, step=splitting.residues(goal, form, 2))
                return
        for hypotheses, step in inductions:
            yield from each(hypotheses.without_sequences, step)
            yield from each(hypotheses.as_pascal, step)
        # A power with an index in its exponent is better met by induction.
        is_geometric = any(isinstance(x, Power) and x.exponent.is_whole for x in d.atoms)
        elementary = (
            attempt
            for find in (estimates.by_exponentials, estimates.by_logarithms)
            for attempt in each(partial(find, inside))
        )
        yield from () if is_geometric else elementary
        yield from each(estimates.by_squares)
        for hypotheses, step in inductions:
            yield from each(hypotheses.without_one_term, step)
        yield from elementary

    def _inductions(self, goal: Goal, d: Value) -> Iterator[tuple[Hypotheses, Step]]:
        for name in by_cost(d, goal.indices):
            if found := _unless_rejected(partial(direction, goal, name)):
                label, measure = self._workshop.name("hypothesis"), term_of(from_form(found[0]))
                step: Step = {"rule": "induction", "measure": measure, "name": label}
                yield Hypotheses(goal, name, found[1], label), {**step, "about": {"index": name}}

    def _as_identity(self, goal: Goal, d: Value) -> Step | None:
        """Where the sides are equal."""
        points = self._sampler.points(goal.region, goal.indices)
        if goal.relation == ">" or any(self._sampler.signs(d, at) != {0} for at in points):
            return None
        if not goal.indices or any(x.label == "abs" for x in d.atoms):
            return None
        self._estimates -= _MAX_ESTIMATES // 4
        cite = self._workshop.lemma(d, goal.indices, goal.region, "The sides are equal.")
        at = (variable(x, "whole").value for x in goal.indices)
        return self._algebra(goal, [{"times": 1, **cite(*at)}])

    def _by_known_bounds(self, goal: Goal, d: Value) -> Iterator[Estimate]:
        for atom in d.atoms:
            for bound in bounds_on(atom):
                if self._lemmas.get((repr(bound.term), bound.relation, bound.region), "") is None:
                    continue
                scope = goal.scope.given(bound.at)
                if known := _unless_rejected(partial(scope.value, bound.term)):
                    mine, theirs = aligned([d, known])
                    if times := estimates.cancelling(mine, theirs, atom):
                        yield [Part(times, known, bound)]

    def _tried(self, goal: Goal, attempt: Attempt, d: Value) -> Step | None:
        """A proof by this estimate, unless balls speak against it away from the edges."""
        with within(interior(goal.region)):
            if any(known_sign(x.times) < 0 and not x.is_identity for x in attempt.parts):
                return None
            rest = less(d, attempt.parts)
        claims = [rest, *(x.value for x in attempt.parts if x.source is None)]
        if any(self._fails_inside(x, goal) for x in claims):
            return None
        self._estimates -= 1
        if attempt.induction is None:
            return self._applied(goal, attempt.parts, _MAX_SPLITS)
        (claim,) = subgoals(self._workshop.informed(goal), attempt.induction)
        proof = self._applied(claim, attempt.parts, _MAX_SPLITS)
        return proof and {**attempt.induction, "then": [proof]}

    def _applied(self, goal: Goal, parts: Estimate, splits: int) -> Step | None:
        """The estimate where it applies, and other proofs for the rest of the region."""
        try:
            with within(goal.region):
                here = [self._on_region(goal, part) for part in parts]
                rest = less(goal.scope.value(goal.term), here)
            claims = [rest, *(x.value for x in here if x.source is None)]
            failing = [at for x in claims for at in self._failing(x, goal.region, goal.indices)]
            if not failing:
                return self._closed(goal, here, rest)
            step = self._without(goal, failing)
        except Stuck as stuck:
            step = splitting.settling(goal, stuck)
        if step is None or not splits:
            return None
        left = subgoals(self._workshop.informed(goal), step)
        wide = [(n, x) for n, x in enumerate(left) if len(x.indices) == len(goal.indices)]
        proofs = {
            n: _unless_rejected(partial(self._applied, x, parts, splits - 1)) for n, x in wide
        }
        if not any(proofs.values()):
            return None
        return {
            **step,
            "then": [proofs.get(n) or self._workshop.solve(x) for n, x in enumerate(left)],
        }

    def _on_region(self, goal: Goal, part: Part) -> Part:
        """The part as the kernel reads it there. It is rejected if that is no fact."""
        scope, source = goal.scope, part.source
        if isinstance(source, Bound):
            at = {name: scope.value(term_of(x)) for name, x in source.at.items()}
            scope, source = scope.given(at), source._replace(at=at)
            for form in map(dict, sorted(source.region)):
                gap = scope.value(term_of(from_form(form)))
                require(line(gap, "an index"), "a bound is used outside its region")
            value = scope.value(source.term)
        elif source is None:
            value = scope.value(term_of(part.value))
        else:
            value = fact(self._workshop.informed(goal), source, [])[0]
        times = goal.scope.value(term_of(part.times))
        if not part.is_identity and signed_parts(times) is None:
            times.sign()  # it may say where to cut the region
            raise Rejected("a multiple is negative")
        return Part(times, value, source)

    def _without(self, goal: Goal, failing: Sequence[Point]) -> Step | None:
        """The step that cuts off the first values or slices, where an estimate fails."""
        most = _FIRST_VALUES if len(goal.indices) == 1 else _FIRST_SLICES
        forms = [dict(form) for form in sorted(goal.region)]
        near = [(f, [n for at in failing if (n := height(f, at)) <= most]) for f in forms]
        form, heights = max(near, key=lambda pair: len(pair[1]), default=({}, []))
        return cases(form, 0, max(heights)) if heights else None

    def _closed(self, goal: Goal, parts: Estimate, rest: Value) -> Step:
        """The step of algebra, with a lemma for each part that needs one and for what is left."""
        is_strict = goal.relation == ">"
        has_margin = any(isinstance(x.source, dict) and "lemma" in x.source for x in parts)
        if is_strict and not (has_margin or rest) and parts[-1].source is None:
            # One of the lemmas must be strict.
            *parts, last = sorted(parts, key=lambda x: -_size(x.times))
            rest = last.times * last.value
        facts = self._shown(goal, ONE, rest, ">" if is_strict and not has_margin else ">=")
        earlier = list[Step]()
        for part in parts:
            times, value, source = part
            if source is None:
                earlier += self._shown(goal, times, value, ">=")
                continue
            entry = source if isinstance(source, dict) else self._cited(source)
            whole = [{"times": term_of(times), **entry}]
            earlier += whole if part.is_identity else self._multiples(goal, times, entry)
        return self._algebra(goal, facts + earlier if has_margin else earlier + facts)

    def _multiples(self, goal: Goal, times: Value, entry: Step) -> list[Step]:
        with within(goal.region):
            if (parts := signed_parts(times)) is None:
                raise OutOfReach(_NO_ESTIMATE)
        return [{"times": term_of(x), **entry} for x in sorted(parts, key=_size)[::-1]]

    def _shown(self, goal: Goal, times: Value, value: Value, relation: str) -> list[Step]:
        """The facts that give a multiple of a value, with a lemma for the factor that needs one."""
        with within(goal.region):
            if signed_parts(value) is not None:
                return self._multiples(goal, times * value, self._one()) if value else []
            known, core = stripped(value)
        names = [x for x in goal.indices if variable(x, "whole") in core.free]
        region = without(goal.region, {*goal.indices} - {*names})
        at = {x: variable(x, "whole").value for x in names}
        if len(region) == 1 == len(names) and any(x.order and x.free for x in core.atoms):
            # The kernel knows the sign of a sum of roots only from its terms, so count from 0.
            ((k, index),), (form,) = at.items(), map(dict, region)
            region, at[k] = narrowed(EVERYWHERE, [{k: 1}]), from_form(form)
            with within(region):
                core = core.at({variable(k, "whole"): (index - form[""]) * form[k]})
        entry = citation(self._lemma(term_of(core), relation, names, region), names)(*at.values())
        return self._multiples(goal, times * known, entry)

    def _cited(self, bound: Bound) -> Step:
        name = self._lemma(bound.term, bound.relation, [*bound.at], bound.region, is_free=True)
        return citation(name, [*bound.at])(*bound.at.values())

    def _lemma(
        self, term: Term, relation: str, names: Sequence[str], region: Region, is_free: bool = False
    ) -> str:
        """The name of a lemma that is proved. If it `is_free`, its depth is counted afresh."""
        key, depth = (repr(term), relation, region), self._depth
        if key not in self._lemmas and (is_free or depth < _MAX_DEPTH):
            self._lemmas[key], self._depth = None, 0 if is_free else depth + 1
            try:
                stated = {**self._workshop.stated(term, (), names, region)[0], "relation": relation}
                goal = lemma_goal(self._workshop.informed(self._workshop.root), stated)
                proof = self._workshop.solve(goal)
                self._lemmas[key] = self._workshop.record(stated, goal, proof)
            finally:
                self._depth = depth
        if (name := self._lemmas.get(key)) is None:
            raise OutOfReach(_NO_ESTIMATE)
        return name


def _size(value: Value) -> int:
    return len(value.top) + len(value.atoms) + 100 * len(reals_of(value))
