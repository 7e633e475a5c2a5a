"""Inequalities are proved for every index, and their false neighbours never are."""

import re
from random import Random

import pytest
from sympy import Rational, factorial, harmonic

from symnef import HyperbolicSecant, check
from symnef.kernel.certificate import accepted
from symnef.proving.trusting import Oracle

ORDER = 3
# The smaller side, the relation, the larger side, and the conditions. Each has the index k.
INEQUALITIES = [
    ("2^(k - 1)", "<=", "k!", ""),
    ("2*k + 1", "<=", "3^k", ""),
    ("k^2", "<", "3^k", ""),
    ("1 + k*x", "<=", "(1 + x)^k", "x > -1"),
    ("0", "<", "k^2 - 9*k + 21", ""),
    ("k!", "<=", "k^k", ""),
    ("binomial(k, l)", "<=", "2^k", ""),
    ("4^k/(2*k + 1)", "<=", "binomial(2*k, k)", ""),
    ("binomial(2*k, k)", "<=", "4^k/sqrt(3*k + 1)", ""),
    ("fibonacci(k)", "<", "(7/4)^k", ""),
    ("fibonacci(k)", "<=", "((1 + sqrt(5))/2)^(k - 1)", ""),
    ("sum(1/j^3, j, 1, k)", "<=", "3/2 - 1/(2*k^2)", "k >= 1"),
    ("sum(1/j^2, j, 1, k)", "<", "2", ""),
    ("sum(1/sqrt(j), j, 1, k)", "<=", "2*sqrt(k)", ""),
    ("log(k)", "<", "harmonic(k)", "k >= 1"),
    ("stirling1(k, l)", "<=", "k!", ""),
    ("c(k, l)", "<=", "l*harmonic(k)^(l - 1)/k", "k >= 1, l >= 1"),
    ("a_hat(k, v)", "<=", "a_hat(k, w)", "0 <= v, v <= w"),
    ("sum(binomial(k, j)/k^j, j, 0, k)", "<=", "sum(1/j!, j, 0, k)", "k >= 1"),
]


def result(smaller, relation, larger, conditions="", family=None, **options):
    statement = f"{smaller} {relation} {larger}" + f" for {conditions}" * bool(conditions)
    (found,) = check(statement, family, order=ORDER, **options)
    return found


def is_proved_outright(found):
    return found.verdict == "proved" and not any(map(accepted, found.certificates))


@pytest.mark.parametrize("parts", INEQUALITIES, ids=lambda parts: " ".join(parts[:3]))
def test_it_is_proved_with_nothing_on_trust(parts):
    assert is_proved_outright(result(*parts))


@pytest.mark.parametrize("parts", INEQUALITIES, ids=lambda parts: " ".join(parts[:3]))
def test_no_near_miss_is_proved(parts):
    """Each fails only where `slip` is 1 or more, mostly at places that the search never samples."""
    smaller, relation, larger, conditions = parts
    late = (random := Random(smaller)).choice([13, 19, 33, 57])
    slips = [f"delta(k, {late})", f"binomial(k, {late})"]
    if re.search(r"\bl\b", smaller):
        slips = [f"delta(k, l + {late})", f"delta(k, {late})*delta(l, 7)"]
    miss = f"{smaller} + {random.choice(slips)}*(({larger}) - ({smaller}) + 1/1000)"
    assert result(miss, relation, larger, conditions).verdict != "proved"


@pytest.mark.parametrize(
    "parts",
    [
        ("k^2", "<=", "10^6*k", ""),
        ("log(k)", "<=", "50", "k >= 1"),
        ("harmonic(k)", "<=", "log(k) + 1 - k/10^9 + 1/10^8", "k >= 1"),
        ("0", "<", "(k - 777)^2", ""),
        ("0", "<", "1/Gamma(777 - k)^2", ""),
        ("0", "<", "x*2^k", "x >= 0"),
        ("0", "<=", "(k - 776)*(k - 778)*x", "x > 0"),
        ("x^k", "<=", "10^40", "0 < x < 2"),
        ("sum(1/j^2, j, 1, k)", "<=", "1.6449", ""),
    ],
    ids=lambda parts: " ".join(parts[:3]),
)
def test_what_fails_far_away_or_at_an_edge_is_not_proved(parts):
    assert result(*parts).verdict != "proved"


def test_a_failure_past_the_order_is_found_at_its_first_index():
    first = next(k for k in range(99) if harmonic(k) >= Rational(9, 2))
    assert result("harmonic(k)", "<", "9/2").counterexample.at == {"k": first}
    first = next(k for k in range(99) if factorial(k) > 7**k)
    assert result("k!", "<=", "7^k").counterexample.at == {"k": first}


def test_a_proof_settles_the_indices_that_were_left_open(monkeypatch):
    monkeypatch.setattr("symnef.checker.checking._MAX_OPEN", 1)
    parts = "abs(tau_hat(k, x, 0))", "<=", "2*x*(e*k)^(2*x)/k", "k >= 1, x > 0"
    assert is_proved_outright(result(*parts, HyperbolicSecant(1)))


def test_sums_are_compared_term_by_term():
    bound = "sum(c(k, l)*x^l/l!, l, 1, k)"
    found = result("abs(tau_hat(k, x, 0))", "<=", bound, "k >= 1, x > 0", HyperbolicSecant(1))
    assert is_proved_outright(found)


def test_only_what_the_test_of_signs_decides_is_taken_on_trust(monkeypatch):
    parts = "sum(1/2^j, j, 0, k)", "<=", "pi - 1 - 1/2^k", ""
    found = result(*parts)
    assert found.verdict == "proved"
    assert any("on trust" in step and "pi" in step for step in found.proof)
    monkeypatch.setattr(Oracle, "has_sign", lambda *_: False)
    assert result(*parts).verdict == "verified"


def test_the_proof_is_explained():
    steps = "\n".join(result("harmonic(k)", "<=", "2 + log(k)", "k >= 1").proof)
    assert "for k >= 1, log(e*k) - harmonic(k) >= 0" in steps
    assert "induction on k" in steps
    assert "log(b) <= b - 1" in steps
    assert "#" not in steps
