"""FLINT's rationals and rational functions, factored and written without building sympy objects."""

from __future__ import annotations

from typing import Any

from flint import fmpq, fmpq_mpoly

from symnef.exact.quotients import Quotient
from symnef.render.notation import Notation


class ScalarPrinter:
    """Writes scalars in one notation, and remembers the monomials of the last field."""

    def __init__(self, notation: Notation) -> None:
        self._notation = notation

    def term(self, value: Any, after: str = "") -> str:
        """The scalar, factored, times the factor `after`."""
        upper: list[str] = []
        lower: list[str] = []
        if isinstance(value, Quotient):
            generators = value.field.generators
            above, upper = self._factors(value.numerator, generators)
            below, lower = self._factors(value.denominator, generators)
            value = above / below
        return self._signed(fmpq(value), upper, lower, after)

    def _signed(self, number: fmpq, upper: list[str], lower: list[str], after: str = "") -> str:
        p, _, q = str(number).partition("/")
        sign, p = ("-", p[1:]) if p[0] == "-" else ("", p)
        if p != "1":
            upper = [self._notation.integer(p), *upper]
        if q:
            lower = [self._notation.integer(q), *lower]
        return sign + self._notation.fraction(upper, lower, after)

    def _factors(self, polynomial: fmpq_mpoly, generators: list[Any]) -> tuple[fmpq, list[str]]:
        content, irreducibles = polynomial.factor()
        factors = []
        for factor, n in sorted(irreducibles, key=lambda pair: (len(pair[0]), str(pair[0]))):
            if len(factor) == 1:
                factors.append(self._notation.factor(generators[factor.degrees().index(1)], n))
            else:
                terms = [
                    self._signed(c, self._monomial(exponents, generators), [])
                    for exponents, c in factor.terms()
                ]
                factors.append(self._notation.bracket(self._notation.sum(terms), n))
        return content, factors

    def _monomial(self, exponents: Any, generators: list[Any]) -> list[str]:
        pairs = zip(generators, exponents, strict=True)
        return [self._notation.factor(generator, int(n)) for generator, n in pairs if n]
