"""`@define`, `--define` and `define=`."""

from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from symnef import SymnefError, check, exact_value

F = "F(n) = F(n-1) + F(n-2), F(0) = 0, F(1) = 1"
A = "A(n) = sum(binomial(n, j)^3, j, 0, n)"
x, j, mu = sympy.symbols("x j mu")
SMALL = st.integers(-3, 3)


@pytest.mark.parametrize(
    ("text", "define", "family"),
    [
        ("sum(F(j), j, 0, n) = F(n + 2) - 1", F, None),
        ("F(n+1)*F(n-1) - F(n)^2 = (-1)^n for n >= 1", F, None),
        ("(n+2)^2*A(n+2) = (7n^2 + 21n + 16)*A(n+1) + 8(n+1)^2*A(n)", A, None),
        (
            "H_n(x) = hermite_e(n, x)",
            "H(n+1, x) = x H(n, x) - n H(n-1, x); H(0, x) = 1; H(1, x) = x",
            None,
        ),
        ("U(x, n) = x^n", "U(t, 0) = 1, U(t, k) = t*U(t, k - 1)", None),
        ("T(n) = 2^n - 1 for n >= 1", "T(n) := 2T(n-1) + 1, T(1) = 1", None),
        ("E[q(k)^2] = k!*mu^k", "q(k) = p(k, y)", "poisson"),
        ("g(k) = 3k^2", "g(x) = diff(x^3, x)", None),
        ("g(x) = 4x^2", ["g(x) = λ(2x)", "lambda(t) = t^2"], None),
    ],
)
def test_proved(text, define, family):
    assert [r.verdict for r in check(text, family, define=define, order=5).results] == ["proved"]


@pytest.mark.parametrize(
    ("text", "define", "value"),
    [
        ("sum(A(j), j, 0, 2)", A, 13),
        ("g(j)", "g(x) = sum(x*j, j, 1, 3)", 6 * j),
        ("g(x)", "g(u) = diff(u*x^2, x)", 2 * x**2),
        ("g(2x) + g(1)", "g(x) = diff(x^3, x)", 12 * x**2 + 3),
        ("diff(g(g(x)), x)", "g(x) = diff(x^3, x)", 108 * x**3),
        ("g(x)", "g(u) = coeff(exp(u*x), x, 2)", x**2 / 2),
        ("g(j, x)", "g(x, j) = x - 2j", j - 2 * x),
        ("W(2)", "W(mu) = E[y^2]", 6),
        ("W(x)", "W(y) = E[y] + y", mu + x),
        ("G(2, G(2, x))", "G(n, u) = u*G(n-1, u), G(0, u) = 1", x**4),
    ],
)
def test_an_argument_keeps_its_meaning(text, define, value):
    assert exact_value(text, "poisson", define=define) == value


@given(SMALL, SMALL, SMALL, SMALL, SMALL, st.integers(0, 3))
def test_a_recurrence_against_a_loop(a, b, c, shift, start, extra):
    values = {start + i: Fraction(i * i + 1) for i in range(2 + extra)}
    first = ", ".join(f"u({i}) = {value}" for i, value in values.items())
    define = (
        f"u(n + {shift}) = ({a}n*u(n + {shift} - 1) - ({b} - u(n + {shift - 2})))/2 + {c}n, {first}"
    )
    for i in range(start + len(values), start + 9):
        n = i - shift
        values[i] = (a * n * values[i - 1] - (b - values[i - 2])) / 2 + c * n
    assert exact_value(f"u({start + 8})", define=define) == values[start + 8]
    assert (
        check(f"u({start + 8}) = {values[start + 8]}", define=define).results[0].verdict == "proved"
    )


@pytest.mark.parametrize(
    ("text", "define"),
    [
        ("u(n) = 1", "u(n) = u(n-1) + delta(n, 30), u(0) = 1"),
        ("u(n) = 1", "u(n) = u(n-1)*(n - 30)/(n - 30), u(0) = 1"),
        ("F(20 - n)*0 = 0", F),
    ],
)
def test_what_goes_wrong_past_the_order_is_not_proved(text, define):
    assert check(text, define=define).results[0].verdict in ("verified", "refuted")


@pytest.mark.parametrize(
    ("define", "message"),
    [
        (["g(x) = h(x)", "h(x) = g(x)"], "circle: g uses h uses g"),
        ("g(x) = g(x)", "circle"),
        ("g(n) = g(n+1), g(0) = 1", "circle"),
        ("g(n) = g(n-1) + g(n-2), g(0) = 1", r"missing; add ', g\(1\)"),
        ("g(n) = g(n-1)", r"missing; add ', g\(0\)"),
        ("g(n) = g(n-1), g(0) = 1, g(0) = 2", "twice"),
        ("g(n) = g(n-1), g(0) = n", "cannot depend on n"),
        ("g(n) = g(n-1), g(2) = 1", "before its first"),
        ("g(n) = g(n-1)^2, g(0) = 2", "linear"),
        ("g(n) = 1/g(n-1), g(0) = 2", "linear"),
        ("g(n) = g(n/2), g(0) = 2", "such as n - 1"),
        ("g(n, k) = g(n-1, k) + g(n-1, k-1), g(0, k) = 1", "only one argument"),
        ("g(n) = g(n - 1000), g(0) = 1", "too long"),
        (["g(x) = x", "g(x) = 2x"], "defined twice"),
        ("sin(x) = x", "part of the language"),
        ("bell(x) = x", "part of the language"),
        ("mu(x) = x", "name of a value"),
        ("g = 1", "no definition"),
        ("g(x, x) = 1", "taken"),
        ("g(x) = x for x > 0", "no conditions"),
        ("g(x) = h(x)", "no function 'h'"),
        ("g(x) = E[x]", "over y"),
        ("g(m) = E[y^m]", "parameter of binomial"),
        (["h(x) = E[x*y]", "g(x) = h(y)"], "two readings"),
        (["h(x) = E[x*y]", "g(x) = h(y_1)"], "two readings"),
        (["h(x) = E[x*y_1]", "g(x) = h(y)"], "two readings"),
        (["h(x) = x*j", "g(x) = sum(h(x), j, 0, 2)"], "make j an argument"),
        (["h(x) = x*j", "g(j) = h(1)"], "make j an argument"),
        (["g0(x) = x*x", *(f"g{i + 1}(x) = g{i}(g{i}(x))" for i in range(30))], "too large"),
        ([f"g{i}(x) = g{i + 1}(x)" for i in range(500)], "too deeply"),
        (3, "is text"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_definition_is_refused(define, message):
    with pytest.raises(SymnefError, match=message):
        exact_value("g(1)", "binomial", define=define)


def test_a_file(tmp_path):
    lines = [
        "g(2) = 2w",
        "@define g(x) = w*x  # w is set below",
        "@define bad(n) = bad(n-1)",
        "bad(1) = 1",
        "@family poisson w=3",
        "g(E[y]) = 3mu + F(0)",
    ]
    (path := tmp_path / "draft.txt").write_text("\n".join(lines))
    results = check(path, define=F, jobs=2).results
    assert [(r.line, r.verdict) for r in results] == [
        *((1, "proved"), (3, "refused"), (4, "refused"), (6, "proved"))
    ]
    assert "line 3" in results[2].detail


def test_the_commands(cli):
    assert cli("eval", "F(A(2))", "--define", F, "--define", A).output == "55\n"
    assert cli("check", "F(n) = n", "--define", F).exit_code == 1
    assert cli("check", "1 = 1", "--define", "g(n) = g(n - 1)").exit_code == 2


def test_a_mean_that_leaves_the_domain_is_seen_through_a_derivative():
    slope = "g(x) = diff(E[y, x], x)"
    (early,) = check("g(20 - k) = 1", "poisson", define=slope, order=2)
    (late,) = check("g(20 - k) = 1", "poisson", define=slope, order=22)
    assert early.verdict == late.verdict == "verified"
    assert "not checked at k = 21..22" in late.detail
