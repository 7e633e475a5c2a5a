"""Plots of functions: the paper's two figures, and a family's polynomials."""

from collections.abc import Mapping
from functools import reduce
from typing import Any

import mpmath
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from sympy import Expr, Poly, Rational, Symbol, lambdify, oo

from symnef.evaluation.selection import select
from symnef.experiments.figures import new_axes, plot_title, shades
from symnef.experiments.numbers import real, require_set
from symnef.families.basic import TABLE_1, Binomial, HyperbolicSecant
from symnef.families.family import MEAN
from symnef.functions import f
from symnef.language.settings import Setting, names_in
from symnef.models.arguments import FamilyChoice, Subs
from symnef.runtime.errors import SymnefError
from symnef.runtime.limits import whole_number
from symnef.runtime.names import lookup

MAX_PLOTTED_ORDER = 20

_POINTS = 401
_DEVIATIONS = 3
_SYMBOLS = {"p": "p", "tau": r"\tau", "p-hat": r"\hat p", "tau-hat": r"\hat\tau"}
# Digits that cover the cancellation among a polynomial's terms, whatever the mean.
_DIGITS = 30


def f_curves() -> Figure:
    """The paper's Figure 1: f(t; v) grows with v, and is exp(t) at v = 0.

    >>> len(f_curves().axes[0].lines)
    5
    """
    figure, axes = new_axes("The functions of Definition 2.2", "$t$", "$f(t; v)$")
    t, grid = Symbol("t"), np.linspace(-1, 0.9, _POINTS)
    shapes = [Rational(k, 2) for k in (2, 1, 0, -1, -2)]
    for v, colour in zip(shapes, shades(len(shapes)), strict=True):
        # f is finite on this grid, where t < 1/v.
        values = lambdify(t, f(t, v))(grid)
        label = f"$v = {v}$" + ("" if v else r": $e^t$")
        axes.plot(grid, values, "-" if v else "--", color=colour if v else "black", label=label)
    axes.set(xlim=(-1, 0.9), ylim=(0, 4))
    axes.legend()
    return figure


def sech_density() -> Figure:
    """The paper's Figure 2: the density (16) beside Laplace's.

    >>> float(sech_density().axes[0].lines[0].get_ydata().max())
    0.5
    """
    figure, axes = new_axes("The hyperbolic secant law", "$x$", "density")
    x, grid = Symbol("x"), np.linspace(-5, 5, _POINTS)
    w = lambdify(x, HyperbolicSecant(1).density(x, 0))
    axes.plot(grid, w(grid), label=r"$w(x) = \frac{1}{2}\,\mathrm{sech}(\pi x/2)$")
    axes.plot(grid, np.exp(-np.abs(grid)) / 2, "--", label=r"Laplace: $\frac{1}{2}\,e^{-|x|}$")
    axes.set(xlim=(-5, 5), ylim=(0, None))
    axes.legend()
    return figure


def polynomials(
    kind: str, family: FamilyChoice | None = None, *, order: int = 4, subs: Subs | None = None
) -> Figure:
    """`p`, `tau`, `p-hat` or `tau-hat` of degrees 0 to `order`, within three deviations.

    A parameter or a mean that is not set gets a plain value, which the title gives.

    >>> polynomials("p-hat", "poisson", subs={"mu": 4}).axes[0].get_title()
    'poisson, mu = 4'
    """
    kind = lookup("kind of polynomial", kind, {name: name for name in _SYMBOLS})
    if family is None:
        raise SymnefError("name the family whose polynomials to plot, as in --family sech")
    order = whole_number(order, "the order of a plot", most=MAX_PLOTTED_ORDER)
    setting, values = _numeric(family, subs)
    law, mu, y = setting.family, setting.mean, Symbol("y")
    is_shift = kind.startswith("tau")
    grid = _window(setting, is_shift)
    variable = "x" if is_shift else "y"
    figure, axes = new_axes(
        plot_title(setting.name, values), f"${variable}$", f"${_SYMBOLS[kind]}_k({variable})$"
    )
    if kind.endswith("hat"):  # a binomial law has no more of these than it has values
        order = max(k for k in range(order + 1) if law.squared_norm(k, mu) != 0)
    member = getattr(law, kind.replace("-", "_"))
    digits = _DIGITS + order * len(str(int(np.abs(grid).max() / np.ptp(grid))))
    for k, colour in enumerate(shades(order + 1)):
        with mpmath.workdps(digits):
            terms = [mpmath.mpf(c.evalf(digits)) for c in Poly(member(k, y, mu), y).all_coeffs()]
            curve = [real(_horner(terms, point), "a value") for point in grid]
        axes.plot(grid, curve, color=colour, label=f"$k = {k}$")
    axes.set_xlim(grid[0], grid[-1])
    figure.legend(loc="outside right center", fontsize=8 if order > 12 else 10)
    return figure


def _horner(falling: list[Any], point: float) -> Any:
    """mpmath's `polyval` takes the coefficients in an order that depends on its version."""
    x = mpmath.mpf(point)
    return reduce(lambda total, c: total * x + c, falling)


def _numeric(family: FamilyChoice, subs: Subs | None) -> tuple[Setting, Mapping[str, object]]:
    selection = select([family], subs)
    (setting,), values = selection.settings, dict(selection.values)
    law = setting.family
    if isinstance(law, TABLE_1):
        plain = 10 if isinstance(law, Binomial) else 1
        chosen = {name: Rational(plain) for name in sorted(names_in(law) - set(values))}
        setting, values = setting.with_values(chosen), values | chosen
    require_set(setting.family.free_symbols, "a plot")
    if setting.mean == MEAN:
        values[MEAN.name] = _plain_mean(setting)
        setting = setting.with_values({MEAN.name: values[MEAN.name]})
    require_set(setting.mean.free_symbols, "a plot")
    return setting, values


def _plain_mean(setting: Setting) -> Expr:
    try:
        domain: Any = setting.family.mean_domain
    except SymnefError:
        raise SymnefError("a plot of this family needs its mean; use --set mu=...") from None
    low, high = domain.inf, domain.sup
    if low == -oo:
        return Rational(0) if high == oo else high - 1
    return low + 1 if high == oo else (low + high) / 2


def _window(setting: Setting, is_shift: bool) -> NDArray[np.float64]:
    """Three deviations on each side of the mean, or of 0 for a shift, cut to the law's range."""
    law, mu = setting.family, setting.mean
    reach = _DEVIATIONS * real(law.variance(mu), "the variance") ** 0.5
    centre = 0 if is_shift else real(mu, "the mean")
    low, high = centre - reach, centre + reach
    if not is_shift and law.is_quadratic:
        base, a, b = law.classify(mu)
        domain = base.affine(a, b).mean_domain
        low, high = max(low, float(domain.inf)), min(high, float(domain.sup))
    if high - low <= 1e-12 * abs(centre) or low == high:
        raise SymnefError("the law is too narrow, beside its mean, to plot in floating point")
    return np.linspace(low, high, _POINTS)
