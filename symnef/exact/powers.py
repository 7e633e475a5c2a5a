"""Powers whose exponent is a long fraction, such as a shape of 2.718281828.

sympy writes 12^(p/q) as a q-th root of one integer, which has about q digits. A product of powers
of primes has the same value, and sympy leaves it alone.
"""

from collections.abc import Callable

from flint import fmpz
from sympy import Add, Expr, Integer, Mul, Pow, Rational

from symnef.exact.operands import operands, rational_factor
from symnef.runtime.errors import TooLargeError

MAX_POWER_BITS = 2**24
# Primes up to this many bits are split off a number under a root.
_SMOOTH_BITS = 20
_SHORT_DENOMINATOR = 64


def primes(number: Rational) -> list[tuple[Integer, int]]:
    """The size of a rational as small primes, and what is left, with their exponents."""
    parts = ((abs(number.p), 1), (number.q, -1))
    return [
        (Integer(int(prime)), sign * count)
        for part, sign in parts
        for prime, count in fmpz(part).factor_smooth(_SMOOTH_BITS)
    ]


def power(base: Expr, exponent: Expr) -> Expr:
    """base^exponent, for sympy expressions.

    >>> power(Integer(12), Rational(1, 10**9))
    2**(1/500000000)*3**(1/1000000000)
    """
    number, rest = rational_factor(base)
    bits = max(abs(number.p), number.q).bit_length() - 1
    if isinstance(exponent, Rational) and bits * abs(exponent) > MAX_POWER_BITS:
        raise TooLargeError(f"a power is too large: the limit is {MAX_POWER_BITS} bits")
    if not (number and isinstance(exponent, Rational) and exponent.q > _SHORT_DENOMINATOR):
        return Pow(base, exponent)
    factors = (prime ** (count * exponent) for prime, count in primes(number))
    return Mul(*factors, (rest if number > 0 else -rest) ** exponent)


def replaced(node: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """A substitution that leaves sums, products and powers to this function, and so to `power`."""
    if not (isinstance(node, Add | Mul | Pow)):
        return change(node)
    return (power if isinstance(node, Pow) else node.func)(
        *(replaced(part, change) for part in operands(node))
    )
