"""An expectation that does not reduce, as a certified number.

Arb integrates, or adds, over ranges that double until `exact.tails` bounds what is left. Where no
bound is found, or the value cannot be told from 0, there is no number.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, islice
from operator import methodcaller

from flint import acb, arb, ctx
from sympy import (
    Abs,
    Add,
    Dummy,
    E,
    Expr,
    Interval,
    S,
    Symbol,
    cacheit,
    exp,
    gamma,
    pi,
    sqrt,
)

from symnef.exact.ball_fields import BallField, strict_float, to_float
from symnef.exact.ball_integrals import compiled, elementary, is_bounded, is_integrable
from symnef.exact.ball_table import complex_ball
from symnef.exact.balls import START_BITS
from symnef.exact.choices import choice, value_at, with_choices
from symnef.exact.operands import rewritten
from symnef.exact.powers import replaced
from symnef.exact.precision import working_bits
from symnef.exact.signs import is_zero
from symnef.exact.tails import remainder
from symnef.families.kinks import Kinked, integral_in_pieces
from symnef.families.natural_family import NaturalFamily
from symnef.families.weighted_sums import MAX_ATOMS, finite_atoms, in_table_1
from symnef.functions.exact_nodes import multiplied_out

MAX_TERMS = 2**18
# An integral may take this many values of the integrand, and ten more for each bit squared.
MAX_EVALUATIONS = 100_000
# The working precision rises by this much at most, to make up for cancellation.
MAX_GUARD_BITS = 400
# Of the working precision, this much is left for rounding.
_SLACK_BITS = 48
_ENDS = [2**n for n in range(2, 41)]
_T = Dummy("t", positive=True)


class _UncertifiedError(Exception):
    """More precision would not help."""


@cacheit
def integrate_numerically(
    bits: int, family: NaturalFamily, integrand: Expr, y: Symbol, mu: Expr
) -> Expr | None:
    """The expectation as a float whose `bits` bits are certain, or None."""
    if not family.is_quadratic:
        return None
    value, integrand = None, multiplied_out(integrand, y)
    if family.variance(mu) != 0:
        value = _certified(bits, *in_table_1(family, with_choices(integrand), y, mu))
    if value is None and (atoms := finite_atoms(family, mu)) is not None:
        cases = with_choices(integrand)
        return strict_float(Add(*(mass * value_at(cases, y, x) for x, mass in atoms)), bits)
    return value


def is_dominated(family: NaturalFamily, integrand: Expr, x: Expr, mu: Expr, centre: Expr) -> bool:
    """Whether one integrable function bounds the integrand times the density, in Table 1.

    Their constants, and `mu`, may be wide balls. `centre` is a number in the ball `mu`.
    """
    integrand = elementary(multiplied_out(integrand, x))
    if not is_integrable(integrand):
        return False
    with working_bits(2 * START_BITS):
        if isinstance(family.support, Interval):
            rays = _rays(family, integrand, x, centre)
            terms, bounds = _along(rays, family, integrand, x, mu)
            ends = (T for T in _ENDS if all(remainder(b, T).is_finite() for b in bounds))
            end = next(ends, None)
            return end is not None and all(is_bounded(compiled(term), end) for term in terms)
        if family.name == "binomial":
            ends = iter([int(family._parameter)])
        else:
            ends = (T for T in _ENDS if _rest_of_sum(family, integrand, x, mu, T).is_finite())
        end, function = next(ends, MAX_TERMS), compiled(integrand)
        return end < MAX_TERMS and all(function(acb(n), False).is_finite() for n in range(end + 1))


def _certified(bits: int, family: NaturalFamily, *problem: Expr) -> Expr | None:
    rule = _integral if isinstance(family.support, Interval) else _sum

    def enclosure(_: BallField) -> acb:
        if ctx.prec > bits + MAX_GUARD_BITS:
            raise _UncertifiedError
        return rule(family, *problem)

    try:
        return to_float(enclosure, bits, real=False)
    except _UncertifiedError:
        return None


def _whole(part: Callable[[int, arb], acb], rest: Callable[[int], arb], ends: list[int]) -> acb:
    """The total of `part(end, tolerance)` over the `ends`, until `rest(end)` is negligible."""
    if not rest(ends[-1]).is_finite():
        raise _UncertifiedError
    total, tolerance = acb(), arb()
    for end in ends:
        value = part(end, tolerance)
        total += value
        tolerance = (tolerance + value.abs_upper() * arb(2) ** (_SLACK_BITS - ctx.prec)).upper()
        if not total.is_finite():
            break
        if (bound := rest(end)) <= tolerance:
            return total + acb(arb(0, bound), arb(0, bound))
    raise _UncertifiedError


def _densities(family: NaturalFamily, x: Expr, mu: Expr) -> tuple[Expr, Expr]:
    """The density in an analytic form, and a bound on it that has no gamma function of x."""
    density = family._density(x, mu)
    if family.name != "sech" or family._parameter == 1:
        return density, density
    (modulus,) = (node for node in density.atoms(Abs) if node.has(x))
    rest, r = density.xreplace({modulus: S.One}), family._parameter
    z, size = (r + S.ImaginaryUnit * x) / 2, sqrt(r**2 + x**2) / 2
    bound = 2 * pi * size ** (r - 1) * exp(1 / (3 * size)) * exp(-pi * Abs(x) / 2)  # DLMF 5.6.9
    return rest * gamma(z) * gamma(r - z), rest * bound


def _rays(family: NaturalFamily, integrand: Expr, x: Expr, mu: Expr) -> list[tuple[Expr, Expr]]:
    """Maps x(t), each with its |dx/dt|, that together cover the support as t runs over t > 0."""
    t, deviation = _T, sqrt(family.variance(mu))
    near_zero = acb(arb(0, arb(2) ** -ctx.prec))
    if family.name != "gamma" and compiled(elementary(integrand))(near_zero, False).is_finite():
        return [(mu + side * deviation * t, deviation) for side in (1, -1)]
    # A singularity at 0 becomes a tail.
    start = Abs(mu, evaluate=mu.is_Rational) or deviation
    sides = (1,) if family.name == "gamma" else (1, -1)
    halves = (start + deviation * t, deviation), (start * exp(-t), start * exp(-t))
    return [(side * point, speed) for side in sides for point, speed in halves]


def _along(
    rays: list[tuple[Expr, Expr]], family: NaturalFamily, integrand: Expr, x: Expr, mu: Expr
) -> list[list[Expr]]:
    """What is to be integrated over t on each ray, and the same with a bound for the density."""
    return [
        [
            elementary(replaced(integrand * weight, methodcaller("subs", x, point)) * speed)
            for point, speed in rays
        ]
        for weight in _densities(family, x, mu)
    ]


def _integral(family: NaturalFamily, integrand: Expr, x: Expr, mu: Expr) -> acb:
    # On the open rays, sympy would take a function such as DiracDelta for 0.
    if not is_integrable(elementary(integrand)):
        raise _UncertifiedError
    rays = _rays(family, integrand, x, mu)
    terms, bounds = _along(rays, family, integrand, x, mu)
    goal = ctx.prec - _SLACK_BITS
    budget, integrands = MAX_EVALUATIONS + 10 * goal**2, [Kinked(term, _T) for term in terms]

    def part(end: int, tolerance: arb) -> acb:
        nonlocal budget
        if budget <= 0:
            raise _UncertifiedError
        start = 0 if end == _ENDS[0] else end // 2
        value, used = integral_in_pieces(integrands, start, end, tolerance, goal, budget)
        budget -= used
        return value

    def rest(end: int) -> arb:
        return sum((remainder(bound, end) for bound in bounds), arb())

    # Under a symmetric law an odd integrand has the expectation 0, if it has one.
    symmetric = family.variance(x).diff(x).subs(x, mu) == 0 and (len(rays) == 2 or mu == 0)
    if symmetric and _is_odd(integrand, x, mu):
        integrands = integrands[: len(integrands) // 2]
        return _whole(part, rest, _ENDS) * 0
    return _whole(part, rest, _ENDS)


def _is_odd(integrand: Expr, x: Expr, mu: Expr) -> bool:
    def settled(selector: Expr, below: Expr, at: Expr, above: Expr) -> Expr:
        """Mirror images of a choice get the same form."""
        if selector.could_extract_minus_sign():
            selector, below, above = -selector, above, below
        if selector.as_coeff_Mul()[1] == _T:
            return above
        steps = choice(selector, 1, 0, 0), choice(selector, 0, 0, 1)
        return at + (below - at) * steps[0] + (above - at) * steps[1]

    pair = integrand.subs(x, mu + _T) + integrand.subs(x, mu - _T)
    if 0 not in compiled(elementary(pair))(acb(arb.const_euler()), False):
        return False
    pair = rewritten(pair, choice, settled)
    return not pair.has(S.NaN, S.ComplexInfinity) and bool(is_zero(pair))


def _terms(family: NaturalFamily, integrand: Expr, x: Expr, mu: Expr) -> Iterator[acb]:
    function = compiled(elementary(integrand))
    mean, v = complex_ball(mu), complex_ball(family.v2)
    mass = (-mean).exp() if family.v2 == 0 else (-(v * mean).log1p() / v).exp()
    retries = count()
    for n in count():
        value = function(acb(n), False)
        # At a jump or a zero, only exact arithmetic decides.
        if value.rel_accuracy_bits() < _SLACK_BITS and next(retries) <= MAX_ATOMS:
            value = complex_ball(value_at(integrand, x, S(n)))
        if not value.is_finite():
            raise _UncertifiedError
        yield mass * value
        mass *= mean * (1 + v * n) / ((n + 1) * (1 + v * mean))


def _sum(family: NaturalFamily, integrand: Expr, x: Expr, mu: Expr) -> acb:
    if (family._parameter if family.name == "binomial" else mu) >= MAX_TERMS:
        raise _UncertifiedError
    terms, function = _terms(family, integrand, x, mu), elementary(integrand)
    if family.name == "binomial":
        return sum(islice(terms, int(family._parameter) + 1), acb())

    def part(end: int, _: arb) -> acb:
        return sum(islice(terms, end + 1 if end == _ENDS[0] else end // 2), acb())

    rest = partial(_rest_of_sum, family, function, x, mu)
    return _whole(part, rest, [end for end in _ENDS if end <= MAX_TERMS])


def _rest_of_sum(family: NaturalFamily, function: Expr, x: Expr, mu: Expr, end: int) -> arb:
    if family.name == "negative-binomial":  # gamma(x + m)/x! <= (x + m)^m
        m = family._parameter
        mass = (x + m) ** m * (mu / (m + mu)) ** x / gamma(m, evaluate=False)
        scale = complex_ball(m / (m + mu)).real ** complex_ball(m).real
        return remainder(function * mass, end) * scale
    return remainder(function * (E * mu / end) ** x * exp(-mu), end)  # x! >= (end/e)^x
