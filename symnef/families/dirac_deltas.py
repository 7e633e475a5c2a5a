"""The expectation of a smooth function times a `DiracDelta`, or times a derivative of one."""

from sympy import DiracDelta, Dummy, Expr, I, S, Symbol, oo

from symnef.exact.choices import with_choices
from symnef.exact.operands import operands, substituted
from symnef.exact.signs import is_positive
from symnef.families.germs import Combination, Parts, fixed_base
from symnef.families.natural_family import NaturalFamily
from symnef.families.neighbourhoods import Growth, Neighbourhood, moving_symbol


def sifted(family: NaturalFamily, integrand: Expr, y: Symbol, mu: Expr) -> Combination | None:
    """Under a density, the expectation with g(y) DiracDelta(a y + b) worked out, or None."""
    deltas = [delta for delta in integrand.atoms(DiracDelta) if y in delta.free_symbols]
    if not deltas or (found := fixed_base(family, mu, {})) is None:
        return None
    base, a, b = found
    mean, delta, mark = (mu - b) / a, min(deltas, key=str), Dummy()
    if not (base.support == S.Reals or (base.name == "gamma" and is_positive(mean))):
        return None
    marked, slope = substituted(integrand, {delta: mark}), operands(delta)[0].diff(y) * a
    if not marked.is_polynomial(mark) or mark in (g := marked.diff(mark)).free_symbols:
        return None
    if y in slope.free_symbols or not slope.is_nonzero:
        return None
    root, order = -operands(delta)[0].subs(y, b) / slope, (*operands(delta), S.Zero)[1]
    if root.has(I) or not order.is_Integer:
        return None
    x = moving_symbol(root)
    near, g = Neighbourhood(Dummy(), {x: root}), g.subs(y, a * x + b)
    if base.name == "gamma" and not x.is_positive:
        return None
    pieces = near.pieces(with_choices(g), -oo, oo)
    if pieces is None or near.growth(g := pieces[0][0]) is Growth.UNKNOWN:
        return None
    height = (g * base._density(x, mean)).diff(x, order) / ((-slope) ** order * abs(slope))
    return near.centre(height), [Parts(family, marked.subs(mark, 0), y, mu)]
