"""An expectation written out over the support: as an `Integral`, a `Sum` or its few terms."""

from typing import cast

from sympy import Add, Dummy, Expr, Integral, Interval, S, Sum, Symbol

from symnef.families.natural_family import NaturalFamily

MAX_ATOMS = 1000


def in_table_1(
    family: NaturalFamily, integrand: Expr, y: Symbol, mu: Expr
) -> tuple[NaturalFamily, Expr, Expr, Expr]:
    """The same expectation in the family of Table 1 that lies behind this one."""
    base, a, b = family.classify(mu)
    x = Dummy(y.name, real=True)
    return base, integrand.subs(y, a * x + b), x, (mu - b) / a


def over_support(family: NaturalFamily, integrand: Expr, y: Symbol, mu: Expr) -> Expr:
    """The `Integral` or `Sum` of the integrand times the density."""
    if family.is_quadratic and family.variance(mu) == 0:
        return integrand.subs(y, mu)
    base, integrand, x, mu = in_table_1(family, integrand, y, mu)
    weighted, support = integrand * base._density(x, mu), base.support
    if isinstance(support, Interval):
        return Integral(weighted, (x, support.inf, support.sup))
    return cast(
        Expr, Sum(weighted, (x, 0, base._parameter if base.name == "binomial" else S.Infinity))
    )


def finite_atoms(family: NaturalFamily, mu: Expr) -> list[tuple[Expr, Expr]] | None:
    """The points of a law with their masses, if there is a known, finite number of them."""
    if not family.is_quadratic:
        return None
    if family.variance(mu) == 0:
        return [(mu, S.One)]
    if not ((v2 := family.v2).is_Rational and v2 < 0 and -1 / v2 <= MAX_ATOMS):
        return None
    base, a, b = family.classify(mu)
    return [(a * n + b, base.density(n, (mu - b) / a)) for n in range(int(1 - 1 / v2))]


def finite_sum(family: NaturalFamily, integrand: Expr, y: Expr, mu: Expr) -> Expr | None:
    """The exact expectation under a law with a known, finite number of atoms, or None."""
    if (atoms := finite_atoms(family, mu)) is None:
        return None
    return Add(*(mass * integrand.subs(y, point) for point, mass in atoms))
