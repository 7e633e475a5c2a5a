"""Facts that take an expectation apart.

A factor y goes into a power, or by the recurrence of a polynomial beside it. One polynomial goes by
its generating function, which tilts the law. Two go by their orthogonality, which is proved first.
"""

from collections.abc import Callable, Hashable
from functools import partial
from math import comb, prod

from flint import fmpq

from symnef.kernel.discrete import Recurrent, product
from symnef.kernel.elementary import ONE, ZERO, Power, line, power
from symnef.kernel.expectation import Expectation, expected, variance
from symnef.kernel.rational import Atom, Value, Variable, variable
from symnef.kernel.regions import EVERYWHERE, narrowed, opposite, plus
from symnef.kernel.rules import Goal
from symnef.kernel.session import Stuck, Term, holds, within
from symnef.kernel.taylor import derivative
from symnef.proving.contiguity import at_degree, rate
from symnef.proving.failures import OutOfReach
from symnef.proving.splitting import Step
from symnef.proving.value_parts import by_powers, differentiated
from symnef.proving.workshop import Citation, Fact, Workshop, citation, reals_of
from symnef.verdicts.kernel_terms import term_of

_ORTHOGONAL = (
    "The polynomials are orthogonal, and their norms are products. This follows by induction, "
    "since under the expectation a factor y can be taken in by the recurrence of either."
)


class Reduction:
    """One expectation of a product of sequences that are polynomials in y."""

    def __init__(self, workshop: Workshop, goal: Goal, atom: Expectation) -> None:
        assert atom.bound is not None
        self._workshop, self._goal, self._atom = workshop, goal, atom
        self._y = variable(workshop.name("y"), "formal")
        self._body = atom.args[0].renamed(atom.bound, self._y)
        self._law = atom.args[1:]

    def fact(self, may_lower: bool) -> Fact | None:
        """A fact in which the expectation occurs beside simpler ones, unless it is to stay.

        If `may_lower`, a power beside a polynomial is lowered by one.
        """
        (powers,) = self._body.collected(lambda _: True)
        factors = [x for x, n in powers if x is not self._y for _ in range(n)]
        sequences = [x for x in factors if isinstance(x, Recurrent) and self._slope(x)]
        raised = [x for x in factors if isinstance(x, Power) and self._linear(x.base)]
        if len(sequences) + len(raised) < len(factors) or len(sequences) > 2:
            raise OutOfReach("E is reduced only for powers and one or two of p, tau and the like")
        times = dict(powers).get(self._y, 0)
        if raised:
            entry = self._of_powers(raised, times, sequences, may_lower)
        elif times:
            entry = self._inside(self._body - self._without_y(self._body, sequences[0], times))
        elif len(sequences) == 2:
            entry = self._paired(*sequences)
        elif not (entry := self._tilted(sequences[0].n, partial(rate, sequences[0]))):
            raise OutOfReach("a polynomial does not tilt the law to a rational mean")
        return self._workshop.fact(self._goal, entry) if entry else None

    def of_inner(self, reduced: Callable[[Atom, str], Value | None]) -> Fact:
        """For a body that has an expectation over another copy, which is reduced first."""
        if (plain := reduced(self._atom, self._y.label)) is None:
            raise OutOfReach("the inner expectation is not reduced")
        zero = ["add", term_of(self._body), term_of(-plain)]
        whole = ["E", self._y.label, zero, *map(term_of, self._law)]
        return self._workshop.fact(self._goal, {"inside": whole})

    def _key(self, *values: Value) -> Hashable:
        return *(x.renamed(self._y, variable("y", "formal")) for x in values), self._law

    def _linear(self, base: Value) -> bool:
        parts = base.powers_of(self._y)
        return max(parts) == 1 and not any(
            self._y in x.free for x in (*parts.values(), base.denominator)
        )

    def _of_powers(
        self, raised: list[Power], times: int, sequences: list[Recurrent], may_lower: bool
    ) -> Step | None:
        base, exponent = raised[0].base, sum((x.exponent for x in raised), ZERO)
        if any(x.base != base for x in raised):
            raise OutOfReach("E is reduced only for the powers of one factor")
        rest, parts = prod((u.value for u in sequences), start=ONE), base.powers_of(self._y)
        if times or len(raised) > 1:  # y is (base - b)/a
            b, scale = parts.get(0, ZERO), ONE.over(parts[1] ** times)
            terms = (
                comb(times, i) * (-b) ** (times - i) * power(base, exponent + i)
                for i in range(times + 1)
            )
            return self._inside(self._body - rest * scale * sum(terms, ZERO))
        if not sequences:
            return self._tilted(exponent, lambda _: base)
        if len(sequences) == 1 and holds(line(sequences[0].n - exponent - 1, "a degree")):
            key = "orthogonal", self._key(base, *sequences[0].rule)
            if cite := self._workshop.once(key, partial(self._below_degree, base, sequences[0])):
                return cite(exponent, sequences[0].n)
        if not may_lower:
            return None
        lower = power(base, exponent - 1) * rest
        moved = self._without_y(lower * self._y.value, sequences[0], 1)
        return self._inside(self._body - parts[1] * moved - parts.get(0, ZERO) * lower)

    def _below_degree(self, base: Value, u: Recurrent) -> Citation | None:
        """The lemma that u(n) is orthogonal to each lower power, if it is."""
        l, n = (variable(self._workshop.name(x), "whole") for x in "ln")
        with within(
            region := narrowed(EVERYWHERE, [{l.label: 1}, line(n.value - l.value - 1, "")])
        ):
            body = power(base, l.value) * at_degree(u, n.value)
            value = expected(lambda y: body.at({self._y: y}), self._law[0], self._law[1:])
        about = "A polynomial is orthogonal to each lower power, by induction on the power."
        return self._workshop.attempt(
            partial(self._workshop.lemma, value, [l.label, n.label], region, about, l.label)
        )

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

    def _without_y(self, body: Value, u: Recurrent, times: int) -> Value:
        multiples = {0: ONE}
        for _ in range(times):
            before, multiples = multiples, {}
            for shift, c in before.items():
                for more, weight in self._times_y(u, u.n + shift).items():
                    multiples[shift + more] = multiples.get(shift + more, ZERO) + c * weight
        rest = body.over(u.value * self._y.value**times)
        return rest * sum((c * at_degree(u, u.n + i) for i, c in multiples.items()), ZERO)

    def _tilted(self, degree: Value, rate_in: Callable[[Variable], Value | None]) -> Step | None:
        """For the coefficients of a series with this logarithmic derivative."""
        if (found := rate_in(s := variable(self._workshop.name("s"), "formal"))) is None:
            return None
        parts = by_powers(found, self._y)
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
            "degree": term_of(degree),
            "law": [term_of(x) for x in self._law],
        }
        return None if differentiated(N, s) - speed(N, s.value) else entry

    def _paired(self, u: Recurrent, v: Recurrent) -> Step:
        data = (*u.rule, *self._law)
        has_index = any(x.kind == "whole" for value in data for x in value.free - {u.bound})
        scale = (self._slope(v) or ZERO).over(self._slope(u) or ONE)
        scaled = (w * scale ** (i + 1) for i, w in enumerate(u.rule))
        if u.args[1:] != v.args[1:] and u.bound is v.bound and (*scaled,) == v.rule:
            return self._inside(self._body - u.value * at_degree(u, v.n) * power(scale, v.n))
        if u.args[1:] != v.args[1:] or len(u.rule) != 3 or has_index:
            raise OutOfReach("two polynomials are not of one three-term recurrence")
        if not (lemmas := self._workshop.once(self._key(*u.rule), lambda: self._orthogonality(u))):
            raise OutOfReach("two polynomials are not shown to be orthogonal")
        apart, equal = lemmas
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
            whole = at_degree(u, k) * at_degree(u, l)
            rest = sum((c * at_degree(u, a) * at_degree(u, b) for a, b, c in pairs), ZERO)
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
                raise OutOfReach("two polynomials are not shown to be orthogonal") from None
            return citation(workshop.record({**stated, "about": _ORTHOGONAL}, goal, proof), own)

        with within(narrowed(EVERYWHERE, [{name: 1, "": -9} for name in names])):
            apart = lemma([k, l], ZERO, lambda itself, a, b: itself(a, b))
            norm = product(lambda n: -u.rule_at(n)[1], ONE, k)
            return apart, lemma(
                [k, k], norm, lambda itself, a, b: itself(a) if a == b else apart(a, b)
            )
