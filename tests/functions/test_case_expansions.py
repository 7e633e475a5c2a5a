"""Which case holds near a point, and the limits and orders that follow, against plain numbers."""

import mpmath
import pytest
import sympy
from sympy import Eq, Limit, O, PoleError, S, exp, limit, log, oo, sin, symbols

from symnef.functions.cases import Piecewise

a, k, mu, x = symbols("a k mu x")

BY_K = Piecewise((mu, Eq(k, 1)), (2, Eq(k, 2)), (0, True))

# Each is written once, and is worked out by sympy or by mpmath.
GAPS = [
    lambda m, x: x**3 - x**2,
    lambda m, x: (x + 2) / (x - 1),
    lambda m, x: (x**2 - 5) / (3 - x),
    lambda m, x: m.atan(x) - x,
    lambda m, x: m.exp(x / (1 + x**2)) - 1,
]


@pytest.mark.parametrize("gap", GAPS)
@pytest.mark.parametrize(
    ("point", "side", "near"), [(0, "+", 1e-5), (0, "-", -1e-5), (oo, "-", 1e5), (-oo, "+", -1e5)]
)
def test_the_case_near_a_point_is_that_of_a_number_there(gap, point, side, near):
    with mpmath.workdps(60):
        wanted = 1 if gap(mpmath, mpmath.mpf(near)) > 0 else 2
    assert limit(Piecewise((1, gap(sympy, x) > 0), (2, True)), x, point, side) == wanted


def test_a_polynomial_with_symbols_decides_only_if_it_cannot_vanish():
    assert limit(Piecewise((1, Eq(a + x, 0)), (2, True)), x, 0) == 2
    # Each of these is 1 for some a, and 2 for another.
    for holds in (
        Eq(a * x, 0),
        sin(a * x) > 0,
        sin(x) * a + sin(x) ** 2 > 0,
        sin(x) * (a + x) / (a - x) > 0,
    ):
        assert isinstance(limit(Piecewise((1, holds), (2, True)), x, 0), Limit)
    # It is 1, but the value of the step at 0 says otherwise.
    step = Piecewise((1, sympy.Heaviside(sin(x)) > S(3) / 4), (2, True))
    assert isinstance(limit(step, x, 0), Limit)


def test_a_denominator_and_a_numerator_may_decide_where_the_quotient_does_not():
    positive = symbols("positive", positive=True)
    assert limit(Piecewise((1, positive * x > 1), (2, True)), x, oo) == 1


def test_a_leading_term_has_a_side():
    formula = Piecewise((x, x > 0), (x**2, True))
    assert [formula.as_leading_term(x, cdir=side) for side in (1, -1)] == [x, x**2]


def test_cases_are_found_in_a_minimum_and_in_the_parameters_of_hyper():
    least = limit(sympy.Min(BY_K, 1) + x, x, 0).subs(mu, -5)
    assert [least.subs(k, degree) for degree in (1, 2, 3)] == [-5, 1, 0]
    expanded = sympy.hyper((BY_K,), (4,), x).series(x, 0, 2).removeO().subs(mu, 3)
    assert [expanded.subs(k, degree) for degree in (1, 2, 3)] == [1 + 3 * x / 4, 1 + x / 2, 1]


def test_shared_conditions_split_once_in_a_denominator():
    total = sum(Piecewise((j, Eq(k, 1)), (-j, Eq(k, 2)), (a, True)) * x**j for j in range(1, 71))
    found = limit(1 / total, x, 1)
    assert [1 / found.subs(k, degree) for degree in (1, 2, 3)] == [2485, -2485, 70 * a]


def test_a_coefficient_that_is_0_has_a_limit_where_the_others_have_none():
    assert limit(BY_K * sin(1 / x), x, 0).subs(k, 3) == 0
    assert limit(BY_K * sin(1 / x) - 2 * sin(1 / x), x, 0).subs(k, 2) == 0
    assert limit(BY_K * sympy.Function("g")(1 / x), x, 0).subs(k, 3) == 0


def test_an_order_covers_both_sides_and_every_case():
    assert O(Piecewise((x, x > 0), (x**2, True)), x) == O(x)
    assert O(BY_K, x) == O(1, x)
    assert (BY_K + O(x)).subs(k, 2) == 2 + O(x)
    for value, holds in ((1, x > 1), (symbols("nil", zero=True), x > 0)):
        zero = O(Piecewise((value, holds), (0, True)), x)
        assert isinstance(zero, O)
        assert zero.expr == 0


@pytest.mark.parametrize(
    "formula",
    [
        x * (BY_K * log(x) + 1),  # mu = 0 would hide the logarithm of k = 2
        exp(x + Piecewise((1 / mu, Eq(k, 1)), (0, True))),
        Piecewise((sympy.Function("g")(x), Eq(k, 1)), (sympy.Function("h")(x), True)),
    ],
)
def test_an_order_that_no_one_formula_gives_is_refused(formula):
    with pytest.raises(PoleError, match="depends on its case"):
        O(formula, x)


def test_a_term_that_sympy_cannot_order_stays():
    term = BY_K * sympy.Abs(x**2)
    assert (term + O(1 / x, (x, -oo))).removeO() == term
