"""All that is known of one function of the language."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sympy import Basic, Expr

from symnef.definitions.algebra import Algebra, Value
from symnef.exact.sign_sets import Signs
from symnef.kernel.session import Term as KernelTerm
from symnef.terms.tree import Term

Argument = Value | int | list[Value]


class Bound(NamedTuple):
    """A function is defined only where the value has one of these signs."""

    value: Value
    allowed: Signs
    reason: str


@dataclass(frozen=True)
class Definition:
    """A function has a `formula`, or else a `meaning` or a `node` made of other functions.

    The operators, which bind a name, have a `node`, and the evaluator works them out.
    """

    name: str
    usage: str = ""
    """The arguments, with the optional ones last and in square brackets, and a list as {a}.
    Without any it cannot be typed, and is a part of other functions."""
    latex: str = ""
    """A template, in which #1, #2, ... are the arguments that are not optional."""
    spellings: tuple[str, ...] = ()
    """Its other names."""
    elsewhere: str = ""
    """Its names in other systems, in lower case. Whoever types one is told what to write."""
    subscript: Literal["first", "last"] | None = None
    """The argument that a subscript stands for."""
    is_reserved: bool = False
    """Whether its name is kept from variables, even in a text that does not call it."""

    degrees: tuple[int, ...] = ()
    """The places of degrees and bounds, in which a name is whole and at least 0."""
    wholes: tuple[int, ...] = ()
    """The other places at which only a whole number fits."""
    counts: tuple[int, ...] = ()
    """The places in which a name is whole unless it is declared real."""
    variable: int | None = None
    """The place of the name that an operator binds."""
    mean: int | None = None
    """The place in its term of a mean, which the coefficients of V follow."""

    domain: Callable[..., Iterable[Bound]] = lambda *_: ()
    """Takes what the formula takes."""
    formula: Callable[..., Value] | None = None
    """The value, from an `Algebra` and the arguments. Degrees and wholes are given as ints."""
    meaning: Callable[..., Term] | None = None
    """The term that a call stands for, from the terms of its arguments."""
    as_product: Callable[..., Term] | None = None
    """A product that has the same signs, from a name to bind and the terms of the arguments."""
    divisors: Callable[..., Iterable[Term]] = lambda *_: ()
    """What it divides by at any degree, from the same."""
    node: Callable[..., Expr] | None = None
    """The unevaluated sympy object for a typed call, from the family and the arguments."""
    of_family: bool = False
    """Whether it needs a family. An optional last argument v2 takes the family's place."""
    kernel: Callable[..., KernelTerm] | None = None
    """The kernel's term, from those of the arguments, unless its table has the same name."""

    sympy: type[Expr] | Callable[..., Expr] | None = None
    """The same in sympy. If that is a class, sympy statements may use it."""
    from_sympy: Mapping[type[Basic], Callable[..., Term]] = field(default_factory=dict)
    """How to read sympy's variants, which have as many arguments as these take."""
    may_stay: bool = False
    """Whether a value may hold the sympy form while a count has no number."""

    @property
    def least(self) -> int:
        """How many arguments are not optional."""
        return self.usage.partition("[")[0].count(",") + 1

    @property
    def call(self) -> str:
        """How it is called, for a message."""
        return f"{self.name}({self.usage})".replace("{", "[").replace("}", ", ...]")

    @property
    def shortest_call(self) -> str:
        """The same without what is optional."""
        if self.usage.startswith("expr[") and self.of_family:
            return f"{self.name}[expr]"
        return re.sub(r"\[,.*\]", "", self.call)

    def takes(self, count: int) -> bool:
        return self.least <= count and ("..." in self.usage or count <= self.usage.count(",") + 1)

    def takes_list(self, place: int) -> bool:
        return any("{" in argument for argument in self.usage.split(",")[place : place + 1])

    def needs_family(self, count: int) -> bool:
        """Whether a call with so many arguments does."""
        return self.of_family and not (self.usage.endswith("[, v2]") and count > self.least)

    def value(self, algebra: Algebra, *arguments: Argument) -> Value:
        """The formula, inside the domain."""
        assert self.formula is not None, f"{self.name} has no formula"
        for bound in self.domain(algebra, *arguments):
            algebra.require(*bound)
        return self.formula(algebra, *arguments)
