"""`exact_value` and `recurrence`."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from sympy import Expr, S, Symbol

from symnef.checker.contexts import Context, names_of
from symnef.checker.convergence import value_with_limits
from symnef.checker.formulas import closed_form
from symnef.checker.given_options import by_name, declared_by, given_definitions, view_of
from symnef.checker.posing import Posing
from symnef.checker.ranges import described
from symnef.checker.recurrences import proved_recurrence
from symnef.definitions.algebra import Unsupported
from symnef.evaluation.calculator import Unset
from symnef.evaluation.numeric_means import as_expectations
from symnef.evaluation.selection import require_used
from symnef.exact.guards import sympy_contained
from symnef.exact.inputs import exact
from symnef.functions.cases import with_own_cases
from symnef.language.lowering import Lowering
from symnef.language.own_functions import OwnFunctions
from symnef.language.settings import listed
from symnef.language.spelling import as_typed, looks_whole
from symnef.language.statements import Comparison, Statement, Typed
from symnef.language.vocabulary import parse_name
from symnef.runtime.errors import SymnefError, TooLargeError, UndecidedError
from symnef.terms.problems import Problem
from symnef.terms.tree import number
from symnef.verdicts.proved_forms import Form, NoClosedForm
from symnef.verdicts.proved_recurrences import Recurrence

if TYPE_CHECKING:
    from symnef.checker.model_views import ModelChoice
    from symnef.models.arguments import FamilyChoices, Subs

# For a recurrence in place of a closed form: the work, and the characters that a message quotes.
_UNASKED_EFFORT, _MAX_QUOTED = 0.5, 800


def exact_value(
    expression: str | Expr | float,
    family: FamilyChoices | None = None,
    *,
    subs: Subs | None = None,
    model: ModelChoice | None = None,
    define: str | Iterable[str] | None = None,
) -> Expr:
    """The exact value of a typed or a sympy expression, multiplied out.

    With a free index it is a closed form that the kernel has accepted. Where none is found, the
    error is an `UndecidedError`, whose `recurrence` is a proved one or None.

    >>> exact_value("E[y^2]", "poisson")
    mu**2 + mu
    >>> exact_value("c(k, 3)", subs={"k": 6})
    15/8
    >>> exact_value("sum(binomial(n, j)^2, j, 0, n)")
    binomial(2*n, n)
    """
    found = evaluated(expression, family, subs=subs, model=model, define=define)
    return with_own_cases(found.value)


def evaluated(
    expression: str | Expr | float,
    family: FamilyChoices | None = None,
    *,
    subs: Subs | None = None,
    model: ModelChoice | None = None,
    define: str | Iterable[str] | None = None,
) -> Form:
    """The same, with the proof of a closed form."""
    posing = _posed(expression, family, subs, model, define)
    stated = posing.stated(expression if isinstance(expression, str) else "the expression")
    with sympy_contained():
        try:
            value = as_expectations(value_with_limits(problem := posing.expression()))
            if model is None:
                return Form(value, stated=stated)
            from symnef.checker.model_views import conditions_of

            return Form(value, stated=stated, conditions=conditions_of(problem.left))
        except (Unset, Unsupported):
            problem = posing.expression(posing.exponents())
            if not problem.indices or model is not None:
                raise
        if (found := closed_form(problem, posing.families)) is None:
            raise _no_closed_form(problem)
    return replace(found, stated=stated, reading=described(problem, {}))


def _no_closed_form(problem: Problem) -> NoClosedForm:
    found, names = None, problem.indices
    values = dict.fromkeys(names, number(3)) | {**problem.values}
    try:
        value_with_limits(replace(problem, indices=(), values=values))
    except Unsupported as reason:  # a number would not help
        return NoClosedForm(str(reason))
    except SymnefError:
        pass
    for name in names:
        with suppress(UndecidedError, TooLargeError):
            found = found or proved_recurrence(problem, name, _UNASKED_EFFORT)
    given = " ".join(f"--set {as_typed(name)}=3" for name in names)
    message = f"no closed form was found and proved; give a number, as in {given}, for a value"
    if found and len(str(found)) > _MAX_QUOTED:
        message += f". It has a long recurrence in {found.index}, which `symnef recurrence` prints"
    elif found:
        message += f". As S({found.index}), it has this recurrence:\n{found}"
    error = NoClosedForm(message)
    error.recurrence = found
    return error


def recurrence(
    expression: str | Expr,
    index: str | Symbol | None = None,
    family: FamilyChoices | None = None,
    *,
    subs: Subs | None = None,
    define: str | Iterable[str] | None = None,
) -> Recurrence:
    """A linear recurrence in `index` with polynomial coefficients, which the kernel has accepted.

    The index may be left out if there is only one. Where no recurrence is found, the error is an
    `UndecidedError`.

    >>> found = recurrence("sum(binomial(n, j)^2, j, 0, n)", "n")
    >>> found.coefficients, found.from_, found.initial
    ([-4*n - 2, n + 1], 0, [1])
    """
    posing = _posed(expression, family, subs, None, define)
    with sympy_contained():
        name = _chosen_index(posing, None if index is None else _index_name(index))
        found = proved_recurrence(posing.expression([name]), name)
    return replace(found, stated=posing.stated(str(expression)))


def _index_name(index: str | Symbol) -> str:
    return Lowering()(index).label if isinstance(index, Symbol) else parse_name(str(index))


def _chosen_index(posing: Posing, name: str | None) -> str:
    problem = posing.expression([name] if name else [])
    if name is None:
        names = problem.indices or [*filter(looks_whole, problem.reals)]
        if len(names) != 1:
            raise SymnefError(f"name the index, such as --in {as_typed(next(iter(names), 'n'))}")
        return names[0]
    if name in problem.indices:
        return name
    why = "has a value" if name in problem.values else "is not a free symbol of the expression"
    why = "is a parameter of the family" if name in problem.reals else why
    raise SymnefError(f"{as_typed(name)} {why}, so it cannot be the index")


def _posed(
    expression: str | Expr | float,
    family: FamilyChoices | None,
    subs: Subs | None,
    model: ModelChoice | None,
    define: str | Iterable[str] | None,
) -> Posing:
    if len(listed(family)) > 1:
        raise SymnefError("a value is taken in one family; give one")
    subs = by_name(subs)
    view = view_of(model, family, subs)
    own = OwnFunctions(given_definitions(define), declared_by(subs, view), view is not None)
    for error in own.errors.values():
        raise error
    if isinstance(expression, str):
        given = Typed.parse(expression, declared_by(subs, view), view is not None, own)
    else:
        given = Statement(Comparison(exact(expression, "the expression"), "=", S.Zero))
    context = Context(family, subs, names_of(given), view)
    if context.involves(given) and not context.is_asked:
        raise SymnefError("the value depends on the family; give --family, such as --family morris")
    require_used(subs, names_of(given) | (context.names if context.is_asked else set()))
    _, setting = next(context.each(given))
    if isinstance(given, Typed):
        family_there = setting and setting.family
        given = given.cases_in(family_there)[0].expression(family_there)
    with sympy_contained():
        return context.posed(given, setting)
