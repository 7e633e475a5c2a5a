"""For each rule, fact and kind of term: a small proof, and each of its side conditions broken."""

from copy import deepcopy
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest

import symnef
from symnef.verdicts.certificate_files import read_certificates
from tests.kernel.writing import (
    ALGEBRA,
    algebra,
    cases,
    certificate,
    excluded,
    induction,
    inside,
    lemma,
    residues,
    telescoping,
    term,
    tilt,
    trust,
    use,
    verdict,
)

STEP = cases("k", 0, 0, ALGEBRA, algebra(use("H", k="k - 1")))
SUM = "sum(j, 2*j + 1, 0, k)"
ZERO = "sum(j, 2*j + 1, 0, k) - (k + 1)**2"
MEAN = "E(y, y*(sum(j, 2*j + 1, 0, k) - (k + 1)**2), x, 1)"
FROM_ZERO = {"indices": "k", "given": ["k"]}
SQUARES = {"L": lemma(ZERO, induction("k", "H", STEP), region=["k"])}
PROOFS = {
    "algebra": certificate("(x + 1)**2 = x**2 + 2*x + 1", reals="x"),
    "inequality": certificate("x < x + 1", reals="x"),
    "values": certificate("x = 3", values=[("y", 2), ("x", "y + 1")]),
    "cases": certificate("k*delta(k, 0) = 0", cases("k", 0, 0, *[ALGEBRA] * 3), "k"),
    "residues": certificate(
        "(-1)**k = 1 - 2*k + 4*floor(k/2)", residues("k", 2, "q", ALGEBRA, ALGEBRA), "k"
    ),
    "induction": certificate(f"{ZERO} = 0", induction("k", "H", STEP), **FROM_ZERO),
    "excluded": certificate(
        "delta(k, 0) = 0", cases("k", 0, 0, excluded(1), ALGEBRA), "k", given=["k", ("k", "!=")]
    ),
    "odd": certificate(
        "(-1)**k = -1",
        residues("k", 2, "q", excluded(0), ALGEBRA),
        "k",
        given=[("(k - 1)/2", "whole")],
    ),
    "lemma": certificate(
        f"{SUM} = (k + 1)**2", algebra(use("L", k="k")), **FROM_ZERO, lemmas=SQUARES
    ),
    "telescoping": certificate(
        f"{SUM} = (k + 1)**2",
        algebra(telescoping([(1, SUM)], "j**2", 1, "k"), then=[ALGEBRA]),
        **FROM_ZERO,
    ),
    "inside": certificate(
        f"{MEAN} = 0",
        algebra(inside(MEAN), then=[algebra(use("L", "y", k="k"))]),
        reals="x",
        lemmas=SQUARES,
        **FROM_ZERO,
    ),
    "tilt": certificate(
        "E(y, hermite_e(k, y), x, 1) = x**k",
        algebra(tilt(1, "-s", "x + s", "k", ["x", 1])),
        reals="x",
        **FROM_ZERO,
    ),
    "trust": certificate(
        "pi() > 3 + k", cases("k", 0, 0, trust("pi() - 3")), "k", given=[("k", "=")]
    ),
    "trusted": certificate("cos(pi()/2) = 0", trusted=[("cos(pi()/2)", 0)]),
    "divisor": certificate("tan(x)*cos(x) = sin(x)", reals="x"),
    "norm": certificate("trusted('norm(0)', 1) = 1"),
}
ON_TRUST = ("trust", "trusted", "divisor", "norm")
FACT, HYPOTHESIS = "proof facts 0", "proof then 0 then 1 facts 0"
# A proof, the place in it that is changed, what is put there, and words of the reason.
BROKEN = [
    ("algebra", "statement right", term("x**2 + 1"), "do not cancel"),
    ("algebra", "statement relation", ">", "divides by 0"),
    ("algebra", "statement reals", [], "no term"),
    ("algebra", "statement indices", ["x"], "no new name"),
    ("algebra", "statement indices", ["#1"], "no new name"),
    ("algebra", "statement indices", [""], "no new name"),
    ("algebra", "statement conditions", [[-1, ">="]], "nothing to prove"),
    ("algebra", "proof then", [ALGEBRA], "leaves 0 goals"),
    ("inequality", "statement relation", ">=", "do not cancel"),
    ("inequality", "statement relation", "=", "do not cancel"),
    ("inequality", "statement right", term("2*x"), "sign of x"),
    ("values", "statement values", [["x", ["add", "y", 1]], ["y", 2]], "no term"),
    ("cases", "proof then", [ALGEBRA] * 2, "leaves 3 goals"),
    ("cases", "proof", cases("k", 0, -1, ALGEBRA, ALGEBRA), "do not cancel"),
    ("cases", "proof", cases("k", 1, -1, ALGEBRA, ALGEBRA), "do not cancel"),
    ("cases", "proof form", term("k/2"), "whole number"),
    ("cases", "proof form", term("k**2"), "linear"),
    ("cases", "statement left", term("delta(k, -1)"), "do not cancel"),
    ("cases", "statement left", term("delta(k, 0)"), "do not cancel"),
    ("cases", "statement left", term("delta(k, 1)"), "do not cancel"),
    ("residues", "proof then", [ALGEBRA], "leaves 2 goals"),
    ("residues", "proof", residues("k", 0, "q"), "positive modulus"),
    ("residues", "proof index", "q", "need an index"),
    ("residues", "proof quotient", "k", "quotient"),
    ("residues", "statement indices", ["k", "q"], "no new name"),
    ("residues", "statement right", 1, "do not cancel"),
    ("induction", "statement right", 1, "do not cancel"),
    ("induction", "proof measure", term("k - 1"), "may be negative"),
    ("induction", "proof measure", 0, "may not fall"),
    ("induction", "proof measure", term("k/2"), "whole number"),
    ("induction", f"{HYPOTHESIS} at k", "k", "may not fall"),
    ("induction", f"{HYPOTHESIS} at k", term("k - 2"), "outside its region"),
    ("induction", f"{HYPOTHESIS} times", 2, "do not cancel"),
    ("induction", "proof then 0 then 0", trust(0), "only in a case"),
    ("induction", "proof then 0 then 0", excluded(0), "no such condition"),
    ("excluded", "proof then 0 condition", 0, "not shown to fail"),
    ("excluded", "proof then 0 condition", -1, "no such condition"),
    ("excluded", "proof then 0 condition", 2, "no such condition"),
    ("excluded", "proof then 1", excluded(1), "not shown to fail"),
    ("excluded", "statement conditions 1", ["k", "whole"], "not shown to fail"),
    ("excluded", "statement conditions 1", [term("k**2"), "="], "not shown to fail"),
    ("excluded", "statement conditions 1", [term("k**2 + 1"), ">"], "not shown to fail"),
    ("odd", "proof then 1", excluded(0), "not shown to fail"),
    ("odd", "statement conditions 0 0", term("(k - 1)/3"), "not shown to fail"),
    ("lemma", "statement conditions", [], "outside its region"),
    ("lemma", f"{FACT} at", {}, "a value for each"),
    ("lemma", f"{FACT} at k", term("k/2"), "whole number"),
    ("lemma", f"{FACT} times", term("k/k"), "may be 0"),
    ("lemma", "lemmas L proof", ALGEBRA, "do not cancel"),
    ("lemma", "lemmas L proof", algebra(use("L", k="k")), "not in force"),
    ("lemma", "lemmas L proof", trust(ZERO), "only in a case"),
    ("lemma", "lemmas L region", [term("k**2")], "linear region"),
    ("telescoping", "proof then", [], "leaves 1 goals"),
    ("telescoping", f"{FACT} from", -1, "may leave a sum"),
    ("telescoping", f"{FACT} to", term("k + 1"), "may leave a sum"),
    ("telescoping", f"{FACT} from", 2, "may be reversed"),
    ("telescoping", f"{FACT} over", "k", "no new name"),
    ("telescoping", f"{FACT} certificate", term("j**2 + j*(j - 1)*(j - k - 1)"), "do not cancel"),
    ("telescoping", f"{FACT} certificate", term("j**2*(j - 2)/(j - 2)"), "may be 0"),
    ("telescoping", f"{FACT} telescoping 0 0", term("when(0, 1, j)"), "is free in"),
    ("telescoping", f"{FACT} telescoping 0", [1, "i", "j", 0, "k"], "is free in"),
    ("telescoping", f"{FACT} telescoping 0", [1, "j", "j", 0], "a part is missing"),
    ("inside", "proof then", [], "leaves 1 goals"),
    ("inside", "proof then 0", ALGEBRA, "do not cancel"),
    ("inside", f"{FACT} inside 0", "diff", "no fact"),
    ("inside", f"{FACT} inside 1", "x", "no new name"),
    ("inside", f"{FACT} inside 2", term("1/y"), "no polynomial"),
    ("tilt", f"{FACT} tilt 2", term("x + 2*s"), "does not solve"),
    ("tilt", f"{FACT} tilt 2", term("x + s + 1"), "does not start"),
    ("tilt", f"{FACT} tilt 1", term("exp(s)"), "no rational"),
    ("tilt", f"{FACT} tilt 1", term("1/s"), "divides by 0"),
    ("tilt", f"{FACT} degree", "x", "whole number"),
    ("tilt", FACT, tilt(1, 0, "-1/s", "k", [0, 0, 0, 1]), "no power series"),
    ("trust", "proof then 0 claim", term("pi() - 2"), "not what is left"),
    ("trusted", "trusted", [], "do not cancel"),
    ("trusted", "trusted 0 0", term("2*cos(pi()/2)"), "one function"),
]
# A term of k and x, a condition under which it is defined, and the reason without it.
GUARDED = [
    ("1/k", "k - 1", "may be 0"),
    ("1/(k*x + k)", "k - 1", "may be 0"),
    ("1/(k*pi() + k**2)", "k - 1", "may be 0"),
    ("1/(k*2**(1/2) + k**2)", "k - 1", "may be 0"),
    ("1/abs(k*x)", "k - 1", "may be 0"),
    ("1/when(k, 1, 0)", "k", "divides by 0"),
    ("1/prod(j, j - 3, 0, k)", "2 - k", "may be 0"),
    ("k**k", "k", "may be 0"),
    ("0**k", "k", "divides by 0"),
    ("k**(1/2)", "k", "sign"),
    ("log(k**2)", "k - 1", "may be 0"),
    ("factorial(k)", "k", "pole"),
    ("Gamma(k/2)", "k - 1", "pole"),
    ("double_factorial(k)", "k + 1", "divides by 0"),
    ("fibonacci(k)", "k", "divides by 0"),
    ("bell(k)", "k", "no polynomial"),
    ("sum(j, 1/j, k, 5)", "k - 1", "may be 0"),
    ("hyper([-k], [1], x)", "k", "not shown to end"),
    ("charlier(2, x, k)", "k - 1", "may be 0"),
    ("diff(x, x, k)", "k", "negative"),
    ("coeff(t, 1/(t + k), 0)", "k - 1", "may be 0"),
    ("coeff(t, t**k, 0)", "k", "negative"),
    ("E(y, y**k, x, 1)", "k", "no polynomial"),
]
UNDEFINED = [
    ("1/(1 + (-1)**k)", "zeros are not known"),
    ("1/(k**2 - 61*l**2 - 1)", "sign"),
    ("1/(k**2 + l**2)", "zeros are not known"),
    ("1/sin(k*x)", "zeros are not known"),
    ("1/sum(j, j, 0, k)", "zeros are not known"),
    ("1/hermite(k, 0)", "no product"),
    ("(-8)**(1/3)", "whole number"),
    ("log(-1)", "negative"),
    ("sum(j, j, 0, x)", "whole number"),
    ("coeff(t, abs(t), 1)", "divides by 0"),
    ("coeff(t, t**(1/2), 1)", "whole number"),
    ("coeff(t, exp(1/t), 1)", "no power series"),
    ("coeff(t, floor(t), 1)", "no known series"),
    ("coeff(t, 1/t, k)", "no power series"),
    ("let(x, diff(x, 1/x, 1), 0)", "divides by 0"),
    ("E(y, exp(y), x, 1)", "no polynomial"),
]
# Each holds at most values, or on another branch.
FALSE = [
    "(x**2)**(1/2) = x",
    "(x*z)**(1/2) = x**(1/2)*z**(1/2)",
    "(x**2)**z = x**(2*z)",
    "0**(k**2*0) = 0",
    "rgamma(k)*k = rgamma(k)",
    "binomial(k, k) = 1",
    "sum(j, 1, 1, k) = k",
    "sum(j, x**j, 0, k) = sum(j, x**j, 0, k - 1) + x**k",
    "hermite_e(k, x) = x*hermite_e(k - 1, x) - (k - 1)*hermite_e(k - 2, x)",
    "sum(j, sum(i, j, 0, k), 0, l) = sum(j, sum(i, i, 0, k), 0, l)",
    "let(x, sum(j, x, 0, k), k) = sum(j, j, 0, k)",
    "when(k, 1/factorial(k), 0)*factorial(k) = 1",
]


@pytest.mark.parametrize("name", PROOFS)
def test_the_proof_is_accepted(name):
    assert verdict(PROOFS[name]) == ("on trust" if name in ON_TRUST else "accepted")


@pytest.mark.parametrize(("name", "place", "new", "reason"), BROKEN)
def test_a_broken_side_condition_is_rejected(name, place, new, reason):
    *path, last = (int(key) if key.isdigit() else key for key in place.split())
    reduce(getitem, path, changed := deepcopy(PROOFS[name]))[last] = new
    assert reason in verdict(changed)


@pytest.mark.parametrize(("text", "condition", "reason"), GUARDED)
def test_a_term_is_defined_only_under_its_condition(text, condition, reason):
    claim = f"{text} = {text}"
    assert verdict(certificate(claim, ALGEBRA, "k", "x", [condition])) == "accepted"
    assert reason in verdict(certificate(claim, ALGEBRA, "k", "x", [f"{condition} + 1"]))


@pytest.mark.parametrize(("text", "reason"), UNDEFINED)
def test_a_term_that_may_be_undefined_is_rejected(text, reason):
    assert reason in verdict(certificate(f"{text} = {text}", ALGEBRA, "k l", "x", ["k", "l"]))


@pytest.mark.parametrize("claim", FALSE)
def test_what_is_nearly_true_does_not_cancel(claim):
    found = verdict(certificate(claim, ALGEBRA, "k l", "x z"))
    assert not found.startswith(("accepted", "on trust", "Malformed"))


def test_a_file_of_version_1_keeps_opening():
    path = Path(__file__).with_name("version-1.json")
    report = symnef.recheck(path)
    assert {result.verdict for result in report} == {"accepted"}
    assert sum(bool(result.extra["trusted"]) for result in report) == len(ON_TRUST)
    text = str(read_certificates(path))
    for rule in ("algebra", "cases", "residues", "induction", "excluded", "trust"):
        assert f"'rule': '{rule}'" in text
    for fact in ("lemma", "telescoping", "inside", "tilt"):
        assert f"'{fact}': " in text
