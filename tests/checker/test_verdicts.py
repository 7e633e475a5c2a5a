"""Statements whose truth is known, each with the verdict that it must get."""

from pathlib import Path

import pytest
from sympy import Eq, Gt, Implies, Rational, Sum, Symbol, binomial, cos, sqrt, symbols

from symnef import NEF, Binomial, Gamma, Poisson, SymnefError, check, exact_value

k, j, x, y, mu = symbols("k j x y mu")
ROWS = [
    [part.strip() for part in line.split("|", 2)]
    for line in Path(__file__).with_name("verdicts.txt").read_text().splitlines()[1:]
]


def only(*arguments, **options):
    (result,) = check(*arguments, **options).results
    return result


@pytest.mark.parametrize(("verdict", "setting", "statement"), ROWS)
def test_verdict(verdict, setting, statement):
    names, *values = setting.split() or [None]
    family = names and names.split(",")
    options = {"subs": dict(value.split("=") for value in values)}
    if verdict == "refused":
        with pytest.raises(SymnefError):
            check(statement, family, **options)
    else:
        assert {result.verdict for result in check(statement, family, **options)} == {verdict}


def test_a_cubic_variance_is_not_orthogonal():
    cubic = NEF(mu**3, mu)
    found = only("E[p(k, y)*p(k+1, y)] = 0", cubic, subs={"mu": 2}).counterexample
    assert (found.at, found.left, found.right) == ({"k": 2}, 6 * 2**9, 0)
    assert only("E[p(k, y)*p(k+1, y)] = 0", cubic, order=1).verdict == "verified"
    assert only("E[p(k, y)*p(l, y)] = 0 for l < k", cubic, order=1).verdict == "verified"
    assert only("E[p(k, x + y)] = tau(k, x)", cubic).verdict == "proved"


@pytest.mark.parametrize("low", ["k", "k - 1", "k + 1"])
def test_a_convolution_whose_lower_bound_moves_is_not_read_as_a_whole_one(low):
    # The term j = 3 is in the sum from k = 2 on, until the lower bound passes it.
    ends = low, low.replace("k", "0")
    statement = " = ".join(f"sum(delta(j, 3)/(2k - j)!, j, {end}, 2k)" for end in ends)
    assert only(statement, order=2).verdict == "refuted"


@pytest.mark.parametrize("shift", [3, 12, 40])
@pytest.mark.parametrize("summand", ["ff({}, k - j)*p(j, y)", "ff({}, j)*p(k - j, y)"])
def test_a_summand_that_is_0_far_from_one_end_is_summed(shift, summand):
    statement = f"p(k, y + {shift}) = sum(binomial(k, j)*{summand.format(shift)}, j, 0, k)"
    assert only(statement, "poisson", order=2).verdict == "proved"


def test_parts_that_print_alike_are_not_taken_for_one():
    squares = (Sum(family.p(j, y, mu), (j, 2, 2)) for family in (Poisson(), Gamma(1)))
    first, second = (binomial(k, 20) * cos(square) ** k for square in squares)
    assert only(Eq(first, second, evaluate=False), order=2).verdict == "verified"


def test_a_convolution_is_proved_for_a_cubic_variance():
    addition = "p(k, x + y) = sum(binomial(k, l)*tau(k - l, x)*p(l, y), l, 0, k)"
    assert only(addition, NEF(mu * (1 + mu) ** 2, mu)).verdict == "proved"


@pytest.mark.parametrize(
    ("statement", "part"),
    [
        ("sum(binomial(n, j)*(j + 1)^(j - 1)*(n - j + 1)^(n - j), j, 0, n) = (n + 2)^n", "in sum("),
        ("k + sin(2*k*x) = k + 2*sin(k*x)*cos(k*x)", "in sin("),
        ("k + 1/(2 + sin(k)) = k + 2/(4 + 2*sin(k))", "in 1/(2 + sin(k)), it divides"),
    ],
)
def test_verified_names_the_part_that_is_out_of_reach(statement, part):
    result = only(statement, order=3)
    assert result.verdict == "verified" and f"no proof: {part}" in result.detail


def test_a_counterexample_is_the_smallest_and_is_admissible():
    found = only("c(k, l) <= log(e k)^(l-1)/k for k >= 1, l >= 1").counterexample
    assert found.at == {"k": 2, "l": 2}
    found = only("E[y^2] = mu^2 + mu for mu > 5/2", "binomial").counterexample
    m, mean = found.at["m"], found.at["mu"]
    assert m.is_Integer and Rational(5, 2) < mean < m
    assert (found.left, found.right) == (mean**2 + mean - mean**2 / m, mean**2 + mean)
    assert only("prod(k - j, j, 0, 30)*k! = 0").counterexample.at == {"k": 31}


def test_a_series_with_a_pole_between_two_ends_has_no_value():
    assert exact_value("hyper([-3, -2], [-3], 1)") == 0
    with pytest.raises(SymnefError, match="undefined"):
        exact_value("hyper([-15, -14], [-14], 1)")


def test_undefined_indices_are_named():
    assert "at (k = 15, l = 15)" in only("(k + l - 30)/(k + l - 30) = 1").detail
    assert "k = 2..12" in only("E[phat(k, y)^2] = 1", "bernoulli").detail
    assert only("(k - 20)/(k - 20) = 1").extra["undefined"] == [{"k": "20"}]
    assert "k = 0" in only("c(k, l) <= 2^(k + l)/k").detail
    assert "x - 1 != 0" in only("(x^2 - 1)/(x - 1) = x + 1").detail


def test_a_default_family_in_which_it_has_no_meaning_is_skipped():
    report = check("E[y, -1] = -1")
    assert [result.family for result in report] == ["gaussian", "sech"]
    assert "poisson" in report.skipped


def test_what_involves_no_family_runs_once():
    assert only("a(k, 0) = k!").family is None
    assert only("1 + 1 = 2", ["poisson", "gamma"]).family is None


def test_a_proof_shows_its_recurrence_and_initial_values():
    proof = "\n".join(only("p(k, y+1) - p(k, y) = k*p(k-1, y)", "poisson").proof)
    assert "d(k + 2) + (k + mu - y)*d(k + 1) + mu*(k + 1)*d(k) = 0" in proof
    assert "induction on k" in proof


def test_sympy_statements_go_through_the_same_checker():
    law = Poisson()
    step = law.p(k, y + 1, mu) - law.p(k, y, mu)
    result = only(Eq(step, k * law.p(k - 1, y, mu)))
    assert (result.verdict, result.family) == ("proved", "poisson")
    assert only(Eq(step, k * law.p(k, y, mu))).verdict == "refuted"
    assert only(Eq(Sum(binomial(k, j), (j, 0, k)), 2**k)).verdict == "proved"
    mean = law.expectation(y * law.p(k, y, mu) * law.p(k - 1, y, mu), y, mu)
    assert only(Implies(k >= 1, Eq(mean, law.squared_norm(k, mu)))).verdict == "proved"
    positive = Symbol("x", positive=True)
    assert only(positive + 1 / positive >= 2).verdict == "proved"
    assert only(x + 1 / x >= 2).verdict == "refuted"
    with pytest.raises(SymnefError, match="Python has already"):
        check(x == y)


@pytest.mark.parametrize(
    ("expression", "family", "subs", "value"),
    [
        ("E[y^3]", Poisson(), {}, mu**3 + 3 * mu**2 + mu),
        ("tau(5, y)", "sech", {"r": 1, "mu": 0}, y**5 - 20 * y**3 + 24 * y),
        ("c(6, 3)", None, {}, Rational(15, 8)),
        ("diff(V(mu), mu)", Binomial(4), {"mu": 1}, Rational(1, 2)),
        ("z(x)", Gamma(4), {}, 2 * x / mu - 2),
        ("1/(1 + sqrt(2))", None, {}, sqrt(2) - 1),
        ("k^2", None, {}, k**2),
        (Poisson().p(k, y, 1), None, {k: 2}, y**2 - 3 * y + 1),
    ],
)
def test_exact_value(expression, family, subs, value):
    assert (exact_value(expression, family, subs=subs) - value).expand() == 0


@pytest.mark.parametrize(
    ("expression", "family", "message"),
    [
        ("E[y]", None, "--family"),
        ("E[(y - mu)^k]", "poisson", "--set k="),
        ("1 = 1", None, "check"),
    ],
)
def test_exact_value_says_what_is_missing(expression, family, message):
    with pytest.raises(SymnefError, match=message):
        exact_value(expression, family)


def test_a_model_adds_norms():
    assert exact_value("norm(4)", model="sbm", subs={"n": 5, "a": 3, "b": 1}) == Rational(457, 432)
    assert only("part(2) = lambda^4*(n - 1)/(4n)", model="wigner").verdict == "proved"
    found = only("part(2) = lambda^4/4", model="wigner").counterexample
    assert found.at["n"].is_Integer and found.at["n"] >= 1
    values = {"n": 6, "lambda": "1/2", "x": 2}
    assert only("norm(D) <= x", model="wigner", subs=values, order=6).verdict == "verified"
    with pytest.raises(SymnefError, match="--model"):
        check("norm(2) = 1")


def test_two_means_lie_in_one_interval_of_positive_variance():
    found = only("E[p(1, y), x] = 0", NEF(mu**3 - mu, mu), subs={"mu": "-1/2"}).counterexample
    assert -1 < found.at["x"] < 0
    assert only("E[p(1, y), x] + mu < 0", NEF(mu**2, mu), subs={"mu": -1}).verdict != "refuted"


def test_a_counterexample_past_the_order_is_the_smallest_of_all_diagonals():
    found = only("delta(k, l+1)*delta(k, 50) + delta(k, l)*delta(k, 20) = 0").counterexample
    assert found.at == {"k": 20, "l": 20}
    assert only("delta(k+1, l)*delta(k, 20) = 0").counterexample.at == {"k": 20, "l": 21}


@pytest.mark.parametrize(
    ("assumption", "root"),
    [({"prime": True}, 1), ({"rational": True}, sqrt(2)), ({"integer": False}, 1)],
)
def test_a_counterexample_keeps_every_assumption(assumption, root):
    for symbol, is_refuted in ((Symbol("u", **assumption), False), (x, True)):
        statement = Gt((symbol**2 - root**2) ** 2, 0, evaluate=False)
        assert (only(statement).verdict == "refuted") is is_refuted


def test_a_second_derivative_needs_the_first():
    assert exact_value("diff(|x|, x, 2)", subs={"x": 1}) == 0
    with pytest.raises(SymnefError, match="undefined"):
        exact_value("diff(|x|, x, 2)", subs={"x": 0})


@pytest.mark.parametrize(
    ("typed", "shown"), [("2*(0 + (x + z)) > 1", "2*(x + z) > 1"), ("(k!)! > 1", "(k!)! > 1")]
)
def test_a_condition_keeps_its_brackets_in_the_reading(typed, shown):
    assert only(f"x = x for {typed}", order=2).reading.endswith(shown)


def test_a_divisor_under_an_expectation_may_be_met_at_a_negative_value():
    # Below -1 this is the law of -1 - X, for a geometric X.
    family, statement = NEF(mu + mu**2, mu), "E[(y + 1)/(y + 1)] = 1"
    assert only(statement, family, subs={"mu": -2}).verdict == "undecided"
    assert only(statement, family, subs={"mu": 2}).verdict == "proved"
    assert {x.verdict for x in check(statement, ["poisson", "binomial", "geometric"])} == {"proved"}


def test_an_even_power_comes_out_of_a_root_in_a_series():
    # These are t^2 sqrt(1 + t), and |t| sqrt(1 + t).
    found = [exact_value(f"coeff(sqrt(t^4 + t^5), t, {n})") for n in range(5)]
    assert found == [0, 0, 1, Rational(1, 2), Rational(-1, 8)]
    for text in ("sqrt(t^2 + t^3)", "sqrt(t^5 - t^4)", "(t^3 + t^4)^(2/3)"):
        with pytest.raises(SymnefError, match="undefined"):
            exact_value(f"coeff({text}, t, 0)")
