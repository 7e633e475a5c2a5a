"""Proofs for every degree: the sides' difference obeys a recurrence, and starts with zeros."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product

from flint import fmpq
from sympy import E, exp

from symnef.evaluation.algebra import plain
from symnef.evaluation.evaluator import Evaluator
from symnef.exact.constraints import WHOLE
from symnef.exact.meter import Meter
from symnef.exact.sign_sets import ANY
from symnef.runtime.errors import SymnefError
from symnef.terms.printing import show
from symnef.terms.problems import Problem
from symnef.terms.tree import BINDERS, Term, factors, from_linear, linear, name, number, substituted
from symnef.verifier.checker.deciding import Decider, Indices, State
from symnef.verifier.checker.proofs.bands import Band
from symnef.verifier.checker.proofs.elements import OutOfClass, annihilator
from symnef.verifier.checker.proofs.expectations import SERIES_SYMBOL, orthogonality
from symnef.verifier.checker.proofs.sequences import MAX_START, Sequences
from symnef.verifier.checker.proofs.text import explained
from symnef.verifier.checker.proofs.translation import translate

# The work that one attempt may take.
_ALLOWANCE = 2e8


@dataclass
class Doubt(Exception):
    """The first indices at which a proof found the sides undefined, or not equal."""

    indices: Indices


def prove(problem: Problem) -> list[str] | Doubt | None:
    """The steps of a proof for all indices, or where it broke down, or None if there is none."""
    moving = any(set(value.free) & set(problem.indices) for value in problem.values.values())
    if problem.sign != "=" or moving:
        return None
    found = None if problem.signed else _from_zero(problem)
    return _by_progressions(problem) if found is None else found


def _progressions(problem: Problem, index: str) -> list[tuple[int, int]]:
    """Each slope and offset with which an index from 0 runs over a part of this one's range."""
    halves = [linear(rule.term) for rule in problem.rules if rule.allowed == WHOLE]
    parities = [r for r in (0, 1) if {"": fmpq(r, 2), index: fmpq(1, 2)} in halves]
    slope, offset = (2, parities[0]) if parities else (1, 0)
    return [(slope, offset), (-slope, offset - slope)][: 1 + (index in problem.signed)]


def _by_progressions(problem: Problem) -> list[str] | Doubt | None:
    """Indices that are odd, even or may be negative, in terms of those that run from 0."""
    cases = list(product(*(_progressions(problem, index) for index in problem.indices)))
    if not problem.signed and {*cases[0]} <= {(1, 0)}:
        return None
    steps = []
    for case in cases:
        lines = dict(zip(problem.indices, case, strict=True))
        moved = {x: from_linear({"": fmpq(b), x: fmpq(a)}) for x, (a, b) in lines.items()}
        try:
            found = _from_zero(_replaced(problem, moved))
        except OutOfClass:
            return None
        if isinstance(found, Doubt):
            return Doubt({x: lines[x][0] * n + lines[x][1] for x, n in found.indices.items()})
        if found is None:
            return None
        places = ", ".join(f"{show(term)} for {x}" for x, term in moved.items())
        steps += [f"Put {places}, with {', '.join(moved)} = 0, 1, ....", *found]
    return steps


def _from_zero(problem: Problem) -> list[str] | Doubt | None:
    if (found := _attempted(problem)) is not None or (general := _generalised(problem)) == problem:
        return found
    return steps if isinstance(steps := _attempted(general), list) else None


def _attempted(problem: Problem) -> list[str] | Doubt | None:
    for index in [*[None] * (len(problem.indices) == 2), *problem.indices]:
        meter = Meter(_ALLOWANCE)
        try:
            return _by_bands(problem, meter) if index is None else _along(problem, index, meter)
        except Doubt as doubt:
            if doubt.indices.keys() == set(problem.indices):
                return doubt
        except (OutOfClass, SymnefError, ZeroDivisionError):
            continue
    return None


def _generalised(problem: Problem) -> Problem:
    """The problem with exp(k x) as a power, and a new real symbol for each part like cos(phi)."""
    binders = [node for term in problem.terms for node in term.walk() if node.op in BINDERS]
    reals, new = set(problem.reals) - {node.data for node in binders}, dict[Term, str]()
    varied = {node.data for node in binders if node.op not in ("sum", "prod")}
    euler = Term("constant", data=E)

    def symbol(term: Term) -> Term:
        if term not in new:
            label = show(term)
            while label in new.values():  # `show` leaves out the family, and a case's condition
                label += "'"
            new[term] = label
        return name(new[term])

    def exponential(argument: Term) -> Term:
        if argument.op == "add":
            return Term("mul", *map(exponential, argument.args))
        rate = [f for f in factors(argument) if f.op != "number" and reals.issuperset(f.free)]
        count = Term("mul", number(1), *(f for f in factors(argument) if f not in rate))
        if not any(f.free for f in rate):
            return euler ** replaced(argument)
        product = Term("mul", *rate) if len(rate) > 1 else rate[0]
        is_sum = product.op == "add"
        base = exponential(product) if is_sum else symbol(Term("apply", product, data=exp))
        return base ** replaced(count)

    def replaced(term: Term) -> Term:
        is_exponential = term.data is exp or (term.op == "pow" and term.args[0] == euler)
        if is_exponential and term.free and varied.isdisjoint(term.free):
            return exponential(term.args[-1])
        if term.op == "apply" and term.free and reals.issuperset(term.free):
            return symbol(term)
        return Term(term.op, *map(replaced, term.args), data=term.data)

    left, right = replaced(problem.left), replaced(problem.right)
    return replace(problem, left=left, right=right, reals=(*problem.reals, *new.values()))


def _along(problem: Problem, index: str, meter: Meter) -> list[str]:
    """A proof by recurrence in one index. Any other index is taken as a real symbol."""
    others = tuple(other for other in problem.indices if other != index)
    rules = tuple(rule for rule in problem.rules if not set(rule.term.free) & set(others))
    single = replace(problem, indices=(index,), reals=(*problem.reals, *others), rules=rules)
    evaluator = Evaluator(single, 0, meter, (index, SERIES_SYMBOL))
    settled, goes_on = _settled(single, index)
    if not goes_on and others:
        return [text for n in range(settled) for text in _at_value(problem, index, n, meter)]
    if not goes_on:
        _check_initial_values(evaluator, index, settled, settled, None)
        return [f"The conditions leave only {index} < {settled}, and there the sides are equal."]
    difference = problem.left - problem.right
    sequences, element = translate(evaluator, difference, evaluator.scope({}), index, others)
    recurrence = annihilator(element, sequences.shift)
    sequences.require_nonzero(recurrence[-1])
    sequences.begin(settled)
    count = sequences.checked(len(recurrence) - 1)
    _check_initial_values(evaluator, index, sequences.start, count, sequences)
    return list(explained(sequences, element, recurrence, count))


def _settled(problem: Problem, index: str) -> tuple[int, bool]:
    """From where on the linear conditions on the index do not change, and if they then hold."""
    ends, stops = [0], []
    for rule in problem.rules:
        if rule.allowed <= ANY and (form := linear(rule.term)) and form.keys() <= {"", index}:
            slope = form.get(index, fmpq(0))
            root = -form[""] / slope if slope else fmpq(-1)
            eventual = slope or form[""]
            holds = (eventual > 0) - (eventual < 0) in rule.allowed
            end = root.ceil() if holds == (0 in rule.allowed) else root.floor() + 1
            (ends if holds else stops).append(int(end))
    if stops and min(stops) > MAX_START:
        raise OutOfClass
    return (max(min(stops), 1), False) if stops else (max(ends), True)


def _check_initial_values(
    evaluator: Evaluator, index: str, start: int, count: int, sequences: Sequences | None
) -> None:
    """Below `start` the statement must hold. From there on the sides must be the same function."""
    decider, problem = Decider(evaluator), evaluator.problem
    for n in range(count):
        state = decider.decide({index: n}).state
        if state not in (State.HOLDS, State.EXCLUDED):
            raise Doubt({index: n})
        if n >= start:
            scope = evaluator.scope({index: fmpq(n)})
            if plain(evaluator.value(problem.left, scope) - evaluator.value(problem.right, scope)):
                raise OutOfClass
        if sequences is not None and sequences.divides_by_index():
            raise OutOfClass


def _by_bands(problem: Problem, meter: Meter) -> list[str]:
    """Two indices: both sides are 0 far from the diagonal, and each near diagonal has one index."""
    k, l = problem.indices
    band = Band(Evaluator(problem, 0, meter))
    width = max(band.width(problem.left), band.width(problem.right))
    shared = dict.fromkeys(text for law in band.laws for text in orthogonality(law))
    steps = list(shared)
    for part in dict.fromkeys(band.factors):
        (index,) = set(part.free) & {k, l}
        rules = tuple(r for r in problem.rules if not set(r.term.free) & ({k, l} - {index}))
        _along(replace(problem, left=part, right=part, indices=(index,), rules=rules), index, meter)
    steps.append(f"Both sides are 0 if {f'|{k} - {l}| > {width}' if width else f'{k} != {l}'}.")
    doubts = []
    for distance in range(-width, width + 1):
        index, other = (k, l) if distance >= 0 else (l, k)
        try:
            moved = name(index) + abs(distance) if distance else name(index)
            found = _along(_restricted(problem, other, moved), index, meter)
        except Doubt as doubt:
            n = doubt.indices[index]
            doubts.append((n + abs(distance), n - min(distance, 0), n + max(distance, 0)))
            continue
        case = f"Now let {other} = {index}{f' + {abs(distance)}' if distance else ''}."
        steps += [case, *(text for text in found if text not in shared)]
    if doubts:
        raise Doubt(dict(zip((k, l), min(doubts)[1:], strict=True)))
    return steps


def _at_value(problem: Problem, index: str, n: int, meter: Meter) -> list[str]:
    """One of the few values that the conditions leave an index, for all values of the others."""
    rest = _restricted(problem, index, number(n))
    try:
        return [f"Now let {index} = {n}.", *_along(rest, rest.indices[0], meter)]
    except Doubt as doubt:
        at = {**doubt.indices, index: n}
        raise Doubt({key: at[key] for key in problem.indices if key in at}) from None


def _restricted(problem: Problem, index: str, value: Term) -> Problem:
    """The problem with a value in the place of one index."""
    indices = tuple(other for other in problem.indices if other != index)
    return replace(_replaced(problem, {index: value}), indices=indices)


def _replaced(problem: Problem, values: Mapping[str, Term]) -> Problem:
    def moved(term: Term) -> Term:
        if (found := substituted(term, values)) is None:
            raise OutOfClass
        return found

    rules = tuple(rule._replace(term=moved(rule.term)) for rule in problem.rules)
    left, right = moved(problem.left), moved(problem.right)
    return replace(problem, left=left, right=right, rules=rules, signed=frozenset())
