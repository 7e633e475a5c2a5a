"""`check`, `exact_value` and `recurrence`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from os import PathLike
from typing import TYPE_CHECKING, cast

from sympy import Basic, Expr, S, Symbol

from symnef.checker.chains import joined
from symnef.checker.contexts import Context, from_sympy, names_of
from symnef.checker.convergence import value_with_limits
from symnef.checker.formulas import closed_form
from symnef.checker.judging import judge
from symnef.checker.posing import Posing
from symnef.checker.recurrences import proved_recurrence
from symnef.checker.shells import require_few_cases
from symnef.definitions.algebra import Unsupported
from symnef.evaluation.calculator import Unset
from symnef.evaluation.numeric_means import as_expectations
from symnef.evaluation.selection import read_formulas, require_used
from symnef.exact.guards import sympy_contained
from symnef.exact.inputs import exact
from symnef.language.lowering import Lowering
from symnef.language.own_functions import OwnFunctions
from symnef.language.settings import listed
from symnef.language.spelling import as_typed, looks_whole
from symnef.language.statement_files import Section, read_sections
from symnef.language.statements import Comparison, Statement, Typed
from symnef.language.vocabulary import parse_name
from symnef.runtime.errors import SymnefError, TooLargeError, UndecidedError
from symnef.runtime.limits import whole_number
from symnef.terms.problems import Problem
from symnef.terms.tree import number
from symnef.verdicts.outcomes import Outcome, Result, Verdict
from symnef.verdicts.proved_forms import Form, NoClosedForm
from symnef.verdicts.proved_recurrences import Recurrence
from symnef.verdicts.report import Report
from symnef.verdicts.running import Task, run

if TYPE_CHECKING:
    from symnef.checker.model_views import ModelChoice, ModelView
    from symnef.models.arguments import FamilyChoices, Subs

# For a recurrence in place of a closed form: the work, and the characters that a message quotes.
_UNASKED_EFFORT, _MAX_QUOTED = 0.5, 800

Given = str | Basic | PathLike[str]
# A statement, what sympy has already made of it, or the error that it gives.
_Read = Typed | Statement | bool | SymnefError


def check(
    statements: Given | Iterable[Given],
    family: FamilyChoices | None = None,
    *,
    order: int = 12,
    subs: Subs | None = None,
    model: ModelChoice | None = None,
    define: str | Iterable[str] | None = None,
    jobs: int = 1,
    executor: Executor | None = None,
    timeout: float | None = None,
) -> Report:
    """Check identities and inequalities for every index up to `order`, and prove what can be.

    A statement is text, or a sympy `Eq` or inequality. Give one, several, or the `Path` of a file.
    `family` is a family, a name or several; by default the six of Table 1. `subs` gives values to
    symbols. A `model` adds `norm(D)` and `part(d)`, and `define` functions of your own, such as
    "g(x) = x^2". The checks run on `jobs` processes or on an `executor`, for at most
    `timeout` seconds.

    >>> bool(check("E[p(k, y), x] = a_hat(k)*(x - mu)^k"))
    True
    >>> check("diff(p(k, y), y) = k*p(k - 1, y)", "poisson").results[0].counterexample
    Counterexample(at={'k': 2, 'mu': 1, 'y': 1}, left=-1, right=0)
    """
    order, given = whole_number(order, "the order"), listed(statements)
    if not given:
        raise SymnefError("give a statement, such as 'E[y] = mu'")
    plan = _Plan(family, _by_name(subs), model, order, define)
    for is_file, items in groupby(given, lambda item: isinstance(item, PathLike)):
        if is_file:
            for path in items:
                plan.add(read_sections(cast(PathLike[str], path)))
        else:
            plan.add([Section(statements=[(None, item) for item in items])])
    if plan.is_sound:
        require_used(subs, plan.names)
    tasks = [task for group in plan.groups for task in group.tasks]
    results = iter(run(tasks, jobs=jobs, executor=executor, timeout=timeout))
    kept = [r for group in plan.groups for r in group.kept(results, plan.skipped)]
    return Report(kept, plan.skipped)


def exact_value(
    expression: str | Expr | float,
    family: FamilyChoices | None = None,
    *,
    subs: Subs | None = None,
    model: ModelChoice | None = None,
    define: str | Iterable[str] | None = None,
) -> Expr:
    """The exact value of a typed or a sympy expression, multiplied out.

    With a free index it is a closed form that the kernel has accepted. Where none is found, the
    error is an `UndecidedError`, whose `recurrence` is a proved one or None.

    >>> exact_value("E[y^2]", "poisson")
    mu**2 + mu
    >>> exact_value("c(k, 3)", subs={"k": 6})
    15/8
    >>> exact_value("sum(binomial(n, j)^2, j, 0, n)")
    binomial(2*n, n)
    """
    return evaluated(expression, family, subs=subs, model=model, define=define).value


def evaluated(
    expression: str | Expr | float,
    family: FamilyChoices | None = None,
    *,
    subs: Subs | None = None,
    model: ModelChoice | None = None,
    define: str | Iterable[str] | None = None,
) -> Form:
    """The same, with the proof of a closed form."""
    posing = _posed(expression, family, subs, model, define)
    with sympy_contained():
        try:
            return Form(as_expectations(value_with_limits(posing.expression())))
        except (Unset, Unsupported):
            problem = posing.expression(posing.exponents())
            if not problem.indices or model is not None:
                raise
        if (found := closed_form(problem, posing.families)) is None:
            raise _no_closed_form(problem)
        return found


def _no_closed_form(problem: Problem) -> NoClosedForm:
    found, names = None, problem.indices
    values = dict.fromkeys(names, number(3)) | {**problem.values}
    try:
        value_with_limits(replace(problem, indices=(), values=values))
    except Unsupported as reason:  # a number would not help
        return NoClosedForm(str(reason))
    except SymnefError:
        pass
    for name in names:
        with suppress(UndecidedError, TooLargeError):
            found = found or proved_recurrence(problem, name, _UNASKED_EFFORT)
    given = " ".join(f"--set {as_typed(name)}=3" for name in names)
    message = f"no closed form was found and proved; give a number, as in {given}, for a value"
    if found and len(str(found)) > _MAX_QUOTED:
        message += f". It has a long recurrence in {found.index}, which `symnef recurrence` prints"
    elif found:
        message += f". As S({found.index}), it has this recurrence:\n{found}"
    error = NoClosedForm(message)
    error.recurrence = found
    return error


def recurrence(
    expression: str | Expr,
    index: str | Symbol | None = None,
    family: FamilyChoices | None = None,
    *,
    subs: Subs | None = None,
    define: str | Iterable[str] | None = None,
) -> Recurrence:
    """A linear recurrence in `index` with polynomial coefficients, which the kernel has accepted.

    The index may be left out if there is only one. Where no recurrence is found, the error is an
    `UndecidedError`.

    >>> found = recurrence("sum(binomial(n, j)^2, j, 0, n)", "n")
    >>> found.coefficients, found.from_, found.initial
    ([-4*n - 2, n + 1], 0, [1])
    """
    posing = _posed(expression, family, subs, None, define)
    with sympy_contained():
        name = _chosen_index(posing, None if index is None else _index_name(index))
        return proved_recurrence(posing.expression([name]), name)


def _index_name(index: str | Symbol) -> str:
    return Lowering()(index).label if isinstance(index, Symbol) else parse_name(str(index))


def _chosen_index(posing: Posing, name: str | None) -> str:
    problem = posing.expression([name] if name else [])
    if name is None:
        names = problem.indices or [*filter(looks_whole, problem.reals)]
        if len(names) != 1:
            raise SymnefError(f"name the index, such as --in {as_typed(next(iter(names), 'n'))}")
        return names[0]
    if name in problem.indices:
        return name
    why = "has a value" if name in problem.values else "is not a free symbol of the expression"
    why = "is a parameter of the family" if name in problem.reals else why
    raise SymnefError(f"{as_typed(name)} {why}, so it cannot be the index")


def _posed(
    expression: str | Expr | float,
    family: FamilyChoices | None,
    subs: Subs | None,
    model: ModelChoice | None,
    define: str | Iterable[str] | None,
) -> Posing:
    if len(listed(family)) > 1:
        raise SymnefError("a value is taken in one family; give one")
    subs = _by_name(subs)
    view = _view(model, family, subs)
    own = OwnFunctions(_given_definitions(define), _declared(subs, view), view is not None)
    for error in own.errors.values():
        raise error
    if isinstance(expression, str):
        given = Typed.parse(expression, _declared(subs, view), view is not None, own)
    else:
        given = Statement(Comparison(exact(expression, "the expression"), "=", S.Zero))
    context = Context(family, subs, names_of(given), view)
    if context.involves(given) and not context.is_asked:
        raise SymnefError("the value depends on the family; give --family, such as --family morris")
    require_used(subs, names_of(given) | (context.names if context.is_asked else set()))
    _, setting = next(context.each(given))
    if isinstance(given, Typed):
        given = given.expression(setting and setting.family)
    with sympy_contained():
        return context.posed(given, setting)


def _by_name(subs: Subs | None) -> dict[str, object]:
    read_formulas(subs)
    return {parse_name(str(key)): value for key, value in (subs or {}).items()}


def _given_definitions(define: str | Iterable[str] | None) -> list[tuple[int | None, str]]:
    texts = listed(define)
    if not all(isinstance(text, str) for text in texts):
        raise SymnefError("a definition is text, such as 'g(x) = x^2'")
    return [(None, text) for text in texts]


def _view(
    model: ModelChoice | None, family: FamilyChoices | None, subs: Mapping[str, object]
) -> ModelView | None:
    if model is None:
        return None
    from symnef.checker.model_views import ModelView

    if len(listed(family)) > 1:
        raise SymnefError("a model has one family; give one")
    return ModelView(model, next(iter(listed(family)), None), subs)


def _declared(subs: Mapping[str, object], view: ModelView | None) -> set[str]:
    return {*subs} | (set() if view is None else view.model.names)


@dataclass(frozen=True)
class _Group:
    """The tasks of one statement. They are `optional` if they are for the default families.

    A chain has a task for each of its `steps` in each family.
    """

    tasks: list[Task]
    optional: bool = False
    steps: Sequence[str] = ("",)

    def kept(self, results: Iterator[Result], skipped: dict[str, str]) -> list[Result]:
        """Its results. A default family in which the statement has no meaning is skipped."""
        families = range(len(self.tasks) // len(self.steps))
        own = [joined([(step, next(results)) for step in self.steps]) for _ in families]
        unfit = [r for r in own if r.verdict is Verdict.REFUSED and "undefined" in r.extra]
        if self.optional and len(unfit) < len(own):
            skipped |= {
                str(result.family): f"in {result.claim}, {result.detail}" for result in unfit
            }
            own = [result for result in own if result not in unfit]
        for result in own:
            if result.verdict is Verdict.REFUSED and result.line is None:
                raise SymnefError(f"{result.family}: " * bool(result.family) + result.detail)
        return own


class _Plan:
    """Gathers the tasks. What is wrong with a line of a file becomes that line's verdict."""

    def __init__(
        self,
        family: FamilyChoices | None,
        subs: dict[str, object],
        model: ModelChoice | None,
        order: int,
        define: str | Iterable[str] | None,
    ) -> None:
        self.definitions = _given_definitions(define)
        self.family, self.model, self.order = family, model, order
        self.subs = subs
        self.groups: list[_Group] = []
        self.skipped: dict[str, str] = {}
        self.names: set[str] = set()
        self.is_sound = True

    def _refuse(self, line: int | None, text: str, error: SymnefError) -> None:
        if line is None:
            raise error
        self.is_sound = False
        self.groups.append(_Group([_settled(text, line, Verdict.REFUSED, str(error))]))

    def add(self, sections: Sequence[Section]) -> None:
        """The sections of one file, throughout which its definitions hold."""
        texts = [*self.definitions, *(x for section in sections for x in section.definitions)]
        declared = {*self.subs}
        for section in sections if texts else ():
            with suppress(SymnefError):  # the section is refused below
                family, subs, _ = self._choice(section)
                declared |= _declared(subs, _view(self.model, family, subs))
        functions = OwnFunctions(texts, declared, self.model is not None)
        start = len(self.groups)
        for (line, text), error in functions.errors.items():
            self._refuse(line, f"@define {text}", error)
        for section in sections:
            self._add(section, functions)
        self.groups[start:] = sorted(self.groups[start:], key=lambda x: x.tasks[0].line or 0)

    def _choice(
        self, section: Section
    ) -> tuple[FamilyChoices | None, dict[str, object], dict[str, str]]:
        """The section's families and values, and those of the values that it sets itself."""
        families, own = section.choice()
        return families or self.family, self.subs | {parse_name(k): x for k, x in own.items()}, own

    def _add(self, section: Section, functions: OwnFunctions) -> None:
        try:
            family, subs, own = self._choice(section)
            view = _view(self.model, family, subs)
            read = [
                self._read(item, _declared(subs, view), functions) for _, item in section.statements
            ]
            sound = [given for given in read if isinstance(given, Typed | Statement)]
            names = set().union(*map(names_of, sound))
            context = Context(family, subs, {*names, *subs}, view)
            if len(sound) == len(read):
                require_used(own, names | context.names)
        except SymnefError as error:
            self._refuse(section.line, section.heading or "", error)
            for line, text in section.statements:
                self._refuse(
                    line, str(text), SymnefError(f"not checked: line {section.line} is refused")
                )
            return
        self.names |= names | (context.names if context.is_asked else set())
        for (line, item), given in zip(section.statements, read, strict=True):
            text = " ".join(str(item).split())
            try:
                self.groups.append(self._group(context, given, text, line))
            except SymnefError as error:
                self._refuse(line, text, error)

    def _read(self, item: object, declared: set[str], own: OwnFunctions) -> _Read:
        """The statement, or the error that it gives."""
        try:
            if isinstance(item, str):
                return Typed.parse(item, declared, self.model is not None, own)
            return bool(item) if item is S.true or item is S.false else from_sympy(item)
        except SymnefError as error:
            return error

    def _group(self, context: Context, given: _Read, text: str, line: int | None) -> _Group:
        if isinstance(given, SymnefError):
            raise given
        if not isinstance(given, Typed | Statement):
            verdict = Verdict.PROVED if given else Verdict.REFUTED
            return _Group([_settled(text, line, verdict, "sympy decided it as it was built")])
        tasks = []
        for name, setting in context.each(given):
            statement = (
                given.statement(setting and setting.family) if isinstance(given, Typed) else given
            )
            with sympy_contained():
                questions = context.posed(statement, setting).questions()
            for question in questions:
                require_few_cases(question.problem, self.order)
                work = partial(judge, question, self.order)
                tasks.append(Task(text, name, self.order, work, line, question.reading))
        if context.involves(given):
            self.names |= context.names
            self.skipped |= context.skipped
        return _Group(
            tasks, not context.is_asked, given.steps if isinstance(given, Typed) else [text]
        )


def _settled(text: str, line: int | None, verdict: Verdict, detail: str) -> Task:
    return Task(text, None, None, partial(Outcome, verdict, detail), line, "")
