"""A large whole number as one more index, for the first terms do not show what it does."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from sympy import Symbol

from symnef.terms.problems import Problem
from symnef.terms.tree import Term, name

_LARGE = range(8, 1001)
_ENTERED = (
    "add",
    "mul",
    "pow",
    "sum",
    "prod",
    "diff",
    "coeff",
    "binomial",
    "rf",
    "ff",
    "factorial",
)


def generalised(problem: Problem) -> tuple[Problem, Symbol, int] | None:
    """The problem with a new index for its largest number, that index, and that number."""
    if not (largest := max(_sizes(problem.left), default=0)):
        return None
    taken = {*problem.symbols, *problem.values, *(x.data for x in problem.left.walk())}
    key = next(x for i in count(1) if (x := f"n_{i}") not in taken)
    general = replace(
        problem,
        left=_replaced(problem.left, largest, name(key)),
        indices=(*problem.indices, key),
        symbols={**problem.symbols, key: Symbol(key)},
    )
    return general, Symbol(key), largest


def _entered(term: Term) -> int:
    """How many of its first arguments may change. The law of an expectation may not."""
    return 1 if term.op == "E" else len(term.args) * (term.op in _ENTERED)


def _sizes(term: Term) -> Iterator[int]:
    if term.op == "number" and term.number.q == 1 and abs(int(term.number.p)) in _LARGE:
        yield abs(int(term.number.p))
    for part in term.args[: _entered(term)]:
        yield from _sizes(part)


def _replaced(term: Term, size: int, index: Term) -> Term:
    if term.op == "number" and abs(term.number) == size:
        return index if term.number > 0 else index * -1
    if not (entered := _entered(term)):
        return term
    parts = (_replaced(x, size, index) for x in term.args[:entered])
    return Term(term.op, *parts, *term.args[entered:], data=term.data)
