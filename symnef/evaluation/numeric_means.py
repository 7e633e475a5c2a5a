"""An expectation with no closed form and no symbols, as a number of which Arb gives the digits."""

from collections.abc import Sequence
from typing import cast

from sympy import Expr, Interval, S

from symnef.definitions.algebra import Algebra, Need, Unsupported, Value
from symnef.definitions.nodes import CertifiedMean
from symnef.exact.constraints import Constraint
from symnef.exact.meter import SYMPY_STEP
from symnef.exact.sign_regions import Region
from symnef.exact.sign_sets import NONNEGATIVE, NONZERO, POSITIVE
from symnef.families.expectation_nodes import expectation
from symnef.families.general import Morris
from symnef.runtime.errors import SymnefError

_INTEGRAL_STEP, _FIRST_BITS = 500 * SYMPY_STEP, 8


def as_expectations(value: Expr) -> Expr:
    """The value with the sympy objects that users know."""
    known = {x: expectation(*x.args, evaluate=False) for x in value.atoms(CertifiedMean)}
    return cast(Expr, value.xreplace(known))


def certified_mean(
    algebra: Algebra,
    body: Value,
    symbol: str,
    law: Sequence[Value],
    needs: Sequence[Need],
    text: str,
) -> Value:
    """The expectation `text` of a body with these needs. `law` is the mean, and then V."""
    y, integrand = algebra.symbols[symbol], algebra.express(body)
    unknown = f"{text} is not the expectation of a polynomial, and no closed form of it is known"
    if len(law) > 4:
        raise Unsupported(f"{unknown} for a V of degree above 2")
    if integrand.free_symbols - {y} or not all(map(algebra.is_number, law)):
        raise Unsupported(f"{unknown}; its digits need a number for each symbol")
    mean, *V = map(algebra.express, law)
    try:
        base, a, b = Morris(*(*V, S.Zero, S.Zero)[:3]).classify(mean)
    except SymnefError:
        raise Unsupported(unknown) from None
    has_density = isinstance(base.support, Interval)
    support = [Constraint((y - b) / a, POSITIVE if has_density else NONNEGATIVE)]
    region = Region(support * (base.support != S.Reals), algebra.meter)
    for value, allowed, _ in needs:
        is_negligible = has_density and allowed == NONZERO and _is_analytic(algebra, value)
        if not is_negligible and not region.signs(algebra.express(value)) <= allowed:
            raise Unsupported(f"{text} may be undefined at a value that {symbol} takes")
    algebra.meter.charge(_INTEGRAL_STEP)
    node = CertifiedMean(base.affine(a, b), integrand, y, mean, evaluate=False)
    if (digits := node._eval_evalf(_FIRST_BITS)) is None or not digits.is_real:
        raise Unsupported(f"{unknown}; it may be infinite, or 0")
    return algebra.absorb(S.Zero if digits is S.Zero else node)


def _is_analytic(algebra: Algebra, divisor: Value) -> bool:
    """Then its zeros have no probability under a density."""
    return algebra.express(divisor).is_rational_function() is True
