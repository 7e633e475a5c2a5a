"""What the parts of the search share: the lemmas that are proved, and the way back into it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import TypeVar, cast

from symnef.kernel.certificate import lemma_goal
from symnef.kernel.elementary import ONE, from_form
from symnef.kernel.rational import Value
from symnef.kernel.regions import Region
from symnef.kernel.rules import Goal, fact
from symnef.proving.failures import OutOfReach
from symnef.proving.splitting import Step
from symnef.verdicts.kernel_terms import term_of

T = TypeVar("T")
# From a value for each index of a lemma, the entry that uses it.
Citation = Callable[..., Step]


def citation(lemma: str, indices: Sequence[str]) -> Citation:
    return lambda *at: {
        "lemma": lemma,
        "at": {x: term_of(n) for x, n in zip(indices, at, strict=True)},
    }


@dataclass(frozen=True)
class Fact:
    """A value that is 0, as a combination of entries of a step."""

    parts: Sequence[tuple[Value, Step]]
    value: Value


@dataclass
class Workshop(ABC):
    root: Goal
    lemmas: dict[str, Step] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._proved: dict[str, Goal] = {}
        self._serials = count(1)
        # The index to use for the induction that proves a term, by the term's identity.
        self._first_index: dict[int, str] = {}
        self._known: dict[Hashable, object] = {}

    @abstractmethod
    def solve(self, goal: Goal, first: Step | None = None, *, is_quick: bool = False) -> Step:
        """A proof, for which the step `first` is tried first. If `is_quick`, with no induction."""

    def once(self, key: Hashable, find: Callable[[], T]) -> T | None:
        """What was found for a sum or a family of polynomials; None while that is looked for."""
        if key not in self._known:
            self._known[key] = None
            try:
                self._known[key] = find()
            except BaseException:
                del self._known[key]
                raise
        return cast(T, self._known[key])

    def name(self, letter: str) -> str:
        """A name that no user can have."""
        return f"{letter}'{next(self._serials)}"

    def informed(self, goal: Goal) -> Goal:
        return replace(goal, lemmas={**self._proved, **goal.lemmas})

    def fact(self, goal: Goal, entry: Step) -> Fact:
        return Fact([(ONE, entry)], fact(self.informed(goal), entry, [])[0])

    def stated(
        self, term: object, reals: Iterable[str], indices: Iterable[str], region: Region
    ) -> tuple[Step, Goal]:
        """A lemma as a certificate has it, and its goal."""
        forms = [term_of(from_form(dict(form))) for form in sorted(region)]
        shared = {name for name, x in self.root.scope.names.items() if x.is_in("real")}
        names = {"reals": sorted({*reals} - shared), "indices": [*indices]}
        lemma: Step = {"term": term, "relation": "=", **names, "region": forms}
        return lemma, lemma_goal(self.informed(self.root), lemma)

    def lemma(
        self, value: Value, indices: Sequence[str], region: Region, about: str, first: str = ""
    ) -> Citation:
        """Prove that a value is 0 on a region, by induction on `first` if that is an index."""
        stated, goal = self.stated(term_of(value), reals_of(value), indices, region)
        self._first_index[id(goal.term)] = first
        try:
            proof = self.solve(goal)
        finally:
            del self._first_index[id(goal.term)]
        return citation(self.record({**stated, "about": about}, goal, proof), indices)

    def attempt(self, find: Callable[[], T]) -> T | None:
        """What is found, unless it is out of reach."""
        try:
            return find()
        except OutOfReach:
            return None

    def record(self, lemma: Step, goal: Goal, proof: Step) -> str:
        """Keep a lemma that is proved, and name it."""
        name = self.name("lemma")
        self.lemmas[name], self._proved[name] = {**lemma, "proof": proof}, goal
        return name


def reals_of(*values: Value) -> set[str]:
    return {x.label for value in values for x in value.free if x.kind == "real"}
