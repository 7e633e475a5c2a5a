"""From a problem to a certificate that the kernel has accepted, or to why there is none."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar, cast

from symnef.kernel.certificate import statement_goal
from symnef.kernel.session import Exhausted, Rejected, Term, current, started, within
from symnef.proving.explaining import explained
from symnef.proving.expressions import with_real_names
from symnef.proving.failures import OutOfReach
from symnef.proving.search import Search
from symnef.proving.splitting import Step, interior
from symnef.proving.translation import Origins, statement_of
from symnef.proving.trusting import Oracle
from symnef.terms.problems import Problem
from symnef.verdicts.kernel_terms import taken_on_trust
from symnef.verdicts.outcomes import Steps

T = TypeVar("T")

# The work that the search may take. The kernel's own check may take more.
_ALLOWANCE = 3e9


@dataclass(frozen=True)
class Proof:
    """A certificate that the kernel has accepted, with the search's notes on its steps.

    `trusted` is what the kernel takes on trust.
    At each of the `trusted_cases`, which give the indices, it takes the statement on trust.
    The `preface` leads from what was asked to the certificate's statement.
    """

    noted: Mapping[str, object]
    trusted: Sequence[tuple[Term, str]] = ()
    trusted_cases: tuple[Mapping[str, int], ...] = ()
    preface: Steps = ()

    @property
    def certificate(self) -> Mapping[str, object]:
        return _without_notes(self.noted)

    @property
    def steps(self) -> Steps:
        """They are put in words only if somebody asks."""
        return *self.preface, partial(explained, self.noted, self.trusted)


Prove = Callable[[Problem, float], Proof]


def prove(problem: Problem, effort: float = 1) -> Proof:
    """A proof for all indices. Raises `Doubt` where one broke down, or else `OutOfReach`."""
    with searching(problem) as prover:
        return prover.proof(problem, effort)


class Prover:
    """Proves statements that have the symbols of one problem, and keeps their lemmas."""

    def __init__(self, problem: Problem) -> None:
        nodes = (node for term in problem.terms for node in term.walk())
        self._oracle = Oracle({f"?{x.data}": x.constant for x in nodes if x.op == "constant"})
        self._search: Search | None = None
        self._values: list[list[Term]] | None = None

    def _trusted_values(self, statement: Mapping[str, object]) -> list[list[Term]]:
        with started(_ALLOWANCE / 10), suppress(Rejected):
            goal = statement_goal(statement)
            with within(interior(goal.region)):
                return [[*pair] for pair in self._oracle.simpler_atoms(goal.scope.value(goal.term))]
        return []

    @contextmanager
    def at_work(
        self, problem: Problem, effort: float, leading: str | None = None
    ) -> Iterator[tuple[Search, Step]]:
        """The search, whose root is the problem, and the start of a certificate."""
        statement, oracle = statement_of(problem, origins := Origins()), self._oracle
        if self._values is None:
            self._values = self._trusted_values(statement) if problem.indices else []
        current().allowance = effort * _ALLOWANCE
        try:
            goal = statement_goal(statement, self._values)
            self._search = search = self._search or Search(
                goal, is_trusted=oracle.is_zero, has_sign=oracle.has_sign
            )
            search.restart(goal, origins, leading)
            yield search, {"statement": statement, "trusted": self._values}
        except (Exhausted, RecursionError):
            raise OutOfReach("the search for a proof grew too large") from None
        except Rejected as error:
            raise OutOfReach(f"the kernel rejects it: {error}") from None

    def proof(self, problem: Problem, effort: float = 1, leading: str | None = None) -> Proof:
        """If the statement is a recurrence, its index is the `leading` one."""
        with self.at_work(problem, effort, leading) as (search, certificate):
            proof = search.solve(goal := search.root)
            certificate |= {"lemmas": _needed(proof, search.lemmas), "proof": proof}
            trusted = taken_on_trust(certificate)
            for term, relation in trusted:
                if relation == "!=" and not self._oracle.may_divide(goal, with_real_names(term)):
                    raise OutOfReach("it divides by what could not be told from 0")
            return Proof(certificate, trusted, tuple(search.trusted_cases))


@contextmanager
def searching(problem: Problem) -> Iterator[Prover]:
    with started():
        yield Prover(problem)


def _without_notes(node: T) -> T:
    """The same, less what only the explanation uses."""
    if isinstance(node, dict):
        return cast(
            T,
            {
                key: _without_notes(x)
                for key, x in node.items()
                if key != "about" or ("rule" not in node and "proof" not in node)
            },
        )
    is_steps = isinstance(node, list) and node and isinstance(node[0], dict)
    return cast(T, [*map(_without_notes, cast(list[object], node))]) if is_steps else node


def _needed(proof: object, lemmas: Mapping[str, object]) -> dict[str, object]:
    """The lemmas that the proof uses, in the order in which they were proved."""
    used = set(_cited(proof))
    for name in reversed(list(lemmas)):
        used.update(_cited(lemmas[name]) if name in used else ())
    return {name: lemma for name, lemma in lemmas.items() if name in used}


def _cited(node: object) -> Iterator[str]:
    if isinstance(node, dict):
        yield from [node["lemma"]] if "lemma" in node else ()
        for part in (node.get("proof"), *node.get("then", ()), *node.get("facts", ())):
            yield from _cited(part)
