"""The value of one expression, in the user's own symbols."""

from collections.abc import Mapping
from dataclasses import replace
from typing import cast

from flint import fmpq
from sympy import (
    Add,
    And,
    Expr,
    Gt,
    Piecewise,
    Rel,
    S,
    Symbol,
    binomial,
    cos,
    count_ops,
    gamma,
    gammasimp,
    harmonic,
    sin,
)

from symnef.definitions.algebra import Mixed, Uncounted, Undefined, Value
from symnef.definitions.record import Definition
from symnef.definitions.registry import counted_names
from symnef.evaluation.evaluator import Evaluator, Scope
from symnef.exact.constraints import Constraint
from symnef.exact.fields import Field
from symnef.exact.meter import STEP, Meter
from symnef.exact.products import in_factors
from symnef.exact.quotients import Quotient
from symnef.exact.rewriting import factorised_anywhere
from symnef.exact.sign_regions import Region
from symnef.exact.sign_sets import NONNEGATIVE, NONZERO, ONLY_ZERO, POSITIVE
from symnef.exact.signs import sign, simplified
from symnef.exact.to_sympy import expanded
from symnef.functions.guarded import POLYNOMIALS, with_safe_binomials
from symnef.functions.zeros import from_degree_0
from symnef.language.spelling import looks_whole
from symnef.runtime.errors import SymnefError
from symnef.terms.problems import Problem
from symnef.terms.tree import Term

_ALLOWANCE, _PER_VALUE = 6e9, 1000 * STEP
_SHORT, _LONG = 30, 120
_NUMBERS = ("fibonacci", "bernoulli", "euler", "bell", "a_hat")
_RELATIONS = {POSITIVE: ">", NONNEGATIVE: ">=", ONLY_ZERO: "==", NONZERO: "!="}


class Unset(SymnefError):
    """An index has no value, and the expression cannot be worked out without one."""


def sympy_call(definition: Definition, *arguments: Expr) -> Expr:
    """A function of the language in sympy, with the language's values where the two differ."""
    function, first = definition.sympy, arguments[0]
    assert function is not None, f"sympy has no {definition.name}"
    if function is binomial and first.is_Integer and first.is_negative:
        k = arguments[1]  # sympy's is infinite, unless it knows that k is whole
        return S.NegativeOne**k * binomial(k - first - 1, k)
    found = POLYNOMIALS.get(function, function)(*arguments)
    is_polynomial = definition.degrees and definition.name not in _NUMBERS
    return from_degree_0(found, first) if is_polynomial or function is harmonic else found


class Calculator(Evaluator):
    """Evaluates a problem's left side. An index that has no value stays a symbol, where it can."""

    def __init__(self, problem: Problem) -> None:
        counts = [*problem.indices, *filter(looks_whole, problem.reals)]
        problem = replace(problem, indices=(), reals=(*problem.reals, *problem.indices))
        super().__init__(problem, Meter(_ALLOWANCE))
        self._own = {self.algebra.symbols[name]: problem.symbols[name] for name in problem.reals}
        self._counts = [self.algebra.symbols[name] for name in counts]
        self._scope: Scope | None = None
        self._written: dict[Expr, Expr] = {}
        self._margins: list[Value] = []

    def _call(self, definition: Definition, term: Term, scope: Scope) -> Value:
        if term.op == "finite" and not self.algebra.is_number(x := self.value(term.args[1], scope)):
            self._require_finite(term, x)
        try:
            return super()._call(definition, term, scope)
        except Uncounted:
            if not definition.may_stay or definition.sympy is None:
                raise
            values = map(self.algebra.express, self._entries(term, scope))
            return self.algebra.absorb(sympy_call(definition, *values))

    def _require_finite(self, term: Term, margin: Value) -> None:
        super()._require_finite(term, margin)
        if not self.algebra.is_number(margin):
            self._margins.append(margin)

    def _open_case(self, term: Term, gap: Value, scope: Scope) -> Value:
        """Both cases, unless a derivative or a series would then miss the jump between them."""
        algebra, start = self.algebra, len(self.algebra.needs)
        if any(algebra.involves(gap, symbol) for symbol in self.bound.values()):
            return super()._open_case(term, gap, scope)
        try:
            yes, no = (algebra.express(self.value(part, scope)) for part in term.args[1:])
        except Undefined:
            return super()._open_case(term, gap, scope)
        del algebra.needs[start:]
        holds = Rel(algebra.express(gap), 0, _RELATIONS[term.signs])
        return algebra.absorb(cast(Expr, Piecewise((yes, holds), (no, True))))

    def result(self, aliases: Mapping[str, str] | None = None) -> Expr:
        """The value. Each name in `aliases` stands for another, which the problem sets."""
        algebra, problem = self.algebra, self.problem
        algebra.meter.allowance += _PER_VALUE
        algebra.needs = []
        try:
            scope = self._scope = self._scope or self.scope({})
            scope = {**scope, **{name: scope[other] for name, other in (aliases or {}).items()}}
            value = self.value(problem.left, scope)
            domain = self._domain(scope)
        except Undefined as error:
            raise SymnefError(f"the expression is undefined: {error}") from None
        except Uncounted:
            if unset := sorted(counted_names(problem.left) & {*problem.reals}):
                raise Unset(f"{unset[0]} needs a value here; write --set {unset[0]}=3") from None
            raise
        return self._where_finite(self._in_own_symbols(value, domain), scope)

    def _in_own_symbols(self, value: Value, domain: list[Constraint]) -> Expr:
        algebra, symbols = self.algebra, self.algebra.field.generators
        has_only_symbols = all(x.is_Symbol for x in symbols)
        if has_only_symbols and isinstance(value, Quotient) and len(value.denominator) == 1:
            algebra.charge_expression(value)  # to rename them afterwards takes thrice as long
            own = [self._own.get(cast(Symbol, x), x) for x in symbols]
            return expanded(value.numerator, value.denominator, own)
        if (expression := algebra.express(value)) not in self._written:
            tidy = with_safe_binomials(self._tidy(value, expression, domain), self._counts)
            self._written[expression] = cast(Expr, tidy.xreplace(self._own))
        return self._written[expression]

    def divisors(self) -> list[Expr]:
        """The factors that the last result divided by, and that may be 0."""
        algebra = self.algebra
        needs = dict.fromkeys(algebra.express(x) for x, ok, _ in algebra.needs if ok == NONZERO)
        parts = (part for x in needs for part, n in factorised_anywhere(x)[1] if n > 0)
        region = Region(self._domain(self._scope or {}), algebra.meter)
        return [x for x in dict.fromkeys(parts) if 0 in region.signs(x)]

    def _where_finite(self, value: Expr, scope: Scope) -> Expr:
        """A formula for what may diverge has no value outside its range."""
        algebra = self.algebra
        margins = [algebra.express(x) for x, _, own in algebra.needs if own and x in self._margins]
        if not margins:
            return value
        rules = ((self.value(term, scope), allowed) for term, allowed in self.problem.rules)
        domain = [Constraint(algebra.express(x), ok) for x, ok in rules if not algebra.is_number(x)]
        holds = And(*(Gt(x.xreplace(self._own), 0) for x in margins if sign(x, domain) != 1))
        return cast(Expr, Piecewise((value, holds)))

    def _domain(self, scope: Scope) -> list[Constraint]:
        """What the symbols keep. What the value needs must be possible there."""
        algebra = self.algebra
        doubtful = [need for need in algebra.needs if isinstance(need[0], Mixed)]
        known = [(need, allowed) for need, allowed, own in algebra.needs if own]
        known += [(self.value(rule.term, scope), rule.allowed) for rule in self.problem.rules]
        domain = [Constraint(algebra.express(x), ok) for x, ok in known if not algebra.is_number(x)]
        for need, allowed, _ in doubtful:
            if 0 not in allowed and sign(algebra.express(need), domain) == 0:
                raise Undefined("it divides by 0, or takes the logarithm of 0")
        return domain

    def _tidy(self, value: Value, expression: Expr, domain: list[Constraint]) -> Expr:
        field = self.algebra.field
        if type(value) is fmpq:
            return expression
        if isinstance(value, Mixed):
            expression = Add(
                *(in_factors(field, field.zero + c) * x for x, c in value.parts.items())
            )
        elif all(generator.is_Symbol for generator in field.generators):
            return expression
        if expression.has(sin, cos) and count_ops(expression) > _LONG:
            return expression  # multiplied out, its many waves would only make it longer
        expression = min(simplified(expression, domain), expression, key=count_ops)
        if expression.has(gamma) and count_ops(expression) < _SHORT:  # Gamma(x), not x!/x
            expression = min(expression, cast(Expr, gammasimp(expression)), key=count_ops)
        if expression.is_number:  # clears roots from denominators
            field = Field([expression])
            return field.express(field.convert(expression))
        return expression
