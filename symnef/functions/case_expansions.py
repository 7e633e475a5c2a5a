"""Limits, series and orders of what holds a formula by cases, taken case by case."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import wraps
from itertools import islice
from typing import Any, cast

import sympy
from sympy import Add, And, Basic, Dummy, Eq, Expr, Mul, Ne, Order, PoleError, S, Symbol, ordered
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.core.relational import Relational
from sympy.functions.special.hyper import TupleArg
from sympy.logic.boolalg import Boolean

from symnef.functions.cases import Cases, Piecewise, is_void, without_nan
from symnef.functions.expansions import is_finite

# A value near a point, from a small positive number.
Approach = Callable[[Expr], Expr]

_STEPS = (
    sympy.floor,
    sympy.ceiling,
    sympy.frac,
    sympy.Mod,
    sympy.sign,
    sympy.Heaviside,
    sympy.Piecewise,
)
_OPEN = Add, Mul, sympy.Pow, sympy.Function, sympy.Max, sympy.Min, TupleArg
_POWERS = sympy.Pow, sympy.rf, sympy.ff, sympy.binomial
# The two sides of a condition are compared up to this power.
_MAX_CONTACT = 5
_MAX_CASES = 64


def moves_by_cases(expression: Basic, x: Basic) -> bool:
    """Whether it is for `cases_near` to split, or to refuse."""
    return expression.has(Piecewise) and x in expression.free_symbols


def approaching(point: Expr, side: int = 1) -> Approach:
    """From above if the side is positive; an infinite point has one side."""
    return lambda h: sympy.sign(point) / h if point.is_infinite else point + side * h


def _formulas(node: Basic, kinds: type | tuple[type, ...] = Piecewise) -> Iterator[Any]:
    """The outermost nodes of these kinds that have cases, under no binder."""
    if isinstance(node, kinds) and node.has(Piecewise):
        yield node
    elif isinstance(node, _OPEN):
        for part in node.args:
            yield from _formulas(part, kinds)


def _put(node: Any, old: Expr, new: Expr) -> Expr:
    """The node with one case of a formula, under no binder."""
    if node == old or not isinstance(node, _OPEN) or not node.has(old):
        return new if node == old else cast(Expr, node)
    return cast(Expr, node.func(*(_put(part, old, new) for part in node.args)))


def _with_symbols(expression: Expr, *moving: Basic) -> tuple[Expr, dict[Expr, Expr]]:
    """With a symbol for each finite, fixed formula in which it is a polynomial; the way back.

    What holds for a generic coefficient then holds in every case, so these need no split.
    """
    back: dict[Expr, Expr] = {}
    for node in dict.fromkeys(_formulas(expression, (Piecewise, ExprWithLimits))):
        is_total = all(part.args[-1].cond is S.true for part in node.atoms(Piecewise))
        if is_total and node.free_symbols.isdisjoint(moving) and is_finite(node):
            plainer = _put(expression, node, symbol := Dummy())
            if plainer.is_polynomial(symbol):
                expression, back[symbol] = plainer, node
    return expression, back


def cases_near(expression: Expr, x: Basic, approach: Approach) -> Cases:
    """Its cases where x is `approach` of a small positive number. No condition has x.

    The last condition always holds.

    Raises `PoleError` if they are not found, if none has a value, or if an exponent decides.
    """
    point = approach(h := Dummy(positive=True))
    if len(cases := [*islice(_split(expression, x, point, h, {}), _MAX_CASES + 1)]) > _MAX_CASES:
        raise PoleError(f"there are over {_MAX_CASES} cases; give their symbols values")
    for power in (power for value, _ in cases for power in value.atoms(*_POWERS)):
        base, exponent = cast(tuple[Any, Any], power.args)
        is_open = exponent.free_symbols - {x} and x in base.free_symbols
        if is_open and ((end := base.subs(x, point).cancel().subs(h, 0)) == 0 or is_void(end)):
            raise PoleError(f"give the exponent of {power} a value")  # sympy would guess its sign
    if all(value is S.NaN for value, _ in cases):
        raise PoleError(f"{expression} has no value there")
    return cases


def _split(
    expression: Expr, x: Basic, point: Expr, h: Symbol, known: dict[Basic, Basic]
) -> Iterator[tuple[Expr, Boolean]]:
    """`known` has the conditions that the cases taken so far decide, so that none splits twice."""
    if (node := next(_formulas(expression), None)) is None:
        if expression.has(Piecewise):  # sympy would fold it out, bound symbol and all
            raise PoleError(f"the cases inside {expression} need doit(), or values, first")
        yield expression, S.true
        return
    for value, given in node.args:
        try:
            holds = given.xreplace(known).subs(x, point)
        except TypeError:
            raise PoleError(f"the cases of {node} are for real values") from None
        tests = (test for test in holds.atoms(Relational) if h in test.free_symbols)
        holds = holds.xreplace({test: _eventually(test, h) for test in tests})
        if holds is not S.false:
            inner = _split(_put(expression, node, value), x, point, h, known | {given: S.true})
            yield from ((each, And(holds, also)) for each, also in inner)
        if holds is S.true:
            return
        known = known | {given: S.false}
    yield S.NaN, S.true


def _eventually(test: Any, h: Symbol) -> Basic:
    """Whether it holds for all small h > 0."""
    top, bottom = (gap := test.lhs - test.rhs).as_numer_denom()
    if not gap.has(*_STEPS):
        for parts in ((top, bottom), (gap,)):
            first = Mul(*(_first_coefficient(part, h) for part in parts))
            if first.is_positive or first.is_negative:
                return test.func(S.One if first.is_positive else S.NegativeOne, 0)
        coefficients = top.as_poly(h).coeffs() if top.is_polynomial(h) else []
        if isinstance(test, Eq | Ne) and any(c.is_nonzero for c in coefficients):
            return test.func(S.One, 0)
    raise PoleError("it is not shown which case holds there")


def _first_coefficient(part: Any, h: Symbol) -> Any:
    """Of its series at 0+, or 0 if that is not found."""
    if part.is_polynomial(h):
        return part.as_poly(h).EC()
    inner = (x for x in sympy.preorder_traversal(part) if isinstance(x, Expr) and x.has(h))
    if not any(is_void(x.subs(h, 0)) for x in inner) and (value := part.subs(h, 0)) != 0:
        return value
    with suppress(PoleError, ValueError, NotImplementedError):
        if part.free_symbols == {h}:
            first = part.series(h, 0, _MAX_CONTACT).removeO().leadterm(h)[0]
            return first if first.is_comparable else S.Zero
    return S.Zero


def _leading_term(expression: Expr, x: Symbol, logx: Expr | None, cdir: int) -> Expr:
    if x not in expression.free_symbols:
        return expression
    (value, _), *others = cases_near(expression, x, approaching(S.Zero, -1 if cdir == -1 else 1))
    if others:
        raise PoleError(f"the leading term of {expression} depends on its case")
    return value.as_leading_term(x, logx=logx, cdir=cdir)


def limit_by_cases(limit: Any, approach: Approach, **hints: object) -> Expr:
    """The value of a one-sided `Limit`, or the `Limit` itself."""
    expression, x, *where = limit.args
    if hints.get("deep", True):
        done = limit.func(*(part.doit(**hints) for part in limit.args))
        return done.doit(**hints | {"deep": False})
    plainer, back = _with_symbols(expression, x)
    if back:
        with suppress(PoleError, NotImplementedError, RecursionError):
            generic = limit.func(plainer, x, *where).doit(**hints)
            if is_finite(generic) and not generic.has(sympy.Limit, sympy.AccumBounds):
                return generic.xreplace(back)
    with suppress(PoleError, NotImplementedError, RecursionError):
        cases = cases_near(expression, x, approach)
        limits = without_nan(
            [(limit.func(v, x, *where).doit(**hints), holds) for v, holds in cases]
        )
        node = next(_formulas(expression))
        is_alike = [holds for _, holds in limits] == [holds for _, holds in node.args]
        return (node.func if is_alike else Piecewise)(*limits) if limits else limit
    return limit


def series_by_cases(expression: Expr, x: Symbol, expand: Callable[[Expr], Any]) -> Any:
    """The series at 0+, with the cases in its coefficients."""
    plainer, back = _with_symbols(expression, x)
    if back:
        found = expand(plainer)
        is_lazy = not isinstance(found, Expr)
        return (term.xreplace(back) for term in found) if is_lazy else found.xreplace(back)
    cases = cases_near(expression, x, approaching(S.Zero))
    if len(cases) == 1:
        return expand(cases[0][0])
    finite = without_nan([(S.NaN if is_void(value) else value, holds) for value, holds in cases])
    expanded, conditions = [expand(value) for value, _ in finite], [holds for _, holds in finite]
    if not finite or not all(isinstance(each, Expr) for each in expanded):
        raise PoleError("a series by cases needs finite values, and an order")
    columns: dict[Expr, list[Expr]] = {S.One: [S.Zero] * len(finite)}
    for n, each in enumerate(expanded):
        for addend in Add.make_args(each.removeO()):
            c, power = cast(tuple[Expr, Expr], addend.as_independent(x, as_Add=False))
            columns.setdefault(power, [S.Zero] * len(finite))[n] += c
    terms = (power * Piecewise(*zip(cs, conditions, strict=True)) for power, cs in columns.items())
    return Add(*terms, *filter(None, (each.getO() for each in expanded)))


def require_cases_near(expression: Expr, x: Symbol, point: Expr) -> None:
    """Raises `PoleError` where `series_by_cases` would for want of them."""
    if moves_by_cases(plainer := _with_symbols(expression, x)[0], x):
        cases_near(plainer, x, approaching(point))


_sympy_sum_lead = Add._eval_as_leading_term
_sympy_order, _sympy_contains = Order.__new__, Order.contains


def _sum_lead(self: Add, x: Symbol, logx: Expr | None, cdir: int) -> Any:
    """sympy would fold the sum into its own class, and take the last case."""
    return (_leading_term if moves_by_cases(self, x) else _sympy_sum_lead)(self, x, logx, cdir)


@wraps(_sympy_order)
def _order(cls: Any, expr: Any, *args: object, **options: object) -> Any:
    """The largest order of any case, on either side. Raises `PoleError` if none is found."""
    if not (isinstance(expr, Expr) and expr.has(Piecewise)):
        return _sympy_order(cls, expr, *args, **options)
    places = _sympy_order(cls, S.One, *(args or ordered(expr.free_symbols))).args[1:]
    if not (moving := [(x, point) for x, point in places if x in expr.free_symbols]):
        return cls(S.One, *places)
    plainer, back = _with_symbols(expr, *(x for x, _ in moving))
    if back and not (generic := cls(plainer, *places)).has(*back):
        return generic
    (x, point), *others = moving
    if not others:
        sides = (1,) if point.is_infinite else (1, -1)
        cases = (case for side in sides for case in cases_near(expr, x, approaching(point, side)))
        values = dict.fromkeys(value for value, _ in cases if value is not S.NaN)
        with suppress(NotImplementedError):
            found = Add(*(cls(v, *places) for v in values)) or cls(S.Zero, *places)
            if found.is_Order and (len(values) == 1 or found.free_symbols <= {*dict(places)}):
                return found
    raise PoleError(f"the order of {expr} depends on its case")


@wraps(_sympy_contains)
def _contains(self: Order, expr: Any) -> bool | None:
    """A term whose order is not found stays beside the `O`."""
    try:
        return _sympy_contains(self, expr)
    except (PoleError, NotImplementedError):
        if sympy.sympify(expr).has(Piecewise):
            return None
        raise


Add._eval_as_leading_term, Piecewise._eval_as_leading_term = _sum_lead, cast(Any, _leading_term)
Order.__new__, Order.contains = cast(Any, staticmethod(_order)), cast(Any, _contains)
