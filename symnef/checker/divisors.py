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
    known = replace(problem, rules=(*problem.rules, *_of_wholes(problem, wholes)))
    for divisor in (x for side in (problem.left, problem.right) for x in _divisors(side, (), ())):
        term, allowed, _, summed, exponent = divisor
        is_margin = allowed == POSITIVE and term in margins
        if (only_margins or {*problem.reals}.isdisjoint(term.free)) and not is_margin:
            continue
        if exponent is None:
            counts = not {*problem.indices, *summed}.isdisjoint(term.free)
        else:
            is_counted = {*wholes, *summed}.issuperset(exponent.free)
            counts = is_counted and _may_be_negative(exponent, _in_reals(known, divisor))
        if counts:
            found += _doubtful(_in_reals(known, divisor), allowed)
    return found


def _in_reals(problem: Problem, divisor: _Divisor) -> Problem:
    """The divisor as the left side, with what holds at its place, and every index as a real."""
    term, _, bounds, summed, exponent = divisor
    outer = (rule for rule in problem.rules if {*summed}.isdisjoint(rule.term.free))
    corners = _of_corners(Term("list", exponent or term, *(rule.term for rule in bounds)))
    reals = (*problem.reals, *{*problem.indices, *summed})
    return replace(problem, left=term, rules=(*outer, *bounds, *corners), indices=(), reals=reals)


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
    if term.op == "pow":
        base, power = term.args
        if power.free:
            yield from (_Divisor(x, NONZERO, bounds, summed, power) for x in factors(base))
        elif (form := linear(power)) and form[""] < 0:
            yield from (_Divisor(x, NONZERO, bounds, summed) for x in factors(base))
        if power.op == "number" and power.number.q != 1:
            yield _Divisor(base, NONNEGATIVE, bounds, summed)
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
