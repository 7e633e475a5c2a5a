"""A statement with all that surrounds it: its indices, its symbols and their domains."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from symnef.exact.constraints import WHOLE
from symnef.exact.sign_sets import POSITIVE
from symnef.terms.tree import Term, name


class Rule(NamedTuple):
    """A `Constraint` on a term."""

    term: Term
    allowed: frozenset[Any]


@dataclass(frozen=True)
class Problem:
    """`left sign right`, for all `indices` and `reals` that keep the `rules`.

    `values` are the names that are set; each may use those before it. `symbols` are the user's own
    sympy symbols, by name. `wholes` are the parameters that must be whole numbers.
    """

    left: Term
    sign: str
    right: Term
    rules: tuple[Rule, ...]
    values: Mapping[str, Term]
    indices: tuple[str, ...]
    reals: tuple[str, ...]
    symbols: Mapping[str, Any]

    @property
    def terms(self) -> list[Term]:
        return [self.left, self.right, *(rule.term for rule in self.rules), *self.values.values()]

    @property
    def wholes(self) -> tuple[str, ...]:
        whole = [rule.term for rule in self.rules if rule.allowed == WHOLE]
        positive = [rule.term for rule in self.rules if rule.allowed == POSITIVE]
        return tuple(n for n in self.reals if name(n) in whole and name(n) in positive)

    def with_indices(self, names: tuple[str, ...]) -> "Problem":
        """The same, with some real symbols running over 0..order."""
        reals = tuple(n for n in self.reals if n not in names)
        return replace(self, indices=(*self.indices, *names), reals=reals)
