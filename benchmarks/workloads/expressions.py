"""Single polynomials, expectations and Gauss rules, as a sympy session asks for them."""

from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.harness import Call, Workload
from benchmarks.workloads.core import law, residue


def coefficient_sum(expression: Any) -> int:
    """A digest of a polynomial in one symbol, which does not evaluate it."""
    return sum(residue(term.as_coeff_Mul()[0]) for term in expression.args)


def hermite(ours: bool) -> Call:
    def prepare() -> Callable[[], Any]:
        from sympy import Symbol, hermite_prob

        from symnef import Gaussian

        y = Symbol("y")
        return partial(Gaussian(1).p, 200, y, 0) if ours else partial(hermite_prob, 200, y)

    return Call(prepare, coefficient_sum, "symnef" if ours else "sympy")


def member(name: str, job: Callable[[Any, Any, Any], Any]) -> Call:
    def prepare() -> Callable[[], Any]:
        from sympy import Symbol

        family, mean = law(name)
        return partial(job, family, Symbol("y"), mean)

    return Call(prepare)


def single(name: str, degree: int) -> Call:
    return member(name, lambda family, y, mean: family.p(degree, y, mean))


def linearisation(family: Any, y: Any, mean: Any) -> Any:
    return family.p_coefficients(family.p(15, y, mean) * family.p(14, y, mean), y, mean)


def at_points(formula: Callable[[Any, Any, Any], Any], first: float) -> Call:
    """`lambdify` of a formula in the sech family and two symbols, with an array for the second."""

    def prepare() -> Callable[[], Any]:
        import numpy
        from sympy import lambdify, symbols

        arguments, points = symbols("k y"), numpy.linspace(-10, 10, 10**5)
        node = formula(law("sech")[0], *arguments)
        lambdify([], 0)  # which imports scipy
        return lambda: lambdify(arguments, node)(first, points)

    return Call(prepare)


def overlap(_: Any, v: Any, t: Any) -> Any:
    from symnef.functions import f

    return f(t, v)


def gaussian(job: Callable[[Any, Any], Any]) -> Call:
    def prepare() -> Callable[[], Any]:
        from sympy import Symbol

        from symnef import Gaussian

        return partial(job, Gaussian(1), Symbol("y"))

    return Call(prepare)


def absolute_mean(family: Any, y: Any) -> float:
    return float(family.expectation(abs(family.p_hat(12, y, 0)), y, 0).evalf())


def irrational_moment() -> Callable[[], Any]:
    from sympy import sqrt

    from symnef import Poisson

    return partial(Poisson().moment, 1000, sqrt(2))


WORKLOADS = [
    Workload("p_200 as an expression, Gaussian", hermite(True), hermite(False), target=2),
    Workload("p_200 as an expression, negative binomial", single("numeric", 200)),
    Workload("p_30 as an expression, symbolic negative binomial", single("symbolic", 30)),
    Workload("p_15 p_14 linearised, symbolic negative binomial", member("symbolic", linearisation)),
    Workload(
        "Gauss rule, 200 nodes, 50 digits, sech",
        member("sech", lambda family, _, mean: family.quadrature(200, mean, 50)),
    ),
    Workload(
        "Gauss rule, 1000 nodes, negative binomial",
        member("numeric", lambda family, _, mean: family.quadrature(1000, mean)),
    ),
    Workload(
        "Gauss rule, 2000 nodes, Gaussian",
        gaussian(lambda family, _: family.quadrature(2000, 0)),
        within=5,
    ),
    Workload(
        "lambdify, p_hat_20 at 10^5 points, sech",
        at_points(lambda family, k, y: family.p_hat(k, y, 0), 20),
        within=0.3,
    ),
    Workload("lambdify, f at 10^5 points", at_points(overlap, 0.3), within=0.3),
    Workload("evalf, mean of abs(p_hat_12), Gaussian", gaussian(absolute_mean), within=2),
    Workload("moment 1000 at the mean sqrt(2), Poisson", Call(irrational_moment), within=1),
    Workload("p_10000 as an expression, sech", single("sech", 10_000), within=60, long=True),
    Workload(
        "p_10000 as an expression, negative binomial",
        single("numeric", 10_000),
        within=60,
        long=True,
    ),
]
