"""Derivatives, limits and series of formulas by cases, against those of each plain case."""

import pickle
import subprocess
import sys

import pytest
import sympy
from sympy import Eq, Limit, PoleError, Rational, S, hyper, limit, log, oo, simplify, symbols

from symnef import Binomial, Gamma, Gaussian, Poisson, check, exact_value
from symnef.exact.fields import Field
from symnef.functions import f, krawtchouk, meixner
from symnef.functions.cases import Piecewise

a, b, k, mu, n, t, x, y = symbols("a b k mu n t x y")

BY_DEGREE = [
    lambda k: Poisson().squared_norm(k - 1, mu),
    lambda k: Poisson().expectation(Poisson().p(k - 1, y, mu) ** 2, y, mu),
    lambda k: Gaussian(1).cumulant(k, mu),
    lambda k: (1 + mu) * Gaussian(2).cumulant(k, mu) ** 2 + Poisson().squared_norm(k - 2, mu),
]


@pytest.mark.parametrize("formula", BY_DEGREE)
def test_a_limit_and_a_series_keep_every_case(formula):
    end, expanded = limit(formula(k), mu, 2), formula(k).series(mu, 2, 2).removeO()
    for degree in range(5):
        plain = formula(degree)
        value, slope = plain.subs(mu, 2), plain.diff(mu).subs(mu, 2)
        assert end.subs(k, degree) == value
        assert expanded.subs(k, degree).expand() == (value + slope * (mu - 2)).expand()


def test_a_rewritten_polynomial_keeps_its_cases():
    found = limit(meixner(k - 1, y, 2, mu).rewrite(hyper), mu, S.Half)
    assert [sympy.hyperexpand(found.subs({k: degree, y: 0})) for degree in (0, 3)] == [0, 1]
    found = simplify(krawtchouk(k, y, mu, 6).rewrite(hyper)).subs({k: 1, y: 1, mu: S.Half})
    assert sympy.hyperexpand(found) == Rational(2, 3)


@pytest.mark.parametrize(
    ("text", "variable", "values", "plain"),
    [
        ("sum(x^j, j, 0, n)", x, {n: 3}, 1 + x + x**2 + x**3),
        ("coeff(1/((1 - a*t)*(1 - b*t)), t, k)", a, {b: 1, k: 2}, a**2 + a + 1),
    ],
)
@pytest.mark.parametrize("times", [1, 2])
def test_the_slope_at_a_special_point_is_left_to_a_limit(text, variable, values, plain, times):
    slope, right = exact_value(text).diff(variable, times).subs(values), plain.diff(variable, times)
    assert slope.subs(variable, 1) is S.NaN
    assert limit(slope, variable, 1) == right.subs(variable, 1)
    assert slope.subs(variable, 3) == right.subs(variable, 3)


def test_a_condition_that_moves_is_read_near_the_point():
    geometric = exact_value("sum(t^k, k, 0, oo)")
    assert limit(geometric, t, 1, "-") is oo
    assert limit(geometric, t, -1, "+") == S.Half
    assert isinstance(limit(geometric, t, 1, "+"), Limit)
    assert log(geometric).series(t, 0, 3).removeO() == t + t**2 / 2
    assert limit(exact_value("prod(1 - 1/j^2, j, 2, n)"), n, oo) == S.Half
    step = Piecewise((1, x > 0), (2, Eq(x, 0)), (x + 3, True))
    assert [limit(step, x, 0, side) for side in "+-"] == [1, 3]
    assert step.series(x, 0, 2, dir="-") == x + 3


@pytest.mark.parametrize("holds", [Eq(sympy.Mod(x, 2), 0), a * x < 1, sympy.sin(x) > 0], ids=str)
def test_a_limit_whose_case_is_open_stays(holds):
    assert isinstance(limit(Piecewise((1, holds), (1 / x, True)), x, oo), Limit)


def test_a_series_with_a_symbolic_power_is_refused():
    law = Binomial(2)
    with pytest.raises(PoleError, match="exponent"):
        law.expectation(law.p_hat(k, y, 1), y, 1 + t).series(t, 0, 3)


def test_the_class_survives_pickling():
    found = pickle.loads(pickle.dumps(Gaussian(1).cumulant(k, mu)))
    assert limit(found, mu, 5).subs(k, 1) == 5


def test_a_power_of_zero_is_not_split():
    field = Field([power := S.Zero ** (k + 1)])
    assert field.express(field.convert(power)).subs(k, -1) == 1
    moment = Binomial(2).moment(k - 1, mu)
    assert [moment.subs(k, n).expand() for n in (1, 2)] == [1, mu]


def test_a_limit_that_an_exponent_decides_stays():
    geometric = exact_value("sum(x^j, j, 0, n)")
    for formula, point in ((geometric, oo), (geometric, -oo), (geometric / x**n, oo)):
        assert isinstance(limit(formula, x, point), Limit)
    assert isinstance(limit(geometric.subs(x, a * x), x, oo), Limit)
    assert limit(geometric / x**n, x, oo).subs(n, 3).doit() == 1


def test_no_coefficient_has_a_value_outside_the_range():
    for formula in (
        exact_value("sum(t^k, k, 0, oo)"),
        Gamma(1).expectation(sympy.exp(t * y), y, 1),
        Piecewise((1 / (1 - t), t < 1), (oo, True)),
    ):
        expanded = (sympy.exp(x) * formula).series(x, 0, 2)
        assert "O(x**2)" in str(expanded)
        assert [expanded.coeff(x).subs(t, value) for value in (S.Half, 2)] == [2, S.NaN]


def test_a_formula_under_a_binder_keeps_its_own_cases():
    cumulant = Gaussian(1).cumulant(k, mu)
    assert limit(cumulant + sympy.Subs(cumulant, k, 2), mu, 3).subs(k, 1).doit() == 4


def test_a_derivative_can_be_printed_and_checked():
    geometric = exact_value("sum(x^j, j, 0, n)")
    assert "Ne(x, 1)" in str(geometric + geometric.diff(x))
    slope = geometric.subs(n, 3).diff(x)
    assert check(sympy.Implies(x > 1, Eq(slope, 1 + 2 * x + 3 * x**2)))
    assert not check(sympy.Implies(x > 1, Eq(slope, 1 + 2 * x)))


@pytest.mark.parametrize(
    "operation",
    [
        lambda g: sympy.Sum(g, (n, 0, 2)).doit(),
        lambda g: sympy.integrate(g * t, t).subs({n: 2, t: 1}),
        lambda g: sympy.integrate(g * t, (t, 0, 1)).subs(n, 2),
        lambda g: simplify(g).subs(n, 2),
        lambda g: simplify(2 * g).subs(n, 2),
        lambda g: Binomial(2).expectation(g.subs(n, 2) / (y + 1), y, 1).doit(),
        lambda g: Binomial(2).expectation(g.subs({n: 2, x: x * y + x}), y, 1).doit(),
    ],
)
def test_the_cases_are_kept_through_sympy(operation):
    found = operation(exact_value("sum(x^j, j, 0, n)")).diff(x)
    plain = Piecewise(*((sum(x**j for j in range(top + 1)), Eq(n, top)) for top in range(3)))
    assert found.subs(x, 1) is S.NaN
    assert limit(found, x, 1) == operation(plain).diff(x).subs(x, 1)


def test_an_infinite_case_has_no_slope_and_a_series_at_infinity_needs_its_exponent():
    assert f(t, 1).rewrite(sympy.Piecewise).diff(t).subs(t, 2) is S.NaN
    formula = exact_value("sum(binomial(n, j)*x^j/(j + 1), j, 0, n)")
    with pytest.raises(PoleError, match="exponent"):
        formula.series(x, oo, 2)
    assert formula.subs(n, 2).series(x, oo, 2).removeO() == 1 + x + x**2 / 3


def test_a_range_inside_a_case_and_a_definite_integral_keep_their_cases():
    cumulant, mgf = Gaussian(1).cumulant(k, mu), Gamma(1).expectation(sympy.exp(t * y), y, 1)
    found = limit(x * cumulant.subs(mu, mgf), x, 0).subs(k, 1)
    assert [found.subs(t, value) for value in (0, 2)] == [0, S.NaN]
    assert limit(sympy.integrate(cumulant, (mu, 0, x)), x, 3).subs(k, 1) == Rational(9, 2)
    assert Piecewise((oo, x > 0)).diff(x) is S.NaN


def test_sympys_own_class_is_left_alone():
    plain = sympy.Piecewise((x * y, x > 0), (0, True))
    assert Binomial(2).expectation(plain / (y + 1), y, 1).parts[1] == plain / (y + 1)
    assert type(simplify(2 * plain)) is sympy.Piecewise
    assert pickle.loads(pickle.dumps(sympy.piecewise_fold)) is sympy.piecewise_fold
    assert exact_value("sum(x^j, j, 0, n)").subs(n, 2).series(x, None, 2).removeO() == 1 + x


@pytest.mark.parametrize("formula", BY_DEGREE[::2])
@pytest.mark.parametrize(
    "operation",
    [
        lambda g: limit(g + x, x, 0),
        lambda g: limit((g + x) / (1 + x), x, 0),
        lambda g: limit(x / (g + x), x, 0),
        lambda g: log(1 + g + x).series(x, 0, 2).removeO(),
        lambda g: (1 / (1 + g + x)).series(x, 0, 2).removeO(),
    ],
)
def test_cases_that_do_not_have_the_variable_are_kept(formula, operation):
    found = operation(formula(k))
    for degree in range(4):
        plain = operation(formula(degree).subs(mu, 5))
        assert sympy.expand(found.subs({k: degree, mu: 5}) - plain) == 0


def test_a_condition_that_many_formulas_share_splits_once():
    total = sum(Piecewise((j, Eq(k, 1)), (-j, Eq(k, 2)), (a, True)) * x**j for j in range(1, 31))
    found = limit(total, x, 1)
    assert [found.subs(k, degree) for degree in (1, 2, 3)] == [465, -465, 30 * a]


def test_the_leading_term_of_a_sum_respects_its_cases():
    geometric = exact_value("sum(x^j, j, 0, n)").subs(n, 2)
    assert (geometric.subs(x, x + 1) - 3).as_leading_term(x) == 3 * x
    with pytest.raises(PoleError, match="depends on its case"):
        (Gaussian(2).cumulant(k, mu) + x).as_leading_term(x)


def test_arithmetic_on_a_series_by_cases_keeps_its_order():
    expanded = (Gaussian(2).cumulant(k, mu) * sympy.exp(x)).series(x, 0, 3)
    square = sympy.expand(expanded**2)
    assert square.getO() == sympy.O(x**3)
    assert square.removeO().subs(k, 2) == 4 + 8 * x + 8 * x**2
    assert sympy.O(x**2 * Gaussian(2).cumulant(k, mu * x), x) == sympy.O(x**2)


def test_a_condition_that_is_no_polynomial_is_decided_by_its_series():
    geometric = exact_value("sum(x^j, j, 0, n)").subs(n, 2)
    assert limit(geometric.subs(x, sympy.exp(x)), x, 0) == 3
    assert limit(geometric.subs(x, 2 ** (1 / x)), x, oo) == 3
    assert geometric.subs(x, sympy.exp(x)).series(x, 0, 2).removeO() == 3 + 3 * x
    step = Piecewise((1, sympy.sin(x) < x), (2, True))
    assert [limit(step, x, 0, side) for side in "+-"] == [1, 2]
    for wave in (x * sympy.sin(1 / x), sympy.sin(x) ** 2 + sympy.cos(x) ** 2 - 1):
        assert isinstance(limit(Piecewise((1, wave > 0), (2, True)), x, 0), Limit)


@pytest.mark.parametrize(
    ("holder", "value"),
    [
        (lambda g: sympy.Sum(g, (k, 1, 2)), 7),
        (lambda g: sympy.Subs(g, k, 2), 4),
        (lambda g: sympy.Integral(2 * g * x, (x, 0, 1)), 6),
    ],
)
def test_a_limit_waits_for_the_sum_that_holds_the_cases(holder, value):
    formula = mu + holder(Gaussian(1).cumulant(k, mu))
    waiting = limit(formula, mu, 3)
    assert isinstance(waiting, Limit)
    assert waiting.doit().subs(k, 1) == value
    with pytest.raises(PoleError, match="doit"):
        formula.series(mu, 3, 2)


def test_a_limit_finds_the_cases_in_a_maximum():
    found = limit(sympy.Max(Gaussian(2).cumulant(k, mu), 1) + x, x, 0).subs(mu, 5)
    assert [found.subs(k, degree) for degree in (1, 2, 3)] == [5, 2, 1]


def test_an_order_is_the_largest_of_any_case():
    cumulant, order = Gaussian(2).cumulant(k, mu), sympy.O
    assert order(1 / (cumulant + x), x) == order(1 / x)
    assert order(cumulant * x + x**2, x) == order(x)
    assert (x / (cumulant + x) + order(x)).subs(k, 3) == 1 + order(x)
    assert (x * (cumulant * log(x) + 1) + order(x)).subs(k, 2).removeO().has(log(x))
    assert order(Piecewise((x, x < 0), (x**2, True)), x) == order(x)


def test_a_pole_inside_a_condition_is_not_multiplied_away():
    step = Piecewise((1, sympy.factorial(x) > x**2), (2, True))
    assert isinstance(limit(step, x, oo), Limit)


def test_the_point_of_a_limit_is_evaluated():
    geometric = exact_value("sum(x^j, j, 0, n)").subs(n, 2)
    assert Limit(geometric, x, sympy.Sum(t, (t, 0, 1))).doit() == 3


def test_cases_that_are_coefficients_are_not_split():
    norms = sum(Poisson().squared_norm(k - j, mu) * x**j for j in range(1, 13))
    assert limit(norms, x, 1) == norms.subs(x, 1)
    assert norms.series(x, 0, 13).removeO() == norms
    cumulant = Gaussian(2).cumulant(k, mu)
    assert next((cumulant * sympy.exp(x)).lseries(x)) == cumulant
    assert limit(sympy.Sum(cumulant, (k, 1, n)) / x, x, oo) == 0
    assert limit(cumulant * x ** symbols("N", positive=True), x, 0) == 0
    assert [limit(cumulant * x, x, oo).subs(k, degree) for degree in (2, 3)] == [oo, 0]
    with pytest.raises(PoleError, match="over 64 cases"):
        (1 / norms).series(x, 0, 2)


def test_the_functions_alone_bring_the_right_limits():
    program = (
        "from sympy import Piecewise, limit; from sympy.abc import t, v, x;"
        "from symnef.functions import f;"
        "print(limit(f(t, v).rewrite(Piecewise) + x, x, 0).subs({t: 1, v: 0}))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "E\n"


def test_an_order_that_is_not_found_swallows_nothing():
    cumulant, order = Gaussian(2).cumulant(k, mu), sympy.O
    for formula in (exact_value("sum(x^j, j, 0, n)") - 1, sympy.sin(cumulant / x)):
        with pytest.raises(PoleError):
            order(formula, x)
    assert (x / (cumulant + x) + order(x + y)).subs(k, 3).removeO() == 1
    assert (x * y / (cumulant + x) + order(x * y)).subs(k, 3).removeO() == y
    assert order(cumulant, k) == order(0, k)
    assert order(Gamma(1).expectation(sympy.exp(t * y), y, 1) - 1) == order(t)


def test_a_limit_stays_beside_an_infinite_sum_and_at_a_point_by_cases():
    cumulant = Gaussian(2).cumulant(k, mu)
    assert isinstance(limit(x * sympy.Sum(cumulant / n, (n, 1, oo)), x, 0), Limit)
    waiting = limit(sympy.sin(x), x, cumulant)
    assert waiting.subs(k, 2).doit() == sympy.sin(2)
    assert waiting.free_symbols == {k, mu}
