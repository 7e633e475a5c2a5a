"""The one test for zero and sign, against mpmath. A near miss is not 0, and unknown stays None."""

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import (
    Abs,
    Float,
    Function,
    Integral,
    Max,
    Piecewise,
    Rational,
    S,
    Symbol,
    binomial,
    cos,
    ff,
    floor,
    lambdify,
    log,
    pi,
    rf,
    sin,
    sqrt,
    symbols,
)

from symnef import Binomial, Gaussian, SymnefError
from symnef.exact.constraints import WHOLE, Constraint
from symnef.exact.sign_sets import NONNEGATIVE, ONLY_ZERO
from symnef.exact.signs import as_rational, in_common_terms, is_positive, is_zero, sign, simplified

x, y, w, n = symbols("x y w n")
UNIT = [Constraint(w, NONNEGATIVE), Constraint(1 - w, NONNEGATIVE)]
small = st.integers(2, 12)

zeros = st.one_of(
    st.builds(lambda a, b: log(a * b) - log(a) - log(b), small, small),
    st.builds(lambda a, b: sqrt(a + b + 2 * sqrt(a * b)) - sqrt(a) - sqrt(b), small, small),
    st.builds(lambda L: sum(cos(2 * pi * j / L) for j in range(L)), st.integers(2, 24)),
    st.builds(lambda L: sin(2 * pi / L) - 2 * sin(pi / L) * cos(pi / L), small),
)
pieces = st.sampled_from(
    [w, 1 - w, sqrt(w), sqrt(w / (1 - w)), sqrt(w**2), log(w), log(2 * w), Abs(2 * w - 1), S(-2)]
)
formulas = st.builds(lambda a, b, c, d: a * b - c * d, pieces, pieces, pieces, pieces)


def numerically(value, point):
    with mpmath.workdps(60):
        return mpmath.mpf(lambdify(w, value, "mpmath")(mpmath.mpf(point) / 17))


@settings(max_examples=30)
@given(zeros, st.integers(1, 300), st.sampled_from([1, -1]))
def test_a_near_miss_is_not_zero(zero, digits, side):
    miss = Rational(side, 10**digits)
    assert (sign(zero), is_zero(zero), is_positive(zero), simplified(zero)) == (0, True, False, 0)
    assert (sign(zero + miss), is_zero(zero + miss)) == (side, False)
    assert as_rational(zero + miss) in (miss, None)
    assert is_zero(x * zero) is True and is_zero(x * (zero + miss) + zero) is False


@settings(max_examples=50)
@given(formulas)
def test_each_answer_agrees_with_sampled_values(value):
    samples = [numerically(value, point) for point in range(1, 17)]
    seen = {0 if abs(sample) < 1e-50 else int(mpmath.sign(sample)) for sample in samples}
    assert sign(value, UNIT) in (None, *(seen if len(seen) == 1 else ()))
    assert is_positive(value, UNIT) in (
        None,
        *({s == 1 for s in seen} if seen == {1} or 1 not in seen else ()),
    )
    if (found := is_zero(value, UNIT)) is not None:
        assert sum(abs(sample) < 1e-50 for sample in samples) == (16 if found else 0)
    for other in (simplified(value, UNIT), *in_common_terms([value], UNIT)):
        assert all(abs(numerically(other, j) - samples[j - 1]) < 1e-50 for j in (3, 14))


@pytest.mark.parametrize(
    "value",
    [
        sqrt(x**2) - x,
        Max(x, 0),
        sqrt(x) * sqrt(y) + sqrt(x * y),
        floor(x),
        Function("g")(x) - x,
        Integral(x**x, (x, 0, 1)) - Rational(3, 4),
        1 / (log(6) - log(2) - log(3)),
    ],
)
def test_what_is_zero_on_a_part_or_out_of_reach_stays_unknown(value):
    assert (is_zero(value, []), sign(value, []), is_positive(value, [])) == (None, None, None)


def test_the_domain_decides():
    mean = w * sqrt((1 - w) / w) - (1 - w) * sqrt(w / (1 - w))
    assert (is_zero(mean, UNIT), is_zero(mean, [])) == (True, None)
    assert (is_zero(x - 1, [Constraint(x - 1, ONLY_ZERO)]), is_zero(x - 1, [])) == (True, False)
    assert is_zero(Symbol("z", zero=True)) is True


def test_a_wave_that_vanishes_at_whole_numbers_is_not_called_generic():
    assert is_zero(sin(pi * n), []) is False
    assert is_zero(sin(pi * n), [Constraint(n, WHOLE)]) is not False


@pytest.mark.parametrize("product", [ff(n, n + 1), rf(-n, n + 1), binomial(n, 2 * n + 1)])
def test_a_product_that_vanishes_at_whole_numbers_is_not_called_generic(product):
    assert [product.subs(n, j) for j in range(5)] == [0] * 5
    assert is_zero(product, [Constraint(n, WHOLE), Constraint(n, NONNEGATIVE)]) is not False


def test_binomials_maxima_and_roots_of_zero():
    assert is_zero(binomial(n, 2) - n * (n - 1) / 2) is True
    assert is_zero(Max(x, y), []) is is_zero(binomial(x, y), []) is False
    assert sign(sqrt(log(6) - log(2) - log(3))) == sign(Abs(log(6) - log(2) - log(3))) == 0


def test_a_parameter_is_the_rational_that_it_is_shown_to_be():
    assert Binomial(log(4) / log(2)) == Binomial(2)
    with pytest.raises(SymnefError, match="trials"):
        Binomial(log(5) / log(2))


def test_a_piecewise_value_in_several_symbols_has_no_false_sign():
    assert is_positive(1 - Piecewise((x * y, x > y), (x + y, True)), []) is None


def test_an_integral_is_not_refined_to_guess_a_rational(monkeypatch):
    """It is -1/2, which no ball can show. Each jump makes high precision dear."""
    value, asked = Gaussian(1).expectation(floor(y), y, 0), []
    monkeypatch.setattr(
        "symnef.families.expectation_nodes.integrate_numerically",
        lambda bits, *_: asked.append(bits) or Float(-0.5, precision=bits),
    )
    assert as_rational(value) is None
    assert 0 < max(asked) < 200
