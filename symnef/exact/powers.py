"""Powers whose exponent is a long fraction, such as a shape of 2.718281828.

sympy writes 12^(p/q) as a q-th root of one integer, which has about q digits. A product of powers
of primes has the same value, and sympy leaves it alone.
"""

from collections.abc import Callable
from typing import Any

from flint import fmpz
from sympy import Integer, Mul, Pow, Rational

from symnef.runtime.errors import TooLargeError

MAX_POWER_BITS = 2**24
# Primes up to this many bits are split off a number under a root.
_SMOOTH_BITS = 20
_SHORT_DENOMINATOR = 64


def primes(number: Rational) -> list[tuple[Integer, int]]:
    """A positive rational as small primes, and what is left, with their exponents."""
    parts = ((number.p, 1), (number.q, -1))
    return [
        (Integer(int(prime)), sign * count)
        for part, sign in parts
        for prime, count in fmpz(part).factor_smooth(_SMOOTH_BITS)
    ]


def power(base: Any, exponent: Any) -> Any:
    """base^exponent, for sympy expressions.

    >>> power(Integer(12), Rational(1, 10**9))
    2**(1/500000000)*3**(1/1000000000)
    """
    number, rest = base.as_coeff_Mul(rational=True)
    bits = max(abs(number.p), number.q).bit_length() - 1
    if exponent.is_Rational and bits * abs(exponent) > MAX_POWER_BITS:
        raise TooLargeError(f"a power is too large: the limit is {MAX_POWER_BITS} bits")
    if not (number and exponent.is_Rational and exponent.q > _SHORT_DENOMINATOR):
        return Pow(base, exponent)
    factors = (prime ** (count * exponent) for prime, count in primes(abs(number)))
    return Mul(*factors, (rest if number > 0 else -rest) ** exponent)


def replaced(node: Any, change: Callable[[Any], Any]) -> Any:
    """A substitution that leaves sums, products and powers to this function, and so to `power`."""
    if not (node.is_Add or node.is_Mul or node.is_Pow):
        return change(node)
    return (power if node.is_Pow else node.func)(*(replaced(part, change) for part in node.args))
