"""The functions that a variance function determines, and the paper's constants."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import comb

import sympy
from flint import fmpq, fmpz
from sympy import Add, Expr, Mul, Pow, S, Symbol

from symnef import functions
from symnef.definitions.algebra import ONE, ZERO, Algebra, Undefined, Value, plain
from symnef.definitions.nodes import AtMean, call
from symnef.definitions.record import Bound, Definition
from symnef.definitions.rows import Rows, product
from symnef.exact.meter import STEP
from symnef.exact.series import weights
from symnef.exact.sign_sets import NONNEGATIVE, POSITIVE
from symnef.families import unevaluated
from symnef.families.domains import are_connected
from symnef.families.family import MEAN, Family
from symnef.families.frames import Kind, equation
from symnef.kernel.session import Term as KernelTerm
from symnef.runtime.errors import SymnefError
from symnef.terms.building import product_below
from symnef.terms.tree import Term, is_observation, name, number


def taylor(algebra: Algebra, mean: Value, coefficients: Sequence[Value]) -> list[Value]:
    """V, V', V''/2, ... at the mean."""
    return [
        algebra.polynomial_at([c * comb(n, j) for n, c in enumerate(coefficients)][j:], mean)
        for j in range(len(coefficients))
    ]


def _of_series(kind: Kind, algebra: Algebra, k: int, y: Value, mean: Value, *V: Value) -> Value:
    """No finite sum holds for every V. This is the expansion that `Family.p` uses."""

    def rows() -> Rows:
        P, Q = equation(kind, y, mean, taylor(algebra, mean, V))
        return Rows(algebra, lambda n: [*weights(P, Q, n), ZERO], len(Q) + 1)

    return algebra.kept(kind, [y, mean, *V], rows)[k]


def _a_hat(algebra: Algebra, k: int, v: Value) -> Value:
    return product(algebra, "a_hat", v, max(k, 0), lambda j: v * j + 1)


def _inverse_norm(algebra: Algebra, degree: int, V: Value, v: Value) -> Value:
    k, v = max(degree, 0), algebra.settled(v)
    if algebra.is_zero(constant := _a_hat(algebra, k, v)):
        raise Undefined(f"p_{k} has norm 0, so it cannot be normalised")
    # The factors 1 + j v fall with j, if at all, so the last decides whether the norm is positive.
    algebra.require(v * max(k - 1, 0) + 1, POSITIVE, f"p_{k} has norm 0", own=True)
    start = len(algebra.needs)
    constant = algebra.power(constant * fmpq(fmpz(1).rising(k)), fmpq(-1, 2))
    found = algebra.multiply(constant, algebra.power(V, fmpq(-k, 2)))
    del algebra.needs[start:]
    return found


def _overlap_domain(algebra: Algebra, t: Value, v: Value) -> Iterator[Bound]:
    if algebra.is_number(v) and algebra.sign(v) > 0:
        yield Bound(1 - algebra.multiply(v, t), POSITIVE, "f(t) is infinite for t >= 1/v2")


def _overlap(algebra: Algebra, t: Value, v: Value) -> Value:
    if algebra.is_zero(v):
        return algebra.apply(sympy.exp, t)
    exponent = plain(-algebra.inverse(v, noted=False))  # f is defined at v2 = 0
    return algebra.power(plain(1 - algebra.multiply(v, t)), exponent)


def _f_truncated(D: Term, t: Term, v: Term) -> Term:
    j = name("j'")
    body = Term("mul", Term("a_hat", j, v), t**j, Term("factorial", j) ** -1)
    return Term("sum", body, number(0), D, data=j.label)


def _cumulant(algebra: Algebra, k: int, mean: Value, *V: Value) -> Value:
    """(V d/dx)^(k-1) x at the mean."""
    known: list[list[Value]] = algebra.kept("cumulant", V, lambda: [[ZERO], [ZERO, ONE]])
    algebra.meter.foresee(STEP * len(V) ** 2 * (k * k - len(known) ** 2))
    while len(known) <= k:
        row: list[Value] = [ZERO] * (len(known[-1]) + len(V) - 1)
        for n, c in enumerate(known[-1]):
            for j, v in enumerate(V):
                if n and c and v:
                    row[n - 1 + j] = algebra.add(row[n - 1 + j], algebra.multiply(v * n, c))
        while len(row) > 1 and not row[-1]:
            row.pop()
        known.append(row)
    return algebra.polynomial_at(known[k], mean)


def _kernel_cumulant(k: KernelTerm, *law: KernelTerm) -> KernelTerm:
    """k! [t^k] log E[exp(ty)], for which the moments up to k are enough."""
    moment: KernelTerm = ["E", "y'0", ["pow", "y'0", "j'0"], *law]
    addend: KernelTerm = ["mul", moment, ["pow", "t'0", "j'0"], ["pow", ["factorial", "j'0"], -1]]
    return ["mul", ["factorial", k], ["coeff", "t'0", ["log", ["sum", "j'0", addend, 0, k]], k]]


def _connected(algebra: Algebra, *values: Value) -> Value:
    """Of two means and the coefficients of V: 0 if V vanishes between them, or else 1."""
    if not all(map(algebra.is_number, values)):
        return ONE
    first, second, *V = map(algebra.express, values)
    return ONE if are_connected(V, first, second) else ZERO


def _variance_function(family: Family, x: Expr) -> Expr:
    # A zero coefficient is kept for the first power, so that x must still be defined.
    listed = enumerate((*family.variance_coefficients, S.Zero))
    powers = ((c, Pow(x, n, evaluate=False)) for n, c in listed if c != 0 or n == 1)
    return Add(*(Mul(*pair, evaluate=False) for pair in powers), evaluate=False)


def _z(family: Family, x: Expr, mean: Expr = MEAN) -> Expr:
    centered = unevaluated.p(family, S.One, x, mean, evaluate=False)
    scale = Pow(_variance_function(family, mean), -S.Half, evaluate=False)
    return Mul(centered, scale, evaluate=False)


def _expectation(family: Family, body: Expr, mean: Expr = MEAN) -> Expr:
    # Independent copies are taken one at a time. One that the mean uses must come first, so that
    # it is the outer name there.
    bound = sorted(filter(is_observation, map(str, body.free_symbols))) or ["y"]
    if len(shared := {*map(str, mean.free_symbols)}.intersection(bound)) > 1:
        raise SymnefError(f"the mean has {' and '.join(sorted(shared))}, which E binds here")
    for copy in sorted(bound, key=lambda copy: copy not in shared):
        body = unevaluated.expectation(family, body, Symbol(copy), mean, evaluate=False)
    return body


def _variance(family: Family, body: Expr, mean: Expr = MEAN) -> Expr:
    of_square = _expectation(family, Pow(body, 2, evaluate=False), mean)
    squared = Pow(_expectation(family, body, mean), 2, evaluate=False)
    return Add(of_square, Mul(-1, squared, evaluate=False), evaluate=False)


def _polynomial(kind: Callable[..., Expr], latex: str, series: Kind | None = None) -> Definition:
    return Definition(
        kind.__name__,
        "k, y[, mu]",
        latex + "_{#1}(#2)",
        subscript="first",
        is_reserved=True,
        degrees=(0,),
        mean=2,
        formula=series and partial(_of_series, series),
        node=lambda family, k, y, mean=MEAN: kind(family, k, y, mean, evaluate=False),
        of_family=True,
    )


DEFINITIONS = [
    _polynomial(unevaluated.p, "p", "p"),
    _polynomial(unevaluated.tau, r"\tau", "tau"),
    _polynomial(unevaluated.p_hat, r"\hat{p}"),
    _polynomial(unevaluated.tau_hat, r"\hat{\tau}"),
    Definition("inverse_norm", degrees=(0,), formula=_inverse_norm),
    Definition("connected", formula=_connected),
    Definition(
        "a_hat",
        "k[, v2]",
        r"\hat{a}_{#1}",
        subscript="first",
        is_reserved=True,
        degrees=(0,),
        formula=lambda algebra, k, v: _a_hat(algebra, k, algebra.settled(v)),
        as_product=lambda j, k, v: product_below(k, j, v * j + 1),
        of_family=True,
        sympy=functions.a_hat,
    ),
    Definition(
        "a",
        "k[, v2]",
        "a_{#1}(v_2)",
        subscript="first",
        is_reserved=True,
        degrees=(0,),
        meaning=lambda k, v: Term("factorial", k) * Term("a_hat", k, v),
        of_family=True,
        sympy=functions.a,
    ),
    Definition(
        "f",
        "t[, v2]",
        "f(#1)",
        is_reserved=True,
        domain=_overlap_domain,
        formula=_overlap,
        of_family=True,
        sympy=functions.f,
    ),
    Definition(
        "f_truncated",
        "D, t[, v2]",
        r"f^{\le #1}(#2)",
        subscript="first",
        is_reserved=True,
        degrees=(0,),
        meaning=_f_truncated,
        of_family=True,
        sympy=functions.f_truncated,
    ),
    Definition("V", "x", "V(#1)", is_reserved=True, node=_variance_function, of_family=True),
    Definition(
        "z", "x[, mu]", "z(#1)", subscript="last", is_reserved=True, node=_z, of_family=True
    ),
    Definition(
        "E",
        "expr[, x]",
        r"\mathbb{E}[#1]",
        elsewhere="expectation expectedvalue mean",
        subscript="last",
        is_reserved=True,
        mean=1,
        node=_expectation,
        of_family=True,
    ),
    Definition(
        "Var",
        "expr[, x]",
        r"\operatorname{Var}[#1]",
        elsewhere="var variance",
        subscript="last",
        node=_variance,
        of_family=True,
    ),
    Definition(
        "cumulant",
        "k[, mu]",
        r"\kappa_{#1}",
        subscript="first",
        degrees=(0,),
        mean=1,
        domain=lambda _, k, *law: [Bound(fmpq(k), NONNEGATIVE, "a cumulant has negative order")],
        formula=_cumulant,
        node=lambda family, k, mean=MEAN: call("cumulant", k, AtMean(family, mean)),
        of_family=True,
        kernel=_kernel_cumulant,
    ),
]
