"""Zeros, poles, removable points and degenerate families, where a general formula fails."""

import mpmath
import pytest
from sympy import (
    E,
    Limit,
    PoleError,
    Product,
    Rational,
    RisingFactorial,
    Symbol,
    exp,
    factorial,
    gamma,
    lambdify,
    latex,
    limit,
    nan,
    oo,
    pi,
    symbols,
    sympify,
    zoo,
)

from symnef import NEF, Binomial, Gaussian, HyperbolicSecant, Morris, Poisson, SymnefError
from symnef.functions import a, a_hat, c, charlier, f, f_truncated, krawtchouk, meixner

k, m, t, v, x, y, mu, v0, v1, v2 = symbols("k m t v x y mu v0 v1 v2")
HALF = Rational(1, 2)
TAU = HyperbolicSecant(1).tau(k, x, 0)


@pytest.mark.parametrize("degree", [40, 40.0])
def test_a_float_after_the_degree(degree):
    node = Poisson().p_hat(k, y, 20)
    for found in (
        (2 * node).subs({k: degree, y: 20.3}) / 2,
        node.subs(k, degree).subs(y, 20.3),
        (2 * node).subs({k: degree, y: 20.3}, simultaneous=True) / 2,
    ):
        assert float(found) == pytest.approx(0.404305693879438, rel=1e-13)


def test_what_subs_holds_stays_exact():
    held = Gaussian(1).p(k, y, 20).subs(k, 40)
    assert held.diff(y).subs(y, 20.3) == 40 * Gaussian(1).p(39, 20.3, 20)
    assert held.diff(y).expand() == 40 * Gaussian(1).p(39, y, 20)
    assert Gaussian(1).expectation(held.diff(y), y, 21) == 40
    scaled = (x * held).subs(y, 6 * pi).subs(x, 0.5)
    assert float(scaled) == pytest.approx(float(Gaussian(1).p(40, 6 * pi, 20)) / 2, rel=1e-13)
    assert Gaussian(1).p(k, y, 10**8).subs(k, 2).subs(y, 1e8 + 0.5) == Rational(-3, 4)


@pytest.mark.parametrize(
    "call",
    [
        lambda: Binomial(2).p_hat(k, y, 1).subs(k, 9),
        lambda: krawtchouk(k, x, HALF, 3).subs(k, 9),
        lambda: (mu * charlier(k, x, mu)).subs(mu, 0),
    ],
)
def test_what_does_not_exist_is_not_held(call):
    with pytest.raises(SymnefError, match=r"norm 0|not defined"):
        call()


@pytest.mark.parametrize(
    ("expression", "symbol", "point", "degree", "value"),
    [
        (mu * charlier(k, x, mu), mu, 0, 1, -x),
        (TAU / x, x, 0, 3, -2),
        (x / TAU, x, 0, 1, 1),
        (TAU / TAU.subs(x, 2 * x), x, 0, 3, HALF),
        (1 / x - 1 / TAU, x, 0, 1, 0),
        (TAU.diff(x) / x, x, 0, 2, 2),
        ((m - 2) * krawtchouk(k, 3, 1, m), m, 2, 3, -3),
        (m * meixner(k, x, m, HALF), m, 0, 1, -x),
        (a_hat(k, v) / (1 + v), v, -1, 3, -1),
        (a_hat(k, v) / v, v, oo, 2, 1),
        (mu * Poisson().p_hat(k, 2, mu), mu, 0, 2, 2**HALF),
        (Poisson().p(k, y, 1) / y**2, y, oo, 2, 1),
        ((f_truncated(k, t, 1) - 1) / t, t, 0, 2, 1),
        ((charlier(k, x, 1) - 1) / x, x, 0, 1, -1),
        (Poisson().p(k - 1, y, mu) / y, y, 0, 0, 0),
    ],
    ids=str,
)
def test_a_limit_holds_at_each_degree(expression, symbol, point, degree, value):
    assert limit(expression, symbol, point).subs(k, degree).doit() == value


@pytest.mark.parametrize(
    "sequence",
    [a_hat(k, 1) / 2**k, a(k, 2) ** (1 / k), k * c(k, 1), f_truncated(k, -2, 1)],
    ids=str,
)
def test_a_limit_in_the_degree_is_withheld(sequence):
    assert isinstance(limit(sequence, k, oo), Limit)


def test_limits_in_the_degree_that_are_known():
    assert limit(f_truncated(k, HALF, 1), k, oo) == 2
    assert limit((a_hat(k, 1) / factorial(k)).rewrite(gamma), k, oo) == 1
    assert (a_hat(k, 1) / 2**k).subs(k, oo) is nan


@pytest.mark.parametrize("node", [charlier(k, x, mu), Poisson().p_hat(k, x, mu), a(mu, x)], ids=str)
def test_no_series_at_a_pole(node):
    with pytest.raises(PoleError):
        node.series(mu, 0, 2)


@pytest.mark.parametrize(
    ("symbols", "point", "shape", "value"),
    [
        ([t], 2, 1, oo),
        ([t, v], 1, 1, oo),
        ([t], -1, -1, 1),
        ([t, t], -1, -1, 0),
        ([t, t], -2, -HALF, HALF),
        ([t], -HALF, -2, zoo),
        ([v], 1, 0, E / 2),
        ([v, v], 1, 0, 11 * E / 12),
        ([v], -1, -1, 1),
        ([v], -2, -HALF, 0),
    ],
)
def test_derivatives_of_f(symbols, point, shape, value):
    slope = 2 * f(t, v).diff(*symbols)
    assert slope.subs(t, point).subs(v, shape) == slope.subs(v, shape).subs(t, point) == 2 * value


def test_f_at_the_ends():
    assert (f(-oo, 1), f(oo, 1)) == (0, oo)
    assert limit(f(t, 1) * (1 - t), t, 1, "-") == 1
    assert limit(f(t, 1) * (t - 1), t, 1, "+") in (oo, Limit(f(t, 1) * (t - 1), t, 1, "+"))
    assert limit(t * f(t, 1), t, -oo) == -1
    assert limit((f(t, v) - exp(t)) / v, v, 0) == t**2 * exp(t) / 2


@pytest.mark.parametrize("shape", [1e-20, -1e-20])
def test_f_near_v_0(shape):
    assert float(f(t, v).subs(v, shape).subs(t, 0.5)) == pytest.approx(float(mpmath.exp(0.5)))
    with pytest.raises(SymnefError, match="too large"):
        limit(f(-1, v), v, Rational(str(shape)))
    assert f(t, Rational(-1, 20000)).subs(t, 1).doit() == Rational(20001, 20000) ** 20000


@pytest.mark.parametrize("rule", [Product, RisingFactorial, gamma])
@pytest.mark.parametrize("shape", [t, 2])
def test_a_rewrite_holds_at_a_negative_degree_and_at_v_0(rule, shape):
    rewritten = a_hat(k - 1, shape).rewrite(rule)
    assert rewritten.subs(k, 0).doit() == 1
    assert rewritten.subs(t, 0).subs(k, 3).doit() == (3 if shape == 2 else 1)


def test_the_binomial_form_holds_beyond_a_symbolic_m():
    form = Binomial().p(k, y, mu).rewrite("classical")
    for found in (form.subs(m, 2).subs(k, 3), form.subs(k, 3).subs(m, 2)):
        assert (found - y * (y - 1) * (y - 2)).expand() == 0


@pytest.mark.parametrize(
    ("values", "G", "psi"),
    [
        ((1, 0, 0), exp(t * y - t - t**2 / 2), t + t**2 / 2),
        ((0, 1, 0), (1 + t) ** y * exp(-t), exp(t) - 1),
        ((0, 0, 1), exp(y * t / (1 + t)) / (1 + t), sympify("-log(1 - t)")),
    ],
)
def test_a_degenerate_family_put_in_afterwards(values, G, psi):
    at = {t: Rational(1, 5), y: 3}
    pairs = list(zip((v0, v1, v2), values, strict=True))
    for general, true in ((Morris().p_generating_function(t, y, 1), G), (Morris().psi(t, 1), psi)):
        for closed, expected in ((general, true), (general.diff(t), true.diff(t))):
            expected = pytest.approx(float(expected.subs(at)))
            assert float(closed.subs(pairs).subs(at)) == expected
            assert float(closed.subs(at).subs(pairs[::-1])) == expected
            assert lambdify((v0, v1, v2, t, y), closed, cse=True)(*values, 0.2, 3) == expected


def test_a_closed_form_as_v2_tends_to_0():
    shape = Symbol("w", positive=True)
    assert limit(Morris(0, 1, shape).psi(t, mu), shape, 0) == mu * (exp(t) - 1)
    assert limit(Morris(0, 1, v).p_generating_function(t, 1, 1), v, 0) == (1 + t) * exp(-t)


def test_a_closed_form_prints_as_its_general_formula():
    psi = Morris().psi(t, mu)
    assert str(1 - 2 * psi**2) == str(1 - 2 * psi.doit() ** 2)
    assert latex(psi) == latex(psi.doit())


def test_a_family_that_changes_its_form_afterwards():
    merged = NEF(mu**3 + v * mu**2, mu).tau_generating_function(t, y, 1).subs(v, 0)
    assert merged == exp(y * (HALF - 1 / (2 * (1 + t) ** 2)))
    family = NEF(v * mu**3 + mu**2, mu)
    for symbol in (y, v):
        later = family.p(k, y, 1).diff(symbol).subs(v, 0).subs(k, 3).doit()
        assert later == family.p(3, y, 1).diff(symbol).subs(v, 0)


def test_a_parameter_that_is_zero_only_where_its_roots_are_real():
    s = Symbol("s", real=True)
    gap = s ** Rational(1, 2) * (s - 1) ** Rational(1, 2) - (s * (s - 1)) ** Rational(1, 2)
    root = 8**0.5  # at s = -1, the gap is -root
    assert abs(f(1, gap).subs(s, -1).n() - (1 + root) ** (1 / root)) < 1e-12
    assert f(1, gap).subs(s, 2) == exp(1)
