"""One proof serves several families only where it says something about each."""

import pytest
from sympy.abc import mu

from symnef import NEF, check, recheck

ORTHOGONALITY = "E[p(k, y)*p(l, y)] = delta(k, l)*a(k)*V(mu)^k"


def is_general(result):
    return any("v0" in x["statement"]["reals"] for x in result.certificates)


@pytest.mark.parametrize(
    "statement",
    [
        ORTHOGONALITY,
        "p(k+1, y) = (y - mu - k*diff(V(mu), mu))*p(k, y) - k*(1 + (k-1)*v2)*V(mu)*p(k-1, y)",
        "E[p(k, y), x] = a_hat(k)*(x - mu)^k for k >= 1",
        "E[p(k, x + y)] = tau(k, x) = tau(k, x) + E[y] - mu",
    ],
)
def test_six_families_have_one_certificate(statement, tmp_path):
    report = check(statement, order=2)
    assert [r.verdict for r in report] == ["proved"] * 6
    assert all(map(is_general, report))
    report.save_certificates(tmp_path / "proofs.json")
    rechecked = recheck(tmp_path / "proofs.json")
    assert rechecked and len(rechecked.results) == statement.count(" = ")


def test_one_family_has_a_proof_of_its_own():
    assert not is_general(check("E[p(k, y)] = delta(k, 0)", "poisson").results[0])


@pytest.mark.parametrize(
    ("statement", "family"),
    [
        # Each holds for almost all V, but in the family it fails or is undefined past the order.
        ("delta(k, 20)*delta(v2, 0)*E[y] = 0", "poisson"),
        ("(k - 20 + v2)/(k - 20 + v2)*E[y] = mu", "poisson"),
        ("v2^(20 - k)*v2^k*E[y] = v2^20*mu", "poisson"),
        ("p(1, y, 20 - k) = y - 20 + k", "poisson"),
        # In Morris(), alpha is not a parameter.
        ("delta(k, 20)*diff(V(mu), alpha) = 0", "gamma"),
    ],
)
def test_a_general_proof_hides_no_special_case(statement, family):
    assert check(statement, [family, "sech"], order=2).results[0].verdict != "proved"


def test_a_cubic_variance_is_no_case():
    statement = "delta(k, 20)*diff(V(mu), mu, 3) = 0"
    report = check(statement, ["poisson", NEF(mu**3, mu)], order=2)
    assert [r.verdict for r in report] == ["proved", "refuted"]
