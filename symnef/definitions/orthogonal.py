"""The classical polynomials and `hyper`, as the finite sums of DLMF 18.5 and 18.20.

The kernel has them from generating functions, or by another sum.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial, reduce
from typing import cast

import sympy
from flint import fmpq, fmpz
from sympy import Basic, Expr

from symnef import functions
from symnef.definitions.algebra import (
    ONE,
    ZERO,
    Algebra,
    Unsupported,
    Value,
    counted,
    plain,
    whole_part,
)
from symnef.definitions.counting import factorial
from symnef.definitions.nodes import call
from symnef.definitions.ratio_sums import WithRoot, ratio_sum
from symnef.definitions.record import Bound, Definition
from symnef.exact.meter import size
from symnef.exact.sign_sets import NONZERO
from symnef.functions.classical import scaled_krawtchouk
from symnef.terms.building import product_below
from symnef.terms.tree import Term, number


def _choosing(n: int, j: int) -> fmpq:
    """binomial(n, j + 1)/binomial(n, j)."""
    return fmpq(n - j, j + 1)


def _over(algebra: Algebra, top: Value, bottom: Value) -> Value:
    """The quotient by what the domain keeps from 0."""
    return algebra.multiply(top, algebra.inverse(plain(bottom), noted=False))


def _even_or_odd(algebra: Algebra, n: int, x: Value, divisor: Callable[[int], int]) -> Value:
    """x^n - n (n - 1) x^(n-2)/divisor(0) + ..., where later terms have more such factors."""
    algebra.meter.charge(n * n * n.bit_length() // 8)
    coefficients = [ONE]
    for j in range(n // 2):
        ratio = fmpq((2 * j - n) * (n - 2 * j - 1), (j + 1) * divisor(j))
        coefficients += [ZERO, coefficients[-1] * ratio]
    return algebra.polynomial_at([ZERO] * (n % 2) + coefficients[::-1], x)


def _legendre(algebra: Algebra, n: int, x: Value) -> Value:
    monic = _even_or_odd(algebra, n, x, lambda j: 2 * (2 * n - 2 * j - 1))
    return monic * fmpq(fmpz.bin_uiui(2 * n, n), 2**n)


def _laguerre(algebra: Algebra, n: int, alpha: Value, x: Value) -> Value:
    """The sum of binomial(n, j) (-x)^j (alpha + j + 1)_(n-j), over n!."""
    total, _ = ratio_sum(algebra, n, lambda j: x * -_choosing(n, j), lambda j: alpha + (j + 1))
    return _over(algebra, total, factorial(algebra, n))


def _jacobi(algebra: Algebra, n: int, alpha: Value, beta: Value, x: Value) -> Value:
    """The sum in powers of (x - 1)/2."""
    top, half = algebra.add(alpha, beta) + (n + 1), (x - 1) * fmpq(1, 2)
    total, _ = ratio_sum(
        algebra,
        n,
        lambda j: algebra.multiply(top + j, half) * _choosing(n, j),
        lambda j: alpha + (j + 1),
    )
    return _over(algebra, total, factorial(algebra, n))


def _from_zero(
    algebra: Algebra, n: int, x: Value, above: Value, below: Callable[[int], Value]
) -> Value:
    """The sum of binomial(n, j) x (x - 1) ... (x - j + 1) above^j/(below(0) ... below(j - 1))."""
    sums = ratio_sum(algebra, n, lambda j: algebra.multiply(above, x - j) * _choosing(n, j), below)
    return _over(algebra, *sums)


def _hahn(algebra: Algebra, n: int, x: Value, alpha: Value, beta: Value, N: Value) -> Value:
    """The 3F2 at N - x, with alpha and beta changing places."""
    top, mirrored, times = algebra.add(alpha, beta) + (n + 1), algebra.add(N, -x), algebra.multiply
    total, _ = ratio_sum(
        algebra,
        n,
        lambda j: times(top + j, mirrored - j) * _choosing(n, j),
        lambda j: times(beta + (j + 1), j - N),
    )
    divisors = (d for j in range(n) for d in _hahn_divisors(j, x, alpha, beta, N))
    return _over(algebra, total, reduce(times, divisors, ONE))


def _hahn_divisors(j: int, _x: Value, alpha: Value, _beta: Value, N: Value) -> list[Value]:
    return [alpha + (j + 1), N - j]


def _sympy_hahn(n: Expr, x: Expr, alpha: Expr, beta: Expr, N: Expr) -> Expr:
    j = sympy.Dummy("j", integer=True)
    above = sympy.Mul(*(sympy.rf(a, j) for a in (-n, sympy.Add(n, alpha, beta, 1), -x)))
    below = sympy.Mul(*(sympy.rf(b, j) for b in (sympy.Add(alpha, 1), -N)), sympy.factorial(j))
    return cast(Expr, sympy.Sum(above / below, (j, 0, n)))


def _meixner_pollaczek(algebra: Algebra, n: int, shape: Value, x: Value, phi: Value) -> Value:
    """The 2F1 times exp(i n phi), with w = i sin(phi)."""
    cos, times = algebra.apply(sympy.cos, phi), algebra.multiply
    height = times(x, algebra.apply(sympy.sin, phi))
    (total, _), _ = ratio_sum(
        WithRoot(algebra, plain(times(cos, cos) - 1)),
        n,
        lambda j: (height * (2 * _choosing(n, j)), (shape + j) * (-2 * _choosing(n, j))),
        lambda j: (times(2 * shape + j, cos), 2 * shape + j),
    )
    return _over(algebra, total, factorial(algebra, n))


def _ends(algebra: Algebra, upper: Sequence[Value], x: Value) -> list[int]:
    """Each n for which -n is an upper parameter. The series ends at the least."""
    ends = [-n for a in upper if (n := whole_part(algebra.settled(a))) is not None and n <= 0]
    if not ends and x:
        raise Unsupported("hyper is worked out only where an upper parameter is 0, -1, -2, ...")
    return ends or [0]


def _hyper_domain(
    algebra: Algebra, upper: Sequence[Value], lower: Sequence[Value], x: Value
) -> Iterator[Bound]:
    """A pole between two ends leaves the value open: it has a different limit from each side."""
    ends = _ends(algebra, upper, x)
    for b in lower:
        if (n := whole_part(algebra.settled(b))) is not None:
            yield from _nonzero([ZERO] if 0 <= -n < max(ends) else [])
        else:
            yield from _nonzero(b + j for j in range(counted(min(ends))))


def _hyper(algebra: Algebra, upper: Sequence[Value], lower: Sequence[Value], x: Value) -> Value:
    sums = ratio_sum(
        algebra,
        counted(min(_ends(algebra, upper, x))),
        lambda j: reduce(algebra.multiply, (a + j for a in upper), x * fmpq(1, j + 1)),
        lambda j: reduce(algebra.multiply, (b + j for b in lower), ONE),
    )
    return _over(algebra, *sums)


def _nonzero(divisors: Iterable[Value]) -> Iterator[Bound]:
    return (Bound(divisor, NONZERO, "it divides by 0") for divisor in divisors)


def _polynomial(
    name: str,
    usage: str,
    latex: str,
    formula: Callable[..., Value],
    in_sympy: Callable[..., Expr],
    divisors: Callable[..., Iterable[Value]] = lambda *_: (),
    *,
    elsewhere: str = "",
    is_reserved: bool = False,
    from_sympy: Mapping[type[Basic], Callable[..., Term]] | None = None,
) -> Definition:
    """A polynomial is 0 at a negative degree.

    `divisors` gives those of the step from degree j to j + 1, for values and for terms alike.
    """

    def kept(algebra: Algebra, n: int, *rest: Value) -> Value:
        make = partial(formula, algebra, n, *rest)
        return algebra.remembered((name, n), rest, make, _bytes) if n >= 0 else ZERO

    return Definition(
        name,
        usage,
        latex,
        elsewhere=elsewhere,
        subscript="first",
        is_reserved=is_reserved,
        degrees=(0,),
        domain=lambda _, n, *rest: _nonzero(x for j in range(n) for x in divisors(j, *rest)),
        divisors=lambda j, n, *rest: (
            product_below(n, j, cast(Term, x)) for x in divisors(j, *rest)
        ),
        formula=kept,
        sympy=in_sympy,
        from_sympy=from_sympy or {},
    )


def _bytes(value: Value) -> int:
    terms, words = size(value)
    return 8 * terms * (words + 6)


DEFINITIONS = [
    _polynomial(
        "hermite_e",
        "k, x",
        r"\mathit{He}_{#1}(#2)",
        lambda algebra, n, x: _even_or_odd(algebra, n, x, lambda _: 2),
        sympy.hermite_prob,
        elsewhere="he hermite_prob hermitee",
        is_reserved=True,
    ),
    _polynomial(
        "hermite",
        "k, x",
        "H_{#1}(#2)",
        lambda algebra, n, x: _even_or_odd(algebra, n, 2 * x, lambda _: 1),
        sympy.hermite,
        elsewhere="hermiteh polhermite",
    ),
    _polynomial(
        "legendre",
        "k, x",
        "P_{#1}(#2)",
        _legendre,
        sympy.legendre,
        elsewhere="legendrep pollegendre legendre_p",
    ),
    _polynomial(
        "laguerre",
        "k, alpha, x",
        "L_{#1}^{(#2)}(#3)",
        _laguerre,
        sympy.assoc_laguerre,
        elsewhere="laguerrel pollaguerre assoc_laguerre gen_laguerre",
        is_reserved=True,
        from_sympy={sympy.laguerre: lambda k, x: Term("laguerre", k, number(0), x)},
    ),
    _polynomial(
        "jacobi",
        "k, alpha, beta, x",
        "P_{#1}^{(#2,#3)}(#4)",
        _jacobi,
        sympy.jacobi,
        elsewhere="jacobip jacobi_p",
    ),
    _polynomial(
        "charlier",
        "k, x, a",
        "C_{#1}(#2; #3)",
        lambda algebra, n, x, a: _from_zero(algebra, n, x, -ONE, lambda _: a),
        functions.charlier,
        lambda j, x, a: [a],
        is_reserved=True,
    ),
    _polynomial(
        "krawtchouk",
        "k, x, p, N",
        "K_{#1}(#2; #3, #4)",
        lambda algebra, n, x, p, N: _from_zero(
            algebra, n, x, -ONE, lambda j: algebra.multiply(p, N - j)
        ),
        functions.krawtchouk,
        lambda j, x, p, N: [p, N - j],
        is_reserved=True,
        from_sympy={
            scaled_krawtchouk: lambda k, x, p, N: (
                Term("rf", N * -1, k) * Term("krawtchouk", k, x, p, N)
            )
        },
    ),
    _polynomial(
        "meixner",
        "k, x, beta, c",
        "M_{#1}(#2; #3, #4)",
        lambda algebra, n, x, beta, c: _from_zero(
            algebra, n, x, c - 1, lambda j: algebra.multiply(c, beta + j)
        ),
        functions.meixner,
        lambda j, x, beta, c: [c, beta + j],
        is_reserved=True,
    ),
    _polynomial(
        "meixner_pollaczek",
        "k, lambda, x, phi",
        "P_{#1}^{(#2)}(#3; #4)",
        _meixner_pollaczek,
        functions.meixner_pollaczek,
        is_reserved=True,
    ),
    _polynomial(
        "hahn", "k, x, alpha, beta, N", "Q_{#1}(#2; #3, #4, #5)", _hahn, _sympy_hahn, _hahn_divisors
    ),
    Definition(
        "hyper",
        "{a}, {b}, x",
        r"F\left({#1 \atop #2}; #3\right)",
        elsewhere="hypergeom hypergeometricpfq hypergeometric2f1 hyp2f1 hyp1f1",
        domain=_hyper_domain,
        divisors=lambda j, upper, lower, _: (
            product_below(a * -1, j, b + j) for a in upper.args for b in lower.args
        ),
        formula=_hyper,
        # sympy's constructor would cancel equal parameters, and so move the end of the series.
        node=lambda _, *arguments: call("hyper", *arguments),
        sympy=sympy.hyper,
    ),
]
