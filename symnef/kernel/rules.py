"""The steps of a proof. Each turns a goal into the goals that are left, or is rejected."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeAlias, cast

from symnef.kernel import session
from symnef.kernel.discrete import aligned, total
from symnef.kernel.elementary import ZERO, from_form, function, line, power
from symnef.kernel.expectation import score, tilt
from symnef.kernel.rational import Value, variable
from symnef.kernel.regions import Form, Region, combined, narrowed, opposite, plus
from symnef.kernel.session import Malformed, Rejected, Stuck, Term, charge, is_void, require
from symnef.kernel.taylor import coefficient
from symnef.kernel.terms import Scope

Step: TypeAlias = Mapping[str, Any]  # from JSON
# A term, and its relation to 0: one of =, !=, >, >= and "whole".
Condition: TypeAlias = tuple[Term, str]


@dataclass(frozen=True)
class Goal:
    """At each point of the region, the term is defined and has the `relation` to 0.

    `indices` are the region's variables. The goal need hold only where the `conditions` do. If
    those are None it must hold at almost all real values that keep the session's signs.
    """

    term: Term
    scope: Scope
    indices: tuple[str, ...]
    region: Region
    relation: str = "="
    conditions: Sequence[Condition] | None = None
    lemmas: Mapping[str, "Goal"] = field(default_factory=dict)
    measure: "Term | None" = None  # of a lemma that is the hypothesis of an induction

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


class Unequal(Stuck):
    """It is about what is left of the two sides."""


def check(goal: Goal, step: Step) -> None:
    """Return only if the step and those under its key "then" prove the goal."""
    if len(goals := subgoals(goal, step)) != len(rest := step.get("then", [])):
        raise Rejected(f"a step leaves {len(goals)} goals, and has {len(rest)} proofs")
    for subgoal, proof in zip(goals, rest, strict=True):
        check(subgoal, proof)


def subgoals(goal: Goal, step: Step) -> list[Goal]:
    """What is left after one step. A goal on a region that is shown to be empty is dropped."""
    with session.within(goal.region):
        return [x for x in _applied(goal, step) if not is_void(x.region)]


def _applied(goal: Goal, step: Step) -> Sequence[Goal]:
    value = goal.scope.value
    match step:
        case {"rule": "algebra", "facts": list(facts)}:
            return _combined(goal, facts)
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
        case {"rule": "induction", "measure": term, "name": str(name)}:
            line(value(term), "the measure of an induction")
            # An outer hypothesis would not be in force at the points that this one speaks of.
            proved = {key: x for key, x in goal.lemmas.items() if x.measure is None}
            claim = replace(goal, conditions=None)
            return [replace(claim, lemmas={**proved, name: replace(claim, measure=term)})]
        case {"rule": "excluded", "condition": int(place)}:
            if not (goal.conditions and 0 <= place < len(goal.conditions)):
                raise Rejected("there is no such condition here")
            term, relation = goal.conditions[place]
            if not is_void(goal.region, *forms_of(value(term), relation)):
                raise Rejected("the condition is not shown to fail")
            return []
        case {"rule": "trust", "claim": claim}:
            session.trust(_claimed(goal, claim), goal.relation)
            return []
    raise Malformed(f"this is no step: {step!a:.60}")


def _claimed(goal: Goal, claim: Term) -> object:
    """The goal itself, or an equal value. Another term, as sqrt(x)^2 is for x, could say less."""
    is_case = goal.conditions is not None and not goal.indices
    if goal.relation == "=" and not is_case:
        raise Rejected("an identity is taken on trust only in a case of the statement itself")
    if claim == goal.term and is_case:
        fixed = ((name, x.number) for name, x in goal.scope.names.items() if not x.atoms)
        return with_values(goal.term, [(name, ["number", str(n)]) for name, n in fixed])
    if aligned([goal.scope.value(goal.term) - (found := goal.scope.value(claim))])[0]:
        raise Rejected("what is taken on trust is not what is left to show")
    return found if is_case else (found, goal.region)


def with_values(term: Term, values: Sequence[tuple[str, Term]], every: bool = False) -> Term:
    for name, value in reversed(values):  # each may use those before it
        charge(2000 + 100 * len(text := "" if every else repr(term)))
        term = ["let", name, term, value] if every or repr(name) in text else term
    return term


def _cases(goal: Goal, form: Form, first: int, last: int) -> Iterator[Goal]:
    """The form is below `first`, is each of first, ..., last, or is above those."""
    charge(10**5 * max(last - first, 0))
    yield goal.where(opposite(plus(form, -first)))
    unit = max((name for name, c in form.items() if name and abs(c) == 1), default=None)
    for n in range(first, last + 1):
        gap = plus(form, -n)
        solved = {unit: from_form(combined((1, {unit: 1}), (-gap[unit], gap)))} if unit else {}
        yield goal.where(gap, combined((-1, gap))).put(solved)
    yield goal.where(plus(form, -last - 1))


def forms_of(value: Value, relation: str) -> list[Form]:
    """Forms that are 0 or more wherever a condition holds."""
    if (form := value.form) is None:
        return []
    if relation in ("!=", "whole"):
        is_fraction = (value - value.constant).is_whole and value.constant.q != 1
        return [{"": -1}] if (is_fraction if relation == "whole" else not value) else []
    return {"=": [form, combined((-1, form))], ">": [plus(form, -1)], ">=": [form]}[relation]


def _combined(goal: Goal, facts: list[Any]) -> list[Goal]:
    """The term less the multiples of the facts is 0, or in an inequality is not negative."""
    value, left, margin = goal.scope.value, list[Goal](), None
    if isinstance(t := goal.term, list) and t[:1] == ["add"] and goal.relation == "=" and not facts:
        rest = sum(aligned([*map(value, t[1:])], only_gammas=True), ZERO)  # cheaper than in the sum
    else:
        rest = value(goal.term)
    for entry in facts:
        times, (known, relation) = value(entry["times"]), fact(goal, entry, left)
        if relation != "=" and (goal.relation == "=" or times.sign() < 0):
            raise Rejected("an inequality is used in an identity, or with a negative multiple")
        rest, margin = rest - times * known, (times, known) if relation == ">" else margin
    if (rest := aligned([rest])[0]) and (goal.relation == "=" or rest.sign() < 0):
        raise Unequal("the two sides do not cancel", rest)
    if goal.relation == ">":  # what has a real symbol may be 0 on a set of no volume
        if any(x.kind != "whole" for part in margin or [rest] for x in part.free):
            raise Rejected("the margin of a strict inequality has a real symbol")
        (margin or [rest])[0].require_nonzero()
    return left


def fact(goal: Goal, entry: Step, left: list[Goal]) -> tuple[Value, str]:
    """A value, and its relation to 0 on the goal's region once the goals in `left` are proved."""
    scope, value = goal.scope, goal.scope.value
    match entry:
        case {"lemma": str(name), "at": dict(at)}:
            if name not in goal.lemmas:
                raise Rejected(f"the lemma {name!a} is not in force")
            found = _instance(goal, goal.lemmas[name], {key: value(x) for key, x in at.items()})
            return found, goal.lemmas[name].relation
        case {"expanded": dict(inner), "in": str(name), "about": about, "degree": n}:
            (found, relation), x = fact(goal, inner, left), variable(name, "real")
            (point := value(about)).require_real()  # the fact is known only at real values
            signed = (cast(Value, sign) for sign in session.current().positive)
            if relation != "=" or (point != x.value and any(x in sign.free for sign in signed)):
                raise Rejected("only an identity is expanded, and only where its signs are kept")
            return coefficient(lambda t: found.at({x: point + t}), value(n)), "="
        case {"telescoping": list(), "over": str(), "from": _, "to": _, "certificate": _}:
            return _telescoped(goal, entry, left), "="
        case {"inside": ["E", str(y), body, *_]}:
            left.append(goal.declaring([y], "real").identity(body))
            return value(entry["inside"]), "="
        case {"series": ["coeff", str(t), f, n], "weights": list(weights), "rest": R}:
            found, body, parts = value(["coeff", t, R, n]), scope.body(t, f), [R]
            for j, (a, b) in enumerate(weights):  # t^j (a f + b t f')
                found += (value(a) + value(b) * (value(n) - j)) * coefficient(body, value(n) - j)
                parts += (["mul", ["pow", t, j], *x] for x in ([a, f], [b, t, ["diff", t, f, 1]]))
            left.append(goal.declaring([t], "real").identity(["add", *parts]))
            return found, "="
        case {"tilt": [slope, rest, N], "series": str(s), "degree": k, "law": [mean, *V]}:
            slope, rest, N = (scope.body(s, term) for term in (slope, rest, N))
            return tilt(value(k), slope, rest, N, value(mean), [*map(value, V)]), "="
        case {"score": ["E", str(y), body, mean, *V], "mean": str(x)}:
            g = lambda at: scope.given({x: at}).body(y, body)  # noqa: E731
            return score(g, value(mean), [*map(value, V)]), "="
        case {"tangent": [base, exponent]}:
            (u := value(exponent)).require_real()
            if (1 / (b := value(base))).sign() < 0:
                raise Rejected("a tangent is taken to the power of a negative number")
            return power(b, u) - 1 - u * function("log", b), ">="
        case {"triangle": [whole, *parts]}:
            if aligned([value(whole) - value(["add", *parts])])[0]:
                raise Rejected("the parts of a triangle do not add up")
            for part in parts:
                value(part).require_real()
            return value(["add", *(["abs", x] for x in parts)]) - value(["abs", whole]), ">="
    raise Malformed(f"this is no fact: {entry!a:.60}")


def _instance(goal: Goal, lemma: Goal, at: Mapping[str, Value]) -> Value:
    if at.keys() != {*lemma.indices}:
        raise Rejected("a lemma needs a value for each of its indices")
    for x in at.values():
        line(x, "an index of a lemma")
    for form in sorted((instance := lemma.put(at)).region):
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
    for times, i, body, start, end in entry["telescoping"]:
        if _occurs(j, times) or (i != j and _occurs(j, body)):
            raise Rejected("the variable of telescoping is free in a sum or its multiple")
        whole, summand = value(["sum", i, body, start, end]), scope.body(i, body)
        for gap in (first - value(start), value(end) - last):
            require(line(gap, "a bound"), "a range of telescoping may leave a sum")
        outside = total(summand, value(start), first - 1) + total(summand, last + 1, value(end))
        found += value(times) * (whole - outside)
        summands.append(["mul", times, ["let", i, body, j]])
    inner = inner.where(line(index - first, "a bound"), line(last - index, "a bound"))
    left.append(inner.identity(["add", *summands]))
    return found


def _occurs(name: str, term: Term) -> bool:
    charge(500)
    return term == name or (isinstance(term, list) and any(_occurs(name, x) for x in term[1:]))
