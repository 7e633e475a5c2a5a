"""Certificates of statements that are false or have no meaning, and that nearly work."""

import pytest

from symnef import recheck
from symnef.verdicts.certificate_files import write_certificates
from tests.kernel.writing import (
    ALGEBRA,
    algebra,
    cases,
    certificate,
    excluded,
    expanded,
    fact,
    induction,
    lemma,
    residues,
    telescoping,
    tilt,
    trust,
    use,
    verdict,
)


@pytest.fixture
def shown(tmp_path):
    def result(written):
        write_certificates([written], tmp_path / "proofs.json")
        (found,) = recheck(tmp_path / "proofs.json")
        return found

    return result


def test_two_inductions_cannot_lean_on_each_other():
    ends = cases("k", 0, 1, algebra(use("down", k=1)), algebra(use("up", k=0)))
    proof = induction("k", "up", induction("1 - k", "down", ends))
    assert "not in force" in verdict(certificate("1 = 0", proof, "k", given=["k", "1 - k"]))


def test_a_zero_divisor_in_the_variable_of_a_series_does_not_cancel():
    # Near t = 0 the first is 0 and the second is 2 - 2t, and their product cancels.
    zero, other = "(abs(t - 1) + t - 1)", "(abs(t - 1) - t + 1)"
    difference = f"coeff(t, {other}**k - {zero}*{other}**k/{zero}, 0)"
    lemmas = {"L": lemma(difference, ALGEBRA, region=["k"])}
    found = verdict(certificate("2 = 0", algebra(use("L", k=1)), lemmas=lemmas))
    assert "series that may be 0" in found


@pytest.mark.parametrize("binder", ["coeff(t, {}, 0)", "E(t, {}, 0, 1)"])
def test_a_divisor_in_the_variable_of_a_series_is_shown_not_to_be_0(binder):
    def quotient(divisor):
        return verdict(certificate(binder.format(f"({divisor})/({divisor})") + " = 1"))

    assert "series that may be 0" in quotient("abs(t - 1) + t - 1")
    assert quotient("exp(t) - 1") == quotient("sin(t)") == "accepted"
    assert quotient("sin(pi())*exp(t) + sin(2*pi())") == "on trust"


@pytest.mark.parametrize("body", ["sin(u)/({} + u)", "sin(u)*exp(sin(u))/({} + u)"])
def test_coefficients_do_not_commute_across_a_pole(body):
    # For the first, at k = 2, the left side is 0 and the right side is -1/6.
    def swapped(shift):
        outer, inner = body.format(f"{shift} + t"), body.format(shift)
        claim = f"coeff(t, coeff(u, {outer}, k), 0) = coeff(u, {inner}, k)"
        return verdict(certificate(claim, indices="k"))

    assert "divides by 0" in swapped(0)
    assert swapped(1) == "accepted"


def test_a_tilted_mean_starts_at_its_limit():
    # The coefficient is 1 at s = 0 and is 0 elsewhere.
    fact = tilt(1, 0, "s + coeff(u, u/(u + s), 0)", 1, [1, 1])
    assert "does not start" in verdict(certificate("1 = 0", algebra(fact)))


def test_a_quotient_gives_no_meaning_to_a_free_name():
    proof = residues("k", 2, "q", ALGEBRA, ALGEBRA)
    assert "quotient" in verdict(certificate("floor(k/2) = q", proof, "k"))
    proof = residues("k", 1, "q", excluded(0))
    assert "quotient" in verdict(certificate("1 = 0", proof, "k", given=[("k - q", "!=")]))


def test_a_quotient_does_not_stand_still_in_a_telescoping_term():
    # G(1) is q = 1 as the next term of j = 0, and is 0 as the term of j = 1 less q.
    G = "when(j - 1, when(1 - j, 1 - q, 0), 0)"
    each = cases("q", 0, 1, ALGEBRA, ALGEBRA)
    fact = telescoping([(1, "sum(j, 1 - j, 0, 1)")], G, 0, 1)
    proof = algebra(fact, then=[residues("j", 1, "q", each)])
    assert "quotient" in verdict(certificate("1 = 0", proof))


@pytest.mark.parametrize(
    ("claim", "given", "true_claim", "line"),
    [
        ("x >= 0", [], "(x**(1/2))**2", "x >= 0"),
        ("1 = 0", [("x", "=")], "1 - coeff(u, u/(u + x), 0)", "1 = 0"),
    ],
)
def test_a_false_statement_has_a_false_line_on_trust(shown, claim, given, true_claim, line):
    found = shown(certificate(claim, trust(true_claim), reals="x", given=given))
    assert found.extra["trusted"] == [line]


def test_no_unknown_function_is_a_power_of_0():
    assert "cancel" in verdict(certificate("'?power of 0'(x) = 0**x", reals="x"))


@pytest.mark.parametrize("power", ["k**(n/2)", "(k**(1/2))**n", "0**(n**2 - 1)"])
def test_an_index_does_not_make_a_negative_power_of_0(power):
    assert "divides by" in verdict(certificate(f"{power} = {power}", indices="k n", given=["k"]))


@pytest.mark.parametrize("call", ["binomial(x, -1/2)", "c(1, -1/2)", "hahn(-1/2, x, 1, 1, 3)"])
def test_a_negative_count_must_be_whole_too(call):
    assert "whole" in verdict(certificate(f"{call} = 0", reals="x"))


def test_the_first_value_of_a_sequence_needs_a_series_where_no_other_is_used():
    series = "coeff(t, sequence(n, [n + 1, 0], [abs(t + k)], k), 1)"
    assert "divides by" in verdict(certificate(f"{series} = {series}", indices="k", given=["k"]))


def test_text_that_is_never_evaluated_cannot_change_the_statement(shown):
    hidden = ["sum", "j", ["number", "0, j, 1, 0) + 1 + sum(0"], 1, 0]
    found = shown(certificate((hidden, "=", 0)))
    assert found.claim == 'sum(number("0, j, 1, 0) + 1 + sum(0"), j, 1, 0) = 0'


@pytest.mark.parametrize("name", ["a\nb", "\x1b[2K", "\u202e", "\u0445", "\ud800"])
def test_odd_characters_are_shown_as_escapes(shown, name):
    for left in (["coeff", "t", ["?" + name, "t"], 1], ["sum", "j", ["number", name], 1, 0]):
        found = shown(certificate((left, "=", 0)))
        assert (found.claim + found.detail).isascii()
        assert (found.claim + found.detail).isprintable()


def test_an_identity_is_not_expanded_about_a_complex_point():
    region = ["k", "1 - k"]
    both = cases("k", 0, 1, ALGEBRA, ALGEBRA)
    real = lemma("abs(x**2 + k**2 - k + 1) - x**2 - 1", both, region=region, reals="x")
    proof = algebra(expanded(use("L", k="k"), "x", "(-pi())**(1/2)", 0))
    lemmas = {"L": real, "M": lemma("abs(k**2 - k + 1 - pi()) + pi() - 1", proof, region=region)}
    false = certificate("abs(1 - pi()) = 1 - pi()", algebra(use("M", k=0)), lemmas=lemmas)
    assert "negative number" in verdict(false)


@pytest.mark.parametrize("rows", ["(1, 1), (1, 1)", "(-1, 1)"])
def test_no_row_of_a_polynomial_is_lost_or_misread(rows):
    assert "Malformed" in verdict(certificate(f"polynomial([x], {rows}) = x", reals="x"))


def test_a_polynomial_is_printed(shown):
    found = shown(certificate("polynomial([x + 1], (2, 3)) = 3*(x + 1)**2", reals="x"))
    assert (found.verdict, found.claim) == ("accepted", "polynomial([x + 1], [2, 3]) = 3*(x + 1)^2")


def test_a_tangent_needs_a_base_that_is_0_at_no_index():
    base = "(k*sin(x))**2"
    proof = algebra(fact(tangent=f"({base}, 1)"))
    assert "may be 0" in verdict(certificate(f"{base} - 1 >= log({base})", proof, "k", "x"))


@pytest.mark.parametrize(
    "names", [{"values": [("x", 3)]}, {"indices": "x", "given": [("x - 3", "=")]}]
)
def test_a_real_symbol_on_trust_does_not_pass_for_a_name_of_the_statement(shown, names):
    # At the statement's x, what is taken on trust would be true.
    own = {"indices": "", "reals": "x", "relation": ">="}
    square = lemma("-(x - 3)**2", trust("-(x - 3)**2"), **own)
    lemmas = {"L": square, "M": lemma(-1, algebra(use("L", "1/(x - 3)**2")), **own)}
    found = shown(certificate("-1 >= 0", algebra(use("M")), lemmas=lemmas, **names))
    assert found.extra["trusted"] == ['-("#real x" - 3)^2 >= 0']


@pytest.mark.parametrize(
    ("undone", "start"), [("(({})**(1/2))**2", "(k + 1)"), ("exp(log({}))", "1")]
)
def test_a_root_or_logarithm_of_a_series_needs_a_start_that_is_not_negative(undone, start):
    def slope(series):
        claim = f"coeff(t, {undone.format(series)}, 1) = 1"
        return verdict(certificate(claim, indices="k", given=["k"]))

    assert slope(f"t + {start}") == "accepted"
    assert "negative number" in slope(f"t - {start}")


def test_factorials_that_are_aligned_before_they_are_added_must_still_cancel():
    def step(factor):
        claim = f"factorial(k + 1) = {factor}*factorial(k)"
        return verdict(certificate(claim, indices="k", given=["k"]))

    assert step("(k + 1)") == "accepted"
    assert "do not cancel" in step("k")
