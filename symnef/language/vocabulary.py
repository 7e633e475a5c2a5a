"""The names that a text may call, and those that are constants or parameters."""

from collections.abc import Collection, Mapping

import sympy

from symnef.definitions.record import Definition
from symnef.definitions.registry import DEFINITIONS
from symnef.language.spelling import NAME, spelled
from symnef.runtime.errors import SymnefError

Functions = Mapping[str, Definition]

CONSTANTS = {"pi": sympy.pi, "e": sympy.E}

PARAMETERS = ("sigma2", "v0", "v1", "v2")


def built_in(declared: Collection[str] = ()) -> dict[str, Definition]:
    """Each function under each of its names. Gamma, and what is not reserved, yield to a value."""
    return {
        name: definition
        for definition in DEFINITIONS.values()
        for name in (definition.name, *definition.spellings)
        if definition.usage
        if name not in declared or (definition.is_reserved and name != "Gamma")
    }


def parse_name(text: str) -> str:
    """The one spelling of a variable's name.

    >>> parse_name("λ"), parse_name("lambda"), parse_name("μ")
    ('lamda', 'lamda', 'mu')
    """
    name = spelled(text.strip())
    if name in CONSTANTS:
        raise SymnefError(f"{name} is a constant; choose another name")
    if not NAME.fullmatch(name):
        raise SymnefError(f"'{text}' is not a name; write one such as mu, lambda or x1")
    return name
