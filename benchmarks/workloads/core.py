"""Tables of polynomials, and the verifier."""

from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.harness import Call, Command, Gp, Workload

PRIME = 1000003
SECH = "--family sech --set r=1 --set mu=0"
NEGATIVE_BINOMIAL = "--family negative-binomial --set m=7/2 --set mu=5/3"
_SECH_AT_ROOT = "--family sech --set r=1 --set 'mu=sqrt(2)'"
GP_NEGATIVE_BINOMIAL = "5/3, u + 2*u^2/7"


def law(name: str) -> tuple[Any, Any]:
    """A family and its mean."""
    from sympy import Rational, Symbol

    from symnef import HyperbolicSecant, Morris, NegativeBinomial

    return {
        "sech": (HyperbolicSecant(1), 0),
        "numeric": (NegativeBinomial(Rational(7, 2)), Rational(5, 3)),
        "symbolic": (NegativeBinomial(), Symbol("mu")),
        "morris": (Morris(), Symbol("mu")),
    }[name]


def polys(kind: str, name: str, order: int) -> Call:
    def prepare() -> Callable[[], Any]:
        from sympy import Symbol

        family, mean = law(name)
        return partial(getattr(family, f"{kind}_polys"), order, Symbol("y"), mean)

    return Call(prepare, lambda rows: residue(rows[-1].eval(2)))


def residue(value: Any) -> int:
    return int(value.p) * pow(int(value.q), -1, PRIME) % PRIME


def verification(claim: str, name: str, order: int) -> Call:
    def prepare() -> Callable[[], Any]:
        from symnef.verifier.catalogue import catalogue, verify

        catalogue()
        family, mean = law(name)
        return partial(verify, claim, family, order=order, subs={"mu": mean})

    return Call(prepare, lambda report: int(bool(report)))


def sympy_series(order: int) -> Call:
    def prepare() -> Callable[[], Any]:
        from sympy import atan, exp, factorial, series, symbols

        t, y = symbols("t y")
        return lambda: series(exp(y * atan(t)), t, 0, order + 1).coeff(t, order) * factorial(order)

    return Call(prepare, lambda tau: residue(tau.subs("y", 2)), "sympy.series")


def ring_series(order: int) -> Call:
    def prepare() -> Callable[[], Any]:
        from sympy import QQ, factorial, ring
        from sympy.polys.ring_series import rs_atan, rs_exp

        _, t, y = ring("t y", QQ)
        scale = int(factorial(order))
        return lambda: (
            rs_exp(y * rs_atan(t, t, order + 1), t, order + 1).coeff_wrt(t, order) * scale
        )

    return Call(prepare, lambda tau: residue(tau(0, 2)), "ring_series")


# In a suitable scale every quadratic V is w + u + v u^2 at the mean 0, so the peer has two symbols.
_GP_SYMBOLIC = "0, w + u + v*u^2"

WORKLOADS = [
    Workload(
        "`tau_polys`, sech, K = 2000",
        polys("tau", "sech", 2000),
        Gp("translation_table(2000)", f"subst(result[2001], y, 2) % {PRIME}"),
        target=1,
    ),
    Workload(
        "`p_polys`, negative binomial, K = 1300",
        polys("p", "numeric", 1300),
        Gp(
            f"orthogonal_table(1300, {GP_NEGATIVE_BINOMIAL}, 21)",
            f"subst(result[1301], y, 42) / 21^1300 % {PRIME}",
        ),
        target=2,
    ),
    *(
        Workload(
            f"`{claim}`, {words}, K = {order}",
            verification(claim, name, order),
            Gp(f"expectation_check({order}, {arguments})"),
            target=2,
        )
        for claim, words, name, order, arguments in (
            ("orthogonality", "sech", "sech", 1900, "0, 1 + u^2"),
            ("orthogonality", "negative binomial", "numeric", 1400, f"{GP_NEGATIVE_BINOMIAL}, 21"),
            ("orthogonality", "negative binomial, all symbolic", "symbolic", 120, _GP_SYMBOLIC),
            ("kin-expectation", "`Morris()`, all symbolic", "morris", 120, _GP_SYMBOLIC),
        )
    ),
    Workload(
        "`c-bound`, K = 15000; the peer is not rigorous",
        verification("c-bound", "sech", 15000),
        Gp("c_bound_check(15000)"),
        target=2,
    ),
    Workload("`tau_polys`, sech, K = 12", polys("tau", "sech", 12), sympy_series(12)),
    Workload("`tau_polys`, sech, K = 100", polys("tau", "sech", 100), ring_series(100)),
    Workload("`symnef --help`", Command("--help"), within=0.1),
    Workload("`symnef verify`", Command("verify"), within=2),
    Workload("`symnef verify --order 40`", Command("verify --order 40"), within=60),
    *(
        Workload(
            f"`symnef verify {claim} --order {order}`, {words}",
            Command(f"verify {claim} --order {order} {options}"),
            within=seconds,
        )
        for claim, order, words, options, seconds in (
            ("orthogonality", 200, "gamma", "--family gamma", 5),
            ("additive-expectation", 200, "Poisson", "--family poisson", 5),
            ("additive-expectation", 200, "sech, μ = √2", _SECH_AT_ROOT, 2),
            ("addition", 400, "negative binomial", NEGATIVE_BINOMIAL, 3),
        )
    ),
    *(
        Workload(
            f"`symnef verify {claim} --order 3000`{name}",
            Command(f"verify {claim} --order 3000 {options}"),
            within=seconds,
            megabytes=megabytes,
            long=True,
        )
        for claims, name, options, seconds, megabytes in (
            (("orthogonality", "cor-3.4"), ", sech", SECH, 120, 1024),
            (("orthogonality", "cor-3.4"), ", negative binomial", NEGATIVE_BINOMIAL, 240, 2048),
            (("prop-3.12", "c-bound", "prop-4.1"), "", "", 120, 1024),
        )
        for claim in claims
    ),
]
