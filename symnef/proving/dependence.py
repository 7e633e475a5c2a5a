"""Linear algebra on the kernel's values, which are polynomials in their sequences."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import reduce

from symnef.kernel.rational import Atom, Value, Variable, monomial

Vector = dict[Hashable, Value]
Monomial = tuple[tuple[Atom, int], ...]

_NOUGHT = Value.of(0)


def is_basic(values: Iterable[Value]) -> Callable[[Atom], bool]:
    """Which atoms span the space. The rest, variables and parameters of sequences, are scalars."""
    moving = {x for value in values for x in value.atoms if any(v.kind == "whole" for v in x.free)}
    inner = {atom for outer in moving for atom in below(outer)}
    return lambda atom: not isinstance(atom, Variable) and (atom in moving or atom not in inner)


def below(atom: Atom) -> set[Atom]:
    """The atoms in the arguments of an atom, at any depth."""
    own = {x for arg in atom.args for x in arg.atoms}
    return own.union(*map(below, own))


def common_denominator(values: Iterable[Value]) -> Value:
    return reduce(lambda lcm, x: lcm * lcm.over(x.denominator).denominator, values, Value.of(1))


def monomials(value: Value, basic: Callable[[Atom], bool]) -> list[Value]:
    """The products of powers of basic atoms, negative ones too, of which it is a combination."""
    (under, *_) = value.denominator.collected(basic)
    return [monomial(powers).over(monomial(under)) for powers in value.collected(basic)]


class Echelon:
    """Vectors in echelon form, each with the combination of the given ones that it is."""

    def __init__(self, rank: Callable[[Hashable], int] = lambda _: 0) -> None:
        """A pivot is an entry of the highest `rank`, and among those the shortest."""
        self._rank = rank
        self._rows: list[tuple[Hashable, Vector, list[tuple[int, Value]], Hashable]] = []

    def add(self, name: Hashable, vector: Vector) -> Vector | None:
        """None if the vector is new. Else the combination, in which it counts once, that is 0."""
        vector, steps = dict(vector), []
        for place, (pivot, row, _, _) in enumerate(self._rows):
            if pivot in vector:
                steps.append((place, c := -vector[pivot].over(row[pivot])))
                _add_multiple(vector, c, row)
        if vector:
            pivot = max(vector, key=lambda key: (self._rank(key), -_length(vector[key])))
            self._rows.append((pivot, vector, steps, name))
            return None
        weights, found = dict(steps), {name: Value.of(1)}
        for place in reversed(range(len(self._rows))):
            if c := weights.get(place):
                _, _, earlier, own = self._rows[place]
                found[own] = c
                _add_multiple(weights, c, dict(earlier))
        return found


def _length(value: Value) -> int:
    return len(value.top) + len(value.bottom) + len(value.atoms)


def _add_multiple(total: dict, c: Value, row: dict) -> None:
    for key, x in row.items():
        if entry := total.pop(key, _NOUGHT) + c * x:
            total[key] = entry


def dependence(values: Sequence[Value]) -> list[Value] | None:
    """Scalars, the first of them 1, with which the values add up to 0."""
    basic, scale, echelon = is_basic(values), common_denominator(values), Echelon()
    vectors: list[Vector] = [dict((x * scale).collected(basic).items()) for x in values]
    for place, vector in enumerate(vectors[1:], 1):
        echelon.add(place, vector)
    found = echelon.add(0, vectors[0])
    return None if found is None else [found.get(place, _NOUGHT) for place in range(len(values))]
