"""`lambdify` on arrays, where doubles with an error bound do the work, against mpmath."""

import operator
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import cos, exp, lambdify, sin, symbols

from symnef import Gamma, Gaussian, Poisson, SymnefError
from symnef.functions import f, numeric
from symnef.functions.float_balls import FloatBalls

k, t, v, y, mu, alpha = symbols("k t v y mu alpha")


def assert_ten_digits(found, definition, *arrays):
    points = zip(*(x.ravel().tolist() for x in np.broadcast_arrays(*arrays)), strict=True)
    with mpmath.workdps(40):
        expected = [complex(definition(*(mpmath.mpf(repr(x)) for x in point))) for point in points]
    assert found.ravel().tolist() == pytest.approx(expected, rel=5e-11, abs=0)


def hermite_hat(n, x):
    return mpmath.hermite(n, x / mpmath.sqrt(2)) / mpmath.sqrt(2**n * mpmath.factorial(n))


def laguerre_hat(n, x, mean, shape):
    size = mpmath.sqrt(mpmath.binomial(n + shape - 1, n))
    return (-1) ** n * mpmath.laguerre(n, shape - 1, shape * x / mean) / size


def overlap(x, shape):
    if shape > 0 and shape * x >= 1:
        return mpmath.inf
    return (1 - shape * x) ** (-1 / shape) if shape else mpmath.exp(x)


@pytest.fixture
def singles(monkeypatch):
    """The entries that were found one by one."""
    found, original = [], numeric.strict_float
    monkeypatch.setattr(numeric, "strict_float", lambda *a: found.append(a) or original(*a))
    return found


@pytest.mark.parametrize("degree", [20, 180])
def test_a_polynomial_next_to_its_roots_too(degree, singles):
    roots = np.polynomial.hermite_e.hermeroots([0] * degree + [1])[degree // 2 :][:5]
    points = np.concatenate([np.linspace(-8, 8, 200), roots, roots + 1e-7])
    values = lambdify((k, y), Gaussian(1).p_hat(k, y, 0))(degree, points)
    assert_ten_digits(values, hermite_hat, degree, points)
    assert len(singles) < 12


@pytest.mark.parametrize(
    ("inner", "value"),
    [
        (exp(y / 4), lambda x: mpmath.exp(x / 4)),
        (3 * sin(y) - cos(y), lambda x: 3 * mpmath.sin(x) - mpmath.cos(x)),
        (abs(y - 1), lambda x: abs(x - 1)),
        (1 / (y - 10**6), lambda x: 1 / (x - 10**6)),  # which magnifies the error of a double
    ],
    ids=["exp", "sin", "abs", "pole"],
)
def test_a_polynomial_of_a_function(inner, value, singles):
    points = np.concatenate([np.linspace(-8, 8, 200), 10**6 + np.linspace(0.3, 0.4, 3)])
    points = points[:200] if inner.has(exp) else points
    values = lambdify((k, y), Gaussian(1).p_hat(k, inner, 0))(30, points)
    assert_ten_digits(values, lambda x: hermite_hat(30, value(x)), points)
    assert len(singles) < 12


def test_f_at_a_base_whose_exact_root_sympy_cannot_take():
    assert lambdify((t, v), f(t, v), "math")(2.7598993e-316, 4) == 1


def test_a_grid_of_degrees_points_and_means(singles):
    grid = np.ix_([2, 20], np.linspace(0.1, 30, 50), [0.7, 3.1], [2.5])
    values = lambdify((k, y, mu, alpha), Gamma(alpha).p_hat(k, y, mu))(*grid)
    assert values.shape == (2, 50, 2, 1)
    assert_ten_digits(values, laguerre_hat, *grid)
    assert len(singles) < 16


def test_f_on_both_sides_of_its_pole(singles):
    grid = np.ix_(np.linspace(-3, 5, 17), [-0.5, -1e-9, 0, 1e-7, 0.3, 1])
    assert_ten_digits(lambdify((t, v), f(t, v))(*grid), overlap, *grid)
    assert len(singles) < 8
    points = 1 - np.logspace(-15, -1, 15)
    assert_ten_digits(lambdify(t, f(t, 1))(points), overlap, points, 1)
    slopes = lambdify(t, f(t, 0.5).diff(t))(grid[0])
    assert_ten_digits(slopes, lambda x: overlap(x, 0.5) ** 1.5, grid[0])


def test_entries_that_are_zero_complex_or_not_finite():
    points = np.array([*range(-2, 8), np.nan, np.inf])
    falling = lambdify((k, y), Poisson().tau(k, y, 1))(5, points)
    np.testing.assert_allclose(falling, [-720, -120, 0, 0, 0, 0, 0, 120, 720, 2520, np.nan, np.nan])
    points = np.arange(-8, 4)
    assert_ten_digits(lambdify((t, v), f(t, v))(points, -0.4), overlap, points, -0.4)


def test_one_bad_parameter_is_refused():
    function = lambdify((k, y, alpha), Gamma(alpha).p(k, y, 1))
    with pytest.raises(SymnefError, match="alpha must be positive"):
        function(2, np.arange(10), np.array([[1], [-1]]))


@settings(max_examples=60)
@given(
    st.sampled_from([operator.add, operator.sub, operator.mul, operator.truediv]),
    st.lists(st.floats(-1e200, 1e200), min_size=2, max_size=2),
    st.sampled_from([0, 1e-17, 1e-3, 0.24, 2]),
)
def test_a_ball_holds_the_result_at_the_ends_of_its_operands(operation, middles, width):
    with np.errstate(all="ignore"):
        balls = [FloatBalls(np, np.float64(x), np.float64(abs(x) * width)) for x in middles]
        result = operation(*balls)
    if np.isfinite([result.middle, result.radius]).all():
        first, second = (
            [Fraction(x.middle) + s * Fraction(x.radius) for s in (-1, 1)] for x in balls
        )
        error = max(abs(operation(a, b) - Fraction(result.middle)) for a in first for b in second)
        assert error <= Fraction(result.radius) * Fraction(1001, 1000)
