"""The values of the combinatorial functions, and of the paper's constants."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import TYPE_CHECKING, Any

import sympy
from flint import fmpq, fmpz

from symnef.evaluation.algebra import (
    ONE,
    ZERO,
    Uncounted,
    Undefined,
    Value,
    parts,
    plain,
)
from symnef.exact.sign_sets import POSITIVE
from symnef.families.domains import are_connected
from symnef.terms.printing import show
from symnef.terms.tree import Term

if TYPE_CHECKING:
    from symnef.evaluation.evaluator import Evaluator

_HALF = fmpq(1, 2)


def _is_whole(value: Value) -> bool:
    return type(value) is fmpq and value.q == 1


def _factorial(evaluator: Evaluator, term: Term, x: Value) -> Value:
    algebra = evaluator.algebra
    if _is_whole(x):
        if (n := evaluator.whole(term, x)) < 0:
            raise Undefined("it takes the factorial of a negative whole number")
        algebra.meter.charge(n * n.bit_length() ** 2 // 4)
        return fmpq(fmpz(1).rising(n))
    # Whole steps are split off, so that (x + 1)! and x! are seen to be related.
    constant = parts(x).get(sympy.S.One, ZERO)
    if type(constant) is not fmpq:
        constant = algebra.express(constant).as_coeff_Add()[0]
        constant = fmpq(constant.p, constant.q)
    if algebra.is_number(x) and algebra.sign(x) < 0:
        constant = algebra.apply(sympy.floor, x)  # then no pole is left in the rest
    steps = constant.floor()
    rest = plain(x - steps)
    start = algebra.apply(sympy.gamma, rest + 1)
    return algebra.multiply(start, _rising(evaluator, term, rest + 1, fmpq(steps)))


def _gamma(evaluator: Evaluator, term: Term, x: Value) -> Value:
    if _is_whole(x) and x <= 0:
        raise Undefined("Gamma has a pole at 0 and at each negative whole number")
    return _factorial(evaluator, term, plain(x - 1))


def _inverse_factorial(evaluator: Evaluator, term: Term, x: Value) -> Value:
    return ZERO if evaluator.whole(term, x) < 0 else 1 / _factorial(evaluator, term, x)


def _double_factorial(evaluator: Evaluator, term: Term, x: Value) -> Value:
    if (n := evaluator.whole(term.args[0], x)) < -1:
        raise Undefined("it takes the double factorial of a number below -1")
    half = _factorial(evaluator, term, fmpq((n + 1) // 2)) * fmpz(2) ** ((n + 1) // 2)
    return _factorial(evaluator, term, fmpq(n + 1)) / half if n % 2 else half


def _rising(evaluator: Evaluator, term: Term, x: Value, count: Value) -> Value:
    if (n := evaluator.whole(term.args[-1], count)) < 0:
        return evaluator.algebra.inverse(plain(evaluator.row("ff", -n, [x - 1])))
    return evaluator.row("rf", n, [x])


def _falling(evaluator: Evaluator, term: Term, x: Value, count: Value) -> Value:
    if (n := evaluator.whole(term.args[-1], count)) < 0:
        return evaluator.algebra.inverse(plain(evaluator.row("rf", -n, [x + 1])))
    return evaluator.row("ff", n, [x])


def _binomial(evaluator: Evaluator, term: Term, x: Value, count: Value) -> Value:
    n = evaluator.whole(term.args[1], count)
    if n >= 0 and _is_whole(x) and 0 <= x < 2**60:
        evaluator.algebra.meter.charge(n * x.height_bits())
        return fmpq(fmpz.bin_uiui(int(x.p), n))
    return evaluator.row("binomial", n, [x])


def _delta(evaluator: Evaluator, term: Term, x: Value, y: Value) -> Value:
    if not evaluator.algebra.is_number(difference := plain(x - y)):
        raise Uncounted(f"{show(term)} needs numbers; give them with --set")
    return ZERO if evaluator.algebra.sign(difference) else ONE


def _harmonic(evaluator: Evaluator, term: Term, x: Value) -> Value:
    if (n := evaluator.whole(term.args[0], x)) < 0:
        return ZERO
    evaluator.algebra.meter.charge(20 * n * n.bit_length())
    return fmpq.harmonic(n)


def _stirling(evaluator: Evaluator, term: Term, x: Value, y: Value) -> Value:
    k, l = evaluator.whole(term.args[0], x), evaluator.whole(term.args[1], y)
    if not 0 <= l <= k:
        return ZERO
    evaluator.algebra.meter.charge(k * k * k.bit_length() // 4)
    count = abs((fmpz.stirling_s2 if term.op == "stirling2" else fmpz.stirling_s1)(k, l))
    return fmpq(count, fmpz(l + 1).rising(k - l) if term.op == "c" else 1)


def _a_hat(evaluator: Evaluator, term: Term, k: Value, v: Value) -> Value:
    return evaluator.row("a_hat", max(evaluator.whole(term.args[0], k), 0), [v])


def _inverse_norm(evaluator: Evaluator, term: Term, degree: Value, V: Value, v: Value) -> Value:
    algebra, k = evaluator.algebra, max(evaluator.whole(term.args[0], degree), 0)
    if algebra.is_zero(constant := _a_hat(evaluator, term, degree, v)):
        raise Undefined(f"p_{k} has norm 0, so it cannot be normalised")
    # The factors 1 + j v fall with j, if at all, so the last decides whether the norm is positive.
    algebra.require(v * max(k - 1, 0) + 1, POSITIVE, f"p_{k} has norm 0", own=True)
    start = len(algebra.needs)
    constant = algebra.power(constant * fmpz(1).rising(k), -_HALF)
    found = algebra.multiply(constant, algebra.power(V, fmpq(-k, 2)))
    del algebra.needs[start:]
    return found


def _overlap(evaluator: Evaluator, term: Term, t: Value, v: Value) -> Value:
    algebra = evaluator.algebra
    if algebra.is_zero(v):
        return algebra.apply(sympy.exp, t)
    base = plain(1 - algebra.multiply(v, t))
    if algebra.is_number(v) and algebra.sign(v) > 0:
        algebra.require(base, POSITIVE, "f(t) is infinite for t >= 1/v2")
    return algebra.power(base, plain(-algebra.inverse(v, noted=False)))  # f is defined at v2 = 0


def _extreme(evaluator: Evaluator, term: Term, *values: Value) -> Value:
    side = _HALF if term.op == "max" else -_HALF

    def of_two(a: Value, b: Value) -> Value:
        return plain((a + b) * _HALF + evaluator.algebra.apply(sympy.Abs, plain(a - b)) * side)

    return reduce(of_two, values)


def _connected(evaluator: Evaluator, term: Term, *values: Value) -> Value:
    if not all(map(evaluator.algebra.is_number, values)):
        return ONE
    first, second, *V = map(evaluator.algebra.express, values)
    return ONE if are_connected(V, first, second) else ZERO


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "factorial": _factorial,
    "Gamma": _gamma,
    "inverse_factorial": _inverse_factorial,
    "double_factorial": _double_factorial,
    "rf": _rising,
    "ff": _falling,
    "binomial": _binomial,
    "delta": _delta,
    "harmonic": _harmonic,
    "c": _stirling,
    "stirling1": _stirling,
    "stirling2": _stirling,
    "a_hat": _a_hat,
    "inverse_norm": _inverse_norm,
    "f": _overlap,
    "connected": _connected,
    "max": _extreme,
    "min": _extreme,
}
