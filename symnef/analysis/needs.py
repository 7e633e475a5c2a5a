"""The signs that parts of a term must have for it to be defined."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from symnef.analysis.product_signs import in_range, may_be_negative, opened
from symnef.analysis.sites import Site, at
from symnef.definitions.registry import DEFINITIONS
from symnef.exact.constraints import WHOLE
from symnef.exact.sign_sets import ANY, NONNEGATIVE, NONZERO, POSITIVE, Signs
from symnef.runtime.errors import SymnefError
from symnef.terms.problems import Rule
from symnef.terms.tree import COUNTERS, Term, factors, linear, name


class LateNeed(NamedTuple):
    """A term, and the signs that it may have at its site.

    A "margin" is one of convergence. An "observed" divisor has the variable of an `E`.
    """

    term: Term
    allowed: Signs
    site: Site
    kind: Literal["plain", "margin", "observed"] = "plain"


def needed_signs(node: Term, site: Site) -> list[tuple[Term, Signs]]:
    """The margins, the radicand or the logarithm's argument of one operation, with their signs."""
    if node.op in ("trusted", "finite", "inside"):
        return [(x, node.signs if node.op == "inside" else POSITIVE) for x in node.args[1:]]
    if node.op == "log" or (node.op == "pow" and not site.is_whole(node.args[1])):
        return [(node.args[0], POSITIVE if node.op == "log" else NONNEGATIVE)]
    return []


def late_needs(term: Term, site: Site, may_start_late: bool = False) -> Iterator[LateNeed]:
    """The needs that the first indices may not show. But for a margin, each has a real symbol.

    They move with an index, or stand in a part that `may_start_late`, as a sum's body does.
    """
    reals, indices = {*site.problem.reals}, {*site.problem.indices}
    for need, is_late in _own_needs(term, site):
        is_late = is_late or may_start_late or not indices.isdisjoint(need.term.free)
        if is_late and (need.kind == "margin" or not reals.isdisjoint(need.term.free)):
            yield need
    rest = term.args[1:]
    if term.op in COUNTERS:
        if inside := in_range(term, site):
            yield from late_needs(*inside, True)
    elif term.op == "when":
        rest, gap = term.args[:1], term.args[0]
        is_late = may_start_late or not indices.isdisjoint(gap.free)
        for case, signs in zip(term.args[1:], (term.signs, ANY - term.signs), strict=True):
            yield from late_needs(case, site.with_rules(Rule(gap, signs)), is_late)
    elif term.op in ("E", "integrate"):
        yield from _of_integrand(term, site, may_start_late)
    elif term.op in ("coeff", "let"):
        yield from _at_point(term, site, may_start_late)
    else:
        rest = term.args
    for part in rest:
        yield from late_needs(part, site, may_start_late)


def _own_needs(term: Term, site: Site) -> Iterator[tuple[LateNeed, bool]]:
    """Each need of the operation itself, and whether it comes and goes with an exponent."""
    signs, is_late = needed_signs(term, site), False
    has_real = not {*site.problem.reals}.isdisjoint(term.free)
    if term.op == "pow" and not {*site.problem.reals}.isdisjoint(term.args[0].free):
        base, exponent = term.args
        is_counted = {*site.problem.indices, *site.problem.wholes}.issuperset(exponent.free)
        is_late = bool(exponent.free) and is_counted
        is_steady = {*site.problem.indices}.isdisjoint(base.free)
        if _seems_whole(exponent, site) if is_counted else is_steady:
            signs = []
        if is_counted and may_be_negative(exponent, site):
            signs += [(x, NONZERO) for x in _bases(base)]
    elif has_real and term.op in DEFINITIONS:
        divisors = DEFINITIONS[term.op].divisors(name(site.unused("j")), *term.args)
        for x in (x for x in divisors if x.op != "prod" or _is_counted(x, site)):
            is_power = x.op == "prod" and x.label not in x.args[0].free
            signs.append((x.args[0] if is_power else x, NONZERO))
    for part, allowed in signs:
        yield LateNeed(part, allowed, site, "margin" if term.op == "trusted" else "plain"), is_late


def _is_counted(product: Term, site: Site) -> bool:
    return {*site.problem.indices, *site.problem.wholes}.issuperset(product.args[2].free)


def _seems_whole(exponent: Term, site: Site) -> bool:
    """As k/2 is for an even k. What is not linear, such as floor(k/2), is taken for whole."""
    wholes = (x for x, allowed in site.problem.rules if allowed == WHOLE)
    is_shifted = any(site.is_whole(exponent + x * side) for x in wholes for side in (1, -1))
    return is_shifted or (bool(exponent.free) and linear(exponent) is None)


def _bases(term: Term) -> Iterator[Term]:
    """The factors, each without its exponent. One that is itself a divisor is never 0."""
    for factor in factors(term):
        if factor.op != "pow":
            yield factor
        elif (n := factor.args[1]).op != "number" or n.number > 0:
            yield from _bases(factor.args[0])


def _of_integrand(term: Term, site: Site, may_start_late: bool) -> Iterator[LateNeed]:
    """Of the needs in the bound variable, only a divisor's at an atom of the law counts."""
    body, y = opened(term, site)
    for need in late_needs(body, site.with_real(y), may_start_late):
        if y not in need.term.free:
            yield need
        elif term.op == "E" and need.allowed == NONZERO and (signs := site.atom_signs(term)):
            yield need._replace(site=need.site.with_rules(Rule(name(y), signs)), kind="observed")


def _at_point(term: Term, site: Site, may_start_late: bool) -> Iterator[LateNeed]:
    """A `let` needs its body at its value, and a `coeff` what its body needs at 0."""
    body, x = opened(term, site)
    point = term.args[1] if term.op == "let" else 0
    is_late = may_start_late or (term.op == "let" and bool(term.args[1].free))
    for need in late_needs(body, site.with_real(x), is_late):
        if x not in need.term.free:
            yield need
            continue
        with suppress(SymnefError):
            there = need._replace(term=at(need.term, x, point))
            if term.op == "let" or need.site.expressed(there.term) != 0:  # or a later term leads
                yield there
