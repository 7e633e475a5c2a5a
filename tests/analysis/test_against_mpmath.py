"""The values of infinite sums and integrals, against mpmath's own summation and quadrature."""

import mpmath as mp
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from symnef import exact_value

oo = mp.inf

# In each, a and b are in (1/2, 3), t is in (-1/2, 1/2) and is not 0, and n is 0, 1, 2 or 3.
SUMS = {
    "(k - b)^n*a^k/k!": (2, lambda k, a, b, t, n: (k - b) ** n * a**k / mp.factorial(k)),
    "k^n*t^k/(k + 2)!": (0, lambda k, a, b, t, n: k**n * t**k / mp.factorial(k + 2)),
    "k^n*rf(a, k)*t^k/k!": (1, lambda k, a, b, t, n: k**n * mp.rf(a, k) * t**k / mp.factorial(k)),
    "(k + b)*binomial(a, k)*t^k": (0, lambda k, a, b, t, n: (k + b) * mp.binomial(a, k) * t**k),
    "k^n*(t^k + (t/2)^k)": (-2, lambda k, a, b, t, n: k**n * (t**k + (t / 2) ** k)),
    "laguerre(k, a, b)*t^k": (0, lambda k, a, b, t, n: _laguerre(k, a, b) * t**k),
    "legendre(k, t)*t^k": (1, lambda k, a, b, t, n: mp.legendre(k, t) * t**k),
    "fibonacci(k)*t^k": (3, lambda k, a, b, t, n: mp.fib(k) * t**k),
    "t^k/k": (1, lambda k, a, b, t, n: t**k / k),
    "t^k/(2k + 1)": (0, lambda k, a, b, t, n: t**k / (2 * k + 1)),
    "t^k/(2k + 1)!": (0, lambda k, a, b, t, n: t**k / mp.factorial(2 * k + 1)),
    "t^k/(2k)!": (0, lambda k, a, b, t, n: t**k / mp.factorial(2 * k)),
}
INTEGRALS = {
    "x^n*exp(-a*x^2 + t*x + b), x, -oo, oo": (
        lambda x, a, b, t, n: x**n * mp.exp(-a * x**2 + t * x + b),
        lambda a, b, t: [-oo, 0, oo],
    ),
    "x^n*(x - t)^a*exp(-b*(x - t)^2), x, t, oo": (
        lambda x, a, b, t, n: x**n * abs(x - t) ** a * mp.exp(-b * (x - t) ** 2),
        lambda a, b, t: [t, 1, oo],
    ),
    "x^n*(2x - 2t)^a*3^(-b*x), x, t, oo": (
        lambda x, a, b, t, n: x**n * abs(2 * x - 2 * t) ** a * 3 ** (-b * x),
        lambda a, b, t: [t, 1, oo],
    ),
    "x^n*exp(b*x), x, t, -oo": (
        lambda x, a, b, t, n: -(x**n) * mp.exp(b * x),
        lambda a, b, t: [-oo, t],
    ),
    "x^n*exp(t*x)/cosh(b - (a + 1)*x), x, -oo, oo": (
        lambda x, a, b, t, n: x**n * mp.exp(t * x) / mp.cosh(b - (a + 1) * x),
        lambda a, b, t: [-oo, -4, 0, 1, 2, 4, oo],
    ),
    "(x + 1)^n*(x - t)^a*sqrt(b - x), x, t, b": (
        lambda x, a, b, t, n: (x + 1) ** n * abs(x - t) ** a * mp.sqrt(abs(b - x)),
        lambda a, b, t: [t, b],
    ),
    "(x + 1)^n*((x - t)*(b - x))^a, x, b, t": (
        lambda x, a, b, t, n: (x + 1) ** n * abs((x - t) * (b - x)) ** a,
        lambda a, b, t: [b, t],
    ),
    "(x + x^2)*x^(a - 2 + 1/2)*(2 - x)^b, x, 2, 0": (
        lambda x, a, b, t, n: (1 + x) * x ** (a - 0.5) * (2 - x) ** b,
        lambda a, b, t: [2, 0],
    ),
    "(x - a)*(x^2 + 1)^n, x, b, t": (
        lambda x, a, b, t, n: (x - a) * (x**2 + 1) ** n,
        lambda a, b, t: [b, t],
    ),
}

sizes = st.integers(4, 17).map(lambda n: sympy.Rational(n, 6))
small = st.integers(-4, 4).filter(bool).map(lambda n: sympy.Rational(n, 9))
points = st.fixed_dictionaries({"a": sizes, "b": sizes, "t": small, "n": st.integers(0, 3)})


def _laguerre(k, a, x):
    with mp.workdps(80):
        return mp.fsum(
            mp.binomial(k + a, k - j) * (-x) ** j / mp.factorial(j) for j in range(k + 1)
        )


def _value(text, point):
    used = {name: x for name, x in point.items() if sympy.Symbol(name) in _symbols(text)}
    return float(exact_value(text, subs=used))


def _symbols(text):
    letters = "".join(c if c.isalpha() else " " for c in text).split()
    return set(sympy.symbols(letters))


def _numbers(point):
    return [mp.mpf(point[name].p) / point[name].q for name in "abt"]


@pytest.mark.parametrize("summand", SUMS)
@settings(max_examples=2)
@given(points)
def test_a_sum_is_the_limit_of_its_partial_sums(summand, point):
    low, term = SUMS[summand]
    count = 50 if "laguerre" in summand else 120
    expected = mp.fsum(term(k, *_numbers(point), point["n"]) for k in range(low, count))
    found = _value(f"sum({summand}, k, {low}, oo)", point)
    assert found == pytest.approx(float(expected), rel=1e-9, abs=1e-11)


@pytest.mark.parametrize("arguments", INTEGRALS)
@settings(max_examples=2)
@given(points)
def test_an_integral_is_that_of_quadrature(arguments, point):
    integrand, path = INTEGRALS[arguments]
    numbers = _numbers(point)
    expected = mp.quad(lambda x: integrand(x, *numbers, point["n"]), path(*numbers))
    found = _value(f"integrate({arguments})", point)
    assert found == pytest.approx(float(expected), rel=1e-8, abs=1e-10)


@pytest.mark.parametrize("a", [-2, 3])
@pytest.mark.parametrize(
    ("arguments", "integrand", "path"),
    [
        ("sqrt(a^2 - x^2), x, -a, a", lambda x, a: mp.sqrt(a * a - x * x), lambda a: [-a, a]),
        ("(x + 1)*(x^2)^(1/3), x, 0, a", lambda x, a: (x + 1) * mp.cbrt(x * x), lambda a: [0, a]),
        (
            "x*exp(x)/cosh(a*x + 1), x, -oo, oo",
            lambda x, a: x * mp.exp(x) / mp.cosh(a * x + 1),
            lambda a: [-oo, -1, 0, 1, oo],
        ),
        ("sqrt((a*exp(-x))^2), x, 0, oo", lambda x, a: abs(a) * mp.exp(-x), lambda a: [0, oo]),
    ],
)
def test_one_formula_holds_for_both_signs(arguments, integrand, path, a):
    found = exact_value(f"integrate({arguments})")
    (symbol,) = found.free_symbols
    expected = mp.quad(lambda x: integrand(x, a), path(a))
    assert float(found.subs(symbol, a)) == pytest.approx(float(expected), rel=1e-8)


def test_the_sech_density_of_any_shape():
    def density(y):
        return abs(mp.gamma((2.5 + 1j * y) / 2)) ** 2 * mp.exp(y * mp.atan(0.4))

    path = [-oo, -5, 0, 5, 20, oo]
    expected = mp.quad(lambda y: y**3 * mp.exp(y / 4) * density(y), path) / mp.quad(density, path)
    text = "integrate(y^3*exp(y/4)*density(y), y, -oo, oo)"
    found = exact_value(text, "sech", subs={"r": "5/2", "mu": 1})
    assert float(found) == pytest.approx(float(expected), rel=1e-8)
