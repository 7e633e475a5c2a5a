"""Proofs for every degree: the sides' difference obeys a recurrence, and starts with zeros."""

from dataclasses import dataclass, replace

from flint import fmpq

from symnef.runtime.errors import SymnefError
from symnef.verifier.checker.algebra import plain
from symnef.verifier.checker.deciding import Decider, Indices, State
from symnef.verifier.checker.evaluation import Evaluator
from symnef.verifier.checker.meter import Meter
from symnef.verifier.checker.problems import Problem
from symnef.verifier.checker.proofs.bands import Band
from symnef.verifier.checker.proofs.elements import OutOfClass, annihilator
from symnef.verifier.checker.proofs.expectations import SERIES_SYMBOL, orthogonality
from symnef.verifier.checker.proofs.sequences import MAX_START, Sequences
from symnef.verifier.checker.proofs.text import explained
from symnef.verifier.checker.proofs.translation import translate
from symnef.verifier.checker.rewriting import ANY
from symnef.verifier.checker.terms import BINDERS, Term, linear, name, show, substituted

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
    for index in [*[None] * (len(problem.indices) == 2), *problem.indices]:
        meter = Meter(_ALLOWANCE)
        try:
            return _by_bands(problem, meter) if index is None else _along(problem, index, meter)
        except Doubt as doubt:
            if doubt.indices.keys() == set(problem.indices):
                return doubt
        except (OutOfClass, SymnefError, ZeroDivisionError):
            continue
    general = _generalised(problem)
    found = None if general is None else prove(general)
    return found if isinstance(found, list) else None


def _generalised(problem: Problem) -> Problem | None:
    """The problem with a new real symbol for each part such as cos(phi), if it has any."""
    bound = {node.data for term in problem.terms for node in term.walk() if node.op in BINDERS}
    reals, new = set(problem.reals) - bound, set()

    def replaced(term: Term) -> Term:
        if term.op == "apply" and term.free and reals.issuperset(term.free):
            new.add(label := show(term))
            return name(label)
        return Term(term.op, *map(replaced, term.args), data=term.data)

    left, right = replaced(problem.left), replaced(problem.right)
    general = replace(problem, left=left, right=right, reals=(*problem.reals, *sorted(new)))
    return general if new else None


def _along(problem: Problem, index: str, meter: Meter) -> list[str]:
    """A proof by recurrence in one index. Any other index is taken as a real symbol."""
    others = tuple(other for other in problem.indices if other != index)
    rules = tuple(rule for rule in problem.rules if not set(rule.term.free) & set(others))
    single = replace(problem, indices=(index,), reals=(*problem.reals, *others), rules=rules)
    evaluator = Evaluator(single, 0, meter, (index, SERIES_SYMBOL))
    settled, goes_on = _settled(single, index)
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
            end = int(root.ceil()) if slope > 0 and 0 in rule.allowed else int(root.floor()) + 1
            eventual = slope or form[""]
            (ends if (eventual > 0) - (eventual < 0) in rule.allowed else stops).append(max(end, 0))
    if stops and min(stops) + 1 > MAX_START:
        raise OutOfClass
    return (min(stops) + 1, False) if stops else (max(ends), True)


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
            found = _along_diagonal(problem, index, other, abs(distance), meter)
        except Doubt as doubt:
            n = doubt.indices[index]
            doubts.append((n + abs(distance), n - min(distance, 0), n + max(distance, 0)))
            continue
        case = f"Now let {other} = {index}{f' + {abs(distance)}' if distance else ''}."
        steps += [case, *(text for text in found if text not in shared)]
    if doubts:
        raise Doubt(dict(zip((k, l), min(doubts)[1:], strict=True)))
    return steps


def _along_diagonal(problem: Problem, index: str, other: str, gap: int, meter: Meter) -> list[str]:
    def moved(term: Term) -> Term:
        if (found := substituted(term, {other: name(index) + gap if gap else name(index)})) is None:
            raise OutOfClass
        return found

    rules = tuple(rule._replace(term=moved(rule.term)) for rule in problem.rules)
    left, right = moved(problem.left), moved(problem.right)
    diagonal = replace(problem, left=left, right=right, indices=(index,), rules=rules)
    return _along(diagonal, index, meter)
