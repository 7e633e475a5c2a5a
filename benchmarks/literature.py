"""Checks a table of true statements in one process, and prints how many are proved, and how fast.

The table has the columns family, set and statement, with tabs between. An empty family means the
six, and `V=...` a variance function.
"""

import csv
import sys
import time
from collections import Counter
from pathlib import Path

import click

from symnef import SymnefError, check
from symnef.evaluation.selection import variance_setting

# The goals, in seconds.
WHOLE, ROW = 60, 10


def _verdict(row: dict[str, str]) -> tuple[str, str]:
    """The weakest verdict among the families, and its detail."""
    name = row["family"]
    family = variance_setting(name[2:]) if name.startswith("V=") else name or None
    try:
        report = check(
            row["statement"], family, subs=dict(x.split("=") for x in row["set"].split())
        )
    except SymnefError as error:
        return "refused", str(error).splitlines()[0]
    ranks = ["refuted", "undecided", "verified", "proved"]
    weakest = min(report, key=lambda result: ranks.index(result.verdict))
    return str(weakest.verdict), weakest.detail


@click.command()
@click.argument("table", type=Path, default=Path(__file__).with_suffix(".tsv"))
def main(table: Path) -> None:
    """Check each row of TABLE, and list those that are not proved."""
    counts, times = Counter[str](), []
    with table.open(encoding="utf-8", newline="") as stream:
        for row in csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE):
            start = time.perf_counter()
            verdict, detail = _verdict(row)
            times.append(time.perf_counter() - start)
            counts[verdict] += 1
            if verdict != "proved":
                print(f"{verdict}: {row['statement']}\n    {detail}", flush=True)
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()))
    print(f"{sum(times):.1f} s in all (goal {WHOLE} s); {max(times):.1f} s at most (goal {ROW} s)")
    sys.exit(bool(counts["refuted"]))


main()
