"""Closed forms of an expectation from `exact_value`: by tilting, or proved for a free index.

This is the one place where a layer calls a later one. The name is looked up when it is called.
"""

from collections.abc import Collection
from contextvars import ContextVar
from functools import lru_cache
from itertools import permutations
from typing import cast

from sympy import And, Basic, Expr, Pow, Symbol, binomial, exp, ff, gamma, ordered, rf

import symnef
from symnef.families.natural_family import NaturalFamily
from symnef.families.ranged_formulas import ranged
from symnef.functions.cases import Piecewise
from symnef.functions.indexed_polynomials import IndexedPolynomial
from symnef.functions.terminating import is_count
from symnef.runtime.errors import SymnefError

# `exact_value` handles these same nodes, and sympy may call their `doit` on the way.
_is_asking = ContextVar("is_asking", default=False)


def closed_form(node: Expr, wholes: Collection[Basic] = ()) -> Expr:
    """The value of an expectation of polynomials times exponentials, or else the node itself.

    The symbols `wholes` stand for 0, 1, 2, ..., as those in a degree do.
    """
    _, integrand, y, _ = cast(tuple[NaturalFamily, Expr, Symbol, Expr], node.args)
    if _is_asking.get() or not _is_tilted_polynomial(integrand, y):
        return node
    degrees = {s for x in integrand.atoms(IndexedPolynomial) for s in x.degree.free_symbols}
    wholes = {
        *wholes,
        *degrees,
        *(s for s in node.free_symbols if s.is_integer and s.is_nonnegative),
    }
    counts = (x.args[1] for x in integrand.atoms(Pow, ff, rf, binomial) if x.args[0].has(y))
    others = {s for count in counts for s in count.free_symbols} - wholes
    if (value := _asked(node, wholes)) is not None:
        return value
    if others and (value := _asked(node, wholes | others)) is not None:
        return Piecewise((value, And(*map(is_count, ordered(others)))), (node, True))
    return node


def _is_tilted_polynomial(x: Expr, y: Symbol) -> bool:
    """Whether it is built from exp(t y) and from polynomials, whose degrees may be symbolic."""
    if x == y or y not in x.free_symbols:
        return True
    if x.is_Add or x.is_Mul:
        return all(_is_tilted_polynomial(cast(Expr, part), y) for part in x.args)
    if isinstance(x, IndexedPolynomial):
        parts = (part for part in x.args if isinstance(part, Expr))
        return not x.degree.has(y) and all(part.is_polynomial(y) for part in parts)
    if not isinstance(x, Pow | exp | ff | rf | binomial):
        return False
    base, count = x.as_base_exp() if isinstance(x, exp) else cast(tuple[Expr, Expr], x.args)
    if count.has(y):
        return isinstance(x, Pow | exp) and not base.has(y) and not count.diff(y).has(y)
    is_whole = not count.is_number or bool(count.is_Integer and count >= 0)
    return is_whole and _is_tilted_polynomial(base, y)


def _asked(node: Expr, wholes: Collection[Basic]) -> Expr | None:
    """The language reads a range off a symbol's name, so each gets a name that says nothing new."""
    names = {
        s: Symbol(f"n{place}", integer=True, nonnegative=True)
        if s in wholes
        else Symbol(f"x{place}", **s.assumptions0)
        for place, s in enumerate(ordered(node.free_symbols))
    }
    if (value := _exact_value(node.xreplace(names))) is None:
        return None
    value = _with_rising(value)
    bound = {s: s.as_dummy() for s in value.atoms(Symbol) - value.free_symbols}
    clashing = {s: x for s, x in bound.items() if s.name in map(str, names)}
    return ranged(cast(Expr, value.xreplace(clashing | {name: s for s, name in names.items()})))


def _with_rising(value: Expr) -> Expr:
    """Gamma(a + n)/Gamma(a) as rf(a, n), for a whole n."""
    below = {x.base for x in value.atoms(Pow) if x.exp == -1}
    for top, bottom in permutations(ordered(value.atoms(gamma)), 2):
        a, z = (cast(Expr, x.args[0]) for x in (bottom, top))
        if bottom in below and top not in below and (z - a).is_integer:
            value = cast(Expr, value.xreplace({top: bottom * rf(a, z - a)}))
    for top in value.atoms(gamma) - below:  # for a number a, sympy has worked out Gamma(a)
        a, n = cast(Expr, top.args[0]).as_coeff_Add()
        if a.is_positive and n.free_symbols and n.is_integer and n.is_nonnegative:
            value = cast(Expr, value.xreplace({top: gamma(a) * rf(a, n)}))
    return value


@lru_cache(maxsize=64)  # sympy's `simplify` calls `doit` again and again
def _exact_value(node: Expr) -> Expr | None:
    token = _is_asking.set(True)
    try:
        value = symnef.exact_value(node)
    except SymnefError:
        return None
    finally:
        _is_asking.reset(token)
    return None if value.has(type(node)) else value
