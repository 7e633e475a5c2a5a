"""The values of `--set`, `--variance` and model files: expressions that need no family."""

import re
from collections.abc import Collection
from itertools import count
from typing import Any

from sympy import Add, Derivative, Integer, Mul, Product, Rational, S, Sum

from symnef.language.guards import MAX_COUNT, evaluated, expanded_size, require_bits
from symnef.language.reading import build, number
from symnef.language.source import Source
from symnef.language.spelling import NAME, spelled
from symnef.language.vocabulary import CONSTANTS, PLAIN
from symnef.runtime.errors import SymnefError, TooLargeError

PARAMETERS = ("sigma2", "v0", "v1", "v2")

_PLAIN_NUMBER = re.compile(r"\s*(-?[0-9]{1,99}(?:\.[0-9]{1,99})?)(?:/([1-9][0-9]{0,99}))?\s*")
_MAX_STEPS = 50_000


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


def parse_value(text: str, declared: Collection[str] = ()) -> Any:
    """The exact value that the text spells, in plain symbols.

    A name in `declared` multiplies a bracket that follows it, as a one-letter name does.

    >>> parse_value("0.1 + 2λ²"), parse_value("size(size - 1)", ["size"])
    (2*lamda**2 + 1/10, size*(size - 1))
    """
    if plain := _PLAIN_NUMBER.fullmatch(text):
        return number(plain[1]) / Rational(int(plain[2] or 1))
    from symnef.language.syntax import parse  # lark is not worth loading for a plain number
    from symnef.language.variables import require_variables

    source, declared = Source(text), {*PARAMETERS, *map(spelled, declared)}
    root = parse(source, PLAIN, declared)
    if len(root.parts) > 1 or root.parts[0].text:
        raise source.error("expected a value here, not a statement", root.parts[0].parts[0].end)
    require_variables(source, root, PLAIN, declared, usual=["mu"])
    expression = build(source, root.parts[0].parts[0], PLAIN)
    try:
        value = _settled(expression, {}, count())
        expanded_size(value)
    except SymnefError as error:
        raise type(error)(f"in '{source.piece(0, len(text))}': {error}") from None
    return value


def _settled(node: Any, bound: dict[Any, Any], steps: Any) -> Any:
    """The node evaluated from the leaves up, so that nothing undefined can cancel."""
    if next(steps) > _MAX_STEPS:
        raise TooLargeError(f"the value takes more than {_MAX_STEPS} steps to work out")
    if not node.args:
        return bound.get(node, node)
    if isinstance(node, Sum | Product):
        return _unrolled(node, list(node.limits), bound, steps)
    if isinstance(node, Derivative):
        variable, times = node.args[1].args
        if variable in bound or times not in range(5):
            raise SymnefError("a value may be differentiated up to 4 times, in a free variable")
        return _settled(node.expr, bound, steps).diff(variable, times)
    arguments = [_settled(argument, bound, steps) for argument in node.args]
    if node.is_Add or node.is_Mul:
        _require_small(arguments)
    value = evaluated(node.func, *arguments)
    if value.has(S.ComplexInfinity, S.NaN, S.Infinity, S.NegativeInfinity):
        raise SymnefError("the value is not finite: it divides by 0, or a function is undefined")
    if value.is_number and value.is_extended_real is False:
        raise SymnefError("the value is not real")
    return value


def _unrolled(node: Any, limits: list[Any], bound: dict[Any, Any], steps: Any) -> Any:
    if not limits:
        return _settled(node.function, bound, steps)
    variable, *ends = limits[-1]
    low, high = (_settled(end, bound, steps) for end in ends)
    if not (low.is_Integer and high.is_Integer) or high - low > MAX_COUNT:
        raise SymnefError(f"a sum or product here needs whole bounds, at most {MAX_COUNT} apart")
    parts = [
        _unrolled(node, limits[:-1], {**bound, variable: Integer(j)}, steps)
        for j in range(low, high + 1)
    ]
    _require_small(parts)
    return Add(*parts) if isinstance(node, Sum) else Mul(*parts)


def _require_small(parts: list[Any]) -> None:
    numbers = [part.as_coeff_Mul(rational=True)[0] for part in parts]
    require_bits(sum(r.p.bit_length() + r.q.bit_length() for r in numbers) / 2)
