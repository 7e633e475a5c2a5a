"""The outcome of a claim whose two sides are known."""

from collections.abc import Mapping
from typing import Any

from sympy import S

from symnef.exact.signs import sign
from symnef.verdicts.outcomes import Counterexample, Outcome, Verdict


def refuted(at: Mapping[str, Any], left: Any, right: Any, detail: str = "") -> Outcome:
    """The outcome for two sides that are known to break the claim."""
    at = {name: S(value) for name, value in at.items()}
    return Outcome(Verdict.REFUTED, detail, Counterexample(at, S(left), S(right)))


def unordered(
    at: Mapping[str, Any], left: Any, right: Any, detail: str = "", *, strict: bool = False
) -> Outcome | None:
    """None if left <= right or, if `strict`, left < right, for exact numbers."""
    if (found := sign(S(right - left))) is None:
        reason = ", ".join(filter(None, [listing(at), detail]))
        return Outcome(Verdict.UNDECIDED, f"the two sides could not be ordered: {reason}")
    return None if found >= strict else refuted(at, left, right, detail)


def listing(values: Mapping[Any, Any]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())
