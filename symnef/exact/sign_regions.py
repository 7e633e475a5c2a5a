"""Which signs an expression can have under some constraints, where it is defined.

The answer may list a sign that never occurs, but leaves out none that does. For a rational function
of one symbol, with constraints of the same kind, it is exact, by root isolation. Other functions
of one symbol are left to `sign_surveys`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce

import sympy
from flint import fmpq_mpoly
from sympy import Abs, Add, Basic, Dummy, Expr, Mul, Pow, Rational, S, default_sort_key

from symnef.exact.balls import START_BITS, enclose
from symnef.exact.constraints import WHOLE, Constraint, at
from symnef.exact.fields import Field
from symnef.exact.identities import number_sign
from symnef.exact.meter import SYMPY_STEP, Meter
from symnef.exact.operands import operands, rational_factor, substituted, symbols_of
from symnef.exact.points import as_quotient
from symnef.exact.precision import working_bits
from symnef.exact.quotients import Quotient
from symnef.exact.rewriting import factorised, factorised_anywhere, split_powers, tidied
from symnef.exact.roots import cells, ends
from symnef.exact.sign_sets import ANY, NONNEGATIVE, NONZERO, ONLY_ZERO, POSITIVE, Signs, negated
from symnef.exact.sign_surveys import surveyed_signs
from symnef.exact.to_sympy import rational

_MAX_BARS = 4
_MAX_DEPTH = 12
_MAX_ROOTS, _MAX_SPLIT = 3, 20
_MAX_COMBINATIONS = 4
# The work on one question after which no further survey is begun.
_SURVEYS = 4e8
_WAVES = (sympy.sin, sympy.cos)
_ODD_AND_RISING = (sympy.atan, sympy.sinh, sympy.tanh)


def _product(parts: Iterable[Signs]) -> Signs:
    return reduce(lambda a, b: frozenset(x * y for x in a for y in b), parts, POSITIVE)


def _power(signs: Signs, n: int) -> Signs:
    return frozenset(sign ** abs(n) for sign in signs if sign or n > 0)


def _sum(parts: Iterable[Signs]) -> Signs:
    def of_two(a: Signs, b: Signs) -> Signs:
        return frozenset(s for x in a for y in b for s in (ANY if x * y < 0 else [x or y]))

    return reduce(of_two, parts, ONLY_ZERO)


def _is_smooth(node: Expr, x: Expr) -> bool:
    """Whether it is differentiable in x on one interval: that where its logarithms are real."""
    if node.func is sympy.log and node.has(x):
        return operands(node)[0].diff(x).is_number and operands(node)[0].is_polynomial(x) is True
    is_plain = isinstance(node, Add | Mul) or (
        isinstance(node, Pow) and node.exp.is_Integer and node.exp > 0
    )
    if is_plain or node.func in (sympy.exp, sympy.cosh, *_ODD_AND_RISING):
        return all(_is_smooth(part, x) for part in operands(node))
    return node == x or node.is_number


def _is_rational(expression: Expr, x: Expr) -> bool:
    """Whether it is piecewise a rational function over Q, which root isolation decides."""
    if isinstance(expression, Add | Mul | Abs) or (
        isinstance(expression, Pow) and expression.exp.is_Integer
    ):
        return all(_is_rational(part, x) for part in operands(expression))
    return expression == x or expression.is_Rational


def _combinations(expression: Expr) -> list[Expr]:
    """Arguments in several symbols. Exponentials and logarithms may have been taken apart."""
    if not all(power.exp.is_Rational for power in expression.atoms(Pow)):
        return []  # a `Field` may misread those where the base is not positive
    found = {operands(node)[0] for node in expression.atoms(sympy.Function)}
    found |= {Add(*(operands(x)[0] for x in t.atoms(sympy.exp))) for t in operands(expression)}
    logarithms = (operands(x)[0] for x in expression.atoms(sympy.log) if not x.is_number)
    if len(pair := sorted(logarithms, key=default_sort_key)) == 2:
        found |= {pair[0] * pair[1], pair[0] / pair[1], pair[1] / pair[0]}
    values = (x for x in found if isinstance(x, Expr))  # not a case of a Piecewise, or a list
    kept = (x for x in values if len(symbols_of(x)) > 1 and x.is_rational_function())
    return sorted(kept, key=default_sort_key)[:_MAX_COMBINATIONS]


class Region:
    """The points that keep some constraints."""

    def __init__(self, constraints: Sequence[Constraint], meter: Meter) -> None:
        given = [c for c in constraints if c.allowed <= ANY]
        positive = {c.value for c in given if c.allowed == POSITIVE}
        self._wholes = [c.value for c in constraints if c.allowed == WHOLE]
        counts = [whole for whole in self._wholes if whole in positive]
        self._constraints = given + [Constraint(count - 1, NONNEGATIVE) for count in counts]
        self._meter, self._depth = meter, 0
        self._last_survey = 0.0  # the meter's reading after which none is begun
        self._surveys: dict[Expr, Signs] = {}
        self._facts: dict[Expr, Signs] = {}
        self._known: dict[Expr, Signs] = {}
        for constraint in sorted(self._constraints, key=lambda c: len(c.value.free_symbols)):
            self._learn(constraint)

    def _learn(self, constraint: Constraint) -> None:
        """Divide out the factors whose sign is known already."""
        number, powers = factorised_anywhere(constraint.value)
        settled, others = [frozenset({int(sympy.sign(number))})], []
        for factor, n in powers:
            known = _power(self._facts.get(factor, ANY), n)
            if known in (POSITIVE, negated(POSITIVE)):
                settled.append(known)
            else:
                others.append(factor ** (n if n != -1 else 1))
        if number and others:
            rest, allowed = Mul(*others), _product([*settled, constraint.allowed])
            self._facts[rest] = self._facts.get(rest, ANY) & allowed
            self._facts[-rest] = negated(self._facts[rest])

    def _within(self, *more: Constraint) -> "Region":
        region = Region([*self._constraints, *more], self._meter)
        region._depth, region._wholes = self._depth, self._wholes
        region._last_survey = self._last_survey
        return region

    def signs(self, expression: Expr) -> Signs:
        """The signs that the expression may have."""
        if expression.is_number:
            found = number_sign(expression)
            return ANY if found is None else frozenset({found})
        if expression not in self._known and self._depth < _MAX_DEPTH:
            self._meter.charge(SYMPY_STEP * (10 + 2 * len(expression.args)))
            self._known[expression] = ANY  # in case it is asked for again on the way
            if not self._depth:
                self._last_survey = self._meter.spent + _SURVEYS
            self._depth += 1
            try:
                found = self._find(expression) & self._facts.get(expression, ANY)
                if found >= NONZERO:
                    found = self._narrowed(expression, found)
                if found >= NONZERO and expression.is_Add and self._depth == 1:
                    found &= self._in_one_combination(expression)
                self._known[expression] = found
            except ZeroDivisionError:
                pass
            finally:
                self._depth -= 1
        return self._known.get(expression, ANY)

    def by_coefficients(self, value: Quotient) -> Signs:
        """The signs that a field's element plainly has, as all its terms have one. It is quick."""

        def of(polynomial: fmpq_mpoly) -> Signs:
            self._meter.charge(100 * len(polynomial))
            numbers = polynomial.coeffs()
            found = POSITIVE if min(numbers) > 0 else negated(POSITIVE) if max(numbers) < 0 else ANY
            used = zip(value.field.generators, polynomial.degrees(), strict=True)
            signs = [self.signs(x) for x, degree in used if degree and found != ANY]
            return _product([found, *signs]) if all(x <= NONNEGATIVE for x in signs) else ANY

        return _product([of(value.numerator), of(value.denominator) & NONZERO])

    def _narrowed(self, expression: Expr, found: Signs) -> Signs:
        """Those of the signs that a survey leaves, for a function of one symbol."""
        if len(found) <= 1 or len(symbols_of(expression)) != 1:
            return found
        (x,) = symbols_of(expression)
        if _is_rational(expression, x) or self._meter.spent > self._last_survey:
            return found
        if expression not in self._surveys:
            limits = [*self._constraints, Constraint(x, self.signs(x))]
            self._surveys[expression] = surveyed_signs(expression, limits, self._meter)
        return found & self._surveys[expression]

    def _find(self, expression: Expr) -> Signs:
        bars = sorted(expression.atoms(Abs), key=lambda x: (x.count(Abs), default_sort_key(x)))
        if 0 < len(bars) <= _MAX_BARS and not isinstance(expression, Abs):
            if not (found := self._narrowed(expression, ANY)) >= NONZERO:
                return found
            inner = bars[0].args[0]
            return frozenset().union(
                *(
                    self._within(Constraint(side * inner, allowed)).signs(
                        substituted(expression, {bars[0]: side * inner})
                    )
                    for side, allowed in ((1, NONNEGATIVE), (-1, POSITIVE))
                )
            )
        if (exact := self._on_line(expression)) is not None:
            return exact
        if not (expression.is_Add or expression.is_Mul):
            return self._of_atom(expression)
        for power in split_powers(expression, self.signs):
            if Constraint(power.base, NONZERO) not in self._constraints:
                return self._by_base(expression, power.base)
        negative = split_powers(expression, self.signs, negated(POSITIVE))
        if masks := {p: Dummy(real=True) for p in negative if not self._has_real_parts(p)}:
            return self.signs(substituted(expression, masks))
        number, powers = factorised(tidied(expression, self.signs))
        groups: dict[frozenset[Basic], list[tuple[Expr, int]]] = defaultdict(list)
        for factor, n in powers:
            groups[frozenset(factor.free_symbols)].append((factor, n))
        found = [self.signs(number)]
        for group in groups.values():
            apart = _product(_power(self._of_factor(factor), n) for factor, n in group)
            together = self._on_line(Mul(*(factor**n for factor, n in group)))
            found.append(apart if together is None else together)
        whole = Mul(*(factor ** (n if n != -1 else 1) for factor, n in powers))
        return _product(found) & _product([found[0], self._facts.get(whole, ANY)])

    def _has_real_parts(self, power: Pow) -> bool:
        """Whether a real power of a negative base is split into real ones."""
        terms = (rational_factor(term) for term in Add.make_args(power.exp.expand()))
        others = [c for c, rest in terms if not (c.is_Integer and rest in (1, *self._wholes))]
        return len(others) <= 1 and all(abs(c.p) == 1 for c in others)

    def _by_base(self, expression: Expr, base: Expr) -> Signs:
        """Apart from where a base is 0, and there. There each of its powers is 0 or 1."""
        powers = [p for p in split_powers(expression, self.signs) if p.base == base]
        values = {p: S.Zero if self.signs(p.exp) <= POSITIVE else Dummy(real=True) for p in powers}
        facts = [Constraint(x, NONNEGATIVE) for x in values.values() if x != 0]
        found = self._within(Constraint(base, ONLY_ZERO), *facts).signs(
            substituted(expression, values)
        )
        if self.signs(base) <= ONLY_ZERO:
            return found
        return found | self._within(Constraint(base, NONZERO)).signs(expression)

    def _on_line(self, expression: Expr) -> Signs | None:
        if len(symbols_of(expression)) != 1:
            return None
        (symbol,) = symbols_of(expression)
        if (own := as_quotient(expression, symbol)) is None:
            return None
        self._meter.charge(SYMPY_STEP * (10 + own[0].degree() ** 2 // 20))
        limits = [
            (quotient, constraint.allowed)
            for constraint in self._constraints
            if (quotient := as_quotient(constraint.value, symbol))
        ]
        if (line := cells([*own, *(p for quotient, _ in limits for p in quotient)])) is None:
            return None
        return frozenset(
            cell.sign(own[0]) * cell.sign(own[1])
            for cell in line
            if cell.sign(own[1])
            and all(cell.sign(top) * cell.sign(low) in allowed for (top, low), allowed in limits)
        )

    def _of_atom(self, node: Expr) -> Signs:
        if node.func in (sympy.exp, sympy.cosh):
            return POSITIVE
        if node.func is Abs:
            return _power(self.signs(operands(node)[0]), 2)
        if node.func in _ODD_AND_RISING:
            return self.signs(operands(node)[0])
        if node.func is sympy.log:
            return self.signs(operands(node)[0] - 1)
        if node.func is sympy.gamma and self.signs(operands(node)[0]) <= POSITIVE:
            return POSITIVE
        if isinstance(node, Pow):
            base = self.signs(node.base)
            if node.exp.is_Integer:
                return _power(base, int(node.exp))
            if node.exp.is_Rational:
                return base & NONNEGATIVE
            return base | POSITIVE if base <= NONNEGATIVE else ANY
        return ANY

    def _of_factor(self, factor: Expr) -> Signs:
        """For a polynomial that does not split."""
        if not factor.is_Add or factor.is_number:
            return self.signs(factor)
        found = self._facts.get(factor, ANY)
        for bound in self._bounds(factor):
            if len(found := found & bound) <= 1:
                break
        return self._narrowed(factor, found)

    def _bounds(self, factor: Expr) -> Iterator[Signs]:
        if (exact := self._on_line(factor)) is not None:
            yield exact
            return
        yield self._termwise(factor)
        if len(factor.free_symbols) == 1:
            yield self._enclosed(factor)
        for order in (1, -1):
            yield self._shifted(factor, self._constraints[::order])
        yield self._squared(factor)
        yield self._quadratic(factor)
        yield self._split_by_roots(factor)
        yield self._by_slope(factor)
        yield self._between_crests(factor)

    def _between_crests(self, factor: Expr) -> Signs:
        """What is linear in a sine or cosine lies between its values where that is 1 and -1."""
        halved = {
            p: (1 + (1 if p.base.func is sympy.cos else -1) * sympy.cos(2 * operands(p.base)[0]))
            / 2
            for p in factor.atoms(Pow)
            if p.exp == 2 and p.base.func in _WAVES and not p.is_number
        }
        factor = substituted(factor, halved)
        waves = sorted((w for w in factor.atoms(*_WAVES) if not w.is_number), key=default_sort_key)
        if len(waves) != 1 or not operands(waves[0])[0].is_polynomial():
            return ANY
        level = Dummy(real=True)
        linear = substituted(factor, {waves[0]: level})
        if not linear.is_polynomial(level) or linear.diff(level).has(level):
            return ANY
        top = self.signs(substituted(linear, {level: S.One}))
        found = ANY if top >= NONZERO else top | self.signs(substituted(linear, {level: -S.One}))
        return ANY if found >= NONZERO else found

    def _in_one_combination(self, expression: Expr) -> Signs:
        """Several symbols may enter only through one combination, such as x - y or x/y."""
        for argument in _combinations(expression):
            for x in sorted(symbols_of(argument), key=default_sort_key):
                rest, term = argument.as_independent(x, as_Add=True)
                if (slope := term / x).has(x) or 0 in self.signs(slope):
                    continue
                self._meter.charge(SYMPY_STEP * 20 * len(expression.args))
                step = {x: ((u := Dummy("u", real=True)) - rest) / slope}
                limits = [
                    Constraint(sympy.expand_mul(substituted(c.value, step)), c.allowed)
                    for c in self._constraints
                ]
                region = self._within(*limits, Constraint(u, self.signs(argument)))
                field = Field([moved := tidied(substituted(expression, step), region.signs)])
                if symbols_of(moved := field.express(field.convert(moved))) == {u}:
                    return region.signs(moved)
        return ANY

    def _by_slope(self, factor: Expr) -> Signs:
        """Away from a root at 0 or 1, the signs of the derivative bound those of the function."""
        x, *others = symbols_of(factor)
        logarithms = [part.args[0] for part in factor.atoms(sympy.log) if part.has(x)]
        if others or not _is_smooth(factor, x):
            return ANY
        roots = (r for r in (S.Zero, S.One) if at(factor, {x: r}) == 0)
        domain = [Constraint(argument, POSITIVE) for argument in logarithms]
        if (root := next(roots, None)) is None or not all(c.holds({x: root}) for c in domain):
            return ANY
        found = set()
        for side in self.signs(x - root):
            way = Region([*domain, Constraint(side * (x - root), POSITIVE)], self._meter)
            way._depth = self._depth
            found |= way.signs(side * factor.diff(x)) if side else ONLY_ZERO
        return ANY if found >= NONZERO else frozenset(found)

    def _termwise(self, polynomial: Expr) -> Signs:
        terms = (Mul.make_args(term) for term in Add.make_args(polynomial))
        return _sum(_product(map(self._of_part, term)) for term in terms)

    def _of_part(self, part: Expr) -> Signs:
        return (
            frozenset({1 if part.p > 0 else -1 if part.p else 0})
            if isinstance(part, Rational)
            else self.signs(part)
        )

    def _enclosed(self, factor: Expr) -> Signs:
        """On each side of 0, irrational coefficients are bounded by rational ones."""
        (x,) = symbols_of(factor)
        terms = [term.as_independent(x, as_Add=False) for term in operands(factor)]
        if not all(power.is_polynomial(x) for _, power in terms):
            return ANY
        with working_bits(2 * START_BITS):
            balls = [enclose(c) for c, _ in terms]
        if not all(ball.is_finite() for ball in balls):
            return ANY
        found: set[int] = set()
        for side in (1, -1):
            region, low, high = self._within(Constraint(side * x, NONNEGATIVE)), S.Zero, S.Zero
            for (c, power), ball in zip(terms, balls, strict=True):
                pair = [c, c] if c.is_Rational else [rational(end) for end in ends(ball)]
                pair = pair[:: int(substituted(power, {x: side}))]
                low, high = low + pair[0] * power, high + pair[1] * power
            least, most = min(region.signs(low), default=2), max(region.signs(high), default=-2)
            found.update(range(least, most + 1))
        return frozenset(found)

    def _shifted(self, factor: Expr, constraints: Sequence[Constraint]) -> Signs:
        """In new symbols, each the value of a linear constraint, all terms may have one sign."""
        new: dict[Expr, Signs] = {}
        moved = {symbol: symbol for c in constraints for symbol in symbols_of(c.value)}
        for constraint in constraints:
            gap = substituted(constraint.value, moved)
            if constraint.allowed == NONZERO or (not isinstance(gap, Add) and not gap.is_Symbol):
                continue
            if split_powers(gap, self.signs):
                continue
            for symbol in sorted(symbols_of(gap), key=lambda s: (s in new, s.name)):
                rest, term = gap.as_independent(symbol, as_Add=True)
                slope = term / symbol
                # A new symbol is replaced only by one that says more.
                if slope.is_Rational and (
                    symbol not in new
                    or (
                        slope > 0
                        and rest != 0
                        and all(t.as_coeff_Mul()[0] < 0 for t in Add.make_args(rest))
                    )
                ):
                    fresh = Dummy(f"u{len(new)}", real=True)
                    new[fresh] = constraint.allowed
                    step = {symbol: (fresh - rest) / slope}
                    moved = {old: substituted(value, step) for old, value in moved.items()}
                    break
        if not new or not factor.is_polynomial():
            return ANY
        self._meter.charge(SYMPY_STEP * len(factor.args) * 20)
        field = Field([shifted := substituted(factor, moved)])
        region = Region([Constraint(*pair) for pair in new.items()], self._meter)
        return region._termwise(field.express(field.convert(shifted)))

    def _quadratic(self, factor: Expr) -> Signs:
        """a x^2 + b x + c keeps the sign of a if its discriminant is negative."""
        for x in sorted(symbols_of(factor), key=default_sort_key):
            by_power: dict[Expr, Expr] = defaultdict(lambda: S.Zero)
            for c, power in (term.as_independent(x, as_Add=False) for term in operands(factor)):
                by_power[power] += c
            if x**2 in by_power and by_power.keys() <= {S.One, x, x**2}:
                a, b, c = by_power[x**2], by_power[x], by_power[S.One]
                if (room := self.signs(4 * a * c - b**2)) <= NONNEGATIVE:
                    # Where a is 0, so is b, and c is left.
                    rest = self.signs(c) if 0 in self.signs(a) else frozenset()
                    return self.signs(a) | (room & ONLY_ZERO) | rest
        return ANY

    def _split_by_roots(self, factor: Expr) -> Signs:
        """A square, such as that of x - sqrt(2), may show only over the roots that occur."""
        roots = {r for r in factor.atoms(Pow) if r.base.is_Integer and r.exp == S.Half}
        if not 0 < len(roots) <= _MAX_ROOTS or len(symbols_of(factor)) != 1:
            return ANY
        (x,) = symbols_of(factor)
        if (
            not factor.is_polynomial(x)
            or as_quotient(substituted(factor, dict.fromkeys(roots, S.One)), x) is None
            or len(factor.args) > _MAX_SPLIT
            or sympy.Poly(factor, x).degree() > _MAX_SPLIT
        ):
            return ANY
        self._meter.charge(1000 * SYMPY_STEP)
        number, powers = sympy.sqf_list(factor, x, extension=True)[:2]
        if all(n == 1 for _, n in powers):
            return ANY
        return _product([self.signs(number), *(_power(self.signs(f), n) for f, n in powers)])

    def _squared(self, factor: Expr) -> Signs:
        """If a and b have opposite signs, a + b has the sign of a (a^2 - b^2)."""
        roots = [r for r in factor.atoms(Pow) if r.exp == S.Half and not r.is_number]
        if not roots:
            return ANY
        root = min(roots, key=default_sort_key)
        b = Add(*(term for term in operands(factor) if root in Mul.make_args(term)))
        a = factor - b
        for side in (1, -1) if a != 0 and b != 0 else ():
            if self.signs(side * a) <= NONNEGATIVE and self.signs(-side * b) <= NONNEGATIVE:
                region = self._within(Constraint(root.base, NONNEGATIVE))
                return region.signs(side * (a**2 - b**2))
        return ANY
