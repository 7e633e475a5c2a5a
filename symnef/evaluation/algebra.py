"""Exact values, and arithmetic on them that notices what is undefined or too large.

A value is an `fmpq`, a `Quotient` of polynomials in the symbols, or a `Mixed`. Every rule that is
used holds on the principal branch, so equal values are equal wherever both are defined.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from math import comb, prod
from typing import Any, TypeAlias

import sympy
from flint import fmpq
from sympy import Add, CRootOf, Mul, Pow, S, Symbol

from symnef.exact import balls, signs
from symnef.exact.constraints import Constraint
from symnef.exact.fields import Field
from symnef.exact.guards import evaluated, require_bits
from symnef.exact.meter import STEP, SYMPY_STEP, Meter, require_bytes, size
from symnef.exact.quotients import Quotient
from symnef.exact.sign_sets import ANY, NONNEGATIVE, NONZERO, POSITIVE
from symnef.exact.to_sympy import rational
from symnef.runtime.errors import SymnefError, TooLargeError, UndecidedError
from symnef.runtime.limits import MAX_ORDER

Value: TypeAlias = Any

ZERO, ONE = fmpq(0), fmpq(1)
# What it takes to raise the precision of a ball to its limit.
_HIGHEST_PRECISION = 50_000 * STEP


class Undefined(SymnefError):
    """The expression has no real value here."""


class Unsupported(UndecidedError):
    """The expression may have a value, but there is no method to find it."""


class Uncounted(Unsupported):
    """A symbol stands where a whole number is needed."""


class Mixed:
    """A sum of scalars times what the field lacks: roots, logarithms, absolute values."""

    __slots__ = ("algebra", "parts")

    def __init__(self, algebra: Algebra, parts: dict[Any, Value]) -> None:
        self.algebra, self.parts = algebra, parts

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mixed) and self.parts == other.parts

    def __neg__(self) -> Value:
        return self * -1

    def __add__(self, other: Value) -> Value:
        total = dict(self.parts)
        for key, scalar in parts(other).items():
            total[key] = total[key] + scalar if key in total else scalar
        return self.algebra.mixed(total)

    __radd__ = __add__

    def __sub__(self, other: Value) -> Value:
        return self + -other

    def __rsub__(self, other: Value) -> Value:
        return -self + other

    def __mul__(self, other: Value) -> Value:
        if not isinstance(other, Mixed):
            return self.algebra.mixed({key: c * other for key, c in self.parts.items()})
        total: dict[Any, Value] = {}
        for mine, a in self.parts.items():
            for theirs, b in other.parts.items():
                for key, c in parts(self.algebra.absorb(mine * theirs)).items():
                    total[key] = total.get(key, ZERO) + a * b * c
        return self.algebra.mixed(total)

    __rmul__ = __mul__


def parts(value: Value) -> dict[Any, Value]:
    """The scalar that multiplies each sympy expression in a value."""
    return value.parts if isinstance(value, Mixed) else {S.One: value}


def plain(value: Value) -> Value:
    """The value, as an `fmpq` if it is a rational number."""
    if type(value) is Quotient:
        if len(top := value.numerator) <= 1 and top.is_constant() and value.denominator.is_one():
            return top.leading_coefficient() if top else ZERO
    elif type(value) is not fmpq and type(value) is not Mixed:
        return fmpq(value)
    return value


class Algebra:
    """The values in some real symbols.

    `needs` collects the values whose sign decides whether what was computed is defined: each with
    the signs that are allowed, and whether the language itself restricts the symbols to them.
    """

    def __init__(self, names: Iterable[str], constants: Iterable[Any], meter: Meter) -> None:
        self.symbols = {name: Symbol(name, real=True) for name in sorted(names) or ["'"]}
        self.field = Field([*self.symbols.values(), *constants])
        self.meter = meter
        self.needs: list[tuple[Value, frozenset[Any], bool]] = []
        self.generators = {name: self.field.convert(s) for name, s in self.symbols.items()}
        self.places = {name: self.field.generators.index(s) for name, s in self.symbols.items()}
        self._has_only_symbols = len(self.places) == len(self.field.generators)
        self._absorbed = {symbol: self.field.convert(symbol) for symbol in self.symbols.values()}

    def mixed(self, found: dict[Any, Value]) -> Value:
        found = {key: plain(scalar) for key, scalar in found.items() if scalar}
        return Mixed(self, found) if found.keys() - {S.One} else found.get(S.One, ZERO)

    def express(self, value: Value) -> Any:
        """The value as a sympy expression."""
        if type(value) is fmpq:
            return rational(value)
        sizes = [size(c) for c in parts(value).values()]
        # sympy asks questions about each term of a number.
        each = 16 * SYMPY_STEP if self.is_number(value) else SYMPY_STEP // 4
        self.meter.foresee(cost := sum(terms * (each + words**2 // 8) for terms, words in sizes))
        self.meter.charge(cost)
        return Add(*(self.field.express(c) * key for key, c in parts(value).items()))

    def absorb(self, expression: Any) -> Value:
        """The value of a sympy expression that is known to be defined."""
        if expression.is_Rational:
            return fmpq(expression.p, expression.q)
        if expression not in self._absorbed:
            self.meter.charge(SYMPY_STEP)
            self._absorbed[expression] = plain(self._assemble(expression))
        return self._absorbed[expression]

    def _assemble(self, expression: Any) -> Value:
        if expression.is_Add:
            return sum(map(self.absorb, expression.args), ZERO)
        if expression.has(S.NaN, S.ComplexInfinity):
            raise Undefined("it divides by 0, or takes the logarithm of 0")
        value, atoms = ONE, []
        factors: Any = Mul.make_args(expression)
        for factor in factors:
            base, exponent = factor.args if factor.is_Pow else (factor, rational(1))
            if factor.is_Rational or factor.is_Add or factor.is_Symbol:
                value = self.multiply(value, self.absorb(factor))
            elif (
                isinstance(base, CRootOf) and exponent.is_Integer and exponent >= base.poly.degree()
            ):
                rest = sympy.rem(base.poly.gen**exponent, base.poly.as_expr())
                value = self.multiply(value, self.absorb(rest.xreplace({base.poly.gen: base})))
            elif factor.is_Pow and exponent.is_Rational and self._splits(base, exponent):
                whole = exponent.p // exponent.q
                value = self.multiply(value, self._whole_power(self.absorb(base), whole, False))
                atoms.append(Pow(base, exponent - whole))
            else:
                atoms.append(factor)
        return self.multiply(value, self.mixed({Mul(*atoms): ONE}))

    def _splits(self, base: Any, exponent: Any) -> bool:
        """Whether the whole part of the exponent can be multiplied out."""
        return (base.is_Add and exponent >= 1) or not isinstance(self.absorb(base), Mixed)

    def involves(self, value: Value, name: str) -> bool:
        place = self.places[name]
        return any(
            self.symbols[name] in key.free_symbols
            or (
                type(c) is Quotient
                and (c.numerator.degrees()[place] > 0 or c.denominator.degrees()[place] > 0)
            )
            for key, c in parts(value).items()
        )

    def is_number(self, value: Value) -> bool:
        if type(value) is Quotient:
            if self._has_only_symbols:
                return type(plain(value)) is fmpq
            degrees = value.numerator.degrees(), value.denominator.degrees()
            return not any(part[place] > 0 for part in degrees for place in self.places.values())
        return type(value) is fmpq or all(
            not key.free_symbols and self.is_number(c) for key, c in value.parts.items()
        )

    def sign(self, number: Value) -> int:
        """The sign of a value that has no symbols."""
        if type(number) is fmpq:
            return (number > 0) - (number < 0)
        self.meter.charge(10 * SYMPY_STEP)
        if (found := signs.sign(expression := self.express(number))) is None:
            self.meter.charge(_HIGHEST_PRECISION)
            raise Unsupported(f"cannot tell whether {brief(expression)} is 0")
        return found

    def settled(self, value: Value) -> Value:
        """The value, as an `fmpq` if it is a number that is shown to be rational."""
        if type(value := plain(value)) is fmpq or not self.is_number(value):
            return value
        found = signs.as_rational(self.express(value))
        return value if found is None else self.absorb(found)

    def is_zero(self, value: Value) -> bool:
        """Whether it is 0 for all values of the symbols. For a number, unknown is `Unsupported`."""
        if not value or type(value) is fmpq:
            return not value
        if self.is_number(value):
            return not self.sign(value)
        is_free = type(value) is Quotient and self._has_only_symbols
        return not is_free and signs.sign(self.express(value)) == 0

    def keeps(self, number: Value, allowed: frozenset[Any]) -> bool:
        """Whether a number keeps a `Constraint`."""
        if allowed <= ANY:
            return self.sign(number) in allowed
        return Constraint(self.express(number), allowed).holds({})

    def require(
        self, value: Value, allowed: frozenset[Any], reason: str, own: bool = False
    ) -> None:
        """Raise `Undefined` for a number of another sign; note the need for a symbolic value."""
        if not self.is_number(value := plain(value)):
            self.needs.append((value, allowed, own))
        elif self.sign(value) not in allowed:
            raise Undefined(reason)

    def add(self, a: Value, b: Value) -> Value:
        self.meter.charge_sum(a, b)
        return a + b

    def multiply(self, a: Value, b: Value) -> Value:
        if type(a) is fmpq and a == ONE:
            return b
        if type(a) is fmpq and not a:
            return ZERO
        self.meter.charge_product(a, b)
        return a * b

    def inverse(self, value: Value, noted: bool = True) -> Value:
        if self.is_zero(value):
            raise Undefined("it divides by 0")
        if noted and not self.is_number(value):
            self.require(value, NONZERO, "it divides by 0")
        if not isinstance(value, Mixed):
            return 1 / value
        if len(value.parts) == 1:
            ((key, scalar),) = value.parts.items()
            return self.absorb(1 / key) * (1 / scalar)
        return self.absorb(1 / self.express(value))

    def power(self, base: Value, exponent: Value) -> Value:
        if type(exponent := self.settled(exponent)) is fmpq and exponent.q == 1:
            return self._whole_power(base, int(exponent.p), True)
        if self.is_number(exponent):
            reason = "it takes a root of a negative number, or divides by 0"
            self.require(base, NONNEGATIVE if self.sign(exponent) > 0 else POSITIVE, reason)
        if type(exponent) is fmpq and (exponent > 1 or exponent < 0):
            whole = int(exponent.floor())
            root = self.power(base, exponent - whole)
            return self.multiply(self._whole_power(base, whole, False), root)
        return self.apply(Pow, base, exponent)

    def _whole_power(self, base: Value, exponent: int, noted: bool) -> Value:
        if exponent < 0:
            base, exponent = self.inverse(base, noted), -exponent
        if exponent <= 1:
            return base if exponent else ONE
        if type(base) is fmpq:
            if base.height_bits() <= 1:
                return base ** (2 - exponent % 2)
            require_bits(exponent * (base.height_bits() - 1))
            self.meter.charge(exponent * base.height_bits() // 4)
            return base**exponent
        if exponent > MAX_ORDER:
            raise TooLargeError(f"an exponent is too large: the limit is {MAX_ORDER}")
        if isinstance(base, Mixed) or self.field.has_radicals:
            if len(parts(base)) == 1 and isinstance(base, Mixed):
                ((key, scalar),) = base.parts.items()
                raised = self.absorb(evaluated(Pow, key, S(exponent)))
                return self.multiply(raised, self._whole_power(scalar, exponent, False))
            half = self._whole_power(base, exponent // 2, False)
            square = self.multiply(half, half)
            return self.multiply(square, base) if exponent % 2 else square
        for part in (base.numerator, base.denominator):
            self._charge_power(part, exponent)
        return base**exponent

    def _charge_power(self, polynomial: Any, exponent: int) -> None:
        degrees, count = (
            [int(degree) * exponent for degree in polynomial.degrees()],
            len(polynomial),
        )
        if max(degrees) > MAX_ORDER:
            raise TooLargeError(f"a degree is too large: the limit is {MAX_ORDER}")
        terms = prod(degree + 1 for degree in degrees)
        if min(count, exponent) < 100:
            terms = min(terms, comb(count + exponent - 1, exponent))
        height = max(c.height_bits() for c in polynomial.coeffs()) + count.bit_length() - 2
        require_bits(height * exponent)
        words = height * exponent // 64 + 8
        self.meter.charge(terms * count * words)
        require_bytes(8 * terms * words)

    def apply(self, function: Any, *arguments: Value) -> Value:
        """A sympy function of some values."""
        arguments = tuple(map(self.settled, arguments))
        if function is sympy.Abs and self.is_number(arguments[0]):
            return arguments[0] * self.sign(arguments[0])
        if function is sympy.floor and type(arguments[0]) is fmpq:
            return fmpq(arguments[0].floor())
        if function is sympy.floor and self.is_number(arguments[0]):
            return self._floor(arguments[0])
        if function is sympy.log and len(arguments) == 1:
            self.require(
                arguments[0], POSITIVE, "it takes the logarithm of a number that is 0 or less"
            )
        if function is sympy.tan:
            self.require(self.apply(sympy.cos, *arguments), NONZERO, "the tangent has a pole")
        self.meter.charge(10 * SYMPY_STEP)
        found = evaluated(function, *map(self.express, arguments))
        if found.has(S.NaN, S.ComplexInfinity, S.Infinity, S.NegativeInfinity, S.ImaginaryUnit):
            if found.is_number:
                raise Undefined(f"{function.__name__} has no real value there")
            found = function(*map(self.express, arguments), evaluate=False)
        return self.absorb(found)

    def _floor(self, number: Value) -> Value:
        expression = evaluated(sympy.UnevaluatedExpr, self.express(number)).args[0]
        near = balls.refine(lambda: (balls.enclose(expression) + 0.3).floor().unique_fmpz())
        if near is None:
            raise Unsupported(f"cannot find the floor of {brief(expression)}")
        return fmpq(near - (self.sign(plain(number - near)) < 0))


@lru_cache(maxsize=1024)
def brief(expression: Any, most: int = 80) -> str:
    """An expression for a message."""
    numbers = expression.atoms(sympy.Rational)
    if len(expression.args) > most or any(max(abs(r.p), r.q) > 10**most for r in numbers):
        return "a long expression"
    text = str(expression).replace("**", "^")
    return text if len(text) <= most else "a long expression"
