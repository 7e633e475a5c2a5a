"""`subs`, `evalf`, `lambdify`, `diff`, `series` and `limit` against the definitions, in mpmath."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations

import mpmath
import pytest
from mpmath import binomial, fprod, fsum, mpf, rf
from sympy import Limit, Rational, Symbol, lambdify, limit, pi, symbols

from symnef import Morris, NegativeBinomial, functions
from symnef.families import unevaluated
from symnef.functions.classical import scaled_krawtchouk
from symnef.functions.derivatives import partial
from symnef.functions.exact_nodes import ExactFunction

k, x, u, w = symbols("k x u w")


def a_hat(n, v):
    return fprod(1 + j * v for j in range(n))


def f(t, v):
    return mpmath.exp(-mpmath.log1p(-v * t) / v if v else t)


def compositions(n, parts):
    row = [mpf(1)] + [0] * n
    for _ in range(parts):
        row = [fsum(row[total - j] / j for j in range(1, total + 1)) for total in range(n + 1)]
    return row[n]


def terminating(n, upper, lower, z):
    """The sum of (-n)_j (upper)_j/(lower)_j z^j/j!; `lower` may be None."""
    terms = [mpf(1)]
    for j in range(n):
        below = (j + 1) * (1 if lower is None else lower + j)
        terms.append(terms[-1] * (j - n) * (upper + j) * z / below)
    return fsum(terms)


def krawtchouk(n, y, p, N):
    return terminating(n, -y, -N, 1 / p)


def pollaczek(n, shape, y, phi):
    total = terminating(n, shape + 1j * y, 2 * shape, 1 - mpmath.expj(-2 * phi))
    return (rf(2 * shape, n) / mpmath.factorial(n) * mpmath.expj(n * phi) * total).real


def negative_binomial(shifted, normalised):
    """k! times the coefficient of t^k in (1 + (1 + q) t)^y (1 + q t)^(-y - m), or without the m."""

    def value(n, y, mu, m):
        q, power = mu / m, -y - m * shifted
        terms = (
            binomial(y, j) * (1 + q) ** j * binomial(power, n - j) * q ** (n - j)
            for j in range(n + 1)
        )
        square = mpmath.factorial(n) * a_hat(n, 1 / m) * (mu + mu * q) ** n if normalised else 1
        return mpmath.factorial(n) * fsum(terms) / mpmath.sqrt(square)

    return value


def psi(theta, v0, v2):
    """For V = v0 + mu + v2 mu^2 at the mean 1, from the series of M' = V(M)."""
    M = [mpf(1)]
    for n in range(24):
        M.append((v0 * (n == 0) + M[n] + v2 * mpmath.fdot(M, M[::-1])) / (n + 1))
    return fsum(c * theta ** (n + 1) / (n + 1) for n, c in enumerate(M))


def tilt(power):
    """The integral of M^power dM/V(M) from 1 to 1 + V t, term by term."""

    def value(t, v0, v2):
        V, series = v0 + 1 + v2, [0, mpf(1)]
        for _ in range(24):
            series.append(-(1 + 2 * v2) * series[-1] - v2 * V * series[-2])
        terms = (series[n] + power * V * series[n - 1] for n in range(1, 25))
        return fsum(c * t**n / n for n, c in enumerate(terms, 1))

    return value


@dataclass
class Case:
    """A node, its definition, and for each symbol the decimals that are drawn from."""

    node: object
    definition: Callable
    values: dict

    def draw(self, rng):
        return {s: rng.choice(choices.split()) for s, choices in self.values.items()}

    def at(self, point, moving=None, step=0):
        values = (int(v) if s == k else mpf(v) + step * (s == moving) for s, v in point.items())
        return self.definition(*values)

    @property
    def continuous(self):
        return [s for s in self.values if s != k]


DEGREES, POINTS, SHAPES = "0 1 2 3 5", "0 1 -1.5 0.3 2.7", "0 1 -1 -0.5 0.3 8e-5"
COUNTS = {k: DEGREES, x: POINTS, u: "0.4 1 20.5", w: "1 2.5"}
# v2 = 0; a discriminant of each sign, and of 0 at v0 = v2 = 1/2.
QUADRATIC = {x: "0 0.01 -0.02", u: "0 0.5 1.5", w: "0 0.5 1"}
FAMILY = NegativeBinomial(w)
CASES = [
    Case(
        FAMILY.cumulant(k, u),
        lambda n, mu, m: m * mpmath.polylog(1 - n, mu / (m + mu)) if n else mpf(0),
        {k: DEGREES, u: "0.4 1 2.5", w: "1 2.5"},
    ),
    Case(functions.a_hat(k, x), a_hat, {k: DEGREES, x: SHAPES}),
    Case(functions.a(k, x), lambda n, v: a_hat(n, v) * mpmath.fac(n), {k: DEGREES, x: SHAPES}),
    Case(functions.c(k, 2), lambda n: compositions(n, 2), {k: DEGREES}),
    Case(functions.f(x, u), f, {x: "0 0.3 -0.7", u: SHAPES}),
    Case(
        functions.f_truncated(k, x, u),
        lambda D, t, v: fsum(a_hat(n, v) * t**n / mpmath.fac(n) for n in range(D + 1)),
        {k: DEGREES, x: POINTS, u: SHAPES},
    ),
    Case(
        functions.charlier(k, x, u),
        lambda n, y, a: terminating(n, -y, None, -1 / a),
        {k: DEGREES, x: POINTS, u: "1 0.4 20.5"},
    ),
    Case(functions.krawtchouk(k, x, u, w), krawtchouk, COUNTS | {u: "0.5 0.3", w: "20.5 50.5"}),
    Case(
        scaled_krawtchouk(k, x, u, w),
        lambda n, y, p, N: rf(-N - mpf("1e-60"), n) * krawtchouk(n, y, p, N + mpf("1e-60")),
        COUNTS | {u: "0.5 0.3", w: "2 7.5"},
    ),
    Case(
        functions.meixner(k, x, w, u), lambda n, y, c, b: terminating(n, -y, b, 1 - 1 / c), COUNTS
    ),
    Case(
        functions.meixner_pollaczek(k, w, x, u),
        lambda n, y, phi, shape: pollaczek(n, shape, y, phi),
        COUNTS | {k: "0 1 2 4"},
    ),
    Case(FAMILY.p(k, x, u), negative_binomial(True, False), COUNTS),
    Case(FAMILY.tau(k, x, u), negative_binomial(False, False), COUNTS),
    Case(FAMILY.p_hat(k, x, u), negative_binomial(True, True), COUNTS),
    Case(FAMILY.tau_hat(k, x, u), negative_binomial(False, True), COUNTS),
    Case(Morris(u, 1, w).psi(x, 1), psi, QUADRATIC),
    Case(unevaluated.tilt(Morris(u, 1, w), x, 1), tilt(0), QUADRATIC),
    Case(unevaluated.tilted_psi(Morris(u, 1, w), x, 1), tilt(1), QUADRATIC),
    Case(
        FAMILY.tau(k, x, u).diff(x),
        lambda n, y, *rest: mpmath.diff(lambda z: negative_binomial(0, 0)(n, z, *rest), y),
        COUNTS,
    ),
]
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: type(case.node).__name__)


@pytest.fixture
def rng(request):
    with mpmath.workdps(100):
        yield random.Random(request.node.name)


def exactly(point, *but):
    return {s: Rational(value) for s, value in point.items() if s not in but}


def assert_close(found, expected, point, tolerance=1e-12):
    found = mpmath.mpmathify(found.evalf(30) if hasattr(found, "evalf") else found)
    assert abs(found - expected) <= tolerance * abs(expected) + 1e-20, point


def has_formula(case, point, moving):
    """No formula gives a derivative in a coefficient of V that takes V out of its case."""
    if case.values is not QUADRATIC or moving == x or point[x] == "0":
        return True
    return (moving, point[w]) != (w, "0") and not point[u] == point[w] == "0.5"


def test_every_function_class_has_a_case():
    named = {cls for cls in ExactFunction.named.values() if cls.__module__.startswith("symnef")}
    concrete = {cls for cls in named if not cls.__subclasses__()}
    listed = {
        getattr(module, name) for module in (functions, unevaluated) for name in module.__all__
    }
    public = listed - {
        unevaluated.expectation,
        unevaluated.expectation_derivative,
        unevaluated.FamilyPolynomial,
    }
    assert {type(case.node) for case in CASES} == concrete | public | {partial}


@each_case
def test_subs_of_floats_in_every_order(case, rng):
    for high in (False, True):
        point = case.draw(rng) | ({k: "14"} if high and k in case.values else {})
        point |= {x: "20.3", u: "20.5"} if high and case.values is COUNTS else {}
        orders = list(permutations(point))
        for order in [orders[0], *rng.sample(orders, min(2, len(orders)))]:
            found = 2 * case.node
            for symbol in order:
                found = found.subs(symbol, float(point[symbol]))
            # A short polynomial is multiplied out, and then has the errors of sympy's floats.
            error = abs(mpmath.mpmathify(found.evalf(30)) - 2 * case.at(point))
            assert error <= 1e-9 * abs(case.at(point)) + 1e-11, (order, point)


@each_case
def test_evalf(case, rng):
    for _ in range(3):
        point = case.draw(rng)
        floats = {s: float(value) for s, value in point.items()}
        assert_close((2 * case.node).evalf(20, subs=floats), 2 * case.at(point), point, 1e-18)
    for moving in case.continuous[:1]:
        found = case.node.evalf(20, subs=exactly(point) | {moving: pi / 200})
        assert_close(found, case.at(point | {moving: mpmath.pi / 200}), point, 1e-18)


@each_case
def test_lambdify(case, rng):
    for module in ("math", "numpy", "mpmath"):
        point = case.draw(rng)
        found = lambdify(list(point), case.node, module)(*map(float, point.values()))
        assert_close(found, case.at(point), point)


@each_case
def test_diff(case, rng):
    for moving in case.continuous:
        point, order = case.draw(rng), rng.choice([1, 2])
        found = case.node.diff(moving, order).subs(exactly(point))
        if has_formula(case, point, moving):
            expected = mpmath.diff(lambda h, at=(point, moving): case.at(*at, h), 0, order)
            assert_close(found, expected, point)
        else:
            assert isinstance(found.evalf(), partial)
    if k in case.values:
        assert case.node.diff(k).subs(exactly(case.draw(rng) | {k: "3"})).evalf().has(partial)


@each_case
def test_series(case, rng):
    h = Symbol("h")
    for moving in rng.sample(case.continuous, min(2, len(case.continuous))):
        while not has_formula(case, point := case.draw(rng), moving):
            pass
        node = case.node.subs(exactly(point, k, moving)).subs(moving, Rational(point[moving]) + h)
        found = node.series(h, 0, 3).removeO().subs(exactly(point, *case.continuous))
        expected = mpmath.taylor(lambda step, at=(point, moving): case.at(*at, step), 0, 2)
        for n, coefficient in enumerate(expected):
            assert_close(found.diff(h, n).subs(h, 0), coefficient * mpmath.fac(n), point)


@each_case
def test_limit(case, rng):
    """The value, and its quotient by the step, which is finite at a zero."""
    step = mpf("1e-32")
    for moving in case.continuous[:2]:
        point = case.draw(rng) | ({x: "0"} if moving == x else {})
        start, near = Rational(point[moving]), case.at(point, moving, step)
        node = case.node.subs(exactly(point, k, moving))
        for power in (0, 1) if has_formula(case, point, moving) else (0,):
            found = limit(node / (moving - start) ** power, moving, start)
            found = found.subs(exactly(point, *case.continuous))
            found, expected = found.doit() if found.has(Limit) else found, near / step**power
            if abs(expected) > 1e20:
                assert found.is_infinite and (found > 0) == (expected > 0), point
            else:
                assert_close(found, expected, point)
    if k in case.values:
        assert isinstance(limit(case.node / 2**k, k, float("inf")), Limit)
