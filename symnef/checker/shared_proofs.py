"""One proof of an identity for several families, with symbols for the coefficients of V.

The kernel shows that two sides agree outside a set of no volume. If at each index they are
polynomials in the real symbols, they agree everywhere, and so in each family.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from symnef.families.family import Family
from symnef.language.lowering import variance_terms
from symnef.proving.failures import Doubt, OutOfReach
from symnef.proving.prover import Proof, prove
from symnef.runtime.errors import SymnefError
from symnef.terms.building import ZERO, plus, times
from symnef.terms.polynomial_terms import is_polynomial
from symnef.terms.problems import Problem
from symnef.terms.substitution import substituted
from symnef.terms.tree import Term
from symnef.typesetting.formulas import formula


@dataclass(frozen=True)
class SharedProof:
    """`general` is the statement as it is posed in `Morris()`."""

    general: Problem

    def prove(self, family: Family, problem: Problem, effort: float) -> Proof:
        """The general proof, if the family's problem is a case of it; or else one of its own."""
        return (self._covers(family, problem) and self._proof) or prove(problem, effort)

    @cached_property
    def _bare(self) -> Problem:
        """Without the conditions on real symbols, which might leave no volume."""
        reals = {*self.general.reals}
        rules = tuple(x for x in self.general.rules if reals.isdisjoint(x.term.free))
        return replace(self.general, rules=rules)

    def _covers(self, family: Family, problem: Problem) -> bool:
        general, own = self._bare, variance_terms(family)
        values = dict[str, Term](zip(("v0", "v1", "v2"), [*own, ZERO, ZERO], strict=False))
        sides, special = (Term("list", x.left, x.right) for x in (general, problem))
        with suppress(SymnefError):
            return (
                general.sign == problem.sign == "="
                and not (general.values or problem.values)
                and (general.indices, general.signed) == (problem.indices, problem.signed)
                and {*general.rules} <= {*problem.rules}
                and all({*x.free}.isdisjoint(general.indices) for x in values.values())
                and is_polynomial(sides, {*general.reals}, {*general.naturals})
                and _tidied(substituted(sides, values)) == _tidied(special)
            )
        return False

    @cached_property
    def _proof(self) -> Proof | None:
        try:
            proof = prove(self._bare)
        except (OutOfReach, Doubt):
            return None
        V = formula("V = v0 + v1 mu + v2 mu^2")
        step = "Both sides are polynomials in the coefficients of ", V, ", so let those be any."
        return None if proof.trusted or proof.trusted_cases else replace(proof, preface=(step,))


@lru_cache(maxsize=4096)
def _tidied(term: Term) -> Term:
    """Without the domains of its means, and without what a coefficient 0 leaves behind."""
    args = [*map(_tidied, term.args)]
    if term.op == "inside":
        return args[0]
    if term.op in ("add", "mul"):
        args = [x for part in args for x in (part.args if part.op == term.op else [part])]
        return plus(*args) if term.op == "add" else ZERO if ZERO in args else times(*args)
    while term.op in ("p", "tau", "E") and args[-1] == ZERO:
        args.pop()
    return Term(term.op, *args, data=term.data)
