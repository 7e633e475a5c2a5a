"""A recurrence for an expression: found, checked up to an order, and proved."""

from collections.abc import Sequence
from dataclasses import replace
from math import lcm

from flint import fmpq
from sympy import Expr

from symnef.checker.checking import Check
from symnef.checker.convergence import with_limits, without_limits
from symnef.checker.formulas import (
    from_index,
    has_residue,
    in_own_symbols,
    value_or_form,
    with_rules,
)
from symnef.checker.ranges import described
from symnef.exact.products import product
from symnef.exact.to_sympy import rational
from symnef.kernel.rational import Value
from symnef.language.lowering import Lowering
from symnef.language.spelling import as_typed
from symnef.proving.expressions import expression
from symnef.proving.failures import OutOfReach
from symnef.proving.operators import operator
from symnef.proving.prover import Prover, searching
from symnef.runtime.errors import SymnefError, TooLargeError, UndecidedError
from symnef.terms.building import ZERO, plus, times
from symnef.terms.problems import Problem
from symnef.terms.tree import Term, linear, name, number
from symnef.verdicts.outcomes import Outcome, Verdict
from symnef.verdicts.proved_recurrences import Recurrence

MAX_INITIAL = 500
# How many more cases the explicit formulas check than the first; and the work, against `check`.
_CASES, _EFFORT = 3, 3
# How often the start is moved on: for a derived recurrence in the only index, and for any other.
_MAX_RESTARTS, _FEW_RESTARTS = 200, 6
_MAX_PERIOD = 12


def proved_recurrence(problem: Problem, index: str, effort: float = _EFFORT) -> Recurrence:
    """For the problem's left side. Raises `UndecidedError` if none is found."""
    problem, symbol = _moving_with(problem, index), problem.symbols[index]
    if any((symbol.is_odd, symbol.is_even, symbol.is_nonpositive, symbol.is_integer is False)):
        raise SymnefError(f"the index takes each of 0, 1, 2, ..., but {symbol} is assumed not to")
    with searching(closed := without_limits(problem)) as prover:
        try:
            with prover.at_work(closed, effort) as (search, _):
                found, doubt = operator(search, index)
                factored = [c.factors() for c in found]
                coefficients = [_expression(*c) for c in factored]
                zeros = [_zero(x, index) for x, _ in factored[-1][1]]
        except OutOfReach as reason:
            raise _failure(problem, str(reason), prover) from None
        try:
            first, start, outcome = _proved(
                problem, index, coefficients, prover, bool(doubt), effort
            )
        except OutOfReach as reason:
            raise _failure(problem, doubt or str(reason), prover) from None
    end = max([start, *(zero + 1 for zero in zeros if zero is not None)]) + len(coefficients) - 1
    if end - first > MAX_INITIAL:
        raise TooLargeError(f"the recurrence would need more than {MAX_INITIAL} initial values")
    others = {problem.symbols[x] for x in problem.indices if x != index}
    coefficients = [in_own_symbols(c, problem) for c in coefficients]
    if coefficients[-1].free_symbols & others:
        note = "the initial values give the rest only while the last coefficient is not 0"
        outcome = replace(outcome, detail="; ".join(filter(None, [outcome.detail, note])))
    initial = [_value_at(problem, index, n) for n in range(first, end)]
    reading = "; ".join(
        filter(None, [described(from_index(problem, index, start), {}), outcome.narrowing])
    )
    return Recurrence(symbol, coefficients, start, initial, first, reading, outcome)


def _failure(problem: Problem, reason: str, prover: Prover) -> SymnefError:
    outcome = _checked(replace(problem, right=problem.left), _CASES, prover)
    if outcome.verdict is Verdict.REFUSED:
        return SymnefError(f"the expression is undefined: {outcome.detail}")
    return UndecidedError(as_typed(f"no recurrence was found: {reason}"))


def _moving_with(problem: Problem, index: str) -> Problem:
    """The same, with the values that depend on the index put into the left side."""
    left, moving = problem.left, {index}
    for key, value in problem.values.items():
        moving |= {key} if moving.intersection(value.free) else set()
    for key in (x for x in reversed([*problem.values]) if x in moving):
        left = Term("let", left, problem.values[key], data=key)
    return replace(problem, left=left)


def _expression(number: fmpq, factors: Sequence[tuple[Value, int]]) -> Expr:
    return product([rational(number), *(expression(x) ** n for x, n in factors)])


def _zero(factor: Value, index: str) -> int | None:
    """The whole number at which an irreducible factor is 0, if it has the index alone."""
    form = factor.form or {}
    is_whole = form.keys() == {"", index} and not form[""] % form[index]
    return -form[""] // form[index] if is_whole else None


def _checked(
    problem: Problem, order: int, prover: Prover, index: str | None = None, effort: float = _EFFORT
) -> Outcome:
    def checked(closed: Problem) -> tuple[Outcome, bool]:
        return Check(closed, order, lambda x, _: prover.proof(x, effort, index)).outcome(), True

    return with_limits(problem, checked)[0]


def _by_residue(problem: Problem, order: int, prover: Prover, index: str, effort: float) -> Outcome:
    """What is not proved at once may be for each residue that a `floor` tells apart."""
    whole = _checked(problem, order, prover, index, effort)
    forms = (linear(x.args[0]) or {} for x in problem.left.walk() if x.op == "floor")
    period = lcm(*(int(form[index].q) for form in forms if index in form))
    if whole.verdict is not Verdict.VERIFIED or not 1 < period <= _MAX_PERIOD:
        return whole
    parts = []
    for residue in range(period):
        part = with_rules(problem, has_residue(name(index), residue, period))
        parts.append(_checked(part, order + period, prover, index, effort))
        if parts[-1].verdict is not Verdict.PROVED:
            return parts[-1]
    proof = tuple(step for x in parts for step in x.steps)
    certificates = tuple(certificate for x in parts for certificate in x.certificates)
    return replace(parts[0], steps=proof, certificates=certificates)


def _proved(
    problem: Problem,
    index: str,
    coefficients: Sequence[Expr],
    prover: Prover,
    is_guess: bool,
    effort: float,
) -> tuple[int, int, Outcome]:
    """From where the expression is defined, from where the recurrence holds, and its proof."""
    lower, n, order = Lowering(), name(index), len(coefficients) - 1
    shifts = (Term("let", problem.left, n + i, data=index) for i in range(1, order + 1))
    terms = [times(lower(c), x) for c, x in zip(coefficients, [problem.left, *shifts], strict=True)]
    claim = replace(problem, left=plus(*terms), right=ZERO)
    first = start = int(bool(problem.symbols[index].is_positive))
    is_alone = len(problem.indices) == 1
    why = ""
    for _ in range(_MAX_RESTARTS if is_alone and not is_guess else _FEW_RESTARTS):
        outcome = _by_residue(
            from_index(claim, index, start),
            start + _CASES + order * is_alone,
            prover,
            index,
            effort,
        )
        if outcome.verdict is Verdict.PROVED:
            return first, start, outcome
        why = outcome.detail.replace("no proof: ", "")
        if outcome.counterexample and index in outcome.counterexample.at:
            start = int(outcome.counterexample.at[index]) + 1
            why = f"it fails at {index} = {start - 1}"
        elif places := outcome.extra.get("undefined"):
            first = start = 1 + max(int(at[index]) for at in places)
        else:
            break
        if start > MAX_INITIAL:
            break
    raise OutOfReach(f"one of order {order} was tried, but {why}")


def _value_at(problem: Problem, index: str, n: int) -> Expr:
    others = tuple(x for x in problem.indices if x != index)
    there = replace(problem, indices=others, values={index: number(n), **problem.values})
    return value_or_form(there)
