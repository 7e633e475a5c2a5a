import pickle
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from sympy import Rational, Sum, Symbol, cancel, lambdify, latex, pi, sqrt, symbols

import symnef
from symnef import NEF, Binomial, Gaussian, NegativeBinomial, Poisson, SymnefError
from symnef.families import unevaluated

k, y, mu, m, t = symbols("k y mu m t")
FAMILY = NegativeBinomial()
MEMBERS = [FAMILY.p, FAMILY.tau, FAMILY.p_hat, FAMILY.tau_hat]
each_member = pytest.mark.parametrize("member", MEMBERS, ids=lambda member: member.__name__)


@each_member
def test_a_degree_that_comes_later_gives_the_same(member):
    node = member(k, y, mu)
    assert node.free_symbols == {k, y, mu, m}
    assert node.subs(k, 3) == member(3, y, mu) == member(3, y, mu, evaluate=False).doit()
    assert node.subs(k, -1) == member(-2, y, mu) == 0
    total = sum(member(n, y, mu) * t**n for n in range(3))
    assert Sum(node * t**k, (k, 0, 2)).doit() == total


@each_member
@pytest.mark.parametrize("symbol", [y, mu, m])
def test_derivatives(member, symbol):
    at = {y: 2, mu: 3, m: 5}
    later = member(k, y * mu, mu).diff(symbol).subs(k, 3).doit()
    assert (later.subs(at) - member(3, y * mu, mu).diff(symbol).subs(at)).expand() == 0


@each_member
def test_round_trips(member):
    node = member(k, y, mu)
    names = vars(sympy) | vars(unevaluated) | {"NegativeBinomial": NegativeBinomial}
    assert eval(sympy.srepr(node), names) == pickle.loads(pickle.dumps(node)) == node
    held = member(2, y, mu, evaluate=False)
    assert pickle.loads(pickle.dumps(held)).args == held.args
    assert sympy.simplify(node / (node + node**2)) == 1 / (node + 1)
    assert not node.equals(y)
    assert sympy.limit(node, y, 1) == member(k, 1, mu)


def test_the_papers_notation():
    heads = ["p", r"\tau", r"\widehat{p}", r"\widehat{\tau}"]
    for member, head in zip(MEMBERS, heads, strict=True):
        assert latex(member(k + 1, y, mu) ** 2) == head + r"_{k + 1}\left(y; \mu\right)^{2}"


def test_series_with_a_symbolic_degree():
    series = Poisson().p(k, y, mu).series(mu, 0, 3).removeO().subs(k, 4)
    assert (series - Poisson().p(4, y, mu).series(mu, 0, 3).removeO()).expand() == 0
    assert Gaussian().p(k, y, mu).diff(y) == k * Gaussian().p(k - 1, y, mu)


def test_any_symbols_and_floats():
    x, w = Symbol("mu", positive=True), Symbol("x0", integer=True)
    assert Poisson().p(2, x, w) == x**2 - 2 * w * x - x + w**2
    assert Poisson().p(2, mu, mu) == -mu
    assert Poisson().p(k, 0.1, 0.3) == Poisson().p(k, Rational(1, 10), Fraction(3, 10))
    assert Poisson().p(np.int64(1), y, 1) == Poisson().p(1.0, y, 1) == y - 1


def hermite_e(n, x):
    return mpmath.hermite(n, x / mpmath.sqrt(2)) / mpmath.sqrt(2) ** n


@pytest.mark.parametrize("n", [50, 1000])
@pytest.mark.parametrize("point", [10.3, 3 * pi, 1 + sqrt(2), 1 + sympy.I, sympy.zeta(3)], ids=str)
def test_numeric_values_do_not_cancel(n, point):
    node = Gaussian(1).p(k, y, 0)
    values = [
        Gaussian(1).p(n, point, 0).evalf(30),
        node.evalf(30, subs={k: n, y: point}),
        node.subs({k: n, y: point}).evalf(30),
        (2 * Gaussian(1).p(n, y, 0, evaluate=False)).evalf(30, subs={y: point}) / 2,
    ]
    with mpmath.workdps(50):
        x = mpmath.mpmathify(sympy.nsimplify(point, rational=True).evalf(50))
        for value in values:
            assert mpmath.almosteq(mpmath.mpmathify(value), hermite_e(n, x), 1e-28)


def test_lambdify_at_degree_1000():
    grid = np.array([-7.5, 0.3, 20.0])
    expected = [hermite_e(1000, x) / mpmath.sqrt(mpmath.factorial(1000)) for x in grid]
    values = lambdify((k, y), Gaussian(1).p_hat(k, y, 0))(1000, grid)
    assert values == pytest.approx(np.array(expected, dtype=float), rel=1e-11)


@pytest.mark.parametrize("modules", ["numpy", "math", "mpmath", "sympy"])
@pytest.mark.parametrize("cse", [False, True])
def test_lambdify_of_derivatives_and_a_repeated_family(modules, cse):
    def formula(n):
        family = symnef.NegativeBinomial()
        q = family.p(n, y**2, mu)
        return q / q.diff(y) + q.diff(y, m) + family.p_hat(n, y, mu).diff(mu) + family.tau(n, y, mu)

    point = {y: Rational(3, 2), mu: 2, m: 3}
    expected = pytest.approx(float(formula(3).subs(point)))
    assert float(lambdify((k, y, mu, m), formula(k), modules, cse=cse)(3, 1.5, 2, 3)) == expected
    assert float(formula(k).evalf(subs={k: 3, **point})) == expected


def test_a_derivative_of_high_degree_does_not_cancel():
    slope = Gaussian(1).p_hat(k, y, 0).diff(y).subs(k, 200)
    for point in (10.3, 3 * pi):
        expected = (sqrt(200) * Gaussian(1).p_hat(199, point, 0)).evalf()
        assert float(slope.subs(y, point).evalf()) == pytest.approx(float(expected), 1e-13)
    assert pickle.loads(pickle.dumps(slope)) == slope


def test_a_hidden_zero_gets_no_digits():
    value = Gaussian(1).p(51, sqrt(3 + 2 * sqrt(2)) - 1 - sqrt(2), 0).evalf()
    assert value == 0 or isinstance(value, unevaluated.p)


def test_a_held_value_multiplies_out_on_request():
    held = Poisson().p(60, sqrt(2), 1)
    assert isinstance(held, unevaluated.p)
    assert held.doit() == Poisson().p(60, y, 1).subs(y, sqrt(2))
    assert not Poisson().p_hat(60, sqrt(2), 1, evaluate=False).doit().has(unevaluated.p)


def test_a_high_degree_from_subs_waits_for_the_point():
    later = (3 * Gaussian(1).p(k, y, mu)).subs(k, 300).subs(mu, 0)
    assert later.subs(y, 10.3) == 3 * Gaussian(1).p(300, Rational(103, 10), 0)
    assert later.doit() == later.expand() == 3 * Gaussian(1).p(300, y, 0)
    assert Gaussian(1).p_coefficients(later, y, 0) == [0] * 300 + [3]
    assert Gaussian(1).expectation(later, y, 1) == 3


def test_binomial_beyond_its_degree():
    family = Binomial(2)
    assert cancel(family.p(3, y, mu) / (y * (y - 1) * (y - 2))) == 1
    assert family.squared_norm(3, mu) == family.squared_norm(k, mu).subs(k, 3) == 0
    for call in (lambda: family.p_hat(3, y, mu), lambda: family.tau_hat(k, y, mu).subs(k, 3)):
        with pytest.raises(SymnefError, match="norm 0"):
            call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Poisson().p(0.5, y, 1), "whole number"),
        (lambda: Poisson().p(k, y, 1).subs(k, pi), "whole number"),
        (lambda: Poisson().p(k, y, 0), "must lie in"),
        (lambda: Poisson().p(2, "y", 1), "string"),
        (lambda: Poisson().p(10**9, y, 1), "too large"),
        (lambda: symnef.Morris().p(5000, y, mu), "memory"),
        (lambda: FAMILY.p(k, y, mu).subs(m, -1), "positive"),
        (lambda: NEF(mu**3, mu).p_hat(k, y, mu), "degree 2 or less"),
        (lambda: NEF(mu**3, mu).tau_hat(1, y, mu), "degree 2 or less"),
        (lambda: NEF(mu**3, mu).squared_norm(1, mu), "degree 2 or less"),
        (lambda: NEF(mu**3, mu).p(k, y, mu).rewrite("classical"), "degree 2 or less"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(SymnefError, match=message):
        call()
