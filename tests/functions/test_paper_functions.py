import pickle
import subprocess
import sys
from fractions import Fraction
from itertools import product
from math import prod

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import Piecewise, Product, Rational, RisingFactorial, Sum, exp, factorial, lambdify, oo
from sympy.abc import k, l, t, v

import symnef
from symnef import SymnefError, functions
from symnef.functions import a, a_hat, c, f, f_truncated

fractions = st.fractions(-3, 3, max_denominator=7)


@given(st.integers(0, 12), fractions)
def test_the_constants_are_their_products(count, value):
    expected = prod((1 + j * value for j in range(count)), start=Fraction(1))
    assert a_hat(count, value) == a_hat(count, v).subs(v, value) == expected
    assert a(k, v).subs({k: count, v: value}) == expected * factorial(count)


@pytest.mark.parametrize("rule", [Product, RisingFactorial, sympy.gamma])
def test_a_rewritten_constant_keeps_its_value(rule):
    rewritten = a(k, Rational(2, 3)).rewrite(rule)
    assert not rewritten.has(a)
    assert rewritten.subs(k, 3).doit().simplify() == 6 * Rational(5, 3) * Rational(7, 3)


def test_c_is_the_sum_over_compositions():
    for total, parts in product(range(7), range(-1, 6)):
        tuples = product(range(1, total + 1), repeat=parts) if parts >= 0 else ()
        assert c(total, parts) == sum(Fraction(1, prod(x)) for x in tuples if sum(x) == total)
    assert c(k, k + 1) == 0


@pytest.mark.parametrize(
    ("point", "shape", "value"),
    [
        (1, -1, 2),
        (-5, -1, -4),
        (6, Rational(-1, 2), 16),
        (0.75, 1, 4),
        (1, 1, oo),
        (3, 0.5, oo),
        (sympy.pi, Rational(1, 3), oo),
        (-3, 1, Rational(1, 4)),
        (2, 0, exp(2)),
    ],
)
def test_f_in_each_case_and_in_any_order(point, shape, value):
    assert f(point, shape) == value
    assert f(t, v).subs(t, point).subs(v, shape) == f(t, v).subs(v, shape).subs(t, point) == value
    assert float(f(t, v).rewrite(Piecewise).subs({t: point, v: shape})) == float(value)
    assert lambdify((t, v), f(t, v))(float(point), float(shape)) == pytest.approx(float(value))


def test_series_of_f():
    expected = 1 + t + (1 + v) * t**2 / 2 + (1 + v) * (1 + 2 * v) * t**3 / 6
    assert (f(t, v).series(t, 0, 4).removeO() - expected).expand() == 0
    assert (f_truncated(3, t, v) - expected).expand() == 0
    assert (f_truncated(k, t, v).rewrite(Sum).subs(k, 3).doit() - expected).expand() == 0
    assert f(sympy.sin(t), 1).series(t, 0, 5) == (1 / (1 - sympy.sin(t))).series(t, 0, 5)
    assert f(t, v).series(v, 0, 2).removeO() == exp(t) + v * t**2 * exp(t) / 2
    assert f_truncated(oo, t, v) == f(t, v)
    assert sympy.limit(f(t, v), v, 0) == exp(t)
    assert sympy.limit(f(t, 1), t, oo) == oo


@pytest.mark.parametrize("symbol", [t, v])
def test_derivatives_of_f(symbol):
    at = {t: Rational(1, 3), v: Rational(1, 2)}
    expected = ((1 - v * t) ** (-1 / v)).diff(symbol, 2).subs(at)
    assert (f(t, v).diff(symbol, 2).subs(at) - expected).expand() == 0


def test_an_alternating_truncation_keeps_its_digits():
    value = f_truncated(3000, -200 * sympy.pi, 0).evalf(30)
    assert abs(value / exp(-200 * sympy.pi).evalf(40) - 1) < 1e-29


@pytest.mark.parametrize(
    ("node", "tex"),
    [
        (a(k, v), r"a_{k}\left(v\right)"),
        (a_hat(k, v) ** 2, r"\widehat{a}_{k}\left(v\right)^{2}"),
        (f(t, v), r"f\left(t; v\right)"),
        (f_truncated(k, t, v), r"f^{\leq k}\left(t; v\right)"),
        (c(k, l), r"c\left(k, l\right)"),
        (c(6, 3, evaluate=False), r"c\left(6, 3\right)"),
    ],
)
def test_printing_and_pickling(node, tex):
    assert sympy.latex(node) == tex
    assert pickle.loads(pickle.dumps(node)) == node
    assert eval(sympy.srepr(node), vars(sympy) | vars(functions)) == node.doit()


def test_lambdify_with_symbols_named_like_the_functions():
    first, second = sympy.symbols("a c")
    expression = a(first, second) + c(first, 2)
    assert list(lambdify((first, second), expression)(np.array([2, 3]), 1)) == [5, 37]
    assert lambdify((first, second), expression, "math")(3, 1) == 37
    assert lambdify((first, second), expression, "sympy")(2, v) == 2 * v + 3
    with mpmath.workdps(50):
        value = lambdify(t, f(t, 2), "mpmath")(mpmath.mpf(1) / 3)
        assert abs(value - mpmath.sqrt(3)) < 1e-48


@pytest.mark.parametrize("call", [lambda: a(0.5, v), lambda: c(3, "2"), lambda: a(10**9, 1)])
def test_bad_arguments_are_refused(call):
    with pytest.raises(SymnefError):
        call()


def test_no_name_of_sympy_is_hidden():
    assert not set(symnef.__all__) & set(sympy.__all__)


def test_sympy_stats_is_not_imported():
    code = "import sys, symnef.functions; symnef.Poisson().moment(2, 1); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "symnef.families.unevaluated" in modules
    assert "sympy.stats" not in modules
