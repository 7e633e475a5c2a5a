from decimal import Decimal
from fractions import Fraction
from itertools import islice
from math import factorial

import pytest
import sympy
from flint import fmpq, fmpq_poly
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sympy import Float, I, Poly, Rational, S, cbrt, exp, pi, sqrt, symbols

from symnef import SymnefError
from symnef.exact.fields import Field, cancels
from symnef.exact.inputs import exact
from symnef.exact.series import expand, term
from symnef.exact.to_sympy import as_poly

a, b, y = symbols("a b y")
POINT = {a: Rational(7, 5), b: Rational(3, 11)}


def trees(leaves):
    def combine(children):
        pairs = st.tuples(children, children)
        return st.one_of(
            pairs.map(lambda p: p[0] + p[1]),
            pairs.map(lambda p: p[0] - p[1]),
            pairs.map(lambda p: p[0] * p[1]),
            pairs.map(lambda p: p[0] / p[1] if p[1] != 0 else p[0]),
            children.map(lambda x: x**2),
        )

    return st.recursive(st.sampled_from(leaves), combine, max_leaves=7)


RATIONAL = [a, b, S(2), Rational(-3, 7)]
WILD = [*RATIONAL, sqrt(2), sqrt(6), cbrt(4), pi, sqrt(a), sqrt(1 / b + a), exp(2 * a - 1), I]


@settings(max_examples=120)
@given(trees(WILD))
def test_a_round_trip_keeps_the_value(expression):
    wanted = expression.subs(POINT).evalf(30)
    assume(wanted.is_finite)
    field = Field([expression])
    value = field.convert(expression)
    for form in (field.express(value), field.factored(value)):
        assert abs((form.subs(POINT).evalf(30) - wanted).evalf()) < 1e-18 * (1 + abs(wanted))


@given(st.lists(trees(RATIONAL), min_size=1, max_size=3))
def test_polys_and_sums_are_those_that_sympy_builds(coefficients):
    assume(all(c.subs(POINT).is_finite for c in coefficients))
    field = Field(coefficients)
    scalars = [field.convert(c) for c in coefficients]
    built = as_poly(field.polynomial(scalars), field.generators, y)
    assert built == Poly([sympy.cancel(c) for c in reversed(coefficients)], y)
    if not sympy.denom(sympy.factor(coefficients[0])).has(sympy.Add):
        assert field.express(scalars[0]) == sympy.expand(sympy.cancel(coefficients[0]))


@pytest.mark.parametrize(
    "zero",
    [
        1 / (sqrt(2) + sqrt(3)) - sqrt(3) + sqrt(2),
        (1 + sqrt(2)) * (1 + sqrt(3)) - 1 - sqrt(2) - sqrt(3) - sqrt(6),
        (a + I) * (a - I) - a**2 - 1,
        (sqrt(a) + 1) ** 2 - a - 2 * sqrt(a) - 1,
        (exp(a) + 1) ** 2 - exp(2 * a) - 2 * exp(a) - 1,
        (sqrt(1 + sqrt(2)) + 1) * (sqrt(1 + sqrt(2)) - 1) - sqrt(2),
    ],
)
def test_true_identities_cancel_and_their_neighbours_do_not(zero):
    assert cancels(zero)
    assert not cancels(zero + Rational(1, 10**40))


@pytest.mark.parametrize("other", [sqrt(a**2) - a, sqrt(a) * sqrt(b) - sqrt(a * b)])
def test_no_branch_is_assumed(other):
    assert not cancels(other)


def test_a_hidden_zero_cannot_be_divided_by():
    with pytest.raises(ZeroDivisionError):
        cancels(1 / ((1 + sqrt(2)) ** 2 - 3 - 2 * sqrt(2)))


small = st.fractions(-3, 3, max_denominator=4).map(lambda q: fmpq(q.numerator, q.denominator))


@given(st.lists(small, min_size=1, max_size=3), st.lists(small, max_size=3), st.integers(0, 70))
def test_a_series_solves_its_equation(P, higher, k):
    Q = [fmpq(1), *higher]
    values = list(islice(expand(P, Q, fmpq(1)), k + 1))
    G = fmpq_poly([value / factorial(n) for n, value in enumerate(values)])
    assert not (fmpq_poly(Q) * G.derivative() - fmpq_poly(P) * G).truncate(k)
    assert term(P, Q, fmpq(1), k) == values[k]


@pytest.mark.parametrize(
    "tenth", [0.1, Float("0.1"), Float("0.1", 40), Decimal("0.1"), Fraction(1, 10)]
)
def test_a_decimal_is_the_rational_that_it_spells(tenth):
    assert exact(tenth) == Rational(1, 10)


@pytest.mark.parametrize("bad", ["1", None, [1], float("nan"), float("inf"), a > 0, S.Reals, True])
def test_what_is_no_value_is_refused(bad):
    with pytest.raises(SymnefError):
        exact(bad)
