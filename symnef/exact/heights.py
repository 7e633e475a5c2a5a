"""Numbers that are 0 because they are smaller than any other number of their kind can be.

An algebraic number of degree at most D and Weil height at most h bits is 0 or at least 2^(-D h)
in size (Liouville). A sum of logarithms, or of angles, is 0 if its exponential is 1.
"""

from collections.abc import Hashable
from math import inf, lcm, prod

from flint import arb, fmpq_mpoly
from sympy import Add, Expr, Mul, Pow, Rational, atan, cos, log, pi, sin, tan

from symnef.exact.balls import MAX_EXTRA_BITS, START_BITS, enclose
from symnef.exact.fields import Field
from symnef.exact.operands import operands, rational_factor
from symnef.exact.precision import working_bits
from symnef.exact.to_sympy import from_terms


def _height(number: Expr, degrees: dict[Hashable, int]) -> float:
    """A bound in bits; infinite unless it is algebraic. Notes the degree that each part adds."""
    if isinstance(number, Rational):
        return max(abs(number.p), number.q).bit_length()
    if isinstance(number, Add | Mul):
        return sum(
            _height(part, degrees) + int(isinstance(number, Add)) for part in operands(number)
        )
    if isinstance(number, Pow) and isinstance(number.exp, Rational):
        degrees[number.base, number.exp.q] = number.exp.q
        whole = abs(number.exp.p) // number.exp.q + 1
        return min(whole, MAX_EXTRA_BITS) * _height(number.base, degrees)
    if number.func in (sin, cos, tan) and (turn := number.args[0] / pi).is_Rational:
        degrees[turn.q] = 2 * turn.q  # all lie in the real part of the 4q-th cyclotomic field
        return 4
    return inf


def _polynomial_is_zero(field: Field, polynomial: fmpq_mpoly) -> bool:
    """The height of P(a, b, ...) is at most log(sum |coefficients|) + deg_a(P) h(a) + ...."""
    degrees: dict[Hashable, int] = {}
    whole = polynomial * lcm(*(int(c.q) for c in polynomial.coeffs()))
    pairs = zip(field.generators, whole.degrees(), strict=True)
    height = sum(int(degree) * _height(x, degrees) for x, degree in pairs if degree > 0)
    height += sum(abs(int(c.p)) for c in whole.coeffs()).bit_length()
    return _is_below(from_terms(whole.terms(), field.generators), height, degrees)


def _is_below(number: Expr, height: float, degrees: dict[Hashable, int]) -> bool:
    if (bits := height * min(prod(degrees.values()), MAX_EXTRA_BITS + 1)) > MAX_EXTRA_BITS:
        return False
    with working_bits(2 * int(bits) + START_BITS):
        return abs(enclose(number)) < arb(2) ** -int(bits + 1)


def _exponential_height(number: Expr, degrees: dict[Hashable, int]) -> float:
    """The same for exp(n number) - 1, or for exp(2 i n number) - 1, with a whole n > 0."""
    terms = [rational_factor(term) for term in Add.make_args(number)]
    kinds = {part.func for _, part in terms}
    if kinds != {log} and not kinds <= {atan, pi.func}:
        return inf
    degrees["i"], n = 2, lcm(*(c.q for c, _ in terms))
    if any(abs(c * n) > MAX_EXTRA_BITS for c, _ in terms) or n > MAX_EXTRA_BITS:
        return inf
    # exp(2 i atan(a)) is (1 + i a)/(1 - i a). The bits of 2 n also pay for the exponential's slope.
    parts = (
        int(abs(c * n)) * (2 * _height(operands(x)[0], degrees) + 2)
        for c, x in terms
        if operands(x)
    )
    return sum(parts) + n.bit_length() + 3


def is_too_small(number: Expr) -> bool:
    """Whether a real sympy number is shown to be 0 by its size.

    >>> from sympy import Rational
    >>> is_too_small(4 * atan(Rational(1, 5)) - atan(Rational(1, 239)) - pi / 4)
    True
    """
    for bound in (_height, _exponential_height):
        degrees: dict[Hashable, int] = {}
        if _is_below(number, bound(number, degrees), degrees):
            return True
    value = (field := Field([number])).convert(number)
    if field.is_rational or not value:
        return not value
    return _polynomial_is_zero(field, value.numerator)
