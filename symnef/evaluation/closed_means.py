"""Each expectation of a non-polynomial, as a term that the evaluator and the kernel can work out.

That step is analysis, so it is a `trusted` term, which has the range on which it is finite.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from sympy import Expr

from symnef.definitions.nodes import CertifiedMean, stand_in
from symnef.evaluation.integrands import Integrand, NoClosedForm, evaluated
from symnef.evaluation.tilting import Member, has_pole, mean_of
from symnef.exact.operands import operands
from symnef.exact.to_sympy import rational
from symnef.families.family import Family
from symnef.families.weighted_sums import MAX_ATOMS
from symnef.language.lowering import Lowering, variance_terms
from symnef.runtime.errors import SymnefError
from symnef.terms.building import ONE, ZERO, minus, over, plus, times
from symnef.terms.printing import show
from symnef.terms.problems import Problem, Rule
from symnef.terms.substitution import fresh_name, substituted
from symnef.terms.tree import BINDERS, COUNTERS, Term, factors, name

_FEW_TRIALS = 32
_RATIONAL = ("number", "name", "add", "mul", "pow", "p", "tau", "inside")


@dataclass(frozen=True, kw_only=True)
class _Closed(Problem):
    """A problem with closed forms, and what they were made from."""

    typed: Problem
    families: tuple[Family, ...]


def with_value(problem: Problem, key: str, value: Term) -> Problem:
    """The problem with one more symbol set. Its closed forms are made afresh."""
    if isinstance(problem, _Closed):
        return with_closed_means(with_value(problem.typed, key, value), problem.families)
    reals, indices = (tuple(x for x in xs if x != key) for xs in (problem.reals, problem.indices))
    return replace(problem, reals=reals, indices=indices, values={key: value, **problem.values})


def with_closed_means(problem: Problem, families: Iterable[Family]) -> Problem:
    """The same problem. An expectation that has no closed form stays as it is."""
    families = tuple(families)
    laws: dict[tuple[Term, ...], list[Family]] = {}
    for family in families:
        laws.setdefault(variance_terms(family), []).append(family)
    rewritten = _Rewriting(laws, problem.values, frozenset(problem.indices)).of
    closed = replace(
        problem,
        left=rewritten(problem.left),
        right=rewritten(problem.right),
        rules=tuple(Rule(rewritten(term), allowed) for term, allowed in problem.rules),
        values={key: rewritten(value) for key, value in problem.values.items()},
    )
    if closed == problem:
        return problem
    return _Closed(**vars(closed), typed=problem, families=families)


@dataclass(frozen=True)
class _Rewriting:
    """`laws` has the families by their V. `series` are the variables of the `coeff`s around."""

    laws: Mapping[tuple[Term, ...], list[Family]]
    values: Mapping[str, Term]
    wholes: frozenset[str]
    series: frozenset[str] = frozenset()

    def of(self, term: Term) -> Term:
        if not any(node.op in ("E", "trusted") for node in term.walk()):
            return term
        inner = self._under(term)
        args = inner.of(term.args[0]), *map(self.of, term.args[1:])
        found = Term(term.op, *args, data=term.data)
        if term.op == "E":
            with suppress(NoClosedForm, SymnefError):
                found = self._closed(found, show(term))
        elif term.op == "log" and term.args[0].op == "E" and term.args[0].args[0].op == "exp":
            found = _cumulant(found, show(term))
        if found.op != "trusted":
            return found
        at_zero = dict.fromkeys(self.series, ZERO)  # a series is taken about 0
        margins = dict.fromkeys(substituted(margin, at_zero) for margin in found.args[1:])
        open_margins = (x for x in margins if x.op != "number" or x.number <= 0)
        return Term("trusted", found.args[0], *open_margins, data=found.data)

    def _under(self, term: Term) -> "_Rewriting":
        """The same for the body of a binder, in which the bound name has another meaning."""
        if term.op not in BINDERS:
            return self
        bound, counts = {term.label}, term.op in COUNTERS
        return replace(
            self,
            values={k: x for k, x in self.values.items() if bound.isdisjoint((k, *x.free))},
            wholes=self.wholes | bound if counts else self.wholes - bound,
            series=self.series | bound if term.op == "coeff" else self.series - bound,
        )

    def _closed(self, term: Term, typed: str) -> Term:
        (body, mean, *V), inner = term.args, self._under(term)
        reader = Integrand(term.label, "", ONE, inner.wholes, inner.values)
        if reader.is_polynomial(body) or (
            all(x.op in _RATIONAL for x in body.walk()) and reader.cancels_to_polynomial(body)
        ):
            return term
        outside = replace(reader, values=self.values)
        with suppress(NoClosedForm):
            law, a, b = self._member(tuple(V), mean, outside.settled(_bare(mean)))
            reader = replace(reader, kind=law.kind, shape=law.shape)
            if (a, b) != (ONE, ZERO):
                reader.y = _fresh("x", term)
                body = substituted(body, {term.label: plus(times(a, name(reader.y)), b)})
            value = _expected(body, law, reader)
            if mean.op == "inside" and mean not in value.walk():
                value = Term("at_mean", value, mean, *V)
            return Term("trusted", value, *reader.margins, data=typed)
        return Term("trusted", _number(outside.settled(term)), data=typed)

    def _member(self, V: tuple[Term, ...], mean: Term, at: Term) -> tuple[Member, Term, Term]:
        """The law of Table 1 of which this is the image under a X + b; and a and b."""
        point: Expr = rational(at.number) if at.op == "number" else stand_in("mean")
        try:
            ((base, *affine),) = {family.classify(_hint(family, point)) for family in self.laws[V]}
        except (SymnefError, KeyError, ValueError):
            raise NoClosedForm from None
        shape, a, b = map(Lowering().parameter, (*(operands(base) or [rational(1)]), *affine))
        return Member(base.name, shape, over(minus(mean, b), a)), a, b


def _cumulant(logarithm: Term, typed: str) -> Term:
    """log E[exp(t y)] as psi is written, for no test of signs to be needed of a positive base."""
    (mean,) = logarithm.args
    if mean.op != "trusted" or mean.args[0].op != "pow":
        return logarithm
    base, exponent = mean.args[0].args
    return Term("trusted", times(exponent, Term("log", base)), *mean.args[1:], data=typed)


def _hint(family: Family, mean: Expr) -> Expr | None:
    """The mean, where it has to choose between mirror images."""
    try:
        family.classify()
    except SymnefError:
        return mean
    return None


def _bare(mean: Term) -> Term:
    return mean.args[0] if mean.op == "inside" else mean


def _fresh(stem: str, *terms: Term) -> str:
    return fresh_name(stem, {node.data for term in terms for node in term.walk()})


def _expected(body: Term, law: Member, reader: Integrand) -> Term:
    if law.kind != "binomial":
        return _by_pieces(body, law, reader)
    # A tilt by a negative base may divide by 0, so a sum that can be written out comes first.
    m = reader.settled(law.shape)
    is_short = m.op == "number" and m.number <= _FEW_TRIALS
    has_index = not {*reader.wholes}.isdisjoint(body.free)
    if not is_short or (has_index and not _has_negative_base(body, reader)):
        with suppress(NoClosedForm):
            return _by_pieces(body, law, reader)
    if m.op == "number" and m.number > MAX_ATOMS:
        raise NoClosedForm
    reader.margins.clear()
    j = name(_fresh("j", body, law.mean, law.shape))
    addend = times(law.mass(j), substituted(body, {reader.y: j}))
    return Term("sum", addend, ZERO, law.shape, data=j.label)


def _has_negative_base(body: Term, reader: Integrand) -> bool:
    powers = (x for x in body.walk() if x.op == "pow" and reader.y in x.args[1].free)
    return any((b := reader.settled(x.args[0])).op == "number" and b.number < 0 for x in powers)


def _by_pieces(body: Term, law: Member, reader: Integrand, is_addend: bool = False) -> Term:
    parts = factors(body)
    for place, part in enumerate(parts):
        if part.op == "sum" and not reader.is_polynomial(part):
            return _of_sum(part, times(*parts[:place], *parts[place + 1 :]), law, reader)
    pieces = reader.collected(reader.pieces(body))
    poles = [x for x in pieces if has_pole(x, law, reader)]
    if len(poles) + is_addend > 1 or any(x.wave and x.wave[0] == "sin" for x in poles):
        raise NoClosedForm  # a pole may cancel, as in (1 - exp(-y))/y and sin(y)/y
    return plus(*(mean_of(x, law, reader) for x in pieces))


def _of_sum(total: Term, rest: Term, law: Member, reader: Integrand) -> Term:
    """E[rest total], term by term. Each has its own range."""
    (addend, *ends), j = total.args, total.label
    if j in (*reader.values, reader.y, *rest.free, *law.mean.free, *law.shape.free):
        j = _fresh("j", total, rest, law.mean, law.shape)
    if any(reader.y in end.free for end in ends):
        raise NoClosedForm
    own = replace(reader, wholes={*reader.wholes, j}, margins=[])
    body = times(rest, substituted(addend, {total.label: name(j)}))
    value = _by_pieces(body, law, own, is_addend=True)
    each = Term("trusted", value, *own.margins, data=f"E[{show(body)}]") if own.margins else value
    return Term("sum", each, *ends, data=j)


def _number(term: Term) -> Term:
    """An expectation with no symbols, as a constant of which Arb gives the digits."""
    if not term.free:
        algebra, found = evaluated(term)
        value = algebra.express(found)
        if value.has(CertifiedMean) or value == 0:
            return Lowering().parameter(value)
    raise NoClosedForm
