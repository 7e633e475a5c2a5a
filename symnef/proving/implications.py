"""Questions about a region, at no charge to the work that is counted."""

from collections.abc import Iterable
from functools import reduce
from math import inf

from symnef.kernel.regions import (
    Form,
    Region,
    combined,
    eliminated,
    narrowed,
    opposite,
    plus,
    projected,
)


def is_empty(region: Region) -> bool:
    return eliminated(region)[0]


def implies(region: Region, form: Form) -> bool:
    """Whether the form is shown to be 0 or more on the whole region."""
    return is_empty(narrowed(region, [opposite(form)]))


def avoids(region: Region, form: Form) -> bool:
    """Whether the form is shown to be 0 nowhere on the region."""
    return is_empty(narrowed(region, [form, combined((-1, form))]))


def without(region: Region, names: Iterable[str]) -> Region:
    """What the region says of its other indices."""
    return reduce(projected, sorted(names), region)


def span(region: Region, name: str, others: Iterable[str]) -> tuple[float, float]:
    """The least and the largest value of one index, which may be infinite."""
    forms = [dict(form) for form in without(region, {*others} - {name}) if len(form) == 2]
    least = max((-f[""] for f in forms if f.get(name, 0) > 0), default=-inf)
    return least, min((f[""] for f in forms if f.get(name, 0) < 0), default=inf)


def shrunk(region: Region, margin: int) -> Region:
    """The region less a margin at each edge."""
    return narrowed(Region(), (plus(dict(form), -margin) for form in region))
