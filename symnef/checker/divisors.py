"""Divisors and radicands with both an index and a real symbol, which may fail past any order."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Expr

from symnef.definitions.algebra import brief
from symnef.evaluation.evaluator import Evaluator
from symnef.exact.constraints import Constraint
from symnef.exact.meter import Meter
from symnef.exact.rewriting import factorised_anywhere
from symnef.exact.sign_regions import Region
from symnef.exact.sign_sets import NONNEGATIVE, NONZERO, POSITIVE, SPELLED, Signs
from symnef.runtime.errors import SymnefError
from symnef.terms.problems import Problem, Rule
from symnef.terms.tree import Term, factors, linear, name

_ALLOWANCE = 1e8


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
    from_zero = [Rule(name(x), NONNEGATIVE) for x in problem.naturals]
    for side in (problem.left, problem.right):
        for divisor, allowed, bounds, summed in _divisors(side, (), ()):
            moving = {*problem.indices, *summed}
            is_margin = allowed == POSITIVE and divisor in margins
            is_left = only_margins or {*problem.reals}.isdisjoint(divisor.free)
            if moving.isdisjoint(divisor.free) or (is_left and not is_margin):
                continue
            rules = (*problem.rules, *from_zero, *bounds)
            free = (*problem.reals, *moving)
            found += _doubtful(
                replace(problem, left=divisor, rules=rules, indices=(), reals=free), allowed
            )
    return found


def _divisors(
    term: Term, bounds: tuple[Rule, ...], summed: tuple[str, ...]
) -> Iterator[tuple[Term, Signs, tuple[Rule, ...], tuple[str, ...]]]:
    """Each, with its allowed signs, and the ranges and the variables of the sums around it."""
    if term.op == "pow" and (power := linear(term.args[1])) and len(power) == 1 and power[""] < 0:
        yield from ((factor, NONZERO, bounds, summed) for factor in factors(term.args[0]))
    if term.op == "pow" and term.args[1].op == "number" and term.args[1].number.q != 1:
        yield term.args[0], NONNEGATIVE, bounds, summed
    if term.op in ("log", "finite"):
        yield term.args[-1], POSITIVE, bounds, summed
    if term.op == "trusted":
        yield from ((margin, POSITIVE, bounds, summed) for margin in term.args[1:])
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
        domain = [Constraint(x, rule.allowed) for x, rule in zip(gaps, problem.rules, strict=True)]
        signs = Region([c for c in domain if c.value.free_symbols], meter).signs(divisor)
    except SymnefError:  # such as a(k), whose factors show at the first indices
        return []
    return [] if signs <= allowed else [(divisor, allowed)]
