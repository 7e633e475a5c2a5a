"""The one spelling of each name, however it was typed."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise
from string import ascii_letters

NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*")
GREEK = {
    letter: name.capitalize() if letter.isupper() else name
    for lower in "αβγδεζηθικλμνξοπρστυφχψω"
    for name in [unicodedata.name(lower).split()[-1].lower()]
    for letter in (lower, lower.upper())
}
_NEIGHBOURS = {*pairwise(ascii_letters), *pairwise(GREEK[x] for x in GREEK if x.islower())}
_ALIASES = {
    "lambda": "lamda",
    "Lambda": "Lamda",
    "ell": "l",
    "∞": "oo",
    "phat": "p_hat",
    "tauhat": "tau_hat",
    "ahat": "a_hat",
    **{f"v_{n}": f"v{n}" for n in range(3)},
}


def spelled(word: str) -> str:
    """A name in ASCII, with lambda as sympy spells it.

    >>> [spelled(word) for word in ("λ", "lambda", "µ", "τ̂_k", "x₁")]
    ['lamda', 'lamda', 'mu', 'tau_hat_k', 'x_1']
    """
    word = re.sub("[₀-₉ₖₗₘₙⱼᵢ₊₋]+", r"_\g<0>", word).replace("ˆ", "\u0302")
    word = unicodedata.normalize("NFKD", word).replace("\u0302", "_hat")
    parts = "".join(GREEK.get(letter, letter) for letter in word).split("_")
    word = "_".join(_ALIASES.get(part, part) for part in parts)
    return _ALIASES.get(word, word)


def stem(name: str) -> str:
    """The name without its number: x for x1 and for x_2."""
    return name.rstrip("0123456789").removesuffix("_")


def is_letter(name: str) -> bool:
    """Whether the name is one letter, Latin or Greek, perhaps with a number: x, mu, s1, x_2."""
    return len(stem(name)) == 1 or stem(name) in GREEK.values()


def looks_real(name: str) -> bool:
    """Whether it is a letter that nobody takes for a whole number without being told."""
    return stem(name) in (*"tuvwxyz", *GREEK.values())


def are_mixed(names: Iterable[str]) -> bool:
    """Whether some of them look real and some do not, as x and k."""
    return len({looks_real(spelled(name)) for name in names}) > 1


def are_neighbours(first: str, second: str) -> bool:
    """Whether they are names that follow one another, as x and y, or x_1 and x_2."""
    a, b = (stem(spelled(name)) for name in (first, second))
    return a == b or (a, b) in _NEIGHBOURS


def looks_whole(name: str) -> bool:
    """Whether it is a letter that is often, but not always, a whole number."""
    return stem(name) in (*"ijmn",)


def as_typed(text: str) -> str:
    """Text for people, who write lambda."""
    return re.sub(r"\b([Ll]am)da(?![a-z])", r"\1bda", text)
