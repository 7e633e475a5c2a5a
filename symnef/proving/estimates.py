"""Ways to bound a value d from below: d less multiples of what is not negative is left to show."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import permutations
from math import prod
from typing import NamedTuple

from symnef.kernel.discrete import Recurrent, Sum, aligned, total
from symnef.kernel.elementary import ONE, STIRLING, ZERO, InverseGamma, Power, line, power
from symnef.kernel.rational import Atom, Monomial, Value, Variable, monomial, variable
from symnef.kernel.regions import narrowed
from symnef.kernel.rules import Goal, fact
from symnef.kernel.session import within
from symnef.kernel.taylor import Coefficient
from symnef.proving.elimination import combination, common_denominator
from symnef.proving.known_bounds import Bound
from symnef.proving.positivity import known_sign
from symnef.proving.shifting import Move
from symnef.proving.splitting import Step
from symnef.proving.value_parts import by_powers, common_unit, degree
from symnef.verdicts.kernel_terms import term_of

_MAX_GROUPS = 5
# The recurrence of these moves a second index.
_TABLES = (*STIRLING, "coeff")


class Part(NamedTuple):
    """A multiple of a value that is not negative: by a fact, a bound or, for None, a new lemma."""

    times: Value
    value: Value
    source: Step | Bound | None = None

    @property
    def is_identity(self) -> bool:
        """Then the multiple may have any sign."""
        return isinstance(self.source, Bound) and self.source.relation == "="


Estimate = Sequence[Part]


def less(d: Value, parts: Estimate) -> Value:
    return aligned([d - sum((part.times * part.value for part in parts), ZERO)])[0]


def _groups(d: Value, is_chosen: Callable[[Atom], bool]) -> dict[Monomial, Value]:
    return {powers: c.over(d.denominator) for powers, c in d.collected(is_chosen).items()}


def _rows(
    values: Sequence[Value], is_chosen: Callable[[Atom], bool]
) -> list[dict[Monomial, Value]]:
    """The groups of each, once no chosen atom is left in a denominator."""
    scale = common_denominator(x for x in values if any(map(is_chosen, x.denominator.atoms)))
    return [_groups(x * scale, is_chosen) for x in values]


def _by_fact(goal: Goal, times: Value, entry: Step) -> Part:
    return Part(times, fact(goal, entry, [])[0], entry)


def cancelling(d: Value, known: Value, atom: Atom) -> Value | None:
    """The multiple of `known` that has the atom as d has it, if both are linear in it."""
    if degree(d, atom) != 1 or degree(known, atom) != 1:
        return None
    return by_powers(d, atom)[1].over(by_powers(known, atom)[1])


def term_by_term(d: Value) -> Iterator[Estimate]:
    """The factor of each product of powers, or of all that varies, is not negative by itself."""

    def is_large(atom: Atom) -> bool:
        is_index = isinstance(atom, Variable) and atom.kind == "whole"
        return bool(atom.free) and not is_index and atom.label != "log"

    for is_chosen in (is_large, lambda atom: bool(atom.free)):
        if len(groups := d.collected(is_chosen)) > 1:
            yield [Part(monomial(x).over(d.denominator), c) for x, c in groups.items()]


def by_summands(goal: Goal, name: str, d: Value) -> Iterator[Estimate]:
    """Sums whose terms move with their end are compared up to any end, the new index `name`."""
    sums = [x for x in d.atoms if isinstance(x, Sum)]
    if len({x.args[2] for x in sums}) > 1 or not any(x.args[0].free & x.args[2].free for x in sums):
        return
    m, (_, low, high) = variable(name, "whole").value, sums[0].args
    own = sum((monomial(x) * c for x, c in _groups(d, sums.__contains__).items() if x), ZERO)
    region = narrowed(goal.region, [line(m - low + 1, "a bound"), line(high - m, "a bound")])
    with within(region):
        cut = own.replaced({x: total(x.opened(x.args[0]), x.args[1], m) for x in sums})
    at = {x: variable(x, "whole").value for x in goal.indices} | {name: high}
    yield [Part(ONE, own, Bound(term_of(cut), region, at))]


def by_logarithms(goal: Goal, d: Value) -> Iterator[Estimate]:
    """log b >= 1 - 1/b, where b, or a power of it, gathers logarithms with like factors."""
    groups = _groups(d, lambda atom: atom.label == "log")
    logs = {x[0][0]: c for x, c in groups.items() if len(x) == 1 and x[0][1] == 1}
    seen, orders = set[Value](), sorted({1, *(x.order or 1 for x in d.atoms if x.free)})
    for c in logs.values():
        ratios = {x: n for x, other in logs.items() if (n := other.over(c).number) is not None}
        for chosen in (ratios, {x: n for x, n in ratios.items() if x.free}):
            if chosen and (side := known_sign(c)):
                unit = common_unit(chosen.values()) * side
                b = prod((x.args[0] ** int((-n / unit).p) for x, n in chosen.items()), start=ONE)
                for order in orders if b not in seen else ():
                    root = ["pow", term_of(b), ["number", f"1/{order}"]]
                    yield [_by_fact(goal, c * unit * order, {"tangent": [root, 1]})]
                seen.add(b)


def _is_exponential(atom: Atom) -> bool:
    return isinstance(atom, Power) and bool(atom.exponent.free) and known_sign(atom.base) > 0


def _as_power(above: Monomial, below: Monomial) -> tuple[Value, Value] | None:
    """A base and an exponent, for a quotient of products of powers."""
    factors = [(x.args[0], x.args[1] * n) for x, n in above]
    factors += [(x.args[0], x.args[1] * -n) for x, n in below]
    if len({base for base, _ in factors}) == 1:
        return factors[0][0], sum((u for _, u in factors), ZERO)
    ratios = [n for _, u in factors if (n := u.over(factors[0][1]).number) is not None]
    if len(ratios) < len(factors):
        return None
    unit = common_unit(ratios)
    bases = (base ** int((n / unit).p) for (base, _), n in zip(factors, ratios, strict=True))
    return prod(bases, start=ONE), factors[0][1] * unit


def by_exponentials(goal: Goal, d: Value) -> Iterator[Estimate]:
    """One power P is at least another, N, or is at least N (1 + log(P/N)). N may be 1."""
    held = [x.args for x in d.atoms if x.label == "pow"]
    level = [power(b, u) for b, own in held for _, u in held if ((own - u).number or 0) > 0]
    d = aligned([d, *level])[0]
    groups = {(): ZERO} | _groups(d, _is_exponential)
    tangents, comparisons = list[Estimate](), list[Estimate]()
    for (above, a), (below, b) in permutations(groups.items(), 2):
        if len(groups) > _MAX_GROUPS or not a or (b and known_sign(b) > 0 and below):
            continue
        P, N, side = monomial(above), monomial(below), known_sign(a)
        if side > 0 and (pair := _as_power(above, below)) and power(*pair) * N == P:
            tangents.append([_by_fact(goal, a * N, {"tangent": [*map(term_of, pair)]})])
        if side >= 0 and b and known_sign(b) < 0 and d.over(P - N).atoms:
            comparisons.append([Part(-b, P - N)])
    yield from tangents if len(groups) <= 2 else ()
    yield from comparisons
    yield from tangents if len(groups) > 2 else ()


def by_squares(d: Value) -> Iterator[Estimate]:
    """P - N is (P^2 - N^2)/(P + N), which has fewer roots."""
    if not any(atom.order == 2 and atom.free and not is_hard(atom) for atom in d.atoms):
        return
    groups = d.collected(lambda atom: atom.order == 2)
    terms = [monomial(powers) * c for powers, c in groups.items()]
    P, N = (sum((x * side for x in terms if known_sign(x) == side), ZERO) for side in (1, -1))
    if P and N and d * d.denominator == P - N:
        yield [Part(ONE.over((P + N) * d.denominator), P * P - N * N)]


def by_triangle(goal: Goal, d: Value) -> Iterator[Estimate]:
    """The absolute value of a sequence is at most the sum of those of the terms of its rule."""
    for atom in (x for x in d.atoms if x.label == "abs" and x.free):
        whole = atom.args[0]
        if (inner := whole.atom) and inner.positions():
            terms = _groups(inner.stepped(0), is_hard)
            parts = [term_of(monomial(powers) * c) for powers, c in terms.items()]
            entry: Step = {"triangle": [term_of(whole), *parts]}
            known = fact(goal, entry, [])[0]
            if times := cancelling(d, known, atom):
                yield [Part(times, known, entry)]


def is_hard(atom: Atom) -> bool:
    """Whether only its recurrence says how large it is."""
    is_counted = isinstance(atom, Recurrent | Sum | Coefficient) or atom.label in STIRLING
    return is_counted or (atom.label == "abs" and any(map(is_hard, atom.args[0].atoms)))


class Hypotheses:
    """The goal at earlier values of the index `name`, which an induction calls `label`."""

    def __init__(self, goal: Goal, name: str, step: int, label: str) -> None:
        self._goal, self._name, self._step, self._label = goal, name, step, label
        self._k = variable(name, "whole")

    def _shifts(self, order: int, is_wide: bool) -> list[Move]:
        """Back by up to `order` steps, and if `is_wide` by one in another index too."""
        others: list[Mapping[str, int]] = [{}]
        others += ({x: -1} for x in self._goal.indices if is_wide and x != self._name)
        backs = range(1, order + 1)
        return [Move({**other, self._name: -n * self._step}) for n in backs for other in others]

    def _part(self, times: Value, move: Move) -> Part:
        return Part(times, move.image(self._goal), move.entry(self._goal, self._label))

    def after_triangle(self, d: Value) -> Iterator[Estimate]:
        for first in by_triangle(self._goal, d):
            parts = [*first]
            for move in self._shifts(2, is_wide=True):
                rest, image = less(d, parts), move.image(self._goal)
                bars = (x for x in image.atoms if x.label == "abs" and is_hard(x))
                if (atom := next(bars, None)) and (times := cancelling(rest, image, atom)):
                    parts.append(self._part(times, move))
            yield from [parts] if len(parts) > 1 else ()

    def without_sequences(self, d: Value) -> Iterator[Estimate]:
        """With the weights for which all sums and sequences cancel."""

        is_wide = any(x.label in _TABLES for x in d.atoms)

        def is_chosen(atom: Atom) -> bool:
            return self._k in atom.free and (atom.label in _TABLES if is_wide else is_hard(atom))

        for order in (1, 2, 3) if any(map(is_chosen, d.atoms)) else ():
            moves = self._shifts(order, is_wide)
            values = aligned([d, *(move.image(self._goal) for move in moves)])
            rows = _rows(values, is_chosen)
            if weights := combination([{x: c for x, c in row.items() if x} for row in rows]):
                pairs = zip(weights[1:], moves, strict=True)
                yield from filter(None, [[self._part(-c, move) for c, move in pairs if c]])
                return

    def without_one_term(self, d: Value) -> Iterator[Estimate]:
        """With a weight for which one product of powers, factorials and sequences cancels."""

        def is_chosen(atom: Atom) -> bool:
            is_power = isinstance(atom, Power) and self._k in atom.exponent.free
            return is_power or (
                self._k in atom.free and (is_hard(atom) or isinstance(atom, InverseGamma))
            )

        if any(x.label in _TABLES for x in d.atoms):
            return  # the step would only bring in more of them
        (move,) = self._shifts(1, is_wide=False)
        now, before = _rows(aligned([d, move.image(self._goal)]), is_chosen)
        weights = [c.over(before[x]) for x, c in now.items() if x in before and len(now) > 1]
        for weight in dict.fromkeys(weights):
            yield [self._part(weight, move)]

    def as_pascal(self, d: Value) -> Iterator[Estimate]:
        """As binomial(k, l) is the sum of two entries of the row before."""
        if len(moves := self._shifts(1, is_wide=True)) == 2:
            parts = [self._part(ONE, move) for move in moves]
            counts = [
                sum(isinstance(x, InverseGamma) for x in y.atoms) for y in (less(d, parts), d)
            ]
            yield from [parts] if counts[0] < counts[1] else ()
