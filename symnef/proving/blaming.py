"""The part of a statement at which a search ended, in the statement's own words."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from symnef.kernel.rational import Atom
from symnef.kernel.rules import Goal
from symnef.kernel.session import Exhausted, Rejected, Term, within
from symnef.kernel.terms import Scope
from symnef.proving.dependence import below
from symnef.proving.splitting import interior
from symnef.proving.translation import Origins
from symnef.terms.printing import show

_BINDERS = ("sum", "prod", "sequence", "coeff", "diff", "E", "number", "trusted")
# The parts of other functions, which nobody types.
_HIDDEN = ("inverse_norm", "when", "let", "sequence", "list")
_MAX_CHARACTERS = 100

Test = Callable[[Scope, Term], bool]


def blamed(goal: Goal, origins: Origins, reason: str, atom: Atom | None) -> str:
    """The reason, after the smallest part that has the atom, or else that the kernel rejects."""

    def is_guilty(scope: Scope, term: Term) -> bool:
        try:
            atoms = {*scope.value(term).atoms}
        except Exhausted:
            raise
        except Rejected:
            return atom is None
        return atom is not None and any(_is_like(x, atom) for x in atoms.union(*map(below, atoms)))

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
