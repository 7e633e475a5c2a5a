"""A sympy relation as a statement."""

from sympy import And, Eq, Ge, Gt, Implies, Le, Lt, Ne, S
from sympy.core.relational import Relational

from symnef.language.statements import Comparison, Statement
from symnef.runtime.errors import SymnefError

_SIGNS: dict[type, str] = {Eq: "==", Ne: "!=", Lt: "<", Le: "<=", Gt: ">", Ge: ">="}
_USAGE = "text such as 'E[y] = mu', or a sympy Eq or inequality"


def from_sympy(given: object) -> Statement:
    """A relation, or an `Implies` of conditions and a relation."""
    if isinstance(given, bool):
        raise SymnefError(f"Python has already turned the statement into {given}; pass {_USAGE}")
    claim, conditions = given, ()
    if isinstance(given, Implies):
        claim, conditions = given.args[1], And.make_args(given.args[0])
    parts = [claim, *(c for c in conditions if c is not S.true)]
    relations = [part for part in parts if isinstance(part, Relational)]
    if len(relations) < len(parts) or isinstance(claim, Ne):
        raise SymnefError(f"a statement is {_USAGE}, but got {given!r}")
    first, *rest = (Comparison(r.lhs, _SIGNS[type(r)], r.rhs) for r in relations)
    return Statement(first, tuple(rest))
