"""Each closed form, with numbers put in by sympy, against the same thing in plain Python."""

import json
from fractions import Fraction as Q
from itertools import product
from math import comb, factorial, prod

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Product, Rational, Sum, Symbol, sympify

from symnef import Gamma, SymnefError, exact_value, recheck, recurrence
from symnef.closed_forms.finding import Candidate, Finder
from symnef.runtime.errors import UndecidedError


def at(formula, **values):
    return formula.subs({Symbol(x): sympify(value) for x, value in values.items()}).doit()


def rf(x, n):
    return prod((x + i for i in range(n)), start=Q(1))


def choose(x, n):
    return rf(x - n + 1, n) / factorial(n)


def upto(n, term, first=0):
    return sum((term(j) for j in range(first, n + 1)), Q(0))


def H(n):
    return upto(n, lambda j: Q(1, j), 1)


def laguerre(n, a, x):
    return upto(n, lambda j: choose(n + a, n - j) * (-x) ** j / factorial(j))


def legendre(n, x):
    return upto(n, lambda j: comb(n, j) * comb(n + j, j) * ((x - 1) / Q(2)) ** j)


def hermite(n, x):
    return 1 if not n else x * hermite(n - 1, x) - (n > 1 and (n - 1) * hermite(n - 2, x))


def monic(k, y, mu, v0, v1, v2):
    V, slope, last, now = v0 + v1 * mu + v2 * mu**2, v1 + 2 * v2 * mu, 0, Q(1)
    for j in range(k):
        last, now = now, (y - mu - j * slope) * now - j * (1 + (j - 1) * v2) * V * last
    return now


def binomial_mean(g, m, mu):
    return upto(m, lambda y: comb(m, y) * (mu / m) ** y * (1 - mu / m) ** (m - y) * g(y))


def from_cumulants(k, cumulant):
    moments = [Q(1)]
    for n in range(k):
        moments.append(sum(comb(n, j) * cumulant(j + 1) * moments[n - j] for j in range(n + 1)))
    return moments[k]


A, B, D, X = Q(2, 7), Q(-5, 3), Q(9, 4), Q(3, 5)
SUMS = [
    (
        "sum(binomial(n, j)^2, j, 0, n)",
        "binomial(2*n, n)",
        lambda n: upto(n, lambda j: comb(n, j) ** 2),
    ),
    (
        "sum(binomial(a, j)*binomial(b, n - j), j, 0, n)",
        "binomial(a + b, n)",
        lambda n: upto(n, lambda j: choose(A, j) * choose(B, n - j)),
    ),
    (
        "sum((-1)^j*binomial(2n, j)^3, j, 0, 2n)",
        "(-1)**n*factorial(3*n)/factorial(n)**3",
        lambda n: upto(2 * n, lambda j: (-1) ** j * comb(2 * n, j) ** 3),
    ),
    (
        "hyper([-n, b], [d], 1)",
        "rf(d - b, n)/rf(d, n)",
        lambda n: upto(n, lambda j: rf(-n, j) * rf(B, j) / rf(D, j) / factorial(j)),
    ),
    (
        "sum((-1)^j*binomial(n, j)^2, j, 0, n)",
        None,
        lambda n: upto(n, lambda j: (-1) ** j * comb(n, j) ** 2),
    ),
    (
        "sum((-1)^j*binomial(n, j)*binomial(j, 11), j, 0, n)",
        "-KroneckerDelta(n, 11)",
        lambda n: upto(n, lambda j: (-1) ** j * comb(n, j) * comb(j, 11)),
    ),
    ("prod(1 - 1/j^2, j, 2, n)", None, lambda n: prod(1 - Q(1, j * j) for j in range(2, n + 1))),
    ("sum(j*j!, j, 0, n)", "factorial(n + 1) - 1", lambda n: upto(n, lambda j: j * factorial(j))),
    ("sum(j^3, j, 1, n)", "n**2*(n + 1)**2/4", lambda n: upto(n, lambda j: j**3)),
    ("sum(j, j, 3, n - 1)", None, lambda n: sum(range(3, n))),
    (
        "sum(binomial(n, j)/(j + 1), j, 0, n)",
        "(2**(n + 1) - 1)/(n + 1)",
        lambda n: upto(n, lambda j: Q(comb(n, j), j + 1)),
    ),
    ("sum(harmonic(j), j, 1, n)", "(n + 1)*harmonic(n) - n", lambda n: upto(n, H)),
    (
        "sum(1/(2j - 1), j, 1, n)",
        "harmonic(2*n) - harmonic(n)/2",
        lambda n: upto(n, lambda j: Q(1, 2 * j - 1), 1),
    ),
    (
        "sum(binomial(n - j, j), j, 0, n)",
        "fibonacci(n + 1)",
        lambda n: upto(n, lambda j: comb(n - j, j)),
    ),
    (
        "sum(laguerre(j, a, x), j, 0, n)",
        "assoc_laguerre(n, a + 1, x)",
        lambda n: upto(n, lambda j: laguerre(j, A, X)),
    ),
    (
        "sum((2j + 1)*legendre(j, x)*legendre(j, a), j, 0, n)",
        None,
        lambda n: upto(n, lambda j: (2 * j + 1) * legendre(j, X) * legendre(j, A)),
    ),
    (
        "sum(binomial(n, j)*hermite_e(j, x)*a^(n - j), j, 0, n)",
        "hermite_prob(n, x + a)",
        lambda n: upto(n, lambda j: comb(n, j) * hermite(j, X) * A ** (n - j)),
    ),
    ("prod(j - 30, j, 0, n)", "rf(-30, n + 1)", lambda n: prod(range(-30, n - 29))),
    ("sum(j, j, n, 10)", None, lambda n: sum(range(n, 11))),
    ("sum(min(j, 11), j, 0, n)", None, lambda n: upto(n, lambda j: min(j, 11))),
    ("binomial(-2, n)", None, lambda n: choose(-2, n)),
    ("legendre(n, 0)", None, lambda n: legendre(n, 0)),
    ("legendre(n - 2, x)", None, lambda n: legendre(n - 2, X)),
    ("coeff(atan(t), t, n)", None, lambda n: n % 2 and Q((-1) ** (n // 2), n)),
    ("coeff(sqrt(1 + t), t, n)", None, lambda n: choose(Q(1, 2), n)),
    ("diff(x^a, x, n)/x^a", None, lambda n: rf(A - n + 1, n) / X**n),
    (
        "harmonic(n - 2)*sum(j, j, 0, n) + n!",
        None,
        lambda n: H(n - 2) * sum(range(n + 1)) + factorial(n),
    ),
]


@pytest.mark.parametrize(("text", "written", "direct"), SUMS, ids=[row[0] for row in SUMS])
def test_one_index(text, written, direct):
    formula = sympify(str(exact_value(text)))
    assert not formula.has(Sum, Product)
    assert written is None or formula == sympify(written)
    formula = at(formula, a=A, b=B, d=D, x=X)
    assert [at(formula, n=n) for n in range(16)] == [direct(n) for n in range(16)]


@pytest.mark.parametrize(
    ("text", "direct"),
    [
        ("sum(x^j, j, 0, n)", lambda n, x: upto(n, lambda j: x**j)),
        (
            "sum(j*binomial(n, j)*x^j, j, 0, n)",
            lambda n, x: upto(n, lambda j: j * comb(n, j) * x**j),
        ),
        ("prod(2 + x*j, j, 1, n)", lambda n, x: prod(2 + x * j for j in range(1, n + 1))),
        (
            "sum((-1)^j*binomial(x, j), j, 0, n)",
            lambda n, x: upto(n, lambda j: (-1) ** j * choose(x, j)),
        ),
    ],
)
def test_special_values_of_a_parameter(text, direct):
    formula = exact_value(text)
    for x, n in product((-1, 0, 1, 2), range(8)):
        assert at(at(formula, n=n), x=x) == direct(n, x)


@pytest.mark.parametrize(
    ("text", "direct"),
    [
        ("sum(binomial(j, l), j, 0, k)", lambda k, l: upto(k, lambda j: comb(j, l))),
        (
            "sum((-1)^j*binomial(k, j), j, 0, l)",
            lambda k, l: upto(l, lambda j: (-1) ** j * comb(k, j)),
        ),
        ("sum(binomial(j, 2), j, l, k)", lambda k, l: upto(k, lambda j: comb(j, 2), l)),
        ("sum(j*2^j, j, l, k)", lambda k, l: upto(k, lambda j: j * 2**j, l)),
        ("sum(binomial(2, k)*binomial(l, j), j, 0, l)", lambda k, l: comb(2, k) * 2**l),
    ],
)
def test_two_indices(text, direct):
    formula = exact_value(text)
    for k, l in product((0, 1, 2, 3, 7, 15), repeat=2):
        assert at(formula, k=k, l=l) == direct(k, l)


MU, M = Q(7, 5), 4
BINOMIAL = MU, 0, 1, Q(-1, M)
MEANS = [
    (
        "E[y^k]",
        "gamma",
        lambda k: from_cumulants(k, lambda n: D * factorial(n - 1) * (MU / D) ** n),
    ),
    ("E[y^k]", "poisson", lambda k: from_cumulants(k, lambda n: MU)),
    ("E[y^k]", "gaussian", lambda k: from_cumulants(k, lambda n: {1: MU, 2: A}.get(n, 0))),
    (
        "E[(2y + x)^k]",
        "gaussian",
        lambda k: from_cumulants(k, lambda n: {1: 2 * MU + X, 2: 4 * A}.get(n, 0)),
    ),
    ("E[(y - mu)^k]", "gaussian", lambda k: from_cumulants(k, lambda n: A * (n == 2))),
    ("E[y^n]", "binomial", lambda k: binomial_mean(lambda y: y**k, M, MU)),
    (
        "E[y*p(k, y)^2]",
        "binomial",
        lambda k: binomial_mean(lambda y: y * monic(k, y, *BINOMIAL) ** 2, M, MU),
    ),
    (
        "E[p(k, y)^2]",
        "morris",
        lambda k: binomial_mean(lambda y: monic(k, y, *BINOMIAL) ** 2, M, MU),
    ),
    ("E[p(k, y), x]", "binomial", lambda k: binomial_mean(lambda y: monic(k, y, *BINOMIAL), M, X)),
    (
        "E[p(k, x + y)]",
        "binomial",
        lambda k: binomial_mean(lambda y: monic(k, X + y, *BINOMIAL), M, MU),
    ),
    (
        "E[p(k, y)*p(l, y)]",
        "binomial",
        lambda k: binomial_mean(lambda y: monic(k, y, *BINOMIAL) * monic(2, y, *BINOMIAL), M, MU),
    ),
    ("p(k, 0)", "gamma", lambda k: monic(k, 0, MU, 0, 0, 1 / D)),
    ("p(k, x)", "poisson", lambda k: monic(k, X, MU, 0, 1, 0)),
]


@pytest.mark.parametrize(("text", "family", "direct"), MEANS, ids=[str(x[:2]) for x in MEANS])
def test_families(text, family, direct):
    values = {"mu": MU, "m": M, "alpha": D, "sigma2": A, "x": X, "l": 2}
    formula = exact_value(text, family)
    formula = formula.subs({**values, "v0": 0, "v1": 1, "v2": Rational(-1, M)})
    assert [at(formula, k=k, n=k) for k in range(16)] == [direct(k) for k in range(16)]


@settings(max_examples=6, deadline=None)
@given(st.integers(0, 3), st.integers(-2, 2), st.integers(1, 3), st.integers(-3, 3), st.booleans())
def test_random_sums(power, shift, first, z, is_definite):
    """Each has a closed form, by the binomial theorem or by Gosper's algorithm."""
    weight = "*binomial(n, j)" * is_definite
    formula = exact_value(f"sum((j + {shift})^{power}*({z})^j{weight}, j, {first}, n)")
    for n in range(16):
        terms = (
            (j + shift) ** power * z**j * comb(n, j) ** is_definite for j in range(first, n + 1)
        )
        assert at(formula, n=n) == sum(terms)


@pytest.mark.parametrize("relation", ["==", "!=", ">", ">=", "<", "<="])
def test_a_case_beside_a_sum(relation):
    k, l, j = sympy.symbols("k l j", integer=True, nonnegative=True)
    case = sympy.Piecewise((5, sympy.Rel(k, l, relation)), (2, True))
    formula = exact_value(sympy.Sum(j, (j, 0, k)) * case)
    for point in ({k: a, l: b} for a, b in product(range(4), repeat=2)):
        assert formula.subs(point) == sum(range(point[k] + 1)) * case.subs(point)


def test_sympy_expressions_keep_their_symbols():
    n, j = Symbol("n", integer=True, nonnegative=True), Symbol("j", integer=True)
    assert exact_value(Sum(sympy.binomial(n, j), (j, 0, n))) == 2**n
    assert exact_value(Product(2 * j, (j, 1, n))) == 2**n * sympy.factorial(n)
    assert exact_value(Gamma(1).p(n, 0, 1)) == (-1) ** n * sympy.factorial(n)


@pytest.mark.parametrize("wrong", ["2**n + 1", "2**n + KroneckerDelta(n, 40)", "2**n + ff(n, 20)"])
def test_a_wrong_candidate_is_never_given(monkeypatch, wrong):
    monkeypatch.setattr(Finder, "candidates", lambda *_: iter([Candidate(sympify(wrong))]))
    with pytest.raises(UndecidedError, match="no closed form"):
        exact_value("sum(binomial(n, j), j, 0, n)")


def test_without_a_closed_form_the_recurrence_is_given(cli):
    result = cli("eval", "sum(1/j!, j, 0, n)", "--format", "json")
    assert result.exit_code == 3
    assert "--set n=3" in result.stderr
    assert "S(n + 2)" in result.stderr
    coefficients = sympify(json.loads(result.stdout)["coefficients"])
    terms = (upto(5 + i, lambda j: Q(1, factorial(j))) for i in range(3))
    assert sum(at(c, n=5) * x for c, x in zip(coefficients, terms, strict=True)) == 0


def test_an_undefined_expression_is_bad_input():
    with pytest.raises(SymnefError, match="undefined: at n = 5") as error:
        exact_value("sum(1/(j - 5), j, 0, n)")
    assert not isinstance(error.value, UndecidedError)


def test_each_case_has_a_certificate(cli, tmp_path):
    path = tmp_path / "proof.json"
    result = cli("eval", "sum(x^j, j, 0, n)", "--explain", "--certificate", path)
    assert "Proof" in result.stdout
    assert [x.verdict for x in recheck(path).results] == ["accepted"] * 2


def test_an_initial_value_with_another_index():
    found = recurrence("n!*sum(j, j, 0, l)", "n")
    assert found.initial == [sympify("l*(l + 1)/2")]
    found = recurrence("2^n*sum(j^j, j, 1, l)", "n")
    assert at(found.initial[0], l=3) == 1 + 2**2 + 3**3


@pytest.mark.parametrize(
    ("text", "direct"),
    [
        ("coeff((1 + t)^a, t, n)", lambda a, n, k: choose(a, n)),
        ("coeff(t*(1 + t^2)^a, t, n)", lambda a, n, k: n % 2 * choose(a, n // 2)),
        (
            "binomial(a, k - 1)*sum(j, j, 0, n)",
            lambda a, n, k: k and choose(a, k - 1) * comb(n + 1, 2),
        ),
        (
            "binomial(n - 3, k)*sum(j, j, 0, n)",
            lambda a, n, k: choose(n - 3, k) * comb(n + 1, 2),
        ),
    ],
)
def test_symbols_may_get_their_values_in_any_order(text, direct):
    formula = exact_value(text)
    for a, n, k in product((-2, -1, 0, 3), (0, 1, 5), (0, 1, 3)):
        assert at(at(at(formula, a=a), n=n), k=k) == direct(a, n, k)


@pytest.mark.parametrize(
    ("text", "gap", "direct"),
    [
        ("k*sum(j, j, 0, n)/(n - 2)", 2, lambda n, k: Q(k * comb(n + 1, 2), n - 2)),
        ("k*sum(j, j, 0, n)/n", 0, lambda n, k: Q(k * (n + 1), 2)),
        ("prod(j - 3, j, 1, n)/(n - 5)", 5, lambda n, k: rf(-2, n) / (n - 5)),
    ],
)
def test_only_an_index_without_a_value_is_left_out(text, gap, direct):
    formula = exact_value(text)
    assert at(formula, k=1, n=gap) in (sympy.nan, sympy.zoo)
    for n, k in product({*range(8)} - {gap}, (0, 1, 4)):
        assert at(formula, k=k, n=n) == direct(n, k)


@pytest.mark.parametrize("family", ["poisson", "negative-binomial"])
def test_a_sum_of_stirling_numbers_is_its_own_closed_form(family):
    moment = exact_value("E[y^k]", family)
    assert exact_value(moment) == moment


def jacobi(n, a, b, x):
    low, high = Q(x - 1, 2), Q(x + 1, 2)
    return upto(n, lambda j: choose(n + a, n - j) * choose(n + b, j) * low**j * high ** (n - j))


def power_series(n, a, x):
    """The coefficients of (x + 2t)^a, and some zeros."""
    found = [1] + [0] * n
    for _ in range(a):
        found = [x * c + 2 * last for c, last in zip(found, [0, *found], strict=False)]
    return found


@pytest.mark.parametrize(
    ("text", "tops", "direct"),
    [
        ("harmonic(n - 2)*a", (1,), lambda n, a, x: H(n - 2)),
        ("binomial(a, n)", (-2, 1), lambda n, a, x: choose(a, n)),
        ("binomial(a, n - 1)", (-2, -1), lambda n, a, x: n and choose(a, n - 1)),
        (
            "sum(binomial(a, j)*binomial(x, n - j), j, 0, n)",
            (-2, 1),
            lambda n, a, x: upto(n, lambda j: choose(a, j) * choose(x, n - j)),
        ),
        ("laguerre(n, a, x)", (-2, -1), laguerre),
        (
            "sum(laguerre(j, a, x), j, 0, n)",
            (-3,),
            lambda n, a, x: upto(n, lambda j: laguerre(j, a, x)),
        ),
        ("jacobi(n, a, -a, x)", (-1, 2), lambda n, a, x: jacobi(n, a, -a, x)),
        ("jacobi(n, a, -1, x)", (-2, -1, 1), lambda n, a, x: jacobi(n, a, -1, x)),
        ("diff(x^a, x, n)", (1, 3), lambda n, a, x: (n <= a) and rf(a - n + 1, n) * x ** (a - n)),
        ("coeff((x + 2t)^a, t, n)", (1, 3), lambda n, a, x: power_series(n, a, x)[n]),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_whole_parameters_in_python_and_from_json(cli, text, tops, direct):
    read = sympify(json.loads(cli("eval", text, "--format", "json").stdout)["value"])
    for formula, n, a, x in product((exact_value(text), read), (0, 1, 3), tops, (0, 2)):
        values = [("x", x), ("a", a), ("n", n)]
        for order in (values, values[::-1]):
            assert formula.subs(order).doit() == direct(n, a, x)


def test_a_binomial_prints_as_it_is_typed(cli):
    assert cli("eval", "binomial(n, k)").stdout == "binomial(n, k)\n"
    assert exact_value("binomial(n, k)") == sympify("binomial(n, k)")


def test_stirling_numbers_are_0_below_0():
    formula = exact_value("stirling1(n - 2, k) + stirling2(n - 2, k)")
    assert [at(formula, n=n, k=0) for n in range(4)] == [0, 0, 2, 0]


def test_kummers_sum_wherever_it_has_a_value():
    formula = exact_value("sum(binomial(n, j)*rf(a, j)/rf(1 + a + n, j), j, 0, n)")
    for n, a in product(range(10), range(-12, 2, 2)):
        if rf(1 + a + n, n):
            terms = (comb(n, j) * rf(a, j) / rf(1 + a + n, j) for j in range(n + 1))
            assert at(formula, n=n, a=a) == sum(terms)


def test_a_sum_between_two_indices_with_a_third():
    formula = exact_value("sum(binomial(j, l), j, k, n)")
    for k, l, n in product((0, 1, 4), repeat=3):
        assert at(formula, k=k, l=l, n=n) == sum(comb(j, l) for j in range(k, n + 1))


def test_a_high_power_in_an_expectation():
    formula = at(exact_value("E[y^20*p(k, y)]", "gamma"), alpha=2, mu=2)
    y = Symbol("y")
    for k in (0, 3, 20, 21):
        terms = sympy.laguerre_poly(k, y, 1, polys=True).terms()
        mean = sum(c * factorial(21 + e) for (e,), c in terms)
        assert at(formula, k=k) == (-1) ** k * factorial(k) * mean


def test_large_constants_stay_inside_factorials():
    k, x = sympy.symbols("k x")
    formula = exact_value("diff(x^20, x, k)")
    assert formula.has(sympy.ff(20, k))
    assert [at(formula, x=0, k=k) for k in (19, 20, 21)] == [0, factorial(20), 0]
    assert Gamma(3).moment(k, x) == x**k * sympy.rf(3, k) / 3**k


def test_a_long_recurrence_is_not_quoted():
    with pytest.raises(UndecidedError, match="long recurrence in n") as error:
        exact_value("sum(j^j*binomial(40, j), j, n, 40)")
    assert error.value.recurrence.initial[40] == 40**40
