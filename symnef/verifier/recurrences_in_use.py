"""The kernel has its own p_k and tau_k. These assertions say that users get the same ones."""

from functools import cache, partial

from sympy import Add, Symbol

from symnef.exact.series import weights
from symnef.families.family import MEAN, Family
from symnef.families.frames import Kind
from symnef.verifier.stating import Assertion, Forms

k, y = Symbol("k"), Symbol("y")


@cache
def _next_row(kind: Kind, family: Family) -> Forms:
    frame = family.frame(MEAN, k, y)
    field, row = frame.field, getattr(family, kind)
    factors = weights(*frame.equation(kind, field.convert(y)), field.convert(k))
    terms = (field.express(field.zero + c) * row(k - j, y, MEAN) for j, c in enumerate(factors))
    return {"form": Add(*terms)}


def _in_use(kind: Kind) -> Assertion:
    where = f"form is the recurrence that computes {kind}_(k+1)"
    return Assertion(f"{kind}(k + 1, y) = form", where, partial(_next_row, kind))


P_IN_USE, TAU_IN_USE = _in_use("p"), _in_use("tau")
