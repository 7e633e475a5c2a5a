"""Polynomials with whole coefficients, in place of a `Field` where nothing is divided.

FLINT takes the content out of each sum of rational polynomials, which costs more than the sum.
"""

from collections.abc import Iterable, Sequence

from flint import fmpz_mpoly, fmpz_mpoly_ctx
from sympy import Expr

from symnef.exact.polynomials import Dense
from symnef.exact.to_sympy import from_terms


class WholePolynomials:
    """The ring that some symbols generate. Its scalars are `fmpz_mpoly`."""

    is_rational = False

    def __init__(self, generators: Sequence[Expr]) -> None:
        self.generators = generators
        self._context = fmpz_mpoly_ctx.get(("x", len(generators)), "lex")
        self.zero, self.one = self._context.constant(0), self._context.constant(1)

    def convert(self, monomial: Expr) -> fmpz_mpoly:
        """The scalar for a whole number, or for a whole multiple of a generator."""
        number, rest = monomial.as_coeff_Mul()
        unit = self.one if rest == 1 else self._context.gen(self.generators.index(rest))
        return unit * int(number)

    def polynomial(self, coefficients: Iterable[fmpz_mpoly | int]) -> Dense:
        return Dense((self.zero + c for c in coefficients), self.zero)

    def express(self, value: fmpz_mpoly) -> Expr:
        return from_terms(value.terms(), self.generators)
