"""Candidates for a sequence in one index, from more and more of its terms."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from math import comb
from typing import cast

import sympy
from flint import fmpz
from sympy import Eq, Expr, Mod, Mul, Piecewise, S, Sum, Symbol, fibonacci, harmonic

from symnef.closed_forms import polynomials, solutions
from symnef.closed_forms.fitting import Kind, Window
from symnef.closed_forms.hypergeometric import NoTerm
from symnef.closed_forms.samples import Samples
from symnef.closed_forms.transcribing import Transcriber
from symnef.definitions.algebra import Undefined, Unsupported
from symnef.definitions.counting import stirling2
from symnef.definitions.registry import DEFINITIONS
from symnef.evaluation.evaluator import spread
from symnef.functions.whole_limits import floor
from symnef.kernel.elementary import ONE, ZERO
from symnef.kernel.rational import Value
from symnef.terms.building import plus
from symnef.terms.substitution import substituted
from symnef.terms.tree import Term, number

Guess = Callable[[], Expr | None]

_COUNTS, _FEW_COUNTS = (8, 12, 18, 28, 44, 72), (8, 12, 18)
_MAX_ORDER, _PERIODS, _MAX_NAMED = 4, (2, 3, 4), 3


class Guesser:
    """Guesses from the index `first` on. If `is_brief`, only at hypergeometric terms."""

    def __init__(
        self, samples: Samples, term: Term, transcriber: Transcriber, first: int, is_brief: bool
    ) -> None:
        self._samples, self._term, self._transcriber = samples, term, transcriber
        self._first, self._is_brief = first, is_brief
        self._n = Symbol(samples.indices[0])

    def candidates(self) -> Iterator[Expr]:
        """Each may be wrong, above all at the first indices."""
        for count in _FEW_COUNTS if self._is_brief else _COUNTS:
            places = range(self._first, self._first + count)
            for guess in self._guesses(
                Window(self._samples, self._samples.terms(self._term), places)
            ):
                found = None
                with suppress(NoTerm, Undefined, Unsupported):
                    found = guess()
                if found is not None:
                    yield found

    def _guesses(self, window: Window) -> Iterator[Guess]:
        yield window.hypergeometric
        yield partial(self._by_residue, window, 2)
        if self._is_brief:
            return
        yield partial(window.combination, [(ONE, [S.One])])
        if len(window.places) in _FEW_COUNTS[:2]:
            sources = (polynomials.of_families, polynomials.inside)
            for polynomial in (
                x for f in sources for x in f(window, self._term, self._transcriber)
            ):
                yield partial(self._multiple, window, polynomial)
        if len(window.places) == _COUNTS[0]:
            return  # a shorter formula may need a few more terms
        recurrence = next(filter(None, map(window.recurrence, range(2, _MAX_ORDER + 1))), [])
        ratios = solutions.ratios(recurrence, window.n) if recurrence else []
        if ratios:
            yield partial(window.combination, [(x, [S.One]) for x in ratios])
        if len(recurrence) == 3 and not ratios:
            for polynomial in polynomials.classical(window, recurrence):
                yield partial(self._multiple, window, polynomial)
        for kinds in self._kinds(window, ratios, bool(recurrence)):
            yield partial(window.combination, kinds)
        yield from (partial(self._by_residue, window, period) for period in _PERIODS[1:])
        if self._term.op == "E" or any(x.op == "stirling2" for x in self._term.walk()):
            yield from self._moment_sums(window)

    def _residues(self, window: Window, period: int, n: Callable[[int], Expr]) -> list[Expr] | None:
        """A hypergeometric term for each residue r, in which n(r) counts the periods."""
        start, stop = -(-window.places.start // period), window.places.stop // period
        found = []
        for r in range(period if stop - start > 3 else 0):
            term = partial(lambda r, i: window.term(period * i + r), r)
            found.append(Window(self._samples, term, range(start, stop), n(r)).hypergeometric())
            if found[-1] is None:
                return None
        return found or None

    def _by_residue(self, window: Window, period: int) -> Expr | None:
        found = self._residues(window, period, lambda r: (self._n - r) / period)
        if found is None:
            return None
        cases = [(x, Eq(Mod(self._n, period), r)) for r, x in enumerate(found) if x != 0]
        last = cases.pop()[0] if len(cases) == period else S.Zero
        return Piecewise(*cases, (last, True))

    def _multiple(self, window: Window, polynomial: Expr) -> Expr | None:
        own = self._samples.terms(polynomial)
        zeros = [n for n in window.places if not own(n)]
        places = range(max([window.places.start - 1, *zeros]) + 1, window.places.stop)
        quotient = Window(self._samples, lambda n: window.term(n).over(own(n)), places)
        scale = quotient.hypergeometric() if len(places) > 4 else None
        return None if scale is None else scale * polynomial

    def _kinds(self, window: Window, ratios: list[Value], recurs: bool) -> Iterator[list[Kind]]:
        """What the sequence may be a combination of."""
        n, one = self._n, S.One
        if recurs and not len(ratios) > 1:
            places = [step * n + shift for step in (1, 2, 3) for shift in (0, 1, 2, -1, 3)]
            for place in places:
                yield [(ONE, [fibonacci(place), one])]
        yield from self._of_summand(window)
        H, second = harmonic(n), harmonic(n, 2)
        for functions in ([H], [H, harmonic(2 * n)], [H, second], [H, H**2, second]):
            yield [(ONE, [*functions, one])]
            if ratios and ratios != [ONE]:
                yield [(x, [*functions, one]) for x in ratios]
        if recurs:
            yield [(ONE, [H, harmonic(sympy.floor(n / 2)), one])]
            F, G = fibonacci(n), fibonacci(n + 1)
            for functions in ([F, G], [F * G], [F * G, F**2, G**2]):
                yield [(ONE, [*functions, one])]

    def _of_summand(self, window: Window) -> Iterator[list[Kind]]:
        """An indefinite sum is often a constant, plus its last term with the degrees moved."""
        term, n = self._term, window.n.label
        if term.op != "sum" or n in {*term.args[0].free} - {term.label}:
            return
        parts = spread(substituted(term.args[0], {term.label: term.args[2]}))
        named = [x for x in parts if n in x.free and _is_named(x)]
        rest = Term("mul", number(1), *(x for x in parts if x not in named))
        with suppress(Undefined, Unsupported):
            places = window.places[2:]
            ratio = replace(window, term=self._samples.terms(rest), places=places).ratio()
            if ratio is None or len(named) > _MAX_NAMED:
                return
            each = [[self._transcriber.of(y) for y in _neighbours(x)] for x in named]
            functions = [*dict.fromkeys(Mul(*x) for x in product(*each))]
            ratio = ONE if _is_rational(rest, n) else ratio
            is_one = ratio == ONE
            if len(named) == 2:  # as in the formula of Christoffel and Darboux
                crossed = [*dict.fromkeys([each[0][1] * each[1][0], each[0][0] * each[1][1]])]
                yield [(ratio, crossed)]
            if is_one:
                yield [(ONE, [*dict.fromkeys([*functions, S.One])])]
            else:
                yield [(ratio, functions), (ONE, [S.One])]

    def _moment_sums(self, window: Window) -> Iterator[Guess]:
        """One sum, of factorial moments or of the moments about another point."""
        problem = self._samples.problem
        taken = {*problem.reals, *problem.indices, *problem.values}
        taken |= {x for x, symbol in problem.symbols.items() if symbol != Symbol(x)}
        j = Symbol(next(x for x in ("j", "i", *(f"j_{i}" for i in range(99))) if x not in taken))
        is_mean = self._term.op == "E"
        if self._first or (is_mean and self._n.name in self._term.args[1].free):
            return
        yield partial(self._multiple, window, sympy.bell(self._n))
        yield partial(self._of_factorial_moments, window, j)
        mean = self._samples.parameter(self._term.args[1]) if is_mean else ZERO
        own = window.term(1).over(window.term(0)) if is_mean and window.term(0) else ZERO
        centres = filter(None, dict.fromkeys([mean, -mean, own]))
        yield from (partial(self._of_moved_moments, window, j, x) for x in centres)

    def _of_factorial_moments(self, window: Window, j: Symbol) -> Expr | None:
        def weight(k: int, i: int) -> Value:
            return ONE * int(fmpz.stirling_s1(k, i))

        found = _transformed(window, weight, j).hypergeometric()
        return None if found is None else _sum(stirling2(self._n, j) * found, j, self._n)

    def _of_moved_moments(self, window: Window, j: Symbol, by: Value) -> Expr | None:
        moved = _transformed(window, lambda k, i: (-by) ** (k - i) * comb(k, i), j)
        n, base = self._n, self._samples.factored(by)
        if (found := moved.hypergeometric()) is not None:
            return _sum(sympy.binomial(n, j) * base ** (n - j) * found, j, n)
        even, odd = self._residues(moved, 2, lambda _: j) or (None, None)
        if even is None or odd != 0:
            return None
        return _sum(sympy.binomial(n, 2 * j) * base ** (n - 2 * j) * even, j, floor(n / 2))


def _sum(summand: Expr, j: Symbol, last: Expr) -> Expr:
    return cast(Expr, Sum(summand, (j, 0, last)))


def _transformed(window: Window, weight: Callable[[int, int], Value], j: Symbol) -> Window:
    places = window.places[:18]
    terms = [sum((weight(k, i) * window.term(i) for i in range(k + 1)), ZERO) for k in places]
    return Window(window.samples, terms.__getitem__, places, j)


def _is_named(term: Term) -> bool:
    """Whether it is a polynomial, or a sequence of numbers, that is no hypergeometric term."""
    definition = DEFINITIONS.get(term.op)
    is_indexed = definition is not None and definition.degrees == (0,)
    return term.op == "harmonic" or (is_indexed and term.op not in ("a_hat", "inverse_norm"))


def _neighbours(term: Term) -> list[Term]:
    """The other values of a named sequence are combinations of these."""
    if term.op == "harmonic":
        return [term, number(1)]
    return [term, Term(term.op, plus(term.args[0], number(1)), *term.args[1:])]


def _is_rational(term: Term, n: str) -> bool:
    own = (x for x in term.walk() if n in x.free)
    return all(
        x.op in ("name", "add", "mul") or (x.op == "pow" and not x.args[1].free) for x in own
    )
