"""The value of one expression, in the user's own symbols."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from flint import fmpq
from sympy import Add, Expr, count_ops, gamma, gammasimp, harmonic

from symnef.evaluation.algebra import Mixed, Uncounted, Undefined, Value
from symnef.evaluation.evaluator import Evaluator, Scope
from symnef.exact.constraints import Constraint
from symnef.exact.fields import Field
from symnef.exact.meter import STEP, Meter
from symnef.exact.products import in_factors
from symnef.exact.signs import sign, simplified
from symnef.language.lowering import SAME_ARGUMENTS
from symnef.runtime.errors import SymnefError
from symnef.terms.problems import Problem
from symnef.terms.tree import Term, counted_names

_ALLOWANCE, _PER_VALUE = 6e9, 1000 * STEP
_SHORT = 30
_COUNTING = (
    "binomial",
    "rf",
    "ff",
    "delta",
    "harmonic",
    "double_factorial",
    "stirling1",
    "stirling2",
)
_HELD = {op: function for function, op in SAME_ARGUMENTS.items() if op in _COUNTING}
_HELD["harmonic"] = harmonic


class Calculator(Evaluator):
    """Evaluates a problem's left side. An index that has no value stays a symbol, where it can."""

    def __init__(self, problem: Problem) -> None:
        problem = replace(problem, indices=(), reals=(*problem.reals, *problem.indices))
        super().__init__(problem, 0, Meter(_ALLOWANCE))
        self._own = {self.algebra.symbols[name]: problem.symbols[name] for name in problem.reals}
        self._scope: Scope | None = None
        self._written: dict[Expr, Expr] = {}

    def _function(self, term: Term, values: list[Value]) -> Value:
        try:
            return super()._function(term, values)
        except Uncounted:
            if term.op not in _HELD:
                raise
            return self.algebra.absorb(_HELD[term.op](*map(self.algebra.express, values)))

    def result(self, aliases: Mapping[str, str] | None = None) -> Any:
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
                raise SymnefError(
                    f"{unset[0]} needs a value here; write --set {unset[0]}=3"
                ) from None
            raise
        if (expression := algebra.express(value)) not in self._written:
            self._written[expression] = self._tidy(value, expression, domain).xreplace(self._own)
        return self._written[expression]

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

    def _tidy(self, value: Value, expression: Any, domain: list[Constraint]) -> Any:
        field = self.algebra.field
        if type(value) is fmpq:
            return expression
        if isinstance(value, Mixed):
            expression = Add(
                *(in_factors(field, field.zero + c) * x for x, c in value.parts.items())
            )
        elif all(generator.is_Symbol for generator in field.generators):
            return expression
        expression = min(simplified(expression, domain), expression, key=count_ops)
        if expression.has(gamma) and count_ops(expression) < _SHORT:  # Gamma(x), not x!/x
            expression = min(expression, gammasimp(expression), key=count_ops)
        if expression.is_number:  # clears roots from denominators
            field = Field([expression])
            return field.express(field.convert(expression))
        return expression
