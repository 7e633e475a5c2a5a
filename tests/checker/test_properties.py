"""Verdicts against direct evaluation in Python's fractions, far past the order; and fuzzing."""

from fractions import Fraction
from functools import cache
from math import comb, factorial, prod

import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from symnef import SymnefError, check, exact_value

FAR = 45
MEAN, POINT = Fraction(3, 2), Fraction(2, 7)


@cache
def charlier(k, y):
    """Poisson's p_k by its explicit sum, which symnef does not use."""
    terms = (comb(k, j) * (-MEAN) ** (k - j) * prod(y - i for i in range(j)) for j in range(k + 1))
    return sum(terms) if k >= 0 else 0


def falling(y, k):
    return prod(y - i for i in range(k))


@st.composite
def identities(draw):
    """Two sides as text, and their difference as a function. `slip` = 0 makes it true."""
    slip, y = draw(st.sampled_from([0, 0, 1, -1])), POINT
    return draw(
        st.sampled_from(
            [
                (
                    "p(k, y + 1) - p(k, y)",
                    f"k*p(k - 1 + {slip}, y)",
                    lambda k: charlier(k, y + 1) - charlier(k, y) - k * charlier(k - 1 + slip, y),
                ),
                (
                    "p(k, y + 3)",
                    f"sum(binomial(k, j)*ff(3, k - j)*p(j, y), j, {abs(slip)}, k)",
                    lambda k: (
                        charlier(k, y + 3)
                        - sum(
                            comb(k, j) * falling(3, k - j) * charlier(j, y)
                            for j in range(abs(slip), k + 1)
                        )
                    ),
                ),
                (
                    "sum(j*j!, j, 0, k)",
                    f"(k + 1)! - 1 + {slip}*k",
                    lambda k: (
                        sum(j * factorial(j) for j in range(k + 1))
                        - factorial(k + 1)
                        + 1
                        - slip * k
                    ),
                ),
                (
                    "E[p(k, y)^2]",
                    f"k!*(({-1 if slip else 1})*mu)^k",
                    lambda k: bool(slip) * (k % 2),
                ),
            ]
        )
    )


@st.composite
def late_terms(draw):
    """A term that is 0 up to some large k, as text and as a function."""
    n = draw(st.integers(5, FAR - 8))
    return draw(
        st.sampled_from(
            [
                ("0", lambda k: 0),
                ("0*k!", lambda k: 0),
                (f"delta(k, {n})", lambda k: k == n),
                (f"binomial(k, {n})", lambda k: comb(k, n)),
                (f"p(k - {n}, y)", lambda k: charlier(k - n, POINT)),
                (f"sum(2^j, j, {n}, k)", lambda k: k >= n),
                (f"prod(k - j, j, 0, {n})*2^k", lambda k: k > n),
                (f"sum(delta(j, {n})*j!, j, 0, k)", lambda k: k >= n),
                (f"prod(1 - delta(j, {n}), j, 0, k) - 1", lambda k: k >= n),
                (f"sum(binomial(k, j)*binomial(j, {n}), j, 0, k)", lambda k: k >= n),
                (f"ff({n}, k)/ff({n}, k) - 1", None),
                (f"0*sum(1/(j - {n}), j, 0, k)", None),
            ]
        )
    )


@cache  # different draws often spell one statement
def result_of(statement):
    (result,) = check(statement, "poisson", order=3, subs={"mu": MEAN}).results
    return result


@settings(max_examples=80)
@given(identities(), late_terms(), st.sampled_from(["1", "(k + 1)", "2^k", "(1/k!)"]))
def test_verdicts_agree_with_direct_evaluation(identity, late, factor):
    (left, right, difference), (extra, term) = identity, late
    result = result_of(f"{factor}*({left}) = {factor}*({right} + {extra})")
    first = next((k for k in range(FAR) if difference(k) or (term and term(k))), None)
    if first is not None:
        assert result.verdict != "proved"
        assert first > 3 or result.verdict == "refuted"
        assert result.verdict != "refuted" or result.counterexample.at["k"] == first
    else:
        assert result.verdict == ("proved" if term else "verified")


def arithmetic(functions):
    def grow(parts):
        return st.one_of(
            st.builds("({} {} {})".format, parts, st.sampled_from("+-*/"), parts),
            st.builds("({})^{}".format, parts, st.sampled_from(["2", "3", "(-1)", "(1/2)"])),
            st.builds(str.format, st.sampled_from(functions), parts),
        )

    return st.recursive(
        st.sampled_from(["x", "x", "k", "1", "2", "(-3)", "pi"]), grow, max_leaves=5
    )


ELEMENTARY = ["sqrt({})", "exp({})", "log({})", "abs({})", "sin({})", "atan({})"]


@settings(max_examples=40)
@given(arithmetic(ELEMENTARY), st.sampled_from(["-3/2", "1/3", "2"]))
def test_a_symbolic_value_agrees_with_sympy_at_a_point(text, point):
    x, k = sympy.symbols("x k")
    try:
        exact_value(f"{text} + 0*(x + k)", subs={"x": point, "k": 2})
    except SymnefError:
        return
    at = {x: sympy.Rational(point), k: 2}
    theirs = sympy.sympify(text).subs(at).evalf(40)
    assert abs(exact_value(text).subs(at).evalf(40) - theirs) <= 1e-25 * (1 + abs(theirs))


@given(st.lists(st.integers(-4, 4), min_size=1, max_size=6), st.integers(-3, 3))
def test_polynomial_inequalities_agree_with_sympy(coefficients, low):
    x = sympy.Symbol("x", real=True)
    polynomial = sympy.Poly([1, *coefficients], x).as_expr()
    failures = sympy.solve_poly_inequality(sympy.Poly(polynomial, x), "<=")
    is_true = all(interval.sup <= low for interval in failures)
    (result,) = check(f"{polynomial} > 0 for x > {low}").results
    assert result.verdict == ("proved" if is_true else "refuted")


OTHERS = ["p(k, {})", "phat(2, {})", "E[{}]", "diff({}, x)", "coeff({}, x, k)", "({})!", "f({})"]


@settings(max_examples=40)
@given(arithmetic([*ELEMENTARY, *OTHERS, "sum({}, x, 1, k)", "binomial({}, k)", "floor({})"]))
def test_no_expression_is_refuted_against_itself(text):
    try:
        report = check(f"{text} = 2*{text} - {text}", "binomial", order=2)
    except SymnefError:
        return
    assert report.status != 1


PIECES = [*"()[]{}|,+-*/^!=<>_ .kxμ²₁≤\u0302\\'#@", "for", "p", "E", "sum", "sqrt", "9", "1e9", "0"]


@settings(max_examples=250)
@given(st.one_of(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), st.text(max_size=12)))
def test_any_text_gets_a_verdict_or_is_refused(text):
    for attempt in (text, f"{text} = 1"):
        try:
            assert check(attempt, "poisson", order=2).status in (0, 1, 3)
        except SymnefError as error:
            assert str(error)
