"""Divisors and radicands with both an index and a real symbol, which may fail past any order.

The base of a power is a divisor too, if its whole exponent may turn negative.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from sympy import Expr

from symnef.analysis.margin_signs import signs_under
from symnef.definitions.algebra import brief
from symnef.evaluation.evaluator import Evaluator
from symnef.exact.constraints import Constraint
from symnef.exact.meter import Meter
from symnef.exact.rewriting import factorised_anywhere
from symnef.exact.sign_sets import NONNEGATIVE, NONZERO, POSITIVE, SPELLED, Signs
from symnef.runtime.errors import SymnefError
from symnef.terms.building import folded
from symnef.terms.problems import Problem, Rule
from symnef.terms.tree import Term, factors, is_whole, linear, name

_ALLOWANCE = 1e8


class _Divisor(NamedTuple):
    """A term, its allowed signs, and the ranges and the variables of the sums around it.

    With an `exponent`, it divides only where that is negative.
    """

    term: Term
    allowed: Signs
    bounds: tuple[Rule, ...]
    summed: tuple[str, ...]
    exponent: Term | None = None


def later_divisors(problem: Problem, only_margins: bool = False) -> list[str]:
    """In words, what each of these needs, unless the conditions give it.

    The margin within which a value converges counts even if it has no real symbol.
    """
    found = _later(problem, only_margins)
    return list(dict.fromkeys(f"{brief(x)} {SPELLED[allowed]} 0" for x, allowed in found))


def moving_divisors(problem: Problem) -> list[Expr]:
    """The factors of such divisors that may be 0, with each index as a symbol."""
    divisors = (x for x, allowed in _later(problem, False) if allowed == NONZERO)
    return [part for x in divisors for part, n in factorised_anywhere(x)[1] if n > 0]


def _later(problem: Problem, only_margins: bool) -> list[tuple[Expr, Signs]]:
    found = []
    nodes = (node for side in (problem.left, problem.right) for node in side.walk())
    margins = {x for node in nodes if node.op == "trusted" for x in node.args[1:]}
    wholes = {*problem.indices, *problem.wholes}
    wholes |= {key for key, value in problem.values.items() if is_whole(value, wholes)}
    outer = [*problem.rules, *_of_wholes(problem, wholes)]
    for side in (problem.left, problem.right):
        for divisor, allowed, bounds, summed, exponent in _divisors(side, (), ()):
            moving = {*problem.indices, *summed}
            is_margin = allowed == POSITIVE and divisor in margins
            is_left = only_margins or {*problem.reals}.isdisjoint(divisor.free)
            is_moving = (
                {*wholes, *summed}.issuperset(exponent.free)
                if exponent
                else not moving.isdisjoint(divisor.free)
            )
            if not is_moving or (is_left and not is_margin):
                continue
            rules = [*(rule for rule in outer if {*summed}.isdisjoint(rule.term.free)), *bounds]
            rules += _of_corners(Term("list", exponent or divisor, *(x.term for x in bounds)))
            real = replace(problem, rules=(*rules,), indices=(), reals=(*problem.reals, *moving))
            if not exponent or _may_be_negative(exponent, real):
                found += _doubtful(replace(real, left=divisor), allowed)
    return found


def _of_wholes(problem: Problem, wholes: set[str]) -> Iterator[Rule]:
    """What is left of the indices' ranges when they are read as reals."""
    naturals = [*map(name, problem.naturals)]
    yield from (Rule(x, NONNEGATIVE) for x in naturals)
    for x, allowed in problem.rules:
        if allowed == POSITIVE and is_whole(x, wholes):
            yield Rule(x - 1, NONNEGATIVE)
        elif allowed == NONZERO:
            yield from (Rule(k - 1, NONNEGATIVE) for k in naturals if k in map(folded, (x, x * -1)))


def _of_corners(term: Term) -> Iterator[Rule]:
    """Linear bounds on each floor, minimum and maximum in the term."""
    for node in (x for x in term.walk() if {*x.free} <= {*term.free}):
        if node.op in ("floor", "min", "max"):
            yield from (
                Rule(node - x if node.op == "max" else x - node, NONNEGATIVE) for x in node.args
            )
        if node.op == "floor":
            yield Rule(node + 1 - node.args[0], POSITIVE)


def _may_be_negative(whole: Term, problem: Problem) -> bool:
    tests = (whole, NONNEGATIVE), (whole + 1, POSITIVE)
    return all(_doubtful(replace(problem, left=x), allowed) for x, allowed in tests)


def _divisors(term: Term, bounds: tuple[Rule, ...], summed: tuple[str, ...]) -> Iterator[_Divisor]:
    if term.op == "pow" and (term.args[1].free or (linear(term.args[1]) or {"": 0})[""] < 0):
        exponent = term.args[1] if term.args[1].free else None
        yield from (_Divisor(x, NONZERO, bounds, summed, exponent) for x in factors(term.args[0]))
    if term.op == "pow" and term.args[1].op == "number" and term.args[1].number.q != 1:
        yield _Divisor(term.args[0], NONNEGATIVE, bounds, summed)
    if term.op in ("log", "finite"):
        yield _Divisor(term.args[-1], POSITIVE, bounds, summed)
    if term.op == "trusted":
        yield from (_Divisor(margin, POSITIVE, bounds, summed) for margin in term.args[1:])
    if term.op in ("sum", "prod"):
        (body, low, high), j = term.args, name(term.label)
        inside = Rule(j - low, NONNEGATIVE), Rule(high - j, NONNEGATIVE)
        yield from _divisors(body, (*bounds, *inside), (*summed, term.label))
    elif term.op == "sequence":
        (rule, first, place), i = term.args, name(term.label)
        inside = Rule(i - (len(first.args) - 1), NONNEGATIVE), Rule(place - i - 1, NONNEGATIVE)
        yield from _divisors(rule, (*bounds, *inside), (*summed, term.label))
    elif term.op not in ("E", "coeff", "let"):
        for part in term.args:
            yield from _divisors(part, bounds, summed)


def _doubtful(problem: Problem, allowed: Signs) -> list[tuple[Expr, Signs]]:
    evaluator = Evaluator(problem, meter := Meter(_ALLOWANCE))
    try:
        scope = evaluator.scope({})
        terms = (problem.left, *(rule.term for rule in problem.rules))
        divisor, *gaps = (evaluator.algebra.express(evaluator.value(x, scope)) for x in terms)
    except SymnefError:  # such as a(k), whose factors show at the first indices
        return []
    domain = [Constraint(x, rule.allowed) for x, rule in zip(gaps, problem.rules, strict=True)]
    with suppress(SymnefError):
        if signs_under(divisor, [c for c in domain if c.value.free_symbols], meter) <= allowed:
            return []
    return [(divisor, allowed)]
