"""Moments, and central moments."""

from collections.abc import Iterator
from itertools import islice

from symnef.exact.digits import require_numbers
from symnef.families.frames import require_room
from symnef.models.arguments import FamilyChoices, Subs
from symnef.render.cell_math import Math, Powers
from symnef.render.content import Mathematics
from symnef.render.sheet import Sheet
from symnef.runtime.progress import tracked
from symnef.tables.kind import K, Kind, about, described, one_setting, values_sheet

_ROWS_HELD = 8


def build(
    family: FamilyChoices | None,
    order: int,
    subs: Subs | None,
    *,
    centered: bool = False,
    digits: int | None = None,
) -> Sheet:
    setting = one_setting(family, subs)
    require_numbers(digits, setting.family, mean := setting.mean)
    frame = setting.family.frame(mean)
    if centered:
        frame = frame.centered()
    require_room(frame.moment_polynomials(), order, _ROWS_HELD, overhead=100)

    def moments() -> Iterator[Mathematics]:
        listed = frame.moments()
        if mean.is_Symbol and mean not in setting.family.free_symbols and not centered:
            listed = (Powers(moment.coeffs(), mean) for moment in frame.moment_polynomials())
        return tracked(islice(listed, order + 1), "moments", order + 1)

    words, title = "Moments", Math("E[y**k]", r"\mathrm{E}[y^k]")
    if centered:
        words, title = "Central moments", Math("E[(y - mu)**k]", r"\mathrm{E}[(y - \mu)^k]")
    return values_sheet(
        [K, title],
        moments,
        order,
        digits,
        (words, " of ", described(setting), "."),
        {**about(setting), "centered": bool(centered)},
    )


KINDS = [Kind("moments", "E[y^k], or with --centered E[(y - mu)^k]", build)]
