"""Section 1.1: Table 1, affine images and the classification."""

from typing import cast

from sympy import Basic, Dummy, Expr, Integer, Rational, S, Symbol, Tuple

from symnef.exact.operands import substituted
from symnef.exact.signs import is_positive
from symnef.families.family import MEAN, Family
from symnef.families.frames import Frame
from symnef.families.general import NEF, Morris
from symnef.language.settings import Setting
from symnef.runtime.errors import SymnefError, UndecidedError
from symnef.verdicts.outcomes import Outcome, Verdict
from symnef.verifier.claim import Claim
from symnef.verifier.comparison import (
    Equation,
    Workbench,
    difference,
    first_difference,
    fresh,
    log_derivative,
    one_case,
)
from symnef.verifier.generic_families import each_formula, its_law
from symnef.verifier.results import refuted
from symnef.verifier.stating import Assertion, Forms

# A map that reflects, shrinks and shifts, for the checks that need numbers.
_A, _B = Rational(-2, 3), Integer(5)


def _of_psi(setting: Setting) -> list[Equation]:
    """psi is the cumulant function of the law with this mean and this V."""
    family, mu, theta = setting.family, setting.mean, fresh("theta", setting)
    psi = family.psi(theta, mu).doit()
    mean = psi.diff(theta)
    return [
        Equation("psi(0) = 0", substituted(psi, {theta: S.Zero}), S.Zero),
        Equation("psi'(0) = mu", substituted(mean, {theta: S.Zero}), mu),
        Equation("psi'' = V(psi')", mean.diff(theta), family.variance(mean)),
    ]


def _of_density(setting: Setting, x: Symbol) -> list[Equation]:
    """The density is taken with a symbol for its parameter, since a number could be huge."""
    try:
        basic, a, b = setting.family.classify(setting.mean)
    except SymnefError:  # V alone does not fix the law
        return []
    shape = [Dummy("shape", positive=True) for _ in basic.args]
    law, y = type(basic)(*shape).affine(a, b), fresh("y", setting)
    score = log_derivative(law.density(y, x), x)
    text = "the density at the mean x has d/dx log density = (y - x)/V(x)"
    score = cast(Expr, score.xreplace(dict(zip(shape, basic.args, strict=True))))
    return [Equation(text, score, (y - x) / setting.family.variance(x))]


def variance_function(setting: Setting, order: int) -> Outcome:
    x = fresh("x", setting)
    equations = [*_of_psi(setting), *_of_density(setting, x)]
    return first_difference(setting, equations, [x]) or Outcome(Verdict.VERIFIED)


def _psi(family: Family) -> Forms:
    return {"psi": family.psi(Symbol("theta"), MEAN).doit()}


def _density(family: Family) -> Forms:
    return {"w": family.density(Symbol("y"), MEAN).as_independent(MEAN, as_Add=False)[1]}


PSI_ASSERTIONS = tuple(
    Assertion(text, "psi is family.psi(theta, mu)", _psi, each_formula)
    for text in (
        "coeff(psi, theta, 0) = 0",
        "coeff(psi, theta, 1) = mu",
        "diff(psi, theta, 2) = V(diff(psi, theta))",
    )
)


def affine(setting: Setting, order: int) -> Outcome:
    family, mu = setting.family, setting.mean
    a, b, x = (fresh(name, setting) for name in "abx")
    image = Setting(setting.name, family.affine(a, b), a * mu + b)
    equations = [
        Equation("the image's V", image.family.variance(a * x + b), a**2 * family.variance(x)),
        *(_of_psi(image) if family.is_quadratic else ()),
    ]
    if found := first_difference(setting, equations) or _image_rows(setting, order):
        return found
    if not family.is_quadratic:
        return Outcome(Verdict.VERIFIED, f"V for every map, p_k for {_A * x + _B}")
    if (chosen := one_case(setting)) is None:
        raise UndecidedError("no admissible values were found to classify the family at")
    case, where = chosen
    detail = f"V and psi for every map, p_k for {_A * x + _B}, classified{where and ' at '}{where}"
    found = _classification(case.family, case.mean)
    return found or Outcome(Verdict.VERIFIED, detail)


def _image_rows(setting: Setting, order: int) -> Outcome | None:
    """In powers of y - mu, the image's p_k(y) is a^k p_k(y/a)."""
    bench = Workbench(setting, order, held=16, divides=True)
    frame, field = bench.frame.centered(), bench.frame.field
    # V is taken as it stands in the frame, so the constructor's tests of it do not apply.
    centered = Basic.__new__(NEF, Tuple(*map(field.express, frame.variance.coeffs())))
    image = Frame.over(field, centered.affine(_A, _B).variance_coefficients, _B).centered()
    a = field.convert(_A)
    rows = zip(bench.degrees("affine"), frame.rows("p", frame.y / a), image.rows("p"), strict=False)
    for k, row, moved in rows:
        if found := bench.compare_rows(k, moved, row * a**k, "tau", "p_k in x = y - mu"):
            return found
    return None


def _classification(family: Family, mu: Expr) -> Outcome | None:
    """From its V and one mean, an image is traced back to a family of Table 1 with the same v2."""
    for a, b in ((S.One, S.Zero), (_A, _B)):
        image, mean, x = family.affine(a, b), a * mu + b, Dummy("x")
        found = Morris(*(*image.variance_coefficients, 0, 0)[:3]).classify(mean)
        traced = Setting(family.name, found.family.affine(found.a, found.b), mean)
        at = {"a": a, "b": b}
        domain = traced.family.mean_domain
        for side, end in ((1, domain.start), (-1, domain.end)):
            if end.is_infinite or (is_inside := is_positive(side * (mean - end))):
                continue
            if is_inside is None:
                return Outcome(Verdict.UNDECIDED, f"{mean} could not be ordered against {end}")
            return refuted(
                at, mean, cast(Expr, end), f"the mean is past the end of {traced.family}"
            )
        sides = traced.family.variance(x), image.variance(x)
        if outcome := difference(traced, at, *sides, f"V of {traced.family}"):
            return outcome
        if type(found.family) is not type(family.classify(mu).family):
            return refuted(at, found.family.v2, family.v2, f"classified as {found.family}")
    return None


CLAIMS = (
    Claim(
        name="variance-function",
        aliases=("table-1",),
        statement="psi is the cumulant function for the V of Table 1 and, where V fixes the law, "
        "the density has the score (y - mu)/V",
        typeset=(
            r"$\psi$ is the cumulant function for the $V$ of Table 1 and, where $V$ fixes the law,"
            r" the density has the score $(y - \mu)/V$"
        ),
        assertions=(
            *PSI_ASSERTIONS,
            Assertion(
                "diff(w, mu) = w (y - mu)/V(mu)",
                "w is family.density(y, mu), less its factors that have no mu",
                _density,
                its_law,
            ),
        ),
        ordered=False,
        source="Table 1",
        section="1.1.1",
        check=variance_function,
    ),
    Claim(
        name="affine",
        aliases=("prop-1.6", "prop-2.1"),
        statement="a X + b has the variance function a^2 V((mu - b)/a), with the same v2; "
        "at one point, a quadratic V is that of such an image of Table 1",
        typeset=(
            r"The image $aX + b$ has the variance function $a^2 V((\mu - b)/a)$, with the same "
            r"$v_2$; at one point, a quadratic $V$ is that of such an image of Table 1"
        ),
        no_proof="the language has no affine images",
        first_order=0,
        source="Propositions 1.6 and 2.1",
        section="1.1.2",
        check=affine,
    ),
)
