"""The exact value of a term, with whatever can be kept from one index to the next."""

from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from functools import cache, cached_property, reduce

import sympy
from flint import fmpq

from symnef.definitions.algebra import (
    ONE,
    ZERO,
    Algebra,
    Mixed,
    Need,
    Uncounted,
    Undefined,
    Unsupported,
    Value,
    counted,
    plain,
    whole_part,
)
from symnef.definitions.record import Argument, Definition
from symnef.definitions.registry import DEFINITIONS, wholes
from symnef.definitions.rows import Rows
from symnef.evaluation import calculus
from symnef.evaluation.composition import evaluate_polynomial
from symnef.evaluation.laurent import Series
from symnef.evaluation.moments import Law
from symnef.evaluation.numeric_means import certified_mean
from symnef.evaluation.tabulation import Tabulator
from symnef.exact.constraints import Constraint
from symnef.exact.meter import STEP, Meter
from symnef.exact.quotients import Quotient
from symnef.exact.sign_regions import Region
from symnef.exact.sign_sets import ANY, NONNEGATIVE, NONZERO, POSITIVE, Signs, negated
from symnef.language.lowering import Lowering
from symnef.terms.printing import show
from symnef.terms.problems import Problem
from symnef.terms.tree import BINDERS, COUNTERS, Term, factors, linear, name

Scope = Mapping[str, Value]

_MAX_NEEDS, _MAX_SPREAD = 64, 16
# Beside a factor of far higher degree, the p_k under an expectation are better multiplied out.
_LONG_FACTOR = 16


class Evaluator:
    """Evaluates the terms of one problem."""

    algebra_kind: type[Algebra] = Algebra

    def __init__(self, problem: Problem, meter: Meter) -> None:
        self.problem = problem
        nodes = [node for term in problem.terms for node in term.walk()]
        # A bound variable that a set value also uses gets a symbol of its own.
        captured = {key for value in problem.values.values() for key in value.free}
        self.bound = {
            node.label: node.label + "'" * (node.label in captured)
            for node in nodes
            if node.op in ("diff", "coeff", "E")
        }
        constants = dict.fromkeys(node.constant for node in nodes if node.op == "constant")
        self.algebra = self.algebra_kind({*problem.reals, *self.bound.values()}, constants, meter)
        self._constants = {c: self.algebra.field.convert(c) for c in constants}
        self._last: dict[Hashable, tuple[list[Value], Value, list[Need]]] = {}
        self._lone_index = cache(self._find_lone_index)
        self._partial: dict[Term, tuple[list[Value], int, Value, list[Need]]] = {}
        counters = {*problem.indices, *(node.label for node in nodes if node.op in COUNTERS)}
        self._tabulator = Tabulator(self.algebra, self._worked_out, counters)

    def scope(self, given: Scope) -> dict[str, Value]:
        """The value of every name, from the indices and from those symbols that have numbers."""
        scope = {**self.algebra.generators, **given}
        for key, term in self.problem.values.items():
            scope[key] = self.value(term, scope)
        return scope

    def value(self, term: Term, scope: Scope) -> Value:
        if term.op == "number":
            return term.number
        if term.op == "name":
            return scope[term.label]
        if (found := self._tabulator.value(term, scope)) is not None:
            return found
        key, needs = [*map(scope.__getitem__, term.free)], self.algebra.needs
        slot = (term, whole_part(scope[index])) if (index := self._lone_index(term)) else term
        if (last := self._last.get(slot)) is not None and last[0] == key:
            needs += last[2]
            return last[1]
        start, found = len(needs), self._worked_out(term, scope)
        self._last[slot] = key, found, needs[start:]
        return found

    def _worked_out(self, term: Term, scope: Scope) -> Value:
        self.algebra.meter.charge(STEP)
        if (special := _SPECIAL.get(term.op)) is not None:
            return plain(special(self, term, scope))
        if (definition := DEFINITIONS.get(term.op)) is not None:
            return plain(self._call(definition, term, scope))
        return plain(self._function(term, self._entries(term, scope)))

    def _find_lone_index(self, term: Term) -> str | None:
        """The one index of several that a term has. Each of its values will be met again."""
        own = set(term.free) & set(self.problem.indices)
        is_shadowed = bool(own & {*self.bound, *self.algebra.symbols})
        return own.pop() if len(own) == 1 < len(self.problem.indices) and not is_shadowed else None

    def whole(self, term: Term, value: Value) -> int:
        """The value of a term that must be a whole number."""
        if type(value) is not fmpq and not self.algebra.is_number(value):
            raise Uncounted(f"{show(term)} must be a whole number here; give it one with --set")
        if (n := whole_part(value := self.algebra.settled(value))) is None:
            self.algebra.apply(sympy.floor, value)  # unsupported, if it might be whole
            raise Undefined(f"{show(term)} is not a whole number")
        return n

    def count(self, term: Term, scope: Scope) -> int:
        """The value of a degree or a count."""
        return counted(self.whole(term, self.value(term, scope)))

    def _entries(self, term: Term, scope: Scope) -> list[Value]:
        return [self.value(entry, scope) for entry in term.args]

    def _call(self, definition: Definition, term: Term, scope: Scope) -> Value:
        """A function of the language, by the formula in its record."""
        arguments: list[Argument] = []
        for place, part in enumerate(term.args):
            if part.op == "list":
                arguments.append(self._entries(part, scope))
            elif place in wholes(definition):
                arguments.append(self.count(part, scope))
            else:  # a polynomial is the same whether or not a number is seen to be rational
                value = self.value(part, scope)
                arguments.append(value if definition.degrees else self.algebra.settled(value))
        return definition.value(self.algebra, *arguments)

    def _function(self, term: Term, values: list[Value]) -> Value:
        algebra, op = self.algebra, term.op
        match op:
            case "add":
                return reduce(algebra.add, values)
            case "mul":  # the small factors first, so that a long one is gone through once
                return reduce(algebra.multiply, sorted(values, key=_length))
            case "pow":
                return algebra.power(*values)
            case "constant":
                return self._constants.get(term.constant) or algebra.absorb(term.constant)
            case "inside":
                for gap in filter(algebra.is_number, values[1:]):
                    algebra.require(gap, term.signs, f"{show(term)} is not a mean of the family")
                return values[0]
        raise AssertionError(f"{op} has no record")

    def _of_model(self, term: Term, scope: Scope) -> Value:
        algebra = self.algebra
        norm, degree = term.norm, self.count(term.args[0], scope)
        names = {symbol.label: scope[symbol.label] for symbol in term.args[1:]}
        for condition in term.norm.domain:  # a sum may take a symbol out of it
            at = self.value(Lowering()(condition.value), names)
            if algebra.is_number(at) and not algebra.keeps(at, condition.allowed):
                raise Undefined("the values of its symbols make no model")
        numbers: dict[str, sympy.Expr] = {}
        for condition in norm.conditions(degree):
            if not algebra.is_number(at := self.value(Lowering()(condition.value), names)):
                algebra.require(at, condition.allowed, "", own=True)
            elif not algebra.keeps(at, condition.allowed):  # the formula does not reach this case
                given = {x: algebra.express(names[str(x)]) for x in condition.value.free_symbols}
                numbers |= {str(x): value for x, value in given.items() if str(value) != str(x)}
        return self.value(Lowering()((norm.at(numbers) if numbers else norm)(degree)), names)

    def _when(self, term: Term, scope: Scope) -> Value:
        algebra, gap = self.algebra, self.value(term.args[0], scope)
        signs = {algebra.sign(gap)} if algebra.is_number(gap) else ANY
        if len(signs) > 1 and self._conditions:
            signs = Region(self._conditions, algebra.meter).signs(algebra.express(gap))
            signs = signs if signs in (POSITIVE, negated(POSITIVE)) else ANY
        if len(signs) > 1:
            return self._open_case(term, gap, scope)
        return self.value(term.args[1 if signs <= term.signs else 2], scope)

    def _open_case(self, term: Term, gap: Value, scope: Scope) -> Value:
        raise Unsupported(f"the case depends on the sign of {show(term.args[0])}")

    @cached_property
    def _conditions(self) -> list[Constraint]:
        """The linear conditions on the real symbols that have one meaning throughout."""
        problem, algebra = self.problem, self.algebra
        nodes = (node for term in problem.terms for node in term.walk())
        bound = {node.label for node in nodes if node.op in BINDERS - {"diff"}}
        steady = {*problem.reals} - bound - {*problem.values}
        return [
            Constraint(algebra.express(self.value(term, algebra.generators)), allowed)
            for term, allowed in problem.rules
            if allowed <= ANY and steady.issuperset(term.free) and len(linear(term) or ()) > 1
        ]

    def _trusted(self, term: Term, scope: Scope) -> Value:
        for margin in term.args[1:]:
            self._require_finite(term, self.value(margin, scope))
        return self.value(term.args[0], scope)

    def _limit(self, term: Term, _: Scope) -> Value:
        raise Unsupported(f"{show(term)} may stand only in a side of a statement, or in eval")

    def _require_finite(self, term: Term, margin: Value) -> None:
        self.algebra.require(margin, POSITIVE, f"{show(term)} does not converge", own=True)

    def _let(self, term: Term, scope: Scope) -> Value:
        return self.value(term.args[0], {**scope, term.label: self.value(term.args[1], scope)})

    def _sequence(self, term: Term, scope: Scope) -> Value:
        (rule, first, place), algebra = term.args, self.algebra
        if (n := self.count(place, scope)) < 0:
            raise Undefined("a sequence has no value before its first")
        given = {key: scope[key] for key in rule.free if key != term.label}
        start, needs = self._entries(first, scope), dict[int, list[Need]]()

        def weights(i: int) -> list[Value]:
            before = len(algebra.needs)
            found = self._entries(rule, {**given, term.label: fmpq(i)})
            if len(algebra.needs) > before:
                needs[i] = algebra.needs[before:]
            return found

        key = [*given.values(), *start]
        rows, noted = algebra.kept(
            rule, key, lambda: (Rows(algebra, weights, len(rule.args), start), needs)
        )
        found = rows[n]
        algebra.needs += [need for i in noted if i < n for need in noted[i]][:_MAX_NEEDS]
        return found

    def _accumulate(self, term: Term, scope: Scope) -> Value:
        body, variable, algebra = term.args[0], term.label, self.algebra
        low, high = (self.whole(end, self.value(end, scope)) for end in term.args[1:])
        combine, total = (algebra.add, ZERO) if term.op == "sum" else (algebra.multiply, ONE)
        key = [fmpq(low), *(scope[free] for free in body.free if free != variable)]
        # A partial sum goes on from where it stopped for the index before.
        memory, start = self._partial.get(term), len(algebra.needs)
        if memory and memory[0] == key and low <= memory[1] <= high:
            low, total = memory[1] + 1, memory[2]
            algebra.needs += memory[3]
        algebra.meter.foresee(3 * STEP * (high - low))
        inner = dict(scope)
        for j in range(low, high + 1):
            inner[variable] = fmpq(j)
            total = combine(total, self.value(body, inner))
        self._partial[term] = key, high, total, algebra.needs[start:][:_MAX_NEEDS]
        return total

    def _inside(self, term: Term, body: Term, scope: Scope) -> Value:
        """The body of a binder, as a function of the bound variable."""
        symbol, needs = self.bound[term.label], self.algebra.needs
        start = len(needs)
        found = self.value(body, {**scope, term.label: self.algebra.generators[symbol]})
        if term.op == "E" and any(
            allowed != NONZERO and self.algebra.involves(need, symbol)
            for need, allowed, _ in needs[start:]
        ):
            raise _NoPolynomial  # sqrt(y)^2 is y for some y only
        for divisor, _, _ in needs[start:] if term.op == "E" else ():
            if self.algebra.involves(divisor, symbol):
                self._require_never_met(term, divisor, scope)
        moving = self._taken_needs(start, symbol)
        if term.op == "coeff":
            self._require_real_near_zero(term, moving)
        return found

    def _taken_needs(self, start: int, symbol: str) -> list[Need]:
        """Remove and return the needs, from `start` on, that have a bound symbol."""
        needs, moving, fixed = self.algebra.needs, list[Need](), list[Need]()
        for need in needs[start:]:
            (moving if self.algebra.involves(need.value, symbol) else fixed).append(need)
        needs[start:] = fixed
        return moving

    def _require_real_near_zero(self, term: Term, needs: list[Need]) -> None:
        """What is expanded must have values on one side of 0 at least, though its roots cancel."""
        algebra, sides = self.algebra, {1, -1}
        for value, allowed, own in needs:
            if not allowed <= ANY or allowed == NONZERO:
                continue
            power, first = self._first_term(value, self.bound[term.label])
            if algebra.is_number(first):
                sides = {x for x in sides if algebra.sign(first) * x ** (power % 2) in allowed}
            elif power % 2 == 0:
                algebra.require(first, allowed, "", own)
        if not sides:
            raise Undefined(f"{show(term.args[0])} has no real value near {term.label} = 0")

    def _first_term(self, value: Value, symbol: str) -> tuple[int, Value]:
        """The power and the coefficient that lead near 0."""
        algebra, before = self.algebra, len(self.algebra.needs)
        try:
            with suppress(Undefined, Unsupported):
                if not algebra.is_zero(start := plain(self.substitute(value, symbol, ZERO))):
                    return 0, start
            return Series(algebra, value, symbol).first_term()
        finally:
            del algebra.needs[before:]

    def atom_signs(self, term: Term, scope: Scope) -> Signs:
        """The signs of the values that may have a probability under the law of an `E`."""
        algebra = self.algebra
        v0, v1, v2, *higher = (*(self.value(c, scope) for c in term.args[2:]), ZERO, ZERO)
        gap = plain(v1 * v1 - 4 * v0 * v2)
        is_quadratic = not any(higher)
        if is_quadratic and algebra.is_number(gap) and algebra.sign(gap) <= 0:
            return frozenset()  # the law has a density
        counts = is_quadratic and not v0 and v1 == 1  # its values are 0, 1, ...
        if counts and not (algebra.is_number(v2) and algebra.sign(v2) <= 0):
            mean = algebra.express(self.value(term.args[1], scope))  # V > 0 below -1/v2 too
            counts = Region(self._conditions, algebra.meter).signs(mean) <= NONNEGATIVE
        return NONNEGATIVE if counts else ANY

    def _require_never_met(self, term: Term, divisor: Value, scope: Scope) -> None:
        """A divisor under `E` may cancel, but must not be 0 at a value that has a probability."""
        algebra, symbol = self.algebra, self.bound[term.label]
        if not (signs := self.atom_signs(term, scope)):
            return
        support = [Constraint(algebra.symbols[symbol], signs)] * (counts := signs == NONNEGATIVE)
        if 0 not in Region(support, algebra.meter).signs(algebra.express(divisor)):
            return
        if counts and algebra.is_zero(plain(self.substitute(divisor, symbol, ZERO))):
            raise Undefined(
                f"it divides by 0 at {term.label} = 0, which has a positive probability"
            )
        raise Unsupported(f"{show(term)} may divide by 0 at a value that {term.label} takes")

    def _derivative(self, term: Term, scope: Scope) -> Value:
        (body, count), symbol = term.args, self.bound[term.label]
        if (times := self.count(count, scope)) < 0:
            raise Undefined("a derivative has negative order")
        self.value(body, scope)  # it must be defined at the point itself
        found = self._inside(term, body, scope)
        for _ in range(times):
            if isinstance(found, Mixed):  # the slope of |x| has none at 0, though its own is 0
                self.substitute(found, symbol, scope[term.label])
                for corner in calculus.corners(self.algebra, found, symbol):
                    if not self.algebra.is_number(
                        at := self.substitute(corner, symbol, scope[term.label])
                    ):
                        self.algebra.require(at, NONZERO, "")
            found = calculus.derivative(self.algebra, found, symbol)
            self.algebra.meter.charge(STEP)
        return self.substitute(found, symbol, scope[term.label])

    def substitute(self, value: Value, symbol: str, point: Value) -> Value:
        """The value with one of the field's symbols replaced."""
        algebra = self.algebra
        if point is algebra.generators[symbol] or not algebra.involves(value, symbol):
            return value
        if not isinstance(value, Quotient):
            term = Lowering()(algebra.express(value))
            return self.value(term, {**algebra.generators, symbol: point})
        values: list[Value] = [algebra.field.element(gen) for gen in algebra.field.context.gens()]
        values[algebra.places[symbol]] = point
        top = evaluate_polynomial(algebra, value.numerator, values)
        bottom = evaluate_polynomial(algebra, value.denominator, values)
        return algebra.multiply(top, algebra.inverse(plain(bottom)))

    def _coefficient(self, term: Term, scope: Scope) -> Value:
        (body, count), symbol, algebra = term.args, self.bound[term.label], self.algebra
        power, found = self.count(count, scope), self._inside(term, body, scope)
        if calculus.degree(algebra, found, symbol) is not None:
            return calculus.coefficient(algebra, found, symbol, power)
        algebra.meter.foresee(STEP * power)
        return algebra.kept(term, found, lambda: Series(algebra, found, symbol)).coefficient(power)

    def _expectation(self, term: Term, scope: Scope) -> Value:
        algebra, symbol, start = self.algebra, self.bound[term.label], len(self.algebra.needs)
        try:
            return self._of_polynomial(term, scope)
        except _NoPolynomial:
            body = self.value(term.args[0], {**scope, term.label: algebra.generators[symbol]})
            own = self._taken_needs(start, symbol)
            law = [self.value(part, scope) for part in term.args[1:]]
            return certified_mean(algebra, body, symbol, law, own, show(term))

    def _of_polynomial(self, term: Term, scope: Scope) -> Value:
        algebra, law = self.algebra, [self.value(part, scope) for part in term.args[1:]]
        polynomials, inner, outer = algebra.kept((term, "E"), None, lambda: _split(term))
        orthogonal, degrees, rest = [], [], list(inner)
        for polynomial in polynomials:
            own = polynomial.args[2:]
            if own[1:] == term.args[2:] and self.value(own[0], scope) == law[0]:
                orthogonal.append(polynomial)
                degrees.append(self.count(polynomial.args[0], scope))
            else:
                rest.append(polynomial)
        q, symbol = [ONE], self.bound[term.label]
        if rest:
            found = self._inside(term, Term("mul", *rest), scope)
            if (degree := calculus.degree(algebra, found, symbol)) is None:
                raise _NoPolynomial
            if degrees and degree >= _LONG_FACTOR + 2 * sum(degrees):
                found = algebra.multiply(found, self._inside(term, Term("mul", *orthogonal), scope))
                degree, degrees = degree + sum(max(k, 0) for k in degrees), []
            q = calculus.coefficients(algebra, found, symbol, degree + 1)
        moments = algebra.kept("law", law, lambda: Law(algebra, law[0], law[1:]))
        total = moments.of_product(q, degrees) if degrees else moments.of_polynomial(q)
        return reduce(algebra.multiply, (self.value(part, scope) for part in outer), total)


_SPECIAL: dict[str, Callable[[Evaluator, Term, Scope], Value]] = {
    "norm": Evaluator._of_model,
    "part": Evaluator._of_model,
    "trusted": Evaluator._trusted,
    "series": Evaluator._limit,
    "integrate": Evaluator._limit,
    "let": Evaluator._let,
    "sequence": Evaluator._sequence,
    "when": Evaluator._when,
    "sum": Evaluator._accumulate,
    "prod": Evaluator._accumulate,
    "diff": Evaluator._derivative,
    "coeff": Evaluator._coefficient,
    "E": Evaluator._expectation,
}


class _NoPolynomial(Exception):
    """The body of an expectation is none."""


def _length(value: Value) -> int:
    return len(value.numerator) if type(value) is Quotient else 2**60 * (type(value) is Mixed)


def spread(term: Term) -> list[Term]:
    """The factors of a product, with squares and cubes written out."""
    found = []
    for factor in factors(term):
        exponent = factor.args[1] if factor.op == "pow" else factor
        if factor.op == "pow" and exponent.op == "number" and exponent.number in range(2, 5):
            repeated = spread(factor.args[0]) * int(exponent.number.p)
            found += repeated if len(repeated) <= _MAX_SPREAD else [factor]
        else:
            found.append(factor)
    return found


def _split(term: Term) -> tuple[list[Term], list[Term], list[Term]]:
    """The factors under an expectation: each p_k(y), the others that have y, and the rest."""
    groups: tuple[list[Term], ...] = [], [], []
    for factor in spread(term.args[0]):
        others = [part for place, part in enumerate(factor.args) if place != 1]
        is_plain = factor.op == "p" and factor.args[1] == name(term.label)
        is_plain = is_plain and not any(term.label in part.free for part in others)
        groups[0 if is_plain else 1 if term.label in factor.free else 2].append(factor)
    return groups[0], groups[1], groups[2]
