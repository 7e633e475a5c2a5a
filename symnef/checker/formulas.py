"""The value of an expression with free indices: a candidate that is checked and then proved."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from contextvars import copy_context
from dataclasses import replace
from itertools import islice
from typing import cast

from flint import fmpq
from sympy import And, Eq, Expr, Gt, Integer, Mod, Ne, Piecewise, Symbol

from symnef.checker.checking import Check
from symnef.checker.convergence import converging, value_with_limits
from symnef.checker.removable import at_root, has_closed_form, of_closed_forms, roots
from symnef.closed_forms.finding import Candidate, Finder, Special, is_open
from symnef.closed_forms.generalising import generalised
from symnef.closed_forms.mending import cases
from symnef.closed_forms.transcribing import Transcriber
from symnef.closed_forms.vanishing import with_vanishing_cases
from symnef.definitions.algebra import Undefined, Unsupported
from symnef.evaluation.calculator import Calculator, Unset
from symnef.evaluation.numeric_means import as_expectations
from symnef.exact.constraints import WHOLE
from symnef.exact.sign_sets import NONNEGATIVE, NONZERO
from symnef.families.family import Family
from symnef.functions.guarded import with_safe_binomials
from symnef.kernel.session import started
from symnef.language.lowering import Lowering
from symnef.proving.prover import prove
from symnef.runtime.errors import SymnefError, TooLargeError
from symnef.terms.building import plus, times
from symnef.terms.problems import Problem, Rule
from symnef.terms.tree import Term, name, number
from symnef.verdicts.outcomes import Outcome, Verdict
from symnef.verdicts.proved_forms import Form

_ALLOWANCE, _ORDER, _EFFORT = 3e9, 4, 0.5
_MAX_CANDIDATES, _MAX_RESTARTS, _MAX_SPECIALS = 3, 2, 3


def closed_form(problem: Problem, families: Sequence[Family]) -> Form | None:
    """Of the left side, in the user's own symbols."""
    closed, margins, steps, certificates = converging(problem)
    if (found := _Search(families).any_form(closed)) is None:
        return None
    holds = And(*(Gt(Calculator(replace(closed, left=x)).result(), 0) for x in margins))
    forms, pieces = [Form(found.value, steps, certificates), found], []
    for key, root in _poles_of_limits(problem, closed):
        with suppress(Undefined):
            if (own := closed_form(at_root(problem, (key, root)), families)) is None:
                return None
            pieces.append((own.value, Eq(problem.symbols[key], in_own_symbols(root, problem))))
            forms.append(own)
    return _joined(cast(Expr, Piecewise(*pieces, (found.value, holds))), forms)


def value_or_form(problem: Problem) -> Expr:
    """The value of the left side: worked out, or a closed form, or else as it stands."""
    try:
        return as_expectations(value_with_limits(problem))
    except (Unset, Unsupported):
        if not problem.indices:
            raise
    if found := closed_form(problem, []):
        return found.value
    return in_own_symbols(Transcriber(problem, []).of(problem.left), problem)


def _poles_of_limits(problem: Problem, closed: Problem) -> list[tuple[str, Expr]]:
    """Where the formula for an infinite sum, an integral or an expectation divides by 0."""
    if not has_closed_form(closed.left):
        return []
    each = []
    for n in (2, 3):
        values = dict.fromkeys(closed.indices, number(n)) | {**closed.values}
        calculator = Calculator(replace(closed, indices=(), values=values))
        with suppress(SymnefError):
            calculator.result()
            each.append(of_closed_forms(calculator.divisors(), closed))
    steady = [x for x in (each or [[]])[0] if x in each[-1]]
    return [root for divisor in steady for root in roots(divisor, problem) or ()]


def _joined(value: Expr, forms: Sequence[Form]) -> Form:
    steps = tuple(step for form in forms for step in form.steps)
    return Form(value, steps, [x for form in forms for x in form.certificates])


def in_own_symbols(formula: Expr, problem: Problem) -> Expr:
    """As the user gets it."""
    indices = [x for x in formula.atoms(Symbol) if x.name in problem.indices]
    formula = with_safe_binomials(formula, indices)
    own = ((x, problem.symbols.get(x.name, x)) for x in formula.atoms(Symbol))
    return cast(Expr, formula.xreplace({x: new for x, new in own if x != new}))


def with_rules(problem: Problem, *rules: Rule) -> Problem:
    return replace(problem, rules=(*problem.rules, *rules))


def from_index(problem: Problem, index: str, start: int) -> Problem:
    """The same, where the index is `start` or more."""
    if not start:
        return problem
    return with_rules(problem, Rule(plus(name(index), number(-start)), NONNEGATIVE))


def has_residue(n: Term, residue: int, period: int) -> Rule:
    return Rule(times(number(fmpq(1, period)), plus(n, number(-residue))), WHOLE)


class _Search:
    def __init__(self, families: Sequence[Family]) -> None:
        self._families = families

    def any_form(self, problem: Problem) -> Form | None:
        """A high power makes the terms of an expectation costly, so there an index comes first."""
        if any(x.op == "E" for x in problem.left.walk()):
            return self._as_instance(problem) or self.form(problem, 0)
        return self.form(problem, 0) or self._as_instance(problem)

    def _as_instance(self, problem: Problem) -> Form | None:
        """From the formula that has an index in the place of a large number."""
        if has_closed_form(problem.left) or (wider := generalised(problem)) is None:
            return None
        general, index, size = wider
        with suppress(SymnefError, Undefined):
            if found := self.form(general, 0):
                step = f"This holds for each whole {index}. Put {index} = {size}."
                value = cast(Expr, found.value.subs(index, size))
                return Form(value, (*found.steps, step), found.certificates)
        return None

    def form(self, problem: Problem, depth: int) -> Form | None:
        irregular, tried = 0, set[Expr]()
        for _ in range(_MAX_RESTARTS + 1):
            for candidate in islice(self._candidates(problem, irregular), _MAX_CANDIDATES):
                if candidate.formula in tried:
                    continue
                tried.add(candidate.formula)
                outcomes = [*_outcomes(problem, candidate)]
                last = outcomes[-1]
                is_own = candidate.is_transcribed and last.verdict is Verdict.VERIFIED
                if last.verdict is Verdict.PROVED or is_own:
                    if found := self._completed(problem, candidate, outcomes, depth):
                        return found
                elif last.counterexample and len(problem.indices) == 1:
                    place = int(last.counterexample.at.get(problem.indices[0], 0))
                    if place > irregular + _ORDER:
                        irregular = place
                        break
            else:
                break
        return None

    def _candidates(self, problem: Problem, irregular: int) -> Iterator[Candidate]:
        """The kernel's session for the search is not the one in which a candidate is proved."""

        def found() -> Generator[Candidate, None, None]:
            with started(_ALLOWANCE):
                finder = Finder(problem, self._families)
                yield from finder.candidates(irregular)
                if not is_open(problem.left, [*problem.indices, *problem.values]):
                    yield finder.transcribed()

        context, own = copy_context(), found()
        try:
            while (candidate := context.run(next, own, None)) is not None:
                yield candidate
        except Unsupported:
            return
        except Undefined as error:
            raise Undefined(f"the expression is undefined: {error}") from None
        finally:
            context.run(own.close)

    def _completed(
        self, problem: Problem, candidate: Candidate, outcomes: list[Outcome], depth: int
    ) -> Form | None:
        """With a case for each value of the parameters at which the formula has no meaning."""
        pieces: list[tuple[Expr, Expr]] = []
        forms = [Form(candidate.formula, x.steps, x.certificates) for x in outcomes]
        for special in candidate.specials:
            if (found := self._special(problem, special, depth)) is None:
                return None
            key, value = next(iter(special.values.items()), (None, Integer(0)))
            holds = Eq(special.divisor if key is None else Symbol(key), value)
            pieces.append((found.value, in_own_symbols(cast(Expr, holds), problem)))
            forms.append(found)
        formula = candidate.formula
        if not candidate.is_transcribed:
            formula = with_vanishing_cases(formula, {*map(Symbol, problem.reals)})
        formula = cases(pieces, in_own_symbols(formula, problem))
        if candidate.gaps:
            formula = _without_gaps(formula, problem.symbols[candidate.along], candidate.gaps)
        return _joined(formula, forms)

    def _special(self, problem: Problem, special: Special, depth: int) -> Form | None:
        """A closed form there or, failing that, the expression as it stands."""
        if special.values and depth < _MAX_SPECIALS:
            values = {key: Lowering()(x) for key, x in special.values.items()}
            reals = tuple(x for x in problem.reals if x not in values)
            indices = tuple(x for x in problem.indices if x not in values)
            values |= problem.values
            there = replace(problem, indices=indices, reals=reals, values=values)
            try:
                if found := self.form(there, depth + 1):
                    return found
            except SymnefError:
                pass
        try:
            return Form(
                in_own_symbols(Transcriber(problem, self._families).of(problem.left), problem)
            )
        except Unsupported:
            return None


def _without_gaps(formula: Expr, n: Symbol, gaps: Sequence[int]) -> Expr:
    """The formula, with no value at the indices where the expression has none."""
    there = (formula.subs(n, i) for i in gaps)
    if all(x.has(Integer(0) ** -1, Integer(0) / 0) for x in there):
        return formula
    holds = n >= len(gaps) if gaps[-1] < len(gaps) else And(*(cast(Ne, Ne(n, i)) for i in gaps))
    return cast(Expr, Piecewise((formula, holds)))


def _outcomes(problem: Problem, candidate: Candidate) -> Iterator[Outcome]:
    """The verdict for each residue that the formula tells apart, up to one that is no proof."""
    lower, formula = Lowering(), candidate.formula
    claims = [(formula, list[Rule]())]
    for mod in () if candidate.is_transcribed else sorted(formula.atoms(Mod), key=str):
        n, period = cast(tuple[Expr, Integer], mod.args)
        claims = [
            (x.xreplace({mod: Integer(r)}), [*rules, has_residue(lower(n), r, period.p)])
            for x, rules in claims
            for r in range(period.p)
        ]
    bounds = [Rule(lower(x.divisor), NONZERO) for x in candidate.specials]
    problem = from_index(problem, candidate.along, candidate.first)
    for right, rules in claims:
        claim = with_rules(replace(problem, right=lower(right)), *rules, *bounds)
        try:
            check = Check(claim, candidate.first + _ORDER, lambda x, _: prove(x, _EFFORT))
            yield (outcome := check.outcome())
        except TooLargeError as error:
            yield (outcome := Outcome(Verdict.UNDECIDED, str(error)))
        if outcome.verdict is not Verdict.PROVED:
            return
