"""The results of a run, and how they print."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from symnef.render.sheet import Cell, Column, Sheet
from symnef.verdicts.certificate_files import write_certificates
from symnef.verdicts.outcomes import Correction, Counterexample, Result, Verdict

# The first of these that occurs is the exit status.
_STATUSES = {Verdict.REFUSED: 2, Verdict.REFUTED: 1, Verdict.REJECTED: 1, Verdict.UNDECIDED: 3}


@dataclass(frozen=True)
class Report:
    """What `verify` and `check` return. It is truthy only if it has results, and all of them hold.

    `skipped` says, by name, why each default family that was left out does not fit the values.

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
            Column("line", "right"): [result.line for result in self.results],
            Column("claim", wrap=48): [result.claim for result in self.results],
            Column("family"): [result.family for result in self.results],
            Column("verdict"): [str(result.verdict) for result in self.results],
            Column("order", "right"): [result.order for result in self.results],
            Column("detail", wrap=60): [detail_of(result) for result in self.results],
            Column("reading", wrap=60): [result.reading or None for result in self.results],
        }
        optional = ["line", "detail", "reading"]
        if any(result.verdict in (Verdict.ACCEPTED, Verdict.REJECTED) for result in self.results):
            optional += ["family", "order"]
        shown = {
            column: cells
            for column, cells in columns.items()
            if column.title not in optional or any(cells)
        }
        payload = {"results": [_entry(result) for result in self.results], "skipped": self.skipped}
        rows = list(zip(*shown.values(), strict=True))
        return Sheet(list(shown), rows, payload, notes=list(self._notes(explain)))

    def _notes(self, explain: bool) -> Iterator[Cell]:
        for result in self.results:
            place = "" if result.line is None else f"line {result.line}: "
            if "\n" in result.detail:
                yield place + result.detail
            if explain and result.proof:
                family = f" ({result.family})" if result.family else ""
                steps = (f"{n}. {step}" for n, step in enumerate(result.proof, 1))
                yield "\n  ".join([f"{place}Proof of {result.claim}{family}", *steps])
        yield from self._corrections()
        for family, reason in self.skipped.items():
            yield f"Skipped {family}: {reason}"
        counts = Counter(result.verdict for result in self.results)
        yield ", ".join(f"{counts[v]} {v}" for v in Verdict if counts[v]) or "Nothing was checked"

    def _corrections(self) -> Iterator[str]:
        """Each on a line of its own, so that it can be copied; once for all its families."""
        families: dict[tuple[int | None, Correction], dict[str | None, None]] = {}
        for result in self.results:
            if result.correction:
                families.setdefault((result.line, result.correction), {})[result.family] = None
        for (line, found), names in families.items():
            place = "" if line is None else f"line {line}: "
            where = f" in {listed}" if (listed := ", ".join(filter(None, names))) else ""
            yield f"{place}Corrected, and {found.verdict}{where}:\n  {found.statement}"


def detail_of(result: Result) -> Cell:
    """The counterexample and the first line of the detail; a longer detail goes in the notes."""
    text = result.detail.partition("\n")[0]
    if result.counterexample is None:
        return text or None
    return *_described(result.counterexample), f" ({text})" if text else None


def _described(found: Counterexample) -> Iterator[Any]:
    for n, (name, value) in enumerate(found.at.items()):
        yield f"{', ' if n else 'at '}{name} = ", value
    yield ": " if found.at else "", "left ", found.left, ", right ", found.right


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
    optional = {"line": result.line, "detail": result.detail, "proof": list(result.proof)}
    return entry | {key: value for key, value in optional.items() if value} | dict(result.extra)
