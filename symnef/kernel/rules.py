"""The steps of a proof. Each turns a goal into the goals that are left, or is rejected."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, NamedTuple, Self, TypeAlias

from symnef.kernel.discrete import aligned, total
from symnef.kernel.elementary import from_form, line
from symnef.kernel.expectation import tilt
from symnef.kernel.rational import Value, variable
from symnef.kernel.regions import Form, Region, combined, narrowed, opposite, plus
from symnef.kernel.session import Malformed, Rejected, Term, charge, is_void, require, trust, within
from symnef.kernel.terms import Scope

Step: TypeAlias = Mapping[str, Any]  # from JSON
# A term, and its relation to 0: one of =, !=, >, >= and "whole".
Condition: TypeAlias = tuple[Term, str]


@dataclass(frozen=True)
class Goal:
    """At each point of the region, the term is defined and has the `relation` to 0.

    `indices` are the region's variables. The goal need hold only where the `conditions` do. If
    those are None it must hold for generic real symbols, so no part of it can be taken on trust.
    """

    term: Term
    scope: Scope
    indices: tuple[str, ...]
    region: Region
    relation: str = "="
    conditions: Sequence[Condition] | None = None
    lemmas: Mapping[str, "Lemma"] = field(default_factory=dict)

    def where(self, *forms: Form) -> Self:
        charge(1000 * sum(map(len, self.region)))
        return replace(self, region=narrowed(self.region, forms))

    def put(self, values: Mapping[str, Value]) -> Self:
        """The goal with linear values for some indices."""
        new = {variable(name, "whole"): x for name, x in values.items()}
        scope = self.scope.given({name: x.at(new) for name, x in self.scope.names.items()})
        forms = [line(from_form(dict(form)).at(new), "an index") for form in self.region]
        indices = tuple(name for name in self.indices if name not in values)
        return replace(self, scope=scope, indices=indices, region=narrowed(Region(), forms))

    def declaring(self, names: list[str], kind: str) -> Self:
        """The goal with new variables."""
        charge(20_000 * len(names) + 100 * len(self.lemmas))
        for name in names:
            if not isinstance(name, str) or name[:1] in ("", "#") or name in self.scope.names:
                raise Malformed(f"{name!a:.60} is no new name")
        scope = self.scope.given({name: variable(name, kind).value for name in names})
        return replace(self, scope=scope, indices=(*self.indices, *names * (kind == "whole")))

    def identity(self, term: Term) -> Self:
        return replace(self, term=term, relation="=", conditions=None)


class Lemma(NamedTuple):
    """An identity that is proved or, with a `measure`, is the hypothesis of an induction."""

    goal: Goal
    measure: "Term | None" = None


class Unequal(Rejected):
    def __init__(self, rest: Value) -> None:
        super().__init__("the two sides do not cancel")
        self.rest = rest


def check(goal: Goal, step: object) -> None:
    """Return only if the step and those under its key "then" prove the goal."""
    if not isinstance(step, dict) or not isinstance(rest := step.get("then", []), list):
        raise Malformed("a step must be an object, with a list under 'then'")
    if len(goals := subgoals(goal, step)) != len(rest):
        raise Rejected(f"a step leaves {len(goals)} goals, and has {len(rest)} proofs")
    for subgoal, proof in zip(goals, rest, strict=True):
        check(subgoal, proof)


def subgoals(goal: Goal, step: Step) -> list[Goal]:
    """What is left after one step. A goal on a region that is shown to be empty is dropped."""
    with within(goal.region):
        left = _applied(goal, step)
    return [x for x in left if not is_void(x.region)]


def _applied(goal: Goal, step: Step) -> Sequence[Goal]:
    value = goal.scope.value
    match step:
        case {"rule": "algebra", "facts": list(facts)}:
            n = (rest := remainder(goal, facts, left := list[Goal]())).number
            if n is None or not {"=": not n, ">": n > 0, ">=": n >= 0}[goal.relation]:
                raise Unequal(rest)
            return left
        case {"rule": "cases", "form": term, "from": int(first), "to": int(last)}:
            return list(_cases(goal, line(value(term), "the form of the cases"), first, last))
        case {"rule": "residues", "index": str(name), "modulus": int(n), "quotient": str(new)}:
            if name not in goal.indices or n < 1:
                raise Rejected("residues need an index and a positive modulus")
            if _occurs(new, ["", goal.term, *(term for term, _ in goal.conditions or ())]):
                raise Rejected("the goal has the name of the quotient already")
            charge(10**5 * n)
            wider, quotient = goal.declaring([new], "whole"), variable(new, "whole").value
            return [wider.put({name: n * quotient + rest}) for rest in range(n)]
        case {"rule": "induction", "measure": term, "name": str(name)} if goal.relation == "=":
            line(value(term), "the measure of an induction")
            # An outer hypothesis would not be in force at the points that this one speaks of.
            proved = {key: x for key, x in goal.lemmas.items() if x.measure is None}
            claim = goal.identity(goal.term)
            return [replace(claim, lemmas={**proved, name: Lemma(claim, term)})]
        case {"rule": "excluded", "condition": int(place)}:
            if not (goal.conditions and 0 <= place < len(goal.conditions)):
                raise Rejected("there is no such condition here")
            term, relation = goal.conditions[place]
            if not is_void(goal.region, *forms_of(value(term), relation)):
                raise Rejected("the condition is not shown to fail")
            return []
        case {"rule": "trust", "claim": claim}:
            if goal.conditions is None or goal.indices:
                raise Rejected("only a case of the statement itself can be taken on trust")
            trust(_claimed(goal, claim), goal.relation)
            return []
    raise Malformed(f"this is no step: {step!a:.60}")


def _claimed(goal: Goal, claim: Term) -> object:
    """The goal itself, or an equal value. Another term, as sqrt(x)^2 is for x, could say less."""
    if claim == goal.term:
        fixed = ((name, x.number) for name, x in goal.scope.names.items() if not x.atoms)
        return with_values(goal.term, [(name, ["number", str(n)]) for name, n in fixed])
    if aligned([goal.scope.value(goal.term) - (found := goal.scope.value(claim))])[0]:
        raise Rejected("what is taken on trust is not what is left to show")
    return found


def with_values(term: Term, values: Sequence[tuple[str, Term]]) -> Term:
    charge(2000 * len(values))
    return reduce(lambda body, pair: ["let", pair[0], body, pair[1]], reversed(values), term)


def _cases(goal: Goal, form: Form, first: int, last: int) -> Iterator[Goal]:
    """The form is below `first`, is each of first, ..., last, or is above those."""
    charge(10**5 * max(last - first, 0))
    yield goal.where(opposite(plus(form, -first)))
    unit = max((name for name, c in form.items() if name and abs(c) == 1), default=None)
    for n in range(first, last + 1):
        gap = plus(form, -n)
        piece = goal.where(gap, combined((-1, gap)))
        if unit:
            piece = piece.put({unit: from_form(combined((1, {unit: 1}), (-gap[unit], gap)))})
        yield piece
    yield goal.where(plus(form, -last - 1))


def forms_of(value: Value, relation: str) -> list[Form]:
    """Forms that are 0 or more wherever a condition holds."""
    if (form := value.form) is None:
        return []
    if relation in ("!=", "whole"):
        is_fraction = (value - value.constant).is_whole and value.constant.q != 1
        return [{"": -1}] if (is_fraction if relation == "whole" else not value) else []
    return {"=": [form, combined((-1, form))], ">": [plus(form, -1)], ">=": [form]}[relation]


def remainder(goal: Goal, facts: list[object], left: list[Goal]) -> Value:
    """The term less the multiples of the facts, once shifted atoms are related."""
    rest = goal.scope.value(goal.term)
    for entry in facts:
        if not isinstance(entry, dict) or "times" not in entry:
            raise Malformed("a fact must be an object, with a term under 'times'")
        rest -= goal.scope.value(entry["times"]) * fact(goal, entry, left)
    return aligned([rest])[0]


def fact(goal: Goal, entry: Step, left: list[Goal]) -> Value:
    """A value that is 0 on the goal's region, once the goals added to `left` are proved."""
    scope, value = goal.scope, goal.scope.value
    match entry:
        case {"lemma": str(name), "at": dict(at)}:
            if name not in goal.lemmas:
                raise Rejected(f"the lemma {name!a} is not in force")
            return _instance(goal, goal.lemmas[name], {key: value(x) for key, x in at.items()})
        case {"telescoping": list(), "over": str(), "from": _, "to": _, "certificate": _}:
            return _telescoped(goal, entry, left)
        case {"inside": ["E" | "coeff", str(y), body, *_]}:
            left.append(goal.declaring([y], "real").identity(body))
            return value(entry["inside"])
        case {"tilt": [slope, rest, N], "series": str(s), "degree": k, "law": [mean, *V]}:
            slope, rest, N = (scope.body(s, term) for term in (slope, rest, N))
            return tilt(value(k), slope, rest, N, value(mean), [*map(value, V)])
    raise Malformed(f"this is no fact: {entry!a:.60}")


def _instance(goal: Goal, lemma: Lemma, at: Mapping[str, Value]) -> Value:
    if at.keys() != {*lemma.goal.indices}:
        raise Rejected("a lemma needs a value for each of its indices")
    for x in at.values():
        line(x, "an index of a lemma")
    instance = lemma.goal.put(at)
    for form in sorted(instance.region):
        require(dict(form), "a lemma is used outside its region")
    if lemma.measure is not None:
        there, here = (x.scope.value(lemma.measure) for x in (instance, goal))
        require(line(there, ""), "the measure of an induction may be negative")
        require(line(here - there - 1, ""), "the measure of an induction may not fall")
    return instance.scope.value(instance.term)


def _telescoped(goal: Goal, entry: Step, left: list[Goal]) -> Value:
    """On a range, a combination of the summands is G(j + 1) - G(j)."""
    scope, value, j, G = goal.scope, goal.scope.value, entry["over"], entry["certificate"]
    inner, index = goal.declaring([j], "whole"), variable(j, "whole").value
    first, last = value(entry["from"]), value(entry["to"])
    require(line(last - first + 1, "a bound"), "a range of telescoping may be reversed")
    found = scope.body(j, G)(first) - scope.body(j, G)(last + 1)
    summands: list[Term] = [G, ["mul", -1, ["let", j, G, ["add", j, 1]]]]
    for pair in entry["telescoping"]:
        match pair:
            case [times, ["sum", str(i), body, start, end] as whole]:
                if _occurs(j, times) or (i != j and _occurs(j, body)):
                    raise Rejected("the variable of telescoping is free in a sum or its multiple")
                summand, start, end = scope.body(i, body), value(start), value(end)
                for gap in (first - start, end - last):
                    require(line(gap, "a bound"), "a range of telescoping may leave a sum")
                outside = total(summand, start, first - 1) + total(summand, last + 1, end)
                found += value(times) * (value(whole) - outside)
                summands.append(["mul", times, ["let", i, body, j]])
            case _:
                raise Malformed("telescoping takes pairs of a multiple and a sum")
    inner = inner.where(line(index - first, "a bound"), line(last - index, "a bound"))
    left.append(inner.identity(["add", *summands]))
    return found


def _occurs(name: str, term: Term) -> bool:
    charge(500)
    return term == name or (isinstance(term, list) and any(_occurs(name, x) for x in term[1:]))
