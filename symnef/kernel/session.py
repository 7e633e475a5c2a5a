"""What is in force while one certificate is checked."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar, cast

from symnef.kernel.regions import EVERYWHERE, Form, Region, eliminated, narrowed, opposite

# A whole number, a name, or an operation and its arguments, as JSON has them.
Term: TypeAlias = "int | str | list[Term]"
T = TypeVar("T")


class Rejected(Exception):
    """A step does not hold, or a term is not shown to be defined."""


class Malformed(Rejected):
    """This is no certificate."""


class Exhausted(Rejected):
    """The work is past its bound."""


class Stuck(Rejected):
    """A narrower region may settle it: the sign of a form, or what a value is."""

    def __init__(self, reason: str, about: object) -> None:
        super().__init__(reason)
        self.about, self.region = about, current().region


@dataclass
class Session:
    """Every value is made under a `region`, on all of which it is then known to be defined."""

    allowance: float
    region: Region = EVERYWHERE
    binders: int = 0
    atoms: dict[Hashable, object] = field(default_factory=dict)
    memory: dict[Hashable, object] = field(default_factory=dict)
    # Polynomials in the real symbols that the statement's conditions make positive.
    positive: set[Hashable] = field(default_factory=set)
    # What was taken on trust: a term or a value, and its relation to 0.
    trusted: dict[Hashable, tuple[object, str]] = field(default_factory=dict)


_CURRENT: ContextVar[Session] = ContextVar("session")
current = _CURRENT.get


@contextmanager
def started(allowance: float = 2e10) -> Iterator[Session]:
    token = _CURRENT.set(Session(allowance))
    try:
        yield current()
    finally:
        _CURRENT.reset(token)


def charge(units: float) -> None:
    """Count work before it is done. A unit is about one operation on a machine word."""
    if units > (session := current()).allowance:
        raise Exhausted("it takes more work than is allowed")
    session.allowance -= units


def remembered(key: Hashable, make: Callable[[], T]) -> T:
    """What was made for an equal key. The key must hold all that the result depends on."""
    if key not in (memory := current().memory):
        memory[key] = make()
    return cast(T, memory[key])


def trust(claim: object, relation: str) -> None:
    key = claim if isinstance(claim, Hashable) else repr(claim)
    charge(100 * len(str(key)))
    current().trusted[key, relation] = claim, relation


@contextmanager
def within(region: Region) -> Iterator[None]:
    outer, current().region = current().region, region
    try:
        yield
    finally:
        current().region = outer


def assuming(*forms: Form) -> AbstractContextManager[None]:
    """Inside, these forms are 0 or more."""
    return within(narrowed(current().region, forms))


def is_void(region: Region, *forms: Form) -> bool:
    """Whether it is shown that no point of the region makes all the forms 0 or more."""
    found, work = eliminated(narrowed(region, forms))
    charge(4000 + work)
    return found


def holds(form: Form) -> bool:
    """Whether the form is shown to be 0 or more."""
    return is_void(current().region, opposite(form))


def require(form: Form, reason: str) -> None:
    if not holds(form):
        raise Stuck(reason, form)
