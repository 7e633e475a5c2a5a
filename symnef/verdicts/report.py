"""The results of a run, and how they print."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from symnef.render.content import Display, Note
from symnef.render.sheet import Column, Sheet
from symnef.verdicts.certificate_files import write_certificates
from symnef.verdicts.outcomes import Correction, Result, Verdict
from symnef.verdicts.result_cells import detail, layouts, place_of, theorem

# The first of these that occurs is the exit status.
_STATUSES = {Verdict.REFUSED: 2, Verdict.REFUTED: 1, Verdict.REJECTED: 1, Verdict.UNDECIDED: 3}


@dataclass(frozen=True)
class Report:
    """What `verify` and `check` return. It is truthy only if it has results, and all of them hold.

    `skipped` says, by name, why each default family that was left out does not fit the values;
    and, by file and line, why a display of a LaTeX document was not read.

    >>> from symnef import verify
    >>> report = verify("addition", "poisson", order=5)
    >>> bool(report), report.results[0].verdict
    (True, 'proved')
    >>> report
    claim     family   verdict  order
    addition  poisson  proved       5
    <BLANKLINE>
    1 proved
    """

    results: Sequence[Result]
    skipped: Mapping[str, str] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return self.status == 0

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __repr__(self) -> str:
        return self.sheet().render().rstrip("\n")

    def _repr_markdown_(self) -> str:
        return self.sheet().for_notebook()

    @property
    def status(self) -> int:
        """The exit status: 2 if anything was refused, else 1 if refuted, 3 if undecided, or 0.

        >>> from symnef import verify
        >>> verify("f-series", as_printed=True).status
        1
        """
        verdicts = {result.verdict for result in self.results} or {Verdict.UNDECIDED}
        return next((status for verdict, status in _STATUSES.items() if verdict in verdicts), 0)

    def save_certificates(self, path: str | os.PathLike[str]) -> None:
        """Write the proofs of what is `proved` to a file, which `symnef.recheck` reads.

        >>> import os
        >>> from symnef import check
        >>> check("(k + 1)! = (k + 1)*k!").save_certificates(os.devnull)
        """
        write_certificates((x for result in self.results for x in result.certificates), path)

    def sheet(self, explain: bool = False) -> Sheet:
        """The report for any writer. With `explain`, the notes give each proof.

        >>> from symnef import verify
        >>> print(verify("addition", "poisson").sheet().render("csv"))
        claim,family,verdict,order
        addition,poisson,proved,12
        """
        columns = {
            Column("line", "right"): [result.place for result in self.results],
            Column("label"): [result.label for result in self.results],
            Column("claim", wrap=48): [result.claim for result in self.results],
            Column("read as", wrap=48): [result.read_as for result in self.results],
            Column("family"): [result.family for result in self.results],
            Column("verdict"): [str(result.verdict) for result in self.results],
            Column("order", "right"): [result.order for result in self.results],
            Column("detail", wrap=60): [detail(result) for result in self.results],
            Column("reading", wrap=60): [result.reading or None for result in self.results],
        }
        optional = ["line", "label", "read as", "detail", "reading"]
        if any(result.verdict in (Verdict.ACCEPTED, Verdict.REJECTED) for result in self.results):
            optional += ["family", "order"]
        shown = {
            column: cells
            for column, cells in columns.items()
            if column.title not in optional or any(cells)
        }
        payload = {"results": lambda: [*map(_entry, self.results)], "skipped": self.skipped}
        rows = list(zip(*shown.values(), strict=True))
        notes, typeset = partial(self._notes, explain), layouts(self.results, list(shown), rows)
        return Sheet(list(shown), rows, payload, notes=notes, layouts=typeset)

    def _notes(self, explain: bool) -> Iterator[Note]:
        for result in self.results:
            place = place_of(result)
            if "\n" in result.detail:
                yield place + result.detail
            if explain and result.steps:
                yield theorem(result)
        yield from self._corrections()
        for family, reason in self.skipped.items():
            yield f"Skipped {family}: {reason}"
        counts = Counter(result.verdict for result in self.results)
        yield ", ".join(f"{counts[v]} {v}" for v in Verdict if counts[v]) or "Nothing was checked"

    def _corrections(self) -> Iterator[Note]:
        """Each on a line of its own, so that it can be copied; once for all its families."""
        families: dict[tuple[str, Correction], dict[str | None, None]] = {}
        for result in self.results:
            if result.correction:
                families.setdefault((place_of(result), result.correction), {})[result.family] = None
        for (place, found), names in families.items():
            where = f" in {listed}" if (listed := ", ".join(filter(None, names))) else ""
            formula = found.stated.formula if found.stated else str(found.statement)
            yield f"{place}Corrected, and {found.verdict}{where}:", Display(formula)


def _entry(result: Result) -> dict[str, Any]:
    found = result.counterexample
    entry = {
        "claim": result.claim,
        "family": result.family,
        "verdict": str(result.verdict),
        "order": result.order,
        "counterexample": found and {"at": found.at, "left": found.left, "right": found.right},
    }
    entry |= {} if result.reading is None else {"reading": result.reading}
    if mended := result.correction:
        entry["correction"] = {"statement": str(mended.statement), "verdict": str(mended.verdict)}
    entry |= {} if result.read_as is None else {"read_as": result.read_as}
    entry |= {} if result.file is None else {"file": result.file, "label": result.label}
    optional = {"line": result.line, "detail": result.detail, "proof": list(result.proof)}
    return entry | {key: value for key, value in optional.items() if value} | dict(result.extra)
