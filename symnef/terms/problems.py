"""A statement with all that surrounds it: its indices, its symbols and their domains."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from flint import fmpq
from sympy import Symbol

from symnef.exact.constraints import WHOLE
from symnef.exact.sign_sets import NONNEGATIVE, POSITIVE
from symnef.terms.substitution import with_values_in
from symnef.terms.tree import Term, linear, name

# The signs that a value may have, or else what it must be, such as `WHOLE`.
Allowed = frozenset[object]


class Rule(NamedTuple):
    """A `Constraint` on a term."""

    term: Term
    allowed: Allowed


@dataclass(frozen=True)
class Problem:
    """`left sign right`, for all `indices` and `reals` that keep the `rules`.

    `values` are the names that are set; each may use those before it. `symbols` are the user's own
    sympy symbols, by name. An index runs from 0, unless it is `signed`. The user's own conditions
    speak of the names in `conditioned`.
    """

    left: Term
    sign: str
    right: Term
    rules: tuple[Rule, ...]
    values: Mapping[str, Term]
    indices: tuple[str, ...]
    reals: tuple[str, ...]
    symbols: Mapping[str, Symbol]
    signed: frozenset[str] = frozenset()
    conditioned: frozenset[str] = frozenset()

    @property
    def terms(self) -> list[Term]:
        return [self.left, self.right, *(rule.term for rule in self.rules), *self.values.values()]

    @property
    def naturals(self) -> tuple[str, ...]:
        """The indices that run from 0."""
        return tuple(x for x in self.indices if x not in self.signed)

    @property
    def wholes(self) -> tuple[str, ...]:
        """The real symbols that must be whole numbers."""
        return tuple(n for n in self.reals if Rule(name(n), WHOLE) in self.rules)

    def settled(self, term: Term) -> Term:
        """The term with the values that are set."""
        return with_values_in(term, self.values)

    def may_be_negative(self, symbol: str) -> bool:
        """Whether no linear condition on it alone keeps a whole number at 0 or more."""
        return not any(
            form.keys() == {"", symbol}
            and form[symbol] > 0
            and _sign(form[""] - form[symbol]) not in ok
            for term, ok in self.rules
            if ok in (POSITIVE, NONNEGATIVE) and (form := linear(term))
        )

    def with_indices(self, names: tuple[str, ...], signed: bool) -> "Problem":
        """The same, with some real symbols running over whole numbers, from 0 unless `signed`."""
        return replace(
            self,
            indices=(*self.indices, *names),
            reals=tuple(n for n in self.reals if n not in names),
            signed=self.signed | {n for n in names if signed and self.may_be_negative(n)},
        )


def _sign(number: fmpq) -> int:
    return (number > 0) - (number < 0)
