"""The norms of a family's polynomials as sympy expressions, and the degrees at which they hold."""

from __future__ import annotations

from sympy import And, Expr, Pow, Rational, S, sqrt

from symnef.exact.operands import substituted
from symnef.exact.products import product, tidy
from symnef.families.natural_family import NaturalFamily
from symnef.functions.cases import Piecewise
from symnef.functions.constants import a
from symnef.functions.exact_nodes import index
from symnef.functions.indexed_polynomials import HELD_DEGREE
from symnef.runtime.errors import SymnefError

# sympy's sqrt divides by the primes up to this, then spends minutes on whether the rest is prime.
_TRIAL_DIVISORS = 2**15


def squared_norm(family: NaturalFamily, k: Expr, mu: Expr) -> Expr:
    """a_k(v2) V(mu)^k, the right side of (26)."""
    if (degree := index(k)) is not None and degree < 0:
        return S.Zero
    return product([a(k, family.v2), tidy(family.variance(mu)) ** k])


def while_normalised(value: Expr, family: NaturalFamily, degrees: list[Expr]) -> Expr:
    """`value`, made NaN where one of the degrees is too high for p_k to be normalised."""
    if not (family.v2.is_Rational and family.v2 < 0):
        return value
    return Piecewise((value, And(*(k <= -1 / family.v2 for k in degrees))), (S.NaN, True))


def require_norm(family: NaturalFamily, k: Expr) -> None:
    """Refuse a degree at which p_k is known to have norm 0."""
    v = family.v2
    if k.is_Integer and v.is_Rational and v < 0 and k > -1 / v:
        raise SymnefError(
            f"p_{k} has norm 0 in {family}, so it cannot be normalised; "
            f"the degree must be at most {-1 / v}"
        )


def inverse_norm(family: NaturalFamily, k: Expr, mu: Expr) -> Expr:
    """The factor that normalises p_k in (27), and tau_k in (31)."""
    require_norm(family, k)
    v = family.v2
    constant = a(k, v)
    is_high = constant.is_Rational and k > HELD_DEGREE
    if is_high and isinstance(v, Rational) and v.q + k * abs(v.p) > _TRIAL_DIVISORS:
        constant = a(k, v, evaluate=False)
    return tidy(family.variance(mu)) ** (-k / 2) / sqrt(constant)


def released(value: Expr) -> Expr:
    """The value with each a_k that `inverse_norm` held worked out, unless it is under a root."""
    held = (x for x in value.atoms(Pow) if isinstance(x.base, a) and x.exp.is_Integer)
    return substituted(value, {x: x.doit() for x in held})
