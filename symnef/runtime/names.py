"""Looking things up by a name that a user typed."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import TypeVar

from symnef.runtime.errors import SymnefError

T = TypeVar("T")

_NEAR = 0.72


def nearest(name: str, choices: Iterable[str]) -> str | None:
    """The choice that `name` may be a slip for, whatever its case."""
    folded = {choice.lower(): choice for choice in choices}
    turned = [x for x in folded if sorted(x) == sorted(name.lower())]  # tua for tau
    near = get_close_matches(name.lower(), folded, 1, _NEAR) or turned
    return folded[near[0]] if near else None


def suggestion(name: str, choices: Iterable[str]) -> str:
    """A sentence that offers the choice nearest to `name`, or else all of them."""
    near = nearest(name, choices := list(choices))
    return f"Did you mean '{near}'?" if near else f"Choose from: {', '.join(choices)}."


def lookup(kind: str, name: str, choices: Mapping[str, T]) -> T:
    """The entry for `name`, ignoring case and reading `_` or a space as `-`."""
    key = "-".join(str(name).lower().replace("_", " ").split())
    if key not in choices:
        raise SymnefError(f"there is no {kind} '{name}'. {suggestion(key, choices)}")
    return choices[key]
