"""A sympy polynomial with numbers for coefficients, on balls."""

from functools import reduce
from operator import add, mul

from flint import acb_poly, arb, ctx
from sympy import Add, Expr, Mul, Poly

from symnef.exact.ball_table import NAN, complex_ball
from symnef.exact.fields import Field
from symnef.exact.operands import operands, symbols_of
from symnef.exact.precision import working_bits

# What Horner's rule may cancel, for each degree.
BITS_PER_DEGREE = 4


def ball_polynomial(polynomial: Expr) -> acb_poly:
    """A polynomial in one symbol, which need not be multiplied out, at the working precision."""
    if polynomial.is_number:
        return acb_poly([complex_ball(polynomial)])
    if isinstance(polynomial, Add | Mul):
        return reduce(add if polynomial.is_Add else mul, map(ball_polynomial, operands(polynomial)))
    base, count = polynomial.as_base_exp()
    if base.is_Symbol:
        return acb_poly([0] * int(count) + [1])
    return (
        ball_polynomial(base) ** int(count) if count.is_Integer and count != 1 else acb_poly([NAN])
    )


def around_roots(polynomial: Expr) -> list[arb] | None:
    """Balls as narrow as the working precision that hold every real root but 0.

    None unless the polynomial is shown to be real.

    >>> from sympy import pi, sqrt
    >>> from sympy.abc import x
    >>> [ball.str(5, radius=False) for ball in around_roots(x * (x - pi) ** 2 * (x**2 + 1))]
    ['3.1416']
    >>> [ball.str(5, radius=False) for ball in around_roots(((x - sqrt(2)) ** 2).expand())]
    ['1.4142']
    """
    if not all(c.is_finite() and c.imag.is_zero() for c in ball_polynomial(polynomial).coeffs()):
        return None
    field, found, tolerance = Field([polynomial]), [], arb(2) ** -ctx.prec
    if polynomial.is_number or not (value := field.convert(polynomial)):
        return []
    for piece, _ in value.numerator.factor_squarefree()[1]:
        factor = field.express(field.element(piece / piece.term_content()))
        with working_bits(2 * (ctx.prec + BITS_PER_DEGREE * int(piece.total_degree()))):
            balls = ball_polynomial(factor)
            if 0 in balls[balls.degree()] or not all(c.is_finite() for c in balls.coeffs()):
                return None
            try:
                roots = balls.roots(tolerance, ctx.prec) if balls.degree() else []
            except ValueError:  # they could not be told apart
                roots = None
        if roots is not None:
            found += [root.real for root in roots if 0 in root.imag]
        elif (simple := _around_repeated_roots(factor)) is not None:
            found += simple
        else:
            return None
    return found


def _around_repeated_roots(polynomial: Expr) -> list[arb] | None:
    """FLINT takes sqrt(2) for a symbol, and so misses the square in x^2 - 2 sqrt(2) x + 2."""
    whole = Poly(polynomial, *symbols_of(polynomial), extension=True)
    if not whole.domain.is_AlgebraicField or (part := whole.sqf_part()).degree() == whole.degree():
        return None
    return around_roots(part.as_expr())
