"""Single polynomials, norms and moments of a family as sympy expressions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from sympy import And, Expr, Piecewise, Pow, S, sqrt

from symnef.exact.expressions import univariate
from symnef.exact.fields import Field
from symnef.exact.products import in_factors, product
from symnef.families.frames import Frame, Kind, require_room
from symnef.functions.base import HELD_DEGREE, index
from symnef.functions.constants import a
from symnef.functions.zeros import is_natural
from symnef.runtime.errors import SymnefError

if TYPE_CHECKING:
    from symnef.families.family import Family

# What one term of a result costs as a sympy object, in bytes.
SYMPY_TERM_BYTES = 400
# sympy's sqrt divides by the primes up to this, then spends minutes on whether the rest is prime.
_TRIAL_DIVISORS = 2**15


def expanded_row(family: Family, kind: Kind, k: int, y: Any, mu: Any) -> Any:
    """p_k or tau_k at y, multiplied out."""
    frame = Frame.at(family.variance_coefficients, mu)
    if y.is_Symbol and frame.field.is_rational:
        require_room(frame.rows(kind), k, 16, "degree", SYMPY_TERM_BYTES)
        return univariate(frame.row(kind, k), y)
    frame = Frame.at(family.variance_coefficients, mu, y)
    point = frame.field.convert(y)
    require_room(frame.rows(kind, point), k, 6, "degree", SYMPY_TERM_BYTES)
    return frame.field.express(frame.row(kind, k, point))


def factored_variance(family: Family, mu: Any) -> Any:
    """V(mu) in factors."""
    V = family.variance(mu)
    field = Field([V])
    return in_factors(field, field.convert(V))


def squared_norm(family: Family, k: Any, mu: Any) -> Any:
    """a_k(v2) V(mu)^k, the right side of (26)."""
    if (degree := index(k)) is not None and degree < 0:
        return S.Zero
    return product([a(k, family.v2), factored_variance(family, mu) ** k])


def from_degree_0(value: Any, degree: Any) -> Any:
    """`value`, a closed form that holds from degree 0 on, made 0 at a negative degree."""
    return value if is_natural(degree) else Piecewise((value, degree >= 0), (0, True))


def while_normalised(value: Any, family: Family, degrees: list[Expr]) -> Any:
    """`value`, made NaN where one of the degrees is too high for p_k to be normalised."""
    if not (family.v2.is_Rational and family.v2 < 0):
        return value
    return Piecewise((value, And(*(k <= -1 / family.v2 for k in degrees))), (S.NaN, True))


def require_norm(family: Family, k: Any) -> None:
    """Refuse a degree at which p_k is known to have norm 0."""
    v = family.v2
    if k.is_Integer and v.is_Rational and v < 0 and k > -1 / v:
        raise SymnefError(
            f"p_{k} has norm 0 in {family}, so it cannot be normalised; "
            f"the degree must be at most {-1 / v}"
        )


def inverse_norm(family: Family, k: Any, mu: Any) -> Any:
    """The factor that normalises p_k in (27), and tau_k in (31)."""
    require_norm(family, k)
    v = family.v2
    constant = a(k, v)
    if constant.is_Rational and k > HELD_DEGREE and v.q + k * abs(v.p) > _TRIAL_DIVISORS:
        constant = a(k, v, evaluate=False)
    return factored_variance(family, mu) ** (-k / 2) / sqrt(constant)


def released(value: Any) -> Any:
    """The value with each a_k that `inverse_norm` held worked out, unless it is under a root."""
    held = (x for x in value.atoms(Pow) if isinstance(x.base, a) and x.exp.is_Integer)
    return value.xreplace({x: x.doit() for x in held})
