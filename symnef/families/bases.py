"""Polynomials in the basis p_0, p_1, ...

Write t^k for p_k, and D for d/dt. The equation Q G' = (y + P) G of a frame, with P = -mu - V s,
then says that multiplying by y is the operator t Q(D) - P(D). That holds for a V of any degree.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence

from flint import fmpq_poly
from sympy import Expr, S

from symnef.exact.polynomial_parts import split
from symnef.exact.polynomials import Scalar
from symnef.exact.products import in_factors
from symnef.families.frames import Frame, require_room
from symnef.families.natural_family import NaturalFamily
from symnef.families.squared_norms import released
from symnef.functions.exact_nodes import multiplied_out
from symnef.runtime.errors import SymnefError

Weight = Callable[[Scalar], Scalar]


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


def shifts(
    coefficients: Sequence[Scalar], up: Weight, stay: Weight, down: Weight, k: Scalar
) -> dict[int, Scalar]:
    """The c_j with q(y) e_k = sum of c_j e_(k+j), for a k that may be symbolic.

    `coefficients` are those of q, and y e_n = up(n) e_(n+1) + stay(n) e_n + down(n) e_(n-1).
    """
    total: dict[int, Scalar] = {}
    for coefficient in reversed(coefficients):
        moved: dict[int, Scalar] = defaultdict(int, {0: coefficient})
        for j, value in total.items():
            for step, weight in ((1, up), (0, stay), (-1, down)):
                moved[j + step] = value * weight(k + j) + moved[j + step]
        total = {j: value for j, value in moved.items() if value}
    return total


def p_coefficients(family: NaturalFamily, expression: Expr, y: Expr, mu: Expr) -> list[Expr]:
    """The c_k with expression = sum of c_k p_k(y; mu)."""
    if y in family.free_symbols | mu.free_symbols:
        raise SymnefError(f"the variable {y} also occurs in the mean or in a parameter")
    found = split(multiplied_out(expression, y), y, [*family.variance_coefficients, mu])
    if found is None or any(found[1]):
        raise SymnefError(
            f"{expression} is not a polynomial in {y} of a known degree; give each degree a value"
        )
    field, parts = found
    frame = Frame.over(field, family.variance_coefficients, mu)
    coefficients = in_basis(frame, parts.get((), []))
    return [released(in_factors(field, c)) for c in coefficients] or [S.Zero]
