"""Theorems 2.8 and 2.10, Kesten-Stigum and Remark 4.4.

Each rests on the fact that the norm stays bounded while snr < 1. What is checked is snr.
"""

from collections.abc import Iterator
from itertools import accumulate, islice
from math import prod
from typing import cast

from sympy import Add, Dummy, Expr, Rational, S, Symbol, cosh, gamma, pi, sinh, sqrt

from symnef.exact.fields import Field
from symnef.families.basic import Gamma, Gaussian, HyperbolicSecant
from symnef.families.family import Family
from symnef.lowdegree import fisher
from symnef.lowdegree.asymptotics import Asymptotics
from symnef.lowdegree.model import Model
from symnef.models.priors import Labels
from symnef.verdicts.outcomes import Outcome
from symnef.verifier.claim import Claim
from symnef.verifier.claims.small_models import Failures, mean_of, orthogonalised, unequal, verdict
from symnef.verifier.results import unordered
from symnef.verifier.stating import Assertion

_SECH = HyperbolicSecant(1)
_CRITICAL = 2 * sqrt(2) / pi
# These claims check cases, so a higher order would cost time and show no more.
_MOST_DEGREE = 12
_COMMUNITIES, _CYCLES = (2, 3, 4), (3, 4, 5)
# How far above lambda_* the theorems reach, times D or alpha.
_ENTRYWISE_MARGIN, _MIXED_MARGIN = Rational(1, 20), Rational(1, 10)


def _informations(family: Family, mu: Expr, degree: int) -> list[Expr]:
    """F_0, ..., F_degree from moments: the slope in x of E q(x + y) is E q'(y)."""
    frame = family.frame(mu)
    moments = list(islice(frame.moments(), 2 * degree + 1))
    basis = orthogonalised(moments, frame.field)
    terms = (mean_of(q.derivative(), moments) ** 2 / norm for q, norm in basis)
    return list(map(frame.field.express, accumulate(terms)))


def entrywise_threshold(degree: int) -> Outcome:
    lamda = Symbol("lamda")
    F = _informations(_SECH, S.Zero, degree)

    def failures() -> Failures:
        for D in range(1, degree + 1):
            odd = Add(*(Rational(1, k**2) for k in range(1, D + 1, 2)))
            yield unequal({"D": D}, F[D], odd, "F_D against the sum of 1/k^2 over odd k <= D")
            snr = (_CRITICAL + _ENTRYWISE_MARGIN / D) ** 2 * F[D]
            yield unordered({"D": D}, snr, 1, "snr at the end of the theorem's range", strict=True)
        found = Model.load("wigner", family=_SECH).snr(entrywise_degree=degree)
        yield unequal({"D": degree}, found, lamda**2 * F[degree], "the snr that is reported")

    return verdict(failures(), f"snr < 1 up to lambda_* + 1/(20 D), for 1 <= D <= {degree}")


def mixed_model(degree: int) -> Outcome:
    """The range of lambda is widest at alpha = 2 D + 1, past which y^D is in L^2."""
    F = _informations(_SECH, S.Zero, degree)

    def failures() -> Failures:
        for D in range(1, degree + 1):
            alpha = 2 * D + 1
            snr = (_CRITICAL + _MIXED_MARGIN / alpha) ** 2 * F[D]
            yield unordered({"alpha": alpha}, snr, 1, "snr at the end of the range", strict=True)

    return verdict(failures(), f"snr < 1 up to lambda_* + 1/(10 alpha), for 1 <= D <= {degree}")


def _cycle_sums(model: Model) -> Iterator[Expr]:
    """The limit of n^m times the squared planted mean of an m-cycle of z-scores, for each m.

    The mean of an edge is its spike, so that of a cycle is the trace of a power of a matrix.
    """
    prior, mu = cast(Labels, model.prior), model.null_means[0]
    n, k = prior.vertices, len(prior.labels)
    field = Field([mu, *model.spikes])
    step = [[field.convert((prior.spike([s, t]) - mu) / k) for t in range(k)] for s in range(k)]
    power, gain = step, field.convert(n / (mu * (1 - mu)))
    for m in range(2, _CYCLES[-1] + 1):
        power = [[sum(map(prod, zip(r, c, strict=True))) for c in step] for r in power]
        if m in _CYCLES:
            square = sum(power[s][s] for s in range(k)) ** 2 * gain**m
            yield Asymptotics(n, model.domain).limit(field.factored(square))


def kesten_stigum(_order: int) -> Outcome:
    a, b = Symbol("a"), Symbol("b")

    def failures() -> Failures:
        for k in _COMMUNITIES:
            model, snr = Model.load("sbm", subs={"k": k}), (a - b) ** 2 / (k * (a + (k - 1) * b))
            for m, found in zip(_CYCLES, _cycle_sums(model), strict=True):
                detail = "the weight of the m-cycles against (k - 1)^2 snr^m"
                yield unequal({"k": k, "m": m}, found, (k - 1) ** 2 * snr**m, detail)
            yield unequal({"k": k}, model.snr(), snr, "the snr that is reported")

    cases = f"k = {_COMMUNITIES[0]}..{_COMMUNITIES[-1]}, by cycles of length 3..{_CYCLES[-1]}"
    return verdict(failures(), cases)


def _by_density(family: Family, mu: Expr) -> Expr:
    """The integral of w'^2/w, for the three laws that the claim names."""
    y = Dummy("y", positive=True)
    w = family.density(y, mu)
    score = (w.diff(y) / w).expand()
    if isinstance(family, Gaussian):  # the score is linear
        return score.diff(y) ** 2 * family.variance(mu)
    if isinstance(family, Gamma):  # at unit scale, E y^j = Gamma(alpha + j)/Gamma(alpha)
        terms = (term.as_coeff_exponent(y) for term in Add.make_args((score**2).expand()))
        return Add(*(c * gamma(family.alpha + j) / gamma(family.alpha) for c, j in terms))
    # The score is a multiple of u = tanh(pi y/2), which has the arcsine law: E u^2 = 1/2.
    return (score / (sinh(pi * y / 2) / cosh(pi * y / 2))) ** 2 / 2


def fisher_information(degree: int) -> Outcome:
    laws = ((Gaussian(2), S.Zero), (Gamma(5), S(5)), (_SECH, S.Zero))

    def failures() -> Failures:
        for family, mu in laws:
            whole, F = _by_density(family, mu), _informations(family, mu, degree)
            yield unequal({}, fisher.information(family, mu), whole, f"the limit for {family}")
            found = fisher.truncated_information(family, mu, degree)
            yield unequal({"D": degree}, found, F[-1], f"F_D for {family}")
            for D in range(1, degree + 1):
                yield unordered({"D": D}, F[D], whole, f"F_D against the information of {family}")
                gap = whole - F[D]
                yield unordered({"D": D}, gap, Rational(1, 2 * D), f"what F_D lacks for {family}")

    cases = f"Gaussian(2), Gamma(5) and sech: I - 1/(2D) <= F_D <= I for 1 <= D <= {degree}"
    return verdict(failures(), cases)


def _below_1(margin: str) -> tuple[Assertion]:
    """The snr at entrywise degree k, this far above lambda_*."""
    information = "sum(coeff(tau_hat(j, x, 0), x, 1)^2, j, 1, k)"
    return (Assertion(f"(2 sqrt(2)/pi + {margin})^2 {information} < 1 for k >= 1", law=_SECH),)


_NO_LIMIT = "it rests on the limit of F_D, and the kernel has no limits"

CLAIMS = (
    Claim(
        name="entrywise-threshold",
        aliases=("thm-2.8",),
        statement="with sech noise and entrywise degree D, snr = lambda^2 F_D is below 1 for "
        "lambda < lambda_* + 1/(20 D)",
        typeset=(
            r"With sech noise and entrywise degree $D$, $\mathit{snr} = \lambda^2 F_D$ is below 1 "
            r"for $\lambda < \lambda_* + 1/(20 D)$"
        ),
        source="Theorem 2.8, (19)",
        section="2.3.1",
        assertions=_below_1("1/(20 k)"),
        no_proof=_NO_LIMIT,
        check=entrywise_threshold,
        last_order=_MOST_DEGREE,
        per_family=False,
    ),
    Claim(
        name="mixed-model",
        aliases=("thm-2.10",),
        statement="with sech noise, snr = lambda^2 F_D is below 1 for "
        "lambda < lambda_* + 1/(10 alpha), at each degree D with 2 D + 1 < alpha",
        typeset=(
            r"With sech noise, $\mathit{snr} = \lambda^2 F_D$ is below 1 for $\lambda < \lambda_* "
            r"+ 1/(10 \alpha)$, at each degree $D$ with $2D + 1 < \alpha$"
        ),
        source="Theorem 2.10, (20)",
        section="2.4",
        assertions=_below_1("1/(10 (2k + 1))"),
        no_proof=_NO_LIMIT,
        check=mixed_model,
        last_order=_MOST_DEGREE,
        per_family=False,
    ),
    Claim(
        name="kesten-stigum",
        statement="with 2, 3 or 4 communities, the block model has "
        "snr = (a - b)^2/(k (a + (k - 1) b))",
        typeset=(
            r"With 2, 3 or 4 communities, the block model has $\mathit{snr} = (a - b)^2/(k (a + (k"
            r" - 1) b))$"
        ),
        source="Section 4.1, (51)",
        section="4.1",
        check=kesten_stigum,
        no_proof="the language has no limit in n",
        ordered=False,
        per_family=False,
    ),
    Claim(
        name="fisher-information",
        aliases=("remark-4.4",),
        statement="for three laws, F_D, the sum of ([x] tau-hat_k)^2 over k <= D, is at most "
        "1/(2D) below the Fisher information I of the translates",
        typeset=(
            r"For three laws, $F_D = \sum_{k \le D} ([x] \hat{\tau}_k)^2$ is at most $1/(2D)$ "
            r"below the Fisher information $I$ of the translates"
        ),
        source="Remark 4.4",
        section="4.3.5",
        check=fisher_information,
        no_proof="the language has no integral for I",
        last_order=_MOST_DEGREE,
        per_family=False,
    ),
)
