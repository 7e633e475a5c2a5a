"""`check` and `exact_value`."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from os import PathLike
from typing import Any

from sympy import S

from symnef.checker.cases import require_few_cases
from symnef.checker.contexts import Context, from_sympy, names_of
from symnef.checker.judging import judge
from symnef.evaluation.calculator import Calculator
from symnef.evaluation.selection import read_formulas, require_used
from symnef.exact.guards import sympy_contained
from symnef.exact.inputs import exact
from symnef.language.settings import listed
from symnef.language.statement_files import Section, read_sections
from symnef.language.statements import Comparison, Statement, Typed
from symnef.language.vocabulary import parse_name
from symnef.runtime.errors import SymnefError
from symnef.runtime.limits import whole_number
from symnef.verdicts.outcomes import Outcome, Result, Verdict
from symnef.verdicts.report import Report
from symnef.verdicts.running import Task, run


def check(
    statements: Any,
    family: Any = None,
    *,
    order: int = 12,
    subs: Mapping[Any, Any] | None = None,
    model: Any = None,
    jobs: int = 1,
    executor: Executor | None = None,
    timeout: float | None = None,
) -> Report:
    """Check identities and inequalities for every index up to `order`, and prove what can be.

    A statement is text, or a sympy `Eq` or inequality. Give one, several, or the `Path` of a file.
    `family` is a family, a name or several; by default the six of Table 1. `subs` gives values to
    symbols. A `model` adds `norm(D)` and `part(d)`. The checks run on `jobs` processes or on an
    `executor`, for at most `timeout` seconds.

    >>> bool(check("E[p(k, y), x] = a_hat(k)*(x - mu)^k"))
    True
    >>> check("diff(p(k, y), y) = k*p(k - 1, y)", "poisson").results[0].counterexample
    Counterexample(at={'k': 2, 'mu': 1, 'y': 1}, left=-1, right=0)
    """
    order, given = whole_number(order, "the order"), listed(statements)
    if not given:
        raise SymnefError("give a statement, such as 'E[y] = mu'")
    read_formulas(subs)
    plan = _Plan(family, dict(subs or {}), model, order)
    for is_file, items in groupby(given, lambda item: isinstance(item, PathLike)):
        if is_file:
            for section in (section for path in items for section in read_sections(path)):
                plan.add(section)
        else:
            plan.add(Section(statements=[(None, item) for item in items]))
    if plan.is_sound:
        require_used(subs, plan.names)
    tasks = [task for group in plan.groups for task in group.tasks]
    results = iter(run(tasks, jobs=jobs, executor=executor, timeout=timeout))
    kept = [r for group in plan.groups for r in group.kept(results, plan.skipped)]
    return Report(kept, plan.skipped)


def exact_value(
    expression: Any, family: Any = None, *, subs: Mapping[Any, Any] | None = None, model: Any = None
) -> Any:
    """The exact value of a typed or a sympy expression, multiplied out.

    >>> exact_value("E[y^2]", "poisson")
    mu**2 + mu
    >>> exact_value("c(k, 3)", subs={"k": 6})
    15/8
    """
    if len(listed(family)) > 1:
        raise SymnefError("a value is taken in one family; give one")
    read_formulas(subs)
    subs = dict(subs or {})
    view = _view(model, family, subs)
    if isinstance(expression, str):
        given = Typed.parse(expression, _declared(subs, view), view is not None)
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
        return Calculator(context.posed(given, setting).expression()).result()


def _view(model: Any, family: Any, subs: Mapping[Any, Any]) -> Any:
    if model is None:
        return None
    from symnef.checker.model_views import ModelView

    if len(listed(family)) > 1:
        raise SymnefError("a model has one family; give one")
    return ModelView(model, next(iter(listed(family)), None), subs)


def _declared(subs: Mapping[Any, Any], view: Any) -> set[str]:
    return {parse_name(str(key)) for key in subs} | (set() if view is None else view.model.names)


@dataclass(frozen=True)
class _Group:
    """The tasks of one statement. They are `optional` if they are for the default families."""

    tasks: list[Task]
    optional: bool = False

    def kept(self, results: Iterator[Result], skipped: dict[str, str]) -> list[Result]:
        """Its results. A default family in which the statement has no meaning is skipped."""
        own = [next(results) for _ in self.tasks]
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

    def __init__(self, family: Any, subs: dict[Any, Any], model: Any, order: int) -> None:
        self.family, self.model, self.order = family, model, order
        self.subs = {parse_name(str(key)): value for key, value in subs.items()}
        self.groups: list[_Group] = []
        self.skipped: dict[str, str] = {}
        self.names: set[str] = set()
        self.is_sound = True

    def _refuse(self, line: int | None, text: str, error: SymnefError) -> None:
        if line is None:
            raise error
        self.is_sound = False
        self.groups.append(_Group([_settled(text, line, Verdict.REFUSED, str(error))]))

    def add(self, section: Section) -> None:
        try:
            families, own = section.choice()
            family, subs = (
                families or self.family,
                self.subs | {parse_name(k): x for k, x in own.items()},
            )
            view = _view(self.model, family, subs)
            read = [self._read(item, _declared(subs, view)) for _, item in section.statements]
            sound = [given for given in read if isinstance(given, Typed | Statement)]
            names = set().union(*map(names_of, sound))
            context = Context(family, subs, {*names, *subs}, view)
            if len(sound) == len(read):
                require_used(own, names | context.names)
        except SymnefError as error:
            self._refuse(section.line, section.heading or "", error)
            for line, text in section.statements:
                self._refuse(
                    line, text, SymnefError(f"not checked: line {section.line} is refused")
                )
            return
        self.names |= names | (context.names if context.is_asked else set())
        for (line, item), given in zip(section.statements, read, strict=True):
            text = " ".join(str(item).split())
            try:
                self.groups.append(self._group(context, given, text, line))
            except SymnefError as error:
                self._refuse(line, text, error)

    def _read(self, item: Any, declared: set[str]) -> Any:
        """The statement, or the error that it gives."""
        try:
            if isinstance(item, str):
                return Typed.parse(item, declared, self.model is not None)
            return item if item is S.true or item is S.false else from_sympy(item)
        except SymnefError as error:
            return error

    def _group(self, context: Context, given: Any, text: str, line: int | None) -> _Group:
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
                question = context.posed(statement, setting).question()
            require_few_cases(question.problem, self.order)
            work = partial(judge, question, self.order)
            tasks.append(Task(text, name, self.order, work, line, question.reading))
        if context.involves(given):
            self.names |= context.names
            self.skipped |= context.skipped
        return _Group(tasks, optional=not context.is_asked)


def _settled(text: str, line: int | None, verdict: Verdict, detail: str) -> Task:
    return Task(text, None, None, partial(Outcome, verdict, detail), line, "")
