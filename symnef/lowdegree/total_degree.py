"""The squared norm of the low-degree likelihood ratio at a total degree."""

from sympy import Add, Expr, oo

from symnef.exact.constraints import Constraint
from symnef.exact.sign_sets import NONZERO
from symnef.lowdegree import conditions
from symnef.lowdegree.channels import Channel
from symnef.lowdegree.graded import LabelSeries, Parts
from symnef.lowdegree.listed import AtomSeries
from symnef.lowdegree.scalar_arithmetic import has_compound_numbers, shortened
from symnef.models.priors import Labels
from symnef.models.spiked import Spiked
from symnef.runtime.limits import require_memory, whole_number

# The cost of a higher degree is estimated from a plan for this one.
_PROBE = 6


def _plan(model: Spiked, channel: Channel) -> LabelSeries | AtomSeries:
    if isinstance(model.prior, Labels):
        return LabelSeries(model.prior, model.null_means[0], channel)
    return AtomSeries(model.prior, model.null_means, channel)


def _parts(
    model: Spiked, degree: int, *, gaussian: bool = False, null_weight: int = 0
) -> tuple[Parts, bool]:
    """The parts, and whether a polynomial of norm 0 was left out of them."""
    degree = whole_number(degree, "the degree")
    channel = Channel(model, min(degree, _PROBE), gaussian=gaussian, null_weight=null_weight)
    plan = _plan(model, channel)
    require_memory(plan.cost, degree, "degree")
    if channel.is_kin and not channel.v and isinstance(plan, LabelSeries):
        plan.degree = degree  # log phi has one term, which the probe has seen
    elif degree > _PROBE:
        channel = Channel(model, degree, gaussian=gaussian, null_weight=null_weight)
        plan = _plan(model, channel)
        require_memory(plan.cost, degree, "degree")
    return plan.parts(), channel.has_null_polynomials


def _each(model: Spiked, parts: Parts) -> list[Expr]:
    if not any(map(has_compound_numbers, model.quantities)):
        return parts.each()
    return [shortened(part, model.domain) for part in parts.each()]


def _with_infinities(model: Spiked, parts: Parts) -> tuple[list[Expr], list[Constraint]]:
    """A part is infinite if a polynomial that vanishes under the null has a planted mean."""
    found, assumed = _each(model, parts), []
    for d, weighted in enumerate(_parts(model, parts.degree, null_weight=1)[0].each()):
        if not conditions.is_always_zero(gap := weighted - found[d], model.domain):
            found[d] = oo
            assumed.append(Constraint(gap, NONZERO))
    return found, assumed


def graded(model: Spiked, degree: int) -> tuple[list[Expr], list[Constraint]]:
    """The parts of degree 0, ..., `degree`, and what those that are infinite assume."""
    parts, is_degenerate = _parts(model, degree)
    return _with_infinities(model, parts) if is_degenerate else (_each(model, parts), [])


def add_up(parts: list[Expr]) -> Expr:
    """The sum of values that are not negative, of which some may be infinite."""
    return oo if any(part is oo for part in parts) else Add(*parts)


def up_to_degree(model: Spiked, degree: int) -> Expr:
    """The sum of the parts."""
    parts, is_degenerate = _parts(model, degree)
    if is_degenerate:
        return add_up(_with_infinities(model, parts)[0])
    return add_up(_each(model, parts)) if model.quantities else parts.total()


def overlap_terms(model: Spiked, degree: int) -> list[Expr]:
    """E r^d/d! for d = 0, ..., `degree`, where r is the z-score overlap (12)."""
    return _each(model, _parts(model, degree, gaussian=True)[0])
