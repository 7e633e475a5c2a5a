"""A term, as a polynomial in basic sequences of one index."""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import reduce
from math import factorial

from flint import fmpq

from symnef.evaluation import calculus
from symnef.evaluation.algebra import ONE, ZERO, Mixed, Value, plain
from symnef.evaluation.evaluator import Evaluator, Scope, spread
from symnef.evaluation.recurrences import STEPS, step
from symnef.terms.printing import with_angle
from symnef.terms.tree import Term, name, number
from symnef.verifier.checker.proofs import expectations, sums
from symnef.verifier.checker.proofs.elements import Basic, Element, OutOfClass
from symnef.verifier.checker.proofs.sequences import Line, Restart, Sequences
from symnef.verifier.checker.proofs.text import atom

_MAX_RESTARTS = 40
_MAX_SLOPE = 12
# At a fixed degree these are polynomials in their other arguments.
_POLYNOMIALS = {"p", "tau", "hermite", "hermite_e", "laguerre", "a_hat", "rf", "ff", "binomial"}


def translate(
    evaluator: Evaluator, term: Term, scope: Scope, index: str, others: Collection[str]
) -> tuple[Sequences, Element]:
    """The term as a sequence in `index`. That and the `others` are symbols of the evaluator."""
    lows: list[object] = []
    for _ in range(_MAX_RESTARTS):
        sequences = Sequences(evaluator.algebra, index, others, lows)
        try:
            return sequences, Translator(evaluator, sequences).element(term, scope)
        except Restart:
            continue
    raise OutOfClass


def _with_norms_paired(term: Term) -> Term | None:
    """A product in which p_hat's normaliser occurs twice, with 1/(a_k V^k) for the two."""
    parts = spread(term)
    for norm in parts:
        if norm.op == "inverse_norm" and parts.count(norm) > 1:
            k, V, v = norm.args
            parts.remove(norm)
            parts.remove(norm)
            return Term("mul", *parts, (Term("factorial", k) * Term("a_hat", k, v) * V**k) ** -1)
    return None


class Translator:
    """A scope gives each name a value in which the index is a symbol."""

    def __init__(self, evaluator: Evaluator, sequences: Sequences) -> None:
        self.evaluator, self.sequences, self.algebra = evaluator, sequences, evaluator.algebra

    def afresh(self, term: Term, scope: Scope) -> tuple[Sequences, Element]:
        """The term with basic sequences and a start of its own."""
        return translate(self.evaluator, term, scope, self.sequences.index, self.sequences.whole)

    def moves(self, value: Value) -> bool:
        return self.algebra.involves(value, self.sequences.index)

    def has_index(self, term: Term, scope: Scope) -> bool:
        """Whether the term depends on this index, or on a further one."""
        indices = (self.sequences.index, *self.sequences.whole)
        return any(self.algebra.involves(scope[free], x) for free in term.free for x in indices)

    def element(self, term: Term, scope: Scope) -> Element:
        sequences = self.sequences
        indices = (sequences.index, *sequences.whole)
        if not self.has_index(term, scope):
            return sequences.constant(self.evaluator.value(term, scope))
        if term.op in ("diff", "coeff", "E") and self.evaluator.bound[term.data] in indices:
            raise OutOfClass
        if (paired := _with_norms_paired(term)) is not None:
            return self.element(paired, scope)
        match term.op:
            case "name":
                return sequences.constant(scope[term.data])
            case "add":
                return reduce(Element.__add__, (self.element(part, scope) for part in term.args))
            case "mul":
                return reduce(Element.__mul__, (self.element(part, scope) for part in term.args))
            case "pow":
                return self._power(term, scope)
            case "sum" | "prod":
                return sums.accumulated(self, term, scope)
            case "harmonic":
                series = Term("sum", name("j'") ** -1, number(1), term.args[0], data="j'")
                return self.element(series, scope)
            case "Gamma":
                return self.element(Term("factorial", term.args[0] - 1), scope)
            case "diff":
                return self._derivative(term, scope, scope[term.data])[0]
            case "coeff":
                return self._coefficient(term, scope)
            case "E":
                return expectations.expectation(self, term, scope)
            case "delta":
                return self._delta(self.line(term.args[0] - term.args[1], scope))
            case "when":
                return self._when(term, scope)
            case "double_factorial":
                return self._double_factorial(self.line(term.args[0], scope))
            case op if op in STEPS or op in ("p", "tau"):
                return self._sequence(term, scope)
        raise OutOfClass

    def scalar(self, term: Term, scope: Scope) -> Value:
        return self.element(term, scope).scalar()

    def line(self, term: Term, scope: Scope) -> Line:
        line = self.sequences.line(self.scalar(term, scope))
        if abs(line.slope) > _MAX_SLOPE:
            raise OutOfClass
        return line

    def hypergeometric(
        self, key: object, labels: tuple[str, ...], values: list[Value], ratio: Value
    ) -> Element:
        """A sequence that k -> k + 1 multiplies by `ratio`."""

        def make() -> Element:
            basic = self.sequences.basic(labels, values)
            basic.image = self.sequences.element(basic) * ratio
            return self.sequences.element(basic)

        return self.sequences.once(key, make)

    def _power(self, term: Term, scope: Scope) -> Element:
        sequences = self.sequences
        base, exponent = self.element(term.args[0], scope), self.line(term.args[1], scope)
        if not exponent.slope:
            return (base if exponent.offset >= 0 else sequences.inverse(base)) ** abs(
                exponent.offset
            )
        if base.terms.keys() - {()}:
            return self._power_of_root(term.args[0], scope, exponent)
        if self.moves(value := base.scalar()):
            raise OutOfClass
        if exponent.slope < 0:
            value, exponent = (
                sequences.inverse(base).scalar(),
                Line(-exponent.slope, -exponent.offset),
            )
        text = atom(sequences.spelled(value))
        return sequences.recurrent(
            ("pow", value), lambda n: f"{text}^{atom(n)}", lambda _: ([value], ONE), exponent
        )

    def _power_of_root(self, root: Term, scope: Scope, exponent: Line) -> Element:
        """A power of sqrt(2), say, which two steps multiply by a scalar."""
        if self.has_index(root, scope):
            raise OutOfClass
        value = self.evaluator.value(root, scope)
        if exponent.slope < 0:
            value, exponent = self.algebra.inverse(value), Line(-exponent.slope, -exponent.offset)
        if isinstance(square := plain(self.algebra.multiply(value, value)), Mixed):
            raise OutOfClass
        text = atom(self.sequences.spelled(value))
        return self.sequences.recurrent(
            ("root", value),
            lambda n: f"{text}^{atom(n)}",
            lambda _: ([ZERO, square], ONE),
            exponent,
        )

    def _delta(self, gap: Line) -> Element:
        if gap.slope:
            self.sequences.require_nonzero(self.sequences.at(gap))
        return self.sequences.element(ONE if gap == (0, 0) else ZERO)

    def _when(self, term: Term, scope: Scope) -> Element:
        slope, offset = self.line(term.args[0], scope)
        self.sequences.begin(-offset // slope + 1 if slope else 0)
        eventual = slope or offset
        return self.element(
            term.args[1 if (eventual > 0) - (eventual < 0) in term.data else 2], scope
        )

    def _double_factorial(self, line: Line) -> Element:
        if line.slope % 2:
            return self.sequences.recurrent(
                ("!!",), "({})!!".format, lambda n: ([ZERO, n + 1], ONE), line
            )
        odd = line.offset % 2  # the sequence (2 n - odd)!!
        return self.sequences.recurrent(
            (f"!!{odd}",),
            f"(2*({{}}){' - 1' * odd})!!".format,
            lambda n: ([2 * n + 2 - odd], ONE),
            Line(line.slope // 2, (line.offset + odd) // 2),
        )

    def _sequence(self, term: Term, scope: Scope) -> Element:
        op, sequences = term.op, self.sequences
        count, *rest = term.args[::-1] if op in ("rf", "ff", "binomial") else term.args
        line, values = self.line(count, scope), [self.scalar(part, scope) for part in rest]
        if not line.slope:
            if op not in _POLYNOMIALS or (line.offset < 0 and op in ("rf", "ff", "a_hat")):
                raise OutOfClass
            return sequences.element(self.evaluator.row(op, line.offset, values))
        if not any(map(self.moves, values)):
            return self.named(op, line, values, term)
        if op not in ("rf", "ff", "binomial"):
            raise OutOfClass
        top = values[0] + sequences.at(line) - 1 if op == "rf" else values[0]
        falling = self._falling(plain(top), line)
        return falling * self.named("inverse_factorial", line, []) if op == "binomial" else falling

    def named(self, op: str, line: Line, values: list[Value], term: Term | None = None) -> Element:
        """A sequence of `recurrences`, with arguments that have no index."""
        shown = [self.sequences.spelled(x) for x in values[: 2 if op in ("p", "tau") else None]]
        shown = shown[:1] if op in ("p", "tau") and shown[1] == "mu" else shown
        shown = with_angle(shown[:-2], term) if term and op == "meixner_pollaczek" else shown

        def label(degree: str) -> str:
            arguments = [*shown, degree] if op in ("rf", "ff", "binomial") else [degree, *shown]
            forms = {"factorial": f"{atom(degree)}!", "inverse_factorial": f"(1/{atom(degree)}!)"}
            return forms.get(op, f"{op}({', '.join(arguments)})")

        return self.sequences.recurrent((op, *values), label, step(self.algebra, op, values), line)

    def _falling(self, top: Value, count: Line) -> Element:
        """ff(A, B) is A!/(A - B)!, and its ratio holds as an identity in the constant term of A."""
        sequences, index = self.sequences, self.sequences.index
        if calculus.degree(self.algebra, top, index) not in (0, 1):
            raise OutOfClass
        rise = sequences.line(calculus.coefficient(self.algebra, top, index, 1)).offset
        sequences.require_nonnegative(count)
        ratio = ONE
        for start, steps, side in (
            (top, rise, 1),
            (top - sequences.at(count), rise - count.slope, -1),
        ):
            for j in range(min(steps, 0), max(steps, 0)):
                factor = sequences.element(start + j + 1)
                ratio *= (factor if side * steps > 0 else sequences.inverse(factor)).scalar()
        labels = sequences.labels("ff({}, {})".format, top, sequences.at(count))
        return self.hypergeometric(("falling", top, count), labels, [top], ratio)

    def _derivative(self, term: Term, scope: Scope, point: Value) -> tuple[Element, int]:
        """The derivative of the body at a point, and its order."""
        (body, count), symbol, algebra = term.args, self.evaluator.bound[term.data], self.algebra
        slope, times = self.line(count, scope)
        if slope or times < 0 or isinstance(point, Mixed) or self.moves(point):
            raise OutOfClass
        self.element(body, {**scope, term.data: point})  # each divisor must not be 0 at the point
        found = self.element(body, {**scope, term.data: algebra.generators[symbol]})

        def derive(element: Element) -> Element:
            return element.derived(lambda c: calculus.derivative(algebra, c, symbol), derived_basic)

        def derived_basic(basic: Basic) -> Element:
            label = f"diff({{}}, {term.data})".format
            return self._image(basic, (symbol,), label, derive) or self.sequences.element(ZERO)

        def place(element: Element) -> Element:
            return element.mapped(placed_scalar, placed_basic)

        def placed_scalar(c: Value) -> Value:
            below = algebra.field.element((algebra.field.zero + c).denominator)
            self.sequences.require_nonzero(plain(self.evaluator.substitute(below, symbol, point)))
            return self.evaluator.substitute(c, symbol, point)

        def placed_basic(basic: Basic) -> Element:
            label = f"[{{}} at {term.data} = {self.sequences.spelled(point)}]".format
            return self._image(basic, (symbol, point), label, place) or self.sequences.element(
                basic
            )

        for _ in range(times):
            found = derive(found)
        return found if point is algebra.generators[symbol] else place(found), times

    def _image(
        self,
        basic: Basic,
        how: tuple[Value, ...],
        label: Callable[[str], str],
        operator: Callable[[Element], Element],
    ) -> Element | None:
        """The image of a basic sequence under an operator on the symbol `how[0]`, if it has that.

        The operator commutes with the shift, which gives the new sequence its own rule.
        """
        if how[0] not in basic.symbols:
            return None
        made: list[Basic] = self.sequences.once((basic, *how), list)
        if not made:
            made.append(new := self.sequences.basic(tuple(map(label, basic.labels)), how[1:]))
            new.symbols |= basic.symbols - {how[0]} if how[1:] else basic.symbols
            new.image = operator(basic.image)
        return self.sequences.element(made[0])

    def _coefficient(self, term: Term, scope: Scope) -> Element:
        (body, count), symbol = term.args, self.evaluator.bound[term.data]
        if not (line := self.line(count, scope)).slope:
            self.evaluator.regular.add(term)
            found, times = self._derivative(term, scope, ZERO)
            return found * fmpq(1, factorial(times))
        scope = {**scope, term.data: self.algebra.generators[symbol]}
        if self.has_index(body, scope):
            raise OutOfClass
        found = expectations.of_closed_form(self, self.evaluator.value(body, scope), symbol, line)
        return found * self.named("inverse_factorial", line, [])
