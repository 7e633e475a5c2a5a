"""Cases that mirror earlier ones are left out, and no other."""

import pytest

from symnef import check


def only(statement):
    (result,) = check(statement, order=6).results
    return result


@pytest.mark.parametrize(
    ("statement", "at"),
    [
        ("delta(k, 5)*delta(l, 2) = 0", {"k": 5, "l": 2}),
        ("delta(k, 2)*delta(l, 5) = 0", {"k": 2, "l": 5}),
        ("delta(k*l, 10) = 0 for k > l", {"k": 5, "l": 2}),
        ("delta(k*l, 10) = 0", {"k": 2, "l": 5}),
        ("delta(k*l, 10)*binomial(k, l) = 0", {"k": 5, "l": 2}),
        ("delta(k*l, 10)*(k + k + l) <= 9", {"k": 5, "l": 2}),
        ("delta(k*l, 10)*k <= delta(k*l, 10)*l", {"k": 5, "l": 2}),
        ("delta(k*l, 10)*x <= 2 for x = k", {"k": 5, "l": 2}),
        ("delta(k*l, 10)*sum(k*l, l, 0, k + l) <= 56", {"k": 5, "l": 2}),
        ("delta(j*k*l, 12)*delta(j, 6) = 0", {"j": 6, "k": 1, "l": 2}),
        ("delta(k*l, -10) = 0 for k integer", {"k": -2, "l": 5}),
        ("delta(k*l, -10)*delta(k + l, 3) = 0 for k >= -9, l >= -9", {"k": -2, "l": 5}),
    ],
)
def test_the_first_failure_is_found(statement, at):
    result = only(statement)
    assert result.verdict == "refuted"
    assert result.counterexample.at == at


def test_gaps_are_named_on_both_sides_of_the_diagonal():
    places = only("(k*l - 10)/(k*l - 10) = 1").extra["undefined"]
    assert places == [{"k": "2", "l": "5"}, {"k": "5", "l": "2"}]
