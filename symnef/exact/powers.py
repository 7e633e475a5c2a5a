"""Powers whose exponent is a long fraction, such as a shape of 2.718281828.

sympy writes 12^(p/q) as a q-th root of one integer, which has about q digits. A product of powers
of primes has the same value, and sympy leaves it alone. That form also serves where sympy's own
root of a long number overflows.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import count
from typing import cast

from flint import fmpz
from sympy import Add, Expr, Integer, Mul, Pow, Rational, multiplicity, sieve

from symnef.exact.operands import operands, rational_factor
from symnef.runtime.errors import TooLargeError

MAX_POWER_BITS = 2**24
# Primes up to this many bits are split off a number under a root.
_SMOOTH_BITS = 20
_SHORT_DENOMINATOR = 64
# Past this length FLINT spends seconds on whether what is left is a prime.
_LONG_BITS = 2**11


def primes(number: Rational) -> list[tuple[Integer, int]]:
    """The size of a rational as small primes, and what is left, with their exponents."""
    parts = ((abs(number.p), 1), (number.q, -1))
    return [(signed(int(p)), sign * n) for part, sign in parts for p, n in small_factors(part)]


def signed(whole: int) -> Integer:
    """The integer, with its sign known. Asked if one is negative, sympy may test if it is prime."""
    _ = (number := Integer(whole)).is_positive
    return number


def small_factors(whole: int, bits: int = _SMOOTH_BITS) -> list[tuple[fmpz, int]]:
    """Its primes of up to so many bits and what is left, which is no power, with their exponents.

    >>> [(p.bit_length(), n) for p, n in small_factors(12 * (2**4423 - 1) ** 2)]
    [(2, 2), (2, 1), (4423, 2)]
    """
    rest, found = fmpz(whole), []
    if rest.bit_length() > _LONG_BITS:
        common = rest.gcd(_primorial(bits))
        for prime in sieve.primerange(2, int(min(common + 1, 2**bits))):
            if not common % prime:
                found.append((fmpz(prime), n := cast(int, multiplicity(prime, int(rest)))))
                rest //= fmpz(prime) ** n
    times = 1
    while rest.bit_length() > _LONG_BITS and rest.is_perfect_power():
        n = next(n for n in count(2) if rest.root(n) ** n == rest)
        rest, times = rest.root(n), times * n
    last = [(rest, 1)] if rest.bit_length() > _LONG_BITS else rest.factor_smooth(bits)
    return [*found, *((factor, times * n) for factor, n in last)]


@cache
def _primorial(bits: int) -> fmpz:
    return fmpz.primorial_ui(2**bits)


def power(base: Expr, exponent: Expr) -> Expr:
    """base^exponent, for sympy expressions.

    >>> power(Integer(12), Rational(1, 10**9))
    2**(1/500000000)*3**(1/1000000000)
    """
    number, rest = rational_factor(base)
    bits = max(abs(number.p), number.q).bit_length() - 1
    if isinstance(exponent, Rational) and bits * abs(exponent) > MAX_POWER_BITS:
        raise TooLargeError(f"a power is too large: the limit is {MAX_POWER_BITS} bits")
    if not (number and isinstance(exponent, Rational)):
        return Pow(base, exponent)
    if exponent.q <= _SHORT_DENOMINATOR:
        with suppress(OverflowError):  # sympy's search for perfect powers goes through a float
            return Pow(base, exponent)
    factors = (prime ** (n * exponent) for prime, n in primes(number))
    return Mul(*factors, (rest if number > 0 else -rest) ** exponent)


def replaced(node: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """A substitution that leaves sums, products and powers to this function, and so to `power`."""
    if not (isinstance(node, Add | Mul | Pow)):
        return change(node)
    return (power if isinstance(node, Pow) else node.func)(
        *(replaced(part, change) for part in operands(node))
    )
