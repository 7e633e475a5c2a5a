"""The results for an equation of a document: one for each step, at that step's line."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from symnef.language.drafts.equations import Step
from symnef.language.places import Line, Place
from symnef.language.statements import Typed
from symnef.verdicts.outcomes import Result, Verdict, located


def as_read(given: Typed, line: Line | None) -> list[str | None]:
    """The typed text that each step shows: in a document, its own part and the conditions."""
    text, claim = given.source.text, given.root.parts[0]
    return [
        text[left.start : right.end] + text[claim.end :]
        if isinstance(line, Place)
        else given.read_as
        for left, right in pairwise(claim.parts)
    ]


def stepwise(steps: Sequence[Step], families: Sequence[Sequence[Result]]) -> list[Result]:
    """From the results of all steps in each family, in the order of the steps."""
    return [_placed(n, step, results[n]) for n, step in enumerate(steps) for results in families]


def _placed(n: int, step: Step, result: Result) -> Result:
    first, newline, rest = result.detail.partition("\n")
    unread = f"the remark '{step.reason}' is not read" * bool(step.reason)
    detail = "; ".join(filter(None, (first, unread))) + newline + rest
    stated = result.stated and result.stated.step(n, step.text)
    return replace(result, claim=step.text, stated=stated, detail=detail, **located(step.place))


def skip(skipped: dict[str, str], place: Place, reason: str) -> None:
    """List what was left out under its file and line, which several things may share."""
    key, text = f"{place.file}:{place.line}", f"({place.label}) " * bool(place.label) + reason
    skipped[key] = f"{skipped[key]}\n{text}" if key in skipped else text


def unread(results: Sequence[Result]) -> str | None:
    """Why an equation turned out to be bad input, if it did."""
    return next((x.detail for x in results if x.verdict is Verdict.REFUSED), None)
