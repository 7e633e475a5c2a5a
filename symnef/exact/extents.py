"""How large a sympy expression is once it is multiplied out, without multiplying it out."""

from collections import Counter
from functools import lru_cache
from math import comb, prod
from typing import NamedTuple

from sympy import Add, Basic, Mul, Pow, Rational

from symnef.runtime.errors import SymnefError
from symnef.runtime.limits import whole_number

# No memory holds this many terms, so counting stops here.
_COUNTLESS = 2**64


class Extent(NamedTuple):
    """Bounds on the degree in each symbol or function, on the terms and on a coefficient's bits."""

    degrees: Counter[Basic]
    terms: int
    bits: int


@lru_cache(maxsize=4096)
def extent(node: Basic) -> Extent:
    """The extent of the numerator and the denominator together. A root counts as its next power.

    >>> from sympy.abc import x, y
    >>> extent((x + y) ** 3 * x)
    Extent(degrees=Counter({x: 4, y: 3}), terms=4, bits=6)
    """
    degrees: Counter[Basic] = Counter()
    if isinstance(node, Rational):
        return Extent(degrees, 1, node.p.bit_length() + node.q.bit_length())
    if isinstance(node, Pow) and isinstance(node.exp, Rational):
        n = whole_number(-(-abs(node.exp.p) // node.exp.q), "an exponent")
        base = extent(node.base)
        degrees.update({x: degree * n for x, degree in base.degrees.items()})
        terms = comb(n + base.terms - 1, n) if min(n, base.terms) <= 64 else _COUNTLESS
        bits = n * (base.bits + base.terms.bit_length() - 1 + (base.terms > 1))
    elif isinstance(node, Add | Mul):
        parts, is_product = [extent(argument) for argument in node.args], isinstance(node, Mul)
        for part in parts:
            for x, degree in part.degrees.items():
                degrees[x] = degrees[x] + degree if is_product else max(degrees[x], degree)
        terms = (prod if is_product else sum)(part.terms for part in parts)
        bits = (sum if is_product else max)(part.bits for part in parts)
    elif node.is_Atom and node.is_number and not node.is_finite:
        raise SymnefError(f"the expression must be finite, but contains {node}")
    else:
        return Extent(Counter([node]), 1, 0)
    return Extent(degrees, min(terms, prod(d + 1 for d in degrees.values()), _COUNTLESS), bits)
