"""Section 3.1: the addition formula, and expectations under an additive spike."""

from math import comb

from sympy import Add, Symbol

from symnef.exact.fields import balanced_sum
from symnef.exact.polynomials import Polynomial, Scalar
from symnef.families.family import MEAN, Family
from symnef.language.settings import Setting
from symnef.verdicts.outcomes import Outcome, Verdict
from symnef.verifier.claim import Claim
from symnef.verifier.claims.generating_functions import rate
from symnef.verifier.comparison import Workbench, difference, fresh
from symnef.verifier.generic_families import above_degree_2, quadratic_only
from symnef.verifier.recurrences_in_use import P_IN_USE, TAU_IN_USE
from symnef.verifier.stating import Assertion, Forms


def addition(setting: Setting, order: int) -> Outcome:
    """Up to any order, G(x + y) = T(x) G(y) is the same as T(0) = 1, dG/dy = A G and dT/dx = A T.

    Here A is dT/dx at 0. That takes k^2 products for a row, where (32) itself takes k^3.
    """
    bench = Workbench(setting, order, held=8, tables=6)
    ps, taus, A = [], [], []
    for k, p, tau in zip(
        bench.degrees("addition"), bench.rows("p"), bench.rows("tau"), strict=False
    ):
        ps.append(p)
        taus.append(tau)
        A.append(tau[1])
        holds = tau[0] == int(k == 0) and _differentiates(ps, A) and _differentiates(taus, A)
        if not holds and (found := _both_sides(bench, ps, taus)):
            return found
    return Outcome(Verdict.VERIFIED)


def _rates(family: Family) -> Forms:
    s, x, y = map(Symbol, "sxy")
    return {
        "form": rate(family, MEAN, "p", s, x + y),
        "T": rate(family, MEAN, "tau", s, x),
        "G": rate(family, MEAN, "p", s, y),
    }


def _differentiates(rows: list[Polynomial], A: list[Scalar]) -> bool:
    k = len(rows) - 1
    terms = [rows[k - j] * (a * comb(k, j)) for j, a in enumerate(A) if a]
    return not balanced_sum([-rows[k].derivative(), *terms])


def _both_sides(bench: Workbench, ps: list[Polynomial], taus: list[Polynomial]) -> Outcome | None:
    k, x, y = len(ps) - 1, fresh("x", bench.setting), fresh("y", bench.setting)
    terms = (comb(k, l) * bench.at(taus[k - l], x) * bench.at_y(ps[l], y) for l in range(k + 1))
    return difference(bench.setting, {"k": k}, bench.at_y(ps[k], x + y), Add(*terms))


def additive_expectation(setting: Setting, order: int) -> Outcome:
    """E p(x + y) = sum_j E[y^j]/j! times the j-th derivative of p at x, which is one product."""
    bench = Workbench(setting, order, held=48)
    frame, polynomial = bench.frame, bench.frame.field.polynomial
    factorials, series = [1], polynomial([])
    rows = zip(bench.rows("p"), bench.rows("tau"), frame.moments(), strict=False)
    for k, (p, tau, moment) in zip(bench.degrees("additive-expectation"), rows, strict=False):
        if found := bench.monic(k, p):
            return found
        series += polynomial([moment / factorials[k]]).left_shift(k)
        left = _weighted_reverse(bench, p, factorials).mul_low(series, k + 1)
        if left != _weighted_reverse(bench, tau, factorials) or tau.degree() > k:
            expectation = polynomial(left[k - i] / factorials[i] for i in range(k + 1))
            detail = "both sides of (33) times the norm of p_k"
            if found := bench.compare_rows(k, expectation, tau, "tau", detail):
                return found
        factorials.append(factorials[k] * (k + 1))
    return Outcome(Verdict.VERIFIED)


def _weighted_reverse(bench: Workbench, row: Polynomial, factorials: list[int]) -> Polynomial:
    """The derivatives of the row at 0, highest first, as the coefficients of a polynomial."""
    derivatives = [row[i] * weight for i, weight in enumerate(factorials)]
    return bench.frame.field.polynomial(reversed(derivatives))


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
    ),
)
