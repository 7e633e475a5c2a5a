"""In which indices an atom has a recurrence, and so on which an induction is best tried."""

from collections.abc import Sequence

from symnef.kernel.discrete import Recurrent, Sum
from symnef.kernel.elementary import Power
from symnef.kernel.expectation import Expectation
from symnef.kernel.rational import Atom, Value, Variable, variable
from symnef.kernel.taylor import Coefficient
from symnef.proving.coefficients import is_differentially_finite
from symnef.proving.contiguity import is_contiguous
from symnef.proving.value_parts import all_atoms, has_index


def widening(atom: Atom, k: Variable) -> set[Variable]:
    """The other indices, or the mean, that the atom's recurrence in k brings in."""
    if k not in atom.free:
        return set()
    if isinstance(atom, Expectation):
        inner = [x for x in atom.args[0].atoms if isinstance(x, Power | Recurrent)]
        if not any(isinstance(x, Power) and k in x.free for x in inner):
            return set()
        degrees = {x for u in inner if isinstance(u, Recurrent) for x in u.n.free}
        mean = atom.args[1].atom
        if degrees or not isinstance(mean, Variable):
            return degrees - {k}
        return {mean}
    if isinstance(atom, Coefficient) or atom.label in ("stirling1", "stirling2"):
        first, second = ({x for x in arg.free if x.kind == "whole"} for arg in atom.args)
        found = second - first if k in first else first - second
        return {x for x in found if x.label[0] != "#"}
    return set()


def is_wild(atom: Atom, k: Variable) -> bool:
    """Whether it is related to none of its shifts in k, so that each would be a new atom."""
    if k not in atom.free or atom is k or isinstance(atom, Sum | Expectation):
        return False
    if isinstance(atom, Power) and k in atom.base.free:
        return True
    moved = atom.at({k: k.value + 12})
    families = {family for x in moved.atoms for family, _, _ in x.positions()}
    if atom in moved.atoms or any(family in families for family, _, _ in atom.positions()):
        return False
    if isinstance(atom, Coefficient):
        return not (k in atom.args[0].free or is_differentially_finite(atom))
    return not (isinstance(atom, Recurrent) and any(is_contiguous(atom, x) for x in moved.atoms))


def by_cost(value: Value, names: Sequence[str]) -> list[str]:
    """An index that bounds a sum is the one to try first, and then one that few atoms have."""

    def cost(name: str) -> tuple[int, int, int]:
        k = variable(name, "whole")
        sums = [x for x in value.atoms if isinstance(x, Sum)]
        is_second = any(_is_second(x, k) for x in all_atoms(value))
        return (
            is_second,
            -sum(k in x.args[2].free for x in sums),
            sum(k in x.free for x in value.atoms),
        )

    return sorted([x for x in names if variable(x, "whole") in value.free] or names, key=cost)


def _is_second(atom: Atom, k: Variable) -> bool:
    """Whether the atom has a recurrence in another index, for all k at once."""
    if isinstance(atom, Expectation):
        return any(k in widening(atom, x) for x in atom.free if x.kind == "whole")
    inner = atom.args[0].atom if isinstance(atom, Coefficient) else None
    has_own = atom.label.startswith("stirling") or isinstance(inner, Recurrent | Expectation)
    return has_own and k in atom.args[1].free - atom.args[0].free and has_index(atom.args[0])
