"""The symbols in a model's exponents, and linear relations between them."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple, cast

from sympy import Add, And, Eq, Expr, Ge, Gt, Le, Lt, Or, Pow, Rational, S, Symbol, expand
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from symnef.exact.polyhedra import Form, Half, Polyhedron
from symnef.models.spiked import Spiked, symbols_in
from symnef.runtime.errors import SymnefError


class Exponents(NamedTuple):
    """`n` tends to infinity, and `symbols` are the coordinates of the phase diagram."""

    n: Symbol
    symbols: tuple[Symbol, ...]

    def form(self, value: Expr) -> Form | None:
        """The coefficients of a value, if it is linear in the symbols and they are rational."""
        terms, basis = expand(value).as_coefficients_dict(), (*self.symbols, S.One)
        if not all(x in basis and c.is_Rational for x, c in terms.items()):
            return None
        return tuple(Fraction(c.p, c.q) for c in (terms.get(x, S.Zero) for x in basis))

    def value(self, form: Form) -> Expr:
        """The affine function with these coefficients."""
        return Add(*(Rational(c) * x for c, x in zip(form, (*self.symbols, 1), strict=True)))

    def relation(self, half: Half, is_equation: bool = False) -> Relational:
        """An inequality, or its boundary, with no minus sign before a symbol."""
        *row, constant = half.row
        terms = [(c, x) for c, x in zip(row, self.symbols, strict=True) if c]
        below, above = (Lt, Gt) if half.is_strict else (Le, Ge)
        below, above = (Eq, Eq) if is_equation else (below, above)
        if len(terms) == 1:
            ((c, x),) = terms
            return (above if c > 0 else below)(x, Rational(-constant, c), evaluate=False)
        less, more = (Add(*(abs(c) * x for c, x in terms if c * side > 0)) for side in (-1, 1))
        if less == 0:
            return above(more, -constant, evaluate=False)
        return below(less + max(-constant, 0) * bool(more), _plus(more, constant), evaluate=False)

    def relations(self, polyhedron: Polyhedron) -> Iterator[tuple[Half, Relational]]:
        """One for each half-space, but a single equation for two that face each other."""
        for place, half in enumerate(polyhedron):
            facing = half.opposite.closed
            if facing not in polyhedron[:place]:
                yield half, self.relation(half, facing in polyhedron)

    def condition(self, union: list[Polyhedron]) -> Boolean:
        """That a point lies in one of the polyhedra."""
        cases = (And(*(x for _, x in self.relations(polyhedron))) for polyhedron in union)
        return cast(Boolean, Or(*cases))


def _plus(symbols: Expr, constant: int) -> Expr:
    return symbols + (max(constant, 0) if symbols else constant)


def exponents_of(model: Spiked) -> Exponents:
    """Refuses a model that has none, or whose counts do not go with one symbol."""
    counts = [kind.count for kind in model.kinds if kind.count.free_symbols]
    if model.has_atoms:
        raise SymnefError("a phase diagram needs a model with vertices, but this one lists atoms")
    if not counts:
        raise SymnefError("a phase diagram lets the number of vertices grow; leave n unset")
    powers = {x for value in model.quantities for x in value.atoms(Pow) if x.exp.free_symbols}
    sizes = symbols_in(*counts) - symbols_in(*(x.exp for x in powers))
    bases = sorted(sizes & symbols_in(*(x.base for x in powers)), key=lambda s: s.name != "n")
    if not bases:
        raise SymnefError(
            "no parameter is a power of n with a symbol in its exponent; "
            'set one, as in --set "size=n^b"'
        )
    n = min(bases, key=lambda s: (not all(x.has(s) for x in counts), s.name != "n", s.name))
    for count in (x for x in counts if not x.has(n)):
        raise SymnefError(
            f"the number of vertices {count} does not depend on {n}; give it a value, "
            f'or tie it to {n}, as in --set "{min(map(str, symbols_in(count)))}={n}^g"'
        )
    symbols = symbols_in(*(x.exp for x in powers if x.base.has(n))) - {n}
    return Exponents(n, tuple(sorted(symbols, key=str)))
