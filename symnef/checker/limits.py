"""Verdicts and values where there is an infinite sum or an integral."""

from collections.abc import Callable
from dataclasses import replace
from typing import cast

from sympy import And, Expr, Gt, Piecewise

from symnef.analysis.closing import Closing, has_limit
from symnef.analysis.margins import worded
from symnef.analysis.power_series import Mismatch
from symnef.checker.checking import Check
from symnef.definitions.algebra import Unsupported
from symnef.evaluation.calculator import Calculator
from symnef.exact.sign_sets import POSITIVE
from symnef.runtime.errors import SymnefError
from symnef.terms.problems import Problem, Rule
from symnef.verdicts.outcomes import Outcome, Verdict

# The coefficients of a series are compared up to this order before they are proved.
_ORDER = 6


def _of_coefficients(problem: Problem) -> Outcome:
    try:
        return Check(problem, _ORDER).outcome()
    except SymnefError as error:
        return Outcome(Verdict.UNDECIDED, str(error))


def _not_shown(closing: Closing) -> str:
    """Why the first sum or integral that is in doubt may diverge."""
    text = closing.doubts[0][1]
    margins = [margin for margin, own in closing.doubts if own == text]
    if not all(margin.free for margin in margins):
        return (
            f"{text} may diverge: it is not strictly inside the range in which its kind converges"
        )
    return f"{text} may diverge: it is shown to converge only where {worded(margins, closing.site)}"


def with_limits(
    problem: Problem, checked: Callable[[Problem], tuple[Outcome, bool]]
) -> tuple[Outcome, bool]:
    """What `checked` finds. Nothing passes unless its conditions make each of these converge."""
    if not has_limit(problem.left, problem.right):
        return checked(problem)
    closing = Closing(problem, _of_coefficients)
    try:
        closed = closing.problem(is_statement=True)
    except Mismatch as mismatch:
        return mismatch.refutation, True
    if any(1 not in closing.site.signs(margin) for margin, _ in closing.doubts):
        raise Unsupported(_not_shown(closing))
    guards = (Rule(margin, POSITIVE) for margin, _ in closing.doubts)
    outcome, is_met = checked(replace(closed, rules=(*closed.rules, *guards)))
    if outcome.verdict not in (Verdict.PROVED, Verdict.VERIFIED):
        if closing.doubts and outcome.verdict is Verdict.UNDECIDED:
            outcome = replace(outcome, detail=f"{_not_shown(closing)}; there, {outcome.detail}")
        return outcome, is_met
    if closing.doubts:
        needed = worded((margin for margin, _ in closing.doubts), closing.site)
        raise Unsupported(
            f"{_not_shown(closing)}; the statement is {outcome.verdict} if you add '{needed}' to "
            "its conditions"
        )
    detail = "; ".join(filter(None, [*dict.fromkeys(closing.notes), outcome.detail]))
    if outcome.verdict is Verdict.VERIFIED:
        return replace(outcome, detail=detail), is_met
    proof = (*closing.steps, *outcome.proof)
    certificates = (*outcome.certificates, *closing.certificates)
    return replace(outcome, detail=detail, proof=proof, certificates=certificates), is_met


def value_with_limits(problem: Problem) -> Expr:
    """The left side; as a `Piecewise` of one case, if it converges for some values only."""
    if not has_limit(problem.left):
        return Calculator(problem).result()
    closing = Closing(problem, _of_coefficients)
    closed = closing.problem(is_statement=False)
    if any(1 not in closing.site.signs(x) or not x.free for x, _ in closing.doubts):
        raise Unsupported(_not_shown(closing))
    margins = [margin for margin, _ in closing.doubts]
    guards = (Rule(margin, POSITIVE) for margin in margins)
    value = Calculator(replace(closed, rules=(*closed.rules, *guards))).result()
    holds = And(*(Gt(Calculator(replace(closed, left=x)).result(), 0) for x in margins))
    return cast(Expr, Piecewise((value, holds)))
