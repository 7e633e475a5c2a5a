"""What symnef's sympy functions share: exact arguments, degrees, and values that do not cancel."""

from collections.abc import Callable, Iterator, Mapping
from math import isinf
from numbers import Real
from typing import Any, ClassVar

from sympy import (
    Add,
    Basic,
    Dummy,
    Expr,
    Float,
    Function,
    Integer,
    Order,
    Rational,
    S,
    Sum,
    Symbol,
    Tuple,
    binomial,
    expand_func,
    factorial,
    sympify,
)
from sympy.printing.pretty.stringpict import prettyForm

from symnef.exact.ball_fields import strict_float, to_float
from symnef.exact.inputs import exact
from symnef.functions.expansions import Expandable
from symnef.functions.numeric import Numeric
from symnef.runtime.errors import SymnefError
from symnef.runtime.limits import whole_number

# Above this degree the powers of an irrational number may cancel by more than evalf makes up for.
HELD_DEGREE = 50
# `subs` multiplies out up to this degree, if the powers of the numbers in it stay below this size.
_SHORT_DEGREE = 3
_SHORT_POWER = 10**6


def argument(value: Any) -> Any:
    """`value` with its floats made exact. Unlike `exact`, it lets infinity pass, as limits need."""
    if isinstance(value, Expr) and value.is_commutative and not value.has(Float):
        return value
    return sympify(value) if isinstance(value, float) and isinf(value) else exact(value)


def _is_scalar(value: Any) -> bool:
    return isinstance(value, Real) or (isinstance(value, Expr) and bool(value.is_commutative))


def index(value: Any, name: str = "the degree") -> int | None:
    """An integer as an int, or None while it is symbolic; anything else is refused."""
    if value.is_Integer:
        return value.p if value.p < 0 else whole_number(value.p, name)
    if value.is_integer is False and not value.is_infinite:
        raise SymnefError(f"{name} must be a whole number, but is {value}")
    return None


def applied(printer: Any, head: str, groups: list[list[Any]], exp: str | None) -> str:
    """LaTeX for head(a, b; c), to the power `exp` if there is one."""
    inside = "; ".join(", ".join(map(printer._print, group)) for group in groups)
    call = rf"{head}\left({inside}\right)"
    return call if exp is None else f"{call}^{{{exp}}}"


def pretty_factor(printer: Any, shown: Any) -> Any:
    """What a node shows of itself in `pprint`, bracketed inside a larger expression."""
    form = printer._print(shown)
    return form if printer._print_level == 1 else prettyForm(*form.parens())


def slots(args: Any) -> list[Any]:
    """The arguments, with a family's parameters in the place of the family."""
    return [slot for x in args for slot in ([x] if isinstance(x, Expr) else slots(x.args))]


def would_cancel(degree: int, numbers: Any) -> bool:
    """Whether a float that meets the expanded polynomial later could lose many of its digits."""
    if degree <= 1 or all(x.is_Rational for x in numbers):
        return False
    height = max((max(abs(x.p), x.q) for x in Tuple(*numbers).atoms(Rational)), default=1)
    return degree > _SHORT_DEGREE or height**degree > _SHORT_POWER


def _filled(args: Any, values: Iterator[Any]) -> list[Any]:
    return [next(values) if isinstance(x, Expr) else x.func(*_filled(x.args, values)) for x in args]


def opened(orders: Any, args: Any) -> tuple[list[Any], list[Any], dict[Any, Any]]:
    """The arguments with a symbol of its own in each moving slot; their orders and values."""
    given, points = slots(args), []
    for slot, (x, n) in enumerate(zip(given, orders, strict=True)):
        others = Tuple(*given[:slot], *given[slot + 1 :])
        points.append(Dummy("xi") if n and (not x.is_Symbol or others.has(x)) else x)
    moved = {point: x for point, x in zip(points, given, strict=True) if point != x}
    counts = [(x, n) for x, n in zip(points, orders, strict=True) if n]
    return _filled(args, iter(points)), counts, moved


def differentiated(formula: Callable[..., Any], orders: Any, args: Any) -> Any:
    """A derivative of `formula` at `args`, so often in each slot; None if it gives None."""
    inner, counts, moved = opened(orders, args)
    value = formula(*inner)
    return None if value is None else value.diff(*counts).subs(moved)


class ExactNode(Numeric):
    """A mixin for a node in which a float is the decimal that it prints as."""

    def _indices(self) -> set[Any]:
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

    def _taylor_series(self: Any, x: Any, n: Any) -> Any:
        terms = (self.diff(x, j).subs(x, 0) * x**j / factorial(j) for j in range(n))
        return Add(*terms) + Order(x**n, x)

    def _evaluated_float(self: Any, bits: int) -> Any:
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
    named: ClassVar[dict[str, Any]] = {}

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.named[cls.__name__] = cls

    def __new__(cls, *args: Any, **options: Any) -> Any:
        kept, rest = args[: cls.leading_objects], args[cls.leading_objects :]
        return super().__new__(cls, *kept, *map(argument, rest), **options)

    def _eval_evalf(self, prec: int) -> Any:
        return self._evaluated_float(prec)

    @classmethod
    def _numbers(cls, *args: Any) -> tuple[Any, ...]:
        """The expressions that the value is computed from."""
        return args

    @classmethod
    def _degree(cls, *args: Any) -> Any:
        """The degree among these arguments, or None if the function has none."""
        return None

    def _indices(self) -> set[Any]:
        degree = self._degree(*self.args)
        return set() if degree is None else degree.free_symbols

    @classmethod
    def _partial(cls, orders: Any, args: Any, *, insist: bool) -> Any:
        """A derivative at `args`, so often in each slot, or None if it should stay unevaluated.

        `doit` insists, and gets any formula that is known.
        """
        degree = index(cls._degree(*args))
        if degree is None or (not insist and would_cancel(degree, cls._numbers(*args))):
            return None
        return differentiated(cls, orders, args)

    def _slots(self) -> list[Any]:
        return slots(self.args)

    def _closed_derivative(self, slot: int) -> Any:
        """The derivative in one of the `slots`, or None if it has no closed form."""
        return None

    def _eval_derivative(self, s: Any) -> Any:
        from symnef.functions.derivatives import first_partial

        total = S.Zero
        for slot, x in enumerate(self._slots()):
            if s in x.free_symbols:
                closed = self._closed_derivative(slot)
                total += x.diff(s) * (first_partial(self, slot) if closed is None else closed)
        return total


class IndexedPolynomial(ExactFunction):
    """A sequence of polynomials: 0 at a negative degree, and unevaluated at a symbolic one.

    The degree is the first expression. An irrational value of high degree waits for `doit`, so
    that `evalf` can enclose it, and so does all but a short polynomial that comes from `subs`.
    """

    @classmethod
    def _expanded(cls, *args: Any) -> Any:
        """The value as an expression, for a degree that is a whole number."""
        raise NotImplementedError

    @classmethod
    def _ball(cls, field: Any, *args: Any) -> Any:
        """The same over a `BallField`."""
        raise NotImplementedError

    @classmethod
    def _degree(cls, *args: Any) -> Any:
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
    def degree(self) -> Any:
        return self.args[self.leading_objects]

    @property
    def is_number(self) -> bool:  # pyright: ignore[reportIncompatibleVariableOverride]
        return all(x.is_number for x in self._numbers(*self.args))

    def _eval_subs(self, old: Any, new: Any) -> Any:
        args: Any = tuple(x._subs(old, new) for x in self.args)
        args = *args[: self.leading_objects], *map(argument, args[self.leading_objects :])
        degree = index(self._degree(*args))
        # A float may be the next thing to be put in.
        if args != self.args and degree and would_cancel(degree, self._numbers(*args)):
            self._require_defined(*args)
            return self.func(*args, evaluate=False)
        return super()._eval_subs(old, new)

    def _eval_expand_multinomial(self, **hints: Any) -> Any:
        return self.doit(deep=False)

    def doit(self, **hints: Any) -> Any:
        args = [x.doit(**hints) for x in self.args] if hints.get("deep", True) else self.args
        value = self.func(*args)
        held = isinstance(value, type(self)) and value.degree.is_Integer
        return self._expanded(*value.args) if held else value

    def _eval_evalf(self, prec: int) -> Any:
        if not (self.is_number and self.degree.is_Integer and self.degree >= 0):
            return self._evaluated_float(prec)
        real = all(x.is_extended_real for x in self._numbers(*self.args))
        value = to_float(lambda field: self._ball(field, *self.args), prec, real=real)
        if value is None and (found := self.doit()).is_Rational:  # no ball shows that it is 0
            return strict_float(found, prec)
        return value

    def _written_out(self) -> Any:
        return self.doit(deep=False) if self.degree.is_Integer else None


def multiplied_out(expression: Any, y: Any) -> Any:
    """The expression with its finite sums and its polynomials of known degree in y evaluated."""

    def is_held(x: Any) -> bool:
        if isinstance(x, Sum):
            known = all((high - low).is_Integer for _, low, high in x.limits)  # pyright: ignore
        elif isinstance(x, binomial):
            known = x.args[1].is_Integer
        elif isinstance(x, ExactFunction):
            known = isinstance(x._degree(*x.args), Integer)
        else:
            return False
        return known and y in x.free_symbols

    def value(x: Any) -> Any:
        return expand_func(x, deep=False) if isinstance(x, binomial) else x.doit()

    held = {x: value(x) for x in expression.atoms(Sum, binomial, ExactFunction) if is_held(x)}
    found = expression.xreplace(held)
    return found if found == expression else multiplied_out(found, y)
