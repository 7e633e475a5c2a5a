"""p_k in terms of the classical polynomials, in the conventions of DLMF chapter 18."""

from sympy import (
    Expr,
    assoc_laguerre,
    atan,
    factorial,
    ff,
    hermite_prob,
    pi,
    rf,
    sin,
    sqrt,
)

from symnef.families.natural_family import NaturalFamily
from symnef.functions import charlier, krawtchouk, meixner, meixner_pollaczek
from symnef.functions.cases import Piecewise
from symnef.functions.classical import scaled_krawtchouk
from symnef.functions.zeros import from_degree_0


def classical_form(family: NaturalFamily, k: Expr, y: Expr, mu: Expr) -> Expr:
    """p_k(y; mu) through the family of Table 1 that lies behind `family`."""
    base, a, b = family.classify(mu)
    return from_degree_0(_basic(base, k, (y - b) / a, (mu - b) / a, a**k), k)


def _basic(family: NaturalFamily, k: Expr, y: Expr, mu: Expr, scale: Expr) -> Expr:
    match family.name, family.args:
        case "gaussian", [Expr() as sigma2]:
            return scale * sqrt(sigma2) ** k * hermite_prob(k, (y - mu) / sqrt(sigma2))
        case "gamma", [Expr() as alpha]:
            laguerre = assoc_laguerre(k, alpha - 1, alpha * y / mu)
            return scale * (-mu / alpha) ** k * factorial(k) * laguerre
        case "binomial", [Expr() as m]:
            return _binomial(m, k, y, mu / m, scale)
        case "negative-binomial", [Expr() as m]:
            return scale * rf(m, k) * (-mu / m) ** k * meixner(k, y, m, mu / (m + mu))
        case "sech", [Expr() as r]:
            phi = pi / 2 + atan(mu / r)  # in (0, pi), with mu = -r cot(phi)
            return scale * factorial(k) * sin(phi) ** -k * meixner_pollaczek(k, r / 2, y / 2, phi)
    return scale * (-mu) ** k * charlier(k, y, mu)


def _binomial(m: Expr, k: Expr, y: Expr, p: Expr, scale: Expr) -> Expr:
    def within() -> Expr:
        return scale * rf(-m, k) * p**k * krawtchouk(k, y, p, m)

    def beyond() -> Expr:
        # K_k has a pole at N = m < k. Against the zero of (-m)_k, the terms j > m of its sum stay.
        n = k - m - 1
        return (
            scale * ff(y, m + 1) * rf(m + 2, n) * p**n * meixner(n, y - m - 1, m + 2, p / (p - 1))
        )

    if (k - m).is_nonpositive:
        return within()
    if not m.is_number:
        return scale * p**k * scaled_krawtchouk(k, y, p, m)
    return beyond() if (k - m).is_positive else Piecewise((within(), k <= m), (beyond(), True))
