"""Facts about the coefficient of t^n in a series, where n has an index or the series has an E."""

from symnef.kernel.discrete import Recurrent
from symnef.kernel.elementary import ONE, ZERO, Power, line, power
from symnef.kernel.expectation import Expectation, expected, variance
from symnef.kernel.rational import Atom, Value, Variable, fresh, monomial, variable
from symnef.kernel.regions import EVERYWHERE, narrowed
from symnef.kernel.rules import Goal
from symnef.kernel.session import Rejected, holds, within
from symnef.kernel.taylor import Coefficient, coefficient
from symnef.proving.contiguity import at_degree, has_moving_rule
from symnef.proving.splitting import Step
from symnef.proving.value_parts import below, by_powers, degree, differentiated, has_index
from symnef.proving.workshop import Citation, Fact, Workshop
from symnef.verdicts.kernel_terms import term_of

_MAX_MONOMIALS = 12


def is_elementary(atom: Coefficient) -> bool:
    """Whether the series is made of powers and functions whose derivatives are known."""
    own = (x for x in below(atom) if atom.bound in x.free)
    return not any(x.bound or x.label in ("when", "rgamma") for x in own)


def is_differentially_finite(atom: Coefficient) -> bool:
    """Whether the derivatives of an elementary series are made of a few products of functions."""
    if not is_elementary(atom):
        return atom.args[0].atom is not None and bool(atom.positions())
    with fresh("formal") as t:
        found = [atom.opened(atom.args[0])(t.value)]
        if has_index(found[0]):
            return True
        for f in found:
            if len(found) > _MAX_MONOMIALS:
                return False
            slope = differentiated(f, t)
            if any(t in x.free for x in slope.denominator.atoms if x is not t):
                return False
            products = map(monomial, slope.collected(lambda x: t in x.free and x is not t))
            found += [x for x in products if x not in found]
    return True


def _series(t: Variable, f: Value, n: Value, a: Value, b: Value, rest: Value) -> Step:
    """The fact that a f + b t f' + rest = 0 gives, where a and b are polynomials in t."""
    rows = [by_powers(x, t) for x in (a, b)]
    top = max([0, *rows[0], *rows[1]])
    weights = [[term_of(row.get(j, ZERO)) for row in rows] for j in range(top + 1)]
    whole = ["coeff", t.label, term_of(f), term_of(n)]
    return {"series": whole, "weights": weights, "rest": term_of(rest)}


def by_equation(workshop: Workshop, goal: Goal, atom: Coefficient) -> Fact:
    """With f = g/D, the equation Q f' + Q f D'/D = Q g'/D, where Q clears the denominators."""
    t = variable(workshop.name("t"), "formal")
    f = atom.opened(atom.args[0])(t.value)
    D = f.denominator
    own, rest = differentiated(D, t).over(D), differentiated(f * D, t).over(D)
    Q = rest.denominator * (own * rest.denominator).denominator
    if any(t in x.free for x in Q.atoms if x is not t):
        raise Rejected("a series has a function in a denominator")
    return workshop.fact(
        goal, _series(t, f, atom.args[1], t.value * Q * own, Q, -t.value * Q * rest)
    )


def unchanged(workshop: Workshop, goal: Goal, atom: Coefficient, t: Variable, plain: Value) -> Fact:
    """The fact that the series may be replaced by `plain`, which is equal to it at real t."""
    zero = ["add", term_of(atom.args[0].renamed(atom.bound or t, t)), term_of(-plain)]
    whole = ["coeff", t.label, 0, term_of(atom.args[1])]
    return workshop.fact(goal, {"series": whole, "weights": [], "rest": zero})


def by_score(workshop: Workshop, goal: Goal, atom: Coefficient, may_lower: bool) -> Fact | None:
    """For an expectation whose mean is m + t: V d/dt E[g] = E[V dg/dt + (y - m - t) g].

    With an index in the power of t it is read from the right, and lowers a power of y by one.
    """
    t, y = (variable(workshop.name(x), "formal") for x in "ty")
    inner, n = atom.opened(atom.args[0])(t.value).atom, atom.args[1]
    if not isinstance(inner, Expectation):
        return None
    g, (mean, *V) = inner.opened(inner.args[0])(y.value), inner.args[1:]
    if any(t in x.free for x in (mean - t.value, *V)):
        return None
    if n == ONE:
        x, start = variable(workshop.name("x"), "real"), mean - t.value
        whole = ["E", y.label, *map(term_of, (g.at({t: x.value - start}), start, *V))]
        return workshop.fact(goal, {"score": whole, "mean": x.label})
    times_y = y.value * g
    if n.atoms:
        if not (may_lower and isinstance(raised := g.atom, Power) and degree(raised.base, y) == 1):
            return None
        line_in_y, g, n = raised.base.powers_of(y), power(raised.base, raised.exponent - 1), n + 1
        times_y = (raised.value - line_in_y.get(0, ZERO) * g).over(line_in_y[1])
    at_mean = variance(V, mean)
    f, rest = (
        expected(lambda x, body=body: body.at({y: x}), mean, V)
        for body in (g, at_mean * differentiated(g, t) + times_y - mean * g)
    )
    return workshop.fact(goal, _series(t, f, n, ZERO, at_mean, -t.value * rest))


def of_sequence(atom: Atom) -> Recurrent | None:
    """The sequence of which the atom is a coefficient."""
    inner = atom.args[0].atom if isinstance(atom, Coefficient) else None
    return inner if isinstance(inner, Recurrent) else None


def past_degree(workshop: Workshop, goal: Goal, atom: Coefficient) -> Fact | None:
    """That a polynomial of degree n has no higher power, if this is one."""
    u, place = of_sequence(atom), atom.args[1]
    if u is None or has_moving_rule(u) or not holds(line(place - u.n - 1, "a degree")):
        return None

    def lemma() -> Citation:
        n, l = (variable(workshop.name(x), "whole") for x in "nl")
        forms = [line(n.value + len(u.rule), ""), line(l.value - n.value - 1, "")]
        with within(region := narrowed(EVERYWHERE, forms)):
            value = coefficient(atom.opened(at_degree(u, n.value)), l.value)
        about = "A polynomial has no coefficient past its degree, by induction."
        return workshop.lemma(value, [n.label, l.label], region, about)

    cite = workshop.once(("degree", u.args[1:]), lambda: workshop.attempt(lemma))
    return cite and workshop.fact(goal, cite(u.n, place))
