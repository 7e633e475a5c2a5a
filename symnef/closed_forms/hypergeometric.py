"""A hypergeometric term from its ratios: powers, Gamma functions and a rational function."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import prod

from flint import fmpq

from symnef.closed_forms.samples import Point, index
from symnef.kernel.elementary import ONE, ZERO
from symnef.kernel.rational import Value, Variable
from symnef.proving.value_parts import centre, degree, has_index, leading, moved, raised

# Gamma(z + n)/Gamma(z) is written out as a polynomial up to this n.
_SHORT, _MAX_STEP = 5, 6


class NoTerm(Exception):
    """The ratios are not those of such a term."""


def placed(value: Value, point: Point) -> Value:
    return value.at({index(x): Value.of(n) for x, n in point.items()})


def constant_part(z: Value) -> Value:
    return z.replaced({x: ZERO for x in z.free if x.kind == "whole"})


def whole(value: Value) -> int:
    if value.number is None or value.number.q != 1:
        raise NoTerm
    return int(value.number.p)


def rising(z: Value, count: int, power: int = 1) -> Value:
    """A power of Gamma(z + count)/Gamma(z)."""
    factors = prod((z + i for i in range(min(count, 0), max(count, 0))), start=ONE)
    return raised(factors, power if count >= 0 else -power)


@dataclass
class Hypergeometric:
    """`rational`, times each base to the power of its index, times powers of Gamma functions.

    The argument of a Gamma function is a whole combination of the indices, plus a constant. Those
    whose constant is not whole come in quotients, such as Gamma(a + n)/Gamma(a).
    """

    rational: Value = ONE
    bases: dict[Variable, Value] = field(default_factory=dict)
    gammas: Counter[Value] = field(default_factory=Counter)

    def ratio(self, n: Variable) -> Value:
        steps = (rising(z, whole(moved(z, n, 1) - z), e) for z, e in self.gammas.items())
        own = moved(self.rational, n, 1).over(self.rational) * self.bases.get(n, ONE)
        return prod(steps, start=own)

    def times_power(self, base: Value, exponent: Value) -> None:
        self.rational *= base ** whole(constant_part(exponent))
        for n in exponent.free:
            self.bases[n] = self.bases.get(n, ONE) * base ** whole(leading(exponent, n))

    def shift(self, z: Value, by: int, power: int) -> None:
        """Write Gamma(z)^power with Gamma(z + by)."""
        self.rational = self.rational * rising(z, by, -power)
        self.gammas.update({z: -power})
        self.gammas.update({z + by: power})


def from_ratios(
    ratios: Mapping[Variable, Value], point: Point, value: Value, merges_halves: bool
) -> Hypergeometric:
    """The term with this value, which is not 0, at a point that is past all irregular ones.

    `merges_halves` prefers (2n)! to Gamma(n + 1/2).
    """
    term = Hypergeometric()
    for n, ratio in ratios.items():
        for z, e in _gammas(ratio.over(term.ratio(n)), n, merges_halves).items():
            if _is_reflected(z, point):
                z, e = 1 - z, -e
            term.gammas[z] += e
        rest = ratio.over(term.ratio(n))
        rational = _telescoped(rest, n)
        term.rational *= rational
        term.bases[n] = (rest * rational).over(moved(rational, n, 1))
        if has_index(term.bases[n]):
            raise NoTerm
    there = placed(term.rational, point) * prod(x ** point[n.label] for n, x in term.bases.items())
    for z, e in [*term.gammas.items()]:
        start = ONE if z.is_whole else z.shifted()[0] if z.form else constant_part(z)
        start = constant_part(start)
        there *= rising(start, whole(placed(z, point) - start), e)
        term.gammas[start] -= 0 if z.is_whole else e
    term.rational *= value.over(there)
    return term


def _is_reflected(z: Value, point: Point) -> bool:
    """Whether Gamma(z) has a pole at the point, or is better written with 1 - z."""
    return z.is_whole and whole(placed(z, point)) <= 0


def _gammas(ratio: Value, n: Variable, merges_halves: bool) -> Counter[Value]:
    """Gamma functions that have this ratio, but for that of a rational function and a constant."""
    found: Counter[Value] = Counter()
    for factor, e in ratio.factors()[1]:
        if degree(factor, n) == 1 and not has_index(slope := leading(factor, n)):
            z = factor.over(slope)
            found[next((x for x in found if _is_near(x, z)), z)] += e
    for step in range(_MAX_STEP, 1, -1):
        for z in [x for x in found if degree(x, n) and leading(x, n) == ONE]:
            while _merge(found, z, step, merges_halves):
                pass
    return Counter({z: e for z, e in found.items() if e})


def _is_near(a: Value, b: Value) -> bool:
    gap = (a - b).number
    return gap is not None and gap.q == 1 and (abs(gap) <= _SHORT or not a.is_whole)


def _merge(gammas: Counter[Value], z: Value, step: int, merges_halves: bool) -> bool:
    """Gauss's multiplication formula, once. A factorial may be borrowed for it."""
    side, wanted = (1 if gammas[z] > 0 else -1), [z + fmpq(i, step) for i in range(step)]
    is_linear = (z - constant_part(z)).is_whole
    if not gammas[z] or z.is_whole or (step == 2 and z.form and is_linear and not merges_halves):
        return False
    own = [next((x for x in gammas if (x - y).is_whole and _is_near(x, y)), y) for y in wanted]
    if not all(x.is_whole or gammas[x] * side > 0 for x in own):
        return False
    gammas.subtract(dict.fromkeys(own, side))
    merged = z * step
    gammas[merged - constant_part(merged) + 1 if merged.is_whole else merged] += side
    return True


def _telescoped(ratio: Value, n: Variable) -> Value:
    """R, where the ratio is a constant times R(n + 1)/R(n)."""
    found, firsts = ONE, dict[Value, Value]()
    for factor, e in ratio.factors()[1]:
        if not degree(factor, n):
            continue
        own = centre(factor, n)
        for first, start in firsts.items():
            gap = (start - own).number
            if gap is not None and gap.q == 1:
                shift = int(gap.p)
                if not factor.over(moved(first, n, shift)).atoms:
                    between = (moved(first, n, i) for i in range(min(shift, 0), max(shift, 0)))
                    found *= raised(prod(between, start=ONE), e if shift > 0 else -e)
                    break
        else:
            firsts[factor] = own
    return found
