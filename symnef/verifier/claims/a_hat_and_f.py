"""Sections 3.3 and 3.4: the series of f, and two inequalities for a-hat_k(v), with v symbolic.

The admissible v are those of Proposition 2.1: v >= 0, and v = -1/m for m = 1, 2, ...
"""

from collections.abc import Iterator
from itertools import islice, pairwise, product
from typing import cast

from flint import fmpq, fmpq_poly
from sympy import Dummy, Expr, Piecewise, Poly, Product, S, Sum, Symbol, cancel, factorial, oo, rf

from symnef.exact.to_sympy import rational, univariate
from symnef.families.frames import require_room
from symnef.functions import a_hat, f
from symnef.functions.sequences import a_hat_sequence
from symnef.runtime.progress import degrees
from symnef.verdicts.outcomes import Outcome, Verdict
from symnef.verifier.claim import Claim
from symnef.verifier.results import refuted
from symnef.verifier.stating import Assertion, Forms

_V = fmpq_poly([0, 1])


def _a_hats(order: int, label: str) -> Iterator[tuple[int, fmpq_poly]]:
    require_room(a_hat_sequence(_V), order, 8)
    return zip(degrees(order, label), a_hat_sequence(_V), strict=False)


def closed_form(t: Expr, v: Expr) -> Expr:
    """f(t; v) near t = 0, as users get it for a v that is not 0."""
    return f(t, v).rewrite(Piecewise).args[1].expr


def f_series(order: int) -> Outcome:
    """The derivatives of the closed form at 0, by the power rule, against the products (23)."""
    t, v = Dummy("t"), Dummy("v")
    F = closed_form(t, v)
    base, exponent = F.as_base_exp()
    first, step = (_polynomial(part, v) for part in (exponent * base.diff(t), base.diff(t)))
    derivative = _polynomial(F.subs(t, 0), v)
    for n, constant in _a_hats(order, "f-series"):
        if derivative != constant:
            left, right = (univariate(side, Symbol("v")) for side in (derivative, constant))
            return refuted({"k": n}, left, right, "k! times the coefficient of t^k")
        derivative *= first - step * n
    return Outcome(Verdict.VERIFIED)


def _closed_forms() -> Forms:
    t, v = Symbol("t"), Symbol("v")
    return {"F": closed_form(t, v), "G": f(t, 0)}


def _product() -> Forms:
    definition = a_hat(Symbol("k", integer=True, nonnegative=True), Symbol("v")).rewrite(Product)
    return {"form": definition.xreplace({definition.variables[0]: Symbol("j")})}


def _polynomial(expression: Expr, v: Expr) -> fmpq_poly:
    return fmpq_poly([fmpq(c.p, c.q) for c in reversed(Poly(cancel(expression), v).all_coeffs())])


def f_series_as_printed(order: int) -> Outcome:
    """Look for a t at which f is finite while the terms of the series do not tend to 0.

    The ratio (1 + v k) t/(k + 1) of one term to the last moves monotonically from t to v t.
    """
    k = Symbol("k")
    for v, t in product((-1, 0, 1), (1, -1)):
        if f(t, v).is_finite and v > 0 and min(abs(t), abs(v * t)) >= 1:
            terms = islice(a_hat_sequence(fmpq(v)), 4)
            shown = ", ".join(str(rational(a) * t**n / factorial(n)) for n, a in enumerate(terms))
            series = Sum(
                a_hat(k, v).rewrite(rf).rewrite(factorial) * S(t) ** k / factorial(k), (k, 0, oo)
            )
            detail = f"the series diverges: its terms {shown}, ... do not tend to 0"
            return refuted({"v": v, "t": t}, f(t, v), cast(Expr, series), detail)
    return f_series(order)


def _slopes(order: int, label: str) -> list[fmpq]:
    """The s_j with a-hat_k(v) = (1 + s_0 v) ... (1 + s_(k-1) v), as far as that holds."""
    slopes, last = [], fmpq_poly([1])
    for k, constant in _a_hats(order, label):
        slope = constant[1] - last[1]
        if constant != (last * fmpq_poly([1, slope]) if k else 1):
            break
        slopes.append(slope)
        last = constant
    return slopes


def _ordered_factors(order: int, label: str) -> bool:
    """Whether the slopes start at 0 and rise by steps of 0 or 1, up to the order.

    Then each factor grows with v, and with j where v > 0. At v = -1/m the factors fall with j,
    and reach 0 before any is negative. Both propositions follow factor by factor.
    """
    slopes = _slopes(order, label)
    return (
        len(slopes) == order + 1
        and not slopes[0]
        and all(b - a in (0, 1) for a, b in pairwise(slopes))
    )


def _sampled(order: int) -> list[tuple[Expr, list[Expr]]]:
    """Admissible values of v, rising, each with its a-hat_0(v), ..., a-hat_order(v)."""
    constants = list(islice(a_hat_sequence(_V), order + 1))
    grid = [
        *(fmpq(-1, m) for m in range(1, order + 2)),
        fmpq(0),
        *(fmpq(2) ** n for n in (-8, 0, 8)),
    ]
    return [(rational(v), [rational(constant(v)) for constant in constants]) for v in grid]


_NO_ARGUMENT = Outcome(Verdict.UNDECIDED, "a-hat_k does not factor as expected")
_FOR_ALL = Outcome(Verdict.VERIFIED, "for all admissible v")


def a_monotone(order: int) -> Outcome:
    if _ordered_factors(order, "a-monotone"):
        return _FOR_ALL
    for k, ((v, lower), (w, upper)) in product(range(order + 1), pairwise(_sampled(order))):
        if lower[k] < 0:
            return refuted({"k": k, "v": v}, 0, lower[k])
        if lower[k] > upper[k]:
            return refuted({"k": k, "v": v, "w": w}, lower[k], upper[k])
    return _NO_ARGUMENT


def a_multiplicative(order: int) -> Outcome:
    if _ordered_factors(order, "a-multiplicative"):
        return Outcome(Verdict.VERIFIED, "for all admissible v, and any k_i whose sum is in range")
    for total, (v, constants) in product(range(order + 1), _sampled(order)):
        for k in range(total + 1):
            left, right = constants[k] * constants[total - k], constants[total]
            if left != right and v * (right - left) <= 0:
                return refuted({"k": k, "l": total - k, "v": v}, left, right)
    return _NO_ARGUMENT


CLAIMS = (
    Claim(
        name="f-series",
        aliases=("prop-3.12",),
        statement="f(t; v) = sum a-hat_k(v) t^k/k!, where the series converges",
        typeset=r"Where the series converges, $f(t; v) = \sum_k \hat{a}_k(v) t^k/k!$",
        assertions=(
            Assertion("coeff(F, t, k) = a_hat(k, v)/k!", "F is f(t, v) for v != 0", _closed_forms),
            Assertion("coeff(G, t, k) = a_hat(k, 0)/k!", "G is f(t, 0)", _closed_forms),
            Assertion("a_hat(k, v) = form", "form is a_hat(k, v).rewrite(Product)", _product),
            Assertion("a_hat(k + 1, v)/(k + 1)! = (v + (1 - v)/(k + 1)) a_hat(k, v)/k!"),
        ),
        conclusion=(
            r"The ratio of the coefficients tends to $v$, so the radius is $1/v$ for $v > 0$. For "
            r"$v = -1/m$ the factor $1 + v m$ ends the series."
        ),
        proviso="as a series; as numbers for |t| < 1/v if v > 0, and for all t if v is 0 or -1/m",
        source="Proposition 3.12, (39), corrected",
        section="3.3.2",
        check=f_series,
        as_printed=f_series_as_printed,
        per_family=False,
    ),
    Claim(
        name="a-monotone",
        aliases=("prop-3.13",),
        statement="a-hat_k(v) is non-negative, and does not fall as the admissible v rises",
        typeset=(
            r"Each $\hat{a}_k(v)$ is non-negative, and does not fall as the admissible $v$ rises"
        ),
        source="Proposition 3.13",
        section="3.4.1",
        assertions=(
            Assertion("a_hat(k, v) <= a_hat(k, w) for 0 <= v, v <= w"),
            Assertion("a_hat(k, -1/m) <= a_hat(k, -1/(m + 1)) for m integer, m >= 1"),
            Assertion("a_hat(k, -1/m) <= a_hat(k, 0) for m integer, m >= 1"),
            Assertion("a_hat(k, -1) >= 0"),
        ),
        conclusion=(
            r"The admissible $v$ are $-1 < -1/2 < -1/3 < ... @ -1 < -1/2 < -1/3 < \dots$ and $v >="
            r" 0 @ v \ge 0$, so these make a chain."
        ),
        check=a_monotone,
        first_order=2,  # a-hat_0 and a-hat_1 are 1
        per_family=False,
    ),
    Claim(
        name="a-multiplicative",
        aliases=("prop-3.14",),
        statement="the product of the a-hat_(k_i)(v) is <=, = or >= a-hat_(sum of k_i)(v), "
        "as v is >, = or < 0",
        typeset=(
            r"The product of the $\hat{a}_{k_i}(v)$ is at most, equal to or at least "
            r"$\hat{a}_{\sum k_i}(v)$, as $v > 0$, $v = 0$ or $v < 0$"
        ),
        source="Proposition 3.14",
        section="3.4.2",
        assertions=(
            Assertion("a_hat(k, v) a_hat(l, v) <= a_hat(k + l, v) for v > 0"),
            Assertion("a_hat(k, 0) a_hat(l, 0) = a_hat(k + l, 0)"),
            Assertion("a_hat(k, -1/m) a_hat(l, -1/m) >= a_hat(k + l, -1/m) for m integer, m >= 1"),
            Assertion("a_hat(k, v) >= 0 for v > 0"),
            Assertion("a_hat(k, -1/m) >= 0 for m integer, m >= 1"),
        ),
        conclusion="No factor is negative, so more than two follow by induction.",
        check=a_multiplicative,
        first_order=2,  # a-hat_0 and a-hat_1 are 1
        per_family=False,
    ),
)
