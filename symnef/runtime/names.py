"""Looking things up by a name that a user typed."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import TypeVar

from symnef.runtime.errors import SymnefError

T = TypeVar("T")


def suggestion(name: str, choices: Iterable[str]) -> str:
    """A sentence that offers the choice nearest to `name`, or else all of them."""
    choices = list(choices)
    nearest = get_close_matches(name, choices, n=1, cutoff=0.5)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(choices)}."


def lookup(kind: str, name: str, choices: Mapping[str, T]) -> T:
    """The entry for `name`, ignoring case and reading `_` or a space as `-`."""
    key = "-".join(str(name).lower().replace("_", " ").split())
    if key not in choices:
        raise SymnefError(f"there is no {kind} '{name}'. {suggestion(key, choices)}")
    return choices[key]
