"""The paper's constants: a_k(v) and a-hat_k(v) of Definition 3.1, and c(k, l) of (58)."""

from itertools import islice

from flint import fmpq, fmpz
from sympy import (
    Basic,
    Dummy,
    Expr,
    Max,
    Mul,
    Product,
    Rational,
    RisingFactorial,
    S,
    Tuple,
    factorial,
    gamma,
)
from sympy.printing.printer import Printer

from symnef.exact.fields import Field
from symnef.exact.products import product
from symnef.exact.to_sympy import rational
from symnef.functions.derivatives import Differentiable
from symnef.functions.exact_nodes import index
from symnef.functions.node_printing import applied
from symnef.functions.sequences import a_hat_sequence
from symnef.functions.zeros import always_zero, is_general, is_natural


def _length(k: Expr) -> Expr:
    """The number of factors of a-hat_k. sympy's products of negative length are not empty."""
    return k if is_natural(k) else Max(k, 0)


class _Constant(Differentiable):
    head: str

    @classmethod
    def _weight(cls, k: Expr) -> Expr:
        """What a-hat_k is multiplied by."""
        raise NotImplementedError

    @classmethod
    def eval(cls, k: Expr, v: Expr) -> Expr | None:  # pyright: ignore[reportIncompatibleMethodOverride]
        if k.is_infinite:
            return S.NaN
        count = index(k, "k")
        if v.is_zero or (count is not None and count <= 1):
            return cls._weight(k)
        if count is None:
            return None
        if isinstance(v, Rational):
            value = next(islice(a_hat_sequence(fmpq(v.p, v.q)), count, None))
            return cls._weight(k) * rational(value)
        # The factors are known, so nothing is multiplied out and factored again.
        field = Field([v])
        step = field.convert(v)
        factors = (field.factored(step * j + 1) for j in range(1, count))
        return Mul(*Mul.make_args(product([cls._weight(k), *factors])))

    @classmethod
    def _degree(cls, *args: Expr) -> Basic:
        return args[0]

    def _never_vanishes(self) -> bool:
        k, v = self.args
        return bool(v.is_nonnegative) or is_general(v, k)

    def _eval_is_extended_real(self) -> bool | None:
        k, v = self.args
        return (k.is_nonnegative and v.is_extended_real) or None

    def _eval_is_positive(self) -> bool | None:
        return all(x.is_nonnegative for x in self.args) or None

    def _eval_rewrite_as_Product(self, k: Expr, v: Expr, **hints: object) -> Expr:
        j = Dummy("j", integer=True)
        return self._weight(k) * Product(1 + v * j, (j, 0, _length(k) - 1))

    def _eval_rewrite_as_RisingFactorial(self, k: Expr, v: Expr, **hints: object) -> Expr | None:
        if always_zero(v) is False:
            return self._weight(k) * v ** _length(k) * RisingFactorial(1 / v, _length(k))
        return None

    def _eval_rewrite_as_gamma(self, k: Expr, v: Expr, **hints: object) -> Expr | None:
        if v.is_positive:
            n = _length(k)
            return Mul(self._weight(k).rewrite(gamma), v**n, gamma(n + 1 / v) / gamma(1 / v))
        return None

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        k, v = self.args
        return applied(printer, f"{self.head}_{{{printer._print(k)}}}", [[v]], exp)


class a_hat(_Constant):
    """a_hat(k, v) = (1 + v)(1 + 2 v) ... (1 + (k - 1) v), by (23). An empty product is 1.

    >>> from sympy.abc import v
    >>> a_hat(3, v)
    (v + 1)*(2*v + 1)
    """

    head = r"\widehat{a}"

    @classmethod
    def _weight(cls, k: Expr) -> Expr:
        return S.One


class a(_Constant):
    """a(k, v) = k! a_hat(k, v), by (24).

    >>> a(3, 1)
    36
    """

    head = "a"

    @classmethod
    def _weight(cls, k: Expr) -> Expr:
        return factorial(k)


class c(Differentiable):
    """c(k, l), the sum of 1/(a_1 ... a_l) over positive integers a_i that add up to k, by (58).

    >>> c(6, 3)
    15/8
    """

    @classmethod
    def eval(cls, k: Expr, l: Expr) -> Expr | None:  # pyright: ignore[reportIncompatibleMethodOverride]
        if k.is_infinite or l.is_infinite:
            return S.NaN
        total, parts = index(k, "k"), index(l, "l")
        if k.is_negative or l.is_negative or (l - k).is_positive:
            return S.Zero
        if total is None or parts is None:
            return None
        cycles = abs(fmpz.stirling_s1(total, parts))
        return rational(fmpq(cycles, fmpz(parts + 1).rising(total - parts)))

    @classmethod
    def _degree(cls, *args: Expr) -> Basic:
        return Tuple(*args)

    def _eval_is_nonnegative(self) -> bool:
        return True

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        return applied(printer, "c", [list(self.args)], exp)
