"""The telescoper of a summand w(k) a(j) b(k - j), read off the product of two series.

Write m = k - j, X(p, q) for the sum of j^p a(j) m^q b(m), and t for the shift of k by -1. The
recurrences of a and of b relate the X(p, q) with multiples that are polynomials in t alone, and
k^s X(0, 0) is a combination of them. So the equations hold neither j nor k.
"""

from collections.abc import Callable, Iterator, Sequence
from math import comb, prod
from typing import NamedTuple

from symnef.kernel.discrete import aligned
from symnef.kernel.elementary import ONE, ZERO
from symnef.kernel.rational import Atom, Value, Variable, variable
from symnef.proving.dependence import dependence
from symnef.proving.elimination import cleared, combination
from symnef.proving.value_parts import degree, raised

Vector = dict[tuple[int, int], Value]
# Relates the atoms of some values, which differ by shifts of j.
Aligner = Callable[[Sequence[Value]], list[Value]]

_MAX_ORDER, _MAX_DERIVATIVES = 12, 9


class _Relation(NamedTuple):
    """A combination of the X(p, q). Its summand is G(j + 1) - G(j), where G is `certificate()`."""

    vector: Vector
    certificate: Callable[[], Value]


class Convolution:
    """A summand in its three factors. `b` is a value in k and j."""

    def __init__(self, w: Value, a: Value, b: Value, k: Variable, j: Variable) -> None:
        self._w, self._a, self._b, self._k, self._j = w, a, b, k, j
        self._t = variable("#shift", "real")

    @staticmethod
    def of(summand: Value, k: Variable, j: Variable) -> "Convolution | None":
        number, factors = summand.factors()
        parts = [[Value.of(number)], [], []]
        for x, n in factors:
            place = 0 if j not in x.free else 1 if k not in x.free else 2
            if place == 2 and x.at({k: k.value + 1, j: j.value + 1}) != x:
                return None
            parts[place].append(raised(x, n))
        w, a, b = (prod(part, start=ONE) for part in parts)
        return Convolution(w, a, b, k, j) if parts[1] and parts[2] else None

    def _moved(self, x: Value, by_k: int, by_j: int) -> Value:
        return x.at({self._k: self._k.value - by_k, self._j: self._j.value - by_j})

    def _recurrence(self, x: Value, side: int, aligner: Aligner) -> list[Value] | None:
        """Polynomials c_i(j) with c_0 u(j) + c_1 u(j - 1) + ... = 0. At `side` 1 u is a, else b."""
        for order in range(1, _MAX_ORDER + 1):
            shifts = [self._moved(x, 0, side * i) for i in range(order + 1)]
            if weights := dependence(aligner(shifts)):
                own = {} if side > 0 else {self._k: ZERO, self._j: -self._j.value}
                return [c.at(own) for c in cleared(weights)]
        return None

    def _relations(self, rules: Sequence[Sequence[Value]], most: int) -> Iterator[_Relation]:
        """Each recurrence, times each monomial in j and m that keeps its degree at `most`."""
        for side, rule in enumerate(rules):
            room = most - max(degree(c, self._j) for c in rule)
            for own in range(room + 1):
                for other in range(room - own + 1):
                    yield self._relation(rule, side == 0, own, other)

    def _relation(self, rule: Sequence[Value], is_of_a: bool, own: int, other: int) -> _Relation:
        j, vector = self._j, Vector()
        weights = [(c * j.value**own).at({j: j.value + i}) for i, c in enumerate(rule)]
        for i, weight in enumerate(weights):
            for p, c in weight.powers_of(j).items():
                key = (p, other) if is_of_a else (other, p)
                vector[key] = vector.get(key, ZERO) + c * self._t.value**i

        def certificate() -> Value:
            rest = self._a * self._b * (self._k.value - j.value) ** other
            pairs = ((i, h) for i in range(len(rule) * is_of_a) for h in range(1, i + 1))
            return sum((self._moved(weights[i] * rest, i, h) for i, h in pairs), ZERO)

        return _Relation(vector, certificate)

    def telescoper(self, aligner: Aligner) -> tuple[list[Value], Value] | None:
        """The multiples of the summand at k, k - 1, ..., and their G."""
        first = self._recurrence(self._a, 1, aligner)
        second = first and self._recurrence(self._b, -1, aligner)
        if not first or not second:
            return None
        # With a root as a symbol, common factors cancel as they would in its field.
        roots = {x for c in (*first, *second) for x in c.atoms if x.order}
        masks = {x: variable(f"#root{x.serial}", "real") for x in roots}
        masked = {x: mask.value for x, mask in masks.items()}
        first, second = ([c.replaced(masked) for c in rule] for rule in (first, second))
        for most in range(_MAX_DERIVATIVES + 1):
            relations = [*self._relations([first, second], most)]
            powers = [
                {(p, s - p): Value.of(comb(s, p)) for p in range(s + 1)}
                for s in range(most, -1, -1)
            ]
            if weights := combination([powers[0], *(x.vector for x in relations), *powers[1:]]):
                top, *rest = [c.powers_of(self._t) for c in cleared(weights)]
                multiples, G = self._spelled(
                    [top, *rest[len(relations) :]], zip(rest, relations, strict=False)
                )
                shown: dict[Atom, Value] = {mask: x.value for x, mask in masks.items()}
                return [c.replaced(shown) for c in multiples], G.replaced(shown)
        return None

    def _spelled(
        self,
        by_power: Sequence[dict[int, Value]],
        used: Iterator[tuple[dict[int, Value], _Relation]],
    ) -> tuple[list[Value], Value]:
        shifts = {i for part in by_power for i in part}
        first, multiples, G = min(shifts), [], ZERO
        for i in range(first, max(shifts) + 1):
            k = self._k.value - (i - first)
            c = sum((x.get(i, ZERO) * k**s for s, x in enumerate(reversed(by_power))), ZERO)
            multiples.append(c * self._w.over(self._moved(self._w, i - first, 0)))
        for times, relation in used:
            own = relation.certificate() if times else ZERO
            G -= sum((c * self._moved(own, i - first, 0) for i, c in times.items()), ZERO)
        return aligned(multiples), G * self._w
