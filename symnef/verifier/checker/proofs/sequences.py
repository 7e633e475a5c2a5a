"""The basic sequences of one proof, and the index from which everything said about them holds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

from flint import fmpq, fmpq_poly
from sympy import E, pi

from symnef.evaluation import calculus
from symnef.evaluation.algebra import ONE, ZERO, Algebra, Mixed, Value, brief, plain
from symnef.evaluation.recurrences import Step
from symnef.exact.quotients import Quotient
from symnef.verifier.checker.proofs.elements import Basic, Element, OutOfClass
from symnef.verifier.checker.proofs.text import atom, spelled

# A proof that needs more initial values than this gives way.
MAX_START = 400


class Line(NamedTuple):
    """slope * k + offset."""

    slope: int
    offset: int

    def plus(self, more: int) -> Line:
        return Line(self.slope, self.offset + more)


class Restart(Exception):
    """A sequence is needed further back than its basic terms reach, which have been moved."""


class Sequences:
    """Sequences in the symbol `index`. All relations hold for every whole value from `start` on.

    They hold in the field of rational functions of the other symbols. So a division by 1 + k v2 is
    harmless while v2 is a symbol: what is 0 in that field is 0 wherever it is defined. The symbols
    in `whole` are further indices, for which that is not enough; nothing may divide by them.
    """

    def __init__(
        self, algebra: Algebra, index: str, whole: Collection[str], lows: list[Any]
    ) -> None:
        self.algebra, self.index, self.whole = algebra, index, whole
        self.k = algebra.generators[index]
        self.start = self.sums = 0
        self.basics: list[Basic] = []
        self.facts: dict[str, None] = {}
        self._lows = lows
        self._known: list[tuple[Any, Any]] = []

    def once(self, key: Any, make: Callable[[], Any]) -> Any:
        """What was made for an equal key."""
        if (found := next((x for known, x in self._known if known == key), None)) is None:
            self._known.append((key, found := make()))
        return found

    def element(self, part: Basic | Value) -> Element:
        return Element.of(self.algebra, part)

    def basic(self, labels: tuple[str, ...], values: Iterable[Value], origin: Any = None) -> Basic:
        """A new basic sequence that is built from these values. The caller gives it its image."""
        algebra = self.algebra
        symbols = {name for x in values for name in algebra.symbols if algebra.involves(x, name)}
        self.basics.append(Basic(len(self.basics), labels, frozenset(symbols), origin))
        return self.basics[-1]

    def constant(self, value: Value) -> Element:
        """A value that has no index. A root or a logarithm becomes a constant sequence."""
        if not isinstance(value, Mixed):
            return self.element(value)

        def make(key: Any) -> Element:
            basic = self.basic((atom(brief(key)),) * 2, [self.algebra.mixed({key: ONE})])
            basic.image = self.element(basic)
            return basic.image

        found = (
            c if key == 1 else self.once(key, lambda key=key: make(key)) * c
            for key, c in value.parts.items()
        )
        return sum(found, self.element(ZERO))

    def at(self, line: Line) -> Value:
        return plain(self.k * line.slope + line.offset)

    def line(self, value: Value) -> Line:
        """A value that is linear in the index, with whole coefficients."""
        if calculus.degree(self.algebra, value, self.index) in (0, 1):
            found = [calculus.coefficient(self.algebra, value, self.index, n) for n in (1, 0)]
            if all(type(c) is fmpq and c.q == 1 for c in found):
                return Line(*(int(c.p) for c in found))
        raise OutOfClass

    def begin(self, start: int) -> None:
        self.start = max(self.start, start)
        if self.start > MAX_START:
            raise OutOfClass

    def checked(self, order: int) -> int:
        """How many values to work out for a recurrence of this order.

        A divisor that is 0 at the start stays 0. Each sum may hide it for one more step.
        """
        return self.start + max(order, 1) + self.sums

    def divides_by_index(self) -> bool:
        """Whether what was just evaluated is undefined at some value of a further index."""
        needs = self.algebra.needs
        return any(self.algebra.involves(need[0], name) for need in needs for name in self.whole)

    def require_nonnegative(self, line: Line) -> None:
        if line.slope <= 0 and (line.slope < 0 or line.offset < 0):
            raise OutOfClass
        self.begin(-(line.offset // line.slope) if line.slope else 0)

    def require_nonzero(self, value: Value) -> None:
        """Move the start past every whole number at which the value is 0 for all symbols."""
        if not value or any(self.algebra.involves(value, name) for name in self.whole):
            raise OutOfClass
        if type(value) is fmpq:
            return
        self._require_independent(value)
        place, groups = self.algebra.places[self.index], defaultdict(dict)
        self.algebra.meter.charge(500 * len(value.numerator))
        for exponents, c in value.numerator.terms():
            groups[(*exponents[:place], *exponents[place + 1 :])][int(exponents[place])] = c
        common = fmpq_poly()
        for group in groups.values():
            self.algebra.meter.charge(10 * max(group) ** 3)
            common = common.gcd(fmpq_poly([group.get(n, 0) for n in range(max(group) + 1)]))
        self.begin(max((int(root.p) + 1 for root, _ in common.roots() if root.q == 1), default=0))

    def _require_independent(self, value: Quotient) -> None:
        """Roots of primes and one transcendental number have no relation that the field lacks."""
        pairs = zip(self.algebra.field.generators, value.numerator.degrees(), strict=True)
        numbers = [generator for generator, degree in pairs if degree > 0 and generator.is_number]
        others = [x for x in numbers if not (x.is_Pow and x.base.is_prime and x.exp.is_Rational)]
        if others not in ([], [pi], [E]):
            raise OutOfClass

    def inverse(self, element: Element) -> Element:
        """1/element, for a product of sequences whose ratio of terms is rational and never 0."""
        if len(element.terms) != 1:
            raise OutOfClass
        ((monomial, c),) = element.terms.items()
        self.require_nonzero(c)
        for basic, _ in monomial:
            if (
                basic.image is None
                or basic.image.terms.keys() != {((basic, 1),)}
                or basic.symbols & {*self.whole}
            ):
                raise OutOfClass
            self.require_nonzero(basic.image.terms[((basic, 1),)])
        return element**-1

    def shift(self, element: Element) -> Element:
        """The element at k + 1."""
        field, place = self.algebra.field, self.algebra.places[self.index]
        moved = [gen + int(n == place) for n, gen in enumerate(field.context.gens())]

        def on_scalar(c: Value) -> Value:
            if not self.algebra.involves(c, self.index):
                return c
            degree = int(max(c.numerator.degrees()[place], c.denominator.degrees()[place]))
            self.algebra.meter.charge(300 * degree * (len(c.numerator) + len(c.denominator)))
            return Quotient(field, c.numerator.compose(*moved), c.denominator.compose(*moved))

        return element.mapped(on_scalar, lambda basic: basic.image)

    def recurrent(
        self, key: Sequence[Any], label: Callable[[str], str], rule: Step, line: Line
    ) -> Element:
        """A term of the sequence whose steps from 0 on follow `rule`.

        `key` is its name, and then the values that it is built from.
        """
        if line.slope <= 0:
            raise OutOfClass
        order, identity = len(rule(self.k)[0]), (line.slope, *key)
        record = next((known for known in self._lows if known[0] == identity), None)
        if record is None:
            self._lows.append(record := [identity, line.offset - order + 1])
        elif line.offset < record[1]:
            record[1] = line.offset
            raise Restart
        terms: dict[int, Element] = self.once(identity, dict)

        def term(offset: int) -> Element:
            for known in range(max(terms), offset):
                weights, divisor = rule(self.at(Line(line.slope, known)))
                self.require_nonzero(divisor := plain(divisor))
                earlier = (terms[known - j] * weight for j, weight in enumerate(weights))
                terms[known + 1] = sum(earlier, self.element(ZERO)) * (1 / divisor)
            return terms[offset]

        if not terms:
            window = [Line(line.slope, record[1] + j) for j in range(order)]
            self.require_nonnegative(window[-1])
            basics = [
                self.basic(self.labels(label, self.at(at)), key[1:], (key, at)) for at in window
            ]
            terms |= {at.offset: self.element(b) for at, b in zip(window, basics, strict=True)}
            for at, basic in zip(window, basics, strict=True):
                basic.image = term(at.offset + line.slope)
        return term(line.offset)

    def spelled(self, value: Value) -> str:
        return self.once(("spelled", value), lambda: spelled(self.algebra, value))

    def labels(self, name: Callable[..., str], *values: Value) -> tuple[str, ...]:
        """The name of a sequence at these values, and at the same with k + 1 for k."""
        later = [self.shift(self.element(value)).scalar() for value in values]
        return tuple(name(*map(self.spelled, group)) for group in (values, later))
