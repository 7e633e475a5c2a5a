"""The assumptions that hold on the whole of a family's support."""

from sympy import Dummy, Expr, Interval, S, Symbol

from symnef.families.natural_family import NaturalFamily
from symnef.runtime.errors import SymnefError

_REAL = Dummy(real=True).assumptions0.items()


def generic_point(family: NaturalFamily) -> Expr:
    """A symbol for any value of a family of Table 1, at any mean or at an end of the domain."""
    if family.support == S.Reals:
        return Dummy("x", real=True)
    if isinstance(family.support, Interval):
        return Dummy("x", nonnegative=True)
    return Dummy("x", integer=True, nonnegative=True)


def require_covering(family: NaturalFamily, y: Symbol, mu: Expr) -> None:
    """Refuse a symbol whose assumptions may fail on the support: sympy has already used them."""
    facts = dict(y.assumptions0.items() - _REAL)
    if not facts:
        return
    at_end = family.variance(mu) == 0
    try:
        base, a, b = family.classify(Dummy() if at_end else mu)
    except SymnefError:
        values, verb = [Dummy(real=True)], "may exclude"
    else:
        has_zero = not (isinstance(base.support, Interval) and base.support.inf == 0)
        x = generic_point(base) if has_zero else Dummy(positive=True)
        values, verb = [a * x + b], "may exclude" if (a + b).free_symbols else "exclude"
    values += [mu] if at_end else []
    if any(getattr(x, f"is_{fact}") is not holds for x in values for fact, holds in facts.items()):
        raise SymnefError(
            f"the assumptions on {y} {verb} part of the support of {family}; "
            f"write the expression in Symbol({y.name!r}, real=True)"
        )
