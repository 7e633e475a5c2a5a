"""Every function of the language by name, and the places in a term that hold whole numbers."""

from collections.abc import Callable

from symnef.definitions import (
    counting,
    distributions,
    of_families,
    operators,
    orthogonal,
    real_functions,
)
from symnef.definitions.record import Definition
from symnef.terms.tree import BINDERS, Term

DEFINITIONS: dict[str, Definition] = {
    definition.name: definition
    for module in (operators, real_functions, counting, orthogonal, of_families, distributions)
    for definition in module.DEFINITIONS
}

Slots = Callable[[Definition], tuple[int, ...]]


def degrees(definition: Definition) -> tuple[int, ...]:
    """The degrees and bounds."""
    return definition.degrees


def wholes(definition: Definition) -> tuple[int, ...]:
    """The places at which only a whole number fits."""
    return definition.degrees + definition.wholes


def counts(definition: Definition) -> tuple[int, ...]:
    """The places in which a name is whole unless it is declared real."""
    return wholes(definition) + definition.counts


def counted_names(term: Term, slots: Slots = counts) -> set[str]:
    """The free names that stand in one of the slots."""
    found = [counted_names(argument, slots) for argument in term.args]
    if term.op in BINDERS and term.op != "diff":
        found[0].discard(term.label)
    places = slots(DEFINITIONS[term.op]) if term.op in DEFINITIONS else ()
    return set().union(*found, *(term.args[place].free for place in places))
