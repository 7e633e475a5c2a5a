"""What is offered in place of a refuted identity."""

import json
import pickle
from concurrent.futures import Executor, Future

import pytest
from sympy import Eq, Implies, Sum, binomial, factorial, symbols

from symnef import Gamma, Poisson, check
from symnef.checker.product_fits import Fitter, Product
from symnef.runtime.progress import listening

# family | what is typed | the right side, or the whole line, that is offered
CORRECTED = """
gamma | E[p(k, y)^2] = a(k) | a(k)*V(mu)^k
sech | E[p(k, y)*p(l, y)] = delta(k, l)*V(mu)^k | delta(k, l)*V(mu)^k*a(k)
binomial | E[p(k, y), x] = (x - mu)^k | (x - mu)^k*a_hat(k)
binomial | E[y^2] = mu^2 | mu^2 + V(mu)
poisson | E[p_hat(k, y), x] = z(x)^k | z(x)^k*sqrt(1/k!)
gamma | diff(p(k, y), mu) = k*p(k-1, y) | -k*p(k-1, y)*(1 + (k - 1)*v2)
gaussian | diff(p(k, y), y) = k*p(k, y) | k*p(k - 1, y)
gaussian | diff(p(k, y), y) = -k*p(k-1, y) | k*p(k-1, y)
poisson | p(k+1, y) = (y-k-mu)*p(k, y) + k*mu*p(k-1, y) | (y-k-mu)*p(k, y) - k*mu*p(k-1, y)
poisson | p_k(0) = (-μ)^(k+1) | (-μ)^k
 | rf(-x, k) = ff(x, k) | (-1)^k*ff(x, k)
 | binomial(n, k) = n!/k! for k <= n | n!/(k!*(n - k)!) for k <= n
 | sum(binomial(n, j), j, 0, n) = 3^n | 2^n
 | sum(binomial(n, j), j, 1, n) = 2^n | sum(binomial(n, j), j, 0, n) = 2^n
 | sum(binomial(n, j)^2, j, 0, n) = binomial(2n, n)/(n+1) | binomial(2n, n)
 | sum(j, j, 0, n) = n(n-1)/2 | (n + 1)*n/2
 | sum(j^2, j, 0, n) = n(n+1)/3 | n*(n+1)*(2*n + 1)/6
 | sum(fibonacci(j), j, 0, n) = fibonacci(n+2) | fibonacci(n+2) - 1
 | sum(2j + 1, j, 0, n) = (n + 1)^2 + sin(n) | (n + 1)^2
 | sum(t^k, k, 1, oo) = 1/(1 - t) | t/(1 - t)
 | sin(2x) = sin(x)*cos(x) | 2*sin(x)*cos(x)
 | 2*(k+1)! = 2*(k+1)*k! = (k+1)!*3 for k > 1 | 2*(k+1)*k! = 2*(k+1)! for k > 1
"""


@pytest.mark.parametrize("row", CORRECTED.strip("\n").splitlines())
def test_the_offer_holds_when_it_is_pasted_back(row):
    family, typed, expected = (part.strip() for part in row.split("|"))
    (result,) = check(typed, family or None, order=5)
    assert result.verdict == "refuted"
    assert result.correction.statement in (expected, f"{typed.split(' = ')[0]} = {expected}")
    (again,) = check(result.correction.statement, family or None, order=5)
    assert again.verdict == result.correction.verdict == "proved"


@pytest.mark.parametrize(
    "typed",
    [
        "x = y",
        "k! = 1",
        "x = 2x",
        "0 = fibonacci(k)",
        "fibonacci(k + 1) = fibonacci(k)",
        "2^k <= k!",
        "exp(pi) - pi = 20",
        "E[y^2] = E[y]^2 + Var[y] + x^2 + 3*t + 1",
        "sum(1/j^2, j, 1, n) = harmonic(n)",
        # Twice the right side fits the first cases, and fails at k = 21.
        "2*sum(binomial(k, j), j, 0, 20) = 2^k",
    ],
)
def test_nothing_trivial_or_false_is_offered(typed):
    (result,) = check(typed, "gamma")
    assert (result.verdict, result.correction) == ("refuted", None)


def test_a_wrong_fit_is_not_offered(monkeypatch):
    monkeypatch.setattr(Fitter, "fit", lambda *_: Product({"7": 1}))
    assert check("sum(j, j, 0, n) = n*(n + 1)").results[0].correction is None


def test_the_report_says_what_was_shown():
    report = check("sin(2 k x) = sin(k x)*cos(k x)", order=3)
    statement = "sin(2 k x) = 2*sin(k x)*cos(k x)"
    assert f"Corrected, and verified:\n  {statement}\n" in repr(report)
    (entry,) = json.loads(report.sheet().render("json"))["results"]
    assert entry["correction"] == {"statement": statement, "verdict": "verified"}
    assert report.status == 1


def test_one_correction_serves_all_six_families():
    text = repr(check("E[y^2] = mu^2"))
    assert text.count("Corrected") == text.count("E[y^2] = mu^2 + V(mu)") == 1


def test_a_sympy_statement_is_corrected_in_sympy():
    j, n, y = symbols("j n y")
    k, mu = symbols("k", integer=True), symbols("mu", positive=True)
    (result,) = check(Eq(Sum(binomial(n, j), (j, 1, n)), 2**n))
    assert result.correction.statement == Eq(Sum(binomial(n, j), (j, 0, n)), 2**n)
    step = Poisson().p(k, y + 1, mu) - (p := Poisson().p(k, y, mu))
    (result,) = check(Implies(k >= 1, Eq(step, p.subs(k, k - 1))))
    assert result.correction.statement == Implies(k >= 1, Eq(step, k * p.subs(k, k - 1)))
    (result,) = check(Eq(Gamma(1).p(k, 0, mu), mu**k))
    assert result.correction.statement.rhs == (-1) ** k * mu**k * factorial(k)


class Pickling(Executor):
    def submit(self, work, /, *args, **options):
        future = Future()
        work, args, options = pickle.loads(pickle.dumps((work, args, options)))
        future.set_result(pickle.loads(pickle.dumps(work(*args, **options))))
        return future


def test_definitions_and_models_reach_another_process():
    report = check("g(x + 1) = g(x) + 2x", define="g(x) = x^2", executor=Pickling())
    assert report.results[0].correction.statement == "g(x + 1) = g(x) + 2x + 1"
    report = check("part(2) = lambda^4*(n - 1)/(2n)", model="wigner", executor=Pickling())
    assert check(report.results[0].correction.statement, model="wigner")


def test_the_order_that_a_correction_reaches_is_not_reported():
    reached = []
    with listening(reached.append):
        assert check("sum(j, j, 0, n) = n*(n + 1)").results[0].correction
    assert reached == [0]
