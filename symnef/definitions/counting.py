"""Factorials and their relatives, and the numbers of combinatorics."""

from collections.abc import Callable, Iterator
from functools import partial

import sympy
from flint import fmpq, fmpz, fmpz_poly
from sympy import Expr, Function, Integer

from symnef import functions
from symnef.definitions.algebra import (
    ONE,
    ZERO,
    Algebra,
    Uncounted,
    Value,
    counted,
    parts,
    plain,
    whole_part,
)
from symnef.definitions.record import Bound, Definition
from symnef.definitions.rows import product
from symnef.exact.meter import STEP, require_bytes
from symnef.exact.sign_sets import NONNEGATIVE
from symnef.terms.building import product_below
from symnef.terms.tree import Term, name, number


class stirling1(Function):
    """The number of permutations of n things that have k cycles."""

    @classmethod
    def eval(cls, *args: Expr) -> Expr | None:  # pyright: ignore[reportIncompatibleMethodOverride]
        return _sympy_stirling(fmpz.stirling_s1, *args)


class stirling2(Function):
    """The number of partitions of n things into k blocks."""

    @classmethod
    def eval(cls, *args: Expr) -> Expr | None:  # pyright: ignore[reportIncompatibleMethodOverride]
        return _sympy_stirling(fmpz.stirling_s2, *args)


def _sympy_stirling(count: Callable[[int, int], fmpz], n: Expr, k: Expr) -> Expr | None:
    if isinstance(n, Integer) and isinstance(k, Integer):
        return Integer(abs(int(count(n.p, k.p))) if 0 <= k.p <= n.p else 0)
    return None


def _whole_from(least: int, reason: str) -> Callable[[Algebra, Value | int], Iterator[Bound]]:
    """The domain that leaves out the whole numbers below `least`."""

    def domain(_: Algebra, x: Value | int) -> Iterator[Bound]:
        if (n := whole_part(plain(x))) is not None:
            yield Bound(fmpq(n - least), NONNEGATIVE, reason)

    return domain


def factorial(algebra: Algebra, x: Value | int) -> Value:
    if (n := whole_part(x := plain(x))) is not None:
        algebra.meter.charge(counted(n) * n.bit_length() ** 2 // 4)
        return fmpq(fmpz(1).rising(n))
    # Whole steps are split off, so that (x + 1)! and x! are seen to be related.
    constant = parts(x).get(sympy.S.One, ZERO)
    if not isinstance(constant, fmpq):
        constant = algebra.absorb(algebra.express(constant).as_coeff_Add()[0])
    if algebra.is_number(x) and algebra.sign(x) < 0:
        constant = algebra.apply(sympy.floor, x)  # then no pole is left in the rest
    assert isinstance(constant, fmpq)
    steps = counted(int(constant.floor()))
    start = plain(x - steps + 1)
    return algebra.multiply(algebra.apply(sympy.gamma, start), rising(algebra, start, steps))


def rising(algebra: Algebra, x: Value, n: int) -> Value:
    if n < 0:
        return algebra.inverse(_falling(algebra, x - 1, -n))
    return product(algebra, "rf", x, n, lambda j: x + j)


def _falling(algebra: Algebra, x: Value, n: int) -> Value:
    if n < 0:
        return algebra.inverse(rising(algebra, x + 1, -n))
    return product(algebra, "ff", x, n, lambda j: x - j)


def _steps(slope: int, j: Term, x: Term, n: Term) -> Term:
    return product_below(n, j, x + j * slope)


def _steps_back(slope: int, j: Term, x: Term, n: Term) -> list[Term]:
    """What a rising or a falling factorial divides by if n is negative."""
    return [Term("prod", x + j * slope, n, number(-1), data=j.label)]


def _steps_either_way(slope: int, j: Term, x: Term, n: Term) -> Term:
    return Term("mul", _steps(slope, j, x, n), *_steps_back(slope, j, x, n))


def _binomial_signs(j: Term, x: Term, n: Term) -> Term:
    """The second factor is 0 for a negative n, as the binomial is."""
    return Term("mul", _steps(-1, j, x, n), Term("max", n + 1, number(0)))


def _double_factorial(algebra: Algebra, n: int) -> Value:
    half = factorial(algebra, (n + 1) // 2) * 2 ** ((n + 1) // 2)
    return factorial(algebra, n + 1) * algebra.inverse(half) if n % 2 else half


def _binomial(algebra: Algebra, x: Value, n: int) -> Value:
    if n >= 0 and (top := whole_part(x)) is not None and 0 <= top < 2**60:
        algebra.meter.charge(n * top.bit_length())
        return fmpq(fmpz.bin_uiui(top, n))
    return product(algebra, "binomial", x, n, lambda j: (x - j) * fmpq(1, j + 1))


def _delta(algebra: Algebra, x: Value, y: Value) -> Value:
    if not algebra.is_number(difference := plain(x - y)):
        raise Uncounted("delta needs numbers; give them with --set")
    return ZERO if algebra.sign(difference) else ONE


def _harmonic(algebra: Algebra, n: int) -> Value:
    algebra.meter.charge(20 * (n := max(n, 0)) * n.bit_length())
    return fmpq.harmonic(n)


def _sympy_harmonic(last: Term, power: Term) -> Term:
    return Term("sum", name("j'") ** (power * -1), number(1), last, data="j'")


def _stirling1(algebra: Algebra, k: int, l: int) -> Value:
    """The coefficient of x^l in x (x + 1) ... (x + k - 1)."""
    if not 0 <= l <= k:
        return ZERO
    width = min(k + 1, 2 ** max(l.bit_length(), 6))
    weight = width * k * k.bit_length() // 8

    def factors(low: int, high: int) -> fmpz_poly:
        if high - low <= 1:
            return fmpz_poly([low, 1] if low < high else [1])
        return (factors(low, middle := (low + high) // 2) * factors(middle, high)).truncate(width)

    def row() -> fmpz_poly:
        algebra.meter.charge(k * STEP + 4 * weight * k.bit_length())
        require_bytes(4 * weight)
        return factors(0, k)

    return fmpq(algebra.remembered(("stirling1", k, width), (), row, lambda _: weight)[l])


def _stirling2(algebra: Algebra, k: int, l: int) -> Value:
    """The maps of k things onto l, counted by inclusion and exclusion, over l!."""
    if not 0 <= l <= k:
        return ZERO
    algebra.meter.charge(l * (STEP + k * l.bit_length()))
    total, weight = fmpz(0), fmpz(1)
    for j in range(l + 1):
        total += weight * fmpz(l - j) ** k
        weight = weight * (j - l) // (j + 1)
    return fmpq(total, fmpz(1).rising(l))


def _c(algebra: Algebra, k: int, l: int) -> Value:
    return _stirling1(algebra, k, l) * fmpq(1, fmpz(l + 1).rising(k - l)) if 0 <= l <= k else ZERO


def _weighted_powers(
    algebra: Algebra, k: int, weight: Callable[[int], fmpz], base: Callable[[int], int]
) -> fmpz:
    """The sum of weight(j) base(j)^k over j = 0, ..., k."""
    algebra.meter.charge(k * (STEP + 2 * k * k.bit_length() ** 2))
    return sum((weight(j) * fmpz(base(j)) ** k for j in range(k + 1)), fmpz(0))


def _euler_mean(algebra: Algebra, k: int, base: Callable[[int], int]) -> fmpq:
    """The sum of (-1)^j base(j)^k over all j, by Euler's transformation, for a linear base."""
    tail = fmpz(2) ** (k + 1)

    def weight(j: int) -> fmpz:
        nonlocal tail
        tail -= fmpz.bin_uiui(k + 1, j)
        return -tail if j % 2 else tail

    return fmpq(_weighted_powers(algebra, k, weight, base), fmpz(2) ** (k + 1))


def _bernoulli(algebra: Algebra, k: int) -> Value:
    """From Euler's polynomial of degree k - 1 at 0, which is 2 (1 - 2^k) B_k/k."""
    return _euler_mean(algebra, k - 1, lambda j: j) * fmpq(k, 1 - 2**k) if k else ONE


def _bell(algebra: Algebra, k: int) -> Value:
    """With d for the derangements, the sum of binomial(k, i) d_i (k - i)^k/k!."""
    deranged = fmpz(1)

    def weight(i: int) -> fmpz:
        nonlocal deranged
        deranged = i * deranged + (-1) ** i
        return deranged * fmpz.bin_uiui(k, i)

    return fmpq(_weighted_powers(algebra, k, weight, lambda i: k - i), fmpz(1).rising(k))


def _fibonacci(algebra: Algebra, k: int) -> Value:
    """Binet's formula: (1 + sqrt 5)^k is a + b sqrt 5, and this is 2b/2^k."""
    algebra.meter.charge(STEP + 20 * k)
    a, b = fmpz(1), fmpz(0)
    for bit in f"{k:b}":
        a, b = a * a + 5 * b * b, 2 * a * b
        a, b = (a + 5 * b, a + b) if bit == "1" else (a, b)
    return fmpq(2 * b, fmpz(2) ** k)


def _numbers(
    title: str,
    latex: str,
    elsewhere: str,
    formula: Callable[[Algebra, int], Value],
    in_sympy: Callable[..., Expr],
) -> Definition:
    return Definition(
        title,
        "k",
        latex,
        elsewhere=elsewhere,
        degrees=(0,),
        domain=_whole_from(0, f"{title} has no value below 0"),
        formula=formula,
        sympy=in_sympy,
    )


DEFINITIONS = [
    Definition(
        "factorial",
        "k",
        "#1!",
        is_reserved=True,
        counts=(0,),
        domain=_whole_from(0, "it takes the factorial of a negative whole number"),
        formula=factorial,
        sympy=sympy.factorial,
    ),
    Definition(
        "Gamma",
        "x",
        r"\Gamma(#1)",
        elsewhere="gamma tgamma",
        is_reserved=True,
        domain=_whole_from(1, "Gamma has a pole at 0 and at each negative whole number"),
        formula=lambda algebra, x: factorial(algebra, x - 1),
        sympy=sympy.gamma,
    ),
    Definition(
        "double_factorial",
        "k",
        "#1!!",
        is_reserved=True,
        wholes=(0,),
        domain=_whole_from(-1, "it takes the double factorial of a number below -1"),
        formula=_double_factorial,
        sympy=sympy.factorial2,
        may_stay=True,
    ),
    Definition(
        "binomial",
        "n, k",
        r"\binom{#1}{#2}",
        elsewhere="binom choose comb ncr",
        is_reserved=True,
        wholes=(1,),
        formula=_binomial,
        as_product=_binomial_signs,
        sympy=sympy.binomial,
        from_sympy={sympy.catalan: lambda k: Term("binomial", k * 2, k) * (k + 1) ** -1},
        may_stay=True,
    ),
    Definition(
        "rf",
        "x, k",
        "(#1)_{#2}",
        elsewhere="pochhammer poch risingfactorial rising",
        is_reserved=True,
        wholes=(1,),
        formula=rising,
        as_product=partial(_steps_either_way, 1),
        divisors=partial(_steps_back, 1),
        sympy=sympy.rf,
        may_stay=True,
    ),
    Definition(
        "ff",
        "x, k",
        r"#1^{\underline{#2}}",
        elsewhere="fallingfactorial factorialpower falling",
        is_reserved=True,
        wholes=(1,),
        formula=_falling,
        as_product=partial(_steps_either_way, -1),
        divisors=partial(_steps_back, -1),
        sympy=sympy.ff,
        may_stay=True,
    ),
    Definition(
        "delta",
        "k, l",
        r"\delta_{#1,#2}",
        elsewhere="kroneckerdelta kron_delta",
        is_reserved=True,
        counts=(0, 1),
        formula=_delta,
        sympy=sympy.KroneckerDelta,
        may_stay=True,
    ),
    Definition(
        "harmonic",
        "k",
        r"\mathrm{H}_{#1}",
        elsewhere="harmonicnumber",
        is_reserved=True,
        wholes=(0,),
        formula=_harmonic,
        sympy=sympy.harmonic,
        from_sympy={sympy.harmonic: _sympy_harmonic},
        may_stay=True,
    ),
    Definition(
        "stirling1",
        "k, l",
        r"\genfrac{[}{]}{0pt}{}{#1}{#2}",
        is_reserved=True,
        wholes=(0, 1),
        formula=_stirling1,
        sympy=stirling1,
        may_stay=True,
    ),
    Definition(
        "stirling2",
        "k, l",
        r"\genfrac{\{}{\}}{0pt}{}{#1}{#2}",
        elsewhere="stirlings2",
        is_reserved=True,
        wholes=(0, 1),
        formula=_stirling2,
        sympy=stirling2,
        may_stay=True,
    ),
    Definition(
        "c", "k, l", "c(#1, #2)", is_reserved=True, wholes=(0, 1), formula=_c, sympy=functions.c
    ),
    # sympy's B_1 is +1/2, and the other odd ones are 0.
    Definition(
        "bernoulli",
        "k",
        r"\operatorname{bernoulli}(#1)",
        elsewhere="bernoullib bernfrac bern",
        degrees=(0,),
        domain=_whole_from(0, "bernoulli has no value below 0"),
        formula=_bernoulli,
        sympy=lambda k: sympy.S.NegativeOne**k * sympy.bernoulli(k),
        from_sympy={sympy.bernoulli: lambda k: Term("bernoulli", k) + Term("delta", k, number(1))},
    ),
    _numbers(
        "euler",
        r"\operatorname{euler}(#1)",
        "eulere eulerfrac",
        lambda algebra, k: 2 * _euler_mean(algebra, k, lambda j: 2 * j + 1),
        sympy.euler,
    ),
    _numbers("bell", r"\operatorname{bell}(#1)", "bellb belln", _bell, sympy.bell),
    _numbers("fibonacci", r"\operatorname{fibonacci}(#1)", "fib", _fibonacci, sympy.fibonacci),
]
