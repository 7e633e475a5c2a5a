"""Where a search ended: at which indices, and in which part of the statement as it was typed."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress

from symnef.kernel.rational import Atom, Value
from symnef.kernel.rules import Goal
from symnef.kernel.session import Exhausted, Rejected, Stuck, Term, within
from symnef.kernel.terms import Scope
from symnef.proving.failures import trying
from symnef.proving.implications import is_empty, span
from symnef.proving.splitting import MAX_CASES, interior
from symnef.proving.translation import Origins
from symnef.proving.value_parts import all_atoms
from symnef.terms.printing import show

_BINDERS = ("sum", "prod", "sequence", "coeff", "diff", "E", "number", "trusted")
# The parts of other functions, which nobody types.
_HIDDEN = ("inverse_norm", "when", "let", "sequence", "list")
_MAX_CHARACTERS = 100

Test = Callable[[Scope, Term], bool]


def blamed(goal: Goal, origins: Origins, reason: str, atom: Atom | None) -> str:
    """The reason, after the smallest part that has the atom, or else that the kernel rejects."""

    def is_guilty(scope: Scope, term: Term) -> bool:
        with trying():
            value = scope.value(term)
            return atom is not None and any(_is_like(x, atom) for x in all_atoms(value))
        return atom is None

    with suppress(Rejected), within(goal.region if atom is None else interior(goal.region)):
        parts = _smallest(goal.scope, goal.term, is_guilty)
        typed = (origins[id(part)][1] for part in parts if id(part) in origins)
        if text := next((show(x) for x in typed if x.op not in _HIDDEN), None):
            return f"in {text[:_MAX_CHARACTERS]}{'...' * (len(text) > _MAX_CHARACTERS)}, {reason}"
    return reason


def _is_like(x: Atom, atom: Atom) -> bool:
    """The search may have shifted the atom."""
    return (type(x), x.label, x.free, x.height) == (type(atom), atom.label, atom.free, atom.height)


def _smallest(scope: Scope, term: Term, is_guilty: Test) -> Iterator[Term]:
    if not isinstance(term, list) or not is_guilty(scope, term):
        return
    match term:
        case ["let", str(name), body, given]:
            yield from _smallest(scope, given, is_guilty)
            yield from _smallest(scope.given({name: scope.value(given)}), body, is_guilty)
        case [head, *parts] if head not in _BINDERS:
            for part in parts:
                yield from _smallest(scope, part, is_guilty) if head != "hyper" else ()
    yield term


def first_undefined(goal: Goal) -> Goal:
    """With one index, the goal from where the kernel first rejects its term, if that is near."""

    def is_rejected(last: int) -> bool:
        try:
            with within(goal.where({goal.indices[0]: -1, "": last}).region):
                goal.scope.value(goal.term)
        except (Stuck, Exhausted):
            return False
        except Rejected:
            return True
        return False

    if len(goal.indices) != 1 or not is_rejected(MAX_CASES):
        return goal
    return goal.where(
        {goal.indices[0]: 1, "": -bisect_left(range(MAX_CASES), True, key=is_rejected)}
    )


def corner(goal: Goal) -> Goal:
    """The goal at a point of its region that is near 0, or as far towards one as is found."""
    for name in goal.indices:
        least, most = span(goal.region, name, goal.indices)
        if is_empty((moved := goal.put({name: Value.of(int(min(max(least, 0), most)))})).region):
            break
        goal = moved
    return goal
