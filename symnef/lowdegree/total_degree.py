"""The squared norm of the low-degree likelihood ratio at a total degree."""

from sympy import Add, Expr, Rational, oo

from symnef.exact.constraints import Constraint
from symnef.exact.fields import cancels
from symnef.exact.sign_sets import NONZERO
from symnef.lowdegree import conditions
from symnef.lowdegree.parts import Parts
from symnef.lowdegree.plans import Job, cheapest
from symnef.lowdegree.scalar_arithmetic import has_compound_numbers, shortened
from symnef.models.spiked import Spiked
from symnef.runtime.limits import whole_number


def _parts(model: Spiked, degree: int, *, gaussian: bool = False, null_weight: int = 0) -> Parts:
    return cheapest(Job(model, whole_number(degree, "the degree"), gaussian, null_weight)).parts()


def degenerate_v2s(model: Spiked, degree: int) -> list[Expr]:
    """v2 of each noise in which a p_k up to the degree has norm 0, and may have a planted mean."""
    v2s = {noise.family.v2 for noise in model.noises if not noise.is_kin}
    return [Rational(-1, j) for v in v2s for j in range(1, degree) if cancels(v * j + 1)]


def has_null_polynomials(model: Spiked, degree: int) -> bool:
    """Whether there is such a noise."""
    return bool(degenerate_v2s(model, degree))


def _each(model: Spiked, parts: Parts) -> list[Expr]:
    if not any(map(has_compound_numbers, model.quantities)):
        return parts.each()
    return [shortened(part, model.domain) for part in parts.each()]


def _with_infinities(model: Spiked, parts: Parts) -> tuple[list[Expr], list[Constraint]]:
    """A part is infinite if a polynomial that vanishes under the null has a planted mean."""
    found, assumed = _each(model, parts), []
    for d, weighted in enumerate(_parts(model, parts.degree, null_weight=1).each()):
        if not conditions.is_always_zero(gap := weighted - found[d], model.domain):
            found[d] = oo
            assumed.append(Constraint(gap, NONZERO))
    return found, assumed


def graded(model: Spiked, degree: int) -> tuple[list[Expr], list[Constraint]]:
    """The parts of degree 0, ..., `degree`, and what those that are infinite assume."""
    parts = _parts(model, degree)
    is_degenerate = has_null_polynomials(model, parts.degree)
    return _with_infinities(model, parts) if is_degenerate else (_each(model, parts), [])


def add_up(parts: list[Expr]) -> Expr:
    """The sum of values that are not negative, of which some may be infinite."""
    return oo if any(part is oo for part in parts) else Add(*parts)


def up_to_degree(model: Spiked, degree: int) -> Expr:
    """The sum of the parts."""
    parts = _parts(model, degree)
    is_degenerate = has_null_polynomials(model, parts.degree)
    if is_degenerate:
        return add_up(_with_infinities(model, parts)[0])
    return add_up(_each(model, parts)) if model.quantities else parts.total()


def overlap_terms(model: Spiked, degree: int) -> list[Expr]:
    """E r^d/d! for d = 0, ..., `degree`, where r is the z-score overlap (12)."""
    return _each(model, _parts(model, degree, gaussian=True))
