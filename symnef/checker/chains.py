"""The verdict on a chain such as a < b <= c, from those on its steps."""

from collections.abc import Sequence
from dataclasses import replace

from symnef.render.content import Cell
from symnef.verdicts.outcomes import Result, Verdict

# A chain has the first of these that one of its steps has.
_WORST_FIRST = (
    Verdict.REFUTED,
    Verdict.REFUSED,
    Verdict.UNDECIDED,
    Verdict.VERIFIED,
    Verdict.PROVED,
)


def _heading(n: int, text: str, result: Result) -> Cell:
    return f"For step {n}, ", result.stated.step(n - 1, text).claim if result.stated else text, ":"


def joined(steps: Sequence[tuple[str, Result]]) -> Result:
    """From the text and the result of each step."""
    if len(steps) == 1:
        return steps[0][1]
    named = [(f"step {n}, {text}", result) for n, (text, result) in enumerate(steps, 1)]
    name, worst = min(named, key=lambda pair: _WORST_FIRST.index(pair[1].verdict))
    if worst.verdict not in (Verdict.VERIFIED, Verdict.PROVED):
        said = "fails" if worst.verdict is Verdict.REFUTED else f"is {worst.verdict}"
        return replace(worst, detail=f"{name}, {said}" + f": {worst.detail}" * bool(worst.detail))
    detail = "; ".join(f"in {name}: {result.detail}" for name, result in named if result.detail)
    undefined = [at for _, result in named for at in result.extra.get("undefined", ())]
    narrowed = max((result for _, result in named), key=lambda result: len(result.narrowing))
    worst = replace(worst, reading=narrowed.reading)
    found = replace(worst, detail=detail, extra={"undefined": undefined} if undefined else {})
    if worst.verdict is Verdict.VERIFIED:
        return found
    return replace(
        found,
        steps=tuple(
            x
            for n, (text, result) in enumerate(steps, 1)
            for x in (_heading(n, text, result), *result.steps)
        ),
        certificates=tuple(x for _, result in named for x in result.certificates),
    )
