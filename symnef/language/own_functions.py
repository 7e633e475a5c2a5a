"""The functions that a user defines. A call means the formula, with its arguments put in."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from sympy import Expr, Symbol, Tuple

from symnef.definitions.nodes import Filled
from symnef.definitions.record import Definition
from symnef.families.basic import Poisson
from symnef.families.family import MEAN, Family
from symnef.language.misreadings import require_observation, require_own_names
from symnef.language.reading import build
from symnef.language.recurrent import read_recurrence
from symnef.language.settings import names_in
from symnef.language.source import Source
from symnef.language.spelling import NAME, as_typed, spelled
from symnef.language.syntax import Node, parse
from symnef.language.tokens import MAX_NESTING, is_keyword
from symnef.language.variables import require_variables
from symnef.language.vocabulary import CONSTANTS, PARAMETERS, Functions, built_in
from symnef.runtime.errors import SymnefError, TooLargeError
from symnef.terms.tree import NORMS, is_observation

# The operations in a text, once every call of the user's functions is written out.
MAX_WRITTEN_OUT = 20_000

_USAGE = "write one such as 'g(x) = x^2' or 'F(n) = F(n-1) + F(n-2), F(0) = 0, F(1) = 1'"
_USUAL = ("k", "l", "m", "n", "r", "x", "y", "mu", "alpha", "e", "pi")
_HEAD = re.compile(r"\s*([^\s(\[{=]+)\s*[(\[]")

# The line of a file that a definition is on, if any, and its text.
Given = tuple[int | None, str]


@dataclass(frozen=True)
class _Own:
    """`names` are in the formula, other than `parameters`; those in `free` are not bound there."""

    record: Definition
    parameters: Sequence[str]
    formulas: Sequence[Node]
    names: frozenset[str]
    free: frozenset[str]


def needs_family(root: Node, functions: Functions) -> bool:
    """Whether a text has no meaning without a family."""
    calls = (node for node in root.walk() if node.kind == "call")
    return "v2" in root.texts("name") or any(
        functions[node.text].needs_family(len(node.parts)) for node in calls
    )


class OwnFunctions:
    """Some definitions, which may use one another in any order. `errors` has the bad ones."""

    def __init__(
        self, texts: Sequence[Given] = (), declared: Collection[str] = (), has_model: bool = False
    ) -> None:
        self._declared, self._has_model = declared, has_model
        # The records hold closures, so this is what another process is given.
        self.anew = partial(OwnFunctions, texts, declared, has_model)
        self.errors: dict[Given, SymnefError] = {}
        self._given: dict[str, Given] = {}
        self._read: dict[str, _Own] = {}
        self._reading: list[str] = []
        for given in texts:
            try:
                self._given[self._name(given[1])] = given
            except SymnefError as error:
                self.errors[given] = error
        for name in self._given:
            self._function(name)

    @property
    def observed(self) -> set[str]:
        """The functions that have a y of their own."""
        return {name for name, own in self._read.items() if any(map(is_observation, own.free))}

    def names_in(self, root: Node) -> set[str]:
        """The variables of a text, with those of the functions that it calls."""
        called = root.texts("call") & self._read.keys()
        return root.texts("name").union(*(self._read[name].names for name in called))

    def parse(
        self, source: Source, declared: Collection[str], has_model: bool, start: str = "statement"
    ) -> tuple[Node, Functions]:
        """A text that may call these functions, and the functions that are in force in it."""
        unread = {name: Definition(name, "...", subscript="first") for name in self._given}
        root, found = parse(source, built_in(declared) | unread, {*PARAMETERS, *declared}, start)
        require_variables(source, root, found, {*PARAMETERS, *declared}, _USUAL)
        functions, itself = dict(found), self._reading[-1:]
        for node in (node for node in root.walk() if node.kind == "call"):
            if node.text in NORMS and not has_model:
                raise source.error(f"{node.text}(...) needs a model; give --model", node.start)
            if node.text in self._given and node.text not in itself:
                functions[node.text] = self._called(source, node).record
        if not self._read.keys().isdisjoint(root.texts("call")):
            self._extent(source, root, {}, ())
        return root, functions

    def _name(self, text: str) -> str:
        found = _HEAD.match(text)
        if not found or not NAME.fullmatch(name := spelled(found[1])):
            raise SymnefError(f"'{Source(text).piece(0, len(text))}' is no definition; {_USAGE}")
        if name in self._given and self._given[name][1].split() != text.split():
            raise SymnefError(f"{found[1]} is defined twice")
        if name in built_in() or is_keyword(name):
            raise SymnefError(f"{found[1]} is part of the language; choose another name")
        if name in (*CONSTANTS, *PARAMETERS, *self._declared, MEAN.name) or is_observation(name):
            raise SymnefError(f"{found[1]} is the name of a value; choose another name")
        return name

    def _called(self, source: Source, call: Node) -> _Own:
        name = call.text
        if name in self._reading:
            circle = " uses ".join([*self._reading[self._reading.index(name) :], name])
            raise source.error(as_typed(f"the definitions form a circle: {circle}"), call.start)
        if len(self._reading) >= MAX_NESTING:
            message = f"definitions are nested too deeply: the limit is {MAX_NESTING}"
            raise source.error(message, call.start, TooLargeError)
        if own := self._function(name):
            return own
        if (line := self._given[name][0]) is None:
            raise self.errors[self._given[name]]
        raise SymnefError(as_typed(f"not checked: line {line}, which defines {name}, is refused"))

    def _function(self, name: str) -> _Own | None:
        given = self._given[name]
        if name not in self._read and given not in self.errors:
            self._reading.append(name)
            try:
                self._read[name] = self._defined(name, Source(given[1].replace(":=", " =")))
            except SymnefError as error:
                self.errors[given] = error
            self._reading.pop()
        return self._read.get(name)

    def _defined(self, name: str, source: Source) -> _Own:
        root, functions = self.parse(source, self._declared, self._has_model, "definition")
        for equation in root.parts:
            head = equation.parts[0]
            if equation.text != "=" or (head.kind, head.text) != ("call", name):
                raise source.error(f"expected {name}(...) alone, and then =; {_USAGE}", head.start)
        formulas = [equation.parts[1] for equation in root.parts]

        def built(family: Family | None, node: Node) -> Expr:
            return build(source, node, functions, family)

        if len(formulas) > 1 or name in formulas[0].texts("call"):
            recurrent = read_recurrence(source, root.parts, partial(built, None))
            parameters, formula = recurrent.parameters, recurrent.expression
        else:
            given = root.parts[0].parts[0].parts
            if other := [node for node in given if node.kind != "name"]:
                raise source.error(f"an argument must be a name here; {_USAGE}", other[0].start)
            parameters, formula = [node.text for node in given], lambda make: make(formulas[0])
        for place, parameter in enumerate(parameters):
            if parameter in (*CONSTANTS, "v2", *parameters[:place]):
                raise source.error(
                    as_typed(f"{parameter} is taken; rename the argument"), root.start
                )
        of_family = needs_family(root, functions)
        require_observation(source, root, {*parameters} - {MEAN.name, *"ijklmn"}, self.observed)

        @cache
        def expression(family: Family | None) -> Expr:
            require_own_names(source, root, self._declared, family)
            if of_family and family and (clash := sorted(names_in(family) & {*parameters})):
                raise SymnefError(
                    f"{clash[0]} is a parameter of {family.name}, and an argument of {name}; "
                    "rename the argument"
                )
            return formula(partial(built, family))

        def node(family: Family | None, *arguments: Expr) -> Expr:
            return Filled(expression(family), Tuple(*map(Symbol, parameters)), Tuple(*arguments))

        # A trial finds what is wrong in every family.
        free = names_in(formula(partial(built, Poisson() if of_family else None))) - {*parameters}
        inherited = (self._read[x] for x in root.texts("call") & self._read.keys())
        for inner in inherited:
            if clash := sorted(inner.free & {*parameters} - {MEAN.name}):
                raise SymnefError(_two_meanings(clash[0], inner.record.name))
        record = Definition(name, as_typed(", ".join(parameters)), subscript="first")
        record = replace(record, node=node, of_family=of_family)
        names = self.names_in(root) - {*parameters}
        return _Own(record, parameters, formulas, frozenset(names), frozenset(free))

    def _extent(
        self,
        source: Source,
        node: Node,
        given: dict[str, tuple[int, int]],
        bound: tuple[str, ...],
        inside: str = "",
    ) -> tuple[int, int]:
        """The operations and the depth of a node that is written out. Too many are refused.

        In the definition of `inside`, `given` has those of its arguments. Sums bind `bound`.
        """
        is_ranged = node.text in ("sum", "prod", "integrate")
        is_sum = node.kind == "call" and is_ranged and len(node.parts) > 1
        parts = [
            self._extent(
                source,
                part,
                given,
                (*bound, node.parts[1].text) if is_sum and not n else bound,
                inside,
            )
            for n, part in enumerate(node.parts)
        ]
        if node.kind == "call" and node.text != inside and (own := self._read.get(node.text)):
            if clash := sorted(own.free.intersection(bound) - {MEAN.name}):
                raise SymnefError(_two_meanings(clash[0], node.text))
            inner = dict(zip(own.parameters, parts, strict=False))
            written = [
                self._extent(source, formula, inner, (), node.text) for formula in own.formulas
            ]
            parts = [(size, depth + 2) for size, depth in (*written, *parts)]
        elif node.kind == "name" and node.text in given:
            return given[node.text]
        copies = 2 if node.kind == "call" and node.text == "Var" else 1
        size, depth = 1 + copies * sum(x for x, _ in parts), 1 + max([0, *(x for _, x in parts)])
        if size > MAX_WRITTEN_OUT or depth > 3 * MAX_NESTING:
            raise TooLargeError(
                f"with its definitions written out, '{source.piece(0, len(source.text))}' is too "
                f"large: the limit is {MAX_WRITTEN_OUT} operations, {3 * MAX_NESTING} deep"
            )
        return size, depth


def _two_meanings(variable: str, function: str) -> str:
    return as_typed(
        f"{variable} is bound where {function} is called, and is also free in its definition; "
        f"make {variable} an argument of {function}, or rename one of them"
    )
