"""A statement with all that surrounds it: its indices, its symbols and their domains."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

from symnef.exact.constraints import Constraint, assumed
from symnef.exact.sign_sets import POSITIVE
from symnef.families.domains import mean_gaps, parameter_domain
from symnef.families.family import MEAN, Family
from symnef.language.lowering import Lowering, gap
from symnef.language.statements import Statement
from symnef.runtime.errors import TooLargeError
from symnef.terms.problems import Problem, Rule
from symnef.terms.tree import BINDERS, Term, counted_names

MAX_SYMBOLS = 32


def pose(
    statement: Statement, family: Family | None, values: Mapping[str, Any], model: Any = None
) -> Problem:
    """The problem for a statement. `family` is the one whose mean is `mu`, if there is one."""
    lower = Lowering(model)
    left, right = lower(statement.claim.left), lower(statement.claim.right)
    fixed = {key: lower.parameter(value) for key, value in values.items()}
    rules, equations = [], []
    for condition in statement.conditions:
        sides = lower(condition.left), lower(condition.right)
        rules.append(Rule(*gap(sides[0], condition.sign, sides[1])))
        equations += [sides] if condition.sign in ("=", "==") else []
    own = [left, right, *(rule.term for rule in rules)]
    used = {key for term in own for key in term.free}
    families: list[Any] = [*([] if family is None else [family]), *lower.families]
    domain = [constraint for law in families for constraint in parameter_domain(law)]
    if family is not None and MEAN.name in {*used, *fixed}:
        domain += [Constraint(g, POSITIVE) for g in mean_gaps(family, MEAN)]
    domain += [] if model is None else model.domain
    rules += [Rule(lower.parameter(c.value), c.allowed) for c in domain]
    means = list(dict.fromkeys(found for term in own for found in _means(term, frozenset())))

    def unset(names: set[str]) -> set[str]:
        return {n for key in names for n in (fixed[key].free if key in fixed else [key])}

    mentioned = used.union(*(rule.term.free for rule in rules))
    fixed = {key: value for key, value in fixed.items() if key in mentioned}
    free = unset(mentioned)
    parameters = {symbol.name for law in families for symbol in (*law.free_symbols, MEAN)}
    parameters |= set() if model is None else {symbol.name for symbol in model.symbols}
    counted = unset(set().union(*map(counted_names, own)) - parameters) | ({"k", "l"} & free)
    indices = counted - parameters
    for unknown, value in equations:
        taken = {*indices, *fixed, *value.free, *(n for v in fixed.values() for n in v.free)}
        if unknown.op == "name" and unknown.data not in taken:
            fixed[unknown.data] = value
            free.remove(unknown.data)
    # A mean that is a number, or that moves with an index alone, is checked when it is evaluated.
    open_means = [mean for mean, _ in means if unset({*mean.args[0].free}) - indices]
    rules += [Rule(g, POSITIVE) for mean in open_means for g in mean.args[1:]]
    rules += [
        Rule(Term("connected", a.args[0], b.args[0], *V), POSITIVE)
        for (a, V), (b, other) in combinations(means, 2)
        if other == V and len(V) > 2 and a.args[0] != b.args[0] and {a, b} & {*open_means}
    ]
    if len(free) > MAX_SYMBOLS:
        raise TooLargeError(f"there are too many symbols: the limit is {MAX_SYMBOLS}")
    said = [c for key in sorted(free) for c in assumed(lower.symbols[key])]
    rules += [Rule(lower(c.value), c.allowed) for c in said]
    return Problem(
        left,
        "=" if statement.claim.sign == "==" else statement.claim.sign,
        right,
        tuple(dict.fromkeys(rules)),
        fixed,
        tuple(sorted(indices)),
        tuple(sorted(free - indices)),
        lower.symbols,
    )


def _means(term: Term, bound: frozenset[str]) -> Iterator[tuple[Term, tuple[Term, ...]]]:
    """Each `inside` term that has no bound name, with the coefficients of its V."""
    if term.op in ("p", "tau", "E"):
        mean, *V = term.args[1 if term.op == "E" else 2 :]
        if mean.op == "inside" and not any(bound.intersection(x.free) for x in (mean, *V)):
            yield mean, tuple(V)
    binds = term.op in BINDERS and term.op != "diff"
    for place, argument in enumerate(term.args):
        yield from _means(argument, bound | {term.data} if binds and not place else bound)
