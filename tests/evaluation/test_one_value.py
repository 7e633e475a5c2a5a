"""`--set`, model files, `eval` and `check` give one value for one text."""

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from symnef import Model, SymnefError, check, exact_value

TEXTS = (
    *("harmonic(q)", "q!!", "q!", "stirling1(q, 0)", "stirling2(2, q)", "binomial(3, q)"),
    *("rf(2, q)", "ff(q, -1)", "q/q", "0^q", "sqrt(q)^2", "log(q)", "sum(j, j, 1, q)"),
    *("prod(j, j, q, 2)", "Gamma(q)", "diff(q^3, q)", "coeff(exp(t), t, q)", "hermite_e(q, 2)"),
    *("(q*log(4)/log(2))!", "(-1)^(q*log(4)/log(2))", "delta(q*log(2), log(4))"),
)


def attempt(work):
    try:
        return work()
    except SymnefError:
        return None


@pytest.mark.parametrize("text", TEXTS)
@given(q=st.sampled_from(["-3", "-1", "0", "1/2", "2"]))
def test_every_route_agrees(text, q):
    prior = {"atoms": [[text]]}
    value = attempt(lambda: exact_value(text, subs={"q": q}))
    assert attempt(lambda: exact_value("x", subs={"x": text, "q": q})) == value
    model = attempt(lambda: Model("gaussian", "kin", 0, prior, subs={"q": q}))
    assert (model and model.prior.atoms[0][0]) == value
    report = attempt(lambda: check(f"{text} = x", subs={"q": q, "x": value or 0}))
    assert report is None if value is None else report


@pytest.mark.parametrize(
    ("text", "subs", "value"),
    [
        ("harmonic(-1) + stirling1(-1, 0)", {}, 0),
        ("(log(8)/log(2))!", {}, 6),
        ("(-1)^(log(4)/log(2))", {}, 1),
        ("f(1, log(6) - log(2) - log(3))", {}, sympy.E),
        ("cos(pi/7) - cos(2pi/7) + cos(3pi/7)", {}, sympy.Rational(1, 2)),
        ("x - y - z", {"x": "log(6)", "y": "log(2)", "z": "log(3)"}, 0),
        ("Gamma(x)", {}, sympy.gamma(sympy.Symbol("x"))),
        ("x", {"x": "harmonic(k)"}, sympy.harmonic(sympy.Symbol("k"))),
        ("binomial(n, k)", {}, sympy.binomial(*sympy.symbols("n k"))),
    ],
)
def test_value(text, subs, value):
    assert exact_value(text, subs=subs) == value


@pytest.mark.parametrize(
    ("text", "family", "subs"),
    [
        ("(-log(4)/log(2))!", None, {}),
        ("diff(x^y, y)", None, {"x": 0, "y": 2}),
        ("(-3)!!", None, {}),
        ("1/(t*(x - 2y))", None, {"x": "log(4)", "y": "log(2)"}),
        ("1/(sqrt(mu^2) - mu)", "poisson", {}),
        ("p(sqrt(2), y)", "poisson", {}),
    ],
)
def test_undefined(text, family, subs):
    with pytest.raises(SymnefError, match="undefined"):
        exact_value(text, family, subs=subs)


def test_a_function_of_the_family_is_no_product_in_set():
    with pytest.raises(SymnefError, match="not known in --set"):
        exact_value("w", "poisson", subs={"w": "V(mu)"})


def test_the_factorial_of_a_negative_irrational():
    (x,) = (value := exact_value("abs(x - tan(2)!)")).free_symbols
    expected = abs(1 - sympy.gamma(sympy.tan(2).evalf(30) + 1))
    assert abs(value.evalf(30, subs={x: 1}) - expected) < 1e-25
