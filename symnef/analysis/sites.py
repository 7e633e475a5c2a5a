"""What is known at one place in a statement, and exact algebra with the terms there."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from sympy import Expr, Symbol

from symnef.analysis.margin_signs import signs_under
from symnef.definitions.algebra import Unsupported
from symnef.evaluation.evaluator import Evaluator
from symnef.exact.constraints import Constraint
from symnef.exact.meter import Meter
from symnef.exact.sign_sets import ANY, NONNEGATIVE, POSITIVE, Signs
from symnef.kernel.certificate import statement_goal
from symnef.kernel.rational import Value, Variable
from symnef.kernel.session import Rejected, started, within
from symnef.language.lowering import Lowering
from symnef.proving.expressions import expression
from symnef.proving.failures import OutOfReach
from symnef.proving.translation import statement_of
from symnef.runtime.errors import SymnefError
from symnef.terms.problems import Problem, Rule
from symnef.terms.substitution import substituted
from symnef.terms.tree import Term, is_whole, name, number
from symnef.verdicts.outcomes import Steps

_ALGEBRA_ALLOWANCE, _SIGN_ALLOWANCE = 4e8, 3e8

Valuation = Callable[[Term], Value]


class Unfit(Unsupported):
    """A method does not apply."""


class Closed(NamedTuple):
    """The value of a sum or an integral, which converges where all the margins are positive."""

    value: Term
    margins: tuple[Term, ...] = ()
    certificates: tuple[Mapping[str, object], ...] = ()
    steps: Steps = ()


class Site:
    """The names in scope and the rules that they keep, as a problem in which no name is set."""

    def __init__(self, problem: Problem) -> None:
        self.problem = replace(problem, left=number(0), sign="=", right=number(0), values={})

    def unused(self, label: str) -> str:
        """This name or, if it is taken, one like it."""
        while label in (*self.problem.indices, *self.problem.reals):
            label += "'"
        return label

    def without_rules(self) -> Site:
        """The same names, free of all conditions."""
        return Site(replace(self.problem, rules=()))

    def with_rules(self, *rules: Rule) -> Site:
        """The same names, of which more is known."""
        return Site(replace(self.problem, rules=(*self.problem.rules, *rules))) if rules else self

    def with_real(self, label: str, *rules: Rule) -> Site:
        """The site under a binder. What was known of an outer name like it is dropped."""
        problem = self.problem
        return Site(
            replace(
                problem,
                rules=(*(x for x in problem.rules if label not in x.term.free), *rules),
                indices=tuple(x for x in problem.indices if x != label),
                reals=tuple(dict.fromkeys((*problem.reals, label))),
                symbols={**problem.symbols, label: Symbol(label)},
                signed=problem.signed - {label},
            )
        )

    def with_index(self, label: str, *gaps: Term) -> Site:
        """The same for a whole number at which the gaps are 0 or more; by default, itself."""
        rules = (Rule(gap, NONNEGATIVE) for gap in gaps)
        return Site(self.with_real(label, *rules).problem.with_indices((label,), bool(gaps)))

    @contextmanager
    def algebra(self) -> Iterator[Valuation]:
        """The kernel's value of each term. What it rejects inside becomes `Unfit`."""
        bare = replace(self.problem, rules=())
        try:
            with started(_ALGEBRA_ALLOWANCE):
                goal = statement_goal(statement_of(self.problem))
                with within(goal.region):
                    yield lambda x: goal.scope.value(statement_of(replace(bare, left=x))["left"])
        except (Rejected, OutOfReach, RecursionError) as error:
            raise Unfit(str(error)) from None

    def expressed(self, term: Term) -> Expr:
        """The term in sympy, with every name a real symbol."""
        return _expressed(term, frozenset((*self.problem.reals, *self.problem.indices)))

    @cached_property
    def _constraints(self) -> tuple[Constraint, ...]:
        problem, found = self.problem, []
        from_zero = (Rule(name(x), NONNEGATIVE) for x in problem.naturals)
        for term, allowed in (*problem.rules, *from_zero):
            with suppress(SymnefError):  # to leave a rule out is to know less
                found.append(Constraint(self.expressed(term), allowed))
        return tuple(c for c in found if c.value.free_symbols)

    def signs(self, term: Term) -> Signs:
        """The signs that a term may have here."""
        try:
            return _signs(self.expressed(term), self._constraints)
        except SymnefError:
            return ANY

    def atom_signs(self, expectation: Term) -> Signs:
        """The signs of the values that may have a probability under its law."""
        reals = (*self.problem.reals, *self.problem.indices)
        problem = replace(self.problem, left=expectation, indices=(), reals=reals)
        evaluator = Evaluator(problem, Meter(_SIGN_ALLOWANCE))
        try:
            return evaluator.atom_signs(expectation, evaluator.scope({}))
        except SymnefError:
            return ANY

    def keeps(self, margins: Iterable[Term]) -> bool:
        """Whether they are all shown to be positive."""
        return all(self.signs(margin) == POSITIVE for margin in margins)

    def is_whole(self, term: Term) -> bool:
        """Whether it is plainly a whole number."""
        return is_whole(term, {*self.problem.indices, *self.problem.wholes})

    def is_count(self, term: Term) -> bool:
        """Whether it is shown to be one of 0, 1, 2, ...."""
        return self.is_whole(term) and self.signs(term) <= NONNEGATIVE


@lru_cache(maxsize=1024)
def _expressed(term: Term, reals: frozenset[str]) -> Expr:
    problem = Problem(term, "=", number(0), (), {}, (), tuple(reals), {})
    evaluator = Evaluator(problem, Meter(_SIGN_ALLOWANCE))
    return evaluator.algebra.express(evaluator.value(term, evaluator.scope({})))


@lru_cache(maxsize=1024)
def _signs(expression: Expr, constraints: tuple[Constraint, ...]) -> Signs:
    return signs_under(expression, constraints, Meter(_SIGN_ALLOWANCE))


def written(value: Value) -> Term:
    """A value of the kernel that is made of elementary functions, as a term."""
    return Lowering()(expression(value))


def at(term: Term, label: str, point: Term | int) -> Term:
    """The term with a point in place of a name."""
    return substituted(term, {label: number(point) if isinstance(point, int) else point})


def variable_of(valuation: Valuation, label: str) -> Variable:
    """The kernel's variable of a name."""
    (found,) = valuation(name(label)).free
    return found


def coefficients(value: Value, x: Variable) -> list[Value]:
    """Those of a polynomial in x, from the lowest."""
    if x in value.denominator.free or any(x in a.free for a in value.atoms if a is not x):
        raise Unfit(f"it needs a polynomial in {x.label}")
    found = value.powers_of(x)
    each = (found.get(n, Value.of(0)) for n in range(max(found, default=0) + 1))
    return [c.over(value.denominator) for c in each]


def defined_with(value: Term, part: Term) -> Term:
    """The value, but undefined where the part is, though algebra has cancelled that."""
    return Term("defined_with", value, part)
