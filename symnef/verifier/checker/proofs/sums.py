"""Sums and products whose length grows with the index: partial sums, and convolutions."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import product
from typing import TYPE_CHECKING

from flint import fmpq

from symnef.evaluation import calculus
from symnef.evaluation.algebra import ONE, ZERO, Mixed, Value, plain
from symnef.evaluation.evaluator import Scope, spread
from symnef.evaluation.recurrences import Step
from symnef.terms.printing import show
from symnef.terms.tree import Term, name, number, substituted
from symnef.verifier.checker.proofs.elements import Basic, Element, OutOfClass, annihilator
from symnef.verifier.checker.proofs.expectations import SERIES_SYMBOL, coefficients
from symnef.verifier.checker.proofs.sequences import Line

if TYPE_CHECKING:
    from symnef.verifier.checker.proofs.translation import Translator

_MAX_UNROLLED = 200
_MAX_PRODUCTS = 32

# The factors of a summand that have only k, only j, and only the number of terms that are left.
Split = tuple[list[Term], list[Term], list[Term]]


def accumulated(translator: Translator, term: Term, scope: Scope) -> Element:
    """A sum or a product."""
    sequences, body, j = translator.sequences, term.args[0], term.data
    low, high = (translator.line(end, scope) for end in term.args[1:])

    def each(lines: list[Line]) -> list[Element]:
        return [translator.element(body, {**scope, j: sequences.at(line)}) for line in lines]

    if low.slope == high.slope:
        if (count := high.offset - low.offset + 1) > _MAX_UNROLLED:
            raise OutOfClass
        operation, unit = (Element.__add__, ZERO) if term.op == "sum" else (Element.__mul__, ONE)
        return reduce(operation, each([low.plus(n) for n in range(count)]), sequences.element(unit))
    if low.slope < 0 or high.slope < low.slope:
        raise OutOfClass
    sequences.require_nonnegative(Line(high.slope - low.slope, high.offset - low.offset + 1))
    others = {free: scope[free] for free in body.free if free != j}
    if moving := {free for free, value in others.items() if translator.moves(value)}:
        if term.op == "prod":
            raise OutOfClass
        return _separated(translator, term, scope, moving)
    sequences.sums += 1
    gained = each([high.plus(n + 1) for n in range(high.slope)])
    lost = each([low.plus(n) for n in range(low.slope)])
    key, values = (term, low, high, others), list(others.values())
    head = f"{term.op}({show(body)}, {j}".replace("'", "")
    labels = sequences.labels(lambda a, b: f"{head}, {a}, {b})", *map(sequences.at, (low, high)))
    if term.op == "prod":
        ratio = reduce(Element.__mul__, [*gained, *map(sequences.inverse, lost)])
        return translator.hypergeometric(key, labels, values, ratio.scalar())

    def make() -> Element:
        basic = sequences.basic(labels, values)
        basic.image = sequences.element(basic) + sum(gained) - sum(lost)
        return sequences.element(basic)

    return sequences.once(key, make)


def _separated(translator: Translator, term: Term, scope: Scope, moving: set[str]) -> Element:
    """A summand that has the index, as a sum of products of the three kinds of factor."""
    (body, low, high), j = term.args, term.data
    if j in {*low.free, *high.free}:
        raise OutOfClass
    # `rest` counts down to 0 as j runs up to its end.
    rest = f"{j}''"
    moving = moving | {free for free in high.free if translator.moves(scope[free])}

    def split(part: Term) -> list[Split]:
        if j not in part.free:
            return [([part], [], [])]
        if not moving & {*part.free}:
            return [([], [part], [])]
        turned = substituted(part, {j: high - name(rest)})
        if turned is not None and not moving & {*turned.free}:
            return [([], [], [turned])]
        if part.op == "add":
            return [found for addend in part.args for found in split(addend)]
        pieces = _pieces(translator, part, j, scope)
        choices = [split(piece) for piece in pieces]
        if reduce(lambda count, choice: count * len(choice), choices, 1) > _MAX_PRODUCTS:
            raise OutOfClass
        return [
            (
                [f for s in chosen for f in s[0]],
                [f for s in chosen for f in s[1]],
                [f for s in chosen for f in s[2]],
            )
            for chosen in product(*choices)
        ]

    total = translator.sequences.element(ZERO)
    for outer, forward, backward in split(body):
        first, second = (Term("mul", *fs) if fs else number(1) for fs in (forward, backward))
        if backward:
            inner = _convolution(translator, term, scope, first, second, rest)
        else:
            inner = translator.element(Term("sum", first, low, high, data=j), scope)
        total += reduce(Element.__mul__, (translator.element(f, scope) for f in outer), inner)
    return total


def _pieces(translator: Translator, part: Term, j: str, scope: Scope) -> list[Term]:
    """A factor that has both j and the index, as a product of simpler ones."""
    if len(pieces := spread(part)) > 1:
        return pieces
    if part.op in ("binomial", "ff") and j not in part.args[0].free:
        top, count = part.args
        translator.sequences.require_nonnegative(translator.line(top, scope))
        below = [top - count, count] if part.op == "binomial" else [top - count]
        return [Term("factorial", top), *(Term("inverse_factorial", x) for x in below)]
    if part.op == "pow" and part.args[0].op == "mul" and part.args[1] == number(-1):
        return [factor**-1 for factor in part.args[0].args]
    if part.op == "pow" and part.args[1].op == "add" and j not in part.args[0].free:
        base, exponent = part.args
        if translator.scalar(base, scope):  # 0^(k - j) is not 0^k/0^j
            return [base**addend for addend in exponent.args]
    raise OutOfClass


def _convolution(
    translator: Translator, term: Term, scope: Scope, first: Term, second: Term, rest: str
) -> Element:
    """The sum of first(j) second(rest) is a coefficient of the product of two series."""
    sequences, algebra, j = translator.sequences, translator.algebra, term.data
    low, high = (translator.line(end, scope) for end in term.args[1:])
    if low.slope:
        raise OutOfClass
    values = [
        scope[free] for part in (first, second) for free in part.free if free not in (j, rest)
    ]

    def find() -> Step:
        t = algebra.generators[SERIES_SYMBOL]
        series = _series(translator, first, j, low.offset, scope, 0)
        series *= _series(translator, second, rest, 0, scope, 1000)

        def theta(element: Element) -> Element:
            return element.derived(
                lambda c: t * calculus.derivative(algebra, c, SERIES_SYMBOL), lambda b: b.image
            )

        return _recurrence(translator, annihilator(series, theta))

    key = (("convolution", low.offset, j, first, second), *values)
    rule = sequences.once(("rule", *key), find)
    # Its name is the same whenever it is met again.
    title = sequences.once(("name", *key), lambda: f"C{len(sequences.facts) + 1}")
    summand = show(first * second).replace(
        rest, f"(n - {j}{f' + {low.offset}' * bool(low.offset)})"
    )
    last = f"n + {low.offset}" if low.offset else "n"
    sequences.facts[
        f"Let {title}(n) = sum({summand}, {j}, {low.offset}, {last}), a coefficient of the product "
        "of two series. Their differential equations give one for the product, and so a recurrence."
    ] = None
    return sequences.recurrent(key, f"{title}({{}})".format, rule, high.plus(-low.offset))


def _series(
    translator: Translator, term: Term, variable: str, first: int, scope: Scope, serial: int
) -> Element:
    """The sum of term(first + n) t^n over n >= 0, with its equation in theta = t d/dt."""
    algebra, evaluator, outer = translator.algebra, translator.evaluator, translator.sequences
    t, index = algebra.generators[SERIES_SYMBOL], outer.index
    sequences, element = translator.afresh(term, {**scope, variable: outer.k + first})
    recurrence = annihilator(element, sequences.shift)
    order = len(recurrence) - 1
    algebra.needs = []
    known = [
        evaluator.value(term, {**scope, variable: fmpq(first + n)})
        for n in range(sequences.checked(order))
    ]
    if any(isinstance(value, Mixed) for value in known) or outer.divides_by_index():
        raise OutOfClass
    # The sum of c_i(n) u(n + i) t^(n + order) over all n has no term from the start on.
    residue, operator = ZERO, ZERO
    for i, c in enumerate(recurrence):
        for n in range(-i, sequences.start):
            weight = evaluator.substitute(c, index, fmpq(n))
            residue += algebra.multiply(weight, known[n + i]) * t ** (n + order)
        operator += evaluator.substitute(c, index, outer.k - i) * t ** (order - i)
    *lower, leading = coefficients(algebra, plain(operator), index)
    basics = [Basic(serial + n) for n in range(len(lower))]
    powers = [outer.element(basic) for basic in basics]
    highest = (outer.element(residue) - sum(map(Element.__mul__, powers, lower))) * (1 / leading)
    for basic, image in zip(basics, [*powers[1:], highest], strict=False):
        basic.image = image
    return powers[0] if powers else highest


def _recurrence(translator: Translator, equation: Sequence[Value]) -> Step:
    """The step of the coefficients h of H, where the sum of q_i(t) theta^i H is 0."""
    algebra, k, index = translator.algebra, translator.sequences.k, translator.sequences.index
    by_power: dict[int, Value] = {}
    for i, q in enumerate(equation):
        for e, c in enumerate(coefficients(algebra, q, SERIES_SYMBOL)):
            by_power[e] = by_power.get(e, ZERO) + c * k**i
    # t^e w(theta) sends h to w(n - e) h(n - e). The equation is read at n = m + 1 + lowest.
    lowest = min(e for e, w in by_power.items() if w)
    weights = [plain(by_power[e]) for e in range(lowest, max(by_power) + 1)]
    weights += [ZERO] * (len(weights) == 1)

    def rule(m: Value) -> tuple[list[Value], Value]:
        found = [
            translator.evaluator.substitute(w, index, plain(m + 1 - e))
            for e, w in enumerate(weights)
        ]
        return [-w for w in found[1:]], found[0]

    return rule
