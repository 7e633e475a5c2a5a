"""The formulas and sentences of a proof, as `--explain` prints them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from symnef.evaluation.algebra import Algebra, Mixed, Value, brief
from symnef.exact.products import in_factors

if TYPE_CHECKING:
    from symnef.verifier.checker.proofs.elements import Element
    from symnef.verifier.checker.proofs.sequences import Sequences

_MAX_TERMS, _MAX_CHARACTERS, _MAX_RULES = 60, 400, 16


def spelled(algebra: Algebra, value: Value, bracketed: bool = False) -> str:
    """A value in factors. If `bracketed`, it can stand before `*`."""
    if isinstance(value, Mixed):
        expression = algebra.express(value)
    elif (terms := len((value := algebra.field.zero + value).numerator)) > _MAX_TERMS:
        return f"(a rational function of {terms} terms)"
    else:
        expression = in_factors(algebra.field, value)
    text = brief(expression, _MAX_CHARACTERS).replace("'", "")
    return f"({text})" if bracketed and expression.is_Add else text


def atom(text: str) -> str:
    """The text in brackets, unless it is one name or number."""
    return text if text.isalnum() else f"({text})"


def _combination(algebra: Algebra, terms: Iterable[tuple[str, Value]]) -> str:
    """A sum of coefficients, each followed by factors such as `*p(k, y)/k!`."""
    pieces = []
    for factors, c in terms:
        piece = spelled(algebra, c, bool(factors)) + factors
        for unit in ("1*", "-1*"):
            piece = unit[:-2] + piece[len(unit) :] if piece.startswith(unit) else piece
        pieces.append(piece)
    return " + ".join(pieces).replace("+ -", "- ") or "0"


def described(element: Element) -> str:
    def factor(label: str, n: int) -> str:
        return ("*" if n > 0 else "/") + (label if abs(n) == 1 else f"({label})^{abs(n)}")

    return _combination(
        element.algebra,
        (
            ("".join(factor(b.labels[0], n) for b, n in sorted(monomial, key=lambda p: -p[1])), c)
            for monomial, c in element.terms.items()
        ),
    )


def explained(
    sequences: Sequences, difference: Element, recurrence: list[Value], count: int
) -> Iterator[str]:
    """The steps of a proof by recurrence, of which `count` initial values were checked."""
    k, start, order = sequences.index, sequences.start, len(recurrence) - 1
    yield from sequences.facts
    rules = [(basic.labels[1], described(basic.image)) for basic in sequences.basics[:_MAX_RULES]]
    yield from (f"{left} = {right}." for left, right in rules if left != right)
    if len(sequences.basics) > _MAX_RULES:
        yield f"{len(sequences.basics) - _MAX_RULES} more sequences have rules of the same kind."
    opening = f"Let d({k}) be the left side less the right. For {k} >= {start}"
    if difference:
        yield f"{opening}, d({k}) = {described(difference)}."
        terms = [(f"*d({k} + {i})" if i else f"*d({k})", c) for i, c in enumerate(recurrence) if c]
        equation = _combination(sequences.algebra, reversed(terms))
        yield f"So d obeys the recurrence {equation} = 0."
    else:
        yield f"{opening} its terms cancel, which is the recurrence d({k}) = 0 of order 0."
    if order or sequences.basics:
        yield (
            f"At no whole number {k} >= {start} is the leading coefficient, or a divisor, "
            "0 for all values of the symbols."
        )
    values = ", ".join(map(str, range(count))) if count <= 4 else f"0, 1, ..., {count - 1}"
    yield (
        f"The initial values were checked exactly: d({k}) = 0 at {k} = {values}, "
        f"as far as the conditions allow them. So d({k}) = 0 for every {k}."
    )
