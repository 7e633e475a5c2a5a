"""Which indeterminates a set of sympy expressions needs, and how each is built from them."""

from collections.abc import Iterable
from math import lcm
from typing import Any

from sympy import Add, Expr, Integer, Mul, Rational, S, default_sort_key, exp

from symnef.exact.operands import rational_factor
from symnef.exact.powers import primes


def powers(node: Expr) -> list[tuple[Expr, Rational]]:
    """A node that is no sum or product, as a product of bases to rational exponents.

    A node that cannot be split is its own base. Each rule holds on the principal branch.
    """
    if node is S.ImaginaryUnit:
        return [(S.NegativeOne, S.Half)]
    if not (node.is_Pow or isinstance(node, exp)):
        return [(node, S.One)]
    parts: Any = node.args if node.is_Pow and node.args[1].is_Rational else node.as_base_exp()
    base, exponent = parts
    if base is S.Zero:  # 0^(k + 1) is not 0^k times 0
        return [(node, S.One)]
    terms = Add.make_args(exponent if exponent.is_Rational else exponent.expand())
    factors = []
    for term in terms:
        multiple, rest = rational_factor(term)
        if rest is not S.One:
            factors.append((base ** (rest / multiple.q), Integer(multiple.p)))
        elif base.is_Rational and base.is_positive and not multiple.is_Integer:
            factors += [(prime, count * multiple) for prime, count in primes(base)]
        else:
            factors.append((base, multiple))
    return factors


def collect(expressions: Iterable[Expr]) -> tuple[list[Expr], dict[Expr, int]]:
    """The indeterminates, and the radicands (inner ones first) with the root that each needs."""
    atoms: set[Expr] = set()
    roots: dict[Expr, int] = {}
    seen: set[Expr] = set()

    def visit(node: Expr) -> None:
        if node in seen or node.is_Rational:
            return
        seen.add(node)
        if isinstance(node, Add | Mul):
            for argument in node.args:
                visit(argument)
            return
        for base, exponent in powers(node):
            if base == node:
                atoms.add(node)
            else:
                visit(base)
            if not isinstance(exponent, Integer):
                roots[base] = lcm(roots.get(base, 1), exponent.q)

    for expression in expressions:
        visit(expression)
    return sorted(atoms, key=default_sort_key), roots
