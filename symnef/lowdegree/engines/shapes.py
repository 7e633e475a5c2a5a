"""The squared norm as a sum over the shapes of multigraphs: for any labels, at a low degree."""

from symnef.lowdegree.parts import Parts
from symnef.lowdegree.plans import Engine, Job, OutOfReachError
from symnef.lowdegree.shapes.estimates import Costs, require_little_work
from symnef.lowdegree.shapes.summing import ShapeSum
from symnef.lowdegree.shapes.weighing import Weigher


class ShapePlan:
    """Part d is the sum over shapes H with d edges of c_H^2 times the number of copies of H."""

    def __init__(self, job: Job) -> None:
        if job.model.has_atoms:
            raise OutOfReachError("needs vertices, and not a list of atoms")
        if job.grading.by_coordinates:
            raise OutOfReachError("needs a total degree")
        self._weigher = Weigher(job)
        self._costs = Costs(self._weigher)
        require_little_work(self._costs.seconds, job.degree)

    def memory(self, degree: int) -> float:
        """About how many bytes this takes at any degree."""
        return self._costs.memory(degree)

    def seconds(self) -> float:
        """About how long it takes."""
        return self._costs.seconds(self._weigher.job.degree)

    def parts(self) -> Parts:
        """The parts of the squared norm."""
        return ShapeSum(self._weigher).parts()


ENGINES = [Engine("shapes", ShapePlan)]
