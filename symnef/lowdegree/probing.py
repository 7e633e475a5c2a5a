"""A plan that needs the whole channel, made only once one for a low degree shows that it fits."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from symnef.lowdegree.channels import Channel
from symnef.lowdegree.coordinate_channel import CoordinateChannel
from symnef.lowdegree.plans import Job, Plan
from symnef.runtime.limits import require_memory

# Where the time goes to arithmetic on long polynomials, it follows their size.
SECONDS_PER_BYTE = 2e-8

# The cost of a higher degree is estimated from a plan for this one.
_PROBE = 6


class _Graded(Plan, Protocol):
    degree: int


P = TypeVar("P", bound=_Graded)


def probed(job: Job, plan_for: Callable[[Channel], P], takes_short_logs: bool = False) -> P:
    """The plan for the job. With `takes_short_logs`, it reads a missing term of log phi as 0."""

    def channel(degree: int) -> Channel:
        if job.grading.by_coordinates:
            return CoordinateChannel(job.model, degree, job.grading, job.null_weight)
        return Channel(
            job.model,
            degree,
            gaussian=job.gaussian,
            null_weight=job.null_weight,
            entrywise_degree=job.grading.entrywise_degree,
        )

    plan = plan_for(probe := channel(min(job.degree, _PROBE)))
    require_memory(plan.memory, job.degree, "degree")
    if takes_short_logs and probe.is_gaussian:
        plan.degree = job.degree  # log phi has one term, which the probe has seen
    elif job.degree > _PROBE:
        plan = plan_for(channel(job.degree))
    return plan
