"""The verdict on one problem: every index up to the order, and then a proof if there is one."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import groupby

from sympy import Expr

from symnef.analysis.whole_poles import whole_pole
from symnef.checker.deciding import Decider, Finding, Indices, State
from symnef.checker.divisors import MAX_NAMED, LateDivisors, only_where
from symnef.checker.removable import has_closed_form
from symnef.checker.shells import exchangeable, last_index, shell
from symnef.evaluation.evaluator import Evaluator
from symnef.exact.meter import STEP, Meter
from symnef.exact.sign_sets import POSITIVE
from symnef.proving.failures import Doubt, OutOfReach
from symnef.proving.prover import Prove, prove
from symnef.runtime.errors import TooLargeError
from symnef.runtime.progress import degrees
from symnef.terms.polynomial_terms import is_polynomial
from symnef.terms.problems import Problem, Rule
from symnef.terms.tree import name
from symnef.verdicts.outcomes import Outcome, Verdict

# The work that a statement may take at the default order, and the work for each case beyond that.
_ALLOWANCE, _PER_CASE = 1.5e9, 100 * STEP
_DEFAULT_ORDER = 12
# Conditions that leave no more cases than this are checked in full, whatever the order.
_FEW_CASES, _FINITE_EFFORT = 2000, 6
_MAX_OPEN, _MAX_SAMPLED, _PROVISO_ORDER = 6, 30, 4


def _spelled(indices: Indices) -> str:
    return ", ".join(f"{name} = {n}" for name, n in indices.items())


def _placed(indices: Indices, text: str) -> str:
    return f"at {_spelled(indices)}, {text}" if indices else text


class Check:
    """One run through the indices. `is_met` once a case has held at some admissible point.

    If there is a closed form, `divisors` are those at whose zeros the first cases were not checked.
    """

    def __init__(self, problem: Problem, order: int, prove: Prove = prove) -> None:
        self.problem, self.order, self._prove = problem, order, prove
        self.meter = Meter(_ALLOWANCE * max(1, order / _DEFAULT_ORDER) ** 5)
        self.decider = Decider(Evaluator(problem, self.meter))
        self.undefined: list[tuple[Indices, str]] = []
        self.open: list[str] = []
        self.defined: set[tuple[str, int]] = set()
        self.samples, self.is_met = 0, False
        self.needs: list[str] = []
        self._first_needy: Indices = {}
        self._names_wholes = False
        self.divisors: list[Expr] = []
        self._has_closed_form = has_closed_form(problem.left, problem.right)
        self._pairs = exchangeable(problem)
        self._top = 0

    @cached_property
    def late(self) -> LateDivisors:
        return LateDivisors(self.problem)

    def outcome(self) -> Outcome:
        names, last = self.problem.indices, last_index(self.problem)
        is_finite = last is not None and (
            last <= self.order or (last + 1) ** len(names) <= _FEW_CASES
        )
        for top in degrees(last if is_finite and last is not None else self.order, "statement"):
            self._top = top
            try:
                for indices in shell(self.problem, top):
                    if self._repeats(indices):
                        continue
                    if (refutation := self.visit(indices)) or len(self.open) >= _MAX_OPEN:
                        return refutation or self._despite_open(top - 1)
            except TooLargeError as error:
                if not self.is_met and not self.open:
                    raise
                if top > self.order and not self.open:
                    return self._passed(Verdict.VERIFIED, "the cases past the order are too large")
                if (
                    not self.open
                    and not self.undefined
                    and (beyond := self._beyond(top - 1)).verdict is not Verdict.VERIFIED
                ):
                    return beyond
                reached = f"it holds up to order {top - 1}, but at order {top} {error}"
                return self._despite_open(top - 1) if self.open else self._undecided(reached)
        if self.open:
            return self._despite_open(self.order)
        if not self.is_met:
            return self._nothing_checked()
        if self.undefined:
            return self._passed(Verdict.VERIFIED)
        return self._beyond(self.order, is_finite)

    def _repeats(self, indices: Indices) -> bool:
        """Whether the case is one that has held, with two exchangeable indices changing places.

        A shell lists the smaller size first. After a gap each case is visited, to be named.
        """
        if not self._pairs or self.undefined or self.open or not self.is_met:
            return False
        return any(abs(indices[a]) > abs(indices[b]) for a, b in self._pairs)

    def visit(self, indices: Indices) -> Outcome | None:
        """The refutation at these indices, if there is one."""
        self.meter.allowance += _PER_CASE
        found = self.decider.decide(indices)
        if found.state is State.HOLDS:
            found = self._confirmed(indices) or found
            self.defined.update(indices.items())
            for a, b in self._pairs:
                self.defined.update([(a, indices[b]), (b, indices[a])])
        elif found.state is State.UNDEFINED:
            self.undefined.append((indices, found.reason))
        elif found.state is State.OPEN:
            self.open.append(_placed(indices, found.reason))
            if self._may_prove_open and not self.is_met:
                found = self._confirmed(indices) or found
        if found.state is not State.FAILS:
            return None
        notes = [found.reason, *(f"not decided {text}" for text in self.open[:1]), self._gaps()]
        return Outcome(Verdict.REFUTED, "; ".join(filter(None, notes)), found.counterexample)

    def _confirmed(self, indices: Indices) -> Finding | None:
        """A statement must be met at some admissible point, or its conditions leave nothing."""
        if not self.problem.reals:
            self.is_met = True
            return None
        is_early = not self.is_met or max(indices.values(), default=0) <= _PROVISO_ORDER
        if is_early and self._has_closed_form:
            self.divisors += self.decider.divisors()
        if is_early and not self.needs and (needs := self.decider.provisos()):
            self.needs, self._first_needy = needs, indices
            self._names_wholes = self.decider.needs_wholes()
        is_cheap = is_early or len(indices) == 1
        if is_cheap and self.needs and (found := self.decider.fails_where_left_out(indices)):
            return found
        if self.is_met or self.samples >= _MAX_SAMPLED:
            return None
        self.samples += 1
        found = self.decider.sample(indices)
        self.is_met = found is not None
        return found if found is not None and found.state is State.FAILS else None

    def _beyond(self, reached: int, is_finite: bool = False) -> Outcome:
        """Past the order `reached`: a proof, or an index at which it breaks down, or why neither.

        Where all cases have been worked out, the kernel may spend more on doing so again.
        """
        if self.late.may_meet_atom and not is_finite:
            reason = "an expectation may divide by 0 at a value that has a positive probability"
            return self._passed(Verdict.VERIFIED, reason)
        try:
            proof = self._prove(self.problem, _FINITE_EFFORT if is_finite else 1)
            for indices in proof.trusted_cases if not is_finite else ():
                self._second(indices, reached)
        except OutOfReach as reason:
            return self._passed(Verdict.VERIFIED, str(reason))
        except Doubt as doubt:
            try:
                is_case = all(doubt.indices[x] >= 0 for x in self.problem.naturals)
                refutation = self.visit(doubt.indices) if is_case else None
            except TooLargeError:
                refutation = None
            reason = "" if self.undefined else doubt.reason
            return refutation or self._passed(Verdict.VERIFIED, reason)
        return replace(
            self._passed(Verdict.PROVED), steps=proof.steps, certificates=(proof.certificate,)
        )

    @property
    def _may_prove_open(self) -> bool:
        return self.problem.sign != "=" and bool(self.problem.indices and self.problem.reals)

    def _despite_open(self, reached: int) -> Outcome:
        """A proof of an inequality for all indices settles those that were left undecided."""
        may_prove = self._may_prove_open and self.is_met and not self.undefined
        if may_prove and (beyond := self._beyond(reached)).verdict is not Verdict.VERIFIED:
            return beyond
        return self._undecided(self.open[0])

    def _second(self, indices: Indices, reached: int) -> None:
        """A case that the kernel takes on trust must hold by the explicit formulas too."""
        if self.open or max(map(abs, indices.values()), default=0) > reached:
            with suppress(TooLargeError):
                if self.decider.decide(indices).state in (State.HOLDS, State.EXCLUDED):
                    return
            raise Doubt(indices, f"the case {_spelled(indices)} is not decided")

    def _nothing_checked(self) -> Outcome:
        if self.undefined and not self.samples:
            return replace(self._passed(Verdict.REFUSED), detail=_placed(*self.undefined[0]))
        if self.samples:
            reason = "found no values that keep the conditions and at which both sides are defined"
        else:
            within = f" up to order {self.order}; a higher one may" * bool(self.problem.indices)
            reason = f"the conditions leave nothing to check{within}"
        return self._undecided(reason)

    def _undecided(self, reason: str) -> Outcome:
        return Outcome(Verdict.UNDECIDED, "; ".join(filter(None, [reason, self._gaps()])))

    def _passed(self, verdict: Verdict, no_proof: str = "") -> Outcome:
        places = [{name: str(n) for name, n in at.items()} for at, _ in self.undefined]
        is_refused = verdict is Verdict.REFUSED
        later = [] if is_refused else self.late.worded()
        notes = [
            self._gaps(),
            self._provisos(later),
            self._whole_poles() if verdict is Verdict.PROVED and not self._names_wholes else "",
            no_proof and f"no proof: {no_proof}",
        ]
        extra = {"undefined": places} if places else {}
        return Outcome(verdict, "; ".join(filter(None, notes)), extra=extra)

    def _provisos(self, later: list[str]) -> str:
        """What the sides needed at the first indices, and what else they need at any."""
        if not self.needs:
            return only_where(later)
        first = _placed(self._first_needy, only_where(self.needs))
        others = only_where([x for x in later if x not in self.needs], "; in general, also")
        return first + others

    def _whole_poles(self) -> str:
        """A proof that reads a whole number as a real does not show that the sides are defined."""
        problem, gap = self.problem, self.problem.left - self.problem.right
        positive = {x for x in problem.reals if Rule(name(x), POSITIVE) in problem.rules}
        reals, naturals = {*problem.reals}, {*problem.naturals}
        if not problem.values and is_polynomial(gap, reals, naturals, positive):
            return ""
        reason = whole_pole(gap, problem)
        return reason and f"it holds only where the sides are defined, which is in doubt: {reason}"

    def _gaps(self) -> str:
        """Name the indices at which a side is undefined, a whole row or run at a time."""
        if not self.undefined or not self.problem.indices:
            return ""
        rows: dict[str, set[int]] = {name: set() for name in self.problem.indices}
        lone = []
        for at, _ in self.undefined:
            name = next((name for name, n in at.items() if (name, n) not in self.defined), None)
            # Of a row past the last shell only this one case has been seen.
            if name is None or (len(at) > 1 and max(map(abs, at.values())) > self._top):
                lone.append(f"({_spelled(at)})")
            else:
                rows[name].add(at[name])
        named = [f"{name} = {_runs(sorted(found))}" for name, found in rows.items() if found]
        more = f" and {len(lone) - MAX_NAMED} more" if len(lone) > MAX_NAMED else ""
        listed = ", ".join([*named, *lone[:MAX_NAMED]])
        reasons = list(dict.fromkeys(reason for _, reason in self.undefined))
        return f"not checked at {listed}{more}, where {', or '.join(reasons[:2])}"


def _runs(numbers: list[int]) -> str:
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0]))
    return ", ".join(f"{run[0]}..{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
