"""The field that some sympy expressions generate, on FLINT.

Symbols and whatever has no known relation (pi, log(2), exp(t)) become indeterminates. A root
or cos(pi/7) becomes an indeterminate that is reduced by its equation. So an element that is 0 here
is truly 0, while one that is not may still vanish by an identity that the field does not know: ask
`symnef.exact.signs` before you rely on that.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial, reduce
from operator import mul

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly, fmpz
from sympy import Add, Expr, Integer, Mul, Rational

from symnef.exact import to_sympy
from symnef.exact.angles import minimal_polynomial
from symnef.exact.generators import collect, powers
from symnef.exact.operands import operands
from symnef.exact.polynomials import Dense, Polynomial, Scalar
from symnef.exact.quotients import Quotient
from symnef.exact.rings import R


class Field:
    """Converts the given expressions, and rational functions of their parts, to scalars and back.

    With no generators the scalars are `fmpq` and the polynomials `fmpq_poly`.

    >>> from sympy import sqrt, symbols
    >>> m = symbols("m")
    >>> field = Field([m, sqrt(2)])
    >>> field.express(field.convert(1 / m + sqrt(2)) ** 2)
    2 + 2*sqrt(2)/m + m**(-2)
    """

    def __init__(self, generating: Iterable[Expr] = ()) -> None:
        atoms, self._root_orders = collect(generating)
        radicands = list(self._root_orders)
        self.is_rational = not atoms and not radicands
        # In lex order with the outer roots first, each relation leads with its own root.
        self.generators: list[Expr] = [*reversed(radicands), *atoms]
        self.context = fmpq_mpoly_ctx.get(("x", len(self.generators) or 1), "lex")
        self.unit = self.context.constant(1)  # shared, so that `is` finds a polynomial quickly
        self._relations: list[tuple[int, int, fmpq_mpoly]] = []
        self._roots: dict[Expr, Scalar] = {}
        self.zero: Scalar = self.number(0)
        self.one: Scalar = self.number(1)
        gens = self.context.gens()[len(radicands) :]
        self._known: dict[Expr, Scalar] = {
            atom: self.element(gen) for atom, gen in zip(atoms, gens, strict=False)
        }
        for place, (atom, gen) in enumerate(zip(atoms, gens, strict=False), len(radicands)):
            if (equation := minimal_polynomial(atom)) is not None:
                relation = balanced_sum([c * gen**n for n, c in enumerate(equation.coeffs())])
                self._relations.append((place, equation.degree(), relation))
        self.has_radicals = bool(radicands or self._relations)
        for place, radicand in zip(reversed(range(len(radicands))), radicands, strict=True):
            self._adjoin_root(place, radicand)

    def _adjoin_root(self, place: int, radicand: Expr) -> None:
        """The generator is D (N/D)^(1/q), whose equation g^q = N D^(q-1) is monic."""
        order, value = self._root_orders[radicand], self.convert(radicand)
        gen, lower = self.context.gen(place), value.denominator
        root = radicand ** Rational(1, order)
        self.generators[place] = self.express(self.element(lower)) * root
        relation = gen**order - self.reduce(value.numerator * lower ** (order - 1))
        self._relations.insert(0, (place, order, relation))
        self._roots[radicand] = Quotient(self, gen, lower)

    def number(self, value: int | fmpz | fmpq) -> Scalar:
        """An int, fmpz or fmpq as a scalar."""
        return fmpq(value) if self.is_rational else self.element(self.context.constant(value))

    def element(self, polynomial: fmpq_mpoly) -> Quotient:
        """A polynomial of `context` as a scalar."""
        return Quotient(self, self.reduce(polynomial), self.unit)

    def polynomial(self, coefficients: Iterable[Scalar]) -> Polynomial:
        """The polynomial in a new variable with these scalars or numbers, lowest power first."""
        if self.is_rational:
            return fmpq_poly(list(coefficients))
        return Dense((self.zero + c for c in coefficients), self.zero)

    def convert(self, expression: Expr) -> Scalar:
        """The scalar for an expression. Raises ZeroDivisionError where it divides by 0."""
        if isinstance(expression, Rational):
            return self.number(fmpq(expression.p, expression.q))
        if expression not in self._known:
            self._known[expression] = self._assemble(expression)
        return self._known[expression]

    def _assemble(self, node: Expr) -> Scalar:
        if isinstance(node, Add):
            return balanced_sum([self.convert(term) for term in operands(node)])
        if isinstance(node, Mul):
            return reduce(mul, map(self.convert, operands(node)))
        value = self.one
        for base, exponent in powers(node):
            if base == node:
                raise KeyError(f"{node} is not in this field")
            if isinstance(exponent, Integer):
                value *= self.convert(base) ** exponent.p
            else:
                value *= self._roots[base] ** int(exponent * self._root_orders[base])
        return value

    def express(self, value: Scalar) -> Expr:
        """A scalar as a sympy expression, multiplied out."""
        if not isinstance(value, Quotient):
            return to_sympy.rational(value)
        return to_sympy.expanded(value.numerator, value.denominator, self.generators)

    def factored(self, value: Scalar) -> Expr:
        """A scalar as a sympy expression, in irreducible factors."""
        if not isinstance(value, Quotient):
            return to_sympy.rational(value)
        return to_sympy.factored(value.numerator, value.denominator, self.generators)

    def reduce(self, polynomial: fmpq_mpoly) -> fmpq_mpoly:
        """The polynomial with each root's power brought below its order."""
        for place, order, relation in self._relations:
            if polynomial.degrees()[place] >= order:
                polynomial %= relation
        return polynomial

    def coefficients(self, polynomial: fmpq_mpoly) -> dict[Expr, Expr]:
        """For each monomial in the generators that have symbols, the number that multiplies it."""
        varies = [not generator.is_number for generator in self.generators]
        groups: dict[tuple[int, ...], list[to_sympy.Monomial]] = defaultdict(list)
        for exponents, c in polynomial.terms():
            pairs = list(zip(exponents, varies, strict=True))
            groups[tuple(e * v for e, v in pairs)].append(([e * (not v) for e, v in pairs], c))
        written = partial(to_sympy.from_terms, generators=self.generators)
        return {written([(key, 1)]): written(terms) for key, terms in groups.items()}

    def norm(self, polynomial: fmpq_mpoly) -> fmpq_mpoly:
        """The product of the polynomial over every branch of each root that has a symbol."""
        for place, _, relation in self._relations:
            if polynomial.degrees()[place] > 0 and not self.generators[place].is_number:
                polynomial = self.reduce(polynomial.resultant(relation, place))
        return polynomial

    def rationaliser(self, polynomial: fmpq_mpoly) -> fmpq_mpoly:
        """A multiplier that clears roots from `polynomial` and vanishes only where it does."""
        factor = self.unit
        for place, order, _ in self._relations if polynomial else ():
            gen, root = self.context.gen(place), self.generators[place]
            if place >= len(self._root_orders):
                continue
            if power := polynomial.term_content().degrees()[place]:
                step = gen ** (order - power)
            elif order == 2 and polynomial.degrees()[place] and self._is_numeric(polynomial, root):
                step = 2 * polynomial.subs({place: 0}) - polynomial
            else:
                continue
            if product := self.reduce(polynomial * step):
                factor, polynomial = factor * step, product
        return factor

    def _is_numeric(self, polynomial: fmpq_mpoly, root: Expr) -> bool:
        """Whether only roots of rationals occur, so that a conjugate cannot be 0."""
        pairs = zip(self.generators, polynomial.degrees(), strict=True)
        used = [root, *(generator for generator, degree in pairs if degree)]
        return all(g.is_number and g.as_base_exp()[0].is_Rational for g in used)


def balanced_sum(terms: list[R]) -> R:
    """The sum of one or more terms, added in pairs so that no long total is copied often."""
    while len(terms) > 1:
        terms = [*map(lambda a, b: a + b, terms[::2], terms[1::2]), *terms[len(terms) & ~1 :]]
    return terms[0]


def cancels(expression: Expr) -> bool:
    """Whether the expression is 0 as a rational function of its parts. False shows nothing."""
    return not Field([expression]).convert(expression)
