"""A sequence of polynomials as a sympy function of the degree."""

from typing import Any, cast

from sympy import Basic, Dummy, Expr, S

from symnef.exact.ball_fields import BallField, strict_float, to_float
from symnef.exact.fields import Field
from symnef.exact.polynomials import Scalar
from symnef.functions.array_fields import ArrayField
from symnef.functions.derivatives import Differentiable
from symnef.functions.exact_nodes import argument, done_arguments, index, would_cancel
from symnef.functions.float_balls import FloatBalls

# Above this degree the powers of an irrational number may cancel by more than evalf makes up for.
HELD_DEGREE = 50


class IndexedPolynomial(Differentiable):
    """A sequence of polynomials: 0 at a negative degree, and unevaluated at a symbolic one.

    The degree is the first expression. An irrational value of high degree waits for `doit`, so
    that `evalf` can enclose it, and so does all but a short polynomial that comes from `subs`.
    """

    @classmethod
    def _expanded(cls, *args: Any) -> Expr:
        """The value as an expression, for a degree that is a whole number."""
        raise NotImplementedError

    @classmethod
    def _ball(cls, field: Field | BallField, *args: Any) -> Scalar:
        """The same over a `BallField`."""
        raise NotImplementedError

    @classmethod
    def _degree(cls, *args: Any) -> Expr:
        return args[cls.leading_objects]

    @classmethod
    def _require_defined(cls, *args: Any) -> None:
        """Refuse arguments at which the polynomial is known not to exist."""

    @classmethod
    def eval(cls, *args: Any) -> Any:
        if cls._degree(*args).is_infinite:
            return S.NaN
        cls._require_defined(*args)
        degree = index(cls._degree(*args))
        if degree is None or degree < 0:
            return None if degree is None else S.Zero
        numbers = cls._numbers(*args)
        irrational = all(x.is_number for x in numbers) and not all(x.is_Rational for x in numbers)
        return None if irrational and degree > HELD_DEGREE else cls._expanded(*args)

    @property
    def degree(self) -> Expr:
        return self.args[self.leading_objects]

    @property
    def is_number(self) -> bool:  # pyright: ignore[reportIncompatibleVariableOverride]
        return all(x.is_number for x in self._numbers(*self.args))

    def _eval_subs(self, old: Basic, new: Basic) -> object:
        args: Any = tuple(x._subs(old, new) for x in self.args)
        args = *args[: self.leading_objects], *map(argument, args[self.leading_objects :])
        degree = index(self._degree(*args))
        # A float may be the next thing to be put in.
        if args != self.args and degree and would_cancel(degree, self._numbers(*args)):
            self._require_defined(*args)
            return self.func(*args, evaluate=False)
        return super()._eval_subs(old, new)

    def _eval_expand_multinomial(self, **hints: object) -> Expr:
        return self.doit(deep=False)

    def doit(self, **hints: object) -> Expr:
        value = self.func(*done_arguments(self, hints))
        held = isinstance(value, type(self)) and value.degree.is_Integer
        return self._expanded(*value.args) if held else value

    def _eval_evalf(self, prec: int) -> Expr | None:
        if not (self.is_number and self.degree.is_Integer and self.degree >= 0):
            return self._evaluated_float(prec)
        real = all(x.is_extended_real for x in self._numbers(*self.args))
        value = to_float(lambda field: self._ball(field, *self.args), prec, real=real)
        if value is None and (found := self.doit()).is_Rational:  # no ball shows that it is 0
            return strict_float(found, prec)
        return value

    def _on_arrays(self, field: ArrayField) -> FloatBalls:
        if not (self.degree.is_Integer and self.degree >= 0):
            return field.unknown
        numbers = self._numbers(*self.args)
        if len(self.free_symbols) == 1 and all(x.is_polynomial() for x in numbers):
            return field.convert(self.doit(deep=False))
        if len(moving := {x for x in self.args if x.free_symbols}) == 1:
            u = Dummy("u")
            outer = self.func(*(u if x in moving else x for x in self.args))
            return field.composed(outer, u, *moving)
        return self._ball(cast(Field, field), *self.args)

    def _written_out(self) -> Expr | None:
        return self.doit(deep=False) if self.degree.is_Integer else None
