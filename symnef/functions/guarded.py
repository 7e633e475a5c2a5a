"""sympy's functions, made to keep their value in whichever order their symbols get numbers.

sympy takes binomial(-2, n) to be infinite while it does not know that n is whole. It rewrites the
Jacobi and Laguerre polynomials by formulas that fail at negative whole parameters. The classes here
wait for a whole count instead. Each keeps sympy's name, by which the printers know it, and has a
`_for_sympify` that is right in sympy's own functions.
"""

from collections.abc import Collection
from typing import Any, cast

import sympy
from sympy import Add, Basic, Expr, Integer, Sum, Tuple, factorial, ff, rf
from sympy.core.symbol import uniquely_named_symbol

from symnef.functions.zeros import from_degree_0, is_natural


class binomial(sympy.binomial):
    @classmethod
    def eval(cls, n: Any, k: Any) -> Any:
        is_settled = k.is_integer or k.is_number or n.is_nonnegative or n.is_integer is False
        return sympy.binomial(n, k) if is_settled else None

    def _for_sympify(self) -> Expr:
        top, count = cast(tuple[Expr, Expr], self.args)
        return from_degree_0(ff(top, count) / factorial(count), count)


def _written_out(n: Expr, alpha: Expr, x: Expr, *upper: Expr) -> Expr:
    """The sum of (alpha + j + 1)_(n-j) x^j/(j! (n - j)!), times (u)_j for each upper u."""

    def addend(j: Expr) -> Expr:
        above = sympy.Mul(rf(alpha + j + 1, n - j), x**j, *(rf(u, j) for u in upper))
        return above / (factorial(j) * factorial(n - j))

    if isinstance(n, Integer):
        return sympy.expand(Add(*(addend(Integer(j)) for j in range(n.p + 1))))
    j = uniquely_named_symbol("j", Tuple(n, alpha, x, *upper))
    return from_degree_0(cast(Expr, Sum(addend(j), (j, 0, n))), n)


class assoc_laguerre(sympy.assoc_laguerre):
    @classmethod
    def eval(cls, n: Any, alpha: Any, x: Any) -> Any:
        if n.is_negative:
            return sympy.S.Zero
        is_settled = n.is_Integer or alpha.is_nonnegative or alpha.is_integer is False
        return sympy.assoc_laguerre(n, alpha, x) if is_settled else None

    def _for_sympify(self) -> Expr:
        """DLMF 18.5.12."""
        n, alpha, x = cast(tuple[Expr, Expr, Expr], self.args)
        return _written_out(n, alpha, -x)


class jacobi(sympy.jacobi):
    @classmethod
    def eval(cls, n: Any, a: Any, b: Any, x: Any) -> Any:
        if n.is_Integer:
            return cls(n, a, b, x, evaluate=False)._for_sympify()
        return sympy.legendre(n, x) if a == b == 0 else None

    def _for_sympify(self) -> Expr:
        """DLMF 18.5.7."""
        n, a, b, x = cast(tuple[Expr, Expr, Expr, Expr], self.args)
        return _written_out(n, a, (x - 1) / 2, n + a + b + 1)


POLYNOMIALS: dict[object, type[Expr]] = {sympy.assoc_laguerre: assoc_laguerre, sympy.jacobi: jacobi}
IN_SYMPY: dict[type[Basic], Any] = {x: x.__base__ for x in (binomial, assoc_laguerre, jacobi)}


def _is_count(value: Expr, indices: Collection[Basic]) -> bool:
    """Whether it is made of the indices alone, and is never negative."""
    return value.free_symbols <= {*indices} and is_natural(value)


def _is_safe(top: Expr, count: Expr, indices: Collection[Basic]) -> bool:
    """Whether the top can become a negative whole number only once the count is known as whole."""
    if top.is_number:
        return not (top.is_Integer and top.is_negative)
    slopes = (top.diff(x) for x in count.free_symbols)
    return _is_count(top, indices) or all(x.is_number and x != 0 for x in slopes)


def with_safe_binomials(formula: Expr, indices: Collection[Basic]) -> Expr:
    """The same, where each binomial that is not safe waits for its count."""

    def safe(top: Expr, count: Expr) -> Expr:
        return (sympy.binomial if _is_safe(top, count, indices) else binomial)(top, count)

    return cast(Expr, formula.replace(sympy.binomial, safe))
