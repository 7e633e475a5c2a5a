"""Proposition 2.6: the threshold of pre-transformed PCA."""

from collections.abc import Callable
from itertools import product
from typing import Any

import sympy
from sympy import Dummy, Rational, S, atan, cosh, oo, pi, sinh, sqrt

from symnef.exact.signs import sign
from symnef.families.basic import HyperbolicSecant
from symnef.lowdegree import outliers
from symnef.verdicts.outcomes import Counterexample, Outcome, Verdict
from symnef.verifier.certificates import Step, conclude
from symnef.verifier.claim import Claim

Threshold = Callable[[Any, Any], Any]

_SIGNALS = (S.One, Rational(3, 2), S(2), S(3), S(10))


def _bbp_parameters() -> tuple[Any, Any, list[Step]]:
    """E f(Z)^2 and E f'(Z) for the score f that the test applies, from the density (16) alone.

    With s = sinh(pi y/2), both integrands are rational in s.
    """
    y, s = Dummy("y"), sympy.Symbol("s")
    w, f = HyperbolicSecant(1).density(y, 0), outliers.sech_score(y, sympy)
    x = pi * y / 2
    in_s = {sinh(x): s, cosh(x): sqrt(1 + s**2), sympy.tanh(x): s / sqrt(1 + s**2)}
    steps, means, arc = [], [], pi * atan(s) / 8
    for name, g, sign_of_term in (("f^2", f**2, -1), ("f'", f.diff(y), 1)):
        primitive = arc + sign_of_term * pi * s / (8 * (1 + s**2))
        means.append(arc.subs(s, oo) - arc.subs(s, -oo))  # the other term vanishes at both ends
        text = f"{name} w dy = d({primitive}) with s = sinh(pi y/2), so E {name} = {means[-1]}"
        integrand = (g * w / sinh(x).diff(y)).xreplace(in_s)
        steps.append(Step(text.replace("**", "^"), integrand, primitive.diff(s)))
    return means[0], means[1], steps


def _between(threshold: Threshold) -> Outcome:
    """Noise of variance v and a spike theta > sqrt(v) give the edge and outlier of BBP."""
    v, slope, steps = _bbp_parameters()
    L, lamda = outliers.sech_critical_signal(sympy), Dummy("lamda", positive=True)
    theta = lamda * slope
    edge, planted, middle = 2 * sqrt(v), theta + v / theta, threshold(lamda, L)
    sides = {"above the null edge": (edge, middle), "below the outlier": (middle, planted)}
    for value, (place, pair) in product(_SIGNALS, sides.items()):
        left, right = (side.xreplace({lamda: value}) for side in pair)
        if sign(right - left) in (0, -1):
            counterexample = Counterexample({"lamda": value}, left, right)
            return Outcome(Verdict.REFUTED, f"the threshold is not {place}", counterexample)
    gap = (lamda - L) ** 2 / (2 * L**2 * lamda)
    steps += [
        Step("the outlier leaves the edge at lambda = L = 2 sqrt(2)/pi", L * slope, sqrt(v)),
        Step("the null edge is 2 sqrt(E f^2) = 2/L", edge, outliers.null_edge(L)),
        Step(
            "with theta = lambda E f', the outlier is theta + E f^2/theta = lambda/L^2 + 1/lambda",
            planted,
            outliers.planted_eigenvalue(lamda, L),
        ),
        Step("threshold - edge = (lambda - L)^2/(2 L^2 lambda)", middle - edge, gap),
        Step("outlier - threshold is the same", planted - middle, gap),
    ]
    return conclude(
        steps,
        "that is positive for every lambda > L",
        "for every lambda > lambda_*, given the BBP limits of the top eigenvalue",
    )


def _as_printed(lamda: Any, L: Any) -> Any:
    return (2 * L + L**2 * lamda + 1 / lamda) / 2  # (18)


def check_threshold(_order: int) -> Outcome:
    return _between(outliers.threshold)


def check_printed_threshold(_order: int) -> Outcome:
    return _between(_as_printed)


CLAIMS = (
    Claim(
        name="tpca-threshold",
        aliases=("prop-2.6",),
        statement="2/L < (2/L + lambda/L^2 + 1/lambda)/2 < lambda/L^2 + 1/lambda "
        "for lambda > L = 2 sqrt(2)/pi",
        source="Proposition 2.6, (18)",
        section="2.3",
        check=check_threshold,
        as_printed=check_printed_threshold,
        per_family=False,
    ),
)
