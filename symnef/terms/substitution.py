"""Putting terms in for names, so that no binder takes a name of theirs for its own."""

from collections.abc import Container, Mapping
from itertools import count

from symnef.runtime.errors import SymnefError
from symnef.terms.tree import BINDERS, NORMS, Term, is_observation, name


def fresh_name(stem: str, taken: Container[object]) -> str:
    """A name that cannot be typed, and is not taken."""
    return next(new for n in count(1) if (new := f"{stem}'{n}") not in taken)


def with_values_in(term: Term, values: Mapping[str, Term]) -> Term:
    """The term without the names that are set. Each value may use those before it."""
    for key, value in reversed([*values.items()]):
        term = substituted(term, {key: value})
    return term


def substituted(term: Term, values: Mapping[str, Term]) -> Term:
    """The term with each value in place of its name, all at once."""
    values = {key: x for key, x in values.items() if key in term.free and x != name(key)}
    if not values:
        return term
    if term.op == "name":
        return values[term.label]
    if term.op in NORMS and (own := [x.label for x in term.args[1:] if x.label in values]):
        raise SymnefError(f"{own[0]} is a symbol of the model; rename it in the definition")
    if term.op not in BINDERS:
        return Term(term.op, *(substituted(part, values) for part in term.args), data=term.data)
    (body, *rest), bound = term.args, term.label
    rest = [substituted(part, values) for part in rest]
    inner = {key: x for key, x in values.items() if key != bound and key in body.free}
    incoming = {key for x in inner.values() for key in x.free}
    if term.op == "E" and (seen := sorted(x for x in incoming if x == bound or is_observation(x))):
        raise SymnefError(
            f"an argument has {seen[0]}, and is put under an E in the definition, which has two "
            "readings; write the expectation out"
        )
    if bound not in incoming and (term.op != "diff" or bound not in values):
        return Term(term.op, substituted(body, inner), *rest, data=bound)
    taken = {*incoming, *body.free, *(key for part in rest for key in part.free)}
    fresh = fresh_name(bound, taken)
    found = Term(term.op, substituted(body, {**inner, bound: name(fresh)}), *rest, data=fresh)
    if term.op != "diff":
        return found
    # A derivative is taken first, and the point is put in afterwards.
    return Term("let", found, values.get(bound, name(bound)), data=fresh)
