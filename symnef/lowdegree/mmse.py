"""The least error of Z2 synchronization: q* = E tanh(g + sqrt(g) Z) at g = lambda^2 q*.

Tilting the normal law gives r(g) = 1 - E tanh(g + sqrt(g) Z) = exp(-g/2) E sech(sqrt(g) Z), which
keeps its relative accuracy however small it is. For lambda > 1 the concave function
1 - r(lambda^2 q) - q has one positive root (Deshpande, Abbe and Montanari), so a change of sign
encloses q*.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from math import ceil, factorial
from typing import NamedTuple

from flint import arb, ctx, fmpq, fmpq_series, fmpz, fmpz_poly
from sympy import Expr, Rational

from symnef.exact.balls import decimal, enclose, refine
from symnef.exact.inputs import exact
from symnef.exact.precision import series_length, working_bits
from symnef.exact.signs import sign
from symnef.exact.to_sympy import rational
from symnef.runtime.errors import SymnefError, TooLargeError, UndecidedError
from symnef.runtime.limits import whole_number
from symnef.runtime.progress import tracked

DEFAULT_DIGITS = 15
MAX_MMSE_DIGITS = 2000
MAX_SERIES_ORDER = 1000
MAX_SIGNAL = 10**6
# lambda - 1 may be as small as 10 to minus this power.
MAX_CLOSENESS = 500

_GUARD_BITS = 24
_NEWTON_STEPS = 40
# log2(3 + sqrt(8)), rounded down: what each term of the accelerated series gains.
_BITS_PER_TERM = 2.54


class Optimum(NamedTuple):
    """q* and the matrix MMSE 1 - q*^2, as correctly rounded decimals."""

    q: str
    mmse: str


def mmse(lamda: Expr | float | Fraction, digits: int = DEFAULT_DIGITS) -> Optimum:
    """The overlap and the error of the Bayes estimator at the signal lambda, as n tends to oo.

    >>> mmse(1.5, 10)
    Optimum(q='0.6922946549', mmse='0.5207281107')
    >>> mmse(1)
    Optimum(q='0', mmse='1')
    """
    digits = whole_number(digits, "the number of digits", least=1, most=MAX_MMSE_DIGITS)
    return _optimum(exact(lamda, "lambda"), digits)


def _optimum(lamda: Expr, digits: int) -> Optimum:
    if not lamda.is_number or lamda.is_extended_real is False or sign(lamda) == -1:
        raise SymnefError(f"lambda must be a number, 0 or more, but is {lamda}")
    if sign(lamda) is None:
        raise UndecidedError(f"could not tell whether {lamda} is 0 or more")
    if sign(lamda - MAX_SIGNAL) == 1:
        raise TooLargeError(f"lambda is too large: the limit is {MAX_SIGNAL}")
    if (side := sign(lamda - 1)) is None:
        raise UndecidedError(f"could not tell whether {lamda} is above 1")
    if side <= 0:
        return Optimum("0", "1")
    if sign(lamda - 1 - Rational(1, 10**MAX_CLOSENESS)) == -1:
        raise TooLargeError(f"lambda is within 1e-{MAX_CLOSENESS} of 1; use the series there")
    at = cache(lambda bits: _enclosures(lamda, bits))
    return Optimum(*(decimal(lambda i=i: at(ctx.prec)[i], digits) for i in (0, 1)))


def overlap_series(order: int) -> list[Rational]:
    """The coefficients of eps^0, ..., eps^order in q*, for eps = lambda^2 - 1 > 0.

    The series is asymptotic: it converges nowhere.

    >>> overlap_series(4)
    [0, 1, -1/3, -7/9, 443/135]
    """
    order = whole_number(order, "the order of the series", most=MAX_SERIES_ORDER)
    with series_length(size := order + 3):
        g = fmpq_series([0, 1])
        # sech x has the Euler numbers over (2k)! as coefficients, and E Z^(2k) = (2k)!/(2^k k!).
        sech = fmpq_series([fmpq(fmpz.euler_number(2 * k), factorial(k) << k) for k in range(size)])
        eps = g / (1 - (-g / 2).exp() * sech) - 1  # lambda^2 = g/q
        q = eps.reversion() / (1 + g)
    return [rational(q[k]) for k in range(order + 1)]


def _residual(g: arb) -> tuple[arb, arb]:
    """A ball around r(g), and an approximation to r'(g).

    E sech(sqrt(g) Z) = 2 sum (-1)^k a_k, where a_k = E exp(-(2k + 1) sqrt(g) |Z|) are the moments
    of a positive measure on [0, 1]. So the acceleration of Cohen, Rodriguez Villegas and Zagier
    errs by at most a_0/T_n(3) after n terms.
    """
    n = ceil(ctx.prec / _BITS_PER_TERM)
    step, root_pi = (g / 2).sqrt(), arb.pi().sqrt()
    d = fmpz_poly.chebyshev_t(n)(3)
    b, c, total, slope = fmpz(-1), -d, arb(0), arb(0)
    for k in tracked(range(n), "mmse", n):
        x = (2 * k + 1) * step
        # Far out, exp(x^2) erfc(x) would magnify the radius of x, and Tricomi's U does not.
        a = (x * x).hypgeom_u(0.5, 0.5) / root_pi if x * x > ctx.prec else (x * x).exp() * x.erfc()
        c = b - c
        total += c * a
        slope += c * x * (x * a - 1 / root_pi)
        b = 2 * (k + n) * (k - n) * b // ((2 * k + 1) * (k + 1))
    scale = 2 * (-g / 2).exp() / d
    r = scale * (total + arb(0, 1))  # a_0 < 1
    return r, scale * slope / g - r / 2


def _enclosures(lamda: Expr, bits: int) -> tuple[arb, arb]:
    """Balls around q* and 1 - q*^2 of about `bits` accurate bits, or NaN."""
    eps = refine(lambda: ball if (ball := enclose(lamda**2 - 1)).rel_accuracy_bits() > 50 else None)
    if eps is None:
        return arb.nan(), arb.nan()
    # Near lambda = 1 the equation's terms cancel to eps^2; far from it, r magnifies errors by g.
    scale = ceil(abs(float(eps.log())) * 3 / 2)
    extra = 2 * (scale + _GUARD_BITS + bits.bit_length())
    bits += _GUARD_BITS + (scale if eps > 1 else 0)

    def excess(q: arb) -> tuple[arb, arb, arb]:
        snr = enclose(lamda**2)
        r, slope = _residual(snr * q)
        return 1 - r - q, -snr * slope - 1, r

    q = _newton(excess, eps.min(arb(1)).mid(), bits, extra)
    with working_bits(bits + extra):
        low, high = ((q * (1 + s * arb(2) ** -bits)).mid() for s in (-1, 1))
        (above, _, r_low), (below, _, r_high) = excess(low), excess(high)
        if not (low > 0 and above > 0 and below < 0):
            return arb.nan(), arb.nan()
        r = r_low.union(r_high)  # r is monotone
        return low.union(high), r * (2 - r)


def _newton(excess: Callable[[arb], tuple[arb, ...]], q: arb, bits: int, extra: int) -> arb:
    """A root to more than `bits` bits, from a start above it, at doubling precision."""
    if bits > 4 * _GUARD_BITS:
        q = _newton(excess, q, bits // 2 + _GUARD_BITS, extra)
    with working_bits(bits + extra):
        for _ in range(_NEWTON_STEPS):
            value, slope, _r = excess(q)
            change = (value.mid() / slope.mid()).mid()
            q = (q - change).mid()
            if abs(change) < q * arb(2) ** -(bits // 2 + _GUARD_BITS // 2):
                break
    return q
