"""For a refuted identity, one nearby that holds.

Both sides are worked out at a few indices, and a change is read off those values. The changed text
is then parsed and judged like any other, so nothing here has to be right for the offer to be.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from itertools import chain, islice, product

from flint import arb, fmpq
from sympy import Add, Basic, Expr, Function, Mul, Pow, Symbol

from symnef.analysis.closing import Closing, has_limit
from symnef.checker.contexts import own_families
from symnef.checker.posing import Question, Wording
from symnef.checker.product_fits import Case, Fitter, Product, of_number
from symnef.checker.rewording import InSympy, InText
from symnef.checker.shells import shell
from symnef.definitions.algebra import ONE, Algebra, Undefined, Value, parts, plain
from symnef.definitions.registry import DEFINITIONS
from symnef.evaluation.evaluator import Evaluator
from symnef.exact.balls import enclose
from symnef.exact.guards import sympy_contained
from symnef.exact.meter import Meter
from symnef.exact.precision import working_bits
from symnef.exact.to_sympy import rational
from symnef.families.family import MEAN
from symnef.families.unevaluated import expectation
from symnef.language.lowering import Lowering
from symnef.language.spelling import as_typed
from symnef.runtime.errors import SymnefError, TooLargeError
from symnef.runtime.progress import listening
from symnef.terms.problems import Problem
from symnef.terms.tree import Term, linear
from symnef.verdicts.outcomes import Correction, Counterexample, Outcome, Verdict

# The work for the values of both sides, and as much again for all that is read off them.
_ALLOWANCE = 1.5e7
# By the number of indices: how many cases are enough. None lies past `_LAST`.
_CASES, _LAST = (1, 8, 25, 64), 16
_MAX_TRIED, _MAX_ADDENDS, _MAX_ARGUMENTS, _MAX_EXPONENT = 3, 6, 12, 64
# A proof at this order makes a check at a higher one needless.
_FIRST_ORDER = 12
_BITS, _MAX_DENOMINATOR = 128, 1000

Changed = str | Basic


def correction(
    question: Question, refutation: Outcome, order: int, judge: Callable[[Question, int], Outcome]
) -> Correction | None:
    """A changed statement that `judge` passes at this order, if the values suggest one."""
    problem, wording = question.problem.with_indices(question.unsure, False), question.wording
    if problem.sign != "=" or wording is None or len(problem.indices) >= len(_CASES):
        return None
    # What the changed statement reaches is no progress of the one that was asked about.
    with suppress(SymnefError), sympy_contained(), listening(lambda _: None):
        search = _Search(problem, wording)
        for statement in search.changes(refutation.counterexample)[:_MAX_TRIED]:
            with suppress(SymnefError):
                posing = wording.posing(statement)
                if _is_trivial((changed := posing.questions()[0]).problem, problem):
                    continue
                outcome = judge(changed, min(order, _FIRST_ORDER))
                if outcome.verdict is Verdict.VERIFIED and order > _FIRST_ORDER:
                    outcome = judge(changed, order)
                is_narrower = any(map(search.has_case, outcome.extra.get("undefined", ())))
                if outcome.verdict in (Verdict.PROVED, Verdict.VERIFIED) and not is_narrower:
                    return Correction(statement, outcome.verdict, posing.stated(str(statement)))
    return None


def _outline(term: Term) -> Expr:
    """The term with what cancels at sight taken out, and nothing known of its functions."""
    if term.op == "number":
        return rational(term.number)
    args, head = [_outline(x) for x in term.args], f"{term.op} {term.data}"
    if term.op == "exp":
        return Pow(Symbol("e", positive=True), *args)
    if term.op == "pow" and not (args[1].is_Rational and abs(args[1]) > _MAX_EXPONENT):
        return Pow(*args)
    if term.op in ("add", "mul"):
        return (Add if term.op == "add" else Mul)(*args)
    return Function(head)(*args) if args else Symbol(head)  # pyright: ignore


def _cancelling(problem: Problem) -> int:
    """How many terms of the sides are lost when like ones are added up."""
    sums = (side for side in (problem.left, problem.right) if side.op == "add")
    return sum(
        sum(len(Add.make_args(_outline(x))) for x in side.args) - len(Add.make_args(_outline(side)))
        for side in sums
    )


def _is_trivial(changed: Problem, given: Problem) -> bool:
    """Whether the sides are now the same at sight, or the change only undoes other terms."""
    is_same = (_outline(changed.left) - _outline(changed.right)).powsimp() == 0
    return is_same or _cancelling(changed) > _cancelling(given)


class _Hasty(Algebra):
    """For a guess, a divisor that does not cancel is not 0. To show that can take seconds."""

    def is_zero(self, value: Value) -> bool:
        return not value


class _Guessing(Evaluator):
    algebra_kind = _Hasty


class _Search:
    """The values of both sides at the first few cases, and the changes that they suggest."""

    def __init__(self, problem: Problem, wording: Wording) -> None:
        closed = problem
        if has_limit(problem.left, problem.right):  # a guess needs no proof of a series
            closed = Closing(problem, lambda _: Outcome(Verdict.PROVED)).problem(is_statement=False)
        self._sides = [closed.left, closed.right]
        self._problem = problem = replace(problem, left=self._sides[0], right=self._sides[1])
        self._meter = Meter(_ALLOWANCE)
        self._evaluator = _Guessing(problem, self._meter)
        self._algebra, self._wording = self._evaluator.algebra, wording
        own = [] if isinstance(wording.given, str) else own_families(wording.given)
        self._family = own[0] if len(own) == 1 else wording.family
        self._scope = cache(self._scope_at)
        self._values: dict[Case, tuple[Value, Value]] = {}
        with suppress(TooLargeError):
            self._evaluate()
        self._meter.allowance = self._meter.spent + _ALLOWANCE
        # Most changes that do not fit are seen not to at the first case that fails.
        self._by_failure = sorted(self._values, key=lambda x: not self._gap(x))

    def _scope_at(self, case: Case) -> dict[str, Value]:
        return self._evaluator.scope(dict(zip(self._problem.indices, map(fmpq, case), strict=True)))

    def _at(self, term: Term, case: Case) -> Value:
        self._algebra.needs = []
        return self._evaluator.value(term, self._scope(case))

    def _gap(self, case: Case) -> Value:
        left, right = self._values[case]
        return plain(left - right)

    def _evaluate(self) -> None:
        problem, algebra = self._problem, self._algebra
        shells = (shell(problem, top) for top in range(_LAST if problem.indices else 1))
        for case in (tuple(indices.values()) for indices in chain.from_iterable(shells)):
            self._meter.charge(_ALLOWANCE / 1000)
            with suppress(Undefined):
                rules = ((self._at(term, case), allowed) for term, allowed in problem.rules)
                if all(not algebra.is_number(x) or algebra.keeps(x, ok) for x, ok in rules):
                    self._values[case] = self._at(problem.left, case), self._at(problem.right, case)
            if len(self._values) >= _CASES[len(problem.indices)]:
                return

    def has_case(self, at: Mapping[str, str]) -> bool:
        """Whether both sides were seen to be defined at these indices."""
        return tuple(int(at.get(name, -1)) for name in self._problem.indices) in self._values

    def changes(self, failure: Counterexample | None) -> list[Changed]:
        """The changed statements that hold at these cases, the shortest first."""
        if not any(map(self._gap, self._values)):
            return []
        given, found = self._wording.given, list[Changed]()
        if isinstance(given, str):
            words = InText(self._wording.parse(given), self._wording.step)
        else:
            words = InSympy(given, self._family, dict(self._problem.symbols))
        for changes in (self._moved(words), self._fitted(words), _by_digits(words, failure)):
            with suppress(SymnefError):  # what was found before the work ran out is kept
                found.extend(changes)
        return sorted(dict.fromkeys(found), key=lambda x: len(str(x).replace(" ", "")))

    def _mends(self, side: int, term: Term, place: int = 0, by: int = 0) -> bool:
        """Whether the term, with one index moved, is the other side at every case."""
        with suppress(Undefined):
            return all(
                self._at(term, tuple(n + by * (i == place) for i, n in enumerate(case)))
                == self._values[case][1 - side]
                for case in self._by_failure
            )
        return False

    def _moved(self, words: InText | InSympy) -> Iterator[Changed]:
        for side, by in product((1, 0), (1, -1)):
            term = self._sides[side]
            for place, index in enumerate(self._problem.indices):
                if index in term.free and self._mends(side, term, place, by):
                    yield words.shifted(side, index, by)
            for op, count, node, place in islice(self._arguments(term), _MAX_ARGUMENTS):
                args = (x + by if n == place else x for n, x in enumerate(node.args))
                if self._mends(side, _with(term, node, Term(op, *args, data=node.data))):
                    yield from words.with_argument(side, op, count, place, by)

    def _arguments(self, term: Term) -> Iterator[tuple[str, int, Term, int]]:
        """Each bound, and each argument that moves with a count: its call's rank, and its place."""
        seen, counts = Counter[str](), {*self._problem.indices}
        for node in term.walk():
            if is_ranged := node.op in ("sum", "prod"):
                counts.add(node.label)
            typed = node.args[:1] if node.op in ("norm", "part") else node.args
            for place, part in enumerate(typed if is_ranged or node.op in DEFINITIONS else ()):
                if place if is_ranged else (linear(part) and counts.intersection(part.free)):
                    yield node.op, seen[node.op], node, place
            seen[node.op] += 1

    def _of_family(self) -> list[Value | None]:
        """V(mu) and v2, where the statement's symbols give them a value."""
        family, case = self._family, next(iter(self._values))
        if family is None or not family.is_quadratic:
            return [None, None]
        terms = map(Lowering().parameter, (family.variance(MEAN), family.v2))
        known = {*self._problem.reals, *self._problem.values}
        return [self._at(x, case) if known.issuperset(x.free) else None for x in terms]

    def _fitted(self, words: InText | InSympy) -> Iterator[Changed]:
        problem, values = self._problem, self._values
        fitter = Fitter(self._algebra, problem.indices, problem.reals, *self._of_family())
        gaps = {case: self._gap(case) for case in values}
        if whole := fitter.fit({case: left for case, (left, _) in values.items()}):
            yield from words.with_right(whole)  # 2^n is better than 3^n*2^n/3^n
        for side in (1, 0):
            ratios = self._ratios({case: (x[1 - side], x[side]) for case, x in values.items()})
            if factor := fitter.fit(ratios):
                yield words.times(side, factor)
            if ratios:
                break
        if (addend := fitter.fit(gaps)) is not None:
            yield words.plus(addend)
        for side in (1, 0):
            term = self._sides[side]
            if (term.op, len(term.args)) != ("add", words.addends(side)):
                continue
            for place, part in enumerate(term.args[:_MAX_ADDENDS]):
                own = {case: self._at(part, case) for case in values}
                pairs = {c: (x + gaps[c] if side else x - gaps[c], x) for c, x in own.items()}
                if not any(mended for mended, _ in pairs.values()):
                    yield words.without(side, place)
                elif (factor := fitter.fit(self._ratios(pairs))) and not self._has_sum(factor):
                    yield words.addend_times(side, place, factor)

    def _has_sum(self, factor: Product) -> bool:
        """A constant sum as the factor of one term would only undo the terms beside it."""
        indices = {*map(as_typed, self._problem.indices)}
        return any(x[0] == "(" and indices.isdisjoint(re.findall(r"\w+", x)) for x in factor)

    def _ratios(self, pairs: Mapping[Case, tuple[Value, Value]]) -> dict[Case, Value]:
        """Each first value over the second, or nothing if some quotient is not a single term."""
        algebra, found = self._algebra, {}
        for case, (top, bottom) in pairs.items():
            if not top:
                continue
            if not bottom:
                return {}
            key, scalar = next(iter(parts(bottom).items()))
            if len(parts(bottom)) == 1:
                found[case] = plain(algebra.multiply(top, algebra.inverse(bottom, noted=False)))
                continue
            ratio = algebra.multiply(parts(top).get(key, ONE), algebra.inverse(scalar, noted=False))
            if bottom * ratio != top:
                return {}
            found[case] = plain(ratio)
        return found


def _by_digits(words: InText | InSympy, failure: Counterexample | None) -> Iterator[Changed]:
    """For irrational sides, such as sin(2) and sin(1) cos(1), a simple ratio or difference."""
    if failure is None or failure.left.is_Rational or failure.right.is_Rational:
        return
    if any(side.has(expectation) for side in (failure.left, failure.right)):
        return  # its digits are slow to come by
    with working_bits(_BITS):
        left, right = enclose(failure.left), enclose(failure.right)
        balls = left / right, left - right
    for ball, change in zip(balls, (partial(words.times, 1), words.plus), strict=True):
        if ball.rel_accuracy_bits() > _BITS // 2 and 0 < abs(float(ball)) < _MAX_DENOMINATOR:
            near = Fraction(float(ball)).limit_denominator(_MAX_DENOMINATOR)
            if near and ball.overlaps(_ball_of(near)):
                yield change(of_number(near))


def _ball_of(number: Fraction) -> arb:
    with working_bits(_BITS):
        return arb(fmpq(number.numerator, number.denominator))


def _with(term: Term, old: Term, new: Term) -> Term:
    if term is old:
        return new
    return Term(term.op, *(_with(x, old, new) for x in term.args), data=term.data)
