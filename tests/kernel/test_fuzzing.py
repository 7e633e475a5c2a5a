"""Whatever the kernel accepts is true at numbers."""

from collections import Counter
from itertools import product

import pytest

from symnef.kernel import elementary, rational, session
from symnef.kernel.table import TABLE
from symnef.kernel.terms import Scope
from tests.kernel.mutating import fuzzed, originals
from tests.kernel.numerical import FUNCTIONS, NoValue, mp, value


def test_no_mutant_that_is_accepted_is_false():
    counts = Counter(outcome for outcome, _ in fuzzed(1000))
    assert counts["false"] == counts["undefined"] == 0
    assert counts["true"] >= 40 and counts["rejected"] >= 400


def _loose(form):
    return session.holds({**form, "": form.get("", 0) + 1})


@pytest.mark.parametrize(
    ("owner", "name", "fault", "outcome"),
    [
        (elementary, "holds", _loose, "false"),
        (rational.Value, "require_nonzero", lambda self: None, "undefined"),
    ],
)
def test_a_fault_in_the_kernel_is_caught(monkeypatch, owner, name, fault, outcome):
    originals()
    monkeypatch.setattr(owner, name, fault)
    assert any(found == outcome for found, _ in fuzzed(1000))


COUNTS, REALS = ["-2", "-1", "0", "1", "4"], ["-2", "0", "3", "2/7"]
ARGUMENTS = {
    "binomial ff rf": [REALS, COUNTS],
    "factorial Gamma rgamma double_factorial harmonic fibonacci bernoulli euler bell": [COUNTS],
    "c stirling1 stirling2 delta max min": [COUNTS, COUNTS],
    "a_hat hermite hermite_e legendre": [COUNTS, REALS],
    "laguerre charlier": [COUNTS, REALS, ["-1", "5/3"]],
    "p tau": [COUNTS, REALS, ["1/3"], ["2"], ["-1"], ["0", "1/2"], ["0", "3"]],
    "krawtchouk meixner jacobi meixner_pollaczek": [COUNTS, REALS, ["-1", "1/3"], ["2", "5"]],
    "hahn": [COUNTS, REALS, ["-2", "1/3"], ["1"], ["2", "5"]],
    "inverse_norm": [COUNTS, ["3"], ["0", "1/2"]],
    "f pow": [REALS, REALS],
    "exp log sin cos tan atan erf sinh cosh tanh abs floor step": [REALS],
}


def _number(found):
    """A value of the kernel, with a number for each of its atoms."""

    def of(atom):
        name = "pow" if isinstance(atom, elementary.Power) else atom.label
        return FUNCTIONS[name](*map(_number, atom.args))

    atoms = [*map(of, found.atoms)] or [1]
    top, bottom = (
        mp.fsum(
            mp.mpf(int(c.p))
            / int(c.q)
            * mp.fprod(x ** int(n) for x, n in zip(atoms, e, strict=True))
            for e, c in part.terms()
        )
        for part in (found.top, found.bottom)
    )
    return top / bottom


@pytest.mark.parametrize(
    ("name", "slots"), [(x, slots) for names, slots in ARGUMENTS.items() for x in names.split()]
)
def test_the_table_agrees_with_explicit_formulas_at_the_edges(name, slots):
    compared = 0
    for arguments in product(*slots):
        term = [name, *(["number", x] for x in arguments)]
        try:
            with session.started():
                found = _number(Scope({}).value(term))
            expected = value(term, {})
        except (session.Rejected, NoValue):
            continue
        assert abs(found - expected) < 1e-50, arguments
        compared += 1
    assert compared >= 2


def test_each_function_of_the_table_is_compared():
    assert {*TABLE} - {x for names in ARGUMENTS for x in names.split()} == {"add", "mul", "e", "pi"}
