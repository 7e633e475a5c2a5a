"""Which terms are polynomials in a name, whatever the indices are."""

from collections.abc import Iterator

from symnef.analysis.sites import Site
from symnef.terms.building import folded, times
from symnef.terms.tree import Term, factors, name, number

# For each function that is a polynomial in one argument: the place of that, and of the degree.
_PLACES = {
    **dict.fromkeys(("p", "tau", "hermite_e", "hermite", "legendre"), (1, 0)),
    **dict.fromkeys(("charlier", "meixner", "krawtchouk", "hahn"), (1, 0)),
    **dict.fromkeys(("laguerre", "meixner_pollaczek"), (2, 0)),
    **dict.fromkeys(("binomial", "rf", "ff"), (0, 1)),
    "jacobi": (3, 0),
}


def degree(term: Term, x: str, site: Site) -> Term | None:
    """A bound on the degree in x, which is not negative; None if it is not plainly a polynomial."""
    if x not in term.free or term == name(x):
        return number(int(x in term.free))
    moving = [place for place, part in enumerate(term.args) if x in part.free]
    if term.op in ("add", "mul"):
        parts = [bound for part in term.args if (bound := degree(part, x, site)) is not None]
        if len(parts) < len(term.args):
            return None
        if term.op == "add" and all(part.op == "number" for part in parts):
            return max(parts, key=lambda part: part.number)
        return folded(Term("add", *parts))
    if term.op == "diff" and moving == [0]:
        return degree(term.args[0], x, site)
    place, count = (0, 1) if term.op == "pow" else _PLACES.get(term.op, (None, 0))
    if moving != [place] or (inner := degree(term.args[moving[0]], x, site)) is None:
        return None
    if site.is_count(n := term.args[count]):
        return folded(inner * n)
    return None if term.op in ("pow", "rf", "ff") else inner * Term("abs", n)


def spread_factors(term: Term) -> Iterator[Term]:
    """The factors of a product, through whole powers and the check that a mean is one."""
    for factor in factors(term):
        base, *rest = factor.args or (factor,)
        is_whole_power = factor.op == "pow" and rest[0].op == "number" and rest[0].number.q == 1
        if factor.op == "at_mean":
            yield Term("at_mean", number(1), *rest)
            yield from spread_factors(base)
        elif factor.op == "as_density":
            yield from spread_factors(base)
        elif is_whole_power and base.op in ("mul", "at_mean"):
            yield from (part ** rest[0] for part in spread_factors(base))
        else:
            yield factor


def expectation(parts: list[Term], x: str, mean: Term, *V: Term | int) -> Term:
    """Of a product of polynomials in x, under the law with this mean and variance function."""
    law = (number(c) if isinstance(c, int) else c for c in V)
    return Term("E", times(*parts), mean, *law, data=x) if parts else number(1)
