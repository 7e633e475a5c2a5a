"""Verdicts and values where a sum, an integral or an expectation may diverge."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

from sympy import And, Basic, Eq, Expr, Gt, Mul, Piecewise, factor

from symnef.analysis.closing import Closing, has_limit
from symnef.analysis.margins import worded
from symnef.analysis.power_series import Mismatch
from symnef.analysis.sites import Site
from symnef.checker.checking import Check
from symnef.checker.divisors import LateDivisors, only_where
from symnef.checker.removable import Checked, at_root, has_closed_form, of_closed_forms, roots
from symnef.definitions.algebra import Unsupported
from symnef.evaluation.calculator import Calculator
from symnef.exact.operands import symbols_of
from symnef.exact.sign_sets import POSITIVE
from symnef.runtime.errors import SymnefError
from symnef.terms.problems import Problem, Rule
from symnef.terms.tree import Term
from symnef.verdicts.outcomes import Outcome, Steps, Verdict

# A margin that may not be positive, and the text of what converges only if it is.
Doubted = tuple[Term, str]

# The coefficients of a series are compared up to this order before they are proved.
_ORDER = 6


def _of_coefficients(problem: Problem) -> Outcome:
    try:
        return Check(problem, _ORDER).outcome()
    except SymnefError as error:
        return Outcome(Verdict.UNDECIDED, str(error))


def _not_shown(doubts: Sequence[Doubted], site: Site) -> str:
    """Why the first sum, integral or expectation that is in doubt may diverge."""
    text = doubts[0][1]
    margins = [margin for margin, own in doubts if own == text]
    if not all(margin.free for margin in margins):
        return (
            f"{text} may diverge: it is not strictly inside the range in which its kind converges"
        )
    return f"{text} may diverge: it is shown to converge only where {worded(margins, site)}"


def _require_kept(doubts: Sequence[Doubted], closing: Closing, outcome: Outcome) -> None:
    """Conditions that speak of a symbol of the range of convergence must keep inside that range.

    So must an inequality: a series may converge outside it too, and only an identity is formal.
    """
    given = closing.given
    free = {*given.reals} - given.conditioned if given.sign == "=" else set()
    claimed = [
        x
        for x in doubts
        if free.isdisjoint(x[0].free) or given.conditioned & {*x[0].free} - {*given.indices}
    ]
    if claimed and outcome.verdict in (Verdict.PROVED, Verdict.VERIFIED):
        needed = worded((margin for margin, _ in claimed), closing.site)
        raise Unsupported(
            f"{_not_shown(claimed, closing.site)}; the statement is {outcome.verdict} if you add "
            f"'{needed}' to its conditions"
        )


def _of_expectations(closing: Closing) -> list[Doubted]:
    """The margins with a real symbol that the conditions are not shown to keep."""
    given = closing.given
    nodes = (x for side in (given.left, given.right) for x in side.walk() if x.op == "trusted")
    pairs = ((given.settled(x), node.label) for node in nodes for x in node.args[1:])
    own = (x for x in pairs if given.conditioned & {*x[0].free} & {*given.reals})
    known = {*given.reals, *given.indices}
    return [x for x in own if known.issuperset(x[0].free) and closing.site.signs(x[0]) != POSITIVE]


def _of_terms(given: Problem, said: str) -> str:
    """What the terms of its infinite sums divide by, though their values may not."""
    needs = LateDivisors(given).worded() if has_limit(given.left, given.right) else []
    new = [x for x in needs if f"where {x}" not in said and f", {x}" not in said]
    return only_where(new, "its terms exist")


def with_limits(
    problem: Problem, checked: Checked, at_edge: Callable[[Expr], object] = lambda _: None
) -> tuple[Outcome, bool]:
    """What `checked` finds where each sum, integral and expectation converges.

    `at_edge` is told each factor of the margins that narrow the verdict.
    """
    if not has_closed_form(problem.left, problem.right):
        return checked(problem)
    closing = Closing(problem, _of_coefficients)
    try:
        closed = closing.problem(is_statement=True)
    except Mismatch as mismatch:
        return mismatch.refutation, True
    doubts = closing.doubts
    if any(1 not in closing.site.signs(margin) for margin, _ in doubts):
        raise Unsupported(_not_shown(doubts, closing.site))
    guards = (Rule(margin, POSITIVE) for margin, _ in doubts)
    outcome, is_met = checked(replace(closed, rules=(*closed.rules, *guards)))
    if outcome.verdict not in (Verdict.PROVED, Verdict.VERIFIED):
        if doubts and outcome.verdict is Verdict.UNDECIDED:
            detail = f"{_not_shown(doubts, closing.site)}; there, {outcome.detail}"
            outcome = replace(outcome, detail=detail)
        return outcome, is_met
    _require_kept([*doubts, *_of_expectations(closing)], closing, outcome)
    notes = [*dict.fromkeys(closing.notes), outcome.detail, _of_terms(problem, outcome.detail)]
    detail = "; ".join(filter(None, notes))
    margins = [margin for margin, _ in doubts]
    outcome = replace(outcome, narrowing=worded(margins, closing.site))
    for margin in margins:
        for part in Mul.make_args(cast(Expr, factor(closing.site.expressed(margin)))):
            if part.free_symbols:
                at_edge(part.as_base_exp()[0])
    if outcome.verdict is Verdict.VERIFIED:
        return replace(outcome, detail=detail), is_met
    steps = (*closing.steps, *outcome.steps)
    certificates = (*outcome.certificates, *closing.certificates)
    return replace(outcome, detail=detail, steps=steps, certificates=certificates), is_met


def value_with_limits(problem: Problem) -> Expr:
    """The left side; as a `Piecewise`, if it converges for some values only or has special ones."""
    if not has_closed_form(problem.left):
        return Calculator(problem).result()
    closing = Closing(problem, _of_coefficients)
    closed = closing.problem(is_statement=False)
    if any(1 not in closing.site.signs(x) or not x.free for x, _ in closing.doubts):
        raise Unsupported(_not_shown(closing.doubts, closing.site))
    margins = [margin for margin, _ in closing.doubts]
    guards = (Rule(margin, POSITIVE) for margin in margins)
    calculator = Calculator(replace(closed, rules=(*closed.rules, *guards)))
    value = calculator.result()
    holds = And(*(Gt(Calculator(replace(closed, left=x)).result(), 0) for x in margins))
    special = _special_values(problem, of_closed_forms(calculator.divisors(), closed), value)
    return cast(Expr, Piecewise(*special, (value, holds)))


def _special_values(
    problem: Problem, divisors: list[Expr], value: Expr
) -> list[tuple[Expr, Basic]]:
    """The value at each zero of a divisor that the formula misses, and where that is."""
    found = []
    for key, root in (root for divisor in divisors for root in roots(divisor, problem) or ()):
        with suppress(SymnefError):
            own = value_with_limits(at_root(problem, (key, root)))
            point = root.xreplace({x: problem.symbols[x.name] for x in symbols_of(root)})
            if value.xreplace({problem.symbols[key]: point}) != own:
                found.append((own, Eq(problem.symbols[key], point)))
    return found


def converging(
    problem: Problem,
) -> tuple[Problem, list[Term], Steps, Sequence[Mapping[str, object]]]:
    """With a formula for each limit on the left, and a rule for each margin that may fail.

    Those margins follow, and then the steps and the certificates that give the formulas.
    """
    if not has_closed_form(problem.left):
        return problem, [], (), ()
    closing = Closing(problem, _of_coefficients)
    closed = closing.problem(is_statement=False)
    nodes = (x for x in closed.left.walk() if x.op == "trusted")
    own = [(problem.settled(x), node.label) for node in nodes for x in node.args[1:]]
    known = {*closed.reals, *closed.indices}
    doubts = [*closing.doubts, *(x for x in own if closing.site.signs(x[0]) != POSITIVE)]
    if any(1 not in closing.site.signs(x) or not {*x.free} & known for x, _ in doubts) or any(
        not known.issuperset(x.free) for x, _ in doubts
    ):
        raise Unsupported(_not_shown(doubts, closing.site))
    margins = [*dict.fromkeys(margin for margin, _ in doubts)]
    guarded = replace(closed, rules=(*closed.rules, *(Rule(x, POSITIVE) for x in margins)))
    return guarded, margins, closing.steps, closing.certificates


def without_limits(problem: Problem) -> Problem:
    """With a formula for each infinite sum and integral on the left, where it converges."""
    if not has_limit(problem.left):
        return problem
    return Closing(problem, _of_coefficients).problem(is_statement=False)
