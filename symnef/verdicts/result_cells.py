"""The parts of a result that hold mathematics: its detail, its row when typeset, and its lemma."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from symnef.render.content import Cell, Column, Display, Layout, Theorem
from symnef.typesetting.formulas import Formula, in_words, listed
from symnef.typesetting.statements import caveat, ranges
from symnef.typesetting.trees import named
from symnef.verdicts.outcomes import Counterexample, Result, Verdict

_BOTH = "reading and detail"


def layouts(
    results: Sequence[Result], columns: Sequence[Column], rows: Sequence[Sequence[Cell]]
) -> dict[str, Layout]:
    """A report's table with formulas. A page is narrow, so LaTeX has fewer columns."""
    titles = [column.title for column in columns]
    wide = narrow = [column for column in columns if column.title != "read as"]
    if "detail" in titles and "reading" in titles:
        narrow = [*(x for x in wide if x.title not in ("detail", "reading")), Column(_BOTH)]

    def typeset(kept: Sequence[Column]) -> Iterator[list[Cell]]:
        for result, row in zip(results, rows, strict=True):
            cells = dict(zip(titles, row, strict=True)) | _typeset(result)
            yield [cells[column.title] for column in kept]

    return {"latex": (narrow, partial(typeset, narrow)), "markdown": (wide, partial(typeset, wide))}


def _typeset(result: Result) -> dict[Cell, Cell]:
    """By the column's title. What was refused stays text."""
    is_refused = result.verdict is Verdict.REFUSED
    reading, said = in_words(result.reading or ""), detail(result, str if is_refused else in_words)
    return {
        "claim": result.stated.formula if result.stated and not is_refused else result.claim,
        "reading": reading,
        "detail": said,
        _BOTH: listed([x for x in (reading, said) if x], "; "),
    }


def place_of(result: Result) -> str:
    """As a prefix, such as "line 3: " or "paper.tex:41: "."""
    return "" if result.line is None else f"{'line ' * (not result.file)}{result.place}: "


def theorem(result: Result) -> Theorem:
    """What was proved, with its proof."""
    place = place_of(result)
    family = f" ({result.family})" if result.family else ""
    heading = f"{place}Proof of {result.claim}{family}"
    if (stated := result.stated) is None:
        scope = result.family and f"Take the family {result.family}. "
        return Theorem(heading, (scope, result.summary, "."), result.explanation(), result.claim)
    hypotheses = stated.givens(result.family), ranges(result.reading or "")
    statement = hypotheses, Display((stated.claim, "."))
    return Theorem(
        heading, (statement, caveat(result.detail)), result.explanation(), place[:-2] or None
    )


def detail(result: Result, words: Callable[[str], Cell] = str) -> Cell:
    """The counterexample and the first line of the detail; a longer detail goes in the notes."""
    text = result.detail.partition("\n")[0]
    if result.counterexample is None:
        return words(text) or None
    return *_described(result.counterexample), (" (", words(text), ")") if text else None


def _described(found: Counterexample) -> Iterator[Any]:
    for n, (name, value) in enumerate(found.at.items()):
        yield ", " if n else "at ", Formula(name, named(name)), " = ", value
    yield ": " if found.at else "", "left ", found.left, ", right ", found.right
