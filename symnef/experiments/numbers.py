"""The numbers that an experiment is given, as floats."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterable
from fractions import Fraction
from typing import TYPE_CHECKING, SupportsFloat

from symnef.runtime.errors import SymnefError

if TYPE_CHECKING:
    from sympy import Basic

    from symnef.models.arguments import Subs

MAX_SIGNAL = 1e6

_PLAIN = re.compile(r"[0-9]{1,18}(\.[0-9]{1,18}|/[1-9][0-9]{0,17})?")


def read_numbers(subs: Subs | None, names: Collection[str]) -> dict[str, float]:
    """The values that `subs` gives to any of `names`, read as `--set` reads them everywhere.

    >>> read_numbers({"lambda": "3/2"}, ["lamda"]), read_numbers({"λ": "sqrt(4)"}, ["lamda"])
    ({'lamda': 1.5}, {'lamda': 2.0})
    """
    if not subs:
        return {}
    # Importing sympy takes as long as a whole test, so the usual case does without it.
    if list(subs) == ["lambda"] and "lamda" in names:
        (text,) = map(str, subs.values())
        if _PLAIN.fullmatch(text):
            return {"lamda": float(Fraction(text))}
    from symnef.evaluation.selection import read_values, require_used

    require_used(subs, names)
    return {name: real(value, name) for name, value in read_values(subs).items() if name in names}


def require_set(symbols: Iterable[Basic], what: str) -> None:
    """Refuse `what` if any symbols are left."""
    if names := sorted(str(symbol).replace("lamda", "lambda") for symbol in symbols):
        raise SymnefError(f"{what} needs a number for {', '.join(names)}; use --set {names[0]}=...")


def real(value: object, name: str) -> float:
    """`value` as a finite float."""
    try:
        number = float(value) if isinstance(value, SupportsFloat | str) else math.nan
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        name = name.replace("lamda", "lambda")
        raise SymnefError(f"{name} must be a number within floating point's range, but is {value}")
    return number


def signal(value: SupportsFloat) -> float:
    """`value` as the strength lambda of a spike."""
    lamda = real(value, "lambda")
    if not 1 / MAX_SIGNAL <= lamda <= MAX_SIGNAL:
        raise SymnefError(f"lambda must be positive, from 1e-6 to 1e6, but is {lamda:g}")
    return lamda
