"""Keep a draft's identities under test: `pytest draft_under_pytest.py`, or run this file.

A failing test prints the smallest counterexample.
"""

import pytest

from symnef import check

# The draft's label, the statement, and the families that it is claimed for.
IDENTITIES = [
    ("eq:kin", "E[p(k, y), x] = a_hat(k)*(x - mu)^k", None),
    ("eq:difference", "p(k, y + 1) - p(k, y) = k*p(k - 1, y)", "poisson"),
    ("eq:derivative", "diff(p(k, y), y) = k*p(k - 1, y)", "gaussian"),
]


@pytest.mark.parametrize(("label", "statement", "family"), IDENTITIES)
def test_identity_is_proved(label: str, statement: str, family: str | None) -> None:
    report = check(statement, family)
    assert all(result.verdict == "proved" for result in report), f"{label}\n{report}"


def test_bound_holds_to_order_20() -> None:
    assert check("c(k, l) <= (2 log(e k))^(l - 1)/k for k >= 1, l >= 1", order=20)


if __name__ == "__main__":
    raise SystemExit(pytest.main([__file__, "-q", "-p", "no:cacheprovider"]))
