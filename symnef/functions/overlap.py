"""f(t; v) of Definition 2.2, which turns an overlap into a norm, and its Taylor polynomials."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, cast

from flint import fmpq, fmpq_poly
from sympy import (
    Add,
    Basic,
    Dummy,
    Eq,
    Expr,
    Order,
    PoleError,
    Poly,
    Rational,
    S,
    Sum,
    ceiling,
    exp,
    factorial,
    log,
)
from sympy.printing.printer import Printer

from symnef.exact import powers
from symnef.exact.ball_fields import BallField, to_float
from symnef.exact.fields import Field
from symnef.exact.polynomials import Scalar
from symnef.exact.series import expand
from symnef.exact.signs import is_positive
from symnef.exact.sizes import extrapolate
from symnef.exact.to_sympy import univariate
from symnef.functions.array_fields import ArrayField
from symnef.functions.cases import Piecewise
from symnef.functions.constants import a_hat
from symnef.functions.derivatives import Differentiable
from symnef.functions.exact_nodes import argument
from symnef.functions.expansions import is_finite
from symnef.functions.float_balls import FloatBalls
from symnef.functions.indexed_polynomials import IndexedPolynomial
from symnef.functions.node_printing import applied
from symnef.functions.sequences import a_hat_sequence
from symnef.functions.slots import Orders, differentiated
from symnef.functions.zeros import always_zero, is_general, is_natural, is_rarely_zero
from symnef.runtime.limits import require_memory

# A higher power waits for `doit`: a float in its base would lose digits, and a rational is long.
_HELD_EXPONENT = 10**4


def _power(t: Expr, v: Expr) -> Expr:
    return powers.power(1 - v * t, -1 / v)


def _is_power(t: Expr, v: Expr) -> bool | None:
    """True where f is shown to be the power, and False where it is shown to be infinite."""
    if is_positive(-v):
        return True
    if not is_positive(v):
        return None
    if t.is_infinite:
        return {S.NegativeInfinity: True, S.Infinity: False}.get(t)
    if t.is_extended_real is False:
        return True
    inside = is_positive(1 - v * t)
    return inside if inside or t.is_extended_real else None


def _is_long(v: Expr) -> bool:
    """Whether 1/v is large, or may be once its symbols have limits, as in a series."""
    if v.free_symbols:
        return any(max(abs(x.p), x.q) > _HELD_EXPONENT for x in v.atoms(Rational))
    return v != 0 and bool(is_positive(1 - _HELD_EXPONENT * abs(v)))


def _waits(t: Expr, v: Expr) -> bool:
    return is_finite(t) and is_finite(v) and t != 0 and _is_long(v) and bool(_is_power(t, v))


def _quotient(orders: Orders, v: Expr) -> dict[tuple[int, ...], Expr]:
    """A derivative of f over f, as the coefficients of z^r L^s by (r, s).

    Here z = 1/(1 - v t) and L = log(1 - v t).
    """
    w, z, L = Dummy("v"), Dummy("z"), Dummy("L")
    quotient: Any = a_hat(orders[0], w) * z ** orders[0]  # (40)
    for _ in range(orders[1]):
        tz = (z - 1) / w
        moved = quotient.diff(w) + tz * (z * quotient.diff(z) - quotient.diff(L))
        quotient = (moved + quotient * (L / w**2 + tz / w)).expand()
    return {key: c.factor().subs(w, v) for key, c in Poly(quotient, z, L).terms()}


def _at_shape_0(i: int, j: int) -> fmpq_poly:
    """A derivative of f over f at v = 0, in t. log f is the sum of v^n t^(n + 1)/(n + 1)."""
    t = fmpq_poly([0, 1])
    slope = [t ** (n + 1) * fmpq(n, n + 1) for n in range(1, j + 2)]
    found = next(islice(expand(slope, [1], t**0), j, None))
    for _ in range(i):
        found += found.derivative()
    return found


def _over_f(quotient: dict[tuple[int, ...], Expr], base: Expr) -> Expr:
    return Add(*(c * log(base) ** s / base**r for (r, s), c in quotient.items()))


def _where_finite(field: ArrayField, formula: Expr, t: Expr, v: Expr) -> FloatBalls:
    """The formula of f or of a derivative, and infinity past the pole. At v = 0 it is unknown."""
    values = field.convert(formula)
    return field.convert(v).choose(values, field.convert(1 - v * t).choose(field.infinity, values))


class f(Differentiable):
    """f(t, v) = (1 - v t)^(-1/v). It is exp(t) at v = 0, and infinite for v > 0 and t >= 1/v.

    It stays unevaluated until the case is known, and so do its derivatives.

    >>> from sympy.abc import t, v
    >>> f(t, v).subs(v, 0), f(t, -0.5), f(0.5, 1), f(1, 1)
    (exp(t), (t/2 + 1)**2, 2, oo)
    """

    @classmethod
    def eval(cls, t: Expr, v: Expr) -> Expr | None:  # pyright: ignore[reportIncompatibleMethodOverride]
        if not is_finite(v) or t is S.NaN:
            return S.NaN
        if t.is_zero or always_zero(v):
            return exp(t)
        if (finite := _is_power(t, v)) is False:
            return S.Infinity
        return (
            _power(t, v) if finite and ((t.is_number and v.is_number) or not _is_long(v)) else None
        )

    @classmethod
    def _held(cls, t: Expr, v: Expr) -> Expr:
        """f(t, v), with a high power of a number left for `evalf`."""
        return cls(t, v, evaluate=not _waits(t, v))

    def _eval_subs(self, old: Basic, new: Basic) -> object:
        args = tuple(argument(x._subs(old, new)) for x in self.args)
        return super()._eval_subs(old, new) if args == self.args else self._held(*args)

    def _written_out(self) -> Expr | None:
        t, v = self.args
        return _power(t, v) if _is_power(t, v) and not _is_long(v) else None

    def doit(self, **hints: object) -> Expr:
        value = super().doit(**hints)
        return _power(*value.args) if isinstance(value, f) and _is_power(*value.args) else value

    def _for_float(self, given: dict[Expr, Any]) -> Basic:
        # The exact power would factor its base, and sympy overflows on the root of a long one.
        held = f(*(x.subs(given) for x in self.args), evaluate=False)
        return held if held._is_numeric_power() else self.subs(given)

    def _is_numeric_power(self) -> bool:
        return self.is_number and is_finite(self) and bool(_is_power(*self.args))

    def _eval_evalf(self, prec: int) -> Expr | None:
        t, v = self.args
        if not self._is_numeric_power():
            return self._evaluated_float(prec)

        def power(field: Field | BallField) -> Scalar:
            return field.convert(1 - v * t) ** field.convert(-1 / v)

        return S.Zero if always_zero(1 - v * t) else to_float(power, prec, real=False)

    @classmethod
    def _partial(cls, orders: Orders, args: Sequence[Expr], *, insist: bool) -> Expr | None:
        (i, j), (t, v) = orders, args
        if t.is_zero:
            return differentiated(lambda x, w: a_hat(i, w) * x**i / factorial(i), orders, args)
        if always_zero(v):
            return univariate(_at_shape_0(i, j), t) * exp(t)
        if not (finite := _is_power(t, v)):
            return None if finite is None else S.Infinity  # the series has only positive terms
        base, exponent = 1 - v * t, -1 / v
        if not j and not _is_long(v):  # (40)
            return (
                S.Zero
                if always_zero(a_hat(i, v))
                else a_hat(i, v) * powers.power(base, exponent - i)
            )
        if not is_finite(base) or (at_root := always_zero(base)) is None:
            return None
        terms = _quotient(orders, v)
        if not at_root:
            return cls._held(t, v) * _over_f(terms, base)
        left = {(exponent - r, s): c for (r, s), c in terms.items() if not always_zero(c)}
        left = {key: c for key, c in left.items() if not is_positive(key[0])}
        if not exponent.is_Rational and left:
            return None
        return Add(*left.values()) if set(left) <= {(0, 0)} else S.ComplexInfinity

    def _is_regular(self, at_zero: tuple[Any, ...], x: Expr) -> bool:
        t, v = at_zero
        return _is_power(t, v) is not False and is_rarely_zero(1 - v * t)

    def _near(self, x: Expr, side: int) -> Expr | None:
        """The power, if f is that for all small x of the sign of `side`; else None."""
        small = Dummy("x", positive=True)
        t, v = (part.subs(x, side * small) for part in self.args)
        try:
            shape, base = (part.leadterm(small)[0] for part in (v, 1 - v * t))
        except (ValueError, NotImplementedError, PoleError):
            return None
        known = is_positive(-shape) or (is_positive(shape) and is_positive(base))
        return _power(*self.args) if known and not _is_long(v) else None

    def _eval_nseries(self, x: Expr, n: int, logx: Expr | None, cdir: int = 0) -> Expr:
        t, v = self.args
        if t.limit(x, 0) == 0 and not v.has(x) and (order := t.leadterm(x)[1]).is_positive:
            count = int(max(ceiling(n / order), 0))
            if (t / x**order).has(x):
                return f_truncated(count, t, v)._eval_nseries(x, n, logx, cdir) + Order(x**n, x)
            terms = (a_hat(k, v) / factorial(k) * t**k for k in range(count))
            return Add(*terms, Order(x**n, x))
        try:
            return super()._eval_nseries(x, n, logx, cdir)
        except PoleError:
            if (power := self._near(x, cdir or 1)) is None:
                raise
            return power._eval_nseries(x, n, logx, cdir)

    def _eval_as_leading_term(self, x: Expr, logx: Expr | None, cdir: int) -> Expr:
        t, v = self._limits(x, cdir)
        if is_finite(t) and is_finite(v) and self._is_regular((t, v), x):
            return self._held(t, v)
        if (power := self._near(x, cdir or 1)) is None:
            raise self._no_expansion(x)
        return power.as_leading_term(x, logx=logx, cdir=cdir)

    def _limits(self, x: Expr, cdir: int) -> list[Expr]:
        return [part.limit(x, 0, "-" if cdir == -1 else "+") for part in self.args]

    def _is_continuous(self, x: Expr, cdir: int) -> bool:
        # It is, with infinity as a value. But sympy takes an unevaluated f for finite and not 0.
        return not f(*self._limits(x, cdir)).has(f)

    def _at_infinity(self, x: Expr) -> Expr | None:
        inverted = f(*(part.subs(x, 1 / x) for part in self.args), evaluate=False)
        return None if inverted._near(x, 1) is None else _power(*self.args)

    def _eval_rewrite_as_Piecewise(self, t: Expr, v: Expr, **hints: object) -> Expr:
        finite = (v < 0) | (v * t < 1)
        return Piecewise((exp(t), Eq(v, 0)), (_power(t, v), finite), (S.Infinity, True))

    def _on_arrays(self, field: ArrayField) -> FloatBalls:
        return _where_finite(field, _power(*self.args), *self.args)

    def _derivative_on_arrays(self, field: ArrayField, orders: Orders) -> FloatBalls:
        t, v = self.args
        return _where_finite(field, _power(t, v) * _over_f(_quotient(orders, v), 1 - v * t), t, v)

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        return applied(printer, "f", [[x] for x in self.args], exp)


def _partial_sums(field: Field | BallField, t: Expr, v: Expr) -> Iterator[Scalar]:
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
    def eval(cls, D: Expr, t: Expr, v: Expr) -> Expr | None:  # pyright: ignore
        return f(t, v) if D is S.Infinity else super().eval(D, t, v)

    @classmethod
    def _ball(cls, field: Field | BallField, *args: Any) -> Scalar:
        D, t, v = args
        return next(islice(_partial_sums(field, t, v), D.p, None))

    @classmethod
    def _expanded(cls, *args: Any) -> Expr:
        D, t, v = args
        field = Field([t, v])
        size = extrapolate(_partial_sums(field, t, v))
        require_memory(lambda order: 8 * size(order), D.p, "order")
        return field.express(cls._ball(field, *args))

    def _never_vanishes(self) -> bool:
        D, t, v = self.args
        rising = bool(t.is_nonnegative and v.is_nonnegative)
        return is_natural(D) and (rising or is_general(t, D, v))

    def _is_one(self) -> bool:
        return is_natural(self.degree) and self.args[1] == 0

    def _eval_as_leading_term(self, x: Expr, logx: Expr | None, cdir: int) -> Expr:
        D, t, v = self.args
        converges = not (t.has(x) or v.has(x)) and is_positive(1 - abs(v * t))
        if converges and D.limit(x, 0, "-" if cdir == -1 else "+") is S.Infinity:
            return f(t, v)
        return super()._eval_as_leading_term(x, logx, cdir)

    def _eval_rewrite_as_Sum(self, D: Expr, t: Expr, v: Expr, **hints: object) -> Expr:
        k = Dummy("k", integer=True)
        return cast(Expr, Sum(a_hat(k, v) * t**k / factorial(k), (k, 0, D)))

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        D, t, v = self.args
        return applied(printer, rf"f^{{\leq {printer._print(D)}}}", [[t], [v]], exp)
