"""The exact values of terms at given indices, to which a formula is fitted."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import cast

from flint import fmpq
from sympy import Expr, Integer, Mul, Rational, Symbol

from symnef.definitions import algebra
from symnef.evaluation.evaluator import Evaluator
from symnef.exact.constraints import Constraint
from symnef.exact.meter import Meter
from symnef.exact.products import product
from symnef.exact.quotients import Quotient
from symnef.exact.signs import sign
from symnef.exact.to_sympy import rational
from symnef.kernel.elementary import ONE, ZERO, power
from symnef.kernel.rational import Value, Variable, composed, variable
from symnef.language.lowering import Lowering
from symnef.proving.expressions import expression
from symnef.terms.problems import Problem
from symnef.terms.tree import Term

Point = Mapping[str, int]
# The terms of a sequence. It raises `Undefined` where there is none.
Terms = Callable[[int], Value]


def index(name: str) -> Variable:
    return variable(name, "whole")


class Samples:
    """The problem's `indices` move, and any others are parameters. It needs a kernel session.

    What is no rational function of the symbols, such as exp(mu), counts as one more symbol.
    """

    def __init__(self, problem: Problem, indices: tuple[str, ...], meter: Meter) -> None:
        self.problem, self.indices = problem, indices
        reals = (*problem.reals, *(x for x in problem.indices if x not in indices))
        self._evaluator = Evaluator(replace(problem, indices=indices, reals=reals), meter)
        self._algebra = self._evaluator.algebra
        self._meanings: dict[Expr, Expr] = {Symbol(x, real=True): Symbol(x) for x in indices}
        self._plain = {symbol: Symbol(x) for x, symbol in self._algebra.symbols.items()}
        self._generators = [*map(self._unknown, self._algebra.field.generators)]
        self._known: dict[object, tuple[Value, list[algebra.Need]]] = {}

    def _unknown(self, meaning: Expr) -> Value:
        if (meaning**2).is_Integer and meaning.is_positive:  # its square is known
            return power(Value.of(int(meaning**2)), Value.of(fmpq(1, 2)))
        meaning = cast(Expr, meaning.xreplace(self._plain))
        self._meanings[Symbol(str(meaning), real=True)] = meaning
        return variable(str(meaning), "real").value

    def _converted(self, value: algebra.Value) -> Value:
        if isinstance(value, Quotient):
            top = composed(value.numerator, self._generators)
            below = value.denominator
            return top if below.is_one() else top.over(composed(below, self._generators))
        if not isinstance(value, algebra.Mixed):
            return Value.of(value)
        return sum((self._converted(c) * self._part(x) for x, c in value.parts.items()), ZERO)

    def _part(self, part: Expr) -> Value:
        """Of x^(a + 1), the unknown is x^a."""
        found = ONE
        for base, exponent in (cast(Expr, x).as_base_exp() for x in Mul.make_args(part) if x != 1):
            shift, rest = exponent.as_coeff_Add()
            if rest and shift and isinstance(shift, Integer):
                found *= self._converted(self._algebra.absorb(base)) ** shift.p
                exponent = rest
            n, unit = cast(tuple[Rational, Expr], exponent.as_coeff_Mul())
            found *= self._unknown(base ** (unit / n.q)) ** n.p
        return found

    def _worked_out(self, term: Term, point: Point) -> tuple[Value, list[algebra.Need]]:
        if (key := (term, *sorted(point.items()))) not in self._known:
            self._algebra.needs = []
            scope = self._evaluator.scope({x: algebra.plain(n) for x, n in point.items()})
            value = self._evaluator.value(term, scope)
            self._known[key] = self._converted(value), self._algebra.needs
        return self._known[key]

    def at(self, term: Term, point: Point) -> Value:
        """Raises `Undefined` where the term has no value."""
        return self._worked_out(term, point)[0]

    def terms(self, given: Term | Expr) -> Terms:
        """As a sequence in the only index."""
        term = given if isinstance(given, Term) else Lowering()(given)
        return lambda n: self.at(term, {self.indices[0]: n})

    def parameter(self, term: Term) -> Value:
        """The value of a term that has no index."""
        return self.at(term, dict.fromkeys(self.indices, 1))

    def divisors(self, term: Term, point: Point) -> set[Value]:
        """The irreducible polynomials at whose zeros the term has no value."""
        needs = (x for x, allowed, _ in self._worked_out(term, point)[1] if 0 not in allowed)
        return {x for need in {*map(self._converted, needs)} for x, _ in need.factors()[1]}

    def may_vanish(self, value: Value) -> bool:
        """Whether the rules on the parameters are not seen to keep it from 0."""
        steady = (x for x in self.problem.rules if {*self.indices}.isdisjoint(x.term.free))
        pairs = [(self.parameter(x), ok) for x, ok in steady if x.op != "connected"]
        symbols = {plain: symbol for symbol, plain in self._plain.items()}

        def own(x: Value) -> Expr:
            return cast(Expr, self.written(x).xreplace(symbols))

        domain = [Constraint(own(x), ok) for x, ok in pairs if x.atoms]
        return sign(own(value), domain) not in (1, -1)

    def written(self, value: Value) -> Expr:
        """Multiplied out, in symbols that have no assumptions."""
        return cast(Expr, expression(value).xreplace(self._meanings))

    def factored(self, value: Value, *more: Expr) -> Expr:
        """The same in factors, times some more."""
        number, factors = value.factors()
        return product([rational(number), *(self.written(x) ** n for x, n in factors), *more])
