"""The value of one expression, in the user's own symbols."""

from dataclasses import replace
from typing import Any

from sympy import Add

from symnef.exact.fields import Field
from symnef.exact.products import in_factors
from symnef.runtime.errors import SymnefError
from symnef.verifier.checker.algebra import Mixed, Undefined, Unsupported
from symnef.verifier.checker.evaluation import Evaluator
from symnef.verifier.checker.meter import Meter
from symnef.verifier.checker.problems import Problem
from symnef.verifier.checker.rewriting import tidied, vanishes
from symnef.verifier.checker.signs import Region
from symnef.verifier.checker.terms import counted_names
from symnef.verifier.witness import Constraint

_ALLOWANCE = 6e9


def value_of(problem: Problem) -> Any:
    """The problem's left side. An index that has no value stays a symbol, where it can."""
    problem = replace(problem, indices=(), reals=(*problem.reals, *problem.indices))
    evaluator = Evaluator(problem, 0, Meter(_ALLOWANCE))
    algebra = evaluator.algebra
    try:
        scope = evaluator.scope({})
        value = evaluator.value(problem.left, scope)
    except Undefined as error:
        raise SymnefError(f"the expression is undefined: {error}") from None
    except Unsupported as error:
        if unset := sorted(counted_names(problem.left) - problem.values.keys()):
            raise SymnefError(f"{unset[0]} needs a value here; write --set {unset[0]}=3") from None
        raise error
    expression = algebra.express(value)
    if isinstance(value, Mixed):
        expression = Add(
            *(
                in_factors(algebra.field, algebra.field.zero + c) * key
                for key, c in value.parts.items()
            )
        )
        known = [(evaluator.value(rule.term, scope), rule.allowed) for rule in problem.rules]
        known += [(need, allowed) for need, allowed, own in algebra.needs if own]
        constraints = [Constraint(algebra.express(x), allowed) for x, allowed in known]
        signs = Region([c for c in constraints if c.value.free_symbols], algebra.meter).signs
        expression = expression * 0 if vanishes(expression, signs) else tidied(expression, signs)
        if expression.is_number:  # clears roots from denominators
            field = Field([expression])
            expression = field.express(field.convert(expression))
    own = {algebra.symbols[name]: problem.symbols[name] for name in problem.reals}
    return expression.xreplace(own)
