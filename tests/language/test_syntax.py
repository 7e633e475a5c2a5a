import pytest
from sympy import Abs, E, KroneckerDelta, Rational, Symbol, log, sqrt, symbols

from symnef import SymnefError, check
from symnef.evaluation.formulas import Formula
from symnef.language.vocabulary import parse_name

a, b, k, n, x, y, mu, lamda, s1, s2, x_1 = symbols("a b k n x y mu lamda s1 s2 x_1")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-5/3", Rational(-5, 3)),
        ("0.1 + 1e-3", Rational(101, 1000)),
        ("2² + 5!! − 3!", 13),
        ("-x^2", -(x**2)),
        ("2^3^2", 512),
        ("x**-1 × y⁻²", 1 / (x * y**2)),
        ("xᵏ⁺¹ y²ⁿ", x ** (k + 1) * y ** (2 * n)),
        ("log_2(x) + log₃(y) + log_{10}(n)", log(x, 2) + log(y, 3) + log(n, 10)),
        ("log_2(8) + log(1, 3)", 3),
        ("2|-x| - |y|", 2 * Abs(x) - Abs(y)),
        ("max(1,5) + sum(j, j, 1,2)", 8),
        ("v₁ + pin/n + p_in", Symbol("v1") + Symbol("pin") / n + Symbol("p_in")),
        ("3x^2y", 3 * x**2 * y),
        ("µ(1 − μ)^2", mu * (1 - mu) ** 2),
        ("λ s1 s2/sqrt(n)", lamda * s1 * s2 / sqrt(n)),
        ("2|x| + |y|", 2 * Abs(x) + Abs(y)),
        ("log(e k)", log(E * k)),
        ("x₁ + x_{1} + x_1", 3 * x_1),
        ("x^{n+1}[a + b]", x ** (n + 1) * (a + b)),
        ("a(b + 1)*delta(s1, s2)", a * (b + 1) * KroneckerDelta(s1, s2)),
        ("sum(j^2, j, 1, 4) + prod(j, j, 2, 1) + diff(x^2, x)", 31 + 2 * x),
    ],
)
def test_value(text, value):
    assert (Formula(text).at({}) - value).expand() == 0


@pytest.mark.parametrize(
    "text",
    ["1/0", "0*(1/0)", "sqrt(-1)", "9^9^9^9", "(a+b+x+y+n)^999", "x = 1", "", "V2x(1)", "E[y]^"],
)
def test_a_bad_value_is_refused(text):
    with pytest.raises(SymnefError):
        Formula(text).at({})


@pytest.mark.parametrize("text", ["sqrt2", "log2", "expx", "oo", "mu + mu2", "a + b + ab"])
def test_a_value_makes_no_unintended_symbol(text):
    with pytest.raises(SymnefError, match=r"one name|finite"):
        Formula(text).at({})


@pytest.mark.parametrize(
    ("text", "family", "subs"),
    [
        ("xy = 2", None, {"xy": 2}),
        ("size*snr + p_in = p_in + snr*size", None, None),
        ("(x + x1 + x2)^2 >= 0", None, None),
        ("p_1^2 + a_1^2 >= 0", None, None),
        ("p^2(1 - p) = p^2 - p^3", None, None),
        ("x^3 > 0 for all x > 0", None, None),
        ("V(mu) = sigma^2", "gaussian", {"sigma2": "sigma^2"}),
        ("V(μ) = v₀ + v₁μ + v₂μ²", "morris", None),
        ("z_x(y)^2 = (y - x)^2/x", "poisson", None),
        ("pₖ₊₁(y) + p₂ₖ(y) = p(k + 1, y) + p(2k, y)", "poisson", None),
    ],
)
def test_what_has_one_reading_is_read(text, family, subs):
    assert check(text, family, subs=subs, order=3)


@pytest.mark.parametrize(
    "text",
    [
        "(-3/2)!!",
        "(-2)!!",
        "stirling1(10^30, 2)",
        "ff(x, 10^6)",
        "tan(rf(10^30, 1/2))",
    ],
)
def test_a_count_in_a_value_is_whole_and_small(text):
    with pytest.raises(SymnefError):
        Formula(text).at({})


def test_names():
    assert {parse_name(name) for name in ("λ", "lambda", " lamda ")} == {"lamda"}
    for name in ("2x", "pi", "a b", ""):
        with pytest.raises(SymnefError):
            parse_name(name)


@pytest.mark.parametrize(
    ("text", "column", "advice"),
    [
        ("1/2x = x/2", 3, "(1/2)*x or 1/(2*x)"),
        ("k!=1", 1, "k! = 1"),
        ("2 3 = 6", 2, "2*3 or 23"),
        ("e^2x = 1", 3, "e^(2*x)"),
        ("||x| - 1| = 0", 1, "abs("),
        ("gamma(k + 1) = k!", 0, "gamma*("),
        ("1 = foo(k)", 4, "foo*("),
        ("p(1 - p) = 1", 6, "p*("),
        ("c(1 - x) = 1", 0, "c(k, l)"),
        ("sin x = 0", 0, "sin("),
        ("(x + 1 = 2", 0, "')'"),
        ("x + = 2", 4, "expected a number"),
        ("0,5 = 1/2", 1, "0.5"),
        ("V'(mu) = 1", 1, "diff("),
        ("0 < x != 1", 5, "condition only"),
        ("x + 1", 5, "symnef eval"),
        ("(x + y)^2 = x^2 + 2xy + y^2", 19, "x*y"),
        ("log(ek) = 1 + log(k)", 4, "e*k"),
        ("logn = 0", 0, "log(n)"),
        ("E[y^2] = μ2 + V(μ)", 9, "mu^2"),
        ("(y − μ)2 >= 0", 7, "(y − μ)^2"),
        ("sin^2(x) <= 1", 0, "sin(...)^2"),
        ("V²(mu) > 0", 0, "V(...)^2"),
        ("p_2^2(y) >= 0", 0, "p_2(...)^2"),
        ("𝑠𝑖𝑛(x) <= 1", 0, "as sin"),
        ("sqrt[3]{8} = 2", 0, "^(1/3)"),
        ("f_2(t) = 1", 0, "no subscript"),
        ("H_2(y) = y^2 - 1", 0, "no function"),
        ("E[p_2] = 0", 2, "p(...)"),
        ("sum(x_j, j, 1, n) = n*x_j", 4, "does not vary"),
        ("x₁ = x1", 0, "spell them alike"),
        ("x₁₊₁ = 0", 0, "not a name"),
        ("E[Y] = mu", 0, "as y"),
        ("prod(1/2^j, j, 0, oo) = 0", 18, "finite"),
        ("|2|x| - 1| >= 0", 6, "abs("),
        ("e^-2x > 0", 4, "e^(-2*x)"),
        ("e^-λx > 0", 4, "e^(-λ*x)"),
        ("max(1,000, 2) = 1000", 0, "1000"),
        ("p(2, 0,5) = 0", 0, "0.5"),
        ("(-1)^k = 1 for k >= 0 positive", 22, "'positive'"),
        ("k + l > 0 for k > 0 or l > 0", 20, "'or'"),
        ("V(mu) = sigma^2", 8, "sigma2"),
        ("V(mu) = v0 + v1 mu + v2 mu^2", 8, "morris"),
        ("sum(j, 1, 0, k) = 1", 0, "name of a variable"),
    ],
)
def test_an_error_points_at_its_place_and_gives_the_fix(text, column, advice):
    with pytest.raises(SymnefError) as caught:
        check(text)
    message, shown, caret = str(caught.value).split("\n")
    assert advice in message
    assert caret.index("^") - shown.index(text) == column


@pytest.mark.parametrize(
    "text",
    [
        "τ_{k+1}(y) = y τ_k(y) − k(k−1) τ_{k−1}(y)",
        "p̂_2(y) == phat(2, y) + 0*â(k)",
        "E_x[y] ≤ E(y, x) for k ≥ 1 and k ≠ 3",
        "p₂(y) = y² - 1",
    ],
)
def test_the_papers_notation(text):
    assert check(text, "sech", subs={"r": 1, "mu": 0}, order=4)


@pytest.mark.parametrize(
    "text",
    [
        "9^9^9^9",
        "(" * 5000 + "x" + ")" * 5000,
        "-" * 5000 + "x",
        "x+" * 20_000 + "x",
        "1e9999999999",
        "exp(exp(exp(100)))",
        "(x + y + u + w + t)^1000",
        "sum(j, j, 0, 10^12)",
        "p(10^5, y)",
        "E[y^3000]",
        "sqrt(10^4000 + 1)",
        "sin(" * 20 + "x" + ")" * 20,
        "+".join(f"x{n}" for n in range(100)),
        "+".join(f"n{n}!" for n in range(8)),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_too_large_is_refused(text):
    with pytest.raises(SymnefError, match=r"too (large|long|many|deeply)|would fit"):
        check(f"{text} = 0", "sech")
