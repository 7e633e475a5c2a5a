"""The search for a recurrence of one expression. What it yields is still to be proved."""

from contextlib import suppress
from functools import cache
from typing import NamedTuple

from symnef.kernel.discrete import aligned
from symnef.kernel.elementary import ONE
from symnef.kernel.rational import Value, Variable, variable
from symnef.kernel.regions import combined
from symnef.kernel.rules import Goal
from symnef.kernel.session import Exhausted, Rejected, Stuck, within
from symnef.proving.blaming import blamed
from symnef.proving.elimination import cleared
from symnef.proving.failures import Doubt, OutOfReach
from symnef.proving.guessing import fitted_recurrence
from symnef.proving.search import Search
from symnef.proving.shifting import MAX_ORDER, dependence_along
from symnef.proving.splitting import interior, obstacle, unsettled
from symnef.proving.value_parts import content, leading

_MAX_NARROWINGS = 6
# A guess leaves out the first terms, which may be irregular, and has at most this order.
_SKIPPED, _MAX_GUESSED = 3, 4
# It has at most this many unknowns, and must fit this many terms more than fix them.
_MAX_UNKNOWNS, _SPARE = 26, 6


class Operator(NamedTuple):
    """Coprime polynomials c_i such that, for large n, the sum of c_i S(n + i) should be 0.

    A guess has the reason why none was derived, as its `doubt`.
    """

    coefficients: list[Value]
    doubt: str = ""


def operator(search: Search, name: str) -> Operator:
    """S is the search's root, and n its index of this name."""
    goal, n = search.root, variable(name, "whole")
    try:
        return Operator(_normalised(_derived(search, goal, n), n))
    except Exhausted:
        raise
    except (OutOfReach, Rejected, Doubt) as failure:
        reason = failure.reason if isinstance(failure, Doubt) else str(failure)
        reason = reason.removesuffix(" for the two sides")
        reason = blamed(goal, search.origins, reason, getattr(failure, "atom", None))
    with suppress(OutOfReach, Rejected):
        if found := _guessed(goal, n):
            return Operator(_normalised(found, n), reason)
    raise OutOfReach(reason)


def _guessed(goal: Goal, n: Variable) -> list[Value] | None:
    """The one with the fewest unknowns that fits the first terms, where other indices are large."""

    @cache
    def term(at: int) -> Value:
        there = goal.put({n.label: Value.of(at)})
        with within(interior(there.region)):
            return aligned([there.scope.value(goal.term)])[0]

    if not any(map(term, range(_SKIPPED, _SKIPPED + _SPARE + 2))):
        return [ONE]
    for unknowns in range(2, _MAX_UNKNOWNS + 1):
        zeros = sum(not term(_SKIPPED + i) for i in range(unknowns))  # these test less
        for order in (r for r in range(1, _MAX_GUESSED + 1) if unknowns % (r + 1) == 0):
            places = range(_SKIPPED, _SKIPPED + unknowns + _SPARE - 1 + order + zeros)
            if found := fitted_recurrence(term, n, places, order, _SPARE):
                return found
    return None


def _derived(search: Search, goal: Goal, n: Variable) -> list[Value]:
    """From the definitions. Of two cases, it follows the one that holds for large n."""
    for _ in range(_MAX_NARROWINGS):
        try:
            with within(interior(goal.region)):
                found = dependence_along(search, goal, n, 1, MAX_ORDER, may_widen=False).weights
                return [c.at({n: n.value + len(found) - 1}) for c in cleared(found)[::-1]]
        except Stuck as stuck:
            form, modulus = obstacle(stuck)
            if modulus:
                raise
            form = unsettled(goal, stuck, form)
            goal = goal.where(form if form.get(n.label, 0) >= 0 else combined((-1, form)))
    raise OutOfReach("it splits into too many cases")


def _normalised(coefficients: list[Value], n: Variable) -> list[Value]:
    """With whole numbers in them and no common factor. The last starts with a plus sign."""
    while not coefficients[-1]:
        coefficients = coefficients[:-1]
    found = cleared([c.over(coefficients[-1]) for c in coefficients])
    scale = 1 / content(found)
    side = 1 if leading(found[-1], n).top.leading_coefficient() > 0 else -1
    return [c * (scale * side) for c in found]
