"""Polynomials in the basis p_0, p_1, ...

Write t^k for p_k, and D for d/dt. The equation Q G' = (y + P) G of a frame, with P = -mu - V s,
then says that multiplying by y is the operator t Q(D) - P(D). That holds for a V of any degree.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import cast

from flint import fmpq_poly
from sympy import Expr, S

from symnef.exact.polynomial_parts import Powers, split
from symnef.exact.polynomials import Scalar
from symnef.exact.products import in_factors, product
from symnef.exact.signs import is_zero
from symnef.families.frames import Frame, require_room
from symnef.families.natural_family import NaturalFamily
from symnef.families.polynomial_nodes import p, p_hat
from symnef.families.squared_norms import inverse_norm, released
from symnef.functions.exact_nodes import multiplied_out
from symnef.functions.zeros import from_degree_0
from symnef.runtime.errors import SymnefError

Weights = Callable[[Scalar], Sequence[Scalar]]


def in_basis(frame: Frame, coefficients: Sequence[Scalar]) -> list[Scalar]:
    """The coefficients in the basis p_k, from those in the basis y^k, by Horner's rule."""
    require_room(frame.rows("p"), len(coefficients), 12, "degree")
    (minus_mean, minus_V), Q = frame.equation("p", frame.field.zero)
    unit = common = frame.field.one
    if frame.field.is_rational:
        # In z = unit y all the numbers are whole, which spares a long gcd in every step.
        unit *= fmpq_poly([minus_mean, minus_V, *Q]).denom()
        minus_mean, minus_V = minus_mean * unit, minus_V * unit**2
        Q = [weight * unit**j for j, weight in enumerate(Q)]
        scaled = fmpq_poly([c / unit**n for n, c in enumerate(coefficients)])
        common, coefficients = scaled.denom(), scaled.numer().coeffs()
    total = frame.field.polynomial([])
    for coefficient in reversed(coefficients):
        raised, slope = total, total.derivative()
        derivative = slope
        for weight in Q[1:]:
            raised, derivative = raised + derivative * weight, derivative.derivative()
        total = raised.left_shift(1) - total * minus_mean - slope * minus_V + coefficient
    return [c * unit**k / common for k, c in enumerate(total.coeffs())]


def _neighbours(frame: Frame, n: Scalar) -> list[Scalar]:
    """The coefficients of p_(n+1), p_n, p_(n-1), ... in y p_n: the operator at t^n."""
    (minus_mean, minus_V), Q = frame.equation("p", frame.field.zero)
    weights, falling = [], frame.field.one
    for j, weight in enumerate([*Q, *[frame.field.zero] * (3 - len(Q))]):
        weights.append(weight * falling)
        falling = falling * (n - j)
    up, stay, down, *lower = weights
    return [up, stay - minus_mean, down - minus_V * n, *lower]


def shifts(coefficients: Sequence[Scalar], weights: Weights, k: Scalar) -> dict[int, Scalar]:
    """The c_j with q(y) e_k = sum of c_j e_(k+j), for a k that may be symbolic.

    `coefficients` are those of q, and `weights(n)` those of e_(n+1), e_n, e_(n-1), ... in y e_n.
    """
    total: dict[int, Scalar] = {}
    for coefficient in reversed(coefficients):
        moved: dict[int, Scalar] = defaultdict(int, {0: coefficient})
        for j, value in total.items():
            for place, weight in enumerate(weights(k + j)):
                moved[j + 1 - place] = value * weight + moved[j + 1 - place]
        total = {j: value for j, value in moved.items() if value}
    return total


def p_coefficients(
    family: NaturalFamily, expression: Expr, y: Expr, mu: Expr
) -> list[Expr] | dict[Expr, Expr]:
    """The c_k with expression = sum of c_k p_k(y; mu); by degree, if a degree is symbolic."""
    if y in family.free_symbols | mu.free_symbols:
        raise SymnefError(f"the variable {y} also occurs in the mean or in a parameter")
    degrees = [x.degree for x in expression.atoms(p, p_hat) if y in x.free_symbols]
    found = split(multiplied_out(expression, y), y, [*family.variance_coefficients, mu, *degrees])
    if found is None or not all(_is_in_basis(x, family, y, mu) for x in found[1] if x):
        raise SymnefError(
            f"{expression} is not a polynomial in {y} of a known degree, nor such a polynomial "
            "times one p_k of this basis; give each degree a value"
        )
    field, parts = found
    frame = Frame.over(field, family.variance_coefficients, mu)
    plain = [released(in_factors(field, c)) for c in in_basis(frame, parts.pop((), []))]
    if not parts:
        return plain or [S.Zero]
    # What shares a factor is added up on FLINT, so that a term that cancels is left out.
    groups: dict[tuple[Expr, Expr], Scalar] = defaultdict(int)
    for ((polynomial, _),), q in parts.items():
        k = cast(Expr, polynomial.args[1])
        scale = inverse_norm(family, k, mu) if isinstance(polynomial, p_hat) else S.One
        require_room(frame.rows("p"), len(q), 12 * len(q), "degree")
        for j, c in sorted(shifts(q, partial(_neighbours, frame), field.convert(k)).items()):
            key = k + j, from_degree_0(scale, k)
            groups[key] = c + groups[key]
    total: dict[Expr, Expr] = {S(j): c for j, c in enumerate(plain) if c != 0}
    for (degree, scale), c in groups.items():
        if c:
            term = product([in_factors(field, c), scale])
            total[degree] = total[degree] + term if degree in total else term
    return total


def _is_in_basis(powers: Powers, family: NaturalFamily, y: Expr, mu: Expr) -> bool:
    (x, count), *others = powers
    if others or count > 1 or not isinstance(x, p | p_hat) or x.degree.has(y):
        return False
    return x.args[0] == family and x.args[2] == y and bool(is_zero(x.args[3] - mu))
