"""R(x, x') = E[L_x L_x'] under the null law, where L_x is the likelihood ratio of the spike x.

It is the sum of c_k(x) c_k(x') over all k. Under kin spiking that is f(z z'; v2).

A sech law of whole shape r has the density w = P(y) e^(theta y)/h(pi y/2), up to a factor. Here h
is cosh for odd r and sinh for even r, and P has the roots i j for j = 2 - r, 4 - r, ..., r - 2.
With a = pi x/2 and b = pi x'/2,

    sinh(a - b) h(t) = sinh(a) h(t - b) - sinh(b) h(t - a).

So the integral of w(y - x) w(y - x')/w(y) is (sinh(a) M(x, x') - sinh(b) M(x', x))/sinh(a - b),
where M(x, x') is e^(-theta x') times the mean of P(y - x')/P(y) under the spike x.
"""

from collections import Counter
from collections.abc import Container
from functools import cache
from typing import cast

from sympy import Add, Dummy, Expr, I, Mul, S, atan, cosh, exp, im, pi, polygamma, re, sinh

from symnef.exact import powers
from symnef.exact.products import tidy
from symnef.exact.signs import Domain
from symnef.families.basic import Gamma, HyperbolicSecant
from symnef.lowdegree.conditions import is_always_zero
from symnef.lowdegree.gradings import Spike
from symnef.models.blocks import Block, Index, Noise
from symnef.models.spiked import Spiked
from symnef.runtime.errors import UndecidedError

# The formula for a sech law has about r^2 terms, and takes seconds to find beyond this.
LARGEST_SHAPE = 10

_X, _OTHER, _U, _SLOPE = map(Dummy, ("x", "other", "U", "slope"))


def _obstacle(noise: Noise) -> str | None:
    """Why there is no formula for R, if there is none."""
    if noise.is_kin:
        return None
    base, a, b = noise.family.classify(noise.mean)
    if isinstance(base, Gamma):
        return "a shift of gamma noise moves the end of its support"
    if not isinstance(base, HyperbolicSecant):
        return "a shift of noise on a lattice can leave the lattice"
    is_centered = tidy(noise.mean - b) == 0
    if base.r == 1 or (is_centered and base.r.is_Integer and base.r <= LARGEST_SHAPE):
        return None
    return (
        "in sech noise it is an integral with a known closed form only for r = 1, and for "
        f"whole r up to {LARGEST_SHAPE} at mu = 0, not for r = {base.r} at mu = "
        f"{tidy((noise.mean - b) / a)}"
    )


def require_formula(model: Spiked, what: str) -> None:
    """Refuse `what` unless R is known in every noise."""
    for reason in filter(None, map(_obstacle, model.noises)):
        raise UndecidedError(
            f"{what} needs the inner product of two likelihood ratios, which is not known for "
            f"this additive noise: {reason}. Give an entrywise degree"
        )


def _overlap(noise: Noise, x: Expr, other: Expr) -> Expr:
    """z z', for a kin noise."""
    return tidy((x - noise.origin) * (other - noise.origin) / noise.family.variance(noise.mean))


def variance_gap(noise: Noise, x: Expr) -> Expr:
    """1 - v2 z^2. For a kin noise with v2 > 0, R(x, x) is finite exactly if this is positive."""
    return tidy(1 - noise.family.v2 * _overlap(noise, x, x))


def possible_spikes(model: Spiked, noises: Container[Noise]) -> set[Spike]:
    """Those that some observation in these noises may get, unless symbols take special values."""

    def may_occur(block: Block, index: Index) -> bool:
        def supply(k: int, s: int) -> Expr:
            kind = model.kinds[k]
            return kind.counts[s] if kind.counts else kind.count * int(kind.shares[s] != 0)

        spare = [model.kinds[k].count - m for k, m in block.takes.items()]
        labels = Counter(zip(block.on, index, strict=True))
        spare += [supply(k, s) - m for (k, s), m in labels.items()]
        return not any(x.is_Rational and x < 0 for x in spare)

    blocks = (b for b in model.blocks if b.noise in noises and model.is_listed(b))
    return {(b.noise, x) for b in blocks for index, x in b.signal.items() if may_occur(b, index)}


def inner_product(noise: Noise, x: Expr, other: Expr, domain: Domain = None) -> Expr:
    """R(x, x'), for spikes whose likelihood ratios have finite norms.

    >>> from sympy.abc import x
    >>> inner_product(Noise(HyperbolicSecant(1), "additive", S.Zero), x, -x)
    1/cosh(pi*x/2)
    """
    if noise.is_kin:
        v, t = tidy(noise.family.v2), _overlap(noise, x, other)
        return powers.power(1 - tidy(v * t), tidy(-1 / v)) if v != 0 else exp(t)
    r, theta, a = _standard(noise)
    x, other = tidy(x / a), tidy(other / a)
    if any(is_always_zero(spike, domain or ()) for spike in (x, other)):
        return S.One
    if r == 1 and theta == 0:
        return cosh(pi * tidy(x + other) / 4) / cosh(pi * tidy(x - other) / 4)
    if r == 1 and tidy(x + other) == 0:
        return cosh(theta * x) / cosh(pi * x / 2)
    M, angle = exp(-theta * _OTHER) * _mean_of_ratio(int(r)), pi * x / 2
    if is_always_zero(x - other, domain or ()):  # by L'Hopital's rule
        slope = _at(M.diff(_X) + M.diff(_U) * _SLOPE - M.diff(_OTHER), x, x)
        return tidy(cosh(angle) * _at(M, x, x) + 2 * sinh(angle) * slope / pi)
    upper = sinh(angle) * _at(M, x, other) - sinh(pi * other / 2) * _at(M, other, x)
    return tidy(upper / sinh(pi * tidy(x - other) / 2))


def _at(formula: Expr, x: Expr, other: Expr) -> Expr:
    """With U(x) = Re beta(1 + i x/2), which is even, and its derivative written out."""
    side = -1 if x.could_extract_minus_sign() else 1

    def step(order: int) -> Expr:
        z = I * side * x / 4
        return polygamma(order, z + 1) - polygamma(order, z + S.Half)

    values = {_X: x, _OTHER: other}
    if formula.has(_U, _SLOPE):
        values[_U] = re(step(0), evaluate=False) / 2
        values[_SLOPE] = -side * im(step(1), evaluate=False) / 8
    return cast(Expr, formula.xreplace(values))


def _standard(noise: Noise) -> tuple[Expr, Expr, Expr]:
    """The shape r and the tilt theta of a sech law, and the factor by which it is stretched."""
    base, a, b = noise.family.classify(noise.mean)
    assert isinstance(base, HyperbolicSecant)
    return base.r, atan(tidy((noise.mean - b) / (a * base.r))), a


@cache
def _mean_of_ratio(r: int) -> Expr:
    """The mean of P(y - x')/P(y) under the spike x, by partial fractions.

    The law has the Fourier transform sech(s)^r, so 1/(y - i j) has the mean i K(j + i x), where K
    is the Laplace transform of that. Conjugate roots give conjugate terms.
    """
    W, roots, terms = Dummy("W"), range(2 - r, r - 1, 2), []
    beta = _U + I * W  # the sum of (-1)^k/(z + k) over k >= 0, at z = 1 + i x/2 + floor(j/2)
    for j in (j for j in roots if j >= 0):
        p = j + I * _X
        K = beta if r % 2 else 1 - p * beta
        for k in range(2 - r % 2, r, 2):  # (sech^k)'' = k^2 sech^k - k (k + 1) sech^(k+2)
            K = ((k**2 - p**2) * K + p) / (k * (k + 1))
        residue = Mul(*(I * (j - k) - _OTHER for k in roots))
        residue /= Mul(*(I * (j - k) for k in roots if k != j))
        terms.append((2 if j else 1) * I * residue * K)
        beta = 1 / (1 + j // 2 + I * _X / 2) - beta
    total = tidy(1 + Add(*terms))
    real = tidy((total + total.xreplace({I: -I})) / 2)
    return cast(Expr, real.xreplace({W: pi / (2 * sinh(pi * _X / 2)) - 1 / _X}))


def small_shifts(noise: Noise) -> tuple[Expr, Expr, Expr] | None:
    """[x x'], [x^2 x'] and [x^2 x'^2] of R, in additive noise for which it is elementary."""
    if _obstacle(noise):
        return None
    r, theta, a = _standard(noise)
    F = pi**2 / 8 - theta**2 / 2
    found = F / a**2, -theta * F / (3 * a**3), F * (3 * pi**2 / 4 + theta**2) / (12 * a**4)
    return found if r == 1 else None
