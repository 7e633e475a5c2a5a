"""Formulas by cases, whose derivatives, limits and series respect the conditions.

sympy's own `Piecewise` differentiates the value at a special point as a constant, and takes the
last case for the limit of all.
"""

from collections.abc import Callable, Iterator
from functools import wraps
from importlib import import_module
from typing import Any, cast

import sympy
from sympy import Add, And, Basic, Dummy, Eq, Expr, Mul, Ne, Not, Or, PoleError, S, Symbol
from sympy.core.relational import Relational
from sympy.functions.elementary.piecewise import piecewise_fold, piecewise_simplify
from sympy.logic.boolalg import Boolean

# Values with their conditions, of which the first that holds counts.
Cases = list[tuple[Expr, Boolean]]

_STEPS = sympy.floor, sympy.ceiling, sympy.frac, sympy.Mod, sympy.sign, sympy.Piecewise
_OPEN = Add, Mul, sympy.Pow, sympy.Function, sympy.Max, sympy.Min
_POWERS = sympy.Pow, sympy.rf, sympy.ff, sympy.binomial
_NO_NUMBERS = S.Infinity, S.NegativeInfinity, S.ComplexInfinity, S.NaN
# The two sides of a condition are compared up to this power.
_MAX_CONTACT = 5


class Piecewise(sympy.Piecewise):
    """It keeps sympy's name, by which the printers know it.

    >>> from sympy import limit
    >>> from sympy.abc import n, x
    >>> slope = Piecewise((n, Eq(x, 1)), ((x**n - 1) / (x - 1), True)).diff(x)
    >>> slope.subs(x, 1), limit(slope.subs(n, 4), x, 1)
    (nan, 6)
    """

    args: tuple[Any, ...]  # pyright: ignore[reportIncompatibleMethodOverride]

    def _eval_derivative(self, x: Expr) -> Any:
        """An infinite value, or one at a single point, says nothing of the slope: that is `nan`."""
        pieces = []
        for value, holds in self.args:
            points: Any = (Eq(*y.args) for y in holds.atoms(Eq, Ne) if x in y.free_symbols)
            pieces += [(S.NaN, Or(*points)), (S.NaN if _is_void(value) else value.diff(x), holds)]
        return self.func(*defined) if (defined := _defined(pieces)) else S.NaN

    def _eval_as_leading_term(self, x: Symbol, logx: Expr | None, cdir: int) -> Any:
        return _leading_term(self, x, logx, cdir) if x in self.free_symbols else self

    def _eval_is_meromorphic(self, x: Symbol, a: Expr) -> Any:
        return None

    def _eval_integral(self, x: Symbol, _first: bool = True, **kwargs: object) -> Any:
        return with_own_cases(cast(Expr, super()._eval_integral(x, _first, **kwargs)))

    def _eval_interval(self, sym: Symbol, a: Expr, b: Expr, _first: bool = True) -> Any:
        found = super()._eval_interval(sym, a, b, _first)
        return with_own_cases(found) if isinstance(found, Expr) else found

    def _eval_simplify(self, **kwargs: object) -> Any:
        if self.has(sympy.hyper):  # sympy takes a lower parameter below 0 for a pole
            return self
        return with_own_cases(super()._eval_simplify(**kwargs))


def _is_void(value: Basic) -> bool:
    """Whether it is `nan`, or has an infinite factor or addend. An infinite bound is none."""
    return any(map(_is_void, value.args)) if isinstance(value, Add | Mul) else value in _NO_NUMBERS


def _defined(cases: Cases) -> Cases:
    """The same, with `nan` left to where no case holds. sympy cannot print a sum that has one."""
    found, elsewhere = [], S.true
    for value, holds in cases:
        if value is S.NaN:
            elsewhere = And(elsewhere, Not(holds))
        else:
            found.append((value, And(holds, elsewhere)))
    return found


def with_own_cases(expression: Expr) -> Expr:
    """The same, with this module's `Piecewise` for each of sympy's."""
    found = expression.replace(lambda x: type(x) is sympy.Piecewise, lambda x: Piecewise(*x.args))
    return cast(Expr, found)


def _keeping_class(rebuild: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(rebuild)
    def kept(expr: Any, *args: object, **options: object) -> Any:
        found = rebuild(expr, *args, **options)
        is_ours = isinstance(expr, Expr) and isinstance(found, Expr) and expr.has(Piecewise)
        return with_own_cases(found) if is_ours else found

    return kept


def moves_by_cases(expression: Basic, x: Basic) -> bool:
    """Whether it is for `cases_near` to split, or to refuse."""
    return expression.has(Piecewise) and x in expression.free_symbols


def _formulas(node: Basic) -> Iterator[Piecewise]:
    """The outermost formulas by cases, under no binder."""
    if isinstance(node, Piecewise):
        yield node
    elif isinstance(node, _OPEN):
        for part in node.args:
            yield from _formulas(part)


def _put(node: Any, old: Piecewise, new: Expr) -> Expr:
    """The node with one case of a formula, under no binder."""
    if node == old or not isinstance(node, _OPEN) or not node.has(old):
        return new if node == old else node
    return cast(Expr, node.func(*(_put(part, old, new) for part in node.args)))


def cases_near(expression: Expr, x: Basic, approach: Callable[[Expr], Expr]) -> Cases:
    """Its cases where x is `approach` of a small positive number. No condition has x.

    The last condition always holds.

    Raises `PoleError` if they are not found, if none has a value, or if an exponent decides.
    """
    point = approach(h := Dummy(positive=True))
    cases = _split(expression, x, point, h, {})
    for power in (power for value, _ in cases for power in value.atoms(*_POWERS)):
        base, exponent = cast(tuple[Any, Any], power.args)
        is_open = exponent.free_symbols - {x} and x in base.free_symbols
        if is_open and ((end := base.subs(x, point).cancel().subs(h, 0)) == 0 or _is_void(end)):
            raise PoleError(f"give the exponent of {power} a value")  # sympy would guess its sign
    if all(value is S.NaN for value, _ in cases):
        raise PoleError(f"{expression} has no value there")
    return cases


def _split(expression: Expr, x: Basic, point: Expr, h: Symbol, known: dict[Basic, Basic]) -> Cases:
    """`known` has the conditions that the cases taken so far decide, so that none splits twice."""
    if (node := next(_formulas(expression), None)) is None:
        if expression.has(Piecewise):  # sympy would fold it out, bound symbol and all
            raise PoleError(f"evaluate what holds the cases in {expression} first, with doit()")
        return [(expression, S.true)]
    found: Cases = []
    for value, given in node.args:
        try:
            holds = given.xreplace(known).subs(x, point)
        except TypeError:
            raise PoleError(f"the cases of {node} are for real values") from None
        tests = (test for test in holds.atoms(Relational) if h in test.free_symbols)
        holds = holds.xreplace({test: _eventually(test, h) for test in tests})
        if holds is not S.false:
            inner = _split(_put(expression, node, value), x, point, h, known | {given: S.true})
            found += [(each, And(holds, also)) for each, also in inner]
        if holds is S.true:
            return found
        known = known | {given: S.false}
    return [*found, (S.NaN, S.true)]


def _eventually(test: Any, h: Symbol) -> Basic:
    """Whether it holds for all small h > 0."""
    top, bottom = (gap := test.lhs - test.rhs).as_numer_denom()
    if not gap.has(*_STEPS):
        polynomials = [x.as_poly(h) if x.is_polynomial(h) else None for x in (top, bottom)]
        pairs = zip((top, bottom), polynomials, strict=True)
        first = Mul(*(x.subs(h, 0) if whole is None else whole.EC() for x, whole in pairs))
        for value in (gap.subs(h, 0), first):
            if value.is_positive or value.is_negative:
                return test.func(S.One if value.is_positive else S.NegativeOne, 0)
        has_few_zeros = polynomials[0] and any(c.is_nonzero for c in polynomials[0].coeffs())
        if isinstance(test, Eq | Ne) and has_few_zeros:
            return test.func(S.One, 0)
        if (
            gap.free_symbols == {h}
            and (c := _first_coefficient(gap, h)).is_comparable
            and c.is_nonzero
        ):
            return test.func(c, 0)
    raise PoleError("it is not shown which case holds there")


def _first_coefficient(gap: Any, h: Symbol) -> Any:
    """Of its series at 0+, or 0 if that does not start with a low power."""
    try:
        return gap.series(h, 0, _MAX_CONTACT).removeO().leadterm(h)[0]
    except (PoleError, ValueError, NotImplementedError):
        return S.Zero


def _leading_term(expression: Expr, x: Symbol, logx: Expr | None, cdir: int) -> Expr:
    """The lowest power in any case, which `O` needs. It is `nan` in a case that starts later."""
    cases = cases_near(expression, x, lambda h: -h if cdir == -1 else h)
    leads: list[Any] = [value.as_leading_term(x, logx=logx, cdir=cdir) for value, _ in cases]
    if len(leads) == 1:
        return leads[0]
    terms = [lead.as_coeff_exponent(x) for lead in leads]
    if any(x in c.free_symbols or not n.is_comparable for c, n in terms):
        raise PoleError(f"the leading term of {expression} depends on its case")
    lowest = min((n for c, n in terms if c != 0 and not _is_void(c)), default=0)
    values: Any = (c if c == 0 or n == lowest else S.NaN for c, n in terms)
    kept = _defined([(value, holds) for value, (_, holds) in zip(values, cases, strict=True)])
    return x**lowest * Piecewise(*kept) if kept else S.NaN


def limit_by_cases(limit: Any, approach: Callable[[Expr], Expr], **hints: object) -> Expr:
    """The value of a one-sided `Limit`, or the `Limit` itself."""
    expression, x, *where = limit.args
    if hints.get("deep", True):
        return limit.func(expression.doit(**hints), x, *where).doit(**hints | {"deep": False})
    try:
        cases = cases_near(expression, x, approach)
        limits = _defined([(limit.func(v, x, *where).doit(**hints), holds) for v, holds in cases])
        if not limits:
            return limit
        node = next(_formulas(expression))
        is_alike = [holds for _, holds in limits] == [holds for _, holds in node.args]
        return (node.func if is_alike else Piecewise)(*limits)
    except (PoleError, NotImplementedError, RecursionError):
        return limit


def series_by_cases(expression: Expr, x: Symbol, expand: Callable[[Expr], Expr]) -> Expr:
    """The series at 0+, with the cases in its coefficients."""
    cases = cases_near(expression, x, lambda h: h)
    if len(cases) == 1:
        return expand(cases[0][0])
    finite = _defined([(S.NaN if _is_void(value) else value, holds) for value, holds in cases])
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


_of_plain_sum = Add._eval_as_leading_term


def _of_sum(self: Add, x: Symbol, logx: Expr | None, cdir: int) -> Any:
    """sympy would fold the sum into its own class, and take the last case."""
    return (_leading_term if moves_by_cases(self, x) else _of_plain_sum)(self, x, logx, cdir)


Add._eval_as_leading_term = _of_sum

# Each of these modules of sympy folds a formula into one of sympy's own class.
for _name in ("concrete.expr_with_limits", "integrals.integrals", "simplify.simplify"):
    _module: Any = import_module(f"sympy.{_name}")
    _module.piecewise_fold = _keeping_class(piecewise_fold)
    if hasattr(_module, "piecewise_simplify"):
        _module.piecewise_simplify = _keeping_class(piecewise_simplify)
