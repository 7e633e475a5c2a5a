"""Sums of a polynomial against the weight of a Poisson, negative binomial or binomial law.

A weight w is known by its ratio, however it is spelled. If (x + 1) w(x + 1) = (c x + b) w(x), then
the sum of w(x) P(x) over x >= 0 is w(0) Z E[P], at the mean b/(1 - c) and with V(x) = x + c x^2/b.
Z is (1 - c)^(-b/c), or exp(b) if c is 0. Both sides are analytic in b and c while |c| < 1, so the
weight need not be positive.
"""

from symnef.analysis.degrees import degree, expectation, spread_factors
from symnef.analysis.sites import (
    Closed,
    Site,
    Unfit,
    at,
    coefficients,
    defined_with,
    variable_of,
    written,
)
from symnef.kernel.discrete import aligned
from symnef.kernel.rational import Value
from symnef.terms.building import times
from symnef.terms.tree import Term, name

_MAX_SHIFT = 50


def weighted_sum(body: Term, x: str, site: Site) -> Closed:
    """The sum over x = 0, 1, ...."""
    constant, polynomials, rest = [], [], []
    for factor in spread_factors(body):
        is_polynomial = degree(factor, x, site) is not None
        (constant if x not in factor.free else polynomials if is_polynomial else rest).append(
            factor
        )
    shift = _shift(times(*rest), x, site)
    weight, *polynomials = (
        at(part, x, name(x) - shift) if shift else part for part in (times(*rest), *polynomials)
    )
    with site.with_index(x).algebra() as valuation:
        here, ahead = aligned([valuation(weight), valuation(at(weight, x, name(x) + 1))])
        step = (ahead * valuation(name(x) + 1)).over(here)
        b, c, *higher = (*coefficients(step, variable_of(valuation, x)), Value.of(0))
        if any(higher):
            raise Unfit("the ratio of its terms is that of no weight")
        margins: tuple[Term, ...] = ()
        if not c:
            total = Term("exp", written(b))
        else:
            total = written(1 - c) ** (exponent := written(-b / c))
            margins = () if site.is_count(exponent) else (written(1 - c), written(1 + c))
        if polynomials and c != Value.of(1):
            law = written(b / (1 - c)), 0, 1, *([written(c / b)] if c else [])
            total *= expectation(polynomials, x, *law)
        elif polynomials and not margins:
            raise Unfit("its weights add up to 0")
    skipped = [at(times(weight, *polynomials), x, n) * -1 for n in range(shift)]
    found = times(*constant, Term("add", at(weight, x, 0) * total, *skipped))
    return Closed(defined_with(found, at(body, x, 1)), margins)


def _shift(weight: Term, x: str, site: Site) -> int:
    """How many terms of the law come before the first of the sum."""
    with site.with_index(x).algebra() as valuation:
        here, ahead = aligned([valuation(weight), valuation(at(weight, x, name(x) + 1))])
        below = coefficients(ahead.over(here).denominator, variable_of(valuation, x))
        root = below[0].over(below[1]).number if len(below) == 2 else None
    if len(below) == 1:
        return 0
    if root is None or root.q != 1 or not 1 <= root <= _MAX_SHIFT:
        raise Unfit("the ratio of its terms is that of no weight")
    return int(root.p) - 1
