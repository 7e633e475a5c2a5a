"""The report of `verify` on one screen: a row for each claim, and a column for each family."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from symnef.render.content import Note
from symnef.render.sheet import Cell, Column, Sheet
from symnef.verdicts.outcomes import Result, Verdict
from symnef.verdicts.report import Report
from symnef.verdicts.result_cells import detail
from symnef.verifier.claim import Claim

_PASSED = (Verdict.PROVED, Verdict.VERIFIED)
# So few results leave room for their details.
_FEW = 6


@dataclass(frozen=True, repr=False)
class PaperReport(Report):
    """A report on these `claims`."""

    claims: Sequence[Claim] = ()

    def __repr__(self) -> str:
        return self.overview().render().rstrip("\n")

    def overview(self, explain: bool = False) -> Sheet:
        """The plain `sheet`, if there is one claim or there are few results."""
        sheet = self.sheet(explain)
        families: list[str | None] = [
            *dict.fromkeys(x.family for x in self.results if x.family is not None)
        ]
        if len(self.claims) < 2 or len(self.results) <= _FEW:
            return sheet
        families += [None] * any(result.family is None for result in self.results)
        titles = ["paper", "claim", *(family or "other" for family in families)]
        columns = [*map(Column, titles), Column("order", "right")]
        rows = [
            self._row(claim, families) for claim in sorted(self.claims, key=attrgetter("section"))
        ]
        return replace(sheet, columns=columns, rows=rows, notes=[*self._notes_for(sheet)])

    def _row(self, claim: Claim, families: Sequence[str | None]) -> list[Cell]:
        own = {x.family: x for x in self.results if x.claim == claim.name}
        verdicts = (str(own[family].verdict) if family in own else None for family in families)
        orders = [x.order for x in own.values() if x.order is not None]
        return [claim.number, claim.name, *verdicts, max(orders, default=None)]

    def _notes_for(self, sheet: Sheet) -> Iterator[Note]:
        """What did not pass, each on its line; then the usual notes."""
        yield from (_failure(x) for x in self.results if x.verdict not in _PASSED)
        *others, count = sheet.each_note()
        yield from others
        if any(x.detail for x in self.results if x.verdict in _PASSED):
            yield "--details says which cases were verified, and what each proof is about."
        yield count


def _failure(result: Result) -> Cell:
    family = f" ({result.family})" * (result.family is not None)
    return f"{result.claim}{family} is {result.verdict}: ", detail(result)
