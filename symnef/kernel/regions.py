"""Sets of whole-number points, each cut out by linear inequalities with whole coefficients."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from math import gcd

# A coefficient for each variable, and the constant under "".
Form = Mapping[str, int]
# The points at which each of some forms is 0 or more.
Region = frozenset[tuple[tuple[str, int], ...]]

EVERYWHERE: Region = frozenset()
_MAX_FORMS, _HUGE = 400, 2**4096


def combined(*parts: tuple[int, Form]) -> Form:
    """A sum of multiples of forms."""
    total = {"": 0}
    for multiple, form in parts:
        for name, c in form.items():
            total[name] = total.get(name, 0) + multiple * c
    return {name: c for name, c in total.items() if c or not name}


def plus(form: Form, constant: int) -> Form:
    return combined((1, form), (constant, {"": 1}))


def opposite(form: Form) -> Form:
    """The form that is 0 or more exactly where this one is not."""
    return plus(combined((-1, form)), -1)


def narrowed(region: Region, forms: Iterable[Form]) -> Region:
    """The points of the region at which the forms are 0 or more."""
    least: dict[tuple[tuple[str, int], ...], int] = {}
    for form in (*map(dict, region), *forms):
        # At whole numbers, 2 k - 3 >= 0 says k - 2 >= 0.
        unit = gcd(*(c for name, c in form.items() if name)) or 1
        slopes = tuple(sorted((name, c // unit) for name, c in form.items() if name and c))
        constant = form.get("", 0) // unit
        if slopes or constant < 0:
            least[slopes] = min(constant, least.get(slopes, constant))
    return frozenset((("", constant), *slopes) for slopes, constant in least.items())


def projected(region: Region, name: str) -> Region:
    """Inequalities that follow from the region's, without one variable (Fourier-Motzkin)."""
    forms = [dict(form) for form in region]
    rising, falling = ([f for f in forms if f.get(name, 0) * side > 0] for side in (1, -1))
    pairs = (combined((-b[name], a), (a[name], b)) for a in rising for b in falling)
    return narrowed(EVERYWHERE, (*(f for f in forms if name not in f), *pairs))


@lru_cache(maxsize=2**14)
def eliminated(region: Region) -> tuple[bool, int]:
    """Whether eliminating the variables one by one shows that it has no point, and the work."""
    work = 200 * len(region) * sum(map(len, region))
    if any(len(form) == 1 for form in region):
        return True, work  # a negative constant
    if not region or len(region) > _MAX_FORMS or max(abs(c) for x in region for _, c in x) > _HUGE:
        return False, work
    found, more = eliminated(projected(region, min(name for x in region for name, _ in x if name)))
    return found, work + more
