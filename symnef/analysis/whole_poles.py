"""Poles at whole values of a symbol that is otherwise worked with as a real.

Among the reals they have no volume, but they may be all the values that the symbol has.
"""

from dataclasses import replace

from symnef.proving.failures import Doubt, OutOfReach
from symnef.proving.prover import prove
from symnef.terms.problems import Problem
from symnef.terms.tree import Term


def whole_pole(term: Term, problem: Problem) -> str:
    """Why the term is not shown to be defined at all whole values, or else nothing."""
    used = {*term.free, *(key for value in problem.values.values() for key in value.free)}
    if not problem.indices or used.isdisjoint(problem.wholes):
        return ""
    counted = problem.with_indices(problem.wholes, signed=True)
    try:
        prove(replace(counted, left=term, sign="=", right=term))
    except Doubt as doubt:
        place = ", ".join(f"{key} = {n}" for key, n in doubt.indices.items())
        return f"at {place}, {doubt.reason}"
    except OutOfReach as reason:
        return str(reason)
    return ""
