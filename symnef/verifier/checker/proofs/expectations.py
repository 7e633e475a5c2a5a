"""Expectations of a polynomial times one or two p_k, and coefficients of closed forms.

One p_k goes by its generating function G(s), which tilts the law to a mean N(s); that holds for
every V. Two go by the recurrence and orthogonality, which is certified first.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from math import prod
from typing import TYPE_CHECKING, Any

from sympy import Mul, S, exp, symbols

from symnef.evaluation import calculus
from symnef.evaluation.algebra import ONE, ZERO, Algebra, Mixed, Value, parts, plain
from symnef.evaluation.evaluator import Scope
from symnef.evaluation.moments import Law
from symnef.evaluation.recurrences import series_step, taylor
from symnef.families.bases import shifts
from symnef.families.frames import Frame, equation
from symnef.terms.tree import Term, factors
from symnef.verifier import certificates
from symnef.verifier.checker.proofs.elements import Basic, Element, OutOfClass
from symnef.verifier.checker.proofs.sequences import Line
from symnef.verifier.checker.proofs.text import atom

if TYPE_CHECKING:
    from symnef.verifier.checker.proofs.translation import Translator

SERIES_SYMBOL = "s''"


def coefficients(algebra: Algebra, value: Value, symbol: str) -> list[Value]:
    """The coefficients of a polynomial, lowest power first."""
    if isinstance(value, Mixed) or (degree := calculus.degree(algebra, value, symbol)) is None:
        raise OutOfClass
    return calculus.coefficients(algebra, value, symbol, degree + 1)


def top_and_bottom(algebra: Algebra, value: Value) -> list[Value]:
    value = algebra.field.zero + value
    return [plain(algebra.field.element(part)) for part in (value.numerator, value.denominator)]


def _at(algebra: Algebra, polynomial: Sequence[Value], point: Value) -> Value:
    return taylor(algebra, point, polynomial)[0]


@cache
def _certificate() -> list[str]:
    """One identity in V, V' and v2 serves every quadratic V at every mean."""
    steps = certificates.product_expectation(Frame.at(symbols("V slope v2"), S.Zero))
    if not all(step.holds() for step in steps):
        raise OutOfClass
    texts = [f"{step.text}." for step in steps]
    return [
        "Let G(s) = sum p(k, y) s^k/k!.",
        *texts,
        "So the p_k are orthogonal, with the norms (26).",
    ]


def orthogonality(law: Sequence[Value]) -> list[str]:
    """The steps of a proof that the p_k of this mean and V are orthogonal, each one checked."""
    if len(law[1:]) > 3:
        raise OutOfClass
    return _certificate()


def expectation(translator: Translator, term: Term, scope: Scope) -> Element:
    algebra, sequences, y = (
        translator.algebra,
        translator.sequences,
        translator.evaluator.bound[term.data],
    )
    law = [translator.scalar(part, scope) for part in term.args[1:]]
    if any(translator.moves(value) or algebra.involves(value, y) for value in law):
        raise OutOfClass
    if (exchanged := _exchanged(translator, term, scope)) is not None:
        return translator.element(exchanged, scope)
    body = translator.element(term.args[0], {**scope, term.data: algebra.generators[y]})
    total = sequences.element(ZERO)
    for monomial, c in body.terms.items():
        outer = Element(
            algebra, [(tuple(pair for pair in monomial if y not in pair[0].symbols), ONE)]
        )
        inner = [pair for pair in monomial if y in pair[0].symbols]
        if (
            any(n < 0 or not isinstance(b.origin, tuple) for b, n in inner)
            or sum(n for _, n in inner) > 2
        ):
            raise OutOfClass
        polynomials, q = (
            [basic for basic, n in inner for _ in range(n)],
            coefficients(algebra, c, y),
        )
        if len(polynomials) == 2:
            total += outer * _of_two(translator, q, polynomials, law, y)
        elif polynomials:
            total += outer * _of_one(translator, q, polynomials[0], law, y)
        else:
            total += outer * Law(algebra, law[0], law[1:], 0).of_polynomial(q)
    return total


def _exchanged(translator: Translator, term: Term, scope: Scope) -> Term | None:
    """The sum of the expectations, if it is that of a multiple of a growing sum that has y."""
    (body, *law), y = term.args, term.data
    pieces = factors(body)
    for place, piece in enumerate(pieces):
        if piece.op != "sum" or y not in piece.free:
            continue
        (summand, *ends), others = piece.args, [*pieces[:place], *pieces[place + 1 :]]
        is_captured = piece.data == y or any(piece.data in part.free for part in (*others, *law))
        if is_captured or any(y in end.free for end in ends):
            return None
        if len({translator.line(end, scope).slope for end in ends}) > 1:
            inner = Term("E", Term("mul", summand, *others), *law, data=y)
            return Term("sum", inner, *ends, data=piece.data)
    return None


def _of_two(
    translator: Translator, q: list[Value], pair: list[Basic], law: list[Value], y: str
) -> Element:
    algebra, sequences = translator.algebra, translator.sequences
    (first, upper), (second, lower) = (basic.origin for basic in pair)
    if not first == second == ("p", algebra.generators[y], *law) or upper.slope != lower.slope:
        raise OutOfClass
    reduction = "The three-term recurrence reduces E[q(y) p(i, y) p(j, y)] to E[p(j, y)^2]."
    sequences.facts |= dict.fromkeys([*orthogonality(law), reduction])
    V, slope, v = (*taylor(algebra, law[0], law[1:]), ZERO, ZERO)[:3]

    def growth(n: Value) -> Value:
        return (n + 1) * (n * v + 1) * V

    sequences.require_nonnegative(upper)
    algebra.meter.charge(10_000 * len(q) ** 4)
    found = shifts(q, growth, lambda n: n * slope + law[0], lambda _: 1, sequences.at(lower))
    norm = sequences.recurrent(
        ("norm", *law), "E[p({}, y)^2]".format, lambda n: ([growth(n)], ONE), lower
    )
    return norm * found.get(upper.offset - lower.offset, ZERO)


def _of_one(
    translator: Translator, q: list[Value], basic: Basic, law: list[Value], y: str
) -> Element:
    """E[q(y) G(s)] = H(s) E_N[q], where H = E[G(s)], and H'/H is G'/G at y = N."""
    algebra, sequences = translator.algebra, translator.sequences
    (op, *arguments), line = basic.origin
    if op not in ("p", "tau") or arguments[2:] != law[1:]:
        raise OutOfClass
    shift, mean, x = plain(arguments[0] - algebra.generators[y]), arguments[1], law[0]
    if algebra.involves(shift, y) or algebra.involves(mean, y):
        raise OutOfClass
    s, local = algebra.generators[SERIES_SYMBOL], taylor(algebra, mean, law[1:])
    V, slope, v = (*local, ZERO, ZERO)[:3]
    N = mean + (V * s + (x - mean) * (1 + slope * s)) / (1 - v * (x - mean) * s)
    P, Q = equation(op, N + shift, mean, local)
    Q = _at(algebra, Q, s)
    if calculus.derivative(algebra, N, SERIES_SYMBOL) * Q != _at(algebra, law[1:], N):
        raise OutOfClass
    ratio = plain(_at(algebra, P, s) / Q)
    sequences.facts[
        f"The generating function G(s) of {op} tilts the mean {sequences.spelled(x)} to "
        f"N = {sequences.spelled(N)}: it was checked that dN/ds = V(N) V/V(mu + V s). So "
        "E[q(y) G(s)] is H(s) times the expectation of q at the mean N, where H(0) = 1 and "
        f"H'/H = {sequences.spelled(ratio)}, which is G'/G at y = N."
    ] = None
    factor = Law(algebra, plain(N), law[1:], 0).of_polynomial(q)
    return _extracted(
        translator, ratio, factor, SERIES_SYMBOL, line, "H(s)", ("H", op, shift, mean, *law)
    )


def of_closed_form(translator: Translator, value: Value, symbol: str, line: Line) -> Element:
    """n! times the coefficient of t^n, where each part has a rational logarithmic derivative."""
    algebra, total = translator.algebra, translator.sequences.element(ZERO)
    for key, factor in parts(value).items():
        series = algebra.mixed({key: ONE})
        ratio = plain(sum((_rate(algebra, f, symbol) for f in Mul.make_args(key)), ZERO))
        if isinstance(ratio, Mixed):
            raise OutOfClass
        label = translator.sequences.spelled(series)
        total += _extracted(
            translator, ratio, factor, symbol, line, label, (f"series {symbol}", series)
        )
    return total


def _rate(algebra: Algebra, factor: Any, symbol: str) -> Value:
    """The logarithmic derivative of a power, an exponential, or any other factor."""
    base, exponent = map(algebra.absorb, factor.as_base_exp())
    if factor.func is exp:
        return calculus.derivative(algebra, exponent, symbol)
    if algebra.involves(exponent, symbol):
        raise OutOfClass
    return calculus.derivative(algebra, base, symbol) * algebra.inverse(base, False) * exponent


def _extracted(
    translator: Translator,
    ratio: Value,
    factor: Value,
    symbol: str,
    line: Line,
    text: str,
    key: tuple[Any, ...],
) -> Element:
    """n! times the coefficient of t^n in H times a rational factor, where H'/H = ratio."""
    algebra, sequences = translator.algebra, translator.sequences
    top, bottom = top_and_bottom(algebra, factor)
    if not (scale := calculus.coefficient(algebra, bottom, symbol, 0)):
        raise OutOfClass
    # The factor's numerator may have the index; what the series is divided by may not.
    if translator.moves(bottom := plain(bottom / scale)):
        raise OutOfClass
    sequences.require_nonzero(scale)
    ratio = ratio - calculus.derivative(algebra, bottom, symbol) / bottom
    P, Q = (coefficients(algebra, part, symbol) for part in top_and_bottom(algebra, ratio))
    sequences.require_nonzero(Q[0])
    rule = series_step([c / Q[0] for c in P], [c / Q[0] for c in Q])
    text = text if bottom == 1 else f"{text}/({sequences.spelled(bottom)})"
    variable = symbol.replace("'", "")

    def label(n: str) -> str:
        return f"({atom(n)}!*coeff({text}, {variable}, {n}))"

    total, n = sequences.element(ZERO), sequences.at(line)
    for j, c in reversed(list(enumerate(coefficients(algebra, top, symbol)))):
        if c:
            term = sequences.recurrent((*key, bottom), label, rule, line.plus(-j))
            total += term * (c * prod((n - i for i in range(j)), start=1 / scale))
    return total
