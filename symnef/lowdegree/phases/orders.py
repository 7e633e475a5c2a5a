"""How fast an expression grows with n, case by case in the exponents.

Each factor is a sum of monomials c n^e log(n)^q, where e is affine in the exponents. The highest
one leads. Where two are equally high their coefficients may cancel, so that is a case of its own.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache, reduce
from itertools import product
from operator import add, sub
from typing import NamedTuple

from sympy import Add, Expr, Mul, Pow, Rational, S, expand, fraction, log, together

from symnef.exact.constraints import Constraint
from symnef.exact.polyhedra import Form, Half, Polyhedron, irredundant, is_empty
from symnef.exact.signs import sign
from symnef.lowdegree.conditions import is_always_zero
from symnef.lowdegree.phases.exponents import Exponents
from symnef.runtime.errors import SymnefError, UndecidedError


class Monomial(NamedTuple):
    """coefficient n^exponent log(n)^logs."""

    coefficient: Expr
    exponent: Form
    logs: Fraction


Sum = tuple[Monomial, ...]
# A sum to a power.
Factor = tuple[Sum, Fraction]


class Order(NamedTuple):
    """All over `cell`, a product is n^exponent log(n)^logs times the `coefficients`, and less.

    Each coefficient comes with its power. They are None if the product is 0.
    """

    cell: Polyhedron
    exponent: Form
    logs: Fraction
    coefficients: tuple[tuple[Expr, Fraction], ...] | None

    @property
    def bounded(self) -> Half:
        """Where it does not tend to infinity."""
        return Half.of((-x for x in self.exponent), self.logs > 0)

    @property
    def vanishing(self) -> Half:
        """Where it tends to 0."""
        return Half.of((-x for x in self.exponent), self.logs >= 0)


class Orders:
    """Orders of growth, given what is `known` of the constants.

    >>> from sympy.abc import b, n
    >>> exponents = Exponents(n, (b,))
    >>> orders = Orders(exponents, [])
    >>> for order in orders.cases(orders.factors(n**b - n), ()):
    ...     growth = order.coefficients and n ** exponents.value(order.exponent)
    ...     print(exponents.condition([order.cell]), growth)
    Eq(b, 1) None
    b > 1 n**b
    b < 1 n
    """

    def __init__(self, exponents: Exponents, known: Sequence[Constraint]) -> None:
        self.exponents, self.known = exponents, known
        self._one = Monomial(S.One, (Fraction(0),) * (len(exponents.symbols) + 1), Fraction(0))
        self._sum, self._leaders = cache(self._expanded), cache(self._all_leaders)

    def factors(self, value: Expr) -> list[Factor]:
        """The value as a product of rational powers of sums of monomials."""
        if value.is_Mul:
            return [x for factor in Mul.make_args(value) for x in self.factors(factor)]
        n = self.exponents.n
        if isinstance(value, Pow) and isinstance(value.exp, Rational) and value.has(n):
            inner = self.factors(value.base)
            return [(x, power * Fraction(value.exp.p, value.exp.q)) for x, power in inner]
        divisors = (x.base for x in value.atoms(Pow) if x.exp.is_Integer and x.exp < 0)
        if value.is_Add and any(x.is_Add and x.has(n) for x in divisors):
            upper, lower = fraction(together(value))
            return [(self._sum(upper), Fraction(1)), (self._sum(lower), Fraction(-1))]
        return [(self._sum(value), Fraction(1))]

    def _expanded(self, value: Expr) -> Sum:
        n, one = self.exponents.n, self._one
        if not value.has(n):
            return self._collected([one._replace(coefficient=value)])
        if value == n:
            return (one._replace(exponent=(*one.exponent[1:], Fraction(1))),)
        if value == log(n):
            return (one._replace(logs=Fraction(1)),)
        if value.is_Add:
            return self._collected(x for term in Add.make_args(value) for x in self._sum(term))
        if value.is_Mul:
            return reduce(self._times, map(self._sum, Mul.make_args(value)))
        if isinstance(value, Pow) and not value.exp.has(n):
            if len(base := self._sum(value.base)) == 1:
                return (self._power(base[0], value),)
            if value.exp.is_Integer and value.exp > 0:
                return reduce(self._times, [base] * int(value.exp))
        raise UndecidedError(f"could not write {value} in powers of {n} and of log({n})")

    def _power(self, base: Monomial, whole: Pow) -> Monomial:
        exponent = self.exponents.value(base.exponent) * whole.exp
        if (form := self.exponents.form(exponent)) is None:
            raise SymnefError(
                f"the exponent {exponent} of {self.exponents.n} is not linear with rational "
                "coefficients; give it a name of its own"
            )
        if not isinstance(logs := whole.exp * Rational(base.logs), Rational):
            raise SymnefError(f"in {whole}, the power of the logarithm must be a rational number")
        return Monomial(base.coefficient**whole.exp, form, Fraction(logs.p, logs.q))

    def _times(self, first: Sum, second: Sum) -> Sum:
        return self._collected(
            Monomial(a * b, tuple(map(add, e, f)), p + q)
            for (a, e, p), (b, f, q) in product(first, second)
        )

    def _collected(self, monomials: Iterable[Monomial]) -> Sum:
        """With like terms added up and none that is 0, and the higher powers of log(n) first."""
        groups: dict[tuple[Fraction, Form], list[Expr]] = defaultdict(list)
        for coefficient, exponent, logs in monomials:
            groups[logs, exponent].append(coefficient)
        found = (
            Monomial(expand(Add(*terms)) if len(terms) > 1 else terms[0], exponent, logs)
            for (logs, exponent), terms in sorted(groups.items(), reverse=True)
        )
        return tuple(x for x in found if not is_always_zero(x.coefficient, self.known))

    def cases(
        self, factors: Sequence[Factor], cell: Polyhedron, is_exact: bool = False
    ) -> list[Order]:
        """Orders of a product, whose cells divide this one. A factor of 0 settles the product.

        Unless `is_exact`, a coefficient may be off by a positive factor, which saves cases.
        """
        found, zeros = [Order(cell, *self._one[1:], ())], []
        for terms, power in sorted(factors, key=lambda factor: factor[1] < 0):
            before, found = found, []
            for order in before:
                for part, top in self._leaders(terms, order.cell, is_exact):
                    if top is not None:
                        found.append(_extended(order, part, top, power))
                    elif power > 0:
                        zeros.append(Order(part, *self._one[1:], None))
                    else:
                        where = self.exponents.condition([part])
                        raise SymnefError(f"the model divides by 0 where {where}; leave that out")
        return [*zeros, *found]

    def _all_leaders(
        self, terms: Sum, cell: Polyhedron, is_exact: bool
    ) -> list[tuple[Polyhedron, Monomial | None]]:
        if len(terms) < 2:
            return [(cell, terms[0] if terms else None)]
        found = list(self._each_leader(terms, cell, is_exact))
        if len(found) == 1:
            return [(cell, found[0][1])]
        return [(irredundant(part), top) for part, top in found]

    def _each_leader(
        self, terms: Sum, cell: Polyhedron, is_exact: bool
    ) -> Iterator[tuple[Polyhedron, Monomial | None]]:
        """Each term takes the points at which it is the first of the highest."""
        for i, top in enumerate(terms):
            above = [
                Half.of(map(sub, top.exponent, x.exponent), j < i) for j, x in enumerate(terms)
            ]
            part = (*cell, *(half for half in above if any(half.row) or half.is_strict))
            if is_empty(part):
                continue
            side = None if is_exact else sign(top.coefficient, self.known)
            for j, other in enumerate(terms):
                if j <= i or other.logs != top.logs or is_empty(tie := (*part, *above[j].boundary)):
                    continue
                if not side or side != sign(other.coefficient, self.known):
                    merged = (*terms[:j], other._replace(exponent=top.exponent), *terms[j + 1 :])
                    yield from self._leaders(self._collected(merged), tie, is_exact)
                    part = (*part, Half(above[j].row, True))
            if not is_empty(part):
                yield part, top


def _extended(order: Order, cell: Polyhedron, top: Monomial, power: Fraction) -> Order:
    exponent = tuple(x + power * y for x, y in zip(order.exponent, top.exponent, strict=True))
    coefficients = (*(order.coefficients or ()), (top.coefficient, power))
    return Order(cell, exponent, order.logs + power * top.logs, coefficients)
