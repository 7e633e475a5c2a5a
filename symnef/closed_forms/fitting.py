"""Formulas that fit some terms of a sequence: hypergeometric terms, and sums of their multiples."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate

from sympy import Add, Expr, S, fraction

from symnef.closed_forms.hypergeometric import NoTerm, placed
from symnef.closed_forms.samples import Samples, Terms, index
from symnef.closed_forms.writing import written_term
from symnef.kernel.elementary import ONE
from symnef.kernel.rational import Value, Variable
from symnef.proving.elimination import common_denominator
from symnef.proving.guessing import fitted_recurrence, related
from symnef.proving.value_parts import content, moved

# The ratio of a hypergeometric term, and the functions that the term is multiplied by.
Kind = tuple[Value, Sequence[Expr]]

_ZEROS = 4


@dataclass(frozen=True)
class Window:
    """The terms at some `places`. A formula has `shown` for the index, if that is given."""

    samples: Samples
    term: Terms
    places: range
    shown: Expr | None = None

    @property
    def n(self) -> Variable:
        return index(self.samples.indices[0])

    def at(self, value: Value, place: int) -> Value:
        return placed(value, {self.n.label: place})

    def recurrence(self, order: int) -> list[Value] | None:
        """Polynomials c_i such that the sum of c_i S(n + i) is 0."""
        return fitted_recurrence(self.term, self.n, self.places, order)

    def ratio(self) -> Value | None:
        """S(n + 1)/S(n), if that is a rational function."""
        found = self.recurrence(1)
        return -found[0].over(found[1]) if found and found[0] else None

    def hypergeometric(self) -> Expr | None:
        """One such term, which may be 0."""
        if (ratio := self.ratio()) is None:
            return None if any(map(self.term, self.places[-_ZEROS:])) else S.Zero
        own = [n for n in self.places if self.term(n)]
        return self._written(ratio, place := own[2 * len(own) // 3], self.term(place))

    def _written(self, ratio: Value, place: int, value: Value) -> Expr:
        return written_term(self.samples, {self.n: ratio}, {self.n.label: place}, value, self.shown)

    def combination(self, kinds: Sequence[Kind]) -> Expr | None:
        """A sum of the kinds' products, with rational functions for coefficients."""
        ends = [x for ratio, _ in kinds for x, _ in ratio.factors()[1] if x.form]
        irregular = [n for n in self.places[:-1] if not all(self.at(x, n) for x in ends)]
        places = range(max([self.places[0] - 1, *irregular]) + 1, self.places[-1] + 1)
        if len(places) < 3 + sum(len(functions) for _, functions in kinds):
            return None
        columns, scales = [[*map(self.term, places)]], list[list[Value]]()
        for ratio, functions in kinds:
            steps = (self.at(ratio, n) for n in places[:-1])
            scales.append([*accumulate(steps, Value.__mul__, initial=ONE)])
            for terms in map(self.samples.terms, functions):
                columns.append([x * terms(n) for x, n in zip(scales[-1], places, strict=True)])
        if (found := related(columns, [{self.n: n} for n in places])) is None:
            return None
        weights, parts = iter([-x.over(found[0]) for x in found[1:]]), list[Expr]()
        for (ratio, functions), scale in zip(kinds, scales, strict=True):
            own = [(weight, x) for x in functions if (weight := next(weights))]
            parts += self._multiples(ratio, dict(zip(places, scale, strict=True)), own)
        return added(parts)

    def _multiples(
        self, ratio: Value, scale: dict[int, Value], parts: list[tuple[Value, Expr]]
    ) -> list[Expr]:
        """Where a term has several functions, it is written once."""
        samples = self.samples
        if ratio == ONE and not any(weight.denominator.atoms for weight, _ in parts):
            return [samples.factored(weight, x) for weight, x in parts]
        if not parts:
            return []
        common = reduce(_gcd, (weight for weight, _ in parts))
        rest = Add(*(samples.factored(weight.over(common), x) for weight, x in parts))
        if rest.could_extract_minus_sign():
            common, rest = -common, -rest
        ends = (common * common.denominator, common.denominator)
        regular = [n for n in scale if all(self.at(x, n) for x in ends)]
        if not regular:
            raise NoTerm
        place, ratio = regular[len(regular) // 2], ratio * moved(common, self.n, 1).over(common)
        term = self._written(ratio, place, scale[place] * self.at(common, place))
        return [samples.factored(ONE, term, rest)]


def added(parts: Sequence[Expr]) -> Expr:
    """Over one denominator, if all the parts have the same."""
    pairs = [fraction(x) for x in parts]
    below = next((x for _, x in pairs if not x.could_extract_minus_sign()), S.One)
    if len(parts) < 2 or below.is_number or any(x not in (below, -below) for _, x in pairs):
        return Add(*parts)
    return Add(*(top if x == below else -top for top, x in pairs)) / below


def _gcd(a: Value, b: Value) -> Value:
    """Both are multiples of it by polynomials with whole coefficients and no common factor."""
    found = a.over(common_denominator([b.over(a)]))
    return found * content([a.over(found), b.over(found)])
