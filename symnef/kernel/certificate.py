"""A certificate as a whole: its statement, its lemmas and its proof."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from symnef.kernel import session
from symnef.kernel.regions import EVERYWHERE
from symnef.kernel.rules import Condition, Goal, Lemma, check, forms_of, with_values
from symnef.kernel.session import Exhausted, Malformed, Rejected, Term
from symnef.kernel.terms import Scope

_RELATIONS = ("=", "!=", ">", ">=", "whole")


class Statement(NamedTuple):
    """`left relation right` for all whole `indices` and `reals` that keep the conditions.

    Each of the `values` may use those before it.
    """

    left: Term
    relation: str
    right: Term
    indices: list[str]
    reals: list[str]
    conditions: Sequence[Condition]
    values: Sequence[tuple[str, Term]]

    @staticmethod
    def read(data: Any) -> "Statement":
        with suppress(TypeError):
            x = Statement(**data)
            if (
                x.relation in ("=", "<", "<=", ">", ">=")
                and _is_row([x.indices, x.reals, x.conditions, x.values], list, list, list, list)
                and all(_is_row(row, object, str) and row[1] in _RELATIONS for row in x.conditions)
                and all(_is_row(row, str, object) for row in x.values)
                and all(isinstance(name, str) for name in (*x.indices, *x.reals))
            ):
                return x
        raise Malformed("a statement lacks a key, or has a value of the wrong kind")

    def goal(self, trusted: Sequence[list[Term]] = ()) -> Goal:
        """What is to be proved, given some `trusted` pairs of an atom and its value."""
        goal = Goal(0, Scope({}), (), EVERYWHERE).declaring(self.reals, "real")
        for pair in trusted:
            if not (_is_row(pair, object, object) and (atom := goal.scope.value(pair[0]).atom)):
                raise Rejected("a trusted value must be that of one function")
            key = type(atom), atom.label, atom.args, atom.bound
            session.current().atoms[key] = goal.scope.value(pair[1])
            session.current().memory.clear()
            session.trust(["add", pair[0], ["mul", -1, pair[1]]], "=")
        goal = goal.declaring(self.indices, "whole")
        relation = self.relation.replace("<", ">")
        sides = (self.right, self.left) if "<" in self.relation else (self.left, self.right)
        conditions = [(with_values(x, self.values), kind) for x, kind in self.conditions]
        for term, kind in conditions:
            with suppress(Rejected):  # to leave a condition out is to claim more
                goal = goal.where(*forms_of(goal.scope.value(term), kind))
        term = with_values(["add", sides[0], ["mul", -1, sides[1]]], self.values)
        return replace(goal, term=term, relation=relation, conditions=conditions)


def _is_row(row: object, *kinds: type) -> bool:
    return isinstance(row, list) and len(row) == len(kinds) and all(map(isinstance, row, kinds))


def lemma_goal(goal: Goal, lemma: object) -> Goal:
    """What a lemma says."""
    match lemma:
        case {"term": term, "reals": list(reals), "indices": list(indices), "region": list(region)}:
            found = Goal(term, Scope({}), (), EVERYWHERE, lemmas=goal.lemmas)
            found = found.declaring(reals, "real").declaring(indices, "whole")
            forms = [found.scope.value(x).form for x in region]
            if None not in forms:
                return found.where(*filter(None, forms))
    raise Malformed("a lemma needs a term, its symbols and a linear region")


def accepted(certificate: Mapping[str, object]) -> list[tuple[object, str]]:
    """What the proof takes on trust. Raises `Rejected` unless it proves its statement."""
    match certificate:
        case {"statement": data, "trusted": list(trusted), "lemmas": dict(lemmas), "proof": proof}:
            statement = Statement.read(data)
        case _:
            raise Malformed("a certificate needs a statement, trusted values, lemmas and a proof")
    with session.started():
        try:
            goal = statement.goal(trusted)
            if session.is_void(goal.region):
                raise Rejected("the conditions leave nothing to prove")
            for name, lemma in lemmas.items():
                check(claim := lemma_goal(goal, lemma), lemma.get("proof"))
                goal = replace(goal, lemmas={**goal.lemmas, name: Lemma(claim)})
            check(goal, proof)
        except TypeError:
            raise Malformed("a function has the wrong number of arguments") from None
        except (RecursionError, OverflowError):
            raise Exhausted("a term is too deep or too large") from None
        return list(session.current().trusted.values())
