"""The search for a closed form: of the whole expression, or else of each of its parts."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from sympy import Add, Expr, KroneckerDelta, Piecewise, S, Symbol

from symnef.closed_forms import several_indices
from symnef.closed_forms.fitting import added
from symnef.closed_forms.mending import (
    Mended,
    cases,
    duplicated,
    mended,
    mended_in_several,
    value_at,
)
from symnef.closed_forms.one_index import Guesser
from symnef.closed_forms.samples import Samples
from symnef.closed_forms.transcribing import Transcriber
from symnef.definitions.algebra import Undefined, Unsupported
from symnef.definitions.registry import DEFINITIONS, counted_names
from symnef.evaluation.calculator import Calculator
from symnef.exact.meter import Meter
from symnef.families.family import Family
from symnef.kernel.rational import Value
from symnef.kernel.session import Rejected
from symnef.language.spelling import as_typed
from symnef.proving.failures import OutOfReach
from symnef.proving.value_parts import degree, leading
from symnef.runtime.errors import TooLargeError
from symnef.terms.building import plus, times
from symnef.terms.problems import Problem
from symnef.terms.substitution import substituted
from symnef.terms.tree import BINDERS, Term, factors, name, number

_ALLOWANCE, _MAX_FIRST, _MAX_DEPTH = 8e8, 8, 3
_OPEN = frozenset({*BINDERS - {"let"}, "hyper", "cumulant"})


class Special(NamedTuple):
    """Where a divisor of the formula is 0. If that fixes a symbol, `values` has it."""

    divisor: Expr
    values: Mapping[str, Expr]


class Candidate(NamedTuple):
    """A formula, which `is_transcribed` if it is the term as it stands.

    The term has no value at the `gaps` of the index `along`. Before the last of them, the formula
    has been compared with each value that there is.
    """

    formula: Expr
    along: str = ""
    gaps: tuple[int, ...] = ()
    specials: tuple[Special, ...] = ()
    is_transcribed: bool = False

    @property
    def first(self) -> int:
        """From where the term has no gap."""
        return max(self.gaps, default=-1) + 1


def is_open(term: Term, indices: Iterable[str]) -> bool:
    """Whether an operator in it, such as a sum, depends on one of the indices."""
    return any(x.op in _OPEN and not {*x.free}.isdisjoint(indices) for x in term.walk())


class Finder:
    """Yields candidates for the left side. It needs a kernel session, which bounds its work."""

    def __init__(self, problem: Problem, families: Iterable[Family]) -> None:
        self._problem, self._meter = problem, Meter(_ALLOWANCE)
        self._transcriber = Transcriber(problem, families)

    def candidates(self, irregular: int = 0) -> Iterator[Candidate]:
        """The first terms may not show what happens at the index `irregular`."""
        with suppress(TooLargeError, Rejected, OutOfReach, Unsupported):
            yield from self._candidates(self._problem.left, irregular, 0)

    def transcribed(self) -> Candidate:
        return Candidate(self._transcriber.of(self._problem.left), is_transcribed=True)

    def _indices(self, term: Term) -> tuple[str, ...]:
        """Those that need numbers. The others can be treated as any symbol is."""
        problem = self._problem
        exponents = (x.args[-1] for x in term.walk() if x.op in ("pow", "exp"))
        needed = counted_names(term).union(*(x.free for x in exponents))
        needed |= {key for x in term.walk() if x.op in ("hyper", "when", "let") for key in x.free}
        needed = (needed & {*term.free}).union(*(x.free for x in problem.values.values()))
        return tuple(x for x in problem.indices if x in needed)

    def _candidates(self, term: Term, irregular: int, depth: int) -> Iterator[Candidate]:
        indices = self._indices(term)
        problem = replace(self._problem, left=term)
        if not indices:
            symbols = {x: Symbol(x) for x in problem.symbols}
            yield Candidate(Calculator(replace(problem, symbols=symbols)).result())
            return
        if depth > _MAX_DEPTH:
            return
        samples = Samples(problem, indices, self._meter)
        moving = [
            *indices,
            *(x for x, value in problem.values.items() if {*value.free} & {*indices}),
        ]
        is_brief = not is_open(term, moving)
        if is_brief and not any(map(_is_special, term.walk())):
            return
        with suppress(TooLargeError, OutOfReach), self._meter.at_most(_ALLOWANCE / 2):
            if len(indices) == 1:
                yield from self._in_one(samples, term, irregular, is_brief)
            else:
                yield from self._in_several(samples, term, depth)
        if (formula := self._by_parts(term, moving, depth)) is not None:
            yield from self._checked(samples, term, formula, depth)

    def _first(self, term: Term, depth: int) -> Expr | None:
        """The likeliest formula for a part."""
        return next((x.formula for x in self._candidates(term, 0, depth + 1)), None)

    def _in_one(
        self, samples: Samples, term: Term, irregular: int, is_brief: bool
    ) -> Iterator[Candidate]:
        gaps = _gaps(samples, term)
        first = max([irregular, *(n + 1 for n in gaps)])
        guesser = Guesser(samples, term, self._transcriber, first, is_brief)
        seen = set[Expr]()
        for formula in guesser.candidates():
            if formula not in seen:
                forms = self._forms(samples, term, formula, irregular)
                each = (mended(samples, term, x, irregular) for x in forms)
                if found := next(filter(None, each), None):
                    yield _candidate(samples, found, gaps)
            seen.add(formula)

    def _forms(self, samples: Samples, term: Term, formula: Expr, irregular: int) -> Iterator[Expr]:
        """The formula, the same with other divisors, and the same after one for the first terms."""
        yield formula
        yield from duplicated(formula)
        if irregular and (head := self._first(term, 0)) is not None:
            yield cases([(head, Symbol(samples.indices[0]) < irregular)], formula)

    def _checked(
        self, samples: Samples, term: Term, formula: Expr, depth: int
    ) -> Iterator[Candidate]:
        def on_slice(values: Mapping[str, Term]) -> Expr | None:
            return self._first(substituted(term, values), depth)

        if len(samples.indices) == 1:
            found, gaps = mended(samples, term, formula), _gaps(samples, term)
        else:
            found, gaps = mended_in_several(samples, term, formula, on_slice), ()
        if found:
            yield _candidate(samples, found, gaps)

    def _in_several(self, samples: Samples, term: Term, depth: int) -> Iterator[Candidate]:
        gaps = several_indices.diagonals(samples, term) if len(samples.indices) == 2 else None
        if gaps and (formula := self._on_diagonals(samples.indices, term, gaps, depth)) is not None:
            yield from self._checked(samples, term, formula, depth)
        for formula in () if gaps else several_indices.hypergeometric(samples, term):
            yield from self._checked(samples, term, formula, depth)

    def _on_diagonals(
        self, indices: tuple[str, ...], term: Term, gaps: list[int], depth: int
    ) -> Expr | None:
        """Each is written in the smaller of its indices."""
        parts = []
        for gap in gaps:
            small, large = indices if gap <= 0 else indices[::-1]
            there = substituted(term, {large: plus(name(small), number(abs(gap)))})
            if (found := self._first(there, depth)) is None:
                return None
            parts.append(found * KroneckerDelta(Symbol(large), Symbol(small) + abs(gap)))
        return Add(*parts)

    def _by_parts(self, term: Term, moving: list[str], depth: int) -> Expr | None:
        if term.op in ("E", "sum"):
            parts = factors(term.args[0])
            outer = [x for x in parts if term.label not in x.free]
            if len(outer) < len(parts) and any({*x.free} & {*moving} for x in outer):
                body = times(*(x for x in parts if x not in outer))
                own = Term(term.op, body, *term.args[1:], data=term.label)
                return self._by_parts(times(*outer, own), moving, depth)
        if term.op == "sum" and len(self._indices(term)) > 1:
            return self._between(term, depth)
        if term.op in _OPEN or _is_special(term):
            return None
        known: dict[Term, Expr] = {}
        for part in _outermost(term, lambda x: x.op in _OPEN or _is_special(x)):
            if not {*part.free}.isdisjoint(moving):
                if (found := self._first(part, depth)) is not None:
                    known[part] = found
                elif is_open(part, moving):
                    return None
        return self._transcriber.of(term, known) if known else None

    def _between(self, term: Term, depth: int) -> Expr | None:
        """A sum whose terms lack the indices of its ends is a difference of two partial sums."""
        body, low, high = term.args
        ends = [x for x in self._indices(term) if x in (*low.free, *high.free)]
        if not ends or ({*body.free} - {term.label}) & {*ends}:
            return None
        n = ends[0]
        for start in (0, 1, 2) if low.free else (None,):
            lowest = low if start is None else number(start)
            with suppress(Undefined):
                found = self._first(Term("sum", body, lowest, name(n), data=term.label), depth)
                if found is None:
                    return None
                first, last = map(self._transcriber.of, (low, high))
                upper = found.subs(Symbol(n), last)
                lower = S.Zero if start is None else found.subs(Symbol(n), first - 1)
                return Piecewise((added([upper, -lower]), last >= first), (0, True))
        return None


def _gaps(samples: Samples, term: Term) -> tuple[int, ...]:
    (n,) = samples.indices
    gaps = [i for i in range(_MAX_FIRST) if value_at(samples, term, {n: i}) is None]
    if gaps and gaps[-1] == _MAX_FIRST - 1:
        try:
            samples.at(term, {n: gaps[0]})
        except Undefined as error:
            raise Undefined(f"at {as_typed(n)} = {gaps[0]}, {error}") from None
    return tuple(gaps)


def _is_special(term: Term) -> bool:
    """Whether it is a polynomial, or a_hat, at a point where it may be something simpler."""
    definition = DEFINITIONS.get(term.op)
    if not definition or definition.subscript != "first" or len(term.args) < 2:
        return False
    if term.op == "a_hat":
        return term.args[1].op != "name"
    place = {"laguerre": 2, "jacobi": 3, "meixner_pollaczek": 2}.get(term.op, 1)
    others = (x.free for n, x in enumerate(term.args) if n != place)
    return not {*term.args[place].free}.difference(*others) - {"mu"}


def _outermost(term: Term, is_wanted: Callable[[Term], bool]) -> Iterator[Term]:
    for part in term.args:
        yield from [part] if is_wanted(part) else _outermost(part, is_wanted)


def _candidate(samples: Samples, found: Mended, gaps: tuple[int, ...]) -> Candidate:
    specials = tuple(_special(samples, x) for x in found.divisors)
    return Candidate(found.formula, samples.indices[0], gaps, specials)


def _special(samples: Samples, divisor: Value) -> Special:
    names = (*samples.problem.reals, *samples.problem.indices)
    for x in sorted(divisor.free, key=lambda x: x.label, reverse=True):
        is_linear = x.label in names and degree(divisor, x) == 1
        if is_linear and not (slope := leading(divisor, x)).atoms:
            value = samples.written(x.value - divisor.over(slope))
            if Symbol(x.label) not in value.free_symbols:
                return Special(samples.written(divisor), {x.label: value})
    return Special(samples.written(divisor), {})
