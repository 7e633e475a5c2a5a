"""The value of a term. docs/trust.md lists the forms that a term can have."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

from flint import fmpq

from symnef.kernel.discrete import Body, product, sequence, total
from symnef.kernel.elementary import function, when
from symnef.kernel.expectation import expected
from symnef.kernel.rational import Value, composed, ring
from symnef.kernel.session import Malformed, charge, current, remembered, trust
from symnef.kernel.table import TABLE, hyper
from symnef.kernel.taylor import coefficient, derivative

NUMBER = re.compile("-?[0-9]+(/[1-9][0-9]*)?")


class Scope(NamedTuple):
    """The value of each name."""

    names: Mapping[str, Value]

    def given(self, names: Mapping[str, Value]) -> "Scope":
        charge(100 * len(self.names))
        return Scope({**self.names, **names})

    def body(self, name: str, term: object) -> Body:
        """A term as a function of one name."""
        return lambda x: self.given({name: x}).value(term)

    def value(self, term: object) -> Value:
        if not isinstance(term, list) or term[:1] in (["add"], ["mul"], ["let"], ["polynomial"]):
            return self._found(term)
        charge(100 * len(text := repr(term)) * (1 + len(self.names) // 20))
        key = text, current().region, *(x for x in self.names.items() if repr(x[0]) in text)
        return remembered(key, lambda: self._found(term))

    def _found(self, term: object) -> Value:
        charge(2000)
        match term:
            case int() if not isinstance(term, bool):
                return Value.of(term)
            case str() if term in self.names:
                return self.names[term]
            case ["number", str(text)] if NUMBER.fullmatch(text):
                charge(len(text) ** 1.5)
                return Value.of(fmpq(text))
            case ["let", str(name), body, given]:
                return self.body(name, body)(self.value(given))
            case ["polynomial", ["list", *xs] as listed, *rows]:
                terms = {tuple(row[:-1]): cast(fmpq, self._found(row[-1]).number) for row in rows}
                if len(terms) < len(rows) or any(n < 0 for powers in terms for n in powers):
                    raise Malformed("a polynomial has a negative power, or two rows of like powers")
                charge(100 * len(xs) ** 2 + 1000 * max(map(sum, terms), default=0))
                return composed(ring(len(xs)).from_dict(terms), self._list(listed))
            case ["when", gap, yes, no]:
                return when(self.value(gap), lambda: self.value(yes), lambda: self.value(no))
            case [("sum" | "prod") as op, str(j), body, low, high]:
                operation = total if op == "sum" else product
                return operation(self.body(j, body), self.value(low), self.value(high))
            case ["sequence", str(n), ["list", _, _, *_] as rule, ["list", _, *_] as first, k]:
                place, start = self.value(k), self._list(first)
                return sequence(place, start, lambda i: self.given({n: i})._list(rule))
            case ["coeff", str(t), body, k]:
                return coefficient(self.body(t, body), self.value(k))
            case ["diff", str(x), body, times]:
                return derivative(self.body(x, body), self.value(times), self.value(x))
            case ["E", str(y), body, mean, *V]:
                return expected(self.body(y, body), self.value(mean), [*map(self.value, V)])
            case ["hyper", ["list", *_] as upper, ["list", *_] as lower, x]:
                return hyper(self._list(upper), self._list(lower), self.value(x))
            case ["trusted", str(name), given]:
                trust(["trusted", name, given], "is right")
                return self.value(given)
            case [str(name), *args] if name.startswith("?"):  # a function of which nothing is known
                return function(name, *map(self.value, args))
            case [str(name), *args] if name in TABLE:
                return TABLE[name](*map(self.value, args))
        raise Malformed(f"this is no term: {term!a:.60}")

    def _list(self, term: Sequence[object]) -> list[Value]:
        return [self.value(entry) for entry in term[1:]]
