"""The squared norm of the low-degree likelihood ratio at a total degree."""

from typing import Any

from sympy import Add, oo

from symnef.exact.fields import cancels
from symnef.lowdegree.channels import Channel
from symnef.lowdegree.graded import LabelSeries, Parts
from symnef.lowdegree.listed import AtomSeries
from symnef.lowdegree.priors import Labels
from symnef.lowdegree.spiked import Spiked
from symnef.runtime.limits import require_memory, whole_number

# The cost of a higher degree is estimated from a plan for this one.
_PROBE = 6


def _plan(model: Spiked, channel: Channel) -> LabelSeries | AtomSeries:
    if isinstance(model.prior, Labels):
        return LabelSeries(model.prior, model.null_means[0], channel)
    return AtomSeries(model.prior, model.null_means, channel)


def _parts(model: Spiked, degree: Any, **options: Any) -> tuple[Parts, bool]:
    """The parts, and whether a polynomial of norm 0 was left out of them."""
    degree = whole_number(degree, "the degree")
    channel = Channel(model, min(degree, _PROBE), **options)
    plan = _plan(model, channel)
    require_memory(plan.cost, degree, "degree")
    if channel.is_kin and not channel.v and isinstance(plan, LabelSeries):
        plan.degree = degree  # log phi has one term, which the probe has seen
    elif degree > _PROBE:
        channel = Channel(model, degree, **options)
        plan = _plan(model, channel)
        require_memory(plan.cost, degree, "degree")
    return plan.parts(), channel.has_null_polynomials


def _with_infinities(model: Spiked, parts: Parts) -> list[Any]:
    """A part is infinite if a polynomial that vanishes under the null has a planted mean."""
    weighted = _parts(model, parts.degree, null_weight=1)[0].each()
    return [x if cancels(x - y) else oo for x, y in zip(parts.each(), weighted, strict=True)]


def by_degree(model: Spiked, degree: Any) -> list[Any]:
    """The parts of degree 0, ..., `degree`."""
    parts, is_degenerate = _parts(model, degree)
    return _with_infinities(model, parts) if is_degenerate else parts.each()


def add_up(parts: list[Any]) -> Any:
    """The sum of values that are not negative, of which some may be infinite."""
    return oo if any(part is oo for part in parts) else Add(*parts)


def up_to_degree(model: Spiked, degree: Any) -> Any:
    """The sum of those parts."""
    parts, is_degenerate = _parts(model, degree)
    return add_up(_with_infinities(model, parts)) if is_degenerate else parts.total()


def overlap_series(model: Spiked, degree: Any) -> list[Any]:
    """E r^d/d! for d = 0, ..., `degree`, where r is the z-score overlap (12)."""
    return _parts(model, degree, gaussian=True)[0].each()
