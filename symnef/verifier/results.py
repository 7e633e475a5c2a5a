"""The outcome of a claim whose two sides are known."""

from collections.abc import Mapping

from sympy import Expr, sympify

from symnef.exact.constraints import Point
from symnef.exact.signs import sign
from symnef.verdicts.outcomes import Counterexample, Outcome, Verdict

Exact = Expr | int


def refuted(at: Mapping[str, Exact], left: Exact, right: Exact, detail: str = "") -> Outcome:
    """The outcome for two sides that are known to break the claim."""
    values = {name: sympify(value) for name, value in at.items()}
    return Outcome(Verdict.REFUTED, detail, Counterexample(values, sympify(left), sympify(right)))


def unordered(
    at: Mapping[str, Exact], left: Exact, right: Exact, detail: str = "", *, strict: bool = False
) -> Outcome | None:
    """None if left <= right or, if `strict`, left < right, for exact numbers."""
    if (found := sign(sympify(right - left))) is None:
        reason = ", ".join(filter(None, [listing(at), detail]))
        return Outcome(Verdict.UNDECIDED, f"the two sides could not be ordered: {reason}")
    return None if found >= strict else refuted(at, left, right, detail)


def listing(values: Mapping[str, Exact] | Point) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())
