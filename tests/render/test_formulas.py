import json
import sys

import pytest
from flint import fmpq, fmpq_mpoly_ctx
from hypothesis import given
from hypothesis import strategies as st
from sympy import Add, Integer, Rational, Symbol, exp, log, oo, pi, sqrt, symbols, sympify

from symnef.exact.factoring import factors
from symnef.exact.fields import Field
from symnef.render.cell_math import Digits, plain, written
from symnef.render.latex_math import Latex
from symnef.render.sheet import Sheet
from tests.render.reading import read_latex

m, mu, beta = symbols("m mu beta")
POINT = {"m": Rational(7, 3), "mu": Rational(11, 5), "beta": Rational(13, 17)}
ROOMS = [2, 6, 28, float("inf")]

numbers = st.one_of(st.integers(-3, 3), st.integers(-(10**70), 10**70)).map(Integer)
monomials = st.builds(
    lambda c, a, b, d: c * m**a * mu**b * beta**d, numbers, *[st.integers(0, 2)] * 3
)
sums = st.lists(monomials, min_size=1, max_size=4).map(lambda terms: Add(*terms))
nonzero = sums.filter(lambda value: value != 0)
quotients = st.builds(lambda a, b, c, n: a * b**n / c, sums, nonzero, nonzero, st.integers(-2, 2))


def at_point(expression):
    return expression.subs({Symbol(name): value for name, value in POINT.items()})


def assert_reads_back(value, expression):
    expected = at_point(expression)
    readings = [read_latex(written(value, Latex(room)), POINT) for room in ROOMS]
    for reading in [*readings, at_point(sympify(plain(value, strict=True)))]:
        assert reading == expected or abs((reading / expected).evalf(60) - 1) < 1e-50


@given(quotients)
def test_rational_functions_read_back_from_flint_and_from_sympy(expression):
    assert_reads_back(Field([expression]).convert(expression), expression)
    assert_reads_back(expression, expression)


@pytest.mark.parametrize(
    "expression",
    [
        (m + 1) / sqrt(8 * mu + 1),
        -sqrt(2) * (m + sqrt(3)) ** 2 / (pi * mu),
        (m + mu + 1) ** Rational(-3, 2) * beta,
        exp(m + mu**2 + 12345) - log(m + 2 * mu + 3) ** 2 / 7,
        2 ** Rational(2, 3) * mu - sqrt(m / (m + 1)),
        1 - mu,
        mu * (1 - mu) / 3,
    ],
    ids=str,
)
def test_roots_and_functions_read_back(expression):
    assert_reads_back(expression, expression)
    assert_reads_back(Field([expression]).convert(expression), expression)


@given(st.lists(quotients, min_size=1, max_size=3))
def test_large_expressions_read_back(parts):
    long = Add(*(m**n * (-mu) ** (n % 4) / (n + 1) for n in range(60)))
    value = Add(*(part * (long - n) ** (n - 1) for n, part in enumerate(parts))) / sqrt(8 * m + 1)
    assert_reads_back(value, value)


def test_the_reader_sees_a_wrong_formula():
    with pytest.raises(AssertionError):
        assert_reads_back((m + 1) / mu, (m + 1) / mu + Rational(1, 10**30))


def test_a_long_sum_does_not_overflow_the_parser():
    total = Add(*(Rational((-1) ** n * n, 7) * m ** (n - 5) * beta ** (n % 3) for n in range(3200)))
    text = json.loads(Sheet.of_values([], {"value": total}).render("json"))["value"]
    assert sympify(text, {"m": Integer(-1)}) == total.xreplace({m: Integer(-1)})
    short = Add(*total.args[:210])
    assert_reads_back(short, short)


@pytest.mark.parametrize("name", ["beta", "gamma", "lambda", "N", "S", "I", "E", "pi", "abs", "é"])
def test_names_that_sympy_or_python_has_taken_read_back(name):
    value = Symbol(name) ** 2 / 3 - 1
    assert sympify(plain(value, strict=True)) == value
    assert sympify(plain(Field([value]).convert(value), strict=True)) == value


def test_infinity_and_lambda_in_json():
    text = Sheet.of_values([], [oo, float("inf"), Symbol("lamda"), 3, Integer(3)]).render("json")
    assert json.loads(text) == ["oo", "oo", "lamda", 3, "3"]


@pytest.mark.parametrize("format", ["text", "json", "latex", "markdown", "csv"])
def test_long_integers_print_under_the_default_limit(format):
    big, before = Integer(10) ** 5000 + 1, sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(4300)
    try:
        for value in (big.p, fmpq(1, big.p), big, big * m + 1, log(big * m), m**big):
            text = Sheet.of_values([("x", value)], {"x": value}).render(format)
            assert text.count("0") >= 4999
        assert sys.get_int_max_str_digits() == 4300
    finally:
        sys.set_int_max_str_digits(before)


@pytest.mark.parametrize("text", ["-1.25e-7", "3.000", "1.0e+30", "-0." + "142857" * 30])
def test_decimals(text):
    for room in ROOMS:
        assert read_latex(written(Digits(text), Latex(room)), {}) == Rational(text)


@given(
    st.lists(st.tuples(*[st.integers(-3, 3)] * 4, st.integers(1, 3)), min_size=1, max_size=4),
)
def test_bounded_factoring_agrees_with_flint(pieces):
    a, b = fmpq_mpoly_ctx.get(("a", "b"), "lex").gens()
    polynomial = a**0 / 6
    for p, q, r, s, n in pieces:
        polynomial *= (p * a * b + q * a + r * b + (s or 1)) ** n
    number, found = factors(polynomial)
    expected_number, expected = polynomial.factor()
    assert (number, sorted(map(str, found))) == (expected_number, sorted(map(str, expected)))
