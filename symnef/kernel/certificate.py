"""A certificate as a whole: its statement, its lemmas and its proof."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from symnef.kernel import session
from symnef.kernel.rational import Variable
from symnef.kernel.regions import EVERYWHERE
from symnef.kernel.rules import Goal, check, forms_of, with_values
from symnef.kernel.session import Exhausted, Malformed, Rejected, Term, current
from symnef.kernel.terms import Scope

_RELATIONS = {"=": ("=", 1), ">": (">", 1), ">=": (">=", 1), "<": (">", -1), "<=": (">=", -1)}


def statement_goal(statement: Any, trusted: Sequence[list[Term]] = ()) -> Goal:
    """What is to be proved, given some `trusted` pairs of an atom and its value."""
    plain = Goal(0, Scope({}), (), EVERYWHERE).declaring(statement["reals"], "real")
    goal, bounded = plain.declaring(statement["indices"], "whole"), set[Variable]()
    conditions = [(with_values(x, statement["values"]), r) for x, r in statement["conditions"]]
    for term, kind in conditions:
        with suppress(Rejected):  # to leave a condition out is to claim more
            goal = goal.where(*forms_of(x := goal.scope.value(term), kind))
            # Each point that keeps these must be a limit of points that keep them strictly.
            is_new = x.bottom.is_one() and x.top.total_degree() == 1 and x.free - bounded
            if x.is_in("real") and (kind == ">" or (kind == ">=" and is_new)):
                bounded |= x.free if kind == ">=" else set()
                for factor, _ in x.factors()[1]:
                    with suppress(Rejected):
                        current().positive.add(factor * x.over(factor).sign())
                        current().memory.clear()
    for term, given in trusted:
        if not (atom := plain.scope.value(term).atom):
            raise Rejected("a trusted value must be that of one function")
        current().atoms[type(atom), atom.label, atom.args, atom.bound] = plain.scope.value(given)
        current().memory.clear()
        session.trust(["add", term, ["mul", -1, given]], "=")
    relation, side = _RELATIONS[statement["relation"]]
    first, second = [statement["left"], statement["right"]][::side]
    term = with_values(["add", first, ["mul", -1, second]], statement["values"], every=True)
    return replace(goal, term=term, relation=relation, conditions=conditions)


def lemma_goal(goal: Goal, lemma: Any) -> Goal:
    """What a lemma says, of the statement's real symbols and its own."""
    match lemma:
        case {"relation": "=" | ">" | ">=" as kind, "reals": list(reals), "indices": list(indices)}:
            own = Scope({name: x for name, x in goal.scope.names.items() if x.is_in("real")})
            found = Goal(lemma["term"], own, (), EVERYWHERE, kind, lemmas=goal.lemmas)
            found = found.declaring(reals, "real").declaring(indices, "whole")
            if None not in (forms := [found.scope.value(x).form for x in lemma["region"]]):
                return found.where(*filter(None, forms))
    raise Malformed("a lemma needs a term, a relation, its symbols and a linear region")


def accepted(certificate: Mapping[str, Any]) -> list[tuple[object, str]]:
    """What the proof takes on trust. Raises `Rejected` unless it proves its statement."""
    with session.started():
        try:
            goal = statement_goal(certificate["statement"], certificate["trusted"])
            if session.is_void(goal.region):
                raise Rejected("the conditions leave nothing to prove")
            for name, lemma in dict(certificate["lemmas"]).items():
                check(claim := lemma_goal(goal, lemma), lemma["proof"])
                goal = replace(goal, lemmas={**goal.lemmas, name: claim})
            check(goal, certificate["proof"])
        except (TypeError, ValueError, LookupError):
            raise Malformed("a part is missing, is too many, or is of the wrong kind") from None
        except (RecursionError, OverflowError):
            raise Exhausted("a term is too deep or too large") from None
        return list(current().trusted.values())
