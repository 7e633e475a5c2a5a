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


WORKLOADS = [
    Workload("p_200 as an expression, Gaussian", hermite(True), hermite(False), target=2),
    Workload("p_200 as an expression, negative binomial", single("numeric", 200)),
    Workload("p_30 as an expression, symbolic negative binomial", single("symbolic", 30)),
    Workload("p_15 p_14 linearised, symbolic negative binomial", member("symbolic", linearisation)),
    Workload(
        "Gauss rule, 200 nodes, 50 digits, sech",
        member("sech", lambda family, _, mean: family.quadrature(200, mean, 50)),
    ),
    Workload("p_10000 as an expression, sech", single("sech", 10_000), within=60, long=True),
    Workload(
        "p_10000 as an expression, negative binomial",
        single("numeric", 10_000),
        within=60,
        long=True,
    ),
]
