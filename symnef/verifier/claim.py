"""A claim of the catalogue, as data."""

from collections.abc import Callable
from dataclasses import dataclass

from symnef.language.settings import Setting
from symnef.runtime.errors import SymnefError, TooLargeError
from symnef.verdicts.outcomes import Outcome, Verdict


@dataclass(frozen=True, kw_only=True)
class Claim:
    """A statement of the paper, and how it is checked.

    `check` is a module-level function of `(setting, order)`, or of `(order)` alone if the claim
    is not `per_family`. `as_printed` is the check of the printed form, where that differs.
    `section` is the paper's, and orders the catalogue.
    """

    name: str
    aliases: tuple[str, ...] = ()
    statement: str
    source: str
    section: str
    check: Callable[..., Outcome]
    as_printed: Callable[..., Outcome] | None = None
    per_family: bool = True

    def run(self, setting: Setting | None, order: int, as_printed: bool) -> Outcome:
        check = self.as_printed if as_printed and self.as_printed else self.check
        try:
            return check(setting, order) if self.per_family else check(order)
        except TooLargeError:
            raise
        except SymnefError as error:  # the family lacks a member that the claim is about
            return Outcome(Verdict.UNDECIDED, str(error))
