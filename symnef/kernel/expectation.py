"""Expectations of polynomials in y, under the law of mean x in the family of a polynomial V.

E is linear, E[1] = 1, and E[y g] = x E[g] + V(x) d/dx E[g] if g is free of x.
"""

from collections.abc import Callable, Sequence

from symnef.kernel.discrete import Body, Recurrent, Sum, generated
from symnef.kernel.elementary import ONE, ZERO, Cases, Power, line
from symnef.kernel.rational import Atom, Substitution, Value, Variable, fresh, monomial
from symnef.kernel.session import Rejected, charge, require
from symnef.kernel.taylor import Coefficient, derivative, start_of


def variance(coefficients: Sequence[Value], x: Value) -> Value:
    return sum((c * x**n for n, c in enumerate(coefficients)), Value.of(0))


class Expectation(Atom):
    """The expectation of the first argument. The mean and the coefficients of V follow."""

    def at(self, values: Substitution) -> Value:
        mean, *V = (x.at(values) for x in self.args[1:])
        return expected(self.opened(self.args[0], values), mean, V)


def expected(body: Body, mean: Value, V: Sequence[Value]) -> Value:
    with fresh("formal") as y:
        if y in (value := body(y.value)).denominator.free:
            raise Rejected("it takes the expectation of what is no polynomial")
        groups = value.collected(lambda atom: y in atom.free)
        plain = {key: key[0][1] if key else 0 for key in groups if all(x is y for x, _ in key)}
        moments = _moments(max(plain.values(), default=0), mean, V)
        each = (moments[plain[x]] if x in plain else _of(monomial(x), y, mean, V) for x in groups)
        return sum(map(Value.__mul__, groups.values(), each), ZERO).over(value.denominator)


def _of(whole: Value, y: Variable, mean: Value, V: Sequence[Value]) -> Value:
    for atom in whole.atoms:
        if isinstance(atom, Cases | Sum):
            rest = whole.over(atom.value)
            return atom.mapped(lambda x, r=rest: expected(lambda z: (x * r).at({y: z}), mean, V))
    if not _is_polynomial(whole, y):
        raise Rejected("it takes the expectation of what is no polynomial")
    return Expectation.binding("E", y, whole, mean, *V)


def _is_polynomial(value: Value, y: Variable) -> bool:
    def is_so(atom: Atom) -> bool:
        if isinstance(atom, Power):
            require(line(atom.exponent, "under E, a power"), "a power under E is no polynomial")
            return _is_polynomial(atom.base, y)
        is_built = isinstance(atom, Recurrent | Sum | Cases | Coefficient | Expectation)
        return atom is y or (is_built and all(_is_polynomial(x, y) for x in atom.args))

    return y not in value.denominator.free and all(is_so(x) for x in value.atoms if y in x.free)


def _moments(most: int, mean: Value, V: Sequence[Value]) -> list[Value]:
    charge(10_000 * most**2)
    with fresh("formal") as x:
        found, at_x = [ONE], variance(V, x.value)
        for _ in range(most):
            last = found[-1]  # a polynomial in x
            slope = last.top.derivative(last.atoms.index(x)) if x in last.atoms else last.top * 0
            found.append(x.value * last + at_x * Value.reduced(last.atoms, slope, last.bottom))
        return [moment.replaced({x: mean}) for moment in found]


def tilt(k: Value, slope: Body, rest: Body, N: Body, mean: Value, V: Sequence[Value]) -> Value:
    """0, as the difference of the sides of the following, for G'/G = slope(s) y + rest(s).

    G(s) is a multiple of exp(theta(s) y), with theta' = slope. It tilts the law to the mean N(s),
    where N(0) is the mean and N' = V(N) theta'. So E[G]'/E[G] is G'/G at y = N.
    """
    with fresh("formal") as s:
        if derivative(N, ONE, s.value) - variance(V, N(s.value)) * slope(s.value):
            raise Rejected("the tilted mean does not solve its equation")
        if start_of(s, N(s.value)) - mean:
            raise Rejected("the tilted mean does not start at the mean")
    left = expected(lambda y: generated(k, lambda s: slope(s) * y + rest(s)), mean, V)
    return left - generated(k, lambda s: slope(s) * N(s) + rest(s))


def score(g: Callable[[Value], Body], mean: Value, V: Sequence[Value]) -> Value:
    """0, as V d/dx E[g] less E[V dg/dx + (y - x) g], at the mean x, for a body g(x)."""
    slope = derivative(lambda x: expected(g(x), x, V), ONE, mean)
    slope -= expected(lambda y: derivative(lambda x: g(x)(y), ONE, mean), mean, V)
    return variance(V, mean) * slope - expected(lambda y: (y - mean) * g(mean)(y), mean, V)
