"""Terms in the indices alone, compiled to functions on Python's integers.

A check with three indices meets each binomial(k, j) thousands of times. Here sums and products are
done directly, and every other value is asked of the evaluator once and kept in a table.
"""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from contextlib import suppress
from functools import cache, reduce
from math import prod
from operator import itemgetter

from flint import fmpq

from symnef.definitions.algebra import ZERO, Algebra, Value
from symnef.definitions.registry import DEFINITIONS
from symnef.exact.meter import STEP
from symnef.terms.tree import Term, factors, is_whole, linear

_Number = int | fmpq
_Wholes = dict[str, int]
_Compiled = Callable[[_Wholes], _Number]

# Within these sizes an operation takes about the same time whatever its operands.
_MAX_BITS, _MAX_LENGTH = 4096, 2000
_LOW_POWERS = range(-4, 5)
_TABLE_BYTES, _ENTRY_BYTES = 2**25, 200


class _Unfit(Exception):
    """A value is irrational or long, and so is left to the evaluator."""


class Tabulator:
    """`evaluate` works out one term. `counters` are the names that usually have whole values."""

    def __init__(
        self,
        algebra: Algebra,
        evaluate: Callable[[Term, Mapping[str, Value]], Value],
        counters: Collection[str],
    ) -> None:
        self._algebra, self._evaluate, self._counters = algebra, evaluate, frozenset(counters)
        self._compiled = cache(self._compile)
        self._unfit: set[Term] = set()
        self._numbers: dict[Hashable, _Number] = {}
        self._columns: dict[Hashable, list[_Number]] = {}
        self._bytes = 0

    def value(self, term: Term, scope: Mapping[str, Value]) -> fmpq | None:
        """The value, if it is a short rational and each name in the term is a whole number."""
        if term in self._unfit:
            return None
        try:
            if not term.free or not self._counters.issuperset(term.free):
                raise _Unfit
            wholes = {}
            for key in term.free:
                if type(x := scope[key]) is not fmpq or x.q != 1 or x.height_bits() > _MAX_BITS:
                    return None
                wholes[key] = int(x.p)
            self._algebra.meter.charge(STEP)
            return fmpq(self._compiled(term)(wholes))
        except _Unfit:
            self._unfit.add(term)
            return None

    def _compile(self, term: Term) -> _Compiled:
        if term.op == "name":
            return itemgetter(term.label)
        if (form := linear(term)) and is_whole(term, term.free):
            return _linear(int(form[""].p), [(key, int(c.p)) for key, c in form.items() if key])
        if term.op == "number":
            return lambda _: term.number
        if term.op in ("add", "mul"):
            combine, parts = sum if term.op == "add" else prod, [*map(self._compiled, term.args)]
            return lambda wholes: combine([part(wholes) for part in parts])
        # A sum whose body does not move with its end is better continued from the index before.
        if term.op == "sum" and {*term.args[2].free} & {*term.args[0].free} - {term.label}:
            return self._sum(term)
        has_formula = term.op == "pow" or (term.op in DEFINITIONS and DEFINITIONS[term.op].formula)
        if has_formula and all(is_whole(part, part.free) for part in term.args):
            tabulated = self._tabulated(term, term.op, [*map(self._compiled, term.args)])
        else:
            tabulated = self._tabulated(term, term, [*map(itemgetter, term.free)])
        if term.op == "pow" and (n := term.args[1]).op == "number" and n.number in _LOW_POWERS:
            return _power(self._compiled(term.args[0]), int(n.number.p), tabulated)
        return tabulated

    def _tabulated(self, term: Term, kind: Hashable, arguments: Sequence[_Compiled]) -> _Compiled:
        """A term whose value the `kind` and the arguments determine."""

        def look_up(wholes: _Wholes) -> _Number:
            key = (kind, *[argument(wholes) for argument in arguments])
            if (found := self._numbers.get(key)) is None:
                found = self._worked_out(term, wholes)
                self._make_room(_ENTRY_BYTES + fmpq(found).height_bits() // 4)
                self._numbers[key] = found
            return found

        return look_up

    def _worked_out(self, term: Term, wholes: _Wholes) -> _Number:
        """A term that is unfit is marked, or each term around it would work it out again."""
        if term not in self._unfit:
            with suppress(_Unfit):
                return _short(self._evaluate(term, {x: fmpq(wholes[x]) for x in term.free}))
        self._unfit.add(term)
        raise _Unfit

    def _sum(self, term: Term) -> _Compiled:
        algebra, (first, last) = self._algebra, map(self._compiled, term.args[1:])
        one, *others = (self._column(factor, term) for factor in factors(term.args[0]))

        def total(wholes: _Wholes) -> _Number:
            low, high = first(wholes), last(wholes)
            if type(low) is not int or type(high) is not int or high - low > _MAX_LENGTH:
                raise _Unfit
            algebra.meter.charge(STEP + max(high - low, 0) * (1 + len(others)) * STEP // 10)
            addends = one(wholes, low, high)
            for column in others:
                addends = [a * b for a, b in zip(addends, column(wholes, low, high), strict=True)]
            if fmpq in map(type, addends):
                return _short(reduce(algebra.add, map(fmpq, addends), ZERO))
            return sum(addends)

        return total

    def _column(self, factor: Term, total: Term) -> Callable[[_Wholes, int, int], list[_Number]]:
        """A factor's values along a sum. They are kept if the sum has a name that they lack."""
        at, j = self._compiled(factor), total.label
        names, cost = [key for key in factor.free if key != j], STEP * len([*factor.walk()]) // 8

        def listed(wholes: _Wholes, low: int, high: int) -> list[_Number]:
            self._algebra.meter.charge(cost * max(high - low + 1, 0))
            inner = dict(wholes)
            return [at(inner) for inner[j] in range(low, high + 1)]

        def kept(wholes: _Wholes, low: int, high: int) -> list[_Number]:
            key = (listed, low, high, *[wholes[name] for name in names])
            if (found := self._columns.get(key)) is None:
                found = listed(wholes, low, high)
                self._make_room(_ENTRY_BYTES * (1 + len(found)))
                self._columns[key] = found
            return found

        used = {*names, *total.args[1].free, *total.args[2].free}
        return listed if used.issuperset(total.free) else kept

    def _make_room(self, count: int) -> None:
        self._bytes += count
        if self._bytes > _TABLE_BYTES:
            self._numbers.clear()
            self._columns.clear()
            self._bytes = count


def _linear(constant: int, slopes: Sequence[tuple[str, int]]) -> _Compiled:
    def value(wholes: _Wholes) -> int:
        total = constant
        for key, slope in slopes:
            total += slope * wholes[key]
        return total

    return value


def _power(base: _Compiled, n: int, at_zero: _Compiled) -> _Compiled:
    return lambda wholes: _short(fmpq(x) ** n) if (x := base(wholes)) else at_zero(wholes)


def _short(value: Value) -> _Number:
    if type(value) is not fmpq or value.height_bits() > _MAX_BITS:
        raise _Unfit
    return int(value.p) if value.q == 1 else value
