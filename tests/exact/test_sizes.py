from itertools import islice

import pytest
from flint import fmpq_poly
from sympy import Rational, Symbol, sqrt

from symnef import Gamma, HyperbolicSecant, NegativeBinomial
from symnef.exact.sizes import extrapolate
from symnef.functions.sequences import a_hat_sequence


def stored_bytes(row):
    scalars = row.coeffs()
    numbers = [x for c in scalars for x in getattr(c.numerator, "coeffs", lambda c=c: [c])()]
    return sum(48 + number.height_bits() / 8 for number in numbers)


@pytest.mark.parametrize(
    ("rows", "k"),
    [
        (lambda: a_hat_sequence(fmpq_poly([0, 1])), 400),
        (lambda: HyperbolicSecant(1).frame(1).rows("p"), 400),
        (lambda: NegativeBinomial(Rational(7, 2)).frame(Rational(5, 3)).rows("p"), 200),
        (lambda: Gamma(sqrt(2)).frame(1).rows("p"), 80),
        (lambda: NegativeBinomial().frame(Symbol("mu")).rows("p"), 30),
    ],
)
def test_an_estimate_is_near_the_truth(rows, k):
    assert 0.6 < extrapolate(rows())(k) / stored_bytes(next(islice(rows(), k, None))) < 3
