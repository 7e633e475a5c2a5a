"""Coefficients of series at 0, and with them derivatives."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, reduce
from math import prod
from typing import NamedTuple, cast

from flint import fmpq

from symnef.kernel.discrete import Body, Recurrent, Sum, aligned, generated, running
from symnef.kernel.elementary import ONE, ZERO, Cases, Power, function, line, power, rgamma, when
from symnef.kernel.rational import Atom, Position, Substitution, Value, Variable, fresh, monomial
from symnef.kernel.session import Rejected, charge, holds, require


class Series(NamedTuple):
    """t^low times the sum of at(n) t^n over n >= 0."""

    at: Callable[[int], Value]
    low: int = 0


def _series(rule: Callable[[int], Value], low: int = 0) -> Series:
    known: list[Value] = []

    def at(n: int) -> Value:
        while len(known) <= n:
            known.append(rule(len(known)))
        return known[n] if n >= 0 else ZERO

    return Series(at, low)


def _convolved(a: Series, b: Series, n: int, first: int = 0) -> Value:
    charge(200 * n)
    pairs = ((x, b.at(n - i)) for i in range(first, n + 1) if (x := a.at(i)))
    return sum((x * y for x, y in pairs if y), ZERO)


def _times(a: Series, b: Series) -> Series:
    return _series(lambda n: _convolved(a, b, n), a.low + b.low)


def _raised(a: Series, n: int) -> Series:
    return a if n == 1 else _times(_raised(a, n - 1), a) if n % 2 else _raised(_times(a, a), n // 2)


def _inverse(a: Series) -> Series:
    if (shift := next((n for n in range(200) if aligned([a.at(n)])[0]), None)) is None:
        raise Rejected("it divides by a series that may be 0")
    scale, rest = 1 / a.at(shift), Series(lambda n: a.at(n + shift))
    found = _series(lambda n: -scale * _convolved(rest, found, n, 1) if n else scale)
    return Series(found.at, -shift - a.low)


class _Expansion:
    """The series of values in the variable t."""

    def __init__(self, t: Variable) -> None:
        self._t, self._of_atom = t, cache(self._expanded)

    def laurent(self, value: Value) -> Series:
        top, below = self._polynomial(value), value.denominator
        return _times(top, _inverse(self._polynomial(below))) if below.atoms else top

    def regular(self, value: Value) -> Series:
        series = self.laurent(value)
        if any(aligned([series.at(n) for n in range(-series.low)])):
            raise Rejected("a function has no power series at 0")
        return Series(lambda n: series.at(n - series.low))

    def _polynomial(self, value: Value) -> Series:
        """Of the numerator."""
        t, parts = self._t, []
        for powers, c in value.collected(lambda atom: t in atom.free and atom is not t).items():
            plain = Series(defaultdict(lambda: ZERO, c.powers_of(t)).__getitem__)
            parts.append(reduce(_times, (_raised(self._of_atom(x), n) for x, n in powers), plain))
        return _series(lambda n: sum((part.at(n) for part in parts), ZERO))

    def _chained(self, start: Value, inner: Series, slope: Callable[[], Series]) -> Series:
        """The series that has this start, and whose derivative is inner' times slope."""
        rising, slope = Series(lambda n: inner.at(n) * n), cache(slope)
        return _series(lambda n: _convolved(rising, slope(), n, 1) * fmpq(1, n) if n else start)

    def _logarithm(self, x: Value) -> tuple[Value, Series]:
        """x(0), which must not be 0, and the series of log(x/x(0))."""
        (start := (inner := self.regular(x)).at(0)).require_nonzero()
        return start, self._chained(ZERO, inner, lambda: _inverse(inner))

    def _expanded(self, atom: Atom) -> Series:
        """Each atom that has t is shown to have a power series, or is rejected."""
        itself = lambda: self._of_atom(atom)  # noqa: E731
        if isinstance(atom, Cases | Sum):
            found = _series(lambda n: atom.mapped(lambda x: _Expansion(self._t).regular(x).at(n)))
            found.at(0)
            return found
        if isinstance(atom, Power) and self._t in atom.exponent.free:
            (start, logarithm), exponent = self._logarithm(atom.base), self.regular(atom.exponent)
            whole = Series(lambda n: logarithm.at(n) if n else function("log", start))
            return self._chained(power(start, exponent.at(0)), _times(exponent, whole), itself)
        if isinstance(atom, Power):
            e, start = atom.exponent, (inner := self.regular(atom.base)).at(0)
            if not start or (e.is_whole and any(x.kind == "formal" for x in start.free)):
                require(line(e, "an exponent"), "a power of 0 may be negative")
                slope = lambda: self.regular(when(e - 1, lambda: e * power(atom.base, e - 1)))  # noqa: E731
                return self._chained(power(start, e), inner, slope)
            start, logarithm = self._logarithm(atom.base)
            inner = Series(lambda n: logarithm.at(n) * atom.exponent)
            return self._chained(power(start, atom.exponent), inner, itself)
        if atom.label in ("log", "abs"):
            start, logarithm = self._logarithm(atom.args[0])
            slope = itself if atom.label == "abs" else lambda: self.regular(ONE)
            return self._chained(function(atom.label, start), logarithm, slope)
        if atom.label in _SLOPES:
            start = function(atom.label, (inner := self.regular(x := atom.args[0])).at(0))
            return self._chained(start, inner, lambda: self.regular(_SLOPES[atom.label](x)))
        self._require_analytic(atom)
        t, f, start = self._t, atom.value, atom.at({self._t: ZERO})
        return _series(lambda n: Coefficient.binding("coeff", t, f, Value.of(n)) if n else start)

    def _require_analytic(self, atom: Atom) -> None:
        """These are entire functions of their arguments."""
        if isinstance(atom, Recurrent):
            for x in atom.first:
                start_of(self._t, x)
            with running(Value.of(atom.start - 1), atom.n - 1) as n:
                for x in atom.rule_at(n.value):
                    start_of(self._t, x)
        elif atom.label in ("rgamma", "coeff", "E"):
            _require_joint(atom.value, self._t, set())
            with fresh("formal") as y:
                for x in atom.args:
                    start_of(self._t, x.renamed(atom.bound, y) if atom.bound else x)
        else:
            raise Rejected(f"{atom.label} has no known series")


Variable.require_series = lambda t, value: _inverse(_Expansion(t).laurent(value))


def start_of(t: Variable, value: Value) -> Value:
    """The first term of a value that must have a power series in t."""
    return _Expansion(t).regular(value).at(0)


def _require_joint(value: Value, t: Variable, inner: set[Variable | None]) -> None:
    """It has a series in t and the inner variables at once, as 1/(t + u) has not."""
    bases = (x for x in value.atoms if isinstance(x, Power) or x.label in ("log", "abs"))
    for part in (value.denominator, *(base for x in bases for base in x.args[:1])):
        if t in part.free and (shared := part.free & inner):
            part.at(dict.fromkeys((t, *shared), ZERO)).require_nonzero()
    for atom in (x for x in value.atoms if t in x.free):
        for x in atom.args:
            _require_joint(x, t, {*inner, atom.bound} if atom.label == "coeff" else inner)


_SLOPES: dict[str, Body] = {
    "sin": lambda x: function("cos", x),
    "cos": lambda x: -function("sin", x),
    "atan": lambda x: ONE.over(1 + x * x),
    "erf": lambda x: 2 / power(function("e"), x * x) / power(function("pi"), ONE / 2),
}


class Coefficient(Atom):
    """A coefficient of the first argument, which has a power series."""

    def at(self, values: Substitution) -> Value:
        return coefficient(self.opened(self.args[0], values), self.args[1].at(values))

    def positions(self) -> Sequence[Position]:
        own = inner.positions() if (inner := self.args[0].atom) else ()
        return [((Coefficient, family, self.args[1]), n, reach) for family, n, reach in own]

    def stepped(self, which: int) -> Value:
        def body(t: Value) -> Value:
            inner = self.args[0].renamed(cast(Variable, self.bound), cast(Variable, t.atom))
            return cast(Atom, inner.atom).stepped(which)

        return coefficient(body, self.args[1])


def coefficient(body: Body, n: Value) -> Value:
    """The coefficient of t^n in the Laurent series of body(t)."""
    form = line(n, "the power of a coefficient")
    with fresh("formal") as t:
        value = body(t.value)
        if len(form) == 1:
            charge(10_000 * abs(form[""]))
            (series := _Expansion(t).laurent(value)).at(0)
            return series.at(form[""] - series.low)
        factors, found = value.denominator.factors()[1], ZERO
        below = prod((x**i for x, i in factors if t in x.free), start=ONE)
        for powers, c in value.collected(lambda atom: t in atom.free and atom is not t).items():
            rest = _coefficients(t, monomial(powers).over(below))
            found += sum((part * rest(n - j) for j, part in c.powers_of(t).items()), ZERO)
        return found * below.over(value.denominator)


def _coefficients(t: Variable, f: Value) -> Body:
    """Those of a power series, by a recurrence if its logarithmic derivative is rational."""
    start = start_of(t, f)
    if start and all(x is t or t not in x.free or x.label in ("pow", "split") for x in f.atoms):
        with fresh("real") as r:
            rate = derivative(lambda x: f.at({t: x}), ONE, r.value).over(f.at({t: r.value}))
        if not any(r in atom.free for atom in rate.atoms if atom is not r):
            return lambda n: start * generated(n, lambda s: rate.at({r: s})) * rgamma(n + 1)
    return lambda n: ZERO if holds(line(-n - 1, "")) else Coefficient.binding("coeff", t, f, n)


def derivative(body: Body, times: Value, point: Value) -> Value:
    require(line(times, "the order of a derivative"), "the order of a derivative may be negative")
    body(point)  # so that it has no pole there
    return coefficient(lambda t: body(point + t), times) / rgamma(times + 1)
