"""The value of an expression with free indices: a candidate that is checked and then proved."""

from collections.abc import Iterable, Iterator, Sequence
from contextvars import copy_context
from dataclasses import replace
from itertools import islice
from typing import cast

from sympy import And, Eq, Expr, Gt, Integer, Mod, Piecewise, Symbol
from sympy.logic.boolalg import Boolean

from symnef.checker.checking import Check
from symnef.checker.convergence import converging
from symnef.closed_forms.finding import Candidate, Finder, Special, is_open
from symnef.closed_forms.mending import cases
from symnef.closed_forms.transcribing import Transcriber
from symnef.definitions.algebra import Undefined, Unsupported
from symnef.evaluation.calculator import Calculator
from symnef.exact.constraints import WHOLE
from symnef.exact.sign_sets import NONNEGATIVE, NONZERO
from symnef.families.family import Family
from symnef.kernel.session import started
from symnef.language.lowering import Lowering
from symnef.proving.prover import prove
from symnef.runtime.errors import SymnefError, TooLargeError
from symnef.terms.problems import Problem, Rule
from symnef.verdicts.outcomes import Outcome, Verdict
from symnef.verdicts.proved_forms import Form

_ALLOWANCE, _ORDER, _EFFORT = 3e9, 4, 2
_MAX_CANDIDATES, _MAX_RESTARTS, _MAX_SPECIALS = 3, 2, 3


def closed_form(problem: Problem, families: Iterable[Family]) -> Form | None:
    """Of the left side, in the user's own symbols."""
    closed, margins, steps, certificates = converging(problem)
    if (found := _Search([*families]).form(closed, 0)) is None:
        return None
    holds = And(*(Gt(Calculator(replace(closed, left=x)).result(), 0) for x in margins))
    value = cast(Expr, Piecewise((found.value, holds)))
    return Form(value, (*steps, *found.proof), (*found.certificates, *certificates))


def _own(formula: Expr, problem: Problem) -> Expr:
    return cast(Expr, formula.xreplace({Symbol(x): own for x, own in problem.symbols.items()}))


def _with(problem: Problem, *rules: Rule) -> Problem:
    return replace(problem, rules=(*problem.rules, *rules))


class _Search:
    def __init__(self, families: Sequence[Family]) -> None:
        self._families = families

    def form(self, problem: Problem, depth: int) -> Form | None:
        irregular = 0
        for _ in range(_MAX_RESTARTS + 1):
            for candidate in islice(self._candidates(problem, irregular), _MAX_CANDIDATES):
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

        def found() -> Iterator[Candidate]:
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
            raise SymnefError(f"the expression is undefined: {error}") from None
        finally:
            context.run(own.close)

    def _completed(
        self, problem: Problem, candidate: Candidate, outcomes: list[Outcome], depth: int
    ) -> Form | None:
        """With a case for each value of the parameters at which the formula has no meaning."""
        pieces: list[tuple[Expr, Boolean]] = []
        forms = [Form(candidate.formula, x.proof, x.certificates) for x in outcomes]
        for special in candidate.specials:
            if (found := self._special(problem, special, depth)) is None:
                return None
            key, value = next(iter(special.values.items()), (None, Integer(0)))
            holds = Eq(special.divisor if key is None else Symbol(key), value)
            pieces.append((found.value, cast(Boolean, _own(holds, problem))))
            forms.append(found)
        formula = cases(pieces, _own(candidate.formula, problem))
        if candidate.first:
            formula = _from(formula, problem, candidate.first)
        proof = [step for form in forms for step in form.proof]
        return Form(formula, proof, [x for form in forms for x in form.certificates])

    def _special(self, problem: Problem, special: Special, depth: int) -> Form | None:
        """A closed form there or, failing that, the expression as it stands."""
        if special.values and depth < _MAX_SPECIALS:
            values = {key: Lowering()(x) for key, x in special.values.items()}
            reals = tuple(x for x in problem.reals if x not in values)
            there = replace(problem, reals=reals, values=values | {**problem.values})
            try:
                if found := self.form(there, depth + 1):
                    return found
            except SymnefError:
                pass
        try:
            return Form(_own(Transcriber(problem, self._families).of(problem.left), problem))
        except Unsupported:
            return None


def _from(formula: Expr, problem: Problem, first: int) -> Expr:
    """The formula, with no value at the indices before `first`, where the expression has none."""
    moving = [x for key in problem.indices if (x := problem.symbols[key]) in formula.free_symbols]
    n = (moving or [problem.symbols[problem.indices[0]]])[0]
    there = (formula.subs(n, i) for i in range(first))
    if all(x.has(Integer(0) ** -1, Integer(0) / 0) for x in there):
        return formula
    return cast(Expr, Piecewise((formula, n >= first)))


def _outcomes(problem: Problem, candidate: Candidate) -> Iterator[Outcome]:
    """The verdict for each residue that the formula tells apart, up to one that is no proof."""
    lower, formula = Lowering(), candidate.formula
    claims = [(formula, list[Rule]())]
    for mod in () if candidate.is_transcribed else sorted(formula.atoms(Mod), key=str):
        n, period = cast(tuple[Expr, Integer], mod.args)
        claims = [
            (x.xreplace({mod: Integer(r)}), [*rules, Rule(lower((n - r) / period), WHOLE)])
            for x, rules in claims
            for r in range(period.p)
        ]
    bounds = [Rule(lower(x.divisor), NONZERO) for x in candidate.specials]
    if candidate.first:
        bounds += [Rule(lower(Symbol(x) - candidate.first), NONNEGATIVE) for x in problem.indices]
    for right, rules in claims:
        claim = _with(replace(problem, right=lower(right)), *rules, *bounds)
        try:
            check = Check(claim, candidate.first + _ORDER, lambda x, _: prove(x, _EFFORT))
            yield (outcome := check.outcome())
        except TooLargeError as error:
            yield (outcome := Outcome(Verdict.UNDECIDED, str(error)))
        if outcome.verdict is not Verdict.PROVED:
            return
