"""Exact values, and arithmetic on them that notices what is undefined or too large.

A value is an `fmpq`, a `Quotient` of polynomials in the symbols, or a `Mixed`. Every rule that is
used holds on the principal branch, so equal values are equal wherever both are defined.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from math import comb, prod
from typing import NamedTuple, TypeAlias, TypeVar, cast

import sympy
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly, fmpz
from sympy import Add, CRootOf, Expr, Mul, Pow, Rational, S, Symbol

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
from symnef.terms.problems import Allowed

T = TypeVar("T")

ZERO, ONE = fmpq(0), fmpq(1)
# What it takes to raise the precision of a ball to its limit.
_HIGHEST_PRECISION = 50_000 * STEP
_KEPT, _REMEMBERED_BYTES = 64, 2**25


class Undefined(SymnefError):
    """The expression has no real value here."""


class Unsupported(UndecidedError):
    """The expression may have a value, but there is no method to find it."""


class Uncounted(Unsupported):
    """A symbol stands where a whole number is needed."""


class Mixed:
    """A sum of scalars times what the field lacks: roots, logarithms, absolute values."""

    __slots__ = ("algebra", "parts")

    def __init__(self, algebra: Algebra, parts: dict[Expr, Value]) -> None:
        self.algebra, self.parts = algebra, parts

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mixed) and self.parts == other.parts

    def __neg__(self) -> Value:
        return self * -1

    def __add__(self, other: Value | int) -> Value:
        total = dict(self.parts)
        for key, scalar in parts(plain(other)).items():
            total[key] = total[key] + scalar if key in total else scalar
        return self.algebra.mixed(total)

    __radd__ = __add__

    def __sub__(self, other: Value | int) -> Value:
        return self + -other

    def __rsub__(self, other: Value | int) -> Value:
        return -self + other

    def __mul__(self, other: Value | int) -> Value:
        if not isinstance(other, Mixed):
            return self.algebra.mixed({key: c * other for key, c in self.parts.items()})
        total: dict[Expr, Value] = {}
        for mine, a in self.parts.items():
            for theirs, b in other.parts.items():
                for key, c in parts(self.algebra.absorb(mine * theirs)).items():
                    total[key] = total.get(key, ZERO) + a * b * c
        return self.algebra.mixed(total)

    __rmul__ = __mul__


Value: TypeAlias = fmpq | Quotient | Mixed


def parts(value: Value) -> dict[Expr, Value]:
    """The scalar that multiplies each sympy expression in a value."""
    return value.parts if isinstance(value, Mixed) else {S.One: value}


def plain(value: Value | int | fmpz) -> Value:
    """The value, as an `fmpq` if it is a rational number."""
    if type(value) is Quotient:
        if len(top := value.numerator) <= 1 and top.is_constant() and value.denominator.is_one():
            return top.leading_coefficient() if top else ZERO
    elif isinstance(value, int | fmpz):
        return fmpq(value)
    return value


def whole_part(value: Value) -> int | None:
    """The value as an int, if it is plainly one."""
    return int(value.p) if type(value) is fmpq and value.q == 1 else None


def counted(n: int) -> int:
    """A degree or a count, which must be within the limit."""
    if abs(n) > MAX_ORDER:
        raise TooLargeError(f"a degree or count is too large: the limit is {MAX_ORDER}")
    return n


class Need(NamedTuple):
    """A value whose sign decides whether what was computed is defined.

    It is `own` if the language itself restricts the symbols to the allowed signs.
    """

    value: Value
    allowed: Allowed
    own: bool


class Algebra:
    """The values in some real symbols, and the `needs` of what has been computed."""

    one = ONE

    def __init__(self, names: Iterable[str], constants: Iterable[Expr], meter: Meter) -> None:
        self.symbols = {name: Symbol(name, real=True) for name in sorted(names) or ["'"]}
        self.field = Field([*self.symbols.values(), *constants])
        self.meter = meter
        self.needs: list[Need] = []
        self.generators = {name: self.field.convert(s) for name, s in self.symbols.items()}
        self.places = {name: self.field.generators.index(s) for name, s in self.symbols.items()}
        self._has_only_symbols = len(self.places) == len(self.field.generators)
        self._absorbed: dict[Expr, Value] = {
            symbol: self.field.convert(symbol) for symbol in self.symbols.values()
        }
        self._kept: dict[Hashable, list[tuple[object, object]]] = {}
        self._remembered: dict[Hashable, list[tuple[object, object, int]]] = {}
        self._remembered_bytes = 0

    def kept(self, kind: Hashable, key: object, make: Callable[[], T]) -> T:
        """The object that was made for an equal key, if it is recent. Values cannot be hashed."""
        entries = self._kept.setdefault(kind, [])
        for place, (known, found) in enumerate(entries):
            if known == key:
                entries.insert(0, entries.pop(place))
                return cast(T, found)
        entries.insert(0, (key, made := make()))
        del entries[_KEPT:]
        return made

    def remembered(
        self, kind: Hashable, key: object, make: Callable[[], T], weigh: Callable[[T], int]
    ) -> T:
        """The same where there are many kinds. The oldest go once all weigh too many bytes."""
        for known, found, _ in self._remembered.get(kind, ()):
            if known == key:
                return cast(T, found)
        made, entries = make(), self._remembered.pop(kind, [])
        self._remembered_bytes += (weight := weigh(made)) - sum(x[2] for x in entries[_KEPT:])
        while self._remembered and self._remembered_bytes > _REMEMBERED_BYTES:
            oldest = self._remembered.pop(next(iter(self._remembered)))
            self._remembered_bytes -= sum(x[2] for x in oldest)
        self._remembered[kind] = [(key, made, weight), *entries[:_KEPT]]
        return made

    def mixed(self, found: dict[Expr, Value]) -> Value:
        found = {key: plain(scalar) for key, scalar in found.items() if scalar}
        return Mixed(self, found) if found.keys() - {S.One} else found.get(S.One, ZERO)

    def express(self, value: Value) -> Expr:
        """The value as a sympy expression."""
        if type(value) is fmpq:
            return rational(value)
        self.charge_expression(value)
        return Add(*(self.field.express(c) * key for key, c in parts(value).items()))

    def charge_expression(self, value: Value) -> None:
        """Pay for writing the value in sympy."""
        sizes = [size(c) for c in parts(value).values()]
        # sympy asks questions about each term of a number.
        each = 16 * SYMPY_STEP if self.is_number(value) else SYMPY_STEP // 4
        self.meter.foresee(cost := sum(terms * (each + words**2 // 8) for terms, words in sizes))
        self.meter.charge(cost)

    def absorb(self, expression: Expr) -> Value:
        """The value of a sympy expression that is known to be defined."""
        if isinstance(expression, Rational):
            return fmpq(expression.p, expression.q)
        if expression not in self._absorbed:
            self.meter.charge(SYMPY_STEP)
            self._absorbed[expression] = plain(self._assemble(expression))
        return self._absorbed[expression]

    def _assemble(self, expression: Expr) -> Value:
        if expression.is_Add:
            return sum(map(self.absorb, Add.make_args(expression)), ZERO)
        if expression.has(S.NaN, S.ComplexInfinity):
            raise Undefined("it divides by 0, or takes the logarithm of 0")
        value, atoms = ONE, []
        for factor in Mul.make_args(expression):
            base, exponent = (
                (factor.base, factor.exp) if isinstance(factor, Pow) else (factor, S.One)
            )
            if factor.is_Rational or factor.is_Add or factor.is_Symbol:
                value = self.multiply(value, self.absorb(factor))
            elif (
                isinstance(base, CRootOf) and exponent.is_Integer and exponent >= base.poly.degree()
            ):
                rest = sympy.rem(base.poly.gen**exponent, base.poly.as_expr())
                value = self.multiply(value, self.absorb(rest.xreplace({base.poly.gen: base})))
            elif factor.is_Pow and isinstance(exponent, Rational) and self._splits(base, exponent):
                whole = exponent.p // exponent.q
                value = self.multiply(value, self._whole_power(self.absorb(base), whole, False))
                atoms.append(Pow(base, exponent - whole))
            else:
                atoms.append(factor)
        return self.multiply(value, self.mixed({Mul(*atoms): ONE}))

    def _splits(self, base: Expr, exponent: Rational) -> bool:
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
        return not isinstance(value, Mixed) or all(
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

    def keeps(self, number: Value, allowed: Allowed) -> bool:
        """Whether a number keeps a `Constraint`."""
        if allowed <= ANY:
            return self.sign(number) in allowed
        return Constraint(self.express(number), allowed).holds({})

    def require(self, value: Value, allowed: Allowed, reason: str, own: bool = False) -> None:
        """Raise `Undefined` for a number of another sign; note the need for a symbolic value."""
        if not self.is_number(value := plain(value)):
            self.needs.append(Need(value, allowed, own))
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

    def polynomial_at(self, coefficients: Sequence[Value], x: Value) -> Value:
        """The polynomial with these coefficients, lowest power first."""
        numbers = [c for c in coefficients if type(c) is fmpq]
        if len(numbers) == len(coefficients) > 4:
            if type(x) is fmpq:
                require_bits(len(numbers) * (x.height_bits() - 1))
                self.meter.charge(STEP + len(numbers) ** 2 * (x.height_bits() + 64) // 32)
                return fmpq_poly(numbers)(x)
            if type(x) is Quotient and len(x.numerator) == 1 and x.denominator.is_one():
                self._charge_power(x.numerator, len(numbers))
                self.meter.charge(len(numbers) * STEP)
                terms = {(n,): c for n, c in enumerate(numbers) if c}
                line = fmpq_mpoly_ctx.get(("x", 1), "lex").from_dict(terms)
                return plain(self.field.element(line.compose(x.numerator, ctx=self.field.context)))
        total: Value = ZERO
        for c in reversed(coefficients):
            total = self.multiply(total, x)
            total = self.add(total, c) if c else total
        return plain(total)

    def inverse(self, value: Value, noted: bool = True) -> Value:
        if self.is_zero(value):
            raise Undefined("it divides by 0")
        if noted and not self.is_number(value):
            self.require(value, NONZERO, "it divides by 0")
        if not isinstance(value, Mixed):
            return ONE / value
        if len(value.parts) == 1:
            ((key, scalar),) = value.parts.items()
            return self.absorb(1 / key) * self.inverse(scalar, noted=False)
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
        assert isinstance(base, Quotient)
        for part in (base.numerator, base.denominator):
            self._charge_power(part, exponent)
        return base**exponent

    def _charge_power(self, polynomial: fmpq_mpoly, exponent: int) -> None:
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

    def apply(self, function: type, *arguments: Value) -> Value:
        """A sympy function of some values."""
        arguments = tuple(map(self.settled, arguments))
        if function is sympy.Abs and self.is_number(arguments[0]):
            return arguments[0] * self.sign(arguments[0])
        if function is sympy.floor and type(arguments[0]) is fmpq:
            return fmpq(arguments[0].floor())
        if function is sympy.floor and self.is_number(arguments[0]):
            return self._floor(arguments[0])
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
        return fmpq(near - (self.sign(plain(number - int(near))) < 0))


@lru_cache(maxsize=1024)
def brief(expression: Expr, most: int = 80) -> str:
    """An expression for a message."""
    numbers = expression.atoms(Rational)
    if len(expression.args) > most or any(max(abs(r.p), r.q) > 10**most for r in numbers):
        return "a long expression"
    text = str(expression).replace("**", "^")
    return text if len(text) <= most else "a long expression"
