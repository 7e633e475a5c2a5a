"""A definition by a linear recurrence and first values, as a `Recurrence`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from sympy import Add, Expr, Mul, S, Symbol, Tuple

from symnef.definitions.nodes import Filled, Recurrence, stand_in
from symnef.language.lowering import Lowering
from symnef.language.source import Source
from symnef.language.syntax import Node
from symnef.runtime.errors import TooLargeError
from symnef.terms.tree import linear

Build = Callable[[Node], Expr]

MAX_REACH = 100


@dataclass(frozen=True)
class Recurrent:
    """`head = body`, where the head is at `index + shift` and the `first` values start at `start`.

    `lags` says of each call in the body how far it lies before the head.
    """

    source: Source
    parameters: Sequence[str]
    index: str
    shift: int
    body: Node
    lags: Mapping[Node, int]
    start: int
    first: Sequence[Node]

    def expression(self, build: Build) -> Expr:
        """The value at the index."""
        n, weights = Symbol(self.index), [list[Expr]() for _ in range(max(self.lags.values()) + 1)]
        for lag, factors in self._addends(self.body, build):
            weights[lag - 1].append(Mul(*factors, evaluate=False))  # without a call, it is last
        rule = Tuple(*(Add(*addends, evaluate=False) for addends in weights))
        step = stand_in("i")
        at_step = Filled(rule, Tuple(n), Tuple(step + (1 + self.start - self.shift)))
        first = Tuple(*(build(value) for value in self.first))
        return Recurrence(at_step, step, first, n - self.start)

    def _addends(self, node: Node, build: Build) -> Iterator[tuple[int, list[Expr]]]:
        """The node multiplied out: each lag, or 0 for none, with the factors beside it."""
        holders = [part for part in node.parts if not self.lags.keys().isdisjoint(part.walk())]
        if node in self.lags:
            yield self.lags[node], []
        elif not holders:
            yield 0, [build(node)]
        elif node.kind in ("sum", "group"):
            yield from (addend for part in node.parts for addend in self._addends(part, build))
        elif node.kind in ("product", "negative") and len(holders) == 1:
            others = [build(part) for part in node.parts if part is not holders[0]]
            for lag, factors in self._addends(holders[0], build):
                yield lag, [*(others or [S.NegativeOne]), *factors]
        else:
            message = "a recurrence must be linear: a sum of earlier values, each times a factor"
            raise self.source.error(message, node.start)


def read_recurrence(source: Source, equations: Sequence[Node], build: Build) -> Recurrent:
    """Of the equations, in any order, one is the recurrence and the others give first values."""
    rules = [x for x in equations if x.parts[0].text in x.parts[1].texts("call")]
    if len(rules) != 1:
        message = "a sequence has one recurrence, and first values that do not refer to it"
        raise source.error(message, (rules or equations)[-1].start)
    head, body = rules[0].parts
    calls = [node for node in body.walk() if node.kind == "call" and node.text == head.text]
    starts = [x.parts for x in equations if x is not rules[0]]

    def offsets(call: Node) -> list[tuple[str, int]]:
        """Each argument as a name, or "" for none, and the whole number that is added."""
        found = []
        for part in call.parts:
            is_plain = part.texts("call") == set() and "v2" not in part.texts("name")
            form = (is_plain and linear(Lowering()(build(part)))) or {}
            if (
                not form
                or form[""].q != 1
                or [c for key, c in form.items() if key] not in ([], [1])
            ):
                message = "in a recurrence, an argument is a name, a whole number, or such as n - 1"
                raise source.error(message, part.start)
            found.append((max(form), int(form[""].p)))
        if len(found) != len(head.parts):
            raise source.error(f"{head.text} has another number of arguments here", call.start)
        return found

    own = offsets(head)
    moved = [place for x in calls for place, y in enumerate(offsets(x)) if y != own[place]]
    place = moved[0] if moved else 0
    (index, shift), names = own[place], [name for name, _ in own]

    def position(call: Node, name: str) -> int:
        found = offsets(call)
        expected = [(name, found[place][1]) if n == place else (x, 0) for n, x in enumerate(names)]
        if found != expected or not all(names):
            wanted = f"{index or 'n'} - 1" if name else "0"
            shown = ", ".join(wanted if n == place else x or "x" for n, x in enumerate(names))
            message = f"only one argument of a sequence may move, as in {head.text}({shown})"
            raise source.error(message, call.start)
        return found[place][1]

    position(head, index)
    lags = {call: shift - position(call, index) for call in calls}
    for call, lag in lags.items():
        if lag < 1:
            message = f"{head.text} is defined in a circle: only earlier values may stand here"
            raise source.error(message, call.start)
        if lag > MAX_REACH:
            message = f"the recurrence is too long: the limit is {MAX_REACH} earlier values"
            raise source.error(message, call.start, TooLargeError)
    values: dict[int, Node] = {}
    for call, value in starts:
        if values.setdefault(position(call, ""), value) is not value:
            raise source.error("this value is given twice", call.start)
        if index in value.texts("name"):
            raise source.error(f"a first value cannot depend on {index}", value.start)
    start = min(values, default=0)
    wanted = range(start, start + max(*lags.values(), len(values)))
    if missing := [n for n in wanted if n not in values]:
        shown = ", ".join(str(missing[0]) if n == place else x for n, x in enumerate(names))
        message = f"a first value is missing; add ', {head.text}({shown}) = ...'"
        raise source.error(message, len(source.text.rstrip()))
    return Recurrent(source, names, index, shift, body, lags, start, [values[n] for n in wanted])
