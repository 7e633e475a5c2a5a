"""A sum as the value at s = 1 of a power series, whose coefficients the kernel has confirmed."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from symnef.analysis.discs import disc_margins, is_analytic_at_zero
from symnef.analysis.guesses import Guess, from_first_terms, from_other_side
from symnef.analysis.margins import plainly, shortened
from symnef.analysis.sites import Closed, Site, Unfit, at, defined_with
from symnef.definitions.algebra import brief
from symnef.exact.sign_sets import NONNEGATIVE, NONZERO, POSITIVE
from symnef.terms.building import times
from symnef.terms.printing import show
from symnef.terms.problems import Problem
from symnef.terms.tree import Term, linear, name, number
from symnef.typesetting.formulas import sentence
from symnef.verdicts.outcomes import Outcome, Verdict

Judge = Callable[[Problem], Outcome]


@dataclass
class Mismatch(Exception):
    """The sum is not what it is said to be, since a coefficient differs."""

    refutation: Outcome


def power_series(body: Term, k: str, other: Term | None, site: Site, judge: Judge) -> Closed:
    """The sum over k = 0, 1, ..., which is perhaps said to be `other`."""
    s, found, mismatch = site.with_index(k).unused("s"), None, None
    reason = "it is no sum against a weight, and no closed form was found for its series"
    # The other side comes first. As it is written, it may have singularities that the sum has not.
    said = [] if other is None else list(from_other_side(body, k, other, s, site))
    for guess in chain(said, from_first_terms(body, k, s, site)):
        if not is_analytic_at_zero(guess.f, s, site):
            continue
        if site.problem.indices and guess not in said and _is_too_narrow(guess.f, s, site):
            reason = "it is not shown to be inside its range of convergence, so it may diverge"
            break  # a proof in several indices is costly, and would be of no use
        outcomes = list(_judged(guess, body, k, s, site, judge))
        if (last := outcomes[-1]).verdict is Verdict.PROVED:
            try:
                margins = shortened(disc_margins(guess.f, s, site), site)
            except Unfit:
                reason = "its closed form has singularities that are not found, so it may diverge"
                continue
            certificates = tuple(x for outcome in outcomes for x in outcome.certificates)
            steps = tuple(step for outcome in outcomes for step in outcome.steps)
            value = defined_with(_without_ones(at(guess.f, s, 1)), at(body, k, 1))
            found = Closed(value, margins, certificates, steps)
            if site.keeps(margins) or guess not in said:
                return found
        elif last.verdict is Verdict.REFUTED and guess.scaled and _reaches_zero(guess.scaled, site):
            detail = f"as series in {guess.scaled}, the sides differ in the terms for this {k}"
            mismatch = replace(last, detail=detail)
        elif last.verdict is Verdict.VERIFIED:
            reason = f"its first terms are those of {brief(site.expressed(at(guess.f, s, 1)))}, "
            reason += "but not all are shown to be, so it may diverge"
            if guess not in said:
                break
    if found:
        return found
    raise Mismatch(mismatch) if mismatch else Unfit(reason)


def _is_too_narrow(f: Term, s: str, site: Site) -> bool:
    """Whether one of the margins of its disc is nowhere positive."""
    with suppress(Unfit):
        return any(1 not in site.signs(margin) for margin in disc_margins(f, s, site))
    return False


def _judged(
    guess: Guess, body: Term, k: str, s: str, site: Site, judge: Judge
) -> Iterator[Outcome]:
    """The verdict on the coefficients in each residue class, until one is not proved."""
    late, own = divmod(guess.start, guess.step)
    moved = name(k) - late
    summand = Term("when", moved, at(body, k, moved), number(0), data=NONNEGATIVE) if late else body
    for rest in sorted(range(guess.step), key=lambda rest: rest != own):
        place = name(k) * guess.step + rest if guess.step > 1 else name(k)
        left = summand if rest == own else number(0)
        right = Term("coeff", guess.f, place, data=s)
        outcome = judge(replace(site.with_index(k).problem, left=left, right=right))
        claim = plainly(f"{show(left)} = {show(right)} for {k} = 0, 1, ...")
        heading = partial(sentence, "First compare coefficients, to show that ", claim, ":")
        yield replace(outcome, steps=(heading, *outcome.steps))
        if outcome.verdict is not Verdict.PROVED:
            return


def _without_ones(term: Term) -> Term:
    """The same, less the factors 1."""
    parts = [*map(_without_ones, term.args)]
    if term.op == "mul":
        return times(*parts)
    is_one = term.op == "pow" and parts[0] == number(1) and parts[1].op == "number"
    return parts[0] if is_one else Term(term.op, *parts, data=term.data)


def _reaches_zero(t: str, site: Site) -> bool:
    """Whether the rules let t move from any of its values to nearly 0."""
    return all(
        (form := linear(term))
        and form.keys() == {"", t}
        and (allowed == NONZERO or (allowed in (POSITIVE, NONNEGATIVE) and form[""] >= 0))
        for term, allowed in site.problem.rules
        if t in term.free
    )
