"""The points that a closed form does not reach, though what it stands for may have a value."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import cast

import sympy
from sympy import Expr

from symnef.evaluation.closed_means import with_value
from symnef.exact.operands import substituted, symbols_of
from symnef.exact.to_sympy import rational
from symnef.language.lowering import Lowering
from symnef.terms.problems import Problem
from symnef.terms.tree import LIMITS, NORMS, Term, linear
from symnef.verdicts.outcomes import Outcome, Verdict

# A symbol, and its value in terms of the others.
Root = tuple[str, Expr]
# The outcome, and whether the conditions left any case.
Checked = Callable[[Problem], tuple[Outcome, bool]]


def has_closed_form(*terms: Term) -> bool:
    """Whether analysis gives, or is to give, the value of a part of them."""
    return any(node.op in (*LIMITS, "trusted") for term in terms for node in term.walk())


def of_closed_forms(divisors: Iterable[Expr], closed: Problem) -> list[Expr]:
    """Those of the divisors that share a symbol with a closed form."""
    nodes = (x for side in (closed.left, closed.right) for x in side.walk() if x.op == "trusted")
    names = {key for node in nodes for key in node.free}
    for key, value in reversed([*closed.values.items()]):
        names.update(value.free if key in names else ())
    return [x for x in dict.fromkeys(divisors) if names & {s.name for s in symbols_of(x)}]


def of_models(problem: Problem) -> list[Expr]:
    """Zero at each small case that the formula for a model's norm leaves out."""
    found: list[Expr] = []
    for call in (x for term in problem.terms for x in term.walk() if x.op in NORMS):
        degree = call.args[0]
        highest = int(degree.number) if degree.op == "number" else call.norm.known_degrees - 1
        found += call.norm.left_out(highest)
    for key, value in problem.values.items():
        if form := linear(value):
            new = sum(rational(c) * (sympy.Symbol(x) if x else 1) for x, c in form.items())
            found = [
                substituted(x, {s: new for s in symbols_of(x) if s.name == key}) for x in found
            ]
    return [x for x in dict.fromkeys(found) if symbols_of(x)]


def roots(divisor: Expr, problem: Problem) -> list[Root] | None:
    """All the places where an irreducible divisor is 0, if they are found."""
    symbols = sorted(symbols_of(divisor), key=str)
    if not {*problem.reals, *problem.indices}.issuperset(x.name for x in symbols):
        return None
    for x in [x for x in symbols if x.name in problem.reals] or symbols:
        if (polynomial := divisor.as_poly(x)) is None:
            continue
        parts = polynomial.all_coeffs()
        if len(parts) == 2 and any(c.is_number and c != 0 for c in parts):
            return [(x.name, -parts[1] / parts[0])]
        if len(parts) == 3 and all(c.is_Rational for c in parts):
            return [(x.name, cast(Expr, root)) for root in sympy.real_roots(polynomial)]
    return None


def at_root(problem: Problem, root: Root) -> Problem:
    """The problem as it was typed, with the symbol set."""
    return with_value(problem, root[0], Lowering()(root[1]))


def at_zeros(
    problem: Problem, divisors: list[Expr], checked: Checked, *, is_continuous: bool = True
) -> Outcome | None:
    """What stands against a statement that holds where the divisors are not 0.

    Each zero must be settled, unless the sides are continuous and the relation is not strict.
    """
    unsettled = []
    for divisor in divisors:
        places = roots(divisor, problem)
        unsettled += [divisor] if places is None else []
        for key, value in places or ():
            outcome, is_met = checked(at_root(problem, (key, value)))
            if found := outcome.counterexample:
                known = {x: found.at[x.name] for x in symbols_of(value) if x.name in found.at}
                at = {**found.at, key: value.xreplace(known)}
                return replace(outcome, counterexample=replace(found, at=at))
            is_open = outcome.verdict is Verdict.UNDECIDED and is_met
            # A norm that is infinite there is undefined, yet it breaks a bound.
            matters = _varies(problem, divisor) if is_continuous else problem.sign != "="
            if is_open or (outcome.verdict is Verdict.REFUSED and matters):
                unsettled.append(divisor)
    if not unsettled or (is_continuous and problem.sign in ("=", "<=", ">=")):
        return None
    return Outcome(Verdict.UNDECIDED, f"it is not decided where {unsettled[0]} = 0")


def _varies(problem: Problem, divisor: Expr) -> bool:
    """Whether a closed form is differentiated, so that it is still used at the zero."""
    names = {x.name for x in symbols_of(divisor)}
    nodes = (x for side in (problem.left, problem.right) for x in side.walk())
    return any(
        x.op in ("diff", "let") and has_closed_form(x) and not names.isdisjoint(x.free)
        for x in nodes
    )
