"""Whether a term is a polynomial in the real symbols, as far as its form shows."""

from collections.abc import Set as AbstractSet

from symnef.terms.tree import Term, is_whole, linear

_Names = AbstractSet[str]


def is_polynomial(term: Term, reals: _Names, naturals: _Names, units: _Names = frozenset()) -> bool:
    """In the `reals` and the reciprocals of the `units`, wherever it is defined.

    The `naturals` are whole and not negative.
    """
    if term.op == "inside":  # a mean other than a symbol may be outside its domain
        return term.args[0].op == "name" and term.args[0].label in reals
    if term.op == "name" or reals.isdisjoint(term.free):
        return True
    first, *rest = term.args
    is_counted, own = all(reals.isdisjoint(x.free) for x in rest), {term.label}
    match term.op:
        case "add" | "mul" | "list":
            parts = term.args
        case "pow" if _is_natural(rest[0], naturals):
            parts = [first]
        case "pow" if first.op == "name" and first.label in units:
            return is_whole(rest[0], naturals)
        case "diff" if is_counted:
            parts = [first]
        case "p" | "tau" | "a_hat" if reals.isdisjoint(first.free):
            parts = rest
        case "E" if is_polynomial(first, reals | own, naturals - own, units - own):
            parts = rest
        case "sum" | "prod" if is_counted:
            inner = naturals | own if _is_natural(rest[0], naturals) else naturals - own
            return is_polynomial(first, reals - own, inner, units - own)
        case _:
            return False
    return all(is_polynomial(x, reals, naturals, units) for x in parts)


def _is_natural(term: Term, naturals: _Names) -> bool:
    return is_whole(term, naturals) and min((linear(term) or {}).values()) >= 0
