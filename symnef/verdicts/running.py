"""Running checks: in this process, on worker processes or on an executor, with a time limit."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

from symnef.language.places import Line
from symnef.render.content import Cell
from symnef.runtime.workers import Lost, run_all
from symnef.typesetting.statements import Stated
from symnef.verdicts.outcomes import Outcome, Result, Verdict, located


@dataclass(frozen=True)
class Task:
    """One claim or statement in one family. `work` pickles: a `partial` of a plain function."""

    claim: str
    family: str | None
    order: int | None
    work: Callable[[], Outcome]
    line: Line | None = None
    reading: str | None = None
    read_as: str | None = None
    stated: Stated | None = None
    summary: Cell = None

    def result(self, found: Outcome | Lost) -> Result:
        order = self.order
        if isinstance(found, Lost):
            reached = "" if found.reached is None else f"; it holds up to order {found.reached}"
            found, order = Outcome(Verdict.UNDECIDED, found.reason + reached), found.reached
        return Result(
            **vars(found),
            claim=self.claim,
            family=self.family,
            order=order,
            **located(self.line),
            read_as=self.read_as,
            stated=self.stated,
            summary=self.summary,
            reading=f"{self.reading}; {found.narrowing}" if found.narrowing else self.reading,
        )


def run(
    tasks: Sequence[Task],
    *,
    jobs: int = 1,
    executor: Executor | None = None,
    timeout: float | None = None,
) -> list[Result]:
    """The result of each task, in order. A `SymnefError` from a task's work is raised here."""
    found = run_all([task.work for task in tasks], jobs=jobs, executor=executor, timeout=timeout)
    return [task.result(outcome) for task, outcome in zip(tasks, found, strict=True)]
