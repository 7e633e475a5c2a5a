"""Divisors and radicands with a real symbol that the first indices may not show.

They move with an index, or stand in a sum that starts empty. The base of a power is a divisor too,
if its whole exponent may turn negative.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from sympy import Expr

from symnef.analysis.needs import needed_signs
from symnef.analysis.sites import Site, at
from symnef.definitions.algebra import brief
from symnef.definitions.registry import DEFINITIONS
from symnef.exact.operands import symbols_of
from symnef.exact.rewriting import factorised_anywhere
from symnef.exact.sign_sets import ANY, NONNEGATIVE, NONZERO, POSITIVE, SPELLED, Signs
from symnef.runtime.errors import SymnefError
from symnef.terms.building import folded
from symnef.terms.printing import show
from symnef.terms.problems import Problem, Rule
from symnef.terms.tree import COUNTERS, Term, factors, linear, name, number

_MAX_NAMED = 6


class _Need(NamedTuple):
    """A term, and the signs that it may have. A margin counts even if it has no real symbol."""

    term: Term
    allowed: Signs
    site: Site
    is_margin: bool = False


def only_where(needs: Sequence[str], start: str = "the sides were worked out") -> str:
    """A note that names the first few of some needs, if there are any."""
    return f"{start} only where {', '.join(needs[:_MAX_NAMED])}" if needs else ""


def later_divisors(problem: Problem) -> list[str]:
    """In words, what each of these needs, unless the conditions give it."""
    needs = _doubtful(problem)
    texts = (f"{x} {SPELLED[need.allowed]} 0" for need in needs for x in _named(need))
    return list(dict.fromkeys(texts))


def moving_divisors(problem: Problem) -> list[Expr]:
    """The factors of such divisors that may be 0, with each index as a symbol."""
    found = []
    for need in _doubtful(problem):
        with suppress(SymnefError):  # such as a(k), whose factors show at the first indices
            found += _factors(need.site.expressed(need.term)) if need.allowed == NONZERO else []
    return found


def _factors(divisor: Expr) -> list[Expr]:
    return [part for part, n in factorised_anywhere(divisor)[1] if n > 0]


def _named(need: _Need) -> list[str]:
    """Of a divisor, each factor that has a real symbol; otherwise the whole."""
    try:
        whole = need.site.expressed(need.term)
    except SymnefError:
        return [show(need.term)]
    if need.allowed != NONZERO:
        return [brief(whole)]
    reals = {*need.site.problem.reals}
    parts = [x for x in _factors(whole) if reals & {s.name for s in symbols_of(x)}]
    return [brief(whole)] if whole.is_Add and len(parts) == 1 else [*map(brief, parts)]


def _doubtful(problem: Problem) -> list[_Need]:
    try:
        rules = tuple(Rule(problem.settled(x), allowed) for x, allowed in problem.rules)
        sides = [*map(problem.settled, (problem.left, problem.right))]
        site = Site(replace(problem, rules=rules))
    except SymnefError:  # a value has the variable of an `E`, or is that of a model's symbol
        sides = [problem.left, problem.right]
        site = Site(replace(problem, reals=(*problem.reals, *problem.values)))
    site = site.with_rules(*_of_wholes(site))
    needs = (need for side in sides for need in _needs(side, site, False))
    return [need for need in needs if not _is_kept(need)]


def _needs(term: Term, site: Site, may_start_late: bool) -> Iterator[_Need]:
    """Those in a term. If it `may_start_late`, it need not be worked out at the first indices."""
    reals, indices = {*site.problem.reals}, {*site.problem.indices}
    for need, is_late in _own_needs(term, site):
        is_late = is_late or may_start_late or not indices.isdisjoint(need.term.free)
        if is_late and (need.is_margin or not reals.isdisjoint(need.term.free)):
            yield need
    if not term.args:
        return
    first, *rest = term.args
    if term.op in COUNTERS:
        if inside := _in_range(term, site):
            yield from _needs(*inside, True)
    elif term.op == "when":
        rest = [first]
        for case, signs in zip(term.args[1:], (term.signs, ANY - term.signs), strict=True):
            is_late = may_start_late or not indices.isdisjoint(first.free)
            yield from _needs(case, site.with_rules(Rule(first, signs)), is_late)
    elif term.op in ("E", "integrate", "coeff", "let"):
        yield from _under_binder(term, site, may_start_late)
    else:
        product = None if reals.isdisjoint(term.free) else _as_product(term, site)
        rest = [*term.args, *([product] if product else [])]
    for part in rest:
        yield from _needs(part, site, may_start_late)


def _own_needs(term: Term, site: Site) -> Iterator[tuple[_Need, bool]]:
    """Each need of the operation itself, and whether it comes and goes with an exponent."""
    signs, is_late = needed_signs(term, site), False
    if term.op == "tan":
        signs = [(Term("cos", *term.args), NONZERO)]
    elif term.op == "pow" and not {*site.problem.reals}.isdisjoint(term.args[0].free):
        base, exponent = term.args
        is_counted = {*site.problem.indices, *site.problem.wholes}.issuperset(exponent.free)
        is_late = bool(exponent.free) and is_counted
        # An exponent such as floor(k/2) is taken for whole, and so is z beside a steady base.
        is_steady = {*site.problem.indices}.isdisjoint(base.free)
        if (is_late and linear(exponent) is None) or (not is_counted and is_steady):
            signs = []
        if is_counted and _may_be_negative(exponent, site):
            signs += [(x, NONZERO) for x in _bases(base)]
    for part, allowed in signs:
        yield _Need(part, allowed, site, term.op == "trusted"), is_late


def _bases(term: Term) -> Iterator[Term]:
    """The factors, each without its exponent. One that is itself a divisor is never 0."""
    for factor in factors(term):
        if factor.op != "pow":
            yield factor
        elif (n := factor.args[1]).op != "number" or n.number > 0:
            yield from _bases(factor.args[0])


def _under_binder(term: Term, site: Site, may_start_late: bool) -> Iterator[_Need]:
    """A `let` needs its body at its value, and a series what its first terms need."""
    body, x = _opened(term, site)
    if term.op in ("E", "integrate"):
        needs = _needs(body, site.with_real(x), may_start_late)
        yield from (need for need in needs if term.op == "E" or x not in need.term.free)
        return
    point = term.args[1] if term.op == "let" else 0
    is_late = may_start_late or (term.op == "let" and bool(term.args[1].free))
    for need in _needs(body, site.with_real(x), is_late):
        if x not in need.term.free:
            yield need
            continue
        with suppress(SymnefError):
            there = need._replace(term=at(need.term, x, point))
            if term.op == "let" or need.site.expressed(there.term) != 0:  # or a later term leads
                yield there


def _opened(binder: Term, site: Site) -> tuple[Term, str]:
    """Its body and its variable, which is renamed if it hides a name and is not a model's."""
    with suppress(SymnefError):
        return at(binder.args[0], binder.label, name(x := site.unused(binder.label))), x
    return binder.args[0], binder.label


def _in_range(term: Term, site: Site) -> tuple[Term, Site] | None:
    """The body of a sum, a product or a sequence, and its site, unless its range is empty."""
    (_, low, *last), (body, j) = term.args, _opened(term, site)
    if term.op == "sequence":
        low, last = number(len(low.args) - 1), [last[0] - 1]
    if last and _signs(low - last[0], site) == POSITIVE:
        return None
    return body, site.with_index(j, name(j) - low, *(x - name(j) for x in last))


def _as_product(term: Term, site: Site) -> Term | None:
    definition = DEFINITIONS.get(term.op)
    if not definition or not definition.as_product:
        return None
    return definition.as_product(name(site.unused("j")), *term.args)


def _is_kept(need: _Need) -> bool:
    """Whether the signs are shown of the term, or else of all that it is a product or sum of."""
    term, allowed, site, _ = need
    if _signs(term, site) <= allowed:
        return True
    if allowed == NONZERO and {*site.problem.reals}.isdisjoint(term.free):
        return True  # where it is 0, the index is named
    if term.op == "prod" or (term.op == "sum" and allowed == NONNEGATIVE):
        inside = _in_range(term, site)
        return not inside or _is_kept(_Need(inside[0], allowed, inside[1]))
    if term.op == "mul" or (term.op == "add" and allowed != NONZERO):
        parts = term.args
    elif term.op in ("pow", "inside"):
        parts = term.args[:1]
    else:
        parts = (product,) if (product := _as_product(term, site)) else ()
    is_closed = allowed in (NONZERO, POSITIVE, NONNEGATIVE)
    return is_closed and bool(parts) and all(_is_kept(need._replace(term=x)) for x in parts)


def _may_be_negative(exponent: Term, site: Site) -> bool:
    if not exponent.free:
        return not site.signs(exponent) <= NONNEGATIVE
    return not _signs(exponent, site) <= NONNEGATIVE and _signs(exponent + 1, site) != POSITIVE


def _signs(term: Term, site: Site) -> Signs:
    known = Term("list", term, *(rule.term for rule in site.problem.rules))
    return site.with_rules(*_of_corners(known)).signs(term)


def _of_wholes(site: Site) -> Iterator[Rule]:
    """What is left of the indices' ranges when they are read as reals."""
    naturals = [*map(name, site.problem.naturals)]
    for x, allowed in site.problem.rules:
        if allowed == POSITIVE and site.is_whole(x):
            yield Rule(x - 1, NONNEGATIVE)
        elif allowed == NONZERO:
            yield from (Rule(k - 1, NONNEGATIVE) for k in naturals if k in map(folded, (x, x * -1)))


def _of_corners(term: Term) -> Iterator[Rule]:
    """Linear bounds on each floor, minimum and maximum in the term."""
    for node in (x for x in term.walk() if {*x.free} <= {*term.free}):
        if node.op in ("floor", "min", "max"):
            yield from (
                Rule(node - x if node.op == "max" else x - node, NONNEGATIVE) for x in node.args
            )
        if node.op == "floor":
            yield Rule(node + 1 - node.args[0], POSITIVE)
