"""Proposition 3.5 and Definition 3.6: the closed forms of the two generating functions."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sympy import S, sqrt

from symnef.exact.signs import is_zero
from symnef.families.frames import Kind
from symnef.language.settings import Setting
from symnef.verdicts.outcomes import Outcome, Verdict
from symnef.verifier import certificates
from symnef.verifier.certificates import Step, s, y
from symnef.verifier.claim import Claim
from symnef.verifier.claims.families import cumulant_steps
from symnef.verifier.comparison import Workbench, difference, fresh
from symnef.verifier.witness import domain_of

_NAMES: dict[Kind, str] = {"p": "G", "tau": "T"}
# How far a closed form that fails its differential equation is expanded for a counterexample.
_SEARCH_DEGREE = 8


def _closed_form(setting: Setting, kind: Kind) -> Any:
    return getattr(setting.family, f"{kind}_generating_function")(s, y, setting.mean).doit()


def _series_steps(setting: Setting, kind: Kind) -> list[Step]:
    closed, name = _closed_form(setting, kind), _NAMES[kind]
    from_rows = certificates.logarithmic_derivative(setting.family.frame(setting.mean), kind)
    return [
        Step(f"the closed form of {name} is 1 at s = 0", closed.xreplace({s: S.Zero}), 1),
        Step(
            f"it has the rational logarithmic derivative that generates the {kind}_k",
            certificates.log_derivative_of(closed, s),
            from_rows,
        ),
    ]


def _first_wrong_coefficient(setting: Setting, kind: Kind) -> Outcome:
    """For a closed form that does not solve the equation of its series."""
    closed, shown = _closed_form(setting, kind), fresh("y", setting)
    for k in range(_SEARCH_DEGREE + 1):
        row = getattr(setting.family, kind)(k, shown, setting.mean)
        coefficient = closed.xreplace({s: S.Zero, y: shown})
        if found := difference(setting, {"k": k}, row, coefficient, f"{kind}_k"):
            return found
        closed = closed.diff(s)
    return Outcome(Verdict.UNDECIDED, f"the closed form of {_NAMES[kind]} could not be confirmed")


def generating_function(setting: Setting, order: int) -> Outcome:
    """The closed form has the logarithmic derivative P/Q; the rows must give G' = P (G/Q).

    G/Q is found by long division of ordinary series, not by the recurrence that made the rows.
    """
    steps = []
    for kind in _NAMES:
        steps += _series_steps(setting, kind)
        if not all(step.holds() for step in steps[-2:]):
            return _first_wrong_coefficient(setting, kind)
    bench = Workbench(setting, order, held=32)
    checks = [_long_division(bench, kind) for kind in _NAMES]
    for _, *outcomes in zip(bench.degrees("generating-function"), *checks, strict=False):
        if found := next(filter(None, outcomes), None):
            return found
    against_psi = [
        *(cumulant_steps(setting) if setting.family.is_quadratic else ()),
        *certificates.likelihood_ratio(bench.frame),
        *certificates.translation(bench.frame),
    ]
    conclusion = "so G = exp(y theta - psi(theta)) and T = exp(y theta), where psi'(theta) = M"
    outcome = certificates.conclude(against_psi, conclusion)
    return replace(
        outcome, proof=outcome.proof and (*(step.text for step in steps), *outcome.proof)
    )


def _long_division(bench: Workbench, kind: Kind) -> Iterator[Outcome | None]:
    frame = bench.frame
    P, Q = frame.equation(kind, frame.y)
    quotient: deque[Any] = deque(maxlen=max(len(P), len(Q)))  # of G/Q, latest first
    expected, k_factorial = frame.field.polynomial([1]), 1
    for k, row in enumerate(bench.rows(kind)):
        yield bench.compare_rows(k, row, expected, kind, f"{kind}_k")
        known = sum(earlier * q for earlier, q in zip(quotient, Q[1:], strict=False))
        quotient.appendleft(row / k_factorial - known)
        expected = sum(part * p for part, p in zip(quotient, P, strict=False)) * k_factorial
        k_factorial *= k + 1


def as_printed(setting: Setting, order: int) -> Outcome:
    """(29) expands in z(t) = (t - mu)/sqrt(V); compare the terms of first order in t - mu."""
    V, shown = setting.family.variance(setting.mean), fresh("y", setting)
    if is_zero(V - 1, domain_of(setting.family, [setting.mean])):
        return generating_function(setting, order)
    printed = setting.family.p(1, shown, setting.mean) / sqrt(V)
    true = _closed_form(setting, "p").diff(s).xreplace({s: S.Zero, y: shown}) / V
    detail = "the coefficient of t - mu in (29); the series variable must be (t - mu)/V"
    return difference(setting, {"k": 1}, printed, true, detail) or generating_function(
        setting, order
    )


CLAIMS = (
    Claim(
        name="generating-function",
        aliases=("prop-3.5",),
        statement="sum p_k s^k/k! = exp(y theta - psi(theta)) and sum tau_k s^k/k! = exp(y theta), "
        "where psi'(theta) = mu + V s",
        source="Proposition 3.5, (29) and (30), corrected",
        section="3.1.4",
        check=generating_function,
        as_printed=as_printed,
    ),
)
