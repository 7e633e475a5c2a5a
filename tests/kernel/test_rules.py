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
    expanded,
    fact,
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
POSITIVE = {"reals": "x", "given": [("x", ">")]}
GEOMETRIC = "(1 - x)*sum(j, x**j, 0, k) - 1 + x**(k + 1)"
DOUBLING = cases("k", 0, 0, ALGEBRA, algebra(use("H", 2, k="k - 1")))
POWER = "E(y, y**k, x, 0, 1)"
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
    "root": certificate("(4*x**2)**(1/2) = 2*x", **POSITIVE),
    "abs": certificate("abs(x*z) = x*abs(z)", reals="x z", given=["x"]),
    "log": certificate("log(x**2*exp(z)) = 2*log(x) + z", reals="x z", given=[("x", ">")]),
    "signs": certificate("x*z**2 + x**(1/2) >= 0", reals="x z", given=["x"]),
    "growth": certificate("2**(k + 1) > k + 1", induction("k", "H", DOUBLING), **FROM_ZERO),
    "margin": certificate(
        "k + 1 + x**2 > 0",
        algebra(use("L", k="k")),
        reals="x",
        lemmas={"L": lemma("k + 1", ALGEBRA, region=["k"], relation=">")},
        **FROM_ZERO,
    ),
    "region": certificate("k*(pi() - 3) >= 0", trust("pi()*k - 3*k"), **FROM_ZERO),
    "expanded": certificate(
        "sum(j, 1, 0, k) = k + 1",
        algebra(expanded(use("L", k="k"), "x", 1, 1) | {"times": -1}),
        reals="x",
        lemmas={"L": lemma(GEOMETRIC, induction("k", "H", STEP), region=["k"])},
        **FROM_ZERO,
    ),
    "series": certificate(
        "(k + 1)*coeff(t, sin(t), k + 1) = coeff(t, t*cos(t), k + 1)",
        algebra(
            fact(series="coeff(t, sin(t), k + 1)", weights=[[0, 1]], rest="-t*cos(t)"),
            then=[ALGEBRA],
        ),
        **FROM_ZERO,
    ),
    "score": certificate(
        f"x*diff(x, {POWER}, 1) = E(y, (y - x)*y**k, x, 0, 1)",
        algebra(fact(score=POWER, mean="m")),
        reals="x",
        **FROM_ZERO,
    ),
    "tangent": certificate("exp(x) >= 1 + x", algebra(fact(tangent="(e(), x)")), reals="x"),
    "triangle": certificate(
        "abs(x + z) <= abs(x) + abs(z)", algebra(fact(triangle="(x + z, x, z)")), reals="x z"
    ),
    "stirling1": certificate(
        "stirling1(k + 1, l) = k*stirling1(k, l) + stirling1(k, l - 1)", ALGEBRA, "k l", given=["k"]
    ),
    "stirling2": certificate(
        "stirling2(k + 1, l) = l*stirling2(k, l) + stirling2(k, l - 1)", ALGEBRA, "k l", given=["k"]
    ),
    "bell": certificate("bell(k) + bell(4) = E(y, y**k, 1, 0, 1) + 15", **FROM_ZERO),
    "polynomial": certificate(
        "polynomial([x, 1/x, x], (2, 1, 0, 3), (0, 2, 1, -1)) = 3*x - 1/x", reals="x"
    ),
    "power": certificate(
        "coeff(t, (t + t**2)**k, 1) = delta(k, 1)", cases("k", 0, 1, *[ALGEBRA] * 3), **FROM_ZERO
    ),
    "coefficients": certificate(
        "(k + 1)*coeff(t, exp(t), k + 1) = coeff(t, exp(t), k)", **FROM_ZERO
    ),
}
ON_TRUST = ("trust", "trusted", "divisor", "norm", "region")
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
    ("root", "statement conditions", [], "do not cancel"),
    ("root", "statement conditions 0 1", "!=", "do not cancel"),
    ("root", "statement conditions 0 0", term("-x"), "do not cancel"),
    ("root", "statement conditions 0 0", term("x**2"), "do not cancel"),
    ("root", "statement conditions 0 0", term("x*(x + 1)"), "do not cancel"),
    ("abs", "statement conditions", [term("(-x**2, '>=')"), ["x", "="]], "do not cancel"),
    ("abs", "statement conditions", [term("(-x, '>=')"), ["x", ">="]], "do not cancel"),
    ("abs", "statement conditions", [["z", ">="], term("(x*z, '>=')")], "do not cancel"),
    ("log", "statement conditions", [], "do not cancel"),
    ("log", "statement left", term("log(x**2*exp(z**(1/2)))"), "do not cancel"),
    ("signs", "statement conditions", [], "sign of x"),
    ("signs", "statement left", term("(z**(1/2) + 1)**2"), "sign of z"),
    ("signs", "statement left", term("log(-x)**2"), "negative number"),
    ("signs", "statement relation", ">", "has a real symbol"),
    ("growth", "statement relation", "=", "do not cancel"),
    ("growth", f"{HYPOTHESIS} times", -2, "negative multiple"),
    ("growth", f"{HYPOTHESIS} at k", "k", "may not fall"),
    ("growth", "statement right", term("k + 2"), "divides by 0"),
    ("margin", "statement relation", "=", "in an identity"),
    ("margin", "lemmas L relation", ">=", "has a real symbol"),
    ("margin", "lemmas L term", "k", "may be 0"),
    ("margin", f"{FACT} times", 0, "divides by 0"),
    ("margin", f"{FACT} times", term("k/(k + 1)"), "may be 0"),
    ("margin", f"{FACT} times", term("x**2/(k + 1)"), "has a real symbol"),
    ("region", "statement relation", "=", "only in a case"),
    ("region", "proof claim", "k", "not what is left"),
    ("expanded", "statement conditions", [["k", ">="], term("(x - 2, '>')")], "signs are kept"),
    ("expanded", f"{FACT} expanded", fact(tangent="(e(), x)"), "only an identity"),
    ("expanded", f"{FACT} about", term("x**(1/2)"), "sign of x"),
    ("expanded", f"{FACT} degree", "x", "whole number"),
    ("expanded", f"{FACT} degree", 0, "do not cancel"),
    ("series", "proof then", [], "leaves 1 goals"),
    ("series", f"{FACT} weights", [[0, 2]], "do not cancel"),
    ("series", f"{FACT} weights", [["t", 1]], "no term"),
    ("series", f"{FACT} series 2", term("abs(t)"), "divides by 0"),
    ("series", "statement reals", ["t"], "no new name"),
    ("score", f"{FACT} score 2", term("exp(y)"), "under E"),
    ("score", f"{FACT} score 5", 2, "do not cancel"),
    ("score", f"{FACT} score 5", "m", "no term"),
    ("tangent", "statement relation", ">", "divides by 0"),
    ("tangent", f"{FACT} tangent 0", -2, "negative number"),
    ("tangent", f"{FACT} tangent 0", 0, "divides by 0"),
    ("tangent", f"{FACT} tangent 0", "x", "sign of x"),
    ("tangent", f"{FACT} tangent 1", term("x**(1/2)"), "sign of x"),
    ("triangle", f"{FACT} triangle 0", "x", "do not add up"),
    ("triangle", f"{FACT} triangle", term("(0, x**(1/2), -x**(1/2))"), "sign of x"),
    ("stirling1", "statement conditions 0 0", term("k + 1"), "before it starts"),
    ("stirling2", "statement conditions 0 0", term("k + 1"), "before it starts"),
    ("stirling1", "statement left", term("stirling1(k)"), "a part is missing"),
    ("bell", "statement conditions", [], "no polynomial"),
    ("polynomial", "statement left 2", [0, 2, 1, 3], "like powers"),
    ("polynomial", "statement left 2 0", -2, "negative power"),
    ("polynomial", "statement left 2 0", 10**12, "Exhausted"),
    ("polynomial", "statement left 2 3", "x", "wrong kind"),
    ("polynomial", "statement left 2", [2, 3], "wrong kind"),
    ("polynomial", "statement left", ["polynomial", ["list", *[2] * 20_000]], "Exhausted"),
    ("power", "statement conditions", [], "leaves 4 goals"),
    ("coefficients", "statement left", term("k*coeff(t, exp(t)/t, k)"), "no power series"),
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
    ("log(x*(k - 1)*(k + 3))", "k - 2", "may be 0"),
    ("k**(-pi())", "k - 1", "may be 0"),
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
    ("log((k - 3)**2)", "may be 0"),
    ("0**(-pi())", "divides by 0"),
    ("sum(j, j, 0, x)", "whole number"),
    ("coeff(t, abs(t), 1)", "divides by 0"),
    ("coeff(t, t**(1/2), 1)", "whole number"),
    ("coeff(t, exp(1/t), 1)", "no power series"),
    ("coeff(t, floor(t), 1)", "no known series"),
    ("coeff(t, 1/t, k)", "no power series"),
    ("let(x, diff(x, 1/x, 1), 0)", "divides by 0"),
    ("E(y, exp(y), x, 1)", "under E"),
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
    facts = "lemma expanded telescoping inside weights tilt score tangent triangle"
    for key in facts.split():
        assert f"'{key}': " in text
