"""Polynomials in a few basic sequences or series, and the linear equation that each satisfies.

The coefficients are rational functions. An operator, the shift k -> k + 1 or t d/dt, sends each
basic one to such a polynomial, and only finitely many monomials ever arise. So some of the images
of an element are linearly dependent: that is its recurrence, or its differential equation.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Any

from symnef.evaluation.algebra import ONE, ZERO, Algebra, Value, plain
from symnef.exact.meter import STEP

MAX_RECURRENCE_ORDER = 16


class OutOfClass(Exception):
    """The statement is not of a kind that can be proved here."""


@dataclass(eq=False)
class Basic:
    """A basic sequence or series, and its `image` under the operator.

    `labels` name it at k and at k + 1. `symbols` are those that it may depend on. `origin` says
    which term of which sequence it is.
    """

    serial: int
    labels: tuple[str, ...] = ()
    symbols: frozenset[str] = frozenset()
    origin: Any = None
    image: Any = None


Monomial = tuple[tuple[Basic, int], ...]


def _times(a: Monomial, b: Monomial) -> Monomial:
    powers = dict(a)
    for basic, n in b:
        powers[basic] = powers.get(basic, 0) + n
    return tuple(sorted((pair for pair in powers.items() if pair[1]), key=lambda p: p[0].serial))


class Element:
    """A coefficient for each monomial. Whatever is not an `Element` is a coefficient."""

    def __init__(self, algebra: Algebra, terms: Iterable[tuple[Monomial, Value]] = ()) -> None:
        self.algebra = algebra
        algebra.meter.charge(STEP)
        total: dict[Monomial, Value] = {}
        for monomial, c in terms:
            total[monomial] = algebra.add(total[monomial], c) if monomial in total else c
        self.terms = {monomial: plain(c) for monomial, c in total.items() if c}

    @classmethod
    def of(cls, algebra: Algebra, part: Basic | Value) -> Element:
        return cls(algebra, [(((part, 1),), ONE) if isinstance(part, Basic) else ((), part)])

    def scalar(self) -> Value:
        """The coefficient, if no basic sequence is involved."""
        if self.terms.keys() - {()}:
            raise OutOfClass
        return self.terms.get((), ZERO)

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: Any) -> Element:
        theirs = other.terms.items() if isinstance(other, Element) else [((), plain(other))]
        return Element(self.algebra, [*self.terms.items(), *theirs])

    __radd__ = __add__

    def __sub__(self, other: Any) -> Element:
        return self + other * -1

    def __mul__(self, other: Any) -> Element:
        theirs = other.terms.items() if isinstance(other, Element) else [((), plain(other))]
        multiply = self.algebra.multiply
        pairs = ((_times(m, n), multiply(a, b)) for m, a in self.terms.items() for n, b in theirs)
        return Element(self.algebra, pairs)

    __rmul__ = __mul__

    def __pow__(self, exponent: int) -> Element:
        """A negative power needs a single term."""
        if len(self.terms) == 1:
            ((monomial, c),) = self.terms.items()
            raised = tuple((basic, n * exponent) for basic, n in monomial if exponent)
            return Element(self.algebra, [(raised, self.algebra.power(c, ONE * exponent))])
        if exponent < 0:
            raise OutOfClass
        return reduce(
            Element.__mul__, (self for _ in range(exponent)), Element.of(self.algebra, ONE)
        )

    def mapped(
        self, on_scalar: Callable[[Value], Value], on_basic: Callable[[Basic], Any]
    ) -> Element:
        """The image under a ring homomorphism."""
        total = Element(self.algebra)
        for monomial, c in self.terms.items():
            start = Element.of(self.algebra, on_scalar(c))
            total += reduce(Element.__mul__, (on_basic(b) ** n for b, n in monomial), start)
        return total

    def derived(
        self, on_scalar: Callable[[Value], Value], on_basic: Callable[[Basic], Any]
    ) -> Element:
        """The image under a derivation."""
        total = Element(
            self.algebra, ((monomial, on_scalar(c)) for monomial, c in self.terms.items())
        )
        for monomial, c in self.terms.items():
            for basic, n in monomial:
                rest = Element(self.algebra, [(_times(monomial, ((basic, -1),)), c * n)])
                total += rest * on_basic(basic)
        return total


def annihilator(element: Element, operator: Callable[[Element], Element]) -> list[Value]:
    """Polynomials c_0, ..., c_r such that the sum of c_i operator^i(element) is 0."""
    algebra, images = element.algebra, [element]
    reduced: list[tuple[Monomial, Element, list[Value]]] = []
    for order in range(MAX_RECURRENCE_ORDER + 1):
        rest, weights = images[-1], [ZERO] * order + [ONE]
        for pivot, row, row_weights in reduced:
            if c := rest.terms.get(pivot):
                c = -algebra.multiply(c, 1 / row.terms[pivot])
                rest += row * c
                for place, weight in enumerate(row_weights):
                    weights[place] = algebra.add(weights[place], algebra.multiply(weight, c))
        if not rest:
            return _certified(images, _cleared(algebra, weights))
        pivot = min(rest.terms, key=lambda m: len((algebra.field.zero + rest.terms[m]).numerator))
        reduced.append((pivot, rest, weights))
        images.append(operator(images[-1]))
    raise OutOfClass


def _cleared(algebra: Algebra, weights: list[Value]) -> list[Value]:
    for place in range(len(weights)):
        below = algebra.field.element((algebra.field.zero + weights[place]).denominator)
        weights = [plain(algebra.multiply(weight, below)) for weight in weights]
    return weights


def _certified(images: list[Element], weights: list[Value]) -> list[Value]:
    """The elimination only finds the equation. This check, with no division, is what proves it."""
    if sum(image * weight for image, weight in zip(images, weights, strict=True)):
        raise OutOfClass
    return weights
