"""Divisors that have both an index and a real symbol, and may first vanish past any order."""

from collections.abc import Iterator
from dataclasses import replace

from symnef.evaluation.algebra import brief
from symnef.evaluation.evaluator import Evaluator
from symnef.exact.constraints import Constraint
from symnef.exact.meter import Meter
from symnef.exact.sign_regions import Region
from symnef.exact.sign_sets import NONNEGATIVE
from symnef.runtime.errors import SymnefError
from symnef.terms.problems import Problem, Rule
from symnef.terms.tree import Term, factors, linear, name

_ALLOWANCE = 1e8


def later_divisors(problem: Problem) -> list[str]:
    """In words, each such divisor that the conditions do not keep from 0."""
    found = []
    from_zero = [Rule(name(x), NONNEGATIVE) for x in problem.indices if x not in problem.signed]
    for side in (problem.left, problem.right):
        for divisor, bounds, summed in _divisors(side, (), ()):
            moving = {*problem.indices, *summed}
            if moving.isdisjoint(divisor.free) or {*problem.reals}.isdisjoint(divisor.free):
                continue
            rules = (*problem.rules, *from_zero, *bounds)
            free = (*problem.reals, *moving)
            found += _doubtful(replace(problem, left=divisor, rules=rules, indices=(), reals=free))
    return list(dict.fromkeys(found))


def _divisors(
    term: Term, bounds: tuple[Rule, ...], summed: tuple[str, ...]
) -> Iterator[tuple[Term, tuple[Rule, ...], tuple[str, ...]]]:
    """Each divisor, with the ranges and the variables of the sums around it."""
    if term.op == "pow" and (power := linear(term.args[1])) and len(power) == 1 and power[""] < 0:
        yield from ((factor, bounds, summed) for factor in factors(term.args[0]))
    if term.op in ("sum", "prod"):
        (body, low, high), j = term.args, name(term.data)
        inside = Rule(j - low, NONNEGATIVE), Rule(high - j, NONNEGATIVE)
        yield from _divisors(body, (*bounds, *inside), (*summed, term.data))
    elif term.op not in ("E", "coeff"):
        for part in term.args:
            yield from _divisors(part, bounds, summed)


def _doubtful(problem: Problem) -> list[str]:
    evaluator = Evaluator(problem, 0, meter := Meter(_ALLOWANCE))
    try:
        scope = evaluator.scope({})
        terms = (problem.left, *(rule.term for rule in problem.rules))
        divisor, *gaps = (evaluator.algebra.express(evaluator.value(x, scope)) for x in terms)
        domain = [Constraint(x, rule.allowed) for x, rule in zip(gaps, problem.rules, strict=True)]
        signs = Region([c for c in domain if c.value.free_symbols], meter).signs(divisor)
    except SymnefError:  # such as a(k), whose factors show at the first indices
        return []
    return [f"{brief(divisor)} != 0"] if 0 in signs else []
