"""With a fault in the prover, the definitions or the evaluator, nothing false is proved."""

from dataclasses import replace
from unittest import mock

import pytest

from symnef import check
from symnef.checker.deciding import Decider, Finding, State
from symnef.definitions.registry import DEFINITIONS
from symnef.kernel import discrete, rules
from symnef.kernel.rational import Value
from symnef.proving import search, shifting, telescoping
from symnef.proving.trusting import Oracle
from symnef.runtime.errors import TooLargeError

# Each holds up to the order.
LATE = [
    "sum(delta(j, 20), j, 0, k) = 0",
    "sum((-1)^j*binomial(n, j)*binomial(j, 20), j, 0, n) = 0",
    "sum(binomial(k, j), j, 0, 20) = 2^k",
    "prod(k - j, j, 0, 14)*x^k = 0",
    "delta(k, 30)*log(2) = 0",
]
EARLY = [
    "hermite_e(n + 1, x) = x*hermite_e(n, x) + n*hermite_e(n - 1, x)",
    "sum(binomial(n, j)^2, j, 0, n) = 2^n",
    "E[p(k, y)^2] = V(mu)^k",
    "(x + 1)^2 = x^2 + 1",
]


def verdict(statement, order=4):
    (result,) = check(statement, "poisson", order=order)
    return result.verdict


def only_in_the_search(owner, name, fault):
    """The search computes with the kernel's values, so it gets a faulty copy of that part."""
    solve = search.Search.solve

    def faulty(*arguments, **options):
        with mock.patch.object(owner, name, fault):
            return solve(*arguments, **options)

    return search.Search, "solve", faulty


def _doubled(find):
    def faulty(*arguments):
        return (weights := find(*arguments)) and [weights[0], *(2 * c for c in weights[1:])]

    return faulty


FAULTS = {
    "no divisor is checked": only_in_the_search(Value, "require_nonzero", lambda self: None),
    "no recurrence has a start": only_in_the_search(discrete, "require", lambda *_: None),
    "no lemma has a region": only_in_the_search(rules, "require", lambda *_: None),
    "all cancels": (search, "aligned", lambda values: [0 * x for x in values]),
    "a case is lost": (search, "subgoals", lambda *given: rules.subgoals(*given)[-1:]),
    "no case is proved": (search, "subgoals", lambda *_: []),
    "a wrong recurrence": (shifting, "dependence", _doubled(shifting.dependence)),
    "a wrong telescoper": (telescoping, "combination", _doubled(telescoping.combination)),
    "all is trusted": (Oracle, "is_zero", lambda *_: True),
}


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_a_fault_in_the_prover(monkeypatch, fault):
    monkeypatch.setattr(*fault)
    assert {verdict(statement) for statement in LATE} <= {"verified", "refuted"}


def test_the_kernel_is_what_stops_such_a_fault(monkeypatch):
    monkeypatch.setattr(*FAULTS["no divisor is checked"])
    monkeypatch.setattr(*FAULTS["all cancels"])
    monkeypatch.setattr(*FAULTS["no case is proved"])
    assert verdict(LATE[0]) == "verified"
    monkeypatch.setattr("symnef.verdicts.kernel_terms.accepted", lambda _: [])
    assert verdict(LATE[0]) == "proved"


def test_a_wrong_sign_in_a_definition(monkeypatch):
    record = DEFINITIONS["hermite_e"]

    def flipped(algebra, n, x):
        before, value = 0 * x, 0 * x + (n >= 0)
        for j in range(n):
            before, value = value, x * value + j * before
        return value

    monkeypatch.setitem(DEFINITIONS, "hermite_e", replace(record, formula=flipped))
    assert verdict(EARLY[0]) == "verified"


@pytest.mark.parametrize("statement", LATE + EARLY)
def test_an_evaluator_that_finds_all_equal(monkeypatch, statement):
    assert verdict(statement, 12) == "refuted"
    monkeypatch.setattr(Decider, "decide", lambda *_: Finding(State.HOLDS))
    monkeypatch.setattr(Decider, "sample", lambda *_: Finding(State.HOLDS))
    assert verdict(statement) == "verified"


def test_a_trusted_case_that_the_check_did_not_reach_is_not_taken_as_checked():
    decide = Decider.decide

    def short_of_room(self, indices):
        if indices["k"] == 3:
            raise TooLargeError("it is too large")
        return decide(self, indices)

    with (
        mock.patch.object(Decider, "decide", short_of_room),
        mock.patch.object(Oracle, "is_zero", lambda *_: True),
    ):
        assert verdict("delta(k, 8)*log(2) = 0", order=12) == "refuted"
