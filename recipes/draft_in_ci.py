"""Keep a LaTeX draft checked in CI: `python draft_in_ci.py paper.tex`.

It fails unless every marked equation holds. GitHub shows each failure on its line of the pull
request. Without an argument, it checks a small example. As steps of a workflow:

    - uses: actions/checkout@v4
    - run: pip install ./symnef   # wherever you keep symnef
    - run: python draft_in_ci.py paper.tex
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from symnef import check

EXAMPLE = r"""
% @family poisson
% symnef for k >= 1
\begin{equation}\label{eq:difference}
  p_k(y + 1; \mu) - p_k(y; \mu) = k \, p_{k-1}(y; \mu).
\end{equation}
"""


def status_of(draft: Path) -> int:
    report = check(draft, timeout=600)
    print(report)
    for result in report:
        if result.verdict not in ("proved", "verified"):
            family = f" in {result.family}" if result.family else ""
            why = result.counterexample or result.detail.partition("\n")[0]
            message = f"{result.label or result.claim} is {result.verdict}{family}: {why}"
            print(f"::error file={result.file},line={result.line}::{message}")
    return report.status


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        example = Path(folder, "paper.tex")
        example.write_text(EXAMPLE, encoding="utf-8")
        raise SystemExit(status_of(Path(sys.argv[1]) if sys.argv[1:] else example))
