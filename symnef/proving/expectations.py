"""Facts that take an expectation apart.

A factor y goes by the recurrence of a polynomial beside it. One polynomial goes by its generating
function, which tilts the law. Two go by their orthogonality, which is proved as a lemma first.
"""

from collections.abc import Callable
from math import prod

from flint import fmpq

from symnef.kernel.discrete import Recurrent, product, sequence
from symnef.kernel.elementary import ONE, ZERO, line
from symnef.kernel.expectation import Expectation, variance
from symnef.kernel.rational import Value, Variable, variable
from symnef.kernel.regions import EVERYWHERE, narrowed, opposite, plus
from symnef.kernel.rules import Goal
from symnef.kernel.session import Rejected, Stuck, Term, holds, within
from symnef.kernel.taylor import derivative
from symnef.proving.failures import OutOfReach
from symnef.proving.splitting import Step
from symnef.proving.workshop import Citation, Fact, Workshop, citation, reals_of
from symnef.verdicts.kernel_terms import term_of


class Reduction:
    """One expectation of a product of sequences that are polynomials in y."""

    def __init__(self, workshop: Workshop, goal: Goal, atom: Expectation) -> None:
        assert atom.bound is not None
        self._workshop, self._goal, self._atom = workshop, goal, atom
        self._y = variable(workshop.name("y"), "formal")
        self._body = atom.args[0].renamed(atom.bound, self._y)
        self._law = atom.args[1:]

    def fact(self) -> Fact:
        """A fact in which the expectation occurs beside simpler ones."""
        (powers,) = self._body.collected(lambda _: True)
        factors = [x for x, n in powers if x is not self._y for _ in range(n)]
        sequences = [x for x in factors if isinstance(x, Recurrent) and self._slope(x)]
        if sequences != factors or len(factors) > 2:
            raise OutOfReach(
                "E is reduced only for a polynomial times one or two of p, tau and the like"
            )
        if times := dict(powers).get(self._y):
            entry = self._inside(self._body - self._without_y(sequences[0], times))
        else:
            entry = self._tilted(*sequences) if len(sequences) == 1 else self._paired(*sequences)
        return self._workshop.fact(self._goal, entry)

    def _slope(self, u: Recurrent) -> Value | None:
        """The a of u(n + 1) = (a y + b(n)) u(n) + ..., if y stands nowhere else."""
        leading, *others = u.rule
        parts = leading.powers_of(self._y)
        rest = (*others, *u.first, *parts.values(), leading.denominator)
        if parts.keys() - {0, 1} or any(self._y in x.free for x in rest) or 1 not in parts:
            return None
        slope = parts[1].over(leading.denominator)
        return slope if u.first == (ONE,) and not u.rule[-1] and u.bound not in slope.free else None

    def _expected(self, body: Value) -> Term:
        return ["E", self._y.label, term_of(body), *(term_of(x) for x in self._law)]

    def _inside(self, zero: Value) -> Step:
        return {"inside": self._expected(zero)}

    def _times_y(self, u: Recurrent, n: Value) -> dict[int, Value]:
        """y u(n), as a multiple of each u(n + i)."""
        slope = self._slope(u) or ZERO
        *weights, _ = u.rule_at(n)
        weights[0] -= slope * self._y.value
        return {1: 1 / slope} | {-i: -w / slope for i, w in enumerate(weights)}

    def _without_y(self, u: Recurrent, times: int) -> Value:
        multiples = {0: ONE}
        for _ in range(times):
            before, multiples = multiples, {}
            for shift, c in before.items():
                for more, weight in self._times_y(u, u.n + shift).items():
                    multiples[shift + more] = multiples.get(shift + more, ZERO) + c * weight
        rest = self._body.over(u.value * self._y.value**times)
        return rest * sum((c * _at(u, u.n + i) for i, c in multiples.items()), ZERO)

    def _tilted(self, u: Recurrent) -> Step:
        s = variable(self._workshop.name("s"), "formal")
        rate = _rate(u, s)
        parts = {n: c.over(rate.denominator) for n, c in rate.powers_of(self._y).items()}
        slope, (mean, *V) = parts[1], self._law

        def speed(N: Value, at: Value) -> Value:
            return variance(V, N) * slope.at({s: at})

        # If N' = V(N) slope has a rational solution of degree 1, its first terms give it.
        first = speed(mean, ZERO)
        second = derivative(lambda h: speed(mean + first * h, h), ONE, ZERO) * fmpq(1, 2)
        N = mean + (first * s.value).over(1 - s.value * second.over(first)) if first else mean
        entry: Step = {
            "tilt": [term_of(slope), term_of(parts.get(0, ZERO)), term_of(N)],
            "series": s.label,
            "degree": term_of(u.n),
            "law": [term_of(x) for x in self._law],
        }
        try:
            self._workshop.fact(self._goal, entry)
        except Stuck:
            raise
        except Rejected:
            raise OutOfReach(
                "under E, a polynomial does not tilt the law to a rational mean"
            ) from None
        return entry

    def _paired(self, u: Recurrent, v: Recurrent) -> Step:
        data = (*u.rule, *self._law)
        has_index = any(x.kind == "whole" for value in data for x in value.free - {u.bound})
        if u.args[1:] != v.args[1:] or len(u.rule) != 3 or has_index:
            raise OutOfReach("under E, two polynomials are not of one three-term recurrence")
        plain = variable("y", "formal")
        key = (tuple(x.renamed(self._y, plain) for x in u.rule), self._law)
        apart, equal = self._workshop.once(key, lambda: self._orthogonality(u))
        if u.n == v.n:
            return equal(u.n)
        if not holds(gap := line(u.n - v.n - 1, "a degree")) and not holds(opposite(plus(gap, 1))):
            raise Stuck("two degrees may be equal", plus(gap, 1))
        return apart(u.n, v.n) if holds(gap) else apart(v.n, u.n)

    def _orthogonality(self, u: Recurrent) -> tuple[Citation, Citation]:
        """The lemmas that E[u(k) u(l)] is 0 for k > l, and is a product for k = l."""
        workshop, names = self._workshop, (self._workshop.name("k"), self._workshop.name("l"))
        k, l = (variable(name, "whole").value for name in names)

        def lemma(sides: list[Value], right: Value, cite: Callable[..., Step]) -> Citation:
            """By induction on l, since E[u(k) y u(l - 1)] can be expanded on either side."""
            (k, l), own, hypothesis = sides, names[: len({*sides})], workshop.name("hypothesis")
            slope = self._slope(u) or ZERO
            pairs = [(k + i, l - 1, slope * c) for i, c in self._times_y(u, k).items()]
            pairs += [
                (k, l - 1 + i, -slope * c) for i, c in self._times_y(u, l - 1).items() if i < 1
            ]
            whole = _at(u, k) * _at(u, l)
            rest = sum((c * _at(u, a) * _at(u, b) for a, b, c in pairs), ZERO)
            facts = [{"times": 1, **self._inside(whole - rest)}]
            facts += [
                {"times": term_of(c), **cite(citation(hypothesis, own), a, b)} for a, b, c in pairs
            ]
            forms = [line(l + 1, ""), line(k - l - 1, "")] if k != l else [line(k, "")]
            term: Term = ["add", self._expected(whole), term_of(-right)]
            stated, goal = workshop.stated(
                term, reals_of(self._atom.value), own, narrowed(EVERYWHERE, forms)
            )
            step = {
                "rule": "cases",
                "form": term_of(l),
                "from": -1,
                "to": 0,
                "above": {"rule": "algebra", "facts": facts},
            }
            step = {
                "rule": "induction",
                "measure": term_of(l + 1),
                "name": hypothesis,
                "first": step,
            }
            try:
                proof = workshop.solve(goal, step, is_quick=True)
            except OutOfReach:
                raise OutOfReach(
                    "under E, two polynomials are not shown to be orthogonal"
                ) from None
            return citation(workshop.record({**stated, "about": "orthogonality"}, goal, proof), own)

        with within(narrowed(EVERYWHERE, [{name: 1, "": -9} for name in names])):
            apart = lemma([k, l], ZERO, lambda itself, a, b: itself(a, b))
            norm = product(lambda n: -u.rule_at(n)[1], ONE, k)
            return apart, lemma(
                [k, k], norm, lambda itself, a, b: itself(a) if a == b else apart(a, b)
            )


def _at(u: Recurrent, n: Value) -> Value:
    """The same sequence at an earlier place, or at any place if its rule is a polynomial."""
    return sequence(n, u.first, u.rule_at)


def _rate(u: Recurrent, s: Variable) -> Value:
    """P/Q, from the weights n (n - 1) ... (n - j + 1) (P_j - (n - j) Q_(j+1))."""
    P, Q, n = ZERO, ONE, u.bound
    assert n is not None
    for j, weight in enumerate(u.rule[:-1]):
        own = weight.over(prod((n.value - i for i in range(j)), start=ONE))
        parts = {power: c.over(own.denominator) for power, c in own.powers_of(n).items()}
        if parts.keys() - {0, 1} or any(n in c.free for c in parts.values()):
            raise OutOfReach("under E, a sequence has no generating function of the first order")
        slope = parts.get(1, ZERO)
        P += (parts.get(0, ZERO) + j * slope) * s.value**j
        Q -= slope * s.value ** (j + 1)
    return P.over(Q)
