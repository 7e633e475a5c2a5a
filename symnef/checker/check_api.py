"""`check`: from statements and files to a report."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby, repeat
from os import PathLike
from typing import TYPE_CHECKING, cast

from sympy import Basic, S

from symnef.checker.chains import joined
from symnef.checker.contexts import Context, names_of
from symnef.checker.draft_steps import as_read, skip, stepwise, unread
from symnef.checker.given_options import by_name, declared_by, given_definitions, view_of
from symnef.checker.judging import judge
from symnef.checker.shared_proofs import SharedProof
from symnef.checker.shells import require_few_cases
from symnef.checker.sympy_statements import from_sympy
from symnef.evaluation.selection import require_used
from symnef.exact.guards import sympy_contained
from symnef.language.drafts.equations import Equation, StepError
from symnef.language.own_functions import OwnFunctions
from symnef.language.places import Line, Place
from symnef.language.settings import NAMED, listed
from symnef.language.statement_files import Draft, Section, is_latex_file, read_sections
from symnef.language.statements import Statement, Typed
from symnef.language.vocabulary import parse_name
from symnef.proving.prover import prove
from symnef.runtime.errors import SymnefError
from symnef.runtime.limits import whole_number
from symnef.typesetting.statements import Stated
from symnef.verdicts.outcomes import Outcome, Result, Verdict
from symnef.verdicts.report import Report
from symnef.verdicts.running import Task, run

if TYPE_CHECKING:
    from symnef.checker.model_views import ModelChoice
    from symnef.models.arguments import FamilyChoices, Subs

Given = str | Basic | PathLike[str] | Draft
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
    all: bool = False,
    jobs: int = 1,
    executor: Executor | None = None,
    timeout: float | None = None,
) -> Report:
    """Check identities and inequalities for every index up to `order`, and prove what can be.

    A statement is text, or a sympy `Eq` or inequality. Give one, several, or the `Path` of a file.
    Of a LaTeX document the marked displays are checked or, with `all`, every one that can be read.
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
    plan = _Plan(family, by_name(subs), model, order, define)
    given = with_drafts(given, all)
    for is_file, items in groupby(given, lambda item: isinstance(item, PathLike | Draft)):
        if is_file:
            for file in items:
                plan.add_file(cast(PathLike[str] | Draft, file))
        else:
            plan.add([Section(statements=[(None, item) for item in items])])
    if plan.is_sound:
        require_used(subs, plan.names)
    tasks = [task for group in plan.groups for task in group.tasks]
    results = iter(run(tasks, jobs=jobs, executor=executor, timeout=timeout))
    kept = [r for group in plan.groups for r in group.kept(results, plan.skipped)]
    return Report(kept, plan.skipped)


def with_drafts(given: Sequence[Given], every: bool) -> list[Given]:
    """The same, with each LaTeX document read."""
    found = [*given]
    for n, item in enumerate(given):
        if isinstance(item, PathLike) and is_latex_file(item):
            from symnef.language.drafts.draft import read_draft

            found[n] = read_draft(item, every)
    if every and not any(isinstance(item, Draft) for item in found):
        raise SymnefError("--all is for a LaTeX document; give one, such as --file paper.tex")
    return found


@dataclass(frozen=True)
class _Group:
    """The tasks of one statement. They are `optional` if they are for the default families.

    A chain has a task for each of its `steps` in each family. If it is an `equation` of a
    document, each step keeps its own result.
    """

    tasks: list[Task]
    optional: bool = False
    steps: Sequence[str] = ("",)
    equation: Equation | None = None

    def kept(self, results: Iterator[Result], skipped: dict[str, str]) -> list[Result]:
        """Its results. A default family in which the statement has no meaning is skipped."""
        families = range(len(self.tasks) // len(self.steps))
        found = [[next(results) for _ in self.steps] for _ in families]
        own = [joined([*zip(self.steps, each, strict=True)]) for each in found]
        unfit = [r for r in own if r.verdict is Verdict.REFUSED and "undefined" in r.extra]
        if self.optional and len(unfit) < len(own):
            skipped |= {
                str(result.family): f"in {result.claim}, {result.detail}" for result in unfit
            }
            found = [each for each, result in zip(found, own, strict=True) if result not in unfit]
            own = [result for result in own if result not in unfit]
        for result in own:
            if result.verdict is Verdict.REFUSED and result.line is None:
                raise SymnefError(f"{result.family}: " * bool(result.family) + result.detail)
        if self.equation is None:
            return own
        if self.equation.is_optional and (reason := unread(own)):
            skip(skipped, self.equation.steps[0].place, reason)
            return []
        return stepwise(self.equation.steps, found)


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
        self.definitions = given_definitions(define)
        self.family, self.model, self.order = family, model, order
        self.subs = subs
        self.groups: list[_Group] = []
        self.skipped: dict[str, str] = {}
        self.names: set[str] = set()
        self.is_sound = True

    def _refuse(self, line: Line | None, item: object, error: SymnefError) -> None:
        if line is None:
            raise error
        if isinstance(item, Equation) and item.is_optional:
            skip(self.skipped, cast(Place, line), str(error))
            return
        self.is_sound, text = False, " ".join(str(item).split())
        self.groups.append(_Group([_settled(text, line, Verdict.REFUSED, str(error))]))

    def add_file(self, file: PathLike[str] | Draft) -> None:
        for place, reason in file.skipped if isinstance(file, Draft) else ():
            skip(self.skipped, place, reason)
        self.add(file.sections if isinstance(file, Draft) else read_sections(file))

    def add(self, sections: Sequence[Section]) -> None:
        """The sections of one file, throughout which its definitions hold."""
        texts = [*self.definitions, *(x for section in sections for x in section.definitions)]
        declared = {*self.subs}
        for section in sections if texts else ():
            with suppress(SymnefError):  # the section is refused below
                family, subs, _ = self._choice(section)
                declared |= declared_by(subs, view_of(self.model, family, subs))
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
            view = view_of(self.model, family, subs)
            read = [
                self._read(item, declared_by(subs, view), functions)
                for _, item in section.statements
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
                    line, text, SymnefError(f"not checked: line {section.line} is refused")
                )
            return
        self.names |= names | (context.names if context.is_asked else set())
        for (line, item), given in zip(section.statements, read, strict=True):
            text = " ".join(str(item).split())
            cases = range(1 + len(given.other_cases) if isinstance(given, Typed) else 1)
            try:
                groups = [self._group(context, given, case, text, line) for case in cases]
                equation = item if isinstance(item, Equation) else None
                self.groups += [replace(group, equation=equation) for group in groups]
            except SymnefError as error:
                self._refuse(error.place if isinstance(error, StepError) else line, item, error)

    def _read(self, item: object, declared: set[str], own: OwnFunctions) -> _Read:
        """The statement, or the error that it gives."""
        try:
            if isinstance(item, Equation):
                return item.parsed(declared, self.model is not None, own)
            if isinstance(item, str):
                return Typed.parse(item, declared, self.model is not None, own)
            return bool(item) if item is S.true or item is S.false else from_sympy(item)
        except SymnefError as error:
            return error

    def _group(
        self, context: Context, given: _Read, case: int, text: str, line: Line | None
    ) -> _Group:
        if isinstance(given, SymnefError):
            raise given
        if not isinstance(given, Typed | Statement):
            verdict = Verdict.PROVED if given else Verdict.REFUTED
            return _Group([_settled(text, line, verdict, "sympy decided it as it was built")])
        tasks, steps, shared = [], [text], _shared_proofs(context, given, case)
        for name, setting in context.each(given):
            if isinstance(given, Typed):
                typed = given.cases_in(setting and setting.family)[case]
                statement = typed.statement(setting and setting.family)
                steps, read_as = typed.steps, as_read(typed, line)
            else:
                statement, read_as = given, repeat(None)
            with sympy_contained():
                questions = context.posed(statement, setting).questions()
            stated = Stated.of(text, statement.typed or statement, setting and setting.family)
            provers = chain(
                (partial(x.prove, setting.family) for x in shared if setting), repeat(prove)
            )
            for question, shown, prover in zip(questions, read_as, provers, strict=False):
                require_few_cases(question.problem, self.order)
                work = partial(judge, question, self.order, prover)
                task = Task(text, name, self.order, work, line, question.reading, shown, stated)
                tasks.append(task)
        if context.involves(given):
            self.names |= context.names
            self.skipped |= context.skipped
        return _Group(tasks, not context.is_asked, steps)


def _shared_proofs(context: Context, given: Typed | Statement, case: int) -> list[SharedProof]:
    """One for each step of a statement about several families."""
    if isinstance(given, Typed) and given.needs_family and len(context.settings) > 1:
        with suppress(SymnefError), sympy_contained():
            statement = given.cases_in(None)[case].statement((morris := NAMED["morris"]).family)
            return [SharedProof(x.problem) for x in context.posed(statement, morris).questions()]
    return []


def _settled(text: str, line: Line | None, verdict: Verdict, detail: str) -> Task:
    return Task(text, None, None, partial(Outcome, verdict, detail), line, "")
