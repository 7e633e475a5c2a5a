"""sympy alone would build integers of a billion digits for each of these."""

from math import prod

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational, Symbol, primerange

from symnef import Gamma, SymnefError, exact_value, verify
from symnef.exact.powers import power, small_factors
from symnef.functions import f

LONG = 0.123456789


@given(st.fractions(-50, 50, max_denominator=50).filter(bool), st.integers(-(10**10), 10**10))
def test_the_value_is_the_principal_power(base, top):
    x = Symbol("x")
    found = power(Rational(base) * x, Rational(top, 10**9 + 7)).subs(x, 1).evalf()
    assert complex(found) == pytest.approx(complex(base) ** (top / (10**9 + 7)))


def test_long_decimals_as_shapes_and_exponents():
    assert float(f(-11 / Rational(str(LONG)), LONG)) == pytest.approx(12 ** (-1 / LONG))
    assert float(exact_value("x", subs={"x": f"z^{LONG}", "z": 12})) == pytest.approx(12**LONG)
    assert float(Gamma(LONG).p_generating_function(11, 0, LONG)) == pytest.approx(12**-LONG)
    assert verify("full-norm", ["gamma", "sech"], subs={"alpha": 2.718281828, "mu": 1.3})


def test_a_huge_power_is_refused():
    with pytest.raises(SymnefError, match="too large"):
        f(0.5, 1e-12)


@pytest.mark.parametrize(
    "factors",
    [
        [(2, 3000), (3, 1), (1048573, 2)],
        [(5, 7), (2**2203 - 1, 6)],
        [(7, 1), (2**521 - 1, 10)],
        [(1021, 1), (1048583 * (2**2203 - 1), 1)],
        [(p, 1 + p % 3) for p in primerange(2**19, 2**19 + 9000)],
    ],
)
def test_small_factors_of_a_long_number(factors):
    assert small_factors(prod(p**n for p, n in factors)) == factors


@pytest.mark.parametrize("v", [2, 3, 4, 5])
def test_a_root_of_a_fraction_past_the_range_of_floats(v):
    t = Rational(27598993, 10**323)
    assert abs((f(t, v).evalf(700) ** -v - (1 - v * t)) / t) < 1e-300


@pytest.mark.parametrize("sign", [1, -1])
def test_a_root_at_which_sympy_overflows_is_the_principal_one(sign):
    top, bottom = sign * (10**323 - 4 * 27598993), 10**323
    with mpmath.workdps(700):
        parts = power(Rational(top, bottom), Rational(-1, 4)).evalf(700).as_real_imag()
        found = mpmath.mpc(*map(str, parts))
        assert abs(found - mpmath.power(mpmath.mpf(top) / bottom, -0.25)) < mpmath.mpf("1e-600")
        assert abs(found - mpmath.power(sign, -0.25)) > mpmath.mpf("1e-320")
