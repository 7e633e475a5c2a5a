"""The moments of the z-score overlap r of (12), and the bounds of Theorem 2.3."""

from collections.abc import Iterable
from math import factorial
from typing import NamedTuple

from sympy import Add, Expr, S, oo

from symnef.exact.digits import digits_of
from symnef.exact.fields import Field
from symnef.exact.powers import power
from symnef.exact.products import in_factors, product
from symnef.exact.signs import is_zero
from symnef.functions.sequences import a_hat_sequence
from symnef.lowdegree import total_degree
from symnef.lowdegree.channels import Tally
from symnef.lowdegree.finite import (
    Product,
    require_few_factors,
    require_kin,
    sign_of_v2,
    where_positive,
)
from symnef.lowdegree.uncapped import product_digits
from symnef.models.spiked import Spiked
from symnef.runtime.errors import SymnefError

# Up to this many trials, E f(r; -1/m) is found from m moments, whatever n is.
_FEW_TRIALS = 100


class Bounds(NamedTuple):
    """Bounds on the squared norm. They agree if v2 = 0; there is no lower one if v2 > 0.

    >>> from symnef import Model
    >>> Model("exponential", "kin", 1, {"atoms": [[1.5, 1.5]]}).bounds()
    Bounds(lower=None, upper=2)
    """

    lower: Expr | str | None
    upper: Expr | str


def overlap_moments(model: Spiked, order: int) -> list[Expr]:
    """E r^d for d = 0, ..., `order`."""
    series = total_degree.overlap_terms(model, order)
    return [product([S(factorial(d)), term]) for d, term in enumerate(series)]


def _truncated(series: list[Expr], v: Expr) -> Expr:
    """E f^(<=D)(r; v), from the E r^d/d!."""
    field = Field([v])
    weights = map(field.factored, a_hat_sequence(field.convert(v)))
    return Add(*(product(pair) for pair in zip(series, weights, strict=False)))


def _whole(model: Spiked, sign: int) -> Expr:
    """E f(r; v2), where v2 is not 0."""
    v = model.family.v2
    if sign < 0 and v.is_Rational and -1 / v <= _FEW_TRIALS:
        return _truncated(total_degree.overlap_terms(model, int(-1 / v)), v)
    gaussian = Product(model, None, gaussian=True)
    field, overlaps = gaussian.field, gaussian.bases

    def gaps(tallies: Iterable[Tally]) -> Iterable[Expr]:
        totals = (sum((overlaps[T] * N for T, N in tally), field.zero) for tally in tallies)
        return (1 - v * in_factors(field, r) for r in totals)

    ends = gaussian.counts.ends() if sign > 0 and gaussian.counts else ()
    if where_positive(gaps(ends), lambda: S.Zero, model.domain) is oo:
        return oo
    require_few_factors(law := gaussian.law(), lambda _: 1)
    bases = list(gaps(law))
    terms = (w * power(base, -1 / v) for w, base in zip(law.values(), bases, strict=True))
    return where_positive(bases if sign > 0 else [], lambda: Add(*terms), model.domain)


def bounds(model: Spiked, degree: int | None, digits: int | None) -> Bounds:
    """(13) and (14) at a total degree or untruncated, exactly or as text to some digits."""
    require_kin(model, "Theorem 2.3")
    first, *others = model.families
    for other in (x for x in others if not is_zero(x.v2 - first.v2, model.domain)):
        raise SymnefError(
            f"Theorem 2.3 needs one v2 for all blocks, but {first} has {first.v2} and {other} "
            f"has {other.v2}"
        )

    def shown(value: Expr) -> Expr | str:
        return value if digits is None else digits_of(value, digits)

    sign, series = (
        sign_of_v2(model),
        [] if degree is None else total_degree.overlap_terms(model, degree),
    )

    def at_v2() -> Expr | str:
        return shown(_truncated(series, model.family.v2) if series else _whole(model, sign))

    if sign > 0:
        return Bounds(None, at_v2())
    if series:
        upper = shown(Add(*series))
    else:
        gaussian = Product(model, None, gaussian=True)
        upper = gaussian.exact() if digits is None else product_digits(gaussian, digits)
    return Bounds(at_v2() if sign else upper, upper)
