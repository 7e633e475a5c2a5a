"""Proposition 2.6: the threshold of pre-transformed PCA."""

from collections.abc import Callable

import sympy
from sympy import Expr, Rational, S, Symbol, pi, sqrt

from symnef.families.basic import HyperbolicSecant
from symnef.lowdegree import outliers
from symnef.verdicts.outcomes import Outcome, Verdict
from symnef.verifier.claim import Claim
from symnef.verifier.results import unordered
from symnef.verifier.stating import Assertion, Forms

Threshold = Callable[[Expr, Expr], Expr]

_SIGNALS = (S.One, Rational(3, 2), S(2), S(3), S(10))
# E f^2 and E f' for the score f. Two assertions of the claim integrate them.
_INFORMATION = pi**2 / 8


def _between(threshold: Threshold) -> Outcome:
    """Noise of variance v and a spike theta > sqrt(v) give the edge and outlier of BBP."""
    L, v = outliers.sech_critical_signal(sympy), _INFORMATION
    for lamda in _SIGNALS:
        theta, middle, at = lamda * v, threshold(lamda, L), {"lamda": lamda}
        edge, planted = 2 * sqrt(v), theta + v / theta
        sides = {"above the null edge": (edge, middle), "below the outlier": (middle, planted)}
        for place, (low, high) in sides.items():
            if found := unordered(at, low, high, f"the threshold is not {place}", strict=True):
                return found
    return Outcome(Verdict.VERIFIED, f"at lambda = {', '.join(map(str, _SIGNALS))}")


def _law() -> Forms:
    y = Symbol("y")
    return {"w": HyperbolicSecant(1).density(y, 0), "score": outliers.sech_score(y, sympy)}


def _formulas() -> Forms:
    L, lamda = outliers.sech_critical_signal(sympy), Symbol("lamda")
    return {
        "L": L,
        "edge": outliers.null_edge(L),
        "outlier": outliers.planted_eigenvalue(lamda, L),
        "threshold": outliers.threshold(lamda, L),
    }


_INTEGRALS = (
    "score w = -diff(w, y)",
    "score^2 w = pi diff(atan(sinh(pi y/2)) - sinh(pi y/2)/cosh(pi y/2)^2, y)/8",
    "diff(score, y) w = pi diff(atan(sinh(pi y/2)) + sinh(pi y/2)/cosh(pi y/2)^2, y)/8",
)
_GAPS = (
    "L = 2 sqrt(2)/pi",
    "edge = 2/L",
    "outlier = lambda/L^2 + 1/lambda",
    "threshold - edge = (lambda - L)^2/(2 L^2 lambda)",
    "outlier - threshold = (lambda - L)^2/(2 L^2 lambda)",
)


def _as_printed(lamda: Expr, L: Expr) -> Expr:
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
        typeset=(
            r"For $\lambda > L = 2\sqrt{2}/\pi$, $2/L < (2/L + \lambda/L^2 + 1/\lambda)/2 < "
            r"\lambda/L^2 + 1/\lambda$"
        ),
        assertions=(
            *(
                Assertion(x, "w is the density (16), and detect uses score", _law)
                for x in _INTEGRALS
            ),
            *(Assertion(x, "the names are the values that detect uses", _formulas) for x in _GAPS),
        ),
        conclusion=(
            r"So $E score^2 = E score' = pi^2/8 = 1/L^2 @ \mathbb{E}\,\mathit{score}^2 = "
            r"\mathbb{E}\,\mathit{score}' = \pi^2/8 = 1/L^2$, which gives BBP's edge and outlier. "
            r"Both gaps are positive for every $lambda > L @ \lambda > L$."
        ),
        proviso="for every lambda > lambda_*, given the BBP limits of the top eigenvalue",
        ordered=False,
        source="Proposition 2.6, (18)",
        section="2.3",
        check=check_threshold,
        as_printed=check_printed_threshold,
        per_family=False,
    ),
)
