"""A claim of the catalogue, as data."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from symnef.language.settings import Setting
from symnef.proving.failures import OutOfReach
from symnef.render.content import Cell
from symnef.runtime.errors import SymnefError, TooLargeError
from symnef.typesetting.formulas import marked
from symnef.verdicts.outcomes import Outcome, Verdict
from symnef.verifier.certifying import proofs
from symnef.verifier.rescaling import rescaled
from symnef.verifier.stating import Assertion

# Up to this order a claim is always checked in the family as it was given.
_AS_GIVEN = 12


@dataclass(frozen=True, kw_only=True)
class Claim:
    """A statement of the paper, and how it is checked.

    `check` is a module-level function of `(setting, order)`, or of `(order)` alone if the claim
    is not `per_family`. It finds counterexamples, and proves nothing. `as_printed` is the check of
    the printed form, where that differs. `section` is the paper's, and orders the catalogue.
    `typeset` is the statement as a sentence. It and `conclusion` have LaTeX, as `marked` takes it.

    A claim that passes is proved if the kernel accepts each of its `assertions`. Then `conclusion`
    says how they give the statement, and `proviso` is the detail. A claim that can have no proof
    says why in `no_proof`, and none is searched for.

    The check shows nothing below `first_order`, and no more above `last_order`. One that is not
    `ordered` has the same cases at every order. One that `rescales` holds in a family if it holds
    in an affine image.
    """

    name: str
    aliases: tuple[str, ...] = ()
    statement: str
    typeset: str = ""
    assertions: tuple[Assertion, ...] = ()
    conclusion: str = ""
    proviso: str = ""
    no_proof: str = ""
    source: str
    section: str
    check: Callable[..., Outcome]
    as_printed: Callable[..., Outcome] | None = None
    per_family: bool = True
    first_order: int = 1
    last_order: int | None = None
    ordered: bool = True
    rescales: bool = False

    @property
    def number(self) -> str:
        """In the paper: that of its theorems, or else of its equation, table or section."""
        numbers = [x.partition("-")[2] for x in self.aliases if "." in x]
        equation = re.search(r"\(\d+\)", self.source)
        return ", ".join(numbers) or (equation[0] if equation else self.source.split(";")[0])

    @property
    def summary(self) -> Cell:
        """The statement in words, with its formulas."""
        return marked(self.typeset) if self.typeset else self.statement

    def reach(self, order: int) -> int:
        """The order that is checked when this one is asked for."""
        return order if self.last_order is None else min(order, self.last_order)

    def run(self, setting: Setting | None, order: int, as_printed: bool) -> Outcome:
        check = self.as_printed if as_printed and self.as_printed else self.check
        order = self.reach(order)
        try:
            found = self._checked(check, setting, order) if setting else check(order)
        except TooLargeError:
            raise
        except SymnefError as error:  # the family lacks a member that the claim is about
            return Outcome(Verdict.UNDECIDED, str(error))
        if found.verdict is not Verdict.VERIFIED:
            return found
        reason = self.no_proof or "it is not stated in the language"
        if self.assertions and not self.no_proof:
            try:
                return self._proved(setting, found)
            except (OutOfReach, SymnefError) as failure:
                reason = str(failure)
        if self.ordered and order < self.first_order:
            detail = f"there is nothing to check below order {self.first_order}; raise the order"
            return Outcome(Verdict.UNDECIDED, detail)
        notes = [found.detail, f"no proof: {reason}"]
        return replace(found, detail="; ".join(filter(None, notes)))

    def _checked(self, check: Callable[..., Outcome], setting: Setting, order: int) -> Outcome:
        """High orders are tried in the simplest image. A failure there is found again as given."""
        image = rescaled(setting) if self.rescales and order > _AS_GIVEN else None
        holds = image is not None and self.check(image, order).verdict is Verdict.VERIFIED
        return check(setting, _AS_GIVEN if holds else order)

    def _proved(self, setting: Setting | None, checked: Outcome) -> Outcome:
        if not (found := list(proofs(self.assertions, setting))):
            raise OutOfReach("none of its assertions is about this family")
        steps = [step for heading, proof in found for step in (heading, *proof.steps)]
        return Outcome(
            Verdict.PROVED,
            self.proviso or checked.detail,
            steps=(*steps, *[marked(self.conclusion)] * bool(self.conclusion)),
            certificates=tuple(proof.certificate for _, proof in found),
        )
