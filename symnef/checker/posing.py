"""From a statement to a problem: its symbols, their domains, and what is set."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING

from flint import fmpq
from sympy import Basic, Expr, Symbol

from symnef.checker import readings
from symnef.checker.ranges import described
from symnef.checker.sympy_statements import from_sympy
from symnef.definitions.registry import DEFINITIONS, counted_names
from symnef.evaluation.closed_means import with_closed_means
from symnef.exact.constraints import WHOLE, Constraint, assumed
from symnef.exact.sign_sets import POSITIVE
from symnef.families.basic import TABLE_1
from symnef.families.domains import mean_gaps, parameter_domain
from symnef.families.family import MEAN, Family
from symnef.language.lowering import Lowering, gap
from symnef.language.misreadings import require_observation
from symnef.language.own_functions import OwnFunctions
from symnef.language.settings import names_in
from symnef.language.spelling import looks_real
from symnef.language.statements import Statement, Typed
from symnef.runtime.errors import SymnefError, TooLargeError
from symnef.terms.printing import show
from symnef.terms.problems import Problem, Rule
from symnef.terms.tree import BINDERS, Term, from_linear, linear, name, number
from symnef.typesetting.statements import Stated

if TYPE_CHECKING:
    from symnef.checker.model_views import ModelView

MAX_SYMBOLS = 32


@dataclass(frozen=True)
class Wording:
    """A statement as it was given, and what it takes to pose another in its place. It pickles.

    `parse` reads text as the statement was read. `step` counts the steps of a chain from 0.
    """

    given: str | Statement
    step: int
    parse: Callable[[str], Typed]
    family: Family | None
    values: Mapping[str, Expr]
    model: ModelView | None

    def posing(self, changed: str | Basic) -> Posing:
        is_text = isinstance(changed, str)
        statement = self.parse(changed).statement(self.family) if is_text else from_sympy(changed)
        return Posing(statement, self.family, self.values, self.model)


def _parsed(
    declared: Collection[str], has_model: bool, own: Callable[[], OwnFunctions], text: str
) -> Typed:
    return Typed.parse(text, declared, has_model, own())


@dataclass(frozen=True)
class Question:
    """A problem, and its `reading` in words.

    The real symbols `unsure` may have been meant as whole. `as_whole` and `as_real` say how to
    declare them.
    """

    problem: Problem
    reading: str
    unsure: tuple[str, ...]
    as_whole: str
    as_real: str
    wording: Wording | None = field(default=None, kw_only=True)


class Posing:
    """A statement as terms. `family` is the one whose mean is `mu`, if there is one."""

    def __init__(
        self,
        statement: Statement,
        family: Family | None,
        values: Mapping[str, Expr],
        model: ModelView | None,
    ) -> None:
        self._statement, self._family = statement, family
        self._values, self._model = values, model
        self._lower = lower = Lowering(model)
        self.left, self.right = lower(statement.claim.left), lower(statement.claim.right)
        self._further = [(lower(a), sign, lower(b)) for a, sign, b in statement.further]
        self._conditions = [(lower(a), sign, lower(b)) for a, sign, b in statement.conditions]
        self._worded = {
            Rule(*gap(a, sign, b)): f"{show(a)} {sign} {show(b)}" for a, sign, b in self._conditions
        }
        self.terms = [self.left, self.right, *(rule.term for rule in self._worded)]
        self.terms += [right for _, _, right in self._further]
        declared = [lower(Symbol(key)).label for key, _ in statement.declarations]
        used = {*declared, *(key for term in self.terms for key in term.free)}
        fixed = {key: lower.parameter(value) for key, value in values.items()}
        families: list[Family] = [*([] if family is None else [family]), *lower.families]
        domain = [constraint for law in families for constraint in parameter_domain(law)]
        self._has_mean = family is not None and MEAN.name in {*used, *fixed}
        if family is not None and self._has_mean:
            domain += [Constraint(g, POSITIVE) for g in mean_gaps(family, MEAN)]
        domain += [] if model is None else model.domain
        self._rules = [*self._worded, *_declared(statement), *self._lowered(domain)]
        self._names = used.union(*(rule.term.free for rule in self._rules))
        self._fixed = {key: value for key, value in fixed.items() if key in self._names}
        self._free = self._unset(self._names)
        if len(self._free) > MAX_SYMBOLS:
            raise TooLargeError(f"there are too many symbols: the limit is {MAX_SYMBOLS}")
        self._parameters = {key for law in families for key in names_in(law, MEAN)}
        self._parameters |= set() if model is None else {x.name for x in model.symbols}

    def stated(self, text: str) -> Stated:
        """The statement, to be typeset."""
        return Stated.of(text, self._statement.typed or self._statement, self._family)

    def _lowered(self, constraints: Sequence[Constraint]) -> list[Rule]:
        return [Rule(self._lower.parameter(c.value), c.allowed) for c in constraints]

    def _unset(self, names: Collection[str]) -> set[str]:
        """The symbols that these names depend on."""
        return {
            n for key in names for n in (self._fixed[key].free if key in self._fixed else [key])
        }

    def expression(self, counted: Collection[str] = ()) -> Problem:
        """The problem of finding the left side. The names `counted` are indices in any case."""
        indices = self._unset(counted_names(self.left)) | {"k", "l", *counted} & self._free
        return with_closed_means(self._problem(indices), self._lower.families)

    def exponents(self) -> tuple[str, ...]:
        """The names that a statement about the left side would read as indices, as in E[y^n]."""
        try:
            return self.question().problem.indices
        except SymnefError:
            return ()

    @property
    def families(self) -> list[Family]:
        return [*self._lower.families]

    def questions(self) -> list[Question]:
        """The question of each step of a chain. All have one reading."""
        first = self.question()
        later = (replace(first.problem, left=a, sign=sign, right=b) for a, sign, b in self._further)
        closed = (with_closed_means(x, self._lower.families) for x in (first.problem, *later))
        return [replace(first, problem=x, wording=self._wording(n)) for n, x in enumerate(closed)]

    def _wording(self, step: int) -> Wording:
        given, parse = self._statement, Typed.parse
        if (typed := given.typed) is not None:
            given = typed.source.text
            parse = partial(_parsed, typed.declared, self._model is not None, typed.own.anew)
        return Wording(given, step, parse, self._family, self._values, self._model)

    def question(self) -> Question:
        """The problem of deciding the statement, or the first step of a chain."""
        statement = self._statement
        pinned = {key for key, value in self._equations() if looks_real(key) and not value.free}
        closed = self._parameters | pinned
        sources = {key: self._unset([key]) - closed for key in self._names - self._parameters}
        sources |= {key: {key} for key in self._free - closed}
        terms = [*self.terms, *self._fixed.values()]
        reading = readings.read(statement, terms, self._conditions, sources, self._lower.symbols)
        problem = self._problem(reading.indices)
        problem = replace(
            problem, signed=frozenset(filter(problem.may_be_negative, reading.signed))
        )
        unsure = tuple(key for key in problem.reals if key in reading.unsure)
        advice = (readings.corrected(statement, unsure, kind) for kind in ("integer", "real"))
        return Question(problem, described(problem, self._worded), unsure, *advice)

    def _equations(self) -> Iterator[tuple[str, Term]]:
        """Each way to solve a condition that is an equation for one name."""
        for left, sign, right in self._conditions:
            if sign in ("=", "==") and left.op == "name":
                yield left.label, right
            elif sign in ("=", "==") and (form := linear(left - right)) and len(form) == 2:
                (key,) = form.keys() - {""}
                yield key, number(-form[""] / form[key])

    def _problem(self, indices: Collection[str]) -> Problem:
        fixed, indices, lower = dict(self._fixed), {*indices} - self._parameters, self._lower
        if (typed := self._statement.typed) is not None:
            variables = self._free - indices - self._parameters - {*fixed}
            require_observation(typed.source, typed.root, variables, typed.own.observed)
        for key, value in self._equations():
            if key not in {
                *indices,
                *fixed,
                *value.free,
                *(n for x in fixed.values() for n in x.free),
            }:
                fixed[key] = value
        free = self._free - {*fixed} | self._free & {*self._fixed}
        rules = [*self._rules, *self._of_means(indices)]
        rules += (
            own := self._lowered(
                [c for key in sorted(self._free) for c in assumed(lower.symbols[key])]
            )
        )
        spoken = {key for rule in (*self._worded, *own) for key in rule.term.free}
        sign = self._statement.claim.sign
        return Problem(
            self.left,
            "=" if sign == "==" else sign,
            self.right,
            tuple(dict.fromkeys(rules)),
            fixed,
            tuple(sorted(indices)),
            tuple(sorted(free - indices)),
            lower.symbols,
            conditioned=frozenset(self._unset(spoken) | spoken),
        )

    def _of_means(self, indices: set[str]) -> Iterator[Rule]:
        """Each mean lies in the domain, and all means of one V in one interval of it."""
        means = [found for term in self.terms for found in _means(term, frozenset())]
        if self._family is not None and self._has_mean:
            own, *V = self._lower.law(self._family, MEAN, POSITIVE)
            means += [(own, tuple(V))] * (own.op == "inside")
        means = list(dict.fromkeys(means))
        # A mean that is a number, or that moves with an index alone, is checked as it is evaluated.
        open_means = [mean for mean, _ in means if self._unset(mean.args[0].free) - indices]
        yield from (Rule(g, POSITIVE) for mean in open_means for g in mean.args[1:])
        if all(isinstance(family, TABLE_1) for family in self._lower.families):
            return  # its domain is one interval
        for (a, V), (b, other) in combinations(means, 2):
            if other == V and len(V) > 2 and a.args[0] != b.args[0] and {a, b} & {*open_means}:
                ends = sorted((a.args[0], b.args[0]), key=show)
                yield Rule(Term("connected", *ends, *V), POSITIVE)


def _declared(statement: Statement) -> Iterator[Rule]:
    for key, kind in statement.declarations:
        if kind != "real":
            yield Rule(name(key), WHOLE)
        if kind in ("odd", "even"):
            yield Rule(from_linear({"": fmpq(int(kind == "odd"), 2), key: fmpq(1, 2)}), WHOLE)


def _means(term: Term, bound: frozenset[str]) -> Iterator[tuple[Term, tuple[Term, ...]]]:
    """Each `inside` term that has no bound name, with the coefficients of its V."""
    if (definition := DEFINITIONS.get(term.op)) and definition.mean is not None:
        mean, *V = term.args[definition.mean :]
        if mean.op == "inside" and not any(bound.intersection(x.free) for x in (mean, *V)):
            yield mean, tuple(V)
    binds = term.op in BINDERS and term.op != "diff"
    for place, argument in enumerate(term.args):
        yield from _means(argument, bound | {term.label} if binds and not place else bound)
