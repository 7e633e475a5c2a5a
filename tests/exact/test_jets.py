from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st
from sympy import Symbol

from symnef.exact.jets import Jet
from symnef.exact.to_sympy import rational


@given(st.integers(-9, 9), st.integers(-9, 9))
def test_the_slope_is_sympy_s_derivative(point, c):
    def formula(x):
        return (c - x * x * x + x * c) / (x * x + 1) - x

    x = Symbol("x")
    found = formula(Jet(fmpq(point), fmpq(1)))
    assert rational(found.slope) == formula(x).diff(x).subs(x, point)
