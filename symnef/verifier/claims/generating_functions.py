"""Proposition 3.5 and Definition 3.6: the closed forms of the two generating functions."""

from functools import partial
from typing import cast

from sympy import Add, Dummy, Expr, Mul, S, Symbol, log, sqrt

from symnef.exact.signs import is_zero
from symnef.families import closed_forms
from symnef.families.family import MEAN, Family
from symnef.families.frames import Kind
from symnef.language.settings import Setting
from symnef.verdicts.outcomes import Outcome, Verdict
from symnef.verifier.claim import Claim
from symnef.verifier.claims.variance_functions import PSI_ASSERTIONS
from symnef.verifier.comparison import Equation, Workbench, difference, fresh, log_derivative
from symnef.verifier.generic_families import above_degree_2, each_formula
from symnef.verifier.recurrences_in_use import P_IN_USE, TAU_IN_USE
from symnef.verifier.stating import Assertion, Forms
from symnef.verifier.witness import domain_of

_NAMES: dict[Kind, str] = {"p": "G", "tau": "T"}
# How far a closed form that fails its differential equation is expanded for a counterexample.
_SEARCH_DEGREE = 8

s, y = Dummy("s"), Dummy("y")


def _closed_form(setting: Setting, kind: Kind) -> Expr:
    return getattr(setting.family, f"{kind}_generating_function")(s, y, setting.mean).doit()


def _at(form: Expr, new_s: Expr, new_y: Expr) -> Expr:
    return cast(Expr, form.xreplace({s: new_s, y: new_y}))


def rate(family: Family, mean: Expr, kind: Kind, s: Symbol, y: Expr) -> Expr:
    """The P/Q that generates the rows: G'/G or T'/T."""
    frame = family.frame(mean, s, y)
    field = frame.field
    P, Q = map(field.polynomial, frame.equation(kind, field.convert(y)))
    return field.express(P(field.convert(s)) / Q(field.convert(s)))


def _solves_its_equation(setting: Setting, kind: Kind) -> bool:
    closed, wanted = _closed_form(setting, kind), rate(setting.family, setting.mean, kind, s, y)
    start = Equation("at s = 0", _at(closed, S.Zero, y), S.One)
    return start.cancels() and Equation("P/Q", log_derivative(closed, s), wanted).cancels()


def _named_form(kind: Kind, family: Family) -> Forms:
    closed = _closed_form(Setting(family.name, family, MEAN), kind)
    return {_NAMES[kind]: _at(closed, Symbol("s"), Symbol("y"))}


def _exponent(kind: Kind, family: Family) -> Forms:
    closed = _closed_form(Setting(family.name, family, MEAN), kind)
    scaled = _at(closed, Symbol("s") / family.variance(MEAN), Symbol("y"))
    factors = (factor.as_base_exp() for factor in Mul.make_args(scaled))
    return {"form": Add(*(power * log(base) for base, power in factors))}


def _of_closed_form(kind: Kind, numerator: str) -> list[Assertion]:
    """Above degree 2 the recurrence is long, so the equation that defines the series is proved.

    Its terms stay small in the logarithm, with the series variable divided by V.
    """
    name, member = _NAMES[kind], f"family.{kind}_generating_function"
    where = f"V has degree 3 or more, and form is log {member}(s/V(mu), y, mu)"
    equations = "coeff(form, s, 0) = 0", f"V(mu + s) diff(form, s) = {numerator}"
    return [
        Assertion(
            f"coeff({name}, s, k) = {kind}(k, y)/k!",
            f"{name} is {member}(s, y, mu)",
            partial(_named_form, kind),
            each_formula,
        ),
        *(Assertion(x, where, partial(_exponent, kind), above_degree_2) for x in equations),
    ]


def _first_wrong_coefficient(setting: Setting, kind: Kind) -> Outcome:
    """For a closed form that does not solve the equation of its series."""
    closed, shown = _closed_form(setting, kind), fresh("y", setting)
    for k in range(_SEARCH_DEGREE + 1):
        row = getattr(setting.family, kind)(k, shown, setting.mean)
        coefficient = _at(closed, S.Zero, shown)
        if found := difference(setting, {"k": k}, row, coefficient, f"{kind}_k"):
            return found
        closed = closed.diff(s)
    return Outcome(Verdict.UNDECIDED, f"the closed form of {_NAMES[kind]} could not be confirmed")


def generating_function(setting: Setting, order: int) -> Outcome:
    """The closed form has the logarithmic derivative P/Q; the rows must give G' = P (G/Q)."""
    for kind in _NAMES:
        if not _solves_its_equation(setting, kind):
            return _first_wrong_coefficient(setting, kind)
    bench = Workbench(setting, order, held=32)
    divisions = [bench.long_division(kind) for kind in _NAMES]
    for k, *pairs in zip(bench.degrees("generating-function"), *divisions, strict=False):
        for kind, (row, expected) in zip(_NAMES, pairs, strict=True):
            if found := bench.compare_rows(k, row, expected, kind, f"{kind}_k"):
                return found
    return Outcome(Verdict.VERIFIED, _formula_in_use(setting.family))


def _formula_in_use(family: Family) -> str:
    """Above degree 2, only the closed form of the general case is checked."""
    if family.is_quadratic or None not in closed_forms.case(family.variance_coefficients):
        return ""
    return "where V keeps its degree and the multiplicities of its roots"


def as_printed(setting: Setting, order: int) -> Outcome:
    """(29) expands in z(t) = (t - mu)/sqrt(V); compare the terms of first order in t - mu."""
    V, shown = setting.family.variance(setting.mean), fresh("y", setting)
    if is_zero(V - 1, domain_of(setting.family, [setting.mean])):
        return generating_function(setting, order)
    printed = setting.family.p(1, shown, setting.mean) / sqrt(V)
    true = _at(_closed_form(setting, "p").diff(s), S.Zero, shown) / V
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
        typeset=(
            r"Where $\psi'(\theta) = \mu + Vs$, $\sum_k p_k s^k/k! = \exp(y\theta - \psi(\theta))$"
            r" and $\sum_k \tau_k s^k/k! = \exp(y\theta)$"
        ),
        assertions=(
            *_of_closed_form("p", "y - mu - s"),
            *_of_closed_form("tau", "y"),
            *PSI_ASSERTIONS,
            P_IN_USE,
            TAU_IN_USE,
        ),
        conclusion=(
            r"$p_k$ and $tau_k @ \tau_k$ are defined by $G'/G = (y - M) V/V(M)$ and $T'/T = y "
            r"V/V(M)$, with $M = mu + V s @ M = \mu + V s$. Since $d theta = dM/V(M) @ d\theta = "
            r"dM/V(M)$, $G = exp(y theta - psi(theta)) @ G = \exp(y\theta - \psi(\theta))$ and $T "
            r"= exp(y theta) @ T = \exp(y\theta)$."
        ),
        source="Proposition 3.5, (29) and (30), corrected",
        section="3.1.4",
        check=generating_function,
        rescales=True,
        as_printed=as_printed,
    ),
)
