"""Steps that cut a goal's region into pieces."""

from bisect import bisect_left
from contextlib import suppress
from math import lcm
from typing import cast

from symnef.kernel.discrete import Recurrent, Sum
from symnef.kernel.elementary import Cases, InverseGamma, from_form, line
from symnef.kernel.rational import Atom, Value
from symnef.kernel.regions import Form, Region, combined, narrowed, opposite, plus
from symnef.kernel.rules import Goal, Unequal, subgoals
from symnef.kernel.session import Rejected, Stuck, within
from symnef.proving.implications import avoids, implies, is_empty, shrunk, without
from symnef.verdicts.kernel_terms import term_of

Step = dict[str, object]

MAX_CASES = 2000
_MAX_MODULUS, _LEAST_MARGIN = 64, 6


def cases(form: Form, first: int, last: int) -> Step:
    return {"rule": "cases", "form": term_of(from_form(form)), "from": first, "to": last}


def residues(goal: Goal, form: Form, modulus: int) -> Step:
    """A step towards knowing the form's residue."""
    name = next((x for x in goal.indices if form.get(x, 0) % modulus), None)
    if name is None or modulus > _MAX_MODULUS:
        raise Rejected(f"it depends on a residue modulo {modulus}")
    quotient = next(x for n in range(1, 99) if (x := name + "'" * n) not in goal.scope.names)
    return {"rule": "residues", "index": name, "modulus": modulus, "quotient": quotient}


def narrowest(goal: Goal) -> tuple[Form, int] | None:
    """A form that is between 0 and some width on the region, with the least such width."""
    forms = [dict(form) for form in sorted(goal.region)]
    for name in goal.indices if len(goal.indices) > 1 else ():
        forms += map(dict, sorted(without(goal.region, {*goal.indices} - {name})))
    found = [(form, width) for form in forms if (width := _width(goal.region, form)) is not None]
    return min(found, key=lambda pair: (pair[1], len(pair[0])), default=None)


def _width(region: Region, form: Form) -> int | None:
    def is_within(width: int) -> bool:
        return implies(region, plus(combined((-1, form)), width))

    return bisect_left(range(MAX_CASES), True, key=is_within) if is_within(MAX_CASES) else None


def each_value(goal: Goal, form: Form, width: int) -> Step:
    """The step that leaves one index fewer, or that prepares for it."""
    slopes = [abs(c) for name, c in form.items() if name]
    return cases(form, 0, width) if width or 1 in slopes else residues(goal, form, min(slopes))


def obstacle(stuck: Stuck) -> tuple[Form, int]:
    """The form on which the kernel stopped, and a modulus if its residue is what is not known."""
    value = stuck.about
    if not isinstance(value, Value):
        return cast(Form, value), 0
    if isinstance(stuck, Unequal):
        edges = (form for atom in value.atoms if (form := _edge(atom)))
        found = next((form for form in edges if not implies(stuck.region, form)), None)
        if found is not None:
            return found, 0
        raise Rejected(str(stuck))
    for atom in value.atoms:
        if atom.label in ("when", "floor") and atom.args:
            try:
                return line(atom.args[0], ""), 0
            except Stuck as inner:
                return obstacle(Stuck(str(stuck), inner.about))
    if value.form is not None and not (value - value.constant).is_whole:
        return value.form, lcm(*(int(c.q) for c in value.top.coeffs()))
    raise Rejected(str(stuck))


def unsettled(goal: Goal, stuck: Stuck, form: Form) -> Form:
    """The form itself or, if it has a sum's variable, one that says where it may be met."""
    inner = {name for x in (form, *map(dict, stuck.region)) for name in x} - {"", *goal.indices}
    if inner.isdisjoint(form):
        return form
    for bad in ([form, combined((-1, form))], [opposite(form)], [form]):
        region = without(narrowed(stuck.region, bad), inner)
        for edge in map(dict, sorted(region)) if not is_empty(region) else ():
            if not implies(goal.region, edge):
                return edge
    raise Rejected(str(stuck))


def settling(goal: Goal, stuck: Stuck, overshoot: int = 0) -> Step:
    """A step after which the kernel knows more about what it stopped on."""
    form, modulus = obstacle(stuck)
    if modulus:
        return residues(goal, form, modulus)
    form = unsettled(goal, stuck, form)
    sides = [x for x in (form, combined((-1, form))) if implies(goal.region, x)]
    if avoids(goal.region, form) and sides:
        raise Rejected(str(stuck))
    return cases(sides[0], 0, overshoot) if sides else cases(form, 0, overshoot - 1)


def _edge(atom: Atom) -> Form | None:
    """Where the atom changes from 0, or from one case to another."""
    if isinstance(atom, Cases | Recurrent):
        return atom.args[0].form
    if isinstance(atom, Sum):
        return (atom.args[2] - atom.args[1]).form
    return (
        (atom.args[0] - 1).form
        if isinstance(atom, InverseGamma) and atom.args[0].is_whole
        else None
    )


def by_conditions(goal: Goal) -> Step | None:
    """A step that uses a condition which the region does not hold, such as k odd or k != l."""
    for place, (term, relation) in enumerate(goal.conditions or ()):
        with suppress(Rejected), within(goal.region):
            if (form := (value := goal.scope.value(term)).form) is None:
                continue
            with suppress(Rejected):
                step: Step = {"rule": "excluded", "condition": place}
                subgoals(goal, step)
                return step
            if relation == "!=" and not avoids(goal.region, form):
                return cases(form, 0, 0)
            if relation == "whole" and value.atoms and not value.is_whole:
                return residues(goal, form, lcm(*(int(c.q) for c in value.top.coeffs())))
    return None


def interior(region: Region, margin: int = 200) -> Region:
    """The region less a margin, where the search for a step need not mind the edges."""
    found = shrunk(region, margin)
    if is_empty(found) and margin < _LEAST_MARGIN:
        raise Rejected("its range is too narrow for a recurrence")
    return interior(region, margin // 2) if is_empty(found) else found


def require_no_case(*values: Value) -> None:
    for atom in (atom for value in values for atom in value.atoms):
        if isinstance(atom, Cases):
            raise Stuck("it depends on a case", line(atom.args[0], ""))
        if atom.label == "floor" and atom.args and atom.args[0].form is not None:
            line(atom.args[0], "the argument of floor")
