"""What an engine for a total degree is, and the choice of the cheapest one for a job."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from symnef.lowdegree.gradings import TOTAL, Grading
from symnef.lowdegree.parts import Parts
from symnef.models.spiked import Spiked
from symnef.runtime.discovery import listed_in
from symnef.runtime.errors import TooLargeError, UndecidedError
from symnef.runtime.limits import require_memory


@dataclass(frozen=True)
class Job:
    """The parts of a model's squared norm up to `degree`.

    With `gaussian`, phi is exp(u z z') whatever the family, which gives the overlap's moments.
    A p_k of norm 0 is given the weight `null_weight`: the norm is finite if that has no effect.
    The `grading` says what the degree counts.
    """

    model: Spiked
    degree: int
    gaussian: bool = False
    null_weight: int = 0
    grading: Grading = TOTAL


class OutOfReachError(UndecidedError):
    """An engine cannot take a model. The message says what it needs: "needs listed labels"."""


class Plan(Protocol):
    """How one engine would do one job."""

    def memory(self, degree: int) -> float:
        """About how many bytes it takes, at the job's degree or a lower one."""
        ...

    def seconds(self) -> float:
        """About how long it takes. A factor of 10 does little harm."""
        ...

    def parts(self) -> Parts:
        """The result."""
        ...


class Engine(NamedTuple):
    """`plan` raises `OutOfReachError` or `TooLargeError` for a job that it cannot take.

    Where a plan is slow to make, `least_seconds` is a quick lower bound on what it would say.
    """

    name: str
    plan: Callable[[Job], Plan]
    least_seconds: Callable[[Job], float] = lambda _: 0


def engines() -> dict[str, Engine]:
    """All of them, by name."""
    return {engine.name: engine for engine in listed_in("symnef.lowdegree.engines", "ENGINES")}


def cheapest(job: Job) -> Plan:
    """The quickest plan that fits in memory. Without one, the error gives the reasons."""
    plans, reasons, too_large = [], [], []
    bounded = ((engine.least_seconds(job), engine) for engine in engines().values())
    for least, engine in sorted(bounded, key=lambda pair: pair[0]):
        if least and any(plan.seconds() < least for plan in plans):
            break
        try:
            plan = engine.plan(job)
            require_memory(plan.memory, job.degree, "degree")
            plans.append(plan)
        except OutOfReachError as error:
            reasons.append(f"the sum over {engine.name} {error}")
        except TooLargeError as error:
            too_large.append(error)
    if plans:
        return min(plans, key=lambda plan: plan.seconds())
    if too_large:
        raise max(too_large, key=lambda error: error.fits)
    raise UndecidedError(f"no method gives this model's norm: {'; '.join(reasons)}")
