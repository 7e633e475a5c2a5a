"""Sums and recurrent sequences, and how atoms that differ by a shift are related."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import accumulate

from symnef.kernel.elementary import ONE, ZERO, line, power, when
from symnef.kernel.rational import Atom, Position, Substitution, Value, Variable, fresh
from symnef.kernel.regions import opposite
from symnef.kernel.session import Rejected, assuming, charge, current, holds, remembered, require

Body = Callable[[Value], Value]
# From n, the w_0, w_1, ... and g of u(n + 1) = w_0 u(n) + w_1 u(n - 1) + ... + g.
Rule = Callable[[Value], Sequence[Value]]


@contextmanager
def running(low: Value, high: Value) -> Iterator[Variable]:
    """A new whole variable, which is assumed to lie between these."""
    with fresh("whole") as j, assuming(line(j.value - low, ""), line(high - j.value, "")):
        yield j


class Sum(Atom):
    """The sum of the first argument from the second to the third; 0 if that is empty."""

    def mapped(self, change: Body, values: Substitution | None = None) -> Value:
        body, ends = self.opened(self.args[0], values), (x.at(values or {}) for x in self.args[1:])
        return total(lambda j: change(body(j)), *ends)

    def at(self, values: Substitution) -> Value:
        return self.mapped(lambda x: x, values)

    def sign(self) -> int:
        with running(*self.args[1:]) as j:
            return self.opened(self.args[0])(j.value).sign()

    def positions(self) -> Sequence[Position]:
        (low, first), (high, last) = (end.shifted() for end in self.args[1:])
        family = (Sum, self.args[0], low, high)
        return [((family, "high"), last, 1), ((family, "low"), -first, 1)]

    def stepped(self, which: int) -> Value:
        body, low, high = self.args
        require(line(high - low, "a bound"), "a term is taken from a sum that may be empty")
        rest = self.made("sum", body, low + which, high - 1 + which, bound=self.bound)
        return rest + self.opened(body)(low if which else high)


def total(summand: Body, low: Value, high: Value) -> Value:
    line(low, "a bound")
    if holds(opposite(span := line(high - low, "a bound"))):
        return Value.of(0)
    if len(span) == 1:
        charge(10_000 * span[""])
        return sum((summand(low + n) for n in range(span[""] + 1)), Value.of(0))
    with running(low, high) as j:
        return (body := summand(j.value)) and Sum.binding("sum", j, body, low, high)


class Recurrent(Atom):
    """u(n), from n, the first values, and then the rule. The label counts the first values.

    u is 0 at negative n, and the rule gives each value after the first ones.
    """

    def __init__(self, label: str, args: tuple[Value, ...], bound: Variable) -> None:
        super().__init__(label, args, bound)
        self.n, self.start = args[0], int(label)
        self.first, self.rule = args[1 : 1 + self.start], args[1 + self.start :]

    def rule_at(self, n: Value, values: Substitution | None = None) -> list[Value]:
        return [self.opened(x, values)(n) for x in self.rule]

    def at(self, values: Substitution) -> Value:
        first = [x.at(values) for x in self.first]
        return sequence(self.n.at(values), first, lambda n: self.rule_at(n, values))

    def _factors(self, visit: Callable[[Value], object]) -> list[object]:
        """Visit the first value and the ratio, of a sequence that is their product."""
        if len(self.rule) != 2 or self.start != 1 or self.rule[1]:
            raise Rejected("it needs the zeros or the sign of a sequence that is no product")
        require(line(self.n, ""), "a sequence is 0 at a negative degree")
        with running(ZERO, self.n - 1) as n:
            return [visit(self.first[0]), visit(self.rule_at(n.value)[0])]

    def require_nonzero(self) -> None:
        self._factors(Value.require_nonzero)

    def sign(self) -> int:
        return 1 if self._factors(Value.sign) == [1, 1] else super().sign()

    def positions(self) -> Sequence[Position]:
        rest, offset = self.n.shifted()
        return [((Recurrent, self.label, self.args[1:], rest), offset, len(self.rule) - 1)]

    def stepped(self, which: int) -> Value:
        require(line(self.n - self.start, ""), "a recurrence is used before it starts")
        *weights, extra = self.rule_at(self.n - 1)
        places = (self.n - 1 - i for i in range(len(weights)))
        earlier = (self.made(self.label, n, *self.args[1:], bound=self.bound) for n in places)
        return sum(map(Value.__mul__, weights, earlier), extra)


def sequence(n: Value, first: Sequence[Value], rule: Rule) -> Value:
    if holds(opposite(form := line(n, "a degree"))):
        return Value.of(0)
    if len(form) == 1:
        charge(10_000 * form[""])
        known = list(first)
        for i in range(len(first) - 1, form[""]):
            *weights, extra = rule(Value.of(i))
            known.append(sum(map(Value.__mul__, weights, reversed(known)), extra))
        return known[form[""]]
    with running(Value.of(len(first) - 1), n - 1) as i:
        *weights, extra = rule(i.value)
    while len(weights) > 1 and not weights[-1]:
        weights.pop()
    if len(weights) == 1 == len(first) and not extra and weights[0].is_in("real", "formal"):
        return when(n, lambda: first[0] * power(weights[0], n))
    return Recurrent.binding(str(len(first)), i, n, *first, *weights, extra)


def product(factor: Body, low: Value, high: Value) -> Value:
    line(low, "a bound")
    k = high - low + 1
    return when(k, lambda: sequence(k, [ONE], lambda n: [factor(low + n), ZERO]), lambda: 1)


def generated(k: Value, rate: Callable[..., Value], *parameters: Value) -> Value:
    """k! times the coefficient of s^k in G, where G(0) = 1 and G'/G = rate(s, *parameters)."""
    region = any(x.kind == "whole" for value in parameters for x in value.free) and current().region
    rule = remembered((rate, parameters, region), lambda: _rule(rate, parameters))
    return sequence(k, [ONE], rule)


def _rule(rate: Callable[..., Value], parameters: Sequence[Value]) -> Rule:
    """If Q G' = P G, the coefficient of s^n gives the rule."""
    with fresh("formal") as s:
        quotient = rate(s.value, *parameters)
        if any(s in atom.free for atom in quotient.atoms if atom is not s):
            raise Rejected("a generating function has no rational logarithmic derivative")
        P, Q = quotient.powers_of(s), quotient.denominator.powers_of(s)
    scale = 1 / Q.get(0, ZERO)
    charge(10_000 * (order := max([1, *(j + 1 for j in P), *Q])))

    @cache
    def rule(n: Value) -> list[Value]:
        falling = accumulate((n - j for j in range(order - 1)), Value.__mul__, initial=scale)
        lines = (P.get(j, ZERO) - Q.get(j + 1, ZERO) * (n - j) for j in range(order))
        return [*map(Value.__mul__, lines, falling), ZERO]

    return rule


def aligned(values: Sequence[Value], *, only_gammas: bool = False) -> list[Value]:
    """The values, with the atoms of each family in terms of the first few that occur."""
    while True:
        families: dict[Hashable, list[tuple[int, int, int, int, Atom]]] = defaultdict(list)
        for atom in {atom for value in values for atom in value.atoms}:
            for which, (family, offset, reach) in enumerate(atom.positions()):
                families[family].append((offset, atom.serial, reach, which, atom))
        ends = [(min(members)[0], max(members)) for members in families.values()]
        late = [(x.height, x.serial, which, x) for a, (b, _, n, which, x) in ends if b - a >= n]
        gammas = [x for x in late if x[-1].label == "rgamma"]  # those cannot fail
        if not (gammas if only_gammas else late):
            return list(values)
        new = {atom: atom.stepped(which) for *_, which, atom in gammas or [max(late)]}
        values = [value.replaced(new) for value in values]
