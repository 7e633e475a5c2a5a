from decimal import Decimal
from itertools import product

import mpmath
import pytest
import sympy
from flint import acb, arb
from sympy import CRootOf, Float, Function, I, Rational, Symbol, log, loggamma, pi, sin, sqrt

from symnef import SymnefError
from symnef.exact.ball_fields import BallField, strict_float
from symnef.exact.ball_table import FUNCTIONS, complex_ball
from symnef.exact.balls import decimal, enclose
from symnef.exact.inputs import exact
from symnef.exact.precision import working_bits

x = Symbol("x")
# Inside and beyond each real cut, on the imaginary cuts, and off them all.
POINTS = [Rational(n, 7) for n in (2, 17, -3, -16)] + [12 * I / 7, -12 * I / 7, (5 * I - 9) / 7]
SECOND = {sympy.atan2, sympy.Max, sympy.Min, sympy.Mod, sympy.binomial, sympy.beta}
SECOND |= {sympy.rf, sympy.ff}
ORDERED = {sympy.besselj, sympy.besseli, sympy.bessely, sympy.besselk, sympy.polylog}
ORDERED |= {sympy.uppergamma, sympy.lowergamma, sympy.expint, sympy.polygamma}


def calls(function):
    if function is sympy.hyper:
        return [([Rational(1, 3)], [Rational(5, 2), 2], z) for z in POINTS]
    if function in ORDERED:
        return [*product([sympy.S(3), Rational(4, 3)], POINTS)]
    paired = [(z, Rational(5, 3)) for z in POINTS]
    optional = {sympy.zeta: paired, sympy.harmonic: paired, sympy.LambertW: [(POINTS[2], -1)]}
    return paired if function in SECOND else [(z,) for z in POINTS] + optional.get(function, [])


@pytest.mark.parametrize("function", FUNCTIONS, ids=str)
def test_each_function_has_sympys_branch(function):
    compared = 0
    for args in calls(function):
        try:
            number = function(*args, evaluate=False)
        except (TypeError, ValueError):  # defined for real numbers only
            continue
        with working_bits(100):
            ball = complex_ball(number)
        if ball.is_finite():
            real = function is sympy.erfcinv  # which sympy has no digits for
            expected = sympy.erfinv(1 - args[0]) if real else function(*args)
            assert complex(ball) == pytest.approx(complex(expected.evalf(20)), rel=1e-13), number
            compared += 1
    assert compared


@pytest.mark.parametrize("function", [f for f in FUNCTIONS if FUNCTIONS[f].is_analytic], ids=str)
def test_a_function_is_continuous_where_it_is_called_analytic(function):
    rule, shift = FUNCTIONS[function], acb(1e-9, 1e-9)
    for args in calls(function):
        balls = [complex_ball(sympy.S(a)) for a in args]
        place = -1 if function in ORDERED else 0

        def at(change, analytic, balls=balls, place=place):
            moved = [*balls]
            moved[place] += change
            return rule(*moved, analytic=analytic)

        if at(shift * arb(0, 1), True).is_finite():
            assert abs(at(shift, False) - at(-shift, False)) < 1e-3, args


def test_real_values_of_special_functions_are_real():
    half, third = Rational(1, 2), Rational(1, 3)
    numbers = [sympy.zeta(3), sympy.erfc(2), sympy.asinh(2), sympy.acosh(2), sympy.asin(third)]
    numbers += [sympy.besselk(third, 2), sympy.polygamma(2, third), loggamma(third), 3**third]
    numbers += [sympy.LambertW(1), sympy.Ei(half), sympy.atanh(third), sympy.acos(-third)]
    numbers += [sympy.besselj(0, 1), sympy.uppergamma(third, 2), sympy.polylog(3, third)]
    for number in numbers:
        assert decimal(lambda number=number: enclose(number), 30) == str(number.evalf(30))


def test_digits_that_sympys_evalf_loses():
    N = 10**60
    with mpmath.workdps(200):
        expected = float(N * mpmath.loggamma(1 + mpmath.mpf(1) / N))
    number = N * loggamma(1 + Rational(1, N))
    assert float(strict_float(number, 60)) == pytest.approx(expected, rel=1e-15)
    assert float(strict_float(number * x + 1, 60).coeff(x)) == pytest.approx(expected, rel=1e-15)
    with working_bits(400):
        assert float(BallField().convert(number).real) == pytest.approx(expected, rel=1e-15)


def test_what_is_not_enclosed_has_no_digits():
    zero = log(6) - log(2) - log(3)
    for number in (sympy.mathieuc(1, 2, 3), sympy.Integral(x**x, (x, 0, 1)), sin(1 / zero)):
        assert not BallField().convert(number).is_finite()
        assert strict_float(number + pi, 53) is None
    assert not enclose(sqrt(2) + I).is_finite()
    assert not complex_ball(Function("g")(1)).is_finite()


def test_complex_roots_keep_sympys_order():
    for root in (CRootOf(x**3 - x - 1, n) for n in range(3)):
        assert complex(complex_ball(root)) == pytest.approx(complex(root.evalf()))


@pytest.mark.parametrize("text", ["1e-400", "-2.5e400", "1.2345678901234e-320", "7e-5000"])
def test_a_float_outside_the_range_of_a_double(text):
    assert exact(Float(text, precision=53) * x) == Rational(*Decimal(text).as_integer_ratio()) * x


def test_the_ends_of_the_range_of_floats():
    assert exact(5e-324) == Rational(5, 10**324)
    with pytest.raises(SymnefError, match="exponent of a float"):
        exact(Float(10) ** 10**12)
