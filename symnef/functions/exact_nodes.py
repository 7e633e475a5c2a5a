"""What symnef's sympy functions share: exact arguments, degrees, and values that do not cancel."""

from collections.abc import Mapping, Sequence
from math import isinf
from numbers import Real
from typing import Any, ClassVar

from sympy import (
    Basic,
    Expr,
    Float,
    Function,
    Integer,
    Rational,
    Sum,
    Symbol,
    Tuple,
    binomial,
    expand_func,
    sympify,
)

from symnef.exact.ball_fields import strict_float
from symnef.exact.inputs import exact
from symnef.exact.operands import substituted
from symnef.functions.array_fields import ArrayField
from symnef.functions.expansions import Expandable
from symnef.functions.float_balls import FloatBalls
from symnef.functions.numeric import Numeric
from symnef.functions.slots import Orders, differentiated
from symnef.runtime.errors import SymnefError
from symnef.runtime.limits import whole_number

# `subs` multiplies out up to this degree, if the powers of the numbers in it stay below this size.
_SHORT_DEGREE = 3
_SHORT_POWER = 10**6


def argument(value: object) -> Expr:
    """`value` with its floats made exact. Unlike `exact`, it lets infinity pass, as limits need."""
    if isinstance(value, Expr) and value.is_commutative and not value.has(Float):
        return value
    return sympify(value) if isinstance(value, float) and isinf(value) else exact(value)


def _is_scalar(value: object) -> bool:
    return isinstance(value, Real) or (isinstance(value, Expr) and bool(value.is_commutative))


def index(value: Basic, name: str = "the degree") -> int | None:
    """An integer as an int, or None while it is symbolic; anything else is refused."""
    if isinstance(value, Integer):
        return value.p if value.p < 0 else whole_number(value.p, name)
    if value.is_integer is False and not value.is_infinite:
        raise SymnefError(f"{name} must be a whole number, but is {value}")
    return None


def done_arguments(node: Basic, hints: Mapping[str, object]) -> Sequence[Any]:
    """The arguments that the node's `doit` goes on with."""
    return [x.doit(**hints) for x in node.args] if hints.get("deep", True) else node.args


def would_cancel(degree: int, numbers: Sequence[Expr]) -> bool:
    """Whether a float that meets the expanded polynomial later could lose many of its digits."""
    if degree <= 1 or all(x.is_Rational for x in numbers):
        return False
    height = max((max(abs(x.p), x.q) for x in Tuple(*numbers).atoms(Rational)), default=1)
    return degree > _SHORT_DEGREE or height**degree > _SHORT_POWER


class ExactNode(Numeric):
    """A mixin for a node in which a float is the decimal that it prints as."""

    def _indices(self) -> set[Basic]:
        """The symbols whose values make this node multiply out."""
        return set()

    def subs(self: Any, *given: Any, **options: Any) -> Any:
        """As in sympy, but numbers go in exactly, and into the degree last."""
        pairs = [given] if len(given) == 2 else given[0]
        unordered = isinstance(pairs, Mapping | set)
        pairs = pairs.items() if isinstance(pairs, Mapping) else pairs
        pairs = [(old, argument(x) if _is_scalar(x) else x) for old, x in pairs]
        if all(isinstance(old, Symbol) and isinstance(x, Expr) and x.is_number for old, x in pairs):
            indices, unordered = self._indices(), False
            pairs.sort(key=lambda pair: pair[0] in indices)
        return Basic.subs(self, dict(pairs) if unordered else pairs, **options)

    def _evaluated_float(self: Any, bits: int) -> Expr | None:
        """The float of a node that was built with `evaluate=False`; None if it does not change."""
        value = self.func(*self.args)
        return None if value == self else strict_float(value, bits)


class ExactFunction(ExactNode, Expandable, Function):
    """A sympy function of exact arguments."""

    args: tuple[Any, ...]  # pyright: ignore[reportIncompatibleMethodOverride]
    leading_objects: ClassVar[int] = 0
    """How many of the first arguments are not expressions."""
    is_shown_as_formula: ClassVar[bool] = False
    """Whether the node, and each derivative, prints and simplifies as what `doit` gives."""
    named: ClassVar[dict[str, type["ExactFunction"]]] = {}

    def __init_subclass__(cls, **options: object) -> None:
        super().__init_subclass__(**options)
        cls.named[cls.__name__] = cls

    def __new__(cls, *args: Any, **options: object) -> Any:
        kept, rest = args[: cls.leading_objects], args[cls.leading_objects :]
        return super().__new__(cls, *kept, *map(argument, rest), **options)

    def _eval_evalf(self, prec: int) -> Expr | None:
        return self._evaluated_float(prec)

    @classmethod
    def _numbers(cls, *args: Any) -> tuple[Expr, ...]:
        """The expressions that the value is computed from."""
        return args

    @classmethod
    def _degree(cls, *args: Any) -> Basic | None:
        """The degree among these arguments, or None if the function has none."""
        return None

    def _indices(self) -> set[Basic]:
        degree = self._degree(*self.args)
        return set() if degree is None else degree.free_symbols

    def _array_symbols(self) -> set[Basic]:
        # Building a family checks its parameters, so each of their values builds one.
        objects = Tuple(*self.args[: self.leading_objects])
        nested = Tuple(*self.args).atoms(ExactFunction)
        inner = (x.free_symbols - x._array_symbols() for x in nested)
        return self.free_symbols.difference(self._indices(), objects.free_symbols, *inner)

    def _derivative_on_arrays(self, field: ArrayField, orders: Orders) -> FloatBalls:
        """The values of a derivative that cannot be written out while it has symbols."""
        return field.unknown

    @classmethod
    def _partial(cls, orders: Orders, args: Any, *, insist: bool) -> Expr | None:
        """A derivative at `args`, so often in each slot, or None if it should stay unevaluated.

        `doit` insists, and gets any formula that is known.
        """
        given = cls._degree(*args)
        degree = None if given is None else index(given)
        if degree is None or (not insist and would_cancel(degree, cls._numbers(*args))):
            return None
        return differentiated(cls, orders, args)


def multiplied_out(expression: Expr, y: Expr) -> Expr:
    """The expression with its finite sums and its polynomials of known degree in y evaluated."""

    def is_held(x: Expr) -> bool:
        if isinstance(x, Sum):
            known = all((high - low).is_Integer for _, low, high in x.limits)  # pyright: ignore
        elif isinstance(x, binomial):
            known = x.args[1].is_Integer
        elif isinstance(x, ExactFunction):
            known = isinstance(x._degree(*x.args), Integer)
        else:
            return False
        return known and y in x.free_symbols

    def value(x: Expr) -> Expr:
        # This runs while a node is built, so an expectation inside must not start a search.
        return expand_func(x, deep=False) if isinstance(x, binomial) else x.doit(closed_forms=False)

    held = {x: value(x) for x in expression.atoms(Sum, binomial, ExactFunction) if is_held(x)}
    found = substituted(expression, held)
    return found if found == expression else multiplied_out(found, y)
