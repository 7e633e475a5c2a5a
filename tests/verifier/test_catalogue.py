"""The claims about the families and their constants hold, and each fails when it should."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice

import pytest
import sympy
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational, Symbol, log, pi, sqrt, symbols

from symnef import (
    NEF,
    Binomial,
    Gamma,
    Gaussian,
    HyperbolicSecant,
    Morris,
    NegativeBinomial,
    Poisson,
    Report,
    verify,
)
from symnef.families import frames, natural_family
from symnef.families.frames import Frame
from symnef.functions import c
from symnef.language.settings import Setting
from symnef.verifier.catalogue import catalogue
from symnef.verifier.claims import a_hat_and_f, sech_bounds
from symnef.verifier.rescaling import rescaled
from symnef.verifier.row_expectations import expectations

mu, y = symbols("mu y")
PROVED = [
    "variance-function",
    "orthogonality",
    "kin-expectation",
    "generating-function",
    "addition",
    "additive-expectation",
    "rodrigues",
]
INEQUALITIES = [
    "a-monotone",
    "a-multiplicative",
    "harmonic-bound",
    "c-bound",
    "tau-coefficient-bound",
    "tau-pointwise-bound",
]
OF_A_FAMILY = [*PROVED, "affine"]
NUMERIC = {"family": "negative-binomial", "subs": {"m": "7/2", "mu": "5/3"}}


def only(*arguments, **options):
    (result,) = verify(*arguments, **options).results
    return result


def test_the_whole_catalogue_holds():
    report = verify()
    assert report
    for claim in catalogue():
        results = [result for result in report if result.claim == claim.name]
        assert len(results) == (6 if claim.per_family else 1)
        if claim.name in (*PROVED, "f-series", "classical", "tpca-threshold", *INEQUALITIES):
            assert all(result.verdict == "proved" and result.certificates for result in results)
        else:
            assert all("no proof: " in result.detail for result in results)


def test_a_claim_does_not_pass_with_nothing_checked():
    verdicts = {result.claim: result.verdict for result in verify(None, "poisson", order=0)}
    # V and psi of an image, and the block model, are checked whatever the order.
    assert {x for x in verdicts if verdicts[x] == "verified"} == {"affine", "kesten-stigum"}
    assert verdicts["orthogonality"] == "proved"
    assert only("orthogonality", NEF(mu**3, mu), order=0).verdict == "undecided"
    assert only("entrywise-threshold", order=0).verdict == "undecided"


def test_a_result_has_the_order_that_was_checked():
    names = ["thm-2.3", "mixed-model", "kesten-stigum", "table-1", "harmonic-bound"]
    assert [x.order for x in verify(names, "poisson", order=100)] == [4, 12, None, None, 100]


@pytest.mark.parametrize(
    ("family", "mean"),
    [
        (Morris(), mu),
        (Morris(1, 3, 2), -4),
        (Morris(0, 1, -1), mu),
        (Binomial(3), Rational(1, 2)),
        (Gamma(sqrt(2)), 1 + sqrt(3)),
        (HyperbolicSecant(pi), 1),
        (NegativeBinomial().affine(-2, 3), mu),
        (Gaussian(y), Symbol("x")),
        (Gamma(Symbol("a") + Symbol("theta")), mu),
        ("chi-squared", mu),
        (Binomial(10**30), mu),
        (NegativeBinomial(10**9), 1),
        (Gamma(10**7), mu),
    ],
    ids=str,
)
def test_unusual_families(family, mean):
    report = verify(OF_A_FAMILY, family, order=5, subs=None if mean == mu else {"mu": mean})
    assert [result.verdict for result in report] == ["proved"] * 7 + ["verified"], report


def test_a_cubic_variance_is_not_orthogonal():
    results = {result.claim: result for result in verify(OF_A_FAMILY, NEF(mu**3, mu))}
    found = results.pop("orthogonality").counterexample
    assert (found.at, found.left, found.right) == ({"k": 3, "l": 2}, 6 * mu**9, 0)
    assert results.pop("kin-expectation").counterexample.at == {"k": 2}
    assert results.pop("variance-function").verdict == "undecided"
    assert Report(list(results.values()))
    assert only("orthogonality", NEF(mu**3, mu), order=2).verdict == "verified"


def test_a_late_failure_is_found_at_its_first_indices():
    # At mu = 0 the fifth power first shows in the seventh cumulant.
    check = partial(only, "orthogonality", NEF(Symbol("w") + mu**5, mu), subs={"mu": 0})
    assert check(order=3).verdict == "verified"
    assert check(order=4).counterexample.at == {"k": 4, "l": 3}


@pytest.mark.parametrize("claim", ["rodrigues", "orthogonality", "kin-expectation", "addition"])
def test_a_failure_in_generic_coordinates_is_repeated_after_substitution(monkeypatch, claim):
    honest = Frame.rows

    def rows(frame, kind, point=None):
        V, slope, v = (frame.local_variance[n] for n in range(3))
        for k, row in enumerate(honest(frame, kind, point)):
            yield row + frame.y * (slope**2 - 4 * v * V) if (kind, k) == ("p", 4) else row

    monkeypatch.setattr(Frame, "rows", rows)
    assert verify(claim, "gamma", order=4)  # its discriminant is 0
    assert only(claim, "sech", order=4).verdict == "refuted"


def corrupt(monkeypatch, kind, degree, power):
    honest = Frame.rows

    def rows(frame, asked, point=None):
        for k, row in enumerate(honest(frame, asked, point)):
            wrong = asked == kind and k == degree and point is None
            yield row + frame.y**power if wrong else row

    monkeypatch.setattr(Frame, "rows", rows)


@pytest.mark.parametrize("where", [NUMERIC, {"family": "sech"}], ids=["numeric", "symbolic"])
@pytest.mark.parametrize("power", [0, 3, 5])
@pytest.mark.parametrize(
    ("claim", "kind"),
    [
        *((claim, "p") for claim in ("rodrigues", "orthogonality", "kin-expectation", "affine")),
        *((claim, kind) for claim in PROVED[3:6] for kind in ("p", "tau")),
    ],
)
def test_one_wrong_coefficient_at_the_top_degree_is_found(monkeypatch, claim, kind, power, where):
    corrupt(monkeypatch, kind, 5, power)
    result = only(claim, order=5, **where)
    if (claim, kind, power) == ("addition", "p", 0):
        # (32) at the top degree has p_5(0) on both sides; the next degree exposes it.
        result = only(claim, order=6, **where)
    else:
        assert result.counterexample.at["k"] == 5
    assert result.verdict == "refuted"
    assert result.counterexample.left != result.counterexample.right


RESCALED = [claim.name for claim in catalogue() if claim.rescales]


@pytest.mark.parametrize("claim", RESCALED)
def test_a_failure_in_the_rescaled_image_is_reported_as_given(monkeypatch, claim):
    corrupt(monkeypatch, "p", 13, 12)
    found = only(claim, "poisson", order=13).counterexample
    assert found.at["k"] == 13
    assert {str(x) for x in (found.left - found.right).free_symbols} <= {"mu", "x", "y"}


@pytest.mark.parametrize(
    ("family", "mean", "symbols"),
    [
        (Gamma(), mu, 1),
        (Poisson(), mu, 1),
        (Morris(), mu, 2),
        (HyperbolicSecant(1), sympy.sqrt(2), 0),
        (NEF(mu**3, mu), mu, 1),
    ],
    ids=str,
)
def test_the_given_family_is_a_case_of_the_rescaled_one(family, mean, symbols):
    image, h = rescaled(Setting("", family, mean)).family, Symbol("h")
    scale = (family.variance(h) / family.variance(h).diff(h)).subs(h, mean)
    gap = sympy.Poly(family.variance(mean + scale * h) / scale**2 - image.variance(h), h)
    assert len(names := image.variance(h).free_symbols - {h}) == symbols
    assert sympy.solve(gap.coeffs(), names) if names else gap.is_zero


@settings(max_examples=20)
@given(*[st.fractions(Fraction(1, 50), 9, max_denominator=50)] * 4)
def test_rational_data_are_rescaled_to_whole_rows(a, b, c, mean):
    a, b, c, mean = map(sympy.Rational, (a, b, c, mean))
    family = NEF(a + b * mu + c * mu**2, mu)
    image, y = rescaled(Setting("", family, mean)).family, Symbol("y")
    d = sympy.sqrt(image.variance(0) / family.variance(mean))
    row = image.p_polys(5, y, 0)[5]
    assert row.domain == sympy.ZZ
    assert row.eval(d * (7 - mean)) == d**5 * family.p(5, 7, mean)


@pytest.mark.parametrize(("m", "mean", "d"), [("7/2", "5/3", 21), ("1", "1/2", 2), ("4", "2", 2)])
def test_the_whole_image_is_that_of_the_given_law_and_of_no_other(m, mean, d):
    m, mean, h = Rational(m), Rational(mean), Symbol("h")
    image = rescaled(Setting("", NegativeBinomial(m), mean)).family.variance(h)

    def is_image(at):
        moved = at + h / d
        return sympy.expand(d**2 * (moved + moved**2 / m) - image) == 0

    assert is_image(mean)
    assert not is_image(mean + 1)


def test_rational_data_stay_as_given_above_degree_two():
    assert rescaled(Setting("", NEF(mu**30, mu), sympy.Rational(2, 3))) is None


@pytest.mark.parametrize("claim", RESCALED)
def test_a_failure_in_the_whole_image_is_reported_as_given(monkeypatch, claim):
    corrupt(monkeypatch, "p", 13, 12)
    found = only(claim, "poisson", order=13, subs={"mu": "5/3"})
    assert found.verdict == "refuted"
    assert found.counterexample.at["k"] == 13


@settings(max_examples=15)
@given(st.lists(st.integers(-3, 3), min_size=10, max_size=10))
def test_expectations_assume_nothing_about_the_rows(numbers):
    stream = iter(numbers)
    rows = [list(islice(stream, k + 1)) for k in range(4)]
    frame = Poisson().frame(2)
    found = expectations(frame, map(frame.field.polynomial, rows))
    for row, (_, expectation) in zip(rows, found, strict=True):
        assert expectation(3) == sum(a * int(sympy.bell(n, 5)) for n, a in enumerate(row))


@pytest.mark.parametrize("claim", [*PROVED[1:], "classical"])
def test_an_error_past_the_order_is_not_proved(monkeypatch, afresh, claim):
    honest = frames.equation

    def equation(kind, *arguments):
        P, Q = honest(kind, *arguments)
        return ([*P, 0, 0, 0, 0, P[0]] if kind == "p" else P), Q

    monkeypatch.setattr(frames, "equation", equation)
    assert only(claim, order=3, **NUMERIC).verdict in ("verified", "refuted")


@pytest.mark.parametrize(
    ("claim", "member", "wrong"),
    [
        ("variance-function", "_psi", lambda self, theta, m: m * theta + m * theta**2 / 2),
        ("variance-function", "_density", lambda self, n, m: m ** (2 * n) * sympy.exp(-m)),
        ("generating-function", "_normaliser", lambda self, t, m: sympy.exp(-m * t + t**3)),
        ("generating-function", "_translation", lambda self, t, n, m: sympy.exp(t * n)),
        ("orthogonality", "p_hat", lambda self, k, n, m: self.p(k, n, m)),
    ],
)
def test_a_wrong_member_is_refuted(monkeypatch, claim, member, wrong):
    monkeypatch.setattr(Poisson, member, wrong)
    assert only(claim, "poisson").verdict == "refuted"


@pytest.mark.parametrize(
    "wrong",
    [
        lambda family, a, b: natural_family.Classification(family, a, b + 1),
        lambda family, a, b: natural_family.Classification(family, -a, b),
    ],
)
def test_a_wrong_classification_is_refuted(monkeypatch, wrong):
    honest = Morris.classify
    monkeypatch.setattr(Morris, "classify", lambda self, mean: wrong(*honest(self, mean)))
    assert only("affine", "gamma").verdict == "refuted"


def test_the_printed_generating_function():
    found = only("prop-3.5", "poisson", subs={"mu": 4}, as_printed=True).counterexample
    assert (found.left.expand(), found.right.expand()) == ((y - 4) / 2, (y - 4) / 4)
    assert verify("prop-3.5", HyperbolicSecant(1), subs={"mu": 0}, as_printed=True)  # V = 1


def test_the_printed_series_of_f():
    found = only("prop-3.12", as_printed=True).counterexample
    assert (found.at, found.left) == ({"v": 1, "t": -1}, Rational(1, 2))
    assert [found.right.function.subs(Symbol("k"), k) for k in range(4)] == [1, -1, 1, -1]


@pytest.mark.parametrize("claim", ["f-series", "a-monotone", "a-multiplicative"])
def test_a_wrong_constant_is_refuted(monkeypatch, claim):
    honest = a_hat_and_f.a_hat_sequence

    def wrong(v):
        return (a - 10**6 * v**2 * (k == 6) for k, a in enumerate(honest(v)))

    monkeypatch.setattr(a_hat_and_f, "a_hat_sequence", wrong)
    assert verify(claim, order=5)
    assert only(claim, order=6).verdict == "refuted"


@pytest.mark.parametrize(
    "claim", ["harmonic-bound", "c-bound", "tau-coefficient-bound", "tau-pointwise-bound"]
)
def test_a_bound_with_a_smaller_constant_is_refuted(monkeypatch, claim):
    assert only(claim, order=150).verdict == "proved"
    monkeypatch.setattr(sech_bounds, "log_ek", lambda log_k: (1 + log_k) / 4)
    result = only(claim)
    assert result.verdict == "refuted"
    assert result.counterexample.left > result.counterexample.right


def test_a_wrong_closed_form_of_f_is_refuted(monkeypatch):
    monkeypatch.setattr(a_hat_and_f, "closed_form", lambda t, v: (1 + v * t) ** (1 / v))
    found = only("f-series").counterexample
    assert (found.at, found.left, found.right) == ({"k": 2}, 1 - Symbol("v"), 1 + Symbol("v"))
    assert only("f-series", order=1).verdict == "verified"  # its certificate fails too


def test_a_wrong_definition_of_a_hat_proves_nothing_about_f(monkeypatch):
    honest = a_hat_and_f.a_hat
    monkeypatch.setattr(a_hat_and_f, "a_hat", lambda k, v: honest(k, 2 * v))
    assert only("f-series").verdict == "verified"


def test_c_bound_reports_the_first_failure(monkeypatch):
    halved = replace(sech_bounds.PAPER, base=lambda log_k, _: 1 + log_k)
    monkeypatch.setattr(sech_bounds, "PAPER", halved)
    found = only("c-bound").counterexample
    assert (found.at, found.left, found.right) == ({"k": 2, "l": 2}, 1, (1 + log(2)) / 2)


def test_an_equality_that_fails_by_a_hair_is_refuted(monkeypatch):
    def base(_, harmonic):
        return harmonic * (10**40 - 1) / 10**40

    monkeypatch.setattr(sech_bounds, "SHARPER", replace(sech_bounds.SHARPER, base=base))
    assert only("c-bound").counterexample.at == {"k": 2, "l": 2}


def test_the_blocks_of_a_long_row_hide_no_failure(monkeypatch):
    # This weight is log-concave, and too small only for large l.
    def weight(l):
        return min(fmpq(1), fmpq(1, 50) ** (l - 40))

    monkeypatch.setattr(sech_bounds, "PAPER", replace(sech_bounds.PAPER, weight=weight))
    first = next(
        {"k": k, "l": l}
        for k in range(41, 99)
        for l in range(41, k + 1)
        if float(c(k, l)) > float(weight(l)) * float(2 + 2 * log(k)) ** (l - 1) / k
    )
    assert only("c-bound", order=99).counterexample.at == first


def test_blocks_are_settled_again_when_the_base_falls(monkeypatch):
    def base(log_k, _):
        return (2 + 2 * log_k) / (10 if float(log_k) > math.log(98.5) else 1)

    monkeypatch.setattr(sech_bounds, "PAPER", replace(sech_bounds.PAPER, base=base))
    assert only("c-bound", order=99).counterexample.at == {"k": 99, "l": 2}


def test_c_is_compared_with_its_definition(monkeypatch):
    monkeypatch.setattr(sech_bounds, "c", lambda k, l: c(k, l) - int(k == 12 and l == 5))
    assert only("c-bound").counterexample.at == {"k": 12, "l": 5}


def test_a_report_without_results_is_false():
    assert not Report([])
