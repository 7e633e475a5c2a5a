"""Recurrences against sums that plain Python adds up."""

import csv
import io
import json
from fractions import Fraction
from math import comb, factorial

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from symnef import Gaussian, Poisson, recheck, recurrence
from symnef.checker import recurrences
from symnef.proving.operators import operator
from symnef.runtime.errors import UndecidedError

APERY = "sum(binomial(n, j)^2*binomial(n+j, j)^2, j, 0, n)"
X = Fraction(-3, 7)


def unrolled(found, count, **values):
    """The terms that the recurrence and its initial values give."""
    at = lambda e, **more: Fraction(  # noqa: E731
        str(e.subs({x: sympy.S((values | more)[x.name]) for x in e.free_symbols}))
    )
    terms = [at(x) for x in found.initial]
    order = len(found.coefficients) - 1
    while len(terms) < count:
        n = found.first + len(terms) - order
        assert n >= found.from_
        *others, last = (at(c, **{found.index.name: n}) for c in found.coefficients)
        terms.append(
            -sum(c * x for c, x in zip(others, terms[len(terms) - order :], strict=True)) / last
        )
    return terms


def total(summand, last=lambda n: n):
    return lambda n: sum(summand(n, j) for j in range(last(n) + 1))


@pytest.mark.parametrize(
    ("text", "order", "direct"),
    [
        (APERY, 2, total(lambda n, j: comb(n, j) ** 2 * comb(n + j, j) ** 2)),
        ("sum(binomial(n, j)^6, j, 0, n)", 3, total(lambda n, j: comb(n, j) ** 6)),
        (
            "sum(binomial(n, j)^4*binomial(n+j, j)^2, j, 0, n)",
            5,
            total(lambda n, j: comb(n, j) ** 4 * comb(n + j, j) ** 2),
        ),
        ("sum(binomial(n, j)^3*x^j, j, 0, n)", 3, total(lambda n, j: comb(n, j) ** 3 * X**j)),
        (
            "sum(binomial(n-j, j)*x^j, j, 0, floor(n/2))",
            2,
            total(lambda n, j: comb(n - j, j) * X**j, lambda n: n // 2),
        ),
        ("sum(1/binomial(n, j), j, 0, n)", 2, total(lambda n, j: Fraction(1, comb(n, j)))),
        (
            "sum(1/((n + 2j + 1)*(n + 2j + 7)), j, 0, n)",
            None,
            total(lambda n, j: Fraction(1, (n + 2 * j + 1) * (n + 2 * j + 7))),
        ),
        ("harmonic(n)", 2, lambda n: sum(Fraction(1, j) for j in range(1, n + 1))),
        ("(n - 15)*2^n", 1, lambda n: (n - 15) * 2**n),  # its last coefficient is 0 at 15
        ("sum((-1)^j*binomial(n, j)*binomial(j, 20), j, 0, n)", 0, lambda n: int(n == 20)),
        ("sum(j, j, n, 45)", 0, lambda n: sum(range(n, 46))),
        (
            "sum(binomial(n, j)*binomial(25, j)*2^j, j, 0, n)",
            2,
            total(lambda n, j: comb(n, j) * comb(25, j) * 2**j),
        ),
        ("1/(n - 3)", 1, lambda n: Fraction(1, n - 3)),
        ("coeff(exp(-t)/(1 - t), t, n)", 2, total(lambda n, j: Fraction((-1) ** j, factorial(j)))),
        ("integrate(t^n*exp(-t), t, 0, oo)", 1, factorial),
        ("floor(n/2)", 3, lambda n: n // 2),
    ],
)
def test_it_gives_the_sequence(text, order, direct):
    found = recurrence(text, "n")
    assert order in (None, len(found.coefficients) - 1)
    assert unrolled(found, 50, x=X) == [direct(found.first + n) for n in range(50)]


@settings(max_examples=8)
@given(st.integers(1, 2), st.integers(0, 2), st.integers(1, 4), st.sampled_from([-2, -1, 1, 3]))
def test_random_sums(power, slope, gap, base):
    found = recurrence(
        f"sum(binomial(n, j)^{power}*binomial({slope}n + j, j)*({base})^j/(j + {gap}), j, 0, n)"
    )
    direct = total(
        lambda n, j: Fraction(comb(n, j) ** power * comb(slope * n + j, j) * base**j, j + gap)
    )
    assert unrolled(found, 20) == [*map(direct, range(20))]


def test_moments_and_sympy_objects():
    found = recurrence("E[y^k]", family="gaussian")
    assert unrolled(found, 5, mu=2, sigma2=3) == [1, 2, 7, 26, 115]
    k, y, mu = sympy.Symbol("k", integer=True, positive=True), *sympy.symbols("y mu")
    found = recurrence(Poisson().p(k, y, mu), k)
    assert found.coefficients == [mu * (k + 1), k + 1 + mu - y, 1]
    assert (found.first, found.initial[0]) == (1, y - mu)


def test_a_value_that_moves_with_the_index():
    found = recurrence("x^2", "n", subs={"x": "n + 1"})
    assert unrolled(found, 4) == [1, 4, 9, 16]


def test_a_wrong_recurrence_is_never_given(monkeypatch):
    def spoiled(search, name):
        found = operator(search, name)
        return found._replace(coefficients=[found.coefficients[0] + 1, *found.coefficients[1:]])

    monkeypatch.setattr(recurrences, "operator", spoiled)
    with pytest.raises(UndecidedError):
        recurrence("sum(binomial(n, j), j, 0, n)")


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["k^k"], 3, "in k^k"),
        (["E[y^k]", "--family", "poisson"], 3, "no recurrence in k alone"),
        (["1/(k - k)"], 2, "undefined"),
        (["binomial(k, l)"], 2, "name the index"),
        (["k!", "--in", "n"], 2, "not a free symbol"),
        (["k!", "--in", "k", "--set", "k=2"], 2, "has a value"),
        (["E[y^2]", "--in", "m", "--family", "binomial"], 2, "parameter"),
        (["k! = 1"], 2, "expected an expression"),
    ],
)
def test_what_has_none(cli, arguments, status, said):
    run = cli("recurrence", *arguments)
    assert (run.exit_code, said in run.output) == (status, True)


def test_the_formats_and_the_certificate(cli, tmp_path):
    path = tmp_path / "proof.json"
    found = json.loads(cli("recurrence", APERY, "--format", "json", "--certificate", path).output)
    n = sympy.Symbol("n")
    middle = -(34 * n**3 + 153 * n**2 + 231 * n + 117)
    assert [sympy.expand(c) for c in found["coefficients"]] == [
        sympy.expand(c) for c in ((n + 1) ** 3, middle, (n + 2) ** 3)
    ]
    assert (found["from"], found["initial"]) == (0, ["1", "5"])
    assert recheck(path).results[0].verdict == "accepted"
    rows = [*csv.reader(io.StringIO(cli("recurrence", "k!", "--format", "csv").stdout))]
    assert [row[0] for row in rows[1:]] == ["coefficient", "coefficient", "from", "initial"]
    assert "telescoping" in cli("recurrence", APERY, "--explain").output


def test_a_formula_with_a_case_for_each_residue(tmp_path):
    k = sympy.Symbol("k")
    found = recurrence(Gaussian(3).moment(k, 0), k)
    assert unrolled(found, 7) == [1, 0, 3, 0, 27, 0, 405]
    found.save_certificates(path := tmp_path / "proof.json")
    assert [x.verdict for x in recheck(path).results] == ["accepted"] * 2
