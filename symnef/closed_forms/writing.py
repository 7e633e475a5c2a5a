"""A hypergeometric term as a person would write it: binomials, rising factorials and powers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import combinations, permutations
from math import gcd, prod
from typing import cast

import sympy
from flint import fmpq, fmpz
from sympy import Expr, S

from symnef import functions
from symnef.closed_forms.hypergeometric import (
    Hypergeometric,
    NoTerm,
    constant_part,
    from_ratios,
    rising,
    whole,
)
from symnef.closed_forms.samples import Point, Samples
from symnef.functions.guarded import with_safe_binomials
from symnef.kernel.elementary import ONE, ZERO
from symnef.kernel.rational import Value, Variable
from symnef.proving.failures import trying
from symnef.proving.value_parts import has_index

# How far a factorial is moved, and what it must save, to take a constant.
_NEAR, _SAVED_BITS = 6, 6


def written_term(
    samples: Samples, ratios: Mapping[Variable, Value], point: Point, value: Value, n: Expr | None
) -> Expr:
    """The shortest form of the term with these ratios and this value, with `n` for its only index.

    Raises `NoTerm` if it has none.
    """
    found = []
    for merges_halves in (True, False):
        with trying(NoTerm):
            term = from_ratios(ratios, point, value, merges_halves)
            found.append(_Writer(samples, term, n).written())
    if not found:
        raise NoTerm
    return min(found, key=lambda x: sympy.count_ops(x) + 2 * len(x.atoms(sympy.Function)))


def _gathered(product: Expr) -> Expr:
    """x^a/x^k as x^(a - k)."""
    powers = [cast(Expr, x).as_base_exp() for x in sympy.Mul.make_args(product)]
    if len({base for base, _ in powers}) == len(powers):
        return product
    return sympy.powsimp(product, combine="exp")


def _slopes(z: Value) -> list[int]:
    return [c for x, c in ((z - constant_part(z)).form or {}).items() if x]


def _may_be_negative(count: Value) -> bool:
    return min([*_slopes(count), whole(constant_part(count))]) < 0


class _Writer:
    """Takes the term apart, one factor after another."""

    def __init__(self, samples: Samples, term: Hypergeometric, n: Expr | None) -> None:
        self._samples, self._term, self._n = samples, term, n

    def _of(self, value: Value) -> Expr:
        found = self._samples.written(value)
        if self._n is None or not has_index(value):
            return found
        return sympy.expand(found.xreplace({sympy.Symbol(self._samples.indices[0]): self._n}))

    def _factored(self, value: Value, *more: Expr) -> Expr:
        number, factors = value.factors()
        return self._samples.factored(ONE * number, *(self._of(x) ** e for x, e in factors), *more)

    def _listed(self, side: int, is_whole: bool) -> list[Value]:
        gammas = self._term.gammas.items()
        return [z for z, e in gammas if z.is_whole == is_whole for _ in range(side * e)]

    def written(self) -> Expr:
        while self._absorb():
            pass
        above, below = (self._listed(side, True) for side in (1, -1))
        above, below = ([z - 1 for z in side] for side in (above, below))
        parts = [*self._quotients(below), *self._binomials(above, below)]
        parts += [sympy.factorial(self._of(x)) for x in above]
        parts += map(self._reciprocal, below)
        parts += self._powers()
        found = _gathered(self._factored(self._term.rational, *parts))
        if isinstance(found.as_coeff_Mul()[1], sympy.rf | sympy.ff):
            return found  # it ends by itself, and nothing beside it can be infinite
        if signed := [self._of(x) >= 0 for x in below if min(_slopes(x), default=0) < 0]:
            return sympy.Piecewise((found, sympy.And(*signed)), (0, True))
        return found

    def _absorb(self) -> bool:
        """Take one factor of the rational function into a Gamma function."""
        term = self._term
        factors = [x for x in term.rational.factors()[1] if x[0].top.total_degree() <= 2]
        for z, e in sorted(term.gammas.items(), key=lambda x: -abs(x[1])):
            side = 1 if e > 0 else -1
            if not e or z.number is not None:
                continue
            for by in (1, -1):
                step = z if by > 0 else z - 1
                is_pole = z.is_whole and min(_slopes(z)) >= 0 and constant_part(z).constant <= 1
                if (by < 0 and is_pole and e < 0) or not self._keeps_count(z, by):
                    continue
                for factor, n in factors:
                    below = step.denominator
                    if n * side * by > 0 and not factor.over(step * below).atoms:
                        term.shift(z, by, side)
                        return True
        return False

    def _keeps_count(self, z: Value, by: int) -> bool:
        """Whether Gamma(a + n + i)/Gamma(a + j) still has i >= j after a shift of this one."""
        if z.form is not None or (by > 0) == has_index(z):
            return True
        others = (x for x, e in self._term.gammas.items() if e and has_index(x) != has_index(z))
        gaps = (constant_part(x - z).number for x in others)
        return all(gap != 0 for gap in gaps)

    def _quotients(self, below: list[Value]) -> Iterator[Expr]:
        """Each Gamma(z)/Gamma(a) that has a parameter or a fraction. It may use up a factorial."""
        tops, bottoms = self._listed(1, False), self._listed(-1, False)
        for top in sorted(tops, key=lambda z: -sum(_slopes(z))):
            own = [z for z in bottoms if (top - z).is_whole]
            if not own:
                raise NoTerm
            bottom = min(own, key=lambda z: (-sum(_slopes(z)), abs(whole(constant_part(top - z)))))
            bottoms.remove(bottom)
            if sum(_slopes(top - bottom)) >= 0:
                yield self._rising(bottom, top - bottom, 1, below)
            else:
                yield 1 / self._rising(top, bottom - top, -1, [])

    def _rising(self, a: Value, count: Value, side: int, below: list[Value]) -> Expr:
        term = self._term
        if not has_index(count):
            term.rational *= rising(a, whole(count), side)
            return S.One
        if a.number == fmpq(1, 2):
            term.times_power(ONE * 2, count * -side)
            return sympy.factorial2(self._of(2 * count - 1))
        scale = a.denominator
        if scale.atom and (v := a * scale).number == 1 and self._samples.may_vanish(scale):
            term.times_power(scale, count * -side)
            return functions.a_hat(self._of(count), self._of(ONE.over(v) * scale))
        rest = constant_part(a) - constant_part(a).shifted()[1]
        if a.form is None and all(c < 0 for c in rest.top.coeffs()):
            if count not in below:
                term.times_power(-ONE, count)
                return sympy.ff(self._of(-a), self._of(count))
            if a.bottom.is_one():
                term.times_power(-ONE, count)
                below.remove(count)
                return self._binomial(-a, count)
        elif count in below and a.form is None and a.bottom.is_one():
            below.remove(count)
            return self._binomial(a + count - 1, count)
        return sympy.rf(self._of(a), self._of(count))

    def _binomial(self, top: Value, count: Value) -> Expr:
        indices = [*map(sympy.Symbol, self._samples.problem.indices)]
        return with_safe_binomials(sympy.binomial(self._of(top), self._of(count)), indices)

    def _reciprocal(self, z: Value) -> Expr:
        """1/z!, or for a z that counts down a falling factorial, if that takes a large constant."""
        term, start = self._term, whole(constant_part(z))
        if max(_slopes(z), default=0) < 0 <= start:
            number = term.rational.factors()[0]
            scaled = {c: number / fmpz(1).rising(c) for c in range(start, start + _NEAR)}
            top = min(scaled, key=lambda c: scaled[c].height_bits())
            if scaled[top].height_bits() + _SAVED_BITS <= number.height_bits():
                term.rational *= scaled[top] / number
                count = top - z
                if all(term.bases.get(n, ONE).factors()[0] < 0 for n in count.free):
                    term.times_power(-ONE, count)
                    return sympy.rf(-top, self._of(count))
                return sympy.ff(top, self._of(count))
        return 1 / sympy.factorial(self._of(z))

    def _binomials(self, above: list[Value], below: list[Value]) -> Iterator[Expr]:
        """They use up factorials, and above all those that may have a negative argument."""
        for a, b in sorted(combinations(below, 2), key=lambda x: -sum(map(_may_be_negative, x))):
            rest = [*below]
            with suppress(ValueError):
                rest.remove(a)
                rest.remove(b)
                if has_index(a + b):
                    above.remove(a + b)
                else:
                    self._term.rational *= fmpq(1, prod(range(1, whole(a + b) + 1)))
                below[:] = rest
                lower = min(a, b, key=lambda x: (_may_be_negative(x), sum(_slopes(x)), x.constant))
                yield sympy.binomial(self._of(a + b), self._of(lower))
        for a, b in permutations([*above, *below], 2):
            if a in above and b in below and _may_be_negative(b) and not _may_be_negative(a - b):
                above.remove(a)
                below.remove(b)
                if has_index(a - b):
                    yield sympy.ff(self._of(a), self._of(a - b))
                else:
                    self._term.rational *= fmpq(prod(range(1, whole(a - b) + 1)))
                    yield sympy.binomial(self._of(a), self._of(a - b))

    def _exponents(self) -> dict[Value, Value]:
        """The exponent of -1, of each prime and of each irreducible polynomial."""
        found: dict[Value, Value] = defaultdict(lambda: ZERO)
        for n, base in self._term.bases.items():
            number, factors = base.factors()
            ends = (abs(number.p), 1), (number.q, -1)
            factors += [
                (ONE * fmpq(p), s * int(e)) for x, s in ends for p, e in x.factor_smooth(15)
            ]
            for x, e in [*factors, *[(-ONE, 1)] * (number < 0)]:
                found[x] += n.value * e
        return found

    def _powers(self) -> Iterator[Expr]:
        """Factors with one exponent share a base, and take what they can of the constant."""
        term, exponents = self._term, self._exponents()
        turning = exponents.pop(-ONE, ZERO)
        groups: dict[tuple[Value, object], Value] = defaultdict(lambda: ONE)
        held = dict(term.rational.factors()[1])
        raised = {x.base for x in map(self._of, held) if isinstance(x, sympy.Pow)}
        for x, exponent in exponents.items():
            slopes, shift = _slopes(exponent), held.get(x, 0)
            signs = {c > 0 for c in x.top.coeffs()}
            if turning and turning in (exponent, -exponent) and len(signs) > 1:
                x, turning = -x, ZERO
            if x.atoms and (shift or self._of(x) in raised):
                term.rational = term.rational.over(x**shift)
                side = 1 if max(slopes) > 0 else -1
                yield (self._of(x) ** self._of((exponent + shift) * side)) ** side
            else:
                size = gcd(*slopes) * (1 if max(slopes) > 0 else -1)
                kind = None if x.atoms else size > 0
                groups[exponent * fmpq(1, size), kind] *= x**size
        for (exponent, kind), base in groups.items():
            if kind is None and exponent == turning:
                base, turning = -base, ZERO
            yield self._power(base, exponent)
        if turning:
            is_turned = term.rational.factors()[0] < 0 and not has_index(term.rational)
            term.rational *= -1 if is_turned else 1
            yield S.NegativeOne ** self._of(turning + int(is_turned))

    def _power(self, base: Value, exponent: Value) -> Expr:
        term = self._term
        content, factors = base.factors()
        if (size := gcd(*(e for _, e in factors))) > 1 and content == 1:
            base = prod((x ** (e // size) for x, e in factors), start=ONE)
            exponent *= size
        side = -1 if base.top.is_constant() and (base.atoms or base.constant < 1) else 1
        base = base**side
        if (number := base.number) is not None:
            content = term.rational.factors()[0]
            for by, end in ((1, content.p), (-1, content.q)):
                while end % number.p == 0:
                    end //= number.p
                    exponent += by * side
                    term.rational = term.rational.over(base**by)
        return (self._factored(base) ** self._of(exponent)) ** side
