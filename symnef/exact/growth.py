"""Orders of growth in t, such as exp(-t^2) t^3 / log t, compared and bounded on t >= T >= 4.

An `Order` is the exponential of a sum of terms c t^p (log t)^q. It lists ((p, q), c), with the
fastest term first. Here p, q >= 0, and q >= 1 if p = 0; but (0, 0) stands for log log t.
"""

from functools import lru_cache

from flint import arb, fmpq
from sympy import Expr, Rational, S

from symnef.exact.balls import ball_sign, enclose
from symnef.exact.identities import vanishes
from symnef.exact.precision import working_bits

Rate = tuple[fmpq, fmpq]
Order = tuple[tuple[Rate, Expr], ...]

BITS = 320
LOG, LOG_LOG = (fmpq(0), fmpq(1)), (fmpq(0), fmpq(0))
CONSTANT: Order = ()
LINEAR: Order = ((LOG, S.One),)


class UnresolvedError(Exception):
    """A number has no ball, or a growth is not an `Order` or cannot be compared."""


@lru_cache(maxsize=4096)
def ball_of(number: Expr) -> arb:
    """A ball around a real number, which is exactly 0 if the number is shown to be."""
    with working_bits(BITS):
        if not (ball := enclose(number)).is_finite():
            raise UnresolvedError
    return arb() if 0 in ball and vanishes(number) else ball


def times(first: Order, second: Order, power: Expr = S.One) -> Order:
    """The first, times a power of the second."""
    terms = dict(first)
    for rate, c in second:
        total = terms.get(rate, S.Zero) + power * c
        terms[rate] = total if total.is_Rational else total.expand()
    kept = (rate for rate in sorted(terms, reverse=True) if not ball_of(terms[rate]).is_zero())
    return tuple((rate, terms[rate]) for rate in kept)


def compare(first: Order, second: Order = CONSTANT) -> int:
    """1, 0 or -1 as their ratio tends to infinity, is 1, or tends to 0."""
    ratio = times(first, second, S.NegativeOne)
    if (found := ball_sign(ball_of(ratio[0][1])) if ratio else 0) is None:
        raise UnresolvedError
    return found


def as_rate(order: Order) -> Rate:
    """The (p, q) of a growing order t^p (log t)^q."""
    terms = dict(order)
    p, q = terms.pop(LOG, S.Zero), terms.pop(LOG_LOG, S.Zero)
    if terms or not (isinstance(p, Rational) and isinstance(q, Rational)) or q.p < 0:
        raise UnresolvedError
    if not p and q.p < q.q:
        raise UnresolvedError
    return fmpq(p.p, p.q), fmpq(q.p, q.q)


def as_order(rate: Rate) -> Order:
    """t^p (log t)^q."""
    if rate == LOG_LOG:
        raise UnresolvedError
    pairs = zip((LOG, LOG_LOG), rate, strict=True)
    return tuple((key, Rational(int(c.p), int(c.q))) for key, c in pairs if c)


def _largest_ratio(slow: Rate, fast: Rate, s: arb) -> arb:
    """A bound on the ratio of two terms where log t >= s."""
    if slow == LOG_LOG:
        peak = s.max(arb.const_e())
        return peak.log() / peak * _largest_ratio(LOG, fast, s)
    a, b = fast[0] - slow[0], slow[1] - fast[1]
    peak = s.max(arb(b / a)) if a else s
    return (b * peak.log() - a * peak).exp()


def span(order: Order, T: int) -> arb:
    """A ball around all the values on t >= T; NaN unless they are shown to be bounded."""
    if not order:
        return arb(1)
    (lead, c), *others = ((rate, ball_of(c)) for rate, c in order)
    s = arb(T).log()
    slope = sum((d * _largest_ratio(rate, lead, s) for rate, d in others if not d < 0), c)
    if not (c < 0 and slope < 0 and all(0 not in d for _, d in others)):
        return arb.nan()

    def at_start(rate: Rate) -> arb:
        return s.log() if rate == LOG_LOG else (rate[0] * s + rate[1] * s.log()).exp()

    falling = (d * at_start(rate) for rate, d in others if d < 0)
    return arb(0.5, 0.5) * sum(falling, slope * at_start(lead)).upper().exp()
