"""sympy's sums and products, written through a notation.

sympy takes far longer to put a large expression in order than FLINT took to compute it. So a large
one gets a simpler order: terms by falling powers of the symbols, and factors by their length.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TypeGuard

from sympy import Add, Basic, Expr, Integer, Mul, Pow, Rational, S, Symbol

from symnef.render.notation import Notation

_MANY_TERMS = 60

# A rational, and bases with whole exponents.
_Term = tuple[Rational, list[tuple[Expr, int]]]


def is_structure(node: object) -> TypeGuard[Expr]:
    """Whether the node is a rational, a sum, a product or a whole power."""
    kinds = ("is_Rational", "is_Add", "is_Mul")
    return any(getattr(node, kind, False) for kind in kinds) or _is_whole_power(node)


def is_large(node: Expr) -> bool:
    """Whether the sums in a node that `is_structure` have many terms between them."""
    waiting: list[Basic] = [node]
    terms = 0
    while waiting and terms < _MANY_TERMS:
        if is_structure(part := waiting.pop()):
            terms += len(part.args) if part.is_Add else 0
            waiting += part.args
    return terms >= _MANY_TERMS


def positive_first(terms: Sequence[Expr]) -> list[Expr]:
    """The same, but y - mu for -mu + y."""
    signs = [term.could_extract_minus_sign() for term in terms]
    return [*reversed(terms)] if signs == [True, False] else [*terms]


def ordered_terms(node: Expr) -> list[Expr]:
    """The terms of a sum, in the order in which sympy prints them."""
    return [term for term in node.as_ordered_terms() if isinstance(term, Expr)]


def write_structure(node: Expr, notation: Notation) -> str:
    """A node that `is_structure`."""
    large = is_large(node)

    @cache
    def power(base: Expr, n: int) -> str:
        if is_structure(base) or base.is_Number:
            inner = total(base) if is_structure(base) else notation.expression(base)
            return notation.bracket(inner, n)
        return notation.factor(base, n)

    def term(number: Rational, powers: list[tuple[Expr, int]]) -> str:
        upper, lower = notation.integers(number.p), notation.integers(number.q)
        for base, n in powers:
            (upper if n > 0 else lower).append(power(base, abs(n)))
        return "-" * (number.p < 0) + notation.fraction(upper, lower)

    def total(node: Expr) -> str:
        listed = Add.make_args(node) if large or not node.is_Add else ordered_terms(node)
        products = [_product(summand, large) for summand in listed]
        if large:
            _sort(products)
        if len(products) == 2 and products[0][0].p < 0 < products[1][0].p:
            products.reverse()  # 1 - n
        return notation.sum([term(*product) for product in products])

    return total(node)


def _is_whole_power(node: object) -> TypeGuard[Pow]:
    if not (isinstance(node, Pow) and isinstance(node.exp, Integer)):
        return False
    return 0 < abs(node.exp.p) < 2**64 and not node.base.is_Number


def _product(node: Expr, large: bool) -> _Term:
    number, rest = node.as_coeff_Mul(rational=True)
    assert isinstance(number, Rational)
    factors: Sequence[Expr] = (
        () if rest is S.One else Mul.make_args(rest) if large else rest.as_ordered_factors()
    )
    powers = []
    for factor in factors:
        if _is_whole_power(factor):
            powers.append((factor.base, int(factor.exp)))
        elif isinstance(factor, Pow) and isinstance(factor.exp, Rational) and factor.exp.p < 0:
            powers.append((Pow(factor.base, -factor.exp, evaluate=False), -1))
        else:
            powers.append((factor, 1))
    if large:
        powers.sort(key=lambda pair: (len(pair[0].args), pair[0].name if pair[0].is_Symbol else ""))
    return number, powers


def _sort(products: list[_Term]) -> None:
    names = sorted(
        {base.name for _, powers in products for base, _ in powers if isinstance(base, Symbol)}
    )

    def key(product: _Term) -> list[int]:
        exponents = {base.name: n for base, n in product[1] if isinstance(base, Symbol)}
        return [-exponents.get(name, 0) for name in names]

    products.sort(key=key)
