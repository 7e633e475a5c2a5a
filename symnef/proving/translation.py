"""A problem as a statement of the kernel."""

from collections.abc import Collection

import sympy

from symnef.exact.constraints import WHOLE
from symnef.exact.sign_sets import NONNEGATIVE, NONZERO, ONLY_ZERO, POSITIVE
from symnef.kernel import session
from symnef.kernel.table import TABLE
from symnef.language.lowering import Lowering
from symnef.runtime.errors import SymnefError
from symnef.terms.problems import Problem
from symnef.terms.tree import BINDERS, Term, linear
from symnef.verdicts.kernel_terms import number_term

_RELATIONS = {ONLY_ZERO: "=", NONZERO: "!=", POSITIVE: ">", NONNEGATIVE: ">=", WHOLE: "whole"}
_UNDEFINED: session.Term = ["pow", 0, -1]


def statement_of(problem: Problem) -> dict[str, object]:
    """The statement, as a certificate has it. A condition that it cannot state is left out."""
    counted = {*problem.indices}
    counted |= {name for name, value in problem.values.items() if counted.intersection(value.free)}
    reals = {*problem.reals}
    reals |= {name for name, value in problem.values.items() if reals.intersection(value.free)}
    written = _Translation(counted, reals).of
    conditions = [[name, ">="] for name in problem.indices if name not in problem.signed]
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
    return _Translation((), ()).of(term)


class _Translation:
    """`counted` are the names that vary with an index, and `reals` those that vary with a real."""

    def __init__(self, counted: Collection[str], reals: Collection[str]) -> None:
        self._counted, self._reals = {*counted}, {*reals}

    def of(self, term: Term) -> session.Term:
        if term.op in ("sum", "prod"):
            body = _Translation({*self._counted, term.data}, self._reals - {term.data})
            return [term.op, term.data, body.of(term.args[0]), *map(self.of, term.args[1:])]
        args = [*map(self.of, term.args)]
        match term.op:
            case "number":
                return number_term(term.data)
            case "name":
                return term.data
            case "constant":
                return self._constant(term.data)
            case "apply":
                return [term.data.__name__.lower(), *args]
            case "when":
                return _cases(args[0], term.data, args[1], args[2])
            case "inside":
                return self._mean(term, args)
            case "model":
                return self._norm(term, args)
            case "meixner_pollaczek" if len(args) == 5:
                return [term.op, *args[:3], self.of(term.args[3].args[0])]
            case op if op in BINDERS:
                return [op, term.data, *args]
        return [term.op if term.op in TABLE else f"?{term.op}", *args]

    def _constant(self, number: sympy.Expr) -> session.Term:
        if number in (sympy.pi, sympy.E):
            return ["pi" if number is sympy.pi else "e"]
        try:
            if (term := Lowering()(number)).op != "constant":
                return self.of(term)
        except SymnefError:
            pass
        return [f"?{number}"]

    def _mean(self, term: Term, args: list[session.Term]) -> session.Term:
        """A mean that moves with an index alone is defined only inside the domain."""
        mean = args[0]
        for gap, written in zip(term.args[1:], args[1:], strict=True):
            if self._reals.isdisjoint(gap.free) and not self._counted.isdisjoint(gap.free):
                mean = _cases(written, term.data, mean, _UNDEFINED)
        return mean

    def _norm(self, term: Term, args: list[session.Term]) -> session.Term:
        """The formulas that the model has given so far, by cases of the degree."""

        def between(low: int, high: int) -> session.Term:
            if low < high:
                middle = (low + high + 1) // 2
                gap: session.Term = ["add", args[0], -middle]
                return ["when", gap, between(middle, high), between(low, middle - 1)]
            try:
                formula = self.of(Lowering()(term.data(low))) if low < count else _UNDEFINED
            except SymnefError:  # it is infinite
                return _UNDEFINED
            return ["trusted", f"{term.data.kind}({low})", formula]

        count = term.data.known_degrees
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
