"""Terms in two indices that are 0 unless the indices are close: deltas, and E[q p_k p_l]."""

from math import inf
from typing import Any

from symnef.evaluation.evaluator import Evaluator, spread
from symnef.terms.tree import Term, linear, name, number
from symnef.verifier.checker.proofs.elements import OutOfClass

MAX_WIDTH = 10


class Band:
    """Finds how far apart the indices can be.

    That rests on the orthogonality of each of `laws`, and on each of `factors`, which have one
    index, being defined everywhere.
    """

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator, self._indices = evaluator, set(evaluator.problem.indices)
        self.laws: list[list[Any]] = []
        self.factors: list[Term] = []

    def width(self, term: Term) -> int:
        """A distance between the indices beyond which the term is 0."""
        if (found := self._width(term)) > MAX_WIDTH:
            raise OutOfClass
        return int(found)

    def _width(self, term: Term) -> float:
        own = self._indices.intersection(term.free)
        if len(own) < 2:
            # A square is defined where its root is, and p_hat's normaliser has a rule only then.
            self.factors += [term**2 if term.op == "inverse_norm" else term] * len(own)
            return 0 if term == number(0) else inf
        if term.op == "add":
            return max(map(self._width, term.args))
        if len(pieces := spread(term)) > 1:
            return min([self._width(piece) for piece in pieces])
        if term.op == "delta" and (form := linear(term.args[0] - term.args[1])):
            slopes = [form.get(index, 0) for index in sorted(own)]
            if form.keys() == {"", *own} and slopes[0] == -slopes[1]:
                return int(abs(form[""] / slopes[0]).ceil())
        if term.op == "E":
            carried, reach = self._reach(term.args[0], term)
            if sorted(carried) == sorted(own):
                return reach
        raise OutOfClass

    def _law(self, terms: tuple[Term, ...], y: str) -> list[Any]:
        if any({y, *self._indices}.intersection(term.free) for term in terms):
            raise OutOfClass
        return [self._evaluator.value(term, self._evaluator.scope({})) for term in terms]

    def _reach(self, term: Term, expectation: Term) -> tuple[list[str], int]:
        """The indices of the p's that the term is a multiple of, and how far their degrees move."""
        y = expectation.data
        if y not in term.free:
            self._width(term)
            return [], 0
        if term == name(y):
            return [], 1
        if term.op in ("add", "mul"):
            parts = [self._reach(part, expectation) for part in term.args]
            if term.op == "mul":
                return [index for carried, _ in parts for index in carried], sum(
                    r for _, r in parts
                )
            if all(sorted(carried) == sorted(parts[0][0]) for carried, _ in parts):
                return parts[0][0], max(reach for _, reach in parts)
        elif (
            term.op == "pow"
            and term.args[1].op == "number"
            and term.args[1].data in range(MAX_WIDTH)
        ):
            (carried, reach), times = (
                self._reach(term.args[0], expectation),
                int(term.args[1].data.p),
            )
            return carried * times, reach * times
        elif term.op == "p" and term.args[1] == name(y) and (form := linear(term.args[0])):
            law, carried = self._law(term.args[2:], y), [index for index in form if index]
            if (
                law == self._law(expectation.args[1:], y)
                and form[""].q == 1
                and len(carried) <= 1
                and all(index in self._indices and form[index] == 1 for index in carried)
            ):
                self.laws += [law] * (law not in self.laws)
                return carried, abs(int(form[""].p))
        raise OutOfClass
