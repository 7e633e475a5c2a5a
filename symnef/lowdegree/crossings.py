"""Solving snr = 1 for a symbol, among the values at which the model is valid for large n."""

from collections.abc import Sequence
from contextlib import suppress

from sympy import And, Expr, Integral, Max, Mul, Poly, Pow, Rational, S, Symbol, oo, roots
from sympy.logic.boolalg import Boolean

from symnef.exact.constraints import Constraint
from symnef.exact.sign_sets import ANY, NONNEGATIVE, POSITIVE
from symnef.exact.signs import is_positive, is_zero
from symnef.lowdegree import conditions
from symnef.lowdegree.asymptotics import Asymptotics
from symnef.lowdegree.finite import cases_of, finite_case
from symnef.models.spiked import radicands
from symnef.runtime.errors import UndecidedError

_SHORT_BITS = 500


def crossings(snr: Expr, symbol: Symbol, large: Asymptotics) -> dict[Expr, Boolean]:
    """Each solution that is found, with where it counts. Of a pair +x and -x, the positive."""
    solved = [
        (x, arm) for arm in _arms(finite_case(snr)) for x in _solve(arm, symbol, large.domain)
    ]
    domain = _large_domain(large) if solved else []
    cases = ((x, _admits(symbol, x, arm, snr, domain)) for x, arm in solved)
    found = {x: case for x, case in cases if case is not S.false}
    return {
        x: case
        for x, case in found.items()
        if not (x.could_extract_minus_sign() and found.get(-x) == case)
    }


def _large_domain(large: Asymptotics) -> list[Constraint]:
    """The model's domain once n is large, as far as that is known."""
    found = []
    for c in large.domain:
        if c.value.has(large.n):
            with suppress(UndecidedError):
                found += large.eventually([c] if c.allowed <= ANY else [])
        else:
            found.append(c)
    return list(dict.fromkeys(part for c in found for part in conditions.by_factors(c, found)))


def _admits(
    symbol: Symbol, value: Expr, arm: Expr, snr: Expr, domain: Sequence[Constraint]
) -> Boolean:
    """Where the value is real, keeps the domain, and has `arm` as its snr."""
    if not value.has(Integral) and value.is_extended_real is False:
        return S.false
    needs = [c for c in domain if c.value.has(symbol)]
    needs += [Constraint(1 - x, NONNEGATIVE) for x in _arms(finite_case(snr)) if x != arm]
    if snr.is_Piecewise:
        needs += [Constraint(x.gts - x.lts, POSITIVE) for x in And.make_args(cases_of(snr)[0][1])]
    needs = [Constraint(c.value.subs(symbol, value), c.allowed) for c in needs]
    if any(c.value.has(S.ComplexInfinity, S.NaN) for c in needs):
        return S.false
    others = [c for c in domain if not c.value.has(symbol)]
    return conditions.all_of([*needs, *radicands([value])], others)


def is_short(value: Expr) -> bool:
    """Whether sympy can take a root of it quickly: it first searches the number for factors."""
    number = value.as_coeff_Mul(rational=True)[0]
    return isinstance(number, Rational) and (number.p * number.q).bit_length() <= _SHORT_BITS


def _arms(snr: Expr) -> list[Expr]:
    """snr for each eigenvalue that may be the largest."""
    for largest in Mul.make_args(snr):
        if isinstance(largest, Max):
            arms = (snr.xreplace({largest: square}) for square in largest.args)
            return [arm for arm in arms if isinstance(arm, Expr)]
    return [snr]


def is_above(snr: Expr, domain: Sequence[Constraint]) -> bool:
    """Whether snr is known to be 1 or more."""
    return snr is oo or any(is_positive(1 - arm, domain) is False for arm in _arms(snr))


def _solve(snr: Expr, symbol: Symbol, domain: Sequence[Constraint]) -> list[Expr]:
    rest, power = snr.as_coeff_exponent(symbol)
    if power.is_Rational and power and not rest.has(symbol):
        if is_zero(rest, domain) is not False and not rest.has(Integral):
            return []
        return [Pow(1 / rest, 1 / power, evaluate=power**2 == 1 or is_short(rest))]
    if not snr.has(symbol) or not snr.is_rational_function(symbol):
        return []
    polynomial = Poly((snr - 1).as_numer_denom()[0], symbol)
    if polynomial.degree() > 2 or is_zero(polynomial.LC(), domain) is not False:
        return []
    return roots(polynomial, multiple=True)
