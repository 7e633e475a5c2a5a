"""Section 3.1: the addition formula, and expectations under an additive spike."""

from collections.abc import Iterator
from itertools import islice, zip_longest
from math import comb

from sympy import Add, Symbol

from symnef.exact.polynomials import Polynomial
from symnef.families.family import MEAN, Family
from symnef.language.settings import Setting
from symnef.verdicts.outcomes import Outcome, Verdict
from symnef.verifier.claim import Claim
from symnef.verifier.claims.generating_functions import rate
from symnef.verifier.comparison import Workbench, difference, fresh
from symnef.verifier.generic_families import above_degree_2, quadratic_only
from symnef.verifier.recurrences_in_use import P_IN_USE, TAU_IN_USE
from symnef.verifier.row_expectations import expectations
from symnef.verifier.stating import Assertion, Forms


def _adding(bench: Workbench) -> Iterator[bool]:
    """For each k, whether the rows so far are shown to keep G(x + y) = T(x) G(y).

    They do if they solve Q G' = P G and its like for T, and P(x + y) is P(y) plus the P(x) of T.
    That takes k products for a row, where (32) itself takes k^3.
    """
    y, zero = bench.frame.y, bench.frame.field.polynomial([])
    (P, Q), (P_of_T, Q_of_T) = (bench.frame.equation(kind, y) for kind in ("p", "tau"))
    pairs = ((zero + a, zero + b) for a, b in zip_longest(P, P_of_T, fillvalue=0))
    holds = Q_of_T == Q and all(b == y * b[1] and (a - b).degree() < 1 for a, b in pairs)
    for divided in zip(bench.long_division("p"), bench.long_division("tau"), strict=False):
        holds = holds and all(row == expected for row, expected in divided)
        yield holds


def addition(setting: Setting, order: int) -> Outcome:
    bench = Workbench(setting, order, held=32)
    for k, holds in zip(bench.degrees("addition"), _adding(bench), strict=False):
        if not holds and (found := _both_sides(bench, k)):
            return found
    return Outcome(Verdict.VERIFIED)


def _rates(family: Family) -> Forms:
    s, x, y = map(Symbol, "sxy")
    return {
        "form": rate(family, MEAN, "p", s, x + y),
        "T": rate(family, MEAN, "tau", s, x),
        "G": rate(family, MEAN, "p", s, y),
    }


def _both_sides(bench: Workbench, k: int) -> Outcome | None:
    x, y = fresh("x", bench.setting), fresh("y", bench.setting)
    ps, taus = ([*islice(bench.rows(kind), k + 1)] for kind in ("p", "tau"))
    terms = (comb(k, l) * bench.at(taus[k - l], x) * bench.at_y(ps[l], y) for l in range(k + 1))
    return difference(bench.setting, {"k": k}, bench.at_y(ps[k], x + y), Add(*terms))


def additive_expectation(setting: Setting, order: int) -> Outcome:
    """The expectation of (32) is (33), as long as E[p_l] is 0 for each l > 0."""
    bench = Workbench(setting, order, held=44)
    rows, holds = expectations(bench.frame, bench.rows("p")), True
    steps = zip(bench.degrees("additive-expectation"), rows, _adding(bench), strict=False)
    for k, (p, expectation), adds in steps:
        holds = holds and adds and expectation[0] == int(k == 0)
        if found := bench.monic(k, p) or (None if holds else _by_moments(bench, k, p)):
            return found
    return Outcome(Verdict.VERIFIED)


def _by_moments(bench: Workbench, k: int, p: Polynomial) -> Outcome | None:
    """(33) at one degree, with each power of x + y multiplied out."""
    moments = [*islice(bench.frame.moments(), k + 1)]
    left = bench.frame.field.polynomial(
        sum(p[i + j] * moments[j] * comb(i + j, j) for j in range(k - i + 1)) for i in range(k + 1)
    )
    tau = next(islice(bench.rows("tau"), k, None))
    return bench.compare_rows(k, left, tau, "tau", "both sides of (33) times the norm of p_k")


CLAIMS = (
    Claim(
        name="addition",
        aliases=("prop-3.7",),
        statement="p_k(x + y) = sum over l of binomial(k, l) tau_(k-l)(x) p_l(y)",
        typeset=r"For each $k$, $p_k(x + y) = \sum_l \binom{k}{l} \tau_{k-l}(x) p_l(y)$",
        assertions=(
            Assertion(
                "p(k, x + y) = sum(binomial(k, l) tau(k - l, x) p(l, y), l, 0, k)",
                families=quadratic_only,
            ),
            Assertion(
                "form = T + G",
                "V has degree 3 or more, and these are the logarithmic derivatives of the "
                "series of p_k(x + y), tau_k(x) and p_k(y), so that the first is the product of "
                "the others",
                _rates,
                above_degree_2,
            ),
            P_IN_USE,
            TAU_IN_USE,
        ),
        source="Proposition 3.7, (32)",
        section="3.1.5",
        check=addition,
        rescales=True,
    ),
    Claim(
        name="additive-expectation",
        aliases=("prop-3.8",),
        statement="E[p_k(x + y)] = tau_k(x), so E[p-hat_k(x + y)] = tau-hat_k(x)",
        typeset=(
            r"We have $\mathbb{E}[p_k(x + y)] = \tau_k(x)$, so $\mathbb{E}[\hat{p}_k(x + y)] = "
            r"\hat{\tau}_k(x)$"
        ),
        assertions=(
            Assertion("E[p(k, x + y)] = tau(k, x)"),
            Assertion("E[p_hat(k, x + y)] = tau_hat(k, x)", families=quadratic_only),
            P_IN_USE,
            TAU_IN_USE,
        ),
        source="Proposition 3.8, (33)",
        section="3.1.6",
        check=additive_expectation,
        rescales=True,
    ),
)
