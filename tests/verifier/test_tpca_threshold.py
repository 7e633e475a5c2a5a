import pytest

from symnef import verify
from symnef.lowdegree import outliers


def result(**options):
    (found,) = verify("prop-2.6", **options).results
    return found


def test_the_corrected_threshold_is_proved():
    assert result().verdict == "proved"


def test_the_printed_threshold_lies_below_the_null_edge():
    found = result(as_printed=True)
    assert found.verdict == "refuted"
    sides = [float(found.counterexample.left), float(found.counterexample.right)]
    assert sides == pytest.approx([2.2214, 1.8056], abs=1e-4)


@pytest.mark.parametrize(
    ("name", "wrong", "verdict"),
    [
        ("threshold", lambda lamda, L: 2 / L, "refuted"),
        ("threshold", lambda lamda, L: lamda / L**2 + 1 / lamda, "refuted"),
        ("null_edge", lambda L: 2 * L, "refuted"),
        ("sech_critical_signal", lambda library: library.S.One, "refuted"),
        ("sech_score", lambda y, library: library.tanh(library.pi * y / 2), "verified"),
    ],
)
def test_a_fault_in_the_formulas_that_detect_uses_is_caught(monkeypatch, name, wrong, verdict):
    monkeypatch.setattr(outliers, name, wrong)
    assert result().verdict == verdict
