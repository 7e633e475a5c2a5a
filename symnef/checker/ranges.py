"""The range of each symbol of a problem, in words."""

from collections.abc import Iterator, Mapping
from typing import cast

from flint import fmpq

from symnef.exact.constraints import MORRIS, WHOLE
from symnef.exact.sign_sets import NONNEGATIVE, POSITIVE, SPELLED
from symnef.language.spelling import as_typed
from symnef.terms.printing import show
from symnef.terms.problems import Problem, Rule
from symnef.terms.tree import Term, factors, linear, number


def described(problem: Problem, worded: Mapping[Rule, str]) -> str:
    """As in "for k = 0, 1, ...; real y; mu > 0". `worded` has the user's own conditions."""
    free = {*problem.indices, *problem.reals}
    rules = [rule for rule in problem.rules if rule in worded or _is_open(rule, problem, free)]
    bounded = {x for rule in rules if len(rule.term.free) == 1 for x in rule.term.free}
    whole = [*sorted(problem.signed), *problem.wholes]
    groups = {
        "{} = 0, 1, ...": problem.naturals,
        "integer {}": whole,
        "real {}": [
            x
            for x in problem.reals
            if x not in whole and (x not in bounded or not _is_ordered(x, rules, worded))
        ],
    }
    parts = [form.format(", ".join(names)) for form, names in groups.items() if names]
    pinned = (f"{key} = {show(value)}" for key, value in problem.values.items())
    conditions = (
        worded.get(rule) or _condition(rule)
        for rule in rules
        if rule.term.op != "name" or rule.allowed != WHOLE or rule.term.label not in free
    )
    parts += dict.fromkeys([*pinned, *conditions])
    return as_typed(f"for {'; '.join(parts)}") if parts else ""


def _is_open(rule: Rule, problem: Problem, free: set[str]) -> bool:
    """Whether it restricts a symbol, and not only values that are set."""
    return any(
        x in free or (x in problem.values and problem.values[x].free) for x in rule.term.free
    )


def _is_ordered(symbol: str, rules: list[Rule], worded: Mapping[Rule, str]) -> bool:
    """Whether its family or model gives it a domain, which says that it is real."""
    return any(
        r.term.free == (symbol,) and r.allowed in (POSITIVE, NONNEGATIVE) and r not in worded
        for r in rules
    )


def _condition(rule: Rule) -> str:
    term, allowed = rule
    if term.op == "connected":
        return f"V > 0 between {show(term.args[0])} and {show(term.args[1])}"
    if allowed == MORRIS:
        return f"{show(term)} >= 0 or {show(number(-1) * term**-1)} whole"
    if allowed == WHOLE:
        form = linear(term) or {}
        for symbol in term.free[:1]:
            for kind, offset in (("even", 0), ("odd", fmpq(1, 2))):
                if form == {"": offset, symbol: fmpq(1, 2)}:
                    return f"{symbol} {kind}"
        return f"{show(term)} whole"
    if allowed not in SPELLED:  # sympy's other assumptions
        facts = sorted(
            "not " * (not is_so) + fact
            for fact, is_so in cast(frozenset[tuple[str, bool]], allowed)
        )
        return f"{show(term)} {' and '.join(facts)}"
    addends = list(_addends(term, 1))
    left, right = (
        Term("add", number(0), *(x for x, own in addends if own == side)) for side in (1, -1)
    )
    relation = SPELLED[allowed]
    if right.free and not left.free:
        return f"{show(right)} {relation.replace('>', '<')} {show(left)}"
    return f"{show(left)} {relation} {show(right)}"


def _addends(term: Term, side: int) -> Iterator[tuple[Term, int]]:
    """The terms of a sum, each without its sign and with it."""
    if term.op == "add":
        for part in term.args:
            yield from _addends(part, side)
        return
    parts = factors(term)
    for place, part in enumerate(parts):
        if part.op == "number" and part.number < 0:
            parts[place], side = number(-part.number), -side
    parts = [part for part in parts if part != number(1)] or [number(1)]
    if len(parts) == 1 and parts[0].op == "add":
        yield from _addends(parts[0], side)
    else:
        yield Term("mul", *parts), side
