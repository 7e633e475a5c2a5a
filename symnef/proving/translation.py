"""A problem as a statement of the kernel."""

from collections.abc import Collection
from dataclasses import replace

import sympy

from symnef.definitions.registry import DEFINITIONS
from symnef.evaluation.evaluator import Evaluator
from symnef.exact.constraints import WHOLE
from symnef.exact.meter import Meter
from symnef.exact.sign_sets import NONNEGATIVE, POSITIVE, SPELLED, Signs
from symnef.kernel import session
from symnef.kernel.table import TABLE
from symnef.language.lowering import Lowering
from symnef.runtime.errors import SymnefError
from symnef.terms.printing import show
from symnef.terms.problems import Problem
from symnef.terms.tree import BINDERS, NORMS, Term, linear
from symnef.verdicts.kernel_terms import number_term

_RELATIONS = {**SPELLED, WHOLE: "whole"}
_UNDEFINED: session.Term = ["pow", 0, -1]
_ALLOWANCE = 1e8


# By the identity of a part of the kernel's statement: that part, and the term that it came from.
Origins = dict[int, tuple[session.Term, Term]]


def statement_of(problem: Problem, origins: Origins | None = None) -> dict[str, object]:
    """The statement, as a certificate has it. A condition that it cannot state is left out."""
    counted = {*problem.indices}
    counted |= {name for name, value in problem.values.items() if counted.intersection(value.free)}
    reals = {*problem.reals}
    reals |= {name for name, value in problem.values.items() if reals.intersection(value.free)}
    written = _Translation(counted, reals, {} if origins is None else origins, problem).of
    conditions = [[name, ">="] for name in problem.naturals]
    conditions += [
        [written(term), _RELATIONS[allowed]]
        for term, allowed in problem.rules
        if allowed in _RELATIONS and term.op != "connected"
    ]
    return {
        "left": written(problem.left),
        "relation": problem.sign,
        "right": written(problem.right),
        "indices": list(problem.indices),
        "reals": list(problem.reals),
        "conditions": conditions,
        "values": [[name, written(value)] for name, value in problem.values.items()],
    }


def translated(term: Term) -> session.Term:
    """A term that has no index."""
    return _Translation((), (), {}).of(term)


class _Translation:
    """`counted` are the names that vary with an index, and `reals` those that vary with a real."""

    def __init__(
        self,
        counted: Collection[str],
        reals: Collection[str],
        origins: Origins,
        problem: Problem | None = None,
    ) -> None:
        self._counted, self._reals, self._origins = {*counted}, {*reals}, origins
        self._problem = problem

    def of(self, term: Term) -> session.Term:
        found = self._written(term)
        self._origins[id(found)] = found, term
        return found

    def _written(self, term: Term) -> session.Term:
        if term.op in ("sum", "prod", "sequence") or (
            term.op == "let" and self._moves_with_an_index_alone(term.args[1])
        ):
            body = _Translation(
                {*self._counted, term.label},
                self._reals - {term.label},
                self._origins,
                self._problem,
            )
            args = [body.of(term.args[0]), *map(self.of, term.args[1:])]
        else:
            args = [*map(self.of, term.args)]
        match term.op:
            case "number":
                return number_term(term.number)
            case "name":
                return term.label
            case "constant":
                return self._constant(term.constant)
            case "when":
                return _cases(args[0], term.signs, args[1], args[2])
            case "inside":
                return self._mean(term, args)
            case "trusted":
                return self._trusted(term, args)
            case op if op in NORMS:
                return self._norm(term, args)
            case op if op in BINDERS:
                args.insert(0, term.label)
        if (definition := DEFINITIONS.get(term.op)) and definition.kernel:
            return definition.kernel(*args)
        is_known = term.op in TABLE or term.op in {*BINDERS, "list", "hyper"}
        return [term.op if is_known else f"?{term.op}", *args]

    def _moves_with_an_index_alone(self, term: Term) -> bool:
        return self._reals.isdisjoint(term.free) and not self._counted.isdisjoint(term.free)

    def _constant(self, number: sympy.Expr) -> session.Term:
        if number in (sympy.pi, sympy.E):
            return ["pi" if number is sympy.pi else "e"]
        try:
            if (term := Lowering()(number)).op != "constant":
                return self.of(term)
        except SymnefError:
            pass
        return [f"?{number}"]

    def _guarded(
        self, value: session.Term, gap: Term, written: session.Term, signs: Signs
    ) -> session.Term:
        """The value, which is undefined where a gap with no real symbol has another sign."""
        if self._moves_with_an_index_alone(gap):
            return _cases(written, signs, value, _UNDEFINED)
        return _UNDEFINED if self._is_fixed_outside(gap, signs) else value

    def _is_fixed_outside(self, gap: Term, signs: Signs) -> bool:
        problem = self._problem
        if problem is None or not problem.values.keys() - self._counted - self._reals >= {
            *gap.free
        }:
            return False
        values = {x: v for x, v in problem.values.items() if x not in self._counted}
        evaluator = Evaluator(
            replace(problem, left=gap, right=gap, rules=(), values=values), Meter(_ALLOWANCE)
        )
        try:
            return not evaluator.algebra.keeps(evaluator.value(gap, evaluator.scope({})), signs)
        except SymnefError:
            return True

    def _mean(self, term: Term, args: list[session.Term]) -> session.Term:
        mean = args[0]
        for gap, written in zip(term.args[1:], args[1:], strict=True):
            mean = self._guarded(mean, gap, written, term.signs)
        return mean

    def _trusted(self, term: Term, args: list[session.Term]) -> session.Term:
        margins = term.args[1:]
        where = " and ".join(f"{show(margin)} > 0" for margin in margins)
        found: session.Term = ["trusted", term.label + f", where {where}," * bool(where), args[0]]
        for margin, written in zip(margins, args[1:], strict=True):
            found = self._guarded(found, margin, written, POSITIVE)
        return found

    def _norm(self, term: Term, args: list[session.Term]) -> session.Term:
        """The formulas that the model has given so far, by cases of the degree."""

        def between(low: int, high: int) -> session.Term:
            if low < high:
                middle = (low + high + 1) // 2
                gap: session.Term = ["add", args[0], -middle]
                return ["when", gap, between(middle, high), between(low, middle - 1)]
            if low >= count:
                return [f"?{term.op}", args[0]]
            try:
                formula = self.of(Lowering()(term.norm(low)))
            except SymnefError:  # it is infinite
                return _UNDEFINED
            return ["trusted", f"{term.op}({low})", formula]

        count = term.norm.known_degrees
        if (form := linear(term.args[0])) and len(form) == 1 and form[""].q == 1:
            return between(int(form[""].p), int(form[""].p))
        return between(-1, count)


def _cases(
    gap: session.Term, signs: frozenset[int], yes: session.Term, no: session.Term
) -> session.Term:
    turned: session.Term = ["mul", -1, gap]
    if signs in (POSITIVE, NONNEGATIVE):
        return ["when", gap, yes, no] if 0 in signs else ["when", turned, no, yes]
    at_zero, elsewhere = (yes, no) if 0 in signs else (no, yes)
    return ["when", gap, ["when", turned, at_zero, elsewhere], elsewhere]
