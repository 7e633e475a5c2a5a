"""A problem with each infinite sum and each integral replaced by its value, taken on trust."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from symnef.analysis.degrees import degree, spread_factors
from symnef.analysis.integrals import integral
from symnef.analysis.margins import plainly, shortened, worded
from symnef.analysis.needs import needed_signs
from symnef.analysis.power_series import Judge, power_series
from symnef.analysis.sites import Closed, Site, Unfit, at
from symnef.analysis.weighted_sums import weighted_sum
from symnef.analysis.whole_poles import whole_pole
from symnef.definitions.algebra import Unsupported
from symnef.exact.sign_sets import NONNEGATIVE, ONLY_ZERO, POSITIVE
from symnef.terms.building import times
from symnef.terms.printing import show
from symnef.terms.problems import Problem, Rule
from symnef.terms.tree import BINDERS, LIMITS, Term, linear, name, number
from symnef.typesetting.formulas import sentence
from symnef.verdicts.outcomes import Steps

_MAX_ADDENDS = 6


def has_limit(*terms: Term) -> bool:
    """Whether there is an infinite sum or an integral in them."""
    return any(node.op in LIMITS for term in terms for node in term.walk())


def _without_bars(rule: Rule) -> list[Rule]:
    """|u| < c as u < c and -u < c."""
    term, allowed = rule
    if term.op == "add" and len(term.args) == 2 and allowed in (POSITIVE, NONNEGATIVE):
        bound, *bars = term.args[0], *term.args[1].args[1:]
        if len(bars) == 1 and bars[0].op == "abs" and term == bound - bars[0]:
            return [Rule(bound - bars[0].args[0], allowed), Rule(bound + bars[0].args[0], allowed)]
    return [rule]


def _require_defined(body: Term, k: str, site: Site) -> None:
    """Algebra may cancel what leaves the later terms undefined, such as sqrt(x - k)."""
    known = {*site.problem.indices, *site.problem.reals}
    for node in body.walk():
        for part, allowed in needed_signs(node, site):
            if k in part.free and known.issuperset(part.free) and not site.signs(part) <= allowed:
                raise Unfit(f"its terms are not shown to be defined, for the sign of {show(part)}")
    if known.issuperset(body.free) and (reason := whole_pole(body, site.problem)):
        raise Unfit(f"its terms are not shown to be defined: {plainly(reason)}")


def _is_zero(body: Term, k: str, site: Site) -> bool:
    """Whether it is 0 times powers of positive numbers, as at the edge of a geometric series."""

    def base_of(x: Term) -> Term:
        is_power = x.op == "pow" and k in x.free and linear(x.args[1]) is not None
        return base_of(x.args[0]) if is_power else x

    parts = [*spread_factors(body)]
    bases = [*map(base_of, parts)]
    if any(x.free for x in bases):
        return False
    signs = [(site.signs(base), base is x) for base, x in zip(bases, parts, strict=True)]
    return (ONLY_ZERO, True) in signs and all(is_fixed or s == POSITIVE for s, is_fixed in signs)


@dataclass
class Closing:
    """The rewriting of one problem.

    `doubts` are the margins that its conditions do not keep positive, each with the sum or the
    integral that needs it. `notes` say where each converges.
    """

    given: Problem
    judge: Judge
    doubts: list[tuple[Term, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    steps: Steps = ()
    certificates: list[Mapping[str, object]] = field(default_factory=list)

    def __post_init__(self) -> None:
        rules = (Rule(self.given.settled(term), ok) for term, ok in self.given.rules)
        plain = tuple(part for rule in rules for part in _without_bars(rule))
        self.site = Site(replace(self.given, rules=plain))

    def problem(self, is_statement: bool) -> Problem:
        """The problem without them, which is the given one where the `doubts` are positive."""
        left, right = self.given.left, self.given.right
        is_said = is_statement and self.given.sign == "="
        return replace(
            self.given,
            left=self._outside(left, right if is_said else None),
            right=self._outside(right, left if is_said else None),
        )

    def _outside(self, term: Term, other: Term | None) -> Term:
        """A term under no binder, which is perhaps said to be `other`."""
        if not has_limit(term):
            return term
        if term.op in BINDERS:
            said = None if other is None or has_limit(other) else self.given.settled(other)
            return self._closed(self.given.settled(term), self.site, said)
        rest = [part for part in term.args if not has_limit(part)]
        if other is None or term.op not in ("add", "mul") or len(rest) + 1 < len(term.args):
            other = None
        elif rest:
            other = other - Term("add", *rest) if term.op == "add" else other * times(*rest) ** -1
        return Term(term.op, *(self._outside(part, other) for part in term.args), data=term.data)

    def _closed(self, term: Term, site: Site, other: Term | None = None) -> Term:
        if not has_limit(term):
            return term
        if term.op not in BINDERS:
            return Term(term.op, *(self._closed(part, site) for part in term.args), data=term.data)
        rest = [self._closed(part, site) for part in term.args[1:]]
        x = term.label if term.op == "diff" else site.unused(term.label)
        body, start = at(term.args[0], term.label, name(x)), len(self.doubts)
        if term.op in ("sum", "prod", "series"):
            inner = site.with_index(x, name(x) - rest[0], *(end - name(x) for end in rest[1:]))
        else:
            inner = site if term.op == "diff" else site.with_real(x)
        body = self._closed(body, inner)
        self.doubts[start:] = self._passed_up(self.doubts[start:], term, x, site, inner)
        if term.op not in LIMITS:
            return Term(term.op, body, *rest, data=x)
        text = plainly(show(term))
        try:
            if term.op == "integrate":
                return self._trusted(text, integral(body, x, rest[0], rest[1], site), site)
            _require_defined(body, x, inner)
            return self._trusted(text, self._from(rest[0], body, x, other, site), site)
        except Unfit as reason:
            raise Unsupported(f"{text} is not worked out: {reason}") from None

    def _passed_up(
        self, doubts: list[tuple[Term, str]], binder: Term, x: str, site: Site, inner: Site
    ) -> list[tuple[Term, str]]:
        """What the margins under a binder ask of the names outside it."""
        if binder.op in ("let", "coeff"):
            point = binder.args[1] if binder.op == "let" else number(0)
            doubts = [(at(margin, x, point), text) for margin, text in doubts]
            return [(margin, text) for margin, text in doubts if site.signs(margin) != POSITIVE]
        for margin, text in doubts if binder.op != "diff" else ():
            if x in margin.free:
                raise Unsupported(
                    f"{text} is shown to converge only where {worded([margin], inner)}"
                )
        return doubts

    def _from(self, low: Term, body: Term, k: str, other: Term | None, site: Site) -> Closed:
        """A sum from any bound: shifted to start at 0, or else as a tail of the sum from 0."""
        if low == number(0):
            return self._series(body, k, other, site)
        if not site.is_whole(low):
            raise Unfit("its lower bound is not plainly a whole number")
        try:
            return self._series(at(body, k, name(k) + low), k, other, site)
        except Unfit as reason:
            with suppress(Unfit):
                if site.is_count(low):
                    found = self._series(body, k, None, site)
                    head = Term("sum", body, number(0), low - 1, data=k)
                    return found._replace(value=found.value - head)
            raise reason

    def _series(self, body: Term, k: str, other: Term | None, site: Site) -> Closed:
        """A sum from 0. One that no method fits may be that of a few that they do."""
        if _is_zero(body, k, site):
            return Closed(number(0))
        with suppress(Unfit):
            return weighted_sum(body, k, site)
        try:
            return power_series(body, k, other, site, self.judge)
        except Unfit:
            parts = list(spread_factors(body))
            sums = [x for x in parts if x.op == "add" and degree(x, k, site) is None]
            if len(sums) != 1 or len(sums[0].args) > _MAX_ADDENDS:
                raise
        parts.remove(sums[0])
        values, *others = zip(
            *(self._series(times(*parts, x), k, None, site) for x in sums[0].args), strict=True
        )
        return Closed(Term("add", *values), *(sum(each, ()) for each in others))

    def _trusted(self, text: str, closed: Closed, site: Site) -> Term:
        margins = shortened(closed.margins, site)
        self.doubts += [(x, text) for x in margins if site.signs(x) != POSITIVE]
        where = f" where {worded(margins, site)}" if margins else ""
        self.notes.append(f"{text} converges{where or ' everywhere' * bool(closed.value.free)}")
        start = "So " if closed.steps else "By a known formula, "
        self.steps += (*closed.steps, partial(sentence, start, self.notes[-1], "."))
        self.certificates += closed.certificates
        return Term("trusted", closed.value, data=f"{text},{where}," if where else text)
