"""FLINT's rationals and rational functions, factored and written without building sympy objects."""

from __future__ import annotations

import re

from flint import fmpq, fmpq_mpoly, fmpz

from symnef.exact.factoring import Factors, factors
from symnef.exact.fields import Field
from symnef.exact.polynomials import Scalar
from symnef.exact.quotients import Quotient
from symnef.render.notation import Notation

# A term as FLINT prints it, such as "- 12*x0^2*x1": its sign, integer and monomial.
_TERM = re.compile(r"(?=[-+0-9x])([-+]?) ?([0-9]*)\*?([^ ]*)")
_POWER = re.compile(r"x([0-9]+)\^?([0-9]*)")
_REMEMBERED = 2**16

# Ranks are compared entry by entry, and those of one first entry have one form.
_Rank = tuple[int, str] | tuple[int, int, list[int], list[fmpq], str]


class ScalarPrinter:
    """Writes scalars in one notation. It remembers monomials and short factors of one field."""

    def __init__(self, notation: Notation) -> None:
        self._notation = notation
        self._field = Field()
        self._monomials: dict[str, str] = {}
        self._short: dict[str, tuple[_Rank, str]] = {}
        self._last_root: tuple[Scalar | None, str] = (None, "")

    def term(self, value: Scalar, after: str = "", under: str = "") -> str:
        """The scalar, factored, times the factor `after` and divided by the factor `under`."""
        if not value:
            return "0"
        if isinstance(value, Quotient):
            return self._join(*self._split(value), after, under)
        text = str(fmpq(value))  # a numeric table spends its time here
        p, _, q = text.lstrip("-").partition("/")
        upper = [] if p == "1" else [self._notation.integer(p)]
        lower = [self._notation.integer(q)] if q else []
        fraction = self._notation.fraction(upper, [*lower, under] if under else lower, after)
        return f"-{fraction}" if text[0] == "-" else fraction

    def positive(self, value: Scalar, after: str, under: str) -> str:
        """The same for a scalar that is known to be positive, and so should show no minus sign."""
        if not isinstance(value, Quotient):
            return self.term(value, after, under)
        return self._join(*_unsigned(*self._split(value)), after, under)

    def alone(self, value: Scalar) -> str:
        """A scalar with nothing beside it, so that a lone sum needs no brackets."""
        if not isinstance(value, Quotient) or not value:
            return self.term(value)
        number, upper, lower = _unsigned(*self._split(value))
        if abs(number) == 1 and not lower and len(upper) == 1 and upper[0][1] == 1:
            return self._sum(upper[0][0] * number)
        return self._join(number, upper, lower, "", "")

    def root(self, radicand: Scalar) -> str:
        """The square root of a scalar. A row's coefficients all ask for the same one."""
        last = self._last_root
        if last[0] is not radicand:
            last = self._last_root = radicand, self._notation.root(self.alone(radicand))
        return last[1]

    def _split(self, value: Quotient) -> tuple[fmpq, Factors, Factors]:
        """A rational, and the factors above and below the line with their powers."""
        self._enter(value.field)
        (above, upper), (below, lower) = factors(value.numerator), factors(value.denominator)
        return above / below, upper, lower

    def _enter(self, field: Field) -> None:
        if field is not self._field or len(self._monomials) + len(self._short) > _REMEMBERED:
            self._field, self._monomials, self._short = field, {}, {}

    def _join(self, number: fmpq, upper: Factors, lower: Factors, after: str, under: str) -> str:
        top = self._product(number.numerator, upper)
        bottom = self._product(number.denominator, lower)
        fraction = self._notation.fraction(top, [*bottom, under] if under else bottom, after)
        return f"-{fraction}" if number < 0 else fraction

    def _product(self, integer: fmpz, powers: Factors) -> list[str]:
        ranked = sorted(self._ranked(factor, n) for factor, n in powers)
        return self._notation.integers(integer) + [text for _, text in ranked]

    def _ranked(self, factor: fmpq_mpoly, n: int) -> tuple[_Rank, str]:
        """A power's rank, whatever order FLINT found: m, mu, m + 1, m + 2, m + mu. And its text."""
        if len(factor) > 4:
            text = self._notation.bracket(self._sum(factor), n)
            return (len(factor), str(factor)), text
        if (known := self._short.get(key := f"{factor} {n}")) is None:
            if len(factor) == 1:
                text = self._notation.factor(self._field.generators[factor.degrees().index(1)], n)
            else:
                text = self._notation.bracket(self._sum(factor), n)
            degrees = [-degree for degree in factor.degrees()]
            rank = len(factor), -sum(degrees), degrees, [abs(c) for c in factor.coeffs()], key
            known = self._short[key] = rank, text
        return known

    def _sum(self, polynomial: fmpq_mpoly) -> str:
        """A polynomial with integer coefficients. FLINT prints faster than it lists terms."""
        notation, known, terms = self._notation, self._monomials, []
        for sign, digits, key in _TERM.findall(str(polynomial)):
            if (term := known.get(key)) is None:
                term = known[key] = self._monomial(key)
            if digits:
                digits = notation.integer(digits)
                term = notation.product((digits, term)) if term else digits
            terms.append("-" + term if sign == "-" else term)
        if len(terms) == 2 and terms[0][0] == "-" and terms[1][0] != "-":
            terms.reverse()
        return notation.sum(terms)

    def _monomial(self, key: str) -> str:
        powers = [
            self._notation.factor(self._field.generators[int(place)], int(n or 1))
            for place, n in _POWER.findall(key)
        ]
        return self._notation.product(powers) if powers else ""


def _unsigned(number: fmpq, upper: Factors, lower: Factors) -> tuple[fmpq, Factors, Factors]:
    """The same product, with a minus sign moved into a difference: 1 - mu, not -(mu - 1)."""
    for side in (upper, lower):
        for place, (factor, n) in enumerate(side):
            if number < 0 and n % 2 and len(factor) == 2 and factor.coeffs()[1] < 0:
                number, side[place] = -number, (-factor, n)
    return number, upper, lower
