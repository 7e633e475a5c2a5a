"""The functions of the language that need no family, and the sympy object that each stands for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import sympy

from symnef.language.operators import Coefficient, stirling1, stirling2
from symnef.language.spelling import NAME, spelled
from symnef.runtime.errors import SymnefError


@dataclass(frozen=True)
class Word:
    """A function of the language.

    `usage` lists its arguments, with the optional ones last and in square brackets. The argument
    at the place `variable` must be a name.
    """

    usage: str
    build: Callable[..., Any]
    variable: int | None = None

    def takes(self, count: int) -> bool:
        least = self.usage.partition("[")[0].count(",") + 1
        return least <= count and ("..." in self.usage or count <= self.usage.count(",") + 1)


def held(function: Any, usage: str) -> Word:
    """The word for a sympy function, which is not to simplify what the user wrote."""
    return Word(usage, partial(function, evaluate=False))


def _over(operator: Any) -> Word:
    def build(body: Any, *limits: Any) -> Any:
        # The constructor would simplify the body.
        node: Any = sympy.Expr.__new__(operator, body, sympy.Tuple(*limits))
        node.is_commutative = True
        return node

    return Word("expr, j, lo, hi", build, variable=1)


def _derivative(body: Any, variable: Any, times: Any = sympy.S.One) -> Any:
    # The constructor would put a nested derivative's variables in its own order.
    return sympy.Expr.__new__(sympy.Derivative, body, sympy.Tuple(variable, times))


def _logarithm(argument: Any, base: Any = None) -> Any:
    top = sympy.log(argument, evaluate=False)
    if base is None:
        return top
    if argument.is_Integer and base.is_Integer and argument > 0 and base > 1:
        power, is_exact = sympy.integer_log(argument, base)
        if is_exact:  # so that log(8, 2) can be a degree
            return sympy.Integer(power)
    return sympy.Mul(top, sympy.Pow(_logarithm(base), -1, evaluate=False), evaluate=False)


def _extreme(kind: Any) -> Word:
    return Word("x, y[, ...]", lambda *values: kind(*values, evaluate=False))


PLAIN: dict[str, Word] = {
    "sum": _over(sympy.Sum),
    "prod": _over(sympy.Product),
    "diff": Word("expr, y[, times]", _derivative, variable=1),
    "binomial": held(sympy.binomial, "n, k"),
    "factorial": held(sympy.factorial, "k"),
    "Gamma": held(sympy.gamma, "x"),
    "double_factorial": held(sympy.factorial2, "k"),
    "rf": held(sympy.rf, "x, k"),
    "ff": held(sympy.ff, "x, k"),
    "delta": held(sympy.KroneckerDelta, "k, l"),
    "harmonic": held(sympy.harmonic, "k"),
    "stirling1": held(stirling1, "k, l"),
    "stirling2": held(stirling2, "k, l"),
    "sqrt": held(sympy.sqrt, "x"),
    "log": Word("x[, base]", _logarithm),
    "ln": held(sympy.log, "x"),
    "abs": held(sympy.Abs, "x"),
    "arctan": held(sympy.atan, "x"),
    "min": _extreme(sympy.Min),
    "max": _extreme(sympy.Max),
    **{
        name: held(getattr(sympy, name), "x")
        for name in ("exp", "sin", "cos", "tan", "atan", "sinh", "cosh", "tanh", "floor")
    },
}
SERIES = {"coeff": Word("expr, t, k", Coefficient, variable=1)}
CONSTANTS = {"pi": sympy.pi, "e": sympy.E}

PARAMETERS = ("sigma2", "v0", "v1", "v2")


def parse_name(text: str) -> str:
    """The one spelling of a variable's name.

    >>> parse_name("λ"), parse_name("lambda"), parse_name("μ")
    ('lamda', 'lamda', 'mu')
    """
    name = spelled(text.strip())
    if name in CONSTANTS:
        raise SymnefError(f"{name} is a constant; choose another name")
    if not NAME.fullmatch(name):
        raise SymnefError(f"'{text}' is not a name; write one such as mu, lambda or x1")
    return name
