"""Every function of the language, as the kernel defines it.

A polynomial is given by the logarithmic derivative of its generating function (DLMF 18.12, 18.23),
and is 0 at a negative degree.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from math import prod

from flint import fmpq

from symnef.kernel.discrete import generated, product, sequence, total
from symnef.kernel.elementary import ONE, STIRLING, ZERO, function, line, power, rgamma, when
from symnef.kernel.expectation import expected, variance
from symnef.kernel.rational import Value
from symnef.kernel.session import Rejected, charge, holds

Formula = Callable[..., Value]
_HALF = Value.of(fmpq(1, 2))


def exp(x: Value) -> Value:
    return power(function("e"), x)


def factorial(x: Value) -> Value:
    return 1 / rgamma(x + 1)


def falling(x: Value, k: Value) -> Value:
    """x (x - 1) ... (x - k + 1), which for a negative k is 1/((x + 1) ... (x - k))."""
    if len(form := line(k, "a count")) == 1:
        charge(10_000 * abs(n := form[""]))
        factors = prod((x - j for j in range(min(n, 0), max(n, 0))), start=ONE)
        return factors if n >= 0 else 1 / factors
    if {y.kind for y in x.free} - {"real"} == {"formal"} and holds(form):
        return product(lambda j: x - j, ZERO, k - 1)  # plainly a polynomial in x
    quotient = lambda: rgamma(x - k + 1) / rgamma(x + 1)  # noqa: E731
    if x.is_whole and x.form is not None:
        return when(x, quotient, lambda: power(-ONE, k) * rgamma(-x) / rgamma(k - x))
    return quotient()


def rising(x: Value, k: Value) -> Value:
    if x.is_whole or any(y.kind == "formal" for y in x.free):
        return power(-ONE, k) * falling(-x, k)
    return falling(x + k - 1, k)


def _from_zero(k: Value, value: Formula, below: Formula = lambda: ZERO) -> Value:
    line(k, "a count")
    return when(k, value, below)


def binomial(x: Value, k: Value) -> Value:
    quotient = lambda: falling(x, k) * rgamma(k + 1)  # noqa: E731
    may_divide = k.number is not None or (x.is_whole and not (x.form and holds(x.form)))
    return _from_zero(k, quotient) if may_divide else quotient()


def double_factorial(k: Value) -> Value:
    def defined() -> Value:
        if (half := k * _HALF).is_whole:
            return power(ONE * 2, half) * factorial(half)
        if (half := (k + 1) * _HALF).is_whole:
            return factorial(k + 1) * rgamma(half + 1) / power(ONE * 2, half)
        return sequence(k + 1, [ONE, ONE], lambda n: [ZERO, n, ZERO])

    return _from_zero(k + 1, defined, lambda: 1 / ZERO)


def a_hat(k: Value, v: Value) -> Value:
    if (v.number or 0) > 0 and k.atoms:
        return when(k, lambda: power(v, k) * rising(1 / v, k), lambda: 1)
    return product(lambda j: 1 + j * v, ZERO, k - 1)


def _tau_rate(s: Value, y: Value, mu: Value, *V: Value) -> Value:
    """T'/T is y V/V(M), with M = mu + V s."""
    return y * variance(V, mu) / variance(V, mu + variance(V, mu) * s)


def _p_rate(s: Value, y: Value, mu: Value, *V: Value) -> Value:
    """G'/G is (y - M) V/V(M)."""
    return _tau_rate(s, y - mu - variance(V, mu) * s, mu, *V)


def _polynomial(rate: Formula, scale: Formula = lambda k, *_: rgamma(k + 1)) -> Formula:
    """The polynomial whose value at k is scale(k, ...) k! [s^k] G, where G'/G = rate(s, ...)."""
    return lambda k, *args: generated(k, rate, *args) * scale(k, *args)


def _pollaczek_rate(s: Value, shape: Value, x: Value, phi: Value) -> Value:
    cos, sin = function("cos", phi), function("sin", phi)
    return 2 * (shape * (cos - s) + x * sin) / (1 - 2 * cos * s + s * s)


def _jacobi(k: Value, alpha: Value, beta: Value, x: Value) -> Value:
    def summand(j: Value) -> Value:
        weights = binomial(k + alpha, k - j) * binomial(k + beta, j)
        return weights * power((x - 1) * _HALF, j) * power((x + 1) * _HALF, k - j)

    return total(summand, ZERO, k)


def hyper(upper: Sequence[Value], lower: Sequence[Value], x: Value) -> Value:
    """The series up to the last term that an upper parameter -n leaves."""

    def summand(j: Value) -> Value:
        above, below = (prod((rising(a, j) for a in side), start=ONE) for side in (upper, lower))
        return above / below * power(x, j) * rgamma(j + 1)

    for a in upper:
        if a.is_whole and (form := (-a).form) is not None and holds(form):
            return total(summand, ZERO, -a)
    raise Rejected("a hypergeometric series is not shown to end")


_exponential = partial(_polynomial, scale=lambda *_: ONE)
_stirling = partial(function, "stirling1")
_UNARY = ("log", "sin", "cos", "atan", "erf", "abs", "floor", "step", "bernoulli", "euler")

TABLE: dict[str, Formula] = {
    "add": lambda *values: sum(values, ZERO),
    "mul": lambda *values: prod(values, start=ONE),
    "pow": power,
    "exp": exp,
    "e": lambda: function("e"),
    "pi": lambda: function("pi"),
    **{name: partial(lambda name, x: function(name, x), name) for name in _UNARY},
    **{name: partial(lambda name, k, l: function(name, k, l), name) for name in STIRLING},
    "bell": lambda k: expected(lambda y: power(y, k), ONE, [ZERO, ONE]),
    "tan": lambda x: function("sin", x) / function("cos", x),
    "sinh": lambda x: (exp(x) - exp(-x)) * _HALF,
    "cosh": lambda x: (exp(x) + exp(-x)) * _HALF,
    "tanh": lambda x: (exp(x) - exp(-x)).over(exp(x) + exp(-x)),
    "max": lambda *x: reduce(lambda a, b: (a + b + function("abs", a - b)) * _HALF, x),
    "min": lambda *x: reduce(lambda a, b: (a + b - function("abs", a - b)) * _HALF, x),
    "delta": lambda x, y: when(x - y, lambda: when(y - x, lambda: 1)),
    "rgamma": rgamma,
    "Gamma": lambda x: factorial(x - 1),
    "factorial": factorial,
    "double_factorial": double_factorial,
    "ff": falling,
    "rf": rising,
    "binomial": binomial,
    "harmonic": lambda k: total(lambda j: 1 / j, ONE, k),
    "fibonacci": lambda k: when(
        k, lambda: sequence(k, [ZERO, ONE], lambda _: [ONE, ONE, ZERO]), lambda: 1 / ZERO
    ),
    "c": lambda k, l: _from_zero(l, lambda: factorial(l) * _stirling(k, l) * rgamma(k + 1)),
    "a_hat": a_hat,
    "f": lambda t, v: power(1 - v * t, -1 / v) if v else exp(t),
    "p": _exponential(_p_rate),
    "tau": _exponential(_tau_rate),
    "inverse_norm": lambda k, V, v: when(
        k, lambda: power(factorial(k) * a_hat(k, v) * power(V, k), -_HALF), lambda: 1
    ),
    "hermite_e": _exponential(lambda s, x: x - s),
    "hermite": _exponential(lambda s, x: 2 * (x - s)),
    "legendre": _polynomial(lambda s, x: (x - s) / (1 - 2 * x * s + s * s)),
    "laguerre": _polynomial(lambda s, a, x: (a + 1 - x / (1 - s)) / (1 - s)),
    "charlier": _exponential(lambda s, x, a: 1 - x / (a - s)),
    "krawtchouk": _polynomial(
        lambda s, x, p, N: (N - x) / (1 + s) - x * (1 - p) / (p - (1 - p) * s),
        lambda k, x, p, N: when(k, lambda: 1 / falling(N, k)),
    ),
    "meixner": _polynomial(
        lambda s, x, beta, c: (x + beta) / (1 - s) - x / (c - s),
        lambda k, x, beta, c: when(k, lambda: 1 / rising(beta, k)),
    ),
    "meixner_pollaczek": _polynomial(_pollaczek_rate),
    "jacobi": _jacobi,
    "hahn": lambda k, x, alpha, beta, N: _from_zero(
        k, lambda: hyper([-k, k + alpha + beta + 1, -x], [alpha + 1, -N], ONE)
    ),
}
