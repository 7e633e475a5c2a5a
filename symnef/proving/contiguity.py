"""Sequences whose parameters differ by whole numbers, as in laguerre(n, a) and laguerre(n, a + 1).

Their generating functions differ by a rational factor A/B. So B G = A H relates a few neighbouring
terms of each, which is proved as a lemma. With the recurrences, that gives one from the other.
"""

from collections.abc import Callable, Iterable
from math import prod

from symnef.kernel.discrete import Recurrent, aligned, sequence
from symnef.kernel.elementary import ONE, ZERO
from symnef.kernel.rational import Atom, Value, Variable, variable
from symnef.kernel.regions import EVERYWHERE, narrowed
from symnef.kernel.rules import Goal
from symnef.kernel.session import remembered, within
from symnef.proving.dependence import dependence
from symnef.proving.elimination import cleared, combination
from symnef.proving.value_parts import by_powers, degree, differentiated
from symnef.proving.workshop import Citation, Fact, Workshop

_MAX_EXPONENT = 48


def at_degree(u: Recurrent, n: Value) -> Value:
    """The same sequence at an earlier place, or at any place if its rule is a polynomial."""
    return sequence(n, u.first, u.rule_at)


def rate(u: Recurrent, s: Variable) -> Value | None:
    """G'/G = P/Q for the sum of u(n) s^n/n!, if the weights are those that `generated` gives."""
    P, Q, n = ZERO, ONE, u.bound
    assert n is not None
    if u.first != (ONE,) or u.rule[-1]:
        return None
    for j, weight in enumerate(u.rule[:-1]):
        own = weight.over(prod((n.value - i for i in range(j)), start=ONE))
        parts = by_powers(own, n)
        if parts.keys() - {0, 1} or any(n in c.free for c in parts.values()):
            return None
        slope = parts.get(1, ZERO)
        P += (parts.get(0, ZERO) + j * slope) * s.value**j
        Q -= slope * s.value ** (j + 1)
    return P.over(Q)


def has_moving_rule(atom: Atom) -> bool:
    """Whether it is a sequence with an index in a parameter."""
    rule = atom.rule if isinstance(atom, Recurrent) else ()
    return any(x.kind == "whole" and x is not atom.bound for w in rule for x in w.free)


def _ratio(u: Recurrent, v: Recurrent) -> Value | None:
    """The generating function of u over that of v, if it is rational."""
    s = variable("#s", "real")

    def found() -> Value | None:
        first, second = rate(u, s), rate(v, s)
        if first is None or second is None:
            return None
        gap = first - second
        poles = [x for x, _ in gap.denominator.factors()[1] if s in x.free]
        slopes = [differentiated(x, s).over(x) for x in poles]
        weights = combination([x.powers_of(s) for x in cleared([gap, *slopes])])
        exponents = [-c.constant for c in (weights or [])[1:] if not c.atoms]
        if len(exponents) < len(poles) or not weights:
            return None
        if any(n.q != 1 or abs(n) > _MAX_EXPONENT for n in exponents):
            return None
        units = (x.over(x.at({s: ZERO})) for x in poles)
        return prod((x ** int(n.p) for x, n in zip(units, exponents, strict=True)), start=ONE)

    return remembered(("ratio", u.args[1:], v.args[1:]), found)


def is_contiguous(u: Atom, v: Atom) -> bool:
    """Whether they are different sequences, at degrees that differ by a number, and are related."""
    if not (isinstance(u, Recurrent) and isinstance(v, Recurrent)) or u.args[1:] == v.args[1:]:
        return False
    return not (u.n - v.n).atoms and _ratio(u, v) is not None


def simplest(u: Recurrent, atoms: Iterable[Atom]) -> Recurrent:
    """Of u and the atoms related to it, the one that gives the rest with least division."""
    related = [u, *(x for x in atoms if isinstance(x, Recurrent) and is_contiguous(u, x))]

    def cost(v: Recurrent) -> tuple[int, int]:
        ratios = (_ratio(x, v) or ONE for x in related)
        return sum(degree(x.denominator, variable("#s", "real")) for x in ratios), v.serial

    return min(related, key=cost)


def in_terms_of(workshop: Workshop, goal: Goal, u: Recurrent, v: Recurrent) -> Fact | None:
    """A fact that has u once, and otherwise only v and its neighbours."""
    cite = workshop.once(("contiguity", u.args[1:], v.args[1:]), lambda: _lemma(workshop, u, v))
    if cite is None:
        return None
    reach = len(u.rule) - 1
    facts = [workshop.fact(goal, cite(u.n - i)) for i in range(reach)]
    neighbours = [at_degree(v, u.n - i) for i in range(len(v.rule) - 1)]
    weights = dependence(aligned([u.value, *(x.value for x in facts), *neighbours]))
    if weights is None:
        return None
    value = sum(map(Value.__mul__, weights[1 + reach :], neighbours), u.value)
    pairs = zip(weights[1:], facts, strict=False)
    return Fact([(-c, entry) for c, fact in pairs for _, entry in fact.parts], value)


def _lemma(workshop: Workshop, u: Recurrent, v: Recurrent) -> Citation:
    s, ratio = variable("#s", "real"), _ratio(u, v) or ZERO

    def side(w: Recurrent, polynomial: Value, n: Value) -> Value:
        terms = polynomial.powers_of(s).items()
        return sum(
            (prod((n - j for j in range(i)), start=c) * at_degree(w, n - i) for i, c in terms), ZERO
        )

    about = "Sequences whose parameters differ by whole numbers are related, by induction."
    return _at_each_degree(
        workshop, lambda n: side(u, ratio.denominator, n) - side(v, ratio, n), about
    )


def own_recurrence(workshop: Workshop, goal: Goal, u: Recurrent) -> Fact:
    """The kernel applies it by itself, except where its last weight is 0 at this degree."""

    def value(n: Value) -> Value:
        *weights, extra = u.rule_at(n + u.start - 1)
        earlier = (at_degree(u, n + u.start - 1 - i) for i in range(len(weights)))
        return at_degree(u, n + u.start) - sum(map(Value.__mul__, weights, earlier), extra)

    cite = _at_each_degree(workshop, value, "A recurrence is shorter where its last weight is 0.")
    return workshop.fact(goal, cite(u.n - u.start))


def _at_each_degree(workshop: Workshop, zero: Callable[[Value], Value], about: str) -> Citation:
    """A lemma for n = 0, 1, ..., and all values of the indices in the parameters."""
    n = variable(workshop.name("n"), "whole")
    with within(region := narrowed(EVERYWHERE, [{n.label: 1}])):
        value = zero(n.value)
    others = sorted((x for x in value.free - {n} if x.kind == "whole"), key=lambda x: x.serial)
    cite = workshop.lemma(value, [x.label for x in (n, *others)], region, about, first=n.label)
    return lambda at: cite(at, *(x.value for x in others))
