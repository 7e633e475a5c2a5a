"""sympy's own evaluation, refused beforehand where the result would be enormous."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile

import sympy
from flint import arb
from sympy import Basic, Expr, Pow

from symnef.exact.balls import START_BITS, enclose
from symnef.exact.extents import extent
from symnef.exact.operands import rational_factor
from symnef.exact.powers import power, signed, small_factors
from symnef.exact.precision import working_bits
from symnef.runtime.errors import SymnefError, TooLargeError, UndecidedError
from symnef.runtime.limits import MAX_ORDER

MAX_BITS = 2**22
MAX_TERMS = 10**6
# sympy looks for perfect powers under a root, and for multiples of pi under a sine.
MAX_ARGUMENT_BITS = 2**15
# It also tests whether what is left after the small primes is a prime.
MAX_ROUGH_BITS, _SMALL_PRIME_BITS = 2**11, 15
MAX_COUNT = 2000
# rf, ff and binomial of anything but a rational are multiplied out factor by factor.
MAX_FACTORS = 100
MAX_NODES, MAX_FUNCTION_DEPTH = 20_000, 6

_COUNTING = (sympy.binomial, sympy.rf, sympy.ff, sympy.harmonic, sympy.factorial2)


def require_bits(bits: float | Expr) -> None:
    """Refuse a number of this many bits."""
    if bits > MAX_BITS:
        raise TooLargeError(f"a number is too large: the limit is {MAX_BITS} bits")


def can_grow(node: Basic) -> bool:
    """Whether a value put into this node could make it far larger than the value is."""
    if isinstance(node, Pow):
        return not (node.exp.is_Rational and abs(node.exp) <= 2)
    is_own = node.is_Function and node.func.__module__.startswith("symnef.definitions")
    return is_own or isinstance(node, (sympy.exp, sympy.factorial, sympy.gamma, *_COUNTING))


def _height(expression: Expr) -> int:
    return max((max(abs(r.p), r.q) for r in expression.atoms(sympy.Rational)), default=1)


def evaluated(function: type, *arguments: Expr) -> Expr:
    """`function(*arguments)`, for a sympy class and evaluated arguments."""
    if function not in (sympy.Add, sympy.Mul):
        _guard_shape(arguments)
    if function in (sympy.Pow, sympy.exp):
        _guard_power(*(arguments if function is sympy.Pow else (sympy.E, *arguments)))
    elif function in (sympy.factorial, sympy.gamma):
        if arguments[0].is_Rational and abs(arguments[0]) > (
            MAX_ORDER if arguments[0].is_Integer else MAX_COUNT
        ):
            raise TooLargeError(f"a factorial is too large: the limit is {MAX_ORDER}!")
    elif function in _COUNTING or function.__module__.startswith("symnef"):
        counts = arguments if function.__name__.startswith("stirling") else arguments[-1:]
        if any(count.is_number and _height(count) > MAX_COUNT for count in counts):
            raise TooLargeError(f"an argument of {function} is too large: the limit is {MAX_COUNT}")
        if function in _COUNTING:
            _guard_count(function, *arguments)
    elif function not in (sympy.Add, sympy.Mul):
        _guard_argument(*arguments)
    if function in (sympy.sinh, sympy.cosh):
        _guard_power(sympy.E, *arguments)
    try:
        return (power if function is sympy.Pow else function)(*arguments)
    except OverflowError:  # sympy's search for perfect powers goes through a float
        raise TooLargeError("a number under a root is too large for sympy") from None
    except RecursionError:  # sympy's own questions about some numbers go round in circles
        return function(*arguments, evaluate=False)


@contextmanager
def sympy_contained() -> Iterator[None]:
    """Inside, an exception that starts in sympy or mpmath becomes an `UndecidedError`."""
    try:
        yield
    except SymnefError:
        raise
    except Exception as error:
        frames = traceback.walk_tb(error.__traceback__)
        packages = [frame.f_globals.get("__name__", "").partition(".")[0] for frame, _ in frames]
        if {"sympy", "mpmath"}.isdisjoint(takewhile("symnef".__ne__, reversed(packages))):
            raise
        raise UndecidedError(f"sympy could not work with this ({type(error).__name__})") from None


def _guard_count(function: type, *arguments: Expr) -> None:
    first, last = arguments[0], arguments[-1]
    has_real_first = function in (sympy.binomial, sympy.rf, sympy.ff)
    for count in [last] if has_real_first else arguments:
        if count.is_number and not count.is_Integer:
            raise SymnefError(f"{function} needs a whole number, but got {count}")
        if count.is_Integer and abs(count) > MAX_COUNT:
            raise TooLargeError(f"an argument of {function} is too large: the limit is {MAX_COUNT}")
    if function is sympy.factorial2 and last.is_negative and last.is_even:
        raise SymnefError("the double factorial of a negative even number is undefined")
    if has_real_first and last.is_Integer:
        require_bits(abs(last) * _height(first).bit_length())
        if not first.is_Rational and abs(last) > MAX_FACTORS:
            raise TooLargeError(f"{function} has too many factors: the limit is {MAX_FACTORS}")


def _guard_shape(arguments: tuple[Expr, ...]) -> None:
    """sympy's queries take time that grows quickly with the depth of functions in functions."""
    waiting = [(argument, 1) for argument in arguments]
    for _ in range(MAX_NODES):
        if not waiting:
            return
        node, depth = waiting.pop()
        if depth > MAX_FUNCTION_DEPTH:
            raise TooLargeError(
                f"roots and functions are nested too deeply: the limit is {MAX_FUNCTION_DEPTH}"
            )
        depth += bool(node.is_Function or (isinstance(node, Pow) and not node.exp.is_Integer))
        waiting += [(part, depth) for part in node.args]
    raise TooLargeError(f"a function's argument is too long: the limit is {MAX_NODES} parts")


def _guard_argument(*arguments: Expr) -> None:
    for argument in arguments:
        if _height(argument).bit_length() > MAX_ARGUMENT_BITS or (
            argument.is_number and _magnitude(argument) > MAX_ARGUMENT_BITS
        ):
            raise TooLargeError(
                "a number under a root or in a function is too large: "
                f"the limit is {MAX_ARGUMENT_BITS} bits"
            )
        for number in argument.atoms(sympy.Rational):  # sympy keeps each sign, once it has it
            if max(abs(number.p), number.q).bit_length() > MAX_ROUGH_BITS:
                _ = number.is_positive, signed(abs(number.p)), signed(number.q)


def _magnitude(number: Expr) -> float:
    """A bound on the bits before the point, or 0 if there is none."""
    with working_bits(START_BITS):
        ball = enclose(number)
        return float((abs(ball).upper() + 1).log() / arb(2).log()) if ball.is_finite() else 0


def _guard_power(base: Expr, exponent: Expr) -> None:
    if base.is_Integer and abs(base) <= 1 and exponent.is_Integer:
        return
    if not exponent.is_Integer:
        _guard_argument(base, exponent)
        number, _ = rational_factor(base)
        if (whole := abs(number.p * number.q)).bit_length() > MAX_ROUGH_BITS:
            rough = max(factor for factor, _ in small_factors(whole, _SMALL_PRIME_BITS))
            if rough.bit_length() > MAX_ROUGH_BITS:
                raise TooLargeError(
                    "a number under a root is too large: the limit is "
                    f"{MAX_ROUGH_BITS} bits, apart from its small prime factors"
                )
    # A power is split into one factor for each term of its exponent.
    _require_expandable(exponent)
    multiples = [abs(exponent)] if exponent.is_Rational else exponent.atoms(sympy.Rational)
    times = int(max(map(abs, multiples), default=1)) + 1
    if exponent.is_number and not exponent.is_Rational:
        times = max(times, 2 ** int(_magnitude(exponent)))
    require_bits(times * max(_height(base).bit_length() - 1, 1))
    if base.is_Add and not exponent.is_Integer:
        _require_expandable(sympy.Pow(base, times, evaluate=False))
    if base.is_number:
        require_bits(times * _magnitude(base) / 2)


def _require_expandable(expression: Expr) -> None:
    """Refuse what is too large to multiply out, inside functions too."""
    for node in sympy.postorder_traversal(expression):
        degrees, terms, _ = extent(node)
        if terms > MAX_TERMS or max(degrees.values(), default=0) > MAX_COUNT:
            raise TooLargeError(
                f"an exponent, or the base of a root, is too large: the limits are {MAX_TERMS} "
                f"terms and degree {MAX_COUNT}"
            )
