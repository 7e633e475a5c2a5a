"""A claim is proved only by the kernel, and the stored proofs only save the search."""

import json
from dataclasses import replace

import pytest
from sympy import Symbol, pi, sqrt

from symnef import NEF, Morris, Poisson, check, verify
from symnef.families import closed_forms, natural_family
from symnef.kernel.certificate import accepted
from symnef.kernel.session import Rejected
from symnef.language.settings import setting_of
from symnef.proving.failures import OutOfReach
from symnef.verifier import certifying
from symnef.verifier.catalogue import catalogue, find_claims
from symnef.verifier.regenerate import usual_proofs
from symnef.verifier.stating import Assertion

mu, w = Symbol("mu"), Symbol("w")
STORED = json.loads(certifying.STORE.read_bytes())


def only(*arguments, **options):
    (result,) = verify(*arguments, **options).results
    return result


@pytest.fixture
def stored(monkeypatch, tmp_path, afresh):
    """The path of the store, which is missing at first."""
    monkeypatch.setattr(certifying, "STORE", tmp_path / "proofs.json")
    return certifying.STORE


def fails(error):
    def fail(*_):
        raise error

    return fail


def test_the_store_is_current():
    """If not, run `python -m symnef.verifier.regenerate`."""
    used = {json.dumps({"certificate": proof.noted}): proof for proof in usual_proofs()}
    stored = set(map(json.dumps, STORED))
    assert stored <= used.keys()
    assert all(accepted(used[entry].certificate) for entry in used.keys() - stored)  # on trust


def test_the_store_saves_the_search(monkeypatch, afresh):
    monkeypatch.setattr(certifying, "prove", fails(OutOfReach("no search")))
    assert only("rodrigues", "gamma").verdict == "proved"


def with_each(**changes):
    return json.dumps([{**x, "certificate": {**x["certificate"], **changes}} for x in STORED])


DAMAGED = {
    "missing": None,
    "empty": "[]",
    "cut off": json.dumps(STORED)[:-99],
    "no certificates": "[{}]",
    "no proofs": with_each(proof=None),
    "wrong proofs": with_each(proof={"rule": "excluded", "condition": 0}),
    "wrong values": with_each(trusted=[[["pi"], 3]]),
}


@pytest.mark.parametrize("damage", DAMAGED)
def test_a_damaged_store_proves_nothing_and_loses_nothing(monkeypatch, stored, damage):
    if DAMAGED[damage]:
        stored.write_text(DAMAGED[damage])
    assert only("rodrigues", "gamma").verdict == "proved"
    certifying._proof.cache_clear()
    monkeypatch.setattr(certifying, "prove", fails(OutOfReach("no search")))
    assert only("rodrigues", "gamma").verdict == "verified"


def stating(text):
    (claim,) = find_claims("harmonic-bound")
    return replace(claim, assertions=(Assertion(text),)).run(None, 3, as_printed=False)


def test_a_stored_proof_of_a_false_statement_is_not_used(stored):
    certificate = dict(stating("x + 1 = 1 + x").certificates[0])
    statement = certificate["statement"]
    for proof in certificate["proof"], {"rule": "trust", "claim": -1}:
        false = {**statement, "right": ["add", 2, "x"]}
        forged = {"certificate": {**certificate, "statement": false, "proof": proof}}
        stored.write_text(json.dumps([forged]))
        certifying._stored.cache_clear()
        certifying._proof.cache_clear()
        problem = certifying.posed("x + 1 = 2 + x", None, {})
        assert json.dumps(certifying.statement_of(problem)) in certifying._stored()
        assert stating("x + 1 = 2 + x").verdict == "verified"


def test_nothing_is_proved_that_the_kernel_rejects(monkeypatch, afresh):
    monkeypatch.setattr("symnef.kernel.certificate.check", fails(Rejected("no")))
    names = [claim.name for claim in catalogue() if claim.assertions]
    cheap = [x for x in names if x not in ("orthogonality", "addition")]
    assert {result.verdict for result in verify(cheap, "gaussian", order=2)} == {"verified"}


def test_the_sign_of_an_inequality_is_not_taken_on_trust():
    assert "on trust" in stating("pi < 3").detail


@pytest.mark.parametrize(
    "case",
    [
        lambda V, slope, v, d: v == 0 and slope == 0,
        lambda V, slope, v, d: v == 0 and slope != 0,
        lambda V, slope, v, d: v != 0 and d == 0,
        lambda V, slope, v, d: bool(d.is_negative),
    ],
    ids=["constant", "linear", "double root", "no root"],
)
def test_a_proof_for_morris_covers_each_formula(monkeypatch, afresh, case):
    honest = closed_forms.psi

    def psi(coefficients, theta, mean, like=None):
        is_wrong = case(*closed_forms.local_values(coefficients, mean))
        return honest(coefficients, theta, mean, like) + theta * int(is_wrong)

    monkeypatch.setattr(closed_forms, "psi", psi)
    result = only("variance-function", "morris")
    assert (result.verdict, "coeff(psi, theta, 1)" in result.detail) == ("verified", True)


def test_a_closed_form_above_degree_2_is_put_to_the_kernel(monkeypatch, afresh):
    (claim,) = find_claims("generating-function")
    honest = closed_forms.tilt
    monkeypatch.setattr(closed_forms, "tilt", lambda *x: (honest(*x)[0], 2 * honest(*x)[1]))
    with pytest.raises(OutOfReach, match=r"diff\(form, s\)"):
        list(certifying.proofs(claim.assertions, setting_of(NEF(mu**3, mu))))


def test_a_wrong_law_proves_no_classical_form(monkeypatch):
    wrong = natural_family.Classification(Poisson(), 3, 0)
    monkeypatch.setattr(Morris, "classify", lambda self, mean=None: wrong)
    assert only("classical", Morris(0, 2, 0), order=0).verdict == "undecided"


@pytest.mark.parametrize("V", [sqrt(2) * mu**2 + pi, sqrt(2) * mu**3, mu**20], ids=str)
def test_closed_forms_with_roots_or_a_high_degree(V):
    assert only("generating-function", NEF(V, mu), order=2).verdict == "proved"


def test_a_closed_form_above_degree_2_names_its_case():
    result = only("generating-function", NEF(mu**2 * (mu + w), mu), order=2)
    assert (result.verdict, "multiplicities" in result.detail) == ("proved", True)


@pytest.mark.parametrize(
    "assertion",
    [x for claim in catalogue() for x in claim.assertions if not (claim.per_family or x.forms)],
    ids=str,
)
def test_each_assertion_holds_for_the_checker(assertion):
    assert check(assertion.text, assertion.law, order=3)


# A constant of each claim about an inequality, and a value for which the claim is false.
CORRUPTED = {
    "a-monotone": ("-1/(m + 1)", "-2/(m + 1)"),
    "a-multiplicative": ("a_hat(k + l, v)", "a_hat(k + l, v/2)"),
    "harmonic-bound": ("log(e k)", "log(e k) - 1/100"),
    "c-bound": ("harmonic(k - 1)", "(harmonic(k - 1) - 1/100)"),
    "tau-coefficient-bound": ("(k l!)", "(2 k l!)"),
    "tau-pointwise-bound": ("x (e k)", "(x/2) (e k)"),
}


@pytest.mark.parametrize("name", CORRUPTED)
def test_a_corrupted_constant_breaks_the_proof_of_an_inequality(name):
    (claim,) = find_claims(name)
    honest = claim.run(None, 3, as_printed=False)
    assert honest.verdict == "proved"
    assert not any(map(accepted, honest.certificates))
    place = next(n for n, x in enumerate(claim.assertions) if CORRUPTED[name][0] in x.text)
    assertion = claim.assertions[place]
    false = replace(assertion, text=assertion.text.replace(*CORRUPTED[name]))
    assert replace(claim, assertions=(false,)).run(None, 3, as_printed=False).verdict == "verified"
    statement = certifying.statement_of(certifying.posed(false.text, false.law, {}))
    with pytest.raises(Rejected):
        accepted({**honest.certificates[place], "statement": statement})


def test_a_claim_that_can_have_no_proof_is_not_searched_for(monkeypatch, afresh):
    monkeypatch.setattr(certifying, "prove", fails(AssertionError("a search")))
    assert "no limits" in only("entrywise-threshold", order=2).detail
