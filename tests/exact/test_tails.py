import mpmath
import sympy
from flint import acb, arb
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational, Symbol, lambdify

from symnef.exact.ball_integrals import compiled, elementary
from symnef.exact.tails import remainder

t = Symbol("t", real=True)
UNARY = [
    *(sympy.sin, sympy.tanh, sympy.atan, sympy.Abs, sympy.sqrt, sympy.log, sympy.floor),
    lambda a: 1 / (1 + a**2),
    lambda a: sympy.exp(-sympy.Abs(a)),
    lambda a: sympy.cosh(t / 9) * a,
]
formulas = st.recursive(
    st.sampled_from([t, t - Rational(41, 2), 1 / t, t**2 / 7, sympy.exp(t / 5), Rational(-3, 2)]),
    lambda parts: (
        st.builds(lambda f, a: f(a), st.sampled_from(UNARY), parts)
        | st.builds(lambda f, a, b: f(a, b), st.sampled_from([sympy.Add, sympy.Mul]), parts, parts)
    ),
    max_leaves=5,
)


@given(formulas, st.sampled_from([4, 32]), st.sampled_from([1 / t**3, sympy.exp(-t)]))
def test_balls_and_bounds_hold_the_values(formula, T, weight):
    node = elementary(formula * weight)
    function, bound = compiled(node), remainder(node, T)
    for point in (T + 0.125, 1.3125 * T, 20.625 + T, 6.0625 * T):
        ball = function(acb(point), False)
        if ball.is_finite():
            with mpmath.workdps(150):
                value = lambdify(t, formula * weight, "mpmath")(mpmath.mpf(point))
                value = acb(*(arb(mpmath.nstr(x, 20)) for x in (value.real, value.imag)))
            assert ball.overlaps(value + abs(value) * acb(arb(0, 1e-14), arb(0, 1e-14)))
            assert not bound * T < abs(value) * point**2 * (1 - 1e-14)


def test_a_cut_or_a_kink_is_not_analytic():
    around = acb(arb(0, 0.5), arb(0, 2))
    for formula in (sympy.Abs(t), sympy.sqrt(t), sympy.atan(t), sympy.floor(t), sympy.sin(1 / t)):
        assert not compiled(elementary(formula))(around, True).is_finite()
