"""An expectation near a point of its parameters, where it can be differentiated.

Differentiation under the integral needs an integrand that is smooth in the parameters, and one
integrable bound for it and its derivatives. `Neighbourhood` shows that from the form or, at
numbers, balls do. A jump that moves adds its height times the density, by Leibniz's rule.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

from flint import acb, arb
from sympy import (
    Add,
    Dummy,
    Expr,
    I,
    Interval,
    Mul,
    Piecewise,
    Pow,
    S,
    Symbol,
    oo,
    preorder_traversal,
    sqrt,
)

from symnef.exact.ball_table import FUNCTIONS, meromorphic
from symnef.exact.choices import choice, with_choices
from symnef.exact.operands import operands, substituted
from symnef.exact.signs import is_positive
from symnef.families.integration import is_dominated
from symnef.families.natural_family import NaturalFamily
from symnef.families.neighbourhoods import Growth, Neighbourhood
from symnef.families.supports import generic_point
from symnef.functions.exact_nodes import multiplied_out
from symnef.runtime.errors import SymnefError

_Member = tuple[NaturalFamily, Expr]
"""A family of Table 1, and a mean."""


class Parts(NamedTuple):
    """The expectation of `integrand` over y, in the family's law of mean mu."""

    family: NaturalFamily
    integrand: Expr
    y: Symbol
    mu: Expr


Combination = tuple[Expr, list[Parts]]
"""An expression plus some expectations."""


class _Offset(Dummy):
    """Any real number near 0, as a constant for ball arithmetic."""

    is_number = True  # pyright: ignore[reportAssignmentType, reportIncompatibleMethodOverride]

    def _enclosure(self) -> acb:
        return acb(arb(0, 2.0**-60))


@dataclass(frozen=True)
class Germ:
    """`rest` plus an expectation under each law, of one formula from each cut to the next."""

    near: Neighbourhood
    y: Symbol
    cuts: list[Expr]
    formulas: dict[_Member, list[Expr]]
    rest: Expr = S.Zero

    def diff(self, s: Expr) -> Germ:
        """The derivative in a moving symbol."""
        x, rest = self.near.x, self.rest.diff(s)
        found: dict[_Member, list[Expr]] = defaultdict(lambda: [S.Zero] * (len(self.cuts) + 1))

        def include(law: _Member, terms: Iterable[Expr]) -> None:
            found[law] = [*map(Add, found[law], terms)]

        for (family, mu), formulas in self.formulas.items():
            include((family, mu), (g.diff(s) for g in formulas))
            for cut, left, right in zip(self.cuts, formulas, formulas[1:], strict=False):
                rest += ((left - right) * family._density(x, mu)).subs(x, cut) * cut.diff(s)
            if (speed := mu.diff(s)) == 0:
                continue
            if not _has_differences(family):
                # The likelihood's derivative in the mean is (x - mu)/V times itself.
                score = speed * (x - mu) / family.variance(mu)
                include((family, mu), (g * score for g in formulas))
                continue
            # Summed by parts, that has no V, and holds at the ends of the domain too.
            step = speed * (formulas[0].subs(x, x + 1) - formulas[0])
            if family.name == "poisson":
                include((family, mu), [step])
            elif (m := family._parameter + (-1 if family.name == "binomial" else 1)) == 0:
                rest += step.subs(x, 0)
            else:
                include((family.func(m), mu * m / family._parameter), [step])
        return replace(self, formulas=dict(found), rest=rest)

    def terms(self, values: dict[Expr, Expr]) -> Combination:
        """With `values` at or near the point for the moving symbols."""
        x, terms = self.near.x, []
        for (family, mu), formulas in self.formulas.items():
            integrand, mu = (
                substituted(_joined(formulas, self.cuts, x), values),
                substituted(mu, values),
            )
            y = Dummy(self.y.name) if self.y in integrand.free_symbols else self.y
            terms.append(Parts(family, substituted(integrand, {x: y}), y, mu))
        return substituted(self.rest, values), terms


def _has_differences(family: NaturalFamily) -> bool:
    known_trials = family.name == "binomial" and family._parameter.is_Integer
    return known_trials or family.name in ("poisson", "negative-binomial")


def _joined(formulas: Sequence[Expr], cuts: list[Expr], x: Expr) -> Expr:
    return Piecewise(*zip(formulas, [*(x < cut for cut in cuts), True], strict=True))


def fixed_base(
    family: NaturalFamily, mu: Expr, point: dict[Expr, Expr]
) -> tuple[NaturalFamily, Expr, Expr] | None:
    """A family of Table 1 that does not move, and the map a X + b from it."""
    centre = mu.xreplace(point)
    try:
        base, a, b = family.classify(mu if family.variance(centre) == 0 else centre)
    except SymnefError:
        return None
    if base.free_symbols.isdisjoint(point):
        return base, a, b
    return (base.func(1), a * sqrt(base._parameter), b) if base.name == "gaussian" else None


def germ(parts: Parts, point: dict[Expr, Expr], orders: dict[Expr, int]) -> Germ | None:
    """An expectation near the point, if it is shown to have bounded derivatives of these orders.

    `point` maps each `moving_symbol` in the parts to its centre.
    """
    family, integrand, y, mu = parts
    if any(c.has(I) or c.is_extended_real is False or c.is_infinite for c in point.values()):
        return None
    if (found := fixed_base(family, mu, point)) is None:
        return None
    base, a, b = found
    x, mu = generic_point(base), (mu - b) / a
    near, integrand = Neighbourhood(x, point), multiplied_out(integrand, y).subs(y, a * x + b)
    if near.growth(mu) is Growth.UNKNOWN or near.growth(a) is Growth.UNKNOWN:
        return None
    if (pieces := _pieces(near, base, integrand)) is None:
        return None
    formulas, cuts = pieces
    inside = base.support == S.Reals or is_positive(base.variance(near.centre(mu)))
    if not inside and (cuts or (near.moves(mu) and not _has_differences(base))):
        return None
    allowed = Growth.SLOW if is_positive(base.v2) is not False else Growth.EXPONENTIAL
    allowed = Growth.EXPONENTIAL if base.name == "binomial" else allowed
    for g in formulas:
        if near.growth(g) > allowed and not (inside and _is_bounded(near, base, g, mu, orders)):
            return None
    # A jump meets the formulas on both sides of it, so they must be smooth in x there.
    for n, cut in enumerate(cuts):
        there = Neighbourhood(Dummy(), point | {x: near.centre(cut)})
        if near.moves(cut) and Growth.UNKNOWN in map(there.growth, formulas[n : n + 2]):
            return None
    return Germ(near, y if base == family else Dummy(y.name), cuts, {(base, mu): formulas})


def _pieces(
    near: Neighbourhood, family: NaturalFamily, integrand: Expr
) -> tuple[list[Expr], list[Expr]] | None:
    """Formulas in which no case moves, and the cuts between them."""
    cases = with_choices(integrand)
    if not any(near.moves(c.args[0]) for c in cases.atoms(choice)):
        return [integrand], []
    continuous = isinstance(family.support, Interval)
    low = family.support.inf if continuous else -S.Half
    if (pieces := near.pieces(cases, low, oo)) is None:
        return None
    formulas, cuts = [g for g, _ in pieces], [end for _, end in pieces[:-1]]
    if continuous:
        return formulas, cuts
    # Between two atoms a cut may as well stand still.
    cuts = [near.centre(cut) for cut in cuts]
    if any(cut.is_integer is not False for cut in cuts):
        return None
    return [_joined(formulas, cuts, near.x)], []


def _is_bounded(
    near: Neighbourhood, family: NaturalFamily, g: Expr, mu: Expr, orders: dict[Expr, int]
) -> bool:
    """Whether balls show that the formula and its derivatives are smooth and dominated."""
    centres = (symbol for value in near.point.values() for symbol in value.free_symbols)
    if {*g.free_symbols, *family.free_symbols, *mu.free_symbols, *centres} - {near.x, *near.point}:
        return False
    if (on_cuts := _arguments_with_cuts(near, g)) is None:
        return False
    around = {s: centre + _Offset(real=True) for s, centre in near.point.items()}
    # A choice has a value only if its selector is real, and a real argument crosses no cut.
    needed = (*(choice(u, 1, 1, 1) for u in on_cuts), *_derivatives(g, [*orders.items()]))
    return all(
        is_dominated(
            family, substituted(term, around), near.x, substituted(mu, around), near.centre(mu)
        )
        for term in needed
    )


def _arguments_with_cuts(near: Neighbourhood, g: Expr) -> list[Expr] | None:
    """What moves inside a function with a cut; None if anything moves inside one with a kink."""
    found = []
    for node in filter(near.moves, cast(Iterable[Expr], preorder_traversal(with_choices(g)))):
        rule = FUNCTIONS.get(node.func)
        if isinstance(node, Pow):
            found += [] if node.exp.is_integer else [node.base]
        elif rule and rule.is_analytic:
            found += [] if rule.is_analytic is meromorphic else node.args
        elif node.func == choice:
            if near.moves(operands(node)[0]):
                return None
        elif not (node.is_Symbol or isinstance(node, Add | Mul)):
            return None
    return [*filter(near.moves, found)]


def _derivatives(g: Expr, orders: list[tuple[Expr, int]]) -> Iterator[Expr]:
    if not orders:
        yield g
        return
    (s, order), *others = orders
    for n in range(order + 1):
        g = g.diff(s) if n else g
        yield from _derivatives(g, others)
