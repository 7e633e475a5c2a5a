"""The verdict on a question, over the readings that its symbols may have."""

from dataclasses import replace
from functools import cache, partial

from sympy import Expr, ceiling, floor

from symnef.checker.checking import Check
from symnef.checker.convergence import with_limits
from symnef.checker.corrections import correction
from symnef.checker.posing import Question
from symnef.checker.removable import Checked, at_zeros, has_closed_form, of_closed_forms, of_models
from symnef.checker.shells import require_few_cases
from symnef.exact.guards import sympy_contained
from symnef.proving.prover import Prove, prove
from symnef.runtime.errors import SymnefError, UndecidedError
from symnef.terms.problems import Problem
from symnef.verdicts.outcomes import Counterexample, Outcome, Verdict

_PASSED = (Verdict.PROVED, Verdict.VERIFIED)
# What other systems take for constants.
_NO_CONSTANTS = {
    "I": "values are real, and I is a variable",
    "i": "values are real, and i is a variable",
    "Pi": "Pi is a variable, and the constant is pi",
    "E": "E is a variable, and the constant is e",
}


def judge(question: Question, order: int, prove: Prove = prove) -> Outcome:
    """What can be shown. A statement that is nowhere defined, or is too large, is refused."""
    outcome = _verdict(question, order, prove)
    if outcome.verdict is not Verdict.REFUTED:
        return outcome
    return replace(outcome, correction=correction(question, outcome, order, _verdict))


def _verdict(question: Question, order: int, prove: Prove = prove) -> Outcome:
    outcome = _with_wholes(question.problem, order, prove)[0]
    if question.unsure and outcome.verdict in (Verdict.REFUTED, Verdict.UNDECIDED):
        outcome = _against_whole_reading(question, order, outcome)
    if outcome.counterexample is None:
        return outcome
    at, wording = outcome.counterexample.at, question.wording
    if wording and wording.model and not wording.model.is_valid_at(wording.values, at):
        point = ", ".join(f"{name} = {value}" for name, value in at.items())
        return Outcome(
            Verdict.UNDECIDED,
            f"it fails at {point}, but there the spiked mean was not shown to stay in its range; "
            "give conditions under which it does",
        )
    return _noted(outcome, *(_NO_CONSTANTS.get(name, "") for name in question.problem.reals))


def _noted(outcome: Outcome, *notes: str) -> Outcome:
    return replace(outcome, detail="; ".join(filter(None, [outcome.detail, *notes])))


def _checked(problem: Problem, order: int, prove: Prove = prove) -> tuple[Outcome, bool]:
    """The outcome, and whether the conditions left any case at which the sides may be defined."""
    divisors: list[Expr] = []

    def finite(problem: Problem) -> tuple[Outcome, bool]:
        outcome = (check := Check(problem, order, prove)).outcome()
        if outcome.verdict in _PASSED and has_closed_form(problem.left, problem.right):
            divisors.extend(of_closed_forms([*check.divisors, *check.late.factors()], problem))
        return outcome, check.is_met or bool(check.open)

    try:
        with sympy_contained():
            require_few_cases(problem, order)
            outcome, is_met = with_limits(problem, finite, divisors.append)
            if outcome.verdict in _PASSED:
                again = partial(_checked, order=order)
                outcome = at_zeros(problem, divisors, again) or _in_small_models(
                    problem, outcome, again
                )
            return outcome, is_met
    except SymnefError as error:
        verdict = Verdict.UNDECIDED if isinstance(error, UndecidedError) else Verdict.REFUSED
        return Outcome(verdict, str(error)), True


def _in_small_models(problem: Problem, passed: Outcome, checked: Checked) -> Outcome:
    """The formula for a norm leaves out a few cases, such as n < 4. Each is checked by itself."""
    cases = of_models(problem)
    is_noted = bool(cases) and "worked out only" in passed.detail
    failure = at_zeros(problem, cases, checked, is_continuous=False)
    return failure or _noted(passed, "the model's smaller cases were checked one by one" * is_noted)


def _with_wholes(problem: Problem, order: int, prove: Prove = prove) -> tuple[Outcome, bool]:
    """What is not an identity in m may still hold for each whole number m.

    Signs are slow to survey with m in an exponent, so there the whole numbers come first.
    """
    as_counted = cache(lambda: _as_counted(problem, order))
    powers = (x for side in (problem.left, problem.right) for x in side.walk() if x.op == "pow")
    has_power = any(name in x.args[1].free for x in powers for name in problem.wholes)
    if has_power and problem.sign != "=" and as_counted().verdict is Verdict.PROVED:
        return as_counted(), True
    first = _checked(problem, order, prove)
    if first[0].verdict is not Verdict.UNDECIDED or not problem.wholes:
        return first
    return (as_counted(), True) if as_counted().verdict in (*_PASSED, Verdict.REFUTED) else first


def _as_counted(problem: Problem, order: int) -> Outcome:
    counted = problem.with_indices(problem.wholes, signed=True)
    found = _checked(counted, order)[0]
    if found.verdict is not Verdict.VERIFIED:
        return found
    size = " in size" * any(name in counted.signed for name in problem.wholes)
    cases = f"for {', '.join(problem.wholes)} up to {order}{size}"
    return _noted(replace(found, detail=cases), found.detail)


def _against_whole_reading(question: Question, order: int, as_real: Outcome) -> Outcome:
    """A failure counts only if it does not come from reading n as real."""
    counted = question.problem.with_indices(question.unsure, signed=False)
    if found := as_real.counterexample:
        if all(found.at[name].is_Integer and found.at[name] >= 0 for name in question.unsure):
            return as_real
        if nearby := _fails_nearby(counted, order, found):
            return nearby
    as_whole, has_cases = _with_wholes(counted, order)
    names = " and ".join(question.unsure)
    if as_whole.verdict is Verdict.REFUTED:
        return as_whole
    if not found:
        advice = f"it is {as_whole.verdict} for whole {names}: write {question.as_whole}"
        return _noted(as_real, advice * (as_whole.verdict in _PASSED))
    if not has_cases:
        return as_real
    at = ", ".join(f"{name} = {found.at[name]}" for name in question.unsure)
    return Outcome(
        Verdict.REFUSED,
        f"this has two readings: it fails at {at}, but was not seen to fail for whole {names}; "
        f"write {question.as_whole}, or {question.as_real}",
    )


def _fails_nearby(counted: Problem, order: int, found: Counterexample) -> Outcome | None:
    """A refutation at whole numbers beside the real ones, where those lie past the order."""
    values = {name: found.at[name] for name in counted.indices}
    if not all(x.is_Rational for x in values.values()) or max(values.values()) <= order:
        return None
    try:
        with sympy_contained():
            check = Check(counted, order)
            ends = (
                {
                    name: max(int(end(x)), 0)
                    if not x.is_Integer or name not in counted.signed
                    else int(x)
                    for name, x in values.items()
                }
                for end in (floor, ceiling)
            )
            return next(filter(None, map(check.visit, ends)), None)
    except SymnefError:
        return None
