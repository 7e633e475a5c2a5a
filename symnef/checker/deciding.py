"""Whether a statement holds at one value of its indices, for all values of its symbols."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from itertools import chain, islice
from math import inf

from flint import fmpq
from sympy import Expr

from symnef.definitions.algebra import (
    ZERO,
    Mixed,
    Need,
    Undefined,
    Unsupported,
    Value,
    brief,
    plain,
)
from symnef.evaluation.evaluator import Evaluator, Scope
from symnef.exact.constraints import Constraint, Point, at
from symnef.exact.identities import vanishes
from symnef.exact.meter import SYMPY_STEP
from symnef.exact.operands import symbols_of
from symnef.exact.points import points
from symnef.exact.quotients import Quotient
from symnef.exact.rewriting import factorised_anywhere, tidied
from symnef.exact.sign_regions import Region
from symnef.exact.sign_sets import ANY, NONZERO, ONLY_ZERO, SPELLED, Signs
from symnef.exact.sign_surveys import point_with_sign
from symnef.language.lowering import RELATIONS
from symnef.runtime.errors import TooLargeError
from symnef.terms.problems import Allowed
from symnef.verdicts.outcomes import Counterexample

Indices = Mapping[str, int]
_Rules = list[tuple[Value, Allowed]]

_MAX_NEEDS, _FEW_SAMPLES, _SOME_SAMPLES = 24, 3, 12
# A later point may take this many times the work of the first few, and this much more.
_SAMPLE_GROWTH, _SAMPLE_ALLOWANCE = 20, 1e7
# The search ends once this much went into points that showed nothing.
_MAX_WASTED = 1.4e8


class State(Enum):
    HOLDS = auto()
    FAILS = auto()
    EXCLUDED = auto()
    UNDEFINED = auto()
    OPEN = auto()


@dataclass(frozen=True)
class Finding:
    state: State
    reason: str = ""
    counterexample: Counterexample | None = None


_HOLDS, _EXCLUDED = Finding(State.HOLDS), Finding(State.EXCLUDED)


class Decider:
    """Decides a problem index by index."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator, self.algebra, self.problem = evaluator, evaluator.algebra, evaluator.problem
        self._open_rules: _Rules = []
        self._needs: list[Need] = []
        sides = self.problem.left, self.problem.right
        self._has_series = any(node.op == "coeff" for side in sides for node in side.walk())

    def decide(self, indices: Indices) -> Finding:
        found, rules, needs = self._attempt({name: fmpq(n) for name, n in indices.items()})
        self._open_rules, self._needs = rules, needs
        if isinstance(found, Finding):
            # What has no value in symbols, such as sign(x), may have one at numbers.
            is_open = found.state is State.OPEN and bool(self.problem.reals)
            at_numbers = islice(self._samples(indices, []), _SOME_SAMPLES) if is_open else ()
            return next((x for x in at_numbers if x.state is State.FAILS), found)
        try:
            return self._decide_symbolic(indices, found)
        except (Undefined, Unsupported) as error:
            return Finding(State.OPEN, str(error))

    def _attempt(self, given: Scope) -> tuple[Finding | Value, _Rules, list[Need]]:
        """A finding, or the difference that must have the right sign; open rules; needs."""
        evaluator, algebra, problem = self.evaluator, self.algebra, self.problem
        rules, sides, place = [], [], "a condition"
        algebra.needs = []
        try:
            scope = evaluator.scope(given)
            for rule in problem.rules:
                if not algebra.is_number(value := evaluator.value(rule.term, scope)):
                    rules.append((value, rule.allowed))
                elif not algebra.keeps(value, rule.allowed):
                    return _EXCLUDED, [], []
            algebra.needs = needs = []
            for side, term in (("left", problem.left), ("right", problem.right)):
                place = f"the {side} side"
                sides.append(evaluator.value(term, scope))
            forward, allowed = RELATIONS[problem.sign]
            if 0 in allowed and sides[0] == sides[1]:
                return _HOLDS, rules, needs
            gap = plain(sides[0] - sides[1] if forward else sides[1] - sides[0])
            if algebra.is_number(gap) and algebra.sign(gap) in allowed:
                return _HOLDS, rules, needs
            if not algebra.is_number(gap) or any(name not in given for name in problem.reals):
                return gap, rules, needs
            values = {name: algebra.express(value) for name, value in given.items()}
            counterexample = Counterexample(values, *map(algebra.express, sides))
            return Finding(State.FAILS, "", counterexample), rules, needs
        except Undefined as error:
            if place == "a condition" and self._is_excluded(given):
                return _EXCLUDED, [], []
            return Finding(State.UNDEFINED, f"{place} is undefined: {error}"), [], []
        except Unsupported as error:
            return Finding(State.OPEN, str(error)), rules, []

    def _is_excluded(self, given: Scope) -> bool:
        """Whether one condition fails, though another or a set value is undefined."""
        algebra, scope = self.algebra, {**self.algebra.generators, **given}
        for key, term in self.problem.values.items():
            known, scope = scope, {x: value for x, value in scope.items() if x != key}
            with suppress(Undefined, Unsupported):
                if known.keys() >= {*term.free}:
                    scope[key] = self.evaluator.value(term, known)
        for term, allowed in (x for x in self.problem.rules if scope.keys() >= {*x.term.free}):
            with suppress(Undefined, Unsupported):
                value = self.evaluator.value(term, scope)
                if algebra.is_number(value) and not algebra.keeps(value, allowed):
                    return True
        return False

    def _constraints(self, every_need: bool) -> tuple[Constraint, ...]:
        needs = [(value, allowed) for value, allowed, own in self._needs if own or every_need]
        pairs = [*self._open_rules, *needs[-_MAX_NEEDS:]]
        return tuple(dict.fromkeys(Constraint(self.algebra.express(v), ok) for v, ok in pairs))

    def _region(self, constraints: tuple[Constraint, ...]) -> Region:
        meter = self.algebra.meter
        return self.algebra.kept("region", constraints, lambda: Region(constraints, meter))

    def _ruled_region(self) -> Region:
        """Where the open rules of the last indices hold."""
        algebra, rules = self.algebra, self._open_rules
        constraints = (Constraint(algebra.express(value), ok) for value, ok in rules)
        return algebra.kept("ruled region", rules, lambda: self._region(tuple(constraints)))

    def _decide_symbolic(self, indices: Indices, gap: Value) -> Finding:
        algebra, allowed = self.algebra, RELATIONS[self.problem.sign][1]
        is_identity = allowed == ONLY_ZERO
        plain_gap = gap if not is_identity and isinstance(gap, Quotient) else None
        if plain_gap and self._ruled_region().by_coefficients(plain_gap) <= allowed:
            return _HOLDS
        # An identity may not lean on where its sides are defined: log(x^2) is not 2 log(x).
        region = self._region(self._constraints(not is_identity))

        if isinstance(gap, Mixed) and 0 in allowed:
            tidy = (algebra.absorb(tidied(key, region.signs)) * c for key, c in gap.parts.items())
            if not sum(tidy, ZERO):
                return _HOLDS
        difference = algebra.express(gap)

        def is_shown() -> bool:
            if 0 in allowed and isinstance(gap, Mixed) and vanishes(difference, region.signs):
                return True
            if is_identity and any(ok != NONZERO for _, ok in self._doubtful_needs()):
                return False
            return region.signs(difference) <= allowed

        is_likely = not is_identity or isinstance(gap, Mixed)
        if is_likely and is_shown():
            return _HOLDS
        hints = [difference] if is_likely else []
        samples = self._samples(indices, hints, len(difference.args) * bool(hints))
        surveyed = () if is_identity else self._surveyed(indices, difference, ANY - allowed)
        for found in chain(samples, surveyed):
            if found.state is State.FAILS:
                text = brief(difference if RELATIONS[self.problem.sign][0] else -difference)
                is_worth = not text.startswith("a long") and not difference.is_number
                return Finding(
                    State.FAILS, f"left - right = {text}" * is_worth, found.counterexample
                )
        if not is_likely and is_shown():
            return _HOLDS
        reason = "found neither a proof nor values at which it fails"
        if is_identity and any(ok != NONZERO for _, ok in self._doubtful_needs()):
            reason += "; say where the roots and logarithms are real, as in 'for x > 0'"
        return Finding(State.OPEN, reason)

    def _surveyed(self, indices: Indices, difference: Expr, wrong: Signs) -> Iterator[Finding]:
        """What is found at a point where balls show a wrong sign, if one symbol is left."""
        if len(symbols_of(difference)) == 1:
            point = point_with_sign(difference, wrong, self._constraints(True), self.algebra.meter)
            if point is not None:
                fixed = dict.fromkeys(symbols_of(difference), point)
                yield from islice(self._samples(indices, [], fixed=fixed), _FEW_SAMPLES)

    def _samples(
        self,
        indices: Indices,
        hints: list[Expr],
        cost: int = 0,
        on: Constraint | None = None,
        fixed: Point | None = None,
    ) -> Iterator[Finding]:
        """What is found at admissible numbers. Each is evaluated afresh, so no pole is missed."""
        algebra = self.algebra
        symbols = {name: algebra.symbols[name] for name in self.problem.reals}
        constraints = self._constraints(True) if on is None else (*self._constraints(False), on)
        meter, usual, wasted = algebra.meter, 0.0, 0.0
        if fixed := fixed or {}:
            constraints = [Constraint(at(c.value, fixed), c.allowed) for c in constraints]
        free = (symbol for symbol in symbols.values() if symbol not in fixed)
        for count, point in enumerate(x | fixed for x in points(free, constraints, hints)):
            algebra.meter.charge(SYMPY_STEP * (10 + cost // 4))
            given = {name: fmpq(n) for name, n in indices.items()}
            given |= {name: algebra.absorb(point[symbol]) for name, symbol in symbols.items()}
            before, is_early = meter.spent, count < _FEW_SAMPLES
            try:
                with meter.at_most(inf if is_early else _SAMPLE_GROWTH * usual + _SAMPLE_ALLOWANCE):
                    found = self._attempt(given)[0]
            except TooLargeError:
                meter.charge(0)  # other numbers may be smaller, unless all is spent
                continue
            usual = max(usual, meter.spent - before) if is_early else usual
            if isinstance(found, Finding):
                yield found
                wasted += (meter.spent - before) * (found.state is State.OPEN)
                if wasted > _MAX_WASTED:
                    return

    def sample(self, indices: Indices) -> Finding | None:
        """At the last indices, what is found at some admissible point where both sides exist."""
        wanted = (State.HOLDS, State.FAILS, State.OPEN)
        return next((found for found in self._samples(indices, []) if found.state in wanted), None)

    def fails_where_left_out(self, indices: Indices) -> Finding | None:
        """A series may exist where its divisor's first term is 0, as t/(x + t) does at x = 0."""
        if not self._has_series:
            return None
        for part, allowed in list(self._doubtful_needs()):
            found = (
                self._samples(indices, [], on=Constraint(part, ONLY_ZERO))
                if allowed == NONZERO
                else ()
            )
            for finding in islice(found, _FEW_SAMPLES):
                if finding.state is State.FAILS:
                    return finding
        return None

    def _doubtful_needs(self) -> Iterator[tuple[Expr, Allowed]]:
        """What the sides need to be defined, and the domains and conditions do not give."""
        for value, allowed, _ in self._needs[-_MAX_NEEDS:]:
            find = partial(self._doubtful_parts, value, allowed)
            parts = self.algebra.kept("need", (allowed, value, self._open_rules), find)
            yield from ((part, allowed) for part in parts)

    def _doubtful_parts(self, value: Value, allowed: Allowed) -> list[Expr]:
        region, expression = self._ruled_region(), self.algebra.express(value)
        if allowed == NONZERO:
            powers = factorised_anywhere(expression)[1]
            return [f for f, n in powers if n > 0 and 0 in region.signs(f)]
        return [] if region.signs(expression) <= allowed else [expression]

    def divisors(self) -> list[Expr]:
        """At the last indices, the factors that the sides divide by, and that may be 0."""
        return [part for part, allowed in self._doubtful_needs() if allowed == NONZERO]

    def needs_wholes(self) -> bool:
        """Whether one of the provisos at the last indices is about whole numbers alone."""
        wholes = {self.algebra.symbols[name] for name in self.problem.wholes}
        return any(wholes.issuperset(symbols_of(part)) for part, _ in self._doubtful_needs())

    def provisos(self) -> list[str]:
        """At the last indices, what the sides need to be defined, in words."""
        return list(
            dict.fromkeys(f"{brief(x)} {SPELLED[ok]} 0" for x, ok in self._doubtful_needs())
        )
