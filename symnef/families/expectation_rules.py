"""Exact expectations: of polynomials from the moments, and of p_k by the paper's theorems."""

from __future__ import annotations

from typing import cast

from sympy import (
    Add,
    Dummy,
    Expr,
    KroneckerDelta,
    Max,
    Mul,
    S,
    Symbol,
    binomial,
    expand_mul,
    factorial,
    powsimp,
)

from symnef.exact.fields import balanced_sum
from symnef.exact.polynomial_parts import Powers, split
from symnef.exact.polynomials import Scalar
from symnef.exact.products import in_factors, product, readable, tidy
from symnef.exact.signs import is_zero
from symnef.families import squared_norms
from symnef.families.bases import in_basis, shifts
from symnef.families.frames import SYMPY_TERM_BYTES, Frame, require_room
from symnef.families.natural_family import NaturalFamily
from symnef.families.polynomial_nodes import FamilyPolynomial, p, p_hat, tau, tau_hat
from symnef.functions.constants import a_hat
from symnef.functions.exact_nodes import multiplied_out
from symnef.functions.zeros import from_degree_0


def reduced(family: NaturalFamily, integrand: Expr, y: Symbol, mu: Expr) -> Expr | None:
    """The expectation over y at the mean mu in closed form, or None."""
    if y in family.free_symbols | mu.free_symbols:
        fresh = Dummy(y.name)
        integrand, y = integrand.subs(y, fresh), fresh
    integrand = multiplied_out(integrand, y)
    atoms = [x for x in integrand.atoms(FamilyPolynomial) if y in x.free_symbols]
    others = [*family.variance_coefficients, mu, *(x.args[n] for x in atoms for n in (1, 3))]
    if (found := split(integrand, y, others)) is None:
        return None
    field, parts = found
    frame = Frame.over(field, family.variance_coefficients, mu)
    terms = [
        _with_symbolic_degrees(family, frame, q, powers, y, mu)
        for powers, q in parts.items()
        if powers
    ]
    known = [term for term in terms if term is not None]
    if len(known) < len(terms):
        return None
    plain = readable(field, _of_polynomial(frame, parts[()])) if () in parts else S.Zero
    return Add(squared_norms.released(plain), *known)


def _of_polynomial(frame: Frame, q: list[Scalar]) -> Scalar:
    moments = frame.without_mean().moment_polynomials
    require_room(moments(), len(q), 8, "degree", SYMPY_TERM_BYTES)
    pairs = zip(q, moments(), strict=False)
    return balanced_sum([c * frame.at_mean(moment) for c, moment in pairs if c])


def _with_symbolic_degrees(
    family: NaturalFamily,
    frame: Frame,
    q: list[Scalar],
    powers: Powers,
    y: Expr,
    mu: Expr,
) -> Expr | None:
    """E[q(y) times the powers], if they are one or two of this family's p_k(y + shift)."""
    if sum(count for _, count in powers) > 2 or not family.is_quadratic:
        return None
    factors: list[FamilyPolynomial] = []
    for x, count in powers:
        if not isinstance(x, p | p_hat) or x.args[0] != family:
            return None
        if any(y in part.free_symbols for part in (x.degree, _shift(x, y), x.args[3])):
            return None
        factors += [x] * count
    first, *second = sorted(factors, key=lambda x: _shift(x, y) == 0)
    if not all(is_zero(x.args[3] - mu) for x in factors):
        spiked = not second and _shift(first, y) == 0
        value = _kin_spiked(family, frame, q, first, mu) if spiked else None
    elif second:
        value = _pair(family, frame, q, first, second[0], y) if _shift(second[0], y) == 0 else None
    else:
        value = _single(frame, q, first, _shift(first, y))
    if value is None:
        return None
    for degree in dict.fromkeys(x.degree for x in factors):
        value = from_degree_0(value, degree)
    normalised = [x.degree for x in factors if isinstance(x, p_hat)]
    return squared_norms.while_normalised(value, family, normalised)


def _shift(polynomial: FamilyPolynomial, y: Expr) -> Expr:
    return cast(Expr, expand_mul(polynomial.args[2] - y))


def _scale(polynomial: FamilyPolynomial, k: Expr) -> Expr:
    """The polynomial over the monic one, at the degree k."""
    family, _, _, mu = polynomial.args
    return squared_norms.inverse_norm(family, k, mu) if isinstance(polynomial, p_hat) else S.One


def _component(polynomial: FamilyPolynomial, shift: Expr, j: Expr) -> Expr:
    """The coefficient of p_j(y) in p_k(y + shift), by the addition formula (32)."""
    family, k, _, mu = polynomial.args
    if shift == 0:
        return KroneckerDelta(k, j)
    return binomial(k, j) * tau(family, k - j, shift, mu)


def _single(frame: Frame, q: list[Scalar], polynomial: FamilyPolynomial, shift: Expr) -> Expr:
    """E[q(y) p_k(y + shift)] at the polynomial's own mean: (26) and Proposition 3.8."""
    family, k, _, mu = polynomial.args
    if shift != 0 and len(q) == 1 and isinstance(polynomial, p_hat):
        return in_factors(frame.field, q[0]) * tau_hat(family, k, shift, mu)
    pairs = enumerate(zip(in_basis(frame, q), frame.squared_norms(), strict=False))
    return Add(
        *(
            in_factors(frame.field, c * norm)
            * _component(polynomial, shift, S(j))
            * _scale(polynomial, k if shift != 0 else S(j))
            for j, (c, norm) in pairs
            if c * norm
        )
    )


def _pair(
    family: NaturalFamily,
    frame: Frame,
    q: list[Scalar],
    first: FamilyPolynomial,
    second: FamilyPolynomial,
    y: Expr,
) -> Expr:
    """E[q(y) p_k(y + shift) p_l(y)], by the three-term recurrence and orthogonality (26)."""
    k, l, shift, field = first.degree, second.degree, _shift(first, y), frame.field
    # The adjoint of the recurrence: E[q p_(l+j) p_l] is c_j times the squared norm of p_l.
    found = shifts(
        q,
        lambda n: (frame.recurrence(n + 1)[1], frame.recurrence(n)[0] + frame.mean, 1),
        field.convert(l),
    )
    norm = squared_norms.squared_norm(family, l, second.args[3]) * _scale(second, l)
    terms = (
        product(
            [
                in_factors(field, c),
                _component(first, shift, l + j),
                powsimp(norm * _scale(first, l if j == 0 and shift == 0 else k), combine="exp"),
            ]
        )
        for j, c in found.items()
    )
    return Add(*terms)


def _kin_spiked(
    family: NaturalFamily, frame: Frame, q: list[Scalar], polynomial: FamilyPolynomial, x: Expr
) -> Expr:
    """E[q(y) p_k(y; mu)] at the mean x, from Corollary 3.4: E p_k = a-hat_k (x - mu)^k."""
    _, k, _, mu = polynomial.args
    field, null = frame.field, Frame.over(frame.field, family.variance_coefficients, mu)
    V, slope, v = (null.local_variance[n] for n in range(3))
    # Multiplying by y is x + V(x) d/dx on expectations, here on the powers of x - mu.
    found = shifts(q, lambda n: (n * v + 1, n * slope + null.mean, n * V), field.convert(k))
    constant = a_hat(k, family.v2)
    if isinstance(polynomial, p_hat):
        constant = (constant / factorial(k)) ** S.Half
        constant *= tidy(family.variance(mu)) ** (-k / 2)
    # A negative power has the coefficient 0, but would be a pole at x = mu.
    powers = {j: (x - mu) ** (k + j if j >= 0 else Max(k + j, 0)) for j in found}
    return Mul(constant, Add(*(in_factors(field, c) * powers[j] for j, c in found.items())))
