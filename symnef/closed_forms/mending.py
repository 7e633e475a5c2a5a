"""A candidate against the first values, as symnef reads it and as sympy does, and its cases."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import permutations, product
from typing import NamedTuple, cast

from sympy import (
    Basic,
    Eq,
    Expr,
    Integer,
    KroneckerDelta,
    Mul,
    Piecewise,
    Product,
    S,
    Sum,
    Symbol,
    rf,
)

from symnef.closed_forms.samples import Point, Samples
from symnef.definitions.algebra import Undefined
from symnef.kernel.rational import Value
from symnef.language.lowering import Lowering
from symnef.runtime.errors import SymnefError, TooLargeError
from symnef.terms.tree import Term, number

# How many indices are compared; how many of them in sympy too; and how many may be exceptions.
_COMPARED, _IN_SYMPY, _MAX_EXCEPTIONS, _REGULAR = 8, 3, 6, 3
# A divisor that stays is met within so many indices, and so is a new one if they keep coming.
_PERIOD = 4


class Mended(NamedTuple):
    """A formula that has no value, though the term has one, at the zeros of its `divisors`."""

    formula: Expr
    divisors: list[Value]


def cases(pieces: Iterable[tuple[Expr, Basic]], otherwise: Expr) -> Expr:
    """One `Piecewise`, even if the last formula is one."""
    rest = otherwise.args if isinstance(otherwise, Piecewise) else [(otherwise, True)]
    return cast(Expr, Piecewise(*pieces, *rest))


def duplicated(formula: Expr) -> Iterator[Expr]:
    """The same by Legendre's duplication formula, where (t)_n/(t/2)_n or the like may be 0/0."""
    factors = Mul.make_args(formula)
    for top in (x for x in factors if isinstance(x, rf)):
        t, n = cast(tuple[Expr, Expr], top.args)
        for own, other in permutations([t / 2, (t + 1) / 2]):
            if 1 / rf(own, n) in factors:
                yield formula / top * rf(own, n) * S(4) ** n * rf(other, n) / rf(t + n, n)


def value_at(samples: Samples, term: Term, point: Point) -> Value | None:
    try:
        return samples.at(term, point)
    except Undefined:
        return None


class Comparison:
    """Of a formula with a term."""

    def __init__(self, samples: Samples, term: Term, formula: Expr) -> None:
        self._samples, self._term, self._formula = samples, term, formula
        self._lowered = Lowering()(formula)
        self._may_vanish = cache(samples.may_vanish)

    def agrees(self, point: Point) -> bool:
        """Whether it is right, wherever the term has a value."""
        if (wanted := value_at(self._samples, self._term, point)) is None:
            return True
        if value_at(self._samples, self._lowered, point) != wanted:
            return False
        return max(point.values()) >= _IN_SYMPY or self._in_sympy(point) == wanted

    def _in_sympy(self, point: Point) -> Value | None:
        there = self._formula.subs({Symbol(x): Integer(n) for x, n in point.items()})
        there = there.replace(lambda x: isinstance(x, Sum | Product), lambda x: x.doit(deep=False))
        try:
            return self._samples.at(Lowering()(there), point)
        except TooLargeError:
            raise
        except SymnefError:  # it is nan or infinite
            return None

    def divisors(self, point: Point) -> set[Value]:
        """The formula's own, which the parameters may make 0."""
        samples = self._samples
        if value_at(samples, self._lowered, point) is None:
            return set()
        own = {*filter(self._may_vanish, samples.divisors(self._lowered, point))}
        if not own or value_at(samples, self._term, point) is None:
            return set()
        return own - samples.divisors(self._term, point)


def _sorted(samples: Samples, divisors: set[Value]) -> list[Value]:
    return sorted(divisors, key=lambda x: str(samples.written(x)))


def mended(samples: Samples, term: Term, formula: Expr, last: int = 0) -> Mended | None:
    """With a case for each of the first indices, past `last`, at which it is wrong; if few are."""
    (name,), compared = samples.indices, Comparison(samples, term, formula)
    points = [{name: n} for n in range(max(_COMPARED, last + _REGULAR + 1))]
    wrong = [x[name] for x in points if not compared.agrees(x)]
    while wrong and wrong[-1] + _REGULAR >= len(points) and len(wrong) <= _MAX_EXCEPTIONS + last:
        points.append({name: len(points)})
        wrong += [] if compared.agrees(points[-1]) else [len(points) - 1]
    regular = [x for x in points if x[name] not in wrong]
    if len(regular) < _REGULAR:
        return None
    divisors = {divisor for x in regular[-_PERIOD:] for divisor in compared.divisors(x)}
    if any(not compared.divisors({name: len(points) + i}) <= divisors for i in range(_PERIOD)):
        return None
    early = (x for x in regular if not compared.divisors(x) <= divisors)
    values = {n: samples.at(term, {name: n}) for n in sorted([*wrong, *(x[name] for x in early)])}
    n, pieces = Symbol(name), list[tuple[Expr, Basic]]()
    run = next((i for i in range(len(values)) if values.get(i) != values.get(0)), len(values))
    if 0 in values and run > 1:
        pieces.append((samples.factored(values[0]), n < run))
        values = {i: x for i, x in values.items() if i >= run}
    pieces += [(samples.factored(x), Eq(n, i)) for i, x in values.items()]
    if len(pieces) > _MAX_EXCEPTIONS:
        return None
    if formula == 0 and len(pieces) == len(values) == 1:
        return Mended(pieces[0][0] * KroneckerDelta(n, *values), [])
    return Mended(cases(pieces, formula), _sorted(samples, divisors))


def mended_in_several(
    samples: Samples,
    term: Term,
    formula: Expr,
    on_slice: Callable[[Mapping[str, Term]], Expr | None],
) -> Mended | None:
    """The same, where the exceptions are among the points at which one index is 0."""
    compared, count = Comparison(samples, term, formula), len(samples.indices)
    grid = product(range(5 if count == 2 else 3), repeat=count)
    points = [dict(zip(samples.indices, x, strict=True)) for x in grid]
    met = Counter(divisor for x in points for divisor in compared.divisors(x))
    divisors = {x for x, times in met.items() if 3 * times > len(points)}
    wrong = [x for x in points if not compared.agrees(x) or not compared.divisors(x) <= divisors]
    pieces = []
    for name in sorted(samples.indices, key=lambda x: -sum(not at[x] for at in wrong)):
        if all(0 in x.values() for x in wrong) and any(not x[name] for x in wrong):
            if (own := on_slice({name: number(0)})) is None:
                return None
            pieces.append((own, Eq(Symbol(name), 0)))
            wrong = [x for x in wrong if x[name]]
    return None if wrong else Mended(cases(pieces, formula), _sorted(samples, divisors))
