"""An expectation that does not reduce, as a sum or an integral and as a number.

The number is mpmath's, and not certified. It is given only if two precisions agree on it, and is 0
if the integrand cancels to more than a hundred digits beyond those asked for.
"""

from collections.abc import Callable
from itertools import count
from typing import Any

import mpmath
from mpmath.libmp import NoConvergence, prec_to_dps
from sympy import (
    Abs,
    Dummy,
    Expr,
    Heaviside,
    Integral,
    Interval,
    KroneckerDelta,
    Max,
    Min,
    Rel,
    S,
    Sum,
    cacheit,
    lambdify,
    sign,
    solveset,
)

from symnef.families.basic import Binomial, Gamma
from symnef.families.family import Family

MAX_ATOMS = 1000
_GUARD_BITS = (20, 60, 200, 340)
_MAX_TERMS = 200_000
# The integral is cut at these multiples of the standard deviation, on both sides of the mean.
_CUTS = (0, 1, 2, 4, 8, 16, 32, 64)


def _in_table_1(family: Family, integrand: Any, y: Any, mu: Any) -> tuple[Any, Any, Any, Any]:
    base, a, b = family.classify(mu)
    x = Dummy(y.name, real=True)
    return base, integrand.subs(y, a * x + b), x, (mu - b) / a


def over_support(family: Family, integrand: Any, y: Any, mu: Any) -> Any:
    """The `Integral` or `Sum` of the integrand times the density."""
    base, integrand, x, mu = _in_table_1(family, integrand, y, mu)
    weighted, support = integrand * base.density(x, mu), base.support
    if isinstance(support, Interval):
        return Integral(weighted, (x, support.inf, support.sup))
    return Sum(weighted, (x, 0, base.m if isinstance(base, Binomial) else S.Infinity))


def finite_sum(family: Family, integrand: Any, y: Any, mu: Any) -> Any:
    """The exact expectation under a law with a known, finite number of atoms, or None."""
    v2 = family.v2
    if not (family.is_quadratic and v2.is_Rational and v2 < 0 and -1 / v2 <= MAX_ATOMS):
        return None
    if family.variance(mu) == 0:
        return integrand.subs(y, mu)
    return over_support(family, integrand, y, mu).doit()


@cacheit
def integrate_numerically(bits: int, family: Family, integrand: Any, y: Any, mu: Any) -> Any:
    """The expectation as a float of `bits` bits, or None."""
    if not family.is_quadratic:
        return None
    if family.variance(mu) == 0:
        return integrand.subs(y, mu).evalf(prec_to_dps(bits) + 2)
    base, integrand, x, mu = _in_table_1(family, integrand, y, mu)
    rule = _integral if isinstance(base.support, Interval) else _sum
    rough = None
    for guard in _GUARD_BITS:
        with mpmath.workprec(bits + guard):
            try:
                fine, size = rule(base, integrand, x, mu)
            except (ArithmeticError, NoConvergence, NameError, ValueError):
                return None  # a pole, no convergence, or an integrand that mpmath cannot run
            # An integrand that was 0 wherever it was tried may not be 0 further out.
            if not (mpmath.isfinite(fine) and size):
                return None
            noise = mpmath.ldexp(size * mpmath.eps, _GUARD_BITS[0])
            error = noise if rough is None else max(noise, abs(fine - rough))
            if rough is not None and error < mpmath.ldexp(abs(fine), -bits):
                return Expr._from_mpmath(mpmath.chop(fine / size, noise / size) * size, bits)
            if guard == _GUARD_BITS[-1] and abs(fine) <= noise:
                return S.Zero
            rough = fine
    return None


def _number(value: Any) -> Any:
    return mpmath.mpf(value.evalf(mpmath.mp.dps + 5))


def _kinks(integrand: Any, x: Any) -> list[Any]:
    """Where the integrand changes its formula."""
    zeros = [node.args[0] for node in integrand.atoms(Abs, sign, Heaviside)]
    zeros += [node.lhs - node.rhs for node in integrand.atoms(Rel)]
    choices = integrand.atoms(Max, Min, KroneckerDelta)
    zeros += [a - b for node in choices for a in node.args for b in node.args]
    found: list[Any] = [solveset(zero, x, S.Reals) for zero in zeros if zero.has(x)]
    return [_number(point) for points in found if points.is_FiniteSet for point in points]


def _integral(family: Any, integrand: Any, x: Any, mu: Any) -> Any:
    weighted = lambdify(x, integrand * family.density(x, mu), "mpmath")
    mean, deviation = _number(mu), mpmath.sqrt(_number(family.variance(mu)))
    cuts = {mean + side * n * deviation for n in _CUTS for side in (-1, 1)}
    cuts = sorted({*cuts, *_kinks(integrand, x), mpmath.mpf(0)})
    if not isinstance(family, Gamma):
        return _quad(weighted, [-mpmath.inf, *cuts, mpmath.inf])
    # Near 0, x = u^(1/alpha) takes the singularity out of the density.
    power, cuts = 1 / min(_number(family.alpha), 1), [cut for cut in cuts if cut > 0]
    start, first_size = _quad(
        lambda u: weighted(u**power) * power * u ** (power - 1), [0, cuts[0] ** (1 / power)]
    )
    rest, size = _quad(weighted, [*cuts, mpmath.inf])
    return start + rest, first_size + size


def _quad(function: Callable[[Any], Any], cuts: list[Any]) -> Any:
    """The integral, and roughly that of the absolute value."""
    # mpmath's tolerance is absolute, so the integrand is first brought to a size near 1.
    with mpmath.workdps(10):
        size = mpmath.quad(lambda x: abs(function(x)), cuts, maxdegree=2)
    if not size:
        return size, size
    value, error = mpmath.quad(lambda x: function(x) / size, cuts, error=True)
    if not error < mpmath.ldexp(mpmath.eps, _GUARD_BITS[0]):
        raise NoConvergence
    return value * size, size


def _sum(family: Any, integrand: Any, x: Any, mu: Any) -> Any:
    function = lambdify(x, integrand, "mpmath")
    mean, v, mass = _number(mu), _number(family.v2), _number(family.density(0, mu))
    last = family.m if isinstance(family, Binomial) else None
    settled = max([mean + 8 * mpmath.sqrt(mean + v * mean**2), *_kinks(integrand, x)])
    patience = 64 * (settled + mpmath.mp.prec)  # terms that still grow by then are given up on
    total = size = negligible = 0
    for n in count():
        term = mass * function(mpmath.mpf(n))
        total, size = total + term, size + abs(term)
        small = n > settled and mass < mpmath.eps and abs(term) <= size * mpmath.eps
        negligible = negligible + 1 if small else 0
        # The higher precision looks further on, for terms that rise again.
        if n == last or (last is None and negligible > n // 2 + mpmath.mp.prec):
            break
        if n > _MAX_TERMS or (not small and n > patience and abs(term) * n > size):
            raise NoConvergence
        mass *= mean * (1 + v * n) / ((n + 1) * (1 + v * mean))
    return total, size
