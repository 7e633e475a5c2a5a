"""FLINT's results as sympy objects, built without asking sympy to simplify them again.

Every use of sympy's private constructors is in this file.
"""

from collections.abc import Iterable, Sequence
from functools import cmp_to_key
from typing import Any, cast

from flint import fmpq, fmpq_mpoly, fmpq_poly, fmpz, fmpz_poly
from sympy import QQ, ZZ, Add, Basic, Expr, Mul, Poly, Rational, S
from sympy.core.mul import _keep_coeff
from sympy.external.gmpy import GROUND_TYPES
from sympy.polys.polyclasses import DMP, DUP_Flint
from sympy.polys.polyutils import _sort_gens
from sympy.polys.rings import PolyElement

from symnef.exact import factoring
from symnef.exact.polynomials import Polynomial

Monomial = tuple[Sequence[int], int | fmpz | fmpq]

_canonical = cmp_to_key(Basic.compare)


def rational(value: int | fmpz | fmpq) -> Rational:
    """An int, fmpz or fmpq as a sympy number."""
    return Rational.from_coprime_ints(int(value.numerator), int(value.denominator))


def from_terms(terms: Iterable[Monomial], generators: Sequence[Expr]) -> Expr:
    """The sum of the terms (exponents, coefficient); exponents may be negative."""
    known: dict[tuple[int, int], Expr] = {}
    listed = []
    for exponents, coefficient in terms:
        keys = [key for key in enumerate(exponents) if key[1]]
        for place, exponent in keys:
            if (place, exponent) not in known:
                known[place, exponent] = generators[place] ** int(exponent)
        listed.append((rational(coefficient), keys))
    if not all(generator.is_Symbol for generator in generators):
        return Add(*(Mul(number, *(known[key] for key in keys)) for number, keys in listed))
    ordered = sorted(known, key=lambda key: _canonical(known[key]))
    rank = {key: n for n, key in enumerate(ordered)}
    constants, products = [], []
    for number, keys in listed:
        factors = [known[key] for key in sorted(keys, key=rank.__getitem__)]
        whole = Mul._from_args(factors if number is S.One else [number, *factors], True)
        (products if factors else constants).append(whole)
    return cast(Expr, Add._from_args(constants + sorted(products, key=_canonical), True))


def univariate(polynomial: fmpq_poly, variable: Expr) -> Expr:
    """A polynomial over the rationals as an expression in `variable`."""
    return from_terms((((n,), c) for n, c in enumerate(polynomial.coeffs()) if c), [variable])


def expanded(numerator: fmpq_mpoly, denominator: fmpq_mpoly, generators: Sequence[Expr]) -> Expr:
    """The quotient with its numerator multiplied out; a monomial divides each term."""
    if denominator.is_one():
        return from_terms(numerator.terms(), generators)
    if len(denominator) > 1:
        one = denominator.context().constant(1)
        return from_terms(numerator.terms(), generators) * factored(one, denominator, generators)
    shift = denominator.monomial(0)
    terms = (
        ([e - s for e, s in zip(exponents, shift, strict=True)], coefficient)
        for exponents, coefficient in numerator.terms()
    )
    return from_terms(terms, generators)


def factored(numerator: fmpq_mpoly, denominator: fmpq_mpoly, generators: Sequence[Expr]) -> Expr:
    """The quotient as a rational times powers of polynomials, irreducible unless long."""
    number, factors = fmpq(1), []
    for polynomial, sign in ((numerator, 1), (denominator, -1)):
        content, irreducibles = factoring.factors(polynomial)
        number *= content**sign
        factors += [from_terms(f.terms(), generators) ** (sign * n) for f, n in irreducibles]
    # An ordinary product would distribute the rational over a lone sum.
    return cast(Expr, _keep_coeff(rational(number), Mul(*factors))) if number else S.Zero


def as_poly(polynomial: Polynomial, generators: Sequence[Expr], variable: Expr) -> Poly:
    """A `Polynomial` as the `Poly` that sympy would build from its expression, domain included."""
    if isinstance(polynomial, fmpq_poly) and polynomial.denom() == 1:
        polynomial = polynomial.numer()
    if isinstance(polynomial, fmpz_poly | fmpq_poly):
        if GROUND_TYPES != "flint":
            return Poly([rational(c) for c in reversed(polynomial.coeffs())], variable)
        numbers = ZZ if isinstance(polynomial, fmpz_poly) else QQ
        return Poly.new(DUP_Flint.from_rep(polynomial, numbers), variable)
    quotients = [(c.numerator, c.denominator) for c in reversed(polynomial.coeffs())]
    places = {
        generators[place]: place
        for quotient in quotients
        for part in quotient
        for place, degree in enumerate(part.degrees())
        if degree > 0
    }
    if not places or not all(generator.is_Symbol for generator in places):
        return Poly([expanded(*quotient, generators) for quotient in quotients], variable)
    symbols = _sort_gens(places)
    order = [places[symbol] for symbol in symbols]
    scales = [_common_denominator(*quotient) for quotient in quotients]

    def element(ring: Any, part: fmpq_mpoly) -> PolyElement:
        number = ring.domain.dtype
        integral = ring.domain.is_ZZ
        return ring.dtype(
            {
                tuple(int(exponents[place]) for place in order): (
                    number(int(c.p)) if integral else number(int(c.p), int(c.q))
                )
                for exponents, c in part.terms()
            }
        )

    domain: Any
    if all(lower.is_one() for _, lower in quotients):
        domain = (ZZ if all(scale == 1 for scale in scales) else QQ).poly_ring(*symbols)
        elements = [element(domain.ring, upper) for upper, _ in quotients]
    else:
        domain = ZZ.frac_field(*symbols)
        elements = []
        for quotient, scale in zip(quotients, scales, strict=True):
            upper, lower = (element(domain.field.ring, part * scale) for part in quotient)
            sign = -1 if lower.LC < 0 else 1
            elements.append(domain.field.raw_new(upper * sign, lower * sign))
    return Poly.new(DMP(elements, domain, 0), variable)


def _common_denominator(*polynomials: fmpq_mpoly) -> fmpz:
    common = fmpz(1)
    for polynomial in polynomials:
        for coefficient in polynomial.coeffs():
            common = common.lcm(coefficient.q)
    return common
