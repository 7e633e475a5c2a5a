"""Each claim about norms holds, and fails once what it checks is corrupted."""

import pytest
from sympy import Rational, pi, sqrt

from symnef import Gamma, Model, verify
from symnef.lowdegree import bounds, components, finite, fisher, limit_kernel
from symnef.lowdegree.channels import Channel
from symnef.verifier.claims import norm_formulas, snr_bounds

NAMES = [claim.name for claim in (*norm_formulas.CLAIMS, *snr_bounds.CLAIMS)]


def test_all_hold_and_name_their_cases():
    results = verify(NAMES, order=40).results
    assert len(results) == 4 * 6 + 5
    assert all(result.verdict == "verified" and result.detail for result in results)


@pytest.mark.parametrize("order", [2, 3])
def test_irrational_parameters(order):
    assert verify(NAMES[:5], Gamma(sqrt(2)), subs={"mu": pi}, order=order)


def test_the_mixed_model_fails_with_a_wrong_information(monkeypatch):
    honest = snr_bounds._informations
    monkeypatch.setattr(snr_bounds, "_informations", lambda *x: wrong_last(honest(*x)))
    (result,) = verify("mixed-model", order=3).results
    assert (result.verdict, result.counterexample.at) == ("refuted", {"alpha": 7})


def test_theorem_2_4_as_printed():
    (result,) = verify("thm-2.4", as_printed=True).results
    assert result.verdict == "refuted"
    assert (result.counterexample.left, result.counterexample.right) == (
        Rational(5, 4),
        Rational(7, 6),
    )


def wrong_last(values):
    return [*values[:-1], values[-1] * 2]


def wrong_second(values):
    return (2 * x if k == 2 else x for k, x in enumerate(values))


def stretched_power(original):
    def init(self, *arguments, **options):
        original(self, *arguments, **options)
        self.powers = [2 * power for power in self.powers]

    return init


def result_of(change):
    return lambda original: lambda *arguments, **options: change(original(*arguments, **options))


@pytest.mark.parametrize(
    ("claim", "owner", "name", "corrupt"),
    [
        ("prop-1.9", components, "planted_means", result_of(wrong_second)),
        ("prop-1.9", Model, "squared_norm", result_of(lambda x: x + 1)),
        ("prop-1.9", Model, "optimal_polynomial", result_of(lambda x: -x)),
        ("lemma-3.9", components, "planted_means", result_of(wrong_second)),
        ("lemma-3.10", Model, "component", result_of(abs)),
        ("thm-3.11", finite.Product, "__init__", stretched_power),
        ("thm-2.3", bounds, "_truncated", result_of(lambda x: x + 1)),
        ("thm-2.3", norm_formulas, "_mean_of_f", lambda f: lambda model, v, D: f(model, 0 * v, D)),
        ("thm-2.4", norm_formulas, "_CHANNELS", lambda channels: channels[::-1]),
        ("thm-2.4", Channel, "log_of", result_of(wrong_last)),
        ("thm-2.8", snr_bounds, "_ENTRYWISE_MARGIN", lambda margin: 2 * margin),
        ("thm-2.8", fisher, "truncated_information", result_of(lambda x: 1 / x)),
        ("thm-2.10", snr_bounds, "_MIXED_MARGIN", lambda margin: 3 * margin),
        (
            "kesten-stigum",
            limit_kernel.LimitKernel,
            "spectrum",
            result_of(lambda x: (2 * x[0], x[1])),
        ),
        ("kesten-stigum", snr_bounds, "_cycle_sums", result_of(lambda sums: (2 * x for x in sums))),
        ("fisher-information", fisher, "_secant", result_of(lambda x: x * Rational(4, 3))),
    ],
)
def test_corruption_is_refuted(monkeypatch, claim, owner, name, corrupt):
    monkeypatch.setattr(owner, name, corrupt(getattr(owner, name)))
    assert [result.verdict for result in verify(claim, "gamma").results] == ["refuted"]
