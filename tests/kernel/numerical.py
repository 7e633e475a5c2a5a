"""The value of a term at numbers, by explicit formulas in mpmath. It shares no code with symnef.

A coefficient is Cauchy's integral, and an expectation comes from interpolation and cumulants.
"""

from fractions import Fraction
from functools import cache
from itertools import pairwise
from math import comb, prod

import mpmath

mp = mpmath.mp.clone()
mp.dps = 120
TINY, NODES = mp.mpf(10) ** -90, 12


class NoValue(Exception):
    """It is not real, or is past what this evaluator does."""


def whole(x):
    if abs(x - (n := int(mp.nint(mp.re(x))))) > TINY or abs(n) > 60:
        raise NoValue
    return n


def is_nonnegative(x):
    return mp.re(x) > -TINY


def inverse(x):
    return mp.one / (x if abs(x) > TINY else 0)


def power(x, n):
    if abs(n - mp.nint(mp.re(n))) < TINY:
        return x ** whole(n) if whole(n) >= 0 else inverse(x) ** -whole(n)
    return mp.exp(n * log(x))


def log(x):
    if mp.re(x) < TINY:
        raise NoValue
    return mp.log(x)


def rf(x, k):
    k = whole(k)
    return prod(x + j for j in range(k)) * inverse(prod(x + j for j in range(k, 0)))


def binomial(x, k):
    return rf(x - k + 1, k) / mp.factorial(k) if whole(k) >= 0 else mp.zero


def gamma(x):
    return inverse(mp.rgamma(whole(x) if abs(x - mp.nint(mp.re(x))) < TINY else x))


def series(k, upper, lower, x):
    """The terms up to k of a hypergeometric series."""
    return mp.fsum(
        prod(rf(a, j) for a in upper) * inverse(prod(rf(b, j) for b in (*lower, 1))) * x**j
        for j in range(whole(k) + 1)
    )


def hermite_e(k, x):
    k = whole(k)
    pairings = (comb(k, 2 * j) * prod(range(1, 2 * j, 2)) for j in range(k // 2 + 1))
    return mp.fsum((-1) ** j * c * x ** (k - 2 * j) for j, c in enumerate(pairings))


def jacobi(k, a, b, x):
    k = whole(k)
    return mp.fsum(
        binomial(k + a, k - j) * binomial(k + a + b + j, j) * ((x - 1) / 2) ** j
        for j in range(k + 1)
    )


def pollaczek(k, shape, x, phi):
    k, z, ix = whole(k), mp.expj(phi), mp.j * x
    return mp.fsum(
        binomial(ix - shape, j) * binomial(-ix - shape, k - j) * (-1) ** k * z ** (2 * j - k)
        for j in range(k + 1)
    )


def times(a, b):
    """Of lists of coefficients."""
    found = [0] * (len(a) + len(b))
    for i, x in enumerate(a):
        for j, y in enumerate(b):
            found[i + j] += x * y
    return found


def slope(a):
    return [n * c for n, c in enumerate(a)][1:]


def plus(*lists):
    return [sum(a[n] for a in lists if n < len(a)) for n in range(max(map(len, lists)))]


def likelihood(k, score, mean, V):
    """V^k L^(k)/L at the mean, where V L'/L is the score."""
    q = [mp.mpf(whole(k) >= 0)]
    for n in range(whole(k)):
        q = plus(times(plus(score, times([-n], slope(V))), q), times(V, slope(q)))
    return mp.polyval(q[::-1], mean)


@cache
def moments(mean, V):
    cumulant, cumulants, found = [0, 1], [], [mp.one]
    for n in range(NODES):
        cumulants.append(mp.polyval(cumulant[::-1], mean))
        cumulant = times(V, slope(cumulant)) or [0]
        found.append(mp.fsum(comb(n, i) * cumulants[i] * found[n - i] for i in range(n + 1)))
    return found


def expectation(body, mean, V):
    nodes = [n + mp.one / 1009 for n in range(NODES)]
    row, basis, total = [body(y) for y in nodes], [1], 0
    for n in range(NODES - 1):
        total += row[0] * mp.fdot(zip(basis, moments(mean, V), strict=False))
        basis = times(basis, [-nodes[n], 1])
        row = [(b - a) / (n + 1) for a, b in pairwise(row)]
    if abs(row[0]) > 1e-25:
        raise NoValue
    return total


def coefficient(body, n, depth):
    count, radius = abs(n) + 6, mp.mpf(10) ** (-6 - 3 * depth)
    points = [radius * mp.expjpi(mp.mpf(2 * i + 0.5) / count) for i in range(count)]
    return mp.fsum(body(t) / t**n for t in points) / count


@cache
def stirling(k, l, is_first):
    if k <= 0:
        return int(k == l == 0)
    return stirling(k - 1, l - 1, is_first) + (k - 1 if is_first else l) * stirling(
        k - 1, l, is_first
    )


FUNCTIONS = {
    **{name: getattr(mp, name) for name in ("exp", "sin", "cos", "tan", "atan", "erf", "rgamma")},
    **{name: getattr(mp, name) for name in ("sinh", "cosh", "tanh")},
    "add": lambda *xs: mp.fsum(xs),
    "mul": lambda *xs: mp.fprod(xs),
    "pow": power,
    "log": log,
    "e": lambda: +mp.e,
    "pi": lambda: +mp.pi,
    "abs": lambda x: x if is_nonnegative(x) else -x,
    "step": lambda x: int(is_nonnegative(x)),
    "floor": lambda x: mp.floor(mp.re(x) + TINY),
    "max": lambda *xs: max(xs, key=mp.re),
    "min": lambda *xs: min(xs, key=mp.re),
    "delta": lambda x, y: int(abs(x - y) < TINY),
    "Gamma": gamma,
    "factorial": lambda x: gamma(x + 1),
    "double_factorial": lambda k: prod(range(whole(k), 0, -2)) / mp.mpf(whole(k) >= -1),
    "rf": rf,
    "ff": lambda x, k: rf(x - k + 1, k),
    "binomial": binomial,
    "harmonic": lambda k: mp.fsum(mp.one / j for j in range(1, whole(k) + 1)),
    "fibonacci": lambda k: mp.fib(whole(k)),
    "bernoulli": lambda k: mp.bernoulli(whole(k)),
    "euler": lambda k: mp.eulernum(whole(k)),
    "bell": lambda k: mp.bell(whole(k)),
    "stirling1": lambda k, l: stirling(whole(k), whole(l), True),
    "stirling2": lambda k, l: stirling(whole(k), whole(l), False),
    "c": lambda k, l: (s := stirling(whole(k), whole(l), True)) and s * gamma(l + 1) / gamma(k + 1),
    "a_hat": lambda k, v: prod(1 + j * v for j in range(whole(k))),
    "f": lambda t, v: power(1 - v * t, -1 / v) if abs(v) > TINY else mp.exp(t),
    "p": lambda k, y, mean, *V: likelihood(k, [y, -1], mean, V),
    "tau": lambda k, y, mean, *V: likelihood(k, [y], mean, V),
    "inverse_norm": lambda k, V, v: power(
        mp.fprod((j + 1) * (1 + j * v) * V for j in range(whole(k))), -mp.one / 2
    ),
    "hermite_e": hermite_e,
    "hermite": lambda k, x: mp.sqrt(2) ** k * hermite_e(k, mp.sqrt(2) * x),
    "legendre": lambda k, x: series(k, [-k, k + 1], [1], (1 - x) / 2),
    "laguerre": lambda k, a, x: mp.fsum(
        binomial(k + a, k - j) * (-x) ** j / mp.factorial(j) for j in range(whole(k) + 1)
    ),
    "charlier": lambda k, x, a: series(k, [-k, -x], [], -inverse(a)),
    "krawtchouk": lambda k, x, p, N: series(k, [-k, -x], [-N], inverse(p)),
    "meixner": lambda k, x, beta, c: series(k, [-k, -x], [beta], 1 - inverse(c)),
    "meixner_pollaczek": pollaczek,
    "jacobi": jacobi,
    "hahn": lambda k, x, a, b, N: series(k, [-k, k + a + b + 1, -x], [a + 1, -N], 1),
}


def value(term, names, depth=0):
    """Raises `ZeroDivisionError` at a pole."""

    def own(x):
        return value(x, names, depth)

    def body(name, x, more=0):
        return lambda given: value(x, {**names, name: mp.convert(given)}, depth + more)

    match term:
        case int():
            return mp.mpf(term)
        case str():
            return names[term]
        case ["number", text]:
            return mp.mpf((x := Fraction(text)).numerator) / x.denominator
        case ["let", name, x, given]:
            return body(name, x)(own(given))
        case ["polynomial", ["list", *xs], *rows]:
            bases = [*map(own, xs)]
            return mp.fsum(own(c) * mp.fprod(map(power, bases, powers)) for *powers, c in rows)
        case ["when", gap, yes, no]:
            return own(yes if is_nonnegative(own(gap)) else no)
        case ["sum" | "prod" as op, j, x, low, high]:
            parts = map(body(j, x), range(whole(own(low)), whole(own(high)) + 1))
            return mp.fsum(parts) if op == "sum" else mp.fprod(parts)
        case ["coeff", t, x, n]:
            return coefficient(body(t, x, 1), whole(own(n)), depth)
        case ["diff", name, x, n]:
            f, n = body(name, x, 1), whole(own(n))
            return gamma(n + 1) * coefficient(lambda t: f(names[name] + t), n, depth)
        case ["E", y, x, mean, *V]:
            return expectation(body(y, x), own(mean), tuple(map(own, V)))
        case [name, *args] if name in FUNCTIONS:
            return mp.convert(FUNCTIONS[name](*map(own, args)))
    raise NoValue
