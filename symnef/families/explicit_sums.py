"""p_k and tau_k as one sum, or as a `hyper`, for any quadratic V.

Factor the Q of a frame as (1 + A s)(1 + B s), and put u = s/(1 + B s) and d = A - B. Then

    T = (1 + d u)^(y/d),    G = (1 + B s)^(-1/v2) (1 + d u)^(w/d),    where w = y - mu + V/A.

Each coefficient is a terminating series. A d or a v2 that is 0 gives its limit.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import cast

from sympy import (
    Dummy,
    Eq,
    Expr,
    S,
    Sum,
    factorial,
    ff,
    hyper,
    rf,
    sqrt,
)
from sympy.logic.boolalg import Boolean

from symnef.exact.products import tidy
from symnef.families.closed_forms import local_values
from symnef.families.frames import Kind
from symnef.families.natural_family import NaturalFamily
from symnef.functions.cases import Piecewise
from symnef.functions.terminating import Terminating
from symnef.functions.whole_limits import floor
from symnef.functions.zeros import from_degree_0
from symnef.runtime.errors import SymnefError


def explicit(kind: Kind, rule: type, family: NaturalFamily, k: Expr, y: Expr, mu: Expr) -> Expr:
    """The polynomial by the `rule` Sum or hyper. Symbols in V may leave several cases."""
    cases = []
    for form, condition in _cases(kind, rule, family, k, y, mu):
        if isinstance(form, Terminating):
            form = form.as_sum() if rule is Sum else form.as_hyper()
        cases.append((form, condition))
    return from_degree_0(Piecewise(*cases), k)


def _cases(
    kind: Kind, rule: type, family: NaturalFamily, k: Expr, y: Expr, mu: Expr
) -> Iterator[tuple[Terminating | Expr, Boolean]]:
    V, slope, v, discriminant = local_values(family.variance_coefficients, mu)
    law = None
    with suppress(SymnefError):
        law = family.classify(mu).family.name

    def vanishes(value: Expr) -> Boolean:
        return cast(Boolean, Eq(value, 0) if law is None else S(value == 0))

    is_linear = vanishes(v)
    if (is_flat := is_linear & vanishes(slope)) is not S.false:
        yield _hermite(rule, k, y - mu, V) if kind == "p" else y**k, is_flat
    if is_linear is not S.false and slope != 0:
        if kind == "p":
            shift = tidy(V / slope)
            yield Terminating(k, (y + tidy(shift - mu)) / slope, slope, None, -shift), is_linear
        else:
            yield slope**k * ff(y / slope, k), is_linear
    if v == 0:
        return
    c, has_gap = tidy(1 / v), v < 0 if law is None else S(law == "binomial")
    for d, condition in ((S.Zero, vanishes(discriminant)), (sqrt(discriminant), S.true)):
        if condition is not S.false:
            B = tidy((slope - d) / 2)
            w = y + tidy(B * c - mu) if kind == "p" else y
            x, up = (None, w) if d == 0 else (w / d, d)
            lower, gap = (c, has_gap) if kind == "p" else (S.Zero, S.true)
            yield Terminating(k, x, up, lower, -B, has_gap=gap), condition


def _hermite(rule: type, k: Expr, x: Expr, V: Expr) -> Expr:
    """DLMF 18.5.13; and 18.7.19 and 18.7.20, which unlike the 2F0 have no pole at x = 0."""
    half = floor(k / 2)
    if rule is Sum:
        j = Dummy("j", integer=True)
        term = ff(k, 2 * j) / factorial(j) * (-V / 2) ** j * x ** (k - 2 * j)
        return cast(Expr, Sum(term, (j, 0, half)))
    odd = k - 2 * half
    series = hyper([-half], [odd + S.Half], x**2 / (2 * V))
    return (-2 * V) ** half * rf(odd + S.Half, half) * x**odd * series
