"""Signs of terms with indices in them, where a product or a sum of any length may stand."""

from collections.abc import Iterator
from contextlib import suppress

from symnef.analysis.sites import Site, at
from symnef.definitions.registry import DEFINITIONS
from symnef.exact.sign_sets import NONNEGATIVE, NONZERO, POSITIVE, Signs
from symnef.runtime.errors import SymnefError
from symnef.terms.building import folded
from symnef.terms.problems import Rule
from symnef.terms.tree import Term, name, number


def is_kept(term: Term, allowed: Signs, site: Site) -> bool:
    """Whether the signs are shown of the term, or else of all that it is a product or sum of.

    A divisor with no real symbol passes: where it is 0, the index is undefined, and is named.
    """
    if allowed == NONZERO and {*site.problem.reals}.isdisjoint(term.free):
        return True
    if _signs(term, site) <= allowed:
        return True
    if term.op == "prod" or (term.op == "sum" and allowed == NONNEGATIVE):
        inside = in_range(term, site)
        return not inside or is_kept(inside[0], allowed, inside[1])
    if allowed not in (NONZERO, POSITIVE, NONNEGATIVE):
        return False
    if term.op == "add":
        is_above = allowed == NONNEGATIVE or any(is_kept(x, POSITIVE, site) for x in term.args)
        return is_above and all(is_kept(x, NONNEGATIVE, site) for x in term.args)
    if term.op == "mul":
        parts = term.args
    elif term.op == "pow" and (n := term.args[1]).op == "number" and (n.number / 2).q == 1:
        return allowed == NONNEGATIVE or is_kept(term.args[0], allowed, site)
    elif term.op in ("pow", "inside"):
        parts = term.args[:1]
    elif term.op in DEFINITIONS and (as_product := DEFINITIONS[term.op].as_product):
        parts = (as_product(name(site.unused("j")), *term.args),)
    else:
        return False
    return all(is_kept(x, allowed, site) for x in parts)


def may_be_negative(whole: Term, site: Site) -> bool:
    """For a term whose values are whole, or else a number."""
    if _signs(whole, site) <= NONNEGATIVE:
        return False
    return not whole.free or _signs(whole + 1, site) != POSITIVE


def opened(binder: Term, site: Site) -> tuple[Term, str]:
    """Its body and its variable, which is renamed if it hides a name and is not a model's."""
    with suppress(SymnefError):
        return at(binder.args[0], binder.label, name(x := site.unused(binder.label))), x
    return binder.args[0], binder.label


def in_range(term: Term, site: Site) -> tuple[Term, Site] | None:
    """The body of a sum, a product or a sequence, and its site, unless its range is empty."""
    (_, low, *last), (body, j) = term.args, opened(term, site)
    if term.op == "sequence":
        low, last = number(len(low.args) - 1), [last[0] - 1]
    if last and _signs(low - last[0], site) == POSITIVE:
        return None
    return body, site.with_index(j, name(j) - low, *(x - name(j) for x in last))


def tightened(site: Site) -> Site:
    """With what k > 0 and k != 0 say of a whole number, which is otherwise read as a real."""
    naturals, gaps = [*map(name, site.problem.naturals)], list[Term]()
    for x, allowed in site.problem.rules:
        if allowed == POSITIVE and site.is_whole(x):
            gaps.append(x - 1)
        elif allowed == NONZERO:
            gaps += (k - 1 for k in naturals if k in map(folded, (x, x * -1)))
    return site.with_rules(*(Rule(x, NONNEGATIVE) for x in gaps))


def _signs(term: Term, site: Site) -> Signs:
    known = Term("list", term, *(rule.term for rule in site.problem.rules))
    return site.with_rules(*_of_corners(known)).signs(term)


def _of_corners(term: Term) -> Iterator[Rule]:
    """Linear bounds on each floor, minimum and maximum in the term."""
    for node in (x for x in term.walk() if {*x.free} <= {*term.free}):
        if node.op in ("floor", "min", "max"):
            yield from (
                Rule(node - x if node.op == "max" else x - node, NONNEGATIVE) for x in node.args
            )
        if node.op == "floor":
            yield Rule(node + 1 - node.args[0], POSITIVE)
