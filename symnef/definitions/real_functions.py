"""The elementary functions of real numbers. Arb encloses each."""

from dataclasses import replace
from functools import partial, reduce
from typing import cast

import sympy
from flint import fmpq

from symnef.definitions.algebra import Algebra, Value, parts, plain
from symnef.definitions.nodes import call
from symnef.definitions.record import Bound, Definition
from symnef.exact.sign_sets import NONZERO, POSITIVE
from symnef.terms.tree import Term, number

_HALF = fmpq(1, 2)


def _applied(
    function: type[sympy.Function], latex: str = "", spellings: tuple[str, ...] = ()
) -> Definition:
    name = function.__name__.lower()
    return Definition(
        name,
        "x",
        latex or rf"\{name}(#1)",
        spellings,
        is_reserved=True,
        formula=lambda algebra, x: algebra.apply(function, x),
        sympy=function,
    )


def _logarithm(x: Term, base: Term | None = None) -> Term:
    if base is None:
        return Term("log", x)
    if all(t.op == "number" and t.number.q == 1 and t.number > n for t, n in ((x, 0), (base, 1))):
        power, is_exact = sympy.integer_log(int(x.number.p), int(base.number.p))
        if is_exact:  # so that log(8, 2) can be a degree
            return number(int(power))
    return Term("log", x) * Term("log", base) ** -1


def _exponential(algebra: Algebra, x: Value) -> Value:
    """exp(c log b) is written b^c, so that the two cancel whatever is known of the sign of b."""
    logs = {k: c for k, c in parts(x).items() if k.func is sympy.log and k.free_symbols}
    powers = (
        algebra.power(algebra.absorb(cast(sympy.Expr, k.args[0])), c) for k, c in logs.items()
    )
    return reduce(
        algebra.multiply, powers, algebra.apply(sympy.exp, plain(x - algebra.mixed(logs)))
    )


def _extreme(side: fmpq, algebra: Algebra, *values: Value) -> Value:
    def of_two(a: Value, b: Value) -> Value:
        return plain((a + b) * _HALF + algebra.apply(sympy.Abs, plain(a - b)) * side)

    return reduce(of_two, values)


DEFINITIONS = [
    replace(_applied(sympy.exp), formula=_exponential),
    *map(_applied, (sympy.sin, sympy.cos, sympy.sinh, sympy.cosh, sympy.tanh)),
    replace(
        _applied(sympy.tan),
        domain=lambda algebra, x: [
            Bound(algebra.apply(sympy.cos, x), NONZERO, "the tangent has a pole")
        ],
        divisors=lambda _, x: [Term("cos", x)],
    ),
    _applied(sympy.atan, r"\arctan(#1)", ("arctan",)),
    _applied(sympy.Abs, r"\left|#1\right|"),
    _applied(sympy.floor, r"\lfloor #1 \rfloor"),
    Definition("erf", formula=lambda algebra, x: algebra.apply(sympy.erf, x), sympy=sympy.erf),
    Definition(
        "log",
        "x[, base]",
        r"\log(#1)",
        subscript="last",
        is_reserved=True,
        domain=lambda _, x: [
            Bound(x, POSITIVE, "it takes the logarithm of a number that is 0 or less")
        ],
        formula=lambda algebra, x: algebra.apply(sympy.log, x),
        meaning=_logarithm,
        # sympy would print it without its base.
        node=lambda _, x, *base: call("log", x, *base) if base else sympy.log(x, evaluate=False),
        sympy=sympy.log,
    ),
    Definition("ln", "x", r"\ln(#1)", is_reserved=True, meaning=_logarithm, sympy=sympy.log),
    Definition(
        "sqrt",
        "x",
        r"\sqrt{#1}",
        is_reserved=True,
        node=lambda _, x: sympy.sqrt(x, evaluate=False),
        sympy=sympy.sqrt,
    ),
    *(
        Definition(
            name,
            "x, y[, ...]",
            rf"\{name}(#1, #2)",
            is_reserved=True,
            formula=partial(_extreme, side),
            sympy=function,
        )
        for name, side, function in (("max", _HALF, sympy.Max), ("min", -_HALF, sympy.Min))
    ),
]
