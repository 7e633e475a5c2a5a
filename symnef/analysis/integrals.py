"""Integrals of a polynomial against a Gaussian, gamma, sech or beta weight."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from symnef.analysis.degrees import degree, expectation, spread_factors
from symnef.analysis.margins import worded
from symnef.analysis.sites import (
    Closed,
    Site,
    Unfit,
    Valuation,
    at,
    coefficients,
    defined_with,
    variable_of,
    written,
)
from symnef.exact.sign_sets import NONNEGATIVE, POSITIVE, negated
from symnef.kernel.rational import Value
from symnef.terms.building import HALF, ONE, PI, ZERO, folded, raised, times
from symnef.terms.tree import INFINITY, MINUS_INFINITY, Term, name, number

_NO_WEIGHT = "it is no polynomial times a Gaussian, gamma, sech or beta weight on that range"


def integral(body: Term, x: str, low: Term, high: Term, site: Site) -> Closed:
    """Over x from low to high, either of which may be infinite."""
    if low == INFINITY or high == MINUS_INFINITY:
        if low == high:
            raise Unfit("both of its bounds are the same infinity")
        return integral(body * -1, x, high, low, site)
    if low == MINUS_INFINITY and high != INFINITY:
        return integral(at(body, x, name(x) * -1), x, high * -1, INFINITY, site)
    with site.with_real(x).algebra() as valuation:
        integrand = _Integrand(x, low, high, site, valuation)
        integrand.take(body)
        return integrand.closed()


@dataclass
class _Integrand:
    """A product of constants, polynomials, exp(exponent), (x - low)^p, (high - x)^q and secants.

    It is taken apart as it is written, so that no pole or jump can cancel unseen. A margin narrows
    a verdict, so none may be a mere convenience, such as the order of the bounds or a sign.
    """

    x: str
    low: Term
    high: Term
    site: Site
    value: Valuation
    constants: list[Term] = field(default_factory=list)
    polynomials: list[Term] = field(default_factory=list)
    exponent: Term = field(default=number(0))
    p: Term = field(default=number(0))
    q: Term = field(default=number(0))
    # The r and the u(x) of each |Gamma((r + iu)/2)|^2.
    secants: list[tuple[Term, Term]] = field(default_factory=list)
    margins: list[Term] = field(default_factory=list)

    def take(self, term: Term) -> None:
        """Multiply by a term. A jump comes first, since it may move the lower bound."""
        for factor in sorted(spread_factors(term), key=lambda factor: factor.op != "when"):
            is_power = factor.op == "pow" and factor.args[1].op != "number"
            if self.x not in factor.free:
                self.constants.append(factor)
            elif factor.op == "when":
                self._take_jump(factor)
            elif self._is_polynomial(factor) and not (is_power and self._at_ends(factor.args[0])):
                self.polynomials.append(factor)
            else:
                self.constants.append(self._take_weight(factor, ONE))

    def _is_polynomial(self, term: Term) -> bool:
        return degree(term, self.x, self.site) is not None

    def _coefficients(self, term: Term, most: int) -> list[Value]:
        if not self._is_polynomial(term):
            raise Unfit(_NO_WEIGHT)
        found = coefficients(self.value(term), variable_of(self.value, self.x))
        if len(found) > most + 1:
            raise Unfit(_NO_WEIGHT)
        return found + [Value.of(0)] * (most + 1 - len(found))

    def _take_jump(self, term: Term) -> None:
        """A density that is 0 below some point."""
        (start, slope), (_, yes, no) = self._coefficients(term.args[0], 1), term.args
        is_rising = term.signs in (POSITIVE, NONNEGATIVE)
        if not is_rising or self.high != INFINITY or self.site.signs(written(slope)) != POSITIVE:
            raise Unfit(_NO_WEIGHT)
        if self.low == MINUS_INFINITY and no == number(0):
            self.low = written(-start / slope)
        if self.low == MINUS_INFINITY or start + slope * self.value(self.low):
            raise Unfit(_NO_WEIGHT)
        self.take(yes)

    def _without_ends(self, base: Term) -> tuple[Value, int, int]:
        """The c, a and b of a polynomial c (x - low)^a (high - x)^b, where c may have x."""
        x, rest, counts = variable_of(self.value, self.x), self.value(base), [0, 0]
        for place, end in enumerate([self.low] if self.high == INFINITY else [self.low, self.high]):
            while x in rest.free and not rest.at({x: self.value(end)}) and counts[place] < 8:
                rest = rest.over((x.value - self.value(end)) * (-1) ** place)
                counts[place] += 1
        return rest, counts[0], counts[1]

    def _at_ends(self, base: Term) -> tuple[Term, int, int] | None:
        """The same, if c is a constant."""
        if self.low == MINUS_INFINITY or not self._is_polynomial(base):
            return None
        c, a, b = self._without_ends(base)
        return None if variable_of(self.value, self.x) in c.free else (written(c), a, b)

    def _take_weight(self, base: Term, power: Term) -> Term:
        """Write base as c w, with w positive inside the range. Multiply by w^power, and give c.

        The constant stays in one piece, so its power is defined just where that of the base is.
        """
        inner = base.args
        if self.x not in base.free:
            return base
        if base.op == "exp":
            self.exponent += inner[0] * power
            return ONE
        if base.op == "pow" and self.x not in inner[0].free:
            self.exponent += Term("log", inner[0]) * inner[1] * power
            self.margins.append(inner[0])
            return ONE
        if not self.site.is_whole(power) and (found := self._at_ends(base)):
            return self._take_ends(*found, power)
        if base.op == "pow" and self.x not in inner[1].free:
            c = self._take_weight(inner[0], _short(inner[1] * power, self.value))
            return raised(c, inner[1])
        if base.op == "mul":
            return times(*(self._take_weight(factor, power) for factor in inner))
        if base.op == "cosh" and power == number(-1):
            self.secants.append((ONE, inner[0] * 2 * PI**-1))
            return PI
        if base.op == "gamma_modulus" and power == ONE:
            self.secants.append((inner[0], inner[1]))
            return ONE
        if found := self._at_ends(base):
            return self._take_ends(*found, power)
        raise Unfit(_NO_WEIGHT)

    @cached_property
    def _may_run_back(self) -> bool:
        """If so, x - low and high - x are divided by high - low, which makes them positive."""
        return self.high != INFINITY and self.site.signs(self.high - self.low) != POSITIVE

    def _take_ends(self, c: Term, a: int, b: int, power: Term) -> Term:
        self.p, self.q = self.p + power * a, self.q + power * b
        if not self._may_run_back:
            return c
        return times(c, raised(_short(self.high - self.low, self.value), number(a + b)))

    def _take_zeros(self) -> None:
        """A polynomial's zero at an end helps the integral to converge."""
        if self.low != MINUS_INFINITY and not self.site.keeps([self.p + 1, self.q + 1]):
            for place, factor in enumerate(self.polynomials):
                rest, a, b = self._without_ends(factor)
                if a or b:
                    self.constants.append(defined_with(ONE, at(factor, self.x, 0)))
                    self.polynomials[place] = self._take_ends(written(rest), a, b, ONE)
            self._require_known_zeros()

    def _require_known_zeros(self) -> None:
        """A zero that comes with an index, as in hermite(2n + 1, x), would widen the range."""
        problem = self.site.problem
        ends = (_short(power + 1, self.value) for power in (self.p, self.q))
        margins = [x for x in ends if {*x.free} & {*problem.reals} and not self.site.keeps([x])]
        if margins and any({*x.free} & {*problem.indices} for x in self.polynomials):
            needed = worded(margins, self.site)
            raise Unfit(f"its whole range of convergence is not known; add '{needed}'")

    def closed(self) -> Closed:
        """The integral of all that has been taken."""
        is_line, is_finite = self.low == MINUS_INFINITY, self.high != INFINITY
        weight = self._sech if self.secants else self._gaussian if is_line else self._gamma
        if self.secants and not is_line:
            raise Unfit(_NO_WEIGHT)
        if ZERO in map(folded, (*self.constants, *self.polynomials)):
            found = at(times(*self.polynomials), self.x, 0)
        else:
            self._take_zeros()
            found = self._beta() if is_finite else weight()
        whole = times(*self.constants, found)
        return Closed(defined_with(whole, at(self.exponent, self.x, 0)), tuple(self.margins))

    def _gaussian(self) -> Term:
        c, b, a = self._coefficients(self.exponent, 2)
        self.margins.append(written(-a))
        if not a:
            return number(0)
        mean, variance = -b / (2 * a), written(-1 / (2 * a))
        total = (PI * 2 * variance) ** HALF * Term("exp", written(c + b * mean / 2))
        return total * expectation(self.polynomials, self.x, written(mean), variance)

    def _gamma(self) -> Term:
        c, b, a = self._coefficients(self.exponent, 2)
        if a:
            return self._half_gaussian(c, b, a)
        shape, start = self.value(self.p + 1), self.value(self.low)
        self.margins += [written(-b), written(shape)]
        if not b or not shape:
            return number(0)
        total = Term("Gamma", written(shape)) * written(-b) ** written(-shape)
        moved = [at(x, self.x, name(self.x) + self.low) if start else x for x in self.polynomials]
        law = written(-shape / b), 0, 0, written(1 / shape)
        return total * Term("exp", written(c + b * start)) * expectation(moved, self.x, *law)

    def _half_gaussian(self, c: Value, b: Value, a: Value) -> Term:
        """From the weight's centre on."""
        if b + 2 * a * (start := self.value(self.low)):
            raise Unfit(_NO_WEIGHT)
        p, rate = _short(self.p + 1, self.value), written(-a)
        self.margins += [rate, p]

        def moment(j: Term) -> Term:
            return Term("Gamma", (p + j) * HALF) * rate ** ((p + j) * HALF * -1) * HALF

        return self._termwise(ONE, moment) * Term("exp", written(c + b * start / 2))

    def _termwise(self, scale: Term, moment: Callable[[Term], Term]) -> Term:
        """The polynomial at x = low + scale u, with moment(j) in place of each u^j."""
        j, whole = name(self.site.with_real(self.x).unused("j'")), times(*self.polynomials)
        moved = at(whole, self.x, self.low + scale * name(self.x))
        body, last = (
            Term("coeff", moved, j, data=self.x) * moment(j),
            degree(whole, self.x, self.site),
        )
        assert last is not None
        return Term("sum", body, number(0), last, data=j.label)

    def _sech(self) -> Term:
        """The integral of |Gamma((r + iu)/2)|^2 exp(theta u) is 4 pi Gamma(r)/(2 cos theta)^r."""
        (r, u), *others = self.secants
        (start, slope), (c, b) = self._coefficients(u, 1), self._coefficients(self.exponent, 1)
        if others or not slope or self.x in r.free:
            raise Unfit(_NO_WEIGHT)
        signs = self.site.signs(written(slope))
        if signs == negated(POSITIVE):
            start, slope = -start, -slope
        theta, width = written(b / slope), written(1 / slope)
        if signs in (POSITIVE, negated(POSITIVE)):
            self.margins += [written(slope), r, PI * HALF - theta, PI * HALF + theta]
        else:
            self.margins += [r, written((self.value(PI) * slope / 2) ** 2 - b**2)]
            width = Term("abs", width)
        total = PI * 4 * Term("Gamma", r) * (Term("cos", theta) * 2) ** (r * -1)
        total *= Term("exp", written(c - b * start / slope)) * width
        point = written((self.value(name(self.x)) - start) / slope)
        moved = [at(part, self.x, point) for part in self.polynomials]
        return total * expectation(moved, self.x, r * Term("tan", theta), r, 0, r**-1)

    def _beta(self) -> Term:
        (c,), length = self._coefficients(self.exponent, 0), self.high - self.low
        p, q = (_short(power + 1, self.value) for power in (self.p, self.q))
        is_polynomial = self.site.is_count(p - 1) and self.site.is_count(q - 1)
        self.margins += [] if is_polynomial else [p, q]

        def moment(j: Term) -> Term:
            if q == ONE:
                return (p + j) ** -1
            return Term("Gamma", p + j) * Term("Gamma", q) * Term("Gamma", p + q + j) ** -1

        total = self._termwise(length, moment)
        scale = length if self._may_run_back else length ** _short(p + q - 1, self.value)
        return total * scale * Term("exp", written(c))


def _short(term: Term, value: Valuation) -> Term:
    return written(value(term))
