"""How much a small shift of the noise shows: F_D = sum over k <= D of ([x] tau-hat_k)^2.

As D grows it tends to the Fisher information of the translates (Remark 4.4). Since the sum of
[x] tau_k s^k/k! has the derivative 1/(1 + V' s + v2 V s^2), each family's limit is a known series.
"""

from collections.abc import Iterator
from itertools import islice
from operator import mul

from sympy import Dummy, Expr, Integral, Rational, Symbol, atan, cos, log, oo, pi, sin

from symnef.exact.fields import balanced_sum
from symnef.exact.polynomials import Scalar
from symnef.exact.products import in_factors
from symnef.exact.series import weights
from symnef.exact.signs import Domain
from symnef.families.basic import Gamma, Gaussian, HyperbolicSecant
from symnef.families.family import Family
from symnef.families.frames import Frame
from symnef.lowdegree.finite import where_positive

# Up to this shape, the hyperbolic secant law's series is summed in closed form.
_LARGEST_SUMMED_SHAPE = 1000


def low_coefficients(frame: Frame, degree: int) -> Iterator[tuple[Scalar, Scalar, Scalar]]:
    """[x] tau_k, [x^2] tau_k and the squared norm of p_k, for k = 1, ..., `degree`."""
    P, Q = frame.equation("tau", frame.y)
    recent = [frame.field.polynomial([1])]
    for k, norm in enumerate(islice(frame.squared_norms(), 1, degree + 1)):
        tau = balanced_sum(list(map(mul, recent, weights(P, Q, k)))).truncate(3)
        recent = [tau, recent[0]]
        yield tau[1], tau[2], norm


def truncated_information(family: Family, mu: Expr, degree: int) -> Expr:
    """F_D; infinite once a polynomial of norm 0 is admitted, for it detects any small shift.

    >>> truncated_information(HyperbolicSecant(1), 0, 5)    # 1 + 1/9 + 1/25
    259/225
    """
    frame = family.frame(mu)
    total = frame.field.zero
    for linear, _, norm in low_coefficients(frame, degree):
        if not norm:
            return oo
        total += linear**2 / norm
    return in_factors(frame.field, total)


def information(family: Family, mu: Expr, domain: Domain = None) -> Expr:
    """The limit of F_D.

    >>> information(HyperbolicSecant(2), 0) == pi**2 / 8 - log(2)
    True
    """
    base, a, b = family.classify(mu)
    mean = (mu - b) / a
    if isinstance(base, Gaussian):
        return 1 / (a**2 * base.sigma2)
    if isinstance(base, Gamma):
        gap = base.alpha - 2
        return where_positive([gap], lambda: (base.alpha / (a * mean)) ** 2 / gap, domain)
    if isinstance(base, HyperbolicSecant):
        return _secant(base.r, atan(mean / base.r)) / a**2
    return oo  # a shift moves the lattice


def curvature_gap(family: Family, mu: Expr) -> Expr:
    """What must be positive for the sum of ([x^2] tau-hat_k)^2 to be finite, if F_D is bounded.

    That sum is the integral of (w''/2)^2/w, and near 0 a gamma law has w''^2/w ~ y^(alpha - 5).

    >>> curvature_gap(Gamma(3), 3)
    -1
    """
    base = family.classify(mu).family
    return base.alpha - 4 if isinstance(base, Gamma) else Rational(1)


def _secant(r: Expr, theta: Expr) -> Expr:
    """F(r) = sum of B(k, r) sin(k (pi/2 - theta))^2/k."""
    if r == 1:
        return pi**2 / 8 - theta**2 / 2
    if theta == 0 and r.is_Integer and r <= _LARGEST_SUMMED_SHAPE:
        # F(j) - F(j + 1) = J_j/j, where J_j is the integral of (1 - t)^(j-1)/(1 + t) over (0, 1).
        value, J = pi**2 / 8, log(2)
        for j in range(1, int(r)):
            value, J = value - J / j, 2 * J - Rational(1, j)
        return value
    # B(k, r)/k is an integral of t^(k-1) (1 - t)^(r-1)/k; sum under it, and put u = (1 - t)^r.
    u = Dummy("u") if Symbol("u") in (r + theta).free_symbols else Symbol("u")
    s = u ** (1 / r)
    inner = log(((2 - s) / s) ** 2 * cos(theta) ** 2 + sin(theta) ** 2) / 4
    return Integral(inner / (1 - s), (u, 0, 1)) / r
