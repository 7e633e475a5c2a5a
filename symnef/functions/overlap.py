"""f(t; v) of Definition 2.2, which turns an overlap into a norm, and its Taylor polynomials."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from sympy import Dummy, Eq, Order, Piecewise, PoleError, S, Sum, ceiling, exp, factorial, log

from symnef.exact import powers
from symnef.exact.fields import Field
from symnef.exact.signs import is_positive
from symnef.exact.sizes import extrapolate
from symnef.functions.base import ExactFunction, IndexedPolynomial, applied
from symnef.functions.constants import a_hat
from symnef.functions.sequences import a_hat_sequence
from symnef.runtime.limits import require_memory


def _power(t: Any, v: Any) -> Any:
    return powers.power(1 - v * t, -1 / v)


class f(ExactFunction):
    """f(t, v) = (1 - v t)^(-1/v). It is exp(t) at v = 0, and infinite for v > 0 and t >= 1/v.

    It stays unevaluated until the case is known.

    >>> from sympy.abc import t, v
    >>> f(t, v).subs(v, 0), f(t, -0.5), f(0.5, 1), f(1, 1)
    (exp(t), (t/2 + 1)**2, 2, oo)
    """

    @classmethod
    def eval(cls, t: Any, v: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        if v.is_zero or t.is_zero:
            return exp(t)
        if is_positive(-v):
            return _power(t, v)
        if is_positive(v):
            if t is S.Infinity:
                return t
            inside = t.is_extended_real is False or is_positive(1 - v * t)
            if inside or (inside is False and t.is_extended_real):
                return _power(t, v) if inside else S.Infinity
        return None

    def _closed_derivative(self, slot: int) -> Any:
        return self.fdiff(slot + 1)

    def fdiff(self, argindex: int = 1) -> Any:
        t, v = self.args
        if argindex == 1:
            return self / (1 - v * t)  # (40)
        return self * (log(1 - v * t) / v**2 + t / (v * (1 - v * t)))

    def _at_zero(self, x: Any) -> tuple[Any, Any]:
        t, v = (argument.limit(x, 0) for argument in self.args)
        if t.is_infinite or v.is_infinite or f(t, v).is_infinite:
            raise PoleError(f"cannot expand {self} around {x} = 0")
        return t, v

    def _eval_nseries(self, x: Any, n: Any, logx: Any, cdir: Any = 0) -> Any:
        t, v = self.args
        start, shape = self._at_zero(x)
        if start == 0:
            terms = ceiling(n / t.leadterm(x)[1]) if t.leadterm(x)[1].is_positive else None
            if terms is None:
                raise PoleError(f"cannot expand {self} around {x} = 0")
            return f_truncated(terms, t, v)._eval_nseries(x, n, logx, cdir) + Order(x**n, x)
        if shape == 0 or (1 - shape * start).is_zero:
            closed = exp(-log(1 - v * t) / v) if shape == 0 else _power(t, v)
            return closed._eval_nseries(x, n, logx, cdir)
        return super()._eval_nseries(x, n, logx, cdir)

    def _eval_as_leading_term(self, x: Any, logx: Any, cdir: Any) -> Any:
        return f(*self._at_zero(x)) or _power(*self.args).as_leading_term(x, logx=logx, cdir=cdir)

    def _eval_rewrite_as_Piecewise(self, t: Any, v: Any, **hints: Any) -> Any:
        finite = (v < 0) | (v * t < 1)
        return Piecewise((exp(t), Eq(v, 0)), (_power(t, v), finite), (S.Infinity, True))

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        return applied(printer, "f", [[x] for x in self.args], exp)


def _partial_sums(field: Any, t: Any, v: Any) -> Iterator[Any]:
    point, total, power = field.convert(t), field.zero, field.one
    for k, coefficient in enumerate(a_hat_sequence(field.convert(v)), 1):
        total = total + coefficient * power
        yield total
        power = power * point / k


class f_truncated(IndexedPolynomial):
    """f_truncated(D, t, v), the Taylor polynomial of f(t, v) of order D. It is f at D = oo.

    >>> from sympy.abc import t
    >>> f_truncated(2, t, 1)
    t**2 + t + 1
    """

    @classmethod
    def eval(cls, D: Any, t: Any, v: Any) -> Any:  # pyright: ignore
        return f(t, v) if D is S.Infinity else super().eval(D, t, v)

    @classmethod
    def _ball(cls, field: Any, *args: Any) -> Any:
        D, t, v = args
        return next(islice(_partial_sums(field, t, v), D.p, None))

    @classmethod
    def _expanded(cls, *args: Any) -> Any:
        D, t, v = args
        field = Field([t, v])
        size = extrapolate(_partial_sums(field, t, v))
        require_memory(lambda order: 8 * size(order), D.p, "order")
        return field.express(cls._ball(field, *args))

    def _eval_rewrite_as_Sum(self, D: Any, t: Any, v: Any, **hints: Any) -> Any:
        k = Dummy("k", integer=True)
        return Sum(a_hat(k, v) * t**k / factorial(k), (k, 0, D))

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        D, t, v = self.args
        return applied(printer, rf"f^{{\leq {printer._print(D)}}}", [[t], [v]], exp)
