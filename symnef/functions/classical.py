"""The discrete classical polynomials and Meixner-Pollaczek's, from DLMF 18.20.5 to 18.20.10.

Each is a terminating hypergeometric sum. None uses a recurrence or a variance function, so they
are a route to the p_k that shares nothing with the families.
"""

from collections.abc import Sequence
from itertools import count
from math import factorial
from typing import Any

from flint import fmpq
from sympy import Basic, Expr, I, RisingFactorial, S, Sum, cos, exp, hyper, sin
from sympy import factorial as symbolic_factorial
from sympy.logic.boolalg import Boolean
from sympy.printing.printer import Printer

from symnef.exact.ball_fields import BallField
from symnef.exact.fields import Field
from symnef.exact.polynomials import Scalar
from symnef.exact.rings import R, Ring
from symnef.exact.sizes import extrapolate
from symnef.functions.expansions import is_finite
from symnef.functions.indexed_polynomials import IndexedPolynomial
from symnef.functions.node_printing import applied, raised
from symnef.functions.terminating import Terminating, is_count
from symnef.functions.zeros import (
    UndefinedError,
    always_zero,
    from_degree_0,
    is_general,
    is_natural,
    is_rarely_zero,
)
from symnef.runtime.errors import SymnefError
from symnef.runtime.limits import require_memory


def binomial_sum(n: int, u: R, du: Ring, d: Ring, dd: Ring) -> R:
    """The sum over j of binomial(n, j) u_0 ... u_(j-1) d_j ... d_(n-1), in any ring.

    Here u_i = u + i du and d_i = d + i dd.

    >>> binomial_sum(3, 2, 0, 5, 0)    # (2 + 5)^3
    343
    """
    total = term = u * 0 + 1
    for j in range(n):
        term = term * ((u + du * j) * fmpq(n - j, j + 1))
        total = total * (dd * j + d) + term
    return total


def _gap(c: Expr) -> Boolean:
    """A lower parameter that DLMF asks to be positive is taken so, unless it is known not to be."""
    return is_count(-c) if c.is_nonpositive else S.false


class Hypergeometric(IndexedPolynomial):
    """A `binomial_sum`, divided by its term for j = 0."""

    letter: str

    @classmethod
    def steps(cls, *args: Expr) -> tuple[Expr, ...]:
        """u, du, d and dd for the arguments after the degree."""
        raise NotImplementedError

    @classmethod
    def scale(cls, *args: Expr) -> Expr:
        """The polynomial of degree n is `scalar` times this to the power n."""
        return S.One

    @classmethod
    def scalar(cls, field: Field | BallField, n: int, steps: Sequence[Expr]) -> Scalar:
        """The polynomial as an element of a field that holds the `steps`."""
        u, du, d, dd = map(field.convert, steps)
        return binomial_sum(n, u, du, d, dd) / binomial_sum(n, field.zero, 0, d, dd)

    @classmethod
    def _ball(cls, field: Field | BallField, *args: Any) -> Scalar:
        n, *rest = args
        return cls.scalar(field, n.p, cls.steps(*rest)) * field.convert(cls.scale(*rest)) ** n.p

    @classmethod
    def divisors(cls, *args: Expr) -> tuple[Expr, ...]:
        """d and dd such that the polynomial of degree n divides by d + j dd for each j < n."""
        return cls.steps(*args)[2:]

    @classmethod
    def _require_defined(cls, *args: Expr) -> None:
        n, *rest = args
        d, dd = cls.divisors(*rest)
        if n.is_nonpositive or not is_finite(d):
            return
        last = S.Zero if dd == 0 else -d / dd
        if always_zero(d) or (n.is_Integer and last.is_Integer and 0 < last < n):
            raise cls._undefined(*args)

    @classmethod
    def _undefined(cls, *args: Expr) -> SymnefError:
        return UndefinedError(
            f"{cls(*args, evaluate=False)} is not defined: its sum divides by 0{cls._advice()}"
        )

    def _is_regular(self, at_zero: tuple[Basic, ...], x: Expr) -> bool:
        d, dd = self.divisors(*self.args[1:])
        if not is_rarely_zero(d.subs(x, 0), self.degree):
            return False
        if dd == 0 or not (last := (-d / dd).cancel()).has(x):
            return True
        # Where `last` is a whole number, the degrees above it have a pole.
        last = last.subs(x, 0)
        return bool(last.is_negative) or last.is_integer is False or is_general(last, self.degree)

    def _never_vanishes(self) -> bool:
        n, x, *rest = self.args
        return is_natural(n) and is_general(x, n, *rest)

    def _is_one(self) -> bool:
        return is_natural(self.degree) and self.args[1] == 0

    @classmethod
    def _expanded(cls, *args: Any) -> Expr:
        n, *rest = args
        steps, scale = cls.steps(*rest), cls.scale(*rest)
        try:
            if any(step.has(S.ComplexInfinity, S.NaN) for step in steps):
                raise ZeroDivisionError
            field = Field([*steps, scale])
            size = extrapolate(binomial_sum(k, *map(field.convert, steps)) for k in count())
            require_memory(lambda degree: 12 * size(degree), n.p, "degree")
            return field.express(cls._ball(field, *args))
        except ZeroDivisionError:
            raise cls._undefined(*args) from None

    @classmethod
    def _series(cls, *args: Expr) -> tuple[Expr, Terminating]:
        """A factor and a series, whose product is the polynomial."""
        raise NotImplementedError

    def _eval_rewrite(self, rule: Any, args: Any, **hints: object) -> Any:
        if rule not in (Sum, hyper):
            return None
        factor, series = self._series(*args)
        written = series.as_sum() if rule is Sum else series.as_hyper()
        return from_degree_0(factor * written, series.n)

    @classmethod
    def _advice(cls) -> str:
        return ""

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        n, x, *parameters = self.args
        return applied(printer, f"{self.letter}_{{{printer._print(n)}}}", [[x], parameters], exp)


class charlier(Hypergeometric):
    """charlier(k, x, a) = 2F0(-k, -x; ; -1/a), DLMF's C_k(x; a).

    >>> from sympy.abc import x
    >>> charlier(2, x, 1)
    x**2 - 3*x + 1
    """

    nargs = 3
    letter = "C"

    @classmethod
    def steps(cls, *args: Expr) -> tuple[Expr, ...]:
        x, a = args
        return -x, S.One, a, S.Zero

    @classmethod
    def _series(cls, *args: Expr) -> tuple[Expr, Terminating]:
        n, x, a = args
        return S.One, Terminating(n, x, -1 / a, None)


class krawtchouk(Hypergeometric):
    """krawtchouk(k, x, p, N) = 2F1(-k, -x; -N; 1/p), DLMF's K_k(x; p, N), for k <= N.

    >>> from sympy.abc import x
    >>> krawtchouk(2, x, 0.5, 2)
    2*x**2 - 4*x + 1
    """

    nargs = 4
    letter = "K"

    @classmethod
    def steps(cls, *args: Expr) -> tuple[Expr, ...]:
        x, p, N = args
        return x, S.NegativeOne, -N * p, p

    @classmethod
    def _series(cls, *args: Expr) -> tuple[Expr, Terminating]:
        n, x, p, N = args
        has_gap = is_count(N) if N.is_number else S.true
        return S.One, Terminating(n, x, 1 / p, -N, is_divided=True, has_gap=has_gap)

    @classmethod
    def _advice(cls) -> str:
        return "; the degree must be at most N, and p must not be 0"


class scaled_krawtchouk(Hypergeometric):
    """scaled_krawtchouk(k, x, p, N) = (-N)_k K_k(x; p, N), a polynomial in N. It exists for k > N.

    >>> from sympy.abc import x
    >>> scaled_krawtchouk(2, x, 1, 1)
    x**2 - x
    """

    nargs = 4

    @classmethod
    def steps(cls, *args: Expr) -> tuple[Expr, ...]:
        return krawtchouk.steps(*args)

    @classmethod
    def _series(cls, *args: Expr) -> tuple[Expr, Terminating]:
        n, x, p, N = args
        return S.One, Terminating(n, x, 1 / p, -N, has_gap=is_count(N))

    @classmethod
    def divisors(cls, *args: Expr) -> tuple[Expr, ...]:
        return args[1], S.Zero

    @classmethod
    def scalar(cls, field: Field | BallField, n: int, steps: Sequence[Expr]) -> Scalar:
        u, du, d, p = map(field.convert, steps)
        return binomial_sum(n, u, du, d, p) / p**n

    def _is_one(self) -> bool:
        return False

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        n, *_, N = self.args
        factors = RisingFactorial(-N, n, evaluate=False), krawtchouk(*self.args, evaluate=False)
        text = rf"\left({' '.join(map(printer._print, factors))}\right)"
        return raised(text, exp)


class meixner(Hypergeometric):
    """meixner(k, x, beta, c) = 2F1(-k, -x; beta; 1 - 1/c), DLMF's M_k(x; beta, c).

    >>> from sympy.abc import x
    >>> meixner(1, x, 2, 0.5)
    1 - x/2
    """

    nargs = 4
    letter = "M"

    @classmethod
    def steps(cls, *args: Expr) -> tuple[Expr, ...]:
        x, beta, c = args
        top, bottom = c.as_numer_denom()
        return x * (top - bottom), bottom - top, beta * top, top

    @classmethod
    def _series(cls, *args: Expr) -> tuple[Expr, Terminating]:
        n, x, beta, c = args
        return S.One, Terminating(n, x, 1 - 1 / c, beta, is_divided=True, has_gap=_gap(beta))


class meixner_pollaczek(Hypergeometric):
    """meixner_pollaczek(k, lambda, x, phi), DLMF's P_k^(lambda)(x; phi).

    It is (2 lambda)_k/k! e^(i k phi) 2F1(-k, lambda + i x; 2 lambda; 1 - e^(-2 i phi)).

    >>> from sympy.abc import lamda, phi, x
    >>> meixner_pollaczek(1, lamda, x, phi)
    2*lamda*cos(phi) + 2*x*sin(phi)
    """

    nargs = 4

    @classmethod
    def _direction(cls, phi: Expr) -> tuple[Expr, Expr, Expr]:
        """A scale, and cos(phi) and sin(phi) over it. The sum is homogeneous in the two."""
        if sin(phi) == 0 or (cos(phi) / sin(phi)).has(sin, cos):
            return S.One, cos(phi), sin(phi)
        top, bottom = (cos(phi) / sin(phi)).as_numer_denom()
        return sin(phi) / bottom, top, bottom

    @classmethod
    def scale(cls, *args: Expr) -> Expr:
        return cls._direction(args[2])[0]

    @classmethod
    def steps(cls, *args: Expr) -> tuple[Expr, ...]:
        lamda, x, phi = args
        _, cosine, sine = cls._direction(phi)
        # e^(i k phi) (1 - e^(-2 i phi))^j = e^(i (k - j) phi) (2 i sin(phi))^j
        up, down = -2 * I * sine, cosine + I * sine
        return up * (lamda + I * x), up, 2 * lamda * down, down

    @classmethod
    def _series(cls, *args: Expr) -> tuple[Expr, Terminating]:
        n, lamda, x, phi = args
        up, down, c = 2 * I * sin(phi), exp(I * phi), 2 * lamda
        series = Terminating(n, -lamda - I * x, up, c, down, has_gap=_gap(c))
        return symbolic_factorial(n) ** -1, series

    @classmethod
    def scalar(cls, field: Field | BallField, n: int, steps: Sequence[Expr]) -> Scalar:
        return binomial_sum(n, *map(field.convert, steps)) / factorial(n)

    @classmethod
    def divisors(cls, *args: Expr) -> tuple[Expr, ...]:
        return S.One, S.Zero

    def _never_vanishes(self) -> bool:
        n, lamda, x, phi = self.args
        return is_natural(n) and is_general(x, n, lamda, phi) and is_rarely_zero(sin(phi), n)

    def _is_one(self) -> bool:
        return False

    @classmethod
    def _numbers(cls, *args: Expr) -> tuple[Expr, ...]:
        n, lamda, x, phi = args
        return n, lamda, x, cos(phi), sin(phi)

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        n, lamda, x, phi = self.args
        head = rf"P_{{{printer._print(n)}}}^{{\left({printer._print(lamda)}\right)}}"
        return applied(printer, head, [[x], [phi]], exp)
