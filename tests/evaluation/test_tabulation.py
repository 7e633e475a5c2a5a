"""Terms in the indices alone, against the same sums in Python's fractions."""

from fractions import Fraction
from itertools import product
from math import comb, factorial

import pytest
from flint import fmpq

from symnef.definitions.algebra import Undefined
from symnef.evaluation.evaluator import Evaluator
from symnef.exact.meter import Meter
from symnef.language.lowering import Lowering
from symnef.language.statements import read_formula
from symnef.runtime.errors import TooLargeError
from symnef.terms.problems import Problem


def function(text, allowance=1e9):
    term = Lowering()(read_formula(text, (), False))
    problem = Problem(term, "=", term, (), {}, ("k", "l"), (), {})
    evaluator = Evaluator(problem, Meter(allowance))
    return lambda k, l: evaluator.value(term, evaluator.scope({"k": fmpq(k), "l": fmpq(l)}))


def choose(n, k):
    return comb(n, k) if k >= 0 else 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "sum(binomial(k, j)*binomial(l + 1, k - 2j)*j, j, 0, k)",
            lambda k, l: sum(comb(k, j) * choose(l + 1, k - 2 * j) * j for j in range(k + 1)),
        ),
        (
            "sum((k - j)^3*(-1)^j/(j + l + 1)^2, j, l - 1 + delta(l, 0), k)",
            lambda k, l: sum(
                Fraction((k - j) ** 3 * (-1) ** j, (j + l + 1) ** 2)
                for j in range(max(l - 1, 0), k + 1)
            ),
        ),
        (
            "sum(sum((i + j)!*(k - i)^l, i, j, k + j), j, 1, k)",
            lambda k, l: sum(
                factorial(i + j) * (k - i) ** l
                for j in range(1, k + 1)
                for i in range(j, k + j + 1)
            ),
        ),
        (
            "l + sum(k*l, l, 0, k + l)/2 - (k - l)^0",
            lambda k, l: l + Fraction(k * comb(k + l + 1, 2), 2) - 1,
        ),
        (
            "binomial(k, l) - rf(k, l) + k^l*l^k",
            lambda k, l: comb(k, l) - choose(k + l - (l > 0), l) * factorial(l) + k**l * l**k,
        ),
        # These leave the table on the way, for a long value and for an irrational one.
        ("k + 3^(1000k + l)", lambda k, l: k + 3 ** (1000 * k + l)),
        ("sum(sqrt(j + k)*sqrt(j + k)*l, j, 0, k)", lambda k, l: 3 * comb(k + 1, 2) * l),
    ],
)
def test_values(text, expected):
    at = function(text)
    for k, l in [*product(range(6), repeat=2), (2, 1)]:
        assert at(k, l) == fmpq(*Fraction(expected(k, l)).as_integer_ratio())


@pytest.mark.parametrize("text", ["0*(k - l)^-2", "sum(0*k/(j - l), j, 0, k)", "0*(k - l - 1)!"])
def test_a_pole_is_met_even_beside_a_zero(text):
    at = function(text)
    assert at(1, 2 if "sum" in text else 0) == 0
    with pytest.raises(Undefined):
        at(2, 2)


def test_the_work_is_counted():
    with pytest.raises(TooLargeError):
        function("sum(sum(sum(i*j*n*k, i, 0, j + k), j, 0, n + k), n, 0, k)", 1e7)(1000, 0)
